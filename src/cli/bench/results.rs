//! What `bench` measured. It serialises as the JSON of `--json`.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::machine::Machine;

/// The workload that no check can beat: counting the lines.
pub const LIMIT: &str = "line_count";
/// A row whose runs differ by more than this could hide a real change in speed.
const WIDEST_TRUSTED_SPREAD: f64 = 0.15;
/// Threads that ran for less of the time than this did not each have a core.
const LOWEST_TRUSTED_CPU_SHARE: f64 = 0.75;

#[derive(Serialize)]
pub struct Results {
    pub version: &'static str,
    /// When the measurements ended, in UTC.
    pub date: String,
    pub machine: Machine,
    pub input: InputSummary,
    #[serde(rename = "results")]
    pub rows: Vec<Timing>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct InputSummary {
    /// `None` for generated puzzles.
    pub path: Option<String>,
    pub bytes: usize,
    pub entries: u64,
    /// Whether it was too small to time and could not be repeated, so that its puzzles stood in.
    pub as_lines: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BenchInput {
    Memory,
    Mapped,
}

#[derive(Clone, Serialize)]
pub struct Timing {
    pub workload: &'static str,
    pub kernel: String,
    pub threads: usize,
    pub source: BenchInput,
    /// From the median run.
    pub entries_per_second: f64,
    pub gigabytes_per_second: f64,
    pub entries: u64,
    pub runs: usize,
    pub median_seconds: f64,
    /// The range of the middle half of the runs, as a share of the median.
    pub spread: f64,
    /// Its rate over the measured rate of one thread.
    pub speedup: Option<f64>,
    pub efficiency: Option<f64>,
    /// Its bytes a second over those of counting lines, on as many threads from the same source.
    pub share_of_limit: Option<f64>,
    /// CPU time over wall time and threads, where the system tells.
    pub cpu_share: Option<f64>,
    /// Whether any figure shows that the measurement is not to be trusted.
    pub disturbed: bool,
    /// Its rate over that of `--baseline`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ratio: Option<f64>,
    /// Whether the two spreads together could explain the difference.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within_noise: Option<bool>,
}

impl Results {
    pub fn new(machine: Machine, input: InputSummary, measured: Vec<Timing>) -> Self {
        let mut rows = measured.clone();
        for row in &mut rows {
            row.compare_with(&measured);
            row.disturbed = row.is_unsteady() || row.passes_the_limit() || row.lacks_cores();
        }
        Self {
            version: env!("CARGO_PKG_VERSION"),
            date: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            machine,
            input,
            warnings: warnings(&rows),
            rows,
        }
    }
}

impl InputSummary {
    /// Which puzzles a workload ran on, in words.
    pub fn puzzles_of(&self, workload: &str) -> String {
        let reads_everything = workload == LIMIT || workload == "rules";
        match &self.path {
            Some(path) if reads_everything && !self.as_lines => path.clone(),
            Some(path) => format!("puzzles drawn from {path}"),
            None if reads_everything => "generated puzzles of 30 clues".into(),
            None => "generated minimal puzzles".into(),
        }
    }
}

impl Timing {
    fn compare_with(&mut self, rows: &[Timing]) {
        for other in rows.iter().filter(|other| other.source == self.source) {
            let is_same_method = other.workload == self.workload && other.kernel == self.kernel;
            if is_same_method && other.threads == 1 {
                let speedup = self.entries_per_second / other.entries_per_second;
                self.speedup = Some(speedup);
                self.efficiency = Some(speedup / self.threads as f64);
            }
            if other.workload == LIMIT && other.threads == self.threads {
                self.share_of_limit = Some(self.gigabytes_per_second / other.gigabytes_per_second);
            }
        }
    }

    pub fn is_unsteady(&self) -> bool {
        self.spread > WIDEST_TRUSTED_SPREAD
    }

    pub fn lacks_cores(&self) -> bool {
        self.cpu_share
            .is_some_and(|share| share < LOWEST_TRUSTED_CPU_SHARE)
    }

    pub fn passes_the_limit(&self) -> bool {
        self.share_of_limit.is_some_and(|share| share > 1.0)
    }
}

fn warnings(rows: &[Timing]) -> Vec<String> {
    let mut warnings = Vec::new();
    let total = rows.len();
    let unsteady = rows.iter().filter(|row| row.is_unsteady()).count();
    if unsteady > 0 {
        warnings.push(format!(
            "the spread is over {:.0}% in {unsteady} of {total} rows, too wide to trust; \
             close other programs, or raise --seconds",
            100.0 * WIDEST_TRUSTED_SPREAD
        ));
    }
    let too_fast = rows.iter().filter(|row| row.passes_the_limit()).count();
    if too_fast > 0 {
        warnings.push(format!(
            "the limit is passed in {too_fast} of {total} rows, so counting lines was measured \
             too slow; close other programs, or use more data"
        ));
    }
    let starved = rows.iter().filter(|row| row.lacks_cores()).count();
    if starved > 0 {
        warnings.push(format!(
            "the threads did not get their cores in {starved} of {total} rows; \
             close other programs, lift any CPU limit, or use more data"
        ));
    }
    warnings
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(workload: &'static str, threads: usize, rate: f64, spread: f64) -> Timing {
        Timing {
            workload,
            kernel: "scalar".into(),
            threads,
            source: BenchInput::Memory,
            entries_per_second: rate,
            gigabytes_per_second: rate,
            entries: 1,
            runs: 3,
            median_seconds: 1.0,
            spread,
            speedup: None,
            efficiency: None,
            share_of_limit: None,
            cpu_share: Some(1.0),
            disturbed: false,
            ratio: None,
            within_noise: None,
        }
    }

    fn results(rows: Vec<Timing>) -> Results {
        let input = InputSummary {
            path: None,
            bytes: 82,
            as_lines: false,
            entries: 1,
        };
        Results::new(Machine::detect(), input, rows)
    }

    #[test]
    fn a_speedup_needs_a_measured_baseline() {
        let alone = results(vec![row("rules", 2, 3.0, 0.0)]);
        assert_eq!(alone.rows[0].speedup, None);
        let both = results(vec![row("rules", 1, 2.0, 0.0), row("rules", 2, 3.0, 0.0)]);
        assert_eq!(both.rows[1].speedup, Some(1.5));
        assert_eq!(both.rows[1].efficiency, Some(0.75));
    }

    #[test]
    fn a_steady_row_on_half_a_core_is_disturbed() {
        let starved = Timing {
            cpu_share: Some(0.5),
            ..row("rules", 1, 2.0, 0.0)
        };
        let results = results(vec![starved]);
        assert!(results.rows[0].disturbed && results.warnings[0].contains("their cores"));
    }

    #[test]
    fn doubtful_figures_get_warnings() {
        let limit = row(LIMIT, 1, 2.0, 0.01);
        let valid = results(vec![limit.clone(), row("rules", 1, 1.0, 0.01)]);
        assert!(valid.warnings.is_empty());
        let doubtful = results(vec![limit, row("rules", 1, 3.0, 0.4)]);
        assert!(doubtful.warnings[0].contains("too wide to trust"));
        assert!(doubtful.warnings[1].contains("the limit is passed in 1 of 2 rows"));
    }
}
