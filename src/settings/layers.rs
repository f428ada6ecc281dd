//! Lays a settings file and `--set` options over the defaults, checking each value.

use super::action::key_named;
use super::{Action, BodyChoice, DEFAULTS, FILE_NAME, Settings};
use crate::base::diagnostic::{Diagnostic, Place, Report, Result, quoted};
use crate::base::limits;
use crate::files::source::{self, Sources};
use serde::Deserialize;
use std::ops::Range;
use std::path::{Path, PathBuf};
use toml::de::{DeTable, DeValue, ValueDeserializer};
use toml::{Table, Value};

/// What the command line says about settings.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub file: Option<PathBuf>,
    pub overrides: Vec<(String, String)>,
    pub body: BodyChoice,
}

pub struct Loaded {
    pub settings: Settings,
    /// The same settings as TOML.
    pub table: Table,
    pub file: Option<PathBuf>,
}

impl Choice {
    pub fn load(&self, sources: &mut Sources) -> Result<Loaded, Vec<Diagnostic>> {
        let user_file = directories::ProjectDirs::from("", "", "worldwalk")
            .map(|folders| folders.config_dir().join(FILE_NAME));
        let mut usual = std::iter::once(PathBuf::from(FILE_NAME)).chain(user_file);
        let file = self.file.clone().or_else(|| usual.find(|path| sources.exists(path)));

        let (mut layers, mut report) = (Layers::default(), Report::default());
        if let Some(path) = &file
            && let Err(error) = layers.read_file(path, sources, &mut report)
        {
            report.add(error.at(Place::file(path)));
        }
        layers.rebound.clear();
        for (key, text) in &self.overrides {
            if let Err(mut error) = layers.set(key, value_of(key, text)) {
                error.problem.insert_str(0, "in --set: ");
                report.add(error);
            }
        }
        if report.errors() > 0 {
            source::quote(&mut report.diagnostics);
            return Err(report.diagnostics);
        }
        let mut loaded = layers.finish(file);
        loaded.settings.body.chosen = self.body;
        Ok(loaded)
    }
}

/// On a command line, strings need no quotes and lists no brackets.
fn value_of(key: &str, text: &str) -> Value {
    let text = text.trim();
    let single = |text: &str| {
        let number = || text.parse().map(Value::Float);
        text.parse().or_else(|_| number()).unwrap_or_else(|_| Value::String(text.into()))
    };
    let list = |separators: &[char]| {
        let items = text.trim_matches(['[', ']']).split(separators).map(str::trim);
        Value::Array(items.filter(|item| !item.is_empty()).map(single).collect())
    };
    match key {
        "window.size" => list(&[',', 'x']),
        _ if key.starts_with("keys.") => list(&[',']),
        _ => single(text),
    }
}

struct Layers {
    table: Table,
    /// The key settings that the current layer has set, which may not share a key.
    rebound: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Layers::default().finish(None).settings
    }
}

impl Default for Layers {
    fn default() -> Self {
        Self {
            table: DEFAULTS.parse().expect("the embedded defaults are TOML"),
            rebound: Vec::new(),
        }
    }
}

impl Layers {
    fn read_file(&mut self, path: &Path, sources: &mut Sources, report: &mut Report) -> Result<()> {
        let bytes = sources.open(path)?.into_text().into_bytes(limits::SETTINGS_BYTES)?;
        let lines: Vec<_> = source::split_lines(&bytes).map(String::from_utf8_lossy).collect();
        // Text copied from a web page has no-break spaces. Two spaces keep every offset the same.
        let text = lines.join("\n").replace('\u{a0}', "  ");
        let place = |span: Range<usize>| {
            let before = &text.as_bytes()[..span.start.min(text.len())];
            let start = memchr::memrchr(b'\n', before).map_or(0, |end| end + 1);
            let line = memchr::memchr_iter(b'\n', before).count() as u32 + 1;
            Place::span(path, line, span.start - start..span.end - start)
        };
        let not_toml = |error: toml::de::Error| {
            Diagnostic::error("bad-settings", format!("this is not TOML: {}", error.message()))
                .advise("`worldwalk config` shows how settings are written")
                .at(error.span().map_or(Place::file(path), place))
        };

        let mut entries = Vec::new();
        for (section, contents) in DeTable::parse(&text).map_err(not_toml)?.into_inner() {
            match contents.get_ref() {
                DeValue::Table(table)
                    if !table.is_empty() || self.has_section(section.get_ref()) =>
                {
                    entries.extend(table.iter().map(|(key, value)| {
                        let name = format!("{}.{}", section.get_ref(), key.get_ref());
                        (name, key.span(), value.clone())
                    }));
                }
                _ => entries.push((section.get_ref().to_string(), section.span(), contents)),
            }
        }
        for (key, key_span, value) in entries {
            let span = if self.slot(&key).is_some() { value.span() } else { key_span };
            let value = Value::deserialize(ValueDeserializer::from(value)).map_err(not_toml)?;
            if let Err(error) = self.set(&key, value) {
                report.add(error.at(place(span)));
            }
            if report.is_full() {
                break;
            }
        }
        Ok(())
    }

    fn has_section(&self, name: &str) -> bool {
        self.table.contains_key(name)
    }

    fn slot(&mut self, key: &str) -> Option<&mut Value> {
        let (section, name) = key.split_once('.')?;
        self.table.get_mut(section)?.get_mut(name)
    }

