//! The rule kernel: checks many boards at once, straight from their text.
//!
//! The boards are transposed so that a vector holds one cell of each. A table turns digits 1 to 8
//! into one bit of a byte, and a unit repeats none of them exactly when the sum of its bits equals
//! their OR. Three departures make that fit in bytes:
//!
//! - The sum saturates, which hides a repeat only in a unit that holds all of 1 to 8 and one of them
//!   again. A second byte therefore tallies those digits, and objects to nine of them.
//! - The same byte tallies nines, and objects to two.
//! - A solution has no blanks, so it needs less: if the XOR of a unit's bits is 255, each of 1 to 8
//!   occurs an odd number of times, which in nine cells means once, and the last cell is a nine.
//!
//! The kernel only says whether. [`Grid`](super::grid::Grid) says where and why.

use crate::simd::{Bytes, Kernel, Task, prefetch, transpose_bytes, unroll};

/// The number of boards in one call.
pub(crate) const GROUP: usize = 64;

/// Where up to [`GROUP`] boards start in a text. Unused places may hold any offset that is in bounds.
pub(crate) type Offsets = [u32; GROUP];

/// One bit per board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Suspects {
    /// Every board with a character that is not a cell (a digit, or `.` in a puzzle), and perhaps
    /// some that are only faulty.
    pub(crate) garbled: u64,
    /// Of the others, exactly those that break a rule or whose solution is wrong.
    pub(crate) faulty: u64,
}

/// A call of the kernel.
pub(crate) struct Boards<'a> {
    pub(crate) text: &'a [u8],
    pub(crate) puzzles: &'a Offsets,
    pub(crate) solutions: Option<&'a Offsets>,
    pub(crate) count: usize,
    /// Text that a later call will need. It is fetched a little at a time, so that memory works
    /// while the kernel does.
    pub(crate) ahead: std::ops::Range<usize>,
}

impl Boards<'_> {
    /// # Panics
    /// If an offset leaves fewer than 81 bytes of text.
    #[inline]
    pub(crate) fn check(self, kernel: Kernel) -> Suspects {
        if self.count == 0 {
            return Suspects::default();
        }
        let used = u64::MAX >> (GROUP - self.count);
        let found = kernel.run(self);
        Suspects { garbled: found.garbled & used, faulty: found.faulty & used & !found.garbled }
    }
}

impl Task for Boards<'_> {
    type Output = Suspects;

    #[inline(always)]
    fn vector<V: Bytes>(self) -> Suspects {
        let mut furthest = 0;
        for i in 0..GROUP {
            furthest = furthest.max(self.puzzles[i]).max(self.solutions.unwrap_or(self.puzzles)[i]);
        }
        assert!(furthest as usize + 81 <= self.text.len());

        let width = 2 * V::LANES;
        let steps = GROUP / width * if self.solutions.is_some() { 2 * STEPS } else { STEPS };
        let mut ahead = Ahead {
            next: self.text.as_ptr().wrapping_add(self.ahead.start),
            lines: self.ahead.len().div_ceil(64 * steps),
        };
        let mut suspects = Suspects::default();
        for first in (0..self.count).step_by(width) {
            let mut puzzle = std::mem::MaybeUninit::uninit();
            // SAFETY: the assertion above leaves 81 bytes at every offset.
            let puzzle =
                unsafe { load::<V>(self.text, &self.puzzles[first..][..width], &mut puzzle, &mut ahead) };
            let (mut garbled, mut faulty) = check_puzzles(puzzle, &mut ahead);
            if let Some(solutions) = self.solutions {
                let mut solution = std::mem::MaybeUninit::uninit();
                // SAFETY: as above.
                let solution =
                    unsafe { load::<V>(self.text, &solutions[first..][..width], &mut solution, &mut ahead) };
                let more = check_solutions(puzzle, solution, &mut ahead);
                (garbled, faulty) = (garbled | more.0, faulty | more.1);
            }
            suspects.garbled |= garbled.nonzero_bytes() << first;
            suspects.faulty |= faulty.nonzero_bytes() << first;
        }
        suspects
    }

    fn portable(self) -> Suspects {
        let mut suspects = Suspects::default();
        let board =
            |offsets: &Offsets, i: usize| self.text[offsets[i] as usize..].first_chunk().expect("81 bytes");
        for i in 0..self.count {
            let puzzle = board(self.puzzles, i);
            let (mut garbled, mut faulty) = check_one(puzzle);
            if let Some(solution) = self.solutions.map(|offsets| board(offsets, i)) {
                let (mut blank, mut differs) = (false, false);
                for cell in 0..81 {
                    blank |= solution[cell] <= b'0';
                    differs |= (puzzle[cell] > b'0') & (puzzle[cell] != solution[cell]);
                }
                let more = check_one(solution);
                (garbled, faulty) = (garbled | more.0 | blank, faulty | more.1 | differs);
            }
            suspects.garbled |= u64::from(garbled) << i;
            suspects.faulty |= u64::from(faulty) << i;
        }
        suspects
    }
}

