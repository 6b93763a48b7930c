//! Tells whether a file is of grids, and finds its head and the size of its rows.

use super::line::{LineJudge, LineKind};
use super::margin::{Margin, count_up, is_heading, split_label};
use crate::format::cells::is_cell;
use crate::format::classify::Classifier;
use crate::format::head::{Head, HeadRow};
use crate::format::numbering::SAMPLE_ROWS;
use crate::format::sizes::SIDES;
use crate::format::skip::has_only_separators;
use crate::text::{self, count_bytes, line_at};

/// This many rows of the usual size make a file of grids.
const ENOUGH_ROWS: usize = 5;

/// The number of cells in the sample's rows, if it has grids.
pub(crate) fn side_of_rows(sample: &[u8], classifier: Classifier) -> Option<usize> {
    let usual = classifier.usual_side();
    // Most files of other formats are settled by this.
    if text::lines(sample).skip(1).take(SAMPLE_ROWS).all(is_long) {
        return None;
    }
    if has_rows(sample, judge(sample, classifier, usual)) {
        return Some(usual);
    }
    // Another size must show a whole grid at once, since a few short lines are so often something else.
    let mut others = SIDES.into_iter().rev().filter(|&side| side != usual);
    others.find(|&side| starts_with_grid(sample, judge(sample, classifier, side)))
}

/// Whether a line has more cells than any row. NumPy's `5.000000000000000000e+00` is one cell.
fn is_long(line: &[u8]) -> bool {
    count_bytes(line, is_cell) >= 81 && !line.ends_with(b"e+00")
}

/// The judge of a file's lines, which knows the margin and the blanks of its first grids.
pub(super) fn judge(sample: &[u8], classifier: Classifier, side: usize) -> LineJudge {
    let lines = text::lines(sample).take(4 * side);
    let lines = lines.filter(|line| !is_long(line) && line.iter().any(u8::is_ascii_alphanumeric));
    let lines = Vec::from_iter(lines);
    let mut judge = LineJudge {
        classifier,
        side,
        margin: Margin::of_empty_fields(&lines, side),
        has_marks_for_blanks: false,
    };
    let labelled = LineJudge {
        margin: Margin::LeftLabels,
        ..judge
    };
    let usual_rows = |judge: LineJudge, rows: &[&[u8]]| {
        rows.iter()
            .filter(|row| judge.is_usual_row(&judge.kind(row)))
            .count()
    };
    let labels = Vec::from_iter(lines.iter().map(|line| split_label(line).0));
    // The first column of a plain grid may count up too.
    if let Some(first) = labels.windows(side).position(count_up)
        && let rows = &lines[first..first + side]
        && usual_rows(labelled, rows) > usual_rows(judge, rows).max(side / 2)
    {
        judge = labelled;
    }
    judge.has_marks_for_blanks = lines.iter().any(|line| match judge.kind(line) {
        LineKind::Row(cells) => count_bytes(&cells, |cell| b"-_*".contains(&cell)) > 1,
        _ => false,
    });
    judge
}

fn has_rows(sample: &[u8], judge: LineJudge) -> bool {
    let (mut rows, mut hollow_rows, mut entries) = (0, 0, 0);
    for line in text::lines(sample) {
        let kind = if is_long(line) {
            LineKind::Entry
        } else {
            judge.kind(line)
        };
        if kind == LineKind::Entry {
            (rows, entries) = (0, entries + 1);
        } else if judge.is_usual_row(&kind) {
            // A table may have rows of empty fields above it.
            match rows == 0 && has_only_separators(line) {
                true => hollow_rows += 1,
                false => rows += 1,
            }
        }
        if rows >= ENOUGH_ROWS.min(judge.side) || entries > SAMPLE_ROWS {
            return rows > 0;
        }
    }
    entries == 0 && rows + hollow_rows == judge.side
}

fn starts_with_grid(sample: &[u8], judge: LineJudge) -> bool {
    let kinds = text::lines(sample)
        .take(SAMPLE_ROWS)
        .map(|line| judge.kind(line));
    let kinds = kinds.filter(|kind| matches!(kind, LineKind::Row(_) | LineKind::Entry));
    let rows = Vec::from_iter(
        kinds
            .take_while(|kind| judge.is_usual_row(kind))
            .take(judge.side),
    );
    // Lines that are all small boards are no rows of a large one.
    let is_board = |kind: &LineKind| matches!(kind, LineKind::Row(cells) if judge.classifier.classify(cells).is_board());
    rows.len() == judge.side && !rows.iter().all(is_board)
}

pub(super) fn head(sample: &[u8], judge: LineJudge) -> Head {
    let mut head = Head::read(sample, |at| {
        let (line, next) = line_at(sample, at);
        let kind = match judge.kind(&sample[line.clone()]) {
            // `0,1,…,8` above nine rows is how pandas numbers the columns of a grid.
            LineKind::Row(_)
                if at == 0
                    && is_heading(&sample[line], judge.side)
                    && rows_at_start(&sample[next..], judge) == judge.side =>
            {
                HeadRow::MaybeHeader
            }
            LineKind::Empty | LineKind::Filler | LineKind::Label => HeadRow::Filler,
            LineKind::Text => HeadRow::Title,
            LineKind::Row(_) | LineKind::Entry => HeadRow::Entry,
        };
        (kind, next)
    });
    // `1234` above three more rows is no count.
    if rows_at_start(&sample[head.text.len()..], judge) % judge.side == judge.side - 1 {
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
