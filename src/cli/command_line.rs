//! The grammar of the command line, and its reading.

use super::walk;
use crate::base::diagnostic::quoted;
use crate::settings::Choice;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use std::path::{Path, PathBuf};

/// Write a world in a text file, or open a 3D model, and walk through it.
#[derive(Parser)]
#[command(
    name = "worldwalk",
    version,
    disable_help_subcommand = true,
    after_help = "In the window, F1 lists the keys. `worldwalk help statements` lists what a text world can say."
)]
pub struct CommandLine {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub window: walk::Arguments,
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

impl CommandLine {
    /// clap's own global options would let a `--set` after the command wipe out one before it.
    pub fn grammar() -> clap::Command {
        let with_settings = |command: clap::Command| {
            let about = command.get_about().cloned().unwrap_or_default();
            SettingOptions::augment_args(command).about(about)
        };
        with_settings(Self::command()).mut_subcommands(with_settings)
    }

    /// Ends the process, as any bad usage does.
    fn refuse(problem: &str) -> ! {
        Self::grammar().error(clap::error::ErrorKind::ArgumentConflict, problem).exit()
    }

    /// The window would wait for a file of this name, though a command was probably meant.
    fn refuse_stray_word(word: &Path) {
        /// In edits.
        const LIKE_A_COMMAND: usize = 2;
        let (grammar, text) = (Self::grammar(), word.to_string_lossy());
        let commands = || grammar.get_subcommands().map(clap::Command::get_name);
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
        if arguments.command.is_some() && arguments.window != walk::Arguments::default() {
            Self::refuse("put the world and its options after the command");
        } else if let Some(Command::Render(render)) = &arguments.command {
            render.misuse().inspect(|problem| Self::refuse(problem));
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

#[derive(Subcommand)]
pub enum Command {
    /// Save one picture
    Render(super::render::Arguments),
    /// Report a world's size, bounds, textures and problems
    Check(super::check::Arguments),
    /// List a world's elements, with their properties
    List(super::list::Arguments),
    /// Say which elements were added, removed or changed between two versions
    Diff(super::diff::Arguments),
    /// Draw a floor plan or a section
    Plan(super::plan::Arguments),
    /// Say where the body can get to, and what stops it
    Reach(super::reach::Arguments),
    /// Measure each room's daylight factor and hours of sun
    Daylight(super::daylight::Arguments),
    /// Make a tour to send to someone: a web page or a film
    Tour(super::tour::Arguments),
    /// Play a walk script, and print its last pose
    Replay(super::replay::Arguments),
    /// Time the opening of a world and each frame of a walk script
    Bench(super::bench::Arguments),
    /// Write a world as .glb, or as .txt with its textures beside it
    Convert(super::convert::Arguments),
    /// Write a small commented world to start from
    New {
        file: PathBuf,
        /// Write this shipped world, such as flat, house or exhibition
        #[arg(long, value_name = "WORLD", default_value = "starter")]
        from: String,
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
    /// Serve an editor with errors, completion and help, by the Language Server Protocol
    Lsp {
        /// Some editors pass this, and it changes nothing
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Explain a command, a statement such as BOX, or an object of the kit
    Help {
        /// One of those, or `statements` or `kit` for a list
        topic: Option<String>,
    },
}

fn setting(text: &str) -> Result<(String, String), String> {
    text.split_once('=')
        .map(|(key, value)| (key.trim().into(), value.into()))
        .ok_or("write KEY=VALUE, as in camera.fov=75".into())
}
