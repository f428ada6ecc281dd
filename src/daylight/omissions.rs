//! Names what a study leaves out, or cannot see light through.

use crate::base::diagnostic::{Diagnostic, counted, quoted};
use crate::scene::Scene;
use crate::world::Alpha;
use std::collections::BTreeMap;

pub fn of(scene: &Scene) -> Vec<Diagnostic> {
    let left_out = |what: &str| {
        Diagnostic::warning("not-counted", format!("{what} no shadow in these figures"))
    };
    let hidden = Diagnostic::note("not-counted", "what is hidden casts no shadow in these figures");
    [
        scene.has_cloud().then(|| left_out("a point cloud casts")),
        scene.world.spins().then(|| left_out("what spins casts")),
        (!scene.state.hidden.is_empty()).then_some(hidden),
        opaque_windows(scene),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// A window with no glass in it passes no light, which is seldom what its author meant.
fn opaque_windows(scene: &Scene) -> Option<Diagnostic> {
    let (world, mut has_glass) = (&scene.world, BTreeMap::<u32, bool>::new());
    let is_window = |&node: &u32| {
        world.node(node).placing.element.as_ref().is_some_and(|it| it.plain_class() == "IfcWindow")
    };
    for (instance, index) in
        scene.instances().iter().zip(0..).filter(|(it, _)| scene.is_whole(it.node))
    {
        if let Some(window) = world.ancestors(instance.node).find(is_window) {
            let is_glass =
                |part| world.look_in(world.node(instance.node), part).alpha == Alpha::Blend;
            *has_glass.entry(window).or_default() |= scene.mesh(index).parts.iter().any(is_glass);
        }
    }
    has_glass.retain(|_, has_glass| !*has_glass);
    let first =
        world.node(*has_glass.keys().next()?).placing.name.as_deref().unwrap_or("IfcWindow");
    let problem = format!(
        "no light passes {} with no transparent part, such as {}",
        counted(has_glass.len() as u64, "window"),
        quoted(first)
    );
    Some(
        Diagnostic::warning("opaque-window", problem)
            .advise("give the glass a transparent material, or open the hole with `--hide`"),
    )
}
