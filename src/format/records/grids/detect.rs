//! Tells whether a file is of grids, and finds its head and the size of its rows.

use super::line::{LineJudge, LineKind};
use crate::format::classify::Classifier;
use crate::format::head::{Head, HeadRow};
use crate::format::numbering::SAMPLE_ROWS;
use crate::format::sizes::SIDES;
use crate::format::skip::has_only_separators;
use crate::text::{self, count_bytes, count_characters, line_at};

/// This many rows of the usual size make a file of grids.
const ENOUGH_ROWS: usize = 5;

/// The number of cells in the sample's rows, if it has grids.
pub(crate) fn side_of_rows(sample: &[u8], classifier: Classifier) -> Option<usize> {
    let usual = classifier.usual_side();
    let judge = LineJudge {
        classifier,
        side: usual,
    };
    if has_rows(sample, judge) {
        return Some(usual);
    }
    // Another size must show a whole grid at once, since a few short lines are so often something else.
    let mut others = SIDES.into_iter().rev().filter(|&side| side != usual);
    others.find(|&side| starts_with_grid(sample, LineJudge { classifier, side }))
}

/// Whether a line is plainly a whole board. Most lines of other formats are settled by this.
fn is_long(line: &[u8], judge: LineJudge) -> bool {
    const FEWEST_CELLS: usize = 61;
    let cells = count_bytes(line, crate::format::cells::is_cell);
    line.len() >= 81 && cells >= FEWEST_CELLS.max(3 * judge.side) && !line.ends_with(b"e+00")
}

fn has_rows(sample: &[u8], judge: LineJudge) -> bool {
    let mut rows = 0;
    // Rows of dashes or of empty fields count only in a grid, as they may be fillers.
    let mut blank_rows = 0;
    let mut boards = 0;
    for line in text::lines(sample) {
        let kind = if is_long(line, judge) {
            LineKind::Alone
        } else {
            judge.kind(line)
        };
        match kind {
            LineKind::Row(cells) if count_characters(&cells) == judge.side => {
                let is_blank = has_only_separators(line) || cells.iter().all(|&cell| cell == b'-');
                if is_blank && rows == 0 {
                    blank_rows += 1;
                } else {
                    rows += 1;
                }
            }
            LineKind::Alone => {
                rows = 0;
                blank_rows = 0;
                boards += 1;
            }
            _ => {}
        }
        if rows >= ENOUGH_ROWS.min(judge.side) || boards > SAMPLE_ROWS {
            return rows > 0;
        }
    }
    boards == 0 && rows + blank_rows == judge.side
}

fn starts_with_grid(sample: &[u8], judge: LineJudge) -> bool {
    let mut rows = 0;
    let mut is_boards = true;
    for line in text::lines(sample).take(SAMPLE_ROWS) {
        match judge.kind(line) {
            LineKind::Row(cells) if count_characters(&cells) == judge.side => {
                // Lines that are all small boards are no rows of a large one.
                is_boards &= judge.classifier.classify(&cells).is_board();
                rows += 1;
            }
            LineKind::Row(_) | LineKind::Alone => return false,
            _ => {}
        }
        if rows == judge.side {
            return !is_boards;
        }
    }
    false
}

pub(super) fn head(sample: &[u8], judge: LineJudge) -> Head {
    let mut head = Head::read(sample, |at| {
        let (line, next) = line_at(sample, at);
        let kind = match judge.kind(&sample[line]) {
            // pandas numbers the columns of a grid that it saves.
            LineKind::Row(cells) if at == 0 && cells == b"012345678" => {
                match rows_at_start(&sample[next..], judge) {
                    9 => HeadRow::MaybeHeader,
                    _ => HeadRow::Entry,
                }
            }
            LineKind::Empty | LineKind::Filler | LineKind::Label => HeadRow::Filler,
            LineKind::Text => HeadRow::Title,
            LineKind::Row(_) | LineKind::Alone => HeadRow::Entry,
        };
        (kind, next)
    });
    // A count has whole bands after it. Otherwise it is the first row, or what is left of it.
    let band = super::assemble::band_height(judge.side);
    if rows_at_start(&sample[head.text.len()..], judge) % band == band - 1 {
        head.give_back_count();
    }
    head
}

/// The rows at the start of a text, up to those of three grids.
fn rows_at_start(text: &[u8], judge: LineJudge) -> usize {
    let kinds = text::lines(text).map(|line| judge.kind(line));
    kinds
        .filter(|kind| *kind != LineKind::Filler)
        .take_while(|kind| matches!(kind, LineKind::Row(_)))
        .take(3 * judge.side)
        .count()
}
