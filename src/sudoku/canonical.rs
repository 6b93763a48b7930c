//! A cheap canonical form, for finding equivalent boards.
//!
//! Every clue gets a colour, which is refined by the colours in its row, column, box, band, stack
//! and digit. Colours ignore how the board is arranged, so sorting lines and digits by colour
//! arranges all equivalent boards alike, unless two colours tie. Ties ignore arrangement too, so
//! boards that have one all take their minlex form instead. Either way the form is a true image of
//! the board: equal forms prove equivalence, and no hash is trusted.
//!
//! Every full board would tie here, so those are left to [`solution_form`].

use foldhash::{HashMap, HashMapExt};

use super::grid::Grid;
use super::symmetry::{RowsAndColumns, Symmetry};
use super::{minlex, solution_form};
use crate::simd::{Bytes, Kernel, Lanes, MAX_LANES, Task, load_columns, unroll};

/// A key for each board that keeps the rules: a disguise of it that all its disguises share.
///
/// It is far quicker than [`Grid::minlex`], but may change between releases, so do not store it.
///
/// ```
/// let one = format!("{:.<81}", "7").parse()?;
/// let other = format!("{:.>81}", "3").parse()?;
/// let keys = sudoku_sieve::canonical_all(&[one, other]);
/// assert!(keys[0].is_some() && keys[0] == keys[1]);
/// # Ok::<(), sudoku_sieve::ParseGridError>(())
/// ```
pub fn canonical_all(grids: &[Grid]) -> Vec<Option<Grid>> {
    let mut keys = Vec::with_capacity(grids.len());
    for run in grids.split(|grid| !grid.is_valid()) {
        each(Kernel::best(), run, &mut |form, _| keys.push(Some(*form)));
        keys.push(None);
    }
    // No invalid board follows the last run.
    keys.pop();
    keys
}

/// For each board, the index of the first earlier one that it copies, perhaps in disguise, as under
/// [`Match::Equivalent`](crate::Match::Equivalent). A board that breaks the rules copies none.
pub fn find_copies(grids: &[Grid]) -> Vec<Option<usize>> {
    let keys = canonical_all(grids);
    let mut firsts = HashMap::with_capacity(keys.len());
    let originals = keys.iter().enumerate().map(|(index, key)| {
        let first = *firsts.entry(key.as_ref()?).or_insert(index);
        (first != index).then_some(first)
    });
    originals.collect()
}

/// Calls `take` for each valid board in turn, with its canonical form and the [`Symmetry::code`] of
/// the way there.
pub(crate) fn each(kernel: Kernel, grids: &[Grid], take: &mut dyn FnMut(&Grid, u64)) {
    for run in grids.chunk_by(|a, b| is_full(a) == is_full(b)) {
        if is_full(&run[0]) {
            solution_form::each_with_symmetry(kernel, run, &mut |form, symmetry| {
                take(form, symmetry.code());
            });
        } else {
            kernel.run(Forms {
                kernel,
                grids: run,
                take,
            });
        }
    }
}

fn is_full(grid: &Grid) -> bool {
    // Nearly every puzzle has a blank among its first cells, which one instruction can compare.
    let least = grid.0[..16].iter().copied().fold(9, u8::min);
    least != 0 && grid.clues() == 81
}

struct Forms<'a> {
    kernel: Kernel,
    grids: &'a [Grid],
    take: &'a mut dyn FnMut(&Grid, u64),
}

impl Task for Forms<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Bytes>(self) {
        for grids in self.grids.chunks(V::LANES) {
            let (ranks, mut symmetries) = (rank_boards::<V>(grids), [None; MAX_LANES]);
            // A shuffle would stall on bytes that were only just stored, so these are all made first.
            for lane in 0..grids.len() {
                symmetries[lane] = ranks.symmetry(lane);
            }
            for (grid, symmetry) in grids.iter().zip(&symmetries) {
                let (form, symmetry) = match symmetry {
                    Some(symmetry) => (
                        symmetry.image::<V>(&RowsAndColumns::of::<V>(grid)),
                        *symmetry,
                    ),
                    None => minlex::least(self.kernel, grid),
                };
                (self.take)(&form, symmetry.code());
            }
        }
    }
}

/// Where sorting by colour puts each line and digit, lane by lane.
struct Ranks {
    /// The rows, then the columns.
    lines: [[[u16; MAX_LANES]; 9]; 2],
    digits: [[u16; MAX_LANES]; 9],
    transposed: [u16; MAX_LANES],
    tied: [u16; MAX_LANES],
}

impl Ranks {
    #[inline(always)]
    fn symmetry(&self, lane: usize) -> Option<Symmetry> {
        if self.tied[lane] != 0 {
            return None;
        }
        let mut symmetry = Symmetry {
            transposed: self.transposed[lane] != 0,
            ..Symmetry::IDENTITY
        };
        let side = usize::from(symmetry.transposed);
        for k in 0..9 {
            symmetry.rows[usize::from(self.lines[side][k][lane])] = k as u8;
            symmetry.columns[usize::from(self.lines[1 - side][k][lane])] = k as u8;
            symmetry.labels[k + 1] = self.digits[k][lane] as u8 + 1;
        }
        Some(symmetry)
    }
}

