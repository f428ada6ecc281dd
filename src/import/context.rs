//! What the readers of one load share: files, messages, materials and images. It knows no reader.

use super::Options;
use super::flaws::{Flaw, Losses};
use super::images::{Question, Request};
use crate::base::diagnostic::{Diagnostic, Place, Report, Result, at_most, counted};
use crate::base::limits;
use crate::files::source::{self, Sources, builtin};
use crate::world::{Alpha, BARE, Look, Material, Mesh, Texture};
use std::borrow::Borrow;
use std::collections::HashMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Context<'a> {
    pub options: &'a Options,
    pub sources: &'a mut Sources,
    pub progress: &'a dyn Fn(f64),
    pub report: Report,
    pub symbols: super::symbols::Symbols,
    pub idle_statements: Vec<Diagnostic>,
    /// Primitives stored so far. Placing them adds none.
    pub made: u64,
    /// The statements that have been run again, and how many runs are under way inside each other.
    pub statements: u64,
    pub runs: usize,
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Material>,
    /// Materials whose texture decides whether they are cut out or blended.
    pub alpha_from_image: Vec<u32>,
    /// What else the images must tell, by material.
    pub questions: Vec<(u32, Question)>,
    pub images: Vec<Request>,
    /// The `PLACE` lines that led to the file being read, outermost first.
    pub placed_by: Vec<Place>,
    /// The longitude and latitude that x = z = 0 stands for, in every file that is in degrees.
    pub(super) geographic_origin: Option<[f64; 2]>,
    /// Each material that has a one-sided copy, and that copy.
    pub(super) one_sided: HashMap<u32, u32>,
    pub(super) losses: Losses,
    image_ids: HashMap<(PathBuf, bool), u32>,
}

impl<'a> Context<'a> {
    pub fn new(options: &'a Options, sources: &'a mut Sources, progress: &'a dyn Fn(f64)) -> Self {
        Self {
            options,
            sources,
            progress,
            report: Report::default(),
            symbols: Default::default(),
            idle_statements: Vec::new(),
            made: 0,
            statements: 0,
            runs: 0,
            meshes: Vec::new(),
            materials: vec![Material { name: None, look: Look::PLAIN }; BARE.len()],
            alpha_from_image: vec![BARE[1]],
            questions: Vec::new(),
            images: Vec::new(),
            geographic_origin: None,
            one_sided: HashMap::new(),
            losses: Losses::new(),
            image_ids: HashMap::new(),
            placed_by: Vec::new(),
        }
    }

    /// Reports a message, with the `PLACE` lines that led to the file being read.
    pub fn say(&mut self, mut diagnostic: Diagnostic) {
        diagnostic.placed_by.extend(self.placed_by.iter().rev().cloned());
        self.report.add(diagnostic);
    }

    pub fn warn(&mut self, code: &'static str, problem: impl Display, advice: &str, place: Place) {
        self.say(Diagnostic::warning(code, problem).advise(advice).at(place));
    }

