//! NumPy's `.npy` and `.npz`.

use std::io::{Cursor, Write};

use zip::CompressionMethod;
use zip::write::SimpleFileOptions;

use crate::scratch::{BAD, GOOD, SOLVED, Scratch, pairs, sample};

/// Makes the bytes of a cell from its digit, which is 0 for a blank.
type Spelling = fn(u8) -> Vec<u8>;

const BYTES: Spelling = |digit| vec![digit];
const TOKENS: Spelling = |digit| vec![digit + 1];
const MINUS_ONES: Spelling = |digit| match digit {
    0 => (-1i16).to_le_bytes().into(),
    _ => i16::from(digit).to_le_bytes().into(),
};

/// The length of every header here, and of those that `clean` writes for them.
const HEADER: usize = 128;

fn file(descriptor: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descriptor}', 'fortran_order': False, 'shape': {shape}, }}");
    let header = format!("{header:117}\n");
    [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), data].concat()
}

fn cells(boards: &[impl AsRef<str>], spelling: Spelling) -> Vec<u8> {
    let characters = boards.iter().flat_map(|board| board.as_ref().chars());
    let digits = characters.map(|cell| cell.to_digit(10).unwrap_or(0) as u8);
    digits.flat_map(spelling).collect()
}

/// An array of bytes, shaped (N, 81).
fn array(boards: &[impl AsRef<str>], spelling: Spelling) -> Vec<u8> {
    let shape = format!("({}, 81)", boards.len());
    file("|u1", &shape, &cells(boards, spelling))
}

fn utf32(text: &str) -> Vec<u8> {
    text.bytes().flat_map(|byte| [byte, 0, 0, 0]).collect()
}

