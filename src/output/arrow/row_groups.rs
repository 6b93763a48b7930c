//! Encodes the row groups of a Parquet file, several at a time, and their columns side by side.
//!
//! Batches wait until they make a *slab*. In a narrow table each slab is a row group. In a wide one
//! that would be too few rows, so slabs are added to one group until it is large enough.

use std::collections::HashSet;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch};
use arrow_schema::SchemaRef;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{
    ArrowColumnChunk, ArrowColumnWriter, ArrowLeafColumn, ArrowRowGroupWriterFactory,
    ArrowWriterOptions, compute_leaves,
};
use parquet::errors::Result;
use parquet::file::properties::WriterPropertiesBuilder;
use parquet::file::writer::SerializedFileWriter;
use rayon::prelude::*;

use crate::format::records::arrow::values::bytes_at;
use crate::pool::Relay;

const SLAB_BYTES: usize = 4 << 20;
const MOST_SLAB_ROWS: usize = 1 << 17;
/// A table with more leaves than this is wide.
const MOST_NARROW_LEAVES: usize = 8;
/// The encoded size of a wide table's row group, which is held in memory until it is complete.
const ROW_GROUP_BYTES: usize = 8 << 20;

pub(super) struct RowGroupWriter {
    schema: SchemaRef,
    /// What the file is to be started with, once the first slab has shown its values.
    settings: Option<(ArrowWriterOptions, WriterPropertiesBuilder)>,
    file: Option<(SerializedFileWriter<Vec<u8>>, ArrowRowGroupWriterFactory)>,
    slab: Vec<RecordBatch>,
    slab_bytes: usize,
    slab_rows: usize,
    /// The columns of a row group that is to go on.
    open_group: Option<Vec<ArrowColumnWriter>>,
    relay: Relay<Result<EncodedGroup>>,
}

enum EncodedGroup {
    Open(Vec<ArrowColumnWriter>),
    Complete(Vec<ArrowColumnChunk>),
}

impl RowGroupWriter {
    pub(super) fn new(
        schema: SchemaRef,
        options: ArrowWriterOptions,
        properties: WriterPropertiesBuilder,
        threads: usize,
    ) -> Self {
        Self {
            schema,
            settings: Some((options, properties)),
            file: None,
            slab: Vec::new(),
            slab_bytes: 0,
            slab_rows: 0,
            open_group: None,
            relay: Relay::new(threads),
        }
    }

    pub(super) fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        for array in batch.columns() {
            self.slab_bytes += size_of_rows(array)?;
        }
        self.slab_rows += batch.num_rows();
        self.slab.push(batch.clone());
        if self.slab_bytes >= SLAB_BYTES || self.slab_rows >= MOST_SLAB_ROWS {
            self.encode_slab(false)?;
        }
        Ok(())
    }

    pub(super) fn end_group(&mut self) -> Result<()> {
        if self.slab.is_empty() && self.file.is_none() {
            return Ok(());
        }
        self.encode_slab(true)
    }

    pub(super) fn finish(&mut self) -> Result<()> {
        self.encode_slab(true)?;
        self.wait()?;
        self.file()?.0.finish().map(drop)
    }

    /// The bytes that are ready.
    pub(super) fn take_bytes(&mut self) -> Vec<u8> {
        let bytes = self.file.as_mut().map(|(file, _)| file.inner_mut());
        bytes.map(std::mem::take).unwrap_or_default()
    }

    fn file(&mut self) -> Result<&mut (SerializedFileWriter<Vec<u8>>, ArrowRowGroupWriterFactory)> {
        if let Some((options, mut properties)) = self.settings.take() {
            for (position, field) in self.schema.fields().iter().enumerate() {
                if has_distinct_texts(&self.slab, position) {
                    let path = vec![field.name().clone()].into();
                    properties = properties.set_column_dictionary_enabled(path, false);
                }
            }
            let options = options.with_properties(properties.build());
            let writer =
                ArrowWriter::try_new_with_options(Vec::new(), self.schema.clone(), options);
            self.file = Some(writer?.into_serialized_writer()?);
        }
        Ok(self.file.as_mut().expect("a failed start ends the output"))
    }

    fn encode_slab(&mut self, ends_group: bool) -> Result<()> {
        let is_wide = self.file()?.0.schema_descr().num_columns() > MOST_NARROW_LEAVES;
        if is_wide {
            self.wait()?;
        }
        let writers = match self.open_group.take() {
            Some(writers) => writers,
            None if self.slab.is_empty() => return Ok(()),
            // The group's number matters only to encryption.
            None => self.file()?.1.create_column_writers(0)?,
        };
        let encoding = SlabEncoding {
            schema: self.schema.clone(),
            slab: std::mem::take(&mut self.slab),
            ends_group: ends_group || !is_wide,
            is_parallel: is_wide && self.relay.has_team(),
        };
        self.slab_bytes = 0;
        self.slab_rows = 0;
        match self.relay.push(move || encoding.run(writers)) {
            Some(group) => self.append(group?),
            None => Ok(()),
        }
    }

    fn wait(&mut self) -> Result<()> {
        while let Some(group) = self.relay.pop() {
            self.append(group?)?;
        }
        Ok(())
    }

    fn append(&mut self, group: EncodedGroup) -> Result<()> {
        match group {
            EncodedGroup::Open(writers) => self.open_group = Some(writers),
            EncodedGroup::Complete(chunks) => {
                let mut group = self.file()?.0.next_row_group()?;
                for chunk in chunks {
                    chunk.append_to_row_group(&mut group)?;
                }
                group.close()?;
            }
        }
        Ok(())
    }
}

