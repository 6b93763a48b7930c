//! Runs the commands in the README, the recipes and the help, in order and on the files in data/.
//!
//! In a `console` block, a line that starts with `$ ` is a command, and the lines after it are what it
//! prints, less any timing. `...` stands for lines left out. In an `sh` block, each line that starts
//! with the program is a command.

use std::path::Path;

use crate::scratch::Scratch;

const CARGO_RUN: &str = "cargo run --release --";

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn beside_data() -> Scratch {
    let scratch = Scratch::new();
    std::os::unix::fs::symlink(root().join("data"), scratch.path("data")).unwrap();
    scratch
}

/// Runs a command, which must succeed and print the lines that are `shown`.
fn replay(scratch: &Scratch, command: &str, shown: &str) {
    let quick = command.replace(CARGO_RUN, "sudoku-sieve").replace(
        "sudoku-sieve bench",
        "sudoku-sieve bench --size 40K --seconds 0.01",
    );
    let ran = scratch.shell(&format!("exec 2>&1; {quick}"));
    assert!(matches!(ran.code, Some(0 | 1)), "{command}\n{}", ran.out);
    let mut printed = ran.out.lines();
    for line in shown.lines().filter(|line| *line != "...") {
        let untimed = line
            .rsplit_once(" (")
            .filter(|pair| pair.1.ends_with("/s)"))
            .map_or(line, |pair| pair.0);
        assert!(
            printed.any(|printed| printed.starts_with(untimed)),
            "{command}\nlacks {line:?}:\n{}",
            ran.out
        );
    }
}

fn commands_in(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines();
    lines.filter(|line| line.starts_with("sudoku-sieve ") || line.starts_with(CARGO_RUN))
}

/// Returns the number of commands.
fn replay_page(page: &str) -> usize {
    let text = std::fs::read_to_string(root().join(page)).unwrap();
    let mut steps = Vec::new();
    for block in text.split("```").skip(1).step_by(2) {
        if let Some(session) = block.strip_prefix("console") {
            let commands = session.split("\n$ ").skip(1);
            steps.extend(commands.map(|step| step.split_once('\n').unwrap_or((step, ""))));
        } else if block.starts_with("sh") {
            steps.extend(commands_in(block).map(|command| (command, "")));
        }
    }
    let scratch = beside_data();
    for (command, shown) in &steps {
        replay(&scratch, command, shown);
    }
    steps.len()
}

#[test]
fn the_readme_shows_what_the_commands_print() {
    assert!(replay_page("README.md") >= 10);
}

#[test]
fn the_manual_shows_what_the_commands_print() {
    for page in ["commands", "output", "ratings", "recipes"] {
        assert!(replay_page(&format!("docs/{page}.md")) > 0, "{page}");
    }
}

#[test]
fn the_examples_in_the_help_run() {
    for command in [
        "",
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
        let scratch = beside_data();
        let help = scratch.run(&format!("{command} --help")).out;
        let (_, examples) = help.split_once("Examples:\n").unwrap();
        let examples = Vec::from_iter(examples.lines().map_while(|line| line.strip_prefix("  ")));
        assert!(!examples.is_empty(), "{command}");
        for example in examples {
            replay(&scratch, example, "");
        }
    }
}
