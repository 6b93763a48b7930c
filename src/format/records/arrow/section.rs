//! Turns the rows of a portion into entries.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{Array, RecordBatch};
use arrow_schema::FieldRef;

use super::file::Portion;
use super::guard::{corrupt, guarded};
use super::leaves::{LeafArrays, LeafKind};
use super::plain::RowBlock;
use super::row::{ArrowRow, JoinedGroup};
use super::table::{Adoption, ArrowRows, ArrowTable, RowNumbers, Spot, TypedArray};
use super::values::{push_text, with_value};
use crate::error::{ENTRY_LIMIT, ReadError};
use crate::format::names::first_part;
use crate::format::records::packed::Records;
use crate::format::records::section::Section;
use crate::format::strays::StraySearch;
use crate::format::table::{Part, Slot};
use crate::format::value::Value;
use crate::format::{Field, ReadOptions, Wanted};

/// The rows that take the fast path together, or not at all.
const PLAIN_ROWS: usize = 64;

/// How the rows of one file are read.
pub(super) struct ArrowReading {
    source: Arc<ArrowTable>,
    /// The top-level columns that are decoded, in order.
    pub(super) roots: Vec<usize>,
    /// The leaves that make up an entry's note.
    note_leaves: Vec<usize>,
    wanted: Wanted,
    search: StraySearch,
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
        let wanted = &options.wanted;
        let roles = &source.roles;
        let mut note_leaves = Vec::new();
        if wanted.notes {
            note_leaves.extend(
                (0..leaves.len()).filter(|&leaf| {
                    !roles.is_used(leaf) && !wanted.is_substitute(&leaves[leaf].name)
                }),
            );
        }
        let searched = roles.slots().flat_map(|slot| &slot.columns);
        let searched = searched.chain(&note_leaves).map(|&leaf| &leaves[leaf]);
        let taken = leaves.iter().filter(|leaf| {
            let names = [first_part(&leaf.name), &leaf.name];
            names
                .into_iter()
                .any(|name| wanted.takes(name, roles.is_other(name)))
        });
        let mut roots: Vec<usize> = searched.chain(taken).map(|leaf| leaf.path[0]).collect();
        if wanted.whole_rows {
            roots.extend(0..source.schema.fields().len());
        }
        roots.sort_unstable();
        roots.dedup();
        Self {
            source: Arc::new(source),
            roots,
            note_leaves,
            wanted: wanted.clone(),
            search: StraySearch::new(options),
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
        let mut adoptions = Vec::new();
        for start in rows.clone().step_by(PLAIN_ROWS) {
            let block = RowBlock {
                roles,
                search: &self.search,
                arrays: &batch.arrays,
                groups: &groups,
                rows: start..rows.end.min(start + PLAIN_ROWS),
            };
            if !self.note_leaves.is_empty() || block.push_if_plain(records).is_none() {
                self.pack_each(&block, batch.rows_before, &mut adoptions, records)?;
            }
        }
        if self.wanted.needs_values(&roles.names) || !self.source.partitions.is_empty() {
            self.offer_values(batch, rows.clone(), records);
        }
        if self.wanted.whole_rows {
            records.origin = Some(Box::new(ArrowRows {
                source: self.source.clone(),
                batch: batch.batch.clone(),
                numbers: RowNumbers::From(batch.rows_before),
                offset: rows.start,
                adoptions,
            }));
        }
        Ok(())
    }

    /// `rows_before` are those of the file before the block's batch.
    fn pack_each(
        &self,
        block: &RowBlock<'_>,
        rows_before: u64,
        adoptions: &mut Vec<Adoption>,
        records: &mut Records,
    ) -> Result<(), ReadError> {
        let mut note = Vec::new();
        for row in block.rows.clone() {
            let table_row = ArrowRow {
                arrays: block.arrays,
                groups: block.groups,
                row,
            };
            let position = records.len() as u64;
            let entry = block
                .roles
                .read(&table_row, |_| position, &mut records.strays)
                .expect("the puzzles' columns are decoded");
            let fields = entry.fields;
            if let (Some(slot), Some(solution), true) =
                (entry.adopted_from, &fields.solution, self.wanted.whole_rows)
            {
                let spot = self.spot_of(solution, &slot, &table_row);
                adoptions.push(Adoption { row, slot, spot });
            }
            let solution_length = fields
                .solution
                .as_ref()
                .map_or(0, |field| field.cells.len());
            if fields.puzzle.cells.len().max(solution_length) > ENTRY_LIMIT {
                return Err(ReadError::EntryTooLong.at_entry(rows_before + row as u64 + 1));
            }
            self.write_note(block.arrays, row, &mut note);
            records.push(0, fields, &note);
        }
        Ok(())
    }

    fn spot_of(&self, solution: &Field<'_>, slot: &Slot, row: &ArrowRow<'_>) -> Spot {
        if slot
            .single()
            .is_some_and(|leaf| self.source.leaves[leaf].kind == LeafKind::Text)
        {
            return Spot::Text(solution.at.clone());
        }
        match slot.read(row) {
            Some(whole) if whole.cells == solution.cells => Spot::Whole,
            _ => Spot::Nested(solution.cells.to_vec()),
        }
    }

    fn write_note(&self, arrays: &LeafArrays, row: usize, note: &mut Vec<u8>) {
        note.clear();
        for (position, array) in self
            .note_leaves
            .iter()
            .filter_map(|&leaf| arrays.get(leaf))
            .enumerate()
        {
            if position > 0 {
                note.push(b',');
            }
            push_text(array, row, note);
        }
    }

    /// Offers whole columns: a struct and then its leaves, the index, and the folders' keys.
    fn offer_values(&self, batch: &OpenBatch, rows: Range<usize>, records: &mut Records) {
        let source = &self.source;
        let mut own = records.own.entry(0, &self.wanted);
        let mut offer = |name: &[u8], field: &FieldRef, array: Option<&dyn Array>| {
            let taken = own.offer(0, name, || source.roles.is_other(name));
            if let (Some(taken), Some(array)) = (taken, array) {
                for row in rows.clone() {
                    with_value(array, row, &mut |value| taken.values.push(value));
                }
                taken.original = Some(Box::new(TypedArray {
                    field: field.clone(),
                    array: array.slice(rows.start, rows.len()),
                }));
            }
        };
        for (root, field) in source.schema.fields().iter().enumerate() {
            let position = self.roots.binary_search(&root).ok();
            let array = position.map(|position| &**batch.batch.column(position));
            offer(field.name().as_bytes(), field, array);
        }
        for (position, leaf) in source.leaves.iter().enumerate() {
            if leaf.path.len() > 1 {
                offer(&leaf.name, &leaf.field, batch.arrays.get(position));
            }
        }
        // pandas' own numbering of the rows says nothing, unless it is asked for.
        if let Some(index) = &source.index
            && let Some(taken) = own.offer(0, index.column.as_bytes(), || !index.name.is_null())
        {
            for row in rows.clone() {
                let label = index.label(batch.rows_before + row as u64);
                taken.values.push_integer(label);
            }
        }
        for (key, value) in &source.partitions {
            if let Some(taken) = own.offer(0, key.as_bytes(), || true) {
                let value = value.as_ref().map(|text| Value::Text(text.as_bytes()));
                rows.clone()
                    .for_each(|_| taken.values.push(value.unwrap_or(Value::Null)));
            }
        }
    }
}

/// A decoded batch, some of whose rows are still to be read.
struct OpenBatch {
    batch: Arc<RecordBatch>,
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
            batch: Arc::new(batch),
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
