//! The files embedded in the binary, seen as a folder that no disk has.

use std::path::{Path, PathBuf};

const ROOT: &str = "<built-in>";

macro_rules! embedded {
    ($($path:literal),* $(,)?) => { &[$(($path, include_bytes!(concat!("../../../", $path)))),*] };
}

const FILES: &[(&str, &[u8])] = embedded![
    "worlds/gallery.txt",
    "worlds/spaceship.txt",
    "worlds/red-cube.txt",
    "worlds/colour-cube.txt",
    "worlds/knot.json",
    "textures/brick.png",
    "textures/grid.png",
    "textures/marble.png",
    "textures/painting-dunes.png",
    "textures/painting-hills.png",
    "textures/painting-rings.png",
    "textures/plaster.png",
    "textures/stone.png",
    "textures/wood.png",
];

pub fn world() -> PathBuf {
    Path::new(ROOT).join("worlds/gallery.txt")
}

pub fn stand_in_texture() -> PathBuf {
    Path::new(ROOT).join("textures/grid.png")
}

pub fn holds(path: &Path) -> bool {
    path.starts_with(ROOT)
}

pub(super) fn contents(path: &Path) -> Option<&'static [u8]> {
    let name = path.file_name().filter(|_| holds(path))?;
    let file = FILES.iter().find(|(path, _)| Path::new(path).file_name() == Some(name));
    file.map(|&(_, bytes)| bytes)
}
