//! Puts a fault into words.

use std::io::Write;

use crate::pipeline::batch::Fault;
use crate::problem::Problem;
use crate::sudoku::grid::{Cells, Grid};

/// Appends everything that is wrong, and returns the cells at fault.
#[inline]
pub(super) fn explain(fault: &Fault, grid: &Grid, out: &mut Vec<u8>) -> Cells {
    let mut cells = Cells::default();
    // Writing to a vector cannot fail.
    let _ = match fault {
        Fault::Repeat => return conflicts(grid, out),
        Fault::Solution(solution) => match &**solution {
            Ok(solution) => return wrong_solution(grid, solution, out),
            Err(malformed) => {
                cells = malformed.cells;
                write!(out, "solution: {}", malformed.detail)
            }
        },
        Fault::Malformed(malformed) => {
            cells = malformed.cells;
            out.write_all(malformed.detail.as_bytes())
        }
        Fault::TooFewClues(least) => {
            write!(out, "{} clues; at least {least} required", grid.clues())
        }
        Fault::TooManyClues(most) => write!(out, "{} clues; at most {most} allowed", grid.clues()),
        Fault::NoSolution => out.write_all(b"it keeps the rules but cannot be completed"),
        Fault::Multiple(solutions) => {
            cells = solutions[0].contradicted_by(&solutions[1]);
            out.extend_from_slice(b"two solutions differ in ");
            out.extend_from_slice(itoa::Buffer::new().format(cells.len()).as_bytes());
            out.write_all(if grid.clues() < 17 {
                b" cells; no proper puzzle has under 17 clues"
            } else {
                b" cells"
            })
        }
        Fault::SpareClue(cell) => {
            cells.insert(*cell);
            write!(
                out,
                "the solution is still unique without the {} in {cell}",
                grid.0[cell.index()]
            )
        }
        Fault::Copy(Problem::Overlap, _) => {
            out.write_all(b"also in the collection given with --against")
        }
        Fault::Copy(Problem::Duplicate, _) => out.write_all(b"the same cells as an earlier entry"),
        Fault::Copy(..) => {
            out.write_all(b"an earlier entry with its digits relabelled or its lines rearranged")
        }
    };
    cells
}

#[inline]
fn conflicts(grid: &Grid, out: &mut Vec<u8>) -> Cells {
    let mut cells = Cells::default();
    grid.each_conflict(|conflict| {
        if !cells.is_empty() {
            out.extend_from_slice(b"; ");
        }
        conflict.describe(out);
        conflict.cells().for_each(|cell| cells.insert(cell));
    });
    cells
}

fn wrong_solution(puzzle: &Grid, solution: &Grid, out: &mut Vec<u8>) -> Cells {
    let (blank, changed) = (
        Cells::matching(|i| solution.0[i] == 0),
        puzzle.contradicted_by(solution),
    );
    out.extend_from_slice(b"solution: ");
    let repeated = conflicts(solution, out);
    let mut separator = if repeated.is_empty() { "" } else { "; " };
    if !blank.is_empty() {
        let _ = write!(
            out,
            "{separator}{} blank cell{}",
            blank.len(),
            if blank.len() == 1 { "" } else { "s" }
        );
        separator = "; ";
    }
    for cell in changed.to_vec() {
        let _ = write!(
            out,
            "{separator}{cell} is {} but the clue is {}",
            solution.0[cell.index()],
            puzzle.0[cell.index()]
        );
        separator = "; ";
    }
    Cells(repeated.0 | blank.0 | changed.0)
}
