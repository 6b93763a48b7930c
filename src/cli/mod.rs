//! The command line: one module for each command, and what they share.

mod bench;
mod check;
mod clashes;
mod clean;
mod dataset;
mod destination;
mod generate;
mod options;
mod packing;
pub mod process;
mod progress;
mod show;
mod stats;
mod summary;
mod terminal;

use clap::{CommandFactory, Parser, Subcommand};
use destination::Destination;
use process::Outcome;

const HELP: &str = "\
Examples:
  sudoku-sieve puzzles.csv                     report the invalid entries
  sudoku-sieve clean scrape/ -o clean.txt      keep the valid ones
  sudoku-sieve stats sudoku.zip                describe a dataset
  sudoku-sieve help check                      every flag of one command

Exit codes: 0 valid or done, 1 something is invalid, 2 trouble.";

/// Validates and cleans Sudoku datasets: lines, CSV, grids, JSON, Parquet and XML, plain or packed
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = HELP, max_term_width = 100)]
#[command(
    override_usage = "sudoku-sieve [check] [OPTIONS] [INPUT]...\n       sudoku-sieve <COMMAND> ..."
)]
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
    /// Write the valid entries
    #[command(after_help = clean::HELP)]
    Clean(clean::Clean),
    /// Describe a dataset
    #[command(after_help = stats::HELP)]
    Stats(stats::Stats),
    /// Draw one entry and its faults
    #[command(after_help = show::HELP)]
    Show(show::Show),
    /// Make a dataset
    #[command(after_help = generate::HELP)]
    Generate(generate::Generate),
    /// Measure throughput on this machine
    #[command(after_help = bench::HELP)]
    Bench(bench::Bench),
    /// Print tab completions for a shell
    #[command(
        after_help = "Examples:\n  source <(sudoku-sieve completions bash)\n\nExit codes: 0 done, 2 trouble."
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    #[command(
        after_help = "Examples:\n  sudoku-sieve man | man -l -\n\nExit codes: 0 done, 2 trouble."
    )]
    Man,
}

pub fn run() -> anyhow::Result<Outcome> {
    let cli = Cli::parse();
    let named = cli.command.is_some();
    match cli.command.unwrap_or(Command::Check(cli.check)) {
        Command::Check(check) if check.dataset.is_missing() => help(named.then_some("check")),
        Command::Clean(clean) if clean.dataset.is_missing() => help(Some("clean")),
        Command::Stats(stats) if stats.dataset.is_missing() => help(Some("stats")),
        Command::Check(check) => check.run(),
        Command::Clean(clean) => clean.run(),
        Command::Stats(stats) => stats.run(),
        Command::Show(show) => show.run(),
        Command::Generate(generate) => generate.run(),
        Command::Bench(bench) => bench.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sudoku-sieve", &mut script);
            Destination::save(None, &script).map(|()| Outcome::Done)
        }
        Command::Man => Destination::save(None, &manual()?).map(|()| Outcome::Done),
    }
}

/// Nothing was checked, so this is no success.
fn help(name: Option<&str>) -> anyhow::Result<Outcome> {
    let mut command = Cli::command();
    command.build();
    name.and_then(|name| command.find_subcommand(name).cloned())
        .unwrap_or(command)
        .print_help()?;
    Ok(Outcome::Trouble)
}

/// One page, with a section for each command.
fn manual() -> anyhow::Result<Vec<u8>> {
    let (mut root, mut page) = (Cli::command().disable_help_subcommand(true), Vec::new());
    root.build();
    let top = clap_mangen::Man::new(root.clone());
    top.render_title(&mut page)?;
    top.render_name_section(&mut page)?;
    top.render_description_section(&mut page)?;
    let verbatim = |text: String| {
        format!(
            ".nf\n{}\n.fi\n",
            text.replace('\\', "\\e")
                .replace('-', "\\-")
                .replace('\'', "\\(aq")
        )
    };
    page.extend(verbatim(format!("\n{HELP}")).bytes());
    for command in root.get_subcommands() {
        let (mut options, about) = (
            Vec::new(),
            command
                .get_about()
                .map(ToString::to_string)
                .unwrap_or_default(),
        );
        clap_mangen::Man::new(command.clone()).render_options_section(&mut options)?;
        page.extend(format!(".SH {}\n{about}.\n.PP\n", command.get_name().to_uppercase()).bytes());
        page.extend(verbatim(command.clone().render_usage().to_string()).bytes());
        page.extend(String::from_utf8(options)?.replace(".SH ", ".SS ").bytes());
        page.extend(
            format!(
                ".PP\n{}",
                verbatim(
                    command
                        .get_after_help()
                        .map(ToString::to_string)
                        .unwrap_or_default()
                )
            )
            .bytes(),
        );
    }
    Ok(page)
}
