//! LAS and LAZ surveys.

mod system;

use super::{Cloud, geographic};
use crate::base::Affine;
use crate::base::diagnostic::{Result, counted};
use crate::base::limits;
use crate::files::source::Opened;
use crate::import::guard::guarded;
use crate::import::model::{Model, check_primitives};
use crate::import::{Context, MapPosition, unreadable};
use las::Reader;
use std::io::Cursor;
use std::path::Path;
use system::{Grid, System};

const POINTS_A_READ: u64 = 500_000;
/// Where the header has its version.
const VERSION: std::ops::Range<usize> = 24..26;

pub fn read(context: &mut Context, path: &Path, file: Opened) -> Result<Model> {
    let (mut bytes, mut cloud) = (file.into_bytes(limits::FILE_BYTES)?, Cloud::new(path));
    let broken = |error: las::Error| unreadable("LAS", error);
    // The crate stops at 1.4, and 1.5 only adds times to the end of the header.
    if bytes.get(VERSION) == Some(&[1, 5]) {
        bytes[VERSION].copy_from_slice(&[1, 4]);
    }
    guarded("LAS", || {
        let mut reader = Reader::new(Cursor::new(bytes)).map_err(broken)?;
        let (declared, mut done) = (reader.header().number_of_points(), 0);
        check_primitives(declared)?;
        let system = System::of(reader.header());
        let units = if let Some(Grid::Metres(units)) = system.grid { units } else { 1.0 };
        let stretch =
            system.height.filter(|_| system.grid.is_some()).map_or(1.0, |height| height / units);
        let own = &mut cloud.model.declared;
        (own.frame.units, own.knows_units, own.knows_up) = (units, system.grid.is_some(), true);
        own.map =
            system.epsg.map(|code| MapPosition { to_map: Affine::identity(), epsg: Some(code) });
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
                let at = match system.grid {
                    Some(Grid::Degrees) => {
                        geographic::to_metres(&mut context.geographic_origin, [x, y, z * stretch])
                    }
                    _ => [x, y, z * stretch],
                };
                cloud.add(at, color, Some(intensity.into()))?;
            }
            done += points.len() as u64;
            (context.progress)(done as f64 / declared as f64);
        }
        Ok(())
    })?;
    cloud.finish(context)
}
