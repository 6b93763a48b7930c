//! `stats`, `show`, `bench`, help and the closing summary.

mod outputs;

use sudoku_sieve::Generator;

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
        "split",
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

#[test]
fn bench_measures_its_baseline_and_says_what_it_ran_on() {
    let scratch = Scratch::with("a.txt", proper().join("\n"));
    let ran = scratch.run("bench a.txt -j 2 --require rules --seconds 0.01 --json");
    let found: serde_json::Value = serde_json::from_str(&ran.exits(0).out).unwrap();
    assert_eq!(found["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(found["machine"]["os"], std::env::consts::OS);
    assert_eq!(found["input"]["path"], "a.txt");
    assert!(found["date"].as_str().unwrap().ends_with('Z'));
    assert_eq!(found["results"][0]["threads"], 1);
    assert_eq!(found["results"][0]["speedup"], 1.0);
}

#[cfg(all(unix, feature = "plot"))]
#[test]
fn the_chart_names_its_puzzles_as_text() {
    let scratch = Scratch::with("<b>&.txt", proper().join("\n"));
    scratch
        .run("bench <b>&.txt --seconds 0.01 --require rules --plot a.svg")
        .exits(0);
    assert!(scratch.read("a.svg").contains("on &lt;b&gt;&amp;.txt"));
}

#[cfg(unix)]
#[test]
fn bash_completes_the_flags_of_a_command() {
    let script = "
        source completions
        COMP_WORDS=(sudoku-sieve clean --minl)
        COMP_CWORD=2
        _sudoku__sieve sudoku-sieve --minl clean
        echo ${COMPREPLY[@]}";
    let scratch = Scratch::with("script", script);
    let ran = scratch.shell("sudoku-sieve completions bash >completions && bash script");
    assert_eq!(ran.out, "--minlex\n");
}

#[test]
fn a_word_that_is_no_command_gets_a_hint() {
    let scratch = Scratch::with("a.txt", GOOD);
    scratch.run("solve a.txt").exits(2).says("clean --solve");
    scratch.run("chekc a.txt").says("the commands are check");
    scratch.run("-q clean a.txt").says("before its options");
    scratch.write("solve", GOOD);
    assert!(!scratch.run("solve a.txt").exits(0).err.contains("hint"));
}

/// What a run shows when its standard output is a terminal.
#[cfg(target_os = "linux")]
fn in_a_terminal(scratch: &Scratch, arguments: &str) -> String {
    use std::io::Read;
    use std::os::fd::FromRawFd;
    use std::ptr::{null, null_mut};

    let mut leader = 0;
    let mut follower = 0;
    // SAFETY: the first two pointers are valid, and the others may be null.
    let status = unsafe { libc::openpty(&mut leader, &mut follower, null_mut(), null(), null()) };
    assert_eq!(status, 0);
    // SAFETY: both descriptors are open, and nothing else owns them.
    let [mut leader, follower] =
        [leader, follower].map(|descriptor| unsafe { std::fs::File::from_raw_fd(descriptor) });

    let mut child = scratch.command(arguments).stdout(follower).spawn().unwrap();
    let mut shown = Vec::new();
    // Reading fails once the other end is closed, and keeps what came before.
    let _ = leader.read_to_end(&mut shown);
    child.wait().unwrap();
    String::from_utf8(shown).unwrap()
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_the_first_findings_as_a_table() {
    let scratch = Scratch::with("a.txt", format!("{BAD}\n").repeat(1500));
    let table = in_a_terminal(&scratch, "check a.txt");
    assert_eq!(table.matches("8 twice in box 1").count(), 20, "{table}");
    assert!(table.contains("first 20 of 1,500") && table.contains("-o report.csv"));
    let report = in_a_terminal(&scratch, "check a.txt -o -");
    assert_eq!(report.lines().count(), 1501);
}

#[cfg(all(target_os = "linux", feature = "npy"))]
#[test]
fn a_terminal_gets_no_binary_output() {
    let scratch = Scratch::with("a.txt", GOOD);
    assert_eq!(in_a_terminal(&scratch, "clean a.txt --to npy"), "");
    assert!(in_a_terminal(&scratch, "clean a.txt --to csv").contains(GOOD));
}

#[test]
fn an_even_spread_of_clues_gets_one_shade() {
    let scratch = Scratch::with("even.txt", generated(Generator::new(1).unique(false), 5000));
    scratch.write("uneven.txt", format!("{GOOD}\n").repeat(5000));
    let even = scratch.run("stats even.txt").exits(0).out;
    // The legend has one of each.
    assert_eq!(even.matches("░░").count(), 1);
    assert_eq!(even.matches("▓▓").count(), 1);
    let uneven = scratch.run("stats uneven.txt").exits(0).out;
    assert_eq!(uneven.matches("100 ██").count(), 30);
}

/// A 6x6 puzzle with one blank in each row, and so with one solution.
const SIX: &str = ".234564.612323.561561.343456.261234.";

#[test]
fn show_draws_a_proper_puzzles_solution_and_rating() {
    let scratch = Scratch::new();
    scratch
        .run(&format!("show {GOOD} --rate"))
        .exits(0)
        .prints("│ 5 3 4 │ 6 7 8 │ 9 1 2 │")
        .prints("one solution")
        .prints("(easy); hardest technique: ");
    let ambiguous = scratch.run(&format!("show {:.<81}", "123")).exits(0);
    let drawn = ambiguous.prints("more than 1,000 solutions").out;
    assert_eq!(drawn.matches('┌').count(), 1);
}

#[test]
fn show_draws_other_boards_with_their_boxes() {
    let scratch = Scratch::with("a.txt", SIX);
    scratch
        .run("show a.txt --board 6x6")
        .exits(0)
        .prints("│ . 2 3 │ 4 5 6 │  │ 1 2 3 │ 4 5 6 │");
    scratch
        .run("show a.txt --box 3x2")
        .exits(1)
        .prints("┌─────┬─────┬─────┐");
    let unexpected = scratch.run("show a.txt").exits(1).prints("--board");
    assert!(!unexpected.out.contains('┌'));
}

#[test]
fn board_flags_that_cannot_agree_are_refused() {
    let scratch = Scratch::with("a.txt", SIX);
    for (arguments, words) in [
        ("check a.txt --board 4x4 --box 3x2", "is for 6x6 boards"),
        ("check a.txt --box 5x1", "rows by columns"),
        ("check a.txt --max-clues 82", "81 cells"),
        ("generate -n 1 --board any", "9x9, 12x12"),
    ] {
        scratch.run(arguments).exits(2).says(words);
    }
}

#[test]
fn stats_draws_each_size_and_the_ratings() {
    let scratch = Scratch::with("mixed.txt", format!("{GOOD}\n{SIX}\n"));
    scratch
        .run("stats mixed.txt --board any")
        .exits(0)
        .prints("6x6 boards: 1")
        .prints("9x9 boards: 1");
    scratch.write("a.txt", GOOD);
    scratch
        .run("stats a.txt --rate")
        .exits(0)
        .prints("Puzzles by level")
        .prints("easy  1 100.0%")
        .prints("Puzzles by rating");
}

#[test]
fn the_summary_names_other_sizes_and_their_flag() {
    let scratch = Scratch::with("a.txt", SIX);
    scratch
        .run("check a.txt")
        .exits(1)
        .says("1 entry is 6x6; --board 6x6");
    scratch.write("b.txt", GOOD);
    scratch.run("check a.txt b.txt").says("--board any");
}

#[test]
fn the_summary_counts_solutions_and_strays() {
    let scratch = Scratch::with("a.txt", format!("{GOOD},{SOLVED}\n# once {GOOD}\n"));
    scratch
        .run("check a.txt")
        .exits(0)
        .says("1 entry came with a solution")
        .says("1 board outside the puzzles and solutions went unchecked");
}

#[test]
fn suggested_commands_carry_the_flags_that_decide_verdicts() {
    let scratch = Scratch::with("a.txt", SIX);
    let flags = "--require-solutions --strict --board 6x6 --box 2x3 --symbols digits";
    scratch
        .run(&format!("check a.txt {flags}"))
        .exits(1)
        .says(&format!("show a.txt --line 1 {flags}\n"))
        .says(&format!("clean a.txt {flags} -o clean.txt"));
}
