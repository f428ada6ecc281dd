//! Fits a drawing on paper at a scale. Lengths on paper are in millimetres, and the world's are metres.

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::plane::{Area, Point};

/// The frame is this far in from the paper's edge, and the title block is this high inside it.
pub const BORDER: f64 = 10.0;
pub const TITLE_HEIGHT: f64 = 16.0;
/// A legend has a strip this high above the title block.
const LEGEND_HEIGHT: f64 = 21.0;
/// The size of the usual lettering.
const LETTERS: f64 = 3.0;
/// This much is kept on each side of the building for its dimensions.
const AROUND: f64 = 18.0;
/// A sheet that is cut to its drawing is at least this wide, for its title block.
const NARROWEST: f64 = 210.0;
const SMALLEST_SCALE: f64 = 1e9;

#[derive(Clone, Copy, Debug)]
pub struct Paper {
    pub name: &'static str,
    /// The longer side comes first.
    sides: [f64; 2],
}

impl Paper {
    pub const A3: Self = Self { name: "A3", sides: [420.0, 297.0] };
    const ALL: [Self; 7] = [
        Self { name: "A4", sides: [297.0, 210.0] },
        Self::A3,
        Self { name: "A2", sides: [594.0, 420.0] },
        Self { name: "A1", sides: [841.0, 594.0] },
        Self { name: "A0", sides: [1189.0, 841.0] },
        Self { name: "Letter", sides: [279.4, 215.9] },
        Self { name: "Tabloid", sides: [431.8, 279.4] },
    ];

    pub fn named(name: &str) -> Result<Self, String> {
        let paper = Self::ALL.into_iter().find(|paper| paper.name.eq_ignore_ascii_case(name));
        paper.ok_or_else(|| format!("use one of {}", Self::ALL.map(|it| it.name).join(", ")))
    }

    /// Its width and height when turned to hold this size, lying on its side if that will do.
    fn holding(self, size: Point) -> Option<Point> {
        let [long, short] = self.sides;
        let ways = [Point::new(long, short), Point::new(short, long)];
        ways.into_iter().find(|way| size.x <= way.x && size.y <= way.y)
    }
}

/// The 100 of 1:100.
#[derive(Clone, Copy, Debug)]
pub struct Scale(f64);

impl Scale {
    pub fn parse(text: &str) -> Result<Self, String> {
        let number = text.strip_prefix("1:").unwrap_or(text).trim().parse().ok();
        let number = number.filter(|number| (1.0..=SMALLEST_SCALE).contains(number));
        number.map(Self).ok_or_else(|| "write a scale such as 1:100".into())
    }

    /// 1:1, 1:2, 1:5, 1:10 and so on, without end.
    fn usual() -> impl Iterator<Item = Self> {
        (0..f64::MAX_10_EXP)
            .flat_map(|power| [1.0, 2.0, 5.0].map(|it| Self(it * 10f64.powi(power))))
    }

    /// The length in the world that one millimetre of paper stands for.
    pub fn millimetre(self) -> f64 {
        self.0 / 1000.0
    }

    /// The paper that a building of this size needs, with this much kept beneath it.
    fn needs(self, building: Area, foot: f64) -> Point {
        let margins = 2.0 * (BORDER + AROUND);
        building.size() / self.millimetre() + Point::new(margins, margins + foot)
    }
}

impl std::fmt::Display for Scale {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "1:{}", self.0)
    }
}

/// Where a sheet lies over the world.
#[derive(Clone, Copy)]
pub struct Layout {
    pub scale: Scale,
    pub paper: Option<Paper>,
    pub page: Area,
    legend_height: f64,
}

impl Layout {
    /// With no scale, takes the largest usual one that fits. With a scale alone, cuts the sheet to the drawing.
    pub fn of(
        building: Area,
        scale: Option<Scale>,
        paper: Option<Paper>,
        has_legend: bool,
    ) -> Result<Self> {
        let legend_height = if has_legend { LEGEND_HEIGHT } else { 0.0 };
        let foot = TITLE_HEIGHT + legend_height;
        let place = |scale: Scale, paper, size: Point| {
            let centre = building.centre() + Point::unit_y() * foot / 2.0 * scale.millimetre();
            Self {
                scale,
                paper,
                page: Area::centred(centre, size * scale.millimetre()),
                legend_height,
            }
        };
        if let (Some(scale), None) = (scale, paper) {
            let size = scale.needs(building, foot).map(f64::ceil);
            return Ok(place(scale, None, Point::new(size.x.max(NARROWEST), size.y)));
        }
        let paper = paper.unwrap_or(Paper::A3);
        let on = |paper: Paper, scale: Scale| {
            Some(place(scale, Some(paper), paper.holding(scale.needs(building, foot))?))
        };
        let largest = Scale::usual().find_map(|scale| on(paper, scale));
        let largest = largest.ok_or_else(|| Diagnostic::error("bad-scale", "no scale fits"))?;
        let Some(scale) = scale else { return Ok(largest) };
        on(paper, scale).ok_or_else(|| {
            let larger = Paper::ALL.into_iter().find(|&paper| on(paper, scale).is_some());
            let larger = larger.map(|paper| format!(", or `--paper {}`", paper.name));
            let problem = format!("at {scale} the drawing does not fit on {}", paper.name);
            Diagnostic::error("bad-scale", problem).advise(format!(
                "use `--scale {}`{}",
                largest.scale,
                larger.unwrap_or_default()
            ))
        })
    }

    /// The size of the usual lettering, in the world's units.
    pub fn letters(self) -> f64 {
        LETTERS * self.scale.millimetre()
    }

    pub fn frame(self) -> Area {
        self.page.grown(-BORDER * self.scale.millimetre())
    }

    /// What is inside the frame and above the title block.
    pub fn field(self) -> Area {
        let mut field = self.frame();
        field.max.y -= TITLE_HEIGHT * self.scale.millimetre();
        field
    }

    /// The field, without any strip that is kept for a legend.
    pub fn above_legend(self) -> Area {
        let mut field = self.field();
        field.max.y -= self.legend_height * self.scale.millimetre();
        field
    }
}