/// The scalar kernel: whether one board is garbled, and whether it is faulty, without a branch.
///
/// Each digit has a four-bit counter, so a unit's sum shows its repeats and cannot overflow.
#[inline]
fn check_one(text: &[u8; 81]) -> (bool, bool) {
    const REPEATS: u64 = 0xe_eeee_eeee;
    const NOT_A_CELL: u64 = 1 << 36;
    const COUNTERS: [u64; 256] = {
        let mut counters = [NOT_A_CELL; 256];
        (counters[b'.' as usize], counters[b'0' as usize]) = (0, 0);
        let mut digit = 0;
        while digit < 9 {
            counters[b'1' as usize + digit] = 1 << (4 * digit);
            digit += 1;
        }
        counters
    };
    let (mut columns, mut units) = ([0; 9], 0);
    for band in 0..3 {
        let mut boxes = [0; 3];
        for row in 3 * band..3 * band + 3 {
            let mut line = 0;
            for stack in 0..3 {
                let mut segment = 0;
                for column in 3 * stack..3 * stack + 3 {
                    let counter = COUNTERS[usize::from(text[row * 9 + column])];
                    segment += counter;
                    columns[column] += counter;
                }
                line += segment;
                boxes[stack] += segment;
            }
            units |= line;
        }
        units |= boxes[0] | boxes[1] | boxes[2];
    }
    let units = columns.iter().fold(units, |units, column| units | column);
    (units >= NOT_A_CELL, units & REPEATS != 0)
}

/// How often loading and checking one vector of boards calls [`Ahead::step`].
const STEPS: usize = 5 + 9;

struct Ahead {
    next: *const u8,
    lines: usize,
}

impl Ahead {
    #[inline(always)]
    fn step(&mut self) {
        for _ in 0..self.lines {
            prefetch(self.next);
            self.next = self.next.wrapping_add(64);
        }
    }
}

/// Transposes one vector of boards into `cells`, as characters less `.`: blanks are 0 and 2, and
/// digits 3 to 11.
///
/// # Safety
/// `text` must have 81 bytes at each offset.
#[inline(always)]
unsafe fn load<'a, V: Bytes>(
    text: &[u8],
    offsets: &[u32],
    cells: &'a mut std::mem::MaybeUninit<[V; 81]>,
    ahead: &mut Ahead,
) -> &'a [V; 81] {
    #[inline(always)]
    unsafe fn sixteen<V: Bytes>(text: &[u8], offsets: &[u32], first: usize) -> [V; 16] {
        let mut rows = [V::splat(0); 16];
        unroll!(i in 0..16 {
            // SAFETY: `first` is at most 65, so the sixteen bytes lie within the board.
            rows[i] = unsafe { V::gather(text.as_ptr().add(first), &offsets[i..], 16) };
        });
        transpose_bytes(rows)
    }
    let (out, dot) = (cells.as_mut_ptr().cast::<V>(), V::splat_byte(b'.'));
    // SAFETY: the caller vouches for the reads, and the writes fill cells 0 to 80.
    unsafe {
        for first in (0..80).step_by(16) {
            let columns = sixteen::<V>(text, offsets, first);
            unroll!(i in 0..16 {
                out.add(first + i).write(columns[i].wrapping_sub_bytes(dot));
            });
            ahead.step();
        }
        out.add(80).write(sixteen::<V>(text, offsets, 65)[15].wrapping_sub_bytes(dot));
        cells.assume_init_ref()
    }
}

const ZERO: u8 = b'0' - b'.';
const NINE: u8 = b'9' - b'.';
const BITS: [u8; 16] = [0, 0, 0, 1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0];
/// Digits 1 to 8 count in bits 0 to 4, nines from bit 5, and `/`, which lies among the cells, is 128.
const TALLIES: [u8; 16] = [0, 128, 0, 1, 1, 1, 1, 1, 1, 1, 1, 32, 0, 0, 0, 0];

