//! Turns the models of the outermost files into a world. The first sets its surroundings.

use super::{backdrop, light_kind, line_up, loader, scans};
use crate::base::Affine;
use crate::base::camera::Pose;
use crate::base::diagnostic::{Diagnostic, Place, Result};
use crate::base::number::position;
use crate::import::model::{Model, Stored, Surroundings};
use crate::import::{Context, Declared, images};
use crate::world::*;
use std::collections::BTreeSet;
use std::mem::take;
use std::sync::Arc;

pub fn world(context: &mut Context, mut models: Vec<Model>, imported_any: bool) -> Result<World> {
    let place = Place::file(&models[0].file);
    let (mut surroundings, mut cameras) =
        (take(&mut models[0].surroundings), take(&mut models[0].cameras));
    let sites = models.iter().map(|model| &model.surroundings.site);
    let placed = [&surroundings.site].into_iter().chain(sites).find(|site| site.position.is_some());
    surroundings.site =
        context.options.site.clone().or(placed.unwrap_or(&surroundings.site).clone());
    let mut files = Vec::new();
    for model in models {
        let (file, declared) = (model.file.clone(), model.declared);
        let stored = loader::store(context, model);
        check_not_empty(&stored).map_err(|error| error.at(Place::file(&file)))?;
        files.push((file, declared, stored));
    }
    let root = match &files[..] {
        [(.., only)] => only.clone(),
        several => {
            let mut all = Model::new(place.file.clone());
            for (file, _, stored) in several {
                let name = file.file_name().map(|name| name.to_string_lossy().into());
                let placing = stored.placing(stored.import.unwrap_or_else(Affine::identity));
                all.place(Placing { name, ..placing }, stored.totals)?;
            }
            cameras.clear();
            all.store(context)
        }
    };
    if let Some(texture) = context.options.texture.as_ref().filter(|_| root.totals.borrows_texture)
    {
        let image = context.image_file(texture, place.clone());
        context.look_mut(BARE[1]).texture = Some(Texture::repeating(image));
    }
    if !imported_any && (context.options.units.is_some() || context.options.up.is_some()) {
        let warning =
            Diagnostic::warning("unused-option", "--units and --up apply only to imported models");
        let advice = "for a text world, use --eye or `PLACE` it with a `SCALE`";
        context.say(warning.advise(advice).at(place));
    }
    let mut world = World {
        images: images::decode_images(context)?,
        meshes: take(&mut context.meshes),
        nodes: Vec::new(),
        materials: take(&mut context.materials),
        environment: settle(&surroundings, cameras, &root),
        imports: Vec::new(),
        idle_statements: take(&mut context.idle_statements),
    };
    let placing = Arc::new(root.placing(root.import.unwrap_or_else(Affine::identity)));
    let top = Node { placing, parent: None, solid: true, moves: false, bare: BARE };
    add_node(&mut world.nodes, top);
    let is_top = |&node: &u32| world.node(node).parent == (files.len() > 1).then_some(0);
    let count = world.nodes.len() as u32;
    let tops: Vec<u32> = (0..count).filter(is_top).chain([count]).collect();
    for ((_, declared, stored), nodes) in files.iter().zip(tops.windows(2)) {
        world.imports.extend(stored.import.map(|_| Import {
            nodes: nodes[0]..nodes[1],
            frame: context.options.frame(declared),
            shift: Affine::identity(),
            doubts_units: context.options.units.is_none() && !declared.knows_units,
            doubts_up: context.options.up.is_none() && !declared.knows_up,
        }));
    }
    let on_map =
        |((_, declared, _), nodes): (&(_, Declared, _), &[u32])| (nodes[0]..nodes[1], declared.map);
    let positions: Vec<_> = files.iter().zip(tops.windows(2)).map(on_map).collect();
    line_up::apply(&mut world, &positions).into_iter().for_each(|warning| context.say(warning));
    if world.count(|_| 1) == 0 {
        let error = Diagnostic::error("nothing-to-draw", "there is nothing left to draw");
        return Err(error
            .advise("a `DEMOLISH` or a `HIDE` takes all of it away")
            .at(Place::file(world.path())));
    }
    check_reach(&world)?;
    backdrop::mark(&mut world);
    mark_symbols(&mut world);
    world.environment.scans = scans::find(&world);
    world.environment.light_kind =
        surroundings.light_kind.unwrap_or_else(|| light_kind::suited_to(&world));
    world.environment.is_scan = light_kind::is_scanned(&world);
    let eye_height = surroundings.eye_height.unwrap_or(MODEL_EYE_HEIGHT);
    let is_place = |nodes| scans::is_place(&world, nodes, eye_height);
    if !surroundings.modelled && world.environment.scans.iter().any(is_place) {
        scans::keep_as_photographed(&mut world);
        let environment = &mut world.environment;
        (environment.is_scan, environment.eye_height) = (true, eye_height);
        if !surroundings.states_light {
            environment.light_kind = surroundings.light_kind.unwrap_or(LightKind::Simple);
            environment.lighting = Lighting::Default;
        }
    }
    Ok(world)
}

