//! The library's front: settings here, and the runs that use them in [`runs`].

mod generate;
mod reader;
mod reference;
mod runs;

pub use reader::EntryReader;
use reference::Reference;

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use crate::board::Shape;
use crate::board::pattern::PatternSymmetry;
use crate::error::Error;
use crate::format::{BoardSize, Column, Format, Symbols};
use crate::input::Input;
use crate::pipeline::Watcher;
use crate::pipeline::settings::{Level, Match, Settings};
use crate::pool::thread_count;
use crate::simd::Kernel;
use crate::sudoku::rating::Difficulty;
use crate::summary::Summary;

/// Checks collections of puzzles. By default it checks the rules and any solutions, on all cores.
/// Settings may come in any order.
///
/// ```
/// use sudoku_sieve::{Input, Level, Problem, Sieve};
///
/// let list = format!("# a list\n{}\n", ".".repeat(81));
/// let mut findings = Vec::new();
/// let sieve = Sieve::new().require(Level::Unique);
/// let summary = sieve.check([Input::slice("list", list.as_bytes())], |finding| findings.push(finding))?;
///
/// assert!(!summary.all_valid());
/// assert_eq!((findings[0].place.line(), findings[0].problem), (Some(2), Problem::MultipleSolutions));
/// # Ok::<(), sudoku_sieve::Error>(())
/// ```
///
/// # Signals
///
/// On Unix, the first file that is mapped installs a SIGBUS handler for the process, so that a file
/// cut short while it is read is an error and not a crash. It mends only faults in its own
/// mappings. Any other SIGBUS restores the earlier action and goes to that, until the next file is
/// mapped. A handler that is installed later takes over, and
/// should pass on the signals that are not its own. [`Sieve::mmap`] turns all of this off.
#[derive(Clone, Default)]
#[must_use]
pub struct Sieve {
    settings: Settings,
    exclude: Vec<globset::Glob>,
    reference: Option<Reference>,
    watcher: Option<Arc<Watcher<'static>>>,
}

impl std::fmt::Debug for Sieve {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Sieve")
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}

/// What to check.
impl Sieve {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// How much each puzzle must satisfy.
    pub fn require(mut self, level: Level) -> Self {
        self.settings.level = level;
        self
    }

    /// How many clues each puzzle may have.
    pub fn clues(mut self, clues: RangeInclusive<usize>) -> Self {
        self.settings.min_clues = *clues.start();
        self.settings.max_clues = *clues.end();
        self
    }

    /// Whether the solutions given with puzzles are checked.
    pub fn check_solutions(mut self, check: bool) -> Self {
        self.reading().checks_solutions = check;
        self
    }

    /// Whether an entry without a solution is invalid.
    pub fn require_solutions(mut self, require: bool) -> Self {
        self.settings.requires_solutions = require;
        self
    }

    /// Takes entry n of this file, in any format, as the solution of entry n of the run's one input.
    /// [`Self::solution_column`] then names a column of this file. Unequal counts are an error.
    pub fn solution_file(mut self, path: impl AsRef<Path>) -> Self {
        self.settings.solution_file = Some(path.as_ref().to_owned());
        self
    }

    /// Whether each puzzle gets a [`Rating`](crate::Rating), which [`Self::clean`] writes and
    /// [`Self::stats`] counts. It requires [`Level::Unique`]. Ratings end at 5.4, unless a bound is
    /// above that.
    pub fn rate(mut self, rate: bool) -> Self {
        self.settings.rates = rate;
        self
    }

    /// As [`Self::rate`], with another ceiling. Harder puzzles are `beyond`, and none is harder than
    /// [`Rating::HIGHEST`](crate::Rating::HIGHEST). A higher bound raises the ceiling.
    pub fn rate_up_to(mut self, ceiling: f64) -> Self {
        self.settings.rating_ceiling = Some(ceiling);
        self.rate(true)
    }

    /// Makes easier puzzles invalid. It requires [`Level::Unique`].
    pub fn min_rating(mut self, bound: f64) -> Self {
        self.settings.bounds.min = Some(bound);
        self
    }

