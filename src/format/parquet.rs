//! Parquet: reads the puzzle and solution columns of each row group.

use std::borrow::Cow;
use std::io::{BufReader, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, SchemaDescriptor};

use super::cells::push_cell;
use super::columns::{self, ENOUGH_ROWS, PATH_SEPARATOR, Tally};
use super::{Entry, Field, Flaw, Hints, Parcel};
use crate::error::{ENTRY_LIMIT, Trouble};
use crate::input::Store;
use crate::problem::Problem;

impl Length for Store {
    fn len(&self) -> u64 {
        self.length
    }
}

impl ChunkReader for Store {
    type T = BufReader<Box<dyn Read + Send>>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::with_capacity(
            1024,
            Box::new(self.reader_at(start)),
        ))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<bytes::Bytes, ParquetError> {
        if start.saturating_add(length as u64) > self.length {
            return Err(ParquetError::EOF(
                "a page lies beyond the end of the file".into(),
            ));
        }
        let mut buffer = vec![0; length];
        self.reader_at(start).read_exact(&mut buffer)?;
        Ok(buffer.into())
    }
}

/// Runs code of the parquet crate, which can panic on a corrupt file.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, Trouble> {
    let broken = |why: &dyn std::fmt::Display| {
        Trouble::Other(format!("the Parquet file is broken or cut short: {why}"))
    };
    catch_unwind(AssertUnwindSafe(work))
        .map_err(|_| broken(&"its data contradicts itself"))?
        .map_err(|error| broken(&error))
}

pub(crate) struct Table {
    pub(crate) reader: SerializedFileReader<Store>,
    /// Leaf columns.
    pub(crate) puzzle: usize,
    pub(crate) solution: Option<usize>,
    pub(crate) words: String,
    pub(crate) doubt: Option<String>,
}

impl Table {
    pub(crate) fn open(store: Store, hints: &Hints) -> Result<Arc<Self>, Trouble> {
        let reader = guarded(|| SerializedFileReader::new(store))?;
        let metadata = reader.metadata();
        let rows = metadata
            .row_groups()
            .iter()
            .try_fold(0i64, |sum, group| sum.checked_add(group.num_rows()));
        if rows != Some(metadata.file_metadata().num_rows()) {
            return guarded(|| Err(ParquetError::General("its row counts disagree".into())));
        }
        let Some(first_group) = metadata
            .row_groups()
            .iter()
            .position(|group| group.num_rows() > 0)
        else {
            return Err(Trouble::NoEntries("the Parquet file has no rows"));
        };
        let leaves = metadata.file_metadata().schema_descr().columns();
        let mut tallies: Vec<Tally> = leaves
            .iter()
            .map(|leaf| Tally::named(&name(leaf)))
            .collect();
        // Where names settle both columns, no other column is touched.
        let named = columns::choose(&tallies, hints)?.filter(|choice| choice.solution.is_some());
        if named.is_none()
            || tallies
                .iter()
                .filter(|tally| tally.is_named_puzzle())
                .count()
                > 1
        {
            for (index, tally) in tallies.iter_mut().enumerate() {
                let mut values = Values::default();
                guarded(|| {
                    Leaf::new(&reader, first_group, index)?.read(ENOUGH_ROWS as usize, &mut values)
                })?;
                (0..values.len()).for_each(|row| tally.add(&values.field(row).cells));
            }
        }
        let choice = columns::choose(&tallies, hints)?;
        let choice = choice.ok_or(Trouble::NoEntries(
            "no column of the Parquet file holds puzzles",
        ))?;
        Ok(Arc::new(Self {
            reader,
            puzzle: choice.puzzle,
            solution: choice.solution,
            words: choice.words,
            doubt: choice.doubt,
        }))
    }

    pub(crate) fn schema(&self) -> &SchemaDescriptor {
        self.reader.metadata().file_metadata().schema_descr()
    }

    /// Each row group that has rows, and its stored size.
    pub(crate) fn row_groups(
        self: &Arc<Self>,
        notes: bool,
    ) -> impl Iterator<Item = (RowGroup, u64)> {
        let groups = self
            .reader
            .metadata()
            .row_groups()
            .iter()
            .enumerate()
            .filter(|(_, group)| group.num_rows() > 0);
        groups.map(move |(index, group)| {
            let size = group.columns().iter().fold(0u64, |sum, column| {
                sum.saturating_add(column.compressed_size().max(0) as u64)
            });
            (
                RowGroup {
                    table: self.clone(),
                    index,
                    notes,
                    left: group.num_rows() as u64,
                    leaves: Vec::new(),
                },
                size,
            )
        })
    }
}

