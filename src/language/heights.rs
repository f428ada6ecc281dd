//! Reads the image that a `TERRAIN` names.

use crate::base::diagnostic::{Diagnostic, Result, quoted};
use crate::base::limits;
use crate::import::Context;
use crate::import::images::{Encoded, heights};
use crate::solid::Heights;
use std::path::Path;

pub fn read(context: &mut Context, world: &Path, name: &[u8]) -> Result<Heights> {
    let path = context.sources.locate(world, name)?;
    let bytes = context.sources.open(&path)?.into_bytes(limits::IMAGE_FILE_BYTES)?;
    let image = Encoded::new(&bytes, path.to_str());
    if heights::size(image).is_some_and(|(width, height)| width.max(height) > limits::TERRAIN_SIDE)
    {
        let limit = format!("{} pixels a side", limits::TERRAIN_SIDE);
        return Err(Diagnostic::over_limit("this image of heights is too large", limit)
            .advise("scale it down"));
    }
    heights::read(image).map_err(|error| {
        Diagnostic::error(
            "bad-image",
            format!("{} cannot be read as heights: {}", quoted(name), error.problem),
        )
        .advise("save it again as a grey PNG")
    })
}
