//! The false colours that figures are shown in. They are light enough for dark lettering, and run from cold to warm.

use super::study::{Reading, RoomLight, Study};
use crate::base::Named;
use crate::base::plane::Point;

const COLORS: [[u8; 3]; 7] = [
    [178, 172, 214],
    [146, 182, 228],
    [138, 206, 214],
    [168, 222, 164],
    [232, 236, 138],
    [253, 208, 104],
    [248, 152, 92],
];
/// Where each band but the first begins. The first band of sun has none at all.
const PERCENTS: [f64; 6] = [0.5, 1.0, 2.0, 3.0, 5.0, 10.0];
const HOURS: [f64; 6] = [f64::MIN_POSITIVE, 1.0, 2.0, 3.0, 4.0, 6.0];

/// Which figure is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Measure {
    #[default]
    Factor,
    Sun,
}

impl Named for Measure {
    const NAMES: &[(Self, &str)] = &[(Self::Factor, "factor"), (Self::Sun, "sun")];
}

pub struct Band {
    pub color: [u8; 3],
    /// The squares in this band, each with the height of its floor.
    pub squares: Vec<(Vec<Point>, f64)>,
}

impl Measure {
    pub fn title(self) -> &'static str {
        match self {
            Self::Factor => "Daylight factor",
            Self::Sun => "Hours of sun",
        }
    }

    pub fn of(self, reading: &Reading) -> Option<f64> {
        match self {
            Self::Factor => Some(reading.factor),
            Self::Sun => reading.sun_hours,
        }
    }

    /// The one figure that stands for a room.
    pub fn of_room(self, room: &RoomLight) -> Option<String> {
        match self {
            Self::Factor => room.mean().map(|mean| format!("mean {mean:.1}%")),
            Self::Sun => room.sun_hours.map(|hours| format!("sun in it for {hours:.1} h")),
        }
    }

    pub fn unit(self) -> &'static str {
        match self {
            Self::Factor => "%",
            Self::Sun => " h",
        }
    }

    fn starts(self) -> [f64; 6] {
        if self == Self::Sun { HOURS } else { PERCENTS }
    }

    /// Each band's colour and range, such as `1–2%`, from the darkest up.
    pub fn key(self) -> [([u8; 3], String); 7] {
        let (starts, unit) = (self.starts(), self.unit());
        std::array::from_fn(|band| {
            let range = match (band.checked_sub(1).map(|below| starts[below]), starts.get(band)) {
                (None, _) if self == Self::Sun => "none".into(),
                (None | Some(f64::MIN_POSITIVE), Some(end)) => format!("under {end}{unit}"),
                (Some(start), Some(end)) => format!("{start}–{end}{unit}"),
                (_, None) => format!("{}{unit} or more", starts[band - 1]),
            };
            (COLORS[band], range)
        })
    }

    /// Sorts the readings that are wanted into those bands.
    pub fn bands(
        self,
        study: &Study,
        is_wanted: impl Fn(&RoomLight, &Reading) -> bool,
    ) -> [Band; 7] {
        let (starts, mut bands) =
            (self.starts(), COLORS.map(|color| Band { color, squares: Vec::new() }));
        for room in &study.rooms {
            for (reading, value) in room
                .readings
                .iter()
                .filter(|it| is_wanted(room, it))
                .filter_map(|it| Some((it, self.of(it)?)))
            {
                let band: &mut Band = &mut bands[starts.partition_point(|&start| start <= value)];
                band.squares.push((room.square(reading), reading.floor));
            }
        }
        bands
    }
}
