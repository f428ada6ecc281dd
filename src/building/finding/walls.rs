//! The walls of a storey, as a section above its doors and furniture. Lengths are in eye heights.
//!
//! At that height a doorway is closed by its lintel. A beam is cut there too, and is told from a
//! wall by the clear span beneath it.

use crate::base::geometry::{UP, Vec3, area_normal};
use crate::base::plane::{Plane, Point, at_height};
use crate::building::floors::Floor;
use crate::building::raycaster::{Raycaster, headings};
use crate::building::storeys::Storey;
use crate::building::tracing::Tracing;
use cgmath::InnerSpace;

/// A point of the floor tells of the ceiling only if it has this much room all round.
const ELBOW_ROOM: f64 = 0.3;
/// With this share of its floor under a ceiling, a storey has a roof, and the rest is a yard.
const ROOFED_SHARE: f64 = 0.25;
/// A section is this far under a ceiling, and within these heights unless the ceiling is very high.
const UNDER_CEILING: f64 = 0.05;
const SECTION: [f64; 2] = [1.3, 1.65];
/// Under a very high ceiling, such as an open roof, the walls between rooms are at least this high.
const PARTITION: f64 = 1.48;
/// With no roof, the section is at the first of these that cuts this share of what the last does.
const WALL_TOPS: [f64; 7] = [1.65, 1.52, 1.43, 1.35, 1.2, 1.1, 0.95];
const MOST_WALLS: f64 = 0.6;
/// An attic has this share of its floor under a low slope. Its roof is its wall, and is cut this high.
const ATTIC_SHARE: f64 = 0.1;
const ATTIC_SECTION: f64 = 0.65;
/// The Y of a normal is less than the first on a wall, and than the second on a sloping ceiling.
const UPRIGHT: f64 = 0.35;
const SLOPING: f64 = 0.97;
/// A wall is looked for at this height, within this distance of the section, and at this interval.
const BODY_HEIGHT: f64 = 0.9;
const LEAN: f64 = 0.08;
const INTERVAL: f64 = 0.1;
/// Over a wider opening than this there is a beam, and not a lintel between two rooms.
const WIDEST_OPENING: f64 = 1.65;
/// A lintel hangs this far below the section, which the bumps of a scanned ceiling do not.
const SHALLOWEST_LINTEL: f64 = 0.07;
/// A wall is tested in pieces of this length, or in this many if it is very long.
const PIECE: f64 = 0.3;
const MOST_PIECES: f64 = 200.0;
/// Eaves reach less far than this.
const EAVES: f64 = 1.2;
/// Of one storey. With more, its rooms are not known.
const MOST_SEGMENTS: usize = 150_000;

pub struct Walls {
    pub segments: Vec<[Point; 2]>,
    /// The height of the main section above the floor.
    pub height: f64,
    pub is_roofed: bool,
}

impl Walls {
    /// The walls of a scan, and any that have been built in it.
    pub fn traced(storey: &Storey, tracing: &Tracing, rays: &Raycaster, h: f64) -> Self {
        let height = (tracing.height - UNDER_CEILING * h).min(PARTITION * h);
        let heights =
            [BODY_HEIGHT * h, height - SHALLOWEST_LINTEL * h].map(|it| storey.height + it);
        let built =
            section(rays, storey.height + height, UPRIGHT, |node| !rays.world.is_scanned(node));
        let built = built.into_iter().flat_map(|segment| walls_in(segment, heights, rays, h));
        // The middle of the way from one wall to another is mostly indoors.
        let ends = tracing.borders.as_flattened();
        let spots = ends
            .iter()
            .zip(ends.iter().rev())
            .map(|(a, b)| at_height((a + b) / 2.0, storey.height + h));
        let roofed = spots.filter(|&spot| !rays.is_under_sky(spot)).count();
        let is_roofed = roofed as f64 > ROOFED_SHARE * ends.len() as f64;
        Self { segments: tracing.borders.iter().copied().chain(built).collect(), height, is_roofed }
    }

