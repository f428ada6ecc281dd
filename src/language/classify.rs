//! Tells what a line is meant to be, when it is not plainly a row of numbers.
//!
//! Tutorial files have titles and labels with no comment mark, so not every unknown word can be an
//! error. But skipping a mistyped statement or vertex would draw the wrong world.

use super::body::Opener;
use super::columns::Columns;
use super::cursor::Cursor;
use super::expression::{name_at, names_in, operator};
use super::globals::Global;
use super::keywords::{KEYWORDS, Keyword, LOOK_OPTIONS};
use super::names::Names;
use super::objects::Objects;
use super::statement::{self, Statement};
use super::tokens::{self, Comma};

/// A word in capitals with this many numbers after it is no heading.
const NUMBERS_OF_A_STATEMENT: usize = 3;
/// A keyword may be wrong in one letter of every three, and in two at most.
const LETTERS_AN_EDIT: usize = 3;
const MOST_EDITS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Statement(Keyword),
    /// A bare count of triangles, before any vertex.
    Count(u64),
    Vertex,
    /// Mostly numbers, with something else in front.
    DamagedVertex,
    /// Its first word is no keyword. `near` is one that it resembles.
    Unknown {
        near: Option<Keyword>,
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
    pub is_program: bool,
    pub has_rooms: bool,
    pub columns: &'a Columns,
    pub corners: usize,
    pub names: &'a Names,
    pub objects: &'a Objects,
}

impl Above<'_> {
    fn reads_as_vertex(&self, text: &[u8]) -> bool {
        let read = |comma| self.columns.read_line(Cursor::with(text, comma, Some(self.names)));
        [Comma::Gap, Comma::DecimalPoint]
            .into_iter()
            .any(|comma| matches!(read(comma), Ok((_, None))))
    }

    /// The keyword of a line such as `Cone 0 0 0 1 1 1`, which counts only because it is complete.
    fn complete_statement(&self, text: &[u8]) -> Option<Keyword> {
        let parses = |comma| statement::parse(Cursor::with(text, comma, Some(self.names))).is_ok();
        Keyword::read(&mut Cursor::new(text)).filter(|keyword| {
            keyword.counts_if_complete() && (parses(Comma::Gap) || parses(Comma::DecimalPoint))
        })
    }

    fn is_name(&self, word: &[u8]) -> bool {
        self.names.get(word).is_some()
    }
}

