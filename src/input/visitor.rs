//! What a [`Walk`](super::Walk) hands on, and to whom.

use std::io::Read;

use super::{Backing, Name, Store, Unopened};
use crate::error::ReadError;
use crate::warning::Warning;

/// Text up to this size is read at once, whatever it comes from.
pub(crate) const SMALL: usize = 16 << 10;

/// A format that is not text, and is read out of order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Parquet,
    /// An Arrow IPC file or stream. Feather version 2 is the former.
    Arrow,
    Npy,
    /// A zip archive whose members are all `.npy` files.
    Npz,
    /// xlsx, xlsm, xlsb, xls or ods.
    Workbook,
}

/// One file, out of its containers.
pub(crate) enum Content<'a, 'r> {
    /// All of a text file of at most [`SMALL`] bytes.
    Small(Vec<u8>),
    /// All of a larger text file, borrowed or mapped.
    Whole(Backing<'a>),
    Stream(&'r mut dyn Read),
    /// The last part is the one sheet or array that is wanted of it.
    Binary(Binary, Store, Option<&'r str>),
}

/// The state in which a file's stream was left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    /// It is at its end, or could be read to its end.
    Intact,
    /// It can be read no further, and the reason has been reported.
    Broken,
}

/// Is told of the files that a [`Walk`](super::Walk) finds, in order.
pub(crate) trait Visitor<'a> {
    /// Keeps a file for a later [`Walk::open`](super::Walk::open), or else hands it back to be read now.
    fn defer(&mut self, file: Unopened) -> Option<Unopened>;

    /// Reads one file, and records its own errors. If the file is mapped, the visitor must also
    /// check that its size stays the same, because it may be in use after this returns.
    fn file(&mut self, name: &Name, content: Content<'a, '_>) -> Ending;

    /// A file cannot be read. This may follow [`Visitor::file`], as when a checksum is wrong.
    fn error(&mut self, name: &Name, error: ReadError);

    fn warning(&mut self, warning: Warning);

    /// Everything under a name that the user gave has been visited.
    fn end_of_input(&mut self, name: &Name);

    /// Whether the run has ended. The walk then returns, and tells nothing more.
    fn has_stopped(&self) -> bool;
}
