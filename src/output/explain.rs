//! Puts a fault into words.

use super::csv::push_number;
use crate::board::pattern::PatternSymmetry;
use crate::board::{Board, Shape};
use crate::pipeline::entries::Entries;
use crate::pipeline::fault::Fault;
use crate::problem::Problem;
use crate::text::printable;

/// How much of a malformed entry's text is shown.
const FOUND_LIMIT: usize = 200;
/// No 9x9 puzzle with fewer clues has exactly one solution.
const FEWEST_PROPER_CLUES: usize = 17;

/// What is wrong with one entry. It is reused from one to the next.
#[derive(Default)]
pub(super) struct Explanation {
    pub(super) detail: Vec<u8>,
    /// The cells at fault, in reading order.
    pub(super) cells: Vec<usize>,
}

impl Explanation {
    /// Explains the fault of a listed entry, and returns the shape that its cells are in.
    pub(super) fn explain(&mut self, fault: &Fault, entries: &Entries, index: usize) -> Shape {
        self.detail.clear();
        self.cells.clear();
        if let Fault::Malformed(malformed) = fault {
            self.cells.extend(&malformed.cells);
            self.say(&malformed.detail);
            return malformed.shape;
        }
        let Some(puzzle) = entries.puzzle(index) else {
            return Shape::NINE;
        };
        let shape = puzzle.shape();
        match fault {
            Fault::Malformed(_) | Fault::Undecided(_) => {}
            Fault::Repeat => self.cells = puzzle.to_board().describe_conflicts(&mut self.detail),
            Fault::MalformedSolution(malformed) => {
                self.cells
                    .extend(malformed.cells.iter().filter(|_| malformed.shape == shape));
                self.say(&format!("solution: {}", malformed.detail));
            }
            Fault::WrongSolution(solution) => self.wrong_solution(&puzzle.to_board(), solution),
            Fault::MissingSolution => self.say("it has no solution, and one is required"),
            Fault::TooFewClues(min) => self.say(&format!(
                "{} clues; at least {min} required",
                puzzle.clues()
            )),
            Fault::TooManyClues(max) => {
                self.say(&format!("{} clues; at most {max} allowed", puzzle.clues()))
            }
            Fault::LacksSymmetry(PatternSymmetry::Any) => self.say("its clues have no symmetry"),
            Fault::LacksSymmetry(kind) => {
                self.say(&format!("its clues lack {} symmetry", kind.name()))
            }
            Fault::PuzzleDropped => self.say("its puzzle was dropped"),
            Fault::NoSolution => self.say("it keeps the rules but cannot be completed"),
            Fault::TwoGrids(number) => {
                let [one, other] = &entries.two_grids[*number];
                one.contradicted_by(other)
                    .each(|cell| self.cells.push(cell.index()));
                say_two_grids(self.cells.len(), puzzle.clues(), &mut self.detail);
            }
            Fault::TwoBoards(two) => {
                let [one, other] = two.each_ref().map(Board::values);
                self.cells
                    .extend((0..one.len()).filter(|&cell| one[cell] != other[cell]));
                say_differences(self.cells.len(), &mut self.detail);
            }
            Fault::SpareClue(cell) => {
                self.cells.push(*cell);
                let clue = symbol(puzzle.values()[*cell]);
                let name = shape.cell_name(*cell);
                self.say(&format!(
                    "the solution is still unique without the {clue} in {name}"
                ));
            }
            Fault::TooEasy(min) => {
                self.rating(entries, index, &format!("at least {min:.1} required"))
            }
            Fault::TooHard(max) => {
                self.rating(entries, index, &format!("at most {max:.1} allowed"))
            }
            Fault::OtherLevel => {
                let level = entries
                    .rating(index)
                    .map_or("", |rating| rating.level().name());
                self.rating(
                    entries,
                    index,
                    &format!("{level} is not among the levels allowed"),
                )
            }
            Fault::OtherTechnique => self.rating(entries, index, "another technique is required"),
            Fault::Copy(problem, _) => self.say(words_for_copy(*problem)),
        }
        shape
    }

    fn say(&mut self, words: &str) {
        self.detail.extend_from_slice(words.as_bytes());
    }

    fn rating(&mut self, entries: &Entries, index: usize, bound: &str) {
        match entries
            .rating(index)
            .filter(|rating| rating.value().is_some())
        {
            Some(rating) => self.say(&format!("rated {rating} ({}); {bound}", rating.technique())),
            None => self.say(&format!("beyond the values that were tried; {bound}")),
        }
    }

    fn wrong_solution(&mut self, puzzle: &Board, solution: &Board) {
        self.say("solution: ");
        if solution.shape() != puzzle.shape() {
            return self.say(&format!(
                "it is {}, but the puzzle is {}",
                solution.shape(),
                puzzle.shape()
            ));
        }
        self.cells = solution.describe_conflicts(&mut self.detail);
        let has_conflicts = !self.cells.is_empty();
        let mut faults = Vec::new();
        let mut blanks = 0;
        for (cell, (&clue, &value)) in puzzle.values().iter().zip(solution.values()).enumerate() {
            if value == 0 {
                blanks += 1;
                self.cells.push(cell);
            } else if clue != 0 && clue != value {
                let name = puzzle.shape().cell_name(cell);
                faults.push(format!(
                    "{name} is {} but the clue is {}",
                    symbol(value),
                    symbol(clue)
                ));
                self.cells.push(cell);
            }
        }
        match blanks {
            0 => {}
            1 => faults.insert(0, "1 blank cell".into()),
            _ => faults.insert(0, format!("{blanks} blank cells")),
        }
        if has_conflicts && !faults.is_empty() {
            self.say("; ");
        }
        self.say(&faults.join("; "));
        self.cells.sort_unstable();
        self.cells.dedup();
    }
}

/// The detail for a 9x9 puzzle whose two solutions differ in so many cells.
#[inline]
pub(super) fn say_two_grids(cells: usize, clues: usize, out: &mut Vec<u8>) {
    say_differences(cells, out);
    if clues < FEWEST_PROPER_CLUES {
        out.extend_from_slice(b"; no proper puzzle has under 17 clues");
    }
}

#[inline]
fn say_differences(cells: usize, out: &mut Vec<u8>) {
    out.extend_from_slice(b"two solutions differ in ");
    push_number(cells as u64, out);
    out.extend_from_slice(b" cells");
}

fn symbol(value: u8) -> char {
    char::from_digit(value.into(), 36)
        .unwrap_or('?')
        .to_ascii_uppercase()
}

fn words_for_copy(problem: Problem) -> &'static str {
    match problem {
        Problem::Overlap => "also in the collection that it is checked against",
        Problem::Duplicate => "the same cells as an earlier entry",
        Problem::SameSolution => "an earlier entry has the same solution or a disguise of it",
        _ => "an earlier entry with its digits relabelled or its lines rearranged",
    }
}

/// The start of a malformed entry's text, fit to print.
pub(super) fn found_text(found: &[u8]) -> String {
    printable(found, FOUND_LIMIT)
}
