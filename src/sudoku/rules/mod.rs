//! The rule kernel: checks many boards at once, straight from their text.
//!
//! The boards are transposed so that a vector holds one cell of each. A table turns digits 1 to 8
//! into one bit of a byte, and three cells repeat a digit where two of them share a bit.
//! Rows, columns and boxes are each three segments of three cells, so that one test serves throughout.
//!
//! - A byte has no bit left for the nines. A second table gives the character that each low nibble
//!   should belong to, and its difference from the cell is 1 for a nine, 16 or more for what is no
//!   cell, and otherwise 0. Summing those over a unit finds both faults.
//! - A solution has no blanks, so it needs less: if the XOR of a unit's bits is 255, each of 1 to 8
//!   occurs an odd number of times, which in nine cells means once, and the last cell is a nine.
//! - A puzzle that agrees with a sound solution keeps the rules, and is not checked again.
//!
//! The kernel only says whether. [`Grid`](super::grid::Grid) says where and why.

use std::hint::black_box;
use std::mem::MaybeUninit;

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

/// Where the boards of one call are.
#[derive(Clone, Copy)]
pub(crate) enum Places<'a> {
    /// A whole group of bare lines. A board that no LF follows is garbled. Fixed addresses and the
    /// line end's free ride through the transposition make this the fastest.
    Lines,
    Puzzles(&'a Offsets),
    /// Puzzles and their solutions.
    Pairs(&'a Offsets, &'a Offsets),
}

/// The offsets of [`Places::Lines`].
pub(crate) const LINES: Offsets = {
    let (mut offsets, mut i) = ([0; GROUP], 0);
    while i < GROUP {
        offsets[i] = 82 * i as u32;
        i += 1;
    }
    offsets
};

/// A call of the kernel.
pub(crate) struct Boards<'a> {
    pub(crate) text: &'a [u8],
    pub(crate) places: Places<'a>,
    pub(crate) count: usize,
    /// Text that a later call will need. It is fetched a little at a time, so that memory works
    /// while the kernel does.
    pub(crate) ahead: std::ops::Range<usize>,
}

impl Boards<'_> {
    /// # Panics
    /// If a place lies beyond the text.
    #[inline]
    pub(crate) fn check(self, kernel: Kernel) -> Suspects {
        if self.count == 0 {
            return Suspects::default();
        }
        let used = u64::MAX >> (GROUP - self.count);
        let mut found = kernel.run(&self);
        // A clue that disagrees with its solution may be no cell at all.
        if let (Places::Pairs(puzzles, _), 1..) = (self.places, found.faulty & used & !found.garbled) {
            found.garbled |=
                kernel.run(&Boards { places: Places::Puzzles(puzzles), ahead: 0..0, ..self }).garbled;
        }
        Suspects { garbled: found.garbled & used, faulty: found.faulty & used & !found.garbled }
    }
}

impl Task for &Boards<'_> {
    type Output = Suspects;

    #[inline(always)]
    fn vector<V: Bytes>(self) -> Suspects {
        let end = match self.places {
            Places::Lines => 82 * GROUP,
            Places::Puzzles(puzzles) => end_of(puzzles),
            Places::Pairs(puzzles, solutions) => end_of(puzzles).max(end_of(solutions)),
        };
        assert!(end <= self.text.len());

        let (text, width) = (self.text.as_ptr(), 2 * V::LANES);
        let mut ahead = Ahead(text.wrapping_add(self.ahead.start), text.wrapping_add(self.ahead.end));
        let mut suspects = Suspects::default();
        for first in (0..self.count).step_by(width) {
            let (mut clues, mut digits) = (MaybeUninit::uninit(), MaybeUninit::uninit());
            // SAFETY: the assertion above keeps every board, and every line's end, within the text.
            let (clues, unended): (&[V], V) = unsafe {
                match self.places {
                    Places::Lines => {
                        let line =
                            load::<V, 82>(text.add(82 * first), &LINES[..width], &mut clues, &mut ahead);
                        (line, line[81] ^ V::splat_byte(b'\n'))
                    }
                    Places::Puzzles(puzzles) | Places::Pairs(puzzles, _) => {
                        (load::<V, 81>(text, &puzzles[first..][..width], &mut clues, &mut ahead), V::splat(0))
                    }
                }
            };
            let (garbled, faulty) = if let Places::Pairs(_, solutions) = self.places {
                // SAFETY: as above.
                let digits =
                    unsafe { load::<V, 81>(text, &solutions[first..][..width], &mut digits, &mut ahead) };
                check_pairs(&clues[..81], digits, &mut ahead)
            } else {
                check_puzzles(&clues[..81], &mut ahead)
            };
            suspects.garbled |= (garbled | unended).nonzero_bytes() << first;
            suspects.faulty |= faulty.nonzero_bytes() << first;
        }
        while ahead.0 < ahead.1 {
            ahead.step::<V>();
        }
        suspects
    }

    fn portable(self) -> Suspects {
        let mut suspects = Suspects::default();
        let board =
            |offsets: &Offsets, i: usize| self.text[offsets[i] as usize..].first_chunk().expect("81 bytes");
        for i in 0..self.count {
            let (garbled, faulty) = match self.places {
                Places::Lines if self.text[82 * i + 81] != b'\n' => (true, false),
                Places::Lines => check_one(board(&LINES, i)),
                Places::Puzzles(puzzles) => check_one(board(puzzles, i)),
                Places::Pairs(puzzles, solutions) => check_one_pair(board(puzzles, i), board(solutions, i)),
            };
            suspects.garbled |= u64::from(garbled) << i;
            suspects.faulty |= u64::from(faulty) << i;
        }
        suspects
    }
}

