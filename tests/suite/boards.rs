//! Boards of other sizes than 9x9, through the commands.

use serde_json::json;
use sudoku_sieve::{Generator, Shape};

use crate::scratch::*;
use crate::spell;

const OTHER_SIDES: [usize; 6] = [4, 6, 8, 12, 16, 25];

/// The values from 1 up, as the report writes them.
const DIGITS: &str = "123456789ABCDEFGHIJKLMNOP";

fn pairs_of(side: usize, count: u64) -> Vec<(String, String)> {
    let shape = Shape::usual(side).unwrap();
    let table = generated(
        Generator::new(2).unique(false).board(shape).solutions(true),
        count,
    );
    let rows = table.lines().skip(1);
    rows.map(|row| row.split_once(',').unwrap())
        .map(|(puzzle, solution)| (puzzle.into(), solution.into()))
        .collect()
}

fn puzzles_of(side: usize, count: u64) -> Vec<String> {
    let pairs = pairs_of(side, count);
    pairs.into_iter().map(|pair| pair.0).collect()
}

/// The same boards in each text format, with a name for each way.
fn in_each_format(boards: &[String]) -> Vec<(&'static str, String)> {
    let each = |write: fn(&str) -> String| -> Vec<String> {
        boards.iter().map(|board| write(board)).collect()
    };
    let rows = lines(each(|board| format!("a,{board}")));
    let nested = each(spell::nested).join(",\n");
    let records = each(|board| format!("{{\"puzzle\": {}}}", spell::list(board)));
    let games = lines(each(|board| format!("<game data=\"{board}\"/>")));
    vec![
        ("lines.txt", lines(boards)),
        ("numbers.txt", lines(each(|own| spell::numbers(own, " ")))),
        ("table.csv", format!("id,puzzle\n{rows}")),
        ("cells.csv", lines(each(|own| spell::numbers(own, ",")))),
        ("grids.txt", lines(each(|own| spell::rows(own, "") + "\n"))),
        ("wide.txt", lines(each(|own| spell::rows(own, " ") + "\n"))),
        ("nested.json", format!("{{\"boards\": [\n{nested}\n]}}\n")),
        ("lists.jsonl", lines(records)),
        ("games.xml", format!("<opensudoku>\n{games}</opensudoku>\n")),
    ]
}

/// Writes each value with its character in `symbols`.
fn respelt(board: &str, symbols: &str) -> String {
    let cells = board.chars().map(|cell| match DIGITS.find(cell) {
        Some(index) => char::from(symbols.as_bytes()[index]),
        None => cell,
    });
    cells.collect()
}

#[test]
fn each_size_is_read_in_each_text_format() {
    let mut misread = Vec::new();
    for side in OTHER_SIDES {
        let mut boards = puzzles_of(side, 3);
        boards[1] = spell::broken(&boards[1]);
        for (name, text) in in_each_format(&boards) {
            let scratch = Scratch::with(name, text);
            for size in [&format!("{side}x{side}"), "any"] {
                let ran = scratch.summarise(&format!("clean {name} --board {size} --to lines"));
                let is_right = ran.out == lines([&boards[0], &boards[2]])
                    && scratch.summary()["problems"] == json!({"repeated_digit": 1});
                if !is_right {
                    misread.push(format!("{side}, {name}, --board {size}:\n{}", ran.err));
                }
            }
        }
    }
    assert!(misread.is_empty(), "{}", misread.join("\n"));
}

#[test]
fn without_the_flag_each_is_one_entry_that_names_its_size() {
    let mut misread = Vec::new();
    for side in OTHER_SIDES {
        let flag = format!("--board {side}x{side}");
        for (name, text) in in_each_format(&puzzles_of(side, 3)) {
            let ran = Scratch::with(name, text).run(&format!("check {name}"));
            let is_right = ran.code == Some(1)
                && ran.rows("problem") == ["wrong_length"; 3]
                && ran.rows("detail").iter().all(|own| own.contains(&flag))
                && ran.err.contains(&flag);
            if !is_right {
                misread.push(format!("{side}, {name}:\n{}", ran.err));
            }
        }
    }
    assert!(misread.is_empty(), "{}", misread.join("\n"));
}

#[test]
fn any_takes_each_entrys_size_and_a_fixed_size_refuses_the_others() {
    let boards = [4, 9, 16, 6].map(|side| puzzles_of(side, 1).remove(0));
    let scratch = Scratch::with("a.txt", lines(&boards));
    let ran = scratch.run("clean a.txt --board any").exits(0);
    assert_eq!(ran.out, lines(&boards));
    let ran = scratch.summarise("check a.txt --board 16x16").exits(1);
    assert_eq!(ran.rows("line"), ["1", "2", "4"]);
    assert_eq!(scratch.summary()["problems"], json!({"wrong_length": 3}));
}

