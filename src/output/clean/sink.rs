//! The part of a cleaning that runs in order: it writes what has been rendered.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::cleaning::{Cleaning, Options, Writer};
use super::grouping::Grouping;
use super::outlet::{Outlet, Outlets};
use super::render::{CleanRenderer, Cleaned, ROWS_AT_ONCE, rows_at_once};
use super::route::{Holding, Route, Router};
use super::sample::{self, Sampler};
use super::sources::Sources;
use crate::error::{Error, InputError, ReadError};
use crate::format::Wanted;
use crate::format::rows::Syntax;
use crate::output::changes::Changes;
use crate::output::faults::Faults;
use crate::output::pick::Pick;
use crate::output::quota::Quota;
use crate::output::report;
use crate::output::splice::extend_header;
use crate::output::table::{Selection, Shelf};
use crate::output::target::Target;
use crate::output::write::failed;
use crate::pipeline::batch::Batch;
use crate::pipeline::entries::Listed;
use crate::pipeline::file::FileInfo;
use crate::pipeline::needs::{Listing, Needs};
use crate::pipeline::plan::{Plan, RunContext};
use crate::pipeline::settings::Settings;
use crate::pipeline::sink::{Flow, GO_ON, Sink};
use crate::pipeline::split::Splitter;
use crate::pipeline::spool::{SpoolWriter, push_gap};
use crate::pool::in_order;
use crate::summary::Summary;
use crate::warning::{Warning, WarningKind};

pub(crate) struct CleanSink<'w> {
    renderer: Arc<CleanRenderer>,
    sources: Sources,
    splitter: Option<Splitter>,
    sampler: Option<Sampler>,
    /// How the sample is rated, if no rating decides what is in it.
    sample_rating: Option<Plan>,
    /// Ends a run over made entries.
    pub(crate) quota: Option<Quota>,
    threads: usize,
    /// One for each of the renderer's routes.
    outlets: Vec<Outlets<'w>>,
    report: Option<Writer<'w>>,
    /// Takes the solution of each kept entry, if a file of solutions is to be filtered alike.
    pub(crate) solutions: Option<SpoolWriter>,
    sizes: Vec<u64>,
    files: u64,
    has_readable_entry: bool,
    has_missed_solutions: bool,
    other_ratings: u64,
}

impl<'w> CleanSink<'w> {
    /// `spools_solutions` says that the file of solutions has an output of its own.
    pub(crate) fn new(
        cleaning: Cleaning<'w>,
        settings: &Settings,
        sources: Sources,
        spools_solutions: bool,
    ) -> Result<Self, Error> {
        let Cleaning {
            kept,
            rejects,
            report,
            solutions,
            options,
        } = cleaning;
        let takes_solutions_out = solutions.is_some();
        let is_apart = spools_solutions || takes_solutions_out;
        let changes = options.changes(settings, is_apart)?;
        let router = Router {
            options: &options,
            settings,
            changes: &changes,
            sources: &sources,
            takes_solutions_out,
        };
        let mut routes = vec![router.kept()?];
        let names = options
            .names
            .iter()
            .map(|name| name.stem.as_str())
            .chain(std::iter::repeat(""));
        let mut outlets = vec![Vec::from_iter(
            kept.into_iter()
                .zip(names)
                .map(|(writer, name)| Outlet::new(writer, name)),
        )];
        if let Some(writer) = rejects {
            routes.push(router.rejects(&routes[0])?);
            outlets.push(vec![Outlet::new(writer, "")]);
        }
        if let Some(writer) = solutions {
            routes.push(router.solutions(&routes[0])?);
            outlets.push(vec![Outlet::new(writer, &options.solutions_name.stem)]);
        }
        let parts = outlets[0].len();
        let outlets = routes
            .iter()
            .zip(outlets)
            .map(|(route, outlets)| Outlets::new(route.format.clone(), outlets, settings.threads));
        let (split, per) = (options.split.as_ref(), options.per.as_ref());
        let grouping = per
            .map(|name| Grouping::new("`Cleaning::per`", name, settings))
            .transpose()?
            .map(|grouping| grouping.solving(options.solves));
        let needs_all_ratings =
            settings.bounds.are_set() || grouping.as_ref().is_some_and(Grouping::is_rating);
        let rates_sample = settings.rates && options.sample.is_some() && !needs_all_ratings;
        Ok(Self {
            sample_rating: rates_sample
                .then(|| Plan::new(settings, Needs::default(), RunContext::default()))
                .transpose()?,
            outlets: outlets.collect(),
            splitter: split
                .map(|(weights, seed)| Splitter::new(weights, *seed))
                .transpose()?,
            renderer: Arc::new(CleanRenderer {
                changes,
                samples: options.sample.is_some(),
                grouping,
                parts,
                misses_solutions: !is_apart && misses_solutions(&options, &routes[0]),
                routes,
                has_report: report.is_some(),
                shelf: Shelf::default(),
                spools_solutions,
            }),
            sources,
            sampler: options.sample.map(|size| Sampler::new(size, options.seed)),
            quota: None,
            threads: settings.threads,
            report,
            solutions: spools_solutions.then(SpoolWriter::new),
            sizes: vec![0; parts],
            files: 0,
            has_readable_entry: false,
            has_missed_solutions: false,
            other_ratings: 0,
        })
    }

