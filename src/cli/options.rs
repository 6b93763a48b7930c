//! The flags that several commands share.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice};
use sudoku_sieve::{Format, Input, Kernel, Level, Match, Sieve};

use super::terminal::shell_word;

/// A parser for a library enum, from each value's name, help and meaning.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    values: &'static [(&'static str, &'static str, T)],
) -> impl TypedValueParser<Value = T> {
    let possible = |&(name, help, _): &(&'static str, &'static str, T)| match help {
        "" => PossibleValue::new(name),
        _ => PossibleValue::new(name).help(help),
    };
    PossibleValuesParser::new(values.iter().map(possible)).try_map(|given| {
        values
            .iter()
            .find(|value| value.0 == given)
            .map(|value| value.2)
            .ok_or("unknown value")
    })
}

pub const LEVELS: &[(&str, &str, Level)] = &[
    (
        "rules",
        "No digit twice in a row, column or box",
        Level::Rules,
    ),
    ("solvable", "Also at least one solution", Level::Solvable),
    ("unique", "Also no second solution", Level::Unique),
    ("minimal", "Also no clue to spare", Level::Minimal),
];

const MATCHES: &[(&str, &str, Match)] = &[
    (
        "exact",
        "The same cells, whatever the blank mark",
        Match::Exact,
    ),
    (
        "equivalent",
        "Also relabelled, transposed, or with bands, stacks or their lines reordered",
        Match::Equivalent,
    ),
];

const FORMATS: &[(&str, &str, Format)] = &[
    ("lines", "", Format::Lines),
    ("csv", "", Format::Csv),
    ("grids", "", Format::Grids),
    ("json", "", Format::Json),
    ("jsonl", "", Format::Jsonl),
    ("parquet", "", Format::Parquet),
    ("xml", "", Format::Xml),
];

#[derive(Clone, Copy)]
struct KernelChoice(Option<Kernel>);

const KERNELS: &[(&str, &str, KernelChoice)] = &[
    ("auto", "", KernelChoice(None)),
    ("scalar", "", KernelChoice(Some(Kernel::Scalar))),
    ("avx2", "", KernelChoice(Some(Kernel::Avx2))),
    ("avx512", "", KernelChoice(Some(Kernel::Avx512))),
    ("neon", "", KernelChoice(Some(Kernel::Neon))),
];

pub fn thread_count(text: &str) -> Result<usize, &'static str> {
    text.parse()
        .ok()
        .filter(|threads| (1..=1024).contains(threads))
        .ok_or("give a number from 1 to 1024")
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"\\t" | b"tab" => Ok(b'\t'),
        &[byte] => Ok(byte),
        _ => Err("give one ASCII character, or `tab`"),
    }
}

#[derive(Args)]
#[command(next_help_heading = "Checks")]
pub struct Checks {
    /// How much each puzzle must satisfy
    #[arg(long, value_name = "LEVEL", default_value = "rules", value_parser = one_of(LEVELS))]
    require: Level,
    /// The fewest filled cells allowed
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=81))]
    min_clues: Option<u8>,
    /// The most filled cells allowed
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=81))]
    max_clues: Option<u8>,
    /// Make later copies invalid; the first stays. Takes about 64 bytes a puzzle
    #[arg(long, value_name = "MATCH", value_parser = one_of(MATCHES))]
    duplicates: Option<Match>,
    /// Make entries that also occur in INPUT invalid; repeatable
    #[arg(long, value_name = "INPUT")]
    pub against: Vec<PathBuf>,
    /// What counts as occurring there
    #[arg(long, value_name = "MATCH", default_value = "equivalent", requires = "against", value_parser = one_of(MATCHES))]
    against_match: Match,
    /// Do not check the solutions given with the puzzles
    #[arg(long, conflicts_with = "solution_column")]
    ignore_solutions: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Reading (detected unless given)")]
pub struct Reading {
    /// The format of the inputs
    #[arg(long, value_name = "FORMAT", value_parser = one_of(FORMATS))]
    from: Option<Format>,
    /// A table's delimiter: one character, or `tab`
    #[arg(short, long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<u8>,
    /// The puzzles' column or key: a name, or a number from 1
    #[arg(long, value_name = "COLUMN")]
    puzzle_column: Option<String>,
    /// The solutions' column or key
    #[arg(long, value_name = "COLUMN")]
    solution_column: Option<String>,
    /// Leave out matching files in directories and archives; repeatable
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
}

