//! The state of one load: which reader a file goes to, and what its readers share.

use super::images::{self, Request};
use super::model::{self, BARE, Model};
use super::{Options, extension, gltf, json, obj, ply, stl, text};
use crate::camera::Pose;
use crate::diagnostic::{Diagnostic, Place, Report, Result, shown_path};
use crate::geometry::{Bounds, linear_part, transform_point};
use crate::limits;
use crate::source::{self, Opened, Sources, builtin};
use crate::world::{Alpha, Material, Texture, World};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const UNREAD_FORMATS: &[&str] = &[
    "3dm", "3ds", "3mf", "abc", "blend", "c4d", "dae", "drc", "dwg", "dxf", "e57", "fbx", "ifc",
    "iges", "igs", "las", "laz", "lwo", "ma", "max", "mb", "off", "rvt", "skp", "step", "stp",
    "usd", "usda", "usdc", "usdz", "vox", "wrl", "x3d",
];

type Reader = fn(&mut Loader, &Path, Opened) -> Result<Model>;

pub struct Loader<'a> {
    pub options: &'a Options,
    pub sources: &'a mut Sources,
    pub progress: &'a dyn Fn(f64),
    pub report: Report,
    pub idle_statements: Vec<Diagnostic>,
    /// Primitives made so far, placed or not. They take memory either way.
    pub made: u64,
    materials: Vec<Material>,
    /// Materials whose texture decides whether they are cut out or blended.
    alpha_from_image: Vec<u32>,
    images: Vec<Request>,
    image_ids: HashMap<PathBuf, u32>,
    /// `None` for a file whose errors have been reported.
    files: HashMap<PathBuf, Option<Arc<Model>>>,
    being_read: Vec<PathBuf>,
    placed_by: Vec<Place>,
    imported_any: bool,
}

impl<'a> Loader<'a> {
    pub fn new(options: &'a Options, sources: &'a mut Sources, progress: &'a dyn Fn(f64)) -> Self {
        Self {
            options,
            sources,
            progress,
            report: Report::default(),
            idle_statements: Vec::new(),
            made: 0,
            materials: vec![Material::default(); BARE.len()],
            alpha_from_image: vec![BARE[1]],
            images: Vec::new(),
            image_ids: HashMap::new(),
            files: HashMap::new(),
            being_read: Vec::new(),
            placed_by: Vec::new(),
            imported_any: false,
        }
    }

    pub fn load(mut self, path: &Path) -> (Option<World>, Report) {
        if let Some(texture) = &self.options.texture {
            self.sources.exists(texture);
        }
        let world =
            self.sources.open(path).and_then(|file| self.read(path, file)).and_then(|root| {
                if self.report.errors() > 0 { Ok(None) } else { self.finish(root).map(Some) }
            });
        let world = world.unwrap_or_else(|error| {
            self.say(error.at(Place::file(path)));
            None
        });
        (world, self.report)
    }

    /// Reports a message, with the `PLACE` lines that led to the file being read.
    pub fn say(&mut self, mut diagnostic: Diagnostic) {
        diagnostic.placed_by.extend(self.placed_by.iter().rev().cloned());
        self.report.add(diagnostic);
    }

    /// How many messages there are so far, for `forget_reading`.
    pub fn mark(&self) -> [usize; 2] {
        [self.report.diagnostics.len(), self.idle_statements.len()]
    }

    /// Takes back what one file has said and made since the mark, so that it can be read again.
    /// The files that it placed are read only once, so what they said stands.
    pub fn forget_reading(&mut self, [said, idle]: [usize; 2], file: &Path, made: u64) {
        let is_own =
            |message: &Diagnostic| message.place.as_ref().is_some_and(|place| *place.file == *file);
        self.report.retain(|index, message| index < said || !is_own(message));
        self.idle_statements.extract_if(idle.., |message| is_own(message)).for_each(drop);
        self.made -= made;
    }

