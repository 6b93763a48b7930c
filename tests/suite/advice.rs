//! The help, and what is said to someone who has made a common slip.

use crate::scratch::{GOOD, Scratch, lines};

#[test]
fn the_short_help_fits_a_narrow_terminal() {
    let scratch = Scratch::new();
    assert!(scratch.run("--help").out.lines().count() < 24);
    for command in [
        "", "check", "clean", "split", "stats", "show", "generate", "bench",
    ] {
        let help = |columns| {
            let mut command = scratch.command(&format!("{command} -h"));
            String::from_utf8(command.env("COLUMNS", columns).output().unwrap().stdout).unwrap()
        };
        let examples = |columns| help(columns).split_once("Examples:").unwrap().1.to_owned();
        assert_eq!(examples("80"), examples("100"), "{command}");
        assert!(help("80").lines().count() <= 48, "{command}");
    }
    assert!(!scratch.run("generate --help").out.contains("- any"));
    scratch.run("generate -n 1 --board any").exits(2);
}

#[test]
fn each_slip_gets_its_advice() {
    let scratch = Scratch::with("p.txt", lines([GOOD]));
    scratch.write("q.csv", format!("id,puzzle\n1,{GOOD}\n"));
    for (arguments, advice) in [
        ("clean p.txt out.txt", "use `-o out.txt`"),
        (&format!("check {GOOD}"), "sudoku-sieve show 53."),
        ("check p.txt --rate", "`stats --rate`"),
        ("p.txt --rate=full", "`stats --rate`"),
        ("clean p.txt --rate full", "--rate=full"),
        ("check p.txt --unique", "--require unique"),
        ("clean p.txt --limit 5", "--sample N"),
        ("check p.txt --solve", "--solve goes with `clean`"),
        ("check p.txt --max-rating easy", "--level"),
        ("grade p.txt", "stats --grade"),
        ("clean p.txt q.csv", "--to csv"),
    ] {
        scratch.run(arguments).exits(2).says(advice);
    }
    scratch
        .run("clean p.txt --to jsonl -o a.csv")
        .exits(2)
        .says("despite its name");
    assert!(!scratch.run("clean p.txt - -o a.txt").err.contains("hint"));
}

#[cfg(feature = "npy")]
#[test]
fn rejects_that_are_lines_are_not_named_as_an_array() {
    use crate::scratch::BAD;

    let scratch = Scratch::with("p.txt", lines([GOOD, BAD]));
    scratch
        .run("clean p.txt -o a.npy --rejects r.npy")
        .exits(2)
        .says("r.npy: that format cannot hold damaged entries");
    scratch.run("clean p.txt -o a.npy --rejects r.txt").exits(0);
    assert_eq!(scratch.read("r.txt"), lines([BAD]));
    scratch.run("clean a.npy -o b.npy --rejects r.npy").exits(0);
}

#[test]
fn show_counts_the_solutions_of_an_ambiguous_puzzle() {
    let scratch = Scratch::new();
    let show =
        |flags: &str, puzzle: &str, cells| scratch.run(&format!("show {flags} {puzzle:.<cells$}"));
    show("", "123", 81)
        .exits(0)
        .prints("more than 1,000 solutions");
    show("--board 4x4", "1234", 16)
        .exits(0)
        .prints("but 12 solutions");
    show("--board 4x4 --require unique", "1", 16)
        .exits(1)
        .prints("it has 72 solutions");
    show("--board 6x6", "123456456123214365365214", 36).prints("but 8 solutions");
}

#[test]
fn an_input_that_cannot_be_read_is_not_said_to_have_too_few_entries() {
    for command in [
        "split gone.txt --into a=9 --into b=1",
        "clean gone.txt --sample 5",
    ] {
        let ran = Scratch::new().run(command).exits(2).says("gone.txt");
        assert!(!ran.err.contains("warning"), "{}", ran.err);
    }
}
