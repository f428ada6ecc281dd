//! `worldwalk render`.

use super::opening::{Opening, Progress, or_gallery};
use super::options::{CommonArguments, Since, StartPose, number, path_ending_in, plane};
use super::report::Outcome;
use crate::base::camera::{Framing, Pose, View};
use crate::base::diagnostic::{Place, Result};
use crate::base::geometry::{Bounds, ZERO};
use crate::base::plane::Plane;
use crate::files::extension;
use crate::files::output::{self, Existing, pictures};
use crate::plan::{self, Cut, Subject};
use crate::render::Shot;
use crate::render::panorama::Panorama;
use crate::review::Coloring;
use crate::settings::Choice;
use crate::walk::Walk;
use std::path::PathBuf;

const PANORAMA_SIZE: [u32; 2] = [4096, 2048];

#[derive(clap::Args)]
pub struct Arguments {
    /// [default: the built-in gallery]
    #[arg(value_name = "WORLD")]
    worlds: Vec<PathBuf>,
    /// A .png, .jpg, .bmp, .tga or .webp file
    #[arg(short, long, value_name = "FILE", value_parser = picture_path)]
    output: PathBuf,
    /// Advance spinning objects
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = number, allow_hyphen_values = true)]
    time: f64,
    /// Draw all round the eye, as a .jpg or .png for photo viewers [default size: 4096x2048]
    #[arg(long)]
    panorama: bool,
    /// Draw a section, as in x=3, y=4 or z=-2. With no --at, the eye faces the cut
    #[arg(long, value_name = "AXIS=VALUE", value_parser = plane)]
    cut: Option<Plane>,
    #[command(flatten)]
    since: Since,
    #[command(flatten)]
    common: CommonArguments,
}

fn picture_path(text: &str) -> Result<PathBuf, String> {
    path_ending_in(text, &["png", "jpg", "jpeg", "bmp", "tga", "webp"])
}

impl Arguments {
    /// `None` for an ordinary picture.
    fn panorama_size(&self) -> Option<[u32; 2]> {
        self.panorama.then(|| self.common.size.unwrap_or(PANORAMA_SIZE))
    }

    /// Finds the bad usage that clap cannot.
    pub fn misuse(&self) -> Option<&str> {
        let [width, height] = self.panorama_size()?;
        if width != 2 * height {
            return Some("a panorama is twice as wide as it is high, as in --size 4096x2048");
        }
        let is_photo = ["png", "jpg", "jpeg"].contains(&extension(&self.output).as_str());
        (!is_photo).then_some("the name of a panorama must end in .jpg or .png")
    }
}

pub fn run(arguments: &Arguments, choice: Choice) -> Outcome {
    let (path, panorama_size) = (&arguments.output, arguments.panorama_size());
    let mut opening = Opening::new(&arguments.common, choice)?;
    let (mut walk, mut drawing) =
        opening.walk_and_drawing(&or_gallery(arguments.worlds.clone()))?;
    let coloring = opening.changes(&arguments.since, &walk)?.as_ref().map(Coloring::of);
    output::check_destination(path, &opening.sources, Existing::Replace)?;
    (walk.scene.state.seconds, drawing.style.render.detail) = (arguments.time, 0.0);
    let (progress, mut view) = (Progress::new("Lighting"), walk.view(&drawing.style));
    if let Some(plane) = arguments.cut {
        cut_open(&mut view, plane, &arguments.common.pose, &walk, drawing.style.fov)?;
    }
    let caps = &plan::caps(&walk.scene, &view.clip_planes, walk.eye_height());
    let highlights = coloring.as_ref().map_or(&[][..], |it| &it.highlights);
    let ghosts = &Vec::from_iter(coloring.iter().map(|it| &it.ghost));
    let shot =
        Shot { caps, highlights, ghosts, ..Shot::new(&walk.scene, &view, &drawing.style).still() };
    let advance = |share| progress.set(share);
    Ok(match panorama_size {
        Some(size) => {
            let cube = drawing.renderer.panorama(shot, Panorama::width_for(size[0]), &advance)?;
            pictures::save_panorama(path, &opening.sources, &cube.equirectangular(size))
        }
        None => {
            let picture = drawing.renderer.picture(shot, &advance)?;
            output::save_picture(path, &opening.sources, Existing::Replace, &picture)
        }
    }?)
}

/// Takes away all that is on the eye's side of the plane.
fn cut_open(view: &mut View, plane: Plane, asked: &StartPose, walk: &Walk, fov: f64) -> Result<()> {
    Subject::of(walk, Cut::At(plane))
        .map_err(|error| error.at(Place::file(walk.scene.world.path())))?;
    let mut cut = plane.clip_plane();
    if asked.at.is_none() {
        let square = Pose::facing(ZERO, cut.normal);
        let yaw = asked.yaw.unwrap_or(if plane.is_level() { 0.0 } else { square.yaw });
        let way = Pose { yaw, pitch: asked.pitch.unwrap_or(square.pitch), ..square };
        cut = cut.open_to(cut.point - way.forward());
        let shown = walk.scene.shown_bounds();
        let is_cut = |it: &Bounds| (it.min[plane.axis]..it.max[plane.axis]).contains(&plane.value);
        let bounds = Some(walk.building.without_site(shown)).filter(is_cut).unwrap_or(shown);
        view.pose = Framing::new(fov, view.size).around(way, &cut.kept_of(bounds));
    } else {
        cut = cut.open_to(view.pose.eye);
    }
    view.clip_planes.push(cut);
    Ok(())
}
