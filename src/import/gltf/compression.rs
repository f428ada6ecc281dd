//! Unpacks Draco and meshopt data.

use super::damaged;
use super::data::{Accessors, Values, normalize, width};
use super::schema::{Draco, Meshopt, Primitive};
use crate::base::diagnostic::Result;
use crate::base::limits;
use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use meshopt::ffi;
use std::collections::BTreeMap;

pub fn meshopt(packed: &Meshopt, source: &[u8]) -> Result<Vec<u8>> {
    let (count, stride) = (packed.count, packed.byte_stride);
    let unusable = || damaged("a meshopt buffer view has an impossible mode, filter or stride");
    let decode = match packed.mode.as_str() {
        "ATTRIBUTES" if stride % 4 == 0 && (4..=256).contains(&stride) => {
            ffi::meshopt_decodeVertexBuffer
        }
        "TRIANGLES" if matches!(stride, 2 | 4) && count % 3 == 0 => ffi::meshopt_decodeIndexBuffer,
        "INDICES" if matches!(stride, 2 | 4) => ffi::meshopt_decodeIndexSequence,
        _ => return Err(unusable()),
    };
    let filter: Option<unsafe extern "C" fn(_, _, _)> = match (packed.filter.as_deref(), stride) {
        (None | Some("NONE"), _) => None,
        (Some("OCTAHEDRAL"), 4 | 8) => Some(ffi::meshopt_decodeFilterOct),
        (Some("QUATERNION"), 8) => Some(ffi::meshopt_decodeFilterQuat),
        (Some("COLOR"), 4 | 8) => Some(ffi::meshopt_decodeFilterColor),
        (Some("EXPONENTIAL"), 4..) => Some(ffi::meshopt_decodeFilterExp),
        _ => return Err(unusable()),
    };
    let mut words = vec![0u32; (count * stride).div_ceil(4)];
    // SAFETY: `words` is aligned and holds `count * stride` bytes, `source` is given with its own
    // length, and the strides above are those that each function asserts. The safe wrappers need
    // the stride at compile time.
    let status = unsafe {
        let status =
            decode(words.as_mut_ptr().cast(), count, stride, source.as_ptr(), source.len());
        if let (0, Some(filter)) = (status, filter) {
            filter(words.as_mut_ptr().cast(), count, stride);
        }
        status
    };
    match status {
        0 => Ok(bytemuck::cast_slice(&words)[..count * stride].to_vec()),
        _ => Err(damaged("meshopt data cannot be unpacked")),
    }
}

#[derive(Default)]
pub struct Unpacked {
    pub indices: Option<Vec<u32>>,
    pub attributes: BTreeMap<String, Values<'static>>,
}

/// `faces` is what the accessors declare, which has been counted against the limit.
pub fn draco(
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
        let accessor = super::item(&accessors.root.accessors, accessor, "accessor")?;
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