/// See `Look::is_symbolic`.
fn mark_symbols(world: &mut World) {
    let of_elements = world
        .nodes
        .iter()
        .filter(|node| node.placing.element.is_some())
        .filter_map(|node| node.content().mesh);
    for mesh in of_elements.collect::<BTreeSet<_>>() {
        for part in &world.meshes[mesh as usize].parts {
            let look = &mut world.materials[part.material as usize].look;
            look.is_symbolic = look.texture.is_none() && !BARE.contains(&part.material);
        }
    }
}

fn check_not_empty(file: &Stored) -> Result<()> {
    let advice = match file.import {
        _ if file.totals.meshes > 0 => return Ok(()),
        Some(_) => "export the model again, with its meshes or points",
        None => {
            "add three vertex lines of `x y z s t`, a shape such as `BOX 0 0 0 1 1 1`, or a `PLACE` for an object"
        }
    };
    Err(Diagnostic::error("nothing-to-draw", "there is nothing to draw").advise(advice))
}

fn settle(said: &Surroundings, cameras: Vec<Pose>, root: &Stored) -> Environment {
    let import = root.import.unwrap_or_else(Affine::identity);
    let imported =
        |pose: Pose| Pose::facing(import.point(pose.eye), import.linear * pose.forward());
    let usual_eye_height = if said.modelled { MODEL_EYE_HEIGHT } else { TEXT_EYE_HEIGHT };
    Environment {
        eye_height: said.eye_height.unwrap_or(usual_eye_height),
        start: said.start,
        cameras: cameras.into_iter().map(imported).collect(),
        is_modelled: said.modelled,
        faces_point_outward: said.modelled || root.import.is_none(),
        lighting: match said.ambient {
            _ if said.modelled => Lighting::Default,
            None if said.daylight.is_some() || said.sky.is_some() && root.totals.lights == 0 => {
                Lighting::Default
            }
            None if root.totals.lights == 0 => Lighting::None,
            ambient => Lighting::Own { ambient: ambient.unwrap_or_default() },
        },
        light_kind: LightKind::None,
        is_scan: false,
        scans: Vec::new(),
        is_baked: said.baked,
        sky: said.sky,
        site: said.site.clone(),
        daylight: said.daylight.or(said.modelled.then_some(SunAngles::USUAL)),
        // A GLB of version 1 says black for a model that has none.
        background: said.background.filter(|&color| !said.modelled || color != [0.0; 3]),
        fog: said.fog,
    }
}

fn add_node(nodes: &mut Vec<Node>, node: Node) {
    let index = nodes.len() as u32;
    nodes.push(node.clone());
    for placing in &node.content().children {
        let child = Node {
            placing: placing.clone(),
            parent: Some(index),
            solid: node.solid && placing.solid,
            moves: node.moves || placing.motion.is_some(),
            bare: placing.bare.unwrap_or(node.bare),
        };
        add_node(nodes, child);
    }
}

/// A scale can carry legal coordinates past the limit, and NaN would hide in the bounds.
fn check_reach(world: &World) -> Result<()> {
    for (index, node, transform) in world.placed_nodes() {
        let Some(mesh) = world.mesh_of(node) else { continue };
        // Less the padding of an extent, which is one step of f32.
        let bounds = transform.bounds(&mesh.extent.bounds().moved(mesh.origin));
        let corners =
            [bounds.min, bounds.max].map(|corner| corner * (1.0 - 4.0 * f64::from(f32::EPSILON)));
        if let Some(error) = corners.into_iter().find_map(|corner| position(corner.into()).err()) {
            let mut placed_by = world.placed_by(index).into_iter();
            let place = placed_by.next().unwrap_or_else(|| world.place(index, 0));
            let error = Diagnostic { placed_by: placed_by.collect(), ..error };
            return Err(error
                .advise("check the scale, or give a model its unit, as in `--units mm`")
                .at(place));
        }
    }
    Ok(())
}
