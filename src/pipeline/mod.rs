//! The one pipeline that every command runs, each with its own [`Sink`].
//!
//! ```text
//! walk -> read and scan -> sequence -> checks -> copies, leaks -> render -> tally and write
//!         (any order)      (in order)  (any)     (in order)       (any)     (in order)
//! ```
//!
//! No result depends on the number of threads, the size of the jobs or the kernel.

pub(crate) mod batch;
pub(crate) mod bounds;
pub(crate) mod checks;
pub(crate) mod copies;
mod copy_stages;
pub(crate) mod entries;
mod excerpt;
pub(crate) mod fault;
pub(crate) mod file;
mod job;
mod keys;
pub(crate) mod needs;
mod originals;
mod pace;
pub(crate) mod plan;
mod read;
mod scan;
mod sequence;
pub(crate) mod settings;
pub(crate) mod sink;
pub(crate) mod split;
pub(crate) mod spool;
pub(crate) mod supply;
mod tally;
mod work;

use std::ops::ControlFlow;
use std::sync::atomic::Ordering;
use std::time::Instant;

use batch::Batch;
use copies::{Keying, Seen};
use job::Event;
use plan::{Plan, RunContext};
use sequence::Sequencer;
use settings::{Level, Match, Settings};
use sink::{Flow, GO_ON, Render, Sink};
use spool::{Purpose, SpoolReader};
use supply::Supply;
use tally::Tally;
use work::{Halt, Work};

use crate::error::{Error, InputError, ReadError};
use crate::input::Input;
use crate::pool::{Stage, Workers, lock};
use crate::summary::Summary;
use crate::warning::{Warning, WarningKind};

/// Hears the totals so far after each job.
pub(crate) type Watcher<'w> = dyn Fn(&Summary) + Send + Sync + 'w;

/// A run, less its inputs and its sink.
pub(crate) struct Run<'r> {
    pub(crate) settings: &'r Settings,
    /// Entries that are here are overlaps.
    pub(crate) reference: Option<&'r Seen>,
    /// Takes the valid entries. Those that it has already are copies.
    pub(crate) seen: Option<&'r mut Seen>,
    pub(crate) spool: Option<SpoolReader>,
    pub(crate) watcher: Option<&'r Watcher<'r>>,
}

/// The checks after the rules that need no order.
struct DeeperChecks<'d> {
    plan: &'d Plan,
    purpose: Option<Purpose>,
    reference: Option<&'d Seen>,
    keying: Option<&'d Keying>,
    split_keying: Keying,
}

impl DeeperChecks<'_> {
    fn run(&self, batch: &mut Batch<'_>) {
        if let Some(purpose) = self.purpose {
            // The answers are those of the file of solutions, whatever the input has of its own.
            if self.plan.grades {
                checks::forgive_solutions(&mut batch.entries);
            }
            spool::apply(purpose, &batch.spooled, self.plan, &mut batch.entries);
        }
        checks::check(self.plan, &mut batch.entries);
        if let Some(reference) = self.reference {
            reference.blame_overlaps(batch, self.plan.kernel);
        }
        if let Some(keying) = self.keying {
            batch.keys = keying.keys(batch, self.plan.kernel);
        }
        if let Some(splitter) = &self.plan.splitter {
            let adds_any_solution = self.plan.level == Level::Solvable && self.plan.adds_solutions;
            batch.split_keys = splitter.assign(
                &self.split_keying,
                self.plan.kernel,
                adds_any_solution,
                batch,
            );
        }
    }
}

impl<'r> Run<'r> {
    pub(crate) fn new(settings: &'r Settings) -> Self {
        Self {
            settings,
            reference: None,
            seen: None,
            spool: None,
            watcher: None,
        }
    }

