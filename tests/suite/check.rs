//! `check` on bare lines: the report, the summary and the exit codes.

use sudoku_sieve::{Generator, Grid, Input, Kernel, Sieve};

use crate::scratch::*;

const HEADER: &str =
    "file,line,entry,problem,cells,detail,puzzle,match_file,match_line,match_entry\n";

#[test]
fn the_textbook_pair() {
    assert!(GOOD.parse::<Grid>().unwrap().is_valid() && !BAD.parse::<Grid>().unwrap().is_valid());
    let scratch = Scratch::with("a.txt", format!("{GOOD}\n{BAD}\n"));
    let row = format!(
        "a.txt,2,2,repeated_digit,r1c1 r3c3 r4c1,8 twice in column 1; 8 twice in box 1,{BAD},,,\n"
    );
    for arguments in ["check a.txt", "a.txt"] {
        assert_eq!(
            scratch.run(arguments).exits(1).out,
            format!("{HEADER}{row}")
        );
    }
    assert_eq!(scratch.pipe("check", GOOD).exits(0).out, HEADER);
}

#[test]
fn the_sample_has_one_fault_of_each_kind() {
    let scratch = Scratch::with("faults.csv", sample("faults.csv"));
    scratch.write("puzzles.txt", sample("puzzles.txt"));
    let table = scratch.read("faults.csv");
    let planted: Vec<&str> = table
        .lines()
        .skip(2)
        .map(|row| row.rsplit(',').next().unwrap())
        .collect();
    let checks = "--require minimal --max-clues 40 --against puzzles.txt --duplicates equivalent";
    assert_eq!(
        scratch
            .run(&format!("faults.csv {checks}"))
            .exits(1)
            .rows("problem"),
        planted
    );
    assert_eq!(planted.len(), 13);
}

#[test]
fn every_line_is_an_entry_or_is_counted_as_skipped() {
    let text = format!(
        "\u{feff}# a list\r\n{GOOD}\r\r  {BAD}  \n// more\n<br>\n{}\n{GOOD}",
        &GOOD[1..]
    );
    let scratch = Scratch::with("a.txt", text);
    let ran = scratch
        .run("a.txt --summary s.json")
        .exits(1)
        .says("uniqueness not checked (--require unique)");
    assert_eq!(
        ran.rows("line entry problem"),
        ["4 2 repeated_digit", "6 3 not_a_puzzle", "7 4 wrong_length"]
    );
    let summary = scratch.json("s.json");
    let counts =
        ["entries", "valid", "invalid", "skipped_lines"].map(|key| summary[key].as_u64().unwrap());
    assert_eq!((counts, &summary["complete"]), ([5, 2, 3, 3], &true.into()));
    assert_eq!(
        (
            &summary["problems"]["wrong_length"],
            &summary["files"][0]["format"]
        ),
        (&1.into(), &"lines".into())
    );
}

#[test]
fn chunk_size_threads_kernel_and_mapping_never_change_the_report() {
    let mut rng = fastrand::Rng::with_seed(1);
    let ended = |line: &str| {
        line.to_owned()
            + rng
                .choice(["\n", "\n", "\n", "\r\n", "\r", "\n\n", " x\n"])
                .unwrap()
    };
    let text: String = generated(Generator::new(2).unique(false).invalid(0.2), 5000)
        .lines()
        .map(ended)
        .collect();
    let scratch = Scratch::with("a.txt", &text);
    let report = |sieve: Sieve| {
        let mut report = Vec::new();
        assert_eq!(
            sieve
                .report([Input::path(scratch.path("a.txt"))], &mut report)
                .unwrap()
                .invalid,
            1000
        );
        report
    };
    let expected = report(Sieve::new().threads(1).kernel(Kernel::Scalar));
    for chunk in [1, 81, 82, 83, 4096, 100_000] {
        for (threads, kernel) in [1, 2, 7]
            .into_iter()
            .zip(Kernel::available().chain([Kernel::best(); 2]))
        {
            for mmap in [false, true] {
                let sieve = Sieve::new()
                    .chunk_bytes(chunk)
                    .threads(threads)
                    .kernel(kernel)
                    .mmap(mmap);
                assert!(
                    report(sieve) == expected,
                    "{chunk} bytes, {threads} threads, {kernel}, mmap {mmap}"
                );
            }
        }
    }
}

