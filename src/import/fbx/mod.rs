//! FBX, binary and text, through ufbx.

mod materials;
mod unseen;

use super::Context;
use super::guard::{guarded, unreadable};
use super::model::{Model, Stored};
use crate::base::Affine;
use crate::base::diagnostic::{Diagnostic, Place, Result};
use crate::base::geometry::{Mat3, Vec3, linear_color, narrow};
use crate::base::limits;
use crate::files::source::Opened;
use crate::world::{BARE, Frame, PartKind, Placing, Tag, Up, Vertex};
use materials::Materials;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use ufbx::CoordinateAxis;
use unseen::Unseen;

/// Skeletons nest far deeper than anything else.
const DEEPEST_NODE: u32 = 256;

pub fn read(context: &mut Context, path: &Path, file: Opened) -> Result<Model> {
    let (bytes, progress) = (file.into_bytes(limits::FILE_BYTES)?, context.progress);
    refuse_cut_text(&bytes)?;
    let tell = |read: &ufbx::Progress| {
        progress(read.bytes_read as f64 / read.bytes_total.max(1) as f64);
        ufbx::ProgressResult::Continue
    };
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        evaluate_skinning: true,
        ignore_animation: true,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        node_depth_limit: DEEPEST_NODE,
        // The other ways to inherit a scale are not a product of matrices.
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        progress_cb: ufbx::ProgressCb::Ref(&tell),
        ..Default::default()
    };
    guarded("FBX", || {
        let scene = ufbx::load_memory(&bytes, options)
            .map_err(|error| unreadable("FBX", error.description.to_lowercase()))?;
        let mut builder = Builder {
            context,
            path: path.into(),
            materials: Materials::default(),
            meshes: HashMap::new(),
            posed: Vec::new(),
            unseen: Unseen::of(&scene),
        };
        let mut model = builder.model_of(&scene.root_node)?;
        for (name, stored) in builder.posed {
            place(&mut model, &stored, name, Affine::identity())?;
        }
        let mut lacking = unseen::lacking_features(&scene);
        lacking.extend(builder.materials.left_out);
        builder.context.warn_of_left_out(&lacking, path);
        let unseen = builder.unseen.in_words();
        if !unseen.is_empty() {
            let note = Diagnostic::note("left-out", format!("left out: {}", unseen.join(", ")));
            builder.context.say(note.at(Place::file(path)));
        }
        model.declared.frame = frame_of(&scene.settings);
        Ok(model)
    })
}

/// ufbx takes the end of a text file for the end of every block that is still open.
fn refuse_cut_text(bytes: &[u8]) -> Result<()> {
    let (mut depth, mut rest) = (0u64, bytes);
    while !bytes.starts_with(b"Kaydara FBX Binary")
        && let Some(at) = rest.iter().position(|byte| b"{}\";".contains(byte))
    {
        let after = &rest[at + 1..];
        let skipped = match rest[at] {
            b'"' => memchr::memchr(b'"', after).map_or(after.len(), |end| end + 1),
            b';' => memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len()),
            brace => {
                depth = if brace == b'{' { depth + 1 } else { depth.saturating_sub(1) };
                0
            }
        };
        rest = &after[skipped..];
    }
    if depth == 0 {
        Ok(())
    } else {
        Err(unreadable("FBX", "it ends inside a block, before its `}`"))
    }
}

fn frame_of(settings: &ufbx::SceneSettings) -> Frame {
    /// The format's own unit.
    const CENTIMETRE: f64 = 0.01;
    let up = match settings.axes.up {
        CoordinateAxis::PositiveX => Up::X,
        CoordinateAxis::NegativeX => Up::MinusX,
        CoordinateAxis::NegativeY => Up::MinusY,
        CoordinateAxis::PositiveZ => Up::Z,
        CoordinateAxis::NegativeZ => Up::MinusZ,
        CoordinateAxis::PositiveY | CoordinateAxis::Unknown => Up::Y,
    };
    let units = Some(crate::base::geometry::rounded(settings.unit_meters, 9))
        .filter(|units| (1e-9..=1e9).contains(units));
    Frame { units: units.unwrap_or(CENTIMETRE), up }
}

fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> Vec3 {
    Vec3::new(x, y, z)
}

