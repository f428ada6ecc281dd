//! The stairs and ramps that a file declares.

use crate::base::geometry::Bounds;
use crate::scene::Scene;

const CLASSES: [&str; 4] = ["IfcStair", "IfcStairFlight", "IfcRamp", "IfcRampFlight"];

/// The box around each flight, from its foot to its top.
pub fn declared(scene: &Scene) -> Vec<Bounds> {
    let (world, mut flights) = (&scene.world, Vec::new());
    for instance in scene.instances() {
        if world.element(instance.node).is_some_and(|it| CLASSES.contains(&it.plain_class())) {
            flights.push(instance.bounds(world));
        }
        for flight in &world.meshes[instance.mesh as usize].flights {
            let lanes = Bounds::around(flight.lanes.iter().flatten().copied());
            flights.push(world.at_rest(instance.node).bounds(&lanes));
        }
    }
    flights
}
