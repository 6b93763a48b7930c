//! `split`: parts that cannot leak, and that stay as they are.

use fastrand::Rng;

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
fn one_solution_for_all_gets_a_warning() {
    let mut rng = Rng::with_seed(4);
    let copies = (0..100).map(|_| disguise(GOOD, &mut rng));
    let scratch = Scratch::with("input.txt", lines(copies));
    scratch
        .run(&format!("split input.txt {HALVES} --strict"))
        .exits(2);
    assert_eq!(scratch.names(), ["input.txt"]);
    scratch
        .run(&format!("split input.txt {HALVES}"))
        .exits(0)
        .says("of the weight");
    let mut sizes = ["a", "b"].map(|name| scratch.read(name).lines().count());
    sizes.sort();
    assert_eq!(sizes, [0, 100]);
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
