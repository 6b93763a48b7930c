//! Puts rows together into grids.
//!
//! Rows that touch, or have only fillers between them, make a run. Nine rows are a grid. A long run is
//! cut after every nine, and short runs join as the bands of one.

use super::label::Label;
use super::line::RowCells;
use crate::board::Shape;
use crate::error::ReadError;
use crate::format::sizes::SIDES;
use crate::format::{Defect, Field};
use crate::text::count_characters;

/// A run is cut when it has this many rows, which is enough to see past the largest grid and a gap.
const LOOKAHEAD: usize = 64;

pub(super) struct GridRow {
    /// The lines before it.
    pub(super) line: u64,
    pub(super) cells: RowCells,
    /// Whether it has nothing but empty fields. A sheet writes a gap between grids in the same way.
    pub(super) is_hollow: bool,
    /// The text between it and the row before.
    pub(super) label: Label,
}

impl GridRow {
    fn width(&self) -> usize {
        count_characters(&self.cells)
    }
}

/// It has at least one row.
pub(super) struct Grid {
    pub(super) rows: Vec<GridRow>,
    /// The rows that it should have, and the cells in each.
    side: usize,
}

#[derive(Default)]
pub(super) struct Assembler {
    /// That of most of the file's grids.
    usual_side: usize,
    run: Vec<GridRow>,
    /// The first line and the number of the rows that have been cut from the run since its last gap.
    cut: Option<(u64, usize)>,
    /// The bands that wait for the rest of their grid.
    open: Option<Grid>,
    /// The hollow rows in the last gap.
    last_gap: usize,
    /// For the reader to take.
    pub(super) finished: Vec<Grid>,
    pub(super) skipped_lines: u64,
    pub(super) error: Option<ReadError>,
}

impl Assembler {
    pub(super) fn new(usual_side: usize) -> Self {
        Self {
            usual_side,
            ..Self::default()
        }
    }

    /// Whether text that comes now stands among the rows of a grid.
    pub(super) fn lacks_row(&self) -> bool {
        let (rows, side) = (self.run.len(), self.side());
        // A grid with a row too many is over.
        !rows.is_multiple_of(side) && rows != side + 1 && !self.run.iter().any(|row| row.is_hollow)
    }

    pub(super) fn add_row(&mut self, row: GridRow) {
        self.run.push(row);
        if self.run.len() >= LOOKAHEAD {
            self.take_from_run();
        }
    }

    /// At an empty line.
    pub(super) fn end_run(&mut self) {
        while !self.run.is_empty() {
            self.take_from_run();
        }
        self.cut = None;
    }

    pub(super) fn end_grid(&mut self) {
        self.end_run();
        self.finished.extend(self.open.take());
    }

    /// That of the next grid: the usual one, unless its first two rows agree on another.
    fn side(&self) -> usize {
        match (&self.run[..], &self.open) {
            ([one, two, ..], _) if one.width() == two.width() && SIDES.contains(&one.width()) => {
                one.width()
            }
            (_, Some(open)) => open.side,
            _ => self.usual_side,
        }
    }

    /// Takes a gap, a grid, or what is left.
    fn take_from_run(&mut self) {
        let side = self.side();
        if let gap @ 1.. = self.gap(side) {
            self.run.drain(..gap);
            self.skipped_lines += gap as u64;
            (self.last_gap, self.cut) = (gap, None);
            return;
        }
        // Ten rows are one damaged grid, and seventeen are two grids.
        let has_more =
            self.run.len() > 2 * side - 2 || self.run.get(side).is_some_and(|row| row.is_hollow);
        let count = if has_more { side } else { self.run.len() };
        let rows = Vec::from_iter(self.run.drain(..count));
        let (line, before) = self.cut.unwrap_or((rows[0].line, 0));
        self.cut = Some((line, before + count));
        if before > 0 && count != side {
            self.error
                .get_or_insert_with(|| uneven_run(before + count).at(line + 1));
        }
        self.add_piece(Grid { rows, side });
    }

    /// The hollow rows at the start that are no rows of the next grid, which must end where the run does
    /// or at another gap. If that leaves a choice, a sheet's gaps have one height.
    fn gap(&self, side: usize) -> usize {
        let hollow = self.run.iter().take_while(|row| row.is_hollow).count();
        let fits = |&gap: &usize| {
            gap <= hollow
                && gap + side <= self.run.len()
                && self.run.get(gap + side).is_none_or(|next| next.is_hollow)
        };
        let choices = [self.last_gap.max(1)].into_iter().chain(0..=hollow);
        match choices.into_iter().find(fits) {
            _ if hollow == self.run.len() && hollow != side => hollow,
            gap => gap.unwrap_or(0),
        }
    }

    fn add_piece(&mut self, piece: Grid) {
        let band = Shape::usual(piece.side).unwrap_or(Shape::NINE).box_rows();
        let count = piece.rows.len();
        // One band, however damaged, or whole bands.
        let may_be_bands = count <= band + 1 || count.is_multiple_of(band);
        // Three bands, of which one has a row too many, are one damaged grid.
        let room = piece.side + usize::from(count <= band + 1);
        let goes_on = |open: &mut Grid| {
            may_be_bands && open.side == piece.side && open.rows.len() + count <= room
        };
        let mut grid = self.open.take_if(goes_on).unwrap_or(Grid {
            rows: Vec::new(),
            side: piece.side,
        });
        self.finished.extend(self.open.take());
        grid.rows.extend(piece.rows);
        if grid.rows.len() < grid.side && may_be_bands {
            self.open = Some(grid);
        } else {
            self.finished.push(grid);
        }
    }
}

fn uneven_run(rows: usize) -> ReadError {
    ReadError::Corrupt(format!(
        "{rows} rows run on without a break, which is no whole number of grids; a row is missing or extra"
    ))
}

impl Grid {
    pub(super) fn field(&self) -> Field<'static> {
        let mut cells = Vec::with_capacity(self.side * self.side);
        for row in &self.rows {
            cells.extend_from_slice(&row.cells);
        }
        Field {
            defect: self.defect(),
            ..Field::new(0..0, cells)
        }
    }

    fn defect(&self) -> Option<Defect> {
        let side = self.side;
        let mut faults = Vec::new();
        match self.rows.len() {
            rows if rows == side => {}
            1 => faults.push(format!("1 row, not {side}")),
            rows => faults.push(format!("{rows} rows, not {side}")),
        }
        for (number, row) in (1..).zip(&self.rows).filter(|(_, row)| row.width() != side) {
            let (line, width) = (row.line + 1, row.width());
            faults.push(format!(
                "row {number} (line {line}) has {width} cells, not {side}"
            ));
        }
        (!faults.is_empty()).then(|| Defect::wrong_length(faults.join("; ")))
    }
}