    /// Has the output's entries spoilt by the faults that `faults` chooses for its format.
    pub(crate) fn plant(&mut self, faults: impl FnOnce(Target) -> Faults) {
        if let Some(CleanRenderer {
            changes, routes, ..
        }) = Arc::get_mut(&mut self.renderer)
        {
            changes.faults = Some(faults(routes[0].format.target));
        }
    }

    /// Ends the outputs, and adds to the summary what is known only now.
    pub(crate) fn finish(&mut self, summary: &mut Summary) -> Result<(), Error> {
        if summary.complete && !self.has_readable_entry {
            let cause = "every entry is malformed, so there is nothing to write".into();
            summary.add_error(InputError::new("", &ReadError::Settings(cause)));
        }
        if let Some(sampler) = self.sampler.take() {
            self.write_sample(sampler, summary)?;
        }
        self.renderer.shelf.close();
        if self.has_readable_entry {
            for outlets in &mut self.outlets {
                outlets.finish(summary.complete)?;
            }
            summary.written = Some(self.outlets[0].target().format());
        }
        if let Some(report) = &mut self.report {
            report.flush()?;
        }
        for text in self.warnings() {
            summary.add_warning(Warning::new("", WarningKind::Output, &text));
        }
        if self.renderer.picks_out_rows() || self.quota.is_some() {
            summary.output_entries = Some(self.sizes.iter().sum());
        }
        if let Some(splitter) = &self.splitter {
            summary.parts = self.sizes.clone();
            let rows_per_entry = u64::from(self.renderer.changes.disguises) + 1;
            let originals = self.sizes.iter().map(|size| size / rows_per_entry);
            if summary.complete {
                splitter.judge_sizes(&Vec::from_iter(originals), summary);
            }
        }
        Ok(())
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.has_missed_solutions {
            let advice = match self.outlets[0].target() {
                target if target.has_columns() => {
                    "add `solution` to `Cleaning::columns` to keep them"
                }
                _ if self.splitter.is_some() => {
                    "split into tables, and `clean` each with `Cleaning::solution_output`"
                }
                _ => "`Cleaning::solution_output` writes them",
            };
            warnings.push(format!("the solutions are left out; {advice}"));
        }
        if self.other_ratings > 0 {
            warnings.push(format!(
                "`Sieve::rate` differs from the se_rating that is kept in {} of the rows; \
                 leave that column out with `Cleaning::columns` to rate them anew",
                self.other_ratings
            ));
        }
        warnings
    }

