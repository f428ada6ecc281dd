//! Finds the stairs and ramps that a file declares, and measures their steps. Lengths are in eye heights.

use crate::base::Affine;
use crate::base::geometry::{Bounds, UP, Vec3, area_normal, centroid, level, median};
use crate::scene::Scene;
use crate::world::{Flight, Part};
use cgmath::InnerSpace;
use std::collections::BTreeMap;

const STAIRS: [&str; 2] = ["IfcStair", "IfcStairFlight"];
const RAMPS: [&str; 2] = ["IfcRamp", "IfcRampFlight"];
/// In a model with no classes, a part is a stair if its name has one of these in it, and it has treads.
const WORDS: [&str; 5] = ["stair", "treppe", "escalier", "escalera", "escada"];
const FEWEST_TREADS: usize = 3;
/// Level faces this near in height are one step, with the underside of its tread.
const ONE_STEP: f64 = 0.06;
/// A face is level if this share of its normal is upright.
const LEVEL: f64 = 0.99;
/// A level face that has less than this share of the usual step's area is a nosing or a rail.
const SMALLEST_STEP: f64 = 0.4;
/// A tread that is this many goings from the next is a landing.
const LANDING: f64 = 1.5;
const RAYS_A_TREAD: u32 = 32;
/// Headroom is measured from this far up, which clears a nosing.
const ABOVE_NOSING: f64 = 0.05;

pub struct Stair {
    pub name: Option<String>,
    pub node: u32,
    /// The line of a text world that made it, or 0.
    pub source_line: u32,
    /// Runs up its middle.
    pub line: Vec<Vec3>,
    /// The middle of each tread, from the lowest. A ramp has none.
    pub treads: Vec<Vec3>,
    /// The usual height of a step, and its depth along `line`. One tread of a model tells neither.
    pub riser: Option<f64>,
    pub going: Option<f64>,
}

/// The box around each flight, from its foot to its top.
pub fn boxes(scene: &Scene) -> Vec<Bounds> {
    let (world, mut flights) = (&scene.world, Vec::new());
    for instance in scene.instances() {
        let class = world.element(instance.node).map_or("", |it| it.plain_class());
        if STAIRS.contains(&class) || RAMPS.contains(&class) {
            flights.push(instance.bounds(world));
        }
        for flight in &world.meshes[instance.mesh as usize].flights {
            let lanes = Bounds::around(flight.lanes.iter().flatten().copied());
            flights.push(world.at_rest(instance.node).bounds(&lanes));
        }
    }
    flights
}

pub fn find<'a>(scene: &'a Scene, h: f64) -> Vec<Stair> {
    let (world, mut stairs) = (&scene.world, Vec::new());
    let is_stair = |name: &&str| WORDS.iter().any(|word| name.to_lowercase().contains(word));
    for (instance, index) in scene.instances().iter().zip(0..) {
        let (node, mesh) = (instance.node, scene.mesh(index));
        let name = world.node(node).placing.name.as_deref();
        let name_of = |part: &'a Part| match world.element(node) {
            Some(it) => STAIRS.contains(&it.plain_class()).then(|| name.unwrap_or_default()),
            None => {
                part.name.as_deref().or(name).filter(is_stair).filter(|_| part.kind.is_modelled())
            }
        };
        let names: Vec<Option<&str>> = mesh.parts.iter().map(name_of).collect();
        let mut faces = BTreeMap::<&str, Vec<[Vec3; 3]>>::new();
        if names.iter().any(Option::is_some) {
            for (tag, triangle) in mesh.triangles.tags.iter().zip(0..) {
                if let Some(name) = names[tag.part as usize] {
                    faces.entry(name).or_default().push(scene.triangle(index, triangle));
                }
            }
        }
        let found =
            faces.iter().map(|(name, faces)| Stair::of_treads(name, node, treads(faces, h)));
        let is_declared = world.element(node).is_some();
        stairs.extend(found.filter(|stair| is_declared || stair.treads.len() >= FEWEST_TREADS));
        let placed = world.at_rest(node);
        stairs.extend(mesh.flights.iter().map(|flight| Stair::of_flight(flight, node, &placed)));
    }
    stairs
}

