//! Buffers, views and the one checked reader of accessors.

use super::compression;
use super::schema::{Root, SparseList, damaged, item};
use crate::base::diagnostic::{Result, at_most, quoted};
use crate::base::limits;
use crate::files::source::split_scheme;
use crate::import::Context;
use base64::Engine;
use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

pub const FLOAT: u32 = 5126;

/// What a `uri` holds or names.
pub enum Resource {
    Inline(Vec<u8>),
    File(PathBuf),
}

pub fn resource(context: &mut Context, model: &Path, uri: &str) -> Result<Resource> {
    if let Some(data) = uri.strip_prefix("data:") {
        let decoded = data.split_once(";base64,").and_then(|(_, text)| {
            base64::engine::general_purpose::STANDARD_NO_PAD.decode(text.trim_end_matches('=')).ok()
        });
        return decoded
            .map(Resource::Inline)
            .ok_or_else(|| damaged("a `data:` URI is not valid base64"));
    }
    context.model_file(model, file_name(uri)).map(Resource::File)
}

/// A whole URI is unescaped when it is looked up, and that must happen only once.
fn file_name(uri: &str) -> Cow<'_, [u8]> {
    match split_scheme(uri.as_bytes()) {
        Some(_) => uri.as_bytes().into(),
        None => percent_encoding::percent_decode_str(uri).into(),
    }
}

pub fn protect_named_files(context: &mut Context, model: &Path, root: &Root) {
    let images = root.images.iter().flat_map(|image| &image.uri);
    let buffers = root.buffers.iter().flat_map(|buffer| &buffer.uri);
    for uri in images.chain(buffers).filter(|uri| !uri.starts_with("data:")) {
        context.protect(model, file_name(uri));
    }
}

/// Typed elements in memory, whose bounds have been checked.
pub struct Values<'a> {
    bytes: Cow<'a, [u8]>,
    stride: usize,
    component: u32,
    normalized: bool,
    pub width: usize,
    pub count: usize,
}

fn component_bytes(component: u32) -> Result<usize> {
    match component {
        5120 | 5121 => Ok(1),
        5122 | 5123 => Ok(2),
        5125 | FLOAT => Ok(4),
        _ => Err(damaged(format!("{component} is not a component type"))),
    }
}

/// A normalised integer as the fraction that it stands for.
pub fn normalize(value: f64, component: u32) -> f64 {
    let full = match component {
        5120 => 127.0,
        5121 => 255.0,
        5122 => 32_767.0,
        5123 => 65_535.0,
        _ => return value,
    };
    (value / full).max(-1.0)
}

impl<'a> Values<'a> {
    fn new(
        view: &'a [u8],
        offset: usize,
        stride: usize,
        component: u32,
        width: usize,
        count: usize,
    ) -> Result<Self> {
        let size = component_bytes(component)? * width;
        let stride = if stride == 0 { size } else { stride };
        let length =
            count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = slice(view, offset, length).filter(|_| stride >= size);
        let bytes = bytes.ok_or_else(|| {
            damaged(format!("an accessor's count of {count} does not fit in its buffer view"))
        })?;
        Ok(Self { bytes: bytes.into(), stride, component, normalized: false, width, count })
    }

    pub fn from_floats(floats: &[f32], width: usize) -> Self {
        let bytes = floats.iter().flat_map(|float| float.to_le_bytes()).collect();
        let (stride, count) = (4 * width, floats.len() / width);
        Self { bytes, stride, component: FLOAT, normalized: false, width, count }
    }

    /// Components that the element lacks are 1, which is right for alpha.
    #[inline]
    pub fn get<const N: usize>(&self, index: usize) -> [f64; N] {
        let bytes = &self.bytes[index * self.stride..];
        std::array::from_fn(|at| {
            let value: f64 = match self.component {
                _ if at >= self.width => return 1.0,
                FLOAT => return f32::from_le_bytes(bytes.as_chunks().0[at]).into(),
                5120 => bytes[at].cast_signed().into(),
                5121 => bytes[at].into(),
                5122 => i16::from_le_bytes(bytes.as_chunks().0[at]).into(),
                5123 => u16::from_le_bytes(bytes.as_chunks().0[at]).into(),
                _ => u32::from_le_bytes(bytes.as_chunks().0[at]).into(),
            };
            if self.normalized { normalize(value, self.component) } else { value }
        })
    }

    fn element(&self, index: usize, size: usize) -> &[u8] {
        &self.bytes[index * self.stride..][..size]
    }
}

pub fn slice(bytes: &[u8], offset: usize, length: usize) -> Option<&[u8]> {
    bytes.get(offset..)?.get(..length)
}

/// The bytes of every buffer view, decompressed.
pub struct Views<'a>(Vec<Cow<'a, [u8]>>);

