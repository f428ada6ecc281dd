//! IFC buildings. ifc-lite makes the triangles, and this keeps them in storeys and named elements.

mod archive;
mod audit;
mod bodies;
mod damage;
mod edits;
mod faults;
mod glazing;
mod ground_floor;
mod lower;
mod map;
mod meshing;
mod properties;
mod records;
mod shapes;
mod site;
mod structure;
mod values;

use super::described::Described;
use super::guard::guarded;
use super::model::Model;
use super::{Context, Declared};
use crate::base::Affine;
use crate::base::diagnostic::{Diagnostic, Place, Result};
use crate::base::geometry::{Mat3, Vec3, linear_color, narrow, widen};
use crate::base::limits;
use crate::files::source::Opened;
use crate::world::{Element, Frame, PartKind, Placing, Tag, Up, Vertex};
use ifc_lite_core::IfcType;
use ifc_lite_processing::{MeshData, ProductGeometryAudit};
use records::Records;
use rustc_hash::{FxHashMap, FxHashSet};
use shapes::Shapes;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;
use structure::Structure;

/// In a building, what can be seen through is glass.
const GLASS_ROUGHNESS: f32 = 0.02;

/// Linear. It is the grey of a screed.
const FLOOR_COLOR: [f32; 4] = [0.45, 0.44, 0.42, 1.0];

/// These are often set into a slab or a wall with no hole cut, and flush with its face.
const INLAID: [&str; 4] = ["IfcBeam", "IfcColumn", "IfcCovering", "IfcMember"];

pub fn read_zipped(context: &mut Context, path: &Path, file: Opened) -> Result<Model> {
    read(context, path, guarded("ZIP", || archive::unpack(file))?)
}

pub fn read(context: &mut Context, path: &Path, file: Opened) -> Result<Model> {
    let bytes = file.into_text().into_bytes(limits::IFC_BYTES)?;
    damage::check_ends(&bytes)?;
    guarded("IFC", || {
        let mut records = Records::index(bytes);
        let mut shapes = Shapes::new(&records);
        let bodies = bodies::choose(&records, &mut shapes);
        let (edits, to_lower) = shapes.finish();
        // With its project or its units lost, a file is read in metres, which is only a guess.
        let project = records.of_class(IfcType::IfcProject).next();
        let knows_units =
            project.is_some_and(|id| faults::Search::new(&records).fault_under(id).is_none());
        records.apply(edits);
        lower::rewrite(&mut records, &to_lower);
        let receipts = ProductGeometryAudit::default();
        let meanwhile = || (Structure::read(&records), damage::warnings(&records, path));
        let (result, (mut structure, mut warnings)) =
            meshing::mesh(&records, &bodies, &receipts, context.progress, meanwhile)?;
        warnings.extend(audit::warnings(&records, &bodies, &result.meshes, &receipts, path));
        warnings.into_iter().for_each(|warning| context.say(warning));
        let mut tree = Branch::default();
        let seen: FxHashSet<u32> =
            bodies.iter().filter(|body| !body.is_void).map(|body| body.product).collect();
        let meshes: Vec<_> =
            result.meshes.iter().filter(|it| seen.contains(&it.express_id)).collect();
        for &mesh in &meshes {
            let way = structure.holders(mesh.express_id).into_iter().chain([mesh.express_id]);
            way.fold(&mut tree, |branch, id| branch.inner.entry(id).or_default()).meshes.push(mesh);
        }
        let axes = [Vec3::unit_x(), Vec3::unit_y(), Vec3::unit_z()];
        let [x, y, z] = axes.map(|axis| result.frame.rotate_out_of_frame(axis.into()).into());
        let site = Affine {
            linear: Mat3::from_cols(x, y, z),
            offset: result.frame.to_world([0.0; 3]).into(),
        };
        let units =
            result.metadata.length_unit_scale.filter(|units| units.is_normal() && *units > 0.0);
        let frame = Frame { units: units.unwrap_or(1.0), up: Up::Z };
        let elevations =
            structure.elevations(records.of_class(IfcType::IfcBuildingStorey), frame.units);
        let mut builder = Builder {
            context,
            path: path.into(),
            structure,
            site,
            units: frame.units,
            elevations,
            styled: glazing::styled_items(&records),
            materials: HashMap::new(),
        };
        let (mut model, _) = builder.model_of(&tree, true)?;
        builder.add_floor(&mut model, &ground_floor::missing(&meshes))?;
        let map =
            result.metadata.georeferencing.as_ref().and_then(|it| map::position(it, frame.units));
        model.surroundings.site = site::read(&records, map.as_ref());
        model.declared =
            Declared { frame, knows_units, knows_up: true, read_in: frame.units.recip(), map };
        Ok(model)
    })
}

pub fn describe(file: Opened, is_zipped: bool) -> Result<Described> {
    let file = if is_zipped { guarded("ZIP", || archive::unpack(file))? } else { file };
    let bytes = file.into_text().into_bytes(limits::IFC_BYTES)?;
    guarded("IFC", || Ok(properties::read(&Records::index(bytes))))
}

