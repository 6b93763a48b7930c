//! Ratings on the whole scale, or up to a ceiling.

use super::scale::{HIGHEST_TENTHS, Rating, Technique};
use super::upper::{Climb, Method, WORK_LIMIT};
use super::{ladder, rate_each};
use crate::simd::Kernel;
use crate::sudoku::grid::Grid;
use crate::sudoku::minlex;
use crate::sudoku::solver::Solutions;

/// A puzzle has no rating, because that would take more than a fixed amount of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("its rating takes more than the limit of {WORK_LIMIT} assumptions")]
#[non_exhaustive]
pub struct RatingTooLong;

/// The highest value that is told apart, in tenths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ceiling(pub(super) u8);

impl Ceiling {
    pub(crate) const FULL: Self = Self(HIGHEST_TENTHS);
    /// That of the hidden quad, where the quick rungs end.
    pub(crate) const QUICK: Self = Self(54);
    /// No decimal is exact as a float.
    const SLACK: f64 = 1e-6;

    /// The highest value that is no more than `value`.
    pub(crate) fn at(value: f64) -> Self {
        Self((10.0 * value + Self::SLACK) as u8).min(Self::FULL)
    }

    /// The highest value that is less than `value`.
    pub(crate) fn below(value: f64) -> Self {
        Self((10.0 * value - Self::SLACK) as u8).min(Self::FULL)
    }
}

impl Grid {
    /// Rates the puzzle, if it has exactly one solution. It is `beyond` if it is harder than
    /// `ceiling`, which [`Rating::HIGHEST`] never is. The hardest puzzles take seconds.
    ///
    /// ```
    /// use sudoku_sieve::{Grid, Rating};
    ///
    /// let grid: Grid = "3.....64.....5..29.6......3.2..93..6..3..12....7....1..4.7..8..2...8........4...7".parse()?;
    /// let rating = grid.rate_up_to(Rating::HIGHEST)?.expect("a proper puzzle");
    /// assert!(rating.value() > Some(5.4));
    /// assert_eq!(grid.rate().map(Rating::technique), Some("beyond"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn rate_up_to(&self, ceiling: f64) -> Result<Option<Rating>, RatingTooLong> {
        let Solutions::Unique(solution) = self.solve() else {
            return Ok(None);
        };
        let ceiling = Ceiling::at(ceiling);
        rate_each_up_to(Kernel::best(), &[*self], &[solution], ceiling)[0].map(Some)
    }
}

/// Rates proper puzzles, each given with its only solution.
pub(crate) fn rate_each_up_to(
    kernel: Kernel,
    puzzles: &[Grid],
    solutions: &[Grid],
    ceiling: Ceiling,
) -> Vec<Result<Rating, RatingTooLong>> {
    let quick = rate_each(kernel, puzzles, solutions);
    let is_hard = |&index: &usize| quick[index].tenths().is_none() && ceiling >= Ceiling::QUICK;
    let hard: Vec<usize> = (0..puzzles.len()).filter(is_hard).collect();
    let mut ratings: Vec<_> = quick
        .iter()
        .map(|rating| Ok(rating.up_to(ceiling.0)))
        .collect();
    // Chains depend on the order of cells and digits, which is then the same for every disguise.
    let forms = hard.iter().map(|&index| {
        let (least, symmetry) = minlex::least(kernel, &puzzles[index]);
        (least, symmetry.apply(&solutions[index]))
    });
    let (forms, solutions): (Vec<Grid>, Vec<Grid>) = forms.unzip();
    let method = Method {
        kernel,
        is_plain: false,
    };
    let mut climbs = vec![Climb::new(ceiling.0, method); hard.len()];
    ladder::solve_with(kernel, &forms, &solutions, &mut |index, cells| {
        let climb = &mut climbs[index];
        let removals = climb.step(cells, &solutions[index]);
        ratings[hard[index]] = match &removals {
            Some(_) => Ok(Rating(climb.hardest)),
            None if climb.has_passed_limit() || ceiling == Ceiling::FULL => Err(RatingTooLong),
            None => Ok(Rating(Technique::Beyond.into())),
        };
        for removal in removals.iter().flatten() {
            cells[usize::from(removal.cell)] &= !(1 << removal.digit);
        }
        removals.is_some()
    });
    ratings
}
