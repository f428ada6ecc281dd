//! A square of columns, each of which holds a few things.

/// The side of a column and the height of a voxel, in metres.
pub const CELL: f64 = 0.05;
/// The side of a tile, in columns.
pub const SIDE: i32 = 32;
/// A tile is worked out with this many more columns on each side, so that it agrees with its neighbours.
pub const MARGIN: i32 = 4;
pub const WIDE: i32 = SIDE + 2 * MARGIN;

/// A column, counted from the corner of its tile.
pub type Cell = [i32; 2];

/// The cells of a square that reaches this far from one cell.
pub fn window([x, z]: Cell, reach: i32) -> impl Iterator<Item = Cell> + Clone {
    (z - reach..=z + reach).flat_map(move |z| (x - reach..=x + reach).map(move |x| [x, z]))
}

/// The cells of a tile and of this margin, row by row.
pub fn cells(margin: i32) -> impl Iterator<Item = Cell> {
    (-margin..SIDE + margin).flat_map(move |z| (-margin..SIDE + margin).map(move |x| [x, z]))
}

/// One of eight bits, for the point of the compass that a way is nearest to. They go round in turn.
pub fn sector([x, z]: Cell) -> u8 {
    const BITS: [[u8; 3]; 3] = [[1, 2, 4], [128, 0, 8], [64, 32, 16]];
    let side = |own: i32, other: i32| {
        (1 + own.signum() * i32::from(5 * own.abs() > 2 * other.abs())) as usize
    };
    BITS[side(x, z)][side(z, x)]
}

/// Where a cell comes among `cells(MARGIN)`.
pub fn index([x, z]: Cell) -> Option<usize> {
    let is_within = |at: i32| (-MARGIN..SIDE + MARGIN).contains(&at);
    (is_within(x) && is_within(z)).then(|| ((z + MARGIN) * WIDE + x + MARGIN) as usize)
}

pub struct Grid<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Grid<T> {
    fn default() -> Self {
        Self { starts: Vec::new(), items: Vec::new() }
    }
}

impl<T> Grid<T> {
    /// `fill` pushes the things of each column in turn.
    pub fn build(mut fill: impl FnMut(Cell, &mut Vec<T>)) -> Self {
        let mut grid = Self { starts: vec![0], items: Vec::new() };
        for cell in cells(MARGIN) {
            fill(cell, &mut grid.items);
            grid.starts.push(grid.items.len() as u32);
        }
        grid.items.shrink_to_fit();
        grid
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// There is nothing beyond the margin.
    #[inline]
    pub fn at(&self, cell: Cell) -> &[T] {
        let ends = index(cell).and_then(|at| self.starts.get(at..at + 2));
        ends.map_or(&[], |ends| &self.items[ends[0] as usize..ends[1] as usize])
    }

    pub fn around(&self, cell: Cell, reach: i32) -> impl Iterator<Item = &T> + Clone {
        window(cell, reach).flat_map(|cell| self.at(cell))
    }
}
