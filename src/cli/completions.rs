//! `worldwalk completions`.

use super::arguments::Arguments;
use super::report::{Outcome, print};

pub fn run(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::grammar(), "worldwalk", &mut script);
    print(String::from_utf8_lossy(&script).trim_end())
}
