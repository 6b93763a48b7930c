//! Spells made entries as lines, and plants faults in some.

use fastrand::Rng;

use super::Generator;
use super::recipe::Pair;
use crate::board::Shape;
use crate::board::generate::{plant_repeat, spoil};
use crate::output::clean::Blank;
use crate::output::target::Target;
use crate::random::mix;

/// A fault to plant in an entry. A number is the index of a cell.
#[derive(Clone, Copy)]
enum PlantedFault {
    Repeat,
    LostCell(usize),
    StrayLetter(usize),
    WrongSolution(usize),
}

impl Generator {
    /// The share holds for every count, so that fewer entries are the start of more.
    pub(super) fn faults_among(&self, entries: u64) -> u64 {
        (entries as f64 * self.invalid).round() as u64
    }

    /// The lines of some entries, which have `before` others before them.
    pub(super) fn lines(&self, pairs: Vec<Pair>, before: u64, seed: u64) -> Vec<u8> {
        let longest_line = 2 * (self.shape.cells() + 1);
        let mut text = Vec::with_capacity(pairs.len() * longest_line);
        for (number, pair) in (before..).zip(pairs) {
            if self.faults_among(number + 1) > self.faults_among(number) {
                self.write_faulty(pair, &mut Rng::with_seed(mix(!seed ^ number)), &mut text);
            } else {
                self.write_line(&pair, &mut text);
            }
        }
        text
    }

    fn write_line(&self, pair: &Pair, out: &mut Vec<u8>) {
        let blank = if self.blank == Blank::Zero {
            b'0'
        } else {
            b'.'
        };
        pair.puzzle.write_text(blank, out);
        if self.solutions {
            out.push(b',');
            pair.solution.write_text(blank, out);
        }
        out.push(b'\n');
    }

    fn write_faulty(&self, pair: Pair, rng: &mut Rng, out: &mut Vec<u8>) {
        let fault = self.choose_fault(rng);
        let mut puzzle = pair.puzzle.to_board();
        let mut solution = pair.solution.to_board();
        match fault {
            PlantedFault::Repeat => plant_repeat(&mut puzzle, &solution, rng),
            PlantedFault::WrongSolution(cell) => spoil(&mut solution, cell),
            _ => {}
        }
        let start = out.len();
        self.write_line(
            &Pair {
                puzzle: puzzle.into(),
                solution: solution.into(),
            },
            out,
        );
        // Neither letter is a value or a blank at that size.
        let stray_letter = if self.shape == Shape::NINE {
            b'O'
        } else {
            b'Z'
        };
        match fault {
            PlantedFault::LostCell(cell) => _ = out.remove(start + cell),
            PlantedFault::StrayLetter(cell) => out[start + cell] = stray_letter,
            _ => {}
        }
    }

    fn choose_fault(&self, rng: &mut Rng) -> PlantedFault {
        let eighth = rng.u8(..8);
        let cell = rng.u32(..self.shape.cells() as u32) as usize;
        match eighth {
            // Every row of an array is whole.
            0 if self.target != Some(Target::Npy) => PlantedFault::LostCell(cell),
            1 => PlantedFault::StrayLetter(cell),
            2 | 3 if self.solutions => PlantedFault::WrongSolution(cell),
            _ => PlantedFault::Repeat,
        }
    }
}
