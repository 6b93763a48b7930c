//! A canonical form and a fingerprint for full grids, for matching puzzles by their solutions.
//!
//! Each line gets a colour, from counts of the digits that its three boxes share with those of other
//! lines. No symmetry changes the counts, so sorting the lines by colour arranges all equivalent grids
//! alike, and the first row then says how to label the digits.
//!
//! Colours tie in about one grid in forty. Nearly always they still decide the first box, whose digits
//! can order the other lines. The remaining grids take their minlex form. Equivalent grids all go the
//! same way, and every way ends in a true image of the grid, so no hash is trusted.

mod colours;
mod fingerprint;
mod tied;

pub(crate) use fingerprint::fingerprint;

use super::grid::Grid;
use super::symmetry::{RowsAndColumns, Symmetry};
use crate::simd::{Bytes, Kernel, MAX_LANES, Task};
use colours::{Decided, Orders};

/// Calls `take` with the canonical form of each valid full grid in turn. Two forms are equal exactly
/// when their grids are equivalent. Unlike a [`fingerprint()`], a form may change between releases.
pub(crate) fn each(kernel: Kernel, grids: &[Grid], mut take: impl FnMut(&Grid)) {
    each_with_symmetry(kernel, grids, &mut |form, _| take(form));
}

/// As [`each`], with the symmetry that turns the grid into its form.
pub(super) fn each_with_symmetry(
    kernel: Kernel,
    grids: &[Grid],
    take: &mut dyn FnMut(&Grid, &Symmetry),
) {
    kernel.run(SolutionForms {
        kernel,
        grids,
        take,
    });
}

struct SolutionForms<'a> {
    kernel: Kernel,
    grids: &'a [Grid],
    take: &'a mut dyn FnMut(&Grid, &Symmetry),
}

impl Task for SolutionForms<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Bytes>(self) {
        // A wide load stalls on bytes that were only just stored, so each step is done for a whole
        // vector of grids before the next one reads its results.
        let mut symmetries = [Symmetry::IDENTITY; MAX_LANES];
        let mut forms = [Grid::EMPTY; MAX_LANES];
        for grids in self.grids.chunks(V::LANES) {
            let orders = Orders::of::<V>(grids);
            for (lane, grid) in grids.iter().enumerate() {
                let symmetry = &mut symmetries[lane];
                orders.copy_to(lane, symmetry);
                match orders.decided(lane) {
                    Decided::Everything => label_by_first_row(grid, symmetry),
                    Decided::FirstBox => *symmetry = tied::from_first_box(grid, symmetry),
                    Decided::Nothing => *symmetry = tied::to_minlex(self.kernel, grid),
                }
            }
            for (lane, grid) in grids.iter().enumerate() {
                forms[lane] = symmetries[lane].image::<V>(&RowsAndColumns::of::<V>(grid));
            }
            for lane in 0..grids.len() {
                (self.take)(&forms[lane], &symmetries[lane]);
            }
        }
    }
}

/// Sets the labels so that the first row of the image reads 123456789.
#[inline(always)]
fn label_by_first_row(grid: &Grid, symmetry: &mut Symmetry) {
    let (down, across) = if symmetry.transposed { (1, 9) } else { (9, 1) };
    let start = usize::from(symmetry.rows[0]) * down;
    for place in 0..9 {
        let digit = grid.0[start + usize::from(symmetry.columns[place]) * across];
        symmetry.labels[usize::from(digit & 15)] = place as u8 + 1;
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use fastrand::Rng;

    use super::*;
    use crate::sudoku::testing::solution;

    fn from_pattern(digit_at: fn(usize, usize) -> usize) -> Grid {
        Grid(std::array::from_fn(|cell| {
            digit_at(cell / 9, cell % 9) as u8 + 1
        }))
    }

    /// Grids with many symmetries of their own, and neighbours of theirs with fewer.
    fn symmetric_grids(rng: &mut Rng) -> Vec<Grid> {
        let patterns = [
            from_pattern(|row, column| (row * 3 + row / 3 + column) % 9),
            from_pattern(|row, column| (row + column / 3) % 3 * 3 + (row / 3 + column) % 3),
        ];
        let mut grids = patterns.to_vec();
        for round in 0..60 {
            let mut grid = patterns[round % 2];
            for _ in 0..=round % 3 {
                // In a pattern's band, the same place of each stack holds the same three digits.
                let top = 27 * rng.usize(..3) + rng.usize(..3);
                for cell in [top, top + 3, top + 6] {
                    grid.0.swap(cell, cell + 9);
                }
            }
            assert!(grid.is_valid());
            grids.push(grid);
        }
        grids
    }

    /// Random and symmetric grids, each in several disguises.
    fn disguised_grids(rng: &mut Rng) -> Vec<Grid> {
        let mut originals = symmetric_grids(rng);
        originals.extend((0..300).map(|_| solution(rng)));
        let mut grids = originals.clone();
        for _ in 0..3 {
            for original in &originals {
                grids.push(Symmetry::random(rng).apply(original));
            }
        }
        rng.shuffle(&mut grids);
        grids
    }

    fn forms_of(kernel: Kernel, grids: &[Grid]) -> Vec<Grid> {
        let mut forms = Vec::new();
        each(kernel, grids, |form| forms.push(*form));
        forms
    }

    #[test]
    fn forms_match_exactly_when_minlex_forms_do_on_every_kernel() {
        let grids = disguised_grids(&mut Rng::with_seed(21));
        let forms = forms_of(Kernel::Scalar, &grids);
        assert_eq!(forms.len(), grids.len());
        let mut form_of_class = HashMap::new();
        for (grid, form) in grids.iter().zip(&forms) {
            let class = grid.minlex().unwrap();
            assert_eq!(form.minlex(), Some(class), "{grid}");
            assert_eq!(*form_of_class.entry(class).or_insert(form), form, "{grid}");
        }
        for kernel in Kernel::available() {
            assert_eq!(forms_of(kernel, &grids), forms, "{kernel}");
            assert_eq!(forms_of(kernel, &grids[5..8]), forms[5..8], "{kernel}");
            assert_eq!(forms_of(kernel, &[]), [], "{kernel}");
        }
    }

    #[test]
    fn equivalent_grids_share_a_fingerprint_on_every_kernel() {
        let mut print_of_class = HashMap::new();
        for grid in disguised_grids(&mut Rng::with_seed(22)) {
            let class = grid.minlex().unwrap();
            for kernel in Kernel::available() {
                let print = fingerprint(kernel, &grid);
                let first = *print_of_class.entry(class).or_insert(print);
                assert_eq!(print, first, "{kernel}: {grid}");
            }
        }
    }

    #[test]
    fn ordinary_grids_rarely_tie_and_very_rarely_need_minlex() {
        struct Decide(Grid);
        impl Task for Decide {
            type Output = Decided;
            fn run<V: Bytes>(self) -> Decided {
                Orders::of::<V>(&[self.0]).decided(0)
            }
        }
        let mut rng = Rng::with_seed(23);
        let mut partly_decided = 0;
        let mut undecided = 0;
        for _ in 0..500 {
            let decided = Kernel::Scalar.run(Decide(solution(&mut rng)));
            partly_decided += usize::from(decided == Decided::FirstBox);
            undecided += usize::from(decided == Decided::Nothing);
        }
        assert!((1..30).contains(&partly_decided), "{partly_decided}");
        assert!(undecided < 4, "{undecided}");
    }
}
