//! Memory for the table, straight from the system, with a message when there is none.

use memmap2::MmapMut;

use crate::error::Error;

pub(super) const HUGE_PAGE: usize = 2 << 20;

/// Zeroed and aligned to a page. Huge pages save faults and TLB misses, but are resident as a whole.
pub(super) fn pages(bytes: usize, huge: bool) -> Result<MmapMut, Error> {
    let pages = MmapMut::map_anon(bytes).map_err(|_| Error::OutOfMemory)?;
    #[cfg(target_os = "linux")]
    if huge {
        let _ = pages.advise(memmap2::Advice::HugePage);
    }
    let _ = huge;
    Ok(pages)
}

/// Linux grants memory that it does not have, and kills the process later. Asking first gives a message.
pub(super) fn has_spare(bytes: usize) -> bool {
    let read = |path: &str| std::fs::read_to_string(path).ok();
    let value = |text: &str, key: &str| -> Option<u64> {
        text.lines()
            .find_map(|line| line.strip_prefix(key))?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    };
    let machine = read("/proc/meminfo")
        .and_then(|text| Some((value(&text, "MemAvailable:")? + value(&text, "SwapFree:")?) << 10));
    let container = || {
        let group = format!(
            "/sys/fs/cgroup{}",
            read("/proc/self/cgroup")?
                .lines()
                .find_map(|line| line.strip_prefix("0::"))?
        );
        let limit = value(&read(&format!("{group}/memory.max"))?, "")?;
        Some(limit.saturating_sub(value(&read(&format!("{group}/memory.stat"))?, "anon ")?))
    };
    [machine, container()]
        .into_iter()
        .flatten()
        .all(|spare| spare > bytes as u64)
}
