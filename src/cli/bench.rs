//! `worldwalk bench`.

use super::opening::{Opening, Progress};
use super::options::Play;
use super::report::{Outcome, print, print_json};
use crate::base::diagnostic::printable;
use crate::base::geometry::rounded;
use crate::render::Shot;
use crate::settings::Choice;
use crate::walk::STEPS_A_SECOND;
use crate::walk::script::Script;
use indicatif::HumanCount;
use std::time::Instant;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    play: Play,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { play, json }: &Arguments, choice: Choice) -> Outcome {
    let mut mark = Instant::now();
    let mut lap = || std::mem::replace(&mut mark, Instant::now()).elapsed().as_secs_f64() * 1000.0;
    let mut opening = Opening::new(&play.common, choice)?;
    let mut script = Script::load(&play.script, &mut opening.sources)?;
    let (mut walk, mut drawing) = opening.walk_and_drawing(std::slice::from_ref(&play.world))?;

    script.resolve(&walk, crate::reach::go_to)?;

    let (mut times, mut triangles, mut walking_ms) = (Vec::new(), 0, 0.0);
    let (mut light, mut refining, mut early_shaders) = (None, Vec::<f64>::new(), 0);
    let progress = Progress::new("Drawing");
    script.play(&mut walk, play.fps, |walk, pressed, done| -> Outcome {
        if let Some(action) = pressed {
            drawing.style.press(action, &walk.scene.world);
            return Ok(());
        }
        let before_drawing = lap();
        let view = walk.view(&drawing.style);
        let shot = Shot::new(&walk.scene, &view, &drawing.style);
        triangles += drawing.renderer.draw(shot)?.triangles;
        drawing.renderer.finish();
        walking_ms += if times.is_empty() { 0.0 } else { before_drawing };
        times.push(before_drawing + lap());
        if times.len() == 1 {
            let settled = drawing.renderer.wait_for_light(shot)?;
            light = settled.then(|| times[0] + lap());
            drawing.renderer.warm_up(shot)?;
            (early_shaders, _) = (drawing.renderer.shader_count(), lap());
        } else if drawing.renderer.is_refining() {
            refining.extend(times.last());
        }
        progress.set(done);
        Ok(())
    })?;
    drop(progress);

    // Opening lasts until the first frame is finished.
    let (frames, open_ms) = (times.len() as u64, times.remove(0));
    times.sort_by(f64::total_cmp);
    let at = |fraction: f64| {
        times
            .get(((times.len() as f64 - 1.0) * fraction).round() as usize)
            .map(|&time| rounded(time, 3))
    };
    let mean =
        (!times.is_empty()).then(|| rounded(times.iter().sum::<f64>() / times.len() as f64, 3));
    let refining_ms = (!refining.is_empty())
        .then(|| rounded(refining.iter().sum::<f64>() / refining.len() as f64, 3));
    let steps = walk.seconds() * STEPS_A_SECOND;
    let step_us = (steps > 0.0).then(|| rounded(walking_ms * 1000.0 / steps, 2));
    let (total, [width, height]) = (walk.scene.world.triangle_count(), drawing.style.size);
    let late_shaders = drawing.renderer.shader_count() - early_shaders;
    if *json {
        return print_json(&serde_json::json!({
            "renderer": drawing.renderer.driver(), "open_ms": rounded(open_ms, 1), "frames": frames,
            "frame_ms": {"mean": mean, "median": at(0.5), "p95": at(0.95), "max": at(1.0)}, "step_us": step_us,
            "light_ms": light.map(|time| rounded(time, 1)), "refining_frame_ms": refining_ms,
            "peak_mb": peak_megabytes(), "triangles": total, "triangles_drawn": triangles / frames,
            "shaders": early_shaders, "late_shaders": late_shaders,
        }));
    }
    print(format!("renderer   {}, {width}x{height}", printable(drawing.renderer.driver())))?;
    print(format!("open       {open_ms:.0} ms, to the end of the first frame"))?;
    if let Some(time) = light {
        print(format!("light      {time:.0} ms, until the first view has settled"))?;
    }
    if let [Some(mean), Some(median), Some(slow), Some(slowest)] =
        [mean, at(0.5), at(0.95), at(1.0)]
    {
        print(format!(
            "frame      {mean:.2} ms mean, {median:.2} median, {slow:.2} at 95%, {slowest:.2} at most, in {frames} frames"
        ))?;
    }
    if let Some(mean) = refining_ms {
        print(format!(
            "refining   {mean:.2} ms mean, in the {} frames whose light had not settled",
            refining.len()
        ))?;
    }
    print(format!("shaders    {early_shaders} before the walk, and {late_shaders} during it"))?;
    if let Some(peak) = peak_megabytes() {
        print(format!("memory     {peak} MB at most"))?;
    }
    if let Some(step) = step_us {
        print(format!("step       {step:.1} µs mean, for one time step of the body"))?;
    }
    let (drawn, total) = (HumanCount(triangles / frames), HumanCount(total));
    print(format!("triangles  {drawn} drawn a frame, of {total}"))
}

/// Only Linux keeps this in a file.
fn peak_megabytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes: u64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kilobytes / 1024)
}
