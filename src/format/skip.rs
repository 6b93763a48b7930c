//! The lines that hold no entry, wherever they stand.

use super::cells::is_cell;
use super::classify::is_mostly_cells;
use crate::text::{characters, count_bytes, trim};

/// The words with which a label says that a solution follows.
const SOLUTION_WORDS: [&str; 3] = ["solution", "solved", "answer"];

/// What programs write in place of a lost value.
pub(super) fn is_placeholder(text: &[u8]) -> bool {
    const ERRORS: [&str; 6] = ["#NAME?", "#VALUE!", "#NUM!", "#REF!", "#DIV/0!", "#N/A"];
    const NULLS: [&str; 6] = ["null", "none", "nan", "n/a", "na", "undefined"];
    ERRORS
        .iter()
        .any(|error| text.starts_with(error.as_bytes()))
        || is_one_of(text, &NULLS)
}

fn is_one_of(word: &[u8], known: &[&str]) -> bool {
    known
        .iter()
        .any(|known| word.eq_ignore_ascii_case(known.as_bytes()))
}

/// Takes a trimmed line. Markdown's code fence counts. A spreadsheet's error does not, nor does a
/// puzzle whose first cell is `#`.
pub(super) fn is_comment(line: &[u8]) -> bool {
    if let Some(language) = line.strip_prefix(b"```") {
        return language.iter().all(u8::is_ascii_alphabetic);
    }
    if !matches!(line, [b'#' | b'%', ..] | [b'/', b'/', ..]) {
        return false;
    }
    let mut words = line.split(|byte| b" \t,;:|".contains(byte));
    let first = words.next().unwrap_or(line);
    let has_clue = first.iter().any(|byte| (b'1'..=b'9').contains(byte));
    let is_puzzle = first.len() == 81 && has_clue && is_mostly_cells(first);
    !is_puzzle && !is_placeholder(line)
}

fn is_box_drawing(character: char) -> bool {
    ('\u{2500}'..='\u{257f}').contains(&character)
}

/// Takes a trimmed line: three or more strokes with only joints between them.
pub(super) fn is_ruled_line(line: &[u8]) -> bool {
    const FEWEST_STROKES: usize = 3;
    let mut strokes = 0;
    if line.first().is_some_and(|&byte| is_cell(byte)) {
        return false;
    }
    for character in characters(line) {
        if "-=_*~–—".contains(character) || is_box_drawing(character) {
            strokes += 1;
        } else if !"+|:! \t,;".contains(character) {
            return false;
        }
    }
    strokes >= FEWEST_STROKES
}

/// Takes a trimmed line such as `Grid 01`, `Puzzle #7` or `Solution:`.
pub(super) fn is_label(line: &[u8]) -> bool {
    const WORDS: [&str; 7] = ["grid", "puzzle", "sudoku", "board", "game", "problem", "no"];
    const MOST_DIGITS: usize = 9;
    let letters = line.iter().take_while(|byte| byte.is_ascii_alphabetic());
    let (word, rest) = line.split_at(letters.count());
    if !is_one_of(word, &WORDS) && !is_one_of(word, &SOLUTION_WORDS) {
        return false;
    }
    let digits = count_bytes(rest, |byte| byte.is_ascii_digit());
    let marks = count_bytes(rest, |byte| b" #:._-".contains(&byte));
    digits + marks == rest.len()
        && (digits > 0 || rest.ends_with(b":"))
        && digits <= MOST_DIGITS
        && count_bytes(rest, |byte| byte == b'.') < 2
}

/// Whether one of a label's words says that a solution follows.
pub(super) fn says_solution(label: &[u8]) -> bool {
    let mut words = label.split(|byte| !byte.is_ascii_alphabetic());
    words.any(|word| is_one_of(word, &SOLUTION_WORDS))
}

/// Takes a trimmed line of source code around a list: only brackets, or `name = [`.
pub(super) fn is_list_frame(line: &[u8]) -> bool {
    const MOST_DIGITS: usize = 8;
    let is_brackets = line.iter().all(|byte| b"[](){},; \t".contains(byte));
    let is_declaration = matches!(line.last(), Some(b'[' | b'{' | b'('))
        && line.contains(&b'=')
        && count_bytes(line, is_cell) <= MOST_DIGITS;
    is_brackets || is_declaration
}

/// Whether a line is empty, a row of empty fields, a comment, a ruled line or a list's frame.
pub(super) fn is_filler(line: &[u8]) -> bool {
    let line = trim(line);
    // `""` is how a table of one column has a null.
    has_only_separators(line) && line != b"\"\""
        || is_comment(line)
        || is_ruled_line(line)
        || is_list_frame(line)
}

pub(super) fn has_only_separators(line: &[u8]) -> bool {
    line.iter().all(|byte| b" \t,;|\"".contains(byte))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sudoku::testing::GOOD;

    #[test]
    fn fillers_and_what_only_looks_like_them() {
        let dots = format!("#{}", ".".repeat(80));
        for line in [
            "",
            " ;; ",
            "# a",
            "// a",
            "```json",
            "-+-+-",
            "];",
            "int a[9][9] = {",
            &dots,
        ] {
            assert!(is_filler(line.as_bytes()), "{line}");
        }
        let first_cell = format!("#{} 1.5", &GOOD[1..]);
        let declared = format!("a = [\"{GOOD}\", [");
        for line in [
            "#NAME?",
            "``` 5",
            "--",
            "-- a",
            "a [",
            &first_cell,
            &declared,
        ] {
            assert!(!is_filler(line.as_bytes()), "{line}");
        }
    }

    #[test]
    fn labels_and_what_only_looks_like_them() {
        for line in ["Grid 01", "puzzle #7:", "No. 123456789", "Solution:"] {
            assert!(is_label(line.as_bytes()), "{line}");
        }
        for line in ["Grid", "Net 1", "Grid 1 a", "Grid 1234567890", "Grid 5..7"] {
            assert!(!is_label(line.as_bytes()), "{line}");
        }
        assert!(says_solution(b"The ANSWER is") && !says_solution(b"Unsolved:"));
    }
}
