//! The values that flags take, and their parsers.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use sudoku_sieve::{
    Blank, Difficulty, Format, Kernel, Level, Match, PatternSymmetry, Shape, Symbols, Target,
};

const MOST_THREADS: usize = 1024;

/// One of the words that a flag accepts, and what it stands for.
pub struct Choice<T> {
    name: &'static str,
    help: Option<&'static str>,
    value: T,
}

const fn bare<T>(name: &'static str, value: T) -> Choice<T> {
    let help = None;
    Choice { name, help, value }
}

const fn explained<T>(name: &'static str, value: T, help: &'static str) -> Choice<T> {
    let help = Some(help);
    Choice { name, help, value }
}

pub const LEVELS: &[Choice<Level>] = &[
    explained(
        "rules",
        Level::Rules,
        "No digit twice in a row, column or box",
    ),
    explained("solvable", Level::Solvable, "Also at least one solution"),
    explained("unique", Level::Unique, "Also no second solution"),
    explained("minimal", Level::Minimal, "Also no clue to spare"),
];

pub const MATCHES: &[Choice<Match>] = &[
    explained(
        "exact",
        Match::Exact,
        "The same cells, whatever the blank mark",
    ),
    explained(
        "equivalent",
        Match::Equivalent,
        "Also relabelled, transposed, or with bands, stacks or their lines reordered",
    ),
    explained(
        "solution",
        Match::Solution,
        "Also any two whose solutions are equivalent",
    ),
];

pub const DIFFICULTIES: &[Choice<Difficulty>] = &[
    bare("easy", Difficulty::Easy),
    bare("medium", Difficulty::Medium),
    bare("hard", Difficulty::Hard),
    bare("diabolical", Difficulty::Diabolical),
];

pub const SYMMETRIES: &[Choice<PatternSymmetry>] = &[
    bare("quarter-turn", PatternSymmetry::QuarterTurn),
    bare("half-turn", PatternSymmetry::HalfTurn),
    bare("mirror", PatternSymmetry::Mirror),
    bare("diagonal", PatternSymmetry::Diagonal),
    bare("any", PatternSymmetry::Any),
];

pub const FORMATS: &[Choice<Format>] = &[
    bare("lines", Format::Lines),
    bare("csv", Format::Csv),
    bare("grids", Format::Grids),
    bare("json", Format::Json),
    bare("jsonl", Format::Jsonl),
    bare("parquet", Format::Parquet),
    bare("xml", Format::Xml),
    bare("arrow", Format::Arrow),
    bare("npy", Format::Npy),
    bare("workbook", Format::Workbook),
];

pub const SYMBOLS: &[Choice<Symbols>] = &[
    explained("digits", Symbols::Digits, "1 to 9, then letters from A"),
    explained("letters", Symbols::Letters, "Letters from A"),
    explained("hex", Symbols::Hex, "0 to F, with `.` for a blank"),
    explained(
        "tokens",
        Symbols::Tokens,
        "1 is the blank, and 10 is the digit 9",
    ),
    explained(
        "zero-based",
        Symbols::ZeroBased,
        "0 to 8, with null or -1 for a blank",
    ),
];

#[derive(Clone, Copy, PartialEq)]
pub enum BoardChoice {
    Side(usize),
    Any,
}

pub const BOARDS: &[Choice<BoardChoice>] = &[
    bare("4x4", BoardChoice::Side(4)),
    bare("6x6", BoardChoice::Side(6)),
    bare("8x8", BoardChoice::Side(8)),
    bare("9x9", BoardChoice::Side(9)),
    bare("12x12", BoardChoice::Side(12)),
    bare("16x16", BoardChoice::Side(16)),
    bare("25x25", BoardChoice::Side(25)),
    explained("any", BoardChoice::Any, "Each entry's own"),
];

pub const TARGETS: &[Choice<Target>] = &[
    explained("lines", Target::Lines, "Bare lines, one character a cell"),
    explained("csv", Target::Csv, "The input's columns, under a header"),
    explained(
        "jsonl",
        Target::Jsonl,
        "The same columns, as one object to a line",
    ),
    explained("json", Target::Json, "A list of such objects"),
    explained("parquet", Target::Parquet, "The same columns, as Parquet"),
    explained("arrow", Target::Arrow, "The same columns, as an Arrow file"),
    explained("npy", Target::Npy, "The puzzles, as a NumPy array of bytes"),
    explained(
        "opensudoku",
        Target::OpenSudoku,
        "The puzzles, for the OpenSudoku app",
    ),
];

pub const BLANKS: &[Choice<Blank>] = &[bare(".", Blank::Dot), bare("0", Blank::Zero)];

#[derive(Clone, Copy)]
pub enum KernelChoice {
    Auto,
    Fixed(Kernel),
}

pub const KERNELS: &[Choice<KernelChoice>] = &[
    bare("auto", KernelChoice::Auto),
    bare("scalar", KernelChoice::Fixed(Kernel::Scalar)),
    bare("avx2", KernelChoice::Fixed(Kernel::Avx2)),
    bare("avx512", KernelChoice::Fixed(Kernel::Avx512)),
    bare("neon", KernelChoice::Fixed(Kernel::Neon)),
];

/// A parser that accepts these choices and lists them in the help.
pub fn one_of<T>(choices: &'static [Choice<T>]) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync + 'static,
{
    let names = choices
        .iter()
        .map(|choice| PossibleValue::new(choice.name).help(choice.help));
    PossibleValuesParser::new(names).try_map(move |name| {
        let chosen = choices.iter().find(|choice| choice.name == name);
        chosen.map(|choice| choice.value).ok_or("unknown value")
    })
}

/// The sizes of [`BOARDS`], without `any`.
pub fn one_size() -> impl TypedValueParser<Value = BoardChoice> {
    one_of(&BOARDS[..BOARDS.len() - 1])
}

/// The word that a user would type for `value`.
pub fn name_of<T: PartialEq>(choices: &[Choice<T>], value: T) -> &'static str {
    let chosen = choices.iter().find(|choice| choice.value == value);
    chosen.map_or("", |choice| choice.name)
}

pub fn position_of<T>(choices: &[Choice<T>], name: &str) -> Option<usize> {
    choices.iter().position(|choice| choice.name == name)
}

pub fn parse_threads(text: &str) -> Result<usize, String> {
    match text.parse() {
        Ok(threads @ 1..=MOST_THREADS) => Ok(threads),
        _ => Err(format!("give a number from 1 to {MOST_THREADS}")),
    }
}

pub fn parse_box(text: &str) -> Result<Shape, &'static str> {
    if let Some((rows, columns)) = text.split_once('x')
        && let Ok(rows) = rows.parse()
        && let Ok(columns) = columns.parse()
        && let Some(shape) = Shape::new(rows, columns)
    {
        return Ok(shape);
    }
    Err("give rows by columns, such as 3x2, for a box of 4, 6, 8, 9, 12, 16 or 25 cells")
}

pub fn parse_delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"\\t" | b"tab" => Ok(b'\t'),
        &[byte] => Ok(byte),
        _ => Err("give one ASCII character, or `tab`"),
    }
}
