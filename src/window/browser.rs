//! A catalog as the sidebar shows it: which rows are unfolded, found, ticked and selected.

use crate::review::{Catalog, Facts, Index, Outline};
use crate::scene::{Highlight, Scene, Selections, Zone};
use crate::walk::Walk;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// In sRGB.
const SELECTED: [u8; 3] = [30, 130, 255];
/// The tree starts with as many levels unfolded as keep it within this many rows.
const FIRST_ROWS: usize = 40;

pub struct Browser {
    pub catalog: Arc<Catalog>,
    pub outline: Outline,
    index: Index,
    is_open: Vec<bool>,
    /// The rows to show: those that the query finds, or else the unfolded tree.
    pub listed: Vec<u32>,
    query: String,
    selected: Option<(u32, Highlight)>,
    /// What is known of the selected row.
    pub facts: Vec<Facts>,
    /// Whether the list should scroll to the selected row.
    pub reveals: bool,
    /// For each row, how many elements before it are drawn, and how many of those are shown.
    counts: Vec<[u32; 2]>,
    counted_version: Option<u64>,
}

impl Browser {
    pub fn new(catalog: Arc<Catalog>) -> Self {
        let (outline, index) = rayon::join(|| Outline::of(&catalog), || Index::of(&catalog));
        let to_depth = |depth| outline.rows.iter().map(|row| row.depth < depth).collect::<Vec<_>>();
        let fits = |is_open: &Vec<bool>| outline.unfolded(is_open).len() <= FIRST_ROWS;
        let is_open = [2, 1].map(to_depth).into_iter().find(fits).unwrap_or_else(|| to_depth(0));
        let (listed, (query, selected, facts, reveals, counts, counted_version)) =
            (outline.unfolded(&is_open), Default::default());
        Self {
            catalog,
            outline,
            index,
            is_open,
            listed,
            query,
            selected,
            facts,
            reveals,
            counts,
            counted_version,
        }
    }

    pub fn is_searching(&self) -> bool {
        !self.query.is_empty()
    }

    pub fn search(&mut self, query: &str) {
        if self.query != query.trim() {
            self.query = query.trim().into();
            self.relist();
            self.reveals = !self.is_searching();
        }
    }

    fn relist(&mut self) {
        self.listed = match self.is_searching() {
            true => self
                .index
                .find(&self.query)
                .into_iter()
                .map(|it| self.outline.row_of[it as usize])
                .collect(),
            false => self.outline.unfolded(&self.is_open),
        };
    }

    /// `None` if there is nothing under it.
    pub fn is_open(&self, row: u32) -> Option<bool> {
        (self.outline.span(row).len() > 1).then(|| self.is_open[row as usize])
    }

    pub fn fold_or_unfold(&mut self, row: u32) {
        self.is_open[row as usize] ^= true;
        self.relist();
    }

    pub fn selected(&self) -> Option<u32> {
        self.selected.as_ref().map(|it| it.0)
    }

    pub fn selected_entry(&self) -> Option<u32> {
        self.outline.rows[self.selected()? as usize].entry
    }

    /// The zone of a row that is a room with a shape.
    pub fn room(&self, row: u32) -> Option<&Zone> {
        let zone =
            &self.catalog.building.places().zones[self.outline.rows[row as usize].room? as usize];
        (!zone.shell.is_empty()).then_some(zone)
    }

    pub fn is_storey(&self, row: u32) -> bool {
        let row = &self.outline.rows[row as usize];
        row.depth == 0 && row.count.is_none()
    }

    /// A whole storey in one colour would only hide it.
    pub fn highlight(&self) -> Option<&Highlight> {
        self.selected
            .as_ref()
            .filter(|it| !self.is_storey(it.0) && !it.1.selections.is_empty())
            .map(|it| &it.1)
    }

    pub fn select(&mut self, row: Option<u32>) {
        self.selected = row.map(|row| {
            (row, Highlight { color: SELECTED, selections: self.selections(&[row]).into() })
        });
        let entry = self.selected_entry().map(|it| self.catalog.entry(it));
        self.facts = entry.map(|it| Facts::of(it, &self.catalog)).unwrap_or_default();
        let holders =
            self.outline.rows.iter().zip(&mut self.is_open).take(row.unwrap_or(0) as usize);
        holders
            .filter(|(holder, _)| Some(holder.end) > row)
            .for_each(|(_, is_open)| *is_open = true);
        if !self.is_searching() {
            self.relist();
        }
    }