/// Loads the buffers that views read. A compressed view's fallback is not among them.
pub fn buffers<'a>(
    context: &mut Context,
    path: &Path,
    root: &Root,
    embedded: &'a [u8],
) -> Result<Vec<Cow<'a, [u8]>>> {
    let mut needed = vec![false; root.buffers.len()];
    for view in &root.buffer_views {
        let buffer = view.extensions.meshopt.as_ref().map_or(view.buffer, |packed| packed.buffer);
        item(&root.buffers, buffer, "buffer")?;
        needed[buffer] = true;
    }
    let mut room = limits::FILE_BYTES;
    let load = |(buffer, needed): (&super::schema::Buffer, bool)| {
        let Some(uri) = buffer.uri.as_ref().filter(|_| needed) else { return Ok(embedded.into()) };
        let bytes = match resource(context, path, uri)? {
            Resource::Inline(bytes) => bytes,
            Resource::File(file) => context.sources.open(&file)?.into_bytes(room)?,
        };
        room = room.saturating_sub(bytes.len() as u64);
        Ok(bytes.into())
    };
    root.buffers.iter().zip(needed).map(load).collect()
}

impl<'a> Views<'a> {
    pub fn new(root: &Root, buffers: &'a [Cow<[u8]>]) -> Result<Self> {
        let part = |buffer: usize, offset, length| {
            slice(&buffers[buffer], offset, length)
                .ok_or_else(|| damaged(format!("buffer {buffer} is cut short")))
        };
        let packed = root.buffer_views.iter().flat_map(|view| &view.extensions.meshopt);
        let bytes: f64 = packed.map(|it| it.count as f64 * it.byte_stride as f64).sum();
        let problem = "the compressed meshes are too large";
        at_most(bytes as u64, limits::FILE_BYTES, problem, indicatif::HumanBytes)?;
        let views = root.buffer_views.iter().map(|view| match &view.extensions.meshopt {
            None => part(view.buffer, view.byte_offset, view.byte_length).map(Cow::Borrowed),
            Some(packed) => compression::meshopt(
                packed,
                part(packed.buffer, packed.byte_offset, packed.byte_length)?,
            )
            .map(Cow::Owned),
        });
        views.collect::<Result<_>>().map(Self)
    }

    pub fn get(&self, view: usize) -> Result<&[u8]> {
        item(&self.0, view, "buffer view").map(|bytes| &**bytes)
    }
}

pub struct Accessors<'a> {
    pub root: &'a Root,
    pub views: &'a Views<'a>,
    read: Vec<OnceCell<Result<Values<'a>>>>,
}

impl<'a> Accessors<'a> {
    pub fn new(root: &'a Root, views: &'a Views) -> Self {
        Self { root, views, read: root.accessors.iter().map(|_| OnceCell::new()).collect() }
    }

    pub fn get(&self, index: usize) -> Result<&Values<'a>> {
        item(&self.read, index, "accessor")?
            .get_or_init(|| self.read_values(index))
            .as_ref()
            .map_err(Clone::clone)
    }

    fn read_values(&self, index: usize) -> Result<Values<'a>> {
        let accessor = &self.root.accessors[index];
        let (component, count, width) =
            (accessor.component_type, accessor.count, width(&accessor.r#type)?);
        let size = component_bytes(component)? * width;
        // With no view it is all zeros, or nearly. No real file has more such vertices than bytes.
        let most_zeros = || 65_536 + self.views.0.iter().map(|it| it.len()).max().unwrap_or(0);
        let mut values = match accessor.buffer_view {
            Some(view) => {
                let (bytes, stride) =
                    (self.views.get(view)?, self.root.buffer_views[view].byte_stride);
                Values::new(bytes, accessor.byte_offset, stride, component, width, count)?
            }
            None if count <= most_zeros() => {
                let bytes = vec![0; size].into();
                Values { bytes, stride: 0, component, normalized: false, width, count }
            }
            None => {
                return Err(damaged(format!(
                    "accessor {index} has a count of {count} and no data"
                )));
            }
        };
        if let Some(sparse) = &accessor.sparse {
            let list = |list: &SparseList, component, width| {
                let bytes = self.views.get(list.buffer_view)?;
                Values::new(bytes, list.byte_offset, 0, component, width, sparse.count)
            };
            let places = list(&sparse.indices, sparse.indices.component_type, 1)?;
            let changes = list(&sparse.values, component, width)?;
            let mut dense: Vec<u8> =
                (0..count).flat_map(|at| values.element(at, size)).copied().collect();
            for change in 0..sparse.count {
                let [place] = places.get(change);
                let slot = dense.chunks_exact_mut(size).nth(place as usize);
                slot.ok_or_else(|| crate::import::model::index_out_of_range(place, count))?
                    .copy_from_slice(changes.element(change, size));
            }
            (values.bytes, values.stride) = (dense.into(), size);
        }
        Ok(Values { normalized: accessor.normalized, ..values })
    }
}

pub fn width(kind: &str) -> Result<usize> {
    match kind {
        "SCALAR" => Ok(1),
        "VEC2" => Ok(2),
        "VEC3" => Ok(3),
        "VEC4" => Ok(4),
        "MAT4" => Ok(16),
        _ => Err(damaged(format!("an accessor has the type {}", quoted(kind)))),
    }
}
