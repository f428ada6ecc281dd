//! The command line.

use crate::base::Named;
use crate::base::diagnostic::quoted;
use crate::base::geometry::Vec3;
use crate::base::limits;
use crate::base::number::{coordinate, finite_float};
use crate::files::extension;
use crate::load;
use crate::settings::Choice;
use crate::settings::Shading;
use crate::start::{Request, Whereabouts};
use crate::walk::Mode;
use crate::world::{LightKind, SunAngles, UNIT_WORDS, UNITS, Up};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueHint};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// Write a world in a text file, or open a 3D model, and walk through it.
#[derive(Parser)]
#[command(name = "worldwalk", version, after_help = "In the window, F1 lists the keys.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub window: Window,
}

#[derive(Args)]
#[command(next_help_heading = "Settings")]
struct SettingOptions {
    /// Read settings from this file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Change one setting, as in render.filter=linear
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
}

impl Arguments {
    /// clap's own global options would let a `--set` after the command wipe out one before it.
    pub fn grammar() -> clap::Command {
        let with_settings = |command: clap::Command| {
            let about = command.get_about().cloned().unwrap_or_default();
            SettingOptions::augment_args(command).about(about)
        };
        with_settings(Self::command()).mut_subcommands(with_settings)
    }

    /// Ends the process, as any bad usage does.
    pub fn refuse(problem: &str) -> ! {
        Self::grammar().error(clap::error::ErrorKind::ArgumentConflict, problem).exit()
    }

    /// The window would wait for a file of this name, though a command was probably meant.
    fn refuse_stray_word(word: &Path) {
        /// In edits.
        const LIKE_A_COMMAND: usize = 2;
        let (grammar, text) = (Self::grammar(), word.to_string_lossy());
        let commands = || grammar.get_subcommands().map(clap::Command::get_name).chain(["help"]);
        let is_bare =
            word.extension().is_none() && word.components().count() == 1 && !text.starts_with('-');
        if is_bare && !word.exists() && !commands().any(|command| command == text) {
            let like =
                commands().find(|command| strsim::osa_distance(command, &text) <= LIKE_A_COMMAND);
            let advice =
                like.map_or(String::new(), |command| format!("; did you mean `{command}`?"));
            Self::refuse(&format!("{} is neither a command nor a file{advice}", quoted(&*text)));
        }
    }

    /// Ends the process on bad usage.
    pub fn read() -> (Self, Choice) {
        std::env::args_os().nth(1).inspect(|word| Self::refuse_stray_word(Path::new(word)));
        let matches = Self::grammar().get_matches();
        let arguments = Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        if arguments.command.is_some() && arguments.window != Window::default() {
            Self::refuse("put the world and its options after the command");
        }
        arguments.window.worlds.first().inspect(|word| Self::refuse_stray_word(word));
        let is_command =
            |word: &PathBuf| !word.exists() && Self::grammar().find_subcommand(word).is_some();
        if arguments.window.worlds.iter().any(is_command) {
            Self::refuse("put the world and its options after the command");
        }
        let mut choice = Choice::default();
        for level in std::iter::once(&matches).chain(matches.subcommand().map(|(_, inner)| inner)) {
            let options =
                SettingOptions::from_arg_matches(level).unwrap_or_else(|error| error.exit());
            choice.file = options.config.or(choice.file);
            choice.overrides.extend(options.set);
        }
        (arguments, choice)
    }
}

#[derive(Args, Default, PartialEq)]
pub struct Window {
    /// A text world, or models such as .glb, .ifc, .fbx, .obj or .las [default: the built-in gallery]
    #[arg(value_name = "WORLD", value_hint = ValueHint::FilePath)]
    pub worlds: Vec<PathBuf>,
    /// Save the walk as a script for `replay`
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Let --record replace an existing file
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub visit: Visit,
}

