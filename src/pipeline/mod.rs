//! The one pipeline that every command runs, each with its own output.
//!
//! ```text
//! read -> scan -> sequence -> search -> copies -> render -> tally and write
//!         (any)   (in order)  (any)     (in order, (any)    (in order)
//!                                        by shard)
//! ```
//!
//! No result depends on the number of threads, the size of the jobs or the kernel.

pub(crate) mod batch;
mod copies;
mod group;
mod job;
pub(crate) mod plan;
pub(crate) mod pool;
mod read;
mod scan;
mod search;
mod sequence;
mod table;
mod tally;

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

pub(crate) use copies::Seen;
use job::Job;
pub(crate) use job::{FileInfo, Part, Rendered, Shape};
use plan::{Listing, Plan};
use pool::{Stage, Workers, lock};
pub(crate) use tally::{Event, Sink};

use crate::error::Error;
use crate::input::{Input, Walk};
use crate::summary::Summary;

/// A run, less its inputs.
pub(crate) struct Run<'r> {
    pub(crate) plan: Plan,
    /// Entries that are here are overlaps.
    pub(crate) reference: Option<&'r Seen>,
    /// Takes the valid entries. Those that it has already are copies.
    pub(crate) seen: Option<&'r mut Seen>,
    /// Whether the solver's verdicts on a part are of any use.
    pub(crate) worth_solving: &'r (dyn Fn(&Part<'_>) -> bool + Sync),
    pub(crate) render: &'r (dyn Fn(&Part<'_>) -> Rendered + Sync),
    pub(crate) sink: &'r mut Sink<'r>,
}

impl Run<'_> {
    pub(crate) fn over<'a>(
        self,
        mut inputs: &mut dyn Iterator<Item = Input<'a>>,
    ) -> Result<Summary, Error> {
        let Self {
            mut plan,
            reference,
            seen,
            worth_solving,
            render,
            sink,
        } = self;
        let deeper = plan.goes_deeper() || reference.is_some();
        if deeper {
            plan.listing = Listing::All;
        }
        let (plan, started, workers) = (&plan, Instant::now(), Workers::start(plan.threads));
        let (stop, failure) = (AtomicBool::new(false), Mutex::new(None));
        let halt = |error: Option<Error>| {
            let mut failure = lock(&failure);
            *failure = failure.take().or(error);
            stop.store(true, Ordering::Relaxed);
        };
        let (keying, shards) = seen.map(|seen| (&seen.keying, &mut seen.shards)).unzip();
        let mut sequencer = sequence::Sequencer::default();
        let mut tally = tally::Tally::new(plan, workers.count(), reference.is_some());

        let mut stages = vec![
            Stage::parallel(|job| scan::scan_job(plan, job)),
            Stage::ordered(|job| sequencer.job(plan, job)),
        ];
        if deeper {
            stages.push(Stage::parallel(|job: &mut Job<'a>| {
                for part in job
                    .parts()
                    .filter(|part| keying.is_some() || worth_solving(part))
                {
                    search::check(plan, &mut part.batch);
                    reference.inspect(|reference| reference.blame_overlaps(part, plan.kernel));
                    part.keys = keying
                        .map(|keying| keying.keys(part, plan.kernel))
                        .unwrap_or_default();
                }
                None
            }));
        }
        // With few workers, shards share a stage: each stage costs a turn at the pool's lock.
        let per_stage = table::SHARDS.div_ceil(2 * workers.count() - 1);
        for (stage, shards) in shards
            .into_iter()
            .flat_map(|shards| shards.chunks_mut(per_stage).enumerate())
        {
            let halt = &halt;
            stages.push(Stage::ordered(move |job: &mut Job<'a>| {
                for (number, shard) in (stage * per_stage..).zip(shards.iter_mut()) {
                    if let Err(error) = job
                        .parts()
                        .try_for_each(|part| copies::blame_copies(shard, number, part))
                    {
                        halt(Some(error));
                    }
                }
                None
            }));
        }
        stages.push(Stage::parallel(|job: &mut Job<'a>| {
            for part in job.parts() {
                if plan.fail_fast {
                    part.batch.end_at_first_fault();
                }
                part.rendered = render(part);
            }
            None
        }));
        stages.push(Stage::ordered(|job| {
            tally.summary.seconds = started.elapsed().as_secs_f64();
            match tally.job(job, sink) {
                Ok(ControlFlow::Continue(())) => {}
                ended => halt(ended.err()),
            }
            None
        }));

        workers.run(&stages, &stop, |feed| {
            let progress = Cell::new(0);
            let mut producer = read::Producer::new(plan, feed, &progress);
            let mut walk = Walk {
                options: &plan.walk,
                visitor: &mut producer,
                progress: &progress,
            };
            // The only trouble that comes this far is that the run has stopped.
            let _ = (&mut inputs)
                .try_for_each(|input| walk.input(input))
                .and_then(|()| producer.flush(1));
        });
        drop(stages);
        let failure = lock(&failure).take();
        failure.map_or(
            Ok(Summary {
                seconds: started.elapsed().as_secs_f64(),
                ..tally.summary
            }),
            Err,
        )
    }
}
