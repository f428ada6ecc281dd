//! Surfaces that stand in a body by themselves, and become face sets or surface models.

use super::loft;
use super::solids::shares_of_turn;
use super::workshop::{Workshop, turn_about};
use crate::base::Affine;
use crate::base::geometry::Vec3;
use ifc_lite_core::{DecodedEntity, IfcType};
use std::f64::consts::TAU;

fn plane_of(shop: &mut Workshop, surface: &DecodedEntity) -> Option<Affine> {
    let plane = shop.follow(surface, 0).filter(|basis| basis.ifc_type == IfcType::IfcPlane)?;
    shop.placement(plane.get_ref(0))
}

pub fn bounded_plane(shop: &mut Workshop, surface: &DecodedEntity) -> Option<String> {
    let plane = plane_of(shop, surface)?;
    let curves = [surface.get_ref(1)?].into_iter().chain(surface.get_refs(2).unwrap_or_default());
    let ring = |id: u32| shop.read(id).and_then(|curve| shop.curve(&curve, [None; 2]));
    let region = curves.map(ring).collect::<Option<_>>()?;
    Some(loft::sheet(shop, &region, &plane))
}

pub fn trimmed_plane(shop: &mut Workshop, surface: &DecodedEntity) -> Option<String> {
    let plane = plane_of(shop, surface)?;
    let [u1, v1, u2, v2] = [1, 2, 3, 4].map(|attribute| surface.get_float(attribute));
    let corners =
        [(u1?, v1?), (u2?, v1?), (u2?, v2?), (u1?, v2?)].map(|(u, v)| Vec3::new(u, v, 0.0));
    Some(loft::sheet(shop, &vec![corners.into()], &plane))
}

pub fn revolution(shop: &mut Workshop, surface: &DecodedEntity) -> Option<String> {
    let profile = shop.follow(surface, 0)?;
    let curve = shop.follow(&profile, 2)?;
    let (line, position) = (shop.curve(&curve, [None; 2])?, shop.placement(surface.get_ref(1))?);
    let (centre, axis) = shop.axis(surface.get_ref(2)?)?;
    let turns: Vec<Affine> =
        shares_of_turn(TAU).map(|share| position * turn_about(centre, axis, TAU * share)).collect();
    loft::is_affordable(turns.len(), line.len()).then(|| loft::surface(shop, &line, &turns))
}

pub fn shell(shop: &mut Workshop, shell: &DecodedEntity) -> Option<String> {
    let copy = shop.renamed(shell, "IFCOPENSHELL", 1)?;
    Some(format!("IFCSHELLBASEDSURFACEMODEL((#{}))", shop.edits.add(copy)))
}
