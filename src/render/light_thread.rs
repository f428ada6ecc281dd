//! Refines light on a thread of its own, for an eye that may move at any time.

use crate::light::{Effort, Gaze, IrradianceCache, Setup, Update};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

/// The first step for a pose is quick. Each later one casts this many times the rays of the last.
const FIRST_RAYS: u32 = 60_000;
const GROWTH: u32 = 3;
/// The looks of each step, while any are left. Glances go with all steps but the very first, up to this many.
const LOOKS: [u32; 3] = [1, 3, 16];
const GLANCES: u32 = 3;
/// With only two cores, a walk also needs some of the second: light rests for this share of each step.
const REST: f32 = 0.5;
const LONGEST_REST: Duration = Duration::from_millis(150);

struct Order {
    setup: Setup,
    gaze: Gaze,
    number: u64,
}

pub struct Background {
    orders: Sender<Order>,
    updates: Receiver<(Update, u64)>,
    last: Option<(Setup, Gaze)>,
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

    pub fn follow(&mut self, setup: &Setup, gaze: Gaze) {
        if self.last.as_ref().is_none_or(|last| last.0 != *setup || last.1 != gaze) {
            let number = self.latest.fetch_add(1, Ordering::Relaxed) + 1;
            (self.last, self.is_settled) = (Some((setup.clone(), gaze)), false);
            let _ = self.orders.send(Order { setup: setup.clone(), gaze, number });
        }
    }

    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// With `waits`, it gives `None` only once the light has settled.
    pub fn next_update(&mut self, waits: bool) -> Option<Update> {
        let (update, number) = if waits && !self.is_settled {
            self.updates.recv().ok()
        } else {
            self.updates.try_recv().ok()
        }?;
        self.is_settled = update.is_settled && number == self.latest.load(Ordering::Relaxed);
        Some(update)
    }
}

fn work(
    orders: &Receiver<Order>,
    updates: &Sender<(Update, u64)>,
    latest: &AtomicU64,
    wake: &dyn Fn(),
) -> Option<()> {
    // While the eye moves, drawing needs the other half of the cores.
    let half = rayon::ThreadPoolBuilder::new()
        .num_threads(rayon::current_num_threads().div_ceil(2))
        .build()
        .ok()?;
    let (mut last, mut order, mut steps) = (None::<IrradianceCache>, orders.recv().ok()?, 0);
    loop {
        let newer = match last.as_ref().is_some_and(IrradianceCache::is_settled) {
            true => Some(orders.recv().ok()?),
            false => None,
        };
        let newer = orders.try_iter().last().or(newer);
        let is_new_setup =
            last.is_none() || newer.as_ref().is_some_and(|newer| newer.setup != order.setup);
        let is_moving = newer.is_some() && !is_new_setup;
        if let Some(newer) = newer {
            (order, steps) = (newer, 0);
        }
        let effort = Effort {
            looks: LOOKS[(steps as usize).min(LOOKS.len() - 1)],
            glances: !is_new_setup && steps < GLANCES,
            rays: FIRST_RAYS.saturating_mul(GROWTH.saturating_pow(steps)),
        };
        let step = || {
            let mut cache = IrradianceCache::following(last, &order.setup, order.gaze);
            cache.step(effort, &|| steps > 0 && latest.load(Ordering::Relaxed) != order.number);
            (cache.publish(), cache)
        };
        let began = Instant::now();
        let (update, cache) = if is_moving { half.install(step) } else { step() };
        (last, steps) = (Some(cache), steps + 1);
        updates.send((update, order.number)).ok()?;
        wake();
        if is_moving && half.current_num_threads() == 1 {
            std::thread::sleep(began.elapsed().mul_f32(REST).min(LONGEST_REST));
        }
    }
}
