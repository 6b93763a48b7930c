//! Checks one entry, whatever its text and size. This is the plain twin of the rule kernel.

use super::Scanner;
use crate::format::decode::{Malformed, with_leading_zeros};
use crate::format::{Field, Fields, Role};
use crate::pipeline::entries::{AnyBoard, Known, Listed, Span};
use crate::pipeline::fault::Fault;
use crate::sudoku::grid::Grid;

/// A padded puzzle with fewer clues could agree with its solution by chance.
const FEWEST_REPAIRED_CLUES: usize = 8;

pub(super) type Decoded = Result<AnyBoard<'static>, Box<Malformed>>;

impl Scanner<'_> {
    fn decode(&self, field: &Field<'_>, role: Role) -> Decoded {
        match self.decoder.plain_grid(field) {
            Some(grid) => Ok(grid.into()),
            None => self.decoder.board(field, role).map(AnyBoard::from),
        }
    }

    pub(super) fn reads_solutions(&self) -> bool {
        self.plan.checks_solutions || self.plan.keeps_unchecked_solutions
    }

    pub(super) fn judge(&mut self, fields: &Fields<'_>, row: Span, line: u64) {
        let given = fields.solution.as_ref();
        let solution = given
            .filter(|_| self.reads_solutions())
            .map(|field| self.decode(field, Role::Solution));
        let mut entry = Listed {
            line,
            row,
            puzzle: fields.puzzle.at.clone().into(),
            solution: given.map_or_else(Span::default, |field| field.at.clone().into()),
            ..Listed::default()
        };
        let mut puzzle = self.decode(&fields.puzzle, Role::Puzzle);
        if self.plan.repairs
            && let Some(Ok(AnyBoard::Grid(solution))) = &solution
            && let Some(restored) = restore_leading_zeros(&fields.puzzle, solution)
        {
            puzzle = Ok(restored.into());
            entry.is_changed = true;
        }
        self.entries.with_solution += u64::from(given.is_some());
        self.judge_boards(entry, puzzle, solution);
    }

    /// Counts an entry, and lists it if the plan wants it.
    pub(super) fn judge_boards(
        &mut self,
        mut entry: Listed,
        puzzle: Decoded,
        solution: Option<Decoded>,
    ) {
        entry.index = self.entries.count;
        self.entries.count += 1;
        let (solution, malformed_solution) = match solution {
            Some(Ok(board)) => (Some(board), None),
            Some(Err(malformed)) => (None, Some(malformed)),
            None => (None, None),
        };
        if solution.is_some() {
            entry.known = Known::Unverified;
        }
        let puzzle = match puzzle {
            Ok(puzzle) => Some(puzzle),
            Err(malformed) => {
                entry.fault = Some(Fault::Malformed(malformed));
                None
            }
        };
        match (&puzzle, &solution) {
            (None, _) => {}
            // A puzzle that a solution solves keeps the rules.
            (Some(puzzle), Some(solution))
                if self.plan.checks_solutions && solution.solves(puzzle) =>
            {
                entry.known = Known::Verified;
            }
            (Some(puzzle), _) if !self.keeps_rules(puzzle) => entry.fault = Some(Fault::Repeat),
            _ if !self.plan.checks_solutions => {}
            (_, Some(solution)) => {
                entry.fault = Some(Fault::WrongSolution(Box::new(solution.to_board())))
            }
            (_, None) => entry.fault = malformed_solution.map(Fault::MalformedSolution),
        }
        let is_full = puzzle.as_ref().is_some_and(AnyBoard::is_full);
        self.entries.full_grids +=
            u64::from(is_full && entry.is_valid() && entry.solution.is_empty());
        if self.lists_all || entry.fault.is_some() || entry.is_changed {
            let solution = solution.filter(|_| self.plan.keeps_solutions);
            self.entries.push(entry, puzzle, solution);
        }
    }

    fn keeps_rules(&self, puzzle: &AnyBoard<'_>) -> bool {
        match puzzle {
            AnyBoard::Grid(grid) => grid.is_valid(),
            AnyBoard::Board(board) => board.is_valid_on(self.plan.kernel),
        }
    }
}

/// The puzzle before a program dropped its leading zeros, if `solution` confirms it.
fn restore_leading_zeros(puzzle: &Field<'_>, solution: &Grid) -> Option<Grid> {
    if puzzle.defect.is_some() {
        return None;
    }
    let padded = with_leading_zeros(&puzzle.cells)?;
    let is_confirmed = padded.clues() >= FEWEST_REPAIRED_CLUES && solution.solves(&padded);
    is_confirmed.then_some(padded)
}
