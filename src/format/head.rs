//! What comes before a file's first entry: titles, a count line and a header.

use std::ops::Range;

use super::cells::{
    MARKS, is_cell, is_grid_like, is_large_board, is_separator, join_groups, tokens, unwrap,
};
use super::skip::{is_filler, is_label};
use crate::text::{BOM, count_line_ends, line_at, printable, trim};

#[derive(Clone, Debug, Default)]
pub(crate) struct Head {
    /// Every byte before the entries.
    pub(crate) text: Vec<u8>,
    /// Its lines with their ends, after any BOM.
    pub(crate) parts: Vec<(Part, Range<usize>)>,
    /// The number on a count line.
    pub(crate) count: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Part {
    /// Skipped wherever it stands.
    Filler,
    Title,
    Count,
    Header,
}

/// What a format makes of a row before the first entry.
pub(super) enum Opening {
    Entry,
    Filler,
    Title,
    /// A header by its shape, if nothing but fillers follows it.
    MaybeHeader,
    /// A header by its names. Whatever follows it is an entry.
    Header,
}

impl Head {
    /// Reads up to the first entry. `judge` takes a row's start, and gives its kind and its end.
    pub(super) fn read(
        sample: &[u8],
        longest_count: usize,
        mut judge: impl FnMut(usize) -> (Opening, usize),
    ) -> Self {
        let (mut head, mut at) = (
            Self::default(),
            if sample.starts_with(BOM) {
                BOM.len()
            } else {
                0
            },
        );
        let mut header = None;
        while at < sample.len() {
            let (line, next_line) = line_at(sample, at);
            let count =
                count_on(trim(&sample[line]), longest_count).filter(|_| head.count.is_none());
            let (opening, next) = judge(at);
            let part = match opening {
                _ if count.is_some() && next == next_line => Part::Count,
                Opening::Entry => break,
                Opening::Filler => Part::Filler,
                _ => Part::Title,
            };
            if part == Part::Title {
                header = matches!(opening, Opening::MaybeHeader | Opening::Header)
                    .then_some(head.parts.len());
            }
            head.count = head.count.or(count.filter(|_| part == Part::Count));
            head.parts.push((part, at..next));
            at = next;
            if matches!(opening, Opening::Header) {
                break;
            }
        }
        if let Some(index) = header {
            head.parts[index].0 = Part::Header;
        }
        head.text = sample[..at].to_vec();
        head
    }

    pub(crate) fn lines(&self) -> u64 {
        count_line_ends(&self.text)
    }

    fn parts_of(&self, kind: Part) -> impl Iterator<Item = &[u8]> {
        self.parts
            .iter()
            .filter(move |part| part.0 == kind)
            .map(|part| &self.text[part.1.clone()])
    }

    /// The header with its line end.
    pub(crate) fn header(&self) -> Option<&[u8]> {
        self.parts_of(Part::Header).next()
    }

    pub(crate) fn titles(&self) -> Vec<String> {
        self.parts_of(Part::Title)
            .map(|title| printable(trim(title), 200).into_owned())
            .collect()
    }

    /// What a cleaned file keeps: all but the count, which would be wrong. After another file's
    /// entries only fillers may stay, as a title there would be an invalid entry.
    pub(crate) fn kept(&self, first_file: bool) -> impl Iterator<Item = &[u8]> {
        let bom = (first_file && self.text.starts_with(BOM)).then_some(BOM);
        let stays = move |part: Part| part == Part::Filler || first_file && part != Part::Count;
        bom.into_iter().chain(
            self.parts
                .iter()
                .filter(move |part| stays(part.0))
                .map(|part| &self.text[part.1.clone()]),
        )
    }
}

/// The number on a line such as `49151`, or `8960 9` with the board's size. A longer number, or one
/// with a leading zero, is more likely what is left of a puzzle.
fn count_on(line: &[u8], longest: usize) -> Option<u64> {
    let mut words = tokens(line, 0..line.len(), |byte| {
        matches!(byte, b' ' | b'\t' | b',' | b';')
    })
    .map(|word| &line[word]);
    let (count, size) = (words.next()?, words.next());
    let plausible = count.len() <= longest && matches!(count[0], b'1'..=b'9');
    let alone = matches!(size, None | Some(b"9" | b"81")) && words.next().is_none();
    str::from_utf8(count)
        .ok()
        .filter(|_| plausible && alone)?
        .parse()
        .ok()
}

/// Whether a line holds a rounded number, or a long field of mostly digits and blanks.
pub(super) fn holds_grid(line: &[u8]) -> bool {
    let words = || tokens(line, 0..line.len(), is_separator).map(|word| &line[unwrap(line, word)]);
    let is_single_cell = |word: &&[u8]| matches!(word, [cell] if is_cell(*cell));
    words().any(|word| is_grid_like(word) || is_large_board(word))
        || words().filter(is_single_cell).nth(30).is_some()
        || join_groups(line).is_some()
}

/// Whether a line is made of digits and blanks, and what separates fields.
pub(super) fn has_only_cells(line: &[u8]) -> bool {
    line.iter()
        .all(|&byte| is_cell(byte) || MARKS.contains(&byte) || is_separator(byte))
}

/// The judgement that every line format starts from.
pub(super) fn opening(line: &[u8]) -> Opening {
    let line = trim(line);
    if is_filler(line) || is_label(line) {
        Opening::Filler
    } else if holds_grid(line) || has_only_cells(line) || line.contains(&0) {
        Opening::Entry
    } else {
        Opening::Title
    }
}
