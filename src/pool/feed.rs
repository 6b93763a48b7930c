//! A run in progress: who works, who sleeps and who is woken.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::thread::{self, Scope, Thread};

use rayon::ThreadPoolBuilder;

use super::errand::{self, Errand};
use super::jobs::{JobId, Jobs, Turn};
use super::{Stage, Workers, lock};

const LARGEST_TEAM: usize = 16;

pub(crate) struct Feed<'f, J> {
    workers: &'f Workers,
    stages: &'f [Stage<'f, J>],
    stop: &'f AtomicBool,
    state: Mutex<Schedule<J>>,
}

/// The calling thread's way into its run.
pub(crate) struct Feeder<'s, 'f, J> {
    feed: &'f Feed<'f, J>,
    /// For the first helper, until it has been started.
    scope: Cell<Option<&'s Scope<'s, 'f>>>,
}

/// Lets a job that is being worked on put parts of itself ahead of it.
pub(crate) struct Ahead<'a, J> {
    feed: &'a Feed<'a, J>,
    job: JobId,
}

struct Schedule<J> {
    jobs: Jobs<J>,
    errands: VecDeque<Errand>,
    /// The helpers started. Those that are neither busy nor idle are about to look for work.
    helpers: usize,
    busy: usize,
    /// Sleeping helpers.
    idle: Vec<Thread>,
    /// Sleeping threads that have more to push, sorted by their goals.
    blocked: Vec<(Goal, Thread)>,
    /// Whether the last job has been pushed.
    is_fed: bool,
}

/// What a thread that pushes jobs is waiting for. It works meanwhile.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Goal {
    RoomAhead(JobId),
    Room,
    End,
}

enum Work<J> {
    Step(Turn<J>),
    Errand(Errand),
}

type Locked<'f, J> = MutexGuard<'f, Schedule<J>>;

impl<J> Schedule<J> {
    fn has_reached(&self, goal: Goal) -> bool {
        match goal {
            Goal::RoomAhead(job) => self.jobs.has_room_ahead(job),
            Goal::Room => self.jobs.has_room(),
            Goal::End => self.is_fed && self.jobs.is_empty() && self.errands.is_empty(),
        }
    }

    fn sleepers(&self) -> impl Iterator<Item = &Thread> {
        let blocked = self.blocked.iter().map(|(_, thread)| thread);
        blocked.chain(&self.idle)
    }

    /// Errands come first, or an ordered stage would soon wait for them. A thread that is in the
    /// middle of a job begins only earlier ones, since a later one could wait for it.
    fn take(&mut self, within: Option<JobId>) -> Option<Work<J>> {
        if let Some(errand) = self.errands.pop_front() {
            return Some(Work::Errand(errand));
        }
        let turn = self
            .jobs
            .take_begun()
            .or_else(|| self.jobs.take_fresh(within));
        turn.map(Work::Step)
    }

    /// A blocked thread that may go on. Of the jobs that push parts, the earliest has the best chance.
    fn take_unblocked(&mut self) -> Option<Thread> {
        let origin = |goal: &Goal| match goal {
            Goal::RoomAhead(job) => Some(job.origin),
            _ => None,
        };
        let first = origin(&self.blocked.first()?.0);
        let earliest = self
            .blocked
            .partition_point(|(goal, _)| origin(goal) == first);
        let mut candidates = (0..earliest).chain([self.blocked.len() - 1]);
        let index = candidates.find(|&index| self.has_reached(self.blocked[index].0))?;
        Some(self.blocked.remove(index).1)
    }

    /// A sleeper, if there is more work than helpers are coming for.
    fn take_extra_hand(&mut self) -> Option<Thread> {
        let coming = self.helpers - self.busy - self.idle.len();
        if self.jobs.ready_count() + self.errands.len() <= coming {
            return None;
        }
        self.idle.pop().or_else(|| Some(self.blocked.pop()?.1))
    }
}

impl<J: Send> Feeder<'_, '_, J> {
    /// Adds a job, and works until there is room for another. False if the run has stopped.
    pub(crate) fn push(&self, job: J, weight: usize) -> bool {
        let feed = self.feed;
        if let Some(scope) = self.scope.take().filter(|_| feed.workers.count() > 1) {
            lock(&feed.state).helpers = 1;
            let help = move || feed.then_wake_all(|| feed.work_as_helper());
            if thread::Builder::new().spawn_scoped(scope, help).is_err() {
                feed.give_up_helpers(1);
            }
        }
        self.push_last(job, weight)
    }

    /// The same for a last job that cannot be shared out. If it is the only one, no helper starts.
    pub(crate) fn push_last(&self, job: J, weight: usize) -> bool {
        let mut state = lock(&self.feed.state);
        state.jobs.push(job, weight);
        self.feed.work_until(state, Goal::Room)
    }
}

impl<J: Send> Ahead<'_, J> {
    /// Adds a part, and works until there is room for another. False if the run has stopped.
    pub(crate) fn push(&self, part: J, weight: usize) -> bool {
        let mut state = lock(&self.feed.state);
        state.jobs.push_ahead(self.job, part, weight);
        self.feed.work_until(state, Goal::RoomAhead(self.job))
    }

    /// Whether no earlier job holds up its parts.
    pub(crate) fn is_first(&self) -> bool {
        lock(&self.feed.state).jobs.is_first(self.job)
    }
}

