//! An input that outlives the call that named it, and can be read again.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Input, Origin};
use crate::error::{InputError, ReadError};

pub(crate) struct KeptInput {
    name: String,
    origin: KeptOrigin,
    /// Whether it is a stream that has been handed out, and would now give only what is left of it.
    is_spent: AtomicBool,
}

enum KeptOrigin {
    Path(PathBuf),
    Bytes(Vec<u8>),
    /// Standard input.
    File(File),
}

impl KeptOrigin {
    fn is_stream(&self) -> bool {
        match self {
            Self::Path(path) => path
                .metadata()
                .is_ok_and(|found| !found.is_file() && !found.is_dir()),
            Self::Bytes(_) => false,
            Self::File(_) => true,
        }
    }
}

impl KeptInput {
    pub(crate) fn new(Input { name, origin }: Input<'_>) -> Result<Self, InputError> {
        let origin = match origin {
            Origin::Path(path) => KeptOrigin::Path(path),
            Origin::File(file) => KeptOrigin::File(file),
            Origin::Slice(bytes) => KeptOrigin::Bytes(bytes.to_vec()),
            Origin::Reader(mut reader) => {
                let mut bytes = Vec::new();
                let result = reader.read_to_end(&mut bytes);
                result.map_err(|error| InputError::new(&name, &error.into()))?;
                KeptOrigin::Bytes(bytes)
            }
        };
        Ok(Self {
            name,
            origin,
            is_spent: AtomicBool::new(false),
        })
    }

    pub(crate) fn input(&self) -> Result<Input<'_>, InputError> {
        let name = self.name.clone();
        if self
            .is_spent
            .fetch_or(self.origin.is_stream(), Ordering::Relaxed)
        {
            let cause = ReadError::Settings("a stream can be read only once".into());
            return Err(InputError::new(&name, &cause));
        }
        let origin = match &self.origin {
            KeptOrigin::Path(path) => Origin::Path(path.clone()),
            KeptOrigin::Bytes(bytes) => Origin::Slice(bytes),
            KeptOrigin::File(file) => {
                let file = file.try_clone();
                Origin::File(file.map_err(|error| InputError::new(&name, &error.into()))?)
            }
        };
        Ok(Input { name, origin })
    }
}