    pub(crate) fn over<'a>(
        self,
        inputs: &mut dyn Iterator<Item = Input<'a>>,
        sink: &mut impl Sink,
    ) -> Result<Summary, Error> {
        self.over_supply(Supply::Inputs(inputs), sink)
    }

    pub(crate) fn over_supply<'a>(
        mut self,
        supply: Supply<'_, 'a>,
        sink: &mut impl Sink,
    ) -> Result<Summary, Error> {
        let context = RunContext {
            overlap: self.reference.map(Seen::matching),
            has_spool: self.spool.is_some(),
        };
        let plan = &Plan::new(self.settings, sink.needs(), context)?;
        let renderer = &sink.start(plan)?;
        let started = Instant::now();
        let workers = Workers::new(plan.threads);
        let halt = &Halt::default();
        let mut tally = Tally::new(plan);
        let mut deeper = DeeperChecks {
            plan,
            purpose: self.spool.as_ref().map(|spool| spool.purpose),
            reference: self.reference,
            keying: None,
            split_keying: Keying::new(Match::Solution),
        };
        let mut sequencer = Sequencer::new(plan, self.spool.as_mut());
        let mut copy_stages = Vec::new();
        if let Some(seen) = self.seen {
            deeper.keying = Some(copy_stages::add(seen, plan, halt, &mut copy_stages));
        }

        let mut stages = vec![
            Stage::feeding(|work: &mut Work<'a, _>, ahead| {
                read::open_files(plan, &mut work.job, ahead);
                scan::scan_job(plan, &mut work.job, ahead).map(Work::from)
            }),
            Stage::ordered(|work: &mut Work<'a, _>| sequencer.job(&mut work.job).map(Work::from)),
        ];
        if plan.goes_deeper {
            stages.push(Stage::parallel(|work: &mut Work<'a, _>| {
                for batch in work.job.batches() {
                    if deeper.keying.is_some() || renderer.has_use_for(batch) {
                        deeper.run(batch);
                    }
                }
                None
            }));
        }
        stages.append(&mut copy_stages);
        if plan.splitter.is_some() {
            let mut seen = Default::default();
            stages.push(Stage::ordered(move |work: &mut Work<'a, _>| {
                for batch in work.job.batches() {
                    if let Err(error) = split::blame_leaks(&mut seen, batch) {
                        halt.end(Some(error));
                    }
                }
                None
            }));
        }
        stages.push(Stage::parallel(|work: &mut Work<'a, _>| {
            for batch in work.job.batches() {
                if plan.grades {
                    batch.entries.blame_bad_solutions();
                }
                if plan.fails_fast {
                    batch.entries.end_at_first_fault();
                }
                work.rendered.push(renderer.render(batch));
            }
            None
        }));
        stages.push(Stage::ordered(|work: &mut Work<'a, _>| {
            tally.summary.seconds = started.elapsed().as_secs_f64();
            match write_job(work, plan, &mut tally, sink) {
                Ok(ControlFlow::Continue(())) => {
                    self.watcher.inspect(|watcher| watcher(&tally.summary))
                }
                ended => {
                    halt.end(ended.err());
                    None
                }
            };
            None
        }));
        workers.run(&stages, &halt.stop, |feed| {
            supply.produce(plan, feed);
        });
        drop((stages, copy_stages));

        if let Some(error) = lock(&halt.error).take() {
            return Err(error);
        }
        // A run that was ended early has no totals to go by.
        if !halt.stop.load(Ordering::Relaxed) {
            tally.tell_of_unpaired();
        }
        let mut summary = tally.summary;
        summary.seconds = started.elapsed().as_secs_f64();
        record_threads(&mut summary, workers.count(), plan.threads);
        Ok(summary)
    }
}

fn record_threads(summary: &mut Summary, started: usize, wanted: usize) {
    summary.threads = started;
    if started < wanted {
        let text = format!("only {started} of {wanted} threads could be started");
        summary.add_warning(Warning::new("", WarningKind::Threads, &text));
    }
}

/// The last stage: counts each event, and hands each valid batch to the sink.
fn write_job<S: Sink>(
    work: &mut Work<'_, <S::Renderer as Render>::Rendered>,
    plan: &Plan,
    tally: &mut Tally<'_>,
    sink: &mut S,
) -> Flow {
    tally.summary.bytes += work.job.progress;
    let mut rendered = work.rendered.drain(..);
    for event in &mut work.job.events {
        match event {
            Event::Open(file) => {
                tally.open(file);
                if sink.open(file)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Event::Batch(batch) => {
                let (Some(rendered), Some(invalid)) = (rendered.next(), tally.batch(batch)) else {
                    continue;
                };
                let flow = sink
                    .write(batch, rendered)
                    .map_err(|error| true_cause(error, batch))?;
                if flow.is_break() || plan.fails_fast && invalid > 0 {
                    tally.tell_of_extras(&batch.file);
                    tally.summary.complete = false;
                    return Ok(ControlFlow::Break(()));
                }
                if let Some(error) = &batch.error {
                    tally.fail(&batch.file, error);
                }
            }
            Event::Close(file, error) => tally.close(file, error.as_ref()),
            Event::Unread(name, error) => tally.unread(name, error),
            Event::Warning(warning) => tally.summary.add_warning(warning.clone()),
            Event::EndOfInput(name) => tally.end_of_input(name),
            Event::Unopened(_) | Event::SmallFile(..) => {
                unreachable!("the first stage opens files")
            }
        }
    }
    sink.pause(&tally.summary)?;
    GO_ON
}

/// Kept bytes are written straight from the mapping, so a cut input can fail a write too.
fn true_cause(error: Error, batch: &Batch<'_>) -> Error {
    match &batch.file.mapping {
        Some(mapping) if mapping.has_shrunk() => {
            Error::Input(InputError::new(&batch.file.name.path, &ReadError::Shrank).to_string())
        }
        _ => error,
    }
}
