//! The earlier entries that the copies in one batch match. A dataset may be mostly copies, so one
//! costs no allocation of its own.

use std::num::NonZeroU64;
use std::sync::Arc;

use crate::place::PlaceRef;

#[derive(Debug, Default)]
pub(crate) struct Originals {
    files: Vec<Arc<str>>,
    places: Vec<StoredPlace>,
}

#[derive(Debug)]
struct StoredPlace {
    /// Its index in `files`.
    file: usize,
    line: Option<NonZeroU64>,
    entry: u64,
}

impl Originals {
    /// Returns the number by which [`Self::get`] finds it.
    #[inline]
    pub(super) fn add(&mut self, place: PlaceRef<'_>) -> usize {
        if !self
            .files
            .last()
            .is_some_and(|last| Arc::ptr_eq(last, place.file))
        {
            self.files.push(place.file.clone());
        }
        self.places.push(StoredPlace {
            file: self.files.len() - 1,
            line: place.line.and_then(NonZeroU64::new),
            entry: place.entry,
        });
        self.places.len() - 1
    }

    #[inline]
    pub(crate) fn get(&self, number: usize) -> PlaceRef<'_> {
        let place = &self.places[number];
        PlaceRef {
            file: &self.files[place.file],
            line: place.line.map(NonZeroU64::get),
            entry: place.entry,
        }
    }
}
