//! What the command's outputs may replace, and what it says about their names.

use crate::scratch::*;

#[test]
fn a_report_replaces_no_data_in_an_input_directory() {
    let scratch = Scratch::with("d/a.txt", BAD);
    scratch.write("d/b.txt", GOOD);
    scratch.write("c.txt", GOOD);
    for arguments in [
        "check d -o d/a.txt",
        "check d --summary ./d/../d/a.txt",
        "check c.txt --against d -o d/a.txt",
        "clean d --report d/a.txt",
    ] {
        scratch.run(arguments).exits(2).says("is never replaced");
        assert_eq!(scratch.read("d/a.txt"), BAD);
    }
}

#[cfg(unix)]
#[test]
fn a_file_linked_into_an_input_directory_is_guarded_too() {
    let scratch = Scratch::with("d/a.txt", GOOD);
    scratch.write("elsewhere.txt", BAD);
    std::os::unix::fs::symlink("../elsewhere.txt", scratch.path("d/link.txt")).unwrap();
    for command in ["check", "clean"] {
        let ran = scratch.run(&format!("{command} d -o elsewhere.txt"));
        ran.exits(2).says("is never replaced");
    }
    assert_eq!(scratch.read("elsewhere.txt"), BAD);
}

#[test]
fn a_report_or_summary_replaces_an_earlier_one() {
    let mut endings = vec![""];
    if cfg!(feature = "compression") {
        endings.extend([".gz", ".zst"]);
    }
    for ending in endings {
        let scratch = Scratch::with("d/a.txt", BAD);
        let arguments = format!("check d -o d/r.csv{ending} --summary d/s.json{ending}");
        for _ in 0..2 {
            scratch.run(&arguments).exits(1).says("1 entry");
        }
    }
}

#[test]
fn a_name_that_promises_another_format_is_an_error() {
    let scratch = Scratch::with("a.txt", GOOD);
    for extension in "xlsx xls ods npz xml pdf png".split(' ') {
        let ran = scratch.run(&format!("clean a.txt -o b.{extension}"));
        ran.exits(2).says(&format!("b.{extension}: "));
    }
    for flags in [
        "--to csv -o b.parquet",
        "--to csv -o b.json",
        "--to arrow -o b.txt",
    ] {
        scratch
            .run(&format!("clean a.txt {flags}"))
            .exits(2)
            .says("despite its name");
    }
    scratch.run("generate -n 1 -o b.pdf").exits(2);
    assert_eq!(scratch.names(), ["a.txt"]);
    let fitting = scratch.run("clean a.txt --to json -o b.json -q");
    assert_eq!(fitting.exits(0).err, "");
}

#[test]
fn split_names_each_part_and_takes_the_weight_after_the_last_equals_sign() {
    let scratch = Scratch::with("a.txt", proper().join("\n"));
    scratch
        .run("split a.txt --into set=train.txt=3 --into test.txt=1")
        .exits(0)
        .says(") to set=train.txt")
        .says(") to test.txt");
    let train = scratch.read("set=train.txt").lines().count();
    let test = scratch.read("test.txt").lines().count();
    assert_eq!(train + test, proper().len());
    assert!(train > test);
}

#[test]
fn a_split_that_fails_writes_no_part() {
    let scratch = Scratch::with("a.txt", GOOD);
    for arguments in [
        "--into x=1 --into y",
        "--into x=1 --into y=-1",
        "--into x=1 --into x=1",
        "--into x=1 --into a.txt=1",
        "--into x=1 --into nowhere/y=1",
        "--into x.jsonl=1 --into y.parquet=1 --to jsonl",
        "gone.txt --into x=1 --into y=1",
    ] {
        scratch.run(&format!("split a.txt {arguments}")).exits(2);
        assert_eq!(scratch.names(), ["a.txt"], "{arguments}");
    }
}

#[test]
fn a_solution_file_is_guarded_as_an_input() {
    let scratch = Scratch::with("a.txt", GOOD);
    scratch.write("s.txt", SOLVED);
    scratch
        .run("clean a.txt --solution-file s.txt --solution-output s.txt")
        .exits(2)
        .says("also an input");
    scratch.run("clean a.txt --solution-output t.txt").exits(2);
}
