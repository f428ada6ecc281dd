//! Places the marks of the measuring tool. They snap to the corners and creases of things, and not to every edge of
//! a triangle.

use crate::base::camera::Pose;
use crate::base::geometry::{Bounds, Vec3, area_normal, unit};
use crate::scene::{Hit, Mask, Ray, Scene};
use cgmath::InnerSpace;
use parry3d_f64::query::PointQuery;

/// A corner or an edge attracts the mark within this many radians of the crosshair.
const SNAP_ANGLE: f64 = 0.022;
/// Rays around the crosshair find an edge that it is just beside.
const RAYS_AROUND: u32 = 8;
/// The cosine of the least fold that is an edge.
const FOLD: f64 = 0.94;
/// Among more triangles than this nothing snaps, since a scan has edges everywhere and none that is meant.
const MOST_TRIANGLES: usize = 400;
/// Points that are closer than this, in eye heights, count as one.
const TOUCH: f64 = 2e-5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Snap {
    Surface,
    /// Holds the direction of the edge.
    Edge(Vec3),
    Corner,
}

#[derive(Clone, Debug)]
pub struct Mark {
    pub point: Vec3,
    pub snap: Snap,
    /// The ways that the surfaces there face, by which a change to them is known.
    facings: Vec<Vec3>,
}

type Facet = ([Vec3; 3], Vec3);

/// From a triangle to a point.
pub fn distance([a, b, c]: [Vec3; 3], point: Vec3) -> f64 {
    let [a, b, c] =
        [a, b, c].map(|corner| parry3d_f64::math::Vector::from_array((corner - point).into()));
    parry3d_f64::shape::Triangle::new(a, b, c).distance_to_local_point(Default::default(), true)
}

fn facets(scene: &Scene, point: Vec3, reach: f64) -> Vec<Facet> {
    let mut found = Vec::new();
    scene.for_triangles(&Bounds::around([point]).grown(reach), |_, _, corners| {
        let normal = unit(area_normal(corners)).filter(|_| distance(corners, point) <= reach);
        found.extend(normal.map(|normal| (corners, normal)));
    });
    found
}

fn facings(scene: &Scene, point: Vec3, h: f64) -> Vec<Vec3> {
    facets(scene, point, 10.0 * TOUCH * h).into_iter().map(|(_, normal)| normal).collect()
}

/// Returns the edges of these facets at which the surface folds or ends.
fn edges(facets: &[Facet], near: Vec3, touch: f64) -> Vec<[Vec3; 2]> {
    let of = |&([a, b, c], normal): &Facet| [[a, b], [b, c], [c, a]].map(|edge| (edge, normal));
    let ends_there = |&([from, to], normal): &([Vec3; 2], Vec3)| {
        let share = ((near - from).dot(to - from) / (to - from).magnitude2()).clamp(0.02, 0.98);
        let beyond =
            from + (to - from) * share + (to - from).cross(normal).normalize() * 10.0 * touch;
        !facets.iter().any(|&(other, facing)| {
            facing.dot(normal).abs() > FOLD && distance(other, beyond) < 4.0 * touch
        })
    };
    facets.iter().flat_map(of).filter(ends_there).map(|(edge, _)| edge).collect()
}