#[inline(always)]
fn end_of(offsets: &Offsets) -> usize {
    let mut furthest = 0;
    for i in 0..GROUP {
        furthest = furthest.max(offsets[i]);
    }
    furthest as usize + 81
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

/// As [`check_one`], for a puzzle and its solution. A garbled puzzle counts as faulty.
#[inline]
fn check_one_pair(puzzle: &[u8; 81], solution: &[u8; 81]) -> (bool, bool) {
    let (mut blank, mut differs) = (false, false);
    for cell in 0..81 {
        blank |= solution[cell] <= b'0';
        differs |= (puzzle[cell] != b'0') & (puzzle[cell] != b'.') & (puzzle[cell] != solution[cell]);
    }
    let (garbled, faulty) = check_one(solution);
    (garbled | blank, faulty | differs)
}

/// The next byte to prefetch, and where to stop.
struct Ahead(*const u8, *const u8);

impl Ahead {
    /// Fetches eight bytes for each board of a vector.
    #[inline(always)]
    fn step<V: Bytes>(&mut self) {
        if self.0 < self.1 {
            for line in 0..V::LANES / 4 {
                prefetch(self.0.wrapping_add(64 * line));
            }
            self.0 = self.0.wrapping_add(16 * V::LANES);
        }
    }
}

/// Transposes the first `N` bytes of a vector of boards into `cells`. `N` is 81 or 82.
///
/// # Safety
/// There must be `N` bytes at `text` plus each offset.
#[inline(always)]
unsafe fn load<'a, V: Bytes, const N: usize>(
    text: *const u8,
    offsets: &[u32],
    cells: &'a mut MaybeUninit<[V; 82]>,
    ahead: &mut Ahead,
) -> &'a [V] {
    let out = cells.as_mut_ptr().cast::<V>();
    // SAFETY: each read ends within the `N` bytes, and the writes fill the first `N` cells.
    unsafe {
        // Hiding each address keeps the compiler from working out all of them first, in memory.
        for first in [0, 32] {
            let halves = V::gather_wide(black_box(text.add(first)), offsets);
            unroll!(half [0 1] {
                let columns = transpose_bytes(halves[half]);
                unroll!(i in 0..16 { out.add(first + 16 * half + i).write(columns[i]) });
                ahead.step::<V>();
            });
        }
        let halves = V::gather_wide(black_box(text.add(N - 32)), offsets);
        unroll!(half [0 1] {
            let (columns, first) = (transpose_bytes(halves[half]), N - 32 + 16 * half);
            unroll!(i in 0..16 {
                if first + i >= 64 {
                    out.add(first + i).write(columns[i]);
                }
            });
        });
        ahead.step::<V>();
        std::slice::from_raw_parts(black_box(out), N)
    }
}

// These tables are indexed by a character's low nibble, which is 14 for `.`.
const BITS: [u8; 16] = [0, 1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0];
const CELLS: [u8; 16] = *b"0123456788\xff\xff\xff\xff.\xff";
const BLANKS: [u8; 16] = *b"0\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff.\xff";

/// What some cells of one unit hold.
#[derive(Clone, Copy)]
struct Held<V> {
    /// The digits from 1 to 8.
    bits: V,
    /// The number of nines, or 16 and more if one is no cell.
    nines: V,
}

impl<V: Bytes> Held<V> {
    #[inline(always)]
    fn of(cell: V) -> Self {
        Self { bits: V::table(BITS).look_up(cell), nines: V::table(CELLS).look_up(cell) ^ cell }
    }

    /// Adds the digits that two of the three hold to `repeats`.
    #[inline(always)]
    fn join(a: Self, b: Self, c: Self, repeats: &mut V) -> Self {
        *repeats = (*repeats | a.bits.majority(b.bits, c.bits)).settled();
        Self {
            bits: a.bits | b.bits | c.bits,
            nines: a.nines.saturating_add_bytes(b.nines).saturating_add_bytes(c.nines),
        }
    }
}

