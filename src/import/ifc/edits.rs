//! Changes to the records of an IFC file, which are made before ifc-lite sees it.

use std::fmt::Display;

/// Each record is written as its class and attributes, as in `IFCPOLYLINE((#1,#2))`.
#[derive(Default)]
pub struct Edits {
    /// Each with its number. One with no text is deleted.
    pub records: Vec<(u32, Option<String>)>,
}

impl Edits {
    pub fn replace(&mut self, id: u32, text: String) {
        self.records.push((id, Some(text)));
    }
}

pub fn list(members: impl IntoIterator<Item = impl Display>) -> String {
    let members: Vec<String> = members.into_iter().map(|member| member.to_string()).collect();
    format!("({})", members.join(","))
}

pub fn references(ids: &[u32]) -> String {
    list(ids.iter().map(|id| format!("#{id}")))
}