/// What some cells of one unit hold.
#[derive(Clone, Copy)]
struct Held<V> {
    any: V,
    sum: V,
    tally: V,
}

impl<V: Bytes> Held<V> {
    #[inline(always)]
    fn of(cell: V) -> Self {
        let bit = V::table(BITS).look_up(cell);
        Self { any: bit, sum: bit, tally: V::table(TALLIES).look_up(cell) }
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self {
            any: self.any | other.any,
            sum: self.sum.saturating_add_bytes(other.sum),
            tally: self.tally.saturating_add_bytes(other.tally),
        }
    }

    /// Notes the faults of a whole unit. Adding 7 carries a ninth low digit into bit 4.
    #[inline(always)]
    fn judge(self, repeats: &mut V, tallies: &mut V) {
        *repeats = *repeats | (self.any ^ self.sum);
        *tallies = *tallies | self.tally.saturating_add_bytes(V::splat_byte(7));
    }
}

/// Bytes that are nonzero for the garbled boards, and for the faulty ones.
#[inline(always)]
fn check_puzzles<V: Bytes>(cells: &[V; 81], ahead: &mut Ahead) -> (V, V) {
    let zero = V::splat(0);
    let none = Held { any: zero, sum: zero, tally: zero };
    let (mut highest, mut repeats, mut tallies) = (zero, zero, zero);
    let mut columns = [none; 9];
    for band in 0..3 {
        let mut rows = [none; 3];
        unroll!(stack in 0..3 {
            let mut square = none;
            unroll!(r in 0..3 {
                let cells = &cells[band * 27 + r * 9 + stack * 3..][..3];
                highest = highest.max_bytes(cells[0].max_bytes(cells[1]).max_bytes(cells[2]));
                let held = [Held::of(cells[0]), Held::of(cells[1]), Held::of(cells[2])];
                unroll!(c in 0..3 {
                    columns[stack * 3 + c] = columns[stack * 3 + c].and(held[c]);
                });
                let segment = held[0].and(held[1]).and(held[2]);
                (rows[r], square) = (rows[r].and(segment), square.and(segment));
            });
            square.judge(&mut repeats, &mut tallies);
            ahead.step();
        });
        unroll!(r in 0..3 {
            rows[r].judge(&mut repeats, &mut tallies);
        });
    }
    unroll!(c in 0..9 {
        columns[c].judge(&mut repeats, &mut tallies);
    });
    let garbled = highest.saturating_sub_bytes(V::splat_byte(NINE)) | (tallies & V::splat_byte(128));
    (garbled, repeats | (tallies & V::splat_byte(16 | 64)))
}

