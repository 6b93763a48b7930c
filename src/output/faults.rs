//! Plants faults in made entries, as they are written.

use fastrand::Rng;

use super::pick::NewBoards;
use crate::board::Shape;
use crate::board::generate::{plant_repeat, spoil};
use crate::format::Role;
use crate::pipeline::entries::AnyBoard;
use crate::random::mix;

#[derive(Clone)]
pub(crate) struct Faults {
    pub(crate) share: f64,
    pub(crate) seed: u64,
    /// Whether the output has the solutions.
    pub(crate) spoils_solutions: bool,
    /// Every row of an array is whole.
    pub(crate) loses_cells: bool,
}

/// A fault to plant in an entry. A number is the index of a cell.
#[derive(Clone, Copy)]
enum PlantedFault {
    Repeat,
    LostCell(usize),
    Letter(usize),
    WrongSolution(usize),
}

/// The share holds for every count, so that fewer entries are the start of more.
pub(crate) fn faults_among(entries: u64, share: f64) -> u64 {
    (entries as f64 * share).round() as u64
}

impl Faults {
    /// The text of one board of the entry with this number, if the entry has a fault.
    pub(crate) fn plant(
        &self,
        number: u64,
        boards: &NewBoards<'_>,
        role: Role,
        blank: u8,
    ) -> Option<Vec<u8>> {
        if faults_among(number + 1, self.share) == faults_among(number, self.share) {
            return None;
        }
        let rng = &mut Rng::with_seed(mix(!self.seed ^ number));
        let mut puzzle = boards.puzzle.to_board();
        let mut solution = boards.solution.as_ref()?.to_board();
        let fault = self.choose(puzzle.shape(), rng);
        match fault {
            PlantedFault::Repeat => plant_repeat(&mut puzzle, &solution, rng),
            PlantedFault::WrongSolution(cell) => spoil(&mut solution, cell),
            _ => {}
        }
        // Neither letter is a value or a blank at that size.
        let letter = if puzzle.shape() == Shape::NINE {
            b'O'
        } else {
            b'Z'
        };
        let mut text = Vec::new();
        AnyBoard::from(if role == Role::Puzzle {
            puzzle
        } else {
            solution
        })
        .write_text(blank, &mut text);
        match (role, fault) {
            (Role::Puzzle, PlantedFault::LostCell(cell)) => _ = text.remove(cell),
            (Role::Puzzle, PlantedFault::Letter(cell)) => text[cell] = letter,
            _ => {}
        }
        Some(text)
    }

    fn choose(&self, shape: Shape, rng: &mut Rng) -> PlantedFault {
        let eighth = rng.u8(..8);
        let cell = rng.u32(..shape.cells() as u32) as usize;
        match eighth {
            0 if self.loses_cells => PlantedFault::LostCell(cell),
            1 => PlantedFault::Letter(cell),
            2 | 3 if self.spoils_solutions => PlantedFault::WrongSolution(cell),
            _ => PlantedFault::Repeat,
        }
    }
}