struct SlabEncoding {
    schema: SchemaRef,
    slab: Vec<RecordBatch>,
    ends_group: bool,
    is_parallel: bool,
}

impl SlabEncoding {
    fn run(self, mut writers: Vec<ArrowColumnWriter>) -> Result<EncodedGroup> {
        for batch in self.slab {
            let mut leaves = Vec::new();
            for (field, array) in self.schema.fields().iter().zip(batch.columns()) {
                leaves.extend(compute_leaves(field, array)?);
            }
            let write =
                |(writer, leaf): (&mut ArrowColumnWriter, ArrowLeafColumn)| writer.write(&leaf);
            match self.is_parallel {
                true => writers.par_iter_mut().zip(leaves).try_for_each(write)?,
                false => writers.iter_mut().zip(leaves).try_for_each(write)?,
            }
        }
        let sizes = writers
            .iter()
            .map(ArrowColumnWriter::get_estimated_total_bytes);
        if !self.ends_group && sizes.sum::<usize>() < ROW_GROUP_BYTES {
            return Ok(EncodedGroup::Open(writers));
        }
        let chunks = writers.into_iter().map(ArrowColumnWriter::close);
        chunks.collect::<Result<_>>().map(EncodedGroup::Complete)
    }
}

/// The bytes that an array's own rows take. It depends on their values alone.
fn size_of_rows(array: &Arc<dyn Array>) -> Result<usize> {
    if let Some(dictionary) = array.as_any_dictionary_opt() {
        return Ok(dictionary.keys().to_data().get_slice_memory_size()?);
    }
    if let Some(texts) = array.as_string_view_opt() {
        return Ok(size_of::<u128>() * texts.len() + texts.total_buffer_bytes_used());
    }
    Ok(array.to_data().get_slice_memory_size()?)
}

/// Whether nearly all of a column's strings differ, as boards do. A dictionary then only costs.
fn has_distinct_texts(slab: &[RecordBatch], column: usize) -> bool {
    let arrays = slab.iter().map(|batch| batch.column(column));
    let plain = arrays.filter(|array| array.as_any_dictionary_opt().is_none());
    let texts = plain.flat_map(|array| (0..array.len()).filter_map(|row| bytes_at(array, row)));
    let distinct: HashSet<&[u8], foldhash::fast::RandomState> = texts.collect();
    let rows: usize = slab.iter().map(RecordBatch::num_rows).sum();
    100 * distinct.len() > 99 * rows
}
