//! `worldwalk lsp`.

use super::opening::Opening;
use super::options::CommonArguments;
use super::report::Outcome;
use crate::settings::Choice;

pub fn run(choice: &Choice) -> Outcome {
    let common = CommonArguments::default();
    Ok(crate::lsp::serve(&|path, sources| match Opening::new(&common, choice.clone()) {
        Err(errors) => (errors, Vec::new()),
        Ok(mut opening) => {
            (opening.sources, opening.symbols) = (sources, Some(Vec::new()));
            let messages = opening.examine(&[path.into()]).map(|_| opening.warnings);
            (messages.unwrap_or_else(|errors| errors), opening.symbols.unwrap_or_default())
        }
    })?)
}
