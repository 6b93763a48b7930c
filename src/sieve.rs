//! The library's front: settings, and the runs that use them.

use std::io::Write;
use std::ops::{ControlFlow, RangeInclusive};
use std::path::Path;
use std::sync::{Arc, Mutex};

use crate::error::Error;
use crate::format::{Column, Format, Hints};
use crate::input::Input;
use crate::output::clean::Cleaning;
use crate::output::entry::{self, Entry, Finding};
use crate::output::report;
use crate::output::stats::{Counts, Stats};
use crate::pipeline::batch::{Fault, Record};
use crate::pipeline::plan::{Level, Listing, Match, Plan};
use crate::pipeline::pool::{lock, thread_count};
use crate::pipeline::{Event, Part, Rendered, Run, Seen, Sink};
use crate::simd::Kernel;
use crate::summary::Summary;

const GO_ON: Result<ControlFlow<()>, Error> = Ok(ControlFlow::Continue(()));

/// Checks collections of puzzles. By default it checks the rules and any solutions, on all cores.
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
/// On Unix, mapping a file installs a SIGBUS handler for the process, so that a file cut short while
/// it is read is an error and not a crash. [`Sieve::mmap`] turns that off.
#[derive(Clone)]
#[must_use]
pub struct Sieve {
    plan: Plan,
    exclude: Vec<globset::Glob>,
    reference: Option<(Arc<Seen>, Vec<String>)>,
    watcher: Option<Arc<Watcher>>,
}

type Watcher = dyn Fn(&Summary) + Send + Sync;

/// Which entry [`Sieve::find`] is to find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Position {
    /// The one that starts on this line, from 1.
    Line(u64),
    /// The one at this position in its file, from 1.
    Entry(u64),
}

impl Default for Sieve {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Sieve {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Sieve")
            .field("plan", &self.plan)
            .finish_non_exhaustive()
    }
}

/// What to check.
impl Sieve {
    /// The default settings.
    pub fn new() -> Self {
        Self {
            plan: Plan::default(),
            exclude: Vec::new(),
            reference: None,
            watcher: None,
        }
    }

    fn with(mut self, change: impl FnOnce(&mut Plan)) -> Self {
        change(&mut self.plan);
        self
    }

    /// How much each puzzle must satisfy.
    pub fn require(self, level: Level) -> Self {
        self.with(|plan| plan.level = level)
    }

    /// How many clues each puzzle may have.
    pub fn clues(self, clues: RangeInclusive<usize>) -> Self {
        self.with(|plan| (plan.min_clues, plan.max_clues) = clues.into_inner())
    }

    /// Whether the solutions given with puzzles are checked.
    pub fn check_solutions(self, check: bool) -> Self {
        self.with(|plan| plan.solutions = check)
    }

    /// Makes later copies of a valid entry invalid, across all inputs of a run. This takes about 64
    /// bytes for each distinct puzzle.
    pub fn duplicates(self, matching: Match) -> Self {
        self.with(|plan| plan.duplicates = Some(matching))
    }

    /// Reads `inputs` now, and makes every entry that also occurs in them invalid. A second call
    /// replaces the first. Only settings made before this call apply to the reading; of the format
    /// settings, only column names do, where a file has them.
    ///
    /// Anything unreadable or malformed in them is an [`Error::Input`], since it could hide a match.
    pub fn against<'a>(
        self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        matching: Match,
    ) -> Result<Self, Error> {
        let by_name = |column: &Option<Column>| {
            column
                .clone()
                .filter(|column| matches!(column, Column::Name(_)))
        };
        let hints = Hints {
            puzzle: by_name(&self.plan.hints.puzzle),
            solution: by_name(&self.plan.hints.solution),
            optional: true,
            ..Hints::default()
        };
        let Plan {
            threads,
            kernel,
            walk,
            chunk_bytes,
            ..
        } = self.plan.clone();
        let plan = Plan {
            threads,
            kernel,
            walk,
            chunk_bytes,
            hints,
            solutions: false,
            duplicates: Some(matching),
            ..Plan::default()
        };
        let sink = &mut |event: Event<'_, '_>| match event {
            Event::Part(part) => {
                let malformed = part
                    .batch
                    .records
                    .iter()
                    .position(|record| matches!(record.fault, Some(Fault::Malformed(_))));
                let Some(finding) = malformed.and_then(|index| entry::finding(part, index)) else {
                    return GO_ON;
                };
                Err(Error::Input(format!(
                    "{}: {}; a malformed puzzle there could hide an overlap",
                    finding.place, finding.detail
                )))
            }
            Event::Pause(summary) => summary
                .errors
                .first()
                .map_or(GO_ON, |error| Err(Error::Input(error.clone()))),
            Event::Open(_) => GO_ON,
        };
        let mut seen = Seen::new(matching);
        let run = Run {
            plan,
            reference: None,
            seen: Some(&mut seen),
            worth_solving: &|_| true,
            render: &|_| Rendered::default(),
            sink,
        };
        let warnings = run.over(&mut inputs.into_iter())?.warnings;
        Ok(Self {
            reference: Some((Arc::new(seen), warnings)),
            ..self
        })
    }

    /// Whether [`Sieve::check`] and [`Sieve::report`] stop after the first invalid entry.
    pub fn fail_fast(self, fail_fast: bool) -> Self {
        self.with(|plan| plan.fail_fast = fail_fast)
    }
}

