//! What a user asks of a cleaning.

use std::io::Write;

use crate::error::Error;
use crate::format::Format;
use crate::output::columns::{Computed, RATING};
use crate::output::target::Target;

pub(super) type Writer<'w> = &'w mut (dyn Write + Send);

/// How to write a blank cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Blank {
    /// `.`
    Dot,
    /// `0`
    Zero,
}

/// What the user asks of a cleaning, less its writers.
#[derive(Clone, Debug, Default)]
pub(super) struct Options {
    pub(super) target: Option<Target>,
    /// What the output and the output of the solutions are converted to, unless they are that anyway.
    pub(super) ensured: Option<Target>,
    pub(super) ensured_for_solutions: Option<Target>,
    pub(super) tokens: bool,
    pub(super) is_text_only: bool,
    pub(super) columns: Option<Vec<String>>,
    pub(super) blank: Option<Blank>,
    pub(super) minlex: bool,
    pub(super) repairs: bool,
    pub(super) solves: bool,
    /// Whether leaving solutions out deserves a warning, if the format is not to decide that.
    pub(super) misses_solutions: Option<bool>,
    pub(super) expected: Option<Format>,
    pub(super) sample: Option<usize>,
    pub(super) per: Option<String>,
    pub(super) disguises: u32,
    pub(super) seed: u64,
    /// The weight of each part and the seed, if it is a split.
    pub(super) split: Option<(Vec<f64>, u64)>,
}

/// Where [`Sieve::clean`](crate::Sieve::clean) writes, and what it changes on the way.
///
/// By default it changes nothing: lines, tables and JSON Lines keep their bytes, and Parquet, Arrow
/// and `.npy` their types. Other formats become lines, or a table if they hold solutions.
#[must_use]
pub struct Cleaning<'w> {
    /// One, unless it is a split.
    pub(super) kept: Vec<Writer<'w>>,
    pub(super) rejects: Option<Writer<'w>>,
    pub(super) report: Option<Writer<'w>>,
    pub(super) solutions: Option<Writer<'w>>,
    pub(super) options: Options,
}

impl std::fmt::Debug for Cleaning<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cleaning")
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}

impl<'w> Cleaning<'w> {
    /// Writes the valid entries to `output`.
    pub fn new(output: &'w mut (dyn Write + Send)) -> Self {
        Self::writing_to(vec![output])
    }

