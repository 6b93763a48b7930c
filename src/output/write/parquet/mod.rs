//! Writes a table as Parquet. Each row group is encoded as an errand, so that several are at a time.

mod categories;
mod chunk;
mod settings;
mod strings;

use std::io::Write;
use std::sync::Arc;

use arrow_schema::{DataType, SchemaRef};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{
    ArrowColumnChunk, ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves,
};
use parquet::basic::Compression;
use parquet::errors::Result as ParquetResult;
use parquet::file::properties::WriterPropertiesPtr;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::SchemaDescriptor;

use self::chunk::Encoded;
use super::slabs::{Slab, Slabs, final_schema};
use super::{Piece, Writer, failed, guarded};
use crate::error::Error;
use crate::format::records::Stored;
use crate::pool::Errands;

/// A row group has this much of each column, within the bounds. The footer has an entry for each column
/// of each group, and is held in memory, so a wide table needs larger groups.
const COLUMN_BYTES: usize = 256 << 10;
const LEAST_GROUP_BYTES: usize = 4 << 20;
const MOST_GROUP_BYTES: usize = 16 << 20;

pub(super) struct ParquetWriter {
    like: Stored,
    /// The first piece gives the table's schema, and with it the size of the row groups.
    table: Option<(SchemaRef, Slabs)>,
    /// It is started when the first row group has shown its values.
    file: Option<OpenFile>,
    groups: Errands<Result<Vec<Chunk>, Error>>,
}

struct OpenFile {
    writer: SerializedFileWriter<Vec<u8>>,
    factory: ArrowRowGroupWriterFactory,
    plan: Arc<FilePlan>,
}

/// What the encoding of each row group goes by.
struct FilePlan {
    schema: SchemaRef,
    stored: SchemaDescriptor,
    properties: WriterPropertiesPtr,
}

/// One leaf of a row group.
enum Chunk {
    OfCrate(ArrowColumnChunk),
    Own(Encoded),
}

impl ParquetWriter {
    pub(super) fn new(like: Stored, threads: usize) -> Self {
        Self {
            like,
            table: None,
            file: None,
            groups: Errands::new(threads),
        }
    }

    fn open(&mut self, first: Option<&Slab>) -> ParquetResult<Option<&mut OpenFile>> {
        if let (None, Some((table, _))) = (&self.file, &self.table) {
            let schema = final_schema(table, &self.like);
            let options = settings::options(table, &schema, &self.like, first)?;
            let (writer, factory) =
                ArrowWriter::try_new_with_options(Vec::new(), schema.clone(), options)?
                    .into_serialized_writer()?;
            let plan = Arc::new(FilePlan {
                schema,
                stored: writer.schema_descr().clone(),
                properties: writer.properties().clone(),
            });
            self.file = Some(OpenFile {
                writer,
                factory,
                plan,
            });
        }
        Ok(self.file.as_mut())
    }

    fn start_group(&mut self, slab: Slab) -> Result<(), Error> {
        let Some(file) = self.open(Some(&slab)).map_err(failed)? else {
            return Ok(());
        };
        // The group's number matters only to encryption.
        let writers = file.factory.create_column_writers(0).map_err(failed)?;
        let plan = file.plan.clone();
        self.groups
            .push(move || guarded(|| plan.encode(&slab, writers).map_err(failed)));
        Ok(())
    }

    fn write_group(&mut self, chunks: Vec<Chunk>, out: &mut dyn Write) -> Result<(), Error> {
        let Some(file) = &mut self.file else {
            return Ok(());
        };
        file.append(chunks).map_err(failed)?;
        file.drain(out)
    }
}

impl OpenFile {
    fn append(&mut self, chunks: Vec<Chunk>) -> ParquetResult<()> {
        let mut group = self.writer.next_row_group()?;
        for chunk in chunks {
            match chunk {
                Chunk::OfCrate(chunk) => chunk.append_to_row_group(&mut group)?,
                Chunk::Own((bytes, closed)) => group.append_column(&bytes, closed)?,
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

impl FilePlan {
    /// `writers` has one for each leaf.
    fn encode(&self, slab: &Slab, writers: Vec<ArrowColumnWriter>) -> ParquetResult<Vec<Chunk>> {
        let mut writers = writers.into_iter();
        let mut chunks = Vec::new();
        for (position, field) in self.schema.fields().iter().enumerate() {
            let leaves = (chunks.len()..self.stored.num_columns())
                .take_while(|&leaf| self.stored.get_column_root_idx(leaf) == position);
            let mut writers = Vec::from_iter(writers.by_ref().take(leaves.count()));
            if let Some(encoded) = self.encode_without_crate(slab, position, chunks.len())? {
                chunks.push(Chunk::Own(encoded));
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
                chunks.push(Chunk::OfCrate(writer.close()?));
            }
        }
        Ok(chunks)
    }

    /// `leaf` is the first of the column at `position`.
    fn encode_without_crate(
        &self,
        slab: &Slab,
        position: usize,
        leaf: usize,
    ) -> ParquetResult<Option<Encoded>> {
        let column = self.stored.column(leaf);
        let data_type = self.schema.field(position).data_type();
        if let DataType::Dictionary(..) = data_type {
            return categories::encode(&slab.column(position, 0..slab.rows)?, column);
        }
        if data_type.is_string()
            && !self.properties.dictionary_enabled(column.path())
            && let Compression::ZSTD(_) = self.properties.compression(column.path())
        {
            return strings::encode(slab, position, column).map(Some);
        }
        Ok(None)
    }
}

impl Writer for ParquetWriter {
    fn write(&mut self, piece: Piece, out: &mut dyn Write) -> Result<(), Error> {
        let (_, slabs) = self.table.get_or_insert_with(|| {
            let schema = piece.table.schema();
            let bytes = COLUMN_BYTES * schema.flattened_fields().len();
            (
                schema,
                Slabs::new(bytes.clamp(LEAST_GROUP_BYTES, MOST_GROUP_BYTES)),
            )
        });
        for slab in slabs.push(piece.table) {
            self.start_group(slab)?;
        }
        while let Some(chunks) = self.groups.pop_ready() {
            self.write_group(chunks?, out)?;
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write) -> Result<(), Error> {
        if let Some(slab) = self.table.as_mut().and_then(|(_, slabs)| slabs.finish()) {
            self.start_group(slab)?;
        }
        while let Some(chunks) = self.groups.pop() {
            self.write_group(chunks?, out)?;
        }
        let Some(file) = self.open(None).map_err(failed)? else {
            return Ok(());
        };
        file.writer.finish().map_err(failed)?;
        file.drain(out)
    }
}