    /// Selects something that was chosen outside the list.
    pub fn select_entry(&mut self, entry: Option<u32>) {
        self.select(entry.map(|it| self.outline.row_of[it as usize]));
        self.reveals = true;
    }

    /// The row stays selected. What is shown alone needs no colour to stand out.
    pub fn drop_highlight(&mut self) {
        self.selected.iter_mut().for_each(|(_, highlight)| highlight.selections = Arc::default());
    }

    /// Widens the highlight of what is selected to several entries.
    pub fn highlight_entries(&mut self, entries: &[u32]) {
        let rows: Vec<_> = entries.iter().map(|&it| self.outline.row_of[it as usize]).collect();
        let selections = Arc::new(self.selections(&rows));
        self.selected
            .iter_mut()
            .for_each(|(_, highlight)| highlight.selections = selections.clone());
    }

    pub fn selections(&self, rows: &[u32]) -> Selections {
        self.catalog.selections(rows.iter().flat_map(|&row| self.outline.entries_under(row)))
    }

    /// The selections of some rows. Where that is one room, its floor, walls, doors and windows come too.
    pub fn with_walls(&self, rows: &[u32]) -> Selections {
        let room = rows.first().filter(|_| rows.len() == 1).and_then(|&row| self.room(row));
        let h = self.catalog.building.eye_height();
        let around = (0..)
            .zip(&self.catalog.entries)
            .filter(|it| room.is_some_and(|room| room.is_beside(&it.1.bounds, h)))
            .map(|it| it.0);
        &self.selections(rows) | &self.catalog.selections(around)
    }

    pub fn hidden_entries(&self, scene: &Scene) -> Vec<u32> {
        let all = self.catalog.entries.iter().zip(0..);
        all.filter(|(entry, _)| entry.is_drawn() && entry.selection.is_in(&scene.state.hidden))
            .map(|it| it.1)
            .collect()
    }

    /// How many of the elements under a row are drawn, and how many of those are shown.
    pub fn counts(&mut self, row: u32, scene: &Scene) -> [u32; 2] {
        if self.counted_version.replace(scene.state.hidden_version) != self.counted_version {
            let mut sums = [0; 2];
            let counts = self.outline.rows.iter().map(|row| {
                if let Some(entry) =
                    row.entry.map(|it| self.catalog.entry(it)).filter(|it| it.is_drawn())
                {
                    sums = [
                        sums[0] + 1,
                        sums[1] + u32::from(!entry.selection.is_in(&scene.state.hidden)),
                    ];
                }
                sums
            });
            self.counts = [[0; 2]].into_iter().chain(counts).collect();
        }
        let span = self.outline.span(row);
        [0, 1].map(|which| self.counts[span.end][which] - self.counts[span.start][which])
    }

    pub fn set_shown(&self, walk: &mut Walk, selections: &Selections, is_shown: bool) {
        walk.change_hidden(|scene| match is_shown {
            false => scene.hide(selections.iter().copied()),
            true => {
                // Showing one shape of a file that was hidden whole would bring back the others too.
                let others = self.catalog.selections(self.hidden_entries(scene));
                scene.show(selections);
                scene.hide(others.difference(selections).copied());
            }
        });
    }

    /// Shows exactly the entries that are not among these.
    pub fn hide_only(&self, walk: &mut Walk, hidden: impl IntoIterator<Item = u32>) {
        walk.change_hidden(|scene| {
            scene.show_all();
            scene.hide(self.catalog.selections(hidden));
        });
    }

    /// Takes over from the browser of an earlier version. `became` is from `counterparts`.
    pub fn carry_on_from(
        &mut self,
        earlier: &Self,
        hidden: &[u32],
        became: &[Option<u32>],
        walk: &mut Walk,
    ) {
        let rows = earlier.outline.rows.iter().zip(&earlier.is_open);
        let open: FxHashSet<_> =
            rows.filter(|it| *it.1).map(|(row, _)| (row.depth, &row.label)).collect();
        self.is_open =
            self.outline.rows.iter().map(|row| open.contains(&(row.depth, &row.label))).collect();
        self.select_entry(earlier.selected_entry().and_then(|it| became[it as usize]));
        let hidden = self.catalog.selections(hidden.iter().filter_map(|&it| became[it as usize]));
        let shown = &self.catalog.selections(became.iter().flatten().copied()) - &hidden;
        let now_hidden = self.catalog.selections(self.hidden_entries(&walk.scene));
        self.set_shown(walk, &(&shown & &now_hidden), true);
        self.set_shown(walk, &hidden, false);
    }
}
