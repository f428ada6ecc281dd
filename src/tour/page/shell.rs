//! The HTML that both kinds of page share.

use super::names::Caption;
use crate::base::diagnostic::escaped;
use crate::world::World;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

pub struct Shell<'a> {
    pub title: Option<&'a str>,
    /// The stops and the plans. They are all that shows where scripts do not run.
    pub figures: String,
    pub controls: &'static str,
    pub script: String,
    /// It holds no text from the world.
    pub data: Value,
}

impl Shell<'_> {
    pub fn html(&self, world: &World) -> String {
        let stem = world.path().file_stem().unwrap_or_default().to_string_lossy();
        format!(
            include_str!("page.html"),
            title = escaped(self.title.unwrap_or(&stem)),
            style = include_str!("page.css"),
            script = self.script,
            controls = self.controls,
            figures = self.figures,
            data = self.data,
        )
    }
}

pub fn image(kind: &str, bytes: &[u8]) -> String {
    let data = BASE64_STANDARD.encode(bytes);
    format!(r#"<img alt="" loading="lazy" src="data:image/{kind};base64,{data}">"#)
}

/// The figure of a stop, with its JPEGs.
pub fn stop<'a>(caption: &Caption, pictures: impl IntoIterator<Item = &'a [u8]>) -> String {
    let [name, room] = [&caption.name, &caption.room].map(|text| escaped(text));
    let class = if caption.is_listed { "stop listed" } else { "stop" };
    let pictures: String = pictures.into_iter().map(|jpeg| image("jpeg", jpeg)).collect();
    format!(
        "<figure class=\"{class}\">{pictures}<figcaption><b>{name}</b> <i>{room}</i></figcaption></figure>\n"
    )
}

/// The modules as one script, in which they share a scope.
pub fn script(modules: &[&str]) -> String {
    let lines = modules
        .iter()
        .flat_map(|module| module.lines())
        .filter(|line| !line.starts_with("import "));
    lines.flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"]).collect()
}
