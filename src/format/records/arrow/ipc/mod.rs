//! Arrow IPC: a file such as Feather, or a stream.

mod file;
mod messages;
mod window;

pub(crate) use file::IpcFile;
