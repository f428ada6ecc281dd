//! Builds the model of a file, and of each object in it, from vertices and statements in order.

use super::columns::Columns;
use super::figures::Figure;
use super::globals::Global;
use super::groups::Groups;
use super::heights;
use super::looks::{Materials, Paint, Surface};
use super::placing::PlaceClause;
use super::shapes::{Effect, Effects, Shapes};
use super::statement::{Dressing, Role};
use super::tokens::Fault;
use super::values::Name;
use crate::base::diagnostic::{Diagnostic, Place, Result, at_most, counted};
use crate::base::{Affine, limits};
use crate::import::Context;
use crate::import::model::{Model, Stored, check_depth};
use crate::solid::{Coat, Coats, Cut, Finish, Form, Heights, Mapping, Shape};
use crate::world::polygon::add_polygon;
use crate::world::{self, Part, PartKind, Start, Tag, Vertex};
use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// What statements set. An object starts with a copy, which ends with it.
#[derive(Clone)]
pub struct State {
    pub columns: Columns,
    pub corners: usize,
    pub solid: bool,
    paint: Paint,
    /// The paints of floors and of ceilings, where they have their own.
    level_paints: [Option<Paint>; 2],
}

impl State {
    /// The same, with floors and ceilings in the paint of the walls.
    pub fn with_one_paint(&self) -> Self {
        Self { level_paints: [None; 2], ..self.clone() }
    }

    /// The paint of words. A material is that of the wall behind them, so only a plain `COLOR` counts.
    pub fn ink(&self, usual: [f32; 4]) -> Paint {
        self.paint.plain(usual)
    }
}

/// A hole that an object brings to wherever it is placed.
#[derive(Clone)]
pub struct Opening {
    shape: Arc<Shape>,
    transform: Affine,
    /// The opening's line, until it is passed out of its own file.
    line: Option<u32>,
    /// `None` if its object chose no look, and so leaves that to whoever places it.
    coats: Option<Coats>,
}

/// An object or a file, ready to be placed.
#[derive(Clone)]
pub struct Piece {
    pub stored: Stored,
    pub openings: Arc<[Opening]>,
}

/// The file, or an object being defined.
pub struct Scope {
    pub state: State,
    pub model: Model,
    shapes: Shapes,
    openings: Vec<Opening>,
    has_own_look: bool,
    /// Which of the model's children is the file that was placed last.
    pub latest_file: Option<usize>,
    /// The copies of meshes that changes to placed files have made.
    pub own_meshes: rustc_hash::FxHashSet<u32>,
}

impl Scope {
    fn new(file: &Arc<Path>, state: State) -> Self {
        let model = Model::new(file.clone());
        Self {
            state,
            model,
            shapes: Shapes::default(),
            openings: Vec::new(),
            has_own_look: false,
            latest_file: None,
            own_meshes: Default::default(),
        }
    }
}

/// Where a statement is, and the values in force there.
#[derive(Clone)]
pub struct Origin {
    pub line: u32,
    pub values: Option<Arc<str>>,
}

pub struct Builder<'a, 'b> {
    pub context: &'a mut Context<'b>,
    /// The primitives that this file alone has made, and the statements that it has spent.
    pub made: u64,
    pub statements: u64,
    pub file: Arc<Path>,
    /// Whether another file is placing this one.
    pub is_placed: bool,
    pub scope: Scope,
    outer_scopes: Vec<Scope>,
    groups: Groups,
    pub materials: Materials,
    pub heights: HashMap<Vec<u8>, Arc<Heights>>,
    pub effects: Effects,
    /// The parts for opaque and for translucent vertices, until the next statement.
    parts: [Option<u32>; 2],
    count: Option<(u64, Place)>,
    polygons: u64,
    triangles: u64,
    pub corners_declared: bool,
    /// Whether something has made one unit a metre, which gives the eye a person's height.
    pub is_in_metres: bool,
    pub places_a_model: bool,
    /// Whether it has a room, and whether it has said what lights it.
    pub wants_daylight: bool,
    has_own_light: bool,
    eye_height: Option<f64>,
}

impl<'a, 'b> Builder<'a, 'b> {
    pub fn new(context: &'a mut Context<'b>, file: &Path) -> Self {
        let (columns, paint, file) = (Columns::default(), Paint::default(), file.into());
        let state = State { columns, corners: 3, solid: true, paint, level_paints: [None; 2] };
        Self {
            is_placed: !context.placed_by.is_empty(),
            context,
            made: 0,
            statements: 0,
            scope: Scope::new(&file, state),
            materials: Materials::new(&file),
            file,
            outer_scopes: Vec::new(),
            groups: Groups::default(),
            heights: HashMap::new(),
            effects: Effects::default(),
            parts: [None; 2],
            count: None,
            polygons: 0,
            triangles: 0,
            corners_declared: false,
            is_in_metres: false,
            places_a_model: false,
            wants_daylight: false,
            has_own_light: false,
            eye_height: None,
        }
    }

