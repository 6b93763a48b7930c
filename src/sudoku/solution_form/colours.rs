//! Colours and sorts the lines of full grids, one grid in each lane.

use crate::simd::{Bytes, Lanes, MAX_LANES, unroll};
use crate::sudoku::canonical::{load_digit_bits, mix};
use crate::sudoku::grid::Grid;
use crate::sudoku::symmetry::Symmetry;

/// The digits that a line has in each of its three boxes, as bits.
type Thirds<V> = [V; 3];

/// How much of a grid's arrangement its colours decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Decided {
    Everything,
    /// The transposition, and the first three rows and columns.
    FirstBox,
    Nothing,
}

/// The colour of a band in which two lines tie. It sorts last, which keeps the tie from the first box.
const TIED_BAND: u16 = i16::MAX as u16;

/// The arrangement that sorts each grid's lines by colour, lane by lane.
pub(super) struct Orders {
    rows: [[u16; MAX_LANES]; 9],
    columns: [[u16; MAX_LANES]; 9],
    transposed: [u16; MAX_LANES],
    first_box_tied: [u16; MAX_LANES],
    rest_tied: [u16; MAX_LANES],
}

impl Orders {
    /// Takes as many grids as a vector has lanes, or fewer.
    #[inline(always)]
    pub(super) fn of<V: Bytes>(grids: &[Grid]) -> Self {
        let zero = V::splat(0);
        let colours = colour_lines(&split_lines::<V>(grids));
        let mut first_box_tied = zero;
        let mut rest_tied = zero;
        let mut sides = [Sorted::new(zero, [zero; 9]); 2];
        for side in 0..2 {
            let bands = sort_bands(&colours[side]);
            first_box_tied = first_box_tied | bands[0].colour.equals(bands[1].colour);
            let last = bands[2].colour;
            rest_tied = rest_tied | last.equals(bands[1].colour) | last.equals(V::splat(TIED_BAND));
            sides[side] = join(&bands);
        }
        first_box_tied = first_box_tied | sides[0].colour.equals(sides[1].colour);
        let transposed = put_in_order(&mut sides, 0);
        let mut orders = Self {
            rows: [[0; MAX_LANES]; 9],
            columns: [[0; MAX_LANES]; 9],
            transposed: transposed.to_array(),
            first_box_tied: first_box_tied.to_array(),
            rest_tied: rest_tied.to_array(),
        };
        for place in 0..9 {
            orders.rows[place] = sides[0].lines[place].to_array();
            orders.columns[place] = sides[1].lines[place].to_array();
        }
        orders
    }

    #[inline(always)]
    pub(super) fn decided(&self, lane: usize) -> Decided {
        if self.first_box_tied[lane] != 0 {
            Decided::Nothing
        } else if self.rest_tied[lane] != 0 {
            Decided::FirstBox
        } else {
            Decided::Everything
        }
    }

    /// Sets all of `symmetry` but its labels.
    #[inline(always)]
    pub(super) fn copy_to(&self, lane: usize, symmetry: &mut Symmetry) {
        symmetry.transposed = self.transposed[lane] != 0;
        for place in 0..9 {
            symmetry.rows[place] = self.rows[place][lane] as u8;
            symmetry.columns[place] = self.columns[place][lane] as u8;
        }
    }
}

/// The rows, then the columns.
#[inline(always)]
fn split_lines<V: Bytes>(grids: &[Grid]) -> [[Thirds<V>; 9]; 2] {
    let cells = load_digit_bits::<V>(grids);
    let mut sides = [[[V::splat(0); 3]; 9]; 2];
    for line in 0..9 {
        unroll!(third in 0..3 {
            let left = 9 * line + 3 * third;
            sides[0][line][third] = cells[left] | cells[left + 1] | cells[left + 2];
            let top = 27 * third + line;
            sides[1][line][third] = cells[top] | cells[top + 9] | cells[top + 18];
        });
    }
    sides
}

/// The colours of the rows, then of the columns.
#[inline(always)]
fn colour_lines<V: Lanes>(sides: &[[Thirds<V>; 9]; 2]) -> [[V; 9]; 2] {
    let mut first = [[V::splat(0); 9]; 2];
    for side in 0..2 {
        first[side] = colour_by_parallels(&sides[side]);
    }
    let [rows, columns] = sides;
    let mut second = first;
    for row in 0..9 {
        unroll!(column in 0..9 {
            let weight = compare_crossing(&rows[row], &columns[column], row / 3, column / 3);
            second[0][row] = second[0][row] + weight * first[1][column];
            second[1][column] = second[1][column] + weight * first[0][row];
        });
    }
    second
}

