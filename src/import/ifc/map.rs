//! Georeferencing: where an IFC file says that its building stands on the map.

use crate::base::Affine;
use crate::base::geometry::{Mat3, Vec3};
use crate::import::MapPosition;
use crate::world::Up;
use cgmath::{Matrix, Rad};
use ifc_lite_processing::Georeferencing;
use std::ops::RangeInclusive;

/// A map's grid differs from true lengths by no more than this.
const GRID_SCALES: RangeInclusive<f64> = 0.99..=1.01;
const FOOT: f64 = 0.3048;

/// Reads an `IfcMapConversion`, or IFC2x3's property set for one. `unit` is the file's, in metres.
pub fn position(stated: &Georeferencing, unit: f64) -> Option<MapPosition> {
    if stated.source.as_deref() == Some("siteLocation") {
        return None;
    }
    // `Scale` takes the file's unit to the map's, so it tells a map unit that is not stated.
    let implied = [unit, 1.0, FOOT]
        .into_iter()
        .find(|map| GRID_SCALES.contains(&(stated.scale * map / unit)));
    let map_unit = stated.map_unit_scale.or(implied).unwrap_or(unit);
    // Exporters often leave `Scale` at 1 between millimetres and metres. No building changes its size.
    let scale = |factor: f64| {
        Some(stated.scale * factor * map_unit / unit)
            .filter(|it| GRID_SCALES.contains(it))
            .unwrap_or(1.0)
    };
    let scaling =
        Affine::scaling([stated.factor_x, stated.factor_y, stated.factor_z].map(scale).into());
    let turn = Mat3::from_angle_z(Rad(stated.x_axis_ordinate.atan2(stated.x_axis_abscissa)));
    let offset = Vec3::new(stated.eastings, stated.northings, stated.orthogonal_height) * map_unit;
    let y_up = Up::Z.turn();
    let to_map =
        Affine { linear: y_up * turn * scaling.linear * y_up.transpose(), offset: y_up * offset };
    let code = stated.crs_name.as_deref().and_then(|name| name.trim().strip_prefix("EPSG:"));
    Some(MapPosition { to_map, epsg: code.and_then(|code| code.trim().parse().ok()) })
}
