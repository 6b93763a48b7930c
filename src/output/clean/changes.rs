//! What a cleaning changes, resolved once for the whole run.

use super::cleaning::{Blank, Options};
use super::columns::Columns;
use crate::error::Error;
use crate::format::rows::Syntax;
use crate::format::{Format, Role};
use crate::output::spelling::{BlankMark, Spelling};
use crate::output::target::Target;
use crate::pipeline::batch::Batch;
use crate::pipeline::entries::{AnyBoard, Known, Listed};
use crate::pipeline::file::FileInfo;
use crate::pipeline::settings::Settings;
use crate::simd::Kernel;
use crate::sudoku::minlex;

#[derive(Clone, Debug)]
pub(super) struct Changes {
    pub(super) kernel: Kernel,
    /// The layout that every input is converted to, if there is one.
    pub(super) target: Option<Target>,
    pub(super) columns: Columns,
    pub(super) blank: Option<Blank>,
    pub(super) minlex: bool,
    pub(super) adds_solutions: bool,
    pub(super) adds_ratings: bool,
    /// Whether the solutions that entries come with are read.
    reads_solutions: bool,
}

/// The boards of a kept entry, as they are to be written.
pub(super) struct NewBoards<'b> {
    pub(super) puzzle: AnyBoard<'b>,
    pub(super) solution: Option<AnyBoard<'b>>,
}

impl Changes {
    /// `writes_pairs` says that the solutions come from another file, and have no output of their own.
    pub(super) fn new(
        options: &Options,
        settings: &Settings,
        writes_pairs: bool,
    ) -> Result<Self, Error> {
        let is_table = options.columns.is_some() || writes_pairs;
        let target = options.target.or(is_table.then_some(Target::Csv));
        let has_more = options.columns.is_some() || options.solves || settings.rates;
        if target == Some(Target::Lines) && has_more {
            let cause =
                "--to lines writes only the puzzles; --columns, --solve and --rate need a table";
            return Err(Error::Usage(cause.into()));
        }
        let has_bounds = settings.min_rating.is_some() || settings.max_rating.is_some();
        let columns = match &options.columns {
            Some(names) => Columns::named(names, settings.rates || has_bounds)?,
            None => Columns::usual(settings.rates),
        };
        Ok(Self {
            kernel: settings.kernel,
            target,
            columns,
            blank: options.blank,
            minlex: options.minlex,
            adds_solutions: options.solves,
            adds_ratings: settings.rates,
            reads_solutions: settings.checks_solutions || options.minlex,
        })
    }

    pub(super) fn rewrites_cells(&self) -> bool {
        self.blank.is_some() || self.minlex
    }

    pub(super) fn adds_columns(&self) -> bool {
        self.adds_solutions || self.adds_ratings
    }

    /// The layout that a file is converted to, if it does not keep its own.
    pub(super) fn target_for(&self, file: &FileInfo) -> Option<Target> {
        if self.target.is_some() {
            self.target
        } else if self.adds_columns() && !has_named_columns(file) {
            Some(Target::Csv)
        } else if file.is_rewritable {
            None
        } else if file.layout.has_solutions && self.reads_solutions {
            Some(Target::Csv)
        } else {
            Some(Target::Lines)
        }
    }

    pub(super) fn format_for(&self, file: &FileInfo) -> Format {
        self.target_for(file).map_or(file.format, Target::format)
    }

    /// The blank of a rewritten puzzle, which is `usual` unless the user or the minlex form has another.
    pub(super) fn blank_or(&self, usual: u8) -> u8 {
        match self.blank {
            Some(Blank::Dot) => b'.',
            Some(Blank::Zero) => b'0',
            None if self.minlex => b'.',
            None => usual,
        }
    }

    /// The blank of a puzzle that is rewritten in place. A repaired one had zeros.
    pub(super) fn blank_in_place(&self) -> BlankMark {
        BlankMark {
            character: self.blank_or(b'0'),
            is_chosen: self.blank.is_some(),
        }
    }

    /// How to write a board in its file's own manner.
    pub(super) fn spelling(&self, file: &FileInfo, role: Role, board: &AnyBoard<'_>) -> Spelling {
        let symbols = file.decoder.symbols.of(role, board.shape().side());
        Spelling::new(symbols, self.blank_in_place())
    }

    /// Whether a kept entry's puzzle is to be written anew.
    pub(super) fn rewrites(&self, entry: &Listed) -> bool {
        self.rewrites_cells() || entry.is_changed
    }

    /// Whether a kept entry's solution is new, or must be written anew.
    pub(super) fn writes_solution(&self, entry: &Listed) -> bool {
        let is_there = entry.known == Known::Verified && !entry.solution.is_empty();
        self.minlex || self.adds_solutions && !is_there
    }

    /// A solution that a search found for another purpose is not written.
    #[inline]
    pub(super) fn boards<'b>(&self, batch: &'b Batch<'_>, index: usize) -> Option<NewBoards<'b>> {
        let entry = &batch.entries.listed()[index];
        let puzzle = batch.entries.puzzle(index)?;
        let was_given = matches!(entry.known, Known::Verified | Known::Unverified)
            || self.reads_solutions && !entry.solution.is_empty();
        let solution = batch
            .entries
            .solution(index)
            .filter(|_| was_given || self.adds_solutions);
        let (true, AnyBoard::Grid(grid)) = (self.minlex, &puzzle) else {
            return Some(NewBoards { puzzle, solution });
        };
        let Some(solution) = solution.and_then(|solution| solution.to_grid()) else {
            let puzzle = minlex::least(self.kernel, grid).0.into();
            return Some(NewBoards {
                puzzle,
                solution: None,
            });
        };
        // A solution that was not checked may be wrong, and is then moved as it is.
        let (least, moved) = if entry.known == Known::Unverified && !solution.solves(grid) {
            let (least, symmetry) = minlex::least(self.kernel, grid);
            (least, symmetry.apply(&solution))
        } else {
            minlex::least_pair(self.kernel, grid, &solution)
        };
        Some(NewBoards {
            puzzle: least.into(),
            solution: Some(moved.into()),
        })
    }
}

/// Whether columns can be added to a file in its own layout.
fn has_named_columns(file: &FileInfo) -> bool {
    match file.rows.as_deref() {
        _ if !file.is_rewritable => false,
        Some(Syntax::Lines(_)) => false,
        Some(Syntax::Csv(csv)) => csv.header.is_some(),
        Some(Syntax::Jsonl(lines)) => lines.has_objects,
        None => matches!(file.format, Format::Parquet | Format::Arrow),
    }
}
