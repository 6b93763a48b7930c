//! Puts rows together into grids.
//!
//! Rows that touch, or have only fillers between them, make a run. Short runs are bands and join
//! into a grid. A long run is cut after every grid's worth of rows.

use super::line::RowCells;
use crate::board::Shape;
use crate::error::{ENTRY_LIMIT, ReadError};
use crate::format::skip::is_comment;
use crate::format::{Defect, Field};
use crate::text::{count_characters, trim};

pub(super) fn band_height(side: usize) -> usize {
    Shape::usual(side).unwrap_or(Shape::NINE).box_rows()
}

#[derive(Clone)]
pub(super) struct GridRow {
    /// The lines before it.
    pub(super) line: u64,
    pub(super) cells: RowCells,
}

impl GridRow {
    fn is_dashes(&self) -> bool {
        self.cells.iter().all(|&cell| cell == b'-')
    }
}

/// The text above a board.
#[derive(Clone, Default)]
pub(super) struct Label {
    /// The last line of it that is no comment.
    pub(super) text: Vec<u8>,
    /// All its lines, with a space between them.
    pub(super) note: Vec<u8>,
    pub(super) says_solution: bool,
}

impl Label {
    pub(super) fn set_text(&mut self, line: &[u8]) {
        self.text = line.to_vec();
        self.add_to_note(line);
    }

    pub(super) fn add_to_note(&mut self, line: &[u8]) {
        if line.is_empty() || self.note.len() + line.len() >= ENTRY_LIMIT {
            return;
        }
        if !self.note.is_empty() {
            self.note.push(b' ');
        }
        self.note.extend_from_slice(line);
    }

    /// Adds a line without its mark, if it is a comment.
    pub(super) fn add_comment(&mut self, line: &[u8]) {
        if is_comment(line) && !line.starts_with(b"```") {
            let marks = line.iter().take_while(|byte| b"#/%".contains(byte)).count();
            self.add_to_note(trim(&line[marks..]));
        }
    }
}

#[derive(Clone)]
pub(super) struct Assembled {
    pub(super) line: u64,
    pub(super) field: Field<'static>,
    pub(super) label: Label,
}

/// A run of rows that is no whole number of grids.
#[derive(Clone)]
pub(super) struct UnevenRun {
    /// The lines before it.
    line: u64,
    length: usize,
}

impl UnevenRun {
    pub(super) fn error(self) -> ReadError {
        let error = ReadError::Corrupt(format!(
            "{} rows run on without a break, which is no whole number of grids; \
             a row is missing or extra",
            self.length
        ));
        error.at(self.line + 1)
    }
}

#[derive(Clone, Default)]
pub(super) struct Assembler {
    /// The cells in a row of the grid being built.
    pub(super) side: usize,
    /// The finished runs of that grid, and the run being read.
    bands: Vec<GridRow>,
    run: Vec<GridRow>,
    /// The first line and the row count of the run, including the grids already cut from it.
    run_start: u64,
    run_length: usize,
    label: Label,
    pub(super) next_label: Label,
    /// The grids that the reader has yet to take.
    pub(super) finished: Vec<Assembled>,
    /// The rows that were ruled lines after all.
    pub(super) skipped_lines: u64,
    /// The first.
    pub(super) uneven_run: Option<UnevenRun>,
}

impl Assembler {
    /// Whether the next row begins a grid, and so may be of another size.
    pub(super) fn is_between_grids(&self) -> bool {
        self.bands.is_empty() && self.run.len().is_multiple_of(self.side)
    }

    /// Changes the size, after ending all that has the old one.
    pub(super) fn set_side(&mut self, side: usize) {
        self.end_all();
        self.side = side;
    }

    /// Whether text stands where a row is needed: with the `after` rows that follow it, it
    /// completes the bands on either side.
    pub(super) fn lacks_row(&self, after: usize) -> bool {
        let band = band_height(self.side);
        let before = self.run.len() % self.side;
        if before == 0 {
            // Where every grid has a label, the first text is that label.
            let may_be_label = !self.label.text.is_empty() && self.next_label.text.is_empty();
            return after % band == band - 1 && (!may_be_label || !self.bands.is_empty());
        }
        if before == self.side - 1 {
            return true;
        }
        let starts_grid = after > 0 && after.is_multiple_of(self.side);
        match after == 2 * self.side {
            true => !before.is_multiple_of(band),
            false => (before + 1 + after).is_multiple_of(band) && !starts_grid,
        }
    }

