//! The part of a cleaning that runs in order: it writes what has been rendered.

use std::ops::ControlFlow;

use super::changes::{Changes, Holding, SolutionsGo};
use super::cleaning::{Cleaning, Writer};
use super::extend::extend_header;
use super::grouping::Grouping;
use super::join::Joiner;
use super::outlet::Outlet;
use super::pick::Pick;
use super::render::{CleanRenderer, Cleaned, ROWS_AT_ONCE};
use super::sample::Sampler;
use crate::error::{Error, InputError, ReadError};
use crate::format::Format;
use crate::format::rows::Syntax;
use crate::output::quota::Quota;
use crate::output::target::Target;
use crate::output::{columns, report};
use crate::pipeline::batch::Batch;
use crate::pipeline::entries::Listed;
use crate::pipeline::file::FileInfo;
use crate::pipeline::plan::Plan;
use crate::pipeline::settings::Settings;
use crate::pipeline::sink::{Flow, GO_ON, Listing, Needs, Sink};
use crate::pipeline::split::Splitter;
use crate::pipeline::spool::{SpoolWriter, push_gap};
use crate::summary::Summary;
use crate::warning::Warning;

pub(crate) struct CleanSink<'w> {
    renderer: CleanRenderer,
    sampler: Option<Sampler>,
    /// Ends a run over made entries.
    pub(crate) quota: Option<Quota>,
    repairs: bool,
    joiner: Joiner,
    /// One for each of the renderer's holdings.
    outlets: Vec<Outlet<'w>>,
    report: Option<Writer<'w>>,
    sizes: Vec<u64>,
    warnings: Vec<Warning>,
    /// For each of the inputs' own columns that are wanted, whether some input has had it.
    has_column: Vec<bool>,
    has_readable_entry: bool,
    /// Takes the solution of each kept entry, if a file of solutions is to be filtered alike.
    pub(crate) solutions: Option<SpoolWriter>,
}

impl<'w> CleanSink<'w> {
    /// `spools_solutions` says that the file of solutions has an output of its own.
    pub(crate) fn new(
        cleaning: Cleaning<'w>,
        settings: &Settings,
        spools_solutions: bool,
    ) -> Result<Self, Error> {
        let Cleaning {
            kept,
            rejects,
            report,
            solutions,
            options,
        } = cleaning;
        let solutions_go = match (spools_solutions, &solutions) {
            (true, _) => SolutionsGo::ToTheirFile,
            (false, Some(_)) => SolutionsGo::ToAnOutlet,
            (false, None) => SolutionsGo::WithTheirPuzzles,
        };
        let mut holdings = vec![Holding::Kept; kept.len()];
        holdings.extend(rejects.as_ref().map(|_| Holding::Rejects));
        holdings.extend(solutions.as_ref().map(|_| Holding::Solutions));
        let split = options.split.as_ref();
        let per = options.per.as_ref();
        let renderer = CleanRenderer {
            changes: Changes::new(&options, settings, solutions_go)?,
            splitter: split
                .map(|(weights, seed)| Splitter::new(weights, *seed))
                .transpose()?,
            samples: options.sample.is_some(),
            grouping: per
                .map(|name| Grouping::as_cleaned("--per", name, &options, settings))
                .transpose()?,
            parts: kept.len(),
            holdings,
            has_report: report.is_some(),
            spools_solutions,
        };
        let has_column = vec![false; renderer.changes.wanted.columns.len()];
        Ok(Self {
            sizes: vec![0; kept.len()],
            outlets: kept
                .into_iter()
                .chain(rejects)
                .chain(solutions)
                .map(|writer| Outlet::new(writer))
                .collect(),
            renderer,
            sampler: options.sample.map(|size| Sampler::new(size, options.seed)),
            quota: None,
            repairs: options.repairs,
            joiner: Joiner::new(&options),
            warnings: Vec::new(),
            report,
            has_column,
            has_readable_entry: false,
            solutions: spools_solutions.then(SpoolWriter::new),
        })
    }

