//! Runs the real binary in a folder of its own.

use image::RgbImage;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use worldwalk::load::{Loaded, Options};
use worldwalk::start::Arrival;
use worldwalk::walk::Build;

pub const TRIANGLE: &str = "-1 0 -2  0 0\n1 0 -2  1 0\n0 1 -2  0.5 0.5\n";

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            status: output.status.code().unwrap_or(-1),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.status, 0, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn fails_with(self, words: &str) -> Self {
        assert!(self.status == 1 && self.err.contains(words), "wanted `{words}` in {self:#?}");
        self
    }
}

#[derive(Debug, serde::Deserialize)]
pub struct Frame {
    pub time: f64,
    pub eye: [f64; 3],
    pub yaw: f64,
    pub pitch: f64,
    pub grounded: bool,
    pub mode: String,
    pub looking_at: Value,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(name: &str, contents: impl AsRef<[u8]>) -> Self {
        let folder = Self::new();
        folder.write(name, contents);
        folder
    }

    /// Holds the shipped `worlds` and `textures`.
    pub fn with_shipped_files() -> Self {
        let folder = Self::new();
        for name in ["worlds", "textures"] {
            for file in std::fs::read_dir(project(name)).unwrap().map(Result::unwrap) {
                folder.write(
                    &format!("{name}/{}", file.file_name().display()),
                    std::fs::read(file.path()).unwrap(),
                );
            }
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// What a folder inside this one holds, in order.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().display().to_string()).collect();
        names.sort();
        names
    }

    /// Writes an image from its rows, top first.
    pub fn paint<const N: usize>(&self, name: &str, rows: &[[[u8; 3]; N]]) -> &Self {
        self.write(name, "");
        RgbImage::from_fn(N as u32, rows.len() as u32, |x, y| rows[y as usize][x as usize].into())
            .save(self.path(name))
            .unwrap();
        self
    }

    pub fn picture(&self, name: &str) -> RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_worldwalk"));
        command.args(shell_words::split(arguments).unwrap()).current_dir(self.path(""));
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "VISUAL", "EDITOR"] {
            command.env_remove(name);
        }
        command.env("XDG_CONFIG_HOME", self.path("user"));
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// With no more than this much address space.
    pub fn run_within(&self, megabytes: u64, arguments: &str) -> Run {
        let mut shell = Command::new("sh");
        let limited = format!("ulimit -v {}; exec \"$0\" {arguments}", megabytes * 1024);
        shell.args(["-c", &limited, env!("CARGO_BIN_EXE_worldwalk")]).current_dir(self.path(""));
        // Each thread and arena reserves space of its own, and their number follows the machine.
        let few =
            ["MALLOC_ARENA_MAX", "RAYON_NUM_THREADS", "LP_NUM_THREADS"].map(|name| (name, "1"));
        Run::of(shell.envs(few).env("XDG_CONFIG_HOME", self.path("user")))
    }

