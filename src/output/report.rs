//! The CSV report: one row for each invalid entry.

use super::explain::explain;
use super::table::{Quoter, number};
use crate::pipeline::Part;
use crate::pipeline::batch::Fault;

pub(crate) const HEADER: &[u8] =
    b"file,line,entry,problem,cells,detail,puzzle,match_file,match_line,match_entry\n";

/// How much of a malformed entry's text is shown.
pub(super) const FOUND_LIMIT: usize = 200;

pub(crate) fn render(part: &Part<'_>) -> Vec<u8> {
    let faulty = || {
        part.batch
            .records
            .iter()
            .zip(&part.batch.grids)
            .filter_map(|(record, grid)| Some((record, grid, record.fault.as_ref()?)))
    };
    let (rows, mut quoter, mut file, mut detail) =
        (faulty().count(), Quoter::default(), Vec::new(), Vec::new());
    if rows == 0 {
        return Vec::new();
    }
    quoter.field(part.file.name.path.as_bytes(), usize::MAX, &mut file);
    file.push(b',');
    let mut out = Vec::with_capacity(rows * (file.len() + 256));
    for (record, grid, fault) in faulty() {
        out.extend_from_slice(&file);
        number(part.line(record), &mut out);
        out.push(b',');
        number(Some(part.entry(record)), &mut out);
        out.push(b',');
        out.extend_from_slice(fault.problem().code().as_bytes());

        detail.clear();
        let cells = explain(fault, grid, &mut detail);
        let mut separator = b',';
        cells.each(|cell| {
            let [r, row, c, column] = cell.name();
            out.extend_from_slice(&[std::mem::replace(&mut separator, b' '), r, row, c, column]);
        });
        out.extend_from_slice(if cells.is_empty() { b",," } else { b"," });
        match fault {
            Fault::Malformed(_) | Fault::Solution(_) => quoter.field(&detail, usize::MAX, &mut out),
            _ => out.extend_from_slice(&detail),
        }
        out.push(b',');
        match fault {
            Fault::Malformed(malformed) => quoter.field(&malformed.found, FOUND_LIMIT, &mut out),
            _ => out.extend_from_slice(&grid.to_text(b'.')),
        }
        let Fault::Copy(_, original) = fault else {
            out.extend_from_slice(b",,,\n");
            continue;
        };
        out.push(b',');
        quoter.field(original.file.as_bytes(), usize::MAX, &mut out);
        out.push(b',');
        number(original.line, &mut out);
        out.push(b',');
        number(Some(original.entry), &mut out);
        out.push(b'\n');
    }
    out
}
