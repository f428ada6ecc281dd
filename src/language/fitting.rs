//! Turns `HEIGHT`, `IN` and `AGAINST` into a plain scale, turn and position, from the bounds of what is placed.

use super::builder::Piece;
use super::placing::PlaceClause;
use super::reader::Reader;
use crate::base::Affine;
use crate::base::diagnostic::{Diagnostic, Result, quoted};
use crate::base::geometry::{Bounds, ZERO, rounded};

/// Measuring this many corners or copies costs as much as a statement.
const WORK_A_STATEMENT: u64 = 100;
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
            let room = self
                .zones
                .get(&name.text)
                .filter(|_| self.open.is_empty())
                .ok_or_else(|| self.unknown_room(&name.text))?;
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
        Ok(placing)
    }

    fn unknown_room(&self, name: &str) -> Diagnostic {
        if !self.open.is_empty() {
            return Diagnostic::error(
                "misplaced-statement",
                "`IN` cannot be used inside an object or a group",
            )
            .advise("place the whole object in the room");
        }
        let mut known: Vec<_> = self.zones.keys().map(String::as_str).collect();
        known.sort_unstable();
        Diagnostic::error(
            "unknown-room",
            format!("no room or zone named {} is defined above", quoted(name)),
        )
        .suggest(name, known)
    }
}