    pub fn spend(&mut self, primitives: u64) -> Result<()> {
        self.made = self.made.saturating_add(primitives);
        model::check_primitives(self.made)
    }

    /// Reads a file for a `PLACE` line, once however often it is placed.
    pub fn placed_file(&mut self, path: &Path, place: Place) -> Result<Option<Arc<Model>>> {
        let file = self.sources.open(path)?;
        let key = identity(path);
        if self.being_read.contains(&key) {
            return Err(Diagnostic::error(
                "places-itself",
                format!("`{}` places itself", shown_path(path)),
            )
            .advise("move the shared part into a file of its own"));
        }
        model::check_depth(self.being_read.len())?;
        if !self.files.contains_key(&key) {
            self.placed_by.push(place);
            let model =
                self.read(path, file).map_err(|error| self.say(error.at(Place::file(path))));
            self.placed_by.pop();
            self.files.insert(key.clone(), model.ok().map(Arc::new));
        }
        Ok(self.files[&key].clone())
    }

    fn read(&mut self, path: &Path, file: Opened) -> Result<Model> {
        let importer = importer(path)?;
        if file.size == 0 {
            return Err(Diagnostic::error(
                "nothing-to-draw",
                "the file is empty, so there is nothing to draw",
            )
            .advise("`worldwalk new FILE` writes a world to start from"));
        }
        self.being_read.push(identity(path));
        let model = importer.unwrap_or(text::read)(self, path, file);
        self.being_read.pop();
        let mut model = model?;
        model.totals().check()?;
        model.import = importer.map(|_| self.options.import_transform());
        self.imported_any |= importer.is_some();
        Ok(model)
    }

    pub fn add_material(&mut self, material: Material) -> u32 {
        self.materials.push(material);
        self.materials.len() as u32 - 1
    }

    /// For formats that cannot say how alpha is meant: the colour and the image tell.
    pub fn add_plain_material(
        &mut self,
        color: [f32; 4],
        image: Option<u32>,
        vertex_alpha: bool,
    ) -> u32 {
        let alpha = if color[3] < 1.0 || vertex_alpha { Alpha::Blend } else { Alpha::Opaque };
        let texture = image.map(Texture::repeating);
        self.alpha_from_image.push(self.materials.len() as u32);
        self.add_material(Material { color, texture, alpha, ..Material::default() })
    }

    pub fn material_mut(&mut self, id: u32) -> &mut Material {
        &mut self.materials[id as usize]
    }

    pub fn add_image(&mut self, name: Option<String>, bytes: Result<Vec<u8>>, place: Place) -> u32 {
        let placed_by = self.placed_by.iter().rev().cloned().collect();
        self.images.push(Request { name, bytes, place, placed_by });
        self.images.len() as u32 - 1
    }

    pub fn image_file(&mut self, path: &Path, place: Place) -> u32 {
        const IMAGE_FILE_BYTES: u64 = 2 << 30;
        let file = self.sources.open(path);
        let key = identity(path);
        if let Some(&id) = self.image_ids.get(&key) {
            return id;
        }
        let beside =
            source::folder_of(self.placed_by.first().map_or(&place.file, |outer| &outer.file));
        let name = path.strip_prefix(beside).unwrap_or(path).to_string_lossy().into_owned();
        let name = (path != builtin::stand_in_texture()).then_some(name);
        let id =
            self.add_image(name, file.and_then(|file| file.into_bytes(IMAGE_FILE_BYTES)), place);
        self.image_ids.insert(key, id);
        id
    }

    /// The file that a model names. Exporters often write a path from their own machine.
    pub fn model_file(&mut self, model: &Path, name: &str) -> Result<PathBuf> {
        let path = self.sources.locate(model, name)?;
        if self.sources.exists(&path) {
            return Ok(path);
        }
        let beside = source::folder_of(model).join(path.file_name().unwrap_or_default());
        Ok(self.sources.find(&beside).unwrap_or(path))
    }

