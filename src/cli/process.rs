//! How the process ends: exit codes, panics, signals and running out of memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::ErrorKind;
use std::panic::{self, PanicHookInfo};
use std::process::ExitCode;
use std::sync::Mutex;

use super::view::terminal;

/// How a command went. Trouble outranks invalid entries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Done = 0,
    Invalid = 1,
    Trouble = 2,
}

/// The library catches its readers' panics and reports a corrupt file. So a panic is only noted
/// when it happens, and is printed if it gets as far as [`run`].
static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

/// Runs the command, and turns whatever happens into a message and an exit code.
pub fn run(command: fn() -> anyhow::Result<Outcome>) -> ExitCode {
    panic::set_hook(Box::new(note_panic));
    system::prepare();
    let outcome = match panic::catch_unwind(command) {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(error)) => {
            print_error(&error);
            Outcome::Trouble
        }
        Err(_) => {
            print_last_panic();
            Outcome::Trouble
        }
    };
    ExitCode::from(outcome as u8)
}

fn note_panic(info: &PanicHookInfo<'_>) {
    if let Ok(mut last) = LAST_PANIC.lock() {
        *last = info.to_string();
    }
}

fn print_last_panic() {
    if let Ok(last) = LAST_PANIC.lock() {
        terminal::error(&format!("this is a bug: {last}"));
    }
}

/// A closed pipe gets no message, since `head` closes one on purpose.
fn print_error(error: &anyhow::Error) {
    if !error.chain().any(is_closed_pipe) {
        terminal::error(&format!("{error:#}"));
    }
}

fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    let io_error = match error.downcast_ref() {
        Some(sudoku_sieve::Error::Write(inner)) => Some(inner),
        _ => error.downcast_ref::<std::io::Error>(),
    };
    io_error.is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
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
    use std::ptr::null_mut;
    use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};

    const MOST_TEMPORARY_FILES: usize = 1024;

    /// The names of temporary files. They are never freed, so a signal handler may read them.
    static TEMPORARY_FILES: [AtomicPtr<c_char>; MOST_TEMPORARY_FILES] =
        [const { AtomicPtr::new(null_mut()) }; _];

    /// Must be called before any thread is started.
    pub(super) fn prepare() {
        handle_signals();
        allow_more_files();
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        keep_freed_memory();
    }

    /// Each thread holds a few files open, and many systems allow only 256 or 1,024 unless asked.
    fn allow_more_files() {
        const WANTED: libc::rlim_t = 10_000;
        let mut limit = libc::rlimit {
            rlim_cur: 0,
            rlim_max: 0,
        };
        // SAFETY: both calls only read or fill in `limit`.
        unsafe {
            if libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) == 0 && limit.rlim_cur < WANTED {
                limit.rlim_cur = WANTED.min(limit.rlim_max);
                libc::setrlimit(libc::RLIMIT_NOFILE, &limit);
            }
        }
    }

    fn handle_signals() {
        // SAFETY: no other thread exists yet, and the handler makes only async-signal-safe calls.
        unsafe {
            // Passing `ulimit -f` then fails the write instead of killing the process.
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT] {
                let previous = libc::signal(signal, on_signal as *const () as usize);
                // A signal that `nohup` or a shell has turned off stays off.
                if previous == libc::SIG_IGN {
                    libc::signal(signal, libc::SIG_IGN);
                }
            }
        }
    }

    /// Each job frees a few buffers that the next one needs again. By default glibc returns them
    /// to the system every time, and the page faults cost more than the checks.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    fn keep_freed_memory() {
        const LARGEST_BLOCK_ON_THE_HEAP: c_int = 4 << 20;
        const MOST_FREE_BYTES_KEPT: c_int = 12 << 20;
        // SAFETY: no other thread exists yet, so nothing is allocating meanwhile.
        unsafe {
            libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_BLOCK_ON_THE_HEAP);
            libc::mallopt(libc::M_TRIM_THRESHOLD, MOST_FREE_BYTES_KEPT);
        }
    }

    /// Has a file removed if a signal or lack of memory ends the process.
    pub fn remove_if_killed(path: &Path) {
        let Ok(name) = CString::new(path.as_os_str().as_bytes()) else {
            return;
        };
        let name = name.into_raw();
        for slot in &TEMPORARY_FILES {
            let claimed = slot.compare_exchange(null_mut(), name, SeqCst, SeqCst);
            if claimed.is_ok() {
                return;
            }
        }
    }

    fn remove_temporary_files() {
        for slot in &TEMPORARY_FILES {
            let name = slot.load(SeqCst);
            if !name.is_null() {
                // SAFETY: the name is a C string that lives for ever.
                unsafe { libc::unlink(name) };
            }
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
        const MESSAGE: &str = "sudoku-sieve: out of memory; fewer threads (-j) need less, \
                               and finding copies needs about 64 bytes a puzzle\n";
        remove_temporary_files();
        // SAFETY: the message is that long, and neither call allocates.
        unsafe {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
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
