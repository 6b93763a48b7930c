//! Runs jobs through stages on a rayon pool, some stages in parallel and some in order.
//!
//! No thread coordinates. Each worker takes the earliest job whose next stage may run, and the thread
//! that makes the jobs joins in whenever enough are in flight. So one thread means one thread, and a
//! slow job holds up only the ordered stages behind it.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// Does one stage of a job. It may split off the job's end, which then starts at the first stage and
/// comes next in order.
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
        _ => wanted.min(1024),
    }
}

/// The calling thread and its helpers.
pub(crate) struct Workers(Option<rayon::ThreadPool>);

impl Workers {
    /// Starts fewer than `threads` if the system allows no more.
    pub(crate) fn start(threads: usize) -> Self {
        let counts =
            std::iter::successors(Some(threads.saturating_sub(1)), |helpers| Some(helpers / 2));
        let build = |helpers| {
            rayon::ThreadPoolBuilder::new()
                .num_threads(helpers)
                .build()
                .ok()
        };
        Self(counts.take_while(|&helpers| helpers > 0).find_map(build))
    }

    pub(crate) fn count(&self) -> usize {
        1 + self
            .0
            .as_ref()
            .map_or(0, rayon::ThreadPool::current_num_threads)
    }

    /// Runs every job that `produce` pushes through `stages`, of which the last must be ordered.
    /// Setting `stop` ends the run, and drops the jobs in flight.
    pub(crate) fn run<J: Send>(
        &self,
        stages: &[Stage<'_, J>],
        stop: &AtomicBool,
        produce: impl FnOnce(&Feed<'_, J>),
    ) {
        let threads = self.count();
        let state = State {
            slots: VecDeque::new(),
            next_id: 0,
            sleepers: 0,
            producer_sleeps: false,
            fed: false,
        };
        let capacity = if threads == 1 { 1 } else { 2 * threads + 2 };
        let feed = Feed {
            stages,
            stop,
            threads,
            capacity,
            state: Mutex::new(state),
            changed: Condvar::new(),
        };
        let lead = || {
            let _guard = StopOnPanic(&feed);
            produce(&feed);
            lock(&feed.state).fed = true;
            feed.changed.notify_all();
            feed.work_to_end();
        };
        match &self.0 {
            None => lead(),
            Some(pool) => pool.in_place_scope(|scope| {
                scope.spawn_broadcast(|_, _| feed.work_to_end());
                lead();
            }),
        }
    }
}

struct Slot<J> {
    id: u64,
    stage: usize,
    /// Jobs hold memory in proportion to this.
    weight: usize,
    /// `None` while a worker has it.
    job: Option<J>,
}

struct State<J> {
    /// The jobs in flight, in order.
    slots: VecDeque<Slot<J>>,
    next_id: u64,
    sleepers: usize,
    /// Whether one of them is the producer, waiting for room.
    producer_sleeps: bool,
    /// Whether the last job has been pushed.
    fed: bool,
}

pub(crate) struct Feed<'f, J> {
    stages: &'f [Stage<'f, J>],
    stop: &'f AtomicBool,
    threads: usize,
    /// The weight allowed in flight.
    capacity: usize,
    state: Mutex<State<J>>,
    changed: Condvar,
}

/// Why a thread is working: until there is room for another job, or until the end.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Producer,
    Worker,
}

struct StopOnPanic<'p, 'f, J>(&'p Feed<'f, J>);

impl<J> Drop for StopOnPanic<'_, '_, J> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.stop.store(true, Ordering::Relaxed);
            let _state = lock(&self.0.state);
            self.0.changed.notify_all();
        }
    }
}