    /// Adds advice to the first message since the mark, unless it has that already.
    pub fn advise_first(&mut self, [said, _]: [usize; 2], advice: &str) {
        if let Some(first) =
            self.report.diagnostics.get_mut(said).filter(|it| !it.message().contains(advice))
        {
            *first = first.clone().advise(advice);
        }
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

    /// Adds to the file's one warning about this flaw, which stays at the first place given.
    pub fn count_flaw(&mut self, flaw: Flaw, lost: [u64; 3], file: &Arc<Path>, line: u32) {
        let total = self.losses.entry((file.clone(), flaw)).or_default();
        total.iter_mut().zip(lost).for_each(|(total, more)| *total += more);
        let warning = flaw.warning(*total);
        let earlier = self.report.diagnostics.iter_mut().find(|said| {
            said.code == warning.code && said.place.as_ref().is_some_and(|at| at.file == *file)
        });
        match earlier {
            Some(earlier) => earlier.problem = warning.problem,
            None => self.say(warning.at(Place::line(file, line))),
        }
    }

    /// Warns that a file's header counts fewer things than it holds.
    pub fn warn_of_undercount(&mut self, count: u64, held: u64, noun: &str, file: &Path) {
        let problem = format!("the count is {count}, but the file has {}", counted(held, noun));
        self.warn("count-mismatch", problem, "all of them are drawn", Place::file(file));
    }

    /// Warns that a file with no counts ends in an unfinished line or number.
    pub fn warn_of_truncation(&mut self, unfinished: &str, place: Place) {
        let problem = format!("the file ends inside a {unfinished}, so it may be cut short");
        let advice = "export or download it again, or end the line if it is whole";
        self.warn("truncated", problem, advice, place);
    }

    /// Warns of the features of a model that are not drawn.
    pub fn warn_of_left_out(&mut self, features: &[impl Borrow<str>], file: &Path) {
        if !features.is_empty() {
            let problem = format!("left out: {}", features.join(", "));
            let advice = "the model is drawn without them, in its rest pose";
            self.warn("left-out", problem, advice, Place::file(file));
        }
    }

    /// Whether a face has too few corners to draw, in which case it is counted.
    #[inline]
    pub fn skips_face(&mut self, corners: usize, file: &Arc<Path>, line: u32) -> bool {
        if corners < 3 {
            self.count_flaw(Flaw::TooFewCorners, [1, 0, 0], file, line);
        }
        corners < 3
    }

    pub fn spend(&mut self, primitives: u64) -> Result<()> {
        self.made = self.made.saturating_add(primitives);
        check_primitives(self.made)
    }

    pub fn add_material(&mut self, name: Option<Arc<str>>, look: Look) -> u32 {
        self.materials.push(Material { name, look });
        self.materials.len() as u32 - 1
    }

    /// Adds a material whose format cannot say how alpha is meant, so its colour and image decide.
    pub fn add_plain_material(
        &mut self,
        name: Option<Arc<str>>,
        color: [f32; 4],
        image: Option<u32>,
        vertex_alpha: bool,
    ) -> u32 {
        let alpha = if color[3] < 1.0 || vertex_alpha { Alpha::Blend } else { Alpha::Opaque };
        let texture = image.map(Texture::repeating);
        self.alpha_from_image.push(self.materials.len() as u32);
        self.add_material(name, Look { color, texture, alpha, ..Look::PLAIN })
    }

    /// A copy that is seen from the front only. It follows its original once the images are decoded.
    pub fn one_sided(&mut self, id: u32) -> u32 {
        *self.one_sided.entry(id).or_insert_with(|| {
            let Material { name, look } = self.materials[id as usize].clone();
            self.materials.push(Material { name, look: Look { two_sided: false, ..look } });
            self.materials.len() as u32 - 1
        })
    }

    pub fn look_mut(&mut self, id: u32) -> &mut Look {
        &mut self.materials[id as usize].look
    }

    pub fn add_image(&mut self, name: Option<String>, bytes: Result<Vec<u8>>, place: Place) -> u32 {
        let placed_by = self.placed_by.iter().rev().cloned().collect();
        self.images.push(Request { name, bytes, place, placed_by, typed: false, is_data: true });
        self.images.len() as u32 - 1
    }

    pub fn image_file(&mut self, path: &Path, place: Place) -> u32 {
        self.request_file(path, place, false)
    }

    /// An image of a text world, which is turned upright if a camera says so.
    pub fn typed_image(&mut self, path: Result<PathBuf>, place: Place) -> u32 {
        let id = match path {
            Ok(path) => self.request_file(&path, place, true),
            Err(error) => self.add_image(None, Err(error), place),
        };
        self.images[id as usize].typed = true;
        id
    }

    fn request_file(&mut self, path: &Path, place: Place, typed: bool) -> u32 {
        let file = self.sources.open(path);
        let key = (source::identity(path), typed);
        if let Some(&id) = self.image_ids.get(&key) {
            return id;
        }
        let beside =
            source::folder_of(self.placed_by.first().map_or(&place.file, |outer| &outer.file));
        let name = path.strip_prefix(beside).unwrap_or(path).to_string_lossy().into_owned();
        let name = (path != builtin::stand_in_texture()).then_some(name);
        let bytes = file.and_then(|file| file.into_bytes(limits::IMAGE_FILE_BYTES));
        let id = self.add_image(name, bytes, place);
        self.image_ids.insert(key, id);
        id
    }

    /// The file that a model names. Exporters often write a path from their own machine.
    pub fn model_file(&mut self, model: &Path, name: impl AsRef<[u8]>) -> Result<PathBuf> {
        self.file_named_in(model, model, name.as_ref())
    }

    /// Finds a file that is named in another which the model refers to, such as a material library.
    pub fn file_named_in(&mut self, holder: &Path, model: &Path, name: &[u8]) -> Result<PathBuf> {
        let written = self.sources.locate(holder, name);
        if written.as_ref().is_ok_and(|path| self.sources.exists(path)) {
            return written;
        }
        let mut beside = [holder, model].into_iter();
        beside.find_map(|file| self.sources.find_tail(file, name)).map_or(written, Ok)
    }

    /// Keeps outputs off a file that a model names, whether or not this load opens it.
    pub fn protect(&mut self, model: &Path, name: impl AsRef<[u8]>) {
        // A URL names no file to protect.
        let _ = self.model_file(model, name);
    }

    /// An image, even if its name led nowhere.
    pub fn located_image(&mut self, path: Result<PathBuf>, place: Place) -> u32 {
        match path {
            Ok(path) => self.image_file(&path, place),
            Err(error) => self.add_image(None, Err(error), place),
        }
    }
}

pub fn check_primitives(count: u64) -> Result<()> {
    let problem = "there are too many triangles, lines and points";
    at_most(count, limits::PRIMITIVES, problem, |_| "50 million")
}
