//! The order in which jobs pass the stages.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::Stage;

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
    /// The jobs that have begun their first stage.
    begun: usize,
    weight: usize,
    /// The weight allowed in flight.
    capacity: usize,
    threads: usize,
}

struct JobSlot<J> {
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
pub(super) struct Turn<J> {
    id: u64,
    origin: u64,
    pub(super) stage: usize,
    pub(super) job: J,
}

impl<J> Jobs<J> {
    pub(super) fn new(stages: &[Stage<'_, J>], threads: usize) -> Self {
        // While the feeder runs an errand, the other workers need jobs enough to come to the next one.
        let has_errands = stages.last().is_some_and(|last| !last.ordered);
        let spare = if has_errands { 10 } else { 2 };
        Self {
            slots: VecDeque::new(),
            next_to_pass: stages.iter().map(|s| s.ordered.then_some(0)).collect(),
            fresh: BinaryHeap::new(),
            waiting: BinaryHeap::new(),
            next_id: 0,
            begun: 0,
            weight: 0,
            capacity: if threads == 1 { 1 } else { 2 * threads + spare },
            threads,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    pub(super) fn has_room(&self) -> bool {
        self.weight < self.capacity
    }

    pub(super) fn push(&mut self, job: J, weight: usize) {
        self.insert(self.slots.len(), self.next_id, job, weight);
    }

    fn insert(&mut self, index: usize, origin: u64, job: J, weight: usize) {
        let slot = JobSlot {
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
    fn find(&self, origin: u64, test: impl Fn(&JobSlot<J>) -> bool) -> Option<usize> {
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
    pub(super) fn ready_count(&self) -> usize {
        self.waiting.len() + self.next_fresh().map_or(0, |_| self.fresh.len())
    }

    /// Takes the earliest ready job that has begun, or else begins one.
    pub(super) fn take(&mut self) -> Option<Turn<J>> {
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
    pub(super) fn put_back(&mut self, turn: Turn<J>, rest: Option<J>) -> Option<J> {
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
        self.weight -= self.slots.remove(index).map_or(0, |slot| slot.weight);
        self.begun -= 1;
        for next in self.next_to_pass.iter_mut().flatten() {
            *next -= 1;
        }
    }
}
