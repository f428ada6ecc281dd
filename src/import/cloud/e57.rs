//! E57 scans. The standard fixes metres, and each scan has its pose.

use super::Cloud;
use crate::base::diagnostic::Result;
use crate::base::limits;
use crate::files::source::Opened;
use crate::import::Context;
use crate::import::context::check_primitives;
use crate::import::guard::{guarded, unreadable};
use crate::import::model::Model;
use e57::{CartesianCoordinate, E57Reader, PointCloud, RecordDataType, RecordName};
use std::io::Cursor;
use std::path::Path;

const POINTS_A_REPORT: u64 = 100_000;

pub fn read(context: &mut Context, path: &Path, file: Opened) -> Result<Model> {
    let (bytes, mut cloud) = (file.into_bytes(limits::FILE_BYTES)?, Cloud::new(path));
    let broken = |error: e57::Error| unreadable("E57", error);
    guarded("E57", || {
        let mut reader = E57Reader::new(Cursor::new(bytes)).map_err(broken)?;
        let scans = reader.pointclouds();
        let (total, mut done) =
            (scans.iter().map(|scan| scan.records).fold(0, u64::saturating_add), 0);
        check_primitives(total)?;
        for scan in &scans {
            let mut points = reader.pointcloud_simple(scan).map_err(broken)?;
            points.intensity_to_color(false);
            // The crate would scale by limits that are often absent or far too wide.
            points.normalize_intensity(false);
            points.normalize_color(false);
            for point in points {
                let point = point.map_err(broken)?;
                // A beam that met nothing has only a direction.
                if let CartesianCoordinate::Valid { x, y, z } = point.cartesian {
                    let color = point.color.map(|color| [color.red, color.green, color.blue]);
                    cloud.add([x, y, z], color, point.intensity)?;
                }
                done += 1;
                if done % POINTS_A_REPORT == 0 {
                    (context.progress)(done as f64 / total as f64);
                }
            }
            cloud.end_scan(full_red(scan));
        }
        Ok(())
    })?;
    cloud.finish(context)
}

fn full_red(scan: &PointCloud) -> Option<f32> {
    let kind = &scan.prototype.iter().find(|field| field.name == RecordName::ColorRed)?.data_type;
    let stated =
        scan.color_limits.as_ref().and_then(|limits| limits.red_max.as_ref()?.to_f64(kind).ok());
    let of_field =
        if let RecordDataType::Integer { max, .. } = *kind { Some(max as f64) } else { None };
    stated.or(of_field).map(|full| full as f32)
}