    /// Makes harder puzzles invalid. It requires [`Level::Unique`].
    pub fn max_rating(mut self, bound: f64) -> Self {
        self.settings.bounds.max = Some(bound);
        self
    }

    /// Makes puzzles of other levels invalid, unless the list is empty. It requires [`Level::Unique`].
    pub fn levels(mut self, levels: impl IntoIterator<Item = Difficulty>) -> Self {
        self.settings.bounds.levels = levels.into_iter().collect();
        self
    }

    /// The same for a puzzle's hardest technique. A run refuses a name that is not among
    /// [`Rating::techniques`](crate::Rating::techniques). One above 5.4 has puzzles rated in full.
    pub fn techniques(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.settings.bounds.techniques = names.into_iter().map(Into::into).collect();
        self
    }

    /// Makes a puzzle invalid if its pattern of clues lacks this symmetry.
    pub fn symmetry(mut self, kind: PatternSymmetry) -> Self {
        self.settings.symmetry = Some(kind);
        self
    }

    /// Makes later copies of a valid entry invalid, across all inputs of a run. This takes about 64
    /// bytes for each distinct puzzle.
    pub fn duplicates(mut self, matching: Match) -> Self {
        self.settings.duplicates = Some(matching);
        self
    }

    /// Makes every entry that also occurs in `inputs` invalid. Give them all at once, since a second
    /// call replaces the first. Of the settings for reading, the size, the symbols, the encoding and [`Self::exclude`] apply to them,
    /// and so do the columns, where a file has them.
    ///
    /// [`Match::Solution`] finds the most leaks. Under [`BoardSize::Any`], boards that are not 9x9
    /// match only their exact copies.
    ///
    /// The first run reads them, and later runs and clones share what it found. Anything unreadable
    /// or malformed in them fails that run with [`Error::Input`], since it could hide a match. This
    /// call copies slices and readers into memory, and fails only if a reader does.
    pub fn against<'a>(
        mut self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        matching: Match,
    ) -> Result<Self, Error> {
        self.reference = Some(Reference::new(inputs, matching)?);
        Ok(self)
    }

    /// Whether [`Self::check`], [`Self::visit`] and [`Self::report`] stop after the first invalid entry.
    pub fn fail_fast(mut self, fail_fast: bool) -> Self {
        self.settings.fails_fast = fail_fast;
        self
    }

    /// Whether every warning is an error, which leaves the summary incomplete.
    pub fn strict(mut self, strict: bool) -> Self {
        self.settings.is_strict = strict;
        self
    }
}

/// What [`Self::stats`] adds to its description. No other run is affected.
impl Sieve {
    /// Whether the given solutions get a [`Grade`](crate::Grade). An entry without one is then invalid.
    /// Every other check applies to a puzzle whatever its answer, and one that fails is not graded.
    /// [`Self::rate`] is no check here, so ambiguous puzzles are graded without a rating.
    ///
    /// A table with several columns beside its puzzles needs [`Self::solution_column`] or
    /// [`Self::solution_file`], since the answers are never guessed.
    ///
    /// ```
    /// use sudoku_sieve::{Input, Sieve};
    ///
    /// let sieve = Sieve::new().grade(true).solution_column("solution").group_by("clues");
    /// let stats = sieve.stats([Input::path("data/faults.csv")])?;
    /// let answers = stats.groups.values().filter_map(|group| Some(group.grade?.answers));
    /// assert_eq!(Some(answers.sum()), stats.grade.map(|grade| grade.answers));
    /// # Ok::<(), sudoku_sieve::Error>(())
    /// ```
    pub fn grade(mut self, grade: bool) -> Self {
        self.settings.grades = grade;
        self
    }

    /// Gives totals for each value of a column that [`Cleaning::columns`](crate::Cleaning::columns)
    /// could name. More than 1,000 values are an error.
    pub fn group_by(mut self, column: impl Into<String>) -> Self {
        self.settings.group_by = Some(column.into());
        self
    }
}

/// How to read. All but the size is detected unless it is set.
impl Sieve {
    /// For a change to how files are read, after which a reference must be read again.
    fn reading(&mut self) -> &mut Settings {
        if let Some(reference) = &mut self.reference {
            reference.forget();
        }
        &mut self.settings
    }

