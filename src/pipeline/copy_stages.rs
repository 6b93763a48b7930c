//! The stages that find copies.

use std::sync::Arc;

use super::copies::{self, Keying, Seen};
use super::plan::Plan;
use super::settings::Match;
use super::work::{Halt, Work};
use crate::copy_table::SharedTable;
use crate::format::ReadFor;
use crate::pool::Stage;

/// Adds the stages that find copies, and returns how their keys are to be made.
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
    let table = Arc::new(SharedTable::new(shards));
    let same_table = table.clone();
    stages.push(Stage::parallel(move |work: &mut Work<'a, R>| {
        for batch in work.job.batches() {
            if let Err(error) = keying.blame_copies(&table, batch) {
                halt.end(Some(error));
            }
        }
        None
    }));
    // Past this, all earlier jobs are in the table.
    stages.push(Stage::ordered(|_| None));
    stages.push(Stage::parallel(move |work: &mut Work<'a, R>| {
        for batch in work.job.batches() {
            keying.blame_missed_copies(&same_table, batch);
        }
        None
    }));
    keying
}