    fn write_sample(&mut self, sampler: Sampler, summary: &mut Summary) -> Result<(), Error> {
        let renderer = self.renderer.clone();
        let grouping = renderer.grouping.as_ref();
        if let Some(grouping) = grouping.filter(|_| !sampler.has_column() && summary.complete) {
            return Err(grouping.unknown());
        }
        if let Some(warning) = sampler.warning(grouping).filter(|_| summary.complete) {
            summary.add_warning(warning);
        }
        let mut batches = sampler.into_batches()?;
        if let Some(plan) = &self.sample_rating {
            batches = sample::rate(batches, plan, summary)?;
        }
        if let Some(solutions) = &mut self.solutions {
            let mut spooled = 0;
            for batch in &batches {
                solutions.write(&renderer.kept_solutions(batch, spooled))?;
                spooled = batch
                    .entries
                    .listed()
                    .last()
                    .map_or(spooled, |last| batch.ordinal(last) + 1);
            }
            let mut items = Vec::new();
            push_gap(summary.entries.saturating_sub(spooled), &mut items);
            solutions.write(&items)?;
        }
        let jobs = batches.iter().flat_map(|batch| {
            let rows = in_portions(batch, batch.entries.indices(|_| true), &renderer.changes);
            rows.map(|picks| job_of(batch, picks))
        });
        in_order(
            self.threads,
            jobs,
            |job| {
                let (batch, picks) = job?;
                let cleaned = renderer.render_picks(&batch, &[picks], &[])?;
                Ok((batch, cleaned))
            },
            |(batch, cleaned)| self.write_cleaned(&batch, cleaned),
        )
    }

    fn write_cleaned(&mut self, batch: &Batch<'_>, cleaned: Cleaned) -> Result<(), Error> {
        if let Some(report) = &mut self.report {
            report.write_all(&cleaned.report)?;
        }
        if let Some(solutions) = &mut self.solutions {
            solutions.write(&cleaned.solutions)?;
        }
        for (size, more) in self.sizes.iter_mut().zip(cleaned.sizes) {
            *size += more;
        }
        self.has_missed_solutions |= cleaned.has_missed_solutions;
        self.other_ratings += cleaned.other_ratings;
        for (route, part, addition) in cleaned.contents {
            self.outlets[route].write(part, batch, addition)?;
        }
        Ok(())
    }

    /// A run that is sure to fail must leave no output, even on a pipe. So nothing is let out before this.
    fn note_readable_entry(&mut self) -> Result<(), Error> {
        self.has_readable_entry = true;
        let mut all = self.outlets.iter_mut().flat_map(Outlets::each);
        Ok(all.try_for_each(Outlet::release)?)
    }
}

/// The rows of some entries and their disguises, in portions that are small enough to render.
fn in_portions(
    batch: &Batch<'_>,
    indices: Vec<u32>,
    changes: &Changes,
) -> impl Iterator<Item = Vec<Pick>> + use<> {
    let size = rows_at_once(batch);
    let mut picks = Pick::each(indices, changes.disguises);
    std::iter::from_fn(move || {
        Some(Vec::from_iter(picks.by_ref().take(size))).filter(|picks| !picks.is_empty())
    })
}

/// Some rows in order, with a batch of their own for a worker to take.
fn job_of(batch: &Batch<'_>, mut picks: Vec<Pick>) -> Result<(Batch<'static>, Vec<Pick>), Error> {
    let (first, last) = (picks[0].index, picks[picks.len() - 1].index);
    picks.iter_mut().for_each(|pick| pick.index -= first);
    Ok((
        batch
            .excerpt(&Vec::from_iter(first..=last))
            .map_err(failed)?,
        picks,
    ))
}

/// Whether an output leaves out the solutions, although the user may expect them.
fn misses_solutions(options: &Options, kept: &Route) -> bool {
    match kept.selection() {
        _ if kept.has_boards_alone() => options
            .wants_solutions
            .unwrap_or(options.target != Some(Target::Lines)),
        // `--columns 'puzzle,*'` looks as if it kept everything.
        Some(selection) => selection.has_others() && !selection.has_solutions(),
        None => false,
    }
}

