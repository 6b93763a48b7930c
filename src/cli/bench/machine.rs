//! The machine that is being measured.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::process::Command;

use serde::Serialize;
use sudoku_sieve::Kernel;

/// Linux numbers a CPU's caches from 0, and none has more than these.
const MOST_CACHES: usize = 5;

#[derive(Serialize)]
pub struct Machine {
    pub cpu: String,
    pub os: &'static str,
    pub physical_cores: usize,
    pub logical_cores: usize,
    /// The largest cache, where the system tells.
    pub cache_bytes: Option<usize>,
    /// The one that other commands use.
    pub kernel: String,
}

impl Machine {
    pub fn detect() -> Self {
        let cpu = if cfg!(target_os = "macos") {
            cpu_on_macos()
        } else {
            cpu_on_linux()
        };
        let logical_cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            cpu: cpu.unwrap_or_else(|| ARCH.into()),
            os: OS,
            physical_cores: num_cpus::get_physical().min(logical_cores),
            logical_cores,
            cache_bytes: (0..MOST_CACHES).filter_map(cache_bytes_on_linux).max(),
            kernel: Kernel::best().to_string(),
        }
    }
}

fn cpu_on_linux() -> Option<String> {
    let info = fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = info.lines().find(|line| line.starts_with("model name"))?;
    let (_key, name) = line.split_once(':')?;
    Some(name.trim().to_owned())
}

fn cpu_on_macos() -> Option<String> {
    let output = Command::new("sysctl")
        .args(["-n", "machdep.cpu.brand_string"])
        .output()
        .ok()?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn cache_bytes_on_linux(index: usize) -> Option<usize> {
    let path = format!("/sys/devices/system/cpu/cpu0/cache/index{index}/size");
    let size = fs::read_to_string(path).ok()?;
    let kibibytes: usize = size.trim().strip_suffix('K')?.parse().ok()?;
    Some(kibibytes << 10)
}

/// The CPU time of all the threads of this process so far.
#[cfg(unix)]
pub fn cpu_seconds() -> Option<f64> {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime);
    Some(time.tv_sec as f64 + time.tv_nsec as f64 / 1e9)
}

#[cfg(not(unix))]
pub fn cpu_seconds() -> Option<f64> {
    None
}
