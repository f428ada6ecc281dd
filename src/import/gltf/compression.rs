//! Unpacks buffer views that are compressed with meshopt.

use super::schema::{Meshopt, damaged};
use crate::base::diagnostic::Result;
use meshopt::ffi;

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
