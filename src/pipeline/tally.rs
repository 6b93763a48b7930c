//! Keeps the totals, the errors and the warnings, in input order.

use std::sync::Arc;

use super::batch::Batch;
use super::entries::Listed;
use super::fault::Fault;
use super::file::FileInfo;
use super::plan::Plan;
use crate::board::Board;
use crate::error::{InputError, ReadError};
use crate::format::ReadFor;
use crate::format::extra::{BoardSearch, Context, ExtraBoard, ExtraBoards};
use crate::input::Name;
use crate::problem::Problem;
use crate::summary::{FileSummary, Summary};
use crate::warning::{Warning, WarningKind};

pub(super) struct Tally<'t> {
    plan: &'t Plan,
    pub(super) summary: Summary,
    /// Whether the current file has failed.
    has_failed: bool,
    /// Whether it has an entry without a verdict.
    has_undecided: bool,
    /// Its extra boards, with positions in the file.
    extras: ExtraBoards,
    /// The files of the current input that are prose or source code.
    prose: Vec<Arc<str>>,
    /// The entries and errors before the current input.
    before_input: (u64, usize),
    /// The entries that are full grids without solutions, and those that break the rules without one.
    full_grids: u64,
    broken: u64,
}

impl<'t> Tally<'t> {
    pub(super) fn new(plan: &'t Plan) -> Self {
        Self {
            plan,
            summary: Summary::new(plan.checks(), plan.kernel, plan.is_strict),
            has_failed: false,
            has_undecided: false,
            extras: ExtraBoards::default(),
            prose: Vec::new(),
            before_input: (0, 0),
            full_grids: 0,
            broken: 0,
        }
    }

    fn warn(&mut self, file: &FileInfo, kind: WarningKind, text: &str) {
        self.summary
            .add_warning(Warning::new(&file.name.path, kind, text));
    }

    /// A file that was merely found, and plainly holds no boards, is passed over.
    pub(super) fn unread(&mut self, name: &Name, error: &ReadError) {
        let is_harmless = match error {
            ReadError::ProseOrCode => return self.prose.push(name.path.clone()),
            ReadError::NoEntries(_) => !name.promises_entries(),
            ReadError::OtherData(_) => !name.explicit,
            _ => false,
        };
        if is_harmless {
            let text = format!("passed over: {error}");
            self.summary
                .add_warning(Warning::new(&name.path, WarningKind::PassedOver, &text));
        } else {
            self.summary.add_error(InputError::new(&name.path, error));
        }
    }

    /// Only a file's first failure is told.
    pub(super) fn fail(&mut self, file: &FileInfo, error: &ReadError) {
        if !self.has_failed {
            self.has_failed = true;
            file.abandon();
            self.unread(&file.name, error);
        }
    }

    pub(super) fn end_of_input(&mut self, name: &Name) {
        const MOST_LISTED: usize = 10;
        let prose = std::mem::take(&mut self.prose);
        if !prose.is_empty() {
            let mut list = prose[..prose.len().min(MOST_LISTED)].join(", ");
            if prose.len() > MOST_LISTED {
                list += &format!(" and {} more", prose.len() - MOST_LISTED);
            }
            let text = format!("passed over {list}: {}", ReadError::ProseOrCode);
            self.summary
                .add_warning(Warning::new(&name.path, WarningKind::PassedOver, &text));
        }
        if self.before_input == (self.summary.entries, self.summary.errors.len()) {
            self.unread(name, &ReadError::NoEntries("no file in it holds puzzles"));
        }
        self.before_input = (self.summary.entries, self.summary.errors.len());
    }

    pub(super) fn open(&mut self, file: &FileInfo) {
        self.has_failed = false;
        self.has_undecided = false;
        self.extras = file.head.extras(&BoardSearch::new(&self.plan.read));
        self.summary.skipped_lines += file.head.lines();
        self.summary.files.push(FileSummary {
            path: file.name.path.to_string(),
            format: file.format,
            entries: 0,
            invalid: 0,
            first_invalid: None,
            layout: file.layout.description.clone(),
            titles: file.head.titles(),
        });
        if let Some(tie) = &file.layout.tie {
            self.fail(file, &ReadError::Settings(tie.clone()));
        } else if let Some(ambiguity) = &file.layout.ambiguity {
            self.warn(file, WarningKind::Ambiguous, ambiguity);
        }
    }

