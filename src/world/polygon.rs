//! Triangulates a polygon, concave or not, by ear clipping.

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::geometry::{Vec3, area_normal};
use crate::base::limits;
use crate::world::{Mesh, Tag};
use cgmath::InnerSpace;

/// Adds `corners.len() - 2` triangles, wound as the polygon is.
#[inline(always)]
pub fn add_polygon(mesh: &mut Mesh, corners: &[u32], tag: Tag) -> Result<()> {
    match *corners {
        [a, b, c] => mesh.triangles.push([a, b, c], tag),
        [] | [_] | [_, _] => {
            return Err(Diagnostic::error("bad-face", "a face needs three corners or more"));
        }
        _ if corners.len() > limits::POLYGON_CORNERS => {
            let problem = "a face has too many corners";
            return Err(Diagnostic::over_limit(problem, limits::POLYGON_CORNERS));
        }
        // Its shape is unknown. Each triangle gets the bad corner, so all are dropped together later.
        _ if let Some(&bad) = corners.iter().find(|&&corner| !is_finite(mesh, corner)) => {
            (2..corners.len()).for_each(|_| mesh.triangles.push([bad; 3], tag))
        }
        [a, b, c, d] => add_quad(mesh, [a, b, c, d], tag),
        _ => clip_ears(mesh, corners, tag),
    }
    Ok(())
}

#[inline]
fn is_finite(mesh: &Mesh, vertex: u32) -> bool {
    mesh.positions[vertex as usize].iter().all(|value| value.is_finite())
}

fn add_quad(mesh: &mut Mesh, [a, b, c, d]: [u32; 4], tag: Tag) {
    let normal = |corners: [u32; 3]| area_normal(corners.map(|vertex| mesh.position(vertex)));
    let folds_back = normal([a, b, c]).dot(normal([a, c, d])) < 0.0;
    let halves = if folds_back { [[b, c, d], [b, d, a]] } else { [[a, b, c], [a, c, d]] };
    for half in halves {
        mesh.triangles.push(half, tag);
    }
}

fn clip_ears(mesh: &mut Mesh, corners: &[u32], tag: Tag) {
    let first = mesh.position(corners[0]);
    let points: Vec<Vec3> = corners.iter().map(|&vertex| mesh.position(vertex) - first).collect();
    let normal: Vec3 = points.windows(2).map(|edge| edge[0].cross(edge[1])).sum();
    let facing = (0..3).max_by(|&a, &b| normal[a].abs().total_cmp(&normal[b].abs())).unwrap_or(0);
    let flat = points.iter().map(|point| [point[(facing + 1) % 3], point[(facing + 2) % 3]]);
    let mut picks: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(flat, &[], &mut picks);

    for &[a, b, c] in picks.as_chunks().0 {
        let reversed = area_normal([points[a], points[b], points[c]]).dot(normal) < 0.0;
        let wound = if reversed { [a, c, b] } else { [a, b, c] };
        mesh.triangles.push(wound.map(|pick| corners[pick]), tag);
    }
    // Corners in a straight line make triangles with no area, which still count.
    for _ in picks.len() / 3..corners.len() - 2 {
        mesh.triangles.push([corners[0]; 3], tag);
    }
}
