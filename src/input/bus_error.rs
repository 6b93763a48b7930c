//! The handler for SIGBUS, which a read raises when a mapped file has been cut short.
//!
//! A fault in a watched mapping is mended with zeros. Any other SIGBUS puts the earlier action back
//! and goes to that, and the next mapping installs this handler again.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::{mem, ptr};

use libc::{SIGBUS, siginfo_t};

/// The values of `si_code` for a fault. A signal that a process sent has a lower one on Linux, and
/// a higher one on the BSDs.
const FAULT_CODES: Range<c_int> = 1..0x10000;

/// A signal handler can take no lock, so the mappings are listed in fixed slots. When all are
/// taken, a file is read instead.
static SLOTS: [GuardSlot; 1024] = [const { GuardSlot::free() }; _];

/// The action that SIGBUS had before the first mapping.
static EARLIER: OnceLock<libc::sigaction> = OnceLock::new();
static IS_INSTALLED: AtomicBool = AtomicBool::new(false);

struct GuardSlot {
    /// Zero if the slot is free.
    start: AtomicUsize,
    length: AtomicUsize,
    has_faulted: AtomicBool,
}

impl GuardSlot {
    const fn free() -> Self {
        Self {
            start: AtomicUsize::new(0),
            length: AtomicUsize::new(0),
            has_faulted: AtomicBool::new(false),
        }
    }

    fn claim(&self, map: &[u8]) -> bool {
        let start = map.as_ptr() as usize;
        if self
            .start
            .compare_exchange(0, start, SeqCst, SeqCst)
            .is_err()
        {
            return false;
        }
        self.has_faulted.store(false, SeqCst);
        self.length.store(map.len(), SeqCst);
        true
    }

    /// Puts zeros in place of this mapping, if the fault at `address` was in it.
    fn mend(&self, address: usize) -> bool {
        let start = self.start.load(SeqCst);
        let length = self.length.load(SeqCst);
        // Another thread may have given the slot to another mapping between those two loads.
        if address.wrapping_sub(start) >= length || self.start.load(SeqCst) != start {
            return false;
        }
        self.has_faulted.store(true, SeqCst);
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED;
        // SAFETY: the range is one of our mappings, kept alive by the thread that faulted in it.
        let zeros = unsafe { libc::mmap(start as *mut _, length, libc::PROT_READ, flags, -1, 0) };
        zeros != libc::MAP_FAILED
    }
}

