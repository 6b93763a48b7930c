//! The stages that find copies.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::copies::{self, Keying, Seen};
use super::plan::Plan;
use super::settings::Match;
use super::work::{Halt, Work};
use crate::copy_table::SHARDS;
use crate::format::ReadFor;
use crate::pool::{Stage, lock};

/// Adds the ordered stages that find copies, and returns how their keys are to be made.
pub(super) fn add<'s, 'a, R>(
    seen: &'s mut Seen,
    plan: &Plan,
    halt: &'s Halt,
    stages: &mut Vec<Stage<'s, Work<'a, R>>>,
) -> &'s Keying {
    let Seen {
        keying,
        shards,
        boards,
    } = seen;
    let keying = &*keying;
    if !plan.read.sizes.is_classic() {
        stages.push(Stage::ordered(|work: &mut Work<'a, R>| {
            for batch in work.job.batches() {
                copies::blame_copied_boards(boards, batch);
            }
            None
        }));
    }
    // A reference needs every key, and nobody hears of its copies.
    if plan.duplicates == Some(Match::Solution) && plan.read.read_for != ReadFor::Reference {
        stages.push(Stage::ordered(move |work: &mut Work<'a, R>| {
            for batch in work.job.batches() {
                if let Err(error) = keying.blame_copies_by_solution(shards, batch) {
                    halt.end(Some(error));
                }
            }
            None
        }));
        return keying;
    }
    let shards = Arc::new(
        shards
            .each_mut()
            .map(|shard| (Mutex::new(shard), AtomicBool::new(false))),
    );
    // All shards fill up at once. In their own stages they would grow one after another, since each
    // holds up every later job.
    let all = shards.clone();
    stages.push(Stage::parallel(move |_: &mut Work<'a, R>| {
        for (shard, is_crowded) in all.iter() {
            if is_crowded.load(Ordering::Relaxed)
                && is_crowded.swap(false, Ordering::Relaxed)
                && let Err(error) = lock(shard).grow()
            {
                halt.end(Some(error));
            }
        }
        None
    }));
    // Shards share a stage, since each stage costs a turn at the pool's lock.
    let per_stage = SHARDS.div_ceil(plan.threads + 1);
    for first in (0..SHARDS).step_by(per_stage) {
        let shards = shards.clone();
        stages.push(Stage::ordered(move |work: &mut Work<'a, R>| {
            for (number, (shard, is_crowded)) in
                shards.iter().enumerate().skip(first).take(per_stage)
            {
                let mut shard = lock(shard);
                for batch in work.job.batches() {
                    if let Err(error) = keying.blame_copies(&mut shard, number, batch) {
                        halt.end(Some(error));
                    }
                }
                if shard.is_crowded() {
                    is_crowded.store(true, Ordering::Relaxed);
                }
            }
            None
        }));
    }
    keying
}