impl Stair {
    fn of_flight(flight: &Flight, node: u32, placed: &Affine) -> Self {
        let line: Vec<Vec3> = flight.lanes[0].iter().map(|&at| placed.point(at)).collect();
        let (steps, rise) = (f64::from(flight.steps), placed.linear * UP * flight.rise);
        let tread = |step: u32| {
            let along = (f64::from(step) + 0.5) / steps * (line.len() - 1) as f64;
            let [from, to] = [line[along as usize], line[along as usize + 1]];
            from + (to - from) * along.fract() + rise / 2.0
        };
        let length: f64 = line.array_windows().map(|[a, b]| level(b - a).magnitude()).sum();
        let [riser, going] = [rise.y.abs(), length / steps].map(|it| (steps > 0.0).then_some(it));
        let treads = (0..flight.steps).map(tread).collect();
        Self { name: None, node, source_line: flight.line, line, treads, riser, going }
    }

    fn of_treads(name: &str, node: u32, treads: Vec<Vec3>) -> Self {
        let steps = || treads.array_windows().map(|[lower, upper]| upper - lower);
        let riser = median(steps().map(|step| step.y));
        let going = median(steps().map(|step| level(step).magnitude()));
        let (name, line) = ((!name.is_empty()).then(|| name.into()), treads.clone());
        Self { name, node, source_line: 0, line, treads, riser, going }
    }

    /// The least height over the pitch line, which joins the nosings. `None` under the open sky.
    pub fn headroom(&self, scene: &Scene, h: f64) -> Option<f64> {
        let is_step = |[lower, upper]: &&[Vec3; 2]| {
            self.going.is_some_and(|going| level(upper - lower).magnitude() < LANDING * going)
        };
        let pitch = self.treads.array_windows().filter(is_step).flat_map(|&[lower, upper]| {
            let nosing = lower - level(upper - lower) / 2.0;
            let share = |ray: u32| f64::from(ray) / f64::from(RAYS_A_TREAD);
            (0..=RAYS_A_TREAD).map(move |ray| nosing + (upper - lower) * share(ray))
        });
        let over = |at: Vec3| scene.nearest_solid(at + UP * ABOVE_NOSING * h, UP, f64::INFINITY);
        let ceilings = pitch.chain(self.treads.iter().copied()).filter_map(over);
        ceilings.map(|ceiling| ceiling.distance + ABOVE_NOSING * h).min_by(f64::total_cmp)
    }
}

/// The middle of each tread of a modelled stair, from the lowest up.
fn treads(faces: &[[Vec3; 3]], h: f64) -> Vec<Vec3> {
    const LEVELS_AN_EYE_HEIGHT: f64 = 1000.0;
    let foot = Bounds::around(faces.as_flattened().iter().copied()).min.y;
    let mut levels = BTreeMap::<i64, (f64, Vec3)>::new();
    for &corners in faces {
        let (normal, middle) = (area_normal(corners), centroid(corners));
        let level = ((middle.y - foot) / h * LEVELS_AN_EYE_HEIGHT).round() as i64;
        if level > 0 && normal.y.abs() > LEVEL * normal.magnitude() {
            let (area, mean) = levels.entry(level).or_insert((0.0, middle));
            *area += normal.y.abs();
            *mean += (middle - *mean) * normal.y.abs() / *area;
        }
    }
    let mut areas: Vec<f64> = levels.values().map(|level| level.0).collect();
    areas.sort_by(f64::total_cmp);
    let usual = areas.get(areas.len() * 3 / 4).copied().unwrap_or(0.0);
    let wide = levels.into_values().filter(|level| level.0 >= SMALLEST_STEP * usual);
    let middles: Vec<Vec3> = wide.map(|level| level.1).collect();
    middles.chunk_by(|a, b| b.y - a.y < ONE_STEP * h).map(|step| step[step.len() - 1]).collect()
}