    #[inline]
    fn spend(&mut self, primitives: u64) -> Result<()> {
        self.made += primitives;
        self.context.spend(primitives)
    }

    /// Spends from the budget that all the files of a world share.
    pub fn spend_statements(&mut self, count: u64) -> Result<()> {
        let count = count.min(limits::STATEMENTS + 1);
        self.statements += count;
        self.context.statements += count;
        let problem = "the world takes too much working out";
        at_most(self.context.statements, limits::STATEMENTS, problem, |_| "10 million statements")
    }

    #[inline]
    pub fn add_vertex(&mut self, vertex: &Vertex) -> u32 {
        self.scope.model.mesh.add_vertex(vertex)
    }

    pub fn end_group(&mut self) {
        self.groups.end_group(self.scope.state.corners);
    }

    /// The values in force have changed, so later vertices are of another part.
    pub fn end_part(&mut self) {
        self.parts = [None; 2];
    }

    /// Call before any statement that changes the state or the scope.
    pub fn end_run(&mut self) {
        self.end_part();
        if let Err(error) = self.groups.end_run(&self.file, self.scope.state.corners) {
            self.context.say(error);
        }
    }

    #[inline]
    pub fn add_corner(
        &mut self,
        vertex: u32,
        line: u32,
        values: impl FnOnce() -> Option<Arc<str>>,
    ) -> Result<()> {
        let Scope { state, model, .. } = &mut self.scope;
        let Some((corners, line)) = self.groups.add(vertex, line, state.corners) else {
            return Ok(());
        };
        let translucent = !model.mesh.colors.is_empty()
            && corners.iter().any(|&corner| model.mesh.color(corner)[3] < 1.0);
        let part = *self.parts[usize::from(translucent)].get_or_insert_with(|| {
            let is_mapped = state.columns.has_uv() && state.corners > 2;
            let surface = if is_mapped { Surface::Mapped } else { Surface::Untextured };
            let material = self.materials.get(self.context, &state.paint, surface, translucent);
            model.mesh.add(Part {
                kind: PartKind::Written,
                material,
                solid: state.solid,
                name: None,
                values: values(),
            })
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

    pub fn expect_triangles(&mut self, count: u64, line: u32, span: Range<usize>) {
        let (total, _) = self.count.get_or_insert_with(|| (0, Place::span(&self.file, line, span)));
        *total = total.saturating_add(count);
    }

    pub fn dress(&mut self, dressing: Dressing, line: u32) {
        let Scope { state, has_own_look, .. } = &mut self.scope;
        self.materials.dress(self.context, line, &mut state.paint, dressing);
        (state.level_paints, *has_own_look) = ([None; 2], true);
    }

    /// Whether anything has been drawn in the scope that is open.
    pub fn draws(&self) -> bool {
        let Scope { model, shapes, .. } = &self.scope;
        !shapes.shapes.is_empty() || model.mesh.primitive_count() > 0 || model.places_a_mesh()
    }

    pub fn has_own_look(&self) -> bool {
        self.scope.has_own_look
    }

    /// The state as it would be with these materials for everything, for floors and for ceilings.
    pub fn state_with(&mut self, all: &Name, levels: &[Option<Name>; 2]) -> Result<State, Fault> {
        let mut named = |name: &Name| self.materials.named(self.context, name);
        let paint = named(all)?;
        let [floor, ceiling] =
            levels.each_ref().map(|name| name.as_ref().map(&mut named).transpose());
        Ok(State { paint, level_paints: [floor?, ceiling?], ..self.scope.state.clone() })
    }

    pub fn use_materials(&mut self, all: &Name, levels: &[Option<Name>; 2]) -> Result<(), Fault> {
        (self.scope.state, self.scope.has_own_look) = (self.state_with(all, levels)?, true);
        Ok(())
    }

    fn material(&mut self, paint: &Paint, surface: Surface) -> u32 {
        self.materials.get(self.context, paint, surface, false)
    }

    pub fn coats(&mut self) -> Coats {
        let State { paint, level_paints, .. } = self.scope.state;
        let mut coat = |paint: Paint| Coat {
            material: self.material(&paint, Surface::Shape),
            mapping: paint.mapping,
        };
        let side = coat(paint);
        let [floor, ceiling] = level_paints.map(|paint| paint.map_or(side, &mut coat));
        Coats { side, floor, ceiling }
    }

    pub fn coat_named(&mut self, name: &Name, color: Option<[f32; 3]>) -> Result<Coat, Fault> {
        let plain = color.map(|[r, g, b]| Paint::default().plain([r, g, b, 1.0]));
        let paint = self.materials.named(self.context, name).or_else(|fault| plain.ok_or(fault))?;
        // A model's triangles have no one frame that a picture could fit.
        let mapping = Some(paint.mapping).filter(|&it| it != Mapping::Fit).unwrap_or_default();
        Ok(Coat { material: self.material(&paint, Surface::Shape), mapping })
    }

    /// The number that the next cut in this scope will have.
    pub fn next_cut(&self) -> usize {
        self.scope.shapes.cuts.len()
    }

    pub fn cut_coats(&mut self, cut: usize) -> &mut Coats {
        &mut self.scope.shapes.cuts[cut].0.finish.coats
    }

    fn finish_at(&self, Origin { line, values }: Origin, coats: Coats) -> Finish {
        Finish { coats, solid: self.scope.state.solid, id: self.scope.shapes.next_id(line), values }
    }

    /// The eye height that the world will have, as far as the lines so far tell.
    pub fn likely_eye_height(&self) -> f64 {
        let usual =
            if self.places_a_model { world::MODEL_EYE_HEIGHT } else { world::TEXT_EYE_HEIGHT };
        self.eye_height().unwrap_or(usual)
    }

    /// A model that is being furnished or painted stands in daylight, as a `ROOM` does.
    pub fn note_furnishing(&mut self) {
        self.wants_daylight |= self.places_a_model;
    }

    fn eye_height(&self) -> Option<f64> {
        self.eye_height.or(self.is_in_metres.then_some(world::MODEL_EYE_HEIGHT))
    }

    pub fn shape_of(&mut self, figure: Figure, line: u32) -> Result<Shape> {
        let mut shape = match figure {
            Figure::Whole(shape) => shape,
            Figure::Terrain(bounds, name) => {
                if !self.heights.contains_key(&name.bytes) {
                    let heights = heights::read(self.context, &self.file, &name.bytes)
                        .map_err(|error| error.at(Place::span(&self.file, line, name.span)))?;
                    self.heights.insert(name.bytes.clone(), Arc::new(heights));
                }
                Shape { form: Form::Terrain(self.heights[&name.bytes].clone()), bounds }
            }
        };
        shape.suit_rails_to(self.eye_height());
        Ok(shape)
    }

    pub fn add_shape(&mut self, role: Role, figure: Figure, origin: Origin) -> Result<()> {
        let (line, shape) = (origin.line, self.shape_of(figure, origin.line)?);
        if role == Role::Opening {
            let coats = self.scope.has_own_look.then(|| self.coats());
            let (shape, transform) = (Arc::new(shape), Affine::identity());
            self.scope.openings.push(Opening { shape, transform, line: Some(line), coats });
            return Ok(());
        }
        let coats = self.coats();
        let finish = self.finish_at(origin, coats);
        if role == Role::Solid {
            self.spend(shape.fewest_triangles())?;
            self.scope.shapes.shapes.push((shape, finish));
        } else {
            self.effects.note(line, Effect::None);
            let cut = Cut { shape: Arc::new(shape), transform: None, finish };
            self.scope.shapes.cuts.push((cut, role == Role::Room));
        }
        Ok(())
    }

    pub fn set_global(&mut self, global: Global, line: u32) -> Result<()> {
        if !self.outer_scopes.is_empty() {
            let problem = "this applies to the whole world, but is inside an object or a group";
            return Err(Diagnostic::error("misplaced-statement", problem)
                .advise("move it out, or add the missing `END` above it"));
        }
        self.has_own_light |= matches!(
            global,
            Global::Sky(_)
                | Global::Daylight(_)
                | Global::Sun(_)
                | Global::Ambient(_)
                | Global::Lighting(world::LightKind::None)
        );
        let environment = &mut self.scope.model.surroundings;
        match global {
            Global::Start(start) => environment.start = Some(Start { line, ..start }),
            Global::Eye(height) => {
                (environment.eye_height, self.eye_height) = (Some(height), Some(height))
            }
            Global::Background(color) => environment.background = Some(color),
            Global::Lighting(kind) => environment.light_kind = Some(kind),
            Global::Sky(light) => environment.sky = Some(light),
            Global::Daylight(sun) => environment.daylight = Some(sun),
            Global::Site(site) => environment.site = *site,
            Global::Fog(distances) => environment.fog = Some(distances),
            Global::Ambient(light) => environment.ambient = Some(light),
            Global::Sun(sun) => self.scope.model.add_light(sun)?,
        }
        Ok(())
    }

    /// The scope is open even if this fails.
    pub fn open(&mut self, state: State) -> Result<()> {
        self.outer_scopes.push(std::mem::replace(&mut self.scope, Scope::new(&self.file, state)));
        check_depth(self.outer_scopes.len())
    }

    /// Ends the scope that was opened last.
    pub fn close(&mut self) -> Result<Piece> {
        self.end_run();
        let outer = self.outer_scopes.pop().expect("a scope is open");
        let Scope { mut model, shapes, openings, .. } = std::mem::replace(&mut self.scope, outer);
        let before = self.context.made;
        shapes.build(&mut model, self.context, &mut self.effects)?;
        self.made += self.context.made - before;
        Ok(Piece { stored: model.store(self.context), openings: openings.into() })
    }

    /// An object of these triangles, which is not solid.
    pub fn sheet(&mut self, triangles: &[[Vertex; 3]], paint: &Paint, line: u32) -> Result<Piece> {
        self.spend(triangles.len() as u64)?;
        let (mut model, material) =
            (Model::new(self.file.clone()), self.material(paint, Surface::Shape));
        let part = model.mesh.add_part(PartKind::Ungrouped, material, false, None);
        for triangle in triangles {
            let corners = triangle.each_ref().map(|corner| model.mesh.add_vertex(corner));
            model.mesh.triangles.push(corners, Tag { part, line });
        }
        Ok(Piece { stored: model.store(self.context), openings: [].into() })
    }

    pub fn place(
        &mut self,
        piece: &Piece,
        placing: &PlaceClause,
        name: Option<Arc<str>>,
        origin: Origin,
    ) -> Result<()> {
        let (model, paint) = (&piece.stored, self.scope.state.paint);
        self.places_a_model |= model.import.is_some();
        let bare = model.import.map(|_| {
            let mapped =
                if model.totals.borrows_texture { Surface::Mapped } else { Surface::Untextured };
            [Surface::Untextured, mapped].map(|surface| self.material(&paint, surface))
        });
        let placed =
            placing.applied_to(model.placing(model.import.unwrap_or_else(Affine::identity)));
        self.spend_statements(piece.openings.len() as u64)?;
        piece
            .openings
            .iter()
            .for_each(|opening| self.cut_opening(opening, placed.transform, &origin));
        let solid = self.scope.state.solid && !placed.spins();
        let must_fit = placing.must_fit && piece.openings.is_empty();
        let Origin { line, values } = origin;
        self.scope.model.place(
            world::Placing { name, line, values, solid, must_fit, bare, ..placed },
            model.totals,
        )
    }

    /// Cuts an opening in this scope, and passes it on to the scope outside.
    fn cut_opening(&mut self, opening: &Opening, placed: Affine, origin: &Origin) {
        let (coats, transform) =
            (opening.coats.unwrap_or_else(|| self.coats()), placed * opening.transform);
        // A part of a library may find its wall only in the file that places it.
        if let Some(line) = opening.line.filter(|_| !self.is_placed) {
            self.effects.note(line, Effect::None);
        }
        let line = opening.line.unwrap_or(origin.line);
        let finish = self.finish_at(Origin { line, ..origin.clone() }, coats);
        let cut =
            Cut { shape: opening.shape.clone(), transform: Some(Box::new(transform)), finish };
        self.scope.shapes.cuts.push((cut, false));
        let coats = opening.coats.or(self.scope.has_own_look.then_some(coats));
        self.scope.openings.push(Opening { transform, coats, ..opening.clone() });
    }

    /// Call this once every scope has been closed.
    pub fn finish(mut self) -> Result<(Model, Vec<Opening>)> {
        self.scope.model.surroundings.eye_height = self.eye_height();
        self.scope.model.surroundings.states_light = self.has_own_light;
        if self.wants_daylight && !self.has_own_light {
            self.scope.model.surroundings.daylight = Some(world::SunAngles::USUAL);
        }
        if !self.corners_declared {
            self.groups.refuse_undeclared_quads(&self.file)?;
        }
        if let Some((count, place)) =
            self.count.filter(|(count, _)| ![self.triangles, self.polygons].contains(count))
        {
            let held = counted(self.triangles, "triangle");
            let problem = format!("the count is {count}, but the file has {held}");
            let advice = "what the file holds is drawn: correct the count or remove it";
            self.context.warn("count-mismatch", problem, advice, place);
        }
        let Scope { mut model, shapes, openings, .. } = self.scope;
        shapes.build(&mut model, self.context, &mut self.effects)?;
        self.context.idle_statements.extend(self.effects.warnings(&self.file));
        Ok((model, openings.into_iter().map(|opening| Opening { line: None, ..opening }).collect()))
    }
}
