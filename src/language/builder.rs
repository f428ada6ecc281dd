//! Carries out the vertices and statements of one file, in order.

use super::columns::Columns;
use super::groups::Groups;
use super::looks::{Materials, Paint, Surface};
use super::shapes::Shapes;
use super::statement::{Global, Name, Placing, Statement};
use crate::base::Affine;
use crate::base::diagnostic::{Diagnostic, Place, Result, counted, quoted};
use crate::base::geometry::rotation;
use crate::import::Context;
use crate::import::model::{Model, Stored, check_depth};
use crate::solid::Finish;
use crate::world::polygon::add_polygon;
use crate::world::{self, PartKind, Spin, Start, Tag, Vertex};
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

/// Reads the files that `PLACE` names, so that the language need know no other format.
pub trait Placer {
    /// `None` for a file whose errors have been reported.
    fn placed_file(
        &mut self,
        context: &mut Context,
        path: &Path,
        place: Place,
    ) -> Result<Option<Stored>>;
}

/// What statements set. An object starts with a copy, which ends with it.
#[derive(Clone)]
struct State {
    columns: Columns,
    corners: usize,
    paint: Paint,
    solid: bool,
}

/// The file, or an object being defined.
struct Scope {
    header: Option<(Name, u32)>,
    state: State,
    model: Model,
    shapes: Shapes,
}

struct Object {
    model: Stored,
    place: Place,
    used: bool,
}

pub struct Builder<'a, 'b> {
    pub context: &'a mut Context<'b>,
    placer: &'a mut dyn Placer,
    /// The primitives of this file alone.
    pub made: u64,
    file: Arc<Path>,
    scope: Scope,
    outer_scopes: Vec<Scope>,
    groups: Groups,
    materials: Materials,
    /// The parts for opaque and for translucent vertices, until the next statement.
    parts: [Option<u32>; 2],
    objects: HashMap<Vec<u8>, Object>,
    files: HashMap<Vec<u8>, Option<Stored>>,
    count: Option<(u64, Place)>,
    polygons: u64,
    triangles: u64,
    corners_declared: bool,
}

impl<'a, 'b> Builder<'a, 'b> {
    pub fn new(context: &'a mut Context<'b>, placer: &'a mut dyn Placer, file: &Path) -> Self {
        let state =
            State { columns: Columns::default(), corners: 3, paint: Paint::default(), solid: true };
        Self {
            context,
            placer,
            made: 0,
            file: file.into(),
            scope: Scope {
                header: None,
                state,
                model: Model::new(file),
                shapes: Shapes::default(),
            },
            outer_scopes: Vec::new(),
            groups: Groups::default(),
            materials: Materials::default(),
            parts: [None; 2],
            objects: HashMap::new(),
            files: HashMap::new(),
            count: None,
            polygons: 0,
            triangles: 0,
            corners_declared: false,
        }
    }

    pub fn columns(&self) -> &Columns {
        &self.scope.state.columns
    }

    pub fn corners(&self) -> usize {
        self.scope.state.corners
    }

    pub fn is_object(&self, name: &[u8]) -> bool {
        self.objects.contains_key(name)
    }

    #[inline]
    fn spend(&mut self, primitives: u64) -> Result<()> {
        self.made += primitives;
        self.context.spend(primitives)
    }

    pub fn in_object(&self) -> bool {
        self.scope.header.is_some()
    }

    #[inline]
    pub fn add_vertex(&mut self, vertex: &Vertex) -> u32 {
        self.scope.model.mesh.add_vertex(vertex)
    }

    pub fn end_group(&mut self) {
        self.groups.end_group(self.scope.state.corners);
    }

    #[inline]
    pub fn add_corner(&mut self, vertex: u32, line: u32) -> Result<()> {
        let Scope { state, model, .. } = &mut self.scope;
        let Some((corners, line)) = self.groups.add(vertex, line, state.corners) else {
            return Ok(());
        };
        let translucent = !model.mesh.colors.is_empty()
            && corners.iter().any(|&corner| model.mesh.color(corner)[3] < 1.0);
        let part = *self.parts[usize::from(translucent)].get_or_insert_with(|| {
            let surface = if state.columns.has_uv() && state.corners > 2 {
                Surface::Mapped
            } else {
                Surface::Untextured
            };
            let material =
                self.materials.get(self.context, &self.file, &state.paint, surface, translucent);
            model.mesh.add_part(PartKind::Written, material, state.solid, None)
        });
        let triangles = corners.len() as u64 - 2;
        match *corners {
            [from, to] => model.mesh.lines.push([from, to], Tag { part, line }),
            _ => add_polygon(&mut model.mesh, corners, Tag { part, line })?,
        }
        self.polygons += 1;
        self.triangles += triangles;
        self.spend(triangles.max(1))
    }

