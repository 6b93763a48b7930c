//! The rule kernel for a CPU without vectors: one board at a time, without a branch.

/// Whether a board is garbled, and whether it is faulty.
///
/// Each digit has a four-bit counter, so a unit's sum shows its repeats and cannot overflow.
#[inline]
pub(super) fn check_one(text: &[u8; 81]) -> (bool, bool) {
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
pub(super) fn check_one_pair(puzzle: &[u8; 81], solution: &[u8; 81]) -> (bool, bool) {
    let (mut blank, mut differs) = (false, false);
    for cell in 0..81 {
        blank |= solution[cell] <= b'0';
        differs |=
            (puzzle[cell] != b'0') & (puzzle[cell] != b'.') & (puzzle[cell] != solution[cell]);
    }
    let (garbled, faulty) = check_one(solution);
    (garbled | blank, faulty | differs)
}
