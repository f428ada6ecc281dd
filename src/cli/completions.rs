//! `worldwalk completions`.

use super::command_line::CommandLine;
use super::report::{Outcome, print};

pub fn run(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut CommandLine::grammar(), "worldwalk", &mut script);
    print(String::from_utf8_lossy(&script).trim_end())
}
