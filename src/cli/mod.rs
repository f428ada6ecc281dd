//! The commands, one to a file.

mod arguments;
mod bench;
mod check;
mod completions;
mod config;
#[cfg(windows)]
mod console;
mod convert;
mod frames;
mod new;
mod opening;
mod options;
mod plan;
mod reach;
mod render;
mod replay;
mod report;
mod tour;
mod walk;

use crate::files::output::{interrupt, tell};
use arguments::{Arguments, Command};
use options::Visit;
use report::Failure;
use std::process::ExitCode;

pub fn run() -> ExitCode {
    let (Arguments { command, window }, choice) = Arguments::read();
    interrupt::watch();
    #[cfg(windows)]
    let lacks_console = command.is_none() && console::close_if_own();
    let outcome = match command {
        None => walk::run(window, choice),
        Some(Command::Render(order)) => render::run(&order, choice),
        Some(Command::Check { worlds, json, strict, visit }) => {
            check::run(&worlds, json, strict, &visit, choice)
        }
        Some(Command::Plan(order)) => plan::run(&order, choice),
        Some(Command::Reach(question)) => reach::run(&question, choice),
        Some(Command::Tour(order)) => tour::run(&order, choice),
        Some(Command::Replay { play, json, output, force }) => {
            replay::run(&play, json, output.as_deref(), force, choice)
        }
        Some(Command::Bench { play, json }) => bench::run(&play, json, choice),
        Some(Command::Convert { world, output, force, pose, reading }) => convert::run(
            &world,
            &output,
            force,
            &Visit { pose, reading, ..Visit::default() },
            choice,
        ),
        Some(Command::New { file, force }) => new::run(&file, force, &choice),
        Some(Command::Config { init: true, force }) => config::init(force, &choice),
        Some(Command::Config { .. }) => config::run(&choice),
        Some(Command::Completions { shell }) => completions::run(shell),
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