#[test]
fn the_symbols_are_detected_and_named() {
    let puzzles = puzzles_of(16, 3);
    for (symbols, words) in [
        (DIGITS, "1 to G"),
        ("123456789abcdefg", "1 to G"),
        ("ABCDEFGHIJKLMNOP", "letters A to P"),
        ("0123456789ABCDEF", "0 to F"),
    ] {
        let text = lines(puzzles.iter().map(|puzzle| respelt(puzzle, symbols)));
        let ran = Scratch::new().pipe("clean --board 16x16 --to lines --strict", text);
        assert_eq!(ran.exits(0).says(words).out, lines(&puzzles), "{symbols}");
    }
}

#[test]
fn symbols_that_read_in_two_ways_are_settled_by_the_flag() {
    let (_, solution) = pairs_of(16, 1).remove(0);
    let hex = respelt(&solution, "0123456789ABCDEF");
    let scratch = Scratch::with("a.txt", &hex);
    scratch.run("check a.txt --board 16x16").says("--symbols");
    let clean = "clean a.txt --board 16x16 --to lines --strict --symbols";
    let ran = scratch.run(&format!("{clean} hex")).exits(0);
    assert_eq!(ran.out, lines([solution]));
    let ran = scratch.run(&format!("{clean} digits")).exits(0);
    assert_eq!(ran.out, lines([hex.replace('0', ".")]));
}

#[test]
fn a_value_too_high_for_the_board_is_a_bad_character() {
    let text = lines(["1..2.4....1.2..4", "1..2.5....1.2..4"]);
    let ran = Scratch::new().pipe("check --board 4x4", text);
    assert_eq!(ran.rows("line problem cells"), ["2 bad_character r2c2"]);
}

#[test]
fn box_turns_the_boxes() {
    // The first two ones share a box of 2 rows by 3 columns, and the others one of 3 by 2.
    let wide = format!("{:.<36}", "1.......1");
    let tall = format!("{:.<36}", "1............1");
    let scratch = Scratch::with("a.txt", lines([wide, tall]));
    for (flags, row) in [
        ("--board 6x6", "1 r1c1 r2c3"),
        ("--box 3x2", "2 r1c1 r3c2"),
        ("--board any --box 3x2", "2 r1c1 r3c2"),
    ] {
        let ran = scratch.run(&format!("check a.txt {flags}")).exits(1);
        assert_eq!(ran.rows("line cells"), [row], "{flags}");
    }
}

#[test]
fn the_report_has_two_digit_cells_and_one_character_for_each_value() {
    let mut cells = vec!["."; 144];
    cells[12 * 9 + 11] = "C";
    cells[12 * 11 + 10] = "C";
    let board = cells.concat();
    let ran = Scratch::new().pipe("check --board 12x12", spell::numbers(&board, " "));
    assert_eq!(
        ran.exits(1).rows("problem cells puzzle"),
        [format!("repeated_digit r10c12 r12c11 {board}")]
    );
}

#[test]
fn solutions_are_checked_at_each_size() {
    for side in OTHER_SIDES {
        let mut pairs = pairs_of(side, 3);
        pairs[2].1 = spell::broken(&pairs[2].1);
        let rows = pairs.iter().map(|pair| format!("{},{}", pair.0, pair.1));
        let table = format!("puzzle,solution\n{}", lines(rows));
        let ran = Scratch::new().pipe(&format!("check --board {side}x{side}"), table);
        assert_eq!(ran.rows("entry problem"), ["3 bad_solution"], "{side}");
    }
}

#[test]
fn every_level_and_the_clue_count_apply() {
    let shape = Shape::usual(4).unwrap();
    let minimal = generated(Generator::new(1).board(shape), 1);
    let unsolvable = "12....3.......4.";
    let ambiguous = "12..............";
    let one_blank = ".234341221434321";
    let text = lines([minimal.trim(), unsolvable, ambiguous, one_blank]);
    let scratch = Scratch::with("a.txt", text);
    let faults = ["2 no_solution", "3 multiple_solutions", "4 not_minimal"];
    for (flags, expected) in [
        ("", &faults[..0]),
        ("--require solvable", &faults[..1]),
        ("--require unique", &faults[..2]),
        ("--require minimal", &faults),
        (
            "--min-clues 3 --max-clues 14",
            &["3 clue_count", "4 clue_count"],
        ),
    ] {
        let ran = scratch.run(&format!("check a.txt --board 4x4 {flags}"));
        assert_eq!(ran.rows("line problem"), expected, "{flags}");
    }
}