fn archive(method: CompressionMethod, arrays: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(method);
    for (name, content) in arrays {
        zip.start_file(format!("{name}.npy"), options).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn puzzles_and_solutions(count: u64) -> (Vec<String>, Vec<String>) {
    pairs(count).into_iter().unzip()
}

fn written(scratch: &Scratch, name: &str) -> Vec<u8> {
    std::fs::read(scratch.path(name)).unwrap()
}

#[test]
fn an_array_is_known_without_a_name_and_has_no_lines() {
    let content = sample("formats/boards.npy");
    let scratch = Scratch::with("unnamed", &content);
    for ran in [
        scratch.run("check unnamed"),
        scratch.pipe("check --summary s.json", &content),
    ] {
        let rows = ran.exits(1).rows("line entry problem");
        assert_eq!(rows, [" 2 repeated_digit"]);
    }
    assert_eq!(scratch.json("s.json")["files"][0]["format"], "npy");
}

#[test]
fn clean_keeps_the_type_the_trailing_shape_and_the_numbering() {
    let forms: [(&str, &str, Spelling); 7] = [
        ("|u1", "81", BYTES),
        ("|u1", "9, 9, 1", BYTES),
        ("|u1", "9, 9", TOKENS),
        ("<i2", "81", MINUS_ONES),
        (">i8", "9, 9", |digit| i64::from(digit).to_be_bytes().into()),
        ("<f4", "81", |digit| f32::from(digit).to_le_bytes().into()),
        (">f8", "81", |digit| f64::from(digit).to_be_bytes().into()),
    ];
    for (descriptor, axes, spelling) in forms {
        let all = cells(&[GOOD, BAD, SOLVED], spelling);
        let scratch = Scratch::with("a.npy", file(descriptor, &format!("(3, {axes})"), &all));
        let ran = scratch.run("check a.npy").exits(1);
        assert_eq!(ran.rows("entry problem"), ["2 repeated_digit"]);
        scratch.run("clean a.npy -o b.npy").exits(0);
        let kept = cells(&[GOOD, SOLVED], spelling);
        let expected = file(descriptor, &format!("(2, {axes})"), &kept);
        assert_eq!(written(&scratch, "b.npy"), expected, "{descriptor} {axes}");
    }
}

#[test]
fn an_array_in_fortran_order_is_written_in_reading_order() {
    let rows = cells(&[GOOD, BAD, SOLVED], BYTES);
    let mut data = Vec::new();
    for column in 0..9 {
        for row in 0..9 {
            data.extend((0..3).map(|board| rows[81 * board + 9 * row + column]));
        }
    }
    let mut content = file("|u1", "(3, 9, 9)", &data);
    let at = content.iter().position(|&byte| byte == b'F').unwrap();
    content[at..at + 5].copy_from_slice(b"True ");
    let scratch = Scratch::with("a.npy", content);
    scratch.run("clean a.npy -o b.npy").exits(0);
    let expected = file("|u1", "(2, 9, 9)", &cells(&[GOOD, SOLVED], BYTES));
    assert_eq!(written(&scratch, "b.npy"), expected);
}

#[test]
fn strings_stay_strings_and_take_a_new_blank() {
    let content = file("<U82", "(2,)", &utf32(&format!("{BAD}\0{GOOD}\0")));
    let scratch = Scratch::with("a.npy", content);
    scratch.run("clean a.npy --blank 0 -o b.npy").exits(0);
    let expected = file("<U82", "(1,)", &utf32(&(GOOD.replace('.', "0") + "\0")));
    assert_eq!(written(&scratch, "b.npy"), expected);
}

#[test]
fn a_lone_board_stays_alone() {
    let content = file("|u1", "(9, 9)", &cells(&[GOOD], BYTES));
    let scratch = Scratch::with("a.npy", &content);
    scratch.run("clean a.npy -o b.npy").exits(0);
    assert_eq!(written(&scratch, "b.npy"), content);
}

#[test]
fn a_new_puzzle_is_written_in_the_old_numbering() {
    let minlex = Scratch::new().pipe("clean --minlex", GOOD).exits(0).out;
    for (descriptor, spelling) in [("|u1", TOKENS), ("<i2", MINUS_ONES)] {
        let content = file(descriptor, "(1, 81)", &cells(&[GOOD], spelling));
        let scratch = Scratch::with("a.npy", content);
        scratch.run("clean a.npy --minlex -o b.npy").exits(0);
        let expected = file(descriptor, "(1, 81)", &cells(&[minlex.trim()], spelling));
        assert_eq!(written(&scratch, "b.npy"), expected);
    }
}

#[test]
fn a_value_out_of_range_is_named_wherever_it_stands() {
    for (spelling, value) in [(BYTES, 10), (BYTES, 255), (TOKENS, 0), (TOKENS, 11)] {
        let mut content = array(&[GOOD; 30_000], spelling);
        content[HEADER + 81 * 29_000 + 2] = value;
        let ran = Scratch::with("a.npy", content).run("check a.npy").exits(1);
        assert_eq!(ran.rows("entry problem"), ["29001 bad_character"]);
        assert!(ran.rows("detail")[0].contains(&value.to_string()));
    }
}

#[test]
fn the_summary_tells_of_tokens() {
    let scratch = Scratch::with("a.npy", array(&[GOOD, SOLVED], TOKENS));
    scratch.run("check a.npy --summary s.json").exits(0);
    assert!(scratch.read("s.json").contains("tokens"));
}

#[test]
fn a_board_of_another_size_is_an_entry() {
    let data = cells(&[".2343.1223.1412."], BYTES);
    let scratch = Scratch::with("a.npy", file("|u1", "(1, 4, 4)", &data));
    let ran = scratch.run("check a.npy").exits(1);
    assert_eq!(ran.rows("entry problem"), ["1 wrong_length"]);
    scratch.run("check a.npy --board 4x4").exits(0);
}

#[test]
fn what_cannot_be_read_is_trouble_in_a_directory_too() {
    let intact = array(&[GOOD, SOLVED], BYTES);
    let data = &intact[HEADER..];
    let huge = "(18446744073709551615, 81)";
    for (content, words) in [
        (file("|O", "(1,)", b"\x80\x04N."), "object"),
        (intact[..intact.len() - 1].to_vec(), "cut short"),
        (intact[..40].to_vec(), "cut short"),
        (file("|u1", "(1000000000000, 81)", data), "cut short"),
        (file("|u1", huge, data), "a.npy"),
        (intact.repeat(2), "follow the end"),
        (file("|u1", "(1, 81, 2)", data), "(1, 81, 2)"),
        (file("|u1", "(2, 81", data), "header"),
    ] {
        let scratch = Scratch::with("data/a.npy", content);
        scratch.write("data/b.txt", GOOD);
        scratch.run("check data").exits(2).says("a.npy").says(words);
    }
}

#[test]
fn an_array_of_something_else_is_passed_over_in_a_directory() {
    let indices: Vec<u8> = (0..81).collect();
    for content in [
        file("|u1", "(81,)", &indices),
        file("|u1", "(16,)", &indices[..16]),
        file("|u1", "(81,)", &[0; 81]),
        file("|u1", "(0, 81)", &[]),
        array(&[GOOD], |digit| vec![digit.min(1)]),
    ] {
        let scratch = Scratch::with("data/a.npy", content);
        scratch.write("data/b.txt", GOOD);
        scratch.run("check data").exits(0).says("a.npy");
        scratch.run("check data/a.npy").exits(2);
    }
}

#[test]
fn arrays_of_several_forms_are_merged_into_a_new_one() {
    let scratch = Scratch::with("a.npy", array(&[GOOD], BYTES));
    scratch.write("b.npy", array(&[SOLVED], BYTES));
    scratch.write("tokens.npy", array(&[SOLVED], TOKENS));
    scratch.run("clean a.npy b.npy -o c.npy").exits(0);
    assert_eq!(written(&scratch, "c.npy"), array(&[GOOD, SOLVED], BYTES));
    scratch.run("clean a.npy tokens.npy -o d.npy").exits(0);
    assert_eq!(written(&scratch, "d.npy"), array(&[GOOD, SOLVED], BYTES));
}

#[test]
fn full_grids_in_an_archive_solve_the_puzzles_that_they_fit() {
    let (puzzles, mut solutions) = puzzles_and_solutions(40);
    solutions[9] = SOLVED.into();
    let arrays = [
        ("x_train", array(&puzzles[..20], TOKENS)),
        ("x_test", array(&puzzles[20..], TOKENS)),
        ("y_test", array(&solutions[20..], TOKENS)),
        ("y_train", array(&solutions[..20], TOKENS)),
        ("mask", array(&puzzles[..20], |digit| vec![digit.min(1)])),
    ];
    for method in [CompressionMethod::Stored, CompressionMethod::Deflated] {
        let scratch = Scratch::with("a.npz", archive(method, &arrays));
        let ran = scratch.run("check a.npz --summary s.json").exits(1);
        let rows = ran.rows("file entry problem");
        assert_eq!(rows, ["a.npz/x_train 10 bad_solution"]);
        assert_eq!(scratch.json("s.json")["entries"], 40);
    }
}

#[test]
fn rows_that_are_checked_in_place_or_as_pairs_have_the_faults_of_their_text() {
    let mut rng = fastrand::Rng::with_seed(26);
    let (mut puzzles, solutions) = puzzles_and_solutions(3000);
    let mut expected = Vec::new();
    for (index, puzzle) in puzzles.iter_mut().enumerate() {
        if rng.u16(..300) == 0 || index == 2999 {
            *puzzle = crate::spell::broken(puzzle);
            expected.push(format!("{} repeated_digit", index + 1));
        }
    }
    let pairs = [
        ("x", array(&puzzles, BYTES)),
        ("y", array(&solutions, BYTES)),
    ];
    let scratch = Scratch::with("a.npz", archive(CompressionMethod::Stored, &pairs));
    assert_eq!(scratch.run("check a.npz").rows("entry problem"), expected);
    let as_tokens: fn(u8) -> Vec<u8> = |digit| vec![digit + 1];
    for (spelling, odd_cells) in [
        (BYTES, [10, 14, 30, 48, 254]),
        (as_tokens, [0, 11, 14, 16, 255]),
    ] {
        let mut data = cells(&puzzles, spelling);
        let mut expected = expected.clone();
        for (row, cell) in (200..).step_by(500).zip(odd_cells) {
            data[81 * row + rng.usize(..81)] = cell;
            expected.retain(|found| !found.starts_with(&format!("{} ", row + 1)));
            expected.push(format!("{} bad_character", row + 1));
        }
        expected.sort();
        scratch.write("a.npy", file("|u1", "(3000, 81)", &data));
        for kernel in sudoku_sieve::Kernel::available() {
            let ran = scratch.run(&format!("check a.npy --kernel {kernel}"));
            let mut found = ran.says("3,000 entries").rows("entry problem");
            found.sort();
            assert_eq!(found, expected);
        }
    }
}

#[test]
fn fewer_solutions_than_puzzles_in_an_archive_are_trouble() {
    let (puzzles, solutions) = puzzles_and_solutions(40);
    let arrays = [
        ("x", array(&puzzles, BYTES)),
        ("y", array(&solutions[..5], BYTES)),
    ];
    let scratch = Scratch::with("a.npz", archive(CompressionMethod::Stored, &arrays));
    scratch
        .run("check a.npz")
        .exits(2)
        .says("it has 5 solutions, but \"x\" has 40 puzzles");
    scratch.run("check a.npz --exclude y").exits(0);
}

#[test]
fn flags_name_the_arrays_of_an_archive() {
    let (puzzles, solutions) = puzzles_and_solutions(3);
    let guesses = [solutions[0].as_str(), SOLVED, solutions[2].as_str()];
    let arrays = [
        ("puzzles", array(&puzzles, BYTES)),
        ("guesses", array(&guesses, BYTES)),
        ("solutions", array(&solutions, BYTES)),
    ];
    let scratch = Scratch::with("a.npz", archive(CompressionMethod::Stored, &arrays));
    scratch.run("check a.npz").exits(0);
    let ran = scratch.run("check a.npz --solution-column guesses");
    assert_eq!(ran.exits(1).rows("entry problem"), ["2 bad_solution"]);
    let ran = scratch.run("check a.npz --puzzle-column other");
    ran.exits(2).says("guesses");
}

#[test]
fn a_changed_cell_in_an_archive_fails_its_checksum() {
    let arrays = [("x", array(&[GOOD], BYTES))];
    let mut content = archive(CompressionMethod::Stored, &arrays);
    let start = content.windows(5).position(|five| five == [5, 3, 0, 0, 7]);
    content[start.unwrap()] = 0;
    let scratch = Scratch::with("a.npz", content);
    scratch.run("check a.npz").exits(2).says("a.npz");
}

#[test]
fn an_array_of_pairs_is_puzzles_with_their_solutions() {
    let wrong = crate::spell::broken(SOLVED);
    let data = cells(&[GOOD, SOLVED, GOOD, &wrong], BYTES);
    for shape in ["(2, 2, 81)", "(2, 2, 9, 9)"] {
        let scratch = Scratch::with("a.npy", file("|u1", shape, &data));
        assert_eq!(
            scratch.run("check a.npy").rows("entry problem"),
            ["2 bad_solution"]
        );
        scratch.run("clean a.npy -o b.npy");
        assert_eq!(written(&scratch, "b.npy")[HEADER..], data[..162]);
    }
}

#[test]
fn a_few_rows_of_padding_leave_the_numbering_of_the_rest() {
    let mut predictions = cells(&[SOLVED; 20], TOKENS);
    predictions[..2 * 81].fill(0);
    let scratch = Scratch::with("x.npy", array(&[GOOD; 20], TOKENS));
    scratch.write("y.npy", file("|u1", "(20, 81)", &predictions));
    let ran = scratch.run("check x.npy --solution-file y.npy");
    assert_eq!(ran.rows("entry"), ["1", "2"]);
}

#[test]
fn a_paired_array_can_be_named_or_left_out() {
    let other = pairs(1).remove(0).1;
    let arrays = [("x", array(&[GOOD], BYTES)), ("y", array(&[other], BYTES))];
    let scratch = Scratch::with("a.npz", archive(CompressionMethod::Stored, &arrays));
    scratch.run("check a.npz").exits(1);
    scratch.run("check a.npz/x").exits(1);
    for arguments in ["a.npz/y", "a.npz --exclude y", "a.npz --exclude x"] {
        scratch.summarise(&format!("check {arguments}")).exits(0);
        assert_eq!(
            scratch.counts("entries with_solution"),
            [1, 0],
            "{arguments}"
        );
    }
}

#[test]
fn one_hot_boards_are_trouble_in_any_type() {
    let flags: Vec<u8> = (0..729).map(|at| u8::from(at % 9 == at / 9 % 9)).collect();
    for (descriptor, shape) in [("|b1", "(1, 81, 9)"), ("|u1", "(1, 9, 9, 9)")] {
        let scratch = Scratch::with("set/y.npy", file(descriptor, shape, &flags));
        scratch.write("set/x.npy", array(&[GOOD], BYTES));
        scratch.run("check set").exits(2).says("is not read");
    }
}

#[test]
fn boards_in_a_shape_that_is_not_read_are_an_error_in_a_folder_too() {
    let boards = cells(&[GOOD, BAD], BYTES);
    let with_ids = [&[1], &boards[..81], &[2], &boards[81..]].concat();
    let ratings = Vec::from_iter((0..162).map(|row| row % 5));
    for (shape, data, code) in [
        ("(162,)", &boards, 2),
        ("(2, 3, 3, 3, 3)", &boards, 2),
        ("(2, 82)", &with_ids, 2),
        ("(162,)", &ratings, 0),
    ] {
        let scratch = Scratch::with("d/a.txt", GOOD);
        scratch.write("d/b.npy", file("|u1", shape, data));
        scratch.run("check d").exits(code);
    }
}
