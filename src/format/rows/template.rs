//! Makes a template for rows whose cells cannot be guessed, because they are set apart.

use super::reader::{Row, RowContent, Rows};
use crate::format::Fields;
use crate::format::template::{Example, Template};
use crate::text::count_line_ends;

/// A template must fit most of this many rows at the start of its file.
const TRIED_ROWS: usize = 16;

pub(crate) struct RowTemplate {
    pub(crate) template: Template,
    /// The line ends in each row.
    pub(crate) lines: u64,
}

impl RowTemplate {
    /// `sample` starts with a row.
    pub(crate) fn of(rows: &dyn Rows, sample: &[u8]) -> Option<Self> {
        let mut starts = vec![0];
        for index in 0..TRIED_ROWS {
            let start = Some(starts[index]).filter(|&start| start < sample.len())?;
            starts.push(rows.parse(sample, start, false).ok()?.next);
        }
        starts.windows(2).find_map(|row| {
            let template = of_row(rows, &sample[row[0]..], row[1] - row[0])?;
            let fits = starts.iter().filter_map(|&at| template.fit(sample, at));
            let lines = count_line_ends(&sample[row[0]..row[1]]);
            (2 * fits.count() > TRIED_ROWS).then_some(Self { template, lines })
        })
    }
}

/// The row is the first `length` bytes of `text`.
fn of_row(rows: &dyn Rows, text: &[u8], length: usize) -> Option<Template> {
    let fields = lone_entry(rows, text, length)?;
    let has_plain_cells = fields.puzzle.at.len() == 81;
    let lacks_solution = rows.guesses_solutions() && fields.solution.is_none();
    if lacks_solution || has_plain_cells && rows.guess(text, 0, 81).is_some() {
        return None;
    }
    let (row, after) = text.split_at(length);
    let example = Example::of_row(row, &fields, |role| rows.parts(row, role), rows.gaps(row)?)?;
    // A reader may need to see that another row follows.
    let after = &after[..after.len().min(1)];
    Template::new(&example, &|row| {
        lone_entry(rows, &[row, after].concat(), row.len()).map(Fields::into_owned)
    })
}

/// `None` unless the row has this length, and holds an entry and nothing else that counts.
fn lone_entry<'t>(rows: &dyn Rows, text: &'t [u8], length: usize) -> Option<Fields<'t>> {
    match rows.parse(text, 0, false).ok()? {
        Row {
            content: RowContent::Entry(fields),
            next,
            extras,
            skipped_lines: 0,
            ..
        } if next == length && extras.count == 0 => Some(fields),
        _ => None,
    }
}
