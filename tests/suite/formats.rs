//! Each format, its detection, and the diagnoses.

use crate::scratch::*;

#[test]
fn each_sample_is_detected_from_a_file_and_from_a_pipe() {
    for (name, format, line) in format_samples() {
        let content = sample(&format!("formats/{name}"));
        let scratch = Scratch::with("unnamed", &content);
        for ran in [
            scratch.run("unnamed"),
            scratch.pipe("--summary s.json", &content),
        ] {
            assert_eq!(
                ran.exits(1).rows("line entry problem"),
                [format!("{line} 2 repeated_digit")],
                "{name}"
            );
        }
        let file = &scratch.json("s.json")["files"][0];
        assert_eq!(
            (&file["format"], &file["entries"]),
            (&format.into(), &3.into()),
            "{name}"
        );
    }
}

#[test]
fn utf_16_reads_as_utf_8_does() {
    let text = format!("\u{feff}Grilles d'été\r\n{GOOD}\r\n{BAD}\r\n");
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = text.encode_utf16().flat_map(order).collect();
        assert_eq!(
            Scratch::new()
                .pipe("", bytes)
                .exits(1)
                .says("Grilles d'été")
                .rows("line"),
            ["3"]
        );
    }
}

#[test]
fn another_mark_is_a_blank_only_where_it_stands_for_all_of_them() {
    let marked = "_-*?xX"
        .chars()
        .map(|mark| GOOD.replace('.', &mark.to_string()) + "\n");
    let text = marked.collect::<String>() + &GOOD.replacen('.', "x", 20);
    assert_eq!(
        Scratch::new().pipe("", text).rows("line problem"),
        ["7 bad_character"]
    );
}

#[test]
fn a_solution_must_be_whole_keep_the_rules_and_agree_with_the_clues() {
    let relabelled = SOLVED.replace('1', "x").replace('2', "1").replace('x', "2");
    let solutions = [
        SOLVED,
        "",
        &SOLVED[1..],
        &SOLVED.replacen('4', "0", 1),
        &SOLVED.replacen('4', "6", 1),
        &relabelled,
    ];
    let table = solutions
        .iter()
        .fold("puzzle,solution\n".to_owned(), |table, s| {
            format!("{table}{GOOD},{s}\n")
        });
    let scratch = Scratch::with("a.csv", table);
    let ran = scratch
        .run("a.csv")
        .exits(1)
        .says("rules and solutions checked");
    assert_eq!(
        ran.rows("entry problem"),
        [3, 4, 5, 6].map(|entry| format!("{entry} bad_solution"))
    );
    assert_eq!(
        ran.rows("cells")[1..3],
        ["r1c3", "r1c3 r1c4 r2c1 r4c3"].map(|cells| cells.replace("r4c3", "r5c3"))
    );
    scratch.run("a.csv --ignore-solutions").exits(0);
}

#[test]
fn a_damaged_entry_is_given_its_likely_cause() {
    let zeros = format!("00{}", &GOOD.replace('.', "0")[2..]);
    for (puzzle, problem, cause) in [
        ("4.30E+78", "number_damage", "spreadsheet"),
        (
            zeros.trim_start_matches('0'),
            "wrong_length",
            "leading zeros",
        ),
        ("1..2.2....1.2..4", "wrong_length", "4x4"),
        (&"1.....".repeat(6), "wrong_length", "6x6"),
        (&"A1..".repeat(64), "wrong_length", "16x16"),
        (&"1.3.5.7.9".repeat(81), "wrong_length", "pencilmarks"),
        ("#NAME?", "not_a_puzzle", "not digits"),
        ("\"53..7", "not_a_puzzle", "never closed"),
    ] {
        let ran = Scratch::new().pipe(
            "",
            format!("puzzle,solution\n{puzzle},{SOLVED}\n{GOOD},{SOLVED}\n"),
        );
        assert_eq!(
            ran.prints(cause).says("2 entries").rows("line problem"),
            [format!("2 {problem}")]
        );
    }
}