/// Guards one mapping for as long as it lives.
pub(super) struct Watch(&'static GuardSlot);

impl Watch {
    /// `None` if too many mappings are watched already.
    pub(super) fn new(map: &[u8]) -> Option<Self> {
        if !IS_INSTALLED.load(SeqCst) {
            install();
        }
        SLOTS.iter().find(|slot| slot.claim(map)).map(Self)
    }

    pub(super) fn has_faulted(&self) -> bool {
        self.0.has_faulted.load(SeqCst)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.0.length.store(0, SeqCst);
        self.0.start.store(0, SeqCst);
    }
}

fn install() {
    // SAFETY: all zeros is a valid `sigaction`, with no flags and an empty mask.
    let mut action: libc::sigaction = unsafe { mem::zeroed() };
    EARLIER.get_or_init(|| {
        let mut earlier = action;
        // SAFETY: the call only fills in `earlier`.
        unsafe { libc::sigaction(SIGBUS, ptr::null(), &mut earlier) };
        earlier
    });
    action.sa_sigaction = on_bus_error as extern "C" fn(_, _, _) as usize;
    action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART;
    // SAFETY: the flags fit the handler.
    unsafe { libc::sigaction(SIGBUS, &action, ptr::null_mut()) };
    IS_INSTALLED.store(true, SeqCst);
}

extern "C" fn on_bus_error(_signal: c_int, info: *mut siginfo_t, _context: *mut c_void) {
    // SAFETY: a handler with SA_SIGINFO is passed a valid `siginfo_t`.
    let details = unsafe { &*info };
    let is_fault = FAULT_CODES.contains(&details.si_code);
    if is_fault {
        // SAFETY: the details of a fault include its address.
        let address = unsafe { details.si_addr() } as usize;
        if SLOTS.iter().any(|slot| slot.mend(address)) {
            return;
        }
    }
    let Some(earlier) = EARLIER.get() else {
        return;
    };
    IS_INSTALLED.store(false, SeqCst);
    // SAFETY: that action was installed before, and both calls are async-signal-safe.
    unsafe {
        libc::sigaction(SIGBUS, earlier, ptr::null_mut());
        // A fault repeats by itself.
        if !is_fault {
            libc::raise(SIGBUS);
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, ExitStatus};

    use super::*;
    use crate::input::{Backing, Mapping};

    /// Handlers belong to a process, so each case runs in a child, which this variable tells which.
    const CASE_VARIABLE: &str = "SUDOKU_SIEVE_TEST_SIGBUS";
    const LENGTH: u64 = 1 << 20;

    static CALLS: AtomicUsize = AtomicUsize::new(0);

    extern "C" fn count_call(_: c_int) {
        CALLS.fetch_add(1, SeqCst);
    }

    fn set_handler(handler: usize) {
        // SAFETY: the handler is the default, none, or one that only counts.
        unsafe { libc::signal(SIGBUS, handler) };
    }

    fn raise() {
        // SAFETY: raising a signal has no preconditions.
        unsafe { libc::raise(SIGBUS) };
    }

    fn survive_a_cut() {
        let file = tempfile::tempfile().unwrap();
        file.set_len(LENGTH).unwrap();
        let mapping = Mapping::new(&file, LENGTH).unwrap();
        file.set_len(0).unwrap();
        assert_eq!(std::hint::black_box(Backing::mapped(mapping.clone())[0]), 0);
        assert!(mapping.has_faulted());
    }

    fn fault_elsewhere() {
        let file = tempfile::tempfile().unwrap();
        // SAFETY: the read below is meant to end this process.
        let map = unsafe { memmap2::MmapOptions::new().len(1).map(&file) }.unwrap();
        std::hint::black_box(map[0]);
    }

    #[test]
    #[ignore = "runs as a child of the other tests"]
    fn child() {
        let steps = std::env::var(CASE_VARIABLE).unwrap_or_default();
        let counter = count_call as extern "C" fn(_) as usize;
        for step in steps.split_whitespace() {
            match step {
                "default" => set_handler(libc::SIG_DFL),
                "ignore" => set_handler(libc::SIG_IGN),
                "count" => set_handler(counter),
                "counted-two" => assert_eq!(CALLS.load(SeqCst), 2),
                "cut" => survive_a_cut(),
                "raise" => raise(),
                "fault" => fault_elsewhere(),
                _ => panic!("unknown step {step}"),
            }
        }
    }

    fn run_child(steps: &str) -> ExitStatus {
        let folder = tempfile::tempdir().unwrap();
        let output = Command::new(std::env::current_exe().unwrap())
            .args(["--ignored", "bus_error::tests::child"])
            .env(CASE_VARIABLE, steps)
            .current_dir(&folder)
            .output();
        output.unwrap().status
    }

    #[test]
    fn a_signal_that_is_not_ours_goes_to_the_earlier_action() {
        for steps in [
            "cut raise cut",
            "ignore cut raise raise cut",
            "count cut raise cut raise cut counted-two",
        ] {
            assert!(run_child(steps).success(), "{steps}");
        }
    }

    #[test]
    fn a_signal_that_would_have_ended_the_process_still_does() {
        for steps in ["cut fault", "default cut raise", "ignore cut fault"] {
            assert_eq!(run_child(steps).signal(), Some(SIGBUS), "{steps}");
        }
    }
}
