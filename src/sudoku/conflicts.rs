//! Puts the repeated digits of many grids into the report's words.

use super::grid::{Cells, Grid};
use crate::simd::Kernel;

/// Calls `take` for each grid in turn, with its index and the report's `cells` and `detail` columns,
/// joined by a comma. Every grid must break the rules.
pub(crate) fn describe_repeats(_: Kernel, grids: &[Grid], mut take: impl FnMut(usize, &[u8])) {
    let mut text = Vec::new();
    for (index, grid) in grids.iter().enumerate() {
        let conflicts = grid.conflicts();
        let mut cells = Cells::default();
        for cell in conflicts.iter().flat_map(|conflict| conflict.cells()) {
            cells.insert(cell);
        }
        text.clear();
        for cell in cells.to_vec() {
            text.extend_from_slice(&cell.name());
            text.push(b' ');
        }
        text.pop();
        text.push(b',');
        for (number, conflict) in conflicts.iter().enumerate() {
            if number > 0 {
                text.extend_from_slice(b"; ");
            }
            conflict.describe(&mut text);
        }
        take(index, &text);
    }
}
