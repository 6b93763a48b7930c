//! The rule kernel: checks many boards at once, straight from their text.
//!
//! The kernel only says whether. [`Grid`](super::grid::Grid) says where and why.

mod scalar;
mod vector;

use std::mem::MaybeUninit;

use scalar::{check_one, check_one_pair};
use vector::{Ahead, check_pairs, check_puzzles, load};

use crate::simd::{Block, Bytes, Kernel, Task, offsets};

/// The number of boards in one call.
pub(crate) const GROUP: usize = 64;

/// Where up to [`GROUP`] boards start in a text. Unused places may hold any offset that is in bounds.
pub(crate) type Offsets = [u32; GROUP];

/// One bit per board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Suspects {
    /// Every board that breaks the frame or has a character that is not a cell (a digit, or `.` in a
    /// puzzle), and perhaps some that are only faulty.
    pub(crate) garbled: u64,
    /// Of the others, exactly those that break a rule or whose solution is wrong.
    pub(crate) faulty: u64,
    /// Of the valid puzzles without solutions, those that have no blank.
    pub(crate) full: u64,
    /// How many whole groups with no bit in any of these came before these boards.
    pub(crate) passed: usize,
}

/// Where the boards of one call are.
#[derive(Clone, Copy)]
pub(crate) enum Places<'a> {
    /// A whole group of bare lines. A board that no LF follows is garbled. Fixed addresses and the
    /// line end's free ride through the transposition make this the fastest.
    Lines,
    Puzzles(&'a Offsets),
    /// A whole group of puzzles end to end, with a number for each cell. The table has the
    /// character for each number, and its last one is for all higher numbers too.
    Numbers(&'a Block),
    /// Puzzles and their solutions.
    Pairs(&'a Offsets, &'a Offsets),
}

impl Places<'_> {
    #[inline(always)]
    fn puzzles(&self) -> &Offsets {
        match self {
            Self::Lines => &LINES,
            Self::Numbers(_) => &NUMBERS,
            Self::Puzzles(puzzles) | Self::Pairs(puzzles, _) => puzzles,
        }
    }
}

/// The offsets of [`Places::Lines`].
pub(crate) const LINES: Offsets = offsets(82);
/// And those of [`Places::Numbers`].
const NUMBERS: Offsets = offsets(81);

/// Rows of one length that are alike but for their cells, so that every group has the same places.
#[derive(Clone, Copy, Default)]
pub(crate) struct Frame<'a> {
    pub(crate) length: usize,
    /// The bytes that a row must have, and where.
    pub(crate) bytes: &'a [(usize, u8)],
    /// How many groups without a suspect the kernel may pass over.
    pub(crate) passes: usize,
}

impl Frame<'_> {
    /// The rows of the group at the start of `text` that lack one of the bytes.
    #[inline(always)]
    fn misfits(&self, text: &[u8]) -> u64 {
        let mut misfits = 0;
        for &(at, byte) in self.bytes {
            let text = &text[..GROUP * self.length];
            assert!(at < self.length);
            // SAFETY: `row` is less than `GROUP`, and `at` than the length of a row.
            let error = |row: usize| unsafe { text.get_unchecked(row * self.length + at) } ^ byte;
            if (0..GROUP).fold(0, |any, row| any | error(row)) != 0 {
                misfits |= (0..GROUP)
                    .map(|row| u64::from(error(row) != 0) << row)
                    .sum::<u64>();
            }
        }
        misfits
    }
}

/// A call of the kernel.
pub(crate) struct Boards<'a> {
    pub(crate) text: &'a [u8],
    pub(crate) places: Places<'a>,
    pub(crate) frame: Frame<'a>,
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
        if let (Places::Pairs(puzzles, _), 1..) =
            (self.places, found.faulty & used & !found.garbled)
        {
            let (text, places) = (self.group(found.passed), Places::Puzzles(puzzles));
            found.garbled |= kernel
                .run(&Boards {
                    text,
                    places,
                    frame: Frame::default(),
                    ahead: 0..0,
                    ..self
                })
                .garbled;
        }
        Suspects {
            garbled: found.garbled & used,
            faulty: found.faulty & used & !found.garbled,
            full: found.full & used & !found.garbled & !found.faulty,
            ..found
        }
    }

    /// The text after `passed` groups.
    #[inline(always)]
    fn group(&self, passed: usize) -> &[u8] {
        &self.text[passed * GROUP * self.frame.length..]
    }

    /// Checks the cells of one group.
    ///
    /// # Safety
    /// Every board, and every line's end, must be readable from `text`.
    #[inline(always)]
    unsafe fn check_group<V: Bytes>(&self, text: *const u8, mut ahead: Ahead) -> Suspects {
        let width = 2 * V::LANES;
        let mut suspects = Suspects::default();
        for first in (0..self.count).step_by(width) {
            let (mut clues, mut digits) = (MaybeUninit::uninit(), MaybeUninit::uninit());
            // SAFETY: the caller vouches for the addresses.
            let (clues, unended): (&[V], V) = unsafe {
                match self.places {
                    Places::Lines => {
                        let line = load::<V, 82>(
                            text.add(82 * first),
                            &LINES[..width],
                            &mut clues,
                            &mut ahead,
                        );
                        let unended = line[81] ^ V::splat_byte(b'\n');
                        (line, unended)
                    }
                    places => {
                        let puzzles = &places.puzzles()[first..][..width];
                        let cells = load::<V, 81>(text, puzzles, &mut clues, &mut ahead);
                        if let Places::Numbers(characters) = places {
                            for cell in &mut *cells {
                                *cell = V::table(*characters)
                                    .look_up(cell.min_bytes(V::splat_byte(15)));
                            }
                        }
                        (cells, V::splat(0))
                    }
                }
            };
            let (garbled, faulty) = if let Places::Pairs(_, solutions) = self.places {
                // SAFETY: as above.
                let digits = unsafe {
                    load::<V, 81>(text, &solutions[first..][..width], &mut digits, &mut ahead)
                };
                check_pairs(&clues[..81], digits, &mut ahead)
            } else {
                let (garbled, faulty, lacking) = check_puzzles(&clues[..81], &mut ahead);
                suspects.full |= (!lacking.nonzero_bytes() & u64::MAX >> (64 - width)) << first;
                (garbled, faulty)
            };
            suspects.garbled |= (garbled | unended).nonzero_bytes() << first;
            suspects.faulty |= faulty.nonzero_bytes() << first;
        }
        while ahead.0 < ahead.1 {
            ahead.step::<V>();
        }
        suspects
    }
}

