//! Reads the geometry of old records, and writes that of new ones. Lengths are in the file's unit.

use crate::base::Affine;
use crate::base::geometry::{Mat3, Mat4, Vec3, unit};
use crate::import::ifc::edits::{Edits, list};
use crate::import::ifc::records::Records;
use cgmath::Rad;
use ifc_lite_core::{DecodedEntity, EntityDecoder, IfcSchema, StepListItems};
use ifc_lite_geometry::placement::{Axis1Placement, Axis2Placement};
use ifc_lite_geometry::{Point2, ProfileProcessor, TessellationQuality};

/// Straight pieces in a whole circle, which is as many as ifc-lite gives one.
pub const CIRCLE_PIECES: usize = 36;

pub struct Workshop<'a> {
    records: &'a Records,
    pub decoder: EntityDecoder<'a>,
    pub edits: Edits,
    profiles: ProfileProcessor,
}

impl<'a> Workshop<'a> {
    pub fn new(records: &'a Records) -> Self {
        let profiles = ProfileProcessor::new(IfcSchema::new());
        Self { records, decoder: records.decoder(), edits: records.edits(), profiles }
    }

    pub fn into_edits(self) -> Edits {
        self.edits
    }

    pub fn read(&mut self, id: u32) -> Option<DecodedEntity> {
        self.decoder.decode_by_id(id).ok()
    }

    /// The record that an attribute refers to.
    pub fn follow(&mut self, record: &DecodedEntity, attribute: usize) -> Option<DecodedEntity> {
        self.read(record.get_ref(attribute)?)
    }

    pub fn point(&mut self, id: u32) -> Option<Vec3> {
        self.decoder.point3(id).ok().map(Vec3::from)
    }

    /// An optional axis placement, in two or three dimensions.
    pub fn placement(&mut self, id: Option<u32>) -> Option<Affine> {
        let Some(id) = id else { return Some(Affine::identity()) };
        let columns: [[f64; 4]; 4] =
            Axis2Placement::read_id(id, &mut self.decoder).ok()?.matrix().into();
        Some(Mat4::from(columns).into())
    }

    /// Reads an axis, as a point on it and its direction.
    pub fn axis(&mut self, id: u32) -> Option<(Vec3, Vec3)> {
        let axis = Axis1Placement::read(&self.read(id)?, &mut self.decoder).ok()?;
        Some((axis.location.into(), unit(axis.axis_or_ifc_default().into())?))
    }

    /// The outline of a profile, counter-clockwise, and then its holes, clockwise.
    pub fn region(&mut self, profile: u32) -> Option<Vec<Vec<Vec3>>> {
        let (profile, quality) = (self.read(profile)?, TessellationQuality::default());
        let area = self.profiles.process(&profile, &mut self.decoder, quality).ok()?;
        let ring = |(index, points): (usize, &Vec<Point2<f64>>)| {
            let mut ring: Vec<Vec3> = points.iter().map(|at| Vec3::new(at.x, at.y, 0.0)).collect();
            if ring.len() > 1 && ring.first() == ring.last() {
                ring.pop();
            }
            let edges = ring.iter().zip(ring.iter().cycle().skip(1));
            if (edges.map(|(from, &to)| from.cross(to).z).sum::<f64>() > 0.0) != (index == 0) {
                ring.reverse();
            }
            (ring.len() >= 3).then_some(ring)
        };
        [&area.outer].into_iter().chain(&area.holes).enumerate().map(ring).collect()
    }

    /// Points along a curve, between two optional parameters. No two in a row are the same.
    pub fn curve(
        &mut self,
        curve: &DecodedEntity,
        [from, to]: [Option<f64>; 2],
    ) -> Option<Vec<Vec3>> {
        let quality = TessellationQuality::default();
        let points =
            self.profiles.get_directrix_points(curve, &mut self.decoder, from, to, quality);
        let mut points: Vec<Vec3> =
            points.ok()?.iter().map(|point| Vec3::new(point.x, point.y, point.z)).collect();
        points.dedup();
        (points.len() >= 2).then_some(points)
    }

    /// A record's attributes, as they are written in the file.
    pub fn attributes(&self, record: &DecodedEntity) -> Option<Vec<String>> {
        let written = StepListItems::of_record(self.records.text(record.id)?)?;
        Some(written.map(|text| String::from_utf8_lossy(text).into()).collect())
    }

    /// The first attributes of a record, under another class.
    pub fn renamed(&self, record: &DecodedEntity, class: &str, kept: usize) -> Option<String> {
        Some(format!("{class}{}", list(self.attributes(record)?.iter().take(kept))))
    }

    pub fn add_points(&mut self, points: &[Vec3]) -> u32 {
        // STEP needs the decimal point, even before an exponent.
        let point = |point: &Vec3| format!("({:.15E},{:.15E},{:.15E})", point.x, point.y, point.z);
        self.edits.add(format!("IFCCARTESIANPOINTLIST3D({})", list(points.iter().map(point))))
    }

    /// ifc-lite takes this kind of curve whole, whatever parameters a sweep gives for it.
    pub fn polyline(&mut self, points: &[Vec3]) -> String {
        format!("IFCINDEXEDPOLYCURVE(#{},$,$)", self.add_points(points))
    }

    pub fn add_polyline(&mut self, points: &[Vec3]) -> u32 {
        let curve = self.polyline(points);
        self.edits.add(curve)
    }
}

/// A length that must be more than zero.
pub fn positive(record: &DecodedEntity, attribute: usize) -> Option<f64> {
    record.get_float(attribute).filter(|length| *length > 0.0)
}

/// The points of an ellipse, counter-clockwise about the origin in the plane z = 0.
pub fn ellipse(along_x: f64, along_y: f64) -> Vec<Vec3> {
    let angle = |piece| std::f64::consts::TAU * piece as f64 / CIRCLE_PIECES as f64;
    let point = |angle: f64| Vec3::new(along_x * angle.cos(), along_y * angle.sin(), 0.0);
    (0..CIRCLE_PIECES).map(angle).map(point).collect()
}

pub fn turn_about(centre: Vec3, axis: Vec3, radians: f64) -> Affine {
    let linear = Mat3::from_axis_angle(axis, Rad(radians));
    Affine { linear, offset: centre - linear * centre }
}
