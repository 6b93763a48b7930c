//! The progress bar.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use clap::ColorChoice;
use console::Term;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use sudoku_sieve::Summary;

use super::options::Messages;
use super::terminal::{self, brief, count};

/// A bar that is cleared when the last clone is dropped, or `None` if none is to be shown.
pub fn bar(
    messages: &Messages,
    length: impl FnOnce() -> Option<u64>,
    amount: &str,
) -> Option<ProgressBar> {
    let target = match messages.progress {
        _ if messages.quiet => return None,
        ColorChoice::Never => return None,
        ColorChoice::Auto => {
            Some(ProgressDrawTarget::stderr()).filter(|target| !target.is_hidden())?
        }
        ColorChoice::Always => {
            ProgressDrawTarget::term_like_with_hz(Box::new(Term::buffered_stderr()), 20)
        }
    };
    let (length, wide) = (
        length(),
        terminal::width(&Term::stderr()).is_none_or(|width| width >= 76),
    );
    let template = match length {
        Some(_) if wide => format!("{{wide_bar:.cyan}} {amount} {{msg}} {{eta}} left"),
        Some(_) => "{percent}% {eta} left {wide_msg}".into(),
        None => format!("{{spinner:.cyan}} {amount} {{wide_msg}}"),
    };
    let style =
        ProgressStyle::with_template(&template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::with_draw_target(length, target)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    Some(bar)
}

/// The stored size of the inputs, if all are files or directories.
pub fn total_bytes(inputs: &[&Path]) -> Option<u64> {
    let size = |path: &&Path| {
        let metadata = std::fs::metadata(if *path == Path::new("-") {
            Path::new("/dev/stdin")
        } else {
            path
        })
        .ok()?;
        let files = || {
            walkdir::WalkDir::new(path)
                .follow_links(true)
                .into_iter()
                .flatten()
                .filter(|entry| entry.file_type().is_file())
        };
        let below = || {
            files()
                .filter_map(|entry| entry.metadata().ok())
                .map(|metadata| metadata.len())
                .sum()
        };
        metadata
            .is_dir()
            .then(below)
            .or(metadata.is_file().then_some(metadata.len()))
    };
    inputs.iter().map(size).sum()
}

/// Moves the bar as jobs finish. They can finish every few microseconds, so most are let pass.
pub fn watcher(bar: ProgressBar) -> impl Fn(&Summary) + Send + Sync {
    let last_drawn = Mutex::new(None::<Instant>);
    move |summary| {
        let Ok(mut last) = last_drawn.lock() else {
            return;
        };
        if last.is_none_or(|last| last.elapsed() > Duration::from_millis(40)) {
            *last = Some(Instant::now());
            let rate = brief(summary.entries as f64 / summary.seconds.max(1e-6));
            bar.set_position(summary.bytes);
            bar.set_message(
                format!("{rate} puzzles/s, {} invalid,", count(summary.invalid))
                    .trim_end_matches(if bar.length().is_some() { ' ' } else { ',' })
                    .to_owned(),
            );
        }
    }
}

/// A writer that lifts the bar while it writes, if the two share a terminal.
pub struct Beside<W>(W, Option<ProgressBar>);

impl<W: Write> Beside<W> {
    pub fn new(writer: W, path: Option<&Path>, bar: Option<&ProgressBar>) -> Self {
        let shared = path.is_none_or(|path| path == Path::new("-")) && io::stdout().is_terminal();
        Self(writer, bar.filter(|_| shared).cloned())
    }
}

impl<W: Write> Write for Beside<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &self.1 {
            Some(bar) => bar
                .suspend(|| self.0.write_all(bytes).and_then(|()| self.0.flush()))
                .map(|()| bytes.len()),
            None => self.0.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