    /// Counts a batch, unless its file has failed. Returns its invalid entries if it was counted.
    pub(super) fn batch(&mut self, batch: &mut Batch<'_>) -> Option<u64> {
        let first_fault = batch
            .entries
            .listed()
            .iter()
            .position(|entry| !entry.is_valid());
        // A cut within a page leaves zeros without a fault, and zeros are always an invalid entry.
        if let Some(mapping) = &batch.file.mapping
            && (mapping.has_faulted() || first_fault.is_some() && mapping.has_shrunk())
        {
            self.fail(&batch.file, &ReadError::Shrank);
        }
        if self.has_failed {
            return None;
        }
        let before = match batch.file.format.has_lines() {
            true => batch.lines_before,
            false => batch.entries_before,
        };
        self.extras
            .append(std::mem::take(&mut batch.entries.extras), before);
        let (invalid, undecided) = self.count_faults(batch);
        let entries = &batch.entries;
        let count = entries.count - undecided;
        let summary = &mut self.summary;
        summary.entries += count;
        summary.valid += count - invalid;
        summary.invalid += invalid;
        summary.with_solution += entries.with_solution;
        summary.beyond += entries.beyond;
        self.full_grids += entries.full_grids;
        summary.skipped_lines += entries.skipped_lines;
        let checks_solutions = self.plan.checks_solutions && entries.with_solution > 0;
        if checks_solutions && !summary.checks.contains(&"solutions") {
            // They are listed after the rules, which every run checks.
            summary.checks.insert(1, "solutions");
        }
        if let Some(file) = summary.files.last_mut() {
            file.entries += count;
            file.invalid += invalid;
            if file.first_invalid.is_none() && invalid > 0 {
                file.first_invalid = first_fault.map(|index| batch.place(&entries.listed()[index]));
            }
        }
        Some(invalid)
    }

    /// Returns the numbers of invalid and of undecided entries.
    fn count_faults(&mut self, batch: &Batch<'_>) -> (u64, u64) {
        let mut problems = [0; Problem::ALL.len()];
        let mut undecided = 0;
        for entry in batch.entries.listed() {
            let Some(fault) = &entry.fault else {
                self.summary.repaired += u64::from(entry.is_changed);
                continue;
            };
            match fault.problem() {
                Some(problem) => problems[problem as usize] += 1,
                None => undecided += 1,
            }
            self.note_fault(batch, entry, fault);
        }
        for (index, puzzle) in batch.entries.other_sizes() {
            if let Some(fault) = &batch.entries.listed()[index].fault {
                self.note_turned_boxes(puzzle, fault);
            }
        }
        for problem in Problem::ALL {
            if problems[problem as usize] > 0 {
                *self.summary.problems.entry(problem).or_default() += problems[problem as usize];
            }
        }
        (problems.iter().sum(), undecided)
    }

    #[inline]
    fn note_fault(&mut self, batch: &Batch<'_>, entry: &Listed, fault: &Fault) {
        // In a list of full grids, a damaged one is no sign of puzzles.
        if entry.solution.is_empty() && matches!(fault, Fault::Malformed(_) | Fault::Repeat) {
            self.broken += 1;
        }
        match fault {
            Fault::Malformed(malformed) => {
                if let Some(side) = malformed.other_side {
                    *self
                        .summary
                        .other_boards
                        .entry(format!("{side}x{side}"))
                        .or_default() += 1;
                }
            }
            Fault::Undecided(too_long) => {
                self.has_undecided = true;
                let number = batch.number(entry);
                let mut error =
                    ReadError::Limit(format!("entry {number} has no verdict: {too_long}"));
                if let Some(line) = batch.line(entry) {
                    error = error.at(line);
                }
                self.summary
                    .add_error(InputError::new(&batch.file.name.path, &error));
            }
            _ => {}
        }
    }

