//! The fast chains against the plain ones, and every rung against the solution.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::*;
use crate::sudoku::generate;
use crate::sudoku::rating::{Ceiling, Rating, ladder, rate_each_up_to};
use crate::sudoku::symmetry::Symmetry;

fn minimal_puzzles(count: usize, seed: u64) -> (Vec<Grid>, Vec<Grid>) {
    let mut rng = Rng::with_seed(seed);
    let solutions = generate::solutions(Kernel::best(), count, &mut rng);
    (
        generate::minimal(Kernel::best(), &solutions, &mut rng),
        solutions,
    )
}

fn fast(kernel: Kernel) -> Method {
    Method {
        kernel,
        is_plain: false,
    }
}

/// Each place on their way where some puzzles' lower rungs are stuck, with the solution.
fn stuck_boards(count: usize, seed: u64) -> Vec<([u16; 81], Grid)> {
    let (puzzles, solutions) = minimal_puzzles(count, seed);
    let mut climbs = vec![Climb::new(u8::MAX, fast(Kernel::best())); count];
    let mut boards = Vec::new();
    ladder::solve_with(Kernel::best(), &puzzles, &solutions, &mut |index, cells| {
        boards.push((*cells, solutions[index]));
        for removal in climbs[index].step(cells, &solutions[index]).unwrap() {
            cells[usize::from(removal.cell)] &= !(1 << removal.digit);
        }
        true
    });
    boards
}

/// All that one rung removes, with the values. No hint is too high to be applied.
fn removals(
    search: Search,
    cells: &[u16; 81],
    solution: &Grid,
    method: Method,
) -> BTreeSet<(u8, u8, u8)> {
    let mut climb = Climb::new(u8::MAX, method);
    climb.hardest = climb
        .hardest
        .at(if search == Search::Chains { 0 } else { u8::MAX });
    let board = Candidates::new(cells, solution);
    let mut searcher = Searcher {
        climb: &mut climb,
        net: Some(Net::of(&board)),
        board,
        sets: None,
    };
    let found = searcher
        .hints_of(search, method)
        .into_removals()
        .into_iter();
    found
        .map(|removal| (removal.cell, removal.digit, removal.rung.tenths()))
        .collect()
}

/// The chains only try what the solution says is wrong, so they are also given a solution that is
/// all wrong, and must then remove nothing that is true.
#[test]
fn no_rung_removes_a_digit_of_the_solution_and_each_removes_something() {
    let boards = stuck_boards(400, 31);
    for (search, _) in LADDER {
        let is_nested = matches!(search, Search::Dynamic(2..));
        let mut count = 0;
        for (cells, solution) in boards.iter().take(if is_nested { 2 } else { usize::MAX }) {
            let wrong = Grid(std::array::from_fn(|cell| {
                (1..=9)
                    .find(|digit| cells[cell] >> (digit - 1) & 1 == 0)
                    .unwrap_or(1)
            }));
            for told in [solution, &wrong] {
                if told == &wrong
                    && (cells.contains(&0x1ff)
                        || matches!(search, Search::AlignedPairs | Search::AlignedTriplets))
                {
                    continue;
                }
                for (cell, digit, _) in removals(search, cells, told, fast(Kernel::best())) {
                    assert_ne!(solution.0[usize::from(cell)], digit + 1, "{search:?}");
                    count += 1;
                }
            }
        }
        assert!(count > 0, "{search:?}");
    }
}

