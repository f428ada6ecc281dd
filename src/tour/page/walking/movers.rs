//! Writes what spins, swings, slides or rises, each as a motion away from where it rests in the world.

use crate::base::Affine;
use crate::base::geometry::{Bounds, Mat4, Vec3, array, rotation};
use crate::building::Car;
use crate::reach::{Shaft, Stop};
use crate::scene::{Door, Leaf, Scene};
use crate::world::Motion;
use cgmath::InnerSpace;
use serde_json::{Value, json};

pub struct Movers<'a> {
    scene: &'a Scene,
    origin: Vec3,
    /// The nodes that have a motion of their own. A parent comes before its children.
    nodes: Vec<u32>,
}

impl<'a> Movers<'a> {
    pub fn of(scene: &'a Scene, origin: Vec3) -> Self {
        let nodes = (0..).zip(&scene.world.nodes).filter(|(_, node)| node.placing.motion.is_some());
        Self { scene, origin, nodes: nodes.map(|(index, _)| index).collect() }
    }

    /// The number of the mover that carries a node, if one does.
    pub fn carrying(&self, node: u32) -> Option<usize> {
        self.scene.world.ancestors(node).find_map(|node| self.nodes.binary_search(&node).ok())
    }

    /// A mover's matrix is its parent's, times `to`, its turns, its slide and `from`.
    pub fn json(&self) -> Value {
        let world = &self.scene.world;
        let mover = |&index: &u32| {
            let node = world.node(index);
            let outer = node.parent.map_or(Affine::identity(), |parent| world.at_rest(parent));
            let to = outer.moved(-self.origin) * Affine::moving(node.placing.transform.offset);
            // A turn is an axis, and its degrees at the start, in each second, and when open.
            let (turns, slide, at_rest) = match node.placing.motion.as_deref() {
                Some(&Motion::Swing { axis, degrees }) => {
                    (json!([[axis, 0, 0, degrees]]), [0.0; 3], to)
                }
                Some(&Motion::Spin { turn, degrees_a_second, .. }) => {
                    let axes = [[0, 1, 0], [1, 0, 0], [0, 0, 1]];
                    let turns =
                        [0, 1, 2].map(|at| json!([axes[at], turn[at], degrees_a_second[at], 0]));
                    (json!(turns), [0.0; 3], to * Affine::from(rotation(turn)))
                }
                Some(&Motion::Slide(way)) => (json!([]), way, to),
                Some(Motion::Lift(_)) => (json!([]), [0.0; 3], to),
                None => unreachable!("a mover has a motion"),
            };
            json!({
                "parent": node.parent.and_then(|parent| self.carrying(parent)), "turns": turns, "slide": slide, "rise": 0,
                "to": matrix(to), "from": matrix(at_rest.inverse().unwrap_or(Affine::identity())),
                "door": self.scene.doors().moved_by(index).and_then(|door| self.door(door)),
            })
        };
        self.nodes.iter().map(mover).collect()
    }

    /// The lifts and ladders.
    pub fn shafts(&self, shafts: &[Shaft], cars: &[Car]) -> Value {
        let place = |point: &Vec3| array(point - self.origin);
        let stop = |stop: &Stop| {
            let landings = Vec::from_iter(stop.landings.iter().map(place));
            json!({"inside": stop.inside.as_ref().map(place), "rise": stop.rise, "landings": landings})
        };
        let car = |car: &Car| json!({"mover": self.carrying(car.nodes.start), "half": array(car.half()), "scale": car.way.magnitude()});
        let shaft = |shaft: &Shaft| json!({"car": shaft.car.map(|index| car(&cars[index])), "stops": Vec::from_iter(shaft.stops.iter().map(stop))});
        shafts.iter().map(shaft).collect()
    }

    fn door(&self, door: &Door) -> Option<Value> {
        let Leaf { sweep, .. } = door.leaf.as_ref()?;
        Some(json!({"bounds": self.bounds(door.bounds), "sweep": sweep}))
    }

    pub fn bounds(&self, Bounds { min, max }: Bounds) -> [[f64; 3]; 2] {
        [min, max].map(|corner| array(corner - self.origin))
    }
}

fn matrix(transform: Affine) -> [f64; 16] {
    *Mat4::from(transform).as_ref()
}