/// Bytes that are nonzero for the garbled boards, and for the faulty ones.
#[inline(always)]
fn check_puzzles<V: Bytes>(cells: &[V], ahead: &mut Ahead) -> (V, V) {
    let zero = V::splat(0);
    let none = Held { bits: zero, nines: zero };
    let (mut repeats, mut nines, mut segments) = (zero, zero, [[none; 9]; 3]);
    unroll!(stack in 0..3 {
        let mut columns = [none; 3];
        unroll!(band in 0..3 {
            let mut down = [none; 3];
            unroll!(r in 0..3 {
                let cells = &cells[27 * band + 9 * r + 3 * stack..][..3];
                let held = [Held::of(cells[0]), Held::of(cells[1]), Held::of(cells[2])];
                segments[stack][3 * band + r] = Held::join(held[0], held[1], held[2], &mut repeats);
                // A repeat within a column's segment is one within the box, so ORs lose nothing here.
                unroll!(c in 0..3 {
                    down[c] = Held { bits: down[c].bits | held[c].bits, nines: down[c].nines | held[c].nines };
                });
            });
            unroll!(c in 0..3 {
                repeats = repeats | (columns[c].bits & down[c].bits);
                columns[c].bits = (columns[c].bits | down[c].bits).settled();
                columns[c].nines = columns[c].nines.saturating_add_bytes(down[c].nines).settled();
            });
            let square = &segments[stack][3 * band..];
            nines = (nines | Held::join(square[0], square[1], square[2], &mut repeats).nines).settled();
            ahead.step::<V>();
        });
        nines = nines | columns[0].nines | columns[1].nines | columns[2].nines;
    });
    unroll!(r in 0..9 {
        nines = nines | Held::join(segments[0][r], segments[1][r], segments[2][r], &mut repeats).nines;
    });
    (nines & V::splat_byte(0xf0), repeats | (nines & V::splat_byte(0x0e)))
}

/// As [`check_puzzles`], for puzzles with solutions. A garbled puzzle counts as faulty.
#[inline(always)]
fn check_pairs<V: Bytes>(clues: &[V], digits: &[V], ahead: &mut Ahead) -> (V, V) {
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
                    let (clue, digit) = (clues[9 * row + column], digits[9 * row + column]);
                    (lowest, highest) = (lowest.min_bytes(digit), highest.max_bytes(digit));
                    differs = differs | (V::table(BLANKS).look_up(clue) ^ clue).min_bytes(clue ^ digit);
                    let bit = V::table(BITS).look_up(digit);
                    (segment, columns[column]) = (segment ^ bit, columns[column] ^ bit);
                });
                (line, boxes[stack]) = (line ^ segment, boxes[stack] ^ segment);
                (lowest, highest, differs) = (lowest.settled(), highest.settled(), differs.settled());
            });
            complete = complete & line;
            ahead.step::<V>();
            ahead.step::<V>();
        }
        complete = complete & boxes[0] & boxes[1] & boxes[2];
    }
    unroll!(c in 0..9 {
        complete = complete & columns[c];
    });
    let outside =
        highest.saturating_sub_bytes(V::splat_byte(b'9')) | V::splat_byte(b'1').saturating_sub_bytes(lowest);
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
            let grids =
                group.iter().flat_map(|(puzzle, solution)| [Some(puzzle), solution.as_ref()]).flatten();
            let mut text: Vec<u8> = grids.flat_map(|grid| grid.iter().chain(b"\n")).copied().collect();
            text.resize(164 * GROUP, 0);
            let (firsts, seconds) = (LINES.map(|offset| 2 * offset), LINES.map(|offset| 2 * offset + 82));
            let all_places = match group[0].1 {
                Some(_) => vec![Places::Pairs(&firsts, &seconds)],
                None => vec![Places::Lines, Places::Puzzles(&LINES)],
            };
            for (kernel, &places) in Kernel::available().flat_map(|k| all_places.iter().map(move |p| (k, p)))
            {
                let found = Boards { text: &text, places, count: group.len(), ahead: 0..0 }.check(kernel);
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
    fn a_line_without_its_end_is_garbled() {
        for (line, kernel) in
            (0..GROUP).flat_map(|line| Kernel::available().map(move |kernel| (line, kernel)))
        {
            let mut text = format!("{GOOD}\n").repeat(GROUP).into_bytes();
            text[82 * line + 81] = b"0\r"[line % 2];
            let found =
                Boards { text: &text, places: Places::Lines, count: GROUP, ahead: 0..0 }.check(kernel);
            assert_eq!(found, Suspects { garbled: 1 << line, faulty: 0 }, "{kernel}");
        }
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
