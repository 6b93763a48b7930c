//! What all tables share, whatever their format.
//!
//! A reader knows syntax only, and presents each row as a [`TableRow`] of text. One [`survey`] of
//! the first rows finds the [`Slot`]s, and gives them their [`Roles`]. The roles then make an entry
//! of each row, and account for whatever is left of it.

mod profile;
mod roles;
mod row;
mod slots;
mod survey;

pub(crate) use roles::Roles;
pub(crate) use row::{TableRow, Written};
pub(crate) use slots::{Part, Slot, cells_of_part};
pub(crate) use survey::survey;
