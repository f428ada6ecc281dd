//! Draws floor plans and sections. They are worked out from the triangles, and need no OpenGL.

mod access;
mod beyond;
mod caps;
mod changes;
mod daylight;
mod doors;
mod dots;
mod dxf;
mod findings;
mod font;
mod footprint;
mod furniture;
mod margins;
mod naming;
mod openings;
mod paper;
mod pdf;
mod png;
mod rooms;
mod sheet;
mod slice;
mod stairs;
mod subject;
mod svg;
mod traced;
mod works;

pub use crate::base::plane::{Area, Plane, Point};
pub use access::Access;
pub use caps::caps;
pub use daylight::Daylight;
pub use paper::{Layout, Paper, Scale};
pub use pdf::pdf;
pub use sheet::{Sheet, arrow};
pub use subject::{Cut, Subject};
pub use works::Works;

use crate::base::diagnostic::printable;
use crate::base::geometry::{UP, rounded};
use crate::scene::{Mask, Ray};
use crate::walk::{Mode, Walk};
use cgmath::InnerSpace;
use dots::dots;
use findings::{Findings, Turned};
use margins::Margins;
use naming::Naming;
use rooms::ZoneOutline;
use rustc_hash::FxHashSet;
use sheet::*;
use slice::{Piece, Role, Slice, closed};
use traced::Traced;

/// The usual lettering, as a share of the drawing's longer side. Lines are in shares of that.
const LETTERS: f64 = 1.0 / 56.0;
const THIN_LINE: f64 = 0.045;
const CUT_LINE: f64 = 0.16;
/// A picture of a building shows this share of its size around it.
const SURROUNDINGS: f64 = 0.12;
/// In eye heights. A floor that is farther below a room than this is seen through a void.
const VOID: f64 = 0.2;
/// The sine of the least angle that a sheet is turned by.
const SQUARE: f64 = 0.002;
/// Farther from the origin than this many times its own size, an SVG is shifted.
const FARTHEST: f64 = 200.0;

/// What a sheet has besides the building.
#[derive(Clone, Copy, Default)]
pub struct Extras<'a> {
    pub start: bool,
    pub findings: Option<&'a dyn Findings>,
    /// An area that is shown even if nothing stands there.
    pub wanted: Option<Area>,
    /// Adds the size of each room, and of the openings in the outer walls.
    pub dimensions: bool,
    /// Makes it a sheet to scale, with a frame and a title block.
    pub layout: Option<Layout>,
}

/// Turns the plans of a scan so that its walls are square to the sheet. They all turn alike.
pub fn square_up(walk: &Walk, subjects: &mut [Subject]) {
    let heading =
        subjects.iter().find_map(|subject| Some(Traced::of(&walk.building, subject)?.heading()));
    if let Some(heading) = heading.filter(|heading| heading.y.abs() > SQUARE) {
        subjects.iter_mut().for_each(|subject| subject.plane.right = heading);
    }
}

/// The section through the triangles. In a scan, the straight walls stand in for the scanned ones, which are returned.
fn cut_through(
    walk: &Walk,
    subject: &Subject,
    area: Area,
    rooms: &[ZoneOutline],
) -> (Slice, Vec<Piece>) {
    let scene = &walk.scene;
    let mut slice = Slice::of(scene, subject.plane, area, walk.eye_height());
    let Some(traced) = Traced::of(&walk.building, subject) else { return (slice, Vec::new()) };
    let is_scanned =
        |piece: &mut Piece| scene.world.is_scanned(scene.instance(piece.instance).node);
    let scanned = slice.pieces.extract_if(.., is_scanned).collect();
    slice.pieces.extend(traced.pieces(rooms));
    (slice, scanned)
}

/// The area that a sheet to scale must have room for.
pub fn extent(walk: &Walk, subject: &Subject) -> Area {
    let rooms = rooms::on_plane(&walk.building, subject);
    let (scene, h) = (&walk.scene, walk.eye_height());
    let wanted = rooms.iter().map(ZoneOutline::area).fold(Area::around([]), Area::union);
    let [shown, standing] = subject.shown(scene, wanted, h);
    if !subject.plane.is_level() {
        return shown;
    }
    let walls =
        footprint::walls(scene, subject, &cut_through(walk, subject, shown, &rooms).0, &rooms, h);
    if walls.is_empty() || rooms.is_empty() { standing } else { walls }.union(wanted).within(shown)
}

