//! Grids among ids, and among the labels of their rows and columns.

use crate::scratch::{BAD, GOOD, Scratch, lines};
use crate::spell::{numbers, rows};

/// Takes a row's number from 0, and its cells.
type Line = fn(u8, &str) -> String;

fn letter(row: u8) -> char {
    char::from(b'A' + row)
}

fn with_empty_blanks(row: &str) -> String {
    numbers(row, ",").replace('0', "")
}

const FORMS: [(&str, Line); 8] = [
    ("S001", |_, row| row.into()),
    (",0,1,2,3,4,5,6,7,8", |n, row| {
        format!("{n},{}", numbers(row, ","))
    }),
    ("row,A,B,C,D,E,F,G,H,I", |n, row| {
        format!("{},{}", n + 1, with_empty_blanks(row))
    }),
    ("   0  1  2  3  4  5  6  7  8", |n, row| {
        format!("{n}  {}", numbers(row, "  "))
    }),
    ("  1 2 3 4 5 6 7 8 9\n +-----------------+", |n, row| {
        format!("{}|{}|", letter(n), numbers(row, " "))
    }),
    ("|   | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9 |", |n, row| {
        format!("| r{} | {} |", n + 1, numbers(row, " | "))
    }),
    ("", |n, row| format!("{}. {row}", n + 1)),
    ("Title,,,,,,,,,,", |_, row| {
        format!(",,{}", with_empty_blanks(row))
    }),
];

fn set_out(board: &str, (heading, line): (&str, Line)) -> String {
    let rows = rows(board, "");
    format!(
        "{heading}\n{}",
        lines(
            (0..)
                .zip(rows.lines())
                .map(|(number, row)| line(number, row))
        )
    )
}

#[test]
fn labels_are_no_cells() {
    for form in FORMS {
        let text = [GOOD, BAD, GOOD].map(|board| set_out(board, form)).concat();
        let scratch = Scratch::with("a.txt", &text);
        let ran = scratch.run("check a.txt");
        assert_eq!(
            ran.rows("entry puzzle"),
            [format!("2 {BAD}")],
            "{text}{}",
            ran.err
        );
        assert_eq!(
            scratch
                .run("clean a.txt --blank .")
                .out
                .matches(GOOD)
                .count(),
            2,
            "{text}"
        );
    }
}

#[test]
fn a_label_does_not_make_up_for_a_lost_cell() {
    let text = set_out(GOOD, FORMS[3]).replace("2  0  9  8", "2  9  8");
    let ran = Scratch::with("a.txt", text).run("check a.txt").exits(1);
    assert_eq!(ran.rows("detail"), ["row 3 (line 4) has 8 cells, not 9"]);
}

#[test]
fn a_first_column_or_row_that_counts_up_is_cells() {
    let down: String = ('1'..='9')
        .map(|digit| format!("{digit}........"))
        .collect();
    let across = format!("123456789{}", ".".repeat(72));
    for board in [down, across] {
        let text = set_out(&board, ("", |_, row| numbers(row, ",") + ","));
        Scratch::with("a.csv", text.trim_start())
            .run("clean a.csv --blank .")
            .exits(0)
            .prints(&board);
    }
}

#[test]
fn sixteen_cells_are_a_row_among_higher_symbols_and_otherwise_a_board() {
    let (small, large) = (
        "1..2.2....1.2..4",
        ".".repeat(16) + "G" + &".".repeat(238) + "5",
    );
    let text = lines([&rows(GOOD, " "), "", &rows(&large, " "), "", small, small]);
    let ran = Scratch::with("a.txt", text).run("clean a.txt --board any --blank .");
    assert_eq!(ran.out, lines([GOOD, &large, small, small]), "{}", ran.err);
}
