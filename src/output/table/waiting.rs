//! Rows that wait in temporary files until no later row can change their columns.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_buffer::Buffer;
use arrow_ipc::reader::StreamDecoder;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::ArrowError;

use super::assemble::Assembled;
use super::computed::Computed;
use super::merged::Merged;
use super::rows::Rows;
use super::shelf::{Shelf, Shelved};
use super::types::ValueType;
use crate::error::Error;
use crate::format::arrays::compact;
use crate::format::columns::TableColumn;
use crate::output::target::Target;
use crate::output::write::{OutFormat, Piece, failed, record_batch};
use crate::pool::in_order;

/// The column that has the puzzles as lines, while it is not known whether those are all there is.
const AS_LINES: &str = "\0\0puzzle";

/// One batch's rows for one outlet.
pub(crate) struct Share {
    columns: Vec<TableColumn>,
    /// The same as a stream of Arrow, if there are any rows.
    stream: Option<Shelved>,
    has_only_puzzles: bool,
}

impl Share {
    pub(crate) fn new(
        assembled: Assembled,
        rows: &Rows<'_, '_>,
        format: &OutFormat,
        shelf: &Shelf,
    ) -> Result<Self, Error> {
        let Assembled {
            columns,
            has_only_puzzles,
            ..
        } = assembled;
        let mut stream = None;
        if rows.len() > 0 {
            let mut saved = columns.clone();
            if format.may_be_lines && has_only_puzzles {
                saved.push(TableColumn::new(
                    AS_LINES,
                    Computed::Puzzle.column(rows).array,
                ));
            }
            stream = Some(shelf.put(save(saved, rows.len())?).map_err(no_room)?);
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

fn load(stream: &Shelved) -> Result<Vec<TableColumn>, Error> {
    let table = StreamDecoder::new()
        .decode(&mut Buffer::from_vec(stream.read()?))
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
    /// Each with its outlet.
    streams: Vec<(usize, Shelved)>,
    merged: Merged,
    has_only_puzzles: bool,
}

impl Waiting {
    pub(crate) fn new(target: Target) -> Self {
        Self {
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
        self.streams
            .extend(share.stream.map(|stream| (outlet, stream)));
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
        mut write: impl FnMut(usize, Piece) -> Result<(), Error> + Send,
    ) -> Result<(), Error> {
        let Self {
            streams,
            mut merged,
            ..
        } = self;
        if merged.lacks_types() {
            let mut types = Vec::new();
            in_order(
                threads,
                streams.iter(),
                |(_, stream)| Ok(merged.types_in(&load(stream)?)),
                |more| {
                    widen_all(&mut types, more);
                    Ok::<_, Error>(())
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
            streams.into_iter(),
            |(outlet, stream)| Ok((outlet, piece(load(&stream)?)?)),
            |(outlet, piece)| write(outlet, piece),
        )
    }
}

fn widen_all(types: &mut Vec<(usize, ValueType)>, more: Vec<(usize, ValueType)>) {
    for (position, more) in more {
        match types.iter_mut().find(|(place, _)| *place == position) {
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

fn no_room(error: std::io::Error) -> Error {
    let text = format!(
        "cannot keep the rows in the temporary folder until their columns are known: {error}"
    );
    std::io::Error::other(text).into()
}