    /// Ends the outputs, and adds to the summary what is known only now.
    pub(crate) fn finish(&mut self, summary: &mut Summary) -> Result<(), Error> {
        if summary.complete && !self.has_readable_entry {
            let cause = "every entry is malformed, so there is nothing to write".into();
            summary.add_error(InputError::new("", &ReadError::Settings(cause)));
        }
        let missing = self.has_column.iter().position(|has_column| !has_column);
        if let Some(index) = missing.filter(|_| summary.complete) {
            return Err(columns::unknown(
                "--columns",
                &self.renderer.changes.wanted.columns[index],
            ));
        }
        if let Some(sampler) = self.sampler.take() {
            self.write_sample(sampler, summary)?;
        }
        for outlet in &mut self.outlets {
            add_new(outlet.finish()?, &mut self.warnings);
        }
        for warning in self.warnings.drain(..) {
            summary.add_warning(warning);
        }
        if let Some(report) = &mut self.report {
            report.flush()?;
        }
        summary.written = self.joiner.format();
        if self.renderer.picks_out_rows() || self.quota.is_some() {
            summary.output_entries = Some(self.sizes.iter().sum());
        }
        if let Some(splitter) = &self.renderer.splitter {
            summary.parts = self.sizes.clone();
            let rows_per_entry = u64::from(self.renderer.changes.disguises) + 1;
            let originals = self.sizes.iter().map(|size| size / rows_per_entry);
            if summary.complete {
                splitter.judge_sizes(&Vec::from_iter(originals), summary);
            }
        }
        Ok(())
    }

    fn write_sample(&mut self, sampler: Sampler, summary: &Summary) -> Result<(), Error> {
        let grouping = self.renderer.grouping.as_ref();
        if let Some(grouping) = grouping.filter(|_| !sampler.has_column() && summary.complete) {
            return Err(grouping.unknown());
        }
        if summary.complete {
            self.warnings.extend(sampler.warning(grouping));
        }
        let mut spooled = 0;
        for batch in sampler.into_batches()? {
            self.render_and_write(&batch, 0, &batch.entries.indices(|_| true))?;
            if let Some((solutions, last)) =
                self.solutions.as_mut().zip(batch.entries.listed().last())
            {
                solutions.write(&self.renderer.kept_solutions(&batch, spooled))?;
                spooled = batch.ordinal(last) + 1;
            }
        }
        if let Some(solutions) = &mut self.solutions {
            let mut items = Vec::new();
            push_gap(summary.entries.saturating_sub(spooled), &mut items);
            solutions.write(&items)?;
        }
        Ok(())
    }

    /// Writes some entries to one part, with a few thousand rows in memory at a time.
    fn render_and_write(
        &mut self,
        batch: &Batch<'_>,
        part: usize,
        indices: &[u32],
    ) -> Result<(), Error> {
        let mut picks = Pick::each(indices, self.renderer.changes.disguises).peekable();
        let mut parts = vec![Vec::new(); self.renderer.parts];
        while picks.peek().is_some() {
            parts[part] = picks.by_ref().take(ROWS_AT_ONCE).collect();
            self.write_cleaned(batch, self.renderer.render_picks(batch, &parts, &[]))?;
        }
        Ok(())
    }

    fn write_cleaned(&mut self, batch: &Batch<'_>, cleaned: Cleaned) -> Result<(), Error> {
        if let Some(error) = cleaned.error {
            return Err(error);
        }
        add_new(cleaned.warnings, &mut self.warnings);
        if let Some(report) = &mut self.report {
            report.write_all(&cleaned.report)?;
        }
        if let Some(solutions) = &mut self.solutions {
            solutions.write(&cleaned.solutions)?;
        }
        for (size, more) in self.sizes.iter_mut().zip(cleaned.sizes) {
            *size += more;
        }
        for (has_column, has_it_here) in self.has_column.iter_mut().zip(cleaned.has_column) {
            *has_column |= has_it_here;
        }
        for (outlet, content) in self.outlets.iter_mut().zip(cleaned.contents) {
            // A run that is sure to fail must leave no output, even on a pipe.
            if self.has_readable_entry && !self.has_column.contains(&false) {
                outlet.release()?;
            }
            outlet.write(batch, content)?;
        }
        Ok(())
    }