    fn set(&mut self, key: &str, mut value: Value) -> Result<()> {
        if key.strip_prefix("keys.") == Some(super::RETIRED_ACTION) {
            return Ok(());
        }
        let Some(earlier) = self.slot(key) else { return Err(self.unknown(key)) };
        if let Some(text) = value.as_str().filter(|_| !key.starts_with("keys.")) {
            value = value_of(key, &text.to_lowercase());
        }
        match (&earlier, &value) {
            (_, &Value::Integer(whole))
                if check(key, &value).is_err()
                    && check(key, &Value::Float(whole as f64)).is_ok() =>
            {
                value = Value::Float(whole as f64)
            }
            (Value::Array(_), Value::String(_)) => value = Value::Array(vec![value]),
            _ => {}
        }
        if let Err(wanted) = check(key, &value) {
            let problem = format!("`{key}` cannot be {}", quoted(value.to_string()));
            return Err(
                Diagnostic::error("bad-setting", problem).advise(format!("it must be {wanted}"))
            );
        }
        *earlier = value.clone();
        match key.strip_prefix("keys.") {
            Some(action) => self.claim_keys(action, &value),
            None => Ok(()),
        }
    }

    /// Takes these keys from whichever action had them in an earlier layer.
    fn claim_keys(&mut self, action: &str, keys: &Value) -> Result<()> {
        for name in key_names(keys) {
            key_named(name)?;
            let bindings = self.table["keys"].as_table_mut().into_iter().flatten();
            for (other, bound) in bindings.filter(|(other, _)| *other != action) {
                if self.rebound.contains(other) && key_names(bound).any(|key| key == name) {
                    let problem = format!("`{name}` is given to both `{other}` and `{action}`");
                    return Err(Diagnostic::error("bad-setting", problem).advise("keep it for one"));
                }
                if let Value::Array(bound) = bound {
                    bound.retain(|key| key.as_str() != Some(name));
                }
            }
        }
        self.rebound.push(action.into());
        Ok(())
    }

    fn unknown(&self, key: &str) -> Diagnostic {
        let keys: Vec<String> = (self.table.iter())
            .filter_map(|(section, table)| Some((section, table.as_table()?)))
            .flat_map(|(section, table)| table.keys().map(move |name| format!("{section}.{name}")))
            .collect();
        // The right name under the wrong heading, or under none, is nearer than any spelling.
        let name = key.rsplit('.').next();
        let misplaced = keys.iter().find(|valid| valid.rsplit('.').next() == name);
        Diagnostic::error("unknown-setting", format!("there is no setting {}", quoted(key)))
            .suggest(misplaced.map_or(key, String::as_str), keys.iter().map(String::as_str))
    }

    fn finish(self, file: Option<PathBuf>) -> Loaded {
        let mut settings: Settings = self.table.clone().try_into().expect("each value was checked");
        for &action in Action::ALL {
            let keys = key_names(&self.table["keys"][action.name()]).flat_map(key_named);
            settings.bindings.extend(keys.map(|key| (key, action)));
        }
        Loaded { settings, table: self.table, file }
    }
}

fn key_names(keys: &Value) -> impl Iterator<Item = &str> {
    keys.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// The error says what the value must be.
fn check(key: &str, value: &Value) -> Result<(), String> {
    let require = |fits: bool, wanted: &str| fits.then_some(()).ok_or_else(|| wanted.to_owned());
    let number = |low: f64, high: f64| {
        let fits = value.as_float().is_some_and(|number| (low..=high).contains(&number));
        require(fits, &format!("a number from {low} to {high}"))
    };
    let whole = |value: &Value, high: u32| {
        value.as_integer().is_some_and(|number| (1..=high.into()).contains(&number))
    };
    let auto = value.as_str() == Some("auto");
    let or_auto = |fits: Result<(), String>| {
        fits.or_else(|wanted| require(auto, &format!(r#"{wanted}, or "auto""#)))
    };
    let list = value.as_array();
    match key {
        "movement.walk_speed" => or_auto(number(0.0001, 1e6)),
        "movement.run_multiplier" => number(0.01, 1000.0),
        "movement.turn_speed" | "movement.pitch_speed" | "bob.speed" => number(0.0, 10_000.0),
        "bob.height" => or_auto(number(0.0, 1000.0)),
        "body.radius" => number(0.02, 0.22),
        "body.step" => number(0.02, 0.5),
        "body.slope" => number(5.0, 80.0),
        "camera.fov" => number(1.0, 179.0),
        "mouse.sensitivity" => number(0.0, 100.0),
        "window.size" => require(
            list.is_some_and(|size| {
                size.len() == 2 && size.iter().all(|side| whole(side, limits::IMAGE_SIDE))
            }),
            &format!("[width, height], each from 1 to {}", limits::IMAGE_SIDE),
        ),
        "render.light" => require(
            matches!(value.as_str(), Some("auto" | "real" | "simple" | "none")),
            r#""auto", "real", "simple" or "none""#,
        ),
        "daylight.floors" | "daylight.ceilings" | "daylight.walls" | "daylight.glass" => {
            number(0.0, 1.0).or_else(|wanted| {
                require(value.as_str() == Some("model"), &format!(r#"{wanted}, or "model""#))
            })
        }
        "render.detail" => number(0.0, 32.0),
        "render.exposure" => number(-20.0, 20.0),
        "render.filter" => require(
            matches!(value.as_str(), Some("nearest" | "linear" | "mipmap")),
            r#""nearest", "linear" or "mipmap""#,
        ),
        "render.antialias" => require(auto || value.is_bool(), r#"true, false or "auto""#),
        "render.anisotropy" => {
            require(auto || whole(value, 16), r#"a whole number from 1 to 16, or "auto""#)
        }
        _ if key.starts_with("keys.") => require(
            list.is_some_and(|keys| keys.iter().all(Value::is_str)),
            r#"a list of key names, such as ["ArrowUp", "KeyW"]"#,
        ),
        _ => require(value.is_bool(), "true or false"),
    }
}
