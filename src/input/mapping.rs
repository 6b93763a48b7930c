//! Memory-mapped files that survive being cut short.
//!
//! Reading a page that a truncation has removed raises SIGBUS. The handler here puts zeros in place
//! of the whole mapping and marks it, so the reading thread carries on, and the pipeline throws away
//! what it made of them.

use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

use memmap2::Mmap;

pub(crate) struct Mapping {
    // Fields drop in order: the address range is unregistered before it can be reused.
    watch: bus::Watch,
    map: Mmap,
    file: File,
}

impl Mapping {
    /// `None` if the file cannot be mapped, and must be read instead.
    pub(super) fn new(file: &File) -> Option<Arc<Self>> {
        // SAFETY: another process may change or cut the file. A cut is caught by `bus`. Changed
        // bytes give wrong findings, as they would if read, but no offset or length that unsafe
        // code relies on is read twice from the mapping.
        let map = unsafe { Mmap::map(file) }.ok()?;
        Some(Arc::new(Self {
            watch: bus::Watch::new(&map)?,
            map,
            file: file.try_clone().ok()?,
        }))
    }

    /// Whether a read has hit a missing page.
    pub(crate) fn has_faulted(&self) -> bool {
        self.watch.has_faulted()
    }

    /// Also notices a cut that raised no signal, because it left the last page in place.
    pub(crate) fn has_shrunk(&self) -> bool {
        self.has_faulted()
            || self
                .file
                .metadata()
                .is_ok_and(|now| now.len() < self.map.len() as u64)
    }
}

/// A claim on part of a mapping. Touched pages count as the process's memory, so dropping the claim
/// gives them back. The rest of the mapping can be read through it too.
pub(crate) struct Window {
    pub(super) mapping: Arc<Mapping>,
    pub(super) range: Range<usize>,
}

impl Window {
    pub(super) fn all(&self) -> &[u8] {
        &self.mapping.map
    }
}

#[cfg(unix)]
impl Drop for Window {
    fn drop(&mut self) {
        let (advice, range) = (memmap2::UncheckedAdvice::DontNeed, &self.range);
        if !range.is_empty() {
            // SAFETY: the mapping is shared and read-only, so a later read finds the same bytes.
            let _ = unsafe {
                self.mapping
                    .map
                    .unchecked_advise_range(advice, range.start, range.len())
            };
        }
    }
}

#[cfg(unix)]
mod bus {
    use std::sync::OnceLock;
    use std::sync::atomic::Ordering::SeqCst;
    use std::sync::atomic::{AtomicBool, AtomicUsize};

    struct Slot {
        start: AtomicUsize,
        length: AtomicUsize,
        faulted: AtomicBool,
    }

    /// A signal handler can take no lock, so the mappings are listed in fixed slots. When all are
    /// taken, a file is read instead.
    static SLOTS: [Slot; 1024] = [const {
        Slot {
            start: AtomicUsize::new(0),
            length: AtomicUsize::new(0),
            faulted: AtomicBool::new(false),
        }
    }; _];
    static PREVIOUS: OnceLock<libc::sigaction> = OnceLock::new();

    pub(super) struct Watch(&'static Slot);

    impl Watch {
        pub(super) fn new(map: &[u8]) -> Option<Self> {
            PREVIOUS.get_or_init(|| {
                // SAFETY: all zeros is a valid `sigaction`, and the handler has the SA_SIGINFO signature.
                unsafe {
                    let (mut action, mut previous): (libc::sigaction, _) = std::mem::zeroed();
                    action.sa_sigaction = on_bus_error as *const () as usize;
                    action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
                    libc::sigaction(libc::SIGBUS, &action, &mut previous);
                    previous
                }
            });
            let claim = |slot: &&Slot| {
                slot.start
                    .compare_exchange(0, map.as_ptr() as usize, SeqCst, SeqCst)
                    .is_ok()
            };
            let slot = SLOTS.iter().find(claim)?;
            slot.faulted.store(false, SeqCst);
            slot.length.store(map.len(), SeqCst);
            Some(Self(slot))
        }

        pub(super) fn has_faulted(&self) -> bool {
            self.0.faulted.load(SeqCst)
        }
    }

    impl Drop for Watch {
        fn drop(&mut self) {
            self.0.length.store(0, SeqCst);
            self.0.start.store(0, SeqCst);
        }
    }

    extern "C" fn on_bus_error(
        signal: libc::c_int,
        info: *mut libc::siginfo_t,
        _: *mut libc::c_void,
    ) {
        // SAFETY: the kernel passes a valid `siginfo_t`.
        let address = unsafe { (*info).si_addr() } as usize;
        for slot in &SLOTS {
            let (start, length) = (slot.start.load(SeqCst), slot.length.load(SeqCst));
            if address.wrapping_sub(start) < length && slot.start.load(SeqCst) == start {
                slot.faulted.store(true, SeqCst);
                let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED;
                // SAFETY: the range is one of our mappings, kept alive by the thread that faulted in it.
                if unsafe { libc::mmap(start as *mut _, length, libc::PROT_READ, flags, -1, 0) }
                    != libc::MAP_FAILED
                {
                    return;
                }
            }
        }
        // Not ours: the fault repeats, under the handler that was there before.
        // SAFETY: that action was installed for this signal, and both calls are async-signal-safe.
        unsafe {
            match PREVIOUS.get() {
                Some(previous) => _ = libc::sigaction(signal, previous, std::ptr::null_mut()),
                None => _ = libc::signal(signal, libc::SIG_DFL),
            }
        }
    }
}

/// Windows refuses to cut a mapped file.
#[cfg(not(unix))]
mod bus {
    pub(super) struct Watch;

    impl Watch {
        pub(super) fn new(_: &[u8]) -> Option<Self> {
            Some(Self)
        }

        pub(super) fn has_faulted(&self) -> bool {
            false
        }
    }
}
