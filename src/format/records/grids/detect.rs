//! Tells whether a file is of grids, and finds its head and the size of its rows.

use super::line::{LineJudge, LineKind};
use super::margin::{Margin, count_up, is_heading, split_label};
use crate::format::cells::is_cell;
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
    if has_rows(sample, judge(sample, classifier, usual)) {
        return Some(usual);
    }
    // Another size must show a whole grid at once, since a few short lines are so often something else.
    let mut others = SIDES.into_iter().rev().filter(|&side| side != usual);
    others.find(|&side| starts_with_grid(sample, judge(sample, classifier, side)))
}

/// The judge of a file's lines, which knows the margin of its first grid.
pub(super) fn judge(sample: &[u8], classifier: Classifier, side: usize) -> LineJudge {
    const LONGEST_LINE: usize = 200;
    const MOST_TRIES: usize = 2;
    let with = |margin| LineJudge {
        classifier,
        side,
        margin,
    };
    // A margin is set apart from the cells by something.
    let mut first_lines = text::lines(sample).take(4 * side);
    if first_lines.all(|line| line.iter().all(|&byte| is_cell(byte))) {
        return with(Margin::NONE);
    }
    let lines = text::lines(sample)
        .take(4 * side)
        .filter(|line| line.len() <= LONGEST_LINE);
    let lines: Vec<&[u8]> = lines
        .filter(|line| line.iter().any(u8::is_ascii_alphanumeric))
        .collect();
    let labels: Vec<&[u8]> = lines.iter().map(|line| split_label(line).0).collect();
    let numbered = lines
        .windows(side)
        .zip(labels.windows(side))
        .filter(|(_, labels)| count_up(labels));
    // In a table with an index, every run of rows counts up.
    for (rows, _) in numbered.take(MOST_TRIES) {
        let usual_rows = |judge: &LineJudge| {
            rows.iter()
                .filter(|row| judge.is_usual_row(&judge.kind(row)))
                .count()
        };
        // The first column of a plain grid may count up too.
        let plain_rows = usual_rows(&with(Margin::NONE));
        let judge = with(Margin::LeftLabels);
        if usual_rows(&judge) > plain_rows.max(side / 2) {
            return judge;
        }
    }
    with(Margin::of_empty_fields(&lines, side))
}

/// Whether a line is plainly a whole board. Most lines of other formats are settled by this.
fn is_long(line: &[u8], judge: LineJudge) -> bool {
    const FEWEST_CELLS: usize = 61;
    let cells = count_bytes(line, is_cell);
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
        let kind = match judge.kind(&sample[line.clone()]) {
            // `0,1,…,8` above nine rows is how pandas numbers the columns of a grid.
            LineKind::Row(_) if at == 0 && is_heading(&sample[line], judge.side) => {
                match rows_at_start(&sample[next..], judge) == judge.side {
                    true => HeadRow::MaybeHeader,
                    false => HeadRow::Entry,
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
