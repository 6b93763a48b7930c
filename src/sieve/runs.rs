//! The runs. Each is the one pipeline with its own sink.

use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;

use super::Sieve;
use crate::error::{Error, InputError, ReadError};
use crate::format::ReadFor;
use crate::input::Input;
use crate::output::clean::{CleanSink, Cleaning, Sources};
use crate::output::entry::{Entry, Finding};
use crate::output::find::{FindSink, Position};
use crate::output::findings::FindingSink;
use crate::output::report::ReportSink;
use crate::output::solutions::SolutionSink;
use crate::output::stats::{Stats, StatsSink};
use crate::output::visit::VisitSink;
use crate::pipeline::copies::Seen;
use crate::pipeline::settings::Settings;
use crate::pipeline::sink::Sink;
use crate::pipeline::spool::{Purpose, SpoolReader, SpoolWriter};
use crate::pipeline::supply::Supply;
use crate::pipeline::{Run, Watcher};
use crate::summary::Summary;

type Inputs<'i, 'a> = &'i mut dyn Iterator<Item = Input<'a>>;

/// Runs. An input that cannot be read is no `Err`: it is listed in [`Summary::errors`], and the run
/// goes on to the others.
impl Sieve {
    /// Calls `found` for each invalid entry, in input order.
    pub fn check<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        mut found: impl FnMut(Finding) + Send,
    ) -> Result<Summary, Error> {
        self.run(&mut inputs.into_iter(), &mut FindingSink(&mut found))
    }

    /// Calls `visitor` for every entry, valid or not, in input order, until it says to stop. The
    /// summary is then not complete, and may count some entries that were not visited. For a plain loop
    /// over one path, see [`Self::entries`].
    ///
    /// ```
    /// use std::ops::ControlFlow;
    /// use sudoku_sieve::{Input, Sieve};
    ///
    /// let mut first_pair = None;
    /// Sieve::new().visit([Input::path("data/faults.csv")], |entry| {
    ///     first_pair = entry.grid.zip(entry.solution);
    ///     ControlFlow::Break(())
    /// })?;
    /// assert!(first_pair.is_some_and(|(puzzle, solution)| solution.solves(&puzzle)));
    /// # Ok::<(), sudoku_sieve::Error>(())
    /// ```
    pub fn visit<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        mut visitor: impl FnMut(Entry) -> ControlFlow<()> + Send,
    ) -> Result<Summary, Error> {
        let mut each = |entries: Vec<Entry>| entries.into_iter().try_for_each(&mut visitor);
        self.run(&mut inputs.into_iter(), &mut VisitSink(&mut each))
    }

    /// Writes the CSV report of the invalid entries.
    ///
    /// ```
    /// use sudoku_sieve::{Input, Sieve};
    ///
    /// let list = format!("{:.<81}\n", "1..1");
    /// let mut report = Vec::new();
    /// Sieve::new().report([Input::reader("list", list.as_bytes())], &mut report)?;
    /// assert!(String::from_utf8(report)?.contains("list,1,1,repeated_digit,r1c1 r1c4,"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn report<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        mut out: impl Write + Send,
    ) -> Result<Summary, Error> {
        let writer: &mut (dyn Write + Send) = &mut out;
        let summary = self.run(&mut inputs.into_iter(), &mut ReportSink(writer))?;
        out.flush()?;
        Ok(summary)
    }

    /// Writes the valid entries, in input order. If the summary is not complete, neither is the output.
    ///
    /// ```
    /// use sudoku_sieve::{Cleaning, Input, Match, Sieve};
    ///
    /// let row = format!("{:.<81} rated 1.2\n", "123");
    /// let twice = row.repeat(2);
    /// let mut kept = Vec::new();
    /// let sieve = Sieve::new().duplicates(Match::Exact);
    /// sieve.clean([Input::slice("list", twice.as_bytes())], Cleaning::new(&mut kept))?;
    /// assert_eq!(kept, row.as_bytes());
    /// # Ok::<(), sudoku_sieve::Error>(())
    /// ```
    pub fn clean<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        cleaning: Cleaning<'_>,
    ) -> Result<Summary, Error> {
        self.clean_all(&mut inputs.into_iter(), cleaning)
    }

    fn clean_all(
        &self,
        inputs: Inputs<'_, '_>,
        mut cleaning: Cleaning<'_>,
    ) -> Result<Summary, Error> {
        let has_solution_file = self.settings.solution_file.is_some();
        let solution_cleaning = has_solution_file
            .then(|| cleaning.take_solution_cleaning())
            .flatten();
        let (sources, inputs) = Sources::survey(inputs.collect(), &self.input_settings());
        let mut sink = CleanSink::new(
            cleaning,
            &self.settings,
            sources,
            solution_cleaning.is_some(),
        )?;
        let mut summary = self.run(&mut inputs.into_iter(), &mut sink)?;
        sink.finish(&mut summary)?;
        if let (Some(cleaning), Some(kept)) = (solution_cleaning, sink.solutions)
            && summary.complete
        {
            self.filter_solution_file(cleaning, kept, &mut summary)?;
        }
        Ok(summary)
    }

    /// Checks the entries and describes their boards.
    pub fn stats<'a>(&self, inputs: impl IntoIterator<Item = Input<'a>>) -> Result<Stats, Error> {
        let mut sink = StatsSink::new(&self.settings)?;
        let summary = self.run(&mut inputs.into_iter(), &mut sink)?;
        sink.into_stats(summary)
    }

    /// Reads as far as one entry and checks it. If the input has several files, the first with such
    /// an entry counts. Here an input that cannot be read that far is an [`Error::Input`].
    pub fn find(&self, input: Input<'_>, position: Position) -> Result<Option<Entry>, Error> {
        let mut sink = FindSink {
            position,
            found: None,
        };
        let summary = self.run(&mut [input].into_iter(), &mut sink)?;
        // An extra board elsewhere in the file does not keep an entry from being shown.
        let mut errors = summary.errors.iter();
        match errors
            .find(|error| sink.found.is_none() || error.kind != crate::InputErrorKind::Stray)
        {
            Some(error) => Err(Error::Input(error.to_string())),
            None => Ok(sink.found),
        }
    }

    pub(super) fn run(
        &self,
        inputs: Inputs<'_, '_>,
        sink: &mut impl Sink,
    ) -> Result<Summary, Error> {
        let Some(path) = &self.settings.solution_file else {
            return self.run_with(
                &self.settings,
                None,
                self.watcher.as_deref(),
                Supply::Inputs(inputs),
                sink,
            );
        };
        let (Some(input), None) = (inputs.next(), inputs.next()) else {
            return Err(Error::Usage(
                "`Sieve::solution_file` needs exactly one input".into(),
            ));
        };
        if !self.settings.checks_solutions {
            return Err(Error::Usage(
                "the solutions of `Sieve::solution_file` cannot be ignored".into(),
            ));
        }
        let (spool, solutions) = self.read_solution_file(path, sink.needs().grades)?;
        let supply = Supply::Inputs(&mut [input].into_iter());
        let mut summary = self.run_with(
            &self.input_settings(),
            Some(spool),
            self.watcher.as_deref(),
            supply,
            sink,
        )?;
        summary.unchecked += solutions.unchecked;
        let is_read = summary.complete;
        summary.add_messages_of(&solutions);
        if is_read && summary.entries != solutions.entries {
            let cause = format!(
                "it has {} solutions for {} puzzles, so they cannot be paired",
                solutions.entries, summary.entries
            );
            summary.add_error(InputError::new(
                &path.display().to_string(),
                &ReadError::Settings(cause),
            ));
        }
        Ok(summary)
    }

    pub(super) fn run_with(
        &self,
        settings: &Settings,
        spool: Option<SpoolReader>,
        watcher: Option<&Watcher<'_>>,
        supply: Supply<'_, '_>,
        sink: &mut impl Sink,
    ) -> Result<Summary, Error> {
        let reference = self.reference.as_ref();
        let reference = reference.map(|reference| reference.collection(&self.settings));
        let reference = reference.transpose()?;
        let mut seen = settings.duplicates.map(Seen::new);
        let run = Run {
            settings,
            reference: reference.as_ref().map(|reference| &reference.seen),
            seen: seen.as_mut(),
            spool,
            watcher,
        };
        let mut summary = run.over_supply(supply, sink)?;
        if let Some(reference) = reference {
            summary.against = reference.summary.files.clone();
            summary.add_messages_of(&reference.summary);
        }
        Ok(summary)
    }

    /// Beside a file of solutions, `--solution-column` is for that file.
    fn input_settings(&self) -> Settings {
        let mut settings = self.settings.clone();
        if settings.solution_file.is_some() {
            settings.read.solution = None;
        }
        settings
    }

    fn solution_file_settings(&self) -> Settings {
        let mut settings = self.settings.for_other_input(ReadFor::Solutions);
        settings.read.puzzle = self.settings.read.solution.clone();
        settings.read.symbols = self.settings.read.symbols;
        settings.checks_solutions = false;
        settings
    }

    /// Without all of its solutions, no puzzle can be paired with certainty.
    fn read_solution_file(
        &self,
        path: &Path,
        grades: bool,
    ) -> Result<(SpoolReader, Summary), Error> {
        let mut sink = SolutionSink(SpoolWriter::new());
        let mut settings = self.solution_file_settings();
        settings.read.seeks_answers = grades && settings.read.puzzle.is_none();
        let summary = Run::new(&settings).over(&mut [Input::path(path)].into_iter(), &mut sink)?;
        if let Some(error) = summary.errors.first() {
            return Err(Error::Input(format!("`Sieve::solution_file`: {error}")));
        }
        Ok((sink.0.into_reader(Purpose::Solutions)?, summary))
    }

    /// Reads the file of solutions again, and keeps those whose puzzles were kept.
    fn filter_solution_file(
        &self,
        cleaning: Cleaning<'_>,
        kept: SpoolWriter,
        summary: &mut Summary,
    ) -> Result<(), Error> {
        let settings = self.solution_file_settings();
        let inputs = self.settings.solution_file.iter().map(Input::path);
        let (sources, inputs) = Sources::survey(inputs.collect(), &settings);
        let mut sink = CleanSink::new(cleaning, &settings, sources, false)?;
        let mut run = Run::new(&settings);
        run.spool = Some(kept.into_reader(Purpose::Replacements)?);
        let mut filtered = run.over(&mut inputs.into_iter(), &mut sink)?;
        let first_warning = filtered.warnings.len();
        sink.finish(&mut filtered)?;
        for warning in filtered.warnings.drain(first_warning..) {
            summary.add_warning(warning);
        }
        let counts = |totals: &Summary| {
            (
                totals.entries,
                totals.output_entries.unwrap_or(totals.valid),
            )
        };
        if !filtered.complete || counts(&filtered) != counts(summary) {
            let cause = "`Cleaning::solution_output` reads the file of solutions twice, so it must be a file that does not change";
            return Err(Error::Input(cause.into()));
        }
        Ok(())
    }
}
