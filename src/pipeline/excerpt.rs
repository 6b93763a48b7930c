//! Copies a few entries out of a batch, so that they can outlive its text.

use std::ops::Range;

use arrow_schema::ArrowError;

use super::batch::{Batch, Source};
use super::entries::{Entries, Listed, Span};
use crate::format::records::Records;
use crate::input::Chunk;

impl Batch<'_> {
    /// A batch of some valid entries, which keep their places in the file. All must have been listed.
    pub(crate) fn excerpt(&self, indices: &[u32]) -> Result<Batch<'static>, ArrowError> {
        let mut listed = Vec::with_capacity(indices.len());
        let source = match &self.source {
            Source::Records(records) => {
                let mut copy = self.copy_records(indices, &mut listed);
                let columns = records.columns.iter().map(|column| column.rows(indices));
                copy.columns = columns.collect::<Result<_, _>>()?;
                let size = records.array_rows.len() / self.entries.listed().len();
                for &index in indices {
                    copy.array_rows
                        .extend_from_slice(&records.array_rows[index as usize * size..][..size]);
                }
                Source::Records(copy.into())
            }
            _ => Source::Chunk(self.copy_text(indices, &mut listed)),
        };
        Ok(Batch {
            entries: Entries::excerpt(&self.entries, indices, listed),
            lines_before: self.lines_before,
            entries_before: self.entries_before,
            run_entries_before: self.run_entries_before,
            ..Batch::new(&self.file, source)
        })
    }

    fn copy_text(&self, indices: &[u32], listed: &mut Vec<Listed>) -> Chunk<'static> {
        let mut text = Vec::new();
        for &index in indices {
            let entry = &self.entries.listed()[index as usize];
            let row = entry.row.range();
            let moved = |span: Span| {
                let start = text.len() + span.range().start.saturating_sub(row.start);
                start..start + span.range().len()
            };
            listed.push(with_spans(
                entry,
                [entry.row, entry.puzzle, entry.solution].map(moved),
            ));
            text.extend_from_slice(&self.text()[row]);
        }
        let length = text.len();
        Chunk::new(text.into(), 0..length, false)
    }

    fn copy_records(&self, indices: &[u32], listed: &mut Vec<Listed>) -> Records {
        let mut copy = Records::default();
        for (position, &index) in indices.iter().enumerate() {
            let entry = &self.entries.listed()[index as usize];
            let [puzzle, solution] =
                [entry.puzzle, entry.solution].map(|span| &self.text()[span.range()]);
            copy.push_cells(
                entry.line,
                puzzle,
                solution,
                self.packed_note(index as usize),
            );
            let packed = &copy.entries()[position];
            let row = packed.puzzle.start..packed.end;
            listed.push(with_spans(
                entry,
                [row, packed.puzzle.clone(), packed.solution.clone()],
            ));
        }
        copy
    }
}

fn with_spans(entry: &Listed, [row, puzzle, solution]: [Range<usize>; 3]) -> Listed {
    Listed {
        row: row.into(),
        puzzle: puzzle.into(),
        solution: solution.into(),
        fault: None,
        ..*entry
    }
}
