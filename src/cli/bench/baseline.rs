//! The results of an earlier `bench --json`, from this machine or another.

use std::path::Path;

use anyhow::Context;
use serde::Deserialize;

use super::results::{BenchInput, Results};

#[derive(Deserialize)]
pub struct Baseline {
    machine: EarlierMachine,
    input: EarlierInput,
    results: Vec<EarlierRow>,
}

#[derive(Deserialize)]
struct EarlierMachine {
    kernel: String,
}

#[derive(Deserialize)]
struct EarlierInput {
    path: Option<String>,
    entries: u64,
}

#[derive(Deserialize)]
struct EarlierRow {
    workload: String,
    kernel: String,
    threads: usize,
    source: BenchInput,
    entries_per_second: f64,
    spread: f64,
}

impl Baseline {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let text = std::fs::read(path).with_context(|| path.display().to_string())?;
        serde_json::from_slice(&text)
            .with_context(|| format!("{}: not the output of `bench --json`", path.display()))
    }

    /// Gives a ratio to each row that both have. Each machine's best kernel stands for the other's.
    pub fn compare(&self, results: &mut Results) {
        for row in &mut results.rows {
            let kernel = match row.kernel == results.machine.kernel {
                true => &self.machine.kernel,
                false => &row.kernel,
            };
            let key = (row.workload, kernel, row.threads, row.source);
            let mut earlier = self
                .results
                .iter()
                .filter(|earlier| earlier.entries_per_second > 0.0);
            if let Some(earlier) = earlier.find(|earlier| {
                (
                    earlier.workload.as_str(),
                    &earlier.kernel,
                    earlier.threads,
                    earlier.source,
                ) == key
            }) {
                let ratio = row.entries_per_second / earlier.entries_per_second;
                row.ratio = Some(ratio);
                row.within_noise = Some((ratio - 1.0).abs() <= row.spread + earlier.spread);
            }
        }
        let (ours, theirs) = (&results.input, &self.input);
        let has_file = ours.path.is_some() || theirs.path.is_some();
        if has_file && ours.entries != theirs.entries {
            results
                .warnings
                .push("the baseline was measured on other puzzles".into());
        }
    }
}