/// An element's own shapes, and the elements in it by their numbers.
#[derive(Default)]
struct Branch<'a> {
    meshes: Vec<&'a MeshData>,
    inner: BTreeMap<u32, Branch<'a>>,
}

struct Builder<'a, 'b> {
    context: &'a mut Context<'b>,
    path: Arc<Path>,
    structure: Structure<'a>,
    /// From the coordinates of the shapes to the file's, in metres.
    site: Affine,
    /// The metres in one of the file's units.
    units: f64,
    elevations: FxHashMap<u32, f64>,
    styled: FxHashSet<u32>,
    materials: HashMap<(Option<String>, [u32; 4], bool), u32>,
}

impl Builder<'_, '_> {
    /// Also returns the triangles around it, if it is a zone.
    fn model_of(
        &mut self,
        branch: &Branch,
        is_outermost: bool,
    ) -> Result<(Model, Vec<[[f32; 3]; 3]>)> {
        let (mut model, mut shell) = (Model::new(self.path.clone()), Vec::new());
        for mesh in &glazing::told_apart(&branch.meshes, &self.styled) {
            let at = |index: usize| {
                let position =
                    mesh.positions.as_chunks().0.get(index).copied().unwrap_or([f32::NAN; 3]);
                Vec3::from(mesh.origin) + widen(position)
            };
            if mesh.ifc_type == "IfcSpace" {
                let corners = |corners: &[u32; 3]| corners.map(|index| narrow(at(index as usize)));
                shell.extend(mesh.indices.as_chunks().0.iter().map(corners));
                continue;
            }
            self.context.spend(mesh.indices.len() as u64 / 3)?;
            let mut indices = mesh.indices.clone();
            model.add_used_vertices(&mut indices, mesh.positions.len() / 3, |index| {
                Ok(Vertex {
                    normal: mesh.normals.as_chunks().0.get(index).copied(),
                    ..Vertex::at(at(index))
                })
            })?;
            let part = model.mesh.add_part(PartKind::Group(0), self.material_of(mesh), true, None);
            for &corners in indices.as_chunks().0 {
                model.mesh.triangles.push(corners, Tag { part, line: 0 });
            }
        }
        for (&id, inner) in &branch.inner {
            let (inner, shell) = self.model_of(inner, false)?;
            let (stored, product) = (inner.store(self.context), self.structure.product(id));
            let mut placing: Placing =
                stored.placing(if is_outermost { self.site } else { Affine::identity() });
            if let Some(structure::Product { class, global_id, name, number }) = product {
                placing.name = Some(name.as_deref().unwrap_or(&class).into());
                let elevation = self.elevations.get(&id).map(|z| z - self.site.offset.z);
                let to_node = self.site.inverse().filter(|_| class.starts_with("IfcDoor"));
                let swing = to_node.and_then(|it| self.structure.swing(id, self.units, it.linear));
                let is_roofing = self.structure.is_roofing(id, &class);
                placing.element = Some(Box::new(Element {
                    class,
                    global_id,
                    is_roofing,
                    number,
                    elevation,
                    shell,
                    swing,
                }));
            }
            model.place(placing, stored.totals)?;
        }
        Ok((model, shell))
    }

    fn add_floor(&mut self, model: &mut Model, triangles: &[[Vec3; 3]]) -> Result<()> {
        if triangles.is_empty() {
            return Ok(());
        }
        self.context.spend(triangles.len() as u64)?;
        let name = Some(Arc::from(ground_floor::NAME));
        let material = self.context.add_plain_material(name.clone(), FLOOR_COLOR, None, false);
        let part = model.mesh.add_part(PartKind::Group(0), material, true, name);
        for corners in triangles {
            let corners = corners.map(|at| model.mesh.add_vertex(&Vertex::at(self.site.point(at))));
            model.mesh.triangles.push(corners, Tag { part, line: 0 });
        }
        let note = Diagnostic::note(
            "added-floor",
            "the lowest rooms have no slab, so a floor was laid under them",
        );
        let advice = format!("`--hide \"{}\"` takes it away", ground_floor::NAME);
        self.context.say(note.advise(advice).at(Place::file(&self.path)));
        Ok(())
    }

    fn material_of(&mut self, mesh: &MeshData) -> u32 {
        let is_inlaid = INLAID.iter().any(|class| mesh.ifc_type.starts_with(class));
        let key = (mesh.material_name.clone(), mesh.color.map(f32::to_bits), is_inlaid);
        *self.materials.entry(key).or_insert_with(|| {
            let color = linear_color(mesh.color.map(|channel| channel.clamp(0.0, 1.0)));
            let name = mesh.material_name.as_deref().map(Arc::from);
            let id = self.context.add_plain_material(name, color, None, false);
            self.context.look_mut(id).wins_ties = is_inlaid;
            if color[3] < 1.0 {
                self.context.look_mut(id).roughness = GLASS_ROUGHNESS;
            }
            id
        })
    }
}