    fn end_run(&mut self) {
        self.parts = [None; 2];
        if let Err(error) = self.groups.end_run(&self.file, self.scope.state.corners) {
            self.context.say(error);
        }
    }

    pub fn carry_out(&mut self, statement: Statement, line: u32) -> Result<()> {
        self.end_run();
        let state = &mut self.scope.state;
        match statement {
            Statement::Count(count, span) => {
                let (total, _) =
                    self.count.get_or_insert_with(|| (0, Place::span(&self.file, line, span)));
                *total = total.saturating_add(count);
            }
            Statement::Columns(columns) => state.columns = columns,
            Statement::Corners(corners) => (state.corners, self.corners_declared) = (corners, true),
            Statement::Color(color) => state.paint.color = Some(color),
            Statement::Glow(light) => state.paint.glow = light,
            Statement::Finish(finish) => state.paint.finish = Some(finish),
            Statement::Solid(solid) => state.solid = solid,
            Statement::Texture(name, mapping) => {
                let image = name.map(|name| {
                    let path = self.context.sources.locate(&self.file, &name.bytes);
                    self.context.typed_image(path, Place::span(&self.file, line, name.span))
                });
                (state.paint.texture, state.paint.mapping) = (Some(image), mapping);
            }
            Statement::Shape(form, bounds) => {
                self.spend(form.fewest_triangles())?;
                let finish = self.finish_at(line);
                self.scope.shapes.shapes.push((form, bounds, finish));
            }
            Statement::Cut(bounds) => {
                let finish = self.finish_at(line);
                self.scope.shapes.cuts.push((bounds, finish));
            }
            Statement::Object(name) => self.begin_object(name, line)?,
            Statement::End => self.end_object()?,
            Statement::Place(placing) => {
                let place = Place::span(&self.file, line, placing.what.span.clone());
                self.place(placing, line).map_err(|error| error.at(place))?;
            }
            Statement::Light(light) => self.scope.model.add_light(light)?,
            Statement::Global(global) => self.set_global(global, line)?,
        }
        Ok(())
    }

    fn material(&mut self, surface: Surface) -> u32 {
        self.materials.get(self.context, &self.file, &self.scope.state.paint, surface, false)
    }

    fn finish_at(&mut self, line: u32) -> Finish {
        let State { paint: Paint { mapping, .. }, solid, .. } = self.scope.state;
        Finish {
            material: self.material(Surface::Shape),
            mapping,
            solid,
            id: self.scope.shapes.next_id(line),
        }
    }

    fn set_global(&mut self, global: Global, line: u32) -> Result<()> {
        if self.in_object() {
            return Err(Diagnostic::error(
                "misplaced-statement",
                "this applies to the whole world, but is inside an object",
            )
            .advise("move it out, or add the object's missing `END` above it"));
        }
        let environment = &mut self.scope.model.surroundings;
        match global {
            Global::Start(start) => environment.start = Some(Start { line, ..start }),
            Global::Eye(height) => environment.eye_height = Some(height),
            Global::Background(color) => environment.background = Some(color),
            Global::Lighting(kind) => environment.light_kind = Some(kind),
            Global::Sky(light) => environment.sky = Some(light),
            Global::Daylight(sun) => environment.daylight = Some(sun),
            Global::Fog(distances) => environment.fog = Some(distances),
            Global::Ambient(light) => environment.ambient = Some(light),
            Global::Sun(sun) => self.scope.model.add_light(sun)?,
        }
        Ok(())
    }

    fn begin_object(&mut self, name: Name, line: u32) -> Result<()> {
        let duplicate = self.objects.get(&name.bytes).map(|earlier| {
            let problem = format!(
                "{} is already defined, on line {}",
                quoted(&name.text),
                earlier.place.line.unwrap_or(0)
            );
            Diagnostic::error("duplicate-object", problem).advise("give one of them another name")
        });
        let (state, model) = (self.scope.state.clone(), Model::new(self.file.clone()));
        let inner = Scope { header: Some((name, line)), state, model, shapes: Shapes::default() };
        self.outer_scopes.push(std::mem::replace(&mut self.scope, inner));
        duplicate.map_or(check_depth(self.outer_scopes.len()), Err)
    }

