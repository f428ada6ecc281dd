//! Counts the statements that a `REPEAT` or an object comes to, without building anything.

use super::body::{Body, Opener};
use super::cursor::Cursor;
use super::expression::names_in;
use super::names::Names;
use super::objects::{Definition, Objects, Template, Variant};
use super::statement::{self, Statement};
use super::tokens::Comma;
use super::values::Name;
use crate::base::limits;
use std::collections::HashSet;

/// A line that has an error counts as one, and is left for the real run to report.
pub struct Cost<'a> {
    objects: &'a Objects,
    comma: Comma,
    /// Those that have been counted. Placing one again costs no more.
    variants: HashSet<Variant>,
    depth: u32,
    /// It stops soon after it passes the limit.
    pub statements: u64,
}

impl<'a> Cost<'a> {
    pub fn new(objects: &'a Objects, comma: Comma, so_far: u64) -> Self {
        Self { objects, comma, variants: HashSet::new(), depth: 0, statements: so_far }
    }

    fn is_over(&self) -> bool {
        self.statements > limits::STATEMENTS || self.depth > 2 * limits::NESTING
    }

    pub fn repeat(&mut self, body: &Body, count: u64, counter: Option<&Name>, names: &mut Names) {
        let least = count.saturating_mul(body.weight_of_a_pass());
        if least > limits::STATEMENTS {
            return self.statements = self.statements.saturating_add(least).min(u64::MAX / 2);
        }
        let inner = &body.all_lines()[1..];
        let steering = || {
            inner
                .iter()
                .filter(|line| line.keyword.is_some_and(|keyword| steers(keyword.word, &line.text)))
        };
        let is_even = steering()
            .all(|line| line.keyword.is_some_and(|keyword| keyword.word == "LET"))
            || steering().all(|line| {
                line.keyword.is_none_or(|keyword| keyword.word != "LET")
                    && names_in(&line.text)
                        .all(|name| counter.is_none_or(|counter| counter.bytes != name))
            });
        names.enter();
        for pass in 0..count {
            counter.iter().for_each(|counter| names.set(&counter.bytes, pass as f64));
            let before = self.statements;
            self.statements += 1;
            self.inside(body, names);
            // The first pass may have built objects that the others only place.
            if is_even && pass == 1 {
                let rest = (self.statements - before).saturating_mul(count - 2);
                self.statements = self.statements.saturating_add(rest).min(u64::MAX / 2);
            }
            if is_even && pass == 1 || self.is_over() {
                break;
            }
        }
        names.leave();
    }

    pub fn template(&mut self, template: &Template, arguments: &[(Name, f64)]) {
        let Ok((mut names, variant)) = template.bind(arguments, self.comma) else { return };
        let is_built = self
            .objects
            .variants
            .get(&variant.0)
            .is_some_and(|built| built.contains_key(&variant.1));
        if !is_built && self.variants.insert(variant) {
            self.inside(&template.body, &mut names);
        }
    }

    fn inside(&mut self, body: &Body, names: &mut Names) {
        self.depth += 1;
        for inner in body.inner() {
            if self.is_over() {
                break;
            }
            self.statements += inner.head().weight();
            self.step(&inner, names);
        }
        self.depth -= 1;
    }

    fn step(&mut self, body: &Body, names: &mut Names) {
        let line = body.head();
        if line.opens == Some(Opener::Scope) {
            names.enter();
            self.inside(body, names);
            return names.leave();
        } else if line.keyword.is_none_or(|keyword| !steers(keyword.word, &line.text)) {
            return;
        }
        match statement::parse(Cursor::with(&line.text, self.comma, Some(names))) {
            Ok(Statement::Let(name, value)) => names.set(&name.bytes, value),
            Ok(Statement::Repeat(count, counter)) => {
                self.repeat(body, count, counter.as_ref(), names)
            }
            Ok(Statement::Place(placing)) => {
                if let Some(Definition::Template(template)) = self.objects.get(&placing.what.bytes)
                {
                    self.template(template, &placing.arguments);
                }
            }
            _ => {}
        }
    }
}

/// Whether a line can change how many others are run.
fn steers(keyword: &str, text: &[u8]) -> bool {
    matches!(keyword, "LET" | "REPEAT")
        || keyword == "PLACE" && names_in(text).any(|word| word.eq_ignore_ascii_case(b"WITH"))
}