impl Task for &Boards<'_> {
    type Output = Suspects;

    #[inline(always)]
    fn run<V: Bytes>(self) -> Suspects {
        let end = match self.places {
            Places::Lines => 82 * GROUP,
            Places::Numbers(_) => 81 * GROUP,
            Places::Puzzles(puzzles) => end_of(puzzles),
            Places::Pairs(puzzles, solutions) => end_of(puzzles).max(end_of(solutions)),
        };
        let mut passed = 0;
        loop {
            let text = self.group(passed);
            assert!(end <= text.len());
            let start = text.as_ptr();
            let ahead = Ahead(
                start.wrapping_add(self.ahead.start),
                start.wrapping_add(self.ahead.end),
            );
            // SAFETY: see the assertion.
            let Suspects {
                garbled,
                faulty,
                full,
                ..
            } = unsafe { self.check_group::<V>(start, ahead) };
            let garbled = garbled | self.frame.misfits(text);
            if garbled | faulty | full != 0 || passed == self.frame.passes {
                return Suspects {
                    garbled,
                    faulty,
                    full,
                    passed,
                };
            }
            passed += 1;
        }
    }

    fn scalar(self) -> Suspects {
        let mut suspects = Suspects {
            garbled: self.frame.misfits(self.text),
            ..Suspects::default()
        };
        let board = |offsets: &Offsets, i: usize| {
            self.text[offsets[i] as usize..]
                .first_chunk()
                .expect("81 bytes")
        };
        for i in 0..self.count {
            let mut puzzle: [u8; 81] = *board(self.places.puzzles(), i);
            if let Places::Numbers(characters) = self.places {
                puzzle = puzzle.map(|number| characters[usize::from(number.min(15))]);
            }
            let (garbled, faulty) = match self.places {
                Places::Lines if self.text[82 * i + 81] != b'\n' => (true, false),
                Places::Pairs(_, solutions) => check_one_pair(&puzzle, board(solutions, i)),
                _ => check_one(&puzzle),
            };
            suspects.garbled |= u64::from(garbled) << i;
            suspects.faulty |= u64::from(faulty) << i;
            if !matches!(self.places, Places::Pairs(..)) {
                suspects.full |= u64::from(puzzle.iter().all(|&cell| cell > b'0')) << i;
            }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sudoku::grid::Grid;
    use crate::sudoku::testing::{GOOD, SOLVED, keep_clues, solution};

    type Case = ([u8; 81], Option<[u8; 81]>);

    fn read(text: &[u8; 81]) -> Option<Grid> {
        text.iter()
            .all(|c| matches!(c, b'.' | b'0'..=b'9'))
            .then(|| Grid::from_checked(text))
    }

    /// Runs the cases through every kernel, in groups of every size.
    fn agree(cases: &[Case]) {
        let (mut rest, mut size) = (cases, 0);
        while !rest.is_empty() {
            size = size % GROUP + 1;
            let (group, later) = rest.split_at(size.min(rest.len()));
            rest = later;
            let grids = group
                .iter()
                .flat_map(|(puzzle, solution)| [Some(puzzle), solution.as_ref()])
                .flatten();
            let mut text: Vec<u8> = grids
                .flat_map(|grid| grid.iter().chain(b"\n"))
                .copied()
                .collect();
            text.resize(164 * GROUP, 0);
            let (firsts, seconds) = (
                LINES.map(|offset| 2 * offset),
                LINES.map(|offset| 2 * offset + 82),
            );
            let all_places = match group[0].1 {
                Some(_) => vec![Places::Pairs(&firsts, &seconds)],
                None => vec![Places::Lines, Places::Puzzles(&LINES)],
            };
            for (kernel, &places) in
                Kernel::available().flat_map(|k| all_places.iter().map(move |p| (k, p)))
            {
                let found = Boards {
                    text: &text,
                    places,
                    frame: Frame::default(),
                    count: group.len(),
                    ahead: 0..0,
                }
                .check(kernel);
                for (i, (puzzle, solution)) in group.iter().enumerate() {
                    let readable =
                        read(puzzle).is_some() && solution.is_none_or(|s| read(&s).is_some());
                    let solved =
                        |p: &Grid| solution.is_none_or(|s| read(&s).is_some_and(|s| s.solves(p)));
                    let valid = read(puzzle).is_some_and(|p| p.is_valid() && solved(&p));
                    let (garbled, faulty) =
                        (found.garbled >> i & 1 == 1, found.faulty >> i & 1 == 1);
                    assert_eq!(
                        !garbled && !faulty,
                        valid,
                        "{kernel}: {puzzle:?} {solution:?}"
                    );
                    let is_full =
                        valid && solution.is_none() && puzzle.iter().all(|&cell| cell > b'0');
                    assert_eq!(found.full >> i & 1 == 1, is_full, "{kernel}: {puzzle:?}");
                    assert!(readable || garbled, "{kernel}: {puzzle:?} {solution:?}");
                }
            }
        }
    }

    fn with_every_byte(text: &str) -> impl Iterator<Item = [u8; 81]> {
        (0..81)
            .flat_map(|cell| (0..=255).map(move |byte| (cell, byte)))
            .map(|(cell, byte)| {
                let mut text: [u8; 81] = text.as_bytes().try_into().unwrap();
                text[cell] = byte;
                text
            })
    }

    #[test]
    fn every_byte_in_every_cell() {
        for text in [GOOD, SOLVED, &".".repeat(81)] {
            agree(
                &with_every_byte(text)
                    .map(|puzzle| (puzzle, None))
                    .collect::<Vec<_>>(),
            );
        }
        let (good, solved) = (
            GOOD.as_bytes().try_into().unwrap(),
            SOLVED.as_bytes().try_into().unwrap(),
        );
        agree(
            &with_every_byte(GOOD)
                .map(|puzzle| (puzzle, Some(solved)))
                .collect::<Vec<_>>(),
        );
        agree(
            &with_every_byte(SOLVED)
                .map(|solution| (good, Some(solution)))
                .collect::<Vec<_>>(),
        );
    }

    #[test]
    fn a_line_without_its_end_is_garbled() {
        for (line, kernel) in
            (0..GROUP).flat_map(|line| Kernel::available().map(move |kernel| (line, kernel)))
        {
            let mut text = format!("{GOOD}\n").repeat(GROUP).into_bytes();
            text[82 * line + 81] = b"0\r"[line % 2];
            let found = Boards {
                text: &text,
                places: Places::Lines,
                frame: Frame::default(),
                count: GROUP,
                ahead: 0..0,
            }
            .check(kernel);
            assert_eq!(
                found,
                Suspects {
                    garbled: 1 << line,
                    faulty: 0,
                    full: 0,
                    passed: 0
                },
                "{kernel}"
            );
        }
    }

    #[test]
    fn a_frame_skips_valid_groups_and_stops_at_the_first_suspect() {
        let (firsts, seconds) = (offsets(165), offsets(165).map(|offset| offset + 82));
        let frame = Frame {
            length: 165,
            bytes: &[(81, b','), (163, b'\r'), (164, b'\n')],
            passes: 2,
        };
        // The 5 in the first cell becomes a 3, an x, or stays; then each byte of the frame is lost.
        let damage = [
            (0, b'3'),
            (0, b'x'),
            (0, b'5'),
            (81, b';'),
            (163, b'0'),
            (164, b'0'),
        ];
        for (row, (at, byte)) in (0..3 * GROUP).flat_map(|row| damage.map(|damage| (row, damage))) {
            let mut text = format!("{GOOD},{SOLVED}\r\n")
                .repeat(3 * GROUP)
                .into_bytes();
            text[165 * row + at] = byte;
            for kernel in Kernel::available() {
                let places = Places::Pairs(&firsts, &seconds);
                let found = Boards {
                    text: &text,
                    places,
                    frame,
                    count: GROUP,
                    ahead: 0..0,
                }
                .check(kernel);
                let passed = match kernel {
                    Kernel::Scalar => 0,
                    _ if byte == b'5' => 2,
                    _ => row / GROUP,
                };
                let bit = u64::from(byte != b'5' && passed == row / GROUP) << (row % GROUP);
                let (garbled, faulty) = if byte == b'3' { (0, bit) } else { (bit, 0) };
                assert_eq!(
                    found,
                    Suspects {
                        garbled,
                        faulty,
                        full: 0,
                        passed
                    },
                    "{kernel} {row} {at}"
                );
            }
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