#[test]
fn solve_finds_the_solutions_of_generated_puzzles() {
    for side in [4, 6, 8, 12] {
        let scratch = Scratch::new();
        let board = format!("--board {side}x{side}");
        scratch
            .run(&format!(
                "generate -n 3 --seed 1 --unique --solutions {board} -o a.csv"
            ))
            .exits(0);
        let bare = scratch.run(&format!("clean a.csv {board} --to lines")).out;
        let solve = format!("clean {board} --solve --columns puzzle,solution");
        assert_eq!(scratch.pipe(&solve, bare).out, scratch.read("a.csv"));
    }
}

#[test]
fn copies_and_leaks_are_exact_whatever_the_symbols() {
    let puzzles = puzzles_of(16, 3);
    let scratch = Scratch::with("a.txt", lines(&puzzles));
    scratch.write("b.txt", spell::numbers(&puzzles[1], " "));
    let ran = scratch.run("check a.txt b.txt --board 16x16 --duplicates exact");
    assert_eq!(ran.rows("file problem match_line"), ["b.txt duplicate 2"]);
    let ran = scratch.run("check a.txt --board 16x16 --against b.txt");
    assert_eq!(ran.rows("line problem"), ["2 overlap"]);
}

#[test]
fn stats_follow_the_size() {
    let ran = Scratch::new().pipe("stats --board 4x4 --json", "12..............\n");
    let stats: serde_json::Value = serde_json::from_str(&ran.exits(0).out).unwrap();
    assert_eq!(stats["digits"], json!([1, 1, 0, 0]));
    assert_eq!(stats["clue_positions"][0], json!([1, 1, 0, 0]));
    assert_eq!(stats["clue_counts"].as_array().unwrap().len(), 17);
    assert_eq!(stats["clue_counts"][2], 1);
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_holds_other_sizes() {
    let puzzles = puzzles_of(12, 3);
    let scratch = Scratch::with("a.txt", lines(&puzzles));
    scratch
        .run("clean a.txt --board 12x12 --to parquet -o b.parquet")
        .exits(0);
    let ran = scratch.run("clean b.parquet --board 12x12 --to lines");
    assert_eq!(ran.out, lines(&puzzles));
    let ran = scratch.run("check b.parquet").says("--board 12x12");
    assert_eq!(ran.rows("problem"), ["wrong_length"; 3]);
}

#[test]
fn what_needs_9x9_is_a_usage_error() {
    let scratch = Scratch::with("a.txt", lines(puzzles_of(6, 3)));
    for arguments in [
        "check --duplicates equivalent",
        "check --duplicates solution",
        "check --min-rating 2",
        "stats --rate",
        "clean --rate -o out",
        "clean --minlex -o out",
        "split --into x=1 --into y=1",
    ] {
        for size in ["6x6", "any"] {
            scratch
                .run(&format!("{arguments} a.txt --board {size}"))
                .exits(2)
                .says("9x9");
            assert_eq!(scratch.names(), ["a.txt"], "{arguments}");
        }
    }
    scratch
        .run("check a.txt --board 6x6 --against a.txt --against-match solution")
        .exits(2)
        .says("9x9");
    scratch.run("check a.txt --board 5x5").exits(2).says("5x5");
}

#[test]
fn the_summary_names_boxes_that_stand_the_other_way() {
    let upright = |rows, columns| {
        let table = generated(
            Generator::new(2)
                .unique(false)
                .board(Shape::new(rows, columns).unwrap())
                .solutions(true),
            1,
        );
        table.trim_end().rsplit(',').next().unwrap().to_owned()
    };
    let scratch = Scratch::with(
        "a.txt",
        lines([upright(3, 2), upright(4, 3), puzzles_of(8, 1).remove(0)]),
    );
    let check = |flags: &str| scratch.run(&format!("check a.txt {flags}"));
    check("--board any")
        .exits(1)
        .says("2 entries would keep the rules with --box 3x2 --box 4x3");
    check("--board any --box 3x2 --box 4x3").exits(0);
    check("--board any --box 3x2 --box 2x3")
        .exits(2)
        .says("twice");
    check("--box 3x2 --box 4x3").exits(2).says("--board any");
}
