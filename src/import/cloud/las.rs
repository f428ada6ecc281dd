//! LAS and LAZ surveys.

use super::Cloud;
use crate::base::diagnostic::{Result, counted};
use crate::base::limits;
use crate::files::source::Opened;
use crate::import::guard::guarded;
use crate::import::model::{Model, check_primitives};
use crate::import::{Context, unreadable};
use las::crs::GeoTiffData;
use las::{Header, Reader};
use std::io::Cursor;
use std::path::Path;

const POINTS_A_READ: u64 = 500_000;
/// GeoTIFF's `ProjLinearUnitsGeoKey`, and EPSG's codes for its values.
const LINEAR_UNITS_KEY: u16 = 3076;
const LINEAR_UNITS: [(u16, f64); 3] = [(9001, 1.0), (9002, 0.3048), (9003, 1200.0 / 3937.0)];

pub fn read(context: &mut Context, path: &Path, file: Opened) -> Result<Model> {
    let (bytes, mut cloud) = (file.into_bytes(limits::FILE_BYTES)?, Cloud::new(path));
    let broken = |error: las::Error| unreadable("LAS", error);
    guarded("LAS", || {
        let mut reader = Reader::new(Cursor::new(bytes)).map_err(broken)?;
        let (declared, mut done) = (reader.header().number_of_points(), 0);
        check_primitives(declared)?;
        if let Some(units) = units_of(reader.header()) {
            (cloud.model.declared.frame.units, cloud.model.declared.knows_units) = (units, true);
        }
        cloud.model.declared.knows_up = true;
        while done < declared {
            let points = reader.read_points(POINTS_A_READ.min(declared - done)).map_err(broken)?;
            if points.is_empty() {
                let cause = format!("it declares {} and holds {done}", counted(declared, "point"));
                return Err(unreadable("LAS", cause));
            }
            let mut colors = points.rgb().into_iter().flatten();
            for (((x, y), z), intensity) in
                points.x().zip(points.y()).zip(points.z()).zip(points.intensity())
            {
                let color = colors.next().map(|(r, g, b)| [r, g, b].map(f32::from));
                cloud.add([x, y, z], color, Some(intensity.into()))?;
            }
            done += points.len() as u64;
            (context.progress)(done as f64 / declared as f64);
        }
        Ok(())
    })?;
    cloud.finish(context)
}

/// In metres, from the coordinate system.
fn units_of(header: &Header) -> Option<f64> {
    let from_keys = || {
        let keys = header.get_geotiff_crs().ok()??.entries;
        let GeoTiffData::U16(code) = keys.iter().find(|key| key.id == LINEAR_UNITS_KEY)?.data
        else {
            return None;
        };
        LINEAR_UNITS.iter().find(|unit| unit.0 == code).map(|unit| unit.1)
    };
    let from_text = || {
        let text = String::from_utf8_lossy(header.get_wkt_crs_bytes()?);
        // A projected system's own unit comes last, after the angle of the system that it is based on.
        let projected = text.split_once("PROJC")?.1.split("VERT").next()?;
        let factor = projected.rsplit_once("UNIT[")?.1.split([',', ']']).nth(1)?;
        factor.trim().parse().ok().filter(|metres| (1e-4..=1e4).contains(metres))
    };
    from_text().or_else(from_keys)
}