/// As [`check_puzzles`], for the solutions.
#[inline(always)]
fn check_solutions<V: Bytes>(puzzle: &[V; 81], solution: &[V; 81], ahead: &mut Ahead) -> (V, V) {
    let (zero, full) = (V::splat(0), V::splat_byte(255));
    let (mut lowest, mut highest, mut complete, mut differs) = (full, zero, full, zero);
    let mut columns = [zero; 9];
    for band in 0..3 {
        let mut boxes = [zero; 3];
        for row in 3 * band..3 * band + 3 {
            let mut line = zero;
            unroll!(stack in 0..3 {
                let mut segment = zero;
                unroll!(c in 0..3 {
                    let column = 3 * stack + c;
                    let (clue, digit) = (puzzle[row * 9 + column], solution[row * 9 + column]);
                    (lowest, highest) = (lowest.min_bytes(digit), highest.max_bytes(digit));
                    differs =
                        differs | clue.saturating_sub_bytes(V::splat_byte(ZERO)).min_bytes(clue ^ digit);
                    let bit = V::table(BITS).look_up(digit);
                    (segment, columns[column]) = (segment ^ bit, columns[column] ^ bit);
                });
                (line, boxes[stack]) = (line ^ segment, boxes[stack] ^ segment);
            });
            complete = complete & line;
            ahead.step();
        }
        complete = complete & boxes[0] & boxes[1] & boxes[2];
    }
    unroll!(c in 0..9 {
        complete = complete & columns[c];
    });
    let outside = highest.saturating_sub_bytes(V::splat_byte(NINE))
        | V::splat_byte(ZERO + 1).saturating_sub_bytes(lowest);
    (outside, differs | (complete ^ full))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sudoku::grid::Grid;
    use crate::sudoku::testing::{GOOD, SOLVED, keep_clues, solution};

    type Case = ([u8; 81], Option<[u8; 81]>);

    fn read(text: &[u8; 81]) -> Option<Grid> {
        text.iter().all(|c| matches!(c, b'.' | b'0'..=b'9')).then(|| Grid::from_checked(text))
    }

    /// Runs the cases through every kernel, in groups of every size.
    fn agree(cases: &[Case]) {
        let (mut rest, mut size) = (cases, 0);
        while !rest.is_empty() {
            size = size % GROUP + 1;
            let (group, later) = rest.split_at(size.min(rest.len()));
            rest = later;
            let text: Vec<u8> = group.iter().flat_map(|(p, s)| [*p, s.unwrap_or(*p)]).flatten().collect();
            let puzzles: Offsets = std::array::from_fn(|i| (i % group.len() * 162) as u32);
            let solutions = group[0].1.map(|_| puzzles.map(|offset| offset + 81));
            for kernel in Kernel::available() {
                let (solutions, count) = (solutions.as_ref(), group.len());
                let found =
                    Boards { text: &text, puzzles: &puzzles, solutions, count, ahead: 0..0 }.check(kernel);
                for (i, (puzzle, solution)) in group.iter().enumerate() {
                    let readable = read(puzzle).is_some() && solution.is_none_or(|s| read(&s).is_some());
                    let solved = |p: &Grid| solution.is_none_or(|s| read(&s).is_some_and(|s| s.solves(p)));
                    let sound = read(puzzle).is_some_and(|p| p.is_valid() && solved(&p));
                    let (garbled, faulty) = (found.garbled >> i & 1 == 1, found.faulty >> i & 1 == 1);
                    assert_eq!(!garbled && !faulty, sound, "{kernel}: {puzzle:?} {solution:?}");
                    assert!(readable || garbled, "{kernel}: {puzzle:?} {solution:?}");
                }
            }
        }
    }

    fn with_every_byte(text: &str) -> impl Iterator<Item = [u8; 81]> {
        (0..81).flat_map(|cell| (0..=255).map(move |byte| (cell, byte))).map(|(cell, byte)| {
            let mut text: [u8; 81] = text.as_bytes().try_into().unwrap();
            text[cell] = byte;
            text
        })
    }

    #[test]
    fn every_byte_in_every_cell() {
        for text in [GOOD, SOLVED, &".".repeat(81)] {
            agree(&with_every_byte(text).map(|puzzle| (puzzle, None)).collect::<Vec<_>>());
        }
        let (good, solved) = (GOOD.as_bytes().try_into().unwrap(), SOLVED.as_bytes().try_into().unwrap());
        agree(&with_every_byte(GOOD).map(|puzzle| (puzzle, Some(solved))).collect::<Vec<_>>());
        agree(&with_every_byte(SOLVED).map(|solution| (good, Some(solution))).collect::<Vec<_>>());
    }

    #[test]
    fn every_pair_of_cells_with_every_digit() {
        let mut cases = Vec::new();
        for (a, b) in (0..81).flat_map(|a| (0..a).map(move |b| (a, b))) {
            for digit in b'1'..=b'9' {
                let mut text = [b'0'; 81];
                (text[a], text[b]) = (digit, digit);
                cases.push((text, None));
            }
        }
        agree(&cases);
    }

    #[test]
    fn every_multiset_of_digits_in_a_unit() {
        fn fill(text: &mut [u8; 81], cell: usize, least: u8, cases: &mut Vec<Case>) {
            if cell == 9 {
                return cases.push((*text, None));
            }
            for digit in least..=b'9' {
                text[cell] = digit;
                fill(text, cell + 1, digit, cases);
            }
        }
        let mut cases = Vec::new();
        fill(&mut [b'.'; 81], 0, b'0', &mut cases);
        agree(&cases);
    }

    #[test]
    fn solutions_with_two_cells_swapped() {
        let mut rng = fastrand::Rng::with_seed(1);
        let case = |_| {
            let mut full = solution(&mut rng);
            let puzzle = keep_clues(&full, rng.usize(..20), &mut rng);
            full.0.swap(rng.usize(..81), rng.usize(..81));
            (puzzle.to_text(b'.'), Some(full.to_text(b'.')))
        };
        agree(&(0..3000).map(case).collect::<Vec<_>>());
    }
}