    /// Counts an entry that would be valid with its boxes the other way.
    fn note_turned_boxes(&mut self, puzzle: &Board, fault: &Fault) {
        let Some(puzzle) = puzzle.with_turned_boxes() else {
            return;
        };
        let would_pass = match fault {
            Fault::Repeat => puzzle.is_valid(),
            Fault::WrongSolution(solution) => solution
                .with_turned_boxes()
                .is_some_and(|solution| solution.solves(&puzzle)),
            _ => false,
        };
        if would_pass {
            let boxes = format!(
                "{}x{}",
                puzzle.shape().box_rows(),
                puzzle.shape().box_columns()
            );
            *self.summary.other_boxes.entry(boxes).or_default() += 1;
        }
    }

    pub(super) fn close(&mut self, file: &FileInfo, error: Option<&ReadError>) {
        let has_extras = self.extras.count > 0;
        self.tell_of_extras(file);
        let entries = self.summary.files.last().map_or(0, |file| file.entries);
        let mapping = file.mapping.as_ref();
        if mapping.is_some_and(|mapping| mapping.has_shrunk()) {
            self.fail(file, &ReadError::Shrank);
        } else if let Some(error) = error {
            self.fail(file, error);
        } else if entries == 0 && has_extras {
            let cause = "no entries: every puzzle in it is in a comment".into();
            self.fail(file, &ReadError::ExtraBoard(cause));
        } else if entries == 0 && !self.has_undecided {
            self.fail(file, &ReadError::NoEntries("nothing in it is a puzzle"));
        }
        if self.has_failed {
            return;
        }
        if mapping.is_some_and(|mapping| mapping.has_grown()) {
            let text = "its size changed during the run, and what was added was not read";
            self.warn(file, WarningKind::Changed, text);
        }
        if let Some(count) = file.head.count.filter(|&count| count != entries) {
            let hint = if count > entries {
                "; is the download cut short?"
            } else {
                ""
            };
            let text = format!("its count line says {count}, but it has {entries} entries{hint}");
            self.warn(file, WarningKind::Count, &text);
        }
    }

    /// Warns of solutions that were checked as puzzles, where a wrong one passes.
    pub(super) fn tell_of_unpaired(&mut self) {
        const ENTRIES_PER_GRID: u64 = 5;
        let Summary {
            entries,
            with_solution,
            ..
        } = self.summary;
        let has_unsolved_puzzles = entries > with_solution + self.full_grids + self.broken;
        if self.plan.read.read_for == ReadFor::Puzzles
            && has_unsolved_puzzles
            && ENTRIES_PER_GRID * self.full_grids >= entries
        {
            let text = format!(
                "{} of the {entries} entries are full grids, and are checked as puzzles, not as solutions; \
                 if they solve the others, put each beside its puzzle or use `Sieve::solution_file`",
                self.full_grids
            );
            self.summary
                .add_warning(Warning::new("", WarningKind::Ambiguous, &text));
        }
    }

    /// Warns of the file's first extra board. The first that breaks a rule is an error.
    pub(super) fn tell_of_extras(&mut self, file: &FileInfo) {
        let extras = std::mem::take(&mut self.extras);
        self.summary.unchecked += extras.count;
        if let Some(first) = extras
            .first
            .as_ref()
            .filter(|_| extras.first != extras.first_broken)
        {
            let mut text = match &first.context {
                Context::Comment => "a board in a comment is not checked".to_owned(),
                Context::Column(name) => format!("a board in the column {name:?} is not checked"),
                Context::Loose => {
                    "a board that is no entry's puzzle or solution is not checked".to_owned()
                }
            };
            if extras.count > 1 {
                text += &format!(" (the first of {})", extras.count);
            }
            let mut warning = Warning::new(&file.name.path, WarningKind::Stray, &text);
            match file.format.has_lines() {
                true => warning.line = Some(first.position + 1),
                false => warning.text = format!("entry {}: {}", first.position + 1, warning.text),
            }
            self.summary.add_warning(warning);
        }
        if let Some(ExtraBoard { position, context }) = extras.first_broken {
            let place = match context {
                Context::Column(name) => format!("in the column {name:?}"),
                _ => "that is no entry's puzzle or solution".into(),
            };
            let error = ReadError::ExtraBoard(format!(
                "a board {place} repeats a digit; choose the columns to check with `Sieve::puzzle_column` and `Sieve::solution_column`"
            ));
            let error = match file.format.has_lines() {
                true => error.at(position + 1),
                false => error.at_entry(position + 1),
            };
            self.summary
                .add_error(InputError::new(&file.name.path, &error));
        }
    }
}