    /// What a command prints with `--json`.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json")).succeeds().out).unwrap()
    }

    #[track_caller]
    pub fn check(&self, arguments: &str) -> Value {
        let run = self.run(&format!("check --json {arguments}"));
        serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{run:#?}"))
    }

    /// In simple light, which is quick and has exact formulas.
    #[track_caller]
    pub fn render(&self, arguments: &str) -> RgbImage {
        self.render_lit(&format!("--set render.light=simple {arguments}"))
    }

    /// In the world's own light. It is 65 × 65 unless a size is given, so that one pixel is at the very centre.
    #[track_caller]
    pub fn render_lit(&self, arguments: &str) -> RgbImage {
        let size = if arguments.contains("--size") { "" } else { "--size 65x65" };
        let plain =
            if arguments.contains("antialias") { "" } else { "--set render.antialias=false" };
        self.run(&format!("render -o rendered.png {size} {plain} {arguments}")).succeeds();
        self.picture("rendered.png")
    }

    #[track_caller]
    pub fn replay(&self, world: &str, script: &str, options: &str) -> Vec<Frame> {
        let run = self
            .write("test.walk", script)
            .run(&format!("replay {world} test.walk --json {options}"))
            .succeeds();
        run.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn end(&self, world: &str, script: &str, options: &str) -> Frame {
        self.replay(world, script, options).pop().unwrap()
    }

    pub fn scene(&self, name: &str) -> worldwalk::scene::Scene {
        worldwalk::scene::Scene::new(self.load(name).world.unwrap())
    }

    /// Through the library, for tests that need the mesh itself or thousands of runs.
    pub fn load(&self, name: &str) -> Loaded {
        worldwalk::load::load(
            &[self.path(name)],
            &Options::default(),
            &mut Default::default(),
            &|_| {},
        )
    }
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(40), "never saw that {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}

pub fn send_signal(process: u32, signal: i32) {
    let mut shell = Command::new("sh");
    assert!(shell.args(["-c", &format!("kill -{signal} {process}")]).status().unwrap().success());
}

/// With every copy written out.
pub fn all_triangles(scene: &worldwalk::scene::Scene) -> Vec<[cgmath::Vector3<f64>; 3]> {
    let of = |instance| {
        (0..scene.mesh(instance).triangles.len() as u32).map(move |at| scene.triangle(instance, at))
    };
    (0..scene.instances().len() as u32).flat_map(of).collect()
}

/// Each diagnostic as `severity code line`.
pub fn problems(report: &Value) -> Vec<String> {
    let brief = |message: &Value| {
        format!(
            "{} {} {}",
            message["severity"].as_str().unwrap(),
            message["code"].as_str().unwrap(),
            message["line"]
        )
    };
    report["diagnostics"].as_array().unwrap().iter().map(brief).collect()
}

pub fn numbers<const N: usize>(list: &Value) -> [f64; N] {
    std::array::from_fn(|index| {
        list[index].as_f64().unwrap_or_else(|| panic!("{list} has no number {index}"))
    })
}

#[track_caller]
pub fn assert_near<const N: usize>(found: [f64; N], wanted: [f64; N], tolerance: f64) {
    assert!(
        found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() <= tolerance),
        "{found:?} is not within {tolerance} of {wanted:?}"
    );
}

#[track_caller]
pub fn assert_bounds(report: &Value, min: [f64; 3], max: [f64; 3]) {
    assert!(report["bounds"].is_object(), "{report}");
    assert_near(numbers(&report["bounds"]["min"]), min, 1e-4);
    assert_near(numbers(&report["bounds"]["max"]), max, 1e-4);
}

pub fn pixel(picture: &RgbImage, x: u32, y: u32) -> [f64; 3] {
    picture[(x, y)].0.map(f64::from)
}

pub fn centre(picture: &RgbImage) -> [f64; 3] {
    pixel(picture, picture.width() / 2, picture.height() / 2)
}

/// The mean difference, in levels of 255.
pub fn difference(a: &RgbImage, b: &RgbImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    a.iter().zip(b.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

/// The sRGB curve, from its standard.
pub fn level(linear: f64) -> f64 {
    255.0
        * if linear <= 0.0031308 {
            12.92 * linear
        } else {
            1.055 * linear.min(1.0).powf(1.0 / 2.4) - 0.055
        }
}

pub fn linear(srgb: f64) -> f64 {
    if srgb <= 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        failure_persistence: None,
        rng_seed: proptest::test_runner::RngSeed::Fixed(10),
        ..Default::default()
    }
}

pub fn arrive(world: worldwalk::world::World) -> Arrival {
    worldwalk::start::arrive(world, &Default::default(), &Default::default()).unwrap()
}

/// Reads every start of a file, and many corruptions of it. Whatever opens is also built and linted.
/// Returns the lengths at which a cut file still opened.
pub fn abuse(folder: &Folder, name: &str, bytes: &[u8]) -> Vec<usize> {
    let opens = |bytes: &[u8]| {
        let loaded = folder.write(name, bytes).load(name);
        assert_eq!(
            loaded.world.is_none(),
            loaded.diagnostics.iter().any(|message| message.is_error())
        );
        loaded.diagnostics.iter().for_each(|message| _ = message.render(false));
        loaded.world.map(|world| {
            let Arrival { building, beginning: start, .. } = arrive(world);
            assert!(
                worldwalk::base::geometry::array(start.pose.eye)
                    .iter()
                    .all(|value| value.is_finite())
            );
            worldwalk::lint::run(
                &building,
                Build::new(start.eye_height, &Default::default()),
                &false.into(),
            )
        })
    };
    assert!(opens(bytes).is_some());
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..400 {
        let mut mutated = bytes.to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..mutated.len());
            match random.u8(..4) {
                0 => mutated[at] = random.u8(..),
                1 => _ = mutated.remove(at),
                _ => mutated[at] = random.choice(*b"0123456789-.e, \n").unwrap(),
            }
        }
        opens(&mutated);
    }
    (0..bytes.len()).filter(|&length| opens(&bytes[..length]).is_some()).collect()
}