    /// Keeps outputs off a file that a model names, whether or not this load opens it.
    pub fn protect(&mut self, model: &Path, name: &str) {
        // A URL names no file to protect.
        let _ = self.model_file(model, name);
    }

    /// An image, or the checkerboard if its name led nowhere.
    pub fn located_image(&mut self, path: Result<PathBuf>, place: Place) -> u32 {
        match path {
            Ok(path) => self.image_file(&path, place),
            Err(error) => self.add_image(None, Err(error), place),
        }
    }

    fn finish(&mut self, root: Model) -> Result<World> {
        if root.totals().primitives == 0 {
            return Err(Diagnostic::error("nothing-to-draw", "there is nothing to draw").advise(match root.import {
                Some(_) => "export the model again, with its meshes",
                None => "add three vertex lines of `x y z s t`, a shape such as `BOX 0 0 0 1 1 1`, or a `PLACE` for an object",
            }));
        }
        if let Some(texture) =
            self.options.texture.as_ref().filter(|_| root.totals().borrows_texture)
        {
            let image = self.image_file(texture, Place::file(&root.file));
            self.materials[BARE[1] as usize].texture = Some(Texture::repeating(image));
        }
        if !self.imported_any && (self.options.units.is_some() || self.options.up.is_some()) {
            let warning = Diagnostic::warning(
                "unused-option",
                "--units and --up apply only to imported models",
            );
            self.say(
                warning
                    .advise("for a text world, use --eye or `PLACE` it with a `SCALE`")
                    .at(Place::file(&root.file)),
            );
        }
        let (images, alphas): (Vec<_>, Vec<_>) =
            images::decode_all(std::mem::take(&mut self.images), &mut self.report)?
                .into_iter()
                .unzip();
        for &id in &self.alpha_from_image {
            let material = &mut self.materials[id as usize];
            if let (Alpha::Opaque, Some(texture)) = (material.alpha, material.texture) {
                material.alpha = alphas[texture.image as usize];
            }
        }

        let import = root.import;
        let camera = |pose: &Pose| {
            import.map(|import| {
                Pose::facing(
                    transform_point(&import, pose.eye),
                    linear_part(&import) * pose.forward(),
                )
            })
        };
        let mut world = World {
            pieces: Vec::new(),
            parts: Vec::new(),
            placements: Vec::new(),
            materials: std::mem::take(&mut self.materials),
            images,
            environment: root.environment.clone(),
            imported: import.is_some(),
            cameras: root.cameras.iter().filter_map(camera).collect(),
            flights: Vec::new(),
            idle_statements: std::mem::take(&mut self.idle_statements),
            bounds: Bounds::EMPTY,
        };
        // With no other owner left, a model that is placed once is moved rather than copied.
        self.files.clear();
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
            return Err(Diagnostic::over_limit(
                "the world reaches too far once it is placed",
                "1e9",
            ));
        }
        // Exporters mark solid things as blended, which would cost a sort and their depth.
        if world
            .pieces
            .iter()
            .flat_map(|piece| &piece.mesh.colors)
            .all(|color| color[3] == u16::MAX)
        {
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
}

/// A link is a file of its own, since the names inside it start from its folder.
fn identity(path: &Path) -> PathBuf {
    source::settled(source::folder_of(path)).join(path.file_name().unwrap_or_default())
}

/// `None` for a text world.
fn importer(path: &Path) -> Result<Option<Reader>> {
    Ok(match extension(path).as_str() {
        "gltf" | "glb" => Some(gltf::read),
        "json" => Some(json::read),
        "obj" => Some(obj::read),
        "ply" => Some(ply::read),
        "stl" => Some(stl::read),
        other if UNREAD_FORMATS.contains(&other) => {
            return Err(Diagnostic::error(
                "unsupported-format",
                format!(".{other} files are not read"),
            )
            .advise("export the model as GLB, for example from Blender, and open that"));
        }
        _ => None,
    })
}

pub fn is_text_world(path: &Path) -> bool {
    matches!(importer(path), Ok(None))
}
