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
mod jobs;
mod relay;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

pub(crate) use errand::{Errand, Task, in_order};
use jobs::{Jobs, Turn};
pub(crate) use relay::Relay;

const MOST_THREADS: usize = 1024;
const LARGEST_TEAM: usize = 16;

/// Does one stage of a job. Up to the first ordered stage it may split off the job's end, which then
/// starts at the first stage and comes next in order.
type StageWork<'s, J> = Box<dyn Fn(&mut J) -> Option<J> + Sync + 's>;

pub(crate) struct Stage<'s, J> {
    ordered: bool,
    step: StageWork<'s, J>,
}

impl<'s, J> Stage<'s, J> {
    pub(crate) fn parallel(step: impl Fn(&mut J) -> Option<J> + Sync + 's) -> Self {
        Self {
            ordered: false,
            step: Box::new(step),
        }
    }

    pub(crate) fn ordered(step: impl FnMut(&mut J) -> Option<J> + Send + 's) -> Self {
        let step = Mutex::new(step);
        Self {
            ordered: true,
            step: Box::new(move |job| lock(&step)(job)),
        }
    }
}

/// A panic is carried to the caller by rayon, so a poisoned lock needs no second one.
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

/// The calling thread and its helpers.
pub(crate) struct Workers {
    first_team: Option<ThreadPool>,
    count: AtomicUsize,
}

impl Workers {
    /// Starts one helper. The others start when a run has work for them.
    pub(crate) fn start(threads: usize) -> Self {
        let first_team = if threads > 1 { start_team(1) } else { None };
        let count = AtomicUsize::new(if first_team.is_some() { threads } else { 1 });
        Self { first_team, count }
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
        produce: impl FnOnce(&Feed<'_, J>),
    ) {
        let state = Schedule {
            jobs: Jobs::new(stages, self.count()),
            helpers: usize::from(self.first_team.is_some()),
            busy: 0,
            asleep: 0,
            wake_ups: 0,
            producer_sleeps: false,
            fed: false,
        };
        let feed = Feed {
            workers: self,
            stages,
            stop,
            state: Mutex::new(state),
            for_helpers: Condvar::new(),
            for_producer: Condvar::new(),
        };
        feed.beside(self.first_team.as_ref(), || {
            produce(&feed);
            feed.finish();
        });
    }
}

fn start_team(size: usize) -> Option<ThreadPool> {
    ThreadPoolBuilder::new().num_threads(size).build().ok()
}

/// A run in progress, as its producer sees it.
pub(crate) struct Feed<'f, J> {
    workers: &'f Workers,
    stages: &'f [Stage<'f, J>],
    stop: &'f AtomicBool,
    state: Mutex<Schedule<J>>,
    for_helpers: Condvar,
    for_producer: Condvar,
}

struct Schedule<J> {
    jobs: Jobs<J>,
    /// The helpers started. Those that are neither busy nor asleep are about to look for a job.
    helpers: usize,
    busy: usize,
    asleep: usize,
    /// Sent to sleeping helpers, and not yet received. A condition variable can also wake by itself.
    wake_ups: usize,
    producer_sleeps: bool,
    /// Whether the last job has been pushed.
    fed: bool,
}

type Locked<'f, J> = MutexGuard<'f, Schedule<J>>;

