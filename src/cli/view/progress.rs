//! Progress bars. One that is not wanted is hidden, so that callers need not ask.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use clap::ColorChoice;
use console::Term;
use indicatif::{
    HumanDuration, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressState, ProgressStyle,
};
use sudoku_sieve::Summary;
use walkdir::WalkDir;

use super::terminal::can_steer;
use super::terminal::{self, brief, count};
use crate::cli::options::{Messages, standard_stream};
use crate::cli::output::Destination;

const DRAWS_PER_SECOND: u8 = 20;
/// The spinner turns this often even if nothing finishes, as during a long search.
const TICK: Duration = Duration::from_millis(120);
/// Jobs can finish every few microseconds, and most are not worth a new message.
const LEAST_TIME_BETWEEN_UPDATES: Duration = Duration::from_millis(40);
/// A narrower terminal gets a percentage in place of the bar.
const COLUMNS_FOR_A_BAR: usize = 76;

/// A bar over the bytes of the inputs. [`watcher`] moves it.
pub fn reading_bar(messages: &Messages, inputs: &[&Path]) -> ProgressBar {
    let Some(target) = draw_target(messages) else {
        return ProgressBar::hidden();
    };
    let total_bytes = inputs.iter().map(|path| stored_bytes(path)).sum();
    start(target, total_bytes, "{bytes},")
}

/// A bar over `steps` steps. `amount` is the template that says how many are done.
pub fn counting_bar(messages: &Messages, steps: u64, amount: &str) -> ProgressBar {
    match draw_target(messages) {
        Some(target) => start(target, Some(steps), amount),
        None => ProgressBar::hidden(),
    }
}

/// A sign of life, for work of unknown length.
pub fn spinner(messages: &Messages) -> ProgressBar {
    match draw_target(messages) {
        Some(target) => start(target, None, "{elapsed}"),
        None => ProgressBar::hidden(),
    }
}

fn draw_target(messages: &Messages) -> Option<ProgressDrawTarget> {
    if messages.quiet {
        return None;
    }
    let target = match messages.progress {
        ColorChoice::Never => return None,
        ColorChoice::Auto => ProgressDrawTarget::stderr_with_hz(DRAWS_PER_SECOND),
        ColorChoice::Always => {
            let stderr = Box::new(Term::buffered_stderr());
            ProgressDrawTarget::term_like_with_hz(stderr, DRAWS_PER_SECOND)
        }
    };
    (!target.is_hidden()).then_some(target)
}

/// A bar that is cleared when its last clone is dropped.
fn start(target: ProgressDrawTarget, length: Option<u64>, amount: &str) -> ProgressBar {
    let is_wide = terminal::stderr_width().is_none_or(|width| width >= COLUMNS_FOR_A_BAR);
    let figures = match length {
        Some(_) if is_wide => format!("{{wide_bar:.cyan}} {amount} {{msg}} {{eta}} left"),
        Some(_) => "{percent}% {eta} left {wide_msg}".into(),
        None => format!("{amount} {{wide_msg}}"),
    };
    let style = ProgressStyle::with_template(&format!("{{spinner:.cyan}} {figures}"))
        .unwrap_or_else(|_| ProgressStyle::default_bar())
        .with_key("eta", time_left);
    let bar = ProgressBar::with_draw_target(length, target)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(TICK);
    bar
}

/// Before any progress there is nothing to go by.
fn time_left(state: &ProgressState, out: &mut dyn std::fmt::Write) {
    let _ = match state.pos() {
        0 => write!(out, "?"),
        _ => write!(out, "{:#}", HumanDuration(state.eta())),
    };
}

/// The size of a file, or of all the files under a directory. A pipe has none.
fn stored_bytes(mut path: &Path) -> Option<u64> {
    if path == standard_stream() {
        path = Path::new("/dev/stdin");
    }
    let metadata = path.metadata().ok()?;
    if !metadata.is_dir() {
        return metadata.is_file().then_some(metadata.len());
    }
    let mut total = 0;
    for entry in WalkDir::new(path).follow_links(true).into_iter().flatten() {
        if let Ok(metadata) = entry.metadata()
            && metadata.is_file()
        {
            total += metadata.len();
        }
    }
    Some(total)
}

/// A function that moves the bar, for [`Sieve::on_progress`](sudoku_sieve::Sieve::on_progress).
pub fn watcher(bar: ProgressBar) -> impl Fn(&Summary) + Send + Sync {
    let last_update = Mutex::new(None::<Instant>);
    move |totals| {
        let Ok(mut last_update) = last_update.lock() else {
            return;
        };
        if last_update.is_none_or(|time| time.elapsed() > LEAST_TIME_BETWEEN_UPDATES) {
            *last_update = Some(Instant::now());
            update(&bar, totals);
        }
    }
}

fn update(bar: &ProgressBar, totals: &Summary) {
    let seconds = totals.seconds.max(1e-6);
    let rate = brief(totals.entries as f64 / seconds);
    let mut message = format!("{rate} puzzles/s, {} invalid", count(totals.invalid));
    // The time that is left comes next, if it is known.
    if bar.length().is_some() {
        message.push(',');
    }
    bar.set_position(totals.bytes);
    bar.set_message(message);
}

/// A writer that lifts the bar while it writes, if the two may share a terminal.
pub struct AboveBar<'w> {
    output: &'w mut Destination,
    bar: &'w ProgressBar,
}

impl<'w> AboveBar<'w> {
    pub fn new(output: &'w mut Destination, bar: &'w ProgressBar) -> Self {
        Self { output, bar }
    }
}

/// Those of Parquet, an Arrow file, an Arrow stream and NumPy.
const BINARY_STARTS: [&[u8]; 4] = [b"PAR1", b"ARROW1\0", b"\xff\xff\xff\xff", b"\x93NUMPY"];

impl Write for AboveBar<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.output.is_terminal() {
            return self.output.write(bytes);
        }
        if BINARY_STARTS.iter().any(|start| bytes.starts_with(start)) {
            let cause =
                "a terminal cannot show a binary format; name a file with -o, or use --to csv";
            return Err(io::Error::other(cause));
        }
        let text = String::from_utf8_lossy(bytes);
        let text = text.replace(|c| can_steer(c) && !"\t\n\r".contains(c), "\u{fffd}");
        self.bar.suspend(|| {
            self.output.write_all(text.as_bytes())?;
            self.output.flush()
        })?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