impl<J> Feed<'_, J> {
    /// Adds a job, and works until there is room for another. False if the run has stopped.
    pub(crate) fn push(&self, job: J, weight: usize) -> bool {
        let mut state = lock(&self.state);
        state.next_id += 1;
        let slot = Slot {
            id: state.next_id,
            stage: 0,
            weight,
            job: Some(job),
        };
        state.slots.push_back(slot);
        self.work(state, Role::Producer);
        !self.stop.load(Ordering::Relaxed)
    }

    fn work_to_end(&self) {
        let _guard = StopOnPanic(self);
        self.work(lock(&self.state), Role::Worker);
    }

    /// The positions of the jobs that may run now.
    fn ready<'s>(&'s self, state: &'s State<J>) -> impl Iterator<Item = usize> {
        let started = state
            .slots
            .iter()
            .filter(|slot| slot.stage > 0 || slot.job.is_none())
            .count();
        let mut least_stage = usize::MAX;
        let is_ready = move |&(position, slot): &(usize, &Slot<J>)| {
            let in_turn = !self.stages[slot.stage].ordered || least_stage > slot.stage;
            least_stage = least_stage.min(slot.stage);
            // Split-off jobs can outnumber the capacity, and only the foremost may then start.
            let has_room = slot.stage > 0 || started < self.capacity || position < self.threads;
            slot.job.is_some() && in_turn && has_room
        };
        state
            .slots
            .iter()
            .enumerate()
            .filter(is_ready)
            .map(|(position, _)| position)
    }

    fn work<'s>(&'s self, mut state: MutexGuard<'s, State<J>>, role: Role) {
        let done = |state: &State<J>| match role {
            Role::Producer => {
                state.slots.iter().map(|slot| slot.weight).sum::<usize>() < self.capacity
            }
            Role::Worker => state.fed && state.slots.is_empty(),
        };
        while !self.stop.load(Ordering::Relaxed) && !done(&state) {
            let (first, more) = {
                let mut ready = self.ready(&state);
                (ready.next(), state.sleepers > 0 && ready.next().is_some())
            };
            let Some((id, stage, Some(mut job))) = first
                .map(|at| &mut state.slots[at])
                .map(|s| (s.id, s.stage, s.job.take()))
            else {
                state.sleepers += 1;
                state.producer_sleeps |= role == Role::Producer;
                state = self
                    .changed
                    .wait(state)
                    .unwrap_or_else(PoisonError::into_inner);
                state.sleepers -= 1;
                state.producer_sleeps &= role != Role::Producer;
                continue;
            };
            drop(state);
            if more {
                self.changed.notify_one();
            }
            let rest = (self.stages[stage].step)(&mut job);

            state = lock(&self.state);
            let Some(position) = state.slots.iter().position(|slot| slot.id == id) else {
                continue;
            };
            if let Some(rest) = rest {
                state.next_id += 1;
                let slot = Slot {
                    id: state.next_id,
                    stage: 0,
                    weight: 1,
                    job: Some(rest),
                };
                state.slots.insert(position + 1, slot);
            }
            if stage + 1 < self.stages.len() {
                (state.slots[position].stage, state.slots[position].job) = (stage + 1, Some(job));
                continue;
            }
            state.slots.remove(position);
            if state.sleepers > 0 && (state.producer_sleeps || state.fed && state.slots.is_empty())
            {
                self.changed.notify_all();
            } else if state.sleepers > 0 && self.ready(&state).next().is_some() {
                self.changed.notify_one();
            }
            // Freeing a job can unmap pages, which is too slow to do under the lock.
            drop(state);
            drop(job);
            state = lock(&self.state);
        }
        // Whatever this thread has made ready, or the stop, is now for the others to see.
        if self.stop.load(Ordering::Relaxed) {
            self.changed.notify_all();
        } else if state.sleepers > 0 && self.ready(&state).next().is_some() {
            self.changed.notify_one();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordered_stages_see_every_job_and_its_split_off_parts_in_order() {
        for threads in [1, 2, 3, 16] {
            let (mut middle, mut end) = (Vec::new(), Vec::new());
            let record = |seen: &mut Vec<u32>, job: &mut std::ops::Range<u32>| {
                seen.extend(job.clone());
                None
            };
            let stages = [
                Stage::parallel(|job: &mut std::ops::Range<u32>| {
                    let cut = job.start + 1 + job.start % 7;
                    (cut < job.end).then(|| cut..std::mem::replace(&mut job.end, cut))
                }),
                Stage::ordered(|job| record(&mut middle, job)),
                Stage::parallel(|_| {
                    std::thread::yield_now();
                    None
                }),
                Stage::ordered(|job| record(&mut end, job)),
            ];
            Workers::start(threads).run(&stages, &AtomicBool::new(false), |feed| {
                (0..500).for_each(|n| assert!(feed.push(20 * n..20 * n + 20, 1 + n as usize % 9)));
            });
            drop(stages);
            assert!(middle.into_iter().eq(0..10_000) && end.into_iter().eq(0..10_000));
        }
    }

    #[test]
    fn a_panic_in_a_stage_reaches_the_caller_and_leaves_no_thread_waiting() {
        let stages = [Stage::ordered(|job: &mut u32| {
            (*job == 50).then(|| panic!("job 50"))
        })];
        let run = || {
            Workers::start(4).run(&stages, &AtomicBool::new(false), |feed| {
                _ = (0..).all(|n| feed.push(n, 1))
            })
        };
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).is_err());
    }
}