/// How to read. All of this is detected unless it is set.
impl Sieve {
    /// The format of every input.
    pub fn format(self, format: Format) -> Self {
        self.with(|plan| plan.hints.format = Some(format))
    }

    /// The delimiter of every table. A run refuses one that could be part of a puzzle or end a line.
    pub fn delimiter(self, delimiter: u8) -> Self {
        self.with(|plan| plan.hints.delimiter = Some(delimiter))
    }

    /// The column or key that holds the puzzles.
    pub fn puzzle_column(self, column: impl Into<Column>) -> Self {
        self.with(|plan| plan.hints.puzzle = Some(column.into()))
    }

    /// The column or key that holds their solutions.
    pub fn solution_column(self, column: impl Into<Column>) -> Self {
        self.with(|plan| plan.hints.solution = Some(column.into()))
    }

    /// Leaves out the files in directories and archives whose name or path matches a pattern such as `*.md`.
    pub fn exclude(mut self, pattern: &str) -> Result<Self, Error> {
        let usage = |error: globset::Error| Error::Usage(error.to_string());
        self.exclude
            .push(globset::Glob::new(pattern.trim_end_matches('/')).map_err(usage)?);
        self.plan.walk.exclude = globset::GlobSet::new(&self.exclude).map_err(usage)?;
        Ok(self)
    }

    /// Leaves out one existing file if it turns up in a directory, such as an earlier run's output.
    pub fn exclude_file(self, path: impl AsRef<Path>) -> Self {
        self.with(|plan| plan.walk.outputs.extend(path.as_ref().canonicalize()))
    }
}

/// How to work. None of this changes a result.
impl Sieve {
    /// The number of workers, counting the calling thread. Zero means one for each core.
    pub fn threads(self, threads: usize) -> Self {
        self.with(|plan| plan.threads = thread_count(threads))
    }

    /// The instruction set. A run refuses one that the CPU lacks.
    pub fn kernel(self, kernel: Kernel) -> Self {
        self.with(|plan| plan.kernel = kernel)
    }

    /// Whether files are mapped into memory, which is faster than reading them.
    pub fn mmap(self, mmap: bool) -> Self {
        self.with(|plan| plan.walk.no_mmap = !mmap)
    }

    /// The bytes of text in one job. It is for tests, and no part of the stable API.
    #[doc(hidden)]
    pub fn chunk_bytes(self, bytes: usize) -> Self {
        self.with(|plan| plan.chunk_bytes = Some(bytes.clamp(1, 16 << 20)))
    }

    /// Calls `watcher` with the totals so far after each job, on any of the workers.
    pub fn on_progress(self, watcher: impl Fn(&Summary) + Send + Sync + 'static) -> Self {
        Self {
            watcher: Some(Arc::new(watcher)),
            ..self
        }
    }
}

