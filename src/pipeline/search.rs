//! The checks that look at one puzzle at a time, after the rules: clue counts and the solver.

use super::batch::{Batch, Fault};
use super::plan::{Level, Plan};
use crate::sudoku::solver;

pub(super) fn check(plan: &Plan, batch: &mut Batch) {
    if plan.counts_clues() {
        for (record, grid) in batch
            .records
            .iter_mut()
            .zip(&batch.grids)
            .filter(|(record, _)| record.fault.is_none())
        {
            record.fault = match grid.clues() {
                clues if clues < plan.min_clues => Some(Fault::TooFewClues(plan.min_clues)),
                clues if clues > plan.max_clues => Some(Fault::TooManyClues(plan.max_clues)),
                _ => None,
            };
        }
    }
    if plan.level > Level::Rules {
        let unique = plan.level >= Level::Unique;
        // A verified solution settles that there is one.
        let faults = batch.with_sound(
            |record| unique || record.solution.is_empty(),
            |grids, indices| {
                let mut faults = Vec::new();
                solver::find_improper(plan.kernel, grids, unique, |at, two| {
                    faults.push((
                        indices[at],
                        two.map_or(Fault::NoSolution, |two| Fault::Multiple(Box::new(two))),
                    ));
                });
                faults
            },
        );
        batch.blame(faults);
    }
    if plan.level == Level::Minimal {
        let faults = batch.with_sound(
            |_| true,
            |grids, indices| {
                let mut solutions = grids.to_vec();
                solver::solve_each(plan.kernel, grids, false, &mut solutions, |_, _| {});
                let spare = solver::first_spare_clues(plan.kernel, grids, &solutions);
                indices
                    .iter()
                    .zip(spare)
                    .filter_map(|(&index, cell)| Some((index, Fault::SpareClue(cell?))))
                    .collect()
            },
        );
        batch.blame(faults);
    }
}
