//! Adds the faces of a shape to a mesh, with their materials and texture coordinates.

use super::Finish;
use super::shell::{Patch, Skin};
use crate::base::geometry::narrow;
use crate::world::{Mesh, Part, PartKind, Tag, Vertex};

/// `of_cut` gives the finish of each cut that the patches name.
pub fn paint<'a>(
    mesh: &mut Mesh,
    patches: &[Patch],
    shape: &'a Finish,
    of_cut: impl Fn(usize) -> &'a Finish,
) {
    for patch in patches {
        let (kind, finish) = match patch.cut.map(&of_cut) {
            None => (PartKind::Closed(shape.id), shape),
            Some(cut) => (PartKind::Cut { shape: shape.id, cut: cut.id }, cut),
        };
        let (coat, plane) = match &patch.skin {
            Skin::Flat { normal, frame } => {
                let coat = finish.coats.facing(*normal);
                (coat, Some(coat.mapping.on_plane(*normal, frame)))
            }
            Skin::Curved => (finish.coats.side, None),
            Skin::Ground => (finish.coats.floor, None),
        };
        let part = mesh.add(Part {
            kind,
            material: coat.material,
            solid: shape.solid,
            name: None,
            values: finish.values.clone(),
        });
        let first = mesh.positions.len() as u32;
        for corner in &patch.corners {
            mesh.add_vertex(&Vertex {
                uv: Some(plane.as_ref().map_or(corner.uv, |uv| uv(corner.position))),
                normal: plane.is_none().then(|| narrow(corner.normal)),
                ..Vertex::at(corner.position)
            });
        }
        for triangle in &patch.triangles {
            mesh.triangles.push(triangle.map(|at| first + at), Tag { part, line: finish.id.line });
        }
    }
}
