//! Keeps the lines of a `REPEAT`, an `IF` or an object with parameters, which may be run any number of times.

use super::cursor::Cursor;
use super::keywords::Keyword;
use super::placing::is_at_options;
use super::tokens;
use super::values::title;
use crate::base::diagnostic::Result;
use crate::import::model::check_depth;
use std::rc::Rc;

/// A longer line counts as more than one statement.
const BYTES_A_STATEMENT: usize = 128;

/// A line that an `END` closes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Opener {
    Repeat,
    If,
    /// An object with parameters.
    Template,
    /// Any other object, or a group. Its lines are run once, as they come.
    Scope,
}

impl Opener {
    /// Told from the words alone, since the values may not be known yet.
    pub fn of(text: &[u8]) -> Option<Self> {
        let mut cursor = Cursor::new(text);
        match Keyword::begin(&mut cursor).filter(|_| !tokens::is_remark(text))?.word {
            "REPEAT" if !cursor.is_finished() => Some(Self::Repeat),
            "IF" if super::condition::is_whole(text) => Some(Self::If),
            "OBJECT" if cursor.name().is_ok() => {
                Some(if cursor.keyword("WITH") { Self::Template } else { Self::Scope })
            }
            "GROUP"
                if is_at_options(cursor) || title(&mut cursor).is_ok() && is_at_options(cursor) =>
            {
                Some(Self::Scope)
            }
            _ => None,
        }
    }
}

pub struct Line {
    pub number: u32,
    /// Empty for a blank line or a comment.
    pub text: Vec<u8>,
    pub keyword: Option<Keyword>,
    pub opens: Option<Opener>,
    /// Whether running this line can run others.
    pub runs_others: bool,
    /// For an opener, whether any line up to its `END` can run others.
    pub has_inner_runs: bool,
    /// For an opener, the statements that one pass through its lines spends, inner runs apart.
    pub cost_of_a_pass: u64,
    /// The index of the line's own `END`.
    end: usize,
}

impl Line {
    pub fn is_else(&self) -> bool {
        let mut cursor = Cursor::new(&self.text);
        self.keyword.is_some() && cursor.keyword("ELSE") && cursor.is_finished()
    }
}

/// A body that has not come to its `END` yet.
#[derive(Default)]
pub struct Recording {
    pub lines: Vec<Line>,
    open: Vec<usize>,
}

impl Recording {
    /// The first line is an opener. Returns the body once the last is its `END`.
    /// `places_runs` tells whether the line places an object that has inner runs.
    pub fn add(&mut self, number: u32, text: &[u8], places_runs: bool) -> Result<Option<Body>> {
        if text.is_empty() && self.lines.last().is_some_and(|last| last.text.is_empty()) {
            return Ok(None);
        }
        let keyword = Keyword::begin(&mut Cursor::new(text)).filter(|_| !tokens::is_remark(text));
        let (index, opens) = (self.lines.len(), Opener::of(text));
        let word = keyword.map_or("", |keyword| keyword.word);
        let runs_others = places_runs || matches!(word, "REPEAT" | "OBJECT");
        let mut cost = if word == "END" { 0 } else { text.len().div_ceil(BYTES_A_STATEMENT) };
        for &outer in self.open.iter().rev() {
            let outer = &mut self.lines[outer];
            outer.has_inner_runs |= runs_others;
            outer.cost_of_a_pass += cost as u64;
            cost *= usize::from(matches!(outer.opens, Some(Opener::Scope | Opener::If)));
        }
        self.lines.push(Line {
            number,
            text: text.into(),
            keyword,
            opens,
            runs_others,
            has_inner_runs: false,
            cost_of_a_pass: 0,
            end: index,
        });
        if opens.is_some() {
            self.open.push(index);
            check_depth(self.open.len())?;
        } else if let Some(opener) = self.open.pop_if(|_| word == "END") {
            self.lines[opener].end = index;
        }
        Ok(self
            .open
            .is_empty()
            .then(|| Body { lines: std::mem::take(&mut self.lines).into(), first: 0 }))
    }

    /// The innermost that has no `END`.
    pub fn unclosed(&self) -> &Line {
        &self.lines[self.open[self.open.len() - 1]]
    }
}

/// An opener and all to its `END`, or any other line alone.
#[derive(Clone)]
pub struct Body {
    lines: Rc<[Line]>,
    first: usize,
}

impl Body {
    pub fn head(&self) -> &Line {
        &self.lines[self.first]
    }

    pub fn last(&self) -> &Line {
        &self.lines[self.head().end]
    }

    pub fn all_lines(&self) -> &[Line] {
        &self.lines[self.first..=self.head().end]
    }

    /// What is directly inside it.
    pub fn inner(&self) -> impl Iterator<Item = Self> {
        let firsts = std::iter::successors(Some(self.first + 1), |&at| {
            self.lines.get(at).map(|line| line.end + 1)
        });
        firsts
            .take_while(|&at| at < self.head().end)
            .map(|first| Self { lines: self.lines.clone(), first })
    }
}
