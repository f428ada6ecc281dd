//! Turns the model of the outermost file into a world.

use crate::base::camera::Pose;
use crate::base::diagnostic::{Diagnostic, Place, Result};
use crate::base::geometry::{Bounds, linear_part, transform_point};
use crate::base::limits;
use crate::import::model::{self, BARE, Model};
use crate::import::{Context, images};
use crate::world::{Alpha, Texture, World};

pub fn world(context: &mut Context, root: Model, imported_any: bool) -> Result<World> {
    if root.totals().primitives == 0 {
        return Err(Diagnostic::error("nothing-to-draw", "there is nothing to draw").advise(match root.import {
                Some(_) => "export the model again, with its meshes",
                None => "add three vertex lines of `x y z s t`, a shape such as `BOX 0 0 0 1 1 1`, or a `PLACE` for an object",
            }));
    }
    if let Some(texture) =
        context.options.texture.as_ref().filter(|_| root.totals().borrows_texture)
    {
        let image = context.image_file(texture, Place::file(&root.file));
        context.materials[BARE[1] as usize].texture = Some(Texture::repeating(image));
    }
    if !imported_any && (context.options.units.is_some() || context.options.up.is_some()) {
        let warning =
            Diagnostic::warning("unused-option", "--units and --up apply only to imported models");
        context.say(
            warning
                .advise("for a text world, use --eye or `PLACE` it with a `SCALE`")
                .at(Place::file(&root.file)),
        );
    }
    let (images, alphas): (Vec<_>, Vec<_>) =
        images::decode_all(std::mem::take(&mut context.images), &mut context.report)?
            .into_iter()
            .unzip();
    for &id in &context.alpha_from_image {
        let material = &mut context.materials[id as usize];
        if let (Alpha::Opaque, Some(texture)) = (material.alpha, material.texture) {
            material.alpha = alphas[texture.image as usize];
        }
    }

    let import = root.import;
    let camera = |pose: &Pose| {
        import.map(|import| {
            Pose::facing(transform_point(&import, pose.eye), linear_part(&import) * pose.forward())
        })
    };
    let mut world = World {
        pieces: Vec::new(),
        parts: Vec::new(),
        placements: Vec::new(),
        materials: std::mem::take(&mut context.materials),
        images,
        environment: root.environment.clone(),
        imported: import.is_some(),
        cameras: root.cameras.iter().filter_map(camera).collect(),
        flights: Vec::new(),
        idle_statements: std::mem::take(&mut context.idle_statements),
        bounds: Bounds::EMPTY,
    };
    model::assemble(root, &mut world)?;

    for (piece, transform) in world.pieces.iter().zip(world.piece_transforms(0.0)) {
        let mesh = &piece.mesh;
        let turned = (0..mesh.positions.len() as u32)
            .map(|vertex| transform_point(&transform, mesh.position(vertex)));
        world.bounds = world.bounds.union(if piece.spin.is_some() {
            Bounds::around(turned)
        } else {
            mesh.bounds()
        });
    }
    if world.bounds.is_empty() || world.bounds.reach() > limits::COORDINATE {
        return Err(Diagnostic::over_limit("the world reaches too far once it is placed", "1e9"));
    }
    // Exporters mark solid things as blended, which would cost a sort and their depth.
    if world.pieces.iter().flat_map(|piece| &piece.mesh.colors).all(|color| color[3] == u16::MAX) {
        for material in world
            .materials
            .iter_mut()
            .filter(|material| material.alpha == Alpha::Blend && material.color[3] == 1.0)
        {
            if material
                .texture
                .is_none_or(|texture| alphas[texture.image as usize] == Alpha::Opaque)
            {
                material.alpha = Alpha::Opaque;
            }
        }
    }
    Ok(world)
}
