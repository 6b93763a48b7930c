//! Counts the rows in a page of lists, so that a worker can pass the pages before its own.
//!
//! Unless a file has a page index, that count is stored nowhere. A row starts at each repetition
//! level of zero, and the levels come first in the page, in runs and in packed groups of eight.

use parquet::basic::Encoding;
use parquet::column::page::Page;

/// `None` if the page starts within a row, or has its levels in another form.
pub(super) fn rows_in(page: &Page, highest_level: i16) -> Option<usize> {
    match page {
        Page::DictionaryPage { .. } => Some(0),
        Page::DataPageV2 { num_rows, .. } => Some(*num_rows as usize),
        Page::DataPage {
            buf,
            num_values,
            rep_level_encoding: Encoding::RLE,
            ..
        } if highest_level < 4 => {
            let bits = highest_level.ilog2() as usize + 1;
            count_zeros(buf.get(size_of::<u32>()..)?, *num_values as usize, bits)
        }
        Page::DataPage { .. } => None,
    }
}

/// Among `count` levels of one or two `bits`. `None` unless the first is zero.
fn count_zeros(mut bytes: &[u8], count: usize, bits: usize) -> Option<usize> {
    let (mut seen, mut zeros) = (0, 0);
    while seen < count {
        let length = bytes.iter().take(4).position(|&byte| byte < 0x80)? + 1;
        let header = bytes[..length]
            .iter()
            .rfold(0, |header, &byte| header << 7 | usize::from(byte & 0x7f));
        let is_packed = header & 1 == 1;
        let (levels, size) = if is_packed {
            (header / 2 * 8, header / 2 * bits)
        } else {
            (header / 2, 1)
        };
        let (stored, rest) = bytes[length..].split_at_checked(size)?;
        let level =
            |index: usize| stored[index * bits / 8] >> (index * bits % 8) & ((1 << bits) - 1);
        let levels = levels.min(count - seen);
        if levels == 0 || seen == 0 && level(0) != 0 {
            return None;
        }
        zeros += match is_packed {
            true => (0..levels).filter(|&index| level(index) == 0).count(),
            false => levels * usize::from(level(0) == 0),
        };
        seen += levels;
        bytes = rest;
    }
    Some(zeros)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zeros_are_counted_in_runs_and_in_packed_groups() {
        // 0 1 1 1 1 1 1 1, then 73 ones, then three zeros.
        let levels = [3, 0b1111_1110, 0x92, 1, 1, 6, 0];
        assert_eq!(count_zeros(&levels, 84, 1), Some(4));
        assert_eq!(count_zeros(&levels, 85, 1), None);
        assert_eq!(count_zeros(&levels[2..], 76, 1), None);
        // 0 2 2 1 0 2, and padding.
        assert_eq!(count_zeros(&[3, 0b0110_1000, 0b0000_1000], 6, 2), Some(2));
    }
}
