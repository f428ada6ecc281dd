//! Projects longitude and latitude onto a local tangent plane of the WGS 84 ellipsoid, in metres.

/// In metres.
pub const FOOT: f64 = 0.3048;
pub const US_SURVEY_FOOT: f64 = 1200.0 / 3937.0;

pub const EQUATOR_METRES: f64 = 6_378_137.0;
pub const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;

/// Lays points on the plane that touches the Earth at the origin, which the first point sets if
/// there is none yet. Heights stay as they are, so a lake is flat.
pub fn to_metres(
    origin: &mut Option<[f64; 2]>,
    [longitude, latitude, height]: [f64; 3],
) -> [f64; 3] {
    if !(longitude + latitude).is_finite() {
        return [f64::NAN; 3];
    }
    let [from_longitude, from_latitude] = *origin.get_or_insert([longitude, latitude]);
    let [x, y, z] = from_centre((longitude - from_longitude).to_radians(), latitude.to_radians());
    let [from_x, _, from_z] = from_centre(0.0, from_latitude.to_radians());
    let (sin, cos) = from_latitude.to_radians().sin_cos();
    [y, (z - from_z) * cos - (x - from_x) * sin, height]
}

/// Earth-centred coordinates of a point on the ellipsoid.
fn from_centre(longitude: f64, latitude: f64) -> [f64; 3] {
    let (sin, cos) = latitude.sin_cos();
    let radius = EQUATOR_METRES / (1.0 - ECCENTRICITY_SQUARED * sin * sin).sqrt();
    let (across, along) = longitude.sin_cos();
    [radius * cos * along, radius * cos * across, radius * (1.0 - ECCENTRICITY_SQUARED) * sin]
}
