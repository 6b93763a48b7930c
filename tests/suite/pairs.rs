//! Solutions that are kept apart from their puzzles: after them, or in another file.

use sudoku_sieve::{Input, Problem, Sieve};

use crate::scratch::*;
use crate::spell;

/// Four pairs, of which the second has a wrong solution.
fn four_pairs() -> (Vec<String>, Vec<String>) {
    let (puzzles, mut solutions): (Vec<String>, Vec<String>) = pairs(4).into_iter().unzip();
    solutions[1] = SOLVED.to_owned();
    (puzzles, solutions)
}

fn without_second(boards: &[String]) -> Vec<String> {
    [&boards[..1], &boards[2..]].concat()
}

/// [`four_pairs`] as `puzzles.txt` and `solutions.txt`.
fn two_files() -> Scratch {
    let (puzzles, solutions) = four_pairs();
    let scratch = Scratch::with("puzzles.txt", lines(puzzles));
    scratch.write("solutions.txt", lines(solutions));
    scratch
}

#[test]
fn alternating_lines_are_pairs_that_clean_keeps_or_drops_whole() {
    let (puzzles, solutions) = four_pairs();
    let entries: Vec<String> = (0..4)
        .map(|n| lines([&puzzles[n], &solutions[n]]))
        .collect();
    let scratch = Scratch::with("a.txt", entries.concat());
    let ran = scratch.summarise("check a.txt").exits(1);
    assert_eq!(ran.rows("line entry problem"), ["3 2 bad_solution"]);
    assert_eq!(scratch.counts("entries with_solution"), [4, 4]);

    let ran = scratch.run("clean a.txt --rejects rejects.txt").exits(0);
    assert_eq!(ran.out, without_second(&entries).concat());
    assert_eq!(scratch.read("rejects.txt"), entries[1]);
}

#[test]
fn alternating_grids_are_pairs() {
    let (puzzles, solutions) = four_pairs();
    let boards = (0..4).flat_map(|n| [&puzzles[n], &solutions[n]]);
    let text = lines(boards.map(|board| spell::rows(board, " ") + "\n"));
    let scratch = Scratch::with("a.txt", text);
    let ran = scratch.run("check a.txt").exits(1);
    assert_eq!(ran.rows("line entry problem"), ["21 2 bad_solution"]);
    let ran = scratch.run("clean a.txt").exits(0);
    assert_eq!(ran.rows("puzzle"), without_second(&puzzles));
    assert_eq!(ran.rows("solution"), without_second(&solutions));
}

#[test]
fn a_label_makes_a_pair_where_the_file_does_not_alternate() {
    let wrong = solution_of(&proper()[0]);
    let puzzle_rows = spell::rows(GOOD, "");
    let wrong_rows = spell::rows(&wrong, "");
    for label in ["Solution:", "Solved:", "Answer 5"] {
        for (puzzle, solution) in [
            (GOOD, format!("{label} {wrong}")),
            (GOOD, format!("{label}\n{wrong}")),
            (&puzzle_rows, format!("{label}\n{wrong_rows}")),
        ] {
            let text = format!("{puzzle}\n\n").repeat(5) + &solution;
            let scratch = Scratch::with("a.txt", text);
            let rows = scratch.summarise("check a.txt").rows("entry problem");
            assert_eq!(rows, ["5 bad_solution"], "{solution}");
            assert_eq!(scratch.counts("entries with_solution"), [5, 1]);
        }
    }
}

#[test]
fn full_grids_that_solve_nothing_stay_entries() {
    let pairs = pairs(5);
    let boards = (0..4).flat_map(|n| [&pairs[n].0, &pairs[n + 1].1]);
    let scratch = Scratch::with("a.txt", lines(boards));
    scratch
        .summarise("check a.txt")
        .exits(0)
        .says("checked as puzzles, not as solutions");
    assert_eq!(scratch.counts("entries with_solution"), [8, 0]);
}

#[test]
fn no_cut_between_chunks_parts_a_pair() {
    let mut pairs = pairs(2000);
    pairs[1500].1 = SOLVED.to_owned();
    let text = lines(pairs.iter().flat_map(|pair| [&pair.0, &pair.1]));
    for chunk_bytes in [1, 82, 250, 4096] {
        let sieve = Sieve::new().threads(2).chunk_bytes(chunk_bytes);
        for input in [
            Input::slice("a", text.as_bytes()),
            Input::reader("a", text.as_bytes()),
        ] {
            let (found, summary) = findings(&sieve, input);
            assert_eq!(summary.entries, 2000);
            assert_eq!(summary.with_solution, 2000);
            assert_eq!(found.len(), 1);
            assert_eq!(found[0].place.line(), Some(3001));
            assert_eq!(found[0].problem, Problem::BadSolution);
        }
    }
}

#[test]
fn a_solution_file_may_have_any_format() {
    let scratch = two_files();
    let (_, solutions) = four_pairs();
    let grids = solutions.iter().map(|grid| spell::rows(grid, " ") + "\n");
    scratch.write("solutions.sdk", lines(grids));
    scratch.write("solutions.json", format!("{solutions:?}"));
    scratch.write("solutions.csv", format!("solution\n{}", lines(&solutions)));
    for extension in ["txt", "sdk", "json", "csv"] {
        let arguments = format!("check puzzles.txt --solution-file solutions.{extension}");
        let ran = scratch.summarise(&arguments).exits(1);
        assert_eq!(
            ran.rows("file line problem"),
            ["puzzles.txt 2 bad_solution"]
        );
        assert_eq!(scratch.counts("entries with_solution"), [4, 4]);
    }
}

