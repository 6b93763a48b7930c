//! Time and peak memory of the real binary on 10 and 100 million lines. It fails if a target is missed.
//!
//! It needs 18 GB in the temporary folder and 8 GB of memory, and more to keep the files cached.
//! `ENTRIES=1000000` measures that many and ten times as many instead.

#[cfg(not(target_os = "linux"))]
fn main() {
    eprintln!("This benchmark reads peak memory as Linux reports it.");
}

#[cfg(target_os = "linux")]
fn main() {
    let lines = std::env::var("ENTRIES").map_or(10_000_000, |lines| {
        lines.parse().expect("ENTRIES is a number")
    });
    let missed = linux::measure(lines);
    assert!(missed.is_empty(), "missed: {missed:?}");
}

#[cfg(target_os = "linux")]
mod linux {
    use std::path::Path;
    use std::process::{Command, Stdio};
    use std::time::Instant;

    const BASE_BYTES: u64 = 64 << 20;
    /// How much longer each entry may take in the larger file.
    const SLOWDOWN: f64 = 1.6;

    /// Arguments, the share of invalid lines, and the bytes allowed for each entry.
    const CASES: [(&str, u64, u64); 8] = [
        ("check", 0, 0),
        ("check --no-mmap", 0, 0),
        ("check --require solvable", 0, 0),
        ("stats", 0, 0),
        ("clean", 0, 0),
        ("clean --duplicates exact", 0, 68),
        ("clean --duplicates equivalent", 0, 68),
        ("check", 1, 0),
    ];

    /// The seconds and the peak resident bytes of one run on two threads.
    fn run(folder: &Path, arguments: &str) -> (f64, u64) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sudoku-sieve"));
        command
            .args(arguments.split(' '))
            .args(["-j2", "-q"])
            .current_dir(folder)
            .stdout(Stdio::null());
        let (started, child) = (
            Instant::now(),
            command.spawn().map(|child| child.id()).expect("the binary"),
        );
        // SAFETY: all zeros is a valid `rusage`, and the process is our child.
        let (status, usage) = unsafe {
            let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
            libc::wait4(child as i32, &mut status, 0, &mut usage);
            (status, usage)
        };
        assert!(
            libc::WIFEXITED(status) && libc::WEXITSTATUS(status) < 2,
            "{arguments} failed"
        );
        (
            started.elapsed().as_secs_f64(),
            (usage.ru_maxrss as u64) << 10,
        )
    }

    /// Prints a row for each case and size, and returns the targets that were missed.
    pub(super) fn measure(lines: u64) -> Vec<String> {
        let (scratch, mut missed) = (tempfile::tempdir().expect("a temporary folder"), Vec::new());
        let folder = scratch.path();
        for (arguments, share, bytes_each) in CASES {
            let [small, large] = [lines, 10 * lines].map(|lines| {
                let name = format!("{lines}-{share}.txt");
                if !folder.join(&name).exists() {
                    run(
                        folder,
                        &format!(
                            "generate -n {lines} --seed 1 --clues 36 --invalid {share} -o {name}"
                        ),
                    );
                }
                let runs =
                    [(); 3].map(|()| run(folder, &format!("{arguments} {name} --summary s.json")));
                let summary = std::fs::read(folder.join("s.json")).expect("a summary");
                let summary: serde_json::Value = serde_json::from_slice(&summary).expect("JSON");
                assert!(
                    summary["entries"] == lines && summary["invalid"] == share * lines,
                    "{summary}"
                );

                let seconds = runs.iter().map(|run| run.0).fold(f64::MAX, f64::min);
                let peak = runs.iter().map(|run| run.1).fold(0, u64::max);
                println!(
                    "{arguments:30} {name:18} {seconds:8.3} s {:6} MiB",
                    peak >> 20
                );
                if peak > BASE_BYTES + bytes_each * lines {
                    missed.push(format!("memory of {arguments} {name}"));
                }
                seconds
            });
            if large > 10.0 * SLOWDOWN * small {
                missed.push(format!("linear time of {arguments}"));
            }
        }
        missed
    }
}
