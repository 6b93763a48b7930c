//! The labels and comments above a board, which become its note.

use crate::error::ENTRY_LIMIT;
use crate::format::skip::{is_comment, says_solution};
use crate::text::trim;

#[derive(Default)]
pub(super) struct Label {
    /// All its lines, with a space between them.
    pub(super) note: Vec<u8>,
    pub(super) says_solution: bool,
}

impl Label {
    /// Takes a line that is skipped. Of a filler, only a comment's text is kept.
    pub(super) fn add_line(&mut self, line: &[u8], is_filler: bool) {
        self.says_solution |= says_solution(line);
        if !is_filler {
            self.add_text(line);
        } else if is_comment(line) && !line.starts_with(b"```") {
            let marks = line.iter().take_while(|byte| b"#/%".contains(byte)).count();
            self.add_text(trim(&line[marks..]));
        }
    }

    pub(super) fn add_text(&mut self, text: &[u8]) {
        if text.is_empty() || self.note.len() + text.len() >= ENTRY_LIMIT {
            return;
        }
        if !self.note.is_empty() {
            self.note.push(b' ');
        }
        self.note.extend_from_slice(text);
    }
}
