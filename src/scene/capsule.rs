//! Collision queries for the body: a capsule sweep, an overlap test, and the floor under a disc.

use super::{ALL_NODES, Mask, Scene};
use crate::base::geometry::{Bounds, UP, Vec3, ZERO, area_normal, level, unit};
use cgmath::InnerSpace;
use parry3d_f64::math::Vector;
use parry3d_f64::query::details::closest_points_segment_segment_with_locations_nD as closest_on_segments;
use parry3d_f64::query::{PointQuery, Ray, RayCast};
use parry3d_f64::shape::{Segment, Triangle};

/// A gap below this, in radii, is a touch.
const TOUCH: f64 = 1e-8;
/// How deep, in radii, a glancing touch may go and not count.
const BRUSH: f64 = 2e-5;
/// Motion that closes on a surface more slowly than this, for its length, runs along it.
const GRAZE: f64 = 1e-8;
/// A capsule still fits if it overlaps a surface by less than this, in radii.
const SQUEEZE: f64 = 1e-4;

/// All points within `radius` of an upright segment, once heights are multiplied by `squash`. That
/// flattens its ends, so that it can be wider than it is high. Queries are answered in that stretched space.
#[derive(Clone, Copy, Debug)]
pub struct Capsule {
    pub bottom: Vec3,
    pub length: f64,
    pub radius: f64,
    pub squash: f64,
}

/// A level disc that feels for the floor.
#[derive(Clone, Copy, Debug)]
pub struct Foot {
    pub centre: Vec3,
    pub radius: f64,
    /// The cosine of the steepest slope that it stands on.
    pub floor_normal_y: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// The share of the motion that comes before the contact: the time of impact.
    pub fraction: f64,
    /// Points from the surface to the capsule.
    pub normal: Vec3,
}

impl Capsule {
    fn bounds(&self, motion: Vec3) -> Bounds {
        let around = Vec3::new(self.radius, self.radius / self.squash, self.radius);
        let still =
            Bounds { min: self.bottom - around, max: self.bottom + UP * self.length + around };
        still.union(still.moved(motion))
    }

    fn stretch(&self, vector: Vec3) -> Vec3 {
        Vec3 { y: vector.y * self.squash, ..vector }
    }

    /// The same capsule in the stretched space, where its ends are round.
    fn round(&self) -> Self {
        Self { length: self.length * self.squash, squash: 1.0, ..*self }
    }

    fn stretch_triangle(&self, corners: [Vec3; 3]) -> [Vec3; 3] {
        if self.squash == 1.0 {
            corners
        } else {
            corners.map(|at| self.bottom + self.stretch(at - self.bottom))
        }
    }

    /// A quick test that rules out most small triangles: the line from the axis to the triangle's box is tried as a
    /// separating axis.
    fn may_touch(&self, corners: [Vec3; 3], motion: Vec3) -> bool {
        let corners = corners.map(|corner| corner - self.bottom);
        let near = Bounds::around(corners).nearest_to(UP * self.length / 2.0);
        let way = near - UP * near.y.clamp(0.0, self.length);
        let nearest = corners.iter().map(|corner| corner.dot(way)).fold(f64::INFINITY, f64::min);
        let gap = nearest - (way.y * self.length).max(0.0) - way.dot(motion).max(0.0);
        gap <= 0.0 || gap * gap < self.radius * self.radius * way.magnitude2()
    }

    /// The triangle as seen from the capsule's bottom, or `None` if it has no area or the capsule
    /// stays clear of its plane.
    fn threat(&self, corners: [Vec3; 3], motion: Vec3) -> Option<Triangle> {
        let normal = unit(area_normal(corners))?;
        let (height, along, moved) =
            (normal.dot(self.bottom - corners[0]), normal.y * self.length, normal.dot(motion));
        let (low, high) =
            (height + along.min(0.0) + moved.min(0.0), height + along.max(0.0) + moved.max(0.0));
        let [a, b, c] = corners.map(|corner| to_parry(corner - self.bottom));
        (low.max(-high) < self.radius * (1.0 - TOUCH)).then(|| Triangle::new(a, b, c))
    }

    /// The shortest vector from a triangle to the segment, when that starts at `from` and does not
    /// pierce the triangle.
    fn separation(&self, triangle: &Triangle, from: Vec3) -> Vec3 {
        let axis = Segment::new(to_parry(from), to_parry(from + UP * self.length));
        let from_ends =
            [axis.a, axis.b].map(|end| end - triangle.project_local_point(end, true).point);
        let from_edges = triangle.edges().map(|edge| {
            let (on_axis, on_edge) = closest_on_segments((&axis.a, &axis.b), (&edge.a, &edge.b));
            axis.point_at(&on_axis) - edge.point_at(&on_edge)
        });
        // On a sliver the projection can be NaN, which loses every comparison.
        let shorter = |best: Vector, next: Vector| {
            if next.length_squared() < best.length_squared() { next } else { best }
        };
        from_parry(from_edges.into_iter().chain(from_ends).fold(from_edges[0], shorter))
    }

