//! `stats`, `show`, `bench`, help and the closing summary.

use crate::scratch::*;

#[test]
fn stats_counts_clues_positions_digits_and_symmetry() {
    let scratch = Scratch::with(
        "a.txt",
        [GOOD, BAD, &format!("{:.<81}", ".12"), "junk"].join("\n"),
    );
    let stats: serde_json::Value =
        serde_json::from_str(&scratch.run("stats a.txt --json").exits(0).out).unwrap();
    let figure = |path: &str| {
        stats
            .pointer(path)
            .and_then(|value| value.as_u64())
            .unwrap()
    };
    assert_eq!(
        ["/entries", "/invalid", "/boards", "/symmetric"].map(figure),
        [4, 2, 3, 2]
    );
    assert_eq!(
        [
            "/clue_counts/30",
            "/clue_counts/2",
            "/clue_positions/0/1",
            "/digits/7"
        ]
        .map(figure),
        [2, 1, 3, 11]
    );
    scratch
        .run("stats a.txt")
        .prints("1 repeated_digit")
        .prints("2 of 3 (66.7%)");
}

#[test]
fn show_marks_the_cells_at_fault_with_or_without_colour() {
    let scratch = Scratch::with("a.txt", format!("# list\n{GOOD}\n{BAD}\n"));
    for arguments in [BAD, "a.txt --line 3", "a.txt --entry 2"] {
        let ran = scratch
            .run(&format!("show {arguments}"))
            .exits(1)
            .prints("8 twice in box 1");
        assert_eq!(
            (ran.out.matches("[8]").count(), ran.out.contains('\x1b')),
            (3, false)
        );
    }
    scratch
        .run("show a.txt --line 3 --color always")
        .prints("\x1b[31m");
    scratch
        .run("show a.txt --line 2")
        .exits(0)
        .prints("valid: 30 clues");
    scratch
        .run("show a.txt --line 1")
        .exits(2)
        .says("no entry starts on line 1");
}

#[test]
fn show_draws_the_solutions_that_prove_a_fault() {
    let scratch = Scratch::with(
        "a.csv",
        format!("{GOOD},{}\n", SOLVED.replacen('4', "6", 1)),
    );
    assert_eq!(
        scratch
            .run("show a.csv")
            .exits(1)
            .prints("its solution")
            .out
            .matches('┌')
            .count(),
        2
    );
    let ran = scratch
        .run(&format!("show {} --require unique", ".".repeat(81)))
        .exits(1);
    assert_eq!(ran.out.matches('┌').count(), 3);
}

#[test]
fn screens_fit_a_narrow_terminal() {
    let scratch = Scratch::with("a.txt", ".".repeat(81));
    for arguments in ["stats a.txt", "show a.txt --require unique"] {
        let ran = Ran::from(
            scratch
                .command(arguments)
                .env("COLUMNS", "40")
                .output()
                .unwrap(),
        );
        assert!(
            ran.out.lines().count() > 20 && ran.out.lines().all(|line| line.chars().count() <= 40),
            "{}",
            ran.out
        );
    }
}

#[cfg(unix)]
#[test]
fn the_summary_suggests_commands_that_work() {
    let scratch = Scratch::with("my list.txt", format!("{GOOD}\n{}\n", ".".repeat(81)));
    let ran = scratch
        .shell("sudoku-sieve 'my list.txt' --require unique")
        .exits(1)
        .says("1 multiple_solutions");
    let commands: Vec<&str> = ran
        .err
        .lines()
        .filter_map(|line| Some(line.split_once(":  ")?.1))
        .collect();
    scratch
        .shell(commands[0])
        .exits(1)
        .prints("multiple_solutions");
    scratch.shell(commands[1]).exits(0);
    assert_eq!(scratch.read("clean.txt"), format!("{GOOD}\n"));
}

#[test]
fn bench_measures_each_workload_on_each_thread_count_and_source() {
    let scratch = Scratch::with("a.txt", proper().join("\n"));
    for input in ["--size 40K", "a.txt"] {
        let ran = scratch
            .run(&format!("bench {input} -j 1,3 --seconds 0.01 --json"))
            .exits(0);
        let results: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
        let rows = results["results"].as_array().unwrap();
        assert!(
            rows.iter()
                .all(|row| row["entries_per_second"].as_f64().unwrap() > 0.0)
        );
        for (workload, threads, source) in [
            ("rules", 1, "memory"),
            ("rules", 3, "mapped"),
            ("unique", 3, "memory"),
        ] {
            assert!(rows.iter().any(|r| r["workload"] == workload
                && r["threads"] == threads
                && r["source"] == source));
        }
        assert!(rows.iter().any(|row| row["kernel"] == "hash_sets"));
    }
}

#[cfg(feature = "plot")]
#[test]
fn bench_plots_the_ideal_and_the_limit() {
    let scratch = Scratch::new();
    scratch
        .run("bench --size 40K --seconds 0.01 --require rules --plot a.svg")
        .exits(0)
        .prints("speed-up");
    assert!(
        ["<svg", "ideal scaling", "limit: counting lines"]
            .iter()
            .all(|text| scratch.read("a.svg").contains(text))
    );
}

#[test]
fn help_completions_and_the_manual_cover_every_command() {
    let scratch = Scratch::new();
    let (completions, manual) = (
        scratch.run("completions bash").exits(0).out,
        scratch.run("man").exits(0).out,
    );
    for command in [
        "check",
        "clean",
        "stats",
        "show",
        "generate",
        "bench",
        "completions",
        "man",
    ] {
        scratch
            .run(&format!("{command} --help"))
            .exits(0)
            .prints("Examples:")
            .prints("Exit codes:");
        assert!(
            completions.contains(command)
                && manual.contains(&format!(".SH {}", command.to_uppercase()))
        );
    }
}
