//! The order in which jobs pass the stages.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::Stage;

/// The weight of the parts that each helper may have put ahead of their jobs.
const PARTS_PER_HELPER: usize = 20;

/// The jobs in flight, and which of them may run.
pub(super) struct Jobs<J> {
    /// In order.
    slots: VecDeque<JobSlot<J>>,
    /// For each ordered stage, the index in `slots` of the next job to pass it.
    next_to_pass: Vec<Option<usize>>,
    /// The origins of the jobs that are ready for the first stage.
    fresh: BinaryHeap<Reverse<u64>>,
    /// The origins of the jobs that are ready for a later one.
    waiting: BinaryHeap<Reverse<u64>>,
    next_id: u64,
    /// The jobs that have begun their first stage, and the weight of all. Parts are not counted.
    begun: usize,
    weight: usize,
    weight_of_parts: usize,
    /// The weight allowed in flight.
    capacity: usize,
    threads: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct JobId {
    /// The number of the pushed job that this is, or has come from. Slots are sorted by it.
    pub(super) origin: u64,
    number: u64,
}

struct JobSlot<J> {
    id: JobId,
    /// Whether a later job has put it ahead of itself.
    is_part: bool,
    stage: usize,
    /// Jobs hold memory in proportion to this.
    weight: usize,
    is_ready: bool,
    /// `None` while a worker has it.
    job: Option<J>,
}

/// A job that a worker has taken for one stage.
pub(super) struct Turn<J> {
    pub(super) id: JobId,
    pub(super) stage: usize,
    pub(super) job: J,
}

impl<J> Jobs<J> {
    pub(super) fn new(stages: &[Stage<'_, J>], threads: usize) -> Self {
        // A job may be in, or waiting for, each ordered stage after the first.
        let queues = stages.iter().filter(|stage| stage.ordered).count().max(2) - 1;
        Self {
            slots: VecDeque::new(),
            next_to_pass: stages.iter().map(|s| s.ordered.then_some(0)).collect(),
            fresh: BinaryHeap::new(),
            waiting: BinaryHeap::new(),
            next_id: 0,
            begun: 0,
            weight: 0,
            weight_of_parts: 0,
            capacity: if threads == 1 {
                1
            } else {
                2 * (threads + queues)
            },
            threads,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    pub(super) fn has_room(&self) -> bool {
        self.weight < self.capacity
    }

    /// A job near the front always has room, so that later ones cannot starve it.
    pub(super) fn has_room_ahead(&self, job: JobId) -> bool {
        self.weight_of_parts < PARTS_PER_HELPER * (self.threads - 1)
            || self.index_of(job) < self.capacity
    }

    /// Whether all the jobs before this one have its origin.
    pub(super) fn is_first(&self, job: JobId) -> bool {
        self.slots[0].id.origin == job.origin
    }

    pub(super) fn push(&mut self, job: J, weight: usize) {
        self.insert(self.slots.len(), self.next_id, false, job, weight);
    }

    pub(super) fn push_ahead(&mut self, job: JobId, part: J, weight: usize) {
        self.insert(self.index_of(job), job.origin, true, part, weight);
    }

    fn insert(&mut self, index: usize, origin: u64, is_part: bool, job: J, weight: usize) {
        let slot = JobSlot {
            id: JobId {
                origin,
                number: self.next_id,
            },
            is_part,
            stage: 0,
            weight,
            is_ready: false,
            job: Some(job),
        };
        self.next_id += 1;
        match is_part {
            true => self.weight_of_parts += weight,
            false => self.weight += weight,
        }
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
                0 => self.fresh.push(Reverse(slot.id.origin)),
                _ => self.waiting.push(Reverse(slot.id.origin)),
            }
        }
    }

    /// The index of the first slot of this origin that passes `test`.
    fn find(&self, origin: u64, test: impl Fn(&JobSlot<J>) -> bool) -> Option<usize> {
        let first = self.slots.partition_point(|slot| slot.id.origin < origin);
        Some(first + self.slots.range(first..).position(test)?)
    }

    fn index_of(&self, job: JobId) -> usize {
        let found = self.find(job.origin, |slot| slot.id == job);
        found.expect("a job keeps its slot while it runs")
    }

    /// The index of the earliest fresh job, if it may begin.
    fn next_fresh(&self) -> Option<usize> {
        let &Reverse(origin) = self.fresh.peek()?;
        let index = self.find(origin, |slot| slot.is_ready && slot.stage == 0)?;
        // Split-off jobs can outnumber the capacity, and only the foremost may then begin.
        let has_room = self.begun < self.capacity || index < self.threads;
        (has_room || self.slots[index].is_part).then_some(index)
    }

    /// Counts every fresh job if the earliest may begin.
    pub(super) fn ready_count(&self) -> usize {
        self.waiting.len() + self.next_fresh().map_or(0, |_| self.fresh.len())
    }

    /// Takes the earliest job that is ready for a later stage.
    pub(super) fn take_begun(&mut self) -> Option<Turn<J>> {
        let Reverse(origin) = self.waiting.pop()?;
        self.take(self.find(origin, |slot| slot.is_ready && slot.stage > 0)?)
    }

    /// Begins the earliest job, unless it comes after `limit`.
    pub(super) fn take_fresh(&mut self, limit: Option<JobId>) -> Option<Turn<J>> {
        let index = self.next_fresh()?;
        if limit.is_some_and(|job| self.index_of(job) < index) {
            return None;
        }
        self.fresh.pop();
        self.begun += usize::from(!self.slots[index].is_part);
        self.take(index)
    }

    fn take(&mut self, index: usize) -> Option<Turn<J>> {
        let slot = &mut self.slots[index];
        slot.is_ready = false;
        Some(Turn {
            id: slot.id,
            stage: slot.stage,
            job: slot.job.take()?,
        })
    }

    /// Moves a job on to its next stage, or returns it if there is none. `rest` was split from it.
    pub(super) fn put_back(&mut self, turn: Turn<J>, rest: Option<J>) -> Option<J> {
        let index = self.index_of(turn.id);
        if let Some(rest) = rest {
            let may_split = self.next_to_pass[..turn.stage].iter().all(Option::is_none);
            assert!(may_split, "a job was split after an ordered stage");
            self.insert(index + 1, turn.id.origin, false, rest, 1);
        }
        if let Some(next) = &mut self.next_to_pass[turn.stage] {
            *next += 1;
            self.queue_if_ready(index + 1);
        }
        if turn.stage + 1 == self.next_to_pass.len() {
            self.remove(index);
            return Some(turn.job);
        }
        self.slots[index].stage += 1;
        self.slots[index].job = Some(turn.job);
        self.queue_if_ready(index);
        None
    }

    /// The job at `index` has passed every ordered stage.
    fn remove(&mut self, index: usize) {
        match self.slots.remove(index) {
            Some(slot) if slot.is_part => self.weight_of_parts -= slot.weight,
            Some(slot) => {
                self.weight -= slot.weight;
                self.begun -= 1;
            }
            None => {}
        }
        for next in self.next_to_pass.iter_mut().flatten() {
            *next -= 1;
        }
    }
}