    /// Finds the time of impact by conservative advancement. The gap between convex shapes is convex in time, so
    /// Newton's steps never overshoot, and the normal comes from exact closest points rather than from GJK.
    fn first_touch(&self, triangle: &Triangle, motion: Vec3, latest: f64) -> Option<Contact> {
        const MOST_STEPS: usize = 40;
        let (mut contact, length) = (Contact { fraction: 0.0, normal: UP }, motion.magnitude());
        for _ in 0..MOST_STEPS {
            let apart = self.separation(triangle, motion * contact.fraction);
            contact.normal = unit(apart)?;
            let (gap, closing) = (apart.magnitude() - self.radius, -motion.dot(contact.normal));
            if closing <= GRAZE * length {
                return None;
            } else if gap <= TOUCH * self.radius {
                break;
            }
            contact.fraction += gap / closing;
            if contact.fraction >= latest {
                return None;
            }
        }
        Some(contact)
    }
}

impl Scene {
    /// Sweeps the capsule along `motion`, and returns the first contact. It is always free to leave a surface.
    pub fn sweep(&self, capsule: &Capsule, motion: Vec3) -> Option<Contact> {
        let (mut first, shape, region): (Option<Contact>, _, _) =
            (None, capsule, capsule.bounds(motion));
        let (capsule, motion) = (&shape.round(), shape.stretch(motion));
        self.for_obstacles(region, ALL_NODES, |corners| {
            let latest = first.map_or(1.0, |contact| contact.fraction);
            if latest > 0.0
                && let corners = shape.stretch_triangle(corners)
                && capsule.may_touch(corners, motion * latest)
                && let Some(triangle) = capsule.threat(corners, motion * latest)
            {
                // Brushing an edge that is flush with the surface being followed is no contact. Its normal
                // would lean back a hair, and two of those make a wedge.
                let digs_in = |contact: &Contact| {
                    let thinner = Capsule { radius: capsule.radius * (1.0 - BRUSH), ..*capsule };
                    -motion.dot(contact.normal) > 0.01 * motion.magnitude()
                        || thinner.first_touch(&triangle, motion, 1.0).is_some()
                };
                first = capsule.first_touch(&triangle, motion, latest).filter(digs_in).or(first);
            }
        });
        let unstretched = |contact: Contact| Contact {
            normal: shape.stretch(contact.normal).normalize(),
            ..contact
        };
        if shape.squash == 1.0 { first } else { first.map(unstretched) }
    }

    fn for_obstacles(
        &self,
        region: Bounds,
        nodes: std::ops::Range<u32>,
        mut visit: impl FnMut([Vec3; 3]),
    ) {
        if self.state.counts_frames && nodes == ALL_NODES {
            self.for_jambs(region, |_, corners| visit(corners));
        }
        self.for_solids(region, nodes, visit);
    }

    pub fn fits(&self, capsule: &Capsule) -> bool {
        self.fits_among(capsule, ALL_NODES)
    }

    pub fn fits_among(&self, capsule: &Capsule, nodes: std::ops::Range<u32>) -> bool {
        let (mut free, axis) = (true, Ray::new(to_parry(ZERO), to_parry(UP)));
        let (shape, capsule) = (capsule, capsule.round());
        let is_clear = |triangle: Triangle| {
            !triangle.intersects_local_ray(&axis, capsule.length)
                && capsule.separation(&triangle, ZERO).magnitude()
                    >= capsule.radius * (1.0 - SQUEEZE)
        };
        self.for_obstacles(shape.bounds(ZERO), nodes, |corners| {
            let corners = shape.stretch_triangle(corners);
            if free && capsule.may_touch(corners, ZERO) {
                free = capsule.threat(corners, ZERO).is_none_or(is_clear);
            }
        });
        free
    }

    /// The shortest vector from anything solid to the capsule's axis, if that is within `margin` of its
    /// side. It is zero where the axis goes through a surface.
    pub fn nearest_to(&self, capsule: &Capsule, margin: f64) -> Option<Vec3> {
        let (mut nearest, mut reach) = (None, capsule.radius + margin);
        let axis = Ray::new(to_parry(ZERO), to_parry(UP));
        let (Bounds { min, max }, around) = (capsule.bounds(ZERO), Vec3::new(margin, 0.0, margin));
        let (shape, capsule) = (capsule, &capsule.round());
        let line = Bounds { min: capsule.bottom, max: capsule.bottom + UP * capsule.length };
        self.for_obstacles(Bounds { min: min - around, max: max + around }, ALL_NODES, |corners| {
            let corners = shape.stretch_triangle(corners);
            let (apart, wider) =
                (Bounds::around(corners).gap_to(&line), Capsule { radius: reach, ..*capsule });
            if apart < reach
                && let Some(triangle) = wider.threat(corners, ZERO)
            {
                let is_pierced =
                    apart == 0.0 && triangle.intersects_local_ray(&axis, capsule.length);
                let found = if is_pierced { ZERO } else { capsule.separation(&triangle, ZERO) };
                if found.magnitude() < reach {
                    (nearest, reach) = (Some(found), found.magnitude());
                }
            }
        });
        nearest
    }

