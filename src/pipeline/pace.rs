//! Sizes jobs by how long the last ones took. A rating can take a microsecond, or seconds.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

/// Jobs this long move the progress bar, and end together.
const JOB_TIME: Duration = Duration::from_millis(50);
/// Enough to fill the lanes. A job of so many can be slow, if the puzzles before it were quick.
const MOST_ENTRIES: usize = 128;

#[derive(Debug)]
pub(super) struct Pace(AtomicUsize);

impl Pace {
    pub(super) fn new() -> Self {
        Self(AtomicUsize::new(1))
    }

    pub(super) fn entries_per_job(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }

    /// Jobs grow gradually, and shrink at once.
    pub(super) fn record(&self, entries: usize, time: Duration) {
        if entries > 0 {
            let fitting = entries as f64 * JOB_TIME.div_duration_f64(time);
            let most = MOST_ENTRIES.min(2 * self.entries_per_job());
            self.0
                .store((fitting as usize).clamp(1, most), Ordering::Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jobs_double_while_they_are_quick_and_shrink_when_one_is_slow() {
        let pace = Pace::new();
        let sizes = [0, 1, 1, 1, 100, 1000].map(|milliseconds| {
            pace.record(pace.entries_per_job(), Duration::from_millis(milliseconds));
            pace.entries_per_job()
        });
        assert_eq!(sizes, [2, 4, 8, 16, 8, 1]);
    }
}
