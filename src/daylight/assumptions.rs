//! What a study takes for granted, as figures and in words.

use super::grid::SPACING;
use super::interior::{FROM_WALLS, HEIGHT};
use crate::base::geometry::rounded;
use crate::settings::{Daylight, Share};
use crate::world::{Position, Site};
use jiff::civil::Date;

#[derive(Clone, Debug, PartialEq)]
pub struct Assumptions {
    pub surfaces: Daylight,
    pub site: Site,
    pub day: Date,
    /// The length of a metre, in the world's units.
    pub metre: f64,
}

impl Assumptions {
    /// A few short lines, about the sun or about the factor.
    pub fn in_brief(&self, is_of_sun: bool) -> String {
        let Daylight { floors, ceilings, walls, glass, shut_doors } = self.surfaces;
        let [floors, ceilings, walls, glass] = [floors, ceilings, walls, glass]
            .map(|it| it.fixed().map_or("own".into(), |it| it.to_string()));
        let about = match self.site.position.filter(|_| is_of_sun) {
            Some(at) => format!("{}, no cloud\nat {}", self.day.strftime("%-d %B"), place(at)),
            None => format!(
                "Overcast sky, glass {glass}\nFloors {floors}, walls {walls}\nCeilings {ceilings}"
            ),
        };
        format!("{about}\n{HEIGHT} m up, doors {}", if shut_doors { "shut" } else { "open" })
    }

    /// A line for each.
    pub fn in_words(&self) -> Vec<String> {
        let Daylight { floors, ceilings, walls, glass, shut_doors } = self.surfaces;
        let share =
            |share: Share| share.fixed().map_or("as the model says".into(), |it| it.to_string());
        let [floors, ceilings, walls, glass] = [floors, ceilings, walls, glass].map(share);
        let doors = if shut_doors { "shut" } else { "open" };
        let sun = self.site.position.map_or(
            "The world has no site, so the hours of sun are not known.".into(),
            |at| {
                format!(
                    "The sun is that of {} at {}, with no cloud, and north is at yaw {}.",
                    self.day.strftime("%-d %B %Y"),
                    place(at),
                    rounded(self.site.north(), 1)
                )
            },
        );
        let scale = (self.metre != 1.0).then(|| {
            format!(
                " The eye height counts as 1.6 m, so a metre is {} units.",
                rounded(self.metre, 6)
            )
        });
        let any_part = self.site.position.map(|_| {
            "A room's hours of sun are those in which the sun reaches any part of it.".into()
        });
        let lines = [
            format!("Points are {SPACING} m apart, {HEIGHT} m above the floor and at least {FROM_WALLS} m from the walls.{}", scale.unwrap_or_default()),
            "The daylight factor is under the CIE overcast sky, with every bounce. Only the model casts shadows.".into(),
            format!("Floors reflect {floors}, ceilings {ceilings} and walls {walls}. Glass passes {glass}, head on. Doors are {doors}."),
            sun,
        ];
        lines.into_iter().chain(any_part).collect()
    }
}

fn place(at: Position) -> String {
    let doubt = at.template().map(|_| " (an exporter's default)").unwrap_or_default();
    format!("{},{}{doubt}", rounded(at.latitude, 2), rounded(at.longitude, 2))
}
