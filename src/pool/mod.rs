//! Runs jobs through stages on rayon's threads, some stages in parallel and some in order.
//!
//! No thread coordinates. Each worker takes the earliest job whose next stage may run, and the thread
//! that makes the jobs joins in whenever enough are in flight. So one thread means one thread, and a
//! slow job holds up only the ordered stages behind it.
//!
//! A step costs the same with a thousand workers as with two. Jobs queue up as they become ready, a
//! sleeper is woken only for a job that nobody is coming for, and more helpers start only when all are
//! busy. They start in teams, each a small rayon pool, because an idle rayon thread searches the queue
//! of every other thread in its pool.

mod errand;
mod feed;
mod jobs;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use errand::{Errands, in_order};
use feed::Feed;
pub(crate) use feed::{Ahead, Feeder};

const MOST_THREADS: usize = 1024;

/// Does one stage of a job. Up to the first ordered stage it may split off the job's end, which then
/// starts at the first stage and comes next in order.
type StageWork<'s, J> = Box<dyn Fn(&mut J, &Ahead<'_, J>) -> Option<J> + Sync + 's>;

pub(crate) struct Stage<'s, J> {
    ordered: bool,
    step: StageWork<'s, J>,
}

impl<'s, J> Stage<'s, J> {
    pub(crate) fn parallel(step: impl Fn(&mut J) -> Option<J> + Sync + 's) -> Self {
        Self::feeding(move |job, _| step(job))
    }

    /// A first stage, which may make any number of jobs of one.
    pub(crate) fn feeding(step: impl Fn(&mut J, &Ahead<'_, J>) -> Option<J> + Sync + 's) -> Self {
        Self {
            ordered: false,
            step: Box::new(step),
        }
    }

    pub(crate) fn ordered(step: impl FnMut(&mut J) -> Option<J> + Send + 's) -> Self {
        let step = Mutex::new(step);
        Self {
            ordered: true,
            step: Box::new(move |job, _| lock(&step)(job)),
        }
    }
}

/// A panic in any worker reaches the caller, so a poisoned lock needs no second one.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The workers to use when `wanted` are asked for. Zero means one for each core.
pub(crate) fn thread_count(wanted: usize) -> usize {
    match wanted {
        0 => std::thread::available_parallelism().map_or(1, std::num::NonZeroUsize::get),
        _ => wanted.min(MOST_THREADS),
    }
}

/// The calling thread and its helpers, which start when a run has work for them.
pub(crate) struct Workers {
    count: AtomicUsize,
}

impl Workers {
    pub(crate) fn new(threads: usize) -> Self {
        Self {
            count: AtomicUsize::new(threads),
        }
    }

    /// The workers that a run may use. The number falls as soon as the system refuses a thread.
    pub(crate) fn count(&self) -> usize {
        self.count.load(Ordering::Relaxed)
    }

    /// Runs every job that `produce` pushes through `stages`.
    /// Setting `stop` ends the run, and drops the jobs in flight.
    pub(crate) fn run<J: Send>(
        &self,
        stages: &[Stage<'_, J>],
        stop: &AtomicBool,
        produce: impl FnOnce(&Feeder<'_, '_, J>),
    ) {
        Feed::new(self, stages, stop).run(produce);
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::sync::Barrier;

    use super::*;

    fn split(job: &mut Range<u32>, most: u32) -> Option<Range<u32>> {
        let rest = job.start + 1 + job.start % most..job.end;
        job.end = job.end.min(rest.start);
        (!rest.is_empty()).then_some(rest)
    }

    #[test]
    fn ordered_stages_see_every_job_and_its_split_off_parts_in_order() {
        for threads in [1, 2, 3, 16, 1000] {
            let mut middle = Vec::new();
            let mut end = Vec::new();
            let stages = [
                Stage::parallel(|job| split(job, 7)),
                Stage::ordered(|job| {
                    let rest = split(job, 5);
                    middle.extend(job.clone());
                    rest
                }),
                Stage::parallel(|_| {
                    std::thread::yield_now();
                    None
                }),
                Stage::ordered(|job: &mut Range<u32>| {
                    end.extend(job.clone());
                    None
                }),
            ];
            Workers::new(threads).run(&stages, &AtomicBool::new(false), |feed| {
                for n in 0..200 {
                    assert!(feed.push(20 * n..20 * n + 20, 1 + n as usize % 9));
                }
            });
            drop(stages);
            assert!(middle.into_iter().eq(0..4000) && end.into_iter().eq(0..4000));
        }
    }

    #[test]
    fn parts_of_parts_keep_their_order_and_few_wait() {
        for threads in [1, 2, 3, 16] {
            let mut end = Vec::new();
            let in_flight = AtomicUsize::new(0);
            let stages = [
                Stage::feeding(|job: &mut Range<u32>, ahead| {
                    let step = (job.len() as u32 / 30).max(1);
                    while job.len() as u32 > step {
                        let part = job.start..job.start + step;
                        job.start = part.end;
                        in_flight.fetch_add(1, Ordering::Relaxed);
                        assert!(ahead.push(part, 1));
                    }
                    None
                }),
                Stage::ordered(|job: &mut Range<u32>| {
                    assert!(in_flight.fetch_sub(1, Ordering::Relaxed) < 40 * threads);
                    end.extend(job.clone());
                    None
                }),
            ];
            Workers::new(threads).run(&stages, &AtomicBool::new(false), |feed| {
                for n in 0..12 {
                    in_flight.fetch_add(1, Ordering::Relaxed);
                    assert!(feed.push(900 * n..900 * n + 900, 1));
                }
            });
            drop(stages);
            assert!(end.into_iter().eq(0..10_800));
        }
    }

    #[test]
    fn every_worker_starts_when_there_is_work_for_all() {
        const THREADS: usize = 70;
        let everyone = Barrier::new(THREADS);
        let meet = Stage::parallel(|_| {
            everyone.wait();
            None
        });
        let stages = [meet, Stage::ordered(|_| None)];
        Workers::new(THREADS).run(&stages, &AtomicBool::new(false), |feed| {
            assert!((0..3 * THREADS).all(|job| feed.push(job, 1)));
        });
    }

    #[test]
    fn a_panic_in_a_stage_reaches_the_caller_and_leaves_no_thread_waiting() {
        let stages = [Stage::ordered(|job: &mut u32| {
            (*job == 50).then(|| panic!("job 50"))
        })];
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            Workers::new(4).run(&stages, &AtomicBool::new(false), |feed| {
                _ = (0..).all(|n| feed.push(n, 1));
            });
        }));
        assert!(outcome.is_err());
    }
}
