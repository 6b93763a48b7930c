//! Runs the commands in the README and the recipes.
//!
//! In a `console` block, a line that starts with `$ ` is a command, and the lines after it are what it
//! prints, less any timing. `...` stands for lines left out.

use std::path::Path;

use crate::scratch::Scratch;

fn replay(page: &str) {
    let (root, scratch) = (Path::new(env!("CARGO_MANIFEST_DIR")), Scratch::new());
    std::os::unix::fs::symlink(root.join("data"), scratch.path("data")).unwrap();
    let text = std::fs::read_to_string(root.join(page)).unwrap();
    let blocks = text
        .split("```console")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap());
    let steps: Vec<&str> = blocks
        .flat_map(|block| block.split("\n$ ").skip(1))
        .collect();
    assert!(!steps.is_empty(), "{page} has no commands");
    for step in steps {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let ran = scratch.shell(&format!(
            "exec 2>&1; {}",
            command.replace("cargo run --release --", "sudoku-sieve")
        ));
        assert!(
            matches!(ran.code, Some(0 | 1)),
            "{page}: {command}\n{}",
            ran.out
        );
        let mut printed = ran.out.lines();
        for line in shown.lines().filter(|line| *line != "...") {
            let untimed = line
                .rsplit_once(" (")
                .filter(|pair| pair.1.ends_with("/s)"))
                .map_or(line, |pair| pair.0);
            assert!(
                printed.any(|own| own.starts_with(untimed)),
                "{page}: {command}\nlacks {line:?}:\n{}",
                ran.out
            );
        }
    }
}

#[test]
fn the_readme_shows_what_the_commands_print() {
    replay("README.md");
}

#[test]
fn the_recipes_show_what_the_commands_print() {
    replay("docs/recipes.md");
}