#[test]
fn solution_column_names_a_column_of_the_solution_file() {
    let scratch = two_files();
    let (_, guesses) = four_pairs();
    let truths = pairs(4);
    let rows = (0..4).map(|n| format!("{},{}", truths[n].1, guesses[n]));
    scratch.write("answers.csv", format!("truth,guess\n{}", lines(rows)));
    let check = "check puzzles.txt --solution-file answers.csv --solution-column";
    scratch.run(&format!("{check} truth")).exits(0);
    let ran = scratch.run(&format!("{check} guess")).exits(1);
    assert_eq!(ran.rows("entry"), ["2"]);
}

#[test]
fn a_damaged_board_in_either_file_does_not_shift_the_pairs() {
    let (mut puzzles, mut solutions): (Vec<String>, Vec<String>) = pairs(5).into_iter().unzip();
    puzzles[1].pop();
    solutions[3].pop();
    let scratch = Scratch::with("puzzles.txt", lines(puzzles));
    scratch.write("solutions.txt", lines(solutions));
    let ran = scratch.run("check puzzles.txt --solution-file solutions.txt");
    assert_eq!(
        ran.exits(1).rows("entry problem"),
        ["2 wrong_length", "4 bad_solution"]
    );
}

#[test]
fn solution_output_filters_both_files_alike() {
    let scratch = two_files();
    let (puzzles, solutions) = four_pairs();
    scratch
        .run("clean puzzles.txt --solution-file solutions.txt -o p.txt --solution-output s.txt")
        .exits(0);
    assert_eq!(scratch.read("p.txt"), lines(without_second(&puzzles)));
    assert_eq!(scratch.read("s.txt"), lines(without_second(&solutions)));
}

#[test]
fn minlex_moves_the_solutions_in_their_own_file() {
    let scratch = two_files();
    let outputs = "-o p.txt --solution-output s.txt";
    scratch
        .run(&format!(
            "clean puzzles.txt --solution-file solutions.txt --minlex {outputs}"
        ))
        .exits(0);
    assert_ne!(scratch.read("p.txt")[..81], four_pairs().0[0]);
    scratch
        .run("check p.txt --solution-file s.txt")
        .exits(0)
        .says("3 valid");
}

#[test]
fn without_a_solution_output_the_pairs_become_a_table() {
    let (puzzles, solutions) = four_pairs();
    let ran = two_files().run("clean puzzles.txt --solution-file solutions.txt");
    assert_eq!(ran.rows("puzzle"), without_second(&puzzles));
    assert_eq!(ran.exits(0).rows("solution"), without_second(&solutions));
}

#[test]
fn unequal_counts_are_trouble_and_leave_no_output() {
    for count in [3, 5] {
        let scratch = two_files();
        let solutions = pairs(count).into_iter().map(|pair| pair.1);
        scratch.write("solutions.txt", lines(solutions));
        for command in ["check", "clean -o p.txt --solution-output s.txt"] {
            scratch
                .run(&format!(
                    "{command} puzzles.txt --solution-file solutions.txt"
                ))
                .exits(2)
                .says(&format!("{count} solutions for 4 puzzles"));
        }
        assert_eq!(scratch.names(), ["puzzles.txt", "solutions.txt"]);
    }
}

#[test]
fn a_solution_file_must_exist_and_needs_exactly_one_input() {
    let scratch = two_files();
    scratch
        .run("check puzzles.txt puzzles.txt --solution-file solutions.txt")
        .exits(2)
        .says("one input");
    scratch
        .run("check puzzles.txt --solution-file gone.txt")
        .exits(2)
        .says("gone.txt");
}

#[test]
fn remarks_between_pairs_do_not_unpair_them() {
    let lines = |(puzzle, solution)| format!("{puzzle}\n{solution}\nDone in 3 ms\n");
    let text: String = pairs(6).into_iter().map(lines).collect();
    Scratch::with("a.txt", text)
        .run("check a.txt")
        .says("6 entries came with a solution");
}

#[test]
fn a_json_map_may_have_puzzles_for_keys() {
    let all = pairs(3);
    let map = serde_json::json!({&all[0].0: all[0].1, &all[1].0: all[1].1, &all[2].0: all[0].1});
    let ran = Scratch::with("a.json", map.to_string()).run("check a.json --strict");
    assert_eq!(
        ran.exits(1).rows("problem puzzle"),
        [format!("bad_solution {}", all[2].0)]
    );
}

#[test]
fn solutions_that_are_checked_as_puzzles_get_a_warning() {
    let rows = |(puzzle, solution)| format!("given,{puzzle}\nfilled,{solution}\n");
    let table: String = pairs(6).into_iter().map(rows).collect();
    let scratch = Scratch::with("a.csv", format!("kind,board\n{table}"));
    scratch
        .run("check a.csv --strict")
        .exits(2)
        .says("6 of the 12 entries are full grids");
    scratch.write("set/inputs.txt", &pairs(1)[0].0);
    scratch.write("set/labels.txt", &pairs(1)[0].1);
    scratch
        .run("check set --strict")
        .exits(2)
        .says("--solution-file");
    scratch.run("check set/labels.txt --strict").exits(0);
}

#[test]
fn a_solution_after_its_puzzle_is_no_entry_of_its_own() {
    let grids = format!(
        "{}\nSolution:\n{}\n",
        spell::rows(GOOD, ""),
        spell::rows(SOLVED, "")
    );
    for text in [format!("{GOOD}\n{SOLVED}\n"), grids] {
        check_piped(text)
            .exits(0)
            .says("1 entry: 1 valid")
            .says("1 entry came with a solution");
    }
}
