//! The last stage: keeps the totals, and hands each sound part to the output.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering;

use super::job::{FileInfo, Job, Part, Piece};
use super::plan::{Level, Match, Plan};
use crate::error::{Error, Trouble};
use crate::format::cells::hides_puzzle;
use crate::input::Name;
use crate::problem::Problem;
use crate::summary::{FileSummary, Summary};

/// What the output hears, in input order.
pub(crate) enum Event<'e, 'a> {
    Open(&'e FileInfo),
    Part(&'e Part<'a>),
    /// A job is done, and the next may be long in coming.
    Pause(&'e Summary),
}

/// Takes the events, and says whether to go on.
pub(crate) type Sink<'s> = dyn FnMut(Event<'_, '_>) -> Result<ControlFlow<()>, Error> + Send + 's;

pub(super) struct Tally<'t> {
    plan: &'t Plan,
    pub(super) summary: Summary,
    /// Whether the current file has failed.
    failed: bool,
    /// Whether a stray puzzle in it would be news.
    minds_strays: bool,
    /// The entries and errors before the current input.
    before_input: (u64, usize),
}

impl<'t> Tally<'t> {
    pub(super) fn new(plan: &'t Plan, threads: usize, overlap: bool) -> Self {
        let checks = [
            ("rules", true),
            ("clue_count", plan.counts_clues()),
            ("solvable", plan.level >= Level::Solvable),
            ("unique", plan.level >= Level::Unique),
            ("minimal", plan.level >= Level::Minimal),
            ("overlap", overlap),
            ("duplicates", plan.duplicates.is_some()),
            ("equivalents", plan.duplicates == Some(Match::Equivalent)),
        ];
        let fewer = (threads < plan.threads).then(|| {
            format!(
                "only {threads} of {} threads could be started",
                plan.threads
            )
        });
        let summary = Summary {
            version: env!("CARGO_PKG_VERSION"),
            checks: checks
                .into_iter()
                .filter_map(|(name, on)| on.then_some(name))
                .collect(),
            complete: true,
            entries: 0,
            valid: 0,
            invalid: 0,
            repaired: 0,
            skipped_lines: 0,
            problems: Default::default(),
            errors: Vec::new(),
            warnings: fewer.into_iter().collect(),
            files: Vec::new(),
            bytes: 0,
            seconds: 0.0,
            threads,
            kernel: plan.kernel,
        };
        Self {
            plan,
            summary,
            failed: false,
            minds_strays: false,
            before_input: (0, 0),
        }
    }

