//! Solids that become extrusions, plain swept disks or face sets.

use super::loft::{self, Region};
use super::workshop::{CIRCLE_PIECES, Workshop, ellipse, positive, turn_about};
use crate::base::Affine;
use crate::base::geometry::{Vec3, ZERO, unit, unit_or_zero};
use cgmath::{InnerSpace, VectorSpace};
use ifc_lite_core::{DecodedEntity, IfcType};
use std::f64::consts::TAU;

/// ifc-lite knows only blocks, spheres and booleans as the root of a CSG tree.
pub fn csg_solid(shop: &mut Workshop, solid: &DecodedEntity) -> Option<String> {
    let root = shop.follow(solid, 0)?;
    primitive(shop, &root)
}

/// The origin of each primitive is the middle of its base.
pub fn primitive(shop: &mut Workshop, solid: &DecodedEntity) -> Option<String> {
    let (base, height) = match solid.ifc_type {
        IfcType::IfcRightCircularCylinder => {
            let (height, radius) = (positive(solid, 1)?, positive(solid, 2)?);
            let circle = shop.edits.add(format!("IFCCIRCLEPROFILEDEF(.AREA.,$,$,{radius:.15E})"));
            let (position, up) =
                (solid.get_ref(0)?, shop.edits.add("IFCDIRECTION((0.,0.,1.))".into()));
            return Some(format!(
                "IFCEXTRUDEDAREASOLID(#{circle},#{position},#{up},{height:.15E})"
            ));
        }
        IfcType::IfcRightCircularCone => {
            let (height, radius) = (positive(solid, 1)?, positive(solid, 2)?);
            (ellipse(radius, radius), height)
        }
        IfcType::IfcRectangularPyramid => {
            let (x, y, height) = (positive(solid, 1)?, positive(solid, 2)?, positive(solid, 3)?);
            let corners = [(-x, -y), (x, -y), (x, y), (-x, y)];
            (corners.map(|(x, y)| Vec3::new(x, y, 0.0) / 2.0).into(), height)
        }
        _ => return None,
    };
    let position = shop.placement(solid.get_ref(0))?;
    let tip = position * Affine::scaling(ZERO).moved(Vec3::unit_z() * height);
    loft::solid(shop, &[(vec![base.clone()], position), (vec![base], tip)])
}

pub fn bounding_box(shop: &mut Workshop, solid: &DecodedEntity) -> Option<String> {
    let (x, y, z) = (positive(solid, 1)?, positive(solid, 2)?, positive(solid, 3)?);
    let corner = shop.edits.add(format!("IFCAXIS2PLACEMENT3D(#{},$,$)", solid.get_ref(0)?));
    Some(format!("IFCBLOCK(#{corner},{x:.15E},{y:.15E},{z:.15E})"))
}

pub fn polygonal_disk(shop: &mut Workshop, solid: &DecodedEntity) -> Option<String> {
    let directrix = shop.follow(solid, 0)?;
    let corners = shop.curve(&directrix, [solid.get_float(3), solid.get_float(4)])?;
    let (outer, inner) = (positive(solid, 1)?, positive(solid, 2));
    // At a sharp corner ifc-lite would pinch the tube, all the way to the next corner.
    let radius = positive(solid, 5).unwrap_or(outer);
    let rounded: Vec<Vec3> = corners.windows(3).flat_map(|bend| fillet(bend, radius)).collect();
    let mut path = [&corners[..1], &rounded, &corners[corners.len() - 1..]].concat();
    path.dedup();
    let path = shop.add_polyline(&path);
    let inner = inner.map_or("$".into(), |radius| format!("{radius:.15E}"));
    Some(format!("IFCSWEPTDISKSOLID(#{path},{outer:.15E},{inner},$,$)"))
}

/// The arc that rounds the middle one of three corners. It takes at most half of either side.
fn fillet(bend: &[Vec3], radius: f64) -> Vec<Vec3> {
    let (before, after) = (bend[1] - bend[0], bend[2] - bend[1]);
    let Some(axis) = unit(before.cross(after)) else { return vec![bend[1]] };
    let angle = before.angle(after).0;
    let setback =
        (radius * (angle / 2.0).tan()).min(before.magnitude().min(after.magnitude()) / 2.0);
    let start = bend[1] - unit_or_zero(before) * setback;
    let centre = start + unit_or_zero(axis.cross(before)) * setback / (angle / 2.0).tan();
    shares_of_turn(angle)
        .map(|share| turn_about(centre, axis, angle * share).point(start))
        .collect()
}

/// Divides a turn into shares from 0 to 1, in steps as fine as a circle's.
pub fn shares_of_turn(radians: f64) -> impl ExactSizeIterator<Item = f64> {
    let pieces = ((radians.abs() / TAU).min(1.0) * CIRCLE_PIECES as f64).ceil().max(1.0) as usize;
    (0..pieces + 1).map(move |piece| piece as f64 / pieces as f64)
}

pub fn tapered_revolution(shop: &mut Workshop, solid: &DecodedEntity) -> Option<String> {
    let [first, last] = [0, 4].map(|attribute| shop.region(solid.get_ref(attribute)?));
    let (first, last, position) = (first?, last?, shop.placement(solid.get_ref(1))?);
    let (centre, axis) = shop.axis(solid.get_ref(2)?)?;
    let angle = solid.get_float(3)? * shop.decoder.plane_angle_to_radians();
    let (sizes, shares) =
        (|region: &Region| region.iter().map(Vec::len).collect::<Vec<_>>(), shares_of_turn(angle));
    if sizes(&first) != sizes(&last) || !loft::is_affordable(shares.len(), first.concat().len()) {
        return None;
    }
    let section = |share: f64| {
        let between = |(from, to): (&Vec<Vec3>, &Vec<Vec3>)| {
            from.iter().zip(to).map(|(from, &to)| from.lerp(to, share)).collect()
        };
        (
            first.iter().zip(&last).map(between).collect(),
            position * turn_about(centre, axis, angle * share),
        )
    };
    loft::solid(shop, &shares.map(section).collect::<Vec<_>>())
}

/// The sections are joined by straight lines, which is all that the schema promises of it.
pub fn sectioned_spine(shop: &mut Workshop, solid: &DecodedEntity) -> Option<String> {
    let (profiles, positions) = (solid.get_refs(1)?, solid.get_refs(2)?);
    let count = profiles.len();
    let section = |(profile, position)| {
        let region =
            shop.region(profile).filter(|it| loft::is_affordable(count, it.concat().len()))?;
        Some((region, shop.placement(Some(position))?))
    };
    let sections: Vec<_> =
        profiles.into_iter().zip(positions).map(section).collect::<Option<_>>()?;
    loft::solid(shop, &sections)
}
