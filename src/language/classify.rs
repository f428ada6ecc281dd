//! Tells what a line is meant to be, when it is not plainly a row of numbers.
//!
//! Tutorial files have titles and labels with no comment mark, so not every unknown word can be an
//! error. But skipping a mistyped statement or vertex would draw the wrong world.

use super::statement::{self, Global, KEYWORDS, Placing, Statement};
use super::tokens::{Comma, Cursor};

/// A word in capitals with this many numbers after it is no heading.
const NUMBERS_OF_A_STATEMENT: usize = 3;
/// A keyword may be wrong in one letter of every three, and in two at most.
const LETTERS_AN_EDIT: usize = 3;
const MOST_EDITS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Statement,
    /// A bare count of triangles, before any vertex.
    Count(u64),
    Vertex,
    /// Mostly numbers, with something else in front.
    DamagedVertex,
    /// Its first word is no keyword. `near` is one that it resembles.
    Unknown {
        near: Option<&'static str>,
        verdict: Verdict,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Prose,
    /// A mistake in a file that uses statements, and a label in one that does not.
    MistakeAmongStatements,
    Mistake,
}

/// What the lines above have set up.
pub struct Above<'a> {
    pub seen_vertex: bool,
    pub numbers_a_vertex: usize,
    pub corners: usize,
    pub is_object: &'a dyn Fn(&[u8]) -> bool,
}

pub fn classify(text: &[u8], above: &Above) -> Kind {
    let cursor = Cursor::new(text, Comma::Gap);
    let has_keyword = statement::begins(cursor);
    // A semicolon is a gap between numbers, but before a word it is meant as a comment.
    let is_remark = text.trim_ascii_start().starts_with(b";");
    if has_keyword {
        let prose = Kind::Unknown { near: None, verdict: Verdict::Prose };
        return match heading(cursor) {
            _ if is_remark => prose,
            Some(keyword) => Kind::Unknown { near: Some(keyword), verdict: Verdict::Prose },
            None => Kind::Statement,
        };
    }
    let (word, (numbers, words)) = (cursor.peek_word(), census(cursor));
    if !above.seen_vertex && (numbers, words) == (1, 0) && word.iter().all(u8::is_ascii_digit) {
        return Kind::Count(fast_float2::parse::<f64, _>(word).unwrap_or_default() as u64);
    }
    let cut_at_sign = (numbers, words) == (0, 1) && matches!(word, b"-" | b"+" | b"." | b"-.");
    let numbered_title = !above.seen_vertex && numbers <= 1 && numbers + words > 1;
    if cursor.at_number() && !numbered_title || cut_at_sign {
        return Kind::Vertex;
    }
    let (near, verdict) = judge(text, numbers, above);
    let required = above.numbers_a_vertex;
    let is_name = word.len() > 2
        && word.iter().all(u8::is_ascii_alphabetic)
        && !(required - 1..=required).contains(&numbers);
    let is_vertex =
        numbers + 1 >= required && numbers > words && !is_name && !word.starts_with(b"/*");
    match verdict {
        Verdict::Mistake => Kind::Unknown { near, verdict },
        _ if is_vertex => Kind::DamagedVertex,
        _ if is_remark => Kind::Unknown { near, verdict: Verdict::Prose },
        _ => Kind::Unknown { near, verdict },
    }
}

/// The keyword that begins a line such as `SKY`, `Finish line` or `Sky 2`, which is no statement.
fn heading(cursor: Cursor) -> Option<&'static str> {
    let keyword = statement::COMMON_WORDS.into_iter().find(|word| { cursor }.keyword(word))?;
    let (mut rest, (numbers, _)) = (cursor, census(cursor));
    let is_in_capitals = rest.word() == keyword.as_bytes();
    let next = String::from_utf8_lossy(rest.peek_word()).to_uppercase();
    let is_value = |value: &&str| {
        strsim::osa_distance(&next, value) <= usize::from(value.len() > 3 && keyword == "LIGHTING")
    };
    let is_like_statement = numbers > usize::from(!is_in_capitals || !rest.at_number())
        || ["ON", "OFF", "NONE", "REAL", "SIMPLE", "MATTE"].iter().any(is_value)
        || rest.comment().is_some_and(|text| text.get(1).is_some_and(u8::is_ascii_hexdigit));
    (!is_like_statement && statement::parse(cursor).is_err()).then_some(keyword)
}

