//! Answers what an editor asks about a place in a text.

use super::document::{Document, range, uri_of};
use crate::base::diagnostic::{Diagnostic, Place, Severity};
use crate::files::source::{read_line, settled};
use crate::import::symbols::{MOST_VALUES, Symbol, SymbolKind};
use crate::language::reference::{self, KitObject};
use crate::language::{self, KEYWORDS, outline};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// The protocol's numbers for the kinds of completion.
const FUNCTION: u8 = 3;
const VARIABLE: u8 = 6;
const CLASS: u8 = 7;
const KEYWORD: u8 = 14;
const COLOR: u8 = 16;
/// Editors show no more swatches than this.
const MOST_SWATCHES: usize = 500;

/// A place in a document, with the names that its latest check found.
pub struct Asking<'a> {
    pub document: &'a Document,
    pub symbols: &'a [Symbol],
    pub line: u32,
    pub byte: usize,
}

fn is_of_a_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// A fence that nothing in the text can close.
fn code(text: &str) -> String {
    format!("```\n{}\n```", text.trim().replace('`', "'"))
}

impl Asking<'_> {
    /// The text before the word at this place, and that word. A name in quotes is one word.
    fn word(&self) -> (&str, &str) {
        let line = self.document.line(self.line);
        let is_quoted = line[..self.byte].matches('"').count() % 2 == 1;
        let is_inside = |letter| if is_quoted { letter != '"' } else { is_of_a_name(letter) };
        let before = line[..self.byte].trim_end_matches(is_inside);
        (
            before.trim_end_matches('"'),
            line[before.len()..].split(|it| !is_inside(it)).next().unwrap_or_default(),
        )
    }

    /// The kind of name that goes after these words.
    fn expected(before: &str) -> Option<SymbolKind> {
        let words = Vec::from_iter(before.split_whitespace().map(str::to_uppercase));
        match Vec::from_iter(words.iter().map(String::as_str))[..] {
            ["PLACE" | "OBJECT"] => Some(SymbolKind::Object),
            ["DOOR" | "WINDOW" | "ROOM"]
            | ["PAINT", "FLOOR" | "WALLS" | "CEILING"]
            | [.., "IN" | "OF" | "ABOVE"] => Some(SymbolKind::Room),
            ["USE" | "MATERIAL"] | ["USE", .., "FLOOR" | "CEILING"] | ["PAINT", _, ..] => {
                Some(SymbolKind::Material)
            }
            _ => None,
        }
    }

    fn is_own(&self, place: &Place) -> bool {
        *place.file == *self.document.path
    }

    /// The names that can be used here. Those of other files come first, and the nearest last.
    fn visible(&self) -> impl Iterator<Item = &Symbol> {
        let scopes = outline::scopes(self.document.text.lines());
        let (own, others): (Vec<_>, Vec<_>) =
            self.symbols.iter().partition(|it| self.is_own(&it.place));
        others.into_iter().chain(own.into_iter().filter(move |symbol| {
            let line = symbol.place.line.unwrap_or(0);
            let scope =
                scopes.iter().find(|it| symbol.kind == SymbolKind::Value && it.contains(&line));
            line <= self.line && scope.is_none_or(|scope| scope.contains(&self.line))
        }))
    }

    fn symbol(&self) -> Option<&Symbol> {
        let (before, word) = self.word();
        let kind = Self::expected(before).unwrap_or(SymbolKind::Value);
        let named = self
            .visible()
            .filter(|it| it.name == word && (it.kind == kind || it.kind == SymbolKind::Value));
        named.max_by_key(|it| it.kind == kind)
    }

    fn line_of(&self, place: &Place) -> String {
        let number = place.line.unwrap_or(1);
        match self.is_own(place) {
            true => self.document.line(number).into(),
            false => read_line(&place.file, number).unwrap_or_default(),
        }
    }

    fn summary(&self, symbol: &Symbol) -> String {
        let more = if symbol.values.len() == MOST_VALUES { ", …" } else { "" };
        match symbol.kind {
            SymbolKind::Value => format!("{} = {}{more}", symbol.name, symbol.values.join(", ")),
            _ => self.line_of(&symbol.place),
        }
    }

    pub fn hover(&self) -> Option<Value> {
        let own = self.symbol().map(|symbol| code(&self.summary(symbol)));
        let (before, word) = self.word();
        let statement = outline::keyword(self.document.line(self.line)).map(|it| it.word);
        // A clause such as `WIDTH` is explained by its statement.
        let topic = match Self::expected(before) {
            Some(SymbolKind::Object) => Some(word),
            _ if word.len() > 1 && word.chars().all(|it| it.is_ascii_uppercase()) => statement,
            _ => statement.filter(|_| before.trim().is_empty()),
        };
        let text = own.or_else(|| reference::describe(topic?))?;
        Some(json!({"contents": {"kind": "markdown", "value": text}}))
    }

    pub fn definition(&self) -> Option<Value> {
        let place = &self.symbol()?.place;
        let range = range(&self.line_of(place), place.line?, place.span.clone());
        Some(json!({"uri": uri_of(&place.file), "range": range}))
    }

    pub fn completions(&self) -> Value {
        let (before, line) = (self.word().0, self.document.line(self.line));
        let (expected, mut items) = (Self::expected(before), BTreeMap::new());
        let mut add = |label: &str, kind: u8, detail: &str| {
            let typed = if label.contains(' ') && !line[..self.byte].contains('"') {
                format!("\"{label}\"")
            } else {
                label.into()
            };
            items.insert(
                label.to_owned(),
                json!({"label": label, "kind": kind, "detail": detail, "insertText": typed}),
            );
        };
        match expected {
            _ if before.contains("//") => return json!([]),
            _ if before.trim().is_empty() => {
                KEYWORDS.iter().for_each(|it| add(it.word, KEYWORD, &it.usage()))
            }
            Some(SymbolKind::Object) => {
                KitObject::all().for_each(|it| add(it.name, CLASS, it.meaning))
            }
            Some(SymbolKind::Material) => {
                language::kit_materials().for_each(|it| add(it, COLOR, "from the kit"))
            }
            Some(_) => {}
            None => {
                let usage = outline::keyword(line).map(|it| it.usage()).unwrap_or_default();
                let words = usage.split(|it| !is_of_a_name(it)).skip(1);
                let clauses =
                    words.filter(|it| it.len() > 1 && it.chars().all(|it| it.is_ascii_uppercase()));
                let sides = ["north", "south", "west", "east"]
                    .into_iter()
                    .filter(|_| usage.contains("side"));
                clauses.chain(sides).for_each(|it| add(it, KEYWORD, ""));
                language::vocabulary()[1].iter().for_each(|it| add(it, FUNCTION, ""));
                let placed = KitObject::all().find(|it| {
                    before.contains("WITH") && before.split_whitespace().nth(1) == Some(it.name)
                });
                placed
                    .iter()
                    .flat_map(|it| &it.parameters)
                    .for_each(|(name, value)| add(name, VARIABLE, &value.to_string()));
            }
        }
        let kind = expected.unwrap_or(SymbolKind::Value);
        for symbol in self.visible().filter(|it| it.kind == kind && !before.trim().is_empty()) {
            add(
                &symbol.name,
                if kind == SymbolKind::Value { VARIABLE } else { CLASS },
                &self.summary(symbol),
            );
        }
        items.into_values().collect()
    }
}

