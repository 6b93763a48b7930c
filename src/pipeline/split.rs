//! Which part of a split an entry goes to.
//!
//! Users keep their splits, and add data to them later. So an entry's part must never change.

use super::batch::Batch;
use super::copies::{Keying, has_matching_solution};
use super::entries::{Entries, Known, Listed};
use super::keys::Keys;
use crate::copy_table::{SHARDS, Shard, insert_whole_entries};
use crate::error::{Error, InputError, ReadError};
use crate::problem::Problem;
use crate::random::mix;
use crate::simd::Kernel;
use crate::sudoku::grid::Grid;
use crate::sudoku::{minlex, solution_form};
use crate::summary::Summary;
use crate::warning::{Warning, WarningKind};

/// A part is far from its weight if it is off by this share of its due, and by this many standard
/// deviations of a fair draw.
const FAR_SHARE: f64 = 0.1;
const FAR_DEVIATIONS: f64 = 3.0;

#[derive(Clone, Debug)]
pub(crate) struct Splitter {
    /// Each part's share of the whole.
    shares: Vec<f64>,
    seed: u64,
}

impl Splitter {
    pub(crate) fn new(weights: &[f64], seed: u64) -> Result<Self, Error> {
        if weights.len() < 2 {
            return Err(Error::Usage("a split needs at least two parts".into()));
        }
        let total: f64 = weights.iter().sum();
        let is_unfit = |weight: &&f64| weight.is_nan() || **weight <= 0.0 || !total.is_finite();
        if let Some(weight) = weights.iter().rfind(is_unfit) {
            return Err(Error::Usage(format!(
                "a part's weight must be a finite number above 0, not {weight}"
            )));
        }
        Ok(Self {
            shares: weights.iter().map(|weight| weight / total).collect(),
            seed,
        })
    }

    /// The place of a valid 9x9 entry between 0 and 1. It depends on its solution, or else its puzzle.
    fn point_of(&self, kernel: Kernel, entries: &Entries, index: usize) -> f64 {
        let solution = entries.solution(index).and_then(|board| board.to_grid());
        let puzzle = entries.puzzle(index).and_then(|board| board.to_grid());
        let fingerprint = match solution.filter(|_| has_matching_solution(&entries.listed()[index]))
        {
            Some(solution) => solution_form::fingerprint(kernel, &solution),
            None => hash(&minlex::least(kernel, &puzzle.unwrap_or(Grid::EMPTY)).0),
        };
        const FRACTION_BITS: u32 = 53;
        let bits = mix(fingerprint ^ mix(self.seed)) >> (64 - FRACTION_BITS);
        bits as f64 / (1u64 << FRACTION_BITS) as f64
    }

    fn part_at(&self, mut point: f64) -> usize {
        for (part, share) in self.shares.iter().enumerate() {
            if point < *share {
                return part;
            }
            point -= share;
        }
        self.shares.len() - 1
    }

    /// Gives each valid entry its part. The keys are of those that could match an entry of another.
    pub(super) fn assign(
        &self,
        keying: &Keying,
        kernel: Kernel,
        adds_any_solution: bool,
        batch: &mut Batch<'_>,
    ) -> Keys {
        let valid = batch.entries.indices(Listed::is_valid);
        let mut parts = vec![0; batch.entries.listed().len()];
        for index in valid.iter().map(|&index| index as usize) {
            parts[index] = self.part_at(self.point_of(kernel, &batch.entries, index));
        }
        let part_of = |index: u32| parts[index as usize] as u64;
        // One ambiguous puzzle may come with different solutions, or with and without one.
        let improper = batch
            .entries
            .indices(|entry| entry.is_valid() && !entry.is_proper);
        let mut keys = Keys {
            puzzles: keying.of_puzzles(batch, kernel, &improper, |index, _| part_of(index)),
            ..Keys::default()
        };
        // `--solve --require solvable` gives such a puzzle a solution that has not chosen its part.
        if adds_any_solution {
            let is_solved = |entry: &Listed| entry.is_valid() && entry.known != Known::Nothing;
            keys.solutions =
                keying.of_solutions(batch, kernel, &batch.entries.indices(is_solved), part_of);
        }
        batch.entries.parts = parts;
        keys
    }

    /// An empty part is an error. One that is far from its weight gets a warning.
    pub(crate) fn judge_sizes(&self, sizes: &[u64], summary: &mut Summary) {
        const CAUSES: &str = "entries with the same solution stay together, \
                              and a part of an earlier split needs another `Cleaning::seed` to be split again";
        let total = sizes.iter().sum::<u64>() as f64;
        if let Some(part) = sizes.iter().position(|&size| size == 0) {
            let cause = format!(
                "part {} would get none of the {total} entries; {CAUSES}",
                part + 1
            );
            return summary.add_error(InputError::new("", &ReadError::Settings(cause)));
        }
        let far = sizes.iter().zip(&self.shares).position(|(&size, share)| {
            let due = share * total;
            let deviation = (due * (1.0 - share)).sqrt();
            (size as f64 - due).abs() > (FAR_SHARE * due).max(FAR_DEVIATIONS * deviation)
        });
        if let Some(part) = far {
            let text = format!(
                "part {} has {:.1}% of the entries, but {:.1}% of the weight; {CAUSES}",
                part + 1,
                100.0 * sizes[part] as f64 / total,
                100.0 * self.shares[part]
            );
            summary.add_warning(Warning::new("", WarningKind::Output, &text));
        }
    }
}

/// Blames each entry that matches an earlier one in another part.
pub(super) fn blame_leaks(seen: &mut [Shard; SHARDS], batch: &mut Batch<'_>) -> Result<(), Error> {
    let mut keys = std::mem::take(&mut batch.split_keys);
    // Copies have been dropped since the keys were made.
    let is_kept = |index: usize| batch.entries.listed()[index].is_valid();
    keys.puzzles.retain(is_kept);
    keys.solutions.retain(is_kept);
    let keys = [&keys.puzzles, &keys.solutions];
    insert_whole_entries(seen, keys, &batch.key_file(), |index, original| {
        let is_leak = !original.has_same_code;
        if is_leak {
            batch
                .entries
                .blame_copy(index, Problem::Overlap, original.place);
        }
        is_leak
    })
}

fn hash(grid: &Grid) -> u64 {
    let mut hash = 0;
    for row in grid.digits().chunks(9) {
        hash = mix(hash
            ^ row
                .iter()
                .fold(0, |number, &digit| 10 * number + u64::from(digit)));
    }
    hash
}