fn judge(text: &[u8], numbers: usize, above: &Above) -> (Option<&'static str>, Verdict) {
    let mut cursor = Cursor::new(text, Comma::Gap);
    let word = cursor.word();
    let rest = &text[cursor.last_span().end..];
    let word = word.strip_suffix(b":").unwrap_or(word);
    let in_capitals = word.len() > 1 && word.iter().all(u8::is_ascii_uppercase);
    let candidates = near_keywords(word);
    let mended = candidates.iter().find_map(|&keyword| {
        let line = [keyword.as_bytes(), rest].concat();
        let parse = |comma| statement::parse(Cursor::new(&line, comma)).ok();
        let statement = parse(Comma::Gap).or_else(|| parse(Comma::DecimalPoint))?;
        (!matches!(statement, Statement::Count(..))).then_some((keyword, statement))
    });
    if (above.is_object)(word) && { cursor }.keyword("AT") {
        return (Some("PLACE"), Verdict::Mistake);
    }
    let leading_numbers = std::iter::from_fn(|| cursor.number().ok()).count();
    let verdict = match &mended {
        Some(_) if numbers > 0 => Verdict::Mistake,
        Some((keyword, statement)) if in_capitals => judge_mended(word, keyword, statement, above),
        _ if in_capitals && leading_numbers >= NUMBERS_OF_A_STATEMENT => {
            Verdict::MistakeAmongStatements
        }
        _ => Verdict::Prose,
    };
    (mended.map(|(keyword, _)| keyword).or(candidates.first().copied()), verdict)
}

/// For a word in capitals that, once mended, begins a statement with no numbers.
fn judge_mended(word: &[u8], keyword: &str, statement: &Statement, above: &Above) -> Verdict {
    let sorted = |letters: &[u8]| {
        let mut letters = letters.to_vec();
        letters.sort_unstable();
        letters
    };
    // `LINE` and `LIENS` are slips of the hand, where `PINES` is another word.
    let is_slip = word.len() != keyword.len() || sorted(word) == sorted(keyword.as_bytes());
    match statement {
        Statement::Texture(Some(name), _)
        | Statement::Place(Placing { what: name, .. })
        | Statement::Object(name) => {
            // A heading such as `PALACE GARDEN` is in capitals throughout.
            let is_heading = !name.text.contains(char::is_lowercase);
            match name.text.trim_end_matches('.').contains('.') {
                true => Verdict::Mistake,
                false if is_heading && !(above.is_object)(&name.bytes) => Verdict::Prose,
                false => Verdict::MistakeAmongStatements,
            }
        }
        Statement::Corners(corners) if word == b"QUAD" || is_slip && *corners != above.corners => {
            Verdict::MistakeAmongStatements
        }
        // `SKYLIGHT` is a heading.
        Statement::Global(Global::Daylight(_)) => Verdict::Prose,
        // A missing `END` is reported anyway.
        Statement::Corners(_) | Statement::End => Verdict::Prose,
        _ => Verdict::Mistake,
    }
}

/// The keywords that this word could be a mistyping of, nearest first.
fn near_keywords(word: &[u8]) -> Vec<&'static str> {
    let word = String::from_utf8_lossy(word).to_uppercase();
    let edits = |keyword: &'static str| {
        let allowed = (keyword.len() / LETTERS_AN_EDIT).clamp(1, MOST_EDITS);
        let edits = (word.len().abs_diff(keyword.len()) <= allowed)
            .then(|| strsim::osa_distance(&word, keyword))?;
        (edits <= allowed).then_some((edits, keyword))
    };
    let mut near: Vec<_> = KEYWORDS.iter().filter_map(|(keyword, _)| edits(keyword)).collect();
    near.sort_by_key(|&(edits, _)| edits);
    near.into_iter().map(|(_, keyword)| keyword).collect()
}

/// How many numbers, and how many other words, are left on a line.
pub fn census(mut cursor: Cursor) -> (usize, usize) {
    let (mut numbers, mut words) = (0, 0);
    while !cursor.is_finished() {
        let mut after = cursor;
        if after.number().is_ok() {
            (cursor, numbers) = (after, numbers + 1);
        } else {
            cursor.word();
            words += 1;
        }
    }
    (numbers, words)
}
