//! An input that outlives the call that named it, and can be read again.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use super::{Input, Origin};
use crate::error::InputError;

pub(crate) struct KeptInput {
    name: String,
    origin: KeptOrigin,
}

enum KeptOrigin {
    Path(PathBuf),
    Bytes(Vec<u8>),
    /// Standard input. Like a path that names a pipe, it may be empty the second time.
    File(File),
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
        Ok(Self { name, origin })
    }

    pub(crate) fn input(&self) -> Result<Input<'_>, InputError> {
        let name = self.name.clone();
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
