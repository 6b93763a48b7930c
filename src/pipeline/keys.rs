//! What a batch carries from the stage that makes its keys to those that look them up.

use crate::copy_table::ShardedKeys;

/// The keys of a batch. Under [`Match::Solution`], an ambiguous puzzle with a solution has both kinds.
#[derive(Default)]
pub(super) struct Keys {
    pub(super) puzzles: ShardedKeys,
    pub(super) solutions: ShardedKeys,
}