    /// Writes the head of a file that keeps its rows. Rejects get only the first header.
    fn write_head(
        &mut self,
        file: &FileInfo,
        syntax: &Syntax,
        is_first: bool,
    ) -> Result<(), Error> {
        let header = match (syntax, file.head.header()) {
            (Syntax::Csv(csv), Some(header)) => {
                Some(extend_header(header, csv, &self.renderer.changes))
            }
            _ => None,
        };
        let kept = file.head.kept(is_first, header.as_deref());
        let rejected = file.head.header().filter(|_| is_first).unwrap_or_default();
        for (number, outlet) in self.outlets.iter_mut().enumerate() {
            outlet.start_file();
            outlet.write_text(if number < self.renderer.parts {
                &kept
            } else {
                rejected
            })?;
        }
        Ok(())
    }
}

impl Sink for CleanSink<'_> {
    type Renderer = CleanRenderer;

    fn needs(&self) -> Needs {
        let changes = &self.renderer.changes;
        let touches_every_entry =
            changes.target.is_some() || changes.rewrites_cells() || self.renderer.picks_out_rows();
        let rows_per_entry = changes.disguises as usize + 1;
        let lottery = self.sampler.as_ref().map(|sampler| sampler.lottery.clone());
        let mut needs = Needs {
            listing: if touches_every_entry {
                Listing::All
            } else {
                Listing::Converted
            },
            only_copied: changes.ensured.map(|target| match target {
                Target::Json => Format::Jsonl,
                other => other.format(),
            }),
            lottery: lottery.filter(|_| self.renderer.grouping.is_none()),
            wanted: changes.wanted.clone(),
            solutions: changes.target != Some(Target::Lines)
                || changes.misses_solutions
                || self.renderer.holdings.contains(&Holding::Solutions),
            solves: changes.adds_solutions,
            splitter: self.renderer.splitter.clone(),
            ratings: changes.shows_ratings(),
            grades: false,
            repairs: self.repairs,
            minlex: changes.minlex,
            moves_boards: changes.minlex || changes.disguises > 0,
            most_per_job: self
                .sampler
                .is_none()
                .then_some((ROWS_AT_ONCE / 2 / rows_per_entry).max(1)),
            may_stop_early: false,
        };
        if let Some(grouping) = &self.renderer.grouping {
            grouping.extend(&mut needs);
        }
        needs
    }

    fn start(&mut self, _: &Plan) -> Result<CleanRenderer, Error> {
        if let Some(report) = &mut self.report {
            report.write_all(report::HEADER)?;
        }
        Ok(self.renderer.clone())
    }

    fn open(&mut self, file: &FileInfo) -> Result<(), Error> {
        let is_first = self.joiner.format().is_none();
        let changes = &self.renderer.changes;
        self.joiner.join(changes, file)?;
        let target = changes.target_for(file);
        if is_first {
            for (outlet, &holding) in self.outlets.iter_mut().zip(&self.renderer.holdings) {
                outlet.start(target, file.format, changes, holding)?;
            }
        }
        match file.rows.as_ref().filter(|_| target.is_none()) {
            Some(rows) => self.write_head(file, rows, is_first),
            None => Ok(()),
        }
    }

    fn write(&mut self, batch: &Batch<'_>, mut cleaned: Cleaned) -> Flow {
        self.has_readable_entry = self.has_readable_entry
            || batch.entries.count > batch.entries.indices(Listed::is_malformed).len() as u64
            || self.quota.is_some();
        if let Some(quota) = &mut self.quota {
            let sound = batch.entries.indices(Listed::is_sound);
            let share = quota.take(sound.len());
            if let Some(end) = share.end {
                let picks = Pick::plain(&sound[..share.entries]);
                self.write_cleaned(batch, self.renderer.render_picks(batch, &[picks], &[]))?;
                return end.map(ControlFlow::Break);
            }
        }
        let put_off = std::mem::take(&mut cleaned.put_off);
        let groups = cleaned.groups.take();
        self.write_cleaned(batch, cleaned)?;
        if let Some(sampler) = &mut self.sampler {
            sampler.offer(batch, groups)?;
        }
        for (part, indices) in put_off.iter().enumerate() {
            self.render_and_write(batch, part, indices)?;
        }
        GO_ON
    }

    fn pause(&mut self, _: &Summary) -> Result<(), Error> {
        for outlet in &mut self.outlets[..self.renderer.parts] {
            outlet.flush()?;
        }
        Ok(())
    }
}

/// Each batch and each output may repeat a warning.
fn add_new(more: Vec<Warning>, warnings: &mut Vec<Warning>) {
    for warning in more {
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
}
