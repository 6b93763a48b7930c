//! The groups of flags that several commands share.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::bail;
use clap::{Args, ColorChoice};
use sudoku_sieve::{BoardSize, Format, Input, Level, Shape, Sieve, Symbols};

use super::choices::{self, BoardChoice, KernelChoice, one_of};
use super::choices::{BOARDS, FORMATS, KERNELS, LEVELS, SYMBOLS};

/// The path that stands for standard input or standard output.
pub fn standard_stream() -> &'static Path {
    Path::new("-")
}

pub fn input(path: &Path) -> Input<'static> {
    if path == standard_stream() {
        Input::stdin()
    } else {
        Input::path(path)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Checks")]
pub struct Checks {
    /// What each puzzle must be
    #[arg(long, value_name = "LEVEL", default_value = "rules", value_parser = one_of(LEVELS))]
    pub require: Level,
    /// Do not check the solutions given with the puzzles
    #[arg(long, conflicts_with = "solution_column")]
    ignore_solutions: bool,
    /// Make an entry without a solution invalid
    #[arg(long, conflicts_with = "ignore_solutions")]
    require_solutions: bool,
    /// Take entry n of FILE for the solution of entry n of the one INPUT
    #[arg(long, value_name = "FILE")]
    pub solution_file: Option<PathBuf>,
    /// Fail on any warning, with exit code 2
    #[arg(long)]
    strict: bool,
}

impl Checks {
    pub fn apply(&self, mut sieve: Sieve) -> Sieve {
        sieve = sieve
            .require(self.require)
            .check_solutions(!self.ignore_solutions)
            .require_solutions(self.require_solutions)
            .strict(self.strict);
        if let Some(path) = &self.solution_file {
            sieve = sieve.solution_file(path);
        }
        sieve
    }
}

#[derive(Args)]
#[command(next_help_heading = "Boards")]
pub struct BoardOptions {
    /// The size of the boards [default: 9x9]
    #[arg(long, value_name = "SIZE", value_parser = one_of(BOARDS))]
    board: Option<BoardChoice>,
    /// Boxes other than the usual ones, as rows by columns: 3x2. Repeat it for each size
    #[arg(long = "box", value_name = "RxC", value_parser = choices::parse_box)]
    boxes: Vec<Shape>,
}

impl BoardOptions {
    /// The shape of every board, or `None` if any will do. `--box` alone gives the size too.
    pub fn shape(&self) -> anyhow::Result<Option<Shape>> {
        for (earlier, &boxes) in self.boxes.iter().enumerate() {
            let name = format!("{}x{}", boxes.box_rows(), boxes.box_columns());
            if self.boxes[..earlier]
                .iter()
                .any(|other| other.side() == boxes.side())
            {
                bail!("--box is given twice for {boxes} boards");
            }
            match self.board {
                Some(BoardChoice::Side(side)) if boxes.side() != side => {
                    bail!("--box {name} is for {boxes} boards, not {side}x{side}")
                }
                None if earlier > 0 => bail!("boxes for several sizes need --board any"),
                _ => {}
            }
        }
        Ok(match (self.board, self.boxes.first()) {
            (Some(BoardChoice::Any), _) => None,
            (_, Some(&boxes)) => Some(boxes),
            (Some(BoardChoice::Side(side)), None) => Shape::usual(side),
            (None, None) => Some(Shape::NINE),
        })
    }

    /// Whether every board is 9x9, which some checks need.
    pub fn are_all_nine(&self) -> bool {
        self.shape().is_ok_and(|shape| shape == Some(Shape::NINE))
    }

    pub fn apply(&self, mut sieve: Sieve) -> anyhow::Result<Sieve> {
        sieve = sieve.board(self.shape()?.map_or(BoardSize::Any, BoardSize::Fixed));
        Ok(self.boxes.iter().copied().fold(sieve, Sieve::boxes))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reading (detected unless given)")]
pub struct Reading {
    /// The format of the inputs
    #[arg(long, value_name = "FORMAT", value_parser = one_of(FORMATS))]
    from: Option<Format>,
    /// The encoding of text, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    /// A table's delimiter: one character, or `tab`
    #[arg(short, long, value_name = "CHAR", value_parser = choices::parse_delimiter)]
    delimiter: Option<u8>,
    /// The puzzles' column or key: a name, or a number from 1
    #[arg(long, value_name = "COLUMN")]
    puzzle_column: Option<String>,
    /// The solutions' column or key
    ///
    /// It is in --solution-file, if there is one.
    #[arg(long, value_name = "COLUMN")]
    solution_column: Option<String>,
    /// What the cells are written in
    #[arg(long, value_parser = one_of(SYMBOLS))]
    symbols: Option<Symbols>,
    /// Leave out matching files in directories and archives; repeatable
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
}

impl Reading {
    pub fn apply(&self, mut sieve: Sieve) -> anyhow::Result<Sieve> {
        if let Some(format) = self.from {
            sieve = sieve.format(format);
        }
        if let Some(label) = &self.encoding {
            sieve = sieve.encoding(label)?;
        }
        if let Some(delimiter) = self.delimiter {
            sieve = sieve.delimiter(delimiter);
        }
        if let Some(column) = &self.puzzle_column {
            sieve = sieve.puzzle_column(column.as_str());
        }
        if let Some(column) = &self.solution_column {
            sieve = sieve.solution_column(column.as_str());
        }
        if let Some(symbols) = self.symbols {
            sieve = sieve.symbols(symbols);
        }
        for pattern in &self.exclude {
            sieve = sieve.exclude(pattern)?;
        }
        Ok(sieve)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Speed (never changes a result)")]
pub struct Speed {
    /// The number of workers [default: all cores]
    #[arg(short = 'j', long, value_name = "N", value_parser = choices::parse_threads)]
    threads: Option<usize>,
    /// Read files instead of mapping them
    #[arg(long)]
    no_mmap: bool,
    /// The instruction set
    #[arg(long, default_value = "auto", value_parser = one_of(KERNELS))]
    kernel: KernelChoice,
}

impl Speed {
    /// Zero means one for each core.
    pub fn threads(&self) -> usize {
        self.threads.unwrap_or(0)
    }

    pub fn apply(&self, mut sieve: Sieve) -> Sieve {
        if let Some(threads) = self.threads {
            sieve = sieve.threads(threads);
        }
        if let KernelChoice::Fixed(kernel) = self.kernel {
            sieve = sieve.kernel(kernel);
        }
        sieve.mmap(!self.no_mmap)
    }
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
        console::set_colors_enabled(self.wants_color(&std::io::stdout()));
        console::set_colors_enabled_stderr(self.wants_color(&std::io::stderr()));
    }

    fn wants_color(&self, stream: &impl IsTerminal) -> bool {
        match self.color {
            ColorChoice::Always => true,
            ColorChoice::Never => false,
            ColorChoice::Auto => stream.is_terminal() && environment_allows_color(),
        }
    }
}

fn environment_allows_color() -> bool {
    let refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    !refused && !is_dumb
}
