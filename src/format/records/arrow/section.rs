//! Turns the rows of a portion into entries.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::RecordBatch;

use super::file::Portion;
use super::guard::{corrupt, guarded};
use super::leaves::LeafArrays;
use super::plain::RowBlock;
use super::row::{ArrowRow, JoinedGroup};
use super::table::ArrowTable;
use crate::error::{ENTRY_LIMIT, ReadError};
use crate::format::ReadOptions;
use crate::format::extra::BoardSearch;
use crate::format::records::packed::Records;
use crate::format::records::section::Section;
use crate::format::table::{Part, Slot};

/// The rows that take the fast path together, or not at all.
const PLAIN_ROWS: usize = 64;

/// How the rows of one file are read.
pub(super) struct ArrowReading {
    source: ArrowTable,
    /// The top-level columns that are decoded, in order.
    pub(super) roots: Vec<usize>,
    keeps_columns: bool,
    search: BoardSearch,
}

impl ArrowReading {
    pub(super) fn new(mut source: ArrowTable, options: &ReadOptions) -> Self {
        // Numbers can only be the cells or the rows of a board, which takes many of them.
        let leaves = &source.leaves;
        let is_scalar = |slot: &Slot| {
            slot.single()
                .is_some_and(|leaf| !leaves[leaf].kind.can_hold_board())
        };
        let scalars = source.roles.spare.iter().filter(|slot| is_scalar(slot));
        if scalars.count() < options.classifier().usual_side() {
            source.roles.spare.retain(|slot| !is_scalar(slot));
        }
        let searched = source.roles.slots().flat_map(|slot| &slot.columns);
        let mut roots: Vec<usize> = searched.map(|&leaf| leaves[leaf].path[0]).collect();
        if options.wanted.columns {
            roots.extend(0..source.fields.len());
        }
        roots.sort_unstable();
        roots.dedup();
        Self {
            source,
            roots,
            keeps_columns: options.wanted.columns,
            search: BoardSearch::new(options),
        }
    }

    /// Makes an entry of each of `rows`.
    fn pack(
        &self,
        batch: &OpenBatch,
        rows: Range<usize>,
        records: &mut Records,
    ) -> Result<(), ReadError> {
        let roles = &self.source.roles;
        let cell_slots = roles.slots().filter(|slot| slot.part == Part::Cell);
        let groups: Vec<_> = cell_slots
            .filter_map(|slot| JoinedGroup::new(slot, &batch.arrays, rows.clone()))
            .collect();
        for start in rows.clone().step_by(PLAIN_ROWS) {
            let block = RowBlock {
                roles,
                search: &self.search,
                arrays: &batch.arrays,
                groups: &groups,
                rows: start..rows.end.min(start + PLAIN_ROWS),
            };
            if block.push_if_plain(records).is_none() {
                self.pack_each(&block, batch.rows_before, records)?;
            }
        }
        if self.keeps_columns {
            records.columns = self.source.columns(&batch.batch, batch.rows_before, rows);
        }
        Ok(())
    }

    /// `rows_before` are those of the file before the block's batch.
    fn pack_each(
        &self,
        block: &RowBlock<'_>,
        rows_before: u64,
        records: &mut Records,
    ) -> Result<(), ReadError> {
        for row in block.rows.clone() {
            let table_row = ArrowRow {
                arrays: block.arrays,
                groups: block.groups,
                row,
            };
            let position = records.len() as u64;
            let entry = block
                .roles
                .read(&table_row, |_| position, &mut records.extras)
                .expect("the puzzles' columns are decoded");
            let fields = entry.fields;
            let solution_length = fields
                .solution
                .as_ref()
                .map_or(0, |field| field.cells.len());
            if fields.puzzle.cells.len().max(solution_length) > ENTRY_LIMIT {
                return Err(ReadError::EntryTooLong.at_entry(rows_before + row as u64 + 1));
            }
            records.push(0, fields, &[]);
        }
        Ok(())
    }
}

/// A decoded batch, some of whose rows are still to be read.
struct OpenBatch {
    batch: RecordBatch,
    arrays: LeafArrays,
    /// The rows of the file before it.
    rows_before: u64,
    next_row: usize,
}

pub(super) struct PortionSection {
    reading: Arc<ArrowReading>,
    portion: Portion,
    rows_read: u64,
    open: Option<OpenBatch>,
}

impl PortionSection {
    pub(super) fn new(reading: Arc<ArrowReading>, portion: Portion) -> Self {
        Self {
            reading,
            portion,
            rows_read: 0,
            open: None,
        }
    }

    fn read_rows(&mut self, limit: usize, records: &mut Records) -> Result<(), ReadError> {
        let mut open = match self.open.take() {
            Some(open) => open,
            None => self.next_batch()?,
        };
        let rows = open.next_row..open.batch.num_rows().min(open.next_row + limit);
        self.reading.pack(&open, rows.clone(), records)?;
        self.rows_read += rows.len() as u64;
        open.next_row = rows.end;
        if open.next_row < open.batch.num_rows() {
            self.open = Some(open);
        }
        Ok(())
    }

    /// The portion must have exactly the rows that it claims.
    fn next_batch(&mut self) -> Result<OpenBatch, ReadError> {
        let source = &self.reading.source;
        let left = self.portion.rows - self.rows_read;
        let batch = self.portion.batches.next().transpose()?;
        let rows = batch.as_ref().map_or(0, |batch| batch.num_rows() as u64);
        let has_surplus = rows > left || rows == left && self.portion.batches.next().is_some();
        let Some(batch) = batch.filter(|_| rows > 0 && !has_surplus) else {
            return Err(corrupt(
                source.format,
                "it does not have the rows that it claims",
            ));
        };
        Ok(OpenBatch {
            arrays: LeafArrays::new(&source.leaves, &self.reading.roots, &batch)?,
            batch,
            rows_before: self.portion.rows_before + self.rows_read,
            next_row: 0,
        })
    }
}

impl Section for PortionSection {
    fn stored_bytes(&self) -> u64 {
        let Portion {
            rows, stored_bytes, ..
        } = self.portion;
        let share_left = 1.0 - self.rows_read as f64 / rows as f64;
        (stored_bytes as f64 * share_left) as u64
    }

    fn is_finished(&self) -> bool {
        self.rows_read == self.portion.rows
    }

    fn read(&mut self, limit: usize, records: &mut Records) -> Result<(), ReadError> {
        let result = guarded(self.reading.source.format, || {
            self.read_rows(limit, records)
        });
        if result.is_err() {
            self.rows_read = self.portion.rows;
        }
        result
    }
}
