//! The fast paths of the scan against the plain parser.

use super::Scanner;
use super::rows::RowText;
use crate::board::{Board, Shape};
use crate::format::BoardSize;
use crate::format::decode::Decoder;
use crate::format::detect::{Detected, detect};
use crate::format::rows::{Row, RowError, RowTemplate, Rows};
use crate::format::sample::Sample;
use crate::format::template::Gap;
use crate::input::Name;
use crate::pipeline::needs::Needs;
use crate::pipeline::plan::{Plan, RunContext};
use crate::pipeline::settings::Settings;
use crate::simd::Kernel;
use crate::sudoku::testing::{keep_clues, solution};

/// A reader that never guesses, and so uses no kernel.
struct Plainly<'r>(&'r dyn Rows);

impl Rows for Plainly<'_> {
    fn signature(&self) -> String {
        self.0.signature()
    }

    fn parse<'t>(&self, text: &'t [u8], at: usize, is_last: bool) -> Result<Row<'t>, RowError> {
        self.0.parse(text, at, is_last)
    }

    fn guesses_solutions(&self) -> bool {
        false
    }

    fn gaps(&self, _: &[u8]) -> Option<Vec<Gap>> {
        None
    }

    fn names(&self) -> &[Vec<u8>] {
        self.0.names()
    }

    fn columns(&self, rows: &[&[u8]]) -> Vec<crate::format::columns::TableColumn> {
        self.0.columns(rows)
    }
}

/// Everything that a scan finds, in words.
fn scanned(settings: &Settings, text: RowText<'_>, lists_all: bool) -> Vec<String> {
    let needs = Needs {
        solutions: true,
        ..Needs::default()
    };
    let plan = Plan::new(settings, needs, RunContext::default()).unwrap();
    let decoder = Decoder {
        sizes: plan.read.sizes,
        symbols: Default::default(),
    };
    let mut scanner = Scanner::new(&plan, decoder, lists_all, usize::MAX);
    let (end, error) = scanner.scan_rows(text);
    assert!(end == text.bytes.len() || error.is_some());
    let entries = scanner.entries;
    let mut found = Vec::new();
    for (index, entry) in entries.listed().iter().enumerate() {
        let solution_at = Some(entry.solution).filter(|span| !span.is_empty());
        let place = (
            entry.index,
            entry.line,
            entry.row,
            entry.puzzle,
            solution_at,
        );
        let boards = (entries.puzzle(index), entries.solution(index));
        found.push(format!(
            "{place:?} {:?} {:?} {boards:?}",
            entry.known, entry.fault
        ));
    }
    let counts = (
        entries.count,
        entries.with_solution,
        entries.full_grids,
        entries.lines,
        entries.skipped_lines,
    );
    found.push(format!("{end} {counts:?} {:?}", entries.extras));
    found
}

/// In a layout, `P` is the puzzle, `S` its solution and `N` its number.
const LAYOUTS: [&str; 14] = [
    "S\n",
    "P\n",
    "P\r\n",
    "P\r",
    "P #\n",
    "P,S\n",
    "S;P\r\n",
    "\"P\"\n",
    "N,P,S,7.5\n",
    "\"a, N\",\"P\",\"S\"\n",
    "P  ED=1.2 #N\n",
    "pN P S\n",
    "P https://example.org/a/long/address/with/room/for/another/board/1/2/3/4/5/6/7/8/9/0/1/2/N\n",
    "{\"id\": N, \"puzzle\": \"P\", \"solution\": \"S\"}\n",
];

/// Layouts that take a template. The second and third parts spell a board: its cells and its rows
/// are joined by them.
const SPACED_LAYOUTS: [[&str; 3]; 14] = [
    ["P\n", ",", ","],
    ["P\r\n", ";", ";"],
    ["P\n", " ", " "],
    ["P\n", "", "|"],
    ["N,P,S,\"a, N\"\n", ",", ","],
    ["P.0,S.0\n", ".0,", ".0,"],
    ["N,\"[P]\",\"[S]\",7.5\n", ", ", ", "],
    ["[[P]]\n", ",", "],["],
    [
        "{\"id\": N, \"solution\": [[S]], \"puzzle\": [[P]]}\n",
        ", ",
        "], [",
    ],
    [
        "{\"puzzle\":[\"P\"],\"from\":{\"url\":\"a\\/N\",\"ok\":true}}\n",
        "",
        "\",\"",
    ],
    ["{\"puzzle\":\"P\",\"solution\":\"S\"},", "", ""],
    ["\"P\", ", "", ""],
    [
        "{\n  \"id\": \"p\\\"N\",\n  \"puzzle\": [\n   [P]\n  ]\n },\n ",
        ", ",
        "],\n   [",
    ],
    ["[[P]],\r\n", ",", "],["],
];

fn spaced(board: &str, between_cells: &str, between_rows: &str) -> String {
    let cells: Vec<String> = board.chars().map(String::from).collect();
    let rows = cells.chunks(cells.len().isqrt());
    let rows: Vec<String> = rows.map(|row| row.join(between_cells)).collect();
    rows.join(between_rows)
}

