//! Names what a study leaves out, or cannot see light through.

use super::grid::{Footprint, Grid};
use crate::base::diagnostic::{Diagnostic, counted, quoted};
use crate::building::Building;
use crate::scene::Scene;
use crate::world::Alpha;
use std::collections::BTreeMap;

/// A room whose floor covers less than this share of its outline is only partly measured.
const MOST_OF_A_FLOOR: f64 = 0.5;
const MOST_NAMED: usize = 5;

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

/// Each footprint and grid comes with the index of its zone.
pub fn in_rooms(
    building: &Building,
    footprints: &[(usize, Option<Footprint>)],
    grids: &[(usize, Option<Grid>)],
) -> Vec<Diagnostic> {
    let named = |holds: &dyn Fn(Option<&Grid>, f64) -> bool| {
        let rooms = footprints.iter().zip(grids).filter(|((zone, footprint), (_, grid))| {
            let floored = footprint
                .as_ref()
                .zip(building.rooms()[*zone].area)
                .map(|(it, floor)| floor / it.area());
            holds(grid.as_ref(), floored.unwrap_or(1.0))
        });
        let mut names: Vec<_> =
            rooms.map(|((zone, _), _)| quoted(building.places().zones[*zone].label())).collect();
        if names.len() > MOST_NAMED {
            let more = format!("and {} more", names.len() - MOST_NAMED);
            names.splice(MOST_NAMED.., [more]);
        }
        (!names.is_empty()).then(|| names.join(", "))
    };
    let unmeasured = named(&|grid, _| grid.is_none()).map(|names| {
        Diagnostic::warning(
            "no-points",
            format!("there is no free floor, and so no figure, in {names}"),
        )
        .advise("a shaft has none, but otherwise the model may lack a slab")
    });
    let partial =
        named(&|grid, floored| grid.is_some() && floored < MOST_OF_A_FLOOR).map(|names| {
            Diagnostic::warning(
                "little-floor",
                format!("less than half has a floor, and only that is measured, in {names}"),
            )
        });
    let roofless = named(&|grid, _| grid.is_some_and(|grid| grid.is_open_to_sky)).map(|names| {
        Diagnostic::warning("no-roof", format!("the sky is open above {names}"))
            .advise("if there should be a roof, the figures are far too high")
    });
    [unmeasured, partial, roofless].into_iter().flatten().collect()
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
            .advise("give its glass a transparent material in the program that made it"),
    )
}
