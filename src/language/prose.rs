//! The lines that are skipped, and what is said of them. That depends on whether the file turns out
//! to use statements.

use super::classify::Verdict;
use super::cursor::Cursor;
use super::keywords::Keyword;
use crate::base::diagnostic::{Diagnostic, Place, Result, quoted};
use crate::base::limits;
use crate::import::Context;
use std::path::Path;

const IF_A_REMARK: &str = "if the line is a remark, start it with `//`";

#[derive(Default)]
pub struct Prose {
    pub uses_statements: bool,
    /// Whether it has a statement that needs more than reserved words and plain numbers. In such a
    /// file a doubtful line is more likely a mistake than a heading.
    pub is_program: bool,
    /// Errors in lines that are only prose if the file uses no statement.
    maybe_prose: Vec<Diagnostic>,
    /// Lines that were skipped with a warning, and are errors if it does use one.
    maybe_mistakes: Vec<Diagnostic>,
    skipped_words: Vec<Vec<u8>>,
    /// The line of a `/*` that is not closed yet.
    pub block_comment: Option<u32>,
}

impl Prose {
    pub fn set_aside(&mut self, error: Diagnostic) -> Result<()> {
        let error = error.advise(IF_A_REMARK);
        if self.uses_statements {
            return Err(error);
        } else if self.maybe_prose.len() < limits::ERRORS_REPORTED {
            self.maybe_prose.push(error);
        }
        Ok(())
    }

    /// Returns the warning, unless one like it has been given.
    pub fn skip(
        &mut self,
        text: &[u8],
        (file, line): (&Path, u32),
        near: Option<Keyword>,
        verdict: Verdict,
    ) -> Result<Option<Diagnostic>> {
        let mut cursor = Cursor::new(text);
        let is_keyword = Keyword::begin(&mut { cursor }).is_some_and(|found| Some(found) == near);
        let word = cursor.word();
        let problem = match is_keyword {
            true => format!("{} lacks the values that would make it a statement", quoted(word)),
            false => format!("{} is not a statement", quoted(word)),
        };
        let place = Place::span(file, line, cursor.last_span());
        let unknown = Diagnostic::error("unknown-statement", problem).at(place);
        let mistake = (near.iter())
            .fold(unknown.clone(), |error, near| {
                error.advise(format!("did you mean `{}`?", near.word))
            })
            .advise(IF_A_REMARK);
        match verdict {
            Verdict::Mistake => return Err(mistake),
            Verdict::MistakeAmongStatements if self.uses_statements => return Err(mistake),
            Verdict::MistakeAmongStatements
                if self.maybe_mistakes.len() < limits::ERRORS_REPORTED =>
            {
                self.maybe_mistakes.push(mistake)
            }
            _ => {}
        }

        if word.starts_with(b"/*") {
            self.block_comment = Some(line);
        }
        if memchr::memmem::find(text, b"*/").is_some() {
            self.block_comment = None;
        }
        let word = word.to_ascii_lowercase();
        if self.skipped_words.len() >= limits::WARNINGS_OF_A_KIND
            || self.skipped_words.contains(&word)
        {
            return Ok(None);
        }
        self.skipped_words.push(word);
        let unless = near.map_or(String::new(), |near| match is_keyword {
            true => format!(", or write `{}`", near.usage()),
            false => format!(", unless you meant `{}`", near.word),
        });
        let advice = format!("the line is skipped: start it with `//`{unless}");
        Ok(Some(unknown.into_warning().advise(advice)))
    }

    /// Refuses a vertex or a statement that stands after an unclosed `/*`.
    #[cold]
    pub fn refuse_block_comment(&mut self, file: &Path) -> Result<()> {
        self.block_comment.take().map_or(Ok(()), |line| {
            Err(Diagnostic::error("block-comment", "`/*` does not hide the lines below it")
                .advise("start each of those lines with `//`")
                .at(Place::line(file, line)))
        })
    }

    pub fn settle(self, context: &mut Context, has_vertices: bool) {
        let is_strict = self.uses_statements || !has_vertices;
        for error in self.maybe_mistakes.into_iter().filter(|_| is_strict) {
            context.report.retain(|_, warning| warning.place != error.place);
            context.say(error);
        }
        for error in self.maybe_prose {
            let skipped =
                Diagnostic::warning("unknown-statement", "this line only looks like a statement")
                    .advise("it is skipped: start it with `//`");
            context.say(if is_strict {
                error
            } else {
                Diagnostic { place: error.place, ..skipped }
            });
        }
    }
}