#[derive(Subcommand)]
pub enum Command {
    /// Save one picture
    Render(super::render::Order),
    /// Report a world's size, bounds, textures and problems
    Check {
        #[arg(value_name = "WORLD", required = true)]
        worlds: Vec<PathBuf>,
        /// Print the report as JSON
        #[arg(long)]
        json: bool,
        /// Fail on warnings too
        #[arg(long)]
        strict: bool,
        #[command(flatten)]
        visit: Visit,
    },
    /// Draw a floor plan or a section
    Plan(super::plan::Order),
    /// Say where the body can get to, and what stops it
    Reach(super::reach::Question),
    /// Make a tour to send to someone: a web page or a film
    Tour(super::tour::Order),
    /// Play a walk script, and print its last pose
    Replay {
        #[command(flatten)]
        play: Play,
        /// Print a line of JSON for each frame
        #[arg(long)]
        json: bool,
        /// An .mp4, a .gif, or a folder for 00000.png and on
        #[arg(short, long, value_name = "OUT")]
        output: Option<PathBuf>,
        /// Let frames replace files in the folder that `replay` did not make
        #[arg(long, requires = "output")]
        force: bool,
    },
    /// Time the opening of a world and each frame of a walk script
    Bench {
        #[command(flatten)]
        play: Play,
        /// Print the figures as JSON
        #[arg(long)]
        json: bool,
    },
    /// Write a world as .glb, or as .txt with its textures beside it
    Convert {
        world: PathBuf,
        #[arg(value_name = "OUT", value_parser = world_path)]
        output: PathBuf,
        /// Replace existing files
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        pose: StartPose,
        #[command(flatten)]
        reading: Reading,
    },
    /// Write a small commented world to start from
    New {
        file: PathBuf,
        /// Replace an existing file
        #[arg(long)]
        force: bool,
    },
    /// Print the settings in force, and the file they came from
    Config {
        /// Write the commented defaults to worldwalk.toml
        #[arg(long)]
        init: bool,
        /// Let --init replace an existing file
        #[arg(long, requires = "init")]
        force: bool,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Play {
    pub world: PathBuf,
    pub script: PathBuf,
    /// Frames a second
    #[arg(long, default_value = "60", value_parser = fps)]
    pub fps: f64,
    #[command(flatten)]
    pub visit: Visit,
}

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "The world")]
pub struct Reading {
    /// Texture for a world that names none
    #[arg(long, value_name = "FILE")]
    pub texture: Option<PathBuf>,
    /// One unit of an imported model: m, cm, mm, in, ft, or a number of metres [default: found]
    #[arg(long, value_name = "UNIT", value_parser = units)]
    pub units: Option<f64>,
    /// The up axis of an imported model [default: found]
    #[arg(long, ignore_case = true, allow_hyphen_values = true, value_parser = named::<Up>())]
    pub up: Option<Up>,
    /// Replace a top-level LET of a text world, as in H=2.8. May be repeated
    #[arg(long = "let", value_name = "NAME=VALUE", value_parser = given)]
    pub lets: Vec<(String, f64)>,
    /// The eye's height above the feet
    #[arg(long, value_name = "HEIGHT", value_parser = |text: &str| within(text, limits::EYE_HEIGHTS), allow_negative_numbers = true)]
    pub eye: Option<f64>,
}

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "The view")]
pub struct StartPose {
    /// Where the eye starts: a point, or the name of a view or zone
    #[arg(long, value_name = "X,Y,Z|NAME", value_parser = whereabouts, allow_hyphen_values = true)]
    pub at: Option<Whereabouts>,
    /// 0 faces -Z, and more turns left
    #[arg(long, value_name = "DEGREES", value_parser = number, allow_hyphen_values = true)]
    pub yaw: Option<f64>,
    /// From -90, straight down, to 90
    #[arg(long, value_name = "DEGREES", value_parser = |text: &str| within(text, -90.0..=90.0), allow_hyphen_values = true)]
    pub pitch: Option<f64>,
}

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "The view")]
pub struct Visit {
    #[command(flatten)]
    pub pose: StartPose,
    /// Size of the window or picture
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// How you move
    #[arg(long, value_parser = named::<Mode>())]
    pub mode: Option<Mode>,
    /// How surfaces are drawn
    #[arg(long, value_parser = named::<Shading>())]
    pub view: Option<Shading>,
    /// Real light has shadows and bounces [default: the world's own]
    #[arg(long, ignore_case = true, value_parser = named::<LightKind>())]
    pub light: Option<LightKind>,
    /// The yaw and pitch at which you would face the sun, in real light
    #[arg(long, value_name = "YAW,HEIGHT", value_parser = sun, allow_hyphen_values = true)]
    pub sun: Option<SunAngles>,
    /// Hide all with this name or class; * stands for any letters. May be repeated
    #[arg(long, value_name = "PATTERN")]
    pub hide: Vec<String>,
    #[command(flatten)]
    pub reading: Reading,
}

