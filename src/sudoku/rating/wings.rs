//! XY-wings and XYZ-wings, one puzzle at a time.
//!
//! A pivot with the candidates x and y sees one pincer with x and z, and one with y and z. A cell that
//! sees both pincers loses z. If the pivot has z as well, the cell must also see the pivot.

use super::bitboards::{Bitboards, CellSet, PEERS, Removals, each, outer_digits};
use super::board::{Marks, Outcome};
use super::scale::Technique;
use crate::simd::{Bytes, Task};

/// Applies all the wings that `limit` allows, once.
pub(super) struct Wings<'a> {
    pub(super) puzzles: &'a mut [Marks],
    pub(super) limit: Technique,
}

impl Task for Wings<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Bytes>(self) {
        for puzzle in self.puzzles {
            let boards = Bitboards::of::<V>(puzzle);
            let mut removals = Removals::default();
            xy_wings(puzzle, &boards, &mut removals);
            if self.limit >= Technique::XyzWing {
                xyz_wings(puzzle, &boards, &mut removals);
            }
            puzzle.outcome = Outcome::advanced_if(removals.apply(puzzle));
        }
    }
}

/// The cells that see any of `cells`.
#[inline(always)]
fn seen_from(cells: CellSet) -> CellSet {
    each(cells).fold(0, |seen, cell| seen | PEERS[cell])
}

#[inline(always)]
fn xy_wings(puzzle: &Marks, boards: &Bitboards, removals: &mut Removals) {
    let places = &boards.places;
    for pivot in each(boards.twos) {
        let [x, y] = outer_digits(puzzle.cells[pivot]);
        let near = PEERS[pivot] & boards.twos;
        let with_x = near & places[x] & !places[y];
        let with_y = near & places[y] & !places[x];
        if with_y == 0 {
            continue;
        }
        for pincer in each(with_x) {
            let z = (puzzle.cells[pincer] & !(1 << x)).trailing_zeros() as usize;
            removals.0[z] |= places[z] & PEERS[pincer] & seen_from(with_y & places[z]);
        }
    }
}

#[inline(always)]
fn xyz_wings(puzzle: &Marks, boards: &Bitboards, removals: &mut Removals) {
    let places = &boards.places;
    for pivot in each(boards.threes) {
        let [low, high] = outer_digits(puzzle.cells[pivot]);
        let middle = (puzzle.cells[pivot] & !(1 << low)).trailing_zeros() as usize;
        let near = PEERS[pivot] & boards.twos;
        for [x, y, z] in [[low, middle, high], [middle, high, low], [high, low, middle]] {
            let with_x = near & places[z] & places[x];
            let with_y = near & places[z] & places[y];
            if with_x.min(with_y) != 0 {
                removals.0[z] |= places[z] & PEERS[pivot] & seen_from(with_x) & seen_from(with_y);
            }
        }
    }
}
