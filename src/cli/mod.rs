//! The command line: one module for each command, and what they share.

mod bench;
mod check;
mod choices;
mod clean;
mod dataset;
mod filter;
mod flags;
mod generate;
mod help;
mod hint;
mod manual;
mod options;
mod output;
pub mod process;
mod rate;
mod run_options;
mod selection;
mod show;
mod split;
mod stats;
mod view;
mod writing;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use process::Outcome;

const HELP: &str = "\
Examples:
  sudoku-sieve data/faults.csv                  # report the invalid entries
  sudoku-sieve clean data/faults.csv -o ok.csv  # keep the valid ones
  sudoku-sieve clean -h                         # list its common flags

Exit codes: 0 valid or done, 1 something is invalid, 2 error.";

const USAGE: &str = "sudoku-sieve [COMMAND] [OPTIONS] [INPUT]...";

/// Validates, cleans, rates, splits and makes Sudoku datasets, in most formats
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
#[command(override_usage = USAGE, after_help = HELP, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    check: check::Check,
}

#[derive(Subcommand)]
enum Command {
    /// Report the invalid entries as CSV (the default command)
    #[command(after_help = check::HELP)]
    Check(check::Check),
    /// Write the valid entries: solved, rated, sampled or converted
    #[command(after_help = clean::HELP)]
    Clean(clean::Clean),
    /// Share the valid entries among several files, without leaks
    #[command(after_help = split::HELP)]
    Split(split::Split),
    /// Describe a dataset, or grade a model's answers
    #[command(after_help = stats::HELP)]
    Stats(stats::StatsCommand),
    /// Draw one entry, with its solution or its faults
    #[command(after_help = show::HELP)]
    Show(show::Show),
    /// Make puzzles to order
    #[command(after_help = generate::HELP)]
    Generate(generate::Generate),
    /// Measure throughput on this machine
    #[command(after_help = bench::HELP)]
    Bench(bench::Bench),
    /// Print tab completions for a shell
    #[command(after_help = manual::COMPLETIONS_HELP)]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    #[command(after_help = manual::MAN_HELP)]
    Man,
}

fn definition() -> clap::Command {
    help::arrange(Cli::command())
}

/// Exits if the arguments are wrong, or ask for the help.
fn parse() -> (Cli, ArgMatches) {
    let matches = definition().try_get_matches();
    let cli = matches.and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches)));
    cli.unwrap_or_else(|error| hint::for_mistaken_flag(error, &definition()).exit())
}

pub fn run() -> anyhow::Result<Outcome> {
    let (cli, matches) = parse();
    let given = matches.subcommand().map_or(&matches, |(_, given)| given);
    let Some(command) = cli.command else {
        return run_default_command(&cli.check, given);
    };
    match command {
        Command::Check(check) if check.dataset.is_missing() => print_help(Some("check")),
        Command::Clean(clean) if clean.filter.dataset.is_missing() => print_help(Some("clean")),
        Command::Split(split) if split.filter.dataset.is_missing() => print_help(Some("split")),
        Command::Stats(stats) if stats.dataset.is_missing() => print_help(Some("stats")),
        Command::Check(check) => check.run(given),
        Command::Clean(clean) => clean.run(),
        Command::Split(split) => split.run(),
        Command::Stats(stats) => stats.run(),
        Command::Show(show) => show.run(),
        Command::Generate(generate) => generate.run(),
        Command::Bench(bench) => bench.run(),
        Command::Completions { shell } => manual::print_completions(definition(), shell),
        Command::Man => manual::print_page(definition()),
    }
}

fn run_default_command(check: &check::Check, given: &ArgMatches) -> anyhow::Result<Outcome> {
    if check.dataset.is_missing() {
        return print_help(None);
    }
    let hint = hint::for_mistaken_command(check.dataset.paths()[0], &definition());
    let outcome = check.run(given);
    if let Some(hint) = hint {
        view::terminal::hint(&hint);
    }
    outcome
}

/// Prints the help in place of a run. Nothing was checked, so this is no success.
fn print_help(subcommand: Option<&str>) -> anyhow::Result<Outcome> {
    let mut root = definition();
    root.build();
    match subcommand.and_then(|name| root.find_subcommand_mut(name)) {
        Some(command) => command.print_help()?,
        None => root.print_help()?,
    }
    Ok(Outcome::Trouble)
}