impl Reading {
    pub fn options(&self) -> load::Options {
        load::Options {
            texture: self.texture.clone(),
            units: self.units,
            up: self.up,
            lets: self.lets.clone(),
        }
    }
}

impl Visit {
    pub fn request(&self) -> Request {
        Request {
            at: self.pose.at.clone(),
            yaw: self.pose.yaw,
            pitch: self.pose.pitch,
            mode: self.mode,
            eye_height: self.reading.eye,
            hide: self.hide.clone(),
        }
    }

    /// `--size` and `--light` are settings by other names.
    pub fn settings(&self, mut choice: Choice) -> Choice {
        choice.overrides.extend(self.size.map(|size| ("window.size".into(), format!("{size:?}"))));
        choice
            .overrides
            .extend(self.light.map(|light| ("render.light".into(), light.name().into())));
        choice
    }
}

fn named<T: Named + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::NAMES.iter().map(|&(_, name)| name))
        .try_map(|name| T::named(&name).ok_or("this is not one of the names"))
}

pub fn number(text: &str) -> Result<f64, String> {
    finite_float(text.trim().as_bytes()).and_then(coordinate).map_err(|error| error.problem)
}

fn within(text: &str, range: RangeInclusive<f64>) -> Result<f64, String> {
    Some(number(text)?).filter(|value| range.contains(value)).ok_or(format!(
        "the limits are {} and {}",
        range.start(),
        range.end()
    ))
}

pub fn fps(text: &str) -> Result<f64, String> {
    within(text, 0.001..=limits::FPS)
}

fn given(text: &str) -> Result<(String, f64), String> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE, as in H=2.8")?;
    Ok((name.trim().into(), number(value)?))
}

/// A room may be called `101` or `Hall, east`, so only a list that begins with a number is a point.
fn whereabouts(text: &str) -> Result<Whereabouts, String> {
    match text
        .split_once(',')
        .is_some_and(|(first, _)| fast_float2::parse::<f64, _>(first.trim()).is_ok())
    {
        true => point(text).map(Whereabouts::Eye),
        false => Ok(Whereabouts::Named(text.into())),
    }
}

fn point(text: &str) -> Result<Vec3, String> {
    match text.split(',').map(number).collect::<Result<Vec<_>, _>>()?[..] {
        [x, y, z] => Ok(Vec3::new(x, y, z)),
        _ => Err("give three numbers, as in 0,1.6,-4".into()),
    }
}

fn sun(text: &str) -> Result<SunAngles, String> {
    match text.split(',').map(number).collect::<Result<Vec<_>, _>>()?[..] {
        [yaw, height @ 0.0..=90.0] => Ok(SunAngles { yaw, height }),
        _ => Err("give a yaw, and a height from 0 to 90, as in 140,35".into()),
    }
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| {
        text.trim().parse().ok().filter(|side| (1..=limits::IMAGE_SIDE).contains(side))
    };
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or(format!(
        "give a size such as 1280x720; the limit is {} pixels a side",
        limits::IMAGE_SIDE
    ))
}

fn units(text: &str) -> Result<f64, String> {
    let named = UNITS.into_iter().zip(UNIT_WORDS).find(|((name, _), word)| {
        [name, word].iter().any(|known| text.eq_ignore_ascii_case(known))
    });
    named
        .map(|((_, metres), _)| metres)
        .or(within(text, 1e-9..=1e9).ok())
        .ok_or("give m, cm, mm, in, ft, or a number of metres above 0".into())
}

fn setting(text: &str) -> Result<(String, String), String> {
    text.split_once('=')
        .map(|(key, value)| (key.trim().into(), value.into()))
        .ok_or("write KEY=VALUE, as in camera.fov=75".into())
}

pub fn path_ending_in(text: &str, endings: &[&str]) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    if endings.contains(&extension(&path).as_str()) {
        Ok(path)
    } else {
        Err(format!("the name must end in .{}", endings.join(" or .")))
    }
}

fn world_path(text: &str) -> Result<PathBuf, String> {
    path_ending_in(text, &["glb", "txt"])
}
