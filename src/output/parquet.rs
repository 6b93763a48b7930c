//! Copies a Parquet file's chosen rows, column by column, keeping its schema and metadata.

use std::io::Write;
use std::sync::Arc;

use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::reader::FileReader;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::ColumnDescPtr;

use super::convert::Changes;
use crate::error::{Error, Trouble};
use crate::format::parquet::{Levels, Table, guarded};
use crate::pipeline::{FileInfo, Part};

/// Equal for files whose rows can share one schema.
pub(super) fn signature(table: &Table) -> String {
    let describe = |leaf: &ColumnDescPtr| {
        let levels = "?".repeat(leaf.max_def_level().max(0) as usize);
        let logical = leaf
            .logical_type_ref()
            .map(|logical| format!(" {logical:?}"))
            .unwrap_or_default();
        format!("{} {}{logical}{levels}", leaf.path(), leaf.physical_type())
    };
    let columns = table
        .schema()
        .columns()
        .iter()
        .map(describe)
        .collect::<Vec<_>>()
        .join(", ");
    format!(
        "parquet with {}",
        crate::text::printable(columns.as_bytes(), usize::MAX)
    )
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Kept,
    /// Kept, with the next of the new grids.
    Rewritten,
    Dropped,
}

/// Gathers the fate of each row of a row group, and then copies the group.
pub(super) struct Filter {
    /// These write to memory, which is drained after each row group, so that a failed write is told
    /// apart from a corrupt input.
    kept: SerializedFileWriter<Vec<u8>>,
    rejects: Option<SerializedFileWriter<Vec<u8>>>,
    name: Arc<str>,
    table: Arc<Table>,
    group: usize,
    fates: Vec<Fate>,
    /// A new puzzle and solution for each rewritten row. A solution of zeros is to stay as it is.
    grids: Vec<u8>,
}

impl Filter {
    pub(super) fn new(
        file: &FileInfo,
        table: &Arc<Table>,
        with_rejects: bool,
    ) -> Result<Self, Error> {
        let metadata = table.reader.metadata();
        let mut properties = WriterProperties::builder()
            .set_key_value_metadata(metadata.file_metadata().key_value_metadata().cloned());
        for column in metadata
            .row_groups()
            .iter()
            .take(1)
            .flat_map(|group| group.columns())
        {
            properties = properties
                .set_column_compression(column.column_path().clone(), column.compression());
        }
        let (properties, name) = (Arc::new(properties.build()), file.name.path.clone());
        let writer = || {
            let schema = table.schema().root_schema_ptr();
            guarded(|| SerializedFileWriter::new(Vec::new(), schema, properties.clone()))
                .map_err(|trouble| failed(&name, &trouble))
        };
        let (kept, rejects) = (writer()?, with_rejects.then(writer).transpose()?);
        Ok(Self {
            kept,
            rejects,
            name,
            table: table.clone(),
            group: 0,
            fates: Vec::new(),
            grids: Vec::new(),
        })
    }

    pub(super) fn next_file(&mut self, file: &FileInfo, table: &Arc<Table>) {
        (self.name, self.table, self.group) = (file.name.path.clone(), table.clone(), 0);
        self.fates.clear();
        self.grids.clear();
    }

    pub(super) fn part<'w>(
        &mut self,
        part: &Part<'_>,
        changes: Changes,
        kept: &mut dyn Write,
        rejects: Option<&mut (dyn Write + Send + 'w)>,
    ) -> Result<(), Error> {
        self.fates
            .extend(part.batch.records.iter().map(|record| match record.fault {
                Some(_) => Fate::Dropped,
                None if changes.rewrites(record) => Fate::Rewritten,
                None => Fate::Kept,
            }));
        self.grids.extend_from_slice(&part.rendered.kept);
        let groups = self.table.reader.metadata().row_groups();
        self.group += groups[self.group..]
            .iter()
            .take_while(|group| group.num_rows() <= 0)
            .count();
        if groups
            .get(self.group)
            .is_none_or(|group| group.num_rows() as usize != self.fates.len())
        {
            return Ok(());
        }
        let rows = Rows {
            table: &self.table,
            group: self.group,
            fates: &self.fates,
            grids: &self.grids,
        };
        guarded(|| {
            rows.copy(false, &mut self.kept)?;
            self.rejects
                .as_mut()
                .map_or(Ok(()), |writer| rows.copy(true, writer))
        })
        .map_err(|trouble| failed(&self.name, &trouble))?;
        self.group += 1;
        self.fates.clear();
        self.grids.clear();
        self.drain(kept, rejects)
    }

    pub(super) fn finish<'w>(
        mut self,
        kept: &mut dyn Write,
        rejects: Option<&mut (dyn Write + Send + 'w)>,
    ) -> Result<(), Error> {
        guarded(|| {
            [Some(&mut self.kept), self.rejects.as_mut()]
                .into_iter()
                .flatten()
                .try_for_each(|writer| writer.finish().map(drop))
        })
        .map_err(|trouble| failed(&self.name, &trouble))?;
        self.drain(kept, rejects)
    }

    fn drain<'w>(
        &mut self,
        kept: &mut dyn Write,
        rejects: Option<&mut (dyn Write + Send + 'w)>,
    ) -> Result<(), Error> {
        kept.write_all(&std::mem::take(self.kept.inner_mut()))?;
        if let (Some(writer), Some(rejects)) = (&mut self.rejects, rejects) {
            rejects.write_all(&std::mem::take(writer.inner_mut()))?;
        }
        Ok(())
    }
}

