//! Which part of a split an entry goes to.
//!
//! Users keep their splits, and add data to them later. So nothing here may change between releases.

use crate::error::Error;
use crate::pipeline::copies::has_matching_solution;
use crate::pipeline::entries::Entries;
use crate::random::mix;
use crate::simd::Kernel;
use crate::sudoku::grid::Grid;
use crate::sudoku::{minlex, solution_form};
use crate::warning::{Warning, WarningKind};

/// A part is far from its weight if it is off by this share of its due, and by this many standard
/// deviations of a fair draw.
const FAR_SHARE: f64 = 0.1;
const FAR_DEVIATIONS: f64 = 3.0;

#[derive(Clone, Debug)]
pub(super) struct Splitter {
    /// Each part's share of the whole.
    shares: Vec<f64>,
    seed: u64,
}

impl Splitter {
    pub(super) fn new(weights: &[f64], seed: u64) -> Result<Self, Error> {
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

    /// The place of a sound 9x9 entry between 0 and 1. Entries that match by solution have the same.
    pub(super) fn point_of(&self, kernel: Kernel, entries: &Entries, index: usize) -> f64 {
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

    pub(super) fn part_at(&self, mut point: f64) -> usize {
        for (part, share) in self.shares.iter().enumerate() {
            if point < *share {
                return part;
            }
            point -= share;
        }
        self.shares.len() - 1
    }

    /// A warning for each part that is empty, or else for the first whose size is far from its weight.
    pub(super) fn warnings(&self, sizes: &[u64], spread: Spread) -> Vec<Warning> {
        let total = sizes.iter().sum::<u64>() as f64;
        let far = sizes.iter().zip(&self.shares).position(|(&size, share)| {
            let due = share * total;
            let deviation = (due * (1.0 - share)).sqrt();
            (size as f64 - due).abs() > (FAR_SHARE * due).max(FAR_DEVIATIONS * deviation)
        });
        let cause = if spread.is_that_of_a_part(total) {
            "the input may be a part of an earlier split, which needs another --seed to be split again"
        } else if far.is_some() {
            "entries with the same solution stay together, and --duplicates solution shows how many there are"
        } else {
            "there are too few entries for that weight"
        };
        let warn_of = |part: usize| {
            let holds = match sizes[part] {
                0 => "is empty, but has".into(),
                size => format!(
                    "has {:.1}% of the entries, but",
                    100.0 * size as f64 / total
                ),
            };
            let weight = 100.0 * self.shares[part];
            let text = format!(
                "part {} {holds} {weight:.1}% of the weight; {cause}",
                part + 1
            );
            Warning::new("", WarningKind::Output, &text)
        };
        let mut parts = Vec::from_iter((0..sizes.len()).filter(|&part| sizes[part] == 0));
        if parts.is_empty() {
            parts.extend(far);
        }
        parts.into_iter().map(warn_of).collect()
    }
}

/// The lowest and the highest of some entries' points.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spread(Option<(f64, f64)>);

impl Spread {
    pub(super) fn add(&mut self, point: f64) {
        let (lowest, highest) = self.0.unwrap_or((point, point));
        self.0 = Some((lowest.min(point), highest.max(point)));
    }

    pub(super) fn join(&mut self, other: Self) {
        if let Some((lowest, highest)) = other.0 {
            self.add(lowest);
            self.add(highest);
        }
    }

    /// A part has the points of one stretch. So it may be one, unless all have the same point, or
    /// their stretch is as wide as chance makes it.
    fn is_that_of_a_part(self, entries: f64) -> bool {
        const UNLIKELY: f64 = 0.05;
        let width = self.0.map_or(0.0, |(lowest, highest)| highest - lowest);
        width > 0.0 && width.powf(entries - 1.0) < UNLIKELY
    }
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
