//! Located messages and their display.

use crate::base::limits;
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use std::fmt::{self, Display};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    /// Tells what was done, and is no problem.
    Note,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub file: Arc<Path>,
    /// Lines count from 1. A binary file has none.
    pub line: Option<u32>,
    /// Bytes of the line to mark. `None` marks all of it.
    pub span: Option<Range<usize>>,
    /// The line itself, once `source::quote` has fetched it.
    pub text: Option<Vec<u8>>,
}

impl Place {
    pub fn file(file: &Path) -> Self {
        Self { file: file.into(), line: None, span: None, text: None }
    }

    /// Line 0 stands for no line.
    pub fn line(file: &Path, line: u32) -> Self {
        Self { line: (line > 0).then_some(line), ..Self::file(file) }
    }

    pub fn span(file: &Path, line: u32, span: Range<usize>) -> Self {
        Self { span: Some(span), ..Self::line(file, line) }
    }

    /// Columns count characters, from 1.
    pub fn column(&self) -> Option<usize> {
        let before = match self.pieces() {
            Some([before, ..]) => String::from_utf8_lossy(before).chars().count(),
            None => self.span.as_ref().map_or(0, |span| span.start),
        };
        self.line.map(|_| before + 1)
    }

    /// The line before the mark, under it and after it.
    fn pieces(&self) -> Option<[&[u8]; 3]> {
        let text = self.text.as_deref()?;
        let whole = text.len() - text.trim_ascii_start().len()..text.trim_ascii_end().len();
        let span = self.span.clone().unwrap_or(whole);
        let start = span.start.min(text.len());
        let end = span.end.clamp(start, text.len());
        Some([&text[..start], &text[start..end], &text[end..]])
    }

    /// The line, safe to show and cut to a readable length, and the bytes of it to mark.
    fn excerpt(&self) -> Option<(String, Range<usize>)> {
        const CONTEXT_BYTES: usize = 100;
        let [before, marked, after] = self.pieces()?;
        let shown = |bytes: &[u8]| {
            printable(&String::from_utf8_lossy(&bytes[..bytes.len().min(CONTEXT_BYTES)]))
        };
        let before = shown(&before[before.len().saturating_sub(CONTEXT_BYTES)..]);
        let marked = shown(marked);
        let span = before.len()..before.len() + marked.len();
        Some((before + &marked + &shown(after), span))
    }
}

impl Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", shown_path(&self.file))?;
        match (self.line, self.column()) {
            (Some(line), Some(column)) => write!(out, ":{line}:{column}"),
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: &'static str,
    pub problem: String,
    pub advice: Vec<String>,
    pub place: Option<Box<Place>>,
    /// The `PLACE` lines that led here, innermost first.
    pub placed_by: Vec<Place>,
}

impl Diagnostic {
    pub fn error(code: &'static str, problem: impl Display) -> Self {
        Self {
            severity: Severity::Error,
            code,
            problem: printable(&problem.to_string()),
            advice: Vec::new(),
            place: None,
            placed_by: Vec::new(),
        }
    }

    pub fn warning(code: &'static str, problem: impl Display) -> Self {
        Self::error(code, problem).into_warning()
    }

    pub fn note(code: &'static str, news: impl Display) -> Self {
        Self { severity: Severity::Note, ..Self::error(code, news) }
    }

    pub fn over_limit(what: &str, limit: impl Display) -> Self {
        Self::error("over-limit", format!("{what}: the limit is {limit}"))
    }

    pub fn into_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    pub fn advise(mut self, advice: impl Display) -> Self {
        self.advice.push(printable(&advice.to_string()));
        self
    }

    /// Tells what the names of a text world stood for, as in `i = 3`.
    pub fn with_values(mut self, values: Option<&str>) -> Self {
        self.advice.splice(..0, values.map(|values| printable(&format!("here {values}"))));
        self
    }