pub fn classify(text: &[u8], above: &Above) -> Kind {
    let (cursor, is_remark) = (Cursor::new(text), tokens::is_remark(text));
    let begins_with_name =
        !is_remark && names_in(cursor.peek_word()).any(|word| above.is_name(word));
    match Keyword::begin(&mut { cursor }).or_else(|| above.complete_statement(text)) {
        Some(_) if is_remark => return Kind::Unknown { near: None, verdict: Verdict::Prose },
        Some(_) if begins_with_name && above.reads_as_vertex(text) => return Kind::Vertex,
        Some(keyword) => return Kind::Statement(keyword),
        None if begins_with_name && above.objects.get(cursor.peek_word()).is_none() => {
            let is_sum = text.contains(&b'=');
            let near = Keyword::named("LET");
            return if is_sum && !above.reads_as_vertex(text) {
                Kind::Unknown { near, verdict: Verdict::Mistake }
            } else {
                Kind::Vertex
            };
        }
        None => {}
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
    let required = above.columns.required();
    let is_name = word.len() > 2
        && word.iter().all(u8::is_ascii_alphabetic)
        && !(required - 1..=required).contains(&numbers);
    let has_named_values =
        numbers + words == required && names_in(text).any(|word| above.is_name(word));
    let is_vertex = (numbers + 1 >= required && numbers > words && !is_name || has_named_values)
        && !word.starts_with(b"/*");
    match verdict {
        Verdict::Mistake => Kind::Unknown { near, verdict },
        _ if !is_remark && above.reads_as_vertex(text) => Kind::Vertex,
        _ if is_vertex => Kind::DamagedVertex,
        _ if is_remark => Kind::Unknown { near, verdict: Verdict::Prose },
        _ => Kind::Unknown { near, verdict },
    }
}

/// For a line that begins with an unreserved word and does not parse: whether it is like `SKY`,
/// `WALL 2` or `FINISH LINE`, and not a statement gone wrong.
pub fn is_heading(keyword: Keyword, text: &[u8], above: &Above) -> bool {
    let mut rest = Cursor::new(text);
    rest.word();
    let next = String::from_utf8_lossy(rest.peek_word()).to_uppercase();
    let is_value = |value: &&str| {
        strsim::osa_distance(&next, value)
            <= usize::from(value.len() > 3 && keyword.word == "LIGHTING")
    };
    let has_option = ["ON", "OFF", "NONE", "REAL", "SIMPLE", "MATTE"].iter().any(is_value)
        && ["LIGHTING", "SKY", "DAYLIGHT", "GLOW", "FINISH"].contains(&keyword.word)
        || rest.comment().is_some_and(|text| text.get(1).is_some_and(u8::is_ascii_hexdigit));
    let takes_name = ["LET", "ZONE", "VIEW", "MATERIAL", "GROUP"].contains(&keyword.word);
    if takes_name && !name_at(rest.peek_word()).is_empty() {
        rest.word();
    }
    let (numbers, words) = census(rest);
    if keyword.is_capitals_only() {
        // `ROOM 1` and `DOOR TO THE HALL` are headings, even among rooms.
        let mut later = rest;
        let words = std::iter::from_fn(|| (!later.is_finished()).then(|| later.word()));
        let mut telling = words.take(if above.has_rooms { usize::MAX } else { 1 });
        let has_small_letters = telling.any(|word| word.iter().any(u8::is_ascii_lowercase));
        let says_where = names_in(text).any(|word| matches!(word, b"AT" | b"AGAINST" | b"WIDTH"));
        let names_a_thing = has_small_letters || rest.at_quote();
        return numbers < NUMBERS_OF_A_STATEMENT
            && !(names_a_thing && (above.has_rooms || says_where));
    }
    let is_worked_out = |word: &[u8]| (0..word.len()).any(|at| operator(&word[at..]).is_some());
    let is_like_statement = match keyword.word {
        "LET" => {
            numbers + words > 0
                && (above.is_program || rest.at_number() || is_worked_out(rest.peek_word()))
        }
        "REPEAT" if above.is_program => numbers + words > 0,
        "REPEAT" => {
            (numbers + words == 1 && !rest.peek_word().iter().all(u8::is_ascii_alphabetic)) || {
                rest.word();
                rest.keyword("AS")
            }
        }
        "MATERIAL" => names_in(text)
            .skip(2)
            .any(|word| LOOK_OPTIONS.iter().any(|option| word == option.as_bytes())),
        "GROUP" => Opener::of(text).is_some() && (above.is_program || numbers > 0) || numbers > 2,
        "SITE" => numbers > 1 || matches!(rest.peek_word(), [b'0'..=b'9' | b'-', _, _, _, ..]),
        "USE" => above.is_program && words > 0,
        _ if above.is_program => {
            numbers > 1 || names_in(text).skip(1).any(|word| above.is_name(word))
        }
        _ => numbers > 1 && numbers > 2 * words,
    };
    !has_option && !is_like_statement
}

fn judge(text: &[u8], numbers: usize, above: &Above) -> (Option<Keyword>, Verdict) {
    let mut cursor = Cursor::new(text);
    let word = cursor.word();
    let rest = &text[cursor.last_span().end..];
    let word = word.strip_suffix(b":").unwrap_or(word);
    let in_capitals = word.len() > 1 && word.iter().all(u8::is_ascii_uppercase);
    let candidates = near_keywords(word, above.has_rooms);
    let mended = candidates.iter().find_map(|&keyword| {
        let line = [keyword.word.as_bytes(), rest].concat();
        // `LEFT WALL 1` is a heading, and no `LET`, in a file that is not a program.
        let may_be = above.is_program || keyword.is_reserved();
        let parse = |comma, names| statement::parse(Cursor::with(&line, comma, names)).ok();
        let plain = parse(Comma::Gap, None).or_else(|| parse(Comma::DecimalPoint, None));
        let statement =
            plain.or_else(|| parse(Comma::Gap, Some(above.names)).filter(|_| above.is_program))?;
        let is_heading =
            word.eq_ignore_ascii_case(keyword.word.as_bytes()) && numbers < NUMBERS_OF_A_STATEMENT;
        (may_be && !is_heading && !matches!(statement, Statement::Count(..)))
            .then_some((keyword, statement))
    });
    if above.objects.get(word).is_some() && { cursor }.keyword("AT") {
        return (Keyword::named("PLACE"), Verdict::Mistake);
    }
    let has_values = numbers > 0 || names_in(rest).any(|word| above.is_name(word));
    let mut values = if above.names.is_empty() {
        cursor
    } else {
        Cursor::with(rest, Comma::Gap, Some(above.names))
    };
    let leading_numbers = std::iter::from_fn(|| values.number().ok()).count();
    let verdict = match &mended {
        Some(_) if has_values => Verdict::Mistake,
        Some((keyword, statement)) if in_capitals => {
            judge_mended(word, keyword.word, statement, above)
        }
        _ if in_capitals
            && word.len() > 2
            && leading_numbers >= NUMBERS_OF_A_STATEMENT
            && !above.names.is_empty() =>
        {
            Verdict::Mistake
        }
        _ if in_capitals && leading_numbers >= NUMBERS_OF_A_STATEMENT => {
            Verdict::MistakeAmongStatements
        }
        _ => Verdict::Prose,
    };
    let synonym = Keyword::named("BOX").filter(|_| word.eq_ignore_ascii_case(b"CUBE"));
    (synonym.or(mended.map(|(keyword, _)| keyword)).or(candidates.first().copied()), verdict)
}

/// Judges a word in capitals that, once mended, begins a statement with no numbers.
fn judge_mended(word: &[u8], keyword: &str, statement: &Statement, above: &Above) -> Verdict {
    let sorted = |letters: &[u8]| {
        let mut letters = letters.to_vec();
        letters.sort_unstable();
        letters
    };
    // `LINE` and `LIENS` are slips of the hand, where `PINES` is another word.
    let is_slip = word.len() != keyword.len() || sorted(word) == sorted(keyword.as_bytes());
    match statement {
        _ if let Some(name) = statement.subject() => {
            // A heading such as `PALACE GARDEN` is in capitals throughout.
            let is_heading = !name.text.contains(char::is_lowercase);
            match name.text.trim_end_matches('.').contains('.') {
                true => Verdict::Mistake,
                false if is_heading && above.objects.get(&name.bytes).is_none() => Verdict::Prose,
                false => Verdict::MistakeAmongStatements,
            }
        }
        Statement::Corners(corners) if word == b"QUAD" || is_slip && *corners != above.corners => {
            Verdict::MistakeAmongStatements
        }
        // `SKYLIGHT` is a heading, and so is `SIZE 10 20`.
        Statement::Global(Global::Daylight(_) | Global::Site(_)) => Verdict::Prose,
        // A missing or a stray `END` is reported anyway.
        Statement::Corners(_) | Statement::Group(_) | Statement::End => Verdict::Prose,
        _ => Verdict::Mistake,
    }
}

/// The keywords within a small edit distance of this word, nearest first. Only a world that has rooms can have meant the newest.
fn near_keywords(word: &[u8], has_rooms: bool) -> Vec<Keyword> {
    let word = String::from_utf8_lossy(word).to_uppercase();
    let edits = |&keyword: &Keyword| {
        let allowed = (keyword.word.len() / LETTERS_AN_EDIT).clamp(1, MOST_EDITS);
        let edits = (word.len().abs_diff(keyword.word.len()) <= allowed)
            .then(|| strsim::osa_distance(&word, keyword.word))?;
        (edits <= allowed).then_some((edits, keyword))
    };
    let mut near: Vec<_> = KEYWORDS
        .iter()
        .filter(|it| has_rooms || !it.is_capitals_only())
        .filter_map(edits)
        .collect();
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
