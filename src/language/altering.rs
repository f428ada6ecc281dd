//! `PAINT` and `HIDE`.

use super::alteration::{Alteration, Faces, Target};
use super::reader::Reader;
use super::statement::Change;
use super::values::Name;
use crate::base::Affine;
use crate::base::diagnostic::{Diagnostic, Result, quoted};
use crate::solid::Facing;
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
        let builder = &mut self.builder;
        builder.note_furnishing();
        let index = builder.scope.latest_file.ok_or_else(|| {
            Diagnostic::error("misplaced-statement", "no model is placed above this line")
                .advise("this changes the file that the latest `PLACE` put here")
        })?;
        let (model, is_whole) = (&mut builder.scope.model.children()[index], faces.is_some());
        let mut alteration = Alteration { context: builder.context, target, coat, work: 0 };
        let (changed, work) =
            (alteration.placing(model, Affine::identity(), is_whole)?, alteration.work);
        match changed {
            Some(changed) => *model = Arc::new(changed),
            None => {
                let problem = match faces {
                    Some(_) => {
                        format!("the model above has no such faces in {}", quoted(&what.text))
                    }
                    None => format!("nothing in the model above matches {}", quoted(&what.text)),
                };
                let warning = Diagnostic::warning("no-match", problem);
                self.warn(
                    warning
                        .advise("`worldwalk list` gives a model's names and classes")
                        .at(self.place()),
                );
            }
        }
        self.builder.spend_statements(work / WORK_A_STATEMENT)
    }
}
