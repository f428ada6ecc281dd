//! The commands, one to a file.

mod baking;
mod bench;
mod check;
mod command_line;
mod completions;
mod config;
#[cfg(windows)]
mod console;
mod convert;
mod daylight;
mod diff;
mod frames;
mod help;
mod list;
mod lsp;
mod new;
mod opening;
mod options;
mod plan;
mod reach;
mod render;
mod replay;
mod report;
mod sheets;
mod table;
mod tour;
mod walk;

use crate::files::output::{interrupt, tell};
use command_line::{Command, CommandLine};
use report::Failure;
use std::process::ExitCode;

pub fn run() -> ExitCode {
    let (CommandLine { command, window }, choice) = CommandLine::read();
    interrupt::watch();
    #[cfg(windows)]
    let lacks_console = command.is_none() && console::close_if_own();
    let outcome = match command {
        None => walk::run(window, choice),
        Some(Command::Render(arguments)) => render::run(&arguments, choice),
        Some(Command::Check(arguments)) => check::run(&arguments, choice),
        Some(Command::List(arguments)) => list::run(&arguments, choice),
        Some(Command::Diff(arguments)) => diff::run(&arguments, choice),
        Some(Command::Plan(arguments)) => plan::run(&arguments, choice),
        Some(Command::Reach(arguments)) => reach::run(&arguments, choice),
        Some(Command::Daylight(arguments)) => daylight::run(&arguments, choice),
        Some(Command::Tour(arguments)) => tour::run(&arguments, choice),
        Some(Command::Replay(arguments)) => replay::run(&arguments, choice),
        Some(Command::Bench(arguments)) => bench::run(&arguments, choice),
        Some(Command::Convert(arguments)) => convert::run(arguments, choice),
        Some(Command::New { file, from, force }) => new::run(&file, &from, force, &choice),
        Some(Command::Config { init: true, force }) => config::init(force, &choice),
        Some(Command::Config { .. }) => config::run(&choice),
        Some(Command::Lsp { .. }) => lsp::run(&choice),
        Some(Command::Completions { shell }) => completions::run(shell),
        Some(Command::Help { topic }) => help::run(topic.as_deref(), CommandLine::grammar()),
    };
    let status = match outcome {
        Ok(()) | Err(Failure::ClosedPipe) => ExitCode::SUCCESS,
        Err(Failure::Errors(errors)) => {
            tell(&errors);
            #[cfg(windows)]
            if lacks_console {
                console::show(&errors);
            }
            ExitCode::FAILURE
        }
    };
    interrupt::resume();
    status
}
