//! Changes to the records of an IFC file, which are made before ifc-lite sees it.

use ifc_lite_core::EntityIndex;
use std::fmt::Display;
use std::sync::Arc;

/// New records count down from here, far from any number that a damaged file still refers to.
const FIRST_NEW_ID: u32 = 4_000_000_000;

/// A record is written as its class and attributes, as in `IFCPOLYLINE((#1,#2))`.
pub struct Edits {
    /// Each record's number and new text. A record with no text is deleted.
    records: Vec<(u32, Option<String>)>,
    taken: Arc<EntityIndex>,
    next_id: u32,
}

impl Edits {
    pub fn beside(taken: Arc<EntityIndex>) -> Self {
        Self { records: Vec::new(), taken, next_id: FIRST_NEW_ID }
    }

    pub fn replace(&mut self, id: u32, text: String) {
        self.records.push((id, Some(text)));
    }

    pub fn delete(&mut self, id: u32) {
        self.records.push((id, None));
    }

    /// Returns the new record's number.
    pub fn add(&mut self, text: String) -> u32 {
        self.next_id -= 1;
        while self.taken.contains_key(&self.next_id) {
            self.next_id -= 1;
        }
        self.replace(self.next_id, text);
        self.next_id
    }

    pub fn into_records(self) -> Vec<(u32, Option<String>)> {
        self.records
    }
}

pub fn list(members: impl IntoIterator<Item = impl Display>) -> String {
    let members: Vec<String> = members.into_iter().map(|member| member.to_string()).collect();
    format!("({})", members.join(","))
}

pub fn references(ids: &[u32]) -> String {
    list(ids.iter().map(|id| format!("#{id}")))
}
