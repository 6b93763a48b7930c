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

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

const MOST_THREADS: usize = 1024;
const LARGEST_TEAM: usize = 16;

/// Does one stage of a job. Up to the first ordered stage it may split off the job's end, which then
/// starts at the first stage and comes next in order.
type Step<'s, J> = Box<dyn Fn(&mut J) -> Option<J> + Sync + 's>;

pub(crate) struct Stage<'s, J> {
    ordered: bool,
    step: Step<'s, J>,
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

    /// Runs every job that `produce` pushes through `stages`, of which the last must be ordered.
    /// Setting `stop` ends the run, and drops the jobs in flight.
    pub(crate) fn run<J: Send>(
        &self,
        stages: &[Stage<'_, J>],
        stop: &AtomicBool,
        produce: impl FnOnce(&Feed<'_, J>),
    ) {
        let state = State {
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
    state: Mutex<State<J>>,
    for_helpers: Condvar,
    for_producer: Condvar,
}

struct State<J> {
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

type Locked<'f, J> = MutexGuard<'f, State<J>>;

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

    fn is_over(&self, state: &State<J>) -> bool {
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

/// The jobs in flight, and which of them may run.
struct Jobs<J> {
    /// In order.
    slots: VecDeque<Slot<J>>,
    /// For each ordered stage, the index in `slots` of the next job to pass it.
    next_to_pass: Vec<Option<usize>>,
    /// The origins of the jobs that are ready for the first stage.
    fresh: BinaryHeap<Reverse<u64>>,
    /// The origins of the jobs that are ready for a later one.
    waiting: BinaryHeap<Reverse<u64>>,
    next_id: u64,
    /// The jobs that have begun their first stage.
    begun: usize,
    weight: usize,
    /// The weight allowed in flight.
    capacity: usize,
    threads: usize,
}

struct Slot<J> {
    id: u64,
    /// The id of the pushed job that this is, or was split from. Slots are sorted by it.
    origin: u64,
    stage: usize,
    /// Jobs hold memory in proportion to this.
    weight: usize,
    is_ready: bool,
    /// `None` while a worker has it.
    job: Option<J>,
}

/// A job that a worker has taken for one stage.
struct Turn<J> {
    id: u64,
    origin: u64,
    stage: usize,
    job: J,
}

impl<J> Jobs<J> {
    fn new(stages: &[Stage<'_, J>], threads: usize) -> Self {
        Self {
            slots: VecDeque::new(),
            next_to_pass: stages.iter().map(|s| s.ordered.then_some(0)).collect(),
            fresh: BinaryHeap::new(),
            waiting: BinaryHeap::new(),
            next_id: 0,
            begun: 0,
            weight: 0,
            capacity: if threads == 1 { 1 } else { 2 * threads + 2 },
            threads,
        }
    }

    fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    fn has_room(&self) -> bool {
        self.weight < self.capacity
    }

    fn push(&mut self, job: J, weight: usize) {
        self.insert(self.slots.len(), self.next_id, job, weight);
    }

    fn insert(&mut self, index: usize, origin: u64, job: J, weight: usize) {
        let slot = Slot {
            id: self.next_id,
            origin,
            stage: 0,
            weight,
            is_ready: false,
            job: Some(job),
        };
        self.next_id += 1;
        self.weight += weight;
        self.slots.insert(index, slot);
        self.queue_if_ready(index);
    }

    fn queue_if_ready(&mut self, index: usize) {
        let Some(slot) = self.slots.get_mut(index) else {
            return;
        };
        let in_turn = self.next_to_pass[slot.stage].is_none_or(|next| next == index);
        if in_turn && slot.job.is_some() && !slot.is_ready {
            slot.is_ready = true;
            match slot.stage {
                0 => self.fresh.push(Reverse(slot.origin)),
                _ => self.waiting.push(Reverse(slot.origin)),
            }
        }
    }

    /// The index of the first slot of this origin that passes `test`.
    fn find(&self, origin: u64, test: impl Fn(&Slot<J>) -> bool) -> Option<usize> {
        let first = self.slots.partition_point(|slot| slot.origin < origin);
        Some(first + self.slots.range(first..).position(test)?)
    }

    /// The index of the earliest fresh job, if it may begin.
    fn next_fresh(&self) -> Option<usize> {
        let &Reverse(origin) = self.fresh.peek()?;
        let index = self.find(origin, |slot| slot.is_ready && slot.stage == 0)?;
        // Split-off jobs can outnumber the capacity, and only the foremost may then begin.
        (self.begun < self.capacity || index < self.threads).then_some(index)
    }

    /// Counts every fresh job if the earliest may begin.
    fn ready_count(&self) -> usize {
        self.waiting.len() + self.next_fresh().map_or(0, |_| self.fresh.len())
    }

    /// Takes the earliest ready job that has begun, or else begins one.
    fn take(&mut self) -> Option<Turn<J>> {
        let index = if let Some(Reverse(origin)) = self.waiting.pop() {
            self.find(origin, |slot| slot.is_ready && slot.stage > 0)?
        } else {
            let index = self.next_fresh()?;
            self.fresh.pop();
            self.begun += 1;
            index
        };
        let slot = &mut self.slots[index];
        slot.is_ready = false;
        Some(Turn {
            id: slot.id,
            origin: slot.origin,
            stage: slot.stage,
            job: slot.job.take()?,
        })
    }

    /// Moves a job on to its next stage, or returns it if there is none. `rest` was split from it.
    fn put_back(&mut self, turn: Turn<J>, rest: Option<J>) -> Option<J> {
        let found = self.find(turn.origin, |slot| slot.id == turn.id);
        let index = found.expect("a job keeps its slot while it runs");
        if let Some(rest) = rest {
            let may_split = self.next_to_pass[..turn.stage].iter().all(Option::is_none);
            assert!(may_split, "a job was split after an ordered stage");
            self.insert(index + 1, turn.origin, rest, 1);
        }
        if let Some(next) = &mut self.next_to_pass[turn.stage] {
            *next += 1;
            self.queue_if_ready(index + 1);
        }
        if turn.stage + 1 == self.next_to_pass.len() {
            self.remove_first();
            return Some(turn.job);
        }
        self.slots[index].stage += 1;
        self.slots[index].job = Some(turn.job);
        self.queue_if_ready(index);
        None
    }

    fn remove_first(&mut self) {
        self.weight -= self.slots.pop_front().map_or(0, |slot| slot.weight);
        self.begun -= 1;
        for next in self.next_to_pass.iter_mut().flatten() {
            *next -= 1;
        }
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
