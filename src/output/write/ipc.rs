//! Writes a table as an Arrow IPC file, or as a stream if the input was one.

use std::io::Write;

use arrow_array::RecordBatch;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use arrow_schema::{ArrowError, SchemaRef};

use super::slabs::{Slab, Slabs, final_schema};
use super::{Piece, Writer, failed};
use crate::error::Error;
use crate::format::records::Stored;
use crate::format::records::arrow::{IpcStyle, TableEncoding};

/// Readers hold a compressed batch whole.
const BATCH_BYTES: usize = 1 << 20;

pub(super) struct IpcWriter {
    like: Stored,
    may_be_stream: bool,
    slabs: Slabs,
    /// The first piece starts it.
    encoder: Option<(Encoder, SchemaRef)>,
}

enum Encoder {
    File(FileWriter<Vec<u8>>),
    Stream(StreamWriter<Vec<u8>>),
}

impl IpcWriter {
    pub(super) fn new(like: Stored, may_be_stream: bool) -> Self {
        Self {
            like,
            may_be_stream,
            slabs: Slabs::new(BATCH_BYTES),
            encoder: None,
        }
    }

    /// A new file is not compressed, and so can be mapped.
    fn start(&self, schema: &SchemaRef) -> Result<Encoder, ArrowError> {
        let style = match &self.like {
            Stored::Table(TableEncoding::Ipc(style), _) => style.clone(),
            _ => IpcStyle::default(),
        };
        let options = IpcWriteOptions::default().try_with_compression(style.compression)?;
        if style.is_stream && self.may_be_stream {
            return StreamWriter::try_new_with_options(Vec::new(), schema, options)
                .map(Encoder::Stream);
        }
        let mut writer = FileWriter::try_new_with_options(Vec::new(), schema, options)?;
        for (key, value) in style.footer_metadata {
            writer.write_metadata(key, value);
        }
        Ok(Encoder::File(writer))
    }

    fn write_slab(&mut self, slab: &Slab, out: &mut dyn Write) -> Result<(), Error> {
        let Some((encoder, schema)) = &mut self.encoder else {
            return Ok(());
        };
        let columns =
            (0..schema.fields().len()).map(|position| slab.column(position, 0..slab.rows));
        let columns = columns.collect::<Result<_, _>>().map_err(failed)?;
        let table = RecordBatch::try_new(schema.clone(), columns).map_err(failed)?;
        match encoder {
            Encoder::File(writer) => writer.write(&table).map_err(failed)?,
            Encoder::Stream(writer) => writer.write(&table).map_err(failed)?,
        }
        encoder.drain(out)
    }
}

impl Encoder {
    fn drain(&mut self, out: &mut dyn Write) -> Result<(), Error> {
        let bytes = match self {
            Self::File(writer) => writer.get_mut(),
            Self::Stream(writer) => writer.get_mut(),
        };
        out.write_all(bytes)?;
        bytes.clear();
        Ok(())
    }
}

impl Writer for IpcWriter {
    fn write(&mut self, piece: Piece, out: &mut dyn Write) -> Result<(), Error> {
        if self.encoder.is_none() {
            let schema = final_schema(piece.table.schema_ref(), &self.like);
            self.encoder = Some((self.start(&schema).map_err(failed)?, schema));
        }
        for slab in self.slabs.push(piece.table) {
            self.write_slab(&slab, out)?;
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write) -> Result<(), Error> {
        if let Some(slab) = self.slabs.finish() {
            self.write_slab(&slab, out)?;
        }
        let Some((encoder, _)) = &mut self.encoder else {
            return Ok(());
        };
        match encoder {
            Encoder::File(writer) => writer.finish().map_err(failed)?,
            Encoder::Stream(writer) => writer.finish().map_err(failed)?,
        }
        encoder.drain(out)
    }
}
