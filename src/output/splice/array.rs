//! The rows of a NumPy array, in their own type, shape and numbering.

use crate::error::Error;
use crate::format::Role;
use crate::format::records::npy::{Form, Number, StoredArray};
use crate::output::changes::Changes;
use crate::output::pick::Pick;
use crate::output::spelling::Spelling;
use crate::pipeline::batch::Batch;

/// The bytes of some rows. A dropped entry's are as they were found.
pub(crate) fn rows(
    changes: &Changes,
    batch: &Batch<'_>,
    array: &StoredArray,
    picks: &[Pick],
) -> Result<Vec<u8>, Error> {
    let form = &array.form;
    let mut out = Vec::with_capacity(picks.len() * form.row_bytes());
    for &pick in picks {
        let entry = &batch.entries.listed()[pick.index()];
        let row = &batch.array_rows()[pick.index() * form.row_bytes()..][..form.row_bytes()];
        let is_new = entry.is_valid() && changes.rewrites(entry, pick);
        let Some(boards) = is_new.then(|| changes.boards(batch, pick)).flatten() else {
            out.extend_from_slice(row);
            continue;
        };
        for board in 0..form.boards {
            let old = &row[form.place_of(board)];
            let (role, new) = match board == array.puzzle {
                true => (Role::Puzzle, Some(&boards.puzzle)),
                false => (Role::Solution, boards.solution.as_ref()),
            };
            let spelling = changes.spelling(batch, pick.index(), role);
            match new {
                None => out.extend_from_slice(old),
                Some(new) if !form.element.is_text() => {
                    push_numbers(new.values(), spelling, form, old, &mut out)
                }
                Some(new)
                    if form
                        .element
                        .push_text(&spelling.text(new.values()), &mut out) => {}
                Some(_) => {
                    return Err(Error::Usage(format!(
                        "a new puzzle is too long for the strings of {}; write them with `Cleaning::to(Lines)` or `Cleaning::to(Csv)`",
                        batch.file.name.path
                    )));
                }
            }
        }
    }
    Ok(out)
}

/// The blanks are those of `old`, which holds the same puzzle in another arrangement.
fn push_numbers(values: &[u8], spelling: Spelling, form: &Form, old: &[u8], out: &mut Vec<u8>) {
    let element = form.element;
    let mut numbers = element.numbers(old);
    let mark = numbers.position(|number| matches!(number, Number::Whole(-1) | Number::Missing));
    for &value in values {
        match (spelling.symbols.number_for(value), mark) {
            (Some(number), _) => element.push_number(number, out),
            (None, Some(at)) => out.extend(&old[at * element.size..][..element.size]),
            (None, None) => element.push_number(0, out),
        }
    }
}
