//! A canonical form and a fingerprint for full grids, for matching puzzles by their solutions.

use super::grid::Grid;
use super::minlex;
use crate::simd::Kernel;

/// Calls `take` with the canonical form of each valid full grid in turn.
pub(crate) fn each(kernel: Kernel, grids: &[Grid], mut take: impl FnMut(&Grid)) {
    for grid in grids {
        take(&minlex::least(kernel, grid).0);
    }
}

/// A number that equivalent full grids share, and that others almost never do.
pub(crate) fn fingerprint(kernel: Kernel, grid: &Grid) -> u64 {
    let (form, _) = minlex::least(kernel, grid);
    let mut hash = 0;
    for digit in form.0 {
        hash = (hash ^ u64::from(digit)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        hash ^= hash >> 32;
    }
    hash
}
