//! Compares what is said about two entries: their names, attributes, properties, materials and colours.

use super::catalog::Catalog;
use super::entry::Entry;
use crate::base::geometry::linear_to_srgb;
use crate::world::{Properties, Property};
use rustc_hash::FxHashSet;
use serde_json::Value;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

/// Two numbers are the same if they differ by less than this share, or than the amount after it in SI units.
const SAME_SHARE: f64 = 1e-6;
const SAME_AMOUNT: f64 = 1e-9;

/// One thing that is said differently. Each side is in words, or `None` if it is not said there.
pub struct Difference {
    pub name: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

/// By the name of a set, which is empty for attributes, and then by their own names.
type Statements<'a> = BTreeMap<(&'a str, Cow<'a, str>), Cow<'a, Property>>;

pub fn between([old, new]: [(&Catalog, &Entry); 2]) -> Vec<Difference> {
    let are_described = old.1.properties.is_some() && new.1.properties.is_some();
    let [before, after] =
        [old, new].map(|(catalog, entry)| statements(catalog, entry, are_described));
    let added = after.keys().filter(|key| !before.contains_key(key));
    let differing = before.keys().chain(added).filter_map(|key @ (set, name)| {
        let [old, new] = [&before, &after].map(|all| all.get(key).filter(|it| !it.value.is_null()));
        let is_same = match (old, new) {
            (Some(old), Some(new)) => are_equal(
                &old.value,
                &new.value,
                [old, new].map(|it| it.unit.as_ref().map_or(1.0, |unit| unit.in_si)),
            ),
            (old, new) => old.is_none() && new.is_none(),
        };
        let name = || if set.is_empty() { name.to_string() } else { format!("{set}.{name}") };
        (!is_same).then(|| Difference {
            name: name(),
            old: old.map(|it| it.in_words()),
            new: new.map(|it| it.in_words()),
        })
    });
    let mut differences: Vec<_> = differing.collect();
    let [old, new] = [old, new].map(|(catalog, entry)| finishes(catalog, entry));
    if old != new && !old.is_empty() && !new.is_empty() {
        let words =
            |own: &FxHashSet<Finish>, other| own.difference(other).min().map(Finish::in_words);
        differences.push(Difference {
            name: "finish".into(),
            old: words(&old, &new),
            new: words(&new, &old),
        });
    }
    differences
}

fn statements<'a>(catalog: &'a Catalog, entry: &'a Entry, is_described: bool) -> Statements<'a> {
    let mut all = Statements::new();
    let world = catalog.world();
    let mut state = |name: &'static str, value: Option<&str>| {
        all.insert(("", name.into()), Cow::Owned(Property::plain(name, value)));
    };
    state("class", Some(entry.element(world).map_or(&entry.class, |it| it.plain_class())));
    let Some(properties) = entry.properties.as_deref().filter(|_| is_described) else {
        state("Name", entry.name.as_deref());
        return all;
    };
    let mut own = |set: &'a str, properties: &'a [Property]| {
        all.extend(properties.iter().map(|it| ((set, it.name.as_str().into()), Cow::Borrowed(it))))
    };
    own("", &properties.attributes);
    properties.of_type.iter().for_each(|of_type| own("type", &of_type.attributes));
    properties.inherited_sets().for_each(|set| own(&set.name, &set.properties));
    add_materials(properties, &mut all);
    all
}

/// Layers go by their order, since one material may make several.
fn add_materials<'a>(properties: &'a Properties, all: &mut Statements<'a>) {
    let materials = properties.inherited_materials().into_iter().flat_map(|it| &it.properties);
    for (material, number) in materials.zip(1..) {
        let name = Property::plain("", material.name.as_str());
        all.insert(("", format!("material {number}").into()), Cow::Owned(name));
        all.insert(("", format!("thickness of layer {number}").into()), Cow::Borrowed(material));
    }
}

/// `scales` turn each side's numbers into SI units.
fn are_equal(old: &Value, new: &Value, scales: [f64; 2]) -> bool {
    match (old, new) {
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len()
                && old.iter().zip(new).all(|(old, new)| are_equal(old, new, scales))
        }
        (Value::Object(old), Value::Object(new)) => {
            old.len() == new.len()
                && old
                    .iter()
                    .all(|(name, old)| new.get(name).is_some_and(|new| are_equal(old, new, scales)))
        }
        _ if let Some((old, new)) = old.as_f64().zip(new.as_f64()) => {
            let (old, new) = (old * scales[0], new * scales[1]);
            (old - new).abs() <= SAME_AMOUNT + SAME_SHARE * old.abs().max(new.abs())
        }
        _ => old == new,
    }
}

/// What some faces look like, and whether they stop the walker.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Finish<'a> {
    color: [u8; 4],
    texture: Option<&'a str>,
    glows: bool,
    is_solid: bool,
}

impl Finish<'_> {
    fn in_words(&self) -> String {
        let [r, g, b, alpha] = self.color;
        let words = [
            Some(format!("#{r:02x}{g:02x}{b:02x}")),
            (alpha < u8::MAX).then(|| format!("{:.0}% opaque", f32::from(alpha) / 2.55)),
            self.texture.map(String::from),
            self.glows.then(|| "glowing".into()),
            (!self.is_solid).then(|| "not solid".into()),
        ];
        words.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

fn finishes<'a>(catalog: &'a Catalog, entry: &Entry) -> FxHashSet<Finish<'a>> {
    let (world, mut found) = (catalog.world(), FxHashSet::default());
    let node = world.node(entry.selection.node);
    let Some(mesh) = world.mesh_of(node) else { return found };
    let mut last = None;
    for (kind, index) in
        entry.runs.iter().flat_map(|(kind, run)| run.clone().map(move |at| (kind, at)))
    {
        let ([vertex, ..], tag) = kind.primitive(mesh, index);
        // A scan has a colour at every vertex, and those are no finish.
        let painted = if mesh.part(tag).kind.is_modelled() { [1.0; 4] } else { mesh.color(vertex) };
        if last.replace((tag.part, painted)) == Some((tag.part, painted)) {
            continue;
        }
        let look = world.look_in(node, mesh.part(tag));
        let [r, g, b, alpha] = std::array::from_fn(|at| look.color[at] * painted[at]);
        let image = look.texture.and_then(|it| world.images[it.image as usize].name.as_deref());
        found.insert(Finish {
            color: [linear_to_srgb(r), linear_to_srgb(g), linear_to_srgb(b), alpha]
                .map(|it| (255.0 * it + 0.37) as u8),
            // Two versions of a model are often kept in two folders.
            texture: image.and_then(|name| Path::new(name).file_name()?.to_str()),
            glows: look.glow != [0.0; 3],
            is_solid: node.solid && mesh.part(tag).solid,
        });
    }
    found
}