impl Mark {
    /// Makes a mark at the crosshair. On an edge, it snaps to the point opposite `earlier` if that is near.
    pub fn aimed(scene: &Scene, pose: &Pose, earlier: Option<&Self>, h: f64) -> Option<Self> {
        let (ahead, touch, centre) = (pose.forward(), TOUCH * h, scene.pick(pose));
        let around = (0..RAYS_AROUND).filter_map(|at| {
            let (sin, cos) =
                (std::f64::consts::TAU * f64::from(at) / f64::from(RAYS_AROUND)).sin_cos();
            let way = ahead + (pose.right() * cos + pose.right().cross(ahead) * sin) * SNAP_ANGLE;
            scene.nearest(Ray::endless(pose.eye, way.normalize()), Mask::Drawn)
        });
        let off = |point: Vec3| (point - pose.eye).angle(ahead).0;
        let is_seen = |point: Vec3| {
            let (way, length) = ((point - pose.eye).normalize(), (point - pose.eye).magnitude());
            off(point) <= SNAP_ANGLE
                && !scene.occluded(Ray::new(pose.eye, way, length * (1.0 - 1e-3)), Mask::Drawn)
        };
        let mut found: Vec<(u8, f64, Vec3, Snap)> = Vec::new();
        for Hit { point: near, distance, .. } in centre.into_iter().chain(around) {
            let facets = facets(scene, near, 2.0 * SNAP_ANGLE * distance);
            if facets.len() > MOST_TRIANGLES {
                continue;
            }
            let edges = edges(&facets, near, touch);
            for &[from, to] in &edges {
                let (way, length) = ((to - from).normalize(), (to - from).magnitude());
                let turns_at = |end: Vec3| {
                    edges.iter().any(|&[a, b]| {
                        (b - a).normalize().dot(way).abs() < FOLD
                            && [a, b].iter().any(|other| (other - end).magnitude() < touch)
                    })
                };
                let on = |along: f64| from + way * along.clamp(0.0, length);
                // The point of the edge that is nearest the line of sight.
                let (across, start) = (way - ahead * way.dot(ahead), pose.eye - from);
                let nearest = on(start.dot(across) / across.magnitude2().max(1e-12));
                let level = earlier.and_then(|earlier| {
                    let level = on((earlier.point - from).dot(way));
                    ((level - earlier.point).dot(way).abs() < touch).then_some(level)
                });
                let corners = [from, to].into_iter().filter(|&end| turns_at(end));
                let mut spots: Vec<_> = corners.map(|end| (0, end, Snap::Corner)).collect();
                spots.extend(level.map(|level| (1, level, Snap::Edge(way))));
                spots.push((2, nearest, Snap::Edge(way)));
                let ranked = spots.into_iter().map(|(rank, at, snap)| (rank, off(at), at, snap));
                found.extend(ranked.filter(|spot| spot.1 <= SNAP_ANGLE));
            }
        }
        found.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let snapped =
            found.into_iter().find(|spot| is_seen(spot.2)).map(|(.., point, snap)| (point, snap));
        let (point, snap) = snapped.or(centre.map(|hit| (hit.point, Snap::Surface)))?;
        Some(Self { point, snap, facings: facings(scene, point, h) })
    }

    /// Makes a mark on the triangles that fill a cut, where the line of sight crosses the cut at `point`.
    pub fn on_caps(
        caps: &[[Vec3; 3]],
        eye: Vec3,
        point: Vec3,
        scene: &Scene,
        h: f64,
    ) -> Option<Self> {
        let (reach, touch) = (SNAP_ANGLE * (point - eye).magnitude(), TOUCH * h);
        let is_near = |corners: &&[Vec3; 3]| {
            Bounds::around(**corners).distance_to(point) <= reach
                && distance(**corners, point) <= reach
        };
        let near: Vec<_> = caps.iter().filter(is_near).take(MOST_TRIANGLES).collect();
        let sides: Vec<_> = near.iter().flat_map(|&&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
        // A side that two triangles share lies inside a cap.
        let rims = sides.iter().filter(|&&[a, b]| a != b && !sides.contains(&[b, a]));
        let spots = rims.flat_map(|&[from, to]| {
            let way = (to - from).normalize();
            let foot = from + way * (point - from).dot(way).clamp(0.0, (to - from).magnitude());
            [(0, from, Snap::Corner), (0, to, Snap::Corner), (1, foot, Snap::Edge(way))]
        });
        let spots = spots.map(|(rank, at, snap)| (rank, (at - point).magnitude(), at, snap));
        let snapped = spots.filter(|it| it.1 <= reach).min_by_key(|it| (it.0, it.1.to_bits()));
        let inside = near
            .iter()
            .any(|&&corners| distance(corners, point) <= touch)
            .then_some((point, Snap::Surface));
        let (point, snap) = snapped.map(|it| (it.2, it.3)).or(inside)?;
        Some(Self { point, snap, facings: facings(scene, point, h) })
    }

    /// Whether it is on the same surfaces in a world that has been read again.
    pub fn holds_in(&self, scene: &Scene, h: f64) -> bool {
        let now = facings(scene, self.point, h);
        let covers = |all: &[Vec3], some: &[Vec3]| {
            some.iter().all(|one| all.iter().any(|other| one.dot(*other).abs() > 0.9999))
        };
        covers(&now, &self.facings) && covers(&self.facings, &now)
    }
}

/// The end of a line from `from` along the axis on which `to` is farthest from it, and that axis.
pub fn locked(from: Vec3, to: Vec3) -> (Vec3, usize) {
    let (way, mut end) = (to - from, from);
    let axis = (0..3).max_by(|&a, &b| way[a].abs().total_cmp(&way[b].abs())).unwrap_or(0);
    end[axis] = to[axis];
    (end, axis)
}
