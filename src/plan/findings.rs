//! What a command has found out about a building, as a plan shows it.

use super::sheet::{Color, Label, Paint};
use super::subject::Subject;
use crate::base::plane::Point;

/// Each has its name, its paths and its paint.
pub type Layers = Vec<(&'static str, Vec<Vec<Point>>, Paint)>;

pub trait Findings {
    /// What lies on the floor, beneath the lines of the building. `h` is the eye height.
    fn floor(&self, subject: &Subject, h: f64) -> Layers;

    /// The lines that go over the building, and their figures.
    fn marks(&self, _subject: &Subject, _h: f64, _letters: f64) -> (Layers, Vec<Label>) {
        Default::default()
    }

    /// Places that the plan must show, even far from the building.
    fn outliers(&self, _subject: &Subject) -> Vec<Point> {
        Vec::new()
    }

    /// Whether the zone with this index is greyed out.
    fn is_missed(&self, zone: usize) -> bool;

    /// What the zone's label has in place of its area.
    fn figure(&self, _zone: usize) -> Option<String> {
        None
    }

    /// `is_drawn` says whether a layer of that name is on the sheet.
    fn legend(&self, is_drawn: &dyn Fn(&str) -> bool) -> Legend;
}

/// A row of colours with their meanings, and small print beneath it.
#[derive(Default)]
pub struct Legend {
    pub title: Option<String>,
    pub key: Vec<(Color, String)>,
    pub notes: Vec<String>,
    /// The yaw of north, if even a picture with no title block needs its arrow.
    pub north: Option<f64>,
}

/// Findings are worked out with x to the right. This lays them on a sheet that may be turned.
pub struct Turned<'a>(pub &'a dyn Findings);

fn turned(mut layers: Layers, subject: &Subject) -> Layers {
    let points = layers.iter_mut().flat_map(|layer| layer.1.iter_mut().flatten());
    points.for_each(|point| *point = subject.plane.turned(*point));
    layers
}

impl Findings for Turned<'_> {
    fn floor(&self, subject: &Subject, h: f64) -> Layers {
        turned(self.0.floor(&subject.unturned(), h), subject)
    }

    fn marks(&self, subject: &Subject, h: f64, letters: f64) -> (Layers, Vec<Label>) {
        let (layers, mut labels) = self.0.marks(&subject.unturned(), h, letters);
        labels.iter_mut().for_each(|label| label.centre = subject.plane.turned(label.centre));
        (turned(layers, subject), labels)
    }

    fn outliers(&self, subject: &Subject) -> Vec<Point> {
        self.0
            .outliers(&subject.unturned())
            .into_iter()
            .map(|at| subject.plane.turned(at))
            .collect()
    }

    fn is_missed(&self, zone: usize) -> bool {
        self.0.is_missed(zone)
    }

    fn figure(&self, zone: usize) -> Option<String> {
        self.0.figure(zone)
    }

    fn legend(&self, is_drawn: &dyn Fn(&str) -> bool) -> Legend {
        self.0.legend(is_drawn)
    }
}
