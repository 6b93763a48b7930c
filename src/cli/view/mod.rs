//! Everything that is drawn or worded for people. Scripts rely on none of it.

pub mod board;
pub mod charts;
pub mod entry;
pub mod findings;
pub mod groups;
pub mod next_steps;
pub mod progress;
pub mod summary;
pub mod terminal;
