//! The files embedded in the binary, seen as a folder that no disk has.

use std::path::{Path, PathBuf};

const ROOT: &str = "<built-in>";

macro_rules! embedded {
    ($($path:literal),* $(,)?) => { &[$(($path, include_bytes!(concat!("../../../", $path)))),*] };
}

/// The shipped worlds and what they need, by their paths in the project.
pub const FILES: &[(&str, &[u8])] = embedded![
    "worlds/gallery.txt",
    "worlds/spaceship.txt",
    "worlds/red-cube.txt",
    "worlds/colour-cube.txt",
    "worlds/knot.json",
    "worlds/classic.png",
    "worlds/classic.txt",
    "worlds/exhibition.txt",
    "worlds/finishes.txt",
    "worlds/flat.txt",
    "worlds/house.txt",
    "worlds/kit.txt",
    "worlds/knot.txt",
    "worlds/level.txt",
    "worlds/loft.txt",
    "worlds/renovation.txt",
    "worlds/scan.laz",
    "worlds/shapes.txt",
    "worlds/starter.txt",
    "worlds/temple.txt",
    "textures/hill.png",
    "textures/brick.png",
    "textures/grain.png",
    "textures/grass.png",
    "textures/roof.png",
    "textures/tile.png",
    "textures/weave.png",
    "textures/grid.png",
    "textures/marble.png",
    "textures/painting-dunes.png",
    "textures/painting-hills.png",
    "textures/painting-rings.png",
    "textures/plaster.png",
    "textures/stone.png",
    "textures/wood.png",
];

/// The objects that `PLACE` knows by name, and the file of materials. Each is a text world.
const KIT: &[(&str, &[u8])] = embedded![
    "src/language/kit/armchair.txt",
    "src/language/kit/basin.txt",
    "src/language/kit/bath.txt",
    "src/language/kit/bed.txt",
    "src/language/kit/chair.txt",
    "src/language/kit/cooker.txt",
    "src/language/kit/counter.txt",
    "src/language/kit/desk.txt",
    "src/language/kit/dining.txt",
    "src/language/kit/door.txt",
    "src/language/kit/drawers.txt",
    "src/language/kit/fridge.txt",
    "src/language/kit/kitchen.txt",
    "src/language/kit/lamp.txt",
    "src/language/kit/materials.txt",
    "src/language/kit/nightstand.txt",
    "src/language/kit/pendant.txt",
    "src/language/kit/person.txt",
    "src/language/kit/plant.txt",
    "src/language/kit/rug.txt",
    "src/language/kit/shelves.txt",
    "src/language/kit/shower.txt",
    "src/language/kit/sink.txt",
    "src/language/kit/sofa.txt",
    "src/language/kit/stool.txt",
    "src/language/kit/table.txt",
    "src/language/kit/toilet.txt",
    "src/language/kit/tree.txt",
    "src/language/kit/tv.txt",
    "src/language/kit/wardrobe.txt",
    "src/language/kit/window.txt",
];
const MATERIALS: &str = "materials";

pub fn stem(path: &str) -> &str {
    Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

/// The name and the text of each object.
pub fn kit_texts() -> impl Iterator<Item = (&'static str, &'static str)> {
    let objects = KIT.iter().filter(|(path, _)| stem(path) != MATERIALS);
    objects.map(|(path, text)| (stem(path), str::from_utf8(text).unwrap_or_default()))
}

pub fn kit_objects() -> impl Iterator<Item = &'static str> {
    KIT.iter().map(|(path, _)| stem(path)).filter(|&name| name != MATERIALS)
}

pub fn kit_object(name: &[u8]) -> Option<PathBuf> {
    kit_objects().find(|known| known.as_bytes() == name).map(kit_file)
}

/// The file of the kit's materials, and its text.
pub fn kit_materials() -> (PathBuf, &'static [u8]) {
    let path = kit_file(MATERIALS);
    (path.clone(), contents(&path).unwrap_or_default())
}

fn kit_file(name: &str) -> PathBuf {
    Path::new(ROOT).join("kit").join(name).with_extension("txt")
}

pub fn is_in_kit(path: &Path) -> bool {
    path.starts_with(Path::new(ROOT).join("kit"))
}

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
    let file = FILES.iter().chain(KIT).find(|(path, _)| Path::new(path).file_name() == Some(name));
    file.map(|&(_, bytes)| bytes)
}
