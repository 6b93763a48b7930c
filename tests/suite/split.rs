//! `split`: parts that cannot leak, and that stay as they are.

use fastrand::Rng;
use sudoku_sieve::{Grid, Solutions};

use crate::scratch::*;

const HALVES: &str = "--into a=1 --into b=1";

/// Splits `puzzles`, and gives the name of each one's part. A part's name is one letter.
#[track_caller]
fn parts_of(puzzles: &[String], flags: &str) -> String {
    let scratch = Scratch::with("input.txt", lines(puzzles));
    scratch.run(&format!("split input.txt {flags}")).exits(0);
    let mut parts = vec![String::new(); puzzles.len()];
    for name in scratch.names().iter().filter(|name| name.len() == 1) {
        for line in scratch.read(name).lines() {
            let index = puzzles.iter().position(|puzzle| puzzle == line).unwrap();
            parts[index].push_str(name);
        }
    }
    assert!(parts.iter().all(|part| part.len() == 1), "{parts:?}");
    parts.concat()
}

/// Users add to splits that an earlier release made. If this test fails, mend the code, not the test.
#[test]
fn these_puzzles_land_in_these_parts_in_every_release() {
    let proper = &proper()[..40];
    let ambiguous: Vec<String> = proper[..20]
        .iter()
        .map(|puzzle| format!("{:.<81}", &puzzle[..54]))
        .collect();
    let thirds = "--into a=5 --into b=3 --into c=2 --seed 7";
    assert_eq!(
        [
            parts_of(proper, HALVES),
            parts_of(proper, thirds),
            parts_of(&ambiguous, HALVES),
        ],
        [
            "baaabaabababaaaaabbabbaaabbaaabaaabaaaaa",
            "bbbbbaaabacccbaaaacaabacaabacaaacaabbaba",
            "baabbbabbbbaabbbaaba"
        ]
    );
}

#[test]
fn puzzles_with_equivalent_solutions_share_a_part() {
    let puzzles = &proper()[..200];
    let mut rng = Rng::with_seed(3);
    let relatives: Vec<String> = puzzles
        .iter()
        .map(|puzzle| disguise(&with_extra_clue(puzzle), &mut rng))
        .collect();
    assert_eq!(parts_of(&relatives, HALVES), parts_of(puzzles, HALVES));

    let scratch = Scratch::with("input.txt", lines(puzzles) + &lines(relatives));
    scratch.run(&format!("split input.txt {HALVES}")).exits(0);
    scratch
        .run("check a --against b --against-match solution")
        .exits(0);
}

#[test]
fn a_given_solution_leads_to_the_same_part_as_a_found_one() {
    let puzzles = &proper()[..50];
    let rows = puzzles
        .iter()
        .map(|puzzle| format!("{puzzle},{}", solution_of(puzzle)));
    let rows: Vec<String> = rows.collect();
    assert_eq!(parts_of(&rows, HALVES), parts_of(puzzles, HALVES));
}

#[test]
fn an_entry_stays_in_its_part_when_the_data_grows_or_is_reordered() {
    let mut puzzles = proper();
    let parts = parts_of(&puzzles, HALVES);
    assert_eq!(parts_of(&puzzles[300..400], HALVES), parts[300..400]);
    puzzles.reverse();
    let reversed: String = parts.chars().rev().collect();
    assert_eq!(parts_of(&puzzles, HALVES), reversed);
}

#[test]
fn only_the_seed_and_the_shares_move_an_entry() {
    let puzzles = &proper()[..100];
    let parts = parts_of(puzzles, HALVES);
    for flags in ["--seed 0", "-j 1 --kernel scalar", "--require unique"] {
        assert_eq!(parts_of(puzzles, &format!("{HALVES} {flags}")), parts);
    }
    assert_eq!(parts_of(puzzles, "--into a=0.5 --into b=0.5"), parts);
    assert_ne!(parts_of(puzzles, &format!("{HALVES} --seed 1")), parts);
}

#[test]
fn the_shares_follow_the_weights() {
    let parts = parts_of(&proper(), "--into a=8 --into b=2 --strict");
    let tested = parts.matches('b').count();
    assert!((160..=240).contains(&tested), "{tested}");
}

#[test]
fn an_empty_part_is_an_error() {
    let mut rng = Rng::with_seed(4);
    let copies = (0..100).map(|_| disguise(GOOD, &mut rng));
    let scratch = Scratch::with("input.txt", lines(copies));
    scratch
        .run(&format!("split input.txt {HALVES}"))
        .exits(2)
        .says("none of the 100 entries")
        .says("--seed");
    assert_eq!(scratch.names(), ["input.txt"]);
}

/// Rows of `puzzle,solution`. Each of some solutions has a proper puzzle and ambiguous ones, which
/// come in disguises: without a solution, with that one, and with another of theirs.
fn mixed_rows(rng: &mut Rng) -> Vec<String> {
    let mut rows = Vec::new();
    for puzzle in rng.choose_multiple(proper(), 60) {
        let solution = solution_of(&puzzle);
        let one_clue_less = puzzle.replacen(|cell| cell != '.', ".", 1);
        let upper_rows = format!("{:.<81}", &solution[..54]);
        for puzzle in [puzzle, one_clue_less, upper_rows] {
            let mut labels = vec![String::new(), solution.clone()];
            if let Solutions::Multiple(one, other) = puzzle.parse::<Grid>().unwrap().solve() {
                labels.extend([one.to_string(), other.to_string()]);
            }
            for _ in 0..rng.usize(..4) {
                let label = rng.choice(&labels).unwrap();
                let seed = rng.u64(..);
                let [puzzle, label] = [&puzzle, label].map(|board| match board.is_empty() {
                    true => String::new(),
                    false => disguise(board, &mut Rng::with_seed(seed)),
                });
                rows.push(format!("{puzzle},{label}"));
            }
        }
    }
    rng.shuffle(&mut rows);
    rows
}

