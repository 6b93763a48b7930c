//! The fast ladder against the plain one. The example puzzles come from this crate's generator.

use std::collections::HashSet;

use fastrand::Rng;

use super::*;
use crate::sudoku::generate;
use crate::sudoku::symmetry::Symmetry;
use crate::sudoku::testing::{SOLVED, keep_clues};

fn solution_of(puzzle: &Grid) -> Grid {
    match solve_all(&[*puzzle])[0] {
        Solutions::Unique(solution) => solution,
        _ => panic!("{puzzle} is not proper"),
    }
}

/// Checks the puzzles, and a disguise of each, on every kernel. Returns the plain ratings.
fn check_against_plain(puzzles: &[Grid], rng: &mut Rng) -> Vec<Rating> {
    let expected: Vec<_> = puzzles.iter().map(plain::hardest_rung).collect();
    let disguises: Vec<Grid> = puzzles
        .iter()
        .map(|puzzle| Symmetry::random(rng).apply(puzzle))
        .collect();
    for puzzles in [puzzles, &disguises] {
        let solutions: Vec<Grid> = puzzles.iter().map(solution_of).collect();
        for kernel in Kernel::available() {
            let found = rate_each(kernel, puzzles, &solutions);
            assert_eq!(found.len(), puzzles.len());
            for i in 0..puzzles.len() {
                assert_eq!(found[i].0, expected[i], "{} on {kernel}", puzzles[i]);
                let alone = rate_each(kernel, &puzzles[i..=i], &solutions[i..=i]);
                assert_eq!(alone[0].0, expected[i], "{} alone on {kernel}", puzzles[i]);
            }
        }
    }
    expected.into_iter().map(Rating).collect()
}

/// Checks a puzzle's rating, in enough disguises to turn its pattern both ways.
fn check_example(text: &str, value: &str, technique: &str) {
    let mut rng = Rng::with_seed(1);
    let puzzle: Grid = text.parse().unwrap();
    let disguises: Vec<Grid> = (0..4)
        .map(|_| Symmetry::random(&mut rng).apply(&puzzle))
        .collect();
    for rating in check_against_plain(&disguises, &mut rng) {
        assert_eq!(rating.to_string(), value);
        assert_eq!(rating.technique(), technique);
    }
}

/// Declares a test for each row: its name, then the value and technique of a puzzle.
macro_rules! examples {
    ($($name:ident $value:literal $technique:literal $puzzle:literal)*) => {$(
        #[test]
        fn $name() {
            check_example($puzzle, $value, $technique);
        }
    )*};
}

examples! {
    hidden_single_in_box "1.2" "hidden_single_in_box"
        "4..8...7..352..8.9.2...1......9..5.8....38....9...61....6.....21.......52..3..9.."
    hidden_single_in_line "1.5" "hidden_single_in_line"
        ".2.9....4....7..3....862..1....4.....1.7..6.8.75.3....8.2..4.1...4......7.....8.."
    direct_pointing "1.7" "direct_pointing"
        "......1..51.9..42..6.1.........9....1..27...6..8...7.....6.389..5......27....1..."
    direct_hidden_pair "2.0" "direct_hidden_pair"
        "...9.2...6..........47....59..56.....6.8...7.72..9.........3..1.4..1...65..6....7"
    naked_single "2.3" "naked_single"
        "..3....19..13...6.98........7.6...8.........4..47..6..3...5......728.4...5617.9.."
    direct_hidden_triple "2.5" "direct_hidden_triple"
        "....9...142......3..54...2..52.6....96..14.5.7...32....7...9...1...2..........847"
    pointing "2.6" "pointing"
        ".1...3...7.8.2..........9.459..8.24...........2......3..18.6....3...5..18.2.1..5."
    claiming "2.8" "claiming"
        "....4..2...78..3....37..9......7.564...6...............9.1.7..834........2..5...6"
    naked_pair "3.0" "naked_pair"
        "....5..87..4.3.2.5..6....3..6..72.9....3.......7.1....2.....5.....4..8..1...98.7."
    x_wing "3.2" "x_wing"
        "...9.......5..2...124......2.....37..13..8.6......9..2..........5.62.78.3...745.9"
    hidden_pair "3.4" "hidden_pair"
        ".3.....7...8..42....53...18.7...2.49...98...2....71...5......6...2...5..38..5...."
    naked_triple "3.6" "naked_triple"
        ".....7..9.6.1....38.9.....66.2.5..4........8..8...6.3..9.3.27.17....1...2....5..."
    swordfish "3.8" "swordfish"
        "..5.7..1..2..1.96......3....9..38....1..697........4...5...6.8.93...2.5.........9"
    hidden_triple "4.0" "hidden_triple"
        "...5..71.7.4..2...12.....8.6...4..2..81.....59................72..1..5...987....3"
    skyscraper "4.0" "skyscraper"
        "...465...1....8.........4.2..5.7.......5...74.8...2.6...4........195...3976.4.2.."
    turbot_fish "4.1" "turbot_fish"
        "..418.....5..3...2.....458......1.......2..94...7...2.7.....83.5....3...91....7.5"
    xy_wing "4.2" "xy_wing"
        ".8.....136..........27.9.6.3.14.....79...........32.........8.5....67....7.2.89.."
    grouped_turbot_fish "4.3" "grouped_turbot_fish"
        "..916.....36.8.2....23......2.5..9..3...2.4...8...95....365...2....9..1...8....94"
    xyz_wing "4.4" "xyz_wing"
        "9.7.....4.51.7.3.......6.1.43...........49.2....8...37.6..5...9.9...8...3.....8.."
    unique_rectangle "4.5" "unique_rectangle"
        "74..1...5...5..........2..9.97....3...2.7.1..3..9.6.8...1.5.....532.1....8..6...."
    unique_loop_of_six "4.6" "unique_loop"
        "3.8..9...594...8...2.6........2.17.44..9.5.....1....9......8.......74.85..31....."
    unique_rectangle_with_a_small_set "4.6" "unique_rectangle"
        ".4.38....5....4..2....6.7..3....9.27....2...38.4..6..11.6....9...........3.....14"
    unique_loop_of_eight_or_with_a_set "4.7" "unique_loop"
        "....1.......2..6..9...638..6.....2...1..46..989......4....58..64.......5..31..78."
    unique_rectangle_with_a_larger_set "4.7" "unique_rectangle"
        "....68.35..45..89..7.1.....4..7.6.......9.....5..8.46...2...5.336.............28."
    naked_quad "5.0" "naked_quad"
        ".7..4..8.....38..9....97...1......2.629..........8.4....3...9.72.4...5........86."
    unique_loop_of_ten "5.0" "unique_loop"
        "..7......5...9.46..4...12.89..3...24.7...4......1..9..4....5.8..2..8.14.6........"
    jellyfish "5.2" "jellyfish"
        ".2.3..6..1.9...7.........283.7.42..6..2..1..76...8....7.8..........3.2...5.9...1."
    hidden_quad "5.4" "hidden_quad"
        ".4..1..5.....9.7..7...54..3..8...172..9..163..........5.67.9.8..........931.2...."
    beyond "beyond" "beyond"
        "3.....64.....5..29.6......3.2..93..6..3..12....7....1..4.7..8..2...8........4...7"
}

