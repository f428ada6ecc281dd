//! Progressive refinement of the light on a thread of its own, for an eye that may move at any time.

use super::fill::Upload;
use super::spare_cores;
use crate::light::{Effort, Gaze, IrradianceCache, Setup};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

/// The first step for a pose casts few rays, and each later one casts `GROWTH` times as many.
const FIRST_RAYS: u32 = 60_000;
const GROWTH: u32 = 3;
/// Successive steps take this many looks, and the first `GLANCES` also glance, unless the setup is new.
const LOOKS: [u32; 3] = [1, 3, 16];
const GLANCES: u32 = 3;
/// With two cores, drawing needs some of the second, so light rests for this share of each step's time.
const REST: f32 = 1.0;
const LONGEST_REST: Duration = Duration::from_millis(150);

/// The light that a frame needs.
#[derive(Clone, PartialEq)]
pub struct Order {
    pub setup: Setup,
    pub gaze: Gaze,
    pub adapts: bool,
}

/// The irradiance cache that follows a series of orders.
#[derive(Default)]
pub struct Follower {
    cache: Option<IrradianceCache>,
    adapts: bool,
}

impl Follower {
    pub fn cache_for(&mut self, order: &Order) -> &mut IrradianceCache {
        // Uploaded texels include the fill, so turning it on or off starts the lightmap afresh.
        let is_same = std::mem::replace(&mut self.adapts, order.adapts) == order.adapts;
        let last = self.cache.take().filter(|_| is_same);
        self.cache.insert(IrradianceCache::following(last, &order.setup, order.gaze))
    }
}

pub struct Background {
    orders: Sender<(Order, u64)>,
    updates: Receiver<(Upload, u64)>,
    last: Option<Order>,
    /// The number of the latest order, by which the thread knows that its own is out of date.
    latest: Arc<AtomicU64>,
    is_settled: bool,
}

impl Background {
    /// `wake` is called, on another thread, whenever an update is ready.
    pub fn start(wake: Arc<dyn Fn() + Send + Sync>) -> Self {
        let ((orders, inbox), (outbox, updates), latest) =
            (channel(), channel(), Arc::new(AtomicU64::new(0)));
        let shared = latest.clone();
        std::thread::spawn(move || work(&inbox, &outbox, &shared, &*wake));
        Self { orders, updates, last: None, latest, is_settled: false }
    }

    pub fn follow(&mut self, order: Order) {
        if self.last.as_ref() != Some(&order) {
            let number = self.latest.fetch_add(1, Ordering::Relaxed) + 1;
            (self.last, self.is_settled) = (Some(order.clone()), false);
            let _ = self.orders.send((order, number));
        }
    }

    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// With `waits`, it returns `None` only once the light has settled.
    pub fn next_update(&mut self, waits: bool) -> Option<Upload> {
        let waits = waits && !self.is_settled;
        let (upload, number) =
            if waits { self.updates.recv().ok()? } else { self.updates.try_recv().ok()? };
        self.is_settled = upload.update.is_settled && number == self.latest.load(Ordering::Relaxed);
        Some(upload)
    }
}

fn work(
    orders: &Receiver<(Order, u64)>,
    updates: &Sender<(Upload, u64)>,
    latest: &AtomicU64,
    wake: &dyn Fn(),
) -> Option<()> {
    // While the eye moves, drawing needs the other half of the cores.
    let half = spare_cores::pool()?;
    let (mut order, mut number) = orders.recv().ok()?;
    let (mut follower, mut steps, mut is_settled) = (Follower::default(), 0, false);
    loop {
        let newer = if is_settled { Some(orders.recv().ok()?) } else { None };
        let newer = orders.try_iter().last().or(newer);
        let is_new_setup = follower.cache.is_none()
            || newer.as_ref().is_some_and(|new| new.0.setup != order.setup);
        let is_moving = newer.is_some() && !is_new_setup;
        if let Some(newer) = newer {
            ((order, number), steps) = (newer, 0);
        }
        let effort = Effort {
            looks: LOOKS[(steps as usize).min(LOOKS.len() - 1)],
            glances: !is_new_setup && steps < GLANCES,
            rays: FIRST_RAYS.saturating_mul(GROWTH.saturating_pow(steps)),
        };
        let mut step = || {
            let cache = follower.cache_for(&order);
            cache.step(effort, &|| steps > 0 && latest.load(Ordering::Relaxed) != number);
            Upload::new(cache, &order.setup, order.adapts, false)
        };
        let began = Instant::now();
        let upload = if is_moving { half.install(step) } else { step() };
        (is_settled, steps) = (upload.update.is_settled, steps + 1);
        updates.send((upload, number)).ok()?;
        wake();
        if is_moving && half.current_num_threads() == 1 {
            std::thread::sleep(began.elapsed().mul_f32(REST).min(LONGEST_REST));
        }
    }
}
