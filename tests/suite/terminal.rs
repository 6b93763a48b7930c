//! What a terminal gets: the findings, the closing summary, the help and completions.

use crate::scratch::*;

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
fn the_summary_counts_solutions_and_extra_boards() {
    let scratch = Scratch::with("a.txt", format!("{GOOD},{SOLVED}\n# once {GOOD}\n"));
    scratch
        .run("check a.txt")
        .exits(0)
        .says("1 entry came with a solution")
        .says("1 board outside the puzzles and solutions went unchecked");
}

#[test]
fn suggested_commands_carry_the_flags_that_decide_verdicts() {
    let solved = "123456456123234561561234345612612345";
    let scratch = Scratch::with("a.txt", format!("{SIX}\n{SIX},{solved}\n"));
    let flags = "--require-solutions --strict --board 6x6 --box 2x3 --symbols digits";
    scratch
        .run(&format!("check a.txt {flags}"))
        .exits(1)
        .says(&format!("show a.txt --line 1 {flags}\n"))
        .says(&format!("clean a.txt {flags} -o clean.txt"));
}

#[test]
fn no_cleaning_is_suggested_if_nothing_would_be_kept() {
    let ran = Scratch::with("a.txt", BAD).run("check a.txt");
    assert!(ran.err.contains("see the first"));
    assert!(!ran.err.contains("keep the rest"));
}
