//! The formats that hold only points, and what their readers share.

#[cfg(feature = "e57")]
pub mod e57;
mod geographic;
#[cfg(feature = "las")]
pub mod las;
pub mod pcd;
pub mod table;

use super::model::Model;
use super::{Context, Declared};
use crate::base::diagnostic::Result;
use crate::base::geometry::{Vec3, srgb_to_linear};
use crate::base::number::position;
use crate::world::Vertex;
use std::mem::{replace, take};
use std::path::Path;

/// The weakest return is this bright, so that it shows against black.
const DIMMEST: f32 = 0.25;
/// This share of the intensities at each end is glints and dropouts, and does not set the range.
const EXTREME_SHARE: f32 = 0.02;
const INTENSITIES_SAMPLED: usize = 10_000;

/// Colours wait for the end of each scan, since only all of it tells their range.
pub struct Cloud {
    pub model: Model,
    /// The index of the scan's first point.
    scan_start: usize,
    /// In sRGB, on the file's own scale. NaN for a point that has none.
    colors: Vec<[f32; 3]>,
    intensities: Vec<f32>,
}

impl Cloud {
    pub fn new(path: &Path) -> Self {
        let mut model = Model::new(path);
        model.declared = Declared::z_up();
        Self { model, scan_start: 0, colors: Vec::new(), intensities: Vec::new() }
    }

    #[inline]
    pub fn add(
        &mut self,
        at: [f64; 3],
        color: Option<[f32; 3]>,
        intensity: Option<f32>,
    ) -> Result<()> {
        let at =
            if at.iter().any(|value| !value.is_finite()) { Vec3::from(at) } else { position(at)? };
        let index = self.model.mesh.add_vertex(&Vertex::at(at)) as usize - self.scan_start;
        if let Some(color) = color {
            self.colors.resize(index, [f32::NAN; 3]);
            self.colors.push(color);
        }
        if let Some(intensity) = intensity {
            self.intensities.resize(index, f32::NAN);
            self.intensities.push(intensity);
        }
        Ok(())
    }

    /// `full` is the value that the file declares for a full channel of colour.
    pub fn end_scan(&mut self, full: Option<f32>) {
        let (colors, intensities) = (take(&mut self.colors), take(&mut self.intensities));
        let mesh = &mut self.model.mesh;
        let start = replace(&mut self.scan_start, mesh.positions.len());
        let (white, range) = (white_of(&colors, full), range_of(&intensities));
        if white.is_some() || range.is_some() {
            let linear: [u16; 256] = std::array::from_fn(|level| {
                (srgb_to_linear(level as f32 / 255.0) * 65535.0) as u16
            });
            let shade = |index: usize| {
                let own = colors.get(index).filter(|color| !color[0].is_nan()).zip(white);
                let grey = || {
                    let (value, [low, high]) =
                        intensities.get(index).filter(|value| !value.is_nan()).zip(range)?;
                    Some([DIMMEST + (1.0 - DIMMEST) * ((value - low) / (high - low)).max(0.0); 3])
                };
                let shade =
                    own.map(|(color, white)| color.map(|channel| channel / white)).or_else(grey);
                let [r, g, b] = shade
                    .unwrap_or([1.0; 3])
                    .map(|channel| linear[usize::from((channel * 255.0 + 0.5) as u8)]);
                [r, g, b, u16::MAX]
            };
            mesh.colors.resize(start, [u16::MAX; 4]);
            mesh.colors.extend((0..self.scan_start - start).map(shade));
        }
    }

    pub fn finish(mut self, context: &mut Context) -> Result<Model> {
        self.end_scan(None);
        self.model.into_points(context)
    }
}

/// The value of a full channel. `None` if every point is black, as a scanner with no camera writes.
fn white_of(colors: &[[f32; 3]], declared: Option<f32>) -> Option<f32> {
    let brightest = colors.iter().flatten().copied().fold(0.0, f32::max);
    let usual = [1.0, 255.0].into_iter().find(|&white| brightest <= white).unwrap_or(65535.0);
    // Many writers put 8-bit colour in a wider field.
    let declared =
        declared.filter(|&full| brightest <= full && (full <= 255.0 || brightest > 255.0));
    (brightest > 0.0).then_some(declared.unwrap_or(usual))
}

/// The range of the intensities, or `None` if they are all alike.
fn range_of(intensities: &[f32]) -> Option<[f32; 2]> {
    let samples = intensities.iter().step_by(intensities.len() / INTENSITIES_SAMPLED + 1);
    let mut samples: Vec<f32> = samples.copied().filter(|value| value.is_finite()).collect();
    samples.sort_by(f32::total_cmp);
    let skipped = (samples.len() as f32 * EXTREME_SHARE) as usize;
    let (low, high) = (*samples.get(skipped)?, samples[samples.len() - 1 - skipped]);
    (high > low).then_some([low, high])
}
