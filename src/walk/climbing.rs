//! Lets the body hold on to a `LADDER` zone, and climb it. Lengths are in eye heights.

use super::body::{Body, Intent};
use super::input::STEP_SECONDS;
use crate::base::geometry::{Bounds, UP, Vec3, ZERO, level};
use crate::scene::{Scene, Zone};
use cgmath::InnerSpace;

/// For each second.
const SPEED: f64 = 1.0;
/// The hands hold a ladder that begins this far above the feet.
const HANDS: f64 = 0.7;
/// A stride that gets less than this share of its way is pushing at the ladder.
const PUSHING: f64 = 0.35;
/// Feet that are this near to the top of a ladder are at it.
const AT_TOP: f64 = 1e-4;

/// What is wanted on a ladder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Climb {
    Up,
    /// The body hangs still, or goes up if it pushes at something.
    Hold,
    Down,
}

impl Climb {
    /// The way to a height, unless the feet are as near to it as they can come.
    pub fn toward(height: f64, body: &Body) -> Self {
        match (height - body.feet.y) / pace(body) {
            paces if paces > 1.0 => Self::Up,
            paces if paces < -1.0 && body.is_hanging() => Self::Down,
            _ => Self::Hold,
        }
    }
}

fn pace(body: &Body) -> f64 {
    SPEED * body.build.eye_height * STEP_SECONDS
}

/// Whether the body could hold this ladder from where it is.
pub fn can_hold(body: &Body, ladder: &Zone) -> bool {
    let (Bounds { min, max }, h) = (ladder.bounds, body.build.eye_height);
    ladder.is_ladder
        && !body.build.rolls
        && (min.y - HANDS * h..=max.y + AT_TOP * h).contains(&body.feet.y)
        && ladder.level_distance_to(body.feet) <= body.build.radius
}

/// Does what `Body::step` does, for a body that may be on a ladder.
pub fn step(body: &mut Body, intent: Intent, climb: Climb, scene: &Scene) -> f64 {
    let (start, h) = (*body, body.build.eye_height);
    let near = scene.places().zones_near(Bounds::around([body.feet]).grown(h + body.build.radius));
    let tops = near.filter(|zone| can_hold(&start, zone)).map(|zone| zone.bounds.max.y);
    let Some(left) = tops.reduce(f64::max).map(|top| top - body.feet.y) else {
        return body.step(intent, scene);
    };
    let (rise, may_rise) = (UP * pace(body).min(left), left > AT_TOP * h);
    let motion = intent.velocity * STEP_SECONDS;
    let is_pushing = |body: &Body| {
        motion != ZERO && (body.feet - start.feet).dot(motion) < PUSHING * motion.magnitude2()
    };
    let stride = |body: &mut Body| match start.is_on_floor() {
        true => body.step(Intent { jump: intent.jump && !may_rise, ..intent }, scene),
        false => clamber(body, motion, scene),
    };
    match climb {
        Climb::Down if !start.is_on_floor() => clamber(body, -UP * pace(body), scene),
        Climb::Up if may_rise => clamber(body, rise, scene),
        _ => {
            let leap = stride(body);
            if climb == Climb::Down || !may_rise || !is_pushing(body) {
                return leap;
            }
            // Sliding along the wall as well would take the body off the ladder.
            *body = start;
            clamber(body, rise, scene)
        }
    }
}

/// Returns how far the feet were lifted onto a ledge.
fn clamber(body: &mut Body, motion: Vec3, scene: &Scene) -> f64 {
    let (before, strides) = (body.feet, (level(motion).magnitude() / body.build.stride()).ceil());
    let strides = strides.clamp(1.0, super::body::MOST_STRIDES);
    (0..strides as u32).for_each(|_| body.clamber(motion / strides, scene));
    (body.feet.y - before.y - motion.y.max(0.0)).max(0.0)
}
