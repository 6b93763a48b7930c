//! Turns the rows of a part into entries.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::RecordBatch;

use super::boards::BoardReader;
use super::guard::{corrupt, guarded};
use super::leaves::{LeafArrays, Slot};
use super::sightings::SlotSearch;
use super::values::{push_text, value_at};
use super::{Adoption, ArrowRows, Part, Source};
use crate::error::{ENTRY_LIMIT, ReadError};
use crate::format::names::{dotted, is_same_name};
use crate::format::records::{Records, Section};
use crate::format::strays::{Standing, Stray, StraySearch, Strays};
use crate::format::{Field, Fields, ReadOptions, Value};

/// How the rows of one file are read.
pub(super) struct Reading {
    source: Arc<Source>,
    /// The top-level columns that are decoded, in order.
    roots: Vec<usize>,
    search: StraySearch,
    /// For each of [`Source::others`].
    standings: Vec<Standing>,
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
    fn named(name: &str, source: &Source) -> Self {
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

impl Reading {
    pub(super) fn new(source: Source, is_named: bool, options: &ReadOptions) -> Self {
        let mut used = source.puzzle.leaves.clone();
        used.extend(source.solution.iter().flat_map(|slot| &slot.leaves));
        let mut note_leaves = Vec::new();
        if options.wanted.notes {
            note_leaves.extend(0..source.leaves.len());
            note_leaves.retain(|leaf| source.leaves[*leaf].kind.is_plain() && !used.contains(leaf));
        }
        let names = options.wanted.columns.iter();
        let wanted: Vec<_> = names
            .map(|name| WantedColumn::named(name, &source))
            .collect();

        used.extend(source.others.iter().flat_map(|slot| &slot.leaves));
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
            standings: source
                .others
                .iter()
                .map(|slot| standing(slot, is_named))
                .collect(),
            source: Arc::new(source),
            roots,
            search: StraySearch::new(options),
            note_leaves,
            wanted,
            keeps_rows: options.wanted.whole_rows,
        }
    }

    pub(super) fn roots(&self) -> &[usize] {
        &self.roots
    }

    /// Makes an entry of each of `rows`.
    fn pack(
        &self,
        batch: &OpenBatch,
        rows: Range<usize>,
        records: &mut Records,
    ) -> Result<(), ReadError> {
        let source = &*self.source;
        let mut puzzles = self.reader(&source.puzzle, batch, &rows);
        let mut solutions = source
            .solution
            .as_ref()
            .map(|slot| self.reader(slot, batch, &rows));
        let mut others = Others::new(self, &batch.arrays, rows.clone());
        let mut note = Vec::new();
        for row in rows.clone() {
            let solution = solutions.as_mut().map(|reader| reader.field(row));
            let mut fields = Fields {
                puzzle: puzzles.field(row),
                solution: solution.and_then(Field::into_solution),
            };
            let solution_length = fields
                .solution
                .as_ref()
                .map_or(0, |field| field.cells.len());
            if fields.puzzle.cells.len().max(solution_length) > ENTRY_LIMIT {
                let entry = batch.rows_before + row as u64 + 1;
                return Err(ReadError::EntryTooLong.at_entry(entry));
            }
            others.account(row, &mut fields, &mut records.strays);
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
                adoptions: others.adoptions,
            }));
        }
        Ok(())
    }

    fn reader<'b>(
        &self,
        slot: &Slot,
        batch: &'b OpenBatch,
        rows: &Range<usize>,
    ) -> BoardReader<'b> {
        BoardReader::new(slot, &self.source.leaves, &batch.arrays, rows.clone())
    }

    fn write_note(&self, arrays: &LeafArrays, row: usize, note: &mut Vec<u8>) {
        note.clear();
        for (position, &leaf) in self.note_leaves.iter().enumerate() {
            if position > 0 {
                note.push(b',');
            }
            push_text(arrays.get(leaf), row, note);
        }
    }

    fn value(&self, column: &WantedColumn, batch: &OpenBatch, row: usize) -> Value {
        match column {
            WantedColumn::Leaf(leaf) => value_at(batch.arrays.get(*leaf), row),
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

fn standing(slot: &Slot, is_named: bool) -> Standing {
    if is_named {
        Standing::Column(dotted(&slot.name))
    } else {
        Standing::Loose
    }
}

/// Accounts for the boards that some rows have outside the chosen columns.
struct Others<'a> {
    reading: &'a Reading,
    /// Each with its index in [`Source::others`].
    searches: Vec<(usize, SlotSearch<'a>)>,
    first_row: usize,
    adoptions: Vec<Adoption>,
}

impl<'a> Others<'a> {
    fn new(reading: &'a Reading, arrays: &'a LeafArrays, rows: Range<usize>) -> Self {
        let source = &reading.source;
        let mut searches = Vec::new();
        for (index, slot) in source.others.iter().enumerate() {
            let search =
                SlotSearch::new(reading.search, slot, &source.leaves, arrays, rows.clone());
            searches.extend(search.map(|search| (index, search)));
        }
        Self {
            reading,
            searches,
            first_row: rows.start,
            adoptions: Vec::new(),
        }
    }

    #[inline]
    fn account(&mut self, row: usize, fields: &mut Fields<'_>, strays: &mut Strays) {
        for (slot, search) in &mut self.searches {
            for (sighting, place) in search.find(row) {
                let stray = Stray {
                    position: (row - self.first_row) as u64,
                    standing: self.reading.standings[*slot].clone(),
                };
                let had_solution = fields.solution.is_some();
                self.reading.search.account(sighting, stray, fields, strays);
                if !had_solution && fields.solution.is_some() {
                    let slot = *slot;
                    self.adoptions.push(Adoption { row, slot, place });
                }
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

pub(super) struct PartSection {
    reading: Arc<Reading>,
    part: Part,
    rows_read: u64,
    open: Option<OpenBatch>,
}

impl PartSection {
    pub(super) fn new(reading: Arc<Reading>, part: Part) -> Self {
        Self {
            reading,
            part,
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

    /// The part must have exactly the rows that it claims.
    fn next_batch(&mut self) -> Result<OpenBatch, ReadError> {
        let source = &self.reading.source;
        let left = self.part.rows - self.rows_read;
        let batch = self.part.batches.next().transpose()?;
        let rows = batch.as_ref().map_or(0, |batch| batch.num_rows() as u64);
        let has_surplus = rows > left || rows == left && self.part.batches.next().is_some();
        let Some(batch) = batch.filter(|_| rows > 0 && !has_surplus) else {
            return Err(corrupt(
                source.format,
                "it does not have the rows that it claims",
            ));
        };
        Ok(OpenBatch {
            arrays: LeafArrays::new(&source.leaves, &self.reading.roots, &batch)?,
            batch: Arc::new(batch),
            rows_before: self.part.rows_before + self.rows_read,
            next_row: 0,
        })
    }
}

impl Section for PartSection {
    fn stored_bytes(&self) -> u64 {
        self.part.stored_bytes
    }

    fn is_finished(&self) -> bool {
        self.rows_read == self.part.rows
    }

    fn read(&mut self, limit: usize, records: &mut Records) -> Result<(), ReadError> {
        let result = guarded(self.reading.source.format, || {
            self.read_rows(limit, records)
        });
        if result.is_err() {
            self.rows_read = self.part.rows;
        }
        result
    }
}