    /// `None` if there are too many triangles to tell.
    pub fn of(storey: &Storey, rays: &Raycaster, h: f64) -> Option<Self> {
        // The inside of a wall or a wardrobe has a floor and a ceiling too.
        let is_roomy = |spot: &&Floor| {
            headings(4).all(|way| rays.is_clear(spot.at + UP * h, way.heading(), ELBOW_ROOM * h))
        };
        let spots: Vec<&Floor> = storey.spots.iter().filter(is_roomy).collect();
        let mut ceilings: Vec<f64> = spots.iter().filter_map(|spot| spot.ceiling).collect();
        ceilings.sort_by(f64::total_cmp);
        let is_roofed = ceilings.len() as f64 > ROOFED_SHARE * spots.len() as f64;
        let cut = |height: f64| section(rays, storey.height + height * h, UPRIGHT, |_| true);
        let mut heights = if is_roofed {
            let [low, usual] =
                [5, 2].map(|part| ceilings[ceilings.len() / part] / h - UNDER_CEILING);
            // Some rooms may be lower than most, and a hall's doors may be higher than a room.
            let lowest = if usual > SECTION[1] { low.min(PARTITION) } else { low };
            let others = [lowest, usual].into_iter().filter(|&it| it >= SECTION[0]);
            [usual.min(SECTION[1])].into_iter().chain(others).collect()
        } else {
            let length = |height| cut(height).iter().map(|[a, b]| (b - a).magnitude()).sum::<f64>();
            let enough = MOST_WALLS * length(WALL_TOPS[WALL_TOPS.len() - 1]);
            Vec::from_iter(WALL_TOPS.into_iter().find(|&height| length(height) >= enough))
        };
        let main = *heights.first()?;
        heights.sort_by(f64::total_cmp);
        heights.dedup_by(|a, b| *a - *b < UNDER_CEILING);
        let high = heights
            .into_iter()
            .flat_map(|height| cut(height).into_iter().map(move |it| (it, height)));
        let high: Vec<_> = high.collect();
        if high.len() > MOST_SEGMENTS {
            return None;
        }
        let mut segments = Vec::new();
        for (segment, height) in high {
            segments.extend(walls_in(
                segment,
                [BODY_HEIGHT, height - SHALLOWEST_LINTEL].map(|it| storey.height + it * h),
                rays,
                h,
            ));
        }
        let is_under_slope = |spot: &&Floor| {
            let ceiling = rays.cast(spot.at + UP * h, UP, (SECTION[1] - 1.0) * h);
            ceiling.is_some_and(|ceiling| -ceiling.normal.y < SLOPING)
        };
        if storey.spots.iter().filter(is_under_slope).count() as f64
            > ATTIC_SHARE * storey.spots.len() as f64
        {
            segments.extend(section(rays, storey.height + ATTIC_SECTION * h, SLOPING, |_| true));
        }
        let is_known = !rays.is_spent() && segments.len() <= MOST_SEGMENTS;
        is_known.then_some(Self { segments, height: main * h, is_roofed })
    }
}

/// Through the solid triangles of the wanted nodes whose normals have less Y than `steepest`. Doors are among them.
fn section(
    rays: &Raycaster,
    y: f64,
    steepest: f64,
    is_wanted: impl Fn(u32) -> bool,
) -> Vec<[Point; 2]> {
    let (plane, mut segments) = (Plane::level(y), Vec::new());
    rays.for_triangles(&plane.region(plane.area_of(&rays.bulk), [0.0; 2]), |_, face, corners| {
        let normal = area_normal(corners);
        if rays.world.is_solid(face)
            && is_wanted(face.node)
            && normal.y.abs() < steepest * normal.magnitude()
        {
            segments.extend(plane.crossing(corners).filter(|[from, to]| from != to));
        }
    });
    segments
}

/// The runs of a segment that are wall, lintel or the edge of the roof. It looks for a wall at the
/// first of these heights, and for a lintel at the second.
fn walls_in(
    [from, to]: [Point; 2],
    [low, high]: [f64; 2],
    rays: &Raycaster,
    h: f64,
) -> Vec<[Point; 2]> {
    let along = at_height((to - from).normalize(), 0.0);
    let across = along.cross(UP) * h;
    let has_wall =
        |point: Vec3| rays.cast(point - across * LEAN, across / h, 2.0 * LEAN * h).is_some();
    let clear_span = |point: Vec3, way: Vec3| {
        let reach = rays
            .cast(point, way, WIDEST_OPENING * h)
            .map_or(WIDEST_OPENING * h, |hit| hit.distance);
        let mut steps =
            (1..).map(|step| f64::from(step) * INTERVAL * h).take_while(|&it| it < reach);
        steps.find(|&distance| has_wall(point + way * distance)).unwrap_or(reach)
    };
    let count = ((to - from).magnitude() / (PIECE * h)).ceil().min(MOST_PIECES);
    let point = |piece: f64| from + (to - from) * piece / count;
    let is_kept = |piece: u32| {
        let middle = at_height(point(f64::from(piece) + 0.5), low);
        has_wall(middle)
            || has_wall(Vec3 { y: high, ..middle })
                && clear_span(middle, along) + clear_span(middle, -along) < WIDEST_OPENING * h
            || [across, -across].iter().any(|&side| {
                rays.is_clear(middle, side / h, EAVES * h)
                    && rays.is_under_sky(middle + side * EAVES)
            })
    };
    let pieces: Vec<u32> = (0..count as u32).filter(|&piece| is_kept(piece)).collect();
    let runs = pieces.chunk_by(|a, b| a + 1 == *b);
    runs.map(|run| [run[0], run[run.len() - 1] + 1].map(|end| point(end.into()))).collect()
}
