//! Writes a `World` as another kind of file.

pub mod glb;
pub mod text;

use crate::world::{Image, Light, Mesh, World};
use image::ImageFormat;
use std::borrow::Cow;
use std::io::{self, Cursor};

/// The world's pieces as they stand at time 0.
fn frozen(world: &World) -> (Cow<'_, Mesh>, Vec<Light>) {
    let mut mesh = Cow::Borrowed(&world.pieces[0].mesh);
    let mut lights = Vec::new();
    for (piece, transform) in world.pieces.iter().zip(world.piece_transforms(0.0)) {
        if piece.spin.is_some() {
            mesh.to_mut().append(piece.mesh.clone(), &transform);
        }
        lights.extend(piece.lights.iter().map(|light| light.transformed(&transform)));
    }
    (mesh, lights)
}

/// The image as PNG or JPEG, which every reader knows. One that came that way is not touched.
pub fn portable(image: &Image) -> io::Result<(ImageFormat, Cow<'_, [u8]>)> {
    if let Some((format @ (ImageFormat::Png | ImageFormat::Jpeg), bytes)) = &image.encoded {
        return Ok((*format, bytes.into()));
    }
    Ok((ImageFormat::Png, png(image.pixels.clone().into())?.into()))
}

fn png(image: image::DynamicImage) -> io::Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png).map_err(io::Error::other)?;
    Ok(bytes.into_inner())
}

fn those_that_apply(losses: &[(&'static str, bool)]) -> Vec<&'static str> {
    losses.iter().filter(|loss| loss.1).map(|loss| loss.0).collect()
}
