//! The handler for SIGBUS, which a read raises when a mapped file has been cut short.
//!
//! A fault in a watched mapping is mended with zeros. Any other SIGBUS has the effect that it would
//! have had without this handler, which stays installed.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::Once;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::{mem, ptr};

use libc::{SIG_DFL, SIG_IGN, SIGBUS, siginfo_t};

type PlainHandler = extern "C" fn(c_int);
type InfoHandler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

/// The values of `si_code` for a fault. A signal that a process sent has a lower one on Linux, and
/// a higher one on the BSDs.
const FAULT_CODES: Range<c_int> = 1..0x10000;

/// A signal handler can take no lock, so the mappings are listed in fixed slots. When all are
/// taken, a file is read instead.
static SLOTS: [GuardSlot; 1024] = [const { GuardSlot::free() }; _];

static PREVIOUS: Previous = Previous {
    info_handler: AtomicUsize::new(0),
    plain_handler: AtomicUsize::new(SIG_DFL),
    runs_once: AtomicBool::new(false),
};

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
        static INSTALL: Once = Once::new();
        INSTALL.call_once(install);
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

/// The action that SIGBUS would have without our handler. Each kind of handler has its own field,
/// so that no race can call one as the other.
struct Previous {
    /// An [`InfoHandler`], or zero.
    info_handler: AtomicUsize,
    /// A [`PlainHandler`], `SIG_DFL` or `SIG_IGN`. It applies if `info_handler` is zero.
    plain_handler: AtomicUsize,
    runs_once: AtomicBool,
}

impl Previous {
    fn set(&self, action: &libc::sigaction) {
        let handler = action.sa_sigaction;
        let is_function = handler != SIG_DFL && handler != SIG_IGN;
        let runs_once = is_function && action.sa_flags & libc::SA_RESETHAND != 0;
        self.runs_once.store(runs_once, SeqCst);
        if is_function && action.sa_flags & libc::SA_SIGINFO != 0 {
            self.info_handler.store(handler, SeqCst);
        } else {
            self.plain_handler.store(handler, SeqCst);
            self.info_handler.store(0, SeqCst);
        }
    }

    fn run(&self, is_fault: bool, info: *mut siginfo_t, context: *mut c_void) {
        let info_handler = self.info_handler.load(SeqCst);
        let plain_handler = self.plain_handler.load(SeqCst);
        if self.runs_once.load(SeqCst) {
            self.set(&default_action());
        }
        if info_handler != 0 {
            // SAFETY: the address was installed as a handler with SA_SIGINFO.
            let handler = unsafe { mem::transmute::<usize, InfoHandler>(info_handler) };
            handler(SIGBUS, info, context);
        } else if plain_handler != SIG_DFL && plain_handler != SIG_IGN {
            // SAFETY: the address was installed as a handler without SA_SIGINFO.
            let handler = unsafe { mem::transmute::<usize, PlainHandler>(plain_handler) };
            handler(SIGBUS);
        } else if plain_handler == SIG_DFL || is_fault {
            // A fault cannot be ignored: it would only repeat.
            end_process();
        }
    }
}

fn install() {
    PREVIOUS.set(&current_action());
    let mut action = default_action();
    action.sa_sigaction = on_bus_error as InfoHandler as usize;
    action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART;
    set_action(&action);
}

extern "C" fn on_bus_error(_signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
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
    let before = current_action();
    PREVIOUS.run(is_fault, info, context);
    // A handler that gives up installs another action and returns, as that of Rust's runtime does.
    // It means to replace itself, and not us.
    let after = current_action();
    if after.sa_sigaction != before.sa_sigaction {
        PREVIOUS.set(&after);
        set_action(&before);
    }
}

/// Dies of SIGBUS, as the default action does.
fn end_process() {
    set_action(&default_action());
    let mut signals = default_action().sa_mask;
    // SAFETY: the pointers are valid, and all four calls are async-signal-safe.
    unsafe {
        libc::sigemptyset(&mut signals);
        libc::sigaddset(&mut signals, SIGBUS);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &signals, ptr::null_mut());
        libc::raise(SIGBUS);
    }
}

fn default_action() -> libc::sigaction {
    // SAFETY: all zeros is a valid `sigaction`: SIG_DFL, with no flags and an empty mask.
    unsafe { mem::zeroed() }
}

fn current_action() -> libc::sigaction {
    let mut action = default_action();
    // SAFETY: the call only fills in `action`, and is async-signal-safe.
    unsafe { libc::sigaction(SIGBUS, ptr::null(), &mut action) };
    action
}

fn set_action(action: &libc::sigaction) {
    // SAFETY: each action passed here is the default, our own or one that was installed before, so
    // its flags fit its handler. The call is async-signal-safe.
    unsafe { libc::sigaction(SIGBUS, action, ptr::null_mut()) };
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

    fn set_handler(handler: usize, flags: c_int) {
        let mut action = default_action();
        action.sa_sigaction = handler;
        action.sa_flags = flags;
        set_action(&action);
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
        let counter = count_call as PlainHandler as usize;
        for step in steps.split_whitespace() {
            match step {
                "default" => set_handler(SIG_DFL, 0),
                "ignore" => set_handler(SIG_IGN, 0),
                "count" => set_handler(counter, 0),
                "count-once" => set_handler(counter, libc::SA_RESETHAND),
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
    fn a_signal_that_is_not_ours_leaves_the_handler_in_place() {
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
        for steps in [
            "cut fault",
            "default cut raise",
            "ignore cut fault",
            "count-once cut fault",
        ] {
            assert_eq!(run_child(steps).signal(), Some(SIGBUS), "{steps}");
        }
    }
}
