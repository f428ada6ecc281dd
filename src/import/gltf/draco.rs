//! Unpacks primitives that are compressed with Draco.

use super::data::{Accessors, Values, normalize, width};
use super::schema::{Draco, Primitive, damaged, item};
use crate::base::diagnostic::Result;
use crate::base::limits;
use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Unpacked {
    pub indices: Option<Vec<u32>>,
    pub attributes: BTreeMap<String, Values<'static>>,
}

/// `faces` is what the accessors declare, which has been counted against the limit.
pub fn unpack(
    accessors: &Accessors,
    primitive: &Primitive,
    packed: &Draco,
    faces: u64,
) -> Result<Unpacked> {
    // Encoders split and merge vertices, so the declared counts are only a guide.
    let most = (2 * faces + 1024).min(limits::PRIMITIVES);
    let room = DecodeLimits::default()
        .with_max_faces(most)
        .with_max_points(3 * most)
        .with_max_decoded_bytes(1024 * most);
    let mut mesh = draco_core::Mesh::new();
    (MeshDecoder::new().decode(
        &mut DecoderBuffer::new(accessors.views.get(packed.buffer_view)?).with_limits(room),
        &mut mesh,
    ))
    .map_err(|error| damaged(format!("Draco data cannot be unpacked: {error}")))?;

    let indices = Some(mesh.faces().iter().flatten().map(|point| point.0).collect());
    let mut unpacked = Unpacked { indices, ..Unpacked::default() };
    for (name, &id) in &packed.attributes {
        let Some(&accessor) = primitive.attributes.get(name) else { continue };
        let accessor = item(&accessors.root.accessors, accessor, "accessor")?;
        let attribute = mesh
            .attribute_by_unique_id(id)
            .ok_or_else(|| damaged(format!("Draco data has no attribute {id}")))?;
        let width = width(&accessor.r#type)?;
        let mut floats = attribute.read_f32s(mesh.num_points(), width);
        if accessor.normalized && attribute.data_type().is_integral() {
            floats.iter_mut().for_each(|value| {
                *value = normalize((*value).into(), accessor.component_type) as f32
            });
        }
        unpacked.attributes.insert(name.clone(), Values::from_floats(&floats, width));
    }
    Ok(unpacked)
}