/// A leaf's name as users know it, without the levels that Parquet adds for a list.
fn name(leaf: &ColumnDescPtr) -> Vec<u8> {
    let parts = leaf.path().parts();
    let is_wrapper = |part: &&String| {
        leaf.max_rep_level() > 0
            && matches!(&part[..], "list" | "element" | "item" | "array" | "bag")
    };
    let kept = parts.len() - parts.iter().skip(1).rev().take_while(is_wrapper).count();
    parts[..kept]
        .iter()
        .map(String::as_bytes)
        .collect::<Vec<_>>()
        .join(&PATH_SEPARATOR)
}

/// The rows of one group that are still to be read.
pub(crate) struct RowGroup {
    table: Arc<Table>,
    index: usize,
    /// Whether the other plain columns are wanted, as each entry's note.
    notes: bool,
    left: u64,
    /// The puzzle, any solution, then the others. They are opened by the first read.
    leaves: Vec<(Leaf, Values)>,
}

impl RowGroup {
    pub(crate) fn is_finished(&self) -> bool {
        self.left == 0
    }

    /// Replaces the parcel's entries with up to `rows` more.
    pub(crate) fn read(&mut self, rows: usize, parcel: &mut Parcel) -> Result<(), Trouble> {
        let (table, rows) = (&self.table, self.left.min(rows as u64) as usize);
        guarded(|| {
            if self.leaves.is_empty() {
                let grids = [Some(table.puzzle), table.solution].into_iter().flatten();
                let is_note = |&index: &usize| {
                    self.notes
                        && !grids.clone().any(|i| i == index)
                        && table.schema().column(index).max_rep_level() == 0
                };
                for index in grids
                    .clone()
                    .chain((0..table.schema().num_columns()).filter(is_note))
                {
                    self.leaves.push((
                        Leaf::new(&table.reader, self.index, index)?,
                        Values::default(),
                    ));
                }
            }
            for (leaf, values) in &mut self.leaves {
                leaf.read(rows, values)?;
                let surplus = self.left == rows as u64 && leaf.read(1, &mut Values::default())? > 0;
                if values.len() != rows || surplus {
                    return Err(ParquetError::General(format!(
                        "row group {} does not have the rows it claims",
                        self.index + 1
                    )));
                }
            }
            Ok(())
        })?;
        self.left -= rows as u64;

        parcel.text.clear();
        parcel.entries.clear();
        let (grids, others) = self
            .leaves
            .split_at(1 + usize::from(table.solution.is_some()));
        for row in 0..rows {
            let entry = Entry {
                puzzle: grids[0].1.field(row),
                solution: grids.get(1).map(|(_, values)| values.field(row)),
            };
            if entry.puzzle.cells.len() > ENTRY_LIMIT {
                return Err(Trouble::EntryTooLong);
            }
            let note: Vec<&[u8]> = others.iter().map(|(_, values)| values.text(row)).collect();
            parcel.push(0, entry, &note.join(&b','));
        }
        Ok(())
    }
}

/// The text of some rows of one column.
#[derive(Default)]
struct Values {
    text: Vec<u8>,
    ends: Vec<usize>,
    /// The rows whose inner lists are not all nine long.
    ragged: Vec<usize>,
}

impl Values {
    fn len(&self) -> usize {
        self.ends.len()
    }

    fn text(&self, row: usize) -> &[u8] {
        &self.text[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    #[inline]
    fn field(&self, row: usize) -> Field<'_> {
        let text = self.text(row);
        if text.len() != 81 {
            return Field::within(text, 0..text.len());
        }
        let flaw = self.ragged.contains(&row).then(|| {
            Flaw(
                Problem::WrongLength,
                "its rows do not all have 9 cells".into(),
            )
        });
        Field {
            at: 0..0,
            cells: Cow::Borrowed(text),
            flaw,
        }
    }
}

/// A reader of one leaf column.
struct Leaf {
    reader: ColumnReader,
    column: ColumnDescPtr,
}

/// Some rows of a leaf column. A value is present where its definition level is the highest.
pub(crate) struct Levels<T> {
    pub(crate) definitions: Vec<i16>,
    pub(crate) repetitions: Vec<i16>,
    pub(crate) values: Vec<T>,
}

impl<T> Levels<T> {
    pub(crate) fn read<D: DataType<T = T>>(
        reader: &mut ColumnReaderImpl<D>,
        rows: usize,
    ) -> Result<Self, ParquetError> {
        let (mut definitions, mut repetitions, mut values) =
            (Vec::new(), Vec::new(), Vec::with_capacity(rows));
        let (_, _, levels) = reader.read_records(
            rows,
            Some(&mut definitions),
            Some(&mut repetitions),
            &mut values,
        )?;
        // A column without nulls or lists stores no such levels.
        definitions.resize(levels, 0);
        repetitions.resize(levels, 0);
        Ok(Self {
            definitions,
            repetitions,
            values,
        })
    }

