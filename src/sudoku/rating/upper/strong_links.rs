//! Three or four strong links on one digit.
//!
//! A strong link splits a digit's places in a unit into two ends, one of which has the digit. If each
//! link's last end sees the next one's first, the digit is at one end of the whole row of links.

use super::candidates::Candidates;
use super::hints::Hints;
use crate::simd::ones;
use crate::sudoku::grid::units_of;
use crate::sudoku::rating::bitboards::{CELL_UNITS, CellSet, each};
use crate::sudoku::rating::scale::{Rung, Technique};

/// Kinds of link, as bits. The first three are in the order of the units.
const IN_ROW: u8 = 1;
const IN_COLUMN: u8 = 2;
const IN_BOX: u8 = 4;
const GROUPED: u8 = 8;

/// Some of one digit's places, by their order. A proper puzzle has at most 64 empty cells.
type Places = u64;

/// A set of links has a bit for each. No digit of a stuck puzzle has nearly so many.
const MOST_LINKS: usize = 64;

/// The places of each digit when it last had no such hint: for three links, and for four.
#[derive(Clone, Copy, Default)]
pub(super) struct Barren([[CellSet; 2]; 9]);

#[inline(always)]
pub(super) fn find(board: &Candidates, length: usize, barren: &mut Barren, hints: &mut Hints) {
    for (digit, (&places, barren)) in board.places.iter().zip(&mut barren.0).enumerate() {
        if barren[length - 3] == places || places.count_ones() as usize <= 2 * length {
            continue;
        }
        let mut links = DigitLinks::of(places, digit);
        let starts = links.promising_starts();
        let mut is_productive = false;
        for first in ones(starts[length - 3]) {
            is_productive |= links.extend(&mut [first; 4][..length], 0, 0, hints);
        }
        if !is_productive {
            barren[length - 3] = places;
        }
        if starts[1] == 0 {
            barren[1] = places;
        }
    }
}

/// The links of one digit, in both directions. Each one's reverse is its neighbour.
struct DigitLinks {
    digit: usize,
    /// The cell of each place, and the other places that it sees.
    cells: [u8; 64],
    peers: [Places; 64],
    count: usize,
    first_ends: [Places; MOST_LINKS],
    /// The places that see all of the last end.
    seen: [Places; MOST_LINKS],
    kinds: [u8; MOST_LINKS],
    /// The links that can follow each.
    next: [u64; MOST_LINKS],
}

impl DigitLinks {
    #[inline(always)]
    fn of(places: CellSet, digit: usize) -> Self {
        let mut links = Self {
            digit,
            cells: [0; _],
            peers: [0; _],
            count: 0,
            first_ends: [0; _],
            seen: [0; _],
            kinds: [0; _],
            next: [0; _],
        };
        let mut in_unit: [Places; 27] = [0; _];
        for (place, cell) in (0..64).zip(each(places)) {
            links.cells[place] = cell as u8;
            for unit in units_of(cell) {
                in_unit[unit] |= 1 << place;
            }
        }
        for (place, cell) in (0..64).zip(each(places)) {
            let [row, column, square] = units_of(cell).map(|unit| in_unit[unit]);
            links.peers[place] = (row | column | square) & !(1 << place);
        }
        let (mut pairs, mut larger) = (0_u32, 0_u32);
        for (unit, own) in in_unit.iter().enumerate() {
            pairs |= u32::from(own.count_ones() == 2) << unit;
            larger |= u32::from(own.count_ones() > 2) << unit;
        }
        for unit in ones(pairs) {
            let own = in_unit[unit];
            links.add(own, own & own.wrapping_neg(), 1 << (unit / 9));
        }
        for unit in ones(larger) {
            links.add_grouped(unit, &in_unit);
        }
        for one in 0..links.count {
            let mut next = 0;
            for (other, &first_end) in links.first_ends[..links.count].iter().enumerate() {
                next |= u64::from(first_end & !links.seen[one] == 0) << other;
            }
            links.next[one] = next;
        }
        links
    }

