//! The two rules of reading, as a property: damage some entries of a file in any form, and exactly
//! those are reported, on their lines, at any chunk size.

use fastrand::Rng;
use sudoku_sieve::{Format, Grid, Input, Kernel, Sieve};

use crate::scratch::{findings, pairs};

/// A way to write entries. In `entry`, `#` is its number, `P` its puzzle and `S` its solution.
#[derive(Debug)]
struct Form {
    format: Format,
    head: &'static str,
    entry: &'static str,
    between: &'static str,
    tail: &'static str,
    cells: Cells,
}

/// How a puzzle's cells are set out.
#[derive(Clone, Copy, Debug)]
enum Cells {
    Together,
    Apart(&'static str),
    /// What stands between cells, and between rows.
    Rows(&'static str, &'static str),
}

const fn rows(format: Format, head: &'static str, entry: &'static str) -> Form {
    Form {
        format,
        head,
        entry,
        between: "\n",
        tail: "\n",
        cells: Cells::Together,
    }
}

const FORMS: &[Form] = &[
    rows(Format::Lines, "", "P"),
    Form {
        between: "\r\n",
        tail: "",
        ..rows(Format::Lines, "\u{feff}Hard ones\r\n", "P")
    },
    Form {
        between: "\r",
        ..rows(Format::Lines, "// rated\r", "P;11.#;Ann")
    },
    rows(Format::Lines, "", "P  ED=11.9/1.2/1.2 no.#"),
    rows(Format::Lines, "", "id# P 2.5"),
    rows(Format::Lines, "", "P:1:S"),
    Form {
        cells: Cells::Apart(" "),
        ..rows(Format::Lines, "", "P")
    },
    rows(Format::Csv, "quizzes,solutions\n", "P,S"),
    rows(Format::Csv, "", "P,S"),
    rows(Format::Csv, "", "S\tP"),
    rows(
        Format::Csv,
        "id,puzzle,solution,clues,difficulty\n",
        "#,P,S,30,1.5",
    ),
    rows(
        Format::Csv,
        "source;Question;Answer;rating\n",
        "web #;P;S;7",
    ),
    rows(
        Format::Csv,
        "note,grid,solution\n",
        "\"a, \"\"b\"\"\nc\",\"P\",\"S\"",
    ),
    rows(Format::Csv, "n|cells|filled\n", "#|P|S"),
    Form {
        cells: Cells::Apart(","),
        ..rows(Format::Csv, "", "P")
    },
    Form {
        cells: Cells::Rows("", "\n"),
        ..rows(Format::Grids, "", "Grid #\nP")
    },
    Form {
        cells: Cells::Rows(" ", "\n"),
        between: "\n\n",
        ..rows(Format::Grids, "", "P")
    },
    Form {
        cells: Cells::Rows(",", "\r\n"),
        between: "\r\n\r\n",
        ..rows(Format::Grids, "", "P")
    },
    rows(
        Format::Jsonl,
        "",
        r#"{"id": #, "puzzle": "P", "solution": "S"}"#,
    ),
    rows(
        Format::Jsonl,
        "",
        r#"{"meta":{"n":[#]},"answer":"S","question":"P"}"#,
    ),
    Form {
        between: ",\n",
        tail: "\n]",
        ..rows(Format::Json, "[\n", r#""P""#)
    },
    Form {
        between: ",\n",
        tail: "]}",
        ..rows(
            Format::Json,
            "{\"data\": [\n",
            r#"{"board": "P", "solution": "S"}"#,
        )
    },
    Form {
        between: ",\n",
        tail: "]",
        cells: Cells::Rows("\",\"", "\"],[\""),
        ..rows(Format::Json, "[\n", r#"{"grid": [["P"]]}"#)
    },
    Form {
        tail: "\n</opensudoku>",
        ..rows(Format::Xml, "<opensudoku>\n", r#"<game data="P"/>"#)
    },
];

impl Cells {
    /// A `<` is a lost cell and a `>` two cells, so that the other rows stay as they were.
    fn set_out(self, cells: &str) -> String {
        let apart = |cells: &[u8], between| {
            let cells = String::from_utf8_lossy(cells)
                .replace('<', "")
                .replace('>', "50");
            cells
                .chars()
                .map(String::from)
                .collect::<Vec<_>>()
                .join(between)
        };
        match self {
            Self::Together => apart(cells.as_bytes(), ""),
            Self::Apart(between) => apart(cells.as_bytes(), between),
            Self::Rows(between, end) => cells
                .as_bytes()
                .chunks(9)
                .map(|row| apart(row, between))
                .collect::<Vec<_>>()
                .join(end),
        }
    }

    /// The puzzle with one kind of damage. At the start of a file, junk would be a title, and a few
    /// digits a count.
    fn damaged(self, puzzle: &str, first: bool, rng: &mut Rng) -> String {
        let (mut cells, at) = (puzzle.to_owned(), rng.usize(..81));
        let in_rows = matches!(self, Self::Rows(..));
        // Fewer than seven rows could be the bands of one grid with what follows.
        let shortest = if in_rows {
            55
        } else if first {
            16
        } else {
            1
        };
        match rng.u8(..if in_rows { 5 } else { 7 }) {
            0 => cells.replace_range(at..=at, "<"),
            1 => cells.replace_range(at..=at, ">"),
            2 => cells.replace_range(at..=at, rng.choice(["O", "l", "%", "x", "-"]).unwrap()),
            3 => {
                while cells.parse::<Grid>().unwrap().is_valid() {
                    let at = rng.usize(..81);
                    cells.replace_range(at..=at, &rng.u8(1..10).to_string());
                }
            }
            4 => cells.truncate(rng.usize(shortest..81)),
            5 if !first => {
                return rng
                    .choice(["null", "n/a", "not found", "#VALUE!"])
                    .unwrap()
                    .into();
            }
            _ => return format!("{}.30E+{}", rng.u8(1..10), rng.u8(70..81)),
        }
        self.set_out(&cells)
    }
}

fn count_line_ends(text: &str) -> u64 {
    text.replace("\r\n", "\n").matches(['\n', '\r']).count() as u64
}

#[test]
fn exactly_the_damaged_entries_are_reported_on_their_lines() {
    let (pairs, mut rng) = (pairs(400), Rng::with_seed(2));
    for form in FORMS {
        for round in 0..120 {
            let (count, share) = ([4, 12, 70][round % 3], [0.0, 0.1, 0.4, 0.8][round % 4]);
            // A column for each cell is known by the commonest width, which damage must not be.
            if matches!(form.cells, Cells::Apart(",")) && (share > 0.1 || count < 12) {
                continue;
            }
            let (mut text, mut expected) = (form.head.to_owned(), Vec::new());
            // One entry stays whole, or nothing could tell what the file was meant to be.
            let whole = rng.u64(2..=count);
            for number in 1..=count {
                let (puzzle, solution) = &pairs[rng.usize(..pairs.len())];
                let puzzle = if round % 5 < 2 {
                    puzzle.replace('.', "0")
                } else {
                    puzzle.clone()
                };
                text += if number > 1 { form.between } else { "" };
                let (before, after) = form.entry.split_once('P').unwrap();
                let fill = |part: &str| {
                    part.replace('#', &number.to_string())
                        .replace('S', solution)
                };
                let label = if form.format == Format::Grids {
                    count_line_ends(before)
                } else {
                    0
                };
                let cells =
                    if number != whole && (rng.f64() < share || number == 1 && round % 7 == 0) {
                        expected.push((number, Some(count_line_ends(&text) + label + 1)));
                        form.cells.damaged(&puzzle, number == 1, &mut rng)
                    } else {
                        form.cells.set_out(&puzzle)
                    };
                text += &(fill(before) + &cells + &fill(after));
            }
            text += form.tail;

            let plain = Sieve::new().threads(1);
            let other = plain
                .clone()
                .chunk_bytes(rng.usize(1..600))
                .kernel(Kernel::Scalar);
            let (found, summary) = findings(&plain, Input::slice("input", text.as_bytes()));
            let places: Vec<_> = found
                .iter()
                .map(|found| (found.place.entry(), found.place.line()))
                .collect();
            let differs = places.iter().zip(&expected).find(|pair| pair.0 != pair.1);
            assert!(
                places == expected,
                "{form:?}\n{text}\nfound and expected: {differs:?}"
            );
            assert_eq!(
                (summary.entries, summary.complete),
                (count, true),
                "{form:?}\n{text}"
            );
            assert!(
                share > 0.1 || summary.files[0].format == form.format,
                "{form:?}\n{text}"
            );
            assert_eq!(
                findings(&other, Input::reader("input", text.as_bytes())).0,
                found,
                "{form:?}\n{text}"
            );
        }
    }
}
