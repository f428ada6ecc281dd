//! The container: glTF's lists, and the one buffer behind them.

use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

const VERTEX_DATA: u32 = 34962;
const INDEX_DATA: u32 = 34963;

#[derive(Default)]
pub struct Document {
    /// Entries are kept as JSON text, which is a tenth of the size of a `Value`.
    lists: BTreeMap<&'static str, Vec<Box<RawValue>>>,
    binary: Vec<u8>,
    pub extensions_used: BTreeSet<&'static str>,
    pub extensions_required: BTreeSet<&'static str>,
}

fn raw(value: &impl serde::Serialize) -> Box<RawValue> {
    to_raw_value(value).expect("every key is a string")
}

impl Document {
    /// Adds an entry to a list, and returns the entry's index.
    pub fn push(&mut self, list: &'static str, value: Value) -> usize {
        let list = self.lists.entry(list).or_default();
        list.push(raw(&value));
        list.len() - 1
    }

    pub fn view(&mut self, bytes: impl IntoIterator<Item = u8>, mut view: Value) -> usize {
        let start = self.binary.len();
        self.binary.extend(bytes);
        (view["buffer"], view["byteOffset"], view["byteLength"]) =
            (0.into(), start.into(), (self.binary.len() - start).into());
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn floats<T: Copy, const N: usize>(
        &mut self,
        vertices: &[T],
        value: impl Fn(T) -> [f32; N],
        mut accessor: Value,
    ) -> Value {
        let bytes = vertices.iter().flat_map(|&vertex| value(vertex)).flat_map(f32::to_le_bytes);
        accessor["bufferView"] = self.view(bytes, json!({"target": VERTEX_DATA})).into();
        (accessor["componentType"], accessor["count"], accessor["type"]) =
            (5126.into(), vertices.len().into(), format!("VEC{N}").into());
        self.push("accessors", accessor).into()
    }

    pub fn indices(&mut self, indices: &[u32]) -> Value {
        let bytes = indices.iter().flat_map(|index| index.to_le_bytes());
        let view = self.view(bytes, json!({"target": INDEX_DATA}));
        let accessor = json!({"bufferView": view, "componentType": 5125, "count": indices.len(), "type": "SCALAR"});
        self.push("accessors", accessor).into()
    }

    /// `others` are the root's members that are not lists.
    pub fn write(
        mut self,
        others: &[(&'static str, Value)],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        self.push("buffers", json!({"byteLength": self.binary.len()}));
        let mut root: BTreeMap<_, _> =
            self.lists.into_iter().map(|(name, list)| (name, raw(&list))).collect();
        root.extend(others.iter().map(|(name, value)| (*name, raw(value))));
        let extensions = [
            ("extensionsUsed", self.extensions_used),
            ("extensionsRequired", self.extensions_required),
        ];
        let named = extensions.iter().filter(|(_, names)| !names.is_empty());
        root.extend(named.map(|(key, names)| (*key, raw(names))));

        let mut text = serde_json::to_vec(&root)?;
        text.resize(text.len().next_multiple_of(4), b' ');
        let length = |bytes: usize| {
            u32::try_from(bytes)
                .map(u32::to_le_bytes)
                .map_err(|_| io::Error::other("a GLB cannot hold more than 4 GiB"))
        };
        out.write_all(
            &[*b"glTF", 2u32.to_le_bytes(), length(28 + text.len() + self.binary.len())?].concat(),
        )?;
        for (kind, chunk) in [(b"JSON", &text), (b"BIN\0", &self.binary)] {
            out.write_all(&[length(chunk.len())?, *kind].concat())?;
            out.write_all(chunk)?;
        }
        Ok(())
    }
}