impl Sink for CleanSink<'_> {
    type Renderer = Arc<CleanRenderer>;

    fn needs(&self) -> Needs {
        let CleanRenderer {
            changes, routes, ..
        } = &*self.renderer;
        let copies_text = |route: &Route| route.is_splice() && route.format.target != Target::Npy;
        let skips_valid = routes
            .iter()
            .all(|route| route.holding == Holding::Rejects || copies_text(route));
        let touches_valid = changes.rewrites_cells() || self.renderer.picks_out_rows();
        let rows_per_entry = changes.disguises as usize + 1;
        let takes_columns = |route: &Route| {
            !route.is_splice() && !route.selection().is_some_and(Selection::has_only_boards)
        };
        let mut needs = Needs {
            listing: if skips_valid && !touches_valid {
                Listing::Invalid
            } else {
                Listing::All
            },
            wanted: Wanted {
                columns: routes.iter().any(takes_columns),
                array_rows: routes
                    .iter()
                    .any(|route| route.is_splice() && !copies_text(route)),
            },
            solutions: changes.faults.is_some()
                || self.renderer.misses_solutions
                || routes
                    .iter()
                    .any(|route| route.holding == Holding::Solutions || !route.has_boards_alone()),
            solves: changes.solves,
            splitter: self.splitter.clone(),
            ratings: routes[0].selection().is_some_and(Selection::has_ratings),
            repairs: changes.repairs,
            minlex: changes.minlex,
            moves_boards: changes.moves_boards(),
            most_per_job: self
                .sampler
                .is_none()
                .then_some((ROWS_AT_ONCE / 2 / rows_per_entry).max(1)),
            copies_text: true,
            rates_itself: self.sample_rating.is_some(),
            ..Needs::default()
        };
        if let Some(grouping) = &self.renderer.grouping {
            grouping.extend(&mut needs);
        }
        needs
    }

    fn start(&mut self, _: &Plan) -> Result<Self::Renderer, Error> {
        if let Some(report) = &mut self.report {
            report.write_all(report::HEADER)?;
        }
        Ok(self.renderer.clone())
    }

    /// Writes the head of a file that is spliced. Rejects get only the first header.
    fn open(&mut self, file: &Arc<FileInfo>) -> Flow {
        let is_first = self.files == 0;
        self.files += 1;
        let routes = self.renderer.routes.iter().zip(&mut self.outlets);
        for (route, outlets) in routes.filter(|(route, _)| route.is_splice()) {
            if !self.sources.has_layout_of(file) {
                return Err(Error::Input(format!(
                    "{}: it changed while it was being read",
                    file.name.path
                )));
            }
            let head = match (route.holding, file.rows.as_deref(), file.head.header()) {
                (Holding::Rejects, _, header) => {
                    header.filter(|_| is_first).unwrap_or_default().to_vec()
                }
                (_, Some(Syntax::Csv(csv)), Some(header)) => file.head.kept(
                    is_first,
                    Some(&extend_header(header, csv, &self.renderer.changes)),
                ),
                _ => file.head.kept(is_first, None),
            };
            outlets
                .each()
                .try_for_each(|outlet| outlet.start_file(&head))?;
        }
        GO_ON
    }

    fn write(&mut self, batch: &Batch<'_>, cleaned: Result<Cleaned, Error>) -> Flow {
        let mut cleaned = cleaned?;
        let malformed = || batch.entries.indices(Listed::is_malformed).len() as u64;
        if !self.has_readable_entry && (self.quota.is_some() || batch.entries.count > malformed()) {
            self.note_readable_entry()?;
        }
        if let Some(quota) = &mut self.quota {
            let valid = batch.entries.indices(Listed::is_valid);
            let share = quota.take(valid.len());
            if let Some(end) = share.end {
                let picks = Pick::plain(&valid[..share.entries]);
                self.write_cleaned(batch, self.renderer.render_picks(batch, &[picks], &[])?)?;
                return end.map(ControlFlow::Break);
            }
        }
        let put_off = std::mem::take(&mut cleaned.put_off);
        let groups = cleaned.groups.take();
        self.write_cleaned(batch, cleaned)?;
        if let Some(sampler) = &mut self.sampler {
            sampler.offer(batch, groups)?;
        }
        for (part, indices) in put_off.into_iter().enumerate() {
            let mut parts = vec![Vec::new(); self.renderer.parts];
            for picks in in_portions(batch, indices, &self.renderer.changes) {
                parts[part] = picks;
                self.write_cleaned(batch, self.renderer.render_picks(batch, &parts, &[])?)?;
            }
        }
        GO_ON
    }

    fn pause(&mut self, _: &Summary) -> Result<(), Error> {
        Ok(self.outlets[0].each().try_for_each(Outlet::flush)?)
    }
}