    fn end_object(&mut self) -> Result<()> {
        let outer = self.outer_scopes.pop().ok_or_else(stray_end)?;
        let Scope { header, mut model, shapes, .. } = std::mem::replace(&mut self.scope, outer);
        let before = self.context.made;
        shapes.build(&mut model, self.context)?;
        self.made += self.context.made - before;
        if let Some((name, line)) = header {
            let place = Place::span(&self.file, line, name.span);
            self.objects.insert(
                name.bytes,
                Object { model: model.store(self.context), place, used: false },
            );
        }
        Ok(())
    }

    fn place(&mut self, placing: Placing, line: u32) -> Result<()> {
        let Placing { what, at, turn, scale, spin } = placing;
        let Some(model) = self.find_model(&what.bytes, line)? else { return Ok(()) };
        let bare = model.import.map(|_| {
            let mapped =
                if model.totals.borrows_texture { Surface::Mapped } else { Surface::Untextured };
            [self.material(Surface::Untextured), self.material(mapped)]
        });
        let inner = Affine::scaling(scale) * model.import.unwrap_or_else(Affine::identity);
        let spin =
            (spin != [0.0; 3]).then(|| Box::new(Spin { inner, turn, degrees_a_second: spin }));
        let placing = world::Placing {
            name: self.objects.contains_key(&what.bytes).then(|| what.text.into()),
            line,
            solid: self.scope.state.solid && spin.is_none(),
            spin,
            bare,
            ..model.placing((Affine::from(rotation(turn)) * inner).moved(at))
        };
        self.scope.model.place(placing, model.totals)
    }

    fn find_model(&mut self, name: &[u8], line: u32) -> Result<Option<Stored>> {
        let mut open =
            self.outer_scopes.iter().chain([&self.scope]).flat_map(|scope| &scope.header);
        if open.any(|(open, _)| open.bytes == name) {
            return Err(Diagnostic::error(
                "places-itself",
                format!("{} places itself", quoted(name)),
            )
            .advise("if the object should end before this line, add `END`"));
        } else if let Some(object) = self.objects.get_mut(name) {
            object.used = true;
            return Ok(Some(object.model.clone()));
        } else if let Some(model) = self.files.get(name) {
            return Ok(model.clone());
        }
        let path = self.context.sources.locate(&self.file, name)?;
        if !name.iter().any(|byte| b"./\\".contains(byte)) && !self.context.sources.exists(&path) {
            let mut known: Vec<&str> =
                self.objects.keys().filter_map(|name| str::from_utf8(name).ok()).collect();
            known.sort_unstable();
            return Err(Diagnostic::error(
                "unknown-object",
                format!("no object named {} is defined above", quoted(name)),
            )
            .suggest(&String::from_utf8_lossy(name), known)
            .advise("define it with `OBJECT name` … `END` before placing it"));
        }
        let model = self.placer.placed_file(self.context, &path, Place::line(&self.file, line))?;
        self.files.insert(name.into(), model.clone());
        Ok(model)
    }

    pub fn finish(mut self) -> Result<Model> {
        self.end_run();
        if let Some((name, line)) = self.scope.header {
            return Err(Diagnostic::error(
                "missing-end",
                format!("the object {} has no `END`", quoted(name.text)),
            )
            .advise("add `END` after its last line")
            .at(Place::line(&self.file, line)));
        }
        if self.context.report.errors() > 0 {
            return Ok(self.scope.model);
        } else if !self.corners_declared {
            self.groups.refuse_undeclared_quads(&self.file)?;
        }
        if let Some((count, place)) =
            self.count.filter(|(count, _)| ![self.triangles, self.polygons].contains(count))
        {
            let problem = format!(
                "the count is {count}, but the file has {}",
                counted(self.triangles, "triangle")
            );
            let advice = "what the file holds is drawn: correct the count or remove it";
            self.context
                .say(Diagnostic::warning("count-mismatch", problem).advise(advice).at(place));
        }
        let mut unused: Vec<_> =
            self.objects.into_iter().filter(|(_, object)| !object.used).collect();
        unused.sort_by_key(|(_, object)| object.place.line);
        self.context.idle_statements.extend(unused.into_iter().map(|(name, object)| {
            let name = String::from_utf8_lossy(&name).into_owned();
            Diagnostic::warning(
                "unused-object",
                format!("the object {} is never placed", quoted(&name)),
            )
            .advise(format!("draw it with {}, or remove it", quoted(format!("PLACE {name}"))))
            .at(object.place)
        }));
        self.scope.shapes.build(&mut self.scope.model, self.context)?;
        Ok(self.scope.model)
    }
}

pub fn stray_end() -> Diagnostic {
    Diagnostic::error("stray-end", "this `END` has no `OBJECT`").advise("remove it")
}
