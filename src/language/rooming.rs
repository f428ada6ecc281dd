//! Builds rooms, and at the end of the file their doors and windows.

use super::builder::{Origin, State};
use super::figures::Figure;
use super::names::Value;
use super::placing::PlaceClause;
use super::reader::Reader;
use super::rooms::clauses::{Filling, OpeningClause, RoomClause, Side};
use super::rooms::layout::Opening;
use super::spaces::Space;
use super::statement::Role;
use super::values::Name;
use crate::base::Affine;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::geometry::{Bounds, Vec3};
use crate::files::source::builtin;
use crate::solid::{Form, Shape};
use crate::world::{Mark, Spot};
use std::mem::replace;

/// The kit's materials for the walls, the floor and the ceiling, until the file chooses a look.
const USUAL_LOOK: [&str; 3] = ["plaster", "oak", "paint"];

/// In metres. No room is this high, or this long both ways.
const LIKELY_CENTIMETRES: f64 = 150.0;

impl Reader<'_, '_> {
    fn refuse_if_nested(&self) -> Result<()> {
        let error = Diagnostic::error(
            "misplaced-statement",
            "rooms and their openings cannot be inside an object or a group",
        );
        self.open
            .is_empty()
            .then_some(())
            .ok_or(error.advise("put them in a file of their own, and `PLACE` that"))
    }

    fn room_look(&mut self) -> Result<State> {
        if self.builder.has_own_look() {
            return Ok(self.builder.scope.state.clone());
        }
        let [walls, floor, ceiling] = USUAL_LOOK.map(Name::from);
        self.builder.state_with(&walls, &[Some(floor), Some(ceiling)]).map_err(|fault| fault.0)
    }

    /// Runs `build` in another state.
    fn in_state<T>(&mut self, state: State, build: impl FnOnce(&mut Self) -> T) -> T {
        let usual = replace(&mut self.builder.scope.state, state);
        let built = build(self);
        self.builder.scope.state = usual;
        built
    }

    pub fn set_walls(&mut self, thicknesses: [f64; 2]) {
        self.layout.walls = thicknesses;
        self.outer_look =
            self.builder.has_own_look().then(|| self.builder.scope.state.with_one_paint());
    }

    fn doubt(&self, RoomClause { name, size, .. }: &RoomClause) -> Option<Diagnostic> {
        let earlier =
            self.layout.rooms.iter().find(|it| it.name.bytes == name.bytes && it.line != self.line);
        if let Some(earlier) = earlier {
            let problem = format!(
                "the room on line {} has this name too, and later lines mean this one",
                earlier.line
            );
            return Some(
                Diagnostic::warning("duplicate-room", problem)
                    .advise("give one of them another name"),
            );
        }
        let is_vast = size.x.min(size.z) >= LIKELY_CENTIMETRES;
        (is_vast || size.y >= LIKELY_CENTIMETRES).then(|| {
            let problem = format!("this room is {} by {} m, and {} m high", size.x, size.z, size.y);
            Diagnostic::warning("absurd-size", problem)
                .advise("for centimetres, write `cm` after the number, as in `350cm`")
        })
    }

    /// A room is a block with its inside cut out. The cut also hollows the neighbours' walls down to the shared one.
    pub fn add_room(&mut self, clause: RoomClause, origin: Origin) -> Result<()> {
        self.refuse_if_nested()?;
        let look = self.room_look()?;
        self.doubt(&clause).into_iter().for_each(|warning| self.warn(warning.at(self.place())));
        let (room, doubled) = self.layout.add_room(clause, self.line)?;
        let (name, inside, outside) = (room.name.text.clone(), room.inside, room.outside);
        (self.builder.is_in_metres, self.builder.wants_daylight) = (true, true);
        self.room_looks.push(look.clone());
        self.room_cuts.push(self.builder.next_cut());
        let outer_look = self.outer_look.get_or_insert_with(|| look.with_one_paint()).clone();
        let parts = [
            (outer_look, Role::Solid, Form::Notched(doubled), outside),
            (look, Role::Room, Form::Box, inside),
        ];
        for (state, role, form, bounds) in parts {
            self.in_state(state, |it| {
                it.builder.add_shape(role, Figure::Whole(Shape { form, bounds }), origin.clone())
            })?;
        }
        self.add_mark(Mark { name, line: origin.line, spot: Spot::zone(&inside, None) })
    }

    /// Keeps the box of a zone at the top level, so that things can be placed in it.
    pub fn add_mark(&mut self, mark: Mark) -> Result<()> {
        if let (Spot::Zone { corner, edges, .. }, true) = (mark.spot, self.open.is_empty()) {
            let (min, size) =
                (Vec3::from(corner), Vec3::new(edges[0][0], edges[1][1], edges[2][2]));
            self.zones.insert(
                mark.name.clone(),
                Space::of_box(Bounds { min, max: min + size }, Affine::identity()),
            );
        }
        self.builder.scope.model.add_mark(mark)
    }

    pub fn add_opening(&mut self, clause: OpeningClause) -> Result<()> {
        self.refuse_if_nested()?;
        self.layout.add_opening(clause, self.line)
    }

    pub fn build_openings(&mut self) {
        let mut passages = Vec::new();
        for opening in std::mem::take(&mut self.layout.openings) {
            self.line = opening.line;
            let built = self.layout.passage(&opening, &passages).and_then(|passage| {
                passages.push((passage, opening.line));
                self.in_state(self.room_looks[opening.room].clone(), |it| {
                    it.fill(&opening, passage)
                })
            });
            built.unwrap_or_else(|error| self.fail(error));
            if self.stopped {
                break;
            }
        }
    }

    fn fill(&mut self, opening: &Opening, passage: Bounds) -> Result<()> {
        let OpeningClause { side, width, height, filling, .. } = opening.clause;
        let thickness = crate::base::geometry::tidied(passage.size()[side.axes()[0]]);
        let leaf =
            (filling != Filling::Glass).then_some(("leaf", f64::from(filling == Filling::Leaf)));
        let arguments = [("w", width), ("h", height), ("t", thickness)].into_iter().chain(leaf);
        let arguments = arguments.map(|(name, number)| (name, Value::Number(number)));
        let path = builtin::kit_object(opening.noun().as_bytes()).expect("the kit has both");
        let Some(piece) = self.kit_piece(&path, arguments)? else { return Ok(()) };
        // The hinge goes toward the nearer corner, so that the leaf opens against a wall.
        let runs_along_its_axis = matches!(side, Side::North | Side::East);
        let is_mirrored =
            filling == Filling::Leaf && runs_along_its_axis != self.layout.is_near_start(opening);
        let placing = PlaceClause {
            at: Vec3 { y: passage.min.y, ..passage.centre() },
            turn: [side.yaw(), 0.0, 0.0],
            scale: Vec3::new(if is_mirrored { -1.0 } else { 1.0 }, 1.0, 1.0),
            ..PlaceClause::of(Name::default())
        };
        self.builder.place(
            &piece,
            &placing,
            Some(opening.noun().into()),
            Origin { line: opening.line, values: None },
        )
    }
}
