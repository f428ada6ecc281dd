//! Arranges a catalog as a tree of storeys, rooms, classes and elements.

use super::catalog::Catalog;
use super::entry::Entry;
use std::collections::BTreeMap;
use std::ops::Range;

pub struct Row {
    pub label: String,
    pub depth: u8,
    /// The row after the last of those under it.
    pub end: u32,
    pub entry: Option<u32>,
    /// The index of its zone, if it is a room.
    pub room: Option<u32>,
    /// How many elements it holds, if it is a heading.
    pub count: Option<u32>,
}

/// The rows come depth first.
pub struct Outline {
    pub rows: Vec<Row>,
    /// For each entry, its row.
    pub row_of: Vec<u32>,
}

/// A room's own entry, and the entries in it.
type Room = (Option<u32>, Vec<u32>);

struct Builder<'a> {
    catalog: &'a Catalog,
    /// For each entry, its parts that are on its own storey.
    parts: Vec<Vec<u32>>,
    outline: Outline,
    depth: u8,
}

impl Outline {
    pub fn of(catalog: &Catalog) -> Self {
        let count = catalog.entries.len();
        let mut parts = vec![Vec::new(); count];
        let mut storeys = BTreeMap::<Option<u32>, BTreeMap<Option<u32>, Room>>::new();
        for (entry, index) in catalog.entries.iter().zip(0..).filter(|it| !it.0.is_storey()) {
            let holder = entry
                .parent
                .filter(|&it| catalog.entry(it).storey == entry.storey && !entry.is_room());
            if let Some(holder) = holder {
                parts[holder as usize].push(index);
                continue;
            }
            let room = storeys.entry(entry.storey).or_default().entry(entry.room).or_default();
            match entry.is_room() && entry.room.is_some() && room.0.is_none() {
                true => room.0 = Some(index),
                false => room.1.push(index),
            }
        }
        let building = &catalog.building;
        for ((zone, room), index) in building.places().zones.iter().zip(building.rooms()).zip(0..) {
            let height = room.storey.map_or(zone.bounds.min.y, |it| building.storeys()[it].height);
            let nearest =
                (0..).zip(&catalog.storeys).min_by_key(|it| (it.1.height - height).abs().to_bits());
            if zone.is_room() && !storeys.values().any(|rooms| rooms.contains_key(&Some(index))) {
                storeys
                    .entry(nearest.map(|it| it.0))
                    .or_default()
                    .insert(Some(index), Room::default());
            }
        }
        let mut storeys = Vec::from_iter(storeys);
        let storey = |index: Option<u32>| index.map(|it| &catalog.storeys[it as usize]);
        let height = |index| storey(index).map_or(f64::INFINITY, |it| it.height);
        storeys.sort_by(|a, b| height(a.0).total_cmp(&height(b.0)));
        let outline = Self { rows: Vec::new(), row_of: vec![0; count] };
        let (mut builder, is_alone) =
            (Builder { catalog, parts, outline, depth: 0 }, storeys.len() == 1);
        for (index, rooms) in storeys {
            match storey(index) {
                None if is_alone => builder.add_storey(rooms),
                None => builder.add("On no storey".into(), None, None, |it| it.add_storey(rooms)),
                Some(storey) => {
                    builder.add(storey.name.clone(), storey.entry, None, |it| it.add_storey(rooms))
                }
            }
        }
        builder.outline
    }

    /// A row and those under it.
    pub fn span(&self, row: u32) -> Range<usize> {
        row as usize..self.rows[row as usize].end as usize
    }

    pub fn entries_under(&self, row: u32) -> impl Iterator<Item = u32> {
        self.rows[self.span(row)].iter().filter_map(|row| row.entry)
    }

    /// The rows that can be seen while these are unfolded.
    pub fn unfolded(&self, is_open: &[bool]) -> Vec<u32> {
        let next = |&row: &u32| {
            Some(if is_open[row as usize] { row + 1 } else { self.rows[row as usize].end })
        };
        let within = |row: &u32| (*row as usize) < self.rows.len();
        std::iter::successors(Some(0).filter(within), |row| next(row).filter(within)).collect()
    }
}

impl Builder<'_> {
    fn add(
        &mut self,
        label: String,
        entry: Option<u32>,
        room: Option<u32>,
        fill: impl FnOnce(&mut Self),
    ) {
        let at = self.outline.rows.len();
        entry.inspect(|&entry| self.outline.row_of[entry as usize] = at as u32);
        self.outline.rows.push(Row { label, depth: self.depth, end: 0, entry, room, count: None });
        let outer = self.depth;
        self.depth = outer.saturating_add(1);
        fill(self);
        self.depth = outer;
        self.outline.rows[at].end = self.outline.rows.len() as u32;
    }

    fn add_heading(&mut self, label: String, count: usize, fill: impl FnOnce(&mut Self)) {
        let at = self.outline.rows.len();
        self.add(label, None, None, fill);
        self.outline.rows[at].count = Some(count as u32);
    }

    fn add_storey(&mut self, mut rooms: BTreeMap<Option<u32>, Room>) {
        let (loose, zones) =
            (rooms.remove(&None).unwrap_or_default().1, &self.catalog.building.places().zones);
        let labelled =
            |(zone, room): (Option<u32>, Room)| Some((zones[zone? as usize].label(), zone, room));
        let mut rooms: Vec<_> = rooms.into_iter().filter_map(labelled).collect();
        rooms.sort_by_cached_key(|room| natural(&room.0));
        if !rooms.is_empty() {
            self.add_heading("Rooms".into(), rooms.len(), |builder| {
                for (label, zone, (entry, members)) in rooms {
                    builder.add(label, entry, zone, |it| it.add_classes(members));
                }
            });
        }
        self.add_classes(loose);
    }

    fn add_classes(&mut self, entries: Vec<u32>) {
        let mut classes = BTreeMap::<&str, Vec<u32>>::new();
        for index in entries {
            let entry = self.catalog.entry(index);
            let class =
                entry.element(self.catalog.world()).map_or(&*entry.class, |it| it.plain_class());
            classes.entry(class).or_default().push(index);
        }
        for (class, entries) in classes {
            self.add_heading(class_in_words(class), entries.len(), |it| it.add_elements(entries));
        }
    }

    fn add_elements(&mut self, mut entries: Vec<u32>) {
        let name = |entry: &Entry| entry.name.as_deref().map(natural);
        entries.sort_by_cached_key(|&it| name(self.catalog.entry(it)).ok_or(()));
        for index in entries {
            let parts = std::mem::take(&mut self.parts[index as usize]);
            self.add(self.catalog.entry(index).label(), Some(index), None, |it| {
                it.add_elements(parts)
            });
        }
    }
}

/// `IfcCurtainWall` is a `Curtain wall`.
pub fn class_in_words(class: &str) -> String {
    let mut words = String::new();
    for letter in class.strip_prefix("Ifc").unwrap_or(class).chars() {
        match words.is_empty() {
            true => words.extend(letter.to_uppercase()),
            false => words.extend(
                letter.is_uppercase().then_some(' ').into_iter().chain(letter.to_lowercase()),
            ),
        }
    }
    words
}

/// A key by which `Door 2` comes before `door 10`.
fn natural(name: &str) -> Vec<u8> {
    let name = name.to_lowercase();
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let length = |run: &[u8]| run[0].is_ascii_digit().then_some(run.len().min(31) as u8);
    runs.flat_map(|run| length(run).into_iter().chain(run.iter().copied())).collect()
}