#[test]
fn last_cell() {
    check_example(SOLVED, "1.0", "last_cell");
    let without_a_row = format!("{:.<81}", &SOLVED[..72]);
    check_example(&without_a_row, "1.0", "last_cell");
}

#[test]
fn every_kernel_agrees_with_the_plain_ladder_on_minimal_puzzles() {
    let mut rng = Rng::with_seed(2);
    let solutions = generate::solutions(Kernel::best(), 300, &mut rng);
    let puzzles = generate::minimal(Kernel::best(), &solutions, &mut rng);
    let ratings: HashSet<Rating> = check_against_plain(&puzzles, &mut rng)
        .into_iter()
        .collect();
    assert!(ratings.len() >= 12, "{ratings:?}");
}

#[test]
fn every_kernel_agrees_with_the_plain_ladder_on_fuller_puzzles() {
    let mut rng = Rng::with_seed(3);
    let full: Grid = SOLVED.parse().unwrap();
    let mut puzzles: Vec<Grid> = (0..400)
        .map(|n| keep_clues(&full, 36 + n % 40, &mut rng))
        .collect();
    puzzles.retain(|puzzle| matches!(solve_all(&[*puzzle])[0], Solutions::Unique(_)));
    let ratings: HashSet<Rating> = check_against_plain(&puzzles, &mut rng)
        .into_iter()
        .collect();
    assert!(ratings.len() >= 3, "{ratings:?}");
}

#[test]
fn a_rating_does_not_depend_on_the_rest_of_the_batch() {
    let mut rng = Rng::with_seed(4);
    let solutions = generate::solutions(Kernel::best(), 70, &mut rng);
    let mut grids = generate::minimal(Kernel::best(), &solutions, &mut rng);
    grids.insert(5, Grid::EMPTY);
    grids.insert(9, Grid([1; 81]));
    let alone: Vec<Option<Rating>> = grids.iter().map(Grid::rate).collect();
    assert_eq!([alone[5], alone[9]], [None; 2]);
    for size in 0..grids.len() {
        assert_eq!(rate_all(&grids[..size]), alone[..size]);
    }
    let copies = BATCH / grids.len() + 2;
    assert_eq!(rate_all(&grids.repeat(copies)), alone.repeat(copies));
}

#[test]
fn ratings_compare_by_value_and_fall_into_levels() {
    use scale::Technique::*;
    let same = [HiddenTriple, Skyscraper].map(|technique| Rating(technique.into()));
    assert_eq!(HashSet::from(same).len(), 1);
    assert!(same[0].cmp(&same[1]).is_eq());

    let mut ratings = Vec::new();
    for (technique, value, level) in [
        (HiddenSingleInBox, Some(1.2), "easy"),
        (HiddenSingleInLine, Some(1.5), "medium"),
        (NakedSingle, Some(2.3), "medium"),
        (DirectHiddenTriple, Some(2.5), "hard"),
        (UniqueLoop, Some(4.6), "hard"),
        (NakedQuad, Some(5.0), "diabolical"),
        (Beyond, None, "diabolical"),
    ] {
        let rating = Rating(technique.into());
        assert_eq!(rating.value(), value);
        assert_eq!(rating.level().to_string(), level);
        ratings.push(rating);
    }
    assert!(ratings.is_sorted_by(|a, b| a < b));
}
