//! What an FBX holds that is not drawn: nodes that are not meant to be seen, and features that
//! worldwalk lacks.

use crate::base::diagnostic::{counts, those_that_apply};
use std::collections::{BTreeMap, HashSet};
use ufbx::{ElementType, Node, Scene};

/// How Unreal Engine's collision hulls are named.
const HULL_PREFIXES: [&str; 5] = ["UCX_", "UBX_", "UCP_", "USP_", "MCDCX_"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    Hidden,
    Hull,
    Coarse,
}

/// The nodes with meshes that are left out, by their ids.
pub struct Unseen(BTreeMap<u32, Reason>);

fn is_hull(node: &Node) -> bool {
    HULL_PREFIXES.iter().any(|prefix| node.element.name.starts_with(prefix))
}

/// The stem and the level of a name such as `Wall_LOD1`, which makes a LOD group in Unity.
fn named_level(node: &Node) -> Option<(&str, u32)> {
    let (stem, level) = node.element.name.rsplit_once("_LOD")?;
    Some((stem, level.parse().ok()?))
}

impl Unseen {
    pub fn of(scene: &Scene) -> Self {
        // A file of nothing but hulls is there to show them.
        let has_others = scene.nodes.iter().any(|node| node.mesh.is_some() && !is_hull(node));
        let (mut unseen, mut pending) = (BTreeMap::new(), vec![(&*scene.root_node, None)]);
        while let Some((node, reason)) = pending.pop() {
            let own_reason = reason.filter(|_| node.mesh.is_some());
            unseen.extend(own_reason.map(|reason| (node.element.typed_id, reason)));
            let levels = node.children.iter().filter_map(|child| named_level(child));
            let finest: HashSet<&str> =
                levels.filter(|&(_, level)| level == 0).map(|(stem, _)| stem).collect();
            let is_group = node.attrib_type == ElementType::LodGroup;
            let first = node.children.iter().position(|child| !child.is_scale_helper);
            for (index, child) in node.children.iter().enumerate() {
                let is_coarse = match named_level(child).filter(|(stem, _)| finest.contains(stem)) {
                    Some((_, level)) => level > 0,
                    None => is_group && Some(index) != first && !child.is_scale_helper,
                };
                let inheritance = child.element.props.find_prop("Visibility Inheritance");
                let inherits = inheritance.is_none_or(|it| it.value_int != 0);
                let own = [
                    (!child.visible, Reason::Hidden),
                    (has_others && is_hull(child), Reason::Hull),
                    (is_coarse, Reason::Coarse),
                ];
                let own = own.into_iter().find_map(|(holds, reason)| holds.then_some(reason));
                let inherited = reason.filter(|&reason| inherits || reason != Reason::Hidden);
                pending.push((child, inherited.or(own)));
            }
        }
        Self(unseen)
    }

    pub fn holds(&self, node: &Node) -> bool {
        self.0.contains_key(&node.element.typed_id)
    }

    pub fn in_words(&self) -> Vec<String> {
        let count = |wanted| self.0.values().filter(|&&reason| reason == wanted).count() as u64;
        counts([
            (count(Reason::Hidden), "hidden object"),
            (count(Reason::Hull), "collision hull"),
            (count(Reason::Coarse), "coarser level"),
        ])
    }
}

pub fn lacking_features(scene: &Scene) -> Vec<&'static str> {
    let has_curves = !scene.nurbs_curves.is_empty() || !scene.line_curves.is_empty();
    let has_edges = scene.meshes.iter().any(|it| it.num_line_faces + it.num_point_faces > 0);
    let has_layers = scene.textures.iter().any(|texture| texture.layers.len() > 1);
    those_that_apply(&[
        ("animation", !scene.anim_curves.is_empty()),
        ("blend shapes", !scene.blend_shapes.is_empty()),
        ("NURBS surfaces", !scene.nurbs_surfaces.is_empty()),
        ("curves", has_curves || has_edges),
        ("lights", !scene.lights.is_empty()),
        ("all but the first layer of a texture", has_layers),
    ])
}
