//! `INCLUDE`: reads another file for its objects, materials and values.

use super::names::{Text, Value};
use super::objects::{Included, Library};
use super::reader::Reader;
use super::values::Name;
use crate::base::diagnostic::{Diagnostic, Result, shown_path};
use std::cell::RefCell;
use std::mem::swap;
use std::rc::Rc;

/// What opening a file costs, so that files which each include several others cannot run away.
const STATEMENTS_A_FILE: u64 = 1000;
const BYTES_A_STATEMENT: u64 = 32;

impl Reader<'_, '_> {
    pub fn include(&mut self, name: &Name) -> Result<()> {
        if !self.open.is_empty() || !self.names.is_top_level() {
            let problem = "`INCLUDE` cannot be inside an object, a group or a `REPEAT`";
            return Err(Diagnostic::error("misplaced-statement", problem)
                .advise("move it to the top of the file"));
        }
        let (place, context) = (self.place(), &mut *self.builder.context);
        let path = context.sources.locate(&self.builder.file, &name.bytes)?;
        let Included { library, values, has_shapes, is_in_metres, bytes } =
            self.placer.included_file(context, &path, self.overrides, place.clone())?;
        if has_shapes {
            let news = format!("what `{}` draws is left out", shown_path(&path));
            context
                .say(Diagnostic::note("not-drawn", news).advise("`PLACE` draws a file").at(place));
        }
        self.builder.spend_statements(STATEMENTS_A_FILE + bytes / BYTES_A_STATEMENT)?;
        self.builder.is_in_metres |= is_in_metres;
        self.builder.materials.borrow_from(&library.materials);
        self.objects.borrow_from(&Rc::new(RefCell::new(library)));
        values.into_iter().for_each(|(name, value)| self.names.set(&name.bytes, value));
        // Its errors have been told, and what it has not defined would only bring more.
        self.stopped |= self.builder.context.report.errors() > 0;
        Ok(())
    }

    pub fn into_library(mut self, bytes: u64) -> Included {
        let values = self.names.all().into_iter().filter_map(|name| {
            Some((Name::from(name), self.names.value(name.as_bytes())?.clone()))
        });
        let (values, mut library) = (Vec::from_iter(values), Library::default());
        let (values, has_shapes) = (self.for_another_file(&values), self.builder.draws());
        self.swap_with(&mut library);
        Included { library, values, has_shapes, is_in_metres: self.builder.is_in_metres, bytes }
    }

    pub fn swap_with(&mut self, library: &mut Library) {
        let builder = &mut self.builder;
        let own = std::mem::replace(&mut builder.file, library.file.as_path().into());
        library.file = own.to_path_buf();
        swap(&mut builder.materials, &mut library.materials);
        swap(&mut builder.heights, &mut library.heights);
        swap(&mut builder.effects, &mut library.effects);
        swap(&mut self.objects, &mut library.objects);
        swap(&mut self.dialect, &mut library.dialect);
    }

    /// A file's name starts from the folder of the file that it is written in, wherever it is used.
    pub fn for_another_file(&mut self, arguments: &[(Name, Value)]) -> Vec<(Name, Value)> {
        let mut passed = arguments.to_vec();
        for (_, value) in &mut passed {
            if let Value::Text(text @ Text { path: None, .. }) = value {
                let path = self.builder.context.sources.locate(&self.builder.file, &text.words);
                let path = path.ok().filter(|it| it.is_file()).map(std::path::absolute);
                text.path =
                    path.and_then(Result::ok).map(|it| it.as_os_str().as_encoded_bytes().into());
            }
        }
        passed
    }
}
