//! The size of a board and of its boxes.

use std::fmt;

/// The longest side that a board can have.
pub(super) const MAX_SIDE: usize = 25;

/// The most rows or columns that a box can have.
pub(super) const MAX_BOX_SIDE: usize = 8;

/// The most rows, columns and boxes that a board can have, together.
pub(super) const MAX_UNITS: usize = 3 * MAX_SIDE;

/// The rows and columns of the usual box, for every side that a board can have.
const USUAL_BOXES: [(usize, usize); 7] = [(2, 2), (2, 3), (2, 4), (3, 3), (3, 4), (4, 4), (5, 5)];

/// The size of a board and of its boxes, displayed as `16x16`. Smaller boards sort first.
///
/// ```
/// use sudoku_sieve::Shape;
///
/// let upright = Shape::new(3, 2).unwrap();
/// assert_eq!(upright.to_string(), "6x6");
/// assert_eq!(Shape::usual(6), Shape::new(2, 3));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    side: u8,
    box_rows: u8,
    box_columns: u8,
}

impl Shape {
    /// The classic board: 9x9, with boxes of 3x3.
    pub const NINE: Self = Self {
        side: 9,
        box_rows: 3,
        box_columns: 3,
    };

    /// The board whose boxes have this many rows and columns.
    ///
    /// `None` unless each is at least 2, and their product is 4, 6, 8, 9, 12, 16 or 25.
    pub fn new(box_rows: usize, box_columns: usize) -> Option<Self> {
        let side = box_rows.checked_mul(box_columns)?;
        if box_rows < 2 || box_columns < 2 || usual_box(side).is_none() {
            return None;
        }
        Some(Self {
            side: side as u8,
            box_rows: box_rows as u8,
            box_columns: box_columns as u8,
        })
    }

    /// The board of this side with its usual boxes: 2x2, 2x3, 2x4, 3x3, 3x4, 4x4 or 5x5.
    pub fn usual(side: usize) -> Option<Self> {
        let (box_rows, box_columns) = usual_box(side)?;
        Self::new(box_rows, box_columns)
    }

    /// The number of cells in a row, which is also the highest value.
    pub fn side(self) -> usize {
        usize::from(self.side)
    }

    /// The number of cells on the board.
    pub fn cells(self) -> usize {
        self.side() * self.side()
    }

    /// The height of a box.
    pub fn box_rows(self) -> usize {
        usize::from(self.box_rows)
    }

    /// The width of a box.
    pub fn box_columns(self) -> usize {
        usize::from(self.box_columns)
    }

    /// The name of the cell at this position in reading order, such as `r10c12`.
    pub(crate) fn cell_name(self, index: usize) -> String {
        crate::Cell::new(index, self.side()).to_string()
    }

    /// The number of units. They are numbered from 0: the rows, then the columns, then the boxes.
    pub(super) fn units(self) -> usize {
        3 * self.side()
    }

    /// The numbers of the row, the column and the box that hold a cell.
    pub(super) fn units_of(self, cell: usize) -> [usize; 3] {
        let side = self.side();
        let row = cell / side;
        let column = cell % side;
        let band = row / self.box_rows();
        let stack = column / self.box_columns();
        // A band has as many boxes as a box has rows.
        let box_index = band * self.box_rows() + stack;
        [row, side + column, 2 * side + box_index]
    }

    /// The cells of a unit, in reading order.
    pub(super) fn cells_of(self, unit: usize) -> impl Iterator<Item = usize> {
        let side = self.side();
        let index = unit % side;
        let (first, height, width) = match unit / side {
            0 => (index * side, 1, side),
            1 => (index, side, 1),
            _ => {
                let top = index / self.box_rows() * self.box_rows();
                let left = index % self.box_rows() * self.box_columns();
                (top * side + left, self.box_rows(), self.box_columns())
            }
        };
        (0..height).flat_map(move |row| (0..width).map(move |column| first + row * side + column))
    }

    /// The set of all values. In such a set, bit `v` stands for value `v`, and bit 0 is not used.
    pub(super) fn all_values(self) -> u32 {
        (2 << self.side) - 2
    }
}

fn usual_box(side: usize) -> Option<(usize, usize)> {
    USUAL_BOXES
        .into_iter()
        .find(|(rows, columns)| rows * columns == side)
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{0}x{0}", self.side))
    }
}
