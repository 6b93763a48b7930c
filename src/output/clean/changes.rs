//! What a cleaning changes, resolved once for the whole run.

use fastrand::Rng;

use super::cleaning::{Blank, Options};
use super::pick::{NewBoards, Pick};
use crate::board::Shape;
use crate::error::Error;
use crate::format::cells::MARKS;
use crate::format::rows::Syntax;
use crate::format::strays::StraySearch;
use crate::format::{Format, Role, Symbols, Wanted};
use crate::output::columns::{Computed, OutColumns, RATING};
use crate::output::convert::OutFormat;
use crate::output::spelling::BlankMark;
use crate::output::target::Target;
use crate::pipeline::batch::Batch;
use crate::pipeline::entries::{Known, Listed};
use crate::pipeline::file::FileInfo;
use crate::pipeline::settings::Settings;
use crate::random::{mix, seed_for};
use crate::simd::Kernel;
use crate::sudoku::minlex;

#[derive(Clone)]
pub(super) struct Changes {
    pub(super) kernel: Kernel,
    pub(super) threads: usize,
    /// The layout that every input is converted to, if there is one.
    pub(super) target: Option<Target>,
    /// Otherwise, the one for the inputs that would not have it anyway.
    pub(super) ensured: Option<Target>,
    tokens: bool,
    /// Whether a flag, and not only the output's name, asks for a new array.
    asks_for_array: bool,
    shape: Option<Shape>,
    /// Those of an output that has columns.
    columns: OutColumns,
    pub(super) has_usual_columns: bool,
    pub(super) wanted: Wanted,
    /// Whether an output of puzzles alone is to warn of the solutions that it leaves out.
    pub(super) misses_solutions: bool,
    pub(super) blank: Option<Blank>,
    pub(super) minlex: bool,
    /// Those that follow each kept entry.
    pub(super) disguises: u32,
    disguise_seed: u64,
    /// For the boards that stay as they are, if the puzzles are moved.
    pub(super) board_search: Option<StraySearch>,
    pub(super) adds_solutions: bool,
    pub(super) adds_ratings: bool,
    /// Whether the solutions that entries come with are read.
    reads_solutions: bool,
}

/// What one output of a cleaning holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Holding {
    Kept,
    Rejects,
    /// Those of the kept entries.
    Solutions,
}

/// Where the solutions are written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SolutionsGo {
    WithTheirPuzzles,
    /// The file of solutions is filtered afterwards.
    ToTheirFile,
    ToAnOutlet,
}

impl Changes {
    pub(super) fn new(
        options: &Options,
        settings: &Settings,
        solutions_go: SolutionsGo,
    ) -> Result<Self, Error> {
        let is_apart = solutions_go != SolutionsGo::WithTheirPuzzles;
        let is_table = options.columns.is_some() || settings.solution_file.is_some() && !is_apart;
        let mut target = options.target;
        // No input can keep its own layout then.
        if is_table || options.tokens || solutions_go == SolutionsGo::ToAnOutlet {
            target = target.or(options.ensured);
        }
        if is_table {
            target = target.or(Some(Target::Csv));
        }
        let promised = target.or(options.ensured);
        refuse_misfits(promised, options, settings, solutions_go)?;
        let columns = match &options.columns {
            Some(names) => OutColumns::parse(names, settings.rates || settings.bounds.are_set())?,
            None => OutColumns::usual(settings.rates),
        };
        let mut wanted = match promised.is_none_or(Target::has_columns) {
            true => columns.wanted(),
            false => Wanted::default(),
        };
        let moves_boards = options.minlex || options.disguises > 0;
        wanted.notes |= moves_boards;
        wanted.whole_rows = target.is_none() && promised.is_none_or(|own| own.format().is_binary());
        wanted.solutions_in_advance = promised.is_none() && !options.solves && !settings.rates;
        Ok(Self {
            kernel: settings.kernel,
            threads: settings.threads,
            target,
            ensured: options.ensured.filter(|_| target.is_none()),
            tokens: options.tokens,
            asks_for_array: options.tokens || options.target == Some(Target::Npy),
            shape: settings.read.sizes.fixed(),
            columns,
            has_usual_columns: options.columns.is_none(),
            wanted,
            misses_solutions: match options.misses_solutions {
                _ if is_apart => false,
                Some(told) => told,
                None => options.target != Some(Target::Lines),
            },
            blank: options.blank,
            minlex: options.minlex,
            disguises: options.disguises,
            disguise_seed: seed_for("disguises", options.seed),
            board_search: moves_boards.then(|| StraySearch::new(&settings.read)),
            adds_solutions: options.solves,
            adds_ratings: settings.rates,
            reads_solutions: settings.checks_solutions || moves_boards,
        })
    }

