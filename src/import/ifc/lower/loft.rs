//! Lofting: joins a row of cross-sections into a triangulated face set.

use super::workshop::Workshop;
use crate::base::Affine;
use crate::base::geometry::{Vec3, area_normal};
use crate::import::ifc::edits::list;
use cgmath::InnerSpace;

/// A loft of more corners than this is left out, since a few records could ask for any number.
const MOST_CORNERS: usize = 1_000_000;

/// A flat area in the plane z = 0: its outline counter-clockwise, and then its holes clockwise.
pub type Region = Vec<Vec<Vec3>>;

pub fn is_affordable(sections: usize, corners_each: usize) -> bool {
    sections.saturating_mul(corners_each) <= MOST_CORNERS
}

/// Each section is a region and where it stands. `None` unless all have their corners in the same numbers.
pub fn solid(shop: &mut Workshop, sections: &[(Region, Affine)]) -> Option<String> {
    let ((first, _), (last, _)) = (sections.first()?, sections.last()?);
    let sizes = |region: &Region| region.iter().map(Vec::len).collect::<Vec<_>>();
    if sections.len() < 2 || sections.iter().any(|(region, _)| sizes(region) != sizes(first)) {
        return None;
    }
    let place = |(region, at): &(Region, Affine)| {
        region.concat().into_iter().map(|it| at.point(it)).collect::<Vec<_>>()
    };
    let points: Vec<Vec3> = sections.iter().flat_map(place).collect();
    let (each, mut start, mut triangles) = (points.len() / sections.len(), 0, Vec::new());
    for size in sizes(first) {
        let edges = (0..size).map(|corner| [start + corner, start + (corner + 1) % size]);
        triangles.extend(bands(edges, each, sections.len()));
        start += size;
    }
    triangles.extend(fill(first).into_iter().map(|[a, b, c]| [a, c, b]));
    triangles
        .extend(fill(last).into_iter().map(|it| it.map(|corner| corner + points.len() - each)));
    let volume = |&[a, b, c]: &[usize; 3]| {
        (points[a] - points[0]).dot(area_normal([points[a], points[b], points[c]]))
    };
    if triangles.iter().map(volume).sum::<f64>() < 0.0 {
        triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    Some(face_set(shop, &points, &triangles))
}

/// The surface that a polyline sweeps as it goes through these positions.
pub fn surface(shop: &mut Workshop, line: &[Vec3], positions: &[Affine]) -> String {
    let points: Vec<Vec3> =
        positions.iter().flat_map(|at| line.iter().map(|&point| at.point(point))).collect();
    let edges = (1..line.len()).map(|corner| [corner - 1, corner]);
    face_set(shop, &points, &bands(edges, line.len(), positions.len()))
}

pub fn sheet(shop: &mut Workshop, region: &Region, at: &Affine) -> String {
    let points: Vec<Vec3> = region.iter().flatten().map(|&point| at.point(point)).collect();
    face_set(shop, &points, &fill(region))
}

/// Two triangles from each edge of a section to the same edge of the next.
fn bands(edges: impl Iterator<Item = [usize; 2]>, each: usize, sections: usize) -> Vec<[usize; 3]> {
    let quad = |[a, b]: [usize; 2]| [[a, b, b + each], [a, b + each, a + each]];
    let along =
        |edge: [usize; 2]| (1..sections).map(move |next| edge.map(|end| end + (next - 1) * each));
    edges.flat_map(along).flat_map(quad).collect()
}

/// Counter-clockwise triangles, by ear clipping.
fn fill(region: &Region) -> Vec<[usize; 3]> {
    let (points, mut picks) = (region.concat(), Vec::<usize>::new());
    let holes: Vec<usize> = (region.iter().take(region.len() - 1))
        .scan(0, |start, ring| {
            *start += ring.len();
            Some(*start)
        })
        .collect();
    earcut::Earcut::new().earcut(points.iter().map(|point| [point.x, point.y]), &holes, &mut picks);
    let wound =
        |&[a, b, c]: &[usize; 3]| match area_normal([points[a], points[b], points[c]]).z < 0.0 {
            true => [a, c, b],
            false => [a, b, c],
        };
    picks.as_chunks().0.iter().map(wound).collect()
}

fn face_set(shop: &mut Workshop, points: &[Vec3], triangles: &[[usize; 3]]) -> String {
    let has_area = |&&[a, b, c]: &&[usize; 3]| {
        points[a] != points[b] && points[b] != points[c] && points[c] != points[a]
    };
    let faces = triangles.iter().filter(has_area).map(|it| list(it.map(|corner| corner + 1)));
    format!("IFCTRIANGULATEDFACESET(#{},$,$,{},$)", shop.add_points(points), list(faces))
}
