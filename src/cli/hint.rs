//! Helps someone who typed a command or a flag that does not exist, or left one out.
//!
//! `check` is the default command, so it takes any unknown word for an input.

use std::path::Path;

use clap::Command;
use clap::error::{ContextKind, ContextValue};
use sudoku_sieve::{Input, InputErrorKind, Problem, Sieve};

use super::rate;
use super::view::terminal::{harmless, shell_word};

/// Words that people try, and the arguments that do the job.
const GUESSES: &[(&[&str], &str)] = &[
    (&["solve"], "clean --solve"),
    (&["rate"], "clean --rate"),
    (&["grade", "score"], "stats --grade"),
    (&["sample"], "clean --sample N"),
    (&["augment"], "clean --augment K"),
    (&["validate", "verify"], "check"),
    (&["filter"], "clean"),
    (&["convert", "merge"], "clean --to csv"),
    (&["dedup", "dedupe", "uniq"], "clean --duplicates exact"),
    (&["fix", "repair"], "clean --repair"),
    (&["count", "info", "describe"], "stats"),
    (&["draw", "print", "view"], "show"),
];

/// Flags that people try, and what does the job.
const FLAG_GUESSES: &[(&[&str], &str)] = &[
    (
        &["--unique"],
        "--require unique drops or reports puzzles with several solutions, and --duplicates exact copies",
    ),
    (
        &["--minimal"],
        "use --require minimal; `generate --unique` makes minimal puzzles",
    ),
    (
        &["--limit", "--head", "--count", "-n"],
        "`clean --sample N` keeps N entries, `generate -n N` makes N, and `check --fail-fast` stops at the first invalid one",
    ),
    (
        &["--rate"],
        "`stats --rate` counts the ratings, and `clean --rate` writes them",
    ),
    (&["--difficulty"], "use --level, as in --level hard"),
    (
        &["--dedup", "--dedupe"],
        "use --duplicates exact, or --duplicates equivalent",
    ),
    (
        &["--format"],
        "--to chooses the format of the output, and --from that of the inputs",
    ),
];

/// Replaces the guesses in an error about an unknown flag with advice, if there is any.
pub fn for_mistaken_flag(mut error: clap::Error, root: &Command) -> clap::Error {
    let (clap::error::ErrorKind::UnknownArgument, Some(ContextValue::String(flag))) =
        (error.kind(), error.get(ContextKind::InvalidArg))
    else {
        return error;
    };
    if let Some(advice) = advice_for_flag(flag, root) {
        error.remove(ContextKind::SuggestedArg);
        error.remove(ContextKind::Usage);
        error.insert(
            ContextKind::Suggested,
            ContextValue::StyledStrs(vec![advice.into()]),
        );
    }
    error
}

fn advice_for_flag(flag: &str, root: &Command) -> Option<String> {
    if let Some((_, advice)) = FLAG_GUESSES.iter().find(|(flags, _)| flags.contains(&flag)) {
        return Some(advice.to_string());
    }
    let long = flag.strip_prefix("--")?;
    let has_it = |command: &&Command| {
        command
            .get_arguments()
            .any(|arg| arg.get_long() == Some(long))
    };
    let commands: Vec<&str> = root
        .get_subcommands()
        .filter(has_it)
        .map(Command::get_name)
        .collect();
    (!commands.is_empty()).then(|| format!("{flag} goes with `{}`", commands.join("`, `")))
}

/// A hint for the first input that names no file, and is plainly something else.
pub fn for_mistaken_input(inputs: &[&Path]) -> Option<String> {
    let missing = inputs
        .iter()
        .filter(|path| path.symlink_metadata().is_err());
    missing.filter_map(|path| path.to_str()).find_map(|text| {
        if is_typed_puzzle(Sieve::new(), text) {
            return Some(format!(
                "that is a puzzle, not a file; try `sudoku-sieve show {}`",
                shell_word(text)
            ));
        }
        rate::parse_ceiling(text)
            .is_ok()
            .then(|| format!("a ceiling is written --rate={text}"))
    })
}

/// Whether an argument was meant as a puzzle, however damaged, of a size that `reader` takes.
pub fn is_typed_puzzle(reader: Sieve, text: &str) -> bool {
    let summary = reader.check([Input::slice("", text.as_bytes())], |_| {});
    summary.is_ok_and(|summary| {
        let mut errors = summary.errors.iter();
        !summary.problems.contains_key(&Problem::NotAPuzzle)
            && errors.all(|error| error.kind != InputErrorKind::NoEntries)
    })
}

/// A hint for `clean in.txt out.txt`.
pub fn for_missing_output_flag(inputs: &[&Path]) -> Option<String> {
    let [_, .., last] = inputs else {
        return None;
    };
    // `archive.zip/member` is no file either.
    let is_in_archive = last.ancestors().any(Path::is_file) && !last.exists();
    let is_new = last.symlink_metadata().is_err() && last.extension().is_some() && !is_in_archive;
    let name = harmless(&shell_word(&last.to_string_lossy()));
    (is_new && for_mistaken_input(&[last]).is_none())
        .then(|| format!("to write to {name}, use `-o {name}`"))
}

/// A hint, if the first input is a bare word that names no file.
pub fn for_mistaken_command(first_input: &Path, root: &Command) -> Option<String> {
    let word = first_input.to_str()?;
    let is_word = !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphabetic());
    if !is_word || word == "full" || first_input.symlink_metadata().is_ok() {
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