    /// The format and the columns of one output, for a file that is converted to `target`.
    pub(super) fn conversion(&self, target: Target, holding: Holding) -> (OutFormat, OutColumns) {
        let is_our_choice = self.target.or(self.ensured).is_none();
        let (target, columns) = match (holding, target.has_columns()) {
            (Holding::Kept, true) => (target, self.columns.clone()),
            (Holding::Rejects, true) => (target, self.columns.clone().without_declared_types()),
            (Holding::Rejects, false) => (Target::Lines, OutColumns::of(&[Computed::Row])),
            (Holding::Solutions, _) => (target, OutColumns::of(&[Computed::Solution])),
            // Lines were chosen for a file whose start had no solutions. A later one is not lost.
            (Holding::Kept, false) if is_our_choice => (
                target,
                OutColumns::of(&[Computed::Puzzle, Computed::Solution]),
            ),
            (Holding::Kept, false) => (target, OutColumns::of(&[Computed::Puzzle])),
        };
        let format = OutFormat {
            target,
            tokens: self.tokens,
            shape: self.shape,
            threads: self.threads,
        };
        (format, columns)
    }

    pub(super) fn rewrites_cells(&self) -> bool {
        self.blank.is_some() || self.minlex
    }

    pub(super) fn shows_ratings(&self) -> bool {
        let mut computed = self
            .columns
            .named
            .iter()
            .filter_map(|column| column.computed);
        computed.any(|column| RATING.contains(&column))
    }

    /// Whether a file's entries are written with the other values of their rows.
    pub(super) fn writes_rest_of_row(&self, file: &FileInfo) -> bool {
        let has_other_columns = self.has_usual_columns || self.wanted.other_columns;
        self.target_for(file)
            .is_none_or(|target| target.has_columns() && has_other_columns)
    }

    /// Whether an array of tokens becomes one of digits, although no flag says so.
    pub(super) fn drops_tokens(&self, file: &FileInfo) -> bool {
        let has_tokens = file.decoder.symbols.of(Role::Puzzle, 9) == Symbols::Tokens;
        let is_new_array = self.target_for(file) == Some(Target::Npy);
        file.format == Format::Npy && has_tokens && is_new_array && !self.asks_for_array
    }

    pub(super) fn adds_columns(&self) -> bool {
        self.adds_solutions || self.adds_ratings
    }

    /// The layout that a file is converted to, if it does not keep its own.
    pub(super) fn target_for(&self, file: &FileInfo) -> Option<Target> {
        let unnamed = self.target_without_name(file);
        let format = unnamed.map_or(file.format, Target::format);
        self.ensured.filter(|own| !own.admits(format)).or(unnamed)
    }