pub fn draw(walk: &Walk, subject: &Subject, extras: Extras) -> Sheet {
    let (scene, h, plane) = (&walk.scene, walk.eye_height(), subject.plane);
    let rooms = rooms::on_plane(&walk.building, subject);
    let feet = walk.body().feet;
    let is_here = plane.is_level()
        && walk.mode() != Mode::Orbit
        && (subject.floor - h..plane.value).contains(&feet.y);
    let start = is_here.then(|| plane.view(feet).truncate());
    let turned = extras.findings.map(Turned);
    let findings = turned.as_ref().map(|turned| turned as &dyn Findings);
    let marked = Area::around(
        start
            .filter(|_| extras.start || findings.is_none())
            .into_iter()
            .chain(findings.iter().flat_map(|it| it.outliers(subject))),
    );
    let wanted = rooms.iter().map(ZoneOutline::area).chain(extras.wanted).fold(marked, Area::union);
    let [shown, standing] = subject.shown(scene, wanted, h);
    let shown = extras.layout.map_or(shown, Layout::field);
    let (mut slice, scanned) = cut_through(walk, subject, shown, &rooms);
    let traced = Traced::of(&walk.building, subject);
    if plane.is_level() {
        furniture::mark(&mut slice, scene, &rooms, subject, h);
    }
    let walls = footprint::walls(scene, subject, &slice, &rooms, h).within(shown);
    let close = walls.grown(SURROUNDINGS * walls.longest());
    // A map keeps the site, and so does a plan with a trap out there.
    let is_building = (extras.start || findings.is_some())
        && extras.layout.is_none()
        && (findings.is_none() || close.union(marked) == close)
        && !walls.is_empty()
        && !rooms.is_empty()
        && rooms.iter().all(|room| close.union(room.area()) == close);
    let has_chains = extras.dimensions && !walls.is_empty();
    let shown = match is_building {
        true => close,
        false if has_chains && extras.layout.is_none() => shown.union(close),
        false => shown,
    };
    let beyond = beyond::edges(scene, plane, shown, h);

    let letters = extras.layout.map_or(LETTERS * shown.longest(), Layout::letters);
    let is_far = shown.centre().magnitude() > FARTHEST * shown.longest();
    let round = 10f64.powf(shown.longest().log10().ceil());
    let shift = shown.centre().map(|at| if is_far { (at / round).round() * round } else { 0.0 });
    let file = printable(&scene.world.path().file_name().unwrap_or_default().to_string_lossy());
    let moved = if is_far {
        format!("; 0, 0 in an SVG is {}, {}", rounded(shift.x, 6), rounded(shift.y, 6))
    } else {
        String::new()
    };
    let title = format!("{file}: {}{moved}", printable(&subject.in_words(walk)));
    let page = extras.layout.map_or(margins::page_around(shown, letters), |layout| layout.page);
    let (scale, layers, labels) = (extras.layout.map(|it| it.scale), Vec::new(), Vec::new());
    let mut sheet = Sheet { plane, title, shown, page, layers, labels, shift, scale };

    let [floor_dots, low_dots, cut_dots] = dots(scene, subject, shown, h);
    let cut = slice.area().union(Area::around(cut_dots.iter().flatten().copied()));
    let solids: Vec<_> = slice.solids(Role::is_dark).flatten().cloned().collect();
    let outlines = solids.iter().map(|ring| closed(ring)).collect();
    let is_furniture = |role| role == Role::Furniture;
    let furniture: Vec<_> = slice.solids(is_furniture).flatten().cloned().collect();
    let furniture_edges =
        furniture.iter().map(|ring| closed(ring)).chain(slice.lines(is_furniture)).collect();
    let doorways = traced.iter().flat_map(Traced::doorways).map(Vec::from);
    let doors: Vec<_> = doors::lines(scene, plane, &slice).into_iter().chain(doorways).collect();
    let stairs = if plane.is_level() {
        stairs::arrows(walk.building.stairs(), scene, subject, h)
    } else {
        Vec::new()
    };
    let busy = busy_cells(&beyond, [&doors, &stairs], &slice, letters);
    let is_missed = |room: &ZoneOutline| findings.is_some_and(|it| it.is_missed(room.index));
    let [missed, others] = [true, false].map(|wanted| {
        let rooms = rooms.iter().filter(|room| is_missed(room) == wanted);
        rooms.flat_map(|room| room.figures.concat()).collect()
    });
    let thin = |color| Paint::Stroke(color, THIN_LINE * letters);
    let shading = findings.map(|it| it.floor(subject, h)).unwrap_or_default();
    let (marks, figures) = findings.map(|it| it.marks(subject, h, letters)).unwrap_or_default();
    // Beneath straight walls, the scan itself is only evidence.
    let [floor_color, low_color, cut_color] =
        if traced.is_some() { EVIDENCE } else { [FAINT, PENCIL, INK] };
    let scanned = scanned.iter().flat_map(Piece::edges).map(Vec::from).collect();
    let floors = [
        ("rooms", others, Paint::Fill(ROOM)),
        ("unreached", missed, Paint::Fill(UNREACHED)),
        ("floor-points", floor_dots, Paint::Fill(floor_color)),
    ];
    let things = [
        ("low-points", low_dots, Paint::Fill(low_color)),
        ("beyond", beyond.into_iter().map(Vec::from).collect(), thin(low_color)),
        ("cut-points", cut_dots, Paint::Fill(cut_color)),
        ("scanned", scanned, thin(cut_color)),
        ("furniture", furniture, Paint::Fill(FAINT)),
        ("furniture", furniture_edges, thin(PENCIL)),
        ("windows", slice.lines(|role| role == Role::Window), thin(GLASS)),
        ("doors", doors, thin(PENCIL)),
        ("stairs", stairs, thin(INK)),
        ("cut", solids, Paint::Fill(INK)),
        ("cut-edges", outlines, thin(INK)),
        (
            "cut-lines",
            slice.lines(Role::is_dark),
            Paint::Stroke(INK, CUT_LINE * letters.min(h / 4.0)),
        ),
    ];
    let cropped = |(name, paths, paint)| Layer { name, paths, paint, is_cropped: true };
    sheet.layers.extend(floors.into_iter().chain(shading).chain(things).chain(marks).map(cropped));

    let arrow = start.filter(|&start| extras.start && shown.holds(start)).map(|start| {
        arrow(start, plane.view(feet + walk.pose().heading()).truncate() - start, letters)
    });
    let taken = arrow.iter().map(|arrow| Area::around(arrow.iter().copied()));
    let taken = taken.chain(figures.iter().map(Label::area)).collect();
    let is_busy = |area: Area| cells_in(area, letters).any(|cell| busy.contains(&cell));
    let has_floor = |room: &ZoneOutline, at: Point| {
        let depth = plane.value - room.zone.bounds.min.y.max(subject.floor) + VOID * h;
        let is_known = plane.is_level() && room.floor_area.is_some_and(|area| area > 0.0);
        !is_known || scene.occluded(Ray::new(plane.world(at.extend(0.0)), -UP, depth), Mask::Solid)
    };
    let (unit, has_key) = (plane.is_level().then_some(walk.unit()), extras.layout.is_some());
    let dark = slice.pieces.iter().filter(|piece| piece.role.is_dark());
    let wall_edges: Vec<_> = dark.flat_map(Piece::edges).collect();
    let naming = Naming {
        size: letters,
        unit,
        has_sizes: extras.dimensions,
        has_key,
        walls: &wall_edges,
        is_busy: &is_busy,
        has_floor: &has_floor,
        figure: &|room| findings?.figure(room.index),
    };
    let (labels, small_rooms) = naming.name(&rooms, taken);
    sheet.labels = [labels, figures].concat();

    let around = match extras.layout {
        Some(_) => extent(walk, subject).grown(letters / 2.0),
        None if has_chains => walls.grown(letters / 2.0),
        None => shown,
    };
    let is_drawn =
        |name: &str| sheet.layers.iter().any(|layer| layer.name == name && !layer.paths.is_empty());
    let mut legend = findings.map(|it| it.legend(&is_drawn)).unwrap_or_default();
    if traced.is_some() {
        legend.key.extend([(INK, "fitted wall".into()), (cut_color, "scanned".into())]);
    }
    let mut margins = Margins { sheet: &mut sheet, around, letters, unit: walk.unit() };

    if let Some(arrow) = arrow {
        margins.lines("start", vec![arrow], Paint::Fill(ACCENT));
        legend.key.push((ACCENT, "start".into()));
    }
    let built = if walls.is_empty() || scene.has_cloud() { cut.within(standing) } else { walls };
    let built = traced.as_ref().map_or(built, |traced| traced.area(shown, &slice));
    let built =
        if plane.is_level() { built } else { footprint::between_walls(built, &slice, &rooms, h) };
    let sides = match &traced {
        _ if !has_chains => Vec::new(),
        Some(traced) => traced.sides(built),
        None => openings::sides(&slice, &rooms, walls, h),
    };
    margins.dimensions(if built.is_empty() { standing } else { built }.within(shown), &sides);
    if !plane.is_level() {
        margins.levels(&subject.storeys);
    }
    margins.room_key(small_rooms, extras.layout.map_or(shown, Layout::above_legend));
    match extras.layout {
        Some(layout) => {
            margins.legend_on(layout, &legend);
            margins.title_block(
                layout,
                printable(&subject.heading(walk)),
                scene.world.environment.site.north(),
            )
        }
        None => margins.foot(&legend),
    }
    sheet
}