/// Colours each line by comparing it with the six lines of the other bands.
#[inline(always)]
fn colour_by_parallels<V: Lanes>(lines: &[Thirds<V>; 9]) -> [V; 9] {
    let mut colours = [V::splat(0); 9];
    for line in 0..9 {
        // Taking only the next band covers every pair once.
        let next_band = NEXT[line / 3];
        unroll!(k in 0..3 {
            let other = 3 * next_band + k;
            let pair = compare_parallel(&lines[line], &lines[other]);
            colours[line] = colours[line] + pair;
            colours[other] = colours[other] + pair;
        });
    }
    for band in colours.as_chunks_mut::<3>().0 {
        unroll!(k in 0..3 { band[k] = mix(band[k], 0x85eb) });
        let shared = band[0] + band[1] + band[2];
        unroll!(k in 0..3 { band[k] = mix(band[k] + shared, 0xc2b3) });
    }
    colours
}

/// The band or stack after each, wrapping round, and the one before.
const NEXT: [usize; 3] = [1, 2, 0];
const PREVIOUS: [usize; 3] = [2, 0, 1];

/// From one row to another, a digit stays in its stack, or moves to the next or the previous one.
/// No symmetry changes how many do each, except that the two ways of moving may trade places.
#[inline(always)]
fn compare_parallel<V: Lanes>(from: &Thirds<V>, to: &Thirds<V>) -> V {
    let staying = ((from[0] & to[0]) | (from[1] & to[1]) | (from[2] & to[2])).count_ones();
    let onward = ((from[0] & to[1]) | (from[1] & to[2]) | (from[2] & to[0])).count_ones();
    let back = V::splat(9) - staying - onward;
    mix(staying * V::splat(0x3d09) + onward.min(back), 0x9e37)
}

/// A row and a column have four digits that neither holds in the box where they cross. Each lies in
/// the row's next or previous box, and in the column's. Either the two ways agree or they do not, and
/// a symmetry can only exchange those cases for all four digits at once.
#[inline(always)]
fn compare_crossing<V: Lanes>(row: &Thirds<V>, column: &Thirds<V>, band: usize, stack: usize) -> V {
    let both_next = row[NEXT[stack]] & column[NEXT[band]];
    let both_previous = row[PREVIOUS[stack]] & column[PREVIOUS[band]];
    let agreeing = (both_next | both_previous).count_ones();
    agreeing * (V::splat(4) - agreeing)
}

/// A line, a band or a whole side, with the numbers of its lines in their sorted order.
#[derive(Clone, Copy)]
struct Sorted<V, const LINES: usize> {
    colour: V,
    lines: [V; LINES],
}

impl<V, const LINES: usize> Sorted<V, LINES> {
    #[inline(always)]
    fn new(colour: V, lines: [V; LINES]) -> Self {
        Self { colour, lines }
    }
}

#[inline(always)]
fn sort_bands<V: Lanes>(colours: &[V; 9]) -> [Sorted<V, 3>; 3] {
    let zero = V::splat(0);
    let mut bands = [Sorted::new(zero, [zero; 3]); 3];
    for (number, band) in bands.iter_mut().enumerate() {
        let mut lines = [Sorted::new(zero, [zero]); 3];
        unroll!(k in 0..3 {
            let line = 3 * number + k;
            lines[k] = Sorted::new(colours[line], [V::splat(line as u16)]);
        });
        sort(&mut lines);
        *band = join(&lines);
        let middle = lines[1].colour;
        let tied = middle.equals(lines[0].colour) | middle.equals(lines[2].colour);
        band.colour = band.colour.without(tied) | (V::splat(TIED_BAND) & tied);
    }
    sort(&mut bands);
    bands
}

#[inline(always)]
fn sort<V: Lanes, const LINES: usize>(parts: &mut [Sorted<V, LINES>; 3]) {
    put_in_order(parts, 0);
    put_in_order(parts, 1);
    put_in_order(parts, 0);
}

/// Makes a band of three sorted lines, or a side of three sorted bands.
#[inline(always)]
fn join<V: Lanes, const PART: usize, const WHOLE: usize>(
    parts: &[Sorted<V, PART>; 3],
) -> Sorted<V, WHOLE> {
    let zero = V::splat(0);
    let mut whole = Sorted::new(zero, [zero; WHOLE]);
    unroll!(k in 0..3 {
        whole.colour = mix(whole.colour + parts[k].colour, 0x6d2b);
        whole.lines[PART * k..][..PART].copy_from_slice(&parts[k].lines);
    });
    whole
}

/// Swaps the part at `left` with the next in the lanes where its colour is greater, and returns those
/// lanes.
#[inline(always)]
fn put_in_order<V: Lanes, const LINES: usize>(parts: &mut [Sorted<V, LINES>], left: usize) -> V {
    let mut low = parts[left];
    let mut high = parts[left + 1];
    let swapped = low.colour.exceeds(high.colour);
    swap_lanes(&mut low.colour, &mut high.colour, swapped);
    for place in 0..LINES {
        swap_lanes(&mut low.lines[place], &mut high.lines[place], swapped);
    }
    parts[left] = low;
    parts[left + 1] = high;
    swapped
}

#[inline(always)]
fn swap_lanes<V: Lanes>(a: &mut V, b: &mut V, lanes: V) {
    let difference = (*a ^ *b) & lanes;
    *a = *a ^ difference;
    *b = *b ^ difference;
}