    pub(super) fn job(
        &mut self,
        job: &mut Job<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<ControlFlow<()>, Error> {
        self.summary.bytes = self.summary.bytes.max(job.progress);
        for piece in &mut job.pieces {
            let flow = match piece {
                Piece::Open(file) => {
                    self.open(file);
                    sink(Event::Open(file))?
                }
                Piece::Part(part) => self.part(part, sink)?,
                Piece::Close(file, trouble) => {
                    self.close(file, trouble.as_ref());
                    continue;
                }
                Piece::Unread(name, trouble) => {
                    self.complain(name, trouble);
                    continue;
                }
                Piece::EndOfInput(name) => {
                    if self.before_input == (self.summary.entries, self.summary.errors.len()) {
                        self.complain(name, &Trouble::NoEntries("no file in it holds puzzles"));
                    }
                    self.before_input = (self.summary.entries, self.summary.errors.len());
                    continue;
                }
                Piece::Small(..) => unreachable!("the scan opens small files"),
            };
            if flow.is_break() {
                self.summary.complete = false;
                return Ok(flow);
            }
        }
        sink(Event::Pause(&self.summary))
    }

    fn complain(&mut self, name: &Name, trouble: &Trouble) {
        let harmless = matches!(trouble, Trouble::PassedOver(_))
            || matches!(trouble, Trouble::NoEntries(_)) && !name.promises_entries();
        if harmless {
            self.summary
                .warnings
                .push(format!("{}: passed over: {trouble}", name.path));
        } else {
            // Parsers quote the input in their messages.
            let message = format!("{}: {trouble}", name.path);
            self.summary
                .errors
                .push(crate::text::printable(message.as_bytes(), 8192).into_owned());
            self.summary.complete = false;
        }
    }

    fn fail(&mut self, file: &FileInfo, trouble: &Trouble) {
        if !std::mem::replace(&mut self.failed, true) {
            file.abandoned.store(true, Ordering::Relaxed);
            self.complain(&file.name, trouble);
        }
    }

    fn open(&mut self, file: &FileInfo) {
        let (summary, path) = (&mut self.summary, file.name.path.to_string());
        self.failed = false;
        if file.has_solutions && summary.checks.get(1) != Some(&"solutions") {
            summary.checks.insert(1, "solutions");
        }
        summary.skipped_lines += file.head.lines();
        summary
            .warnings
            .extend(file.doubt.as_ref().map(|doubt| format!("{path}: {doubt}")));
        let (format, layout, titles) =
            (file.shape.format(), file.words.clone(), file.head.titles());
        summary.files.push(FileSummary {
            path,
            format,
            entries: 0,
            invalid: 0,
            first_invalid: None,
            layout,
            titles,
        });
        self.minds_strays = file.doubt.is_none() && self.plan.hints.puzzle.is_none();
        self.warn_of_stray(
            file,
            crate::text::lines(&file.head.text)
                .position(hides_puzzle)
                .map(|line| line as u64),
        );
    }

    /// Takes the lines before it.
    fn warn_of_stray(&mut self, file: &FileInfo, line: Option<u64>) {
        if let Some(line) = line.filter(|_| std::mem::take(&mut self.minds_strays)) {
            let what = "a puzzle in a comment, or beside the line's own, is not checked";
            self.summary
                .warnings
                .push(format!("{}: line {}: {what}", file.name.path, line + 1));
        }
    }

    fn part(&mut self, part: &Part<'_>, sink: &mut Sink<'_>) -> Result<ControlFlow<()>, Error> {
        let (batch, mapping) = (&part.batch, part.file.mapping.as_ref());
        // A cut within a page leaves zeros without a fault, and zeros are always an invalid entry.
        let first_fault = batch.records.iter().find(|record| record.fault.is_some());
        if mapping.is_some_and(|mapping| {
            if first_fault.is_some() {
                mapping.has_shrunk()
            } else {
                mapping.has_faulted()
            }
        }) {
            self.fail(&part.file, &Trouble::Shrank);
        }
        if self.failed {
            return Ok(ControlFlow::Continue(()));
        }
        self.warn_of_stray(&part.file, batch.stray.map(|line| part.lines_before + line));
        let (summary, mut problems) = (&mut self.summary, [0; Problem::ALL.len()]);
        for record in &batch.records {
            match &record.fault {
                Some(fault) => problems[fault.problem() as usize] += 1,
                None => summary.repaired += u64::from(record.repaired),
            }
        }
        for (problem, count) in Problem::ALL
            .into_iter()
            .zip(problems)
            .filter(|pair| pair.1 > 0)
        {
            *summary.problems.entry(problem).or_default() += count;
        }
        let invalid: u64 = problems.iter().sum();
        summary.entries += batch.entries;
        summary.valid += batch.entries - invalid;
        summary.invalid += invalid;
        summary.skipped_lines += batch.skipped;
        if let Some(file) = summary.files.last_mut() {
            (file.entries, file.invalid) = (file.entries + batch.entries, file.invalid + invalid);
            file.first_invalid = file
                .first_invalid
                .take()
                .or_else(|| first_fault.map(|record| part.place(record)));
        }
        // Kept bytes are written straight from the mapping, so a cut can fail a write too.
        let flow = sink(Event::Part(part)).map_err(|error| match mapping {
            Some(mapping) if mapping.has_shrunk() => {
                Error::Input(format!("{}: {}", part.file.name.path, Trouble::Shrank))
            }
            _ => error,
        })?;
        if self.plan.fail_fast && invalid > 0 {
            return Ok(ControlFlow::Break(()));
        }
        if let Some(trouble) = &part.trouble {
            self.fail(&part.file, trouble);
        }
        Ok(flow)
    }

    fn close(&mut self, file: &FileInfo, trouble: Option<&Trouble>) {
        let entries = self.summary.files.last().map_or(0, |file| file.entries);
        let doubts = file.afterthought.get().into_iter().flatten();
        self.summary
            .warnings
            .extend(doubts.map(|doubt| format!("{}: {doubt}", file.name.path)));
        if file
            .mapping
            .as_ref()
            .is_some_and(|mapping| mapping.has_shrunk())
        {
            self.fail(file, &Trouble::Shrank);
        } else if let Some(trouble) = trouble {
            self.fail(file, trouble);
        } else if entries == 0 {
            self.fail(file, &Trouble::NoEntries("nothing in it is a puzzle"));
        } else if let Some(count) = file
            .head
            .count
            .filter(|&count| count != entries && !self.failed)
        {
            let hint = if count > entries {
                "; is the download cut short?"
            } else {
                ""
            };
            self.summary.warnings.push(format!(
                "{}: its count line says {count}, but it has {entries} entries{hint}",
                file.name.path
            ));
        }
    }
}
