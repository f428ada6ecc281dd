//! LAS and LAZ surveys.

mod count;
mod system;

use super::{Cloud, geographic};
use crate::base::Affine;
use crate::base::diagnostic::{Diagnostic, Place, Result, counted, counts};
use crate::base::geometry::{Bounds, Vec3};
use crate::base::limits;
use crate::files::source::Opened;
use crate::import::context::check_primitives;
use crate::import::guard::{guarded, unreadable};
use crate::import::model::Model;
use crate::import::{Context, MapPosition};
use las::{Header, PointData, Reader};
use std::io::Cursor;
use std::path::Path;
use system::{Grid, System};

const BYTES_A_READ: u64 = 16 << 20;
/// Where the header has its version.
const VERSION: std::ops::Range<usize> = 24..26;
/// The classes for low and high noise.
const NOISE: [u8; 2] = [7, 18];
/// Where a point has its flags, and the flag for a withheld one before and from format 6.
const FLAGS: usize = 15;
const WITHHELD: [u8; 2] = [0x80, 0x04];
/// Bounds may be rounded by this many steps of the coordinates.
const ROUNDING_STEPS: f64 = 100.0;

/// How many points are left out, for each reason.
#[derive(Default)]
struct LeftOut {
    withheld: u64,
    noise: u64,
    astray: u64,
}

struct Survey<'a, 'b> {
    context: &'a mut Context<'b>,
    cloud: Cloud,
    grid: Option<Grid>,
    /// From the unit of heights to that of the grid.
    stretch: f64,
    /// Where points can be, unless the header's bounds are not to be believed.
    plausible: Option<Bounds>,
    left_out: LeftOut,
}

pub fn read(context: &mut Context, path: &Path, file: Opened) -> Result<Model> {
    let mut bytes = file.into_bytes(limits::FILE_BYTES)?;
    let broken = |error: las::Error| match error.to_string() {
        cause if cause.contains("fill whole buffer") => unreadable("LAS", "it ends early"),
        cause => unreadable("LAS", cause),
    };
    // The crate stops at 1.4, and 1.5 only adds times to the end of the header.
    if bytes.get(VERSION) == Some(&[1, 5]) {
        bytes[VERSION].copy_from_slice(&[1, 4]);
    }
    guarded("LAS", || {
        if count::overstates_a_size(&bytes) == Some(true) {
            return Err(unreadable("LAS", "it states a size that is larger than the file"));
        }
        let (undercount, fewest) = (count::raise(&mut bytes), count::fewest_compressed(&bytes));
        count::shrink_chunks(&mut bytes);
        let mut reader = Reader::new(Cursor::new(bytes)).map_err(broken)?;
        let (declared, mut done) = (reader.header().number_of_points(), 0);
        check_primitives(declared)?;
        let mut survey = Survey::new(context, path, reader.header());
        if let Some(count) = undercount {
            // Bounds are filled in at the same time as the count.
            survey.plausible = None;
            survey.context.warn_of_undercount(count, declared, "point", path);
        } else if let Some(fewest) = fewest.filter(|&fewest| fewest > declared) {
            let points = counted(fewest, "point");
            let problem = format!("the count is {declared}, but the file has {points} or more");
            let advice = "the rest cannot be unpacked; export it again";
            survey.context.warn("count-mismatch", problem, advice, Place::file(path));
        }
        let points_a_read = BYTES_A_READ / u64::from(reader.header().point_format().len().max(1));
        while done < declared {
            let points = reader.read_points(points_a_read.min(declared - done)).map_err(broken)?;
            if points.is_empty() {
                let cause = format!("it declares {} and holds {done}", counted(declared, "point"));
                return Err(unreadable("LAS", cause));
            }
            survey.add(&points, done == 0)?;
            // In a LAZ each point follows from the one before, so others near a stray one are wrong too.
            if survey.left_out.astray > 0 && reader.header().point_format().is_compressed {
                return Err(unreadable("LAZ", "it unpacks to points far outside its own bounds"));
            }
            done += points.len() as u64;
            (survey.context.progress)(done as f64 / declared as f64);
        }
        survey.finish()
    })
}

