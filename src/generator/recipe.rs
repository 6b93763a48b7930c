//! Makes puzzles in numbered jobs. Each job is a fixed number of tries, with a seed of its own.

use fastrand::Rng;

use super::Generator;
use crate::board::generate::Maker;
use crate::board::orbits::Orbits;
use crate::board::{Board, Shape};
use crate::error::{Error, ReadError};
use crate::format::records::{Records, Section};
use crate::output::faults::Faults;
use crate::output::quota::Quota;
use crate::output::target::Target;
use crate::pipeline::entries::AnyBoard;
use crate::random::{mix, seed_for};
use crate::simd::Kernel;
use crate::sudoku::grid::Grid;
use crate::sudoku::{dig, generate};

pub(super) struct Pair {
    pub(super) puzzle: AnyBoard<'static>,
    pub(super) solution: AnyBoard<'static>,
}

/// A generator's settings, resolved.
pub(crate) struct Recipe {
    seed: u64,
    kernel: Kernel,
    shape: Shape,
    unique: bool,
    /// `None` for minimal puzzles.
    clues: Option<usize>,
    /// Each try takes one of these.
    symmetries: Vec<Orbits>,
    tries: usize,
    patience: u64,
}

impl Recipe {
    /// `checks` spells whatever else decides which puzzles are kept. It only changes the seed.
    pub(crate) fn new(generator: &Generator, checks: &str, kernel: Kernel) -> Result<Self, Error> {
        generator.validate().map_err(Error::Usage)?;
        let Generator {
            shape,
            unique,
            mut clues,
            symmetry,
            invalid,
            ..
        } = *generator;
        let motions = match symmetry {
            Some(kind) => kind.motions().iter().copied().map(Some).collect(),
            None => vec![None],
        };
        let orbits = motions
            .into_iter()
            .map(|motion| Orbits::new(motion, shape.side()));
        let mut symmetries = Vec::from_iter(orbits);
        let is_possible = |&clues: &usize| symmetries.iter().any(|orbits| orbits.can_make(clues));
        let next_possible = |clues| (clues..=shape.cells()).find(is_possible);
        if !generator.makes_minimal() {
            clues = clues.or(next_possible(generator.usual_clues()));
        }
        if let Some((clues, kind)) = clues.zip(symmetry) {
            if let Some(next) = next_possible(clues).filter(|&next| next != clues) {
                let kind = kind.name();
                return Err(Error::Usage(format!(
                    "no {shape} pattern of {clues} clues has {kind} symmetry; try `Generator::clues({next})`"
                )));
            }
            symmetries.retain(|orbits| orbits.can_make(clues));
        }
        let settings = format!(
            "{}x{} {unique} {} {} {invalid} {checks}",
            shape.box_rows(),
            shape.box_columns(),
            clues.map_or("minimal".into(), |clues| clues.to_string()),
            symmetry.map_or("none", |kind| kind.name()),
        );
        Ok(Self {
            seed: seed_for(&settings, generator.seed),
            kernel,
            shape,
            unique,
            clues,
            symmetries,
            tries: generator.tries_per_job(),
            patience: generator.patience(),
        })
    }

    pub(crate) fn quota(&self, count: u64) -> Quota {
        Quota::new(count, self.tries as u64, self.patience)
    }

    pub(crate) fn faults(&self, generator: &Generator, target: Target) -> Faults {
        Faults {
            share: generator.invalid,
            seed: self.seed,
            spoils_solutions: generator.solutions && target.has_columns(),
            loses_cells: target != Target::Npy,
        }
    }

    /// Its jobs, without end, for the pipeline's workers to do.
    pub(crate) fn sections(&self) -> impl Iterator<Item = Box<dyn Section + '_>> {
        (0..).map(|number| {
            Box::new(MadeSection {
                recipe: self,
                number: Some(number),
            }) as _
        })
    }

    /// What the tries of one job find.
    pub(super) fn make(&self, job: u64) -> Vec<Pair> {
        let mut rng = Rng::with_seed(mix(self.seed ^ job));
        if self.shape == Shape::NINE {
            return self.grids(&mut rng);
        }
        let mut maker = Maker::new(self.kernel, self.shape);
        let tries = (0..self.tries).filter_map(|_| self.board(&mut maker, &mut rng));
        tries.collect()
    }

    fn any_orbits(&self, rng: &mut Rng) -> &Orbits {
        &self.symmetries[rng.u32(..self.symmetries.len() as u32) as usize]
    }

    fn grids(&self, rng: &mut Rng) -> Vec<Pair> {
        let solutions = generate::solutions(self.kernel, self.tries, rng);
        let clues = self.clues.unwrap_or(0);
        let mut puzzles = vec![Grid::EMPTY; self.tries];
        if self.unique {
            let orders = (0..self.tries).map(|_| self.any_orbits(rng).shuffled(rng));
            puzzles = dig::dig(self.kernel, &solutions, orders.collect(), clues);
        } else {
            for (puzzle, solution) in puzzles.iter_mut().zip(&solutions) {
                self.any_orbits(rng)
                    .sample(&solution.0, &mut puzzle.0, clues, rng);
            }
        }
        let pairs = puzzles.into_iter().zip(solutions);
        let found =
            pairs.filter(|(puzzle, _)| self.clues.is_none_or(|clues| puzzle.clues() == clues));
        let found = found.map(|(puzzle, solution)| Pair {
            puzzle: puzzle.into(),
            solution: solution.into(),
        });
        found.collect()
    }

    fn board(&self, maker: &mut Maker, rng: &mut Rng) -> Option<Pair> {
        let solution = maker.solution(rng);
        let orbits = self.any_orbits(rng);
        let puzzle = if self.unique {
            maker.dig(&solution, &orbits.shuffled(rng), self.clues)?
        } else {
            let mut values = vec![0; self.shape.cells()];
            let is_found = orbits.sample(solution.values(), &mut values, self.clues?, rng);
            Board::from_values(self.shape, values).filter(|_| is_found)?
        };
        Some(Pair {
            puzzle: puzzle.into(),
            solution: solution.into(),
        })
    }
}

/// One job, which is read in one go.
struct MadeSection<'r> {
    recipe: &'r Recipe,
    /// Until it has been read.
    number: Option<u64>,
}

impl Section for MadeSection<'_> {
    fn stored_bytes(&self) -> u64 {
        0
    }

    fn is_finished(&self) -> bool {
        self.number.is_none()
    }

    fn read(&mut self, _: usize, records: &mut Records) -> Result<(), ReadError> {
        let Some(number) = self.number.take() else {
            return Ok(());
        };
        let mut text = Vec::new();
        for (line, pair) in (number * self.recipe.tries as u64..).zip(self.recipe.make(number)) {
            text.clear();
            pair.puzzle.write_text(b'.', &mut text);
            pair.solution.write_text(b'.', &mut text);
            let (puzzle, solution) = text.split_at(text.len() / 2);
            records.push_cells(line, puzzle, solution, &[]);
        }
        Ok(())
    }
}
