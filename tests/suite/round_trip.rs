//! What `clean` writes passes `check`, with every entry and solution that it kept.

use crate::scratch::*;

fn targets() -> Vec<&'static str> {
    let mut targets = vec!["--to lines", "--to csv", "--to jsonl", "--to json"];
    if cfg!(feature = "parquet") {
        targets.push("--to parquet");
    }
    targets
}

/// Cleans, checks the output strictly, and gives its entries and its solutions.
#[track_caller]
fn clean_and_check(scratch: &Scratch, arguments: &str) -> Vec<u64> {
    for command in [&format!("clean {arguments} -o out"), "check out --strict"] {
        let ran = scratch.summarise(command);
        assert_eq!(ran.code, Some(0), "clean {arguments}\n{}", ran.err);
    }
    scratch.counts("entries with_solution")
}

/// Copies a sample to `scratch`, and gives the number of its two valid entries that have solutions.
fn add_sample(scratch: &Scratch, name: &str) -> u64 {
    scratch.write(name, sample(&format!("formats/{name}")));
    scratch.summarise(&format!("check {name}")).exits(1);
    scratch.counts("with_solution")[0].min(2)
}

#[test]
fn each_sample_passes_in_its_own_format_alone_and_joined() {
    let scratch = Scratch::new();
    for (name, _, _) in format_samples() {
        let solutions = add_sample(&scratch, name);
        for flags in ["", "--minlex", "--blank 0"] {
            let alone = clean_and_check(&scratch, &format!("{name} {flags}"));
            assert_eq!(alone, [2, solutions], "{name} {flags}");
            let joined = clean_and_check(&scratch, &format!("{name} {name} {name} {flags}"));
            assert_eq!(joined, [6, 3 * solutions], "{name} {flags}");
        }
    }
}

#[test]
fn each_sample_passes_in_every_target() {
    let scratch = Scratch::new();
    for (name, _, _) in format_samples() {
        let solutions = add_sample(&scratch, name);
        for target in targets() {
            let kept = if target == "--to lines" { 0 } else { solutions };
            let counts = clean_and_check(&scratch, &format!("{name} {target}"));
            assert_eq!(counts, [2, kept], "{name} {target}");
        }
    }
}

#[test]
fn all_samples_pass_when_they_are_merged() {
    let scratch = Scratch::new();
    let names: Vec<&str> = format_samples().iter().map(|sample| sample.0).collect();
    let solutions: u64 = names.iter().map(|name| add_sample(&scratch, name)).sum();
    let entries = 2 * names.len() as u64;
    let inputs = names.join(" ");
    for target in &targets()[1..] {
        let merged = clean_and_check(&scratch, &format!("{inputs} {target}"));
        assert_eq!(merged, [entries, solutions], "{target}");
        let solved = clean_and_check(&scratch, &format!("{inputs} {target} --solve --minlex"));
        assert_eq!(solved, [entries, entries], "{target}");
    }
}

/// No entry or solution may change its role.
#[test]
fn unlike_lists_are_joined_without_loss() {
    let pairs = pairs(1000);
    let scratch = Scratch::new();
    let lists = [
        ("bare", "P\n", 0),
        ("rated", "a P 1.5\n", 0),
        ("beside", "P S\n", 1000),
        ("after", "P\nS\n", 1000),
        ("full", "S\n", 0),
    ];
    for (name, row, _) in lists {
        let rows = pairs.iter();
        let rows = rows.map(|pair| row.replace('P', &pair.0).replace('S', &pair.1));
        scratch.write(name, rows.collect::<String>().trim_end());
    }
    for (first, _, first_solutions) in lists {
        for (second, _, second_solutions) in lists {
            let inputs = format!("{first} {second}");
            scratch.run(&format!("clean {inputs} -o out")).exits(0);
            let expected = [2000, first_solutions + second_solutions];
            if first != second && expected[1] == 0 && inputs.contains("full") {
                scratch
                    .summarise("check out")
                    .exits(0)
                    .says("--solution-file");
                assert_eq!(
                    scratch.counts("entries with_solution"),
                    expected,
                    "{inputs}"
                );
                continue;
            }
            assert_eq!(clean_and_check(&scratch, &inputs), expected, "{inputs}");
            let moved = clean_and_check(&scratch, &format!("{inputs} --minlex"));
            assert_eq!(moved, expected, "{inputs}");
        }
    }
}
