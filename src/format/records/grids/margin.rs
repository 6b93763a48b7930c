//! What stands around the grids of a file: empty columns, or the labels of rows and columns.

use crate::text::trim;

const DELIMITERS: &[u8] = b",;\t";

/// What each row's line has besides its cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Margin {
    /// This many empty fields at its start, as on a sheet whose grid starts at B2.
    EmptyFields(usize),
    /// A label at its start: `A | 5 3 . | …`, or pandas' index.
    LeftLabels,
}

impl Margin {
    pub(super) const NONE: Self = Self::EmptyFields(0);

    /// The empty fields that start every row, as far as they leave room for `side` cells.
    pub(super) fn of_empty_fields(lines: &[&[u8]], side: usize) -> Self {
        let filled = |line: &&[u8]| -> Vec<usize> {
            let fields = line.split(|byte| DELIMITERS.contains(byte)).enumerate();
            fields
                .filter(|(_, field)| !trim(field).is_empty())
                .map(|(column, _)| column)
                .collect()
        };
        // A title has one field, and may stand further left.
        let rows = lines.iter().map(filled).filter(|columns| columns.len() > 1);
        let columns: Vec<usize> = rows.flatten().collect();
        match (columns.iter().min(), columns.iter().max()) {
            (Some(&first), Some(&last)) => {
                Self::EmptyFields(first.min((last + 1).saturating_sub(side)))
            }
            _ => Self::NONE,
        }
    }

    /// A line without its margin.
    pub(super) fn strip(self, line: &[u8]) -> &[u8] {
        if let Self::EmptyFields(count) = self {
            let is_empty = |start: &[u8]| start.iter().all(|byte| DELIMITERS.contains(byte));
            return match line.split_at_checked(count) {
                Some((start, rest)) if is_empty(start) => rest,
                _ => line,
            };
        }
        split_label(line).1
    }
}

/// A line's first word, and what follows the quote and the separator after it.
pub(super) fn split_label(line: &[u8]) -> (&[u8], &[u8]) {
    let start = line
        .iter()
        .take_while(|byte| !byte.is_ascii_alphanumeric())
        .count();
    let length = line[start..]
        .iter()
        .take_while(|byte| byte.is_ascii_alphanumeric())
        .count();
    let (label, rest) = line[start..].split_at(length);
    let rest = rest.strip_prefix(b"\"").unwrap_or(rest);
    match rest {
        [b',' | b';' | b'\t' | b':' | b')', row @ ..] | [b'.', b' ', row @ ..] => (label, row),
        _ => (label, rest),
    }
}

/// Whether a line has the labels of `side` columns, and at most a word in the corner.
pub(super) fn is_heading(line: &[u8], side: usize) -> bool {
    let words = line.split(|byte| !byte.is_ascii_alphanumeric());
    let words: Vec<&[u8]> = words.filter(|word| !word.is_empty()).collect();
    let has_corner = words
        .first()
        .is_some_and(|word| word.iter().all(u8::is_ascii_alphabetic));
    match words.len().checked_sub(side) {
        Some(0) => count_up(&words),
        Some(1) => has_corner && count_up(&words[1..]),
        _ => false,
    }
}

/// Whether these are labels such as 0, 1, 2, or A, B, C, or r1, r2, r3.
pub(super) fn count_up(labels: &[&[u8]]) -> bool {
    let numbers: Option<Vec<u32>> = labels.iter().map(|label| number_of(label)).collect();
    numbers.is_some_and(|numbers| {
        numbers
            .windows(2)
            .all(|pair| pair[1].checked_sub(pair[0]) == Some(1))
    })
}

fn number_of(label: &[u8]) -> Option<u32> {
    match label {
        [letter] if letter.is_ascii_alphabetic() => {
            Some(u32::from(letter.to_ascii_lowercase() - b'a' + 1))
        }
        _ => {
            let letters = label.iter().take_while(|byte| byte.is_ascii_alphabetic());
            String::from_utf8_lossy(&label[letters.count()..])
                .parse()
                .ok()
        }
    }
}
