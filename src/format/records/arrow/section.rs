//! Turns the rows of a portion into entries.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::RecordBatch;

use super::file::Portion;
use super::guard::{corrupt, guarded};
use super::leaves::{LeafArrays, LeafKind};
use super::row::{ArrowRow, JoinedGroup};
use super::table::{Adoption, ArrowRows, ArrowTable, Spot};
use super::values::{push_text, value_at};
use crate::error::{ENTRY_LIMIT, ReadError};
use crate::format::names::is_same_name;
use crate::format::records::packed::Records;
use crate::format::records::section::Section;
use crate::format::table::{Part, Slot};
use crate::format::{Field, ReadOptions, Value};

/// How the rows of one file are read.
pub(super) struct ArrowReading {
    source: Arc<ArrowTable>,
    /// The top-level columns that are decoded, in order.
    pub(super) roots: Vec<usize>,
    /// The leaves that make up an entry's note.
    note_leaves: Vec<usize>,
    wanted: Vec<WantedColumn>,
    keeps_rows: bool,
}

/// Where the values of a column that the output asks for come from.
enum WantedColumn {
    Leaf(usize),
    /// A top-level struct, by its position.
    Struct(usize),
    Index,
    Constant(Value),
}

impl WantedColumn {
    fn named(name: &str, source: &ArrowTable) -> Self {
        let mut leaves = source.leaves.iter();
        if let Some(leaf) = leaves.position(|leaf| is_same_name(name, &leaf.name)) {
            return Self::Leaf(leaf);
        }
        let mut fields = source.schema.fields().iter();
        if let Some(root) = fields.position(|field| is_same_name(name, field.name().as_bytes())) {
            return Self::Struct(root);
        }
        if let Some(index) = &source.index
            && is_same_name(name, index.column.as_bytes())
        {
            return Self::Index;
        }
        let mut partitions = source.partitions.iter();
        Self::Constant(
            match partitions.find(|(key, _)| is_same_name(name, key.as_bytes())) {
                Some((_, Some(value))) => Value::Text(value.clone().into_bytes()),
                Some((_, None)) => Value::Null,
                None => Value::Missing,
            },
        )
    }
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
        let mut used: Vec<usize> = source.roles.used_columns().collect();
        let mut note_leaves = Vec::new();
        if options.wanted.notes {
            note_leaves.extend(0..source.leaves.len());
            note_leaves.retain(|leaf| source.leaves[*leaf].kind.is_plain() && !used.contains(leaf));
        }
        let names = options.wanted.columns.iter();
        let wanted: Vec<_> = names
            .map(|name| WantedColumn::named(name, &source))
            .collect();

        used.extend(source.roles.spare.iter().flat_map(|slot| &slot.columns));
        used.extend(&note_leaves);
        let mut roots: Vec<usize> = used
            .iter()
            .map(|&leaf| source.leaves[leaf].path[0])
            .collect();
        for column in &wanted {
            match *column {
                WantedColumn::Leaf(leaf) => roots.push(source.leaves[leaf].path[0]),
                WantedColumn::Struct(root) => roots.push(root),
                WantedColumn::Index | WantedColumn::Constant(_) => {}
            }
        }
        if options.wanted.whole_rows {
            roots.extend(0..source.schema.fields().len());
        }
        roots.sort_unstable();
        roots.dedup();
        Self {
            source: Arc::new(source),
            roots,
            note_leaves,
            wanted,
            keeps_rows: options.wanted.whole_rows,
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
        let mut note = Vec::new();
        for row in rows.clone() {
            let table_row = ArrowRow {
                arrays: &batch.arrays,
                groups: &groups,
                row,
            };
            let position = (row - rows.start) as u64;
            let entry = roles
                .read(&table_row, |_| position, &mut records.strays)
                .expect("the puzzles' columns are decoded");
            let fields = entry.fields;
            if let (Some(slot), Some(solution), true) =
                (entry.adopted_from, &fields.solution, self.keeps_rows)
            {
                let spot = self.spot_of(solution, &slot, &table_row);
                adoptions.push(Adoption { row, slot, spot });
            }
            let solution_length = fields
                .solution
                .as_ref()
                .map_or(0, |field| field.cells.len());
            if fields.puzzle.cells.len().max(solution_length) > ENTRY_LIMIT {
                let entry = batch.rows_before + row as u64 + 1;
                return Err(ReadError::EntryTooLong.at_entry(entry));
            }
            self.write_note(&batch.arrays, row, &mut note);
            records.push(0, fields, &note);
            for column in &self.wanted {
                records.push_value(self.value(column, batch, row));
            }
        }
        if self.keeps_rows {
            records.origin = Some(Box::new(ArrowRows {
                source: self.source.clone(),
                batch: batch.batch.clone(),
                rows_before: batch.rows_before,
                offset: rows.start,
                adoptions,
            }));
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

    fn value(&self, column: &WantedColumn, batch: &OpenBatch, row: usize) -> Value {
        match column {
            WantedColumn::Leaf(leaf) => batch
                .arrays
                .get(*leaf)
                .map_or(Value::Missing, |array| value_at(array, row)),
            WantedColumn::Struct(root) => {
                let position = self.roots.partition_point(|other| other < root);
                value_at(batch.batch.column(position), row)
            }
            WantedColumn::Index => self.source.index.as_ref().map_or(Value::Missing, |index| {
                let label = index.label(batch.rows_before + row as u64);
                Value::Json(label.to_string().into_bytes())
            }),
            WantedColumn::Constant(value) => value.clone(),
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
        self.portion.stored_bytes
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
