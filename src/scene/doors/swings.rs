//! Traces the floor that a door's leaves sweep.

use super::Door;
use crate::base::geometry::{Bounds, Vec3, level, unit};
use crate::base::plane::Plane;
use crate::scene::Scene;
use crate::world::Motion;
use cgmath::InnerSpace;
use std::f64::consts::FRAC_PI_2;

const CHORDS: u32 = 16;
/// A door is measured at this share of its height, which is above its handles.
const ABOVE_HANDLES: f64 = 0.8;

impl Door {
    /// For each leaf whose swing is known: the arc of its tip from shut to open, and last its hinge.
    pub fn swings(&self, scene: &Scene) -> Option<Vec<Vec<Vec3>>> {
        moving(scene, self).or_else(|| declared(scene, self))
    }
}

fn leaf(hinge: Vec3, tip: impl Fn(f64) -> Vec3) -> Vec<Vec3> {
    (0..=CHORDS).map(|chord| tip(f64::from(chord) / f64::from(CHORDS))).chain([hinge]).collect()
}

/// A door that really moves.
fn moving(scene: &Scene, door: &Door) -> Option<Vec<Vec<Vec3>>> {
    let first = door.leaf_node()?;
    let (node, shut) = (scene.world.node(first), scene.world.at_rest(first));
    matches!(node.placing.door()?, Motion::Swing { .. }).then_some(())?;
    let outer = scene.world.at_rest(node.parent?);
    let tip = shut.inverse()?.point(door.bounds.centre() * 2.0 - shut.offset);
    Some(vec![leaf(shut.offset, |open| (outer * node.placing.transform_at(0.0, open)).point(tip))])
}

/// A door of a building model, whose file names its hinges.
fn declared(scene: &Scene, door: &Door) -> Option<Vec<Vec<Vec3>>> {
    let mut nodes = scene.world.ancestors(scene.instance(*door.instances.first()?).node);
    let (node, swing) = nodes.find_map(|node| Some((node, scene.world.element(node)?.swing?)))?;
    let placed = scene.world.at_rest(node);
    let [along, toward] = [swing.along, swing.toward].map(|it| placed.linear * Vec3::from(it));
    let (along, toward, origin) = (unit(level(along))?, unit(level(toward))?, door.bounds.centre());

    let height = door.bounds.min.y + ABOVE_HANDLES * door.bounds.size().y;
    let (plane, mut section) = (Plane::level(height), Bounds::EMPTY);
    scene.for_triangles(&door.bounds, |instance, _, corners| {
        if let Some(ends) = plane.crossing(corners).filter(|_| door.instances.contains(&instance)) {
            let offsets = ends.map(|end| plane.world(end.extend(0.0)) - origin);
            let local = offsets.map(|at| Vec3::new(at.dot(along), at.dot(toward), 0.0));
            section = section.union(Bounds::around(local));
        }
    });
    // A door that is deeper than it is wide does not lie as its placement says.
    (!section.is_empty() && section.size().y < section.size().x).then_some(())?;
    let stated = swing.width.map(|width| width * placed.scale()).filter(|&width| width > 0.0);
    let width = stated.map_or(section.size().x, |width| width.min(section.size().x));
    let middle = origin + along * section.centre().x + toward * section.max.y;
    let radius = if swing.hinges == [true; 2] { width / 2.0 } else { width };
    let hinged = [along, -along].into_iter().zip(swing.hinges).filter(|&(_, is_hinged)| is_hinged);
    let leaves = hinged.map(|(shut, _)| {
        let hinge = middle - shut * width / 2.0;
        leaf(hinge, |open| {
            let (sin, cos) = (open * FRAC_PI_2).sin_cos();
            hinge + (shut * cos + toward * sin) * radius
        })
    });
    Some(leaves.collect())
}