    fn target_without_name(&self, file: &FileInfo) -> Option<Target> {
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

    /// The blank of a puzzle that is rewritten in place. A disguise has its original's, and a
    /// repaired one had zeros.
    pub(super) fn blank_in_place(&self, batch: &Batch<'_>, index: usize) -> BlankMark {
        let own = (self.disguises > 0).then(|| blank_as_found(batch, index));
        BlankMark {
            character: self.blank_or(own.flatten().unwrap_or(b'0')),
            is_chosen: self.blank.is_some(),
        }
    }

    /// Whether a kept entry's puzzle is to be written anew.
    pub(super) fn rewrites(&self, entry: &Listed, pick: Pick) -> bool {
        self.rewrites_cells() || entry.is_changed || pick.is_disguise()
    }

    /// Whether a kept entry's solution is new, or must be written anew.
    pub(super) fn writes_solution(&self, entry: &Listed, pick: Pick) -> bool {
        let is_there = entry.known == Known::Verified && !entry.solution.is_empty();
        self.minlex || pick.is_disguise() || self.adds_solutions && !is_there
    }

    /// A solution that a search found for another purpose is not written.
    #[inline]
    pub(super) fn boards<'b>(&self, batch: &'b Batch<'_>, pick: Pick) -> Option<NewBoards<'b>> {
        let entry = &batch.entries.listed()[pick.index()];
        let was_given = matches!(entry.known, Known::Verified | Known::Unverified)
            || self.reads_solutions && !entry.solution.is_empty();
        let solution = batch.entries.solution(pick.index());
        let mut boards = NewBoards {
            puzzle: batch.entries.puzzle(pick.index())?,
            solution: solution.filter(|_| was_given || self.adds_solutions),
        };
        if self.minlex {
            self.take_least_form(&mut boards, entry.known);
        }
        if pick.is_disguise() {
            boards.disguise(self.kernel, &mut self.disguise_rng(batch, pick));
        }
        Some(boards)
    }

    /// It depends on the entry's place in the run and not on its board, so a file of solutions gets
    /// the disguises of its puzzles.
    #[inline]
    pub(super) fn disguise_rng(&self, batch: &Batch<'_>, pick: Pick) -> Rng {
        let ordinal = batch.ordinal(&batch.entries.listed()[pick.index()]);
        Rng::with_seed(mix(
            mix(self.disguise_seed ^ ordinal) ^ u64::from(pick.disguise)
        ))
    }

    fn take_least_form(&self, boards: &mut NewBoards<'_>, known: Known) {
        let Some(puzzle) = boards.puzzle.to_grid() else {
            return;
        };
        let Some(solution) = boards.solution.take().and_then(|own| own.to_grid()) else {
            boards.puzzle = minlex::least(self.kernel, &puzzle).0.into();
            return;
        };
        // A solution that was not checked may be wrong, and is then moved as it is.
        let (least, moved) = if known == Known::Unverified && !solution.solves(&puzzle) {
            let (least, symmetry) = minlex::least(self.kernel, &puzzle);
            (least, symmetry.apply(&solution))
        } else {
            minlex::least_pair(self.kernel, &puzzle, &solution)
        };
        boards.puzzle = least.into();
        boards.solution = Some(moved.into());
    }
}

/// The mark that an entry's text has once for each of its blanks, if there is one.
fn blank_as_found(batch: &Batch<'_>, index: usize) -> Option<u8> {
    let puzzle = batch.entries.puzzle(index)?;
    let blanks = puzzle.shape().cells() - puzzle.clues();
    let text = &batch.text()[batch.entries.listed()[index].puzzle.range()];
    let mut marks = b".".iter().chain(MARKS).copied();
    marks.find(|&mark| memchr::memchr_iter(mark, text).count() == blanks)
}

/// Refuses what the format that is `promised` cannot hold.
fn refuse_misfits(
    promised: Option<Target>,
    options: &Options,
    settings: &Settings,
    solutions_go: SolutionsGo,
) -> Result<(), Error> {
    let is_apart = solutions_go != SolutionsGo::WithTheirPuzzles;
    let has_more = options.columns.is_some() || settings.rates;
    let cause = match promised {
        _ if is_apart && options.split.is_some() => "--solution-output does not work with a split",
        _ if options.sample.is_some() && options.split.is_some() => {
            "--sample does not work with a split"
        }
        _ if options.per.is_some() && options.sample.is_none() => "--per needs --sample",
        Some(Target::Lines) if has_more || options.solves && !is_apart => {
            "--to lines writes only the puzzles; --columns, --solve and --rate need a table"
        }
        Some(Target::Npy | Target::OpenSudoku) if has_more => {
            "that format holds only the puzzles; --columns and --rate need a table"
        }
        Some(Target::Npy) => return Ok(()),
        _ if options.tokens => "--tokens needs --to npy",
        Some(Target::Lines) => return Ok(()),
        _ if solutions_go == SolutionsGo::ToAnOutlet => {
            "--solution-output needs --solution-file, --to npy or --to lines"
        }
        _ => return Ok(()),
    };
    Err(Error::Usage(cause.into()))
}

/// Whether columns can be added to a file in its own layout.
fn has_named_columns(file: &FileInfo) -> bool {
    match file.rows.as_deref() {
        _ if !file.is_rewritable => false,
        Some(Syntax::Lines(_) | Syntax::JsonList(_)) => false,
        Some(Syntax::Csv(csv)) => csv.header.is_some(),
        Some(Syntax::Jsonl(lines)) => lines.has_objects,
        None => matches!(file.format, Format::Parquet | Format::Arrow),
    }
}
