//! Keeps the lines of a `REPEAT`, or of an object with parameters, which are run more than once.

use super::cursor::Cursor;
use super::keywords::Keyword;
use super::placing::{is_at_options, title};
use super::tokens::{self, Comma};
use crate::base::diagnostic::Result;
use crate::import::model::check_depth;
use std::rc::Rc;

/// A longer line counts as more than one statement.
const BYTES_A_STATEMENT: usize = 128;

/// A line that an `END` closes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Opener {
    Repeat,
    /// An object with parameters.
    Template,
    /// Any other object, or a group. Its lines are run once, as they come.
    Scope,
}

impl Opener {
    /// Told from the words alone, since the values may not be known yet.
    pub fn of(text: &[u8]) -> Option<Self> {
        let mut cursor = Cursor::new(text, Comma::Gap);
        match Keyword::begin(&mut cursor).filter(|_| !tokens::is_remark(text))?.word {
            "REPEAT" if !cursor.is_finished() => Some(Self::Repeat),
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
    /// The index of the line's own `END`.
    end: usize,
}

impl Line {
    pub fn weight(&self) -> u64 {
        self.text.len().div_ceil(BYTES_A_STATEMENT) as u64
    }
}

/// One that has not come to its `END` yet.
#[derive(Default)]
pub struct Recording {
    pub lines: Vec<Line>,
    open: Vec<usize>,
}

impl Recording {
    /// The first line is an opener. Returns the body once the last is its `END`.
    pub fn add(&mut self, number: u32, text: &[u8]) -> Result<Option<Body>> {
        if text.is_empty() && self.lines.last().is_some_and(|last| last.text.is_empty()) {
            return Ok(None);
        }
        let keyword =
            Keyword::begin(&mut Cursor::new(text, Comma::Gap)).filter(|_| !tokens::is_remark(text));
        let (index, opens) = (self.lines.len(), Opener::of(text));
        self.lines.push(Line { number, text: text.into(), keyword, opens, end: index });
        if opens.is_some() {
            self.open.push(index);
            check_depth(self.open.len())?;
        } else if let Some(opener) =
            self.open.pop_if(|_| keyword.is_some_and(|keyword| keyword.word == "END"))
        {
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

    /// The statements that one pass through it comes to at the least.
    pub fn weight_of_a_pass(&self) -> u64 {
        let within = |inner: &Self| {
            if inner.head().opens == Some(Opener::Scope) { inner.weight_of_a_pass() } else { 0 }
        };
        self.inner().map(|inner| inner.head().weight() + within(&inner)).sum()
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
