//! Finds the doors that swing and slide.

use super::{Door, Leaf};
use crate::base::geometry::{Bounds, Vec3, level};
use crate::scene::Instance;
use crate::world::{Motion, World};
use cgmath::InnerSpace;

pub fn find(world: &World, instances: &[Instance]) -> Vec<Door> {
    (0..world.nodes.len() as u32).filter_map(|node| door_at(world, instances, node)).collect()
}

fn door_at(world: &World, instances: &[Instance], first: u32) -> Option<Door> {
    let motion = world.node(first).placing.door()?;
    let nodes = world.subtree(first);
    let [start, end] =
        [nodes.start, nodes.end].map(|node| instances.partition_point(|it| it.node < node));
    let bounds = instances[start..end].iter().map(|it| it.bounds(world)).reduce(Bounds::union)?;
    let (travel, sweep) = match *motion {
        Motion::Slide(way) => {
            ((world.at_rest(world.node(first).parent?).linear * Vec3::from(way)).magnitude(), 0.0)
        }
        Motion::Swing { degrees, .. } => {
            let hinge = world.at_rest(first).offset;
            let radii = bounds.corners().map(|corner| level(corner - hinge).magnitude());
            let radius = radii.into_iter().fold(0.0, f64::max);
            (radius * degrees.abs().min(360.0).to_radians(), radius)
        }
        Motion::Spin { .. } | Motion::Lift(_) => return None,
    };
    let instances = (start as u32..end as u32).collect();
    Some(Door {
        bounds,
        instances,
        leaf: Some(Leaf { nodes, travel, sweep }),
        aperture: None.into(),
    })
}
