//! Helps someone who typed a command that does not exist.
//!
//! `check` is the default command, so it takes any unknown word for an input.

use std::path::Path;

use clap::Command;

/// Words that people try, and the arguments that do the job.
const GUESSES: &[(&[&str], &str)] = &[
    (&["solve"], "clean --solve"),
    (&["rate", "grade"], "clean --rate"),
    (&["validate", "verify"], "check"),
    (&["filter"], "clean"),
    (&["convert", "merge"], "clean --to csv"),
    (&["dedup", "dedupe", "uniq"], "clean --duplicates exact"),
    (&["fix", "repair"], "clean --repair"),
    (&["count", "info", "describe"], "stats"),
    (&["draw", "print", "view"], "show"),
];

/// A hint, if the first input is a bare word that names no file.
pub fn for_mistaken_command(first_input: &Path, root: &Command) -> Option<String> {
    let word = first_input.to_str()?;
    let is_word = !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphabetic());
    if !is_word || first_input.symlink_metadata().is_ok() {
        return None;
    }
    if root.find_subcommand(word).is_some() {
        return Some(format!(
            "a command comes before its options: sudoku-sieve {word} [OPTIONS]"
        ));
    }
    for (words, arguments) in GUESSES {
        if words.contains(&word) {
            return Some(format!(
                "there is no command `{word}`; try `sudoku-sieve {arguments} INPUT`"
            ));
        }
    }
    let commands: Vec<&str> = root.get_subcommands().map(Command::get_name).collect();
    Some(format!(
        "`{word}` is neither a file nor a command; the commands are {}",
        commands.join(", ")
    ))
}