#[test]
fn a_file_without_entries_is_named_for_what_it_is() {
    for (content, words) in [
        ("", "is empty"),
        (
            "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n",
            "Git LFS",
        ),
        (
            "<!DOCTYPE html>\n<html><body>Sign in</body></html>",
            "HTML page",
        ),
        ("\x7fELF\x02\x01\x01\0\0\0", "binary data"),
        ("puzzle,solution\n", "only a header"),
        ("{\"error\": \"not found\"}", "no puzzles"),
    ] {
        Scratch::with("a.csv", content)
            .run("a.csv")
            .exits(2)
            .says("a.csv: ")
            .says(words);
    }
}

#[test]
fn broken_syntax_names_its_line() {
    let rows = GOOD
        .as_bytes()
        .chunks(9)
        .map(|row| String::from_utf8_lossy(row) + "\n")
        .collect::<String>();
    for (content, words) in [
        (
            format!("[\n\"{GOOD}\",\n\"{GOOD}"),
            "line 3: the JSON is cut short",
        ),
        (
            format!("<opensudoku>\n<game data=\"{GOOD}\"/>\n"),
            "line 3: the XML is cut short",
        ),
        (format!("{rows}{rows}{}", &rows[10..]), "line 1: 26 rows"),
        (
            format!("{}\n{}", "[".repeat(100), "[".repeat(100)),
            "line 2: nested deeper than the limit of 128",
        ),
    ] {
        Scratch::new().pipe("", content).exits(2).says(words);
    }
}

#[test]
fn the_remains_of_several_labelled_grids_do_not_pass_as_one() {
    let band = |n: usize| {
        (0..3)
            .map(|row| GOOD[27 * n + 9 * row..][..9].to_owned() + "\n")
            .collect::<String>()
    };
    let text = format!("Grid 1\n{}Grid 2\n{}Grid 3\n{}", band(0), band(1), band(2));
    assert_eq!(Scratch::new().pipe("", text).rows("line"), ["2", "6", "10"]);
}

#[test]
fn flags_settle_what_content_cannot() {
    let scratch = Scratch::with("a.csv", format!("first,second\n{GOOD},{BAD}\n"));
    scratch.run("a.csv").exits(2).says("--puzzle-column");
    scratch.run("a.csv --puzzle-column first").exits(0);
    scratch.run("a.csv --puzzle-column SECOND").exits(1);
    scratch.run("a.csv --puzzle-column 2").exits(1);
    scratch
        .run("a.csv --puzzle-column third")
        .exits(2)
        .says("the file has \"first\", \"second\"");
    scratch
        .pipe("-d ! --solution-column 1", format!("{SOLVED}!{GOOD}\n"))
        .exits(0)
        .says("solutions checked");
    scratch.run("a.csv --from parquet").exits(2);
}

#[test]
fn a_directory_is_read_in_name_order_without_its_other_files() {
    let scratch = Scratch::new();
    let mut names: Vec<String> = (0..700).map(|n| format!("d/{}/{n}.sdk", n % 3)).collect();
    names.iter().for_each(|name| scratch.write(name, BAD));
    names.sort();
    scratch.write("d/README.md", "Some puzzles.\n");
    scratch.write("d/.hidden", BAD);
    scratch.write("d/old/a.txt", BAD);
    scratch
        .run("d --exclude old -o d/report.csv")
        .exits(1)
        .says("passed over d/README.md");
    let found = scratch.run("d --exclude old -j4").exits(1).rows("file");
    assert_eq!(
        found
            .iter()
            .map(|name| name.replace('\\', "/"))
            .collect::<Vec<_>>(),
        names
    );
    scratch.write("d/empty.csv", "");
    scratch.run("d").exits(2).says("empty.csv");
}

#[cfg(not(feature = "compression"))]
#[test]
fn a_small_build_names_the_feature_that_a_file_needs() {
    Scratch::new()
        .pipe("", b"\x1f\x8b\x08\0")
        .exits(2)
        .says("--features compression");
    Scratch::new()
        .pipe("", b"PK\x03\x04\0\0")
        .exits(2)
        .says("--features archives");
}

#[test]
fn zeros_in_a_list_do_not_hide_it_in_a_directory() {
    for start in [format!("\0{}", &GOOD[1..]), "\0".repeat(4096)] {
        let scratch = Scratch::with("in/a.txt", format!("{start}\n{GOOD}\n{GOOD}\n"));
        assert_eq!(
            scratch
                .run("check in")
                .exits(1)
                .says("3 entries")
                .rows("line"),
            ["1"]
        );
    }
}