/// Returns the cells, each half a letter wide, that an area touches.
fn cells_in(area: Area, letters: f64) -> impl Iterator<Item = [i64; 2]> {
    let [low, high] =
        [area.min, area.max].map(|corner| (corner * 2.0 / letters).map(|at| at.floor() as i64));
    (low.x..=high.x).flat_map(move |x| (low.y..=high.y).map(move |y| [x, y]))
}

/// Returns the cells that a line runs through, where a name would be hard to read.
fn busy_cells(
    beyond: &[[Point; 2]],
    symbols: [&[Vec<Point>]; 2],
    slice: &Slice,
    letters: f64,
) -> FxHashSet<[i64; 2]> {
    const MOST_SAMPLES: f64 = 400.0;
    let cut = slice.pieces.iter().flat_map(Piece::edges);
    let symbols = symbols.into_iter().flatten().flat_map(|path| path.array_windows().copied());
    let along = |[from, to]: [Point; 2]| {
        let count = (3.0 * (to - from).magnitude() / letters).ceil().clamp(1.0, MOST_SAMPLES);
        (0..=count as u32).flat_map(move |at| {
            cells_in(Area::around([from + (to - from) * f64::from(at) / count]), letters)
        })
    };
    beyond.iter().copied().chain(cut).chain(symbols).flat_map(along).collect()
}