    fn has_plain_blanks(&self) -> bool {
        let mut rows = self.bands.iter().chain(&self.run);
        rows.any(|row| row.cells.contains(&b'.') || row.cells.contains(&b'0'))
    }

    /// More rows than this in one run are several grids.
    fn longest_grid(&self) -> usize {
        2 * self.side - 2
    }

    pub(super) fn add_row(&mut self, row: GridRow) {
        // Dashes between the bands of a grid whose blanks are dots can only be a ruled line.
        let is_between_bands = self.run.len().is_multiple_of(band_height(self.side));
        if row.is_dashes() && is_between_bands && self.has_plain_blanks() {
            self.skipped_lines += 1;
            return;
        }
        if self.run_length == 0 {
            self.run_start = row.line;
        }
        self.run.push(row);
        self.run_length += 1;
        if self.run_length > self.longest_grid() && self.run.len() > self.side {
            self.end_grid();
            self.start_grid();
            self.bands.extend(self.run.drain(..self.side));
            self.end_grid();
        }
    }

    pub(super) fn end_all(&mut self) {
        self.end_run();
        self.end_grid();
    }

    fn start_grid(&mut self) {
        self.label = std::mem::take(&mut self.next_label);
    }

    /// Dashes above a grid are a row until its other rows say otherwise.
    fn drop_ruled_lines_above(&mut self) {
        let spare = self.run.len() % self.side;
        let are_dashes = self.run[..spare].iter().all(GridRow::is_dashes);
        if self.run.len() > self.side && are_dashes && self.has_plain_blanks() {
            self.run.drain(..spare);
            self.run_length -= spare;
            self.skipped_lines += spare as u64;
        }
    }

    /// At an empty line or a label.
    pub(super) fn end_run(&mut self) {
        self.drop_ruled_lines_above();
        let length = std::mem::take(&mut self.run_length);
        if length == 0 {
            return;
        }
        if length > self.longest_grid() && !length.is_multiple_of(self.side) {
            let line = self.run_start;
            self.uneven_run.get_or_insert(UnevenRun { line, length });
        }
        if self.is_next_band(length) {
            self.next_label = Label::default();
        } else {
            self.end_grid();
            self.start_grid();
        }
        self.bands.append(&mut self.run);
        if self.bands.len() >= self.side || !self.may_be_bands(length) {
            self.end_grid();
        }
    }

    /// Whether a run of this length can be part of a grid: a band, however damaged, or whole bands.
    fn may_be_bands(&self, length: usize) -> bool {
        let band = band_height(self.side);
        length <= band + 1 || length.is_multiple_of(band)
    }

    /// Whether a run of this length goes on with the grid above it.
    fn is_next_band(&self, length: usize) -> bool {
        let band = band_height(self.side);
        if self.bands.is_empty() || length >= self.side || !self.may_be_bands(length) {
            return false;
        }
        // Three bands, of which one has a row too many, are one damaged grid.
        let room = self.side + usize::from(length <= band + 1);
        if self.bands.len() + length > room {
            return false;
        }
        // A label starts a grid.
        self.next_label.text.is_empty()
    }

    fn end_grid(&mut self) {
        let Some(first) = self.bands.first() else {
            return;
        };
        let line = first.line;
        let defect = self.defect();
        let mut cells = Vec::with_capacity(self.side * self.side);
        for row in self.bands.drain(..) {
            cells.extend_from_slice(&row.cells);
        }
        self.finished.push(Assembled {
            line,
            field: Field {
                defect,
                ..Field::new(0..0, cells)
            },
            label: self.label.clone(),
        });
    }

    fn defect(&self) -> Option<Defect> {
        let side = self.side;
        let mut faults = Vec::new();
        match self.bands.len() {
            rows if rows == side => {}
            1 => faults.push(format!("1 row, not {side}")),
            rows => faults.push(format!("{rows} rows, not {side}")),
        }
        for (number, row) in (1..).zip(&self.bands) {
            let length = count_characters(&row.cells);
            if length != side {
                let line = row.line + 1;
                faults.push(format!(
                    "row {number} (line {line}) has {length} cells, not {side}"
                ));
            }
        }
        (!faults.is_empty()).then(|| Defect::wrong_length(faults.join("; ")))
    }
}
