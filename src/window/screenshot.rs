//! Saves a screenshot under a fresh name, and words the command that remakes it.

use super::launch::Launch;
use crate::base::Named;
use crate::base::camera::{Pose, View};
use crate::base::diagnostic::{Result, printable};
use crate::base::geometry::{array, extra_decimals, rounded};
use crate::files::output::{self, Existing, shell_path};
use crate::files::source::{Sources, builtin};
use crate::render::Shot;
use crate::scene::Scene;
use crate::settings::SunChoice;
use crate::settings::{Settings, Shading, Style};
use crate::walk::Walk;
use std::path::PathBuf;

pub fn save(picture: &image::RgbImage, files: &Sources) -> Result<PathBuf> {
    let path = output::first_free(files, |number| format!("worldwalk-{number:03}.png").into());
    output::save_picture(&path, files, Existing::Keep, picture)?;
    Ok(path)
}

/// What a walk shows, at a pose and time that are short to write. It moves by far less than a pixel.
pub fn tidied(walk: &Walk, style: &Style) -> (Scene, View) {
    const DECIMALS: i32 = 5;
    let (mut scene, mut view) = (walk.scene.clone(), walk.view(style));
    let finer = extra_decimals(walk.eye_height());
    view.pose = Pose {
        eye: view.pose.eye.map(|at| rounded(at, DECIMALS + finer)),
        yaw: rounded(view.pose.yaw, DECIMALS),
        pitch: rounded(view.pose.pitch, DECIMALS),
    };
    scene.state.seconds = rounded(scene.state.seconds, DECIMALS);
    (scene, view)
}

pub fn command(launch: &Launch, shot: &Shot, saved: &std::path::Path) -> String {
    let style = shot.style;
    let (defaults, options) = (Settings::default(), &launch.options);
    let ([x, y, z], [width, height]) = (array(shot.view.pose.eye), style.size);
    let patterns = [("only", &launch.request.only), ("hide", &launch.request.hide)];
    let flags = patterns.into_iter().flat_map(|(flag, all)| {
        all.iter().map(move |it| format!("--{flag}={}", shell_words::quote(&printable(it))))
    });
    let hides: Vec<String> = flags.collect();
    let given = |(name, value): &(String, f64)| {
        format!("--let {}", shell_words::quote(&printable(&format!("{name}={value}"))))
    };
    let lets: Vec<String> = options.lets.iter().map(given).collect();
    // `--cut` takes away the eye's side of one plane, which is square to an axis.
    let cut = match shot.view.clip_planes[..] {
        [plane] if plane.depth_of(shot.view.pose.eye) < 0.0 => {
            plane.axis().map(|axis| (["x", "y", "z"][axis], plane.point[axis]))
        }
        _ => None,
    };
    let words = [
        Some("worldwalk render".into()),
        (!builtin::holds(&launch.worlds[0])).then(|| {
            launch.worlds.iter().map(|world| shell_path(world)).collect::<Vec<_>>().join(" ")
        }),
        Some(format!("-o {}", shell_path(&saved.with_extension("again.png")))),
        Some(format!(
            "--at {x},{y},{z} --yaw {} --pitch {} --size {width}x{height}",
            shot.view.pose.yaw, shot.view.pose.pitch
        )),
        shot.scene.world.spins().then(|| format!("--time {}", shot.scene.state.seconds)),
        (style.shading != Shading::Shaded).then(|| format!("--view {}", style.shading.name())),
        style.render.light.chosen().map(|light| format!("--light {}", light.name())),
        style.sun.map(|sun| match sun {
            SunChoice::Angles(sun) => format!("--sun {},{}", sun.yaw, sun.height),
            SunChoice::Date(when) => format!("--date {when}"),
        }),
        (style.render.exposure != 0.0)
            .then(|| format!("--set render.exposure={}", style.render.exposure)),
        style.render.upright.then(|| "--upright".into()),
        (!style.render.adapt).then(|| "--set render.adapt=false".into()),
        options.texture.as_deref().map(|texture| format!("--texture {}", shell_path(texture))),
        options.units.map(|units| format!("--units {units}")),
        options.up.map(|up| format!("--up {}", up.name())),
        options.site.position.map(|it| format!("--site={},{}", it.latitude, it.longitude)),
        options.site.north.map(|yaw| format!("--north={yaw}")),
        options.site.clock.as_ref().map(|name| format!("--clock={name}")),
        launch.since.as_deref().map(|old| format!("--since {}", shell_path(old))),
        cut.map(|(axis, value)| format!("--cut {axis}={value}")),
        launch.request.adds_lamps.then(|| "--lamps".into()),
        (!lets.is_empty()).then(|| lets.join(" ")),
        (!hides.is_empty()).then(|| hides.join(" ")),
        launch.request.eye_height.map(|height| format!("--eye {height}")),
        launch.choice.file.as_deref().map(|file| format!("--config {}", shell_path(file))),
        (style.fov != defaults.camera.fov).then(|| format!("--set camera.fov={}", style.fov)),
        Some(format!("--set render.filter={}", style.render.filter.name())),
        style.render.antialias.chosen().map(|on| format!("--set render.antialias={on}")),
        style.render.anisotropy.chosen().map(|level| format!("--set render.anisotropy={level}")),
        (!style.render.lines).then(|| "--set render.lines=false".into()),
        (!shot.scene.state.passes_doors).then(|| "--set body.pass_doors=false".into()),
        shot.scene.has_hidden_by_hand().then(|| " # with what was hidden shown again".into()),
        (!shot.scene.state.ajar.is_empty()).then(|| " # with the doors shut".into()),
        (!shot.view.clip_planes.is_empty() && cut.is_none())
            .then(|| " # with nothing cut away".into()),
    ];
    words.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
