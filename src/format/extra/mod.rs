//! The net under every reader: whatever no entry has taken is searched for boards.
//!
//! So a reader that misjudges a file can cost a clear message, but cannot let a broken board pass in silence.
//! One [`BoardSearch`] finds the boards, and [`ExtraBoards`] keeps their account.

mod account;
mod leftovers;
mod search;

pub(crate) use account::{Context, ExtraBoard, ExtraBoards};
pub(super) use leftovers::Leftovers;
pub(crate) use search::{BoardSearch, FoundBoard};
