//! Finds where the body can stand. The start, the storeys, reach and the stops of a tour all ask here.

use crate::base::geometry::{UP, Vec3, level, unit};
use crate::scene::{Hit, Scene};
use crate::walk::Build;
use crate::walk::body::Body;
use cgmath::InnerSpace;

/// Clearance is measured up to `ENOUGH_ROOM` radii, and a body that is moved aside is given `ELBOW_ROOM`.
const ENOUGH_ROOM: f64 = 0.65;
const ELBOW_ROOM: f64 = 0.12;
const NUDGES: usize = 5;
/// A body on wheels looks for the edge of the floor in this many directions.
const BRINK_TRACKS: u32 = 32;

/// A body that fits where it stands.
#[derive(Clone, Copy, Debug)]
pub struct Stand {
    pub body: Body,
    /// The clearance from the body's side to the nearest thing or brink, up to `ENOUGH_ROOM`.
    pub room: f64,
}

impl Stand {
    /// Stands exactly on this point of a floor, and not on the edge of a low table beside it.
    pub fn on(floor: Vec3, build: Build, scene: &Scene) -> Option<Self> {
        let stand = Self::of(Body::standing_on(floor, build, scene), scene);
        (stand.body.feet.y - floor.y < build.radius / 2.0 && stand.fits()).then_some(stand)
    }

    pub fn of(body: Body, scene: &Scene) -> Self {
        Self::measure(body, scene).0
    }

    /// Measures the clearance, and also returns the vector from the nearest thing to the body.
    fn measure(body: Body, scene: &Scene) -> (Self, Option<Vec3>) {
        let radius = body.build.radius;
        let wall = scene.nearest_to(&body.capsule(), ENOUGH_ROOM * radius);
        // Where the floor ends at a wall, it is the wall that counts.
        let reach = wall.map_or((1.0 + ENOUGH_ROOM) * radius, |wall| {
            wall.magnitude() - body.build.bump() / 2.0
        });
        let brinks =
            (body.build.rolls && reach > 0.0).then(|| body.brinks(reach, BRINK_TRACKS, scene));
        let brinks = brinks.into_iter().flatten().flatten().map(|brink| body.feet - brink);
        let away = brinks.min_by_key(|away| away.magnitude2().to_bits()).or(wall);
        let room = away.map_or(ENOUGH_ROOM * radius, |away| away.magnitude() - radius);
        (Self { body, room }, away)
    }

    pub fn fits(&self) -> bool {
        self.room >= -1e-4 * self.body.build.radius
    }

    /// Stands at this spot, or moves aside from walls by up to `farthest`. In a gap the body comes to the middle.
    /// Also returns the clearance at the spot itself, which is negative where the body did not fit.
    pub fn near(spot: Body, farthest: f64, scene: &Scene) -> Option<(Self, f64)> {
        let (build, (mut stand, mut away)) = (spot.build, Self::measure(spot, scene));
        let (first, mut best, mut last_way, mut wanted) =
            (stand.room, stand, None::<Vec3>, ELBOW_ROOM * build.radius);
        for _ in 0..NUDGES {
            if stand.room >= 0.5 * wanted && stand.fits() {
                break;
            }
            let (from_thing, mut body) = (away?, stand.body);
            let Some(way) = unit(level(from_thing)) else { break };
            // Pushed back the way it came, it is between two things, and the middle is the best there is.
            if last_way.replace(way).is_some_and(|last| last.dot(way) < -0.5) {
                wanted = (wanted + stand.room) / 2.0;
            }
            let across = ((build.radius + wanted).powi(2) - from_thing.y.powi(2)).max(0.0).sqrt();
            body.feet += way * (across - level(from_thing).magnitude());
            let reach = build.step_reach();
            let Some(floor) = floor_near(&body, reach, reach, scene) else { break };
            if level(body.feet - spot.feet).magnitude() > farthest {
                break;
            }
            body.feet.y = floor;
            (stand, away) = Self::measure(body, scene);
            best = if stand.room > best.room { stand } else { best };
        }
        best.fits().then_some((best, first))
    }

    /// Finds the floor under the middle of the feet, within a step. There is none on the unseen ground or a brink.
    pub fn floor(&self, scene: &Scene) -> Option<Hit> {
        let Build { radius, step, .. } = self.body.build;
        let depth = step.max(radius * self.body.build.gradient());
        scene.nearest_solid(self.body.feet + UP * 0.01 * radius, -UP, depth + 0.02 * radius)
    }
}

/// The highest floor under the body's foot, within these distances of its feet.
pub fn floor_near(body: &Body, below: f64, above: f64, scene: &Scene) -> Option<f64> {
    scene.floor(body.foot(), below, above)
}

/// The nearest place within `reach` of a point where the body fits, on a floor at about its height.
pub fn nearest(scene: &Scene, point: Vec3, reach: f64, build: Build) -> Option<Stand> {
    const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
    // Vogel's sunflower spiral covers a disc evenly from its middle out.
    let spiral = (0..).map(|seed: u32| {
        (f64::from(seed).sqrt() * build.radius, (f64::from(seed) * GOLDEN_ANGLE).sin_cos())
    });
    spiral.take_while(|&(out, _)| out <= reach).find_map(|(out, (sin, cos))| {
        let body = Body::grounded(point + Vec3::new(cos, 0.0, sin) * out, build, false);
        let y = floor_near(&body, build.eye_height / 2.0, build.step.max(build.radius), scene)?;
        let stand = Stand::of(Body::grounded(Vec3 { y, ..body.feet }, build, false), scene);
        let is_free = scene.shape_around(stand.body.eye(), |face| scene.is_solid(face)).is_none();
        let has_floor =
            || stand.floor(scene).is_some() || scene.has_cloud() || Some(y) == scene.ground;
        (is_free && stand.room >= 0.0 && has_floor()).then_some(stand)
    })
}