fn affine(m: &ufbx::Matrix) -> Affine {
    Affine {
        linear: Mat3::new(m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22),
        offset: Vec3::new(m.m03, m.m13, m.m23),
    }
}

fn name_of(node: &ufbx::Node) -> Option<Arc<str>> {
    (!node.element.name.is_empty()).then(|| (*node.element.name).into())
}

fn place(model: &mut Model, part: &Stored, name: Option<Arc<str>>, at: Affine) -> Result<()> {
    model.place(Placing { name, ..part.placing(at) }, part.totals)
}

struct Builder<'a, 'b> {
    context: &'a mut Context<'b>,
    path: Arc<Path>,
    materials: Materials,
    /// Meshes are stored by their materials and sets of UVs too, since copies may differ in those.
    meshes: HashMap<(u32, Vec<u32>, Vec<usize>), Stored>,
    /// Meshes that their bones have already put in place.
    posed: Vec<(Option<Arc<str>>, Stored)>,
    unseen: Unseen,
}

impl Builder<'_, '_> {
    fn model_of(&mut self, node: &ufbx::Node) -> Result<Model> {
        let mut model = Model::new(self.path.clone());
        if let Some(mesh) = node.mesh.as_deref().filter(|_| !self.unseen.holds(node)) {
            let (stored, inner) = (self.mesh_of(node, mesh)?, affine(&node.geometry_to_node));
            if !mesh.skinned_is_local {
                self.posed.push((name_of(node), stored));
            } else if inner == Affine::identity() {
                model = Model::sharing(&stored);
            } else {
                place(&mut model, &stored, name_of(node), inner)?;
            }
        }
        for child in &node.children {
            let stored = self.model_of(child)?.store(self.context);
            if stored.totals.meshes > 0 {
                place(&mut model, &stored, name_of(child), affine(&child.node_to_parent))?;
            }
        }
        Ok(model)
    }

    fn mesh_of(&mut self, node: &ufbx::Node, mesh: &ufbx::Mesh) -> Result<Stored> {
        let sets = materials::uv_sets(node, mesh);
        let materials: Vec<u32> = (node.materials.iter())
            .map(|material| self.materials.id_of(self.context, &self.path, material, (mesh, &sets)))
            .collect();
        let key = (mesh.element.typed_id, materials.clone(), sets.clone());
        if let Some(stored) = self.meshes.get(&key) {
            return Ok(stored.clone());
        }
        self.context.spend(mesh.num_triangles as u64)?;
        let mut model = Model::new(self.path.clone());
        // Beside a texture, vertex colours are nearly always masks for a game's shader.
        let has_colors = mesh.vertex_color.exists
            && materials.iter().all(|&id| self.context.look_mut(id).texture.is_none());
        for corner in 0..mesh.num_indices {
            let [uv, second_uv] = [0, 1].map(|slot| {
                let uvs = &mesh.uv_sets.get(*sets.get(slot)?)?.vertex_uv;
                uvs.exists.then(|| [uvs[corner].x as f32, uvs[corner].y as f32])
            });
            model.mesh.add_vertex(&Vertex {
                uv,
                second_uv,
                normal: mesh
                    .skinned_normal
                    .exists
                    .then(|| narrow(vector(mesh.skinned_normal[corner]))),
                color: has_colors.then(|| mesh.vertex_color[corner]).map(|color| {
                    linear_color([color.x as f32, color.y as f32, color.z as f32, 1.0])
                }),
                position: vector(mesh.skinned_position[corner]),
            });
        }
        let (mut parts, mut corners) = (HashMap::new(), Vec::new());
        for (index, &face) in mesh.faces.iter().enumerate() {
            let slot = mesh.face_material.get(index).map_or(0, |&slot| slot as usize);
            let material =
                materials.get(slot).copied().unwrap_or(BARE[usize::from(!sets.is_empty())]);
            let part = *parts
                .entry(material)
                .or_insert_with(|| model.mesh.add_part(PartKind::Group(0), material, true, None));
            let count = ufbx::triangulate_face_vec(&mut corners, mesh, face) as usize;
            for &corners in corners.as_chunks().0.iter().take(count) {
                model.mesh.triangles.push(corners, Tag { part, line: 0 });
            }
        }
        let stored = model.store(self.context);
        self.meshes.insert(key, stored.clone());
        Ok(stored)
    }
}
