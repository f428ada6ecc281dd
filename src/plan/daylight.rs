//! Draws a daylight study on a plan, in false colour.

use super::findings::{Findings, Layers, Legend};
use super::sheet::{Paint, UNREACHED};
use super::subject::Subject;
use crate::base::figure;
use crate::daylight::{Measure, Reading, RoomLight, Study};
use crate::scene::Zone;

/// One for each band, from the darkest up.
const LAYERS: [&str; 7] = [
    "daylight-1",
    "daylight-2",
    "daylight-3",
    "daylight-4",
    "daylight-5",
    "daylight-6",
    "daylight-7",
];

pub struct Daylight<'a> {
    pub study: &'a Study,
    pub measure: Measure,
    pub zones: &'a [Zone],
}

impl Findings for Daylight<'_> {
    fn floor(&self, subject: &Subject, h: f64) -> Layers {
        let is_shown = |room: &RoomLight, reading: &Reading| {
            subject.has_zone(&self.zones[room.zone], h)
                && subject.floors(h).contains(&reading.floor)
        };
        let bands = self.measure.bands(self.study, is_shown).into_iter().zip(LAYERS);
        let layers = bands.map(|(band, name)| {
            let squares = band.squares.into_iter().map(|(square, _)| square);
            (name, figure::union(squares).concat(), Paint::Fill(band.color))
        });
        layers.collect()
    }

    fn is_missed(&self, zone: usize) -> bool {
        self.figure(zone).is_none()
    }

    fn figure(&self, zone: usize) -> Option<String> {
        let room = self.study.rooms.binary_search_by_key(&zone, |room| room.zone).ok()?;
        self.measure.of_room(&self.study.rooms[room])
    }

    fn legend(&self, is_drawn: &dyn Fn(&str) -> bool) -> Legend {
        let unknown = is_drawn("unreached").then(|| (UNREACHED, "not known".into()));
        Legend {
            title: Some(self.measure.title().into()),
            key: self.measure.key().into_iter().chain(unknown).collect(),
            north: (self.measure == Measure::Sun).then(|| self.study.assumptions.site.north()),
            notes: self.study.assumptions.in_words(),
        }
    }
}