#[test]
fn no_split_leaks_under_any_match() {
    let flags = [
        "",
        "--duplicates exact",
        "--solve --require solvable",
        "--augment 2",
    ];
    for (seed, flags) in flags.iter().cycle().take(12).enumerate() {
        let rows = mixed_rows(&mut Rng::with_seed(seed as u64));
        let scratch = Scratch::with("all.csv", format!("puzzle,solution\n{}", lines(&rows)));
        let parts = "--into a=2 --into b=1 --into c=1 --report dropped.csv";
        scratch
            .summarise(&format!("split all.csv {parts} --seed {seed} {flags}"))
            .exits(0);
        assert!(scratch.summary()["problems"]["overlap"].as_u64() > Some(0));
        for matching in ["exact", "equivalent", "solution"] {
            for pair in ["a --against b", "b --against c", "c --against a"] {
                scratch
                    .run(&format!("check {pair} --against-match {matching}"))
                    .exits(0);
            }
        }
        // Nothing is lost: whatever was dropped matches something that was kept.
        let [entries] = scratch.counts("entries")[..] else {
            panic!()
        };
        if flags.is_empty() {
            scratch
                .summarise("check all.csv --against a --against b --against c")
                .exits(1);
            assert_eq!(scratch.summary()["problems"]["overlap"], entries);
        }
    }
}

#[test]
fn copies_by_solution_match_an_entry_that_was_kept() {
    for seed in 0..5 {
        let rows = mixed_rows(&mut Rng::with_seed(seed));
        let scratch = Scratch::with("all.csv", format!("puzzle,solution\n{}", lines(&rows)));
        let report = scratch.run("check all.csv --duplicates solution").exits(1);
        let dropped = report.rows("line");
        assert!(
            report
                .rows("match_line")
                .iter()
                .all(|line| !dropped.contains(line))
        );
        scratch
            .run("clean all.csv --duplicates solution -o kept.csv")
            .exits(0);
        for matching in ["equivalent", "solution"] {
            scratch
                .run(&format!("check kept.csv --duplicates {matching}"))
                .exits(0);
        }
    }
}

#[test]
fn one_clue_more_is_an_overlap_by_default() {
    let scratch = Scratch::with("train.txt", GOOD);
    let relative = disguise(&with_extra_clue(GOOD), &mut Rng::with_seed(1));
    scratch.write("test.txt", relative);
    for flags in ["", "--board any"] {
        let ran = scratch.run(&format!("check test.txt --against train.txt {flags}"));
        assert_eq!(ran.exits(1).rows("problem"), ["overlap"]);
    }
    scratch
        .run("check test.txt --against train.txt --against-match equivalent")
        .exits(0);
}

#[test]
fn each_part_has_the_header_and_what_clean_would_keep() {
    let rows = proper().into_iter().take(50).map(|puzzle| puzzle + ",Ann");
    let table = format!("puzzle,by\n{BAD},Ann\n{}", lines(rows));
    let scratch = Scratch::with("input.csv", table);
    let cleaned = scratch.run("clean input.csv --solve").exits(0).out;
    scratch
        .run(&format!("split input.csv --solve {HALVES}"))
        .exits(0);
    let mut total = 0;
    for name in ["a", "b"] {
        let part = scratch.read(name);
        assert!(part.starts_with("puzzle,by,solution\n"), "{part}");
        let in_order = cleaned.lines().filter(|row| part.contains(row));
        assert_eq!(part, lines(in_order));
        total += part.lines().count() - 1;
    }
    assert_eq!(total, 50);
}

#[test]
fn late_trouble_leaves_every_old_part_and_adds_none() {
    let text = lines(proper()) + &format!("{GOOD} {BAD}\n");
    let scratch = Scratch::with("input.txt", text);
    scratch.write("a", "old");
    scratch
        .run(&format!("split input.txt {HALVES}"))
        .exits(2)
        .says("line 1001");
    assert_eq!(scratch.names(), ["a", "input.txt"]);
    assert_eq!(scratch.read("a"), "old");
}

#[cfg(target_os = "linux")]
#[test]
fn a_part_that_cannot_be_written_takes_the_others_with_it() {
    let scratch = Scratch::with("input.txt", lines(proper()));
    scratch
        .run("split input.txt --into a=1 --into /dev/full=1")
        .exits(2);
    assert_eq!(scratch.names(), ["input.txt"]);
}

#[test]
fn a_split_needs_two_parts_with_weights_above_zero() {
    let scratch = Scratch::with("input.txt", GOOD);
    for flags in ["", "--into b=0", "--into b=inf", "--into b=NaN"] {
        scratch
            .run(&format!("split input.txt --into a=1 {flags}"))
            .exits(2);
        assert_eq!(scratch.names(), ["input.txt"], "{flags}");
    }
}
