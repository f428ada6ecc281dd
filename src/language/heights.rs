//! Reads the image that a `TERRAIN` names.

use crate::base::diagnostic::{Diagnostic, Result, at_most, quoted};
use crate::base::limits;
use crate::import::Context;
use crate::import::images::{Encoded, heights};
use crate::solid::Heights;
use std::path::Path;

pub fn read(context: &mut Context, world: &Path, name: &[u8]) -> Result<Heights> {
    let path = context.sources.locate(world, name)?;
    let bytes = context.sources.open(&path)?.into_bytes(limits::IMAGE_FILE_BYTES)?;
    let image = Encoded::new(&bytes, path.to_str());
    let side = heights::size(image).map_or(0, |(width, height)| width.max(height));
    let problem = "this image of heights is too large";
    at_most(side.into(), limits::TERRAIN_SIDE.into(), problem, |it| format!("{it} pixels a side"))
        .map_err(|error| error.advise("scale it down"))?;
    heights::read(image).map_err(|error| {
        let problem = format!("{} cannot be read as heights: {}", quoted(name), error.problem);
        Diagnostic::error("bad-image", problem).advise("save it again as a grey PNG")
    })
}