/// Changes a few bytes. In every other round they lie between the boards.
fn damage(text: &mut Vec<u8>, round: usize, rng: &mut fastrand::Rng) {
    for _ in 0..1 + round % 4 {
        let mut at = rng.usize(..text.len() - 400);
        while round.is_multiple_of(2) && b".123456789".contains(&text[at]) {
            at += 1;
        }
        let byte = *rng.choice(b"\n\r\t\0 ,;#/\"\\:{}.059x\xc3").unwrap();
        match rng.u8(..4) {
            0 => _ = text.remove(at),
            1 => text.insert(at, byte),
            _ => text[at] = byte,
        }
    }
}

/// The damage is sparse, so that frames are found and then broken. Rows that end in a comma are
/// the items of a list.
fn agree(layout: &str, pairs: &[(String, String)], shape: Shape, rounds: usize) {
    let mut rng = fastrand::Rng::with_seed(12);
    let mut settings = Settings::default();
    settings.read.sizes.size = BoardSize::Fixed(shape);
    let is_list = layout.trim_end().ends_with(',');
    let mut valid = Vec::from_iter(is_list.then_some(b'['));
    for (number, (puzzle, solution)) in pairs.iter().enumerate() {
        let row = layout.replace('N', &number.to_string());
        valid.extend(row.replace('P', puzzle).replace('S', solution).bytes());
    }
    let sample = Sample {
        start: &valid,
        is_whole: !is_list,
    };
    let Ok(Detected::Rows(file)) = detect(sample, &Name::new("input", true), &settings.read) else {
        panic!("{layout:?} has rows");
    };
    valid.drain(..file.head.text.len());
    valid.extend(is_list.then_some(b']'));
    let template = RowTemplate::of(&**file.rows, &valid);
    match pairs[0].0.len() == shape.cells() && !layout.starts_with(['{', '[']) && !is_list {
        true => assert!(
            file.rows.guess(&valid, 0, shape.cells()).is_some(),
            "{layout:?}"
        ),
        false => assert!(template.is_some(), "{layout:?} {}", pairs[0].0),
    }
    for round in 0..rounds {
        let mut bytes = valid.clone();
        damage(&mut bytes, round, &mut rng);
        settings.checks_solutions = round % 5 > 0;
        let lists_all = round % 3 == 0;
        let fast = RowText {
            rows: &**file.rows,
            template: template.as_ref(),
            bytes: &bytes,
            is_last: true,
        };
        let plain = RowText {
            rows: &Plainly(fast.rows),
            template: None,
            ..fast
        };
        let expected = scanned(&settings, plain, lists_all);
        for kernel in Kernel::available() {
            settings.kernel = kernel;
            let found = scanned(&settings, fast, lists_all);
            let difference = found.iter().zip(&expected).find(|(a, b)| a != b);
            assert_eq!(difference, None, "{layout:?} {kernel} {round}");
        }
    }
}

/// Every tenth puzzle has a wrong clue, if `is_faulty`.
fn pairs(count: usize, is_faulty: bool) -> Vec<(String, String)> {
    let mut rng = fastrand::Rng::with_seed(12);
    let pairs = (0..count).map(|number| {
        let full = solution(&mut rng);
        let mut puzzle = keep_clues(&full, 30, &mut rng).to_string();
        if is_faulty && number % 10 == 9 {
            puzzle = puzzle.replacen('.', "5", 1);
        }
        (puzzle, full.to_string())
    });
    pairs.collect()
}

#[test]
fn guesses_frames_and_kernels_find_what_the_plain_parser_does() {
    for layout in LAYOUTS {
        agree(layout, &pairs(400, false), Shape::NINE, 90);
    }
}

#[test]
fn templates_find_what_the_plain_parser_does() {
    for [layout, cells, rows] in SPACED_LAYOUTS {
        let blank = if cells.is_empty() || cells == " " {
            "."
        } else {
            "0"
        };
        let spell = |board: &str| spaced(&board.replace('.', blank), cells, rows);
        let pairs = pairs(80, true).into_iter();
        let pairs: Vec<_> = pairs
            .map(|(puzzle, full)| (spell(&puzzle), spell(&full)))
            .collect();
        agree(layout, &pairs, Shape::NINE, 120);
    }
}

#[test]
fn guessed_boards_of_another_size_are_what_the_plain_parser_finds() {
    let mut rng = fastrand::Rng::with_seed(14);
    let full: Board = "123456456123231564564231312645645312".parse().unwrap();
    let mut pairs = Vec::new();
    for _ in 0..100 {
        let puzzle = full.to_string().replace(|_| rng.bool(), ".");
        pairs.push((puzzle, full.to_string()));
    }
    for layout in LAYOUTS
        .into_iter()
        .filter(|layout| !layout.starts_with('{'))
    {
        agree(layout, &pairs, full.shape(), 60);
    }
}