    /// Shares the valid entries out among several writers, by their weights.
    ///
    /// No two entries that match by [`Match::Solution`](crate::Match::Solution) end in different
    /// parts. An entry's part depends only on it, the weights and the seed, in every release. So an
    /// ambiguous puzzle that comes again with another solution may be due for another part, and is
    /// then dropped as an overlap. An empty part is an error of the run.
    ///
    /// ```
    /// use sudoku_sieve::{Cleaning, Input, Sieve};
    ///
    /// let mut train = Vec::new();
    /// let mut test = Vec::new();
    /// let split = Cleaning::split(vec![(&mut train, 8.0), (&mut test, 2.0)], 0);
    /// let summary = Sieve::new().clean([Input::path("data/puzzles.txt")], split)?;
    /// assert_eq!(summary.parts, [train.len() as u64 / 82, test.len() as u64 / 82]);
    /// # Ok::<(), sudoku_sieve::Error>(())
    /// ```
    pub fn split(parts: Vec<(&'w mut (dyn Write + Send), f64)>, seed: u64) -> Self {
        let (writers, weights) = parts.into_iter().unzip();
        let mut cleaning = Self::writing_to(writers);
        cleaning.options.split = Some((weights, seed));
        cleaning
    }

    fn writing_to(kept: Vec<Writer<'w>>) -> Self {
        Self {
            kept,
            rejects: None,
            report: None,
            solutions: None,
            options: Options::default(),
        }
    }

    /// Also writes the dropped entries, in the format of the kept ones and with their boards as they
    /// were found. Beside an array or OpenSudoku, which cannot hold damaged boards, they are lines.
    pub fn rejects(mut self, rejects: &'w mut (dyn Write + Send)) -> Self {
        self.rejects = Some(rejects);
        self
    }

    /// Also writes the CSV report of what was dropped.
    pub fn report(mut self, report: &'w mut (dyn Write + Send)) -> Self {
        self.report = Some(report);
        self
    }

    /// Also writes the solutions, in step with the puzzles.
    ///
    /// A [`Sieve::solution_file`](crate::Sieve::solution_file) is filtered in its own format; without
    /// this, such pairs are written as one table. Any other solutions need [`Target::Npy`] or
    /// [`Target::Lines`], and every kept entry must have one.
    pub fn solution_output(mut self, solutions: &'w mut (dyn Write + Send)) -> Self {
        self.solutions = Some(solutions);
        self
    }

    /// Converts every input to one layout. Inputs of different layouts need this.
    pub fn to(mut self, target: Target) -> Self {
        self.options.target = Some(target);
        self
    }

    /// Converts to `target` unless the output would have that format anyway, as an output's name
    /// does; see [`Target::for_extension`]. [`Self::to`] overrules it.
    ///
    /// If only some of the inputs would be converted, the run fails with
    /// [`Error::MustConvert`](crate::Error::MustConvert).
    pub fn ensure(mut self, target: Target) -> Self {
        self.options.ensured = Some(target);
        self
    }

    /// As [`Self::ensure`], for the [`Self::solution_output`] of a file of solutions.
    pub fn ensure_for_solutions(mut self, target: Target) -> Self {
        self.options.ensured_for_solutions = Some(target);
        self
    }

    /// Gives [`Target::Npy`] tokens: 1 for a blank, and 2 to 10 for the digits.
    pub fn tokens(mut self, tokens: bool) -> Self {
        self.options.tokens = tokens;
        self
    }

    /// Fails with [`Error::Usage`](crate::Error::Usage) rather than write a binary format, as suits
    /// a terminal.
    pub fn text_only(mut self, is_text_only: bool) -> Self {
        self.options.is_text_only = is_text_only;
        self
    }

    /// The columns of the converted output, which is CSV unless [`Self::to`] says otherwise.
    ///
    /// | Name | Holds |
    /// |---|---|
    /// | `puzzle`, `solution`, `clues` | The boards, and the number of clues. |
    /// | `se_rating`, `se_level`, `technique` | The rating, if the run rates. |
    /// | `minlex`, `symmetry`, `note`, `file`, `line`, `entry` | The input's own column, or else a computed one. |
    /// | any other | The inputs' own column. A name that no input has is an error. |
    /// | `NAME:int`, `NAME:float` | The same as numbers. A value that does not fit is an error. |
    /// | `*` | The inputs' own columns that are not named, and hold neither board. |
    ///
    /// A value that the output cannot hold gets a warning.
    ///
    /// ```
    /// use sudoku_sieve::{Cleaning, Input, Sieve, Target};
    ///
    /// let table = format!("id,puzzle,author\n7,{:.<81},Ann\n", "123");
    /// let mut records = Vec::new();
    /// let cleaning = Cleaning::new(&mut records).to(Target::Jsonl);
    /// let inputs = [Input::slice("table", table.as_bytes())];
    /// Sieve::new().clean(inputs, cleaning.columns(["clues", "id:int", "*"]))?;
    /// assert_eq!(records, b"{\"clues\": 3, \"id\": 7, \"author\": \"Ann\"}\n");
    /// # Ok::<(), sudoku_sieve::Error>(())
    /// ```
    pub fn columns(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.columns = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// Rewrites the blank cells.
    pub fn blank(mut self, blank: Blank) -> Self {
        self.options.blank = Some(blank);
        self
    }

    /// Writes each puzzle's [`Grid::minlex`](crate::Grid::minlex) form, and moves its solution alike.
    pub fn minlex(mut self, minlex: bool) -> Self {
        self.options.minlex = minlex;
        self
    }

    /// Puts back lost leading zeros, where the padded puzzle agrees with the entry's solution.
    pub fn repair(mut self, repair: bool) -> Self {
        self.options.repairs = repair;
        self
    }

    /// Gives every kept entry a solution. This requires [`Level::Unique`](crate::Level::Unique),
    /// unless the sieve requires [`Level::Solvable`](crate::Level::Solvable).
    pub fn solve(mut self, solve: bool) -> Self {
        self.options.solves = solve;
        self
    }

    /// Keeps this many of the valid entries, at random and in their order. Fewer get a warning. Memory
    /// grows with `size`, and not with the input. Lines between the entries are left out.
    ///
    /// ```
    /// use sudoku_sieve::{Cleaning, Input, Sieve};
    ///
    /// let mut kept = Vec::new();
    /// let cleaning = Cleaning::new(&mut kept).sample(10).augment(4).seed(7);
    /// let summary = Sieve::new().clean([Input::path("data/puzzles.txt")], cleaning)?;
    /// assert_eq!((summary.valid, summary.output_entries), (1000, Some(50)));
    /// # Ok::<(), sudoku_sieve::Error>(())
    /// ```
    pub fn sample(mut self, size: usize) -> Self {
        self.options.sample = Some(size);
        self
    }

    /// Takes the [`Self::sample`] for each value of a column that [`Self::columns`] could name.
    pub fn per(mut self, column: impl Into<String>) -> Self {
        self.options.per = Some(column.into());
        self
    }

    /// Follows each kept entry with this many random disguises: its digits are relabelled, and its
    /// lines rearranged. The solution moves with it, and other columns are repeated. In a split, they
    /// go to their original's part. Lines between the entries, such as comments, are left out.
    pub fn augment(mut self, disguises: u32) -> Self {
        self.options.disguises = disguises;
        self
    }

    /// The seed of random choices, which is 0 unless it is set. The parts of a split have their own.
    pub fn seed(mut self, seed: u64) -> Self {
        self.options.seed = seed;
        self
    }

    /// Fails with [`Error::Usage`](crate::Error::Usage) rather than write any other format, as when
    /// the output's name promises one.
    pub fn only(mut self, format: Format) -> Self {
        self.options.expected = Some(format);
        self
    }

    pub(crate) fn solves(&self) -> bool {
        self.options.solves
    }

    /// Settles the format of entries that have none of their own. Each comes with its solution.
    pub(crate) fn of_made_entries(
        mut self,
        wants_solutions: bool,
        rates: bool,
    ) -> Result<Self, Error> {
        let options = &mut self.options;
        if options.sample.is_some() || options.disguises > 0 || options.split.is_some() {
            let cause = "made puzzles cannot be sampled, augmented or split in the same run";
            return Err(Error::Usage(cause.into()));
        }
        let wants_solutions = std::mem::take(&mut options.solves) || wants_solutions;
        options.misses_solutions = Some(wants_solutions);
        let has_solution_column = wants_solutions && self.solutions.is_none();
        let is_table = has_solution_column || rates || options.columns.is_some();
        let usual = if is_table { Target::Csv } else { Target::Lines };
        let target = options.target.or(options.ensured).unwrap_or(usual);
        options.target = Some(target);
        if target.has_columns() && options.columns.is_none() {
            let mut columns = vec![Computed::Puzzle];
            columns.extend(has_solution_column.then_some(Computed::Solution));
            columns.extend(RATING.into_iter().filter(|_| rates));
            options.columns = Some(columns.iter().map(|own| own.name().into()).collect());
        }
        Ok(self)
    }

    /// Takes out the cleaning of the file of solutions, if that is to be written too.
    pub(crate) fn take_solution_cleaning(&mut self) -> Option<Self> {
        let mut cleaning = Self::new(self.solutions.take()?);
        let Options {
            target,
            tokens,
            is_text_only,
            disguises,
            seed,
            ..
        } = self.options;
        cleaning.options = Options {
            target: target.filter(|target| matches!(target, Target::Lines | Target::Npy)),
            ensured: self
                .options
                .ensured_for_solutions
                .or(tokens.then_some(Target::Npy)),
            tokens,
            is_text_only,
            disguises,
            seed,
            ..Options::default()
        };
        Some(cleaning)
    }
}
