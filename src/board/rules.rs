//! Whether a value stands twice in a unit and, if so, where.

use super::shape::{MAX_BOX_SIDE, MAX_SIDE};
use super::sixteen::KeepsRules;
use super::text::symbol;
use super::{Board, Shape};
use crate::simd::{Kernel, ones};
use crate::sudoku::conflicts::TIMES;

impl Board {
    /// The same cells in boxes that stand the other way. `None` if its boxes are square.
    pub(crate) fn with_turned_boxes(&self) -> Option<Self> {
        let turned = Shape::new(self.shape.box_columns(), self.shape.box_rows());
        Self::from_values(
            turned.filter(|&turned| turned != self.shape)?,
            self.values().to_vec(),
        )
    }

    /// Whether no value stands twice in a row, column or box. A valid board need not be solvable.
    pub fn is_valid(&self) -> bool {
        self.is_valid_on(Kernel::best())
    }

    /// [`Board::is_valid`] with a chosen kernel.
    #[inline]
    pub(crate) fn is_valid_on(&self, kernel: Kernel) -> bool {
        match KeepsRules::of(self) {
            Some(task) => kernel.run(task),
            None => self.is_valid_plainly(),
        }
    }

    /// [`Board::is_valid`] for any shape, without vectors.
    pub(super) fn is_valid_plainly(&self) -> bool {
        // With constants, the compiler unrolls loops that are too short to pay their way.
        match (self.shape.box_rows(), self.shape.box_columns()) {
            (2, 2) => keeps_rules(&self.values, 2, 2),
            (2, 3) => keeps_rules(&self.values, 2, 3),
            (3, 3) => keeps_rules(&self.values, 3, 3),
            (5, 5) => keeps_rules(&self.values, 5, 5),
            (box_rows, box_columns) => keeps_rules(&self.values, box_rows, box_columns),
        }
    }

    /// Whether this is a full, valid board of the same shape as `puzzle` that keeps all its clues.
    pub fn solves(&self, puzzle: &Board) -> bool {
        if self.shape != puzzle.shape {
            return false;
        }
        // With no early exit, the compiler compares many cells at once.
        let mut agrees = true;
        for (&value, &clue) in self.values.iter().zip(&puzzle.values) {
            agrees &= (value != 0) & ((clue == 0) | (clue == value));
        }
        agrees && self.is_valid()
    }

    /// Appends every repeated value, as in `G twice in row 1; G twice in box 1`: rows first, then
    /// columns, then boxes. Returns the cells at fault, in reading order.
    pub(crate) fn describe_conflicts(&self, out: &mut Vec<u8>) -> Vec<usize> {
        let mut at_fault = Vec::new();
        for unit in 0..self.shape.units() {
            for value in ones(self.repeats_in(unit)) {
                let value = value as u8;
                let earlier = at_fault.len();
                if earlier > 0 {
                    out.extend_from_slice(b"; ");
                }
                let cells = self.shape.cells_of(unit);
                at_fault.extend(cells.filter(|&cell| self.values[cell] == value));
                self.describe_conflict(value, at_fault.len() - earlier, unit, out);
            }
        }
        at_fault.sort_unstable();
        at_fault.dedup();
        at_fault
    }

    /// The set of values that a unit holds more than once.
    fn repeats_in(&self, unit: usize) -> u32 {
        let mut seen = 0;
        let mut repeats = 0;
        self.shape.cells_of(unit).for_each(|cell| {
            let value = 1 << self.values[cell];
            repeats |= seen & value;
            seen |= value;
        });
        repeats & self.shape.all_values()
    }

    fn describe_conflict(&self, value: u8, times: usize, unit: usize, out: &mut Vec<u8>) {
        let mut figures = itoa::Buffer::new();
        out.extend_from_slice(&[symbol(value), b' ']);
        if let Some(words) = TIMES.get(times - 2) {
            out.extend_from_slice(words.as_bytes());
        } else {
            out.extend_from_slice(figures.format(times).as_bytes());
            out.extend_from_slice(b" times");
        }
        let side = self.shape.side();
        let kind = [" in row ", " in column ", " in box "][unit / side];
        out.extend_from_slice(kind.as_bytes());
        out.extend_from_slice(figures.format(unit % side + 1).as_bytes());
    }
}

#[inline(always)]
fn keeps_rules(values: &[u8], box_rows: usize, box_columns: usize) -> bool {
    let side = box_rows * box_columns;
    let mut repeats = 0;
    let mut in_column = [0u32; MAX_SIDE];
    for band in values[..side * side].chunks_exact(side * box_rows) {
        let mut in_box = [0u32; MAX_BOX_SIDE];
        for row in band.chunks_exact(side) {
            let mut in_row = 0;
            // A band has as many boxes as a box has rows.
            for stack in 0..box_rows {
                for offset in 0..box_columns {
                    let column = stack * box_columns + offset;
                    let value = 1 << row[column];
                    repeats |= value & (in_row | in_column[column] | in_box[stack]);
                    in_row |= value;
                    in_column[column] |= value;
                    in_box[stack] |= value;
                }
            }
        }
    }
    // Blanks may repeat.
    repeats & !1 == 0
}
