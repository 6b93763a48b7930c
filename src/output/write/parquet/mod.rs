//! Writes a table as Parquet. Each row group is encoded as an errand, so that several are at a time.

mod categories;
mod settings;

use std::collections::VecDeque;
use std::io::Write;
use std::sync::Arc;

use arrow_schema::{DataType, SchemaRef};
use bytes::Bytes;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{
    ArrowColumnChunk, ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves,
};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result as ParquetResult;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::SchemaDescriptor;

use super::slabs::{Slab, Slabs, final_schema};
use super::{Piece, Writer, failed, guarded};
use crate::error::Error;
use crate::format::records::Stored;
use crate::pool::{Errand, Task};

/// A row group has this much of each column, within the bounds. The footer has an entry for each column
/// of each group, and is held in memory, so a wide table needs larger groups.
const COLUMN_BYTES: usize = 256 << 10;
const LEAST_GROUP_BYTES: usize = 4 << 20;
const MOST_GROUP_BYTES: usize = 16 << 20;

pub(super) struct ParquetWriter {
    like: Stored,
    threads: usize,
    /// The first piece gives the table's schema, and with it the size of the row groups.
    table: Option<(SchemaRef, Slabs)>,
    /// It is started when the first row group has shown its values.
    file: Option<OpenFile>,
    groups: VecDeque<Task<Result<Vec<Chunk>, Error>>>,
}

struct OpenFile {
    writer: SerializedFileWriter<Vec<u8>>,
    factory: ArrowRowGroupWriterFactory,
    schema: SchemaRef,
    stored: Arc<SchemaDescriptor>,
}

/// One leaf of a row group.
enum Chunk {
    Plain(ArrowColumnChunk),
    Categories(Bytes, ColumnCloseResult),
}

impl ParquetWriter {
    pub(super) fn new(like: Stored, threads: usize) -> Self {
        Self {
            like,
            threads,
            table: None,
            file: None,
            groups: VecDeque::new(),
        }
    }

    fn open(&mut self, first: Option<&Slab>) -> ParquetResult<Option<&mut OpenFile>> {
        if let (None, Some((table, _))) = (&self.file, &self.table) {
            let schema = final_schema(table, &self.like);
            let options = settings::options(table, &schema, &self.like, first)?;
            let (writer, factory) =
                ArrowWriter::try_new_with_options(Vec::new(), schema.clone(), options)?
                    .into_serialized_writer()?;
            let stored = Arc::new(writer.schema_descr().clone());
            self.file = Some(OpenFile {
                writer,
                factory,
                schema,
                stored,
            });
        }
        Ok(self.file.as_mut())
    }

    fn start_group(&mut self, slab: Slab) -> Result<Option<Errand>, Error> {
        let Some(file) = self.open(Some(&slab)).map_err(failed)? else {
            return Ok(None);
        };
        // The group's number matters only to encryption.
        let writers = file.factory.create_column_writers(0).map_err(failed)?;
        let (schema, stored) = (file.schema.clone(), file.stored.clone());
        let (task, errand) =
            Task::new(move || guarded(|| encode(&slab, &schema, &stored, writers).map_err(failed)));
        self.groups.push_back(task);
        Ok(Some(errand))
    }

    /// Writes the row groups that are ready, and waits for others until only `most` are left.
    fn write_groups(&mut self, most: usize, out: &mut dyn Write) -> Result<(), Error> {
        while let Some(file) = &mut self.file
            && let is_behind = self.groups.len() > most
            && let Some(task) = self.groups.pop_front_if(|task| is_behind || task.is_done())
        {
            let chunks = task.finish().transpose()?.unwrap_or_default();
            file.append(chunks).map_err(failed)?;
            file.drain(out)?;
        }
        Ok(())
    }
}

impl OpenFile {
    fn append(&mut self, chunks: Vec<Chunk>) -> ParquetResult<()> {
        let mut group = self.writer.next_row_group()?;
        for chunk in chunks {
            match chunk {
                Chunk::Plain(chunk) => chunk.append_to_row_group(&mut group)?,
                Chunk::Categories(bytes, closed) => group.append_column(&bytes, closed)?,
            }
        }
        group.close().map(drop)
    }

    fn drain(&mut self, out: &mut dyn Write) -> Result<(), Error> {
        out.write_all(self.writer.inner())?;
        self.writer.inner_mut().clear();
        Ok(())
    }
}

/// `writers` has one for each leaf.
fn encode(
    slab: &Slab,
    schema: &SchemaRef,
    stored: &SchemaDescriptor,
    writers: Vec<ArrowColumnWriter>,
) -> ParquetResult<Vec<Chunk>> {
    let mut writers = writers.into_iter();
    let mut chunks = Vec::new();
    for (position, field) in schema.fields().iter().enumerate() {
        let leaves =
            (0..stored.num_columns()).filter(|&leaf| stored.get_column_root_idx(leaf) == position);
        let mut writers = Vec::from_iter(writers.by_ref().take(leaves.count()));
        if matches!(field.data_type(), DataType::Dictionary(..))
            && let Some((bytes, closed)) = categories::encode(
                &slab.column(position, 0..slab.rows)?,
                stored.column(chunks.len()),
            )?
        {
            chunks.push(Chunk::Categories(bytes, closed));
            continue;
        }
        // A page's worth of rows stays in the cache.
        for start in (0..slab.rows).step_by(settings::PAGE_ROWS) {
            let array = slab.column(position, start..start + settings::PAGE_ROWS)?;
            for (leaf, writer) in compute_leaves(field, &array)?.iter().zip(&mut writers) {
                writer.write(leaf)?;
            }
        }
        for writer in writers {
            chunks.push(Chunk::Plain(writer.close()?));
        }
    }
    Ok(chunks)
}

impl Writer for ParquetWriter {
    fn write(&mut self, piece: Piece, out: &mut dyn Write) -> Result<Vec<Errand>, Error> {
        let (_, slabs) = self.table.get_or_insert_with(|| {
            let schema = piece.table.schema();
            let bytes = COLUMN_BYTES * schema.flattened_fields().len();
            (
                schema,
                Slabs::new(bytes.clamp(LEAST_GROUP_BYTES, MOST_GROUP_BYTES)),
            )
        });
        let mut errands = Vec::new();
        for slab in slabs.push(piece.table) {
            errands.extend(self.start_group(slab)?);
        }
        self.write_groups(self.threads, out)?;
        Ok(errands)
    }

    fn finish(&mut self, out: &mut dyn Write) -> Result<(), Error> {
        if let Some(slab) = self.table.as_mut().and_then(|(_, slabs)| slabs.finish()) {
            self.start_group(slab)?;
        }
        self.write_groups(0, out)?;
        let Some(file) = self.open(None).map_err(failed)? else {
            return Ok(());
        };
        file.writer.finish().map_err(failed)?;
        file.drain(out)
    }
}