    /// The highest walkable surface under the foot, from `below` under its centre to `above` it.
    pub fn floor(&self, foot: Foot, below: f64, above: f64) -> Option<f64> {
        let Foot { centre, radius, .. } = foot;
        let corner = |side: f64, height: f64| Vec3::new(side, height, side);
        let region = Bounds { min: corner(-radius, -below), max: corner(radius, above) };
        let of_cloud = self.cloud_floor(centre, radius, above);
        let mut highest = of_cloud.unwrap_or(self.lowest()) - centre.y;
        self.for_solids(region.moved(centre), ALL_NODES, |corners| {
            let corners = corners.map(|corner| corner - centre);
            if corners.iter().any(|corner| corner.y > highest)
                && let Some([low, high]) = heights_in_disc(corners, foot)
                && low <= above
            {
                highest = highest.max(high.min(above));
            }
        });
        // Last, because it takes rays, and indoors it seldom could matter.
        let matters = |ground: f64| ground - centre.y > highest && ground - centre.y >= -below;
        if of_cloud.is_none() && self.ground.is_some_and(matters) {
            highest = self.ground_under(foot, above).map_or(highest, |ground| ground - centre.y);
        }
        (highest >= -below).then_some(centre.y + highest)
    }

    /// Whether these nodes have a walkable surface under the foot, within these distances of its centre.
    pub fn has_floor_among(
        &self,
        foot: Foot,
        below: f64,
        above: f64,
        nodes: std::ops::Range<u32>,
    ) -> bool {
        let corner = |side: f64, height: f64| foot.centre + Vec3::new(side, height, side);
        let region = Bounds { min: corner(-foot.radius, -below), max: corner(foot.radius, above) };
        let mut is_found = false;
        self.for_solids(region, nodes, |corners| {
            let heights = heights_in_disc(corners.map(|corner| corner - foot.centre), foot);
            is_found |= heights.is_some_and(|[low, high]| low <= above && high >= -below);
        });
        is_found
    }

    /// The unseen ground lies wherever no part of the building is beneath it.
    pub(super) fn ground_under(&self, foot: Foot, above: f64) -> Option<f64> {
        let ground = self.ground.filter(|&ground| ground <= foot.centre.y + above)?;
        // Twice the foot reaches past the footing that sticks out under a wall.
        let mut around = [Vec3::unit_x(), Vec3::unit_z()].into_iter().flat_map(|way| [way, -way]);
        let is_outside = |way: Vec3| {
            let from = Vec3 { y: ground + above, ..foot.centre + way * 2.0 * foot.radius };
            let outward =
                super::Ray::new(Vec3 { y: from.y, ..foot.centre }, way, 2.0 * foot.radius);
            [super::Ray::endless(from, -UP), outward]
                .iter()
                .all(|&ray| !self.occluded(ray, Mask::Solid))
        };
        around.any(is_outside).then_some(ground)
    }
}

/// The lowest and highest a walkable triangle gets within the foot, as seen from its centre.
fn heights_in_disc(corners: [Vec3; 3], foot: Foot) -> Option<[f64; 2]> {
    let Foot { radius, floor_normal_y, .. } = foot;
    let normal = unit(area_normal(corners)).filter(|normal| normal.y.abs() >= floor_normal_y)?;
    let edges = [0, 1, 2].map(|index| (corners[index], corners[(index + 1) % 3] - corners[index]));
    let mut span = [f64::INFINITY, f64::NEG_INFINITY];
    let mut include = |height: f64| span = [span[0].min(height), span[1].max(height)];

    // A plane is highest and lowest on the rim, straight up and down its slope.
    let downhill = unit(level(normal)).unwrap_or(Vec3::unit_x()) * radius;
    for point in [downhill, -downhill] {
        if edges.iter().all(|&(start, along)| along.cross(point - start).y * normal.y >= 0.0) {
            include(corners[0].y - level(normal).dot(point - corners[0]) / normal.y);
        }
    }
    // Where the triangle does not reach those points, its edges decide.
    for (start, along) in edges {
        let length_squared = level(along).magnitude2();
        let nearest = -level(start).dot(along) / length_squared;
        let aside_squared = level(start + along * nearest).magnitude2();
        let half_chord = ((radius * radius - aside_squared) / length_squared).sqrt();
        if nearest - half_chord <= 1.0 && nearest + half_chord >= 0.0 {
            include(start.y + along.y * (nearest - half_chord).max(0.0));
            include(start.y + along.y * (nearest + half_chord).min(1.0));
        }
    }
    (span[0] <= span[1]).then_some(span)
}

fn to_parry(vector: Vec3) -> Vector {
    Vector::new(vector.x, vector.y, vector.z)
}

fn from_parry(vector: Vector) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}
