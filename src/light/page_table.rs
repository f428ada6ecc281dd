//! The layout of the lightmap's atlas, by shelf packing, and the page table that leads a pixel to its tile.
//!
//! Neither ever frees anything. When one is nearly full, both start again with what is in view.

use glam::{UVec2, Vec2};

/// The sizes of the atlas in texels, and of the page table in entries.
pub const ATLAS: [u32; 2] = [1024, 2048];
pub const PAGE_TABLE: [u32; 2] = [1024, 1024];
/// An entry that is too coarse leads to a subtable with this many entries a side.
pub const SUBTABLE_SIDE: u32 = 16;
/// No block of the atlas has more than this many texels a side.
pub const LARGEST_BLOCK: usize = 17;

/// An entry maps a place on a chart to a place in the atlas, or in a subtable.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Entry {
    pub offset: [f32; 2],
    /// The scale is 0 if the entry leads to a single texel, as it does where there is no tile.
    pub scale: f32,
    /// The first entry of the subtable, or 0.
    pub subtable: f32,
}

impl Entry {
    /// An entry that leads every place to the middle of one texel.
    pub fn to_texel(texel: UVec2) -> Self {
        Self { offset: (texel.as_vec2() + 0.5).into(), ..Self::default() }
    }

    pub fn apply(&self, at: Vec2) -> Vec2 {
        at * self.scale + Vec2::from(self.offset)
    }
}

/// A square of a chart, in units of the chart's top-level entries.
#[derive(Clone, Copy)]
pub struct Square {
    pub corner: Vec2,
    pub side: f32,
}

/// The entries of one side of a chart, or of a subtable.
#[derive(Clone, Copy)]
pub struct Page {
    pub first: u32,
    pub size: UVec2,
    /// The square that its first entry covers.
    pub square: Square,
}

impl Page {
    fn cell(&self, at: Vec2) -> UVec2 {
        ((at - self.square.corner) / self.square.side).as_uvec2().min(self.size - 1)
    }

    fn index(&self, cell: UVec2) -> usize {
        (self.first + cell.y * self.size.x + cell.x) as usize
    }

    fn inner(&self, cell: UVec2, first: u32) -> Self {
        let Square { corner, side } = self.square;
        let square =
            Square { corner: corner + cell.as_vec2() * side, side: side / SUBTABLE_SIDE as f32 };
        Self { first, size: UVec2::splat(SUBTABLE_SIDE), square }
    }
}

pub struct PageTable {
    entries: Vec<Entry>,
    /// The start and the end of the entries that have changed since the last update.
    changed: [usize; 2],
    /// For each height of block, the place in the atlas where the next one goes.
    shelves: [Option<UVec2>; LARGEST_BLOCK + 1],
    rows_used: u32,
}

impl Default for PageTable {
    fn default() -> Self {
        // Nothing leads to the first entry, so that 0 can mean no subtable.
        let entries = vec![Entry::default()];
        Self { entries, changed: [0, 1], shelves: Default::default(), rows_used: 0 }
    }
}

impl PageTable {
    /// The share that is used of the atlas or of the page table, whichever is fuller.
    pub fn fullness(&self) -> f32 {
        (self.rows_used as f32 / ATLAS[1] as f32)
            .max(self.entries.len() as f32 / (PAGE_TABLE[0] * PAGE_TABLE[1]) as f32)
    }

    pub fn add_block(&mut self, size: UVec2) -> Option<UVec2> {
        let shelf = &mut self.shelves[size.y as usize];
        if shelf.is_none_or(|next| next.x + size.x > ATLAS[0]) {
            (self.rows_used + size.y <= ATLAS[1]).then_some(())?;
            *shelf = Some(UVec2::new(0, self.rows_used));
            self.rows_used += size.y;
        }
        shelf.replace((*shelf)? + UVec2::X * size.x)
    }

    /// Adds copies of an entry, and returns the number of the first if there is room.
    pub fn add_entries(&mut self, count: u32, entry: Entry) -> Option<u32> {
        let first = Some(self.entries.len())
            .filter(|&used| used + count as usize <= (PAGE_TABLE[0] * PAGE_TABLE[1]) as usize)?;
        self.entries.resize(first + count as usize, entry);
        self.changed = [self.changed[0].min(first), self.entries.len()];
        Some(first as u32)
    }

    /// The entry that leads a place to the atlas, below any subtables.
    pub fn entry_at(&self, page: Page, at: Vec2) -> Entry {
        let cell = page.cell(at);
        match self.entries[page.index(cell)] {
            entry if entry.subtable == 0.0 => entry,
            entry => self.entry_at(page.inner(cell, entry.subtable as u32), at),
        }
    }

    /// Points a square at a tile: all of it with `replaces`, and otherwise only where it has no tile.
    pub fn lead(&mut self, page: Page, square: Square, tile: Entry, replaces: bool) {
        let inset = page.square.side.min(square.side) / 2.0;
        let [first, last] = [inset, square.side - inset].map(|at| page.cell(square.corner + at));
        let cells = (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| [x, y]));
        for cell in cells.map(UVec2::from) {
            let index = page.index(cell);
            let mut entry = self.entries[index];
            if entry.subtable == 0.0 && (replaces || entry.scale == 0.0) {
                if square.side >= page.square.side {
                    entry = tile;
                } else if let Some(first) = self.add_entries(SUBTABLE_SIDE * SUBTABLE_SIDE, entry) {
                    let Square { corner, side } = page.inner(cell, first).square;
                    let offset = (-corner / side).into();
                    entry = Entry { offset, scale: side.recip(), subtable: first as f32 };
                }
            }
            if std::mem::replace(&mut self.entries[index], entry) != entry {
                self.changed = [self.changed[0].min(index), self.changed[1].max(index + 1)];
            }
            if entry.subtable != 0.0 {
                self.lead(page.inner(cell, entry.subtable as u32), square, tile, replaces);
            }
        }
    }

    /// Points the squares around a tile at its nearest edge, until they have tiles of their own.
    pub fn border(&mut self, page: Page, square: Square, block: UVec2, size: UVec2) {
        let steps =
            (0..9).map(|index| UVec2::new(index % 3, index / 3)).filter(|&step| step != UVec2::ONE);
        for step in steps {
            let corner = square.corner + (step.as_vec2() - 1.0) * square.side;
            let edge = Entry::to_texel(block + step * (size - 1) / 2);
            let is_on_page = corner.min_element() >= 0.0 && corner.cmplt(page.size.as_vec2()).all();
            if is_on_page {
                self.lead(page, Square { corner, ..square }, edge, false);
            }
        }
    }

    /// The rows that have changed, with the number of the first.
    pub fn take_changes(&mut self) -> (u32, Vec<Entry>) {
        let [first, end] = std::mem::replace(&mut self.changed, [usize::MAX, 0]);
        let width = PAGE_TABLE[0] as usize;
        let rows = first.min(end) / width * width..end.next_multiple_of(width);
        let entry = |index| self.entries.get(index).copied().unwrap_or_default();
        ((rows.start / width) as u32, rows.map(entry).collect())
    }
}