    /// The size of the boards, which is 9x9 by default. Ratings, minlex forms, splits and any
    /// matching but [`Match::Exact`] need 9x9.
    pub fn board(mut self, size: BoardSize) -> Self {
        self.reading().read.sizes.size = size;
        self
    }

    /// The boxes of the boards of this shape's size, in place of the usual ones. Call it once for
    /// each such size.
    pub fn boxes(mut self, shape: Shape) -> Self {
        self.reading().read.sizes.set_boxes(shape);
        self
    }

    /// The symbols in the cells.
    pub fn symbols(mut self, symbols: Symbols) -> Self {
        self.reading().read.symbols = Some(symbols);
        self
    }

    /// The format of every input that is text.
    pub fn format(mut self, format: Format) -> Self {
        self.reading().read.format = Some(format);
        self
    }

    /// The encoding of every text that has no byte order mark, by a label such as `windows-1252` or
    /// `shift_jis`. It is UTF-8 by default, and outputs are always that.
    pub fn encoding(mut self, label: &str) -> Result<Self, Error> {
        let encoding = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        let unknown = || {
            Error::Usage(format!(
                "there is no encoding {label:?}; try windows-1252, shift_jis or utf-16le"
            ))
        };
        self.reading().walk.encoding = Some(encoding.ok_or_else(unknown)?);
        Ok(self)
    }

    /// The delimiter of every table. A run refuses one that could be part of a puzzle or end a line.
    pub fn delimiter(mut self, delimiter: u8) -> Self {
        self.reading().read.delimiter = Some(delimiter);
        self
    }

    /// The column or key that holds the puzzles.
    pub fn puzzle_column(mut self, column: impl Into<Column>) -> Self {
        self.reading().read.puzzle = Some(column.into());
        self
    }

    /// The column or key that holds their solutions.
    pub fn solution_column(mut self, column: impl Into<Column>) -> Self {
        self.reading().read.solution = Some(column.into());
        self
    }

    /// Leaves out the files in directories and archives whose name or path matches a pattern such as `*.md`.
    pub fn exclude(mut self, pattern: &str) -> Result<Self, Error> {
        let glob = globset::Glob::new(pattern.trim_end_matches('/'));
        self.exclude.push(glob.map_err(bad_pattern)?);
        self.reading().walk.exclude = globset::GlobSet::new(&self.exclude).map_err(bad_pattern)?;
        Ok(self)
    }

    /// Leaves out one existing file if it turns up in a directory. A run that writes into the
    /// directory that it reads needs this for its output.
    pub fn exclude_file(mut self, path: impl AsRef<Path>) -> Self {
        self.reading()
            .walk
            .outputs
            .extend(path.as_ref().canonicalize());
        self
    }
}

fn bad_pattern(error: globset::Error) -> Error {
    Error::Usage(error.to_string())
}

/// How to work. None of this changes a result.
impl Sieve {
    /// The number of workers, counting the calling thread. Zero means one for each core.
    pub fn threads(mut self, threads: usize) -> Self {
        self.settings.threads = thread_count(threads);
        self
    }

    /// The instruction set. A run refuses one that the CPU lacks.
    pub fn kernel(mut self, kernel: Kernel) -> Self {
        self.settings.kernel = kernel;
        self
    }

    /// Whether files are mapped into memory, which is faster than reading them.
    pub fn mmap(mut self, mmap: bool) -> Self {
        self.settings.walk.no_mmap = !mmap;
        self
    }

    /// The bytes of text in one job. It is for tests, and no part of the stable API.
    #[doc(hidden)]
    pub fn chunk_bytes(mut self, bytes: usize) -> Self {
        self.settings.chunk_bytes = Some(bytes.clamp(1, 16 << 20));
        self
    }

    /// Calls `watcher` with the totals so far after each job, on any of the workers.
    pub fn on_progress(mut self, watcher: impl Fn(&Summary) + Send + Sync + 'static) -> Self {
        self.watcher = Some(Arc::new(watcher));
        self
    }
}