#[test]
fn fast_chains_find_what_plain_ones_do() {
    let mut boards = stuck_boards(300, 32);
    // Those with the most candidates give inner chains the most to do.
    boards.sort_by_key(|(cells, _)| {
        std::cmp::Reverse(cells.iter().map(|digits| digits.count_ones()).sum::<u32>())
    });
    let plain = Method {
        kernel: Kernel::Scalar,
        is_plain: true,
    };
    for (search, count) in [
        (Search::Chains, 100),
        (Search::Nishio, 100),
        (Search::MultipleChains, 50),
        (Search::Dynamic(2), 3),
        (Search::Dynamic(3), 3),
        (Search::Dynamic(4), 2),
    ] {
        for (cells, solution) in &boards[..count] {
            let expected = removals(search, cells, solution, plain);
            for kernel in Kernel::available() {
                assert_eq!(
                    removals(search, cells, solution, fast(kernel)),
                    expected,
                    "{search:?} on {kernel}"
                );
            }
        }
    }
}

fn rated(kernel: Kernel, puzzles: &[Grid], solutions: &[Grid], ceiling: f64) -> Vec<String> {
    let ratings = rate_each_up_to(kernel, puzzles, solutions, Ceiling::at(ceiling)).into_iter();
    ratings
        .map(Result::unwrap)
        .map(|rating| format!("{rating} {}", rating.technique()))
        .collect()
}

#[test]
fn no_disguise_kernel_or_ceiling_changes_a_value() {
    let (puzzles, solutions) = minimal_puzzles(400, 33);
    let expected = rated(Kernel::best(), &puzzles, &solutions, Rating::HIGHEST);
    assert!(expected.iter().collect::<BTreeSet<_>>().len() > 30);
    let mut rng = Rng::with_seed(34);
    for kernel in Kernel::available() {
        let symmetry = Symmetry::random(&mut rng);
        let [puzzles, solutions] = [&puzzles, &solutions].map(|grids| {
            grids
                .iter()
                .map(|grid| symmetry.apply(grid))
                .collect::<Vec<_>>()
        });
        assert_eq!(
            rated(kernel, &puzzles, &solutions, Rating::HIGHEST),
            expected,
            "{kernel}"
        );
    }
    for ceiling in [3.0, 5.4, 5.7, 6.6, 7.1, 8.3] {
        for (found, full) in rated(Kernel::best(), &puzzles, &solutions, ceiling)
            .iter()
            .zip(&expected)
        {
            let is_within = full[..3].parse::<f64>().unwrap() <= ceiling;
            assert_eq!(found, if is_within { full } else { "beyond beyond" });
        }
    }
}

#[test]
fn the_steps_of_the_plain_ladder_are_sound_solve_the_puzzle_and_reach_its_rating() {
    let (puzzles, solutions) = minimal_puzzles(120, 35);
    for (puzzle, solution) in puzzles.iter().zip(&solutions) {
        let steps = puzzle.steps().unwrap().unwrap();
        let mut board = *puzzle;
        for change in steps.iter().flat_map(|step| &step.changes) {
            let cell = change.cell.index();
            assert_eq!(
                solution.0[cell] == change.digit,
                change.is_placed,
                "{puzzle} {change}"
            );
            if change.is_placed {
                board.0[cell] = change.digit;
            }
        }
        assert_eq!(board, *solution);
        assert_eq!(
            steps.iter().map(|step| step.rating).max(),
            puzzle.rate_up_to(Rating::HIGHEST).unwrap(),
            "{puzzle}"
        );
    }
}

#[test]
fn a_bonus_grows_at_each_threshold() {
    let bonus = |size: usize| Rung::from(Technique::Nishio).with_bonus(size).tenths() - 75;
    for (tenths, threshold) in (0..).zip([4, 6, 8, 12, 16, 24, 32, 48, 64, 96]) {
        assert_eq!(
            [bonus(threshold + 2), bonus(threshold + 3)],
            [tenths, tenths + 1]
        );
    }
}

#[test]
fn a_climb_that_passes_the_limit_gives_up() {
    let (cells, solution) = stuck_boards(20, 36)[0];
    let mut climb = Climb::new(u8::MAX, fast(Kernel::best()));
    assert!(climb.step(&cells, &solution).is_some());
    climb.work = WORK_LIMIT + 1;
    assert!(climb.step(&cells, &solution).is_none() && climb.has_passed_limit());
}
