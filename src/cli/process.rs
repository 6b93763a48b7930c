//! How the process ends: exit codes, panics, signals and running out of memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::ErrorKind;
use std::process::ExitCode;
use std::sync::Mutex;

use super::terminal;

/// How a command went. Trouble outranks invalid entries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Done = 0,
    Invalid = 1,
    Trouble = 2,
}

pub fn run(command: fn() -> anyhow::Result<Outcome>) -> ExitCode {
    // The library catches the Parquet reader's panics and reports a corrupt file, so a panic is
    // printed only if it gets this far.
    static PANIC: Mutex<String> = Mutex::new(String::new());
    std::panic::set_hook(Box::new(|info| {
        _ = PANIC.lock().map(|mut last| *last = info.to_string())
    }));
    system::prepare();
    let outcome = match std::panic::catch_unwind(command) {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(error)) => {
            if !error.chain().any(is_closed_pipe) {
                terminal::error(&format!("{error:#}"));
            }
            Outcome::Trouble
        }
        Err(_) => {
            terminal::error(&format!(
                "this is a bug: {}",
                PANIC.lock().map(|last| last.clone()).unwrap_or_default()
            ));
            Outcome::Trouble
        }
    };
    ExitCode::from(outcome as u8)
}

fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    let inner = match error.downcast_ref() {
        Some(sudoku_sieve::Error::Write(inner)) => Some(inner),
        _ => error.downcast_ref::<std::io::Error>(),
    };
    inner.is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}

/// The system's allocator, except that failure is a message and exit 2 rather than an abort.
pub struct Allocator;

#[inline]
fn granted(memory: *mut u8) -> *mut u8 {
    if memory.is_null() {
        system::out_of_memory();
    }
    memory
}

// SAFETY: every call goes to `System` unchanged, and `granted` does not unwind.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        granted(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(memory, layout) }
    }
}

pub use system::remove_if_killed;

#[cfg(unix)]
mod system {
    use std::ffi::{CString, c_char, c_int};
    use std::os::unix::ffi::OsStrExt;
    use std::path::Path;
    use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};

    /// The names of temporary files. They are never freed, so a signal handler may read them.
    static TEMPORARY: [AtomicPtr<c_char>; 16] = [const { AtomicPtr::new(std::ptr::null_mut()) }; _];

    pub(super) fn prepare() {
        // SAFETY: no other thread exists yet, and the handler makes only async-signal-safe calls.
        unsafe {
            // Passing `ulimit -f` then fails the write instead of killing the process.
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT] {
                // A signal that `nohup` or a shell has turned off stays off.
                if libc::signal(signal, on_signal as *const () as usize) == libc::SIG_IGN {
                    libc::signal(signal, libc::SIG_IGN);
                }
            }
            // Each job frees a few buffers that the next one needs again. By default glibc returns
            // them to the system every time, and the page faults cost more than the checks.
            #[cfg(all(target_os = "linux", target_env = "gnu"))]
            {
                libc::mallopt(libc::M_MMAP_THRESHOLD, 4 << 20);
                libc::mallopt(libc::M_TRIM_THRESHOLD, 12 << 20);
            }
        }
    }

    /// Has a file removed if a signal or lack of memory ends the process.
    pub fn remove_if_killed(path: &Path) {
        if let Ok(name) = CString::new(path.as_os_str().as_bytes()).map(CString::into_raw) {
            TEMPORARY.iter().any(|slot| {
                slot.compare_exchange(std::ptr::null_mut(), name, SeqCst, SeqCst)
                    .is_ok()
            });
        }
    }

    fn remove_temporary_files() {
        for name in TEMPORARY
            .iter()
            .map(|slot| slot.load(SeqCst))
            .filter(|name| !name.is_null())
        {
            // SAFETY: the name is a C string that lives for ever.
            unsafe { libc::unlink(name) };
        }
    }

    extern "C" fn on_signal(signal: c_int) {
        remove_temporary_files();
        // SAFETY: both calls are async-signal-safe. The signal then has its usual effect.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }

    #[cold]
    pub(super) fn out_of_memory() {
        const MESSAGE: &str = "sudoku-sieve: out of memory; fewer threads (-j) need less, and finding copies needs about 64 bytes a puzzle\n";
        remove_temporary_files();
        // SAFETY: the message is that long, and neither call allocates.
        unsafe {
            libc::write(2, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(super::Outcome::Trouble as c_int);
        }
    }
}

#[cfg(not(unix))]
mod system {
    pub(super) fn prepare() {}

    pub fn remove_if_killed(_: &std::path::Path) {}

    pub(super) fn out_of_memory() {}
}
