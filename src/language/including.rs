//! `INCLUDE`: reads another file for its objects, materials and values.

use super::builder::Piece;
use super::names::Value;
use super::objects::{Library, Template};
use super::reader::Reader;
use super::values::Name;
use crate::base::diagnostic::{Diagnostic, Place, Result, shown_path};
use crate::files::source::identity;
use crate::import::model::check_depth;
use std::cell::RefCell;
use std::mem::swap;
use std::rc::Rc;

/// What opening a file costs, so that files which each include several others cannot run away.
const STATEMENTS_A_FILE: u64 = 1000;
const BYTES_A_STATEMENT: u64 = 32;

struct Included {
    library: Library,
    values: Vec<(Name, Value)>,
    has_shapes: bool,
}

impl Reader<'_, '_> {
    pub fn include(&mut self, name: &Name) -> Result<()> {
        if !self.open.is_empty() || !self.names.is_top_level() {
            let problem = "`INCLUDE` cannot be inside an object, a group or a `REPEAT`";
            return Err(Diagnostic::error("misplaced-statement", problem)
                .advise("move it to the top of the file"));
        }
        let (place, context) = (self.place(), &mut *self.builder.context);
        let path = context.sources.locate(&self.builder.file, &name.bytes)?;
        let file = context.sources.open(&path)?;
        if context.placed_by.iter().chain([&place]).any(|it| identity(&it.file) == identity(&path))
        {
            let problem = format!("`{}` includes itself", shown_path(&path));
            return Err(Diagnostic::error("places-itself", problem)
                .advise("move the shared part into a file of its own"));
        } else if !matches!(crate::import::reader_for(&path), Ok(None)) {
            return Err(Diagnostic::error("bad-name", "only a text world can be included")
                .advise("a model is drawn with `PLACE`"));
        }
        check_depth(context.placed_by.len() + 1)?;
        self.builder.spend_statements(STATEMENTS_A_FILE + file.size / BYTES_A_STATEMENT)?;
        let context = &mut *self.builder.context;
        context.placed_by.push(place.clone());
        let read = Reader::read_whole(context, self.placer, &path, file, self.overrides, |it| {
            it.into_library()
        });
        context.placed_by.pop();
        let Included { library, values, has_shapes } =
            read.map_err(|error| error.at(Place::file(&path)))?;
        if has_shapes {
            let news = format!("what `{}` draws is left out", shown_path(&path));
            context
                .say(Diagnostic::note("not-drawn", news).advise("`PLACE` draws a file").at(place));
        }
        self.builder.materials.borrow_from(&library.materials);
        self.objects.borrow_from(&Rc::new(RefCell::new(library)));
        values.into_iter().for_each(|(name, value)| self.names.set(&name.bytes, value));
        // Its errors have been told, and what it has not defined would only bring more.
        self.stopped |= self.builder.context.report.errors() > 0;
        Ok(())
    }

    fn into_library(mut self) -> Result<Included> {
        self.conclude()?;
        let values = self.names.all().into_iter().filter_map(|name| {
            Some((Name::from(name), self.names.value(name.as_bytes())?.clone()))
        });
        let (values, mut library) = (Vec::from_iter(values), Library::default());
        let (values, has_shapes) = (self.for_another_file(&values), self.builder.draws());
        self.swap_with(&mut library);
        Ok(Included { library, values, has_shapes })
    }

    fn swap_with(&mut self, library: &mut Library) {
        let builder = &mut self.builder;
        let own = std::mem::replace(&mut builder.file, library.file.as_path().into());
        library.file = own.to_path_buf();
        swap(&mut builder.materials, &mut library.materials);
        swap(&mut builder.heights, &mut library.heights);
        swap(&mut builder.effects, &mut library.effects);
        swap(&mut self.objects, &mut library.objects);
        swap(&mut self.dialect, &mut library.dialect);
    }

    /// Builds a template of an included file, among that file's own objects and materials.
    pub fn borrowed_variant(
        &mut self,
        template: &Template,
        library: &RefCell<Library>,
        arguments: &[(Name, Value)],
    ) -> Result<Option<Piece>> {
        let (arguments, place) = (self.for_another_file(arguments), self.place());
        self.swap_with(&mut library.borrow_mut());
        let built = self.variant(template, &arguments, Some(place));
        self.swap_with(&mut library.borrow_mut());
        built
    }
}
