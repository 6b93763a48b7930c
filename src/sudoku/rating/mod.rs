//! How hard a puzzle is for a person, on Sukaku Explainer's scale.
//!
//! The definition is a ladder of techniques: always take the lowest rung that makes progress, and
//! apply all that it finds. The rating is the hardest rung taken. Up to 5.4, [`plain`] does just
//! that, and [`ladder`] reaches the same result with far less work, with one puzzle in each lane.
//! [`upper`] has the rungs above, and [`full`] joins the two.

mod bitboards;
mod board;
mod fish;
mod full;
mod ladder;
mod links;
mod locked;
mod loops;
mod plain;
mod scale;
mod sets;
mod singles;
mod steps;
#[cfg(test)]
mod tests;
mod upper;
mod wings;

pub use full::RatingTooLong;
pub(crate) use full::{Ceiling, rate_each_up_to};
pub use scale::{Difficulty, Rating};
pub use steps::{Change, Step};

use super::grid::Grid;
use super::solver::{Solutions, solve_all};
use crate::simd::Kernel;

/// The most puzzles that climb together: enough to fill the lanes, and few enough for the cache.
const BATCH: usize = 2048;

impl Grid {
    /// Rates the puzzle up to 5.4, if it has exactly one solution. For many, [`rate_all`] is several times as fast.
    ///
    /// ```
    /// use sudoku_sieve::{Difficulty, Grid};
    ///
    /// let grid: Grid = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79".parse()?;
    /// let rating = grid.rate().expect("a proper puzzle");
    /// assert_eq!(rating.value(), Some(1.2));
    /// assert_eq!(rating.level(), Difficulty::Easy);
    /// assert_eq!(rating.technique(), "hidden_single_in_box");
    /// # Ok::<(), sudoku_sieve::ParseGridError>(())
    /// ```
    pub fn rate(&self) -> Option<Rating> {
        let Solutions::Unique(solution) = self.solve() else {
            return None;
        };
        rate_each(Kernel::best(), &[*self], &[solution]).pop()
    }
}

/// [`Grid::rate`] for each board, on the calling thread, with one board in each vector lane.
///
/// ```
/// let proper = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79".parse()?;
/// let empty = ".".repeat(81).parse()?;
/// let ratings = sudoku_sieve::rate_all(&[proper, empty]);
/// assert_eq!(ratings[0].map(|rating| rating.to_string()).as_deref(), Some("1.2"));
/// assert_eq!(ratings[1], None);
/// # Ok::<(), sudoku_sieve::ParseGridError>(())
/// ```
pub fn rate_all(grids: &[Grid]) -> Vec<Option<Rating>> {
    for_proper_puzzles(grids, |puzzles, solutions| {
        rate_each(Kernel::best(), puzzles, solutions)
    })
}

/// [`Grid::rate_up_to`] for each board, on the calling thread.
///
/// ```
/// use sudoku_sieve::{Rating, rate_all_up_to};
///
/// let hard = "3.....64.....5..29.6......3.2..93..6..3..12....7....1..4.7..8..2...8........4...7".parse()?;
/// let empty = ".".repeat(81).parse()?;
/// let ratings = rate_all_up_to(&[hard, empty], Rating::HIGHEST);
/// assert!(ratings[0]?.and_then(Rating::value) > Some(5.4));
/// assert_eq!(ratings[1]?, None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn rate_all_up_to(grids: &[Grid], ceiling: f64) -> Vec<Result<Option<Rating>, RatingTooLong>> {
    let ratings = for_proper_puzzles(grids, |puzzles, solutions| {
        rate_each_up_to(Kernel::best(), puzzles, solutions, Ceiling::at(ceiling))
    });
    ratings.into_iter().map(Option::transpose).collect()
}

/// What `rate` makes of the grids that have exactly one solution, and `None` for the others.
fn for_proper_puzzles<R: Clone>(
    grids: &[Grid],
    rate: impl Fn(&[Grid], &[Grid]) -> Vec<R>,
) -> Vec<Option<R>> {
    let mut ratings = vec![None; grids.len()];
    for (grids, ratings) in grids.chunks(BATCH).zip(ratings.chunks_mut(BATCH)) {
        let mut indices = Vec::new();
        let mut puzzles = Vec::new();
        let mut solutions = Vec::new();
        for (index, found) in solve_all(grids).into_iter().enumerate() {
            if let Solutions::Unique(solution) = found {
                indices.push(index);
                puzzles.push(grids[index]);
                solutions.push(solution);
            }
        }
        for (index, rating) in indices.into_iter().zip(rate(&puzzles, &solutions)) {
            ratings[index] = Some(rating);
        }
    }
    ratings
}

/// Rates proper puzzles up to the hidden quad, each given with its only solution.
pub(crate) fn rate_each(kernel: Kernel, puzzles: &[Grid], solutions: &[Grid]) -> Vec<Rating> {
    assert_eq!(puzzles.len(), solutions.len());
    let mut ratings = Vec::with_capacity(puzzles.len());
    for (puzzles, solutions) in puzzles.chunks(BATCH).zip(solutions.chunks(BATCH)) {
        let rungs = ladder::hardest_rungs(kernel, puzzles, solutions);
        ratings.extend(rungs.into_iter().map(Rating));
    }
    ratings
}