impl<J: Send> Feed<'_, J> {
    /// Adds a job, and works until there is room for another. False if the run has stopped.
    pub(crate) fn push(&self, job: J, weight: usize) -> bool {
        let mut state = lock(&self.state);
        state.jobs.push(job, weight);
        self.work_as_producer(state, Jobs::has_room);
        !self.is_stopped()
    }

    fn finish(&self) {
        let mut state = lock(&self.state);
        state.fed = true;
        self.work_as_producer(state, Jobs::is_empty);
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    fn is_over(&self, state: &Schedule<J>) -> bool {
        self.is_stopped() || (state.fed && state.jobs.is_empty())
    }

    /// Calls `work` while `team` helps, and then waits for the team.
    fn beside(&self, team: Option<&ThreadPool>, work: impl FnOnce()) {
        let Some(team) = team else {
            return self.then_wake_all(work);
        };
        team.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, _| self.then_wake_all(|| self.work_as_helper()));
            self.then_wake_all(work);
        });
    }

    /// A thread leaves only when the run is over or on a panic, and either way the sleepers must too.
    fn then_wake_all(&self, work: impl FnOnce()) {
        let _leaving = Leaving(self);
        work();
    }

    fn work_as_producer<'s>(&'s self, mut state: Locked<'s, J>, is_done: fn(&Jobs<J>) -> bool) {
        while !self.is_stopped() && !is_done(&state.jobs) {
            if let Some(turn) = state.jobs.take() {
                self.unlock_and_wake(state);
                state = self.run_step(turn);
            } else {
                state.producer_sleeps = true;
                state = wait(&self.for_producer, state);
                state.producer_sleeps = false;
            }
        }
        self.unlock_and_wake(state);
    }

    fn work_as_helper(&self) {
        let mut state = lock(&self.state);
        while !self.is_over(&state) {
            let Some(turn) = state.jobs.take() else {
                state = self.sleep_as_helper(state);
                continue;
            };
            state.busy += 1;
            let unstarted = self.workers.count().saturating_sub(1 + state.helpers);
            if state.busy == state.helpers && unstarted > 0 {
                return self.add_team(state, unstarted, turn);
            }
            self.unlock_and_wake(state);
            state = self.run_step(turn);
            state.busy -= 1;
        }
    }

    /// The last helper to become busy starts more before its step, since no other may be free to.
    fn add_team(&self, mut state: Locked<'_, J>, unstarted: usize, turn: Turn<J>) {
        let size = state.helpers.min(LARGEST_TEAM).min(unstarted);
        state.helpers += size;
        self.unlock_and_wake(state);
        let team = start_team(size);
        if team.is_none() {
            let mut state = lock(&self.state);
            state.helpers -= size;
            let count = state.helpers + 1;
            self.workers.count.store(count, Ordering::Relaxed);
        }
        self.beside(team.as_ref(), || {
            let mut state = self.run_step(turn);
            state.busy -= 1;
            drop(state);
            self.work_as_helper();
        });
    }

    fn sleep_as_helper<'s>(&'s self, mut state: Locked<'s, J>) -> Locked<'s, J> {
        state.asleep += 1;
        while state.wake_ups == 0 {
            if self.is_over(&state) {
                return state;
            }
            state = wait(&self.for_helpers, state);
        }
        state.wake_ups -= 1;
        state
    }

    /// Wakes a helper if more jobs are ready than helpers are coming, and the producer if it is needed.
    /// A thread that takes a job calls this in turn, so one at a time is enough.
    fn unlock_and_wake(&self, mut state: Locked<'_, J>) {
        if state.asleep == 0 && !state.producer_sleeps {
            return;
        }
        let coming = state.helpers - state.busy - state.asleep;
        let understaffed = state.jobs.ready_count() > coming;
        let wake_helper = understaffed && state.asleep > 0;
        let may_push = !state.fed && state.jobs.has_room();
        let wake_producer = state.producer_sleeps && (may_push || (understaffed && !wake_helper));
        if wake_helper {
            state.asleep -= 1;
            state.wake_ups += 1;
        }
        state.producer_sleeps &= !wake_producer;
        drop(state);
        if wake_helper {
            self.for_helpers.notify_one();
        }
        if wake_producer {
            self.for_producer.notify_one();
        }
    }

    fn run_step(&self, mut turn: Turn<J>) -> Locked<'_, J> {
        let rest = (self.stages[turn.stage].step)(&mut turn.job);
        let mut state = lock(&self.state);
        let Some(finished) = state.jobs.put_back(turn, rest) else {
            return state;
        };
        // Freeing a job can unmap pages, which is too slow to do under the lock.
        self.unlock_and_wake(state);
        drop(finished);
        lock(&self.state)
    }
}

fn wait<'f, J>(condition: &Condvar, state: Locked<'f, J>) -> Locked<'f, J> {
    let woken = condition.wait(state);
    woken.unwrap_or_else(PoisonError::into_inner)
}

struct Leaving<'l, 'f, J>(&'l Feed<'f, J>);

impl<J> Drop for Leaving<'_, '_, J> {
    fn drop(&mut self) {
        let Self(feed) = self;
        if std::thread::panicking() {
            feed.stop.store(true, Ordering::Relaxed);
        }
        // A thread that has just found the run going holds the lock until it sleeps.
        drop(lock(&feed.state));
        feed.for_helpers.notify_all();
        feed.for_producer.notify_one();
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
            Workers::start(threads).run(&stages, &AtomicBool::new(false), |feed| {
                for n in 0..200 {
                    assert!(feed.push(20 * n..20 * n + 20, 1 + n as usize % 9));
                }
            });
            drop(stages);
            assert!(middle.into_iter().eq(0..4000) && end.into_iter().eq(0..4000));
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
        Workers::start(THREADS).run(&stages, &AtomicBool::new(false), |feed| {
            assert!((0..3 * THREADS).all(|job| feed.push(job, 1)));
        });
    }

    #[test]
    fn a_panic_in_a_stage_reaches_the_caller_and_leaves_no_thread_waiting() {
        let stages = [Stage::ordered(|job: &mut u32| {
            (*job == 50).then(|| panic!("job 50"))
        })];
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            Workers::start(4).run(&stages, &AtomicBool::new(false), |feed| {
                _ = (0..).all(|n| feed.push(n, 1));
            });
        }));
        assert!(outcome.is_err());
    }
}