/// Scrambles a colour, one to one. Zero, the colour of nothing, stays zero.
#[inline(always)]
pub(super) fn mix<V: Lanes>(colour: V, odd: u16) -> V {
    let product = colour * V::splat(odd);
    product ^ product.high_byte()
}

/// The colours of every unit, as sums over its clues.
#[derive(Clone, Copy)]
struct Sums<V> {
    lines: [[V; 9]; 2],
    boxes: [V; 9],
}

#[inline(always)]
fn by_unit<V: Lanes>(colours: &[V; 81]) -> Sums<V> {
    let zeros = [V::splat(0); 9];
    let mut sums = Sums {
        lines: [zeros; 2],
        boxes: zeros,
    };
    for row in 0..9 {
        let mut line = V::splat(0);
        unroll!(stack in 0..3 {
            let (three, square) = (&colours[9 * row + 3 * stack..][..3], &mut sums.boxes[row / 3 * 3 + stack]);
            let segment = three[0] + three[1] + three[2];
            (line, *square) = (line + segment, *square + segment);
            unroll!(c in 0..3 { sums.lines[1][3 * stack + c] = sums.lines[1][3 * stack + c] + three[c] });
        });
        sums.lines[0][row] = line;
    }
    sums
}

#[inline(always)]
fn by_digit<V: Lanes>(cells: &[V; 81], colours: &[V; 81]) -> [V; 9] {
    let mut sums = [V::splat(0); 9];
    for (&cell, &colour) in cells.iter().zip(colours) {
        unroll!(d in 0..9 {
            sums[d] = sums[d] + (colour & cell.equals(V::splat(d as u16 + 1)));
        });
    }
    sums
}

/// Mixes the colour of each clue's digit into its own. This costs more than all the units together.
#[inline(always)]
fn spread<V: Lanes>(cells: &[V; 81], colours: &mut [V; 81], mut digits: [V; 9]) {
    unroll!(d in 0..9 { digits[d] = mix(mix(digits[d], 0x7f4b), 0x1657) });
    for (&cell, colour) in cells.iter().zip(colours) {
        unroll!(d in 0..9 {
            *colour = *colour + (digits[d] & cell.equals(V::splat(d as u16 + 1)));
        });
    }
}

#[inline(always)]
fn band_colour<V: Lanes>(lines: &[V]) -> V {
    mix(lines[0], 0x6d2b) + mix(lines[1], 0x6d2b) + mix(lines[2], 0x6d2b)
}

#[inline(always)]
fn refine<V: Lanes>(cells: &[V; 81], colours: &mut [V; 81], mut sums: Sums<V>) {
    for side in &mut sums.lines {
        for band in side.as_chunks_mut::<3>().0 {
            let shared = mix(band_colour(band), 0x3c6f);
            for line in band {
                *line = mix(mix(*line + shared, 0x9e37), 0x85eb);
            }
        }
    }
    unroll!(k in 0..9 { sums.boxes[k] = mix(mix(sums.boxes[k], 0xc2b3), 0x27d5) });
    for row in 0..9 {
        unroll!(column in 0..9 {
            let (cell, colour) = (cells[row * 9 + column], &mut colours[row * 9 + column]);
            let around = sums.lines[0][row] + sums.boxes[row / 3 * 3 + column / 3] + sums.lines[1][column];
            *colour = mix(mix(*colour + around, 0xb529), 0x68e3).without(cell.equals(V::splat(0)));
        });
    }
}

/// The place of each colour in sorted order. Equal colours set `tied`, unless they belong to empty
/// things, whose order changes nothing.
#[inline(always)]
fn rank<V: Lanes, const N: usize>(colours: &[V; N], clues: &[V; N], tied: &mut V) -> [V; N] {
    let (mut keys, mut places) = (*colours, [V::splat(0); N]);
    for i in 0..N {
        keys[i] = (colours[i] | V::splat(1)).without(clues[i].equals(V::splat(0)));
    }
    for i in 0..N {
        for j in 0..i {
            let swapped = keys[j].exceeds(keys[i]);
            (places[j], places[i]) = (places[j] - swapped, places[i] + swapped + V::splat(1));
            *tied = *tied | (keys[i] & keys[i].equals(keys[j]));
        }
    }
    places
}

/// The cells of as many boards as a vector has lanes, or fewer, looked up in `table` if there is one.
#[inline(always)]
fn load<V: Bytes>(grids: &[Grid], table: Option<V>) -> [V; 81] {
    let last = grids.len().checked_sub(1).expect("there is a board");
    let mut offsets = [0; MAX_LANES];
    for lane in 0..MAX_LANES {
        offsets[lane] = 81 * lane.min(last) as u32;
    }
    let mut cells = [V::splat(0); 81];
    let low = usize::from(cfg!(target_endian = "big"));
    for first in [0, 16, 32, 48, 64, 65] {
        // SAFETY: each offset is that of a grid in the slice, and `first + 16` is at most 81.
        let pairs = unsafe { load_columns::<V>(grids.as_ptr().cast::<u8>().add(first), &offsets) };
        unroll!(i in 0..8 {
            let pair = match table {
                Some(table) => table.look_up(pairs[i]),
                None => pairs[i],
            };
            cells[first + 2 * i + low] = pair & V::splat(255);
            cells[first + 2 * i + 1 - low] = pair.high_byte();
        });
    }
    cells
}

