//! The checks that look at one entry at a time, after the rules, in the order of their problems.

use std::time::Instant;

use super::entries::{Entries, Known, Listed};
use super::fault::Fault;
use super::plan::Plan;
use super::settings::Level;
use crate::board::pattern::PatternSymmetry;
use crate::board::{Board, BoardSolutions, SearchTooLong, Solver};
use crate::sudoku::grid::Grid;
use crate::sudoku::rating::{self, Ceiling, Rating};
use crate::sudoku::solver;

pub(super) fn check(plan: &Plan, entries: &mut Entries) {
    if plan.forgives_solutions() {
        forgive_solutions(entries);
    }
    if plan.requires_solutions {
        require_solutions(entries);
    }
    if plan.grades {
        entries.set_aside_bad_solutions();
    }
    if let Some((min, max)) = plan.clues {
        count_clues(min, max, entries);
    }
    if let Some(kind) = plan.symmetry {
        require_symmetry(kind, entries);
    }
    if plan.level > Level::Rules && !plan.are_proper {
        search_grids(plan, entries);
        search_boards(plan, entries);
    }
    if plan.level >= Level::Unique {
        for entry in entries.listed_mut() {
            entry.is_proper = entry.is_valid();
        }
    } else if plan.finds_proper {
        find_proper(plan, entries);
    }
    if plan.level == Level::Minimal {
        find_spare_clues(plan, entries);
    }
    if plan.rates {
        rate(plan, entries);
    }
}

pub(super) fn forgive_solutions(entries: &mut Entries) {
    for entry in entries.listed_mut() {
        if matches!(
            entry.fault,
            Some(Fault::WrongSolution(_) | Fault::MalformedSolution(_))
        ) {
            entry.fault = None;
        }
    }
}

fn require_solutions(entries: &mut Entries) {
    for entry in entries.listed_mut() {
        if entry.is_valid() && entry.known == Known::Nothing {
            entry.fault = Some(Fault::MissingSolution);
        }
    }
}

fn count_clues(min: usize, max: usize, entries: &mut Entries) {
    for index in entries.indices(Listed::is_valid) {
        let index = index as usize;
        match entries.puzzle(index).map(|puzzle| puzzle.clues()) {
            Some(clues) if clues < min => entries.blame(index, Fault::TooFewClues(min)),
            Some(clues) if clues > max => entries.blame(index, Fault::TooManyClues(max)),
            _ => {}
        }
    }
}

fn require_symmetry(kind: PatternSymmetry, entries: &mut Entries) {
    for index in entries.indices(Listed::is_valid) {
        let puzzle = entries.puzzle(index as usize);
        if puzzle.is_some_and(|puzzle| !kind.fits(puzzle.values(), puzzle.shape().side())) {
            entries.blame(index as usize, Fault::LacksSymmetry(kind));
        }
    }
}

/// A verified solution settles that there is one, but not that it is the only one.
fn needs_search(entry: &Listed, level: Level) -> bool {
    entry.is_valid() && (level >= Level::Unique || entry.known != Known::Verified)
}

fn search_grids(plan: &Plan, entries: &mut Entries) {
    let is_unique = plan.level >= Level::Unique;
    let indices = entries.grid_indices(|entry| needs_search(entry, plan.level));
    let puzzles = entries.puzzle_grids(&indices);
    let mut faults = Vec::new();
    let mut two_grids = Vec::new();
    let blame = |at: usize, two: Option<[Grid; 2]>| {
        let mut fault = Fault::NoSolution;
        if let Some(two) = two {
            // Where one puzzle is ambiguous, many often are.
            two_grids.reserve(indices.len() - two_grids.len());
            fault = Fault::TwoGrids(two_grids.len());
            two_grids.push(two);
        }
        faults.push((indices[at] as usize, fault));
    };
    if plan.solves {
        let mut found = vec![Grid::EMPTY; indices.len()];
        solver::solve_each(plan.kernel, &puzzles, is_unique, &mut found, blame);
        let known = if is_unique { Known::Only } else { Known::First };
        entries.set_found_grids(&indices, found, known);
    } else {
        solver::find_improper(plan.kernel, &puzzles, is_unique, blame);
    }
    entries.two_grids = two_grids;
    for (index, fault) in faults {
        entries.blame(index, fault);
        let entry = &mut entries.listed_mut()[index];
        if entry.known != Known::Verified {
            entry.known = Known::Nothing;
        }
    }
}

fn find_spare_clues(plan: &Plan, entries: &mut Entries) {
    let indices = entries.grid_indices(Listed::is_valid);
    let puzzles = entries.puzzle_grids(&indices);
    let spare = solver::first_spare_clues(plan.kernel, &puzzles, &entries.solution_grids(&indices));
    for (&index, cell) in indices.iter().zip(spare) {
        if let Some(cell) = cell {
            entries.blame(index as usize, Fault::SpareClue(cell.index()));
        }
    }
}

