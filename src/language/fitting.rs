//! Turns `HEIGHT`, `IN` and `AGAINST` into a plain scale, turn and position, from the bounds of what is placed.

use super::builder::Piece;
use super::placing::PlaceClause;
use super::reader::Reader;
use super::rooms::layout::metres;
use super::spaces::{self, Space};
use super::values::Name;
use crate::base::Affine;
use crate::base::diagnostic::{Diagnostic, Result, quoted};
use crate::base::geometry::{Bounds, ZERO, rounded};

/// Measuring this many corners or copies costs as much as a statement.
const WORK_A_STATEMENT: u64 = 100;
/// What outlining a room of a placed model costs.
const STATEMENTS_A_SPACE: u64 = 20;
/// In eye heights. A thing may reach this far out of its room.
const SLACK: f64 = 0.003;
const EDGES: [[&str; 2]; 3] =
    [["west side", "east side"], ["floor", "ceiling"], ["north side", "south side"]];
/// Bounds are of f32 and are padded, so a position that comes from them keeps only this many decimals.
const DECIMALS: i32 = 5;

impl Reader<'_, '_> {
    /// Its bounds if it were placed so, but at the origin.
    fn measure(&mut self, piece: &Piece, placing: &PlaceClause) -> Result<Bounds> {
        let stored = piece.stored.placing(piece.stored.import.unwrap_or_else(Affine::identity));
        let transform = PlaceClause { at: ZERO, ..placing.clone() }.applied_to(stored).transform;
        let (bounds, work) = piece.stored.bounds(&self.builder.context.meshes, transform);
        self.builder.spend_statements(work / WORK_A_STATEMENT)?;
        let error = || {
            Diagnostic::error(
                "bad-value",
                format!("{} has no shape to fit", quoted(&placing.what.text)),
            )
        };
        Some(bounds).filter(|it| !it.is_empty()).ok_or_else(error)
    }

    pub fn fitted(&mut self, piece: &Piece, mut placing: PlaceClause) -> Result<PlaceClause> {
        if placing.height.is_none() && placing.room.is_none() {
            return Ok(placing);
        }
        placing.turn[0] += placing.against.map_or(0.0, |(side, _)| side.yaw());
        let mut bounds = self.measure(piece, &placing)?;
        if let Some(height) = placing.height {
            let factor = Some(height / bounds.size().y)
                .filter(|_| bounds.size().y > 1e-6 * bounds.diagonal());
            let factor = factor.ok_or_else(|| {
                Diagnostic::error("bad-value", "this is flat, so it cannot be given a height")
            })?;
            (placing.scale, bounds) = (
                placing.scale * factor,
                Bounds { min: bounds.min * factor, max: bounds.max * factor },
            );
        }
        // An object that is drawn above its own floor, as a hanging lamp is, stays that far up.
        let hangs = piece.stored.import.is_none() && placing.height.is_none() && bounds.min.y > 0.0;
        let mut shift = ZERO;
        shift.y = if hangs { 0.0 } else { -bounds.min.y };
        if let Some(name) = &placing.room {
            let room = self.room_named(name)?.bounds;
            let y = room.min.y + shift.y;
            shift = if placing.is_centred { room.centre() - bounds.centre() } else { room.min };
            shift.y = y;
            if let Some((side, offset)) = placing.against {
                let [through, along] = side.axes();
                shift[through] =
                    if side.is_high() { room.max - bounds.max } else { room.min - bounds.min }
                        [through];
                offset
                    .inspect(|offset| shift[along] = room.min[along] + offset - bounds.min[along]);
            }
        }
        placing.at += shift.map(|it| rounded(it, DECIMALS));
        self.kept_in_room(piece, placing)
    }

    /// Warns of a thing that reaches out of the room that it is put `IN`. The lints would miss one that is mostly outside.
    pub fn kept_in_room(&mut self, piece: &Piece, placing: PlaceClause) -> Result<PlaceClause> {
        let is_exempt =
            !piece.openings.is_empty() || placing.door.is_some() || piece.stored.totals.meshes == 0;
        let Some(name) = placing.room.as_ref().filter(|_| !is_exempt) else { return Ok(placing) };
        let (room, bounds) =
            (self.room_named(name)?.bounds, self.measure(piece, &placing)?.moved(placing.at));
        // A zone may have no wall at its edge.
        let share = if self.layout.find(name).is_ok() { 0.0 } else { 0.5 };
        let slack =
            (bounds.size() * share).map(|it| it.max(SLACK * self.builder.likely_eye_height()));
        let edges = (0..3).flat_map(|axis| {
            let excesses = [room.min[axis] - bounds.min[axis], bounds.max[axis] - room.max[axis]];
            excesses.into_iter().zip(EDGES[axis]).filter(move |it| it.0 > slack[axis])
        });
        let Some((excess, edge)) = edges.max_by(|a, b| a.0.total_cmp(&b.0)) else {
            return Ok(placing);
        };
        let [thing, room] = [&placing.what, name].map(|it| quoted(&it.text));
        let problem =
            format!("{thing} goes {} past the {edge} of {room}", metres(rounded(excess, 2)));
        let warning = Diagnostic::warning("does-not-fit", problem)
            .advise("move it or make it smaller. A length in centimetres ends in `cm`");
        self.warn(warning.at(self.place()));
        Ok(PlaceClause { must_fit: false, ..placing })
    }

    /// One of this file's own, or else one in a model that it has placed.
    pub fn room_named(&mut self, name: &Name) -> Result<Space> {
        if !self.open.is_empty() {
            let problem = "a room cannot be named inside an object or a group";
            return Err(Diagnostic::error("misplaced-statement", problem)
                .advise("place the whole object in the room"));
        } else if let Some(space) = self.zones.get(&name.text) {
            return Ok(space.clone());
        }
        self.builder.note_furnishing();
        let (spaces, work) = spaces::within(self.builder.scope.model.children());
        self.builder
            .spend_statements(work / WORK_A_STATEMENT + spaces.len() as u64 * STATEMENTS_A_SPACE)?;
        let is_named =
            |names: &[String]| names.iter().any(|it| it.eq_ignore_ascii_case(&name.text));
        let named: Vec<_> = spaces.iter().filter(|it| is_named(&it.1)).collect();
        let problem = match named[..] {
            [(space, _)] => {
                return Ok(self.zones.entry(name.text.clone()).or_insert(space.clone()).clone());
            }
            [] => format!("no room or zone named {} is defined above", quoted(&name.text)),
            _ => {
                let numbers: Vec<_> =
                    named.iter().filter_map(|it| it.1.get(1).map(quoted)).take(5).collect();
                let problem = format!("{} rooms are named {}", named.len(), quoted(&name.text));
                return Err(Diagnostic::error("unknown-room", problem).advise(
                    match numbers.is_empty() {
                        true => "write a `ZONE` around the one that you mean".into(),
                        false => format!("give its number, such as {}", numbers.join(", ")),
                    },
                ));
            }
        };
        let known = spaces.iter().flat_map(|it| &it.1).map(String::as_str);
        Err(Diagnostic::error("unknown-room", problem).suggest(&name.text, known))
    }
}