/// Runs. An input that cannot be read is no `Err`: it is listed in [`Summary::errors`], and the run
/// goes on to the others.
impl Sieve {
    /// Calls `found` for each invalid entry, in input order.
    pub fn check<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        mut found: impl FnMut(Finding) + Send,
    ) -> Result<Summary, Error> {
        self.run(
            self.plan.clone(),
            &mut inputs.into_iter(),
            &|_| true,
            &|_| Rendered::default(),
            &mut |event| {
                if let Event::Part(part) = event {
                    (0..part.batch.records.len())
                        .filter_map(|index| entry::finding(part, index))
                        .for_each(&mut found);
                }
                GO_ON
            },
        )
    }

    /// Writes the CSV report of the invalid entries.
    ///
    /// ```
    /// use sudoku_sieve::{Input, Sieve};
    ///
    /// let (list, mut report) = (format!("{:.<81}\n", "1..1"), Vec::new());
    /// Sieve::new().report([Input::reader("list", list.as_bytes())], &mut report)?;
    /// assert!(String::from_utf8(report)?.contains("list,1,1,repeated_digit,r1c1 r1c4,"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn report<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        mut out: impl Write + Send,
    ) -> Result<Summary, Error> {
        self.plan.validate()?;
        out.write_all(report::HEADER)?;
        let render = |part: &Part<'_>| Rendered {
            report: report::render(part),
            ..Rendered::default()
        };
        let summary = self.run(
            self.plan.clone(),
            &mut inputs.into_iter(),
            &|_| true,
            &render,
            &mut |event| {
                match event {
                    Event::Part(part) => out.write_all(&part.rendered.report)?,
                    Event::Pause(_) => out.flush()?,
                    Event::Open(_) => {}
                }
                GO_ON
            },
        )?;
        out.flush()?;
        Ok(summary)
    }

    /// Writes the valid entries, in input order. If the summary is not complete, neither is the output.
    ///
    /// ```
    /// use sudoku_sieve::{Cleaning, Input, Match, Sieve};
    ///
    /// let (row, mut kept) = (format!("{:.<81} rated 1.2\n", "123"), Vec::new());
    /// let twice = row.repeat(2);
    /// let sieve = Sieve::new().duplicates(Match::Exact);
    /// sieve.clean([Input::slice("list", twice.as_bytes())], Cleaning::new(&mut kept))?;
    /// assert_eq!(kept, row.as_bytes());
    /// # Ok::<(), sudoku_sieve::Error>(())
    /// ```
    pub fn clean<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        mut cleaning: Cleaning<'_>,
    ) -> Result<Summary, Error> {
        let mut plan = self.plan.clone();
        cleaning.adjust(&mut plan);
        let render = cleaning.renderer();
        cleaning.start()?;
        let summary = self.run(
            plan,
            &mut inputs.into_iter(),
            &|_| true,
            &render,
            &mut |event| cleaning.take(&event).and(GO_ON),
        )?;
        cleaning.finish().map(|()| summary)
    }

    /// Checks the entries and describes their boards.
    pub fn stats<'a>(&self, inputs: impl IntoIterator<Item = Input<'a>>) -> Result<Stats, Error> {
        let totals = Mutex::new(Counts::default());
        let count = |part: &Part<'_>| {
            let counts = Counts::of(&part.batch, self.plan.kernel);
            lock(&totals).add(&counts);
            Rendered::default()
        };
        let plan = Plan {
            listing: Listing::All,
            fail_fast: false,
            ..self.plan.clone()
        };
        let summary = self.run(
            plan,
            &mut inputs.into_iter(),
            &|_| true,
            &count,
            &mut |_| GO_ON,
        )?;
        Ok(std::mem::take(&mut *lock(&totals)).with(summary))
    }

    /// Reads as far as one entry and checks it. If the input has several files, the first with such
    /// an entry counts. Here an input that cannot be read that far is an [`Error::Input`].
    pub fn find(&self, input: Input<'_>, position: Position) -> Result<Option<Entry>, Error> {
        let is_wanted = |part: &Part<'_>, record: &Record| match position {
            Position::Line(line) => part.line(record) == Some(line),
            Position::Entry(entry) => part.entry(record) == entry,
        };
        let index_in = |part: &Part<'_>| {
            part.batch
                .records
                .iter()
                .position(|record| is_wanted(part, record))
        };
        let (plan, mut found) = (
            Plan {
                listing: Listing::All,
                fail_fast: false,
                ..self.plan.clone()
            },
            None,
        );
        let summary = self.run(
            plan,
            &mut [input].into_iter(),
            &|part| index_in(part).is_some(),
            &|_| Rendered::default(),
            &mut |event| {
                if let Event::Part(part) = event {
                    found = index_in(part).map(|index| entry::entry(part, index));
                }
                if found.is_some() {
                    Ok(ControlFlow::Break(()))
                } else {
                    GO_ON
                }
            },
        )?;
        summary
            .errors
            .into_iter()
            .next()
            .map_or(Ok(found), |error| Err(Error::Input(error)))
    }

    fn run<'a>(
        &self,
        plan: Plan,
        inputs: &mut dyn Iterator<Item = Input<'a>>,
        worth_solving: &(dyn Fn(&Part<'_>) -> bool + Sync),
        render: &(dyn Fn(&Part<'_>) -> Rendered + Sync),
        sink: &mut Sink<'_>,
    ) -> Result<Summary, Error> {
        plan.validate()?;
        let (mut seen, reference) = (plan.duplicates.map(Seen::new), self.reference.as_ref());
        let sink = &mut |event: Event<'_, '_>| {
            if let (Event::Pause(summary), Some(watcher)) = (&event, &self.watcher) {
                watcher(summary);
            }
            sink(event)
        };
        let mut summary = Run {
            plan,
            reference: reference.map(|pair| &*pair.0),
            seen: seen.as_mut(),
            worth_solving,
            render,
            sink,
        }
        .over(inputs)?;
        summary.warnings.extend(
            reference
                .into_iter()
                .flat_map(|pair| pair.1.iter().cloned()),
        );
        Ok(summary)
    }
}
