//! What `bench` measured, as JSON and as a table.

use console::style;
use serde::Serialize;

use crate::cli::terminal::{bar, brief, wrap};

pub const LIMIT: &str = "line_count";

#[derive(Serialize)]
pub struct Results {
    pub version: &'static str,
    pub machine: Machine,
    pub results: Vec<Row>,
}

#[derive(Serialize)]
pub struct Machine {
    pub cpu: String,
    pub physical_cores: usize,
    pub logical_cores: usize,
    /// The largest cache, where the system tells.
    pub cache_bytes: Option<usize>,
    /// The one that other commands use.
    pub kernel: String,
}

impl Machine {
    pub fn this() -> Self {
        let read = |path: &str| std::fs::read_to_string(path).ok();
        let from_linux = || {
            Some(
                read("/proc/cpuinfo")?
                    .lines()
                    .find(|line| line.starts_with("model name"))?
                    .split_once(':')?
                    .1
                    .trim()
                    .to_owned(),
            )
        };
        let from_macos = || {
            let output = cfg!(target_os = "macos").then(|| {
                std::process::Command::new("sysctl")
                    .args(["-n", "machdep.cpu.brand_string"])
                    .output()
            })?;
            Some(
                String::from_utf8_lossy(&output.ok()?.stdout)
                    .trim()
                    .to_owned(),
            )
        };
        let cache = |index| {
            read(&format!(
                "/sys/devices/system/cpu/cpu0/cache/index{index}/size"
            ))?
            .trim()
            .strip_suffix('K')?
            .parse::<usize>()
            .ok()
        };
        let logical_cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            cpu: from_linux()
                .or_else(from_macos)
                .unwrap_or_else(|| std::env::consts::ARCH.into()),
            physical_cores: num_cpus::get_physical().min(logical_cores),
            logical_cores,
            cache_bytes: (0..5)
                .filter_map(cache)
                .max()
                .map(|kibibytes| kibibytes << 10),
            kernel: sudoku_sieve::Kernel::best().to_string(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Memory,
    Mapped,
}

impl Source {
    pub fn name(self) -> &'static str {
        if self == Self::Memory {
            "memory"
        } else {
            "mapped"
        }
    }
}

#[derive(Serialize)]
pub struct Row {
    pub workload: &'static str,
    pub kernel: String,
    pub threads: usize,
    pub source: Source,
    /// From the median run.
    pub entries_per_second: f64,
    pub gigabytes_per_second: f64,
    pub entries: u64,
    pub runs: usize,
    pub median_seconds: f64,
    /// The range of the middle half of the runs, as a share of the median.
    pub spread: f64,
    /// Against the fewest threads measured, counted as perfectly efficient.
    pub speedup: f64,
    pub efficiency: f64,
    /// Its bytes a second over those of counting lines, on as many threads and from the same source.
    pub share_of_limit: Option<f64>,
}

impl Results {
    /// Fills in the figures that compare rows.
    pub fn compare(&mut self) {
        for index in 0..self.results.len() {
            let row = &self.results[index];
            let peers = || {
                self.results
                    .iter()
                    .filter(|other| other.source == row.source)
            };
            let base = peers()
                .filter(|other| (other.workload, &other.kernel) == (row.workload, &row.kernel))
                .min_by_key(|other| other.threads);
            let speedup = base.map_or(1.0, |base| {
                row.entries_per_second / base.entries_per_second * base.threads as f64
            });
            let limit =
                peers().find(|other| other.workload == LIMIT && other.threads == row.threads);
            let share = limit.map(|limit| row.gigabytes_per_second / limit.gigabytes_per_second);
            let row = &mut self.results[index];
            (row.speedup, row.efficiency, row.share_of_limit) =
                (speedup, speedup / row.threads as f64, share);
        }
    }

    pub fn table(&self, width: Option<usize>) -> String {
        let Machine {
            cpu,
            physical_cores,
            logical_cores,
            kernel,
            ..
        } = &self.machine;
        let mut lines = vec![wrap(
            &format!("{cpu}: {physical_cores} cores, {logical_cores} threads, {kernel} kernel"),
            width,
        )];
        let columns = width.unwrap_or(100).min(100);
        let line = |cells: [&str; 9]| {
            let [
                kernel,
                source,
                threads,
                rate,
                spread,
                speed,
                speedup,
                efficiency,
                share,
            ] = cells;
            let start = format!("{kernel:<9} {source:<6} {threads:>3} {rate:>9}");
            if columns < 72 {
                format!("{start} {speedup:>8}")
            } else {
                format!("{start} {spread:>6} {speed:>6} {speedup:>8} {efficiency:>6} {share:>8}")
            }
        };
        let header = line([
            "kernel",
            "source",
            "-j",
            "entries/s",
            "spread",
            "GB/s",
            "speed-up",
            "effic.",
            "of limit",
        ]);
        for rows in self.results.chunk_by(|a, b| a.workload == b.workload) {
            let title = if rows[0].workload == LIMIT {
                "Counting lines (the limit)".into()
            } else {
                format!("--require {}", rows[0].workload)
            };
            lines.push(format!(
                "\n{}\n{}",
                style(title).bold(),
                style(&header).dim()
            ));
            let fastest = rows
                .iter()
                .map(|row| row.entries_per_second)
                .fold(0.0, f64::max);
            let percent = |share: f64| format!("{:.*}%", usize::from(share < 0.1), 100.0 * share);
            for row in rows {
                let cells = line([
                    &row.kernel,
                    row.source.name(),
                    &row.threads.to_string(),
                    &brief(row.entries_per_second),
                    &percent(row.spread),
                    &format!("{:.2}", row.gigabytes_per_second),
                    &format!("{:.2}x", row.speedup),
                    &percent(row.efficiency),
                    &row.share_of_limit.map(percent).unwrap_or_default(),
                ]);
                let bar = bar(
                    row.entries_per_second / fastest,
                    columns.saturating_sub(header.len() + 1),
                );
                lines.push(format!("{cells} {}", style(bar).cyan()).trim_end().into());
            }
        }
        lines.push(format!(
            "\n{}",
            wrap(
                "Figures are medians. The spread is the range of the middle half of the runs.",
                width
            )
        ));
        lines.join("\n") + "\n"
    }
}