    /// Each definition level and repetition level, with its value if it has one.
    pub(crate) fn slots(
        &self,
        column: &ColumnDescPtr,
    ) -> impl Iterator<Item = (i16, i16, Option<&T>)> {
        let (mut values, defined) = (self.values.iter(), column.max_def_level());
        let levels = self.definitions.iter().zip(&self.repetitions);
        levels.map(move |(&definition, &repetition)| {
            (
                definition,
                repetition,
                (definition == defined).then(|| values.next()).flatten(),
            )
        })
    }
}

impl Leaf {
    fn new(
        file: &SerializedFileReader<Store>,
        group: usize,
        index: usize,
    ) -> Result<Self, ParquetError> {
        let column = file.metadata().file_metadata().schema_descr().column(index);
        Ok(Self {
            reader: file.get_row_group(group)?.get_column_reader(index)?,
            column,
        })
    }

    /// Replaces `out` with up to `rows` rows, and returns their number.
    fn read(&mut self, rows: usize, out: &mut Values) -> Result<usize, ParquetError> {
        fn number(value: &impl ToString) -> Cow<'_, [u8]> {
            value.to_string().into_bytes().into()
        }
        fn integer<'v>(value: i64) -> Cow<'v, [u8]> {
            let digit = usize::try_from(value)
                .ok()
                .and_then(|digit| b"0123456789".get(digit..=digit));
            digit.map_or_else(|| value.to_string().into_bytes().into(), Cow::Borrowed)
        }
        fn float<'v>(value: f64) -> Cow<'v, [u8]> {
            if value.abs() < 1e15 || !value.is_finite() {
                value.to_string()
            } else {
                format!("{value:e}")
            }
            .into_bytes()
            .into()
        }
        let column = &self.column;
        match &mut self.reader {
            ColumnReader::ByteArrayColumnReader(r) => {
                out.fill(&Levels::read(r, rows)?, column, |v| v.data().into())
            }
            ColumnReader::FixedLenByteArrayColumnReader(r) => {
                out.fill(&Levels::read(r, rows)?, column, |v| v.data().into())
            }
            ColumnReader::Int32ColumnReader(r) => {
                out.fill(&Levels::read(r, rows)?, column, |&v| integer(v.into()))
            }
            ColumnReader::Int64ColumnReader(r) => {
                out.fill(&Levels::read(r, rows)?, column, |&v| integer(v))
            }
            ColumnReader::FloatColumnReader(r) => out.fill(&Levels::read(r, rows)?, column, number),
            ColumnReader::DoubleColumnReader(r) => {
                out.fill(&Levels::read(r, rows)?, column, |&v| float(v))
            }
            ColumnReader::BoolColumnReader(r) => out.fill(&Levels::read(r, rows)?, column, number),
            ColumnReader::Int96ColumnReader(r) => {
                out.fill(&Levels::read(r, rows)?, column, |v| integer(v.to_millis()))
            }
        }
        Ok(out.len())
    }
}

impl Values {
    fn fill<T>(
        &mut self,
        levels: &Levels<T>,
        column: &ColumnDescPtr,
        text: impl Fn(&T) -> Cow<'_, [u8]>,
    ) {
        self.text.clear();
        self.ends.clear();
        self.ragged.clear();
        let (depth, mut cells) = (column.max_rep_level(), 0);
        // One level below a value is a null item if items may be null, and else an empty list.
        let null_item = column
            .self_type()
            .is_optional()
            .then(|| column.max_def_level() - 1);
        for (definition, repetition, value) in levels.slots(column) {
            if repetition == 0 {
                self.ends.push(0);
                cells = 0;
            }
            let row = self.ends.len().saturating_sub(1);
            if depth == 2
                && (repetition < 2) != (cells % 9 == 0)
                && self.ragged.last() != Some(&row)
            {
                self.ragged.push(row);
            }
            match value.map(&text) {
                Some(value) if depth == 0 || value.len() > 6 => self.text.extend_from_slice(&value),
                Some(value) => push_cell(&value, &mut self.text),
                None if depth > 0 && Some(definition) == null_item => self.text.push(b'.'),
                None => {}
            }
            cells += 1;
            if let Some(end) = self.ends.last_mut() {
                *end = self.text.len();
            }
        }
    }
}