fn failed(name: &str, trouble: &Trouble) -> Error {
    Error::Input(crate::text::printable(format!("{name}: {trouble}").as_bytes(), 8192).into_owned())
}

struct Rows<'r> {
    table: &'r Table,
    group: usize,
    fates: &'r [Fate],
    grids: &'r [u8],
}

impl Rows<'_> {
    /// Writes the dropped rows, or the others, as one row group.
    fn copy(
        &self,
        dropped: bool,
        file: &mut SerializedFileWriter<Vec<u8>>,
    ) -> Result<(), ParquetError> {
        if !self
            .fates
            .iter()
            .any(|&fate| (fate == Fate::Dropped) == dropped)
        {
            return Ok(());
        }
        let (source, mut group) = (
            self.table.reader.get_row_group(self.group)?,
            file.next_row_group()?,
        );
        let digit = |cells: &[u8]| {
            if let [cell] = cells {
                Some(cell.saturating_sub(b'0'))
            } else {
                None
            }
        };
        let text = |cells: &[u8]| ByteArray::from(cells.to_vec());
        for index in 0..self.table.schema().num_columns() {
            let mut writer = group
                .next_column()?
                .ok_or_else(|| ParquetError::General("a column is missing".into()))?;
            let out = Column {
                rows: self,
                index,
                dropped,
                writer: &mut writer,
            };
            match source.get_column_reader(index)? {
                ColumnReader::ByteArrayColumnReader(reader) => {
                    out.copy(reader, |cells| Some(text(cells)))
                }
                ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                    out.copy(reader, |cells| Some(text(cells).into()))
                }
                ColumnReader::Int32ColumnReader(reader) => {
                    out.copy(reader, |cells| digit(cells).map(i32::from))
                }
                ColumnReader::Int64ColumnReader(reader) => {
                    out.copy(reader, |cells| digit(cells).map(i64::from))
                }
                ColumnReader::FloatColumnReader(reader) => {
                    out.copy(reader, |cells| digit(cells).map(f32::from))
                }
                ColumnReader::DoubleColumnReader(reader) => {
                    out.copy(reader, |cells| digit(cells).map(f64::from))
                }
                ColumnReader::BoolColumnReader(reader) => out.copy(reader, |_| None),
                ColumnReader::Int96ColumnReader(reader) => out.copy(reader, |_| None),
            }?;
            writer.close()?;
        }
        group.close().map(drop)
    }
}

struct Column<'c, 'w> {
    rows: &'c Rows<'c>,
    index: usize,
    dropped: bool,
    writer: &'c mut SerializedColumnWriter<'w>,
}

impl Column<'_, '_> {
    /// `value` makes one value of this column from some new cells.
    fn copy<D: DataType>(
        self,
        mut reader: ColumnReaderImpl<D>,
        value: impl Fn(&[u8]) -> Option<D::T>,
    ) -> Result<(), ParquetError> {
        let Rows {
            table,
            fates,
            grids,
            ..
        } = *self.rows;
        let column = table.schema().column(self.index);
        let half = [Some(table.puzzle), table.solution]
            .iter()
            .position(|&index| index == Some(self.index));
        let mut new_grids = grids
            .as_chunks::<81>()
            .0
            .chunks(2)
            .map(|pair| half.map(|half| &pair[half]).filter(|grid| grid[0] != 0));
        let wrong = |why: &str| ParquetError::General(format!("column {} {why}", column.path()));
        for fates in fates.chunks(1024) {
            let old = Levels::read(&mut reader, fates.len())?;
            let slots: Vec<_> = old.slots(&column).collect();
            let rows: Vec<_> = slots.chunk_by(|_, next| next.1 != 0).collect();
            if rows.len() != fates.len() {
                return Err(wrong("has too few rows"));
            }
            let mut new = Levels {
                definitions: Vec::new(),
                repetitions: Vec::new(),
                values: Vec::new(),
            };
            for (row, &fate) in rows
                .into_iter()
                .zip(fates)
                .filter(|(_, fate)| (**fate == Fate::Dropped) == self.dropped)
            {
                new.repetitions.extend(row.iter().map(|slot| slot.1));
                if let Some(grid) = (fate == Fate::Rewritten)
                    .then(|| new_grids.next())
                    .flatten()
                    .flatten()
                {
                    let values = grid
                        .chunks((81 / row.len()).max(1))
                        .map(&value)
                        .collect::<Option<Vec<_>>>();
                    new.values.extend(
                        values
                            .filter(|values| values.len() == row.len())
                            .ok_or_else(|| wrong("cannot hold new cells"))?,
                    );
                    new.definitions
                        .extend(row.iter().map(|_| column.max_def_level()));
                } else {
                    new.values
                        .extend(row.iter().filter_map(|slot| slot.2.cloned()));
                    new.definitions.extend(row.iter().map(|slot| slot.0));
                }
            }
            let levels = |levels, highest: i16| (highest > 0).then_some(levels);
            let (definitions, repetitions) = (
                levels(&new.definitions[..], column.max_def_level()),
                levels(&new.repetitions[..], column.max_rep_level()),
            );
            self.writer
                .typed::<D>()
                .write_batch(&new.values, definitions, repetitions)?;
        }
        Ok(())
    }
}
