//! Rows that wait in a temporary file until no later row can change their columns.

use std::io::{BufWriter, Read, Seek, Write};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_buffer::Buffer;
use arrow_ipc::reader::StreamDecoder;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::ArrowError;
use tempfile::SpooledTempFile;

use super::assemble::Assembled;
use super::computed::Computed;
use super::merged::Merged;
use super::rows::Rows;
use super::types::ValueType;
use crate::error::Error;
use crate::format::arrays::compact;
use crate::format::columns::TableColumn;
use crate::output::target::Target;
use crate::output::write::{OutFormat, Piece, failed, record_batch};
use crate::pool::{Errand, in_order};

/// The rows move to the temporary file at this size.
const IN_MEMORY: usize = 1 << 20;

/// The column that has the puzzles as lines, while it is not known whether those are all there is.
const AS_LINES: &str = "\0\0puzzle";

/// One batch's rows for one outlet.
pub(crate) struct Share {
    columns: Vec<TableColumn>,
    /// The same as a stream of Arrow. It is empty if there are no rows.
    stream: Vec<u8>,
    has_only_puzzles: bool,
}

impl Share {
    pub(crate) fn new(
        assembled: Assembled,
        rows: &Rows<'_, '_>,
        format: &OutFormat,
    ) -> Result<Self, Error> {
        let Assembled {
            columns,
            has_only_puzzles,
            ..
        } = assembled;
        let mut stream = Vec::new();
        if rows.len() > 0 {
            let mut saved = columns.clone();
            if format.may_be_lines && has_only_puzzles {
                saved.push(TableColumn::new(
                    AS_LINES,
                    Computed::Puzzle.column(rows).array,
                ));
            }
            stream = save(saved, rows.len())?;
        }
        Ok(Self {
            columns,
            stream,
            has_only_puzzles,
        })
    }
}

fn save(mut columns: Vec<TableColumn>, rows: usize) -> Result<Vec<u8>, Error> {
    for column in &mut columns {
        column.array = compact(column.array.clone()).map_err(failed)?;
    }
    let table = record_batch(columns, rows)?;
    let sizes = table
        .columns()
        .iter()
        .map(|array| array.to_data().get_slice_memory_size().unwrap_or(0));
    let room = Vec::with_capacity(sizes.sum::<usize>() * 9 / 8);
    let mut writer = StreamWriter::try_new(room, table.schema_ref()).map_err(failed)?;
    writer.write(&table).map_err(failed)?;
    writer.into_inner().map_err(failed)
}

fn load(stream: Vec<u8>) -> Result<Vec<TableColumn>, Error> {
    let table = StreamDecoder::new()
        .decode(&mut Buffer::from_vec(stream))
        .map_err(failed)?;
    let table = table.ok_or_else(|| {
        failed(ArrowError::IpcError(
            "the temporary file was cut short".into(),
        ))
    })?;
    let columns = table.schema_ref().fields().iter().zip(table.columns());
    Ok(columns
        .map(|(field, array)| TableColumn::of_field(field.as_ref().clone(), array.clone()))
        .collect())
}

pub(crate) struct Waiting {
    file: BufWriter<SpooledTempFile>,
    /// The outlet and the length of each stream in the file.
    streams: Vec<(usize, usize)>,
    merged: Merged,
    has_only_puzzles: bool,
}

impl Waiting {
    pub(crate) fn new(target: Target) -> Self {
        Self {
            file: BufWriter::new(SpooledTempFile::new(IN_MEMORY)),
            streams: Vec::new(),
            merged: Merged::new(target.has_types()),
            has_only_puzzles: true,
        }
    }

    pub(crate) fn add(
        &mut self,
        outlet: usize,
        share: Share,
        file: &Arc<str>,
    ) -> Result<(), Error> {
        self.merged.learn(&share.columns, file)?;
        self.has_only_puzzles &= share.has_only_puzzles;
        if !share.stream.is_empty() {
            self.streams.push((outlet, share.stream.len()));
            self.file.write_all(&share.stream).map_err(no_room)?;
        }
        Ok(())
    }

    /// Fails if `--columns` has a name that no input had.
    pub(crate) fn refuse_missing(&self) -> Result<(), Error> {
        self.merged.refuse_missing()
    }

    /// The format that the rows turn out to need.
    pub(crate) fn format(&self, asked: &OutFormat) -> OutFormat {
        let mut format = asked.clone();
        if asked.may_be_lines && self.has_only_puzzles {
            format.target = Target::Lines;
        }
        format
    }

    /// Gives `write` each piece with the number of its outlet, after one without rows for each of `outlets`.
    pub(crate) fn replay(
        self,
        format: &OutFormat,
        outlets: usize,
        threads: usize,
        mut write: impl FnMut(usize, Piece) -> Result<Vec<Errand>, Error> + Send,
    ) -> Result<(), Error> {
        let Self {
            file,
            streams,
            mut merged,
            ..
        } = self;
        let mut file = file.into_inner().map_err(|error| no_room(error.into()))?;
        if merged.lacks_types() {
            let mut types = Vec::new();
            in_order(
                threads,
                read_back(&mut file, &streams)?,
                |item| Ok(merged.types_in(&load(item?.1)?)),
                |more| {
                    widen_all(&mut types, more);
                    Ok::<_, Error>(Vec::new())
                },
            )?;
            types
                .into_iter()
                .for_each(|(position, more)| merged.widen(position, more));
        }
        merged.drop_unused();
        merged.settle()?;
        let piece = |columns: Vec<TableColumn>| match format.target {
            Target::Lines => format.encode(as_lines(columns)?),
            _ => format.encode(merged.table(&columns)?),
        };
        for outlet in (0..outlets).filter(|_| format.target != Target::Lines) {
            write(outlet, piece(Vec::new())?)?;
        }
        in_order(
            threads,
            read_back(&mut file, &streams)?,
            |item| item.and_then(|(outlet, stream)| Ok((outlet, piece(load(stream)?)?))),
            |(outlet, piece)| write(outlet, piece),
        )
    }
}

fn widen_all(types: &mut Vec<(usize, ValueType)>, more: Vec<(usize, ValueType)>) {
    for (position, more) in more {
        match types.iter_mut().find(|(own, _)| *own == position) {
            Some((_, known)) => known.widen(more),
            None => types.push((position, more)),
        }
    }
}

/// The puzzles, and then any notes.
fn as_lines(columns: Vec<TableColumn>) -> Result<RecordBatch, Error> {
    let named = |name: &str| columns.iter().find(|column| column.name() == name).cloned();
    let lines = Vec::from_iter(
        [AS_LINES, Computed::Note.name()]
            .into_iter()
            .filter_map(named),
    );
    record_batch(lines, columns[0].array.len())
}

fn read_back<'f>(
    file: &'f mut SpooledTempFile,
    streams: &'f [(usize, usize)],
) -> Result<impl Iterator<Item = Result<(usize, Vec<u8>), Error>> + 'f, Error> {
    file.rewind()?;
    Ok(streams.iter().map(move |&(outlet, length)| {
        let mut stream = vec![0; length];
        file.read_exact(&mut stream)?;
        Ok((outlet, stream))
    }))
}

fn no_room(error: std::io::Error) -> Error {
    let text = format!(
        "cannot keep the rows in the temporary folder until their columns are known: {error}"
    );
    std::io::Error::other(text).into()
}
