//! Reads the latitude and longitude of an IFC file's site, and the direction of true north.

use super::records::Records;
use crate::base::camera::Pose;
use crate::base::geometry::{Vec3, ZERO, rounded, unit};
use crate::import::MapPosition;
use crate::world::{Position, Site};
use cgmath::Matrix;
use ifc_lite_core::{DecodedEntity, IfcType};

/// The places of attributes in an `IfcSite`, an `IfcProject` and an `IfcGeometricRepresentationContext`.
const LATITUDE: usize = 9;
const LONGITUDE: usize = 10;
const CONTEXTS: usize = 7;
const TRUE_NORTH: usize = 5;
/// The degrees in each part of an angle: degrees, minutes, seconds and millionths of a second.
const PARTS: [f64; 4] = [1.0, 1.0 / 60.0, 1.0 / 3600.0, 1e-6 / 3600.0];

pub fn read(records: &Records, map: Option<&MapPosition>) -> Site {
    let mut decoder = records.decoder();
    let position = records.of_class(IfcType::IfcSite).find_map(|id| {
        let site = decoder.decode_by_id(id).ok()?;
        let position = Position::new(angle(&site, LATITUDE)?, angle(&site, LONGITUDE)?).ok()?;
        Some(Position { is_exported: true, ..position })
    });
    let project =
        records.of_class(IfcType::IfcProject).find_map(|id| decoder.decode_by_id(id).ok());
    let contexts = project.and_then(|project| project.get_refs(CONTEXTS)).unwrap_or_default();
    let stated = contexts.into_iter().find_map(|id| {
        let direction = decoder.decode_by_id(id).ok()?.get_ref(TRUE_NORTH)?;
        let [x, y, ..] = numbers(&decoder.decode_by_id(direction).ok()?, 0)?[..] else {
            return None;
        };
        yaw(Vec3::new(x, 0.0, -y))
    });
    // Programs that turn the building by a map conversion often leave true north at its default.
    let of_map = map.and_then(|map| yaw(map.to_map.linear.transpose() * -Vec3::unit_z()));
    Site { position, north: stated.into_iter().chain(of_map).find(|&yaw| yaw != 0.0), clock: None }
}

fn numbers(entity: &DecodedEntity, place: usize) -> Option<Vec<f64>> {
    entity.get_list(place)?.iter().map(|value| value.as_float()).collect()
}

/// Every part should have the angle's sign, but some programs give it only to the first.
fn angle(site: &DecodedEntity, place: usize) -> Option<f64> {
    let parts = numbers(site, place).filter(|parts| !parts.is_empty())?;
    let size: f64 = parts.iter().zip(PARTS).map(|(part, degrees)| part.abs() * degrees).sum();
    Some(rounded(if parts.iter().any(|&part| part < 0.0) { -size } else { size }, 7))
}

fn yaw(way: Vec3) -> Option<f64> {
    unit(way).map(|way| rounded(Pose::facing(ZERO, way).yaw, 5))
}
