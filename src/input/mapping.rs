//! Memory-mapped files that survive being cut short.
//!
//! Reading a page that a truncation has removed raises SIGBUS. The handler in `bus_error` puts
//! zeros in place of the whole mapping and marks it, so the reading thread carries on, and the
//! pipeline throws away what it made of them. Windows refuses to cut a mapped file.

use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

use memmap2::{Mmap, MmapOptions};

#[cfg(unix)]
use super::bus_error::Watch;

/// Below this size, reading a file is as fast as mapping it, and does not interrupt the other cores.
pub(super) const WORTH_MAPPING: u64 = 1 << 20;

pub(crate) struct Mapping {
    // Fields drop in order: the address range is unregistered before it can be reused.
    #[cfg(unix)]
    watch: Watch,
    map: Mmap,
    file: File,
}

impl Mapping {
    /// Maps a file that had `length` bytes when it was opened. `None` if it is better read, or
    /// cannot be mapped.
    pub(super) fn new(file: &File, length: u64) -> Option<Arc<Self>> {
        if length < WORTH_MAPPING {
            return None;
        }
        let length = usize::try_from(length).ok()?;
        // SAFETY: another process may change or cut the file. A cut is caught by the watch. Changed
        // bytes give wrong findings, as they would if read, but no offset or length that unsafe
        // code relies on is read twice from the mapping.
        let map = unsafe { MmapOptions::new().len(length).map(file) }.ok()?;
        let file = file.try_clone().ok()?;
        Some(Arc::new(Self {
            #[cfg(unix)]
            watch: Watch::new(&map)?,
            map,
            file,
        }))
    }

    /// Whether a read has hit a missing page.
    pub(crate) fn has_faulted(&self) -> bool {
        #[cfg(unix)]
        return self.watch.has_faulted();
        #[cfg(not(unix))]
        false
    }

    /// Also notices a cut that raised no signal, because it left the last page in place.
    pub(crate) fn has_shrunk(&self) -> bool {
        self.has_faulted() || self.file_length().is_some_and(|now| now < self.length())
    }

    /// Whether the file now has bytes beyond the mapping, which are not read.
    pub(crate) fn has_grown(&self) -> bool {
        self.file_length().is_some_and(|now| now > self.length())
    }

    fn length(&self) -> u64 {
        self.map.len() as u64
    }

    fn file_length(&self) -> Option<u64> {
        Some(self.file.metadata().ok()?.len())
    }
}

/// A claim on part of a mapping. Touched pages count as the process's memory, so dropping the claim
/// gives them back. The rest of the mapping can be read through it too.
pub(crate) struct Window {
    pub(super) mapping: Arc<Mapping>,
    pub(super) range: Range<usize>,
}

impl Window {
    #[cfg(feature = "npy")]
    pub(crate) fn new(mapping: Arc<Mapping>, range: Range<usize>) -> Self {
        Self { mapping, range }
    }

    pub(crate) fn all(&self) -> &[u8] {
        &self.mapping.map
    }

    /// Maps the pages of any part of the file now. A prefetch of a page that is not yet mapped
    /// does nothing.
    pub(crate) fn load(&self, range: Range<usize>) {
        /// Linux maps this much for each fault.
        const FAULT_AROUND: usize = 64 << 10;
        let touched = self.all()[range].iter().step_by(FAULT_AROUND);
        std::hint::black_box(touched.fold(0, |any, byte| any | byte));
    }
}

#[cfg(unix)]
impl Drop for Window {
    fn drop(&mut self) {
        if self.range.is_empty() {
            return;
        }
        let map = &self.mapping.map;
        let advice = memmap2::UncheckedAdvice::DontNeed;
        // SAFETY: the mapping is shared and read-only, so a later read finds the same bytes.
        let _ = unsafe { map.unchecked_advise_range(advice, self.range.start, self.range.len()) };
    }
}