impl<'a, 'b> Survey<'a, 'b> {
    fn new(context: &'a mut Context<'b>, path: &Path, header: &Header) -> Self {
        let (System { grid, height, epsg }, mut cloud) = (System::of(header), Cloud::new(path));
        let units = if let Some(Grid::Metres(units)) = grid { units } else { 1.0 };
        let own = &mut cloud.model.declared;
        (own.frame.units, own.knows_units, own.knows_up) =
            (units, grid.is_some(), grid.is_some() || epsg.is_some());
        own.map = epsg.map(|_| MapPosition { to_map: Affine::identity(), epsg });

        if let Some(code) = epsg.filter(|_| grid.is_none()) {
            let problem = format!("the unit of its coordinate system, EPSG:{code}, is not known");
            let advice = "if it is not metres, give it, as in `--units ft`";
            context.warn("unknown-unit", problem, advice, Place::file(path));
        }

        let (las::Bounds { min, max }, steps) = (header.bounds(), header.transforms());
        let [min, max] = [min, max].map(|corner| Vec3::new(corner.x, corner.y, corner.z));
        let steps = Vec3::new(steps.x.scale, steps.y.scale, steps.z.scale);
        let margin = max - min + steps.map(f64::abs) * ROUNDING_STEPS;
        Self {
            context,
            cloud,
            grid,
            stretch: grid.and(height).map_or(1.0, |height| height / units),
            plausible: (min != max).then(|| Bounds { min: min - margin, max: max + margin }),
            left_out: LeftOut::default(),
        }
    }

    fn add(&mut self, points: &PointData, are_first: bool) -> Result<()> {
        let withheld = WITHHELD[usize::from(points.format().is_extended)];
        let flags =
            points.raw_bytes().chunks_exact(points.record_len()).map(|record| record[FLAGS]);
        let positions =
            points.x().zip(points.y()).zip(points.z()).map(|((x, y), z)| Vec3::new(x, y, z));
        let traits = flags.zip(points.classification()).zip(points.intensity());
        let mut colors = points.rgb().into_iter().flatten();
        for (index, (at, ((flags, class), intensity))) in positions.zip(traits).enumerate() {
            let color = colors.next().map(|(r, g, b)| [r, g, b].map(f32::from));
            let is_astray =
                self.plausible.is_some_and(|bounds| !bounds.touches(&Bounds { min: at, max: at }));
            if flags & withheld != 0 {
                self.left_out.withheld += 1;
            } else if NOISE.contains(&class) {
                self.left_out.noise += 1;
            } else if is_astray && !(are_first && index == 0) {
                self.left_out.astray += 1;
            } else {
                if is_astray {
                    self.distrust_bounds();
                }
                let mut at = [at.x, at.y, at.z * self.stretch];
                if let Some(geodetic) = self.grid.and_then(|grid| grid.geodetic(at)) {
                    at = geographic::to_metres(&mut self.context.geographic_origin, geodetic);
                }
                self.cloud.add(at, color, Some(intensity.into()))?;
            }
        }
        Ok(())
    }

    /// A tool that moves the points may leave the old bounds, and then even the first point is outside.
    fn distrust_bounds(&mut self) {
        self.plausible = None;
        let problem = "the points are far outside the bounds in the header";
        let advice = "all are drawn; if they look wrong, export or download the file again";
        self.context.warn("damaged", problem, advice, Place::file(&self.cloud.model.file));
    }

    fn finish(self) -> Result<Model> {
        let LeftOut { withheld, noise, astray } = self.left_out;
        let marked = counts([(withheld, "withheld point"), (noise, "noise point")]).join(" and ");
        let place = Place::file(&self.cloud.model.file);
        if !marked.is_empty() {
            self.context
                .say(Diagnostic::note("left-out", format!("left out: {marked}")).at(place.clone()));
        }
        if astray > 0 {
            let points = counted(astray, "point");
            let problem = format!("left out: {points} far outside the bounds in the header");
            self.context.warn("damaged", problem, "export or download the file again", place);
        }
        self.cloud.finish(self.context)
    }
}