pub(crate) fn rate(plan: &Plan, entries: &mut Entries) {
    let mut indices = entries.grid_indices(|entry| entry.is_valid() && entry.is_proper);
    let ratings = match plan.ceiling {
        Some(ceiling) => rate_up_to(plan, ceiling, entries, &mut indices),
        None => {
            let solutions = entries.solution_grids(&indices);
            rating::rate_each(plan.kernel, &entries.puzzle_grids(&indices), &solutions)
        }
    };
    for (&index, &rating) in indices.iter().zip(&ratings) {
        match plan.bounds.fault_of(rating) {
            Some(fault) => entries.blame(index as usize, fault),
            None => entries.beyond += u64::from(rating.value().is_none()),
        }
    }
    entries.set_ratings(&indices, ratings);
}

/// An entry whose rating takes too long is blamed, and taken out of `indices`.
fn rate_up_to(
    plan: &Plan,
    ceiling: Ceiling,
    entries: &mut Entries,
    indices: &mut Vec<u32>,
) -> Vec<Rating> {
    let started = Instant::now();
    let (puzzles, solutions) = (
        entries.puzzle_grids(indices),
        entries.solution_grids(indices),
    );
    let results = rating::rate_each_up_to(plan.kernel, &puzzles, &solutions, ceiling);
    plan.pace.record(results.len(), started.elapsed());
    let mut ratings = Vec::new();
    for (index, result) in std::mem::take(indices).into_iter().zip(results) {
        match result {
            Ok(rating) => {
                indices.push(index);
                ratings.push(rating);
            }
            Err(too_long) => entries.blame(index as usize, Fault::Undecided(too_long.into())),
        }
    }
    ratings
}

/// Marks the puzzles that have exactly one solution, and keeps it. No other is at fault.
fn find_proper(plan: &Plan, entries: &mut Entries) {
    let indices = entries.grid_indices(Listed::is_valid);
    let mut found = vec![Grid::EMPTY; indices.len()];
    let mut is_proper = vec![true; indices.len()];
    if !plan.are_proper {
        let puzzles = entries.puzzle_grids(&indices);
        solver::solve_each(plan.kernel, &puzzles, true, &mut found, |at, _| {
            is_proper[at] = false
        });
    }
    for ((index, solution), is_proper) in indices.into_iter().zip(found).zip(is_proper) {
        let entry = &mut entries.listed_mut()[index as usize];
        entry.is_proper = is_proper;
        if is_proper && entry.known != Known::Verified {
            entries.set_solution(index as usize, solution.into(), Known::Only);
        }
    }
}

/// The searches for boards of a run-time size, one board at a time.
fn search_boards(plan: &Plan, entries: &mut Entries) {
    let mut solver = None;
    let wanted = entries
        .other_sizes()
        .filter(|&(index, _)| needs_search(&entries.listed()[index], plan.level));
    let puzzles: Vec<(usize, Board)> = wanted
        .map(|(index, puzzle)| (index, puzzle.clone()))
        .collect();
    for (index, puzzle) in puzzles {
        match search_board(plan, solver.get_or_insert_default(), &puzzle) {
            Ok(Ok(solution)) if plan.solves && entries.listed()[index].known != Known::Verified => {
                let known = if plan.level >= Level::Unique {
                    Known::Only
                } else {
                    Known::First
                };
                entries.set_solution(index, solution.into(), known);
            }
            Ok(Ok(_)) => {}
            Ok(Err(fault)) => entries.blame(index, fault),
            Err(too_long) => entries.blame(index, Fault::Undecided(too_long.into())),
        }
    }
}

/// A solution of a board that meets the plan's level, or else its fault.
fn search_board(
    plan: &Plan,
    solver: &mut Solver,
    puzzle: &Board,
) -> Result<Result<Board, Fault>, SearchTooLong> {
    let solution = match solver.solve(plan.kernel, puzzle, plan.level >= Level::Unique)? {
        BoardSolutions::None => return Ok(Err(Fault::NoSolution)),
        BoardSolutions::Multiple(one, other) => {
            return Ok(Err(Fault::TwoBoards(Box::new([one, other]))));
        }
        BoardSolutions::Unique(solution) => solution,
    };
    if plan.level == Level::Minimal
        && let Some(cell) = solver.first_spare_clue(plan.kernel, puzzle, &solution)?
    {
        return Ok(Err(Fault::SpareClue(cell)));
    }
    Ok(Ok(solution))
}
