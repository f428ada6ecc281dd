//! Builds a `TEXT` or a `PICTURE`, and hangs it up.

use super::builder::Origin;
use super::lettering;
use super::looks::Paint;
use super::placing::PlaceClause;
use super::reader::Reader;
use super::signs::Sign;
use super::statement::Dressing;
use super::values::Name;
use crate::base::diagnostic::{Diagnostic, Result, at_most, counted, quoted};
use crate::base::geometry::{Vec3, ZERO};
use crate::base::limits;
use crate::base::plane::Point;
use crate::files::shaping::Fonts;
use crate::solid::Mapping;
use crate::world::Vertex;

/// In eye heights: a capital of 10 cm, whose middle is at 1.5 m, for a person.
const USUAL_SIZE: f64 = 0.0625;
const USUAL_UP: f64 = 0.9375;
/// In eye heights. A picture stands this far before its point so that it does not flicker, and words twice as far.
const STAND_OFF: f64 = 0.00125;
/// sRGB.
const INK: [f32; 4] = [0.13, 0.13, 0.14, 1.0];
/// What a letter costs, and what a look through the system's fonts does.
const STATEMENTS_A_LETTER: u64 = 50;
const STATEMENTS_A_SEARCH: u64 = 10_000;

type Sheet = (Vec<[Vertex; 3]>, Paint);

impl Reader<'_, '_> {
    fn lettered(&mut self, words: &str, size: f64, z: f64) -> Result<Sheet> {
        let letters = words.chars().count() as u64;
        at_most(letters, limits::LETTERS, "this text is too long", |it| counted(it, "letter"))?;
        let fonts = Fonts::for_letters(words.chars());
        self.builder.spend_statements(
            letters * STATEMENTS_A_LETTER + u64::from(fonts.has_searched) * STATEMENTS_A_SEARCH,
        )?;
        if !fonts.missing.is_empty() {
            let problem = format!("no font here has {}", quoted(String::from_iter(&fonts.missing)));
            let warning = Diagnostic::warning("missing-letters", problem);
            self.warn(warning.advise("install a font for that script").at(self.place()));
        }
        let corner = |at: Point| Vertex::at((at * size).extend(z));
        let triangles = lettering::triangles(words, &fonts).into_iter().map(|it| it.map(corner));
        Ok((triangles.collect(), self.builder.scope.state.ink(INK)))
    }

    fn pictured(&mut self, file: Name, width: f64, z: f64) -> Sheet {
        let (builder, mut paint) = (&mut self.builder, Paint::default());
        builder.materials.dress(
            builder.context,
            self.line,
            &mut paint,
            Dressing::Texture(Some(file), Mapping::Fit),
        );
        let image = paint.texture.flatten().map(|image| &builder.context.images[image as usize]);
        // One that cannot be read is told of later, and is a square checkerboard.
        let [across, down] = image.and_then(|it| it.shown_size()).unwrap_or([1, 1]).map(f64::from);
        let corner = |[s, t]: [f64; 2]| {
            // Half a texel in, the filter does not blend in the opposite edge.
            let uv = [(s, across), (t, down)].map(|(at, texels)| (at + (0.5 - at) / texels) as f32);
            let position = Vec3::new((s - 0.5) * width, (t - 0.5) * width * down / across, z);
            Vertex { uv: Some(uv), ..Vertex::at(position) }
        };
        let [a, b, c, d] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(corner);
        (vec![[a, b, c], [a, c, d]], paint)
    }

    pub fn hang(&mut self, sign: Sign, origin: Origin) -> Result<()> {
        let room = sign.room.as_ref().map(|name| self.room_named(name)).transpose()?;
        let h = self.builder.likely_eye_height();
        let (mut at, mut turn) =
            (sign.at + room.as_ref().map_or(ZERO, |it| it.bounds.min), sign.turn);
        if let Some((room, (side, offset))) = room.map(|it| it.bounds).zip(sign.against) {
            let [through, along] = side.axes();
            at[through] = if side.is_high() { room.max[through] } else { room.min[through] };
            at[along] += offset.unwrap_or(room.size()[along] / 2.0);
            (at.y, turn[0]) = (at.y + sign.up.unwrap_or(USUAL_UP * h), turn[0] + side.yaw());
        }
        let (name, size) = (sign.what.text.as_str().into(), sign.size.unwrap_or(USUAL_SIZE * h));
        let (triangles, paint) = match sign.is_text {
            true => self.lettered(&sign.what.text, size, 2.0 * STAND_OFF * h)?,
            false => self.pictured(sign.what.clone(), size, STAND_OFF * h),
        };
        let piece = self.builder.sheet(&triangles, &paint, self.line)?;
        let placing = PlaceClause { at, turn, room: sign.room, ..PlaceClause::of(sign.what) };
        let placing = self.kept_in_room(&piece, placing)?;
        self.builder.place(&piece, &placing, Some(name), origin)
    }
}