impl<'f, J: Send> Feed<'f, J> {
    pub(super) fn new(
        workers: &'f Workers,
        stages: &'f [Stage<'f, J>],
        stop: &'f AtomicBool,
    ) -> Self {
        let state = Schedule {
            jobs: Jobs::new(stages, workers.count()),
            errands: VecDeque::new(),
            helpers: 0,
            busy: 0,
            idle: Vec::new(),
            blocked: Vec::new(),
            is_fed: false,
        };
        Self {
            workers,
            stages,
            stop,
            state: Mutex::new(state),
        }
    }

    pub(super) fn run(&self, produce: impl FnOnce(&Feeder<'_, '_, J>)) {
        thread::scope(|scope| {
            self.then_wake_all(|| {
                produce(&Feeder {
                    feed: self,
                    scope: Cell::new(Some(scope)),
                });
                let mut state = lock(&self.state);
                state.is_fed = true;
                self.work_until(state, Goal::End);
            });
        });
    }

    /// For when the system has refused to start them.
    fn give_up_helpers(&self, count: usize) {
        let mut state = lock(&self.state);
        state.helpers -= count;
        self.workers
            .count
            .store(state.helpers + 1, Ordering::Relaxed);
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// A thread leaves only when the run is over or on a panic, and either way the sleepers must too.
    fn then_wake_all(&self, work: impl FnOnce()) {
        let _leaving = Leaving(self);
        work();
    }

    /// False if the run has stopped.
    fn work_until<'s>(&'s self, mut state: Locked<'s, J>, goal: Goal) -> bool {
        let within = match goal {
            Goal::RoomAhead(job) => Some(job),
            _ => None,
        };
        while !self.is_stopped() && !state.has_reached(goal) {
            if let Some(work) = state.take(within) {
                unlock_and_wake(state);
                state = self.perform(work);
                continue;
            }
            let other = state.take_unblocked();
            let index = state.blocked.partition_point(|&(other, _)| other < goal);
            state.blocked.insert(index, (goal, thread::current()));
            state = self.sleep(state, other);
        }
        unlock_and_wake(state);
        !self.is_stopped()
    }

    fn work_as_helper(&self) {
        let mut state = lock(&self.state);
        while !self.is_stopped() && !state.has_reached(Goal::End) {
            let Some(work) = state.take(None) else {
                let other = state.take_unblocked();
                state.idle.push(thread::current());
                state = self.sleep(state, other);
                continue;
            };
            state.busy += 1;
            let unstarted = self.workers.count().saturating_sub(1 + state.helpers);
            if state.busy == state.helpers && unstarted > 0 {
                return self.add_team(state, unstarted, work);
            }
            unlock_and_wake(state);
            state = self.perform(work);
            state.busy -= 1;
        }
    }

    /// The last helper to become busy starts more before its work, since no other may be free to.
    fn add_team(&self, mut state: Locked<'_, J>, unstarted: usize, work: Work<J>) {
        let size = (3 * state.helpers).min(LARGEST_TEAM).min(unstarted);
        state.helpers += size;
        unlock_and_wake(state);
        let go_on = || {
            self.perform(work).busy -= 1;
            self.work_as_helper();
        };
        let Ok(team) = ThreadPoolBuilder::new().num_threads(size).build() else {
            self.give_up_helpers(size);
            return go_on();
        };
        team.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, _| self.then_wake_all(|| self.work_as_helper()));
            self.then_wake_all(go_on);
        });
    }

    /// Wakes `other`, and sleeps until this thread is taken off the lists of sleepers.
    fn sleep<'s>(&'s self, mut state: Locked<'s, J>, mut other: Option<Thread>) -> Locked<'s, J> {
        let own = thread::current().id();
        while state.sleepers().any(|sleeper| sleeper.id() == own) {
            drop(state);
            other.take().inspect(Thread::unpark);
            thread::park();
            state = lock(&self.state);
        }
        state
    }

    fn perform(&self, work: Work<J>) -> Locked<'_, J> {
        let mut turn = match work {
            Work::Step(turn) => turn,
            Work::Errand(errand) => {
                errand();
                return lock(&self.state);
            }
        };
        let ahead = Ahead {
            feed: self,
            job: turn.id,
        };
        let step = &self.stages[turn.stage].step;
        let (rest, errands) = errand::collect(|| step(&mut turn.job, &ahead));
        let mut state = lock(&self.state);
        state.errands.extend(errands);
        let Some(finished) = state.jobs.put_back(turn, rest) else {
            return state;
        };
        // Freeing a job can unmap pages, which is too slow to do under the lock.
        unlock_and_wake(state);
        drop(finished);
        lock(&self.state)
    }
}

/// A thread that is woken calls this in turn, so one of each kind is enough.
fn unlock_and_wake<J>(mut state: Locked<'_, J>) {
    if state.sleepers().next().is_none() {
        return;
    }
    let threads = [state.take_unblocked(), state.take_extra_hand()];
    drop(state);
    threads.iter().flatten().for_each(Thread::unpark);
}

struct Leaving<'l, 'f, J>(&'l Feed<'f, J>);

impl<J> Drop for Leaving<'_, '_, J> {
    fn drop(&mut self) {
        let Self(feed) = self;
        if thread::panicking() {
            feed.stop.store(true, Ordering::Relaxed);
        }
        let mut state = lock(&feed.state);
        let sleepers = Vec::from_iter(state.sleepers().cloned());
        state.idle.clear();
        state.blocked.clear();
        drop(state);
        sleepers.iter().for_each(Thread::unpark);
    }
}