/// As [`load`], with digit `d` as bit `d - 1`, and a blank as zero.
#[inline(always)]
pub(super) fn load_digit_bits<V: Bytes>(grids: &[Grid]) -> [V; 81] {
    // The bit of a 9 does not fit in a byte, so the table gives one less. A true comparison is -1.
    let table = V::table([0, 1, 2, 4, 8, 16, 32, 64, 128, 255, 0, 0, 0, 0, 0, 0]);
    let mut cells = load(grids, Some(table));
    for cell in &mut cells {
        *cell = *cell - cell.equals(V::splat(255));
    }
    cells
}

/// Takes as many boards as a vector has lanes, or fewer.
#[inline(always)]
fn rank_boards<V: Bytes>(grids: &[Grid]) -> Ranks {
    let cells = load::<V>(grids, None);
    let mut colours = cells;
    for colour in &mut colours {
        *colour = (*colour).min(V::splat(1));
    }
    let (clues, counts) = (by_unit(&colours), by_digit(&cells, &colours));
    let (mut sums, mut digits) = (clues, counts);
    // One round leaves too many boards tied, and a third costs more than the ties that it breaks.
    for _ in 0..2 {
        spread(&cells, &mut colours, digits);
        refine(&cells, &mut colours, sums);
        (sums, digits) = (by_unit(&colours), by_digit(&cells, &colours));
    }

    let (zero, none) = (V::splat(0), [0; MAX_LANES]);
    let mut ranks = Ranks {
        lines: [[none; 9]; 2],
        digits: [none; 9],
        transposed: none,
        tied: none,
    };
    let (mut tied, mut sides) = (zero, [zero; 2]);
    for side in 0..2 {
        let (lines, counts) = (
            sums.lines[side].as_chunks::<3>().0,
            clues.lines[side].as_chunks::<3>().0,
        );
        let (mut bands, mut band_clues) = ([zero; 3], [zero; 3]);
        for b in 0..3 {
            (bands[b], band_clues[b]) = (
                band_colour(&lines[b]),
                counts[b][0] | counts[b][1] | counts[b][2],
            );
        }
        let band_places = rank(&bands, &band_clues, &mut tied);
        for b in 0..3 {
            let places = rank(&lines[b], &counts[b], &mut tied);
            for k in 0..3 {
                ranks.lines[side][3 * b + k] =
                    (band_places[b] * V::splat(3) + places[k]).to_array();
            }
        }
        sides[side] = band_colour(&bands);
    }
    let places = rank(&digits, &counts, &mut tied);
    for d in 0..9 {
        ranks.digits[d] = places[d].to_array();
    }
    ranks.transposed = sides[0].exceeds(sides[1]).to_array();
    ranks.tied = (tied | sides[0].equals(sides[1])).to_array();
    ranks
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::sudoku::testing::board;

    #[test]
    fn forms_match_exactly_when_minlex_forms_do_and_codes_tell_copies_apart() {
        let mut rng = fastrand::Rng::with_seed(7);
        let mut grids = Vec::new();
        for round in 0..1500 {
            let grid = board((round % 90).min(81), &mut rng);
            grids.extend([
                grid,
                Symmetry::random(&mut rng).apply(&grid),
                Symmetry::random(&mut rng).apply(&grid),
            ]);
        }
        for kernel in Kernel::available() {
            let (mut form_of, mut grid_of) = (HashMap::new(), HashMap::new());
            let mut remaining = grids.iter();
            each(kernel, &grids, &mut |&form, code| {
                let grid = remaining.next().unwrap();
                assert_eq!(form.minlex(), grid.minlex(), "{kernel}: {grid}");
                assert_eq!(
                    *form_of.entry(grid.minlex()).or_insert(form),
                    form,
                    "{kernel}: {grid}"
                );
                assert_eq!(grid_of.entry((form, code)).or_insert(*grid), grid);
            });
            assert_eq!(remaining.len(), 0);
        }
    }

    #[test]
    fn ordinary_puzzles_rarely_need_minlex() {
        struct IsTied(Grid);
        impl Task for IsTied {
            type Output = bool;
            fn run<V: Bytes>(self) -> bool {
                rank_boards::<V>(&[self.0]).tied[0] != 0
            }
        }
        let mut rng = fastrand::Rng::with_seed(8);
        assert!(
            (0..500)
                .filter(|_| Kernel::Scalar.run(IsTied(board(25, &mut rng))))
                .count()
                < 15
        );
    }
}
