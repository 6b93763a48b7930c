//! The lines that hold no entry, wherever they stand.

use super::cells::{count_blanks, is_cell, is_mostly_cells};
use crate::text::{characters, trim};

/// What programs write in place of a lost value.
pub(super) fn is_placeholder(line: &[u8]) -> bool {
    const ERRORS: [&[u8]; 6] = [
        b"#NAME?", b"#VALUE!", b"#NUM!", b"#REF!", b"#DIV/0!", b"#N/A",
    ];
    const NULLS: [&[u8]; 6] = [b"null", b"none", b"nan", b"n/a", b"na", b"undefined"];
    ERRORS.iter().any(|error| line.starts_with(error))
        || NULLS.iter().any(|null| line.eq_ignore_ascii_case(null))
}

/// Takes a trimmed line. Markdown's code fence counts; a spreadsheet error does not, nor does a puzzle
/// whose first cell became `#`.
pub(super) fn is_comment(line: &[u8]) -> bool {
    let first = || {
        line.split(|&byte| matches!(byte, b' ' | b'\t' | b',' | b';' | b':' | b'|'))
            .next()
            .unwrap_or(line)
    };
    let is_puzzle =
        |word: &[u8]| word.len() == 81 && is_mostly_cells(word) && count_blanks(word) < 80;
    let is_fence = line
        .strip_prefix(b"```")
        .is_some_and(|language| language.iter().all(u8::is_ascii_alphabetic));
    is_fence
        || (line.starts_with(b"#") || line.starts_with(b"//"))
            && !is_placeholder(line)
            && !is_puzzle(first())
}

pub(super) fn is_box_drawing(character: char) -> bool {
    ('\u{2500}'..='\u{257f}').contains(&character)
}

/// Takes a trimmed line: three or more strokes with only joints between them.
pub(super) fn is_rule(line: &[u8]) -> bool {
    let is_stroke =
        |c: &char| matches!(c, '-' | '=' | '_' | '*' | '~' | '–' | '—') || is_box_drawing(*c);
    let is_joint = |c: &char| matches!(c, '+' | '|' | ':' | '!' | ' ' | '\t' | ',' | ';');
    line.first().is_some_and(|&byte| !is_cell(byte))
        && characters(line).all(|c| is_stroke(&c) || is_joint(&c))
        && characters(line).filter(is_stroke).nth(2).is_some()
}

/// Takes a trimmed line such as `Grid 01` or `Puzzle #7:`.
pub(super) fn is_label(line: &[u8]) -> bool {
    const WORDS: [&[u8]; 7] = [
        b"grid", b"puzzle", b"sudoku", b"board", b"game", b"problem", b"no",
    ];
    let (word, rest) = line.split_at(
        line.iter()
            .take_while(|byte| byte.is_ascii_alphabetic())
            .count(),
    );
    let is_number = |byte: &&u8| byte.is_ascii_digit();
    WORDS.iter().any(|known| word.eq_ignore_ascii_case(known))
        && rest
            .iter()
            .all(|byte| byte.is_ascii_digit() || b" #:._-".contains(byte))
        && (1..=9).contains(&rest.iter().filter(is_number).count())
        && rest.iter().filter(|&&byte| byte == b'.').count() < 2
}

/// Whether a line is empty, a row of empty fields, a comment or a rule.
pub(super) fn is_filler(line: &[u8]) -> bool {
    let line = trim(line);
    has_only_separators(line) || is_comment(line) || is_rule(line)
}

pub(super) fn has_only_separators(line: &[u8]) -> bool {
    line.iter().all(|byte| b" \t,;|\"".contains(byte))
}