    /// Names the valid word that is nearest to a wrong one.
    pub fn suggest<'a>(self, wrong: &str, valid: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(wrong, valid) {
            Some((word, _)) => self.advise(format!("did you mean `{word}`?")),
            None => self,
        }
    }

    /// Gives the message a place, unless it has one.
    pub fn at(mut self, place: Place) -> Self {
        self.place.get_or_insert_with(|| Box::new(place));
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn is_note(&self) -> bool {
        self.severity == Severity::Note
    }

    /// The problem and its advice on one line.
    pub fn message(&self) -> String {
        let advice = self.advice.iter().map(|advice| format!("; {advice}"));
        let chain = self.placed_by.iter().map(|place| format!("; placed at {place}"));
        std::iter::once(self.problem.clone()).chain(advice).chain(chain).collect()
    }

    /// The message as a compiler would show it.
    pub fn render(&self, colored: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let mut group = Group::with_title(level.primary_title(&self.problem).id(self.code));
        if let Some(place) = &self.place {
            let excerpt = place.excerpt().zip(place.line);
            // The renderer works out a column from the excerpt, which is wrong if that was cut or escaped.
            let faithful = excerpt.as_ref().is_some_and(|((text, span), _)| {
                Some(text[..span.start].chars().count() + 1) == place.column()
            });
            group = group.elements((!faithful).then(|| Origin::path(place.to_string())));
            group = group.elements(excerpt.map(|((text, span), line)| {
                let snippet = Snippet::source(text)
                    .line_start(line as usize)
                    .path(faithful.then(|| shown_path(&place.file)));
                snippet.annotation(AnnotationKind::Primary.span(span))
            }));
        }
        let chain = self.placed_by.iter().map(|place| format!("placed at {place}"));
        let group = group
            .elements(chain.map(|note| Level::NOTE.message(note)))
            .elements(self.advice.iter().map(|advice| Level::HELP.message(advice)));
        if colored { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

/// Refuses a count that is past its limit. `worded` gives the limit as the message shows it.
#[inline]
pub fn at_most<T: Display>(
    count: u64,
    limit: u64,
    problem: &str,
    worded: fn(u64) -> T,
) -> Result<()> {
    if count <= limit { Ok(()) } else { Err(Diagnostic::over_limit(problem, worded(limit))) }
}

/// The messages of one run, in the order they arose and within the limits on their number.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub diagnostics: Vec<Diagnostic>,
    errors: usize,
}

impl Report {
    pub fn add(&mut self, diagnostic: Diagnostic) {
        if diagnostic.is_error() {
            if self.is_full() {
                return;
            }
            self.errors += 1;
        } else if self.has_enough(diagnostic.code) {
            return;
        }
        self.diagnostics.push(diagnostic);
    }

    pub fn has_enough(&self, code: &str) -> bool {
        let alike = self.diagnostics.iter().filter(|earlier| earlier.code == code);
        alike.count() >= limits::WARNINGS_OF_A_KIND
    }

    pub fn errors(&self) -> usize {
        self.errors
    }

    pub fn is_full(&self) -> bool {
        self.errors >= limits::ERRORS_REPORTED
    }

    /// `keep` hears each message with its index.
    pub fn retain(&mut self, keep: impl Fn(usize, &Diagnostic) -> bool) {
        let mut indices = 0..;
        self.diagnostics.retain(|message| indices.next().is_some_and(|index| keep(index, message)));
        self.errors = self.diagnostics.iter().filter(|kept| kept.is_error()).count();
    }
}

/// A word is near another if no more than one letter in this many is wrong.
const LETTERS_AN_EDIT: usize = 3;

/// The valid word nearest to `wrong` if any is near, ignoring case, and how many edits away it is.
fn nearest<'a>(wrong: &str, valid: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, usize)> {
    let wrong: String = wrong.to_lowercase().chars().take(64).collect();
    let edits = |word: &'a str| (word, strsim::osa_distance(&wrong, &word.to_lowercase()));
    // `left` is nearer to `turn_left` than to `edit`, whatever the edits say.
    let shares_a_word = |word: &str| {
        word.to_lowercase()
            .split(['_', '.'])
            .any(|part| wrong.split(['_', '.']).any(|other| part == other))
    };
    let letters = wrong.chars().count();
    let allowed = if letters < 2 { 0 } else { letters.div_ceil(LETTERS_AN_EDIT) };
    let is_part = |word: &str| {
        let word = word.to_lowercase();
        letters.min(word.chars().count()) >= LETTERS_AN_EDIT
            && (word.contains(&wrong) || wrong.contains(&word))
    };
    valid
        .into_iter()
        .map(edits)
        .filter(|&(word, edits)| edits <= allowed || shares_a_word(word) || is_part(word))
        .min_by_key(|&(word, edits)| (edits > 2 && !shares_a_word(word), edits))
}

/// Whether a character could command a terminal or reorder the text around it.
pub fn is_unprintable(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '\t' => safe.push(' '),
            _ if is_unprintable(letter) => safe.extend(letter.escape_default()),
            _ => safe.push(letter),
        }
    }
    safe
}

/// Text from a file, as text and nothing more, in XML or HTML.
pub fn escaped(text: &str) -> String {
    let entity = |letter: char| match letter {
        '<' | '>' | '&' | '"' | '\'' => format!("&#{};", u32::from(letter)),
        '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER.into(),
        _ => letter.into(),
    };
    printable(text).chars().map(entity).collect()
}

pub fn shown_path(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

/// A word from a file, in backticks and no longer than a message can bear.
pub fn quoted(word: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 80;
    let word = word.as_ref();
    let more = if word.len() > LONGEST { "…" } else { "" };
    format!("`{}{more}`", String::from_utf8_lossy(&word[..word.len().min(LONGEST)]))
}

/// Words a count, as in `1 triangle` and `1,200 triangles`.
pub fn counted(count: u64, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", indicatif::HumanCount(count))
}

/// Words each count that is not zero.
pub fn counts<'a>(nouns: impl IntoIterator<Item = (u64, &'a str)>) -> Vec<String> {
    nouns.into_iter().filter(|it| it.0 > 0).map(|(count, noun)| counted(count, noun)).collect()
}

pub fn those_that_apply<'a>(phrases: &[(&'a str, bool)]) -> Vec<&'a str> {
    phrases.iter().filter(|phrase| phrase.1).map(|phrase| phrase.0).collect()
}

/// Words a size, as in `4 × 2.5 × 6.25`.
pub fn rounded_size(size: [f64; 3]) -> String {
    size.map(|side| crate::base::geometry::rounded(side, 3).to_string()).join(" × ")
}