impl Reading {
    pub fn apply(&self, mut sieve: Sieve) -> anyhow::Result<Sieve> {
        sieve = self.from.into_iter().fold(sieve, Sieve::format);
        sieve = self.delimiter.into_iter().fold(sieve, Sieve::delimiter);
        sieve = self
            .puzzle_column
            .as_deref()
            .into_iter()
            .fold(sieve, Sieve::puzzle_column);
        sieve = self
            .solution_column
            .as_deref()
            .into_iter()
            .fold(sieve, Sieve::solution_column);
        Ok(self
            .exclude
            .iter()
            .try_fold(sieve, |sieve, pattern| sieve.exclude(pattern))?)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Speed (never changes a result)")]
pub struct Speed {
    /// The number of workers [default: all cores]
    #[arg(short = 'j', long, value_name = "N", value_parser = thread_count)]
    threads: Option<usize>,
    /// Read files instead of mapping them
    #[arg(long)]
    no_mmap: bool,
    /// The instruction set
    #[arg(long, default_value = "auto", value_parser = one_of(KERNELS))]
    kernel: KernelChoice,
}

#[derive(Args)]
#[command(next_help_heading = "Messages")]
pub struct Messages {
    /// Hide progress and the summary, but not warnings or errors
    #[arg(short, long)]
    pub quiet: bool,
    /// When to show a progress bar
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub progress: ColorChoice,
    /// When to use colour; `auto` honours NO_COLOR
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
}

impl Messages {
    pub fn set_colors(&self) {
        let allowed = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        let wanted = |is_terminal: bool| {
            self.color == ColorChoice::Always
                || self.color == ColorChoice::Auto && allowed && is_terminal
        };
        console::set_colors_enabled(wanted(std::io::stdout().is_terminal()));
        console::set_colors_enabled_stderr(wanted(std::io::stderr().is_terminal()));
    }
}

/// Everything that says how to read and check.
#[derive(Args)]
pub struct Settings {
    #[command(flatten)]
    pub checks: Checks,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    speed: Speed,
    #[command(flatten)]
    pub messages: Messages,
}

impl Settings {
    /// The flags that decide verdicts, as they would be typed, each after a space.
    pub fn as_flags(&self) -> String {
        fn name<T: PartialEq>(values: &[(&str, &str, T)], wanted: Option<T>) -> Option<String> {
            values
                .iter()
                .find(|value| Some(&value.2) == wanted.as_ref())
                .map(|value| value.0.into())
        }
        let (checks, reading) = (&self.checks, &self.reading);
        let single = [
            ("require", name(&LEVELS[1..], Some(checks.require))),
            ("min-clues", checks.min_clues.map(|clues| clues.to_string())),
            ("max-clues", checks.max_clues.map(|clues| clues.to_string())),
            ("duplicates", name(MATCHES, checks.duplicates)),
            (
                "against-match",
                name(&MATCHES[..1], Some(checks.against_match)),
            ),
            ("from", name(FORMATS, reading.from)),
            (
                "delimiter",
                reading.delimiter.map(|byte| {
                    if byte == b'\t' {
                        "tab".into()
                    } else {
                        char::from(byte).to_string()
                    }
                }),
            ),
            ("puzzle-column", reading.puzzle_column.clone()),
            ("solution-column", reading.solution_column.clone()),
        ];
        let against = checks
            .against
            .iter()
            .map(|path| ("against", Some(path.display().to_string())));
        let all = single.into_iter().chain(against).chain(
            reading
                .exclude
                .iter()
                .map(|glob| ("exclude", Some(glob.clone()))),
        );
        let flags: String = all
            .filter_map(|(flag, value)| Some(format!(" --{flag} {}", shell_word(&value?))))
            .collect();
        flags
            + if checks.ignore_solutions {
                " --ignore-solutions"
            } else {
                ""
            }
    }

    /// A sieve that passes over `outputs`. This reads the inputs of `--against`.
    pub fn sieve(&self, outputs: &[&Path]) -> anyhow::Result<Sieve> {
        let (checks, speed) = (&self.checks, &self.speed);
        let clues =
            checks.min_clues.map_or(0, usize::from)..=checks.max_clues.map_or(81, usize::from);
        let mut sieve = Sieve::new()
            .require(checks.require)
            .clues(clues)
            .check_solutions(!checks.ignore_solutions)
            .mmap(!speed.no_mmap);
        sieve = checks.duplicates.into_iter().fold(sieve, Sieve::duplicates);
        sieve = speed.threads.into_iter().fold(sieve, Sieve::threads);
        sieve = speed.kernel.0.into_iter().fold(sieve, Sieve::kernel);
        sieve = self
            .reading
            .apply(outputs.iter().fold(sieve, Sieve::exclude_file))?;
        if checks.against.is_empty() {
            return Ok(sieve);
        }
        let reference = checks.against.iter().map(|path| input(path));
        sieve
            .against(reference, checks.against_match)
            .map_err(|error| anyhow::anyhow!("--against: {error}"))
    }
}

pub fn input(path: &Path) -> Input<'static> {
    if path == Path::new("-") {
        Input::stdin()
    } else {
        Input::path(path)
    }
}
