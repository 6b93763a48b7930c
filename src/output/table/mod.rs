//! Makes the table that an output gets: the input's own, less the dropped rows.
//!
//! A worker [assembles](assemble) each batch's share. If a later row could still add a column or change
//! a type, the shares are [kept waiting](waiting) until their columns have been [merged](merged).

mod assemble;
mod boards;
mod calendar;
mod categories;
mod computed;
mod input_columns;
mod merged;
mod rows;
mod selection;
mod shelf;
mod storable;
mod types;
mod unmoved;
mod waiting;

pub(super) use assemble::Assembly;
pub(super) use computed::unknown;
pub(super) use input_columns::{has_notes, own_columns};
pub(super) use merged::{Merged, is_missing};
pub(super) use rows::Rows;
pub(super) use selection::Selection;
pub(super) use shelf::Shelf;
pub(super) use unmoved::refuse_unmoved;
pub(super) use waiting::{Share, Waiting};