pub fn colors(document: &Document) -> Value {
    let colors = document.text.lines().zip(1..).filter_map(|(line, number)| {
        let (bytes, [red, green, blue, alpha]) = outline::color(line)?;
        Some(json!({"range": range(line, number, Some(bytes)), "color": {"red": red, "green": green, "blue": blue, "alpha": alpha}}))
    });
    colors.take(MOST_SWATCHES).collect()
}

/// How a colour that was picked is written.
pub fn color_presentation(color: &Value) -> Value {
    let levels = ["red", "green", "blue", "alpha"]
        .map(|key| (color[key].as_f64().unwrap_or(1.0) * 255.0).round() as u8);
    let shown = &levels[..if levels[3] == u8::MAX { 3 } else { 4 }];
    json!([{"label": shown.iter().fold(String::from("#"), |hex, level| hex + &format!("{level:02x}"))}])
}

/// A message about another file is shown at the line that led there.
pub fn diagnostic(message: &Diagnostic, document: &Document) -> Value {
    let is_own = |place: &&Place| settled(&place.file) == document.path;
    let own = message.place.as_deref().filter(is_own);
    let place = own.or_else(|| message.placed_by.iter().find(is_own));
    let elsewhere =
        message.place.as_ref().filter(|_| own.is_none()).map(|place| format!("{place}: "));
    let number = place.and_then(|it| it.line).unwrap_or(1);
    json!({
        "range": range(document.line(number), number, place.and_then(|it| it.span.clone())),
        "severity": match message.severity {
            Severity::Error => 1,
            Severity::Warning => 2,
            Severity::Note => 3,
        },
        "code": message.code,
        "source": "worldwalk",
        "message": elsewhere.unwrap_or_default() + &message.message(),
    })
}