    /// Adds the link between one `end` and the rest of `places`, unless nothing else sees one of its ends.
    #[inline(always)]
    fn add(&mut self, places: Places, end: Places, kind: u8) {
        let ends = [end, places & !end];
        let seen = ends.map(|end| ones(end).fold(!places, |seen, place| seen & self.peers[place]));
        if self.count < MOST_LINKS && seen[0] != 0 && seen[1] != 0 {
            self.first_ends[self.count..][..2].copy_from_slice(&ends);
            self.seen[self.count..][..2].copy_from_slice(&[seen[1], seen[0]]);
            self.kinds[self.count..][..2].fill(kind);
            self.count += 2;
        }
    }

    /// Adds a link for each way in which two other units cover the places of a unit.
    #[inline(always)]
    fn add_grouped(&mut self, unit: usize, in_unit: &[Places; 27]) {
        const LINES: u32 = (1 << 18) - 1;
        let places = in_unit[unit];
        let crossing = if unit < 18 { !LINES } else { LINES };
        let cells = self.cells;
        let crossing_first = |places: Places| {
            let cell = cells[places.trailing_zeros() as usize];
            ones(CELL_UNITS[usize::from(cell)] & crossing)
        };
        for rest in crossing_first(places).map(|one| places & !in_unit[one]) {
            if rest == 0 {
                continue;
            }
            for other in crossing_first(rest).filter(|&other| rest & !in_unit[other] == 0) {
                self.add(places, rest, GROUPED);
                // The cell where a row and a column cross can go with either.
                let wider = places & in_unit[other];
                if wider != rest && wider != places {
                    self.add(places, wider, GROUPED);
                }
            }
        }
    }

    /// The links that may start a productive row of three, and of four. This lets links overlap.
    #[inline(always)]
    fn promising_starts(&self) -> [u64; 2] {
        let mut starts = [0; 2];
        // What is seen from the ends of the rows that start with each link.
        let mut seen = self.seen;
        for length in 2..=4 {
            let shorter = seen;
            for link in 0..self.count {
                seen[link] = ones(self.next[link]).fold(0, |seen, next| seen | shorter[next]);
                if length > 2 {
                    starts[length - 3] |= u64::from(seen[link] & self.seen[link ^ 1] != 0) << link;
                }
            }
        }
        starts
    }

    /// Goes on from the link at `depth` in `path`, whose earlier links have the places `used`. Says
    /// whether it found a hint.
    fn extend(
        &mut self,
        path: &mut [usize],
        depth: usize,
        used: Places,
        hints: &mut Hints,
    ) -> bool {
        let link = path[depth];
        let own = self.first_ends[link] | self.first_ends[link ^ 1];
        if own & used != 0 {
            return false;
        }
        if depth + 1 < path.len() {
            let mut is_productive = false;
            for next in ones(self.next[link]) {
                path[depth + 1] = next;
                is_productive |= self.extend(path, depth + 1, used | own, hints);
            }
            return is_productive;
        }
        let doomed = self.seen[link] & self.seen[path[0] ^ 1] & !used;
        hints.start_hint();
        for place in ones(doomed) {
            hints.remove(self.rung_of(path), self.cells[place].into(), self.digit);
        }
        doomed != 0
    }

    fn rung_of(&self, path: &[usize]) -> Rung {
        let technique = match path.len() {
            3 => Technique::ThreeStrongLinks,
            _ => Technique::FourStrongLinks,
        };
        let kinds = path.iter().fold(0, |kinds, &link| kinds | self.kinds[link]);
        Rung::from(technique).plus(match kinds {
            IN_ROW | IN_COLUMN | IN_BOX => 0,
            GROUPED.. => 3,
            _ => kinds.count_ones() as usize - 1,
        })
    }
}
