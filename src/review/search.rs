//! Finds the entries whose names, classes, numbers, ids or properties have some words.
//!
//! Elements share most of what is said about them, so each distinct phrase is kept and searched once.

use super::catalog::Catalog;
use super::entry::Entry;
use super::outline::class_in_words;
use crate::world::{Property, PropertySet};
use memchr::memmem::Finder;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// One bit for each word of a query.
type Words = u32;

/// Lists of numbers, end to end.
#[derive(Default)]
struct Lists {
    items: Vec<u32>,
    ends: Vec<u32>,
}

impl Lists {
    /// Returns the list's number.
    fn push(&mut self, items: impl IntoIterator<Item = u32>) -> u32 {
        self.items.extend(items);
        self.ends.push(self.items.len() as u32);
        self.ends.len() as u32 - 1
    }

    /// For each list, the words that any of its items has.
    fn gather(&self, of_items: &[Words]) -> Vec<Words> {
        let mut start = 0;
        let gathered = self.ends.iter().map(|&end| {
            let items = &self.items[std::mem::replace(&mut start, end) as usize..end as usize];
            items.iter().fold(0, |words, &item| words | of_items[item as usize])
        });
        gathered.collect()
    }
}

#[derive(Default)]
pub struct Index {
    /// Every phrase in lower case, each followed by a line break, and where each ends.
    text: String,
    ends: Vec<usize>,
    /// The phrases of each property set.
    sets: Lists,
    /// For each entry: the phrases that name it, and its sets.
    names: Lists,
    described: Lists,
    /// In lower case, as in `wall`.
    classes: FxHashSet<String>,
}

#[derive(Default)]
struct Builder {
    index: Index,
    phrases: FxHashMap<String, u32>,
    sets: FxHashMap<*const PropertySet, u32>,
}

impl Builder {
    fn phrase(&mut self, phrase: &str) -> u32 {
        let Index { text, ends, .. } = &mut self.index;
        *self.phrases.entry(phrase.to_lowercase()).or_insert_with_key(|phrase| {
            text.extend([phrase, "\n"]);
            ends.push(text.len());
            ends.len() as u32 - 1
        })
    }

    fn properties(&mut self, heading: &str, properties: &[Property]) -> u32 {
        let mut phrases = vec![self.phrase(heading)];
        for property in properties {
            phrases.push(self.phrase(&format!("{}={}", property.name, property.in_words())));
            phrases.extend(
                property.value.as_bool().map(|it| self.phrase(&format!("{}={it}", property.name))),
            );
        }
        self.index.sets.push(phrases)
    }

    fn set(&mut self, set: &Arc<PropertySet>) -> u32 {
        let known = self.sets.get(&Arc::as_ptr(set)).copied();
        let number = known.unwrap_or_else(|| self.properties(&set.name, &set.properties));
        self.sets.insert(Arc::as_ptr(set), number);
        number
    }

    fn add(&mut self, entry: &Entry, catalog: &Catalog) {
        let number = entry.element(catalog.world()).and_then(|it| it.number.as_deref());
        let (label, class) = (entry.label(), class_in_words(&entry.class));
        let names = [Some(&*label), Some(&entry.class), Some(&class), entry.id.as_deref(), number];
        let names: Vec<_> = names.into_iter().flatten().map(|it| self.phrase(it)).collect();
        self.index.names.push(names);
        let plain = entry
            .element(catalog.world())
            .map(|it| class_in_words(it.plain_class()).to_lowercase());
        self.index.classes.extend(plain);
        let places = [
            catalog.storey_of(entry).map(String::from),
            catalog.room_of(entry).map(|it| it.label()),
        ];
        let mut sets = vec![self.properties(&places.map(Option::unwrap_or_default).join(" "), &[])];
        if let Some(known) = &entry.properties {
            let of_type = known.of_type.as_ref().and_then(|it| it.attribute("Name")?.as_str());
            sets.push(self.properties(of_type.unwrap_or_default(), &known.attributes));
            sets.extend(
                known.inherited_sets().chain(known.inherited_materials()).map(|it| self.set(it)),
            );
        }
        self.index.described.push(sets);
    }
}

impl Index {
    pub fn of(catalog: &Catalog) -> Self {
        let mut builder = Builder::default();
        catalog.entries.iter().for_each(|entry| builder.add(entry, catalog));
        builder.index
    }

    /// The entries that have every word, in any letter case. Those that have them in their names come first.
    pub fn find(&self, query: &str) -> Vec<u32> {
        let (query, mut of_phrases, mut all) = (query.to_lowercase(), vec![0; self.ends.len()], 0);
        // `wall` asks for walls, and not for the windows whose properties speak of one.
        let mut of_classes: Words = 0;
        for (word, bit) in query.split_whitespace().zip(0..Words::BITS) {
            let (finder, mut from, mut phrase) = (Finder::new(word), 0, 0);
            while let Some(offset) = finder.find(&self.text.as_bytes()[from..]) {
                while self.ends[phrase] <= from + offset {
                    phrase += 1;
                }
                (of_phrases[phrase], from) = (of_phrases[phrase] | 1 << bit, self.ends[phrase]);
            }
            all |= 1 << bit;
            of_classes |= Words::from(self.classes.contains(word)) << bit;
        }
        let (named, described) =
            (self.names.gather(&of_phrases), self.described.gather(&self.sets.gather(&of_phrases)));
        let mut ranks = [const { Vec::new() }; 3];
        for ((named, described), entry) in named.into_iter().zip(described).zip(0..) {
            if named | described & !of_classes == all {
                ranks[usize::from(named != all) + usize::from(named == 0)].push(entry);
            }
        }
        ranks.concat()
    }
}