#[test]
fn a_file_of_nothing_but_faults_gets_a_row_for_each() {
    let scratch = Scratch::with("a.txt", format!("{BAD}\nx\n").repeat(30_000));
    let lines: Vec<String> = (1..=60_000).map(|line| line.to_string()).collect();
    assert_eq!(scratch.run("a.txt -j3").exits(1).rows("line"), lines);
}

#[test]
fn a_bad_input_hides_no_other_and_outranks_invalid_entries() {
    let scratch = Scratch::with("a.txt", BAD);
    scratch.write("empty.txt", "");
    let ran = scratch
        .run("gone.txt empty.txt a.txt --summary s.json")
        .exits(2);
    assert_eq!(
        ran.says("gone.txt: ")
            .says("empty.txt: no entries")
            .rows("file"),
        ["a.txt"]
    );
    assert_eq!(scratch.json("s.json")["complete"], false);
}

#[test]
fn fail_fast_stops_at_the_first_invalid_entry() {
    let scratch = Scratch::with(
        "a.txt",
        format!("{GOOD}\n").repeat(5000) + &format!("{BAD}\n").repeat(50_000),
    );
    assert_eq!(
        scratch
            .run("a.txt --fail-fast --summary s.json")
            .exits(1)
            .rows("line"),
        ["5001"]
    );
    assert_eq!(scratch.json("s.json")["complete"], false);
}

#[test]
fn users_text_stays_text_in_the_report() {
    let scratch = Scratch::with(
        "=a.txt",
        [GOOD.as_bytes(), b"\n=cmd(\"x\",y)\x1b[2J\xff\n"].concat(),
    );
    assert_eq!(
        scratch.run("=a.txt").exits(1).rows("file puzzle"),
        ["'=a.txt '=cmd(\"x\",y)\u{fffd}[2J\u{fffd}"]
    );
}

#[test]
fn quiet_hides_the_summary_and_the_bar_but_not_warnings() {
    let scratch = Scratch::with("a.txt", format!("3\n{GOOD}\n"));
    let ran = scratch
        .run("a.txt -q --progress always")
        .exits(0)
        .says("its count line says 3");
    assert_eq!(ran.err.lines().count(), 1);
    scratch.run("a.txt --progress always").says("puzzles/s");
}

#[test]
fn bad_usage_is_trouble() {
    let scratch = Scratch::with("a.txt", GOOD);
    let lacking = if cfg!(target_arch = "aarch64") {
        "avx2"
    } else {
        "neon"
    };
    scratch
        .run(&format!("a.txt --kernel {lacking}"))
        .exits(2)
        .says("cannot run");
    scratch.run("a.txt -j0").exits(2);
    scratch
        .run("a.txt --min-clues 30 --max-clues 20")
        .exits(2)
        .says("no puzzle has");
    scratch.run("a.txt -o a.txt").exits(2).says("also an input");
    assert_eq!(scratch.read("a.txt"), GOOD);
}

#[test]
fn generate_repeats_its_bytes_and_plants_what_it_says() {
    let (scratch, arguments) = (
        Scratch::new(),
        "generate -n 9000 --seed 5 --clues 26 --solutions --invalid 0.1",
    );
    let one = scratch
        .run(&format!("{arguments} -j1"))
        .exits(0)
        .says("900 with a planted fault");
    assert!(one.out == scratch.run(&format!("{arguments} -j5")).out);
    assert_eq!(
        scratch
            .pipe("check --min-clues 26 --max-clues 26", &one.out)
            .rows("line")
            .len(),
        900
    );
}

#[test]
fn generated_puzzles_come_from_unrelated_grids() {
    let scratch = Scratch::new();
    scratch
        .pipe(
            "check --duplicates equivalent",
            scratch.run("generate -n 500 --seed 1 --clues 81").out,
        )
        .exits(0);
}

#[test]
fn rows_that_are_no_part_of_a_table_are_not_read_as_such() {
    let scratch = Scratch::with("d/part-0.txt", GOOD);
    scratch.write("d/_temporary/0/part-0.txt", BAD);
    scratch.run("check d --strict").exits(0).says("1 entry");
    scratch.write("d/_delta_log/0.json", "{}");
    scratch.run("check d").exits(2).says("Delta Lake");
}
