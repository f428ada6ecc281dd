//! `PAINT`, `HIDE` and `DEMOLISH`.

use super::alteration::{Alteration, Faces, Target};
use super::demolishing::Demolishing;
use super::figures::Figure;
use super::reader::Reader;
use super::statement::Change;
use super::values::Name;
use crate::base::Affine;
use crate::base::diagnostic::{Diagnostic, Result, at_most, counted, quoted};
use crate::base::limits;
use crate::solid::{Coat, Facing, Volume};
use crate::world::Pattern;
use std::sync::Arc;

/// Looking at this many nodes or triangles costs as much as a statement.
const WORK_A_STATEMENT: u64 = 20;

impl Reader<'_, '_> {
    pub fn alter(&mut self, Change { what, faces, material, color }: Change) -> Result<()> {
        let names_a_room = |name: &Name| self.layout.find(name).is_ok();
        let lacks_material = color.is_none()
            && material.as_ref().is_some_and(names_a_room)
            && what.text.chars().all(char::is_uppercase);
        if faces.is_none() && material.is_some() && (lacks_material || names_a_room(&what)) {
            let problem = "painting a room takes its faces, its name and a material";
            return Err(Diagnostic::error("bad-value", problem)
                .advise("write `PAINT FLOOR|WALLS|CEILING room material`"));
        }
        let coat = material.map(|name| self.builder.coat_named(&name, color)).transpose();
        let coat = coat.map_err(|fault| self.located(fault))?;
        let target = match faces.zip(coat) {
            None => Target::Named(Pattern::new(&what.text)),
            Some((facing, coat)) => {
                let room = self.room_named(&what)?;
                if let Ok(own) = self.layout.find(&what) {
                    let look = self.builder.cut_coats(self.room_cuts[own]);
                    *match facing {
                        Facing::Floor => &mut look.floor,
                        Facing::Side => &mut look.side,
                        Facing::Ceiling => &mut look.ceiling,
                    } = coat;
                    return Ok(());
                }
                let h = self.builder.likely_eye_height();
                Target::Faces(Faces::new(facing, &room, h))
            }
        };
        self.builder.note_furnishing();
        let problem = match faces {
            Some(_) => format!("the model above has no such faces in {}", quoted(&what.text)),
            None => format!("nothing in the model above matches {}", quoted(&what.text)),
        };
        let missed = Diagnostic::warning("no-match", problem)
            .advise("`worldwalk list` gives a model's names and classes");
        self.change_model(target, coat, missed)
    }

    pub fn demolish(&mut self, figure: Figure, line: u32) -> Result<()> {
        let (shape, coats) = (self.builder.shape_of(figure, line)?, self.builder.coats());
        if shape.flat_axis().is_some() {
            return Err(Diagnostic::error(
                "bad-value",
                "this shape is flat, so it can take nothing out",
            )
            .advise("give it a little more depth than the wall has"));
        }
        let problem = "this shape is too intricate to demolish with";
        at_most(shape.fewest_triangles(), limits::DEMOLISHING_TRIANGLES, problem, |it| {
            counted(it, "triangle")
        })?;
        self.builder.note_furnishing();
        self.builder.is_in_metres |= self.builder.places_a_model;
        let demolishing = Demolishing::new(
            Volume::new(shape.triangles(&coats)?),
            self.builder.likely_eye_height(),
        );
        let missed = Diagnostic::warning("no-match", "this shape meets nothing in the model above")
            .advise("the inspector in the window gives the coordinates of what you look at");
        self.change_model(Target::Within(demolishing.into()), None, missed)
    }

    /// Gives the warning `missed` if nothing changes.
    fn change_model(
        &mut self,
        target: Target,
        coat: Option<Coat>,
        missed: Diagnostic,
    ) -> Result<()> {
        let (scope, context) = (&mut self.builder.scope, &mut *self.builder.context);
        let index = scope.latest_file.ok_or_else(|| {
            Diagnostic::error("misplaced-statement", "no model is placed above this line")
                .advise("this changes the file that the latest `PLACE` put here, in the same group or object")
        })?;
        let (model, is_whole) =
            (&mut scope.model.children()[index], matches!(target, Target::Faces(_)));
        let mut alteration =
            Alteration { context, target, coat, own_meshes: &mut scope.own_meshes, work: 0 };
        let changed = alteration.placing(model, Affine::identity(), is_whole)?;
        let Alteration { target, work, .. } = alteration;
        match changed {
            Some(mut changed) => {
                if let Target::Within(demolishing) = target {
                    changed.demolitions.push(Arc::new(demolishing.removed));
                }
                *model = Arc::new(changed)
            }
            None => self.warn(missed.at(self.place())),
        }
        self.builder.spend_statements(work / WORK_A_STATEMENT)
    }
}
