//! Writes converted entries as a new table of Parquet or Arrow.

use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, RecordBatch, make_array, new_null_array};
use arrow_data::ArrayData;
use arrow_data::transform::MutableArrayData;
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};

use super::encoder::TableEncoder;
use super::errors::usage;
use super::{build, carry};
use crate::error::Error;
use crate::format::value::Values;
use crate::output::column_type::ColumnType;
use crate::output::losses::{Loss, Losses, Lost};
use crate::output::part::{BinaryWriter, PartColumn, TablePart, TypedColumn};
use crate::output::target::Target;

/// Rows are encoded this many at a time, or sooner if they have this much text. So the bytes do not
/// depend on how the caller groups them.
const BATCH_ROWS: usize = 4096;
const BATCH_BYTES: usize = 4 << 20;

pub(crate) fn new_table(
    target: Target,
    columns: Vec<TypedColumn>,
    threads: usize,
) -> Result<Box<dyn BinaryWriter>, Error> {
    Ok(Box::new(
        NewTable::start(target, columns, threads).map_err(failed)?,
    ))
}

fn failed(error: ArrowError) -> Error {
    usage(&format!("cannot write the table: {error}"))
}

struct NewTable {
    schema: SchemaRef,
    encoder: Box<dyn TableEncoder>,
    /// What has not been encoded yet.
    columns: Vec<PendingColumn>,
    rows: usize,
    bytes: usize,
}

struct PendingColumn {
    column_type: ColumnType,
    values: Values,
    /// For a column that keeps its Arrow type: that, and its rows in pieces.
    carried: Option<(DataType, Vec<ArrayRef>)>,
    lost: Lost,
}

impl NewTable {
    #[allow(unused_variables, reason = "only Parquet is encoded on threads")]
    fn start(target: Target, typed: Vec<TypedColumn>, threads: usize) -> Result<Self, ArrowError> {
        let mut fields = Vec::new();
        let mut columns = Vec::new();
        for column in typed {
            let mut pending = PendingColumn {
                column_type: column.column_type,
                values: Values::default(),
                carried: None,
                lost: Lost::new(),
            };
            let field = match &column.arrow {
                Some(stream) => carry::unpack(stream)?.0,
                None => Field::new("", pending.take()?.data_type().clone(), true),
            };
            pending.carried = column
                .arrow
                .map(|_| (field.data_type().clone(), Vec::new()));
            fields.push(field.with_name(column.name));
            columns.push(pending);
        }
        let schema = Schema::new(fields);
        let encoder = match target {
            #[cfg(feature = "parquet")]
            Target::Parquet => super::parquet_encoder::plain(&schema, threads)?,
            #[cfg(feature = "arrow")]
            Target::Arrow => super::ipc_encoder::plain(&schema)?,
            other => unreachable!("{other:?} is no table of this build"),
        };
        Ok(Self {
            schema: Arc::new(schema),
            encoder,
            columns,
            rows: 0,
            bytes: 0,
        })
    }

    fn add(&mut self, part: &TablePart) -> Result<(), ArrowError> {
        let columns = self.columns.iter_mut().zip(&part.columns);
        let arrays = columns.map(|(pending, column)| pending.carried_array(column, part.rows));
        let arrays = arrays.collect::<Result<Vec<_>, _>>()?;
        let mut readers: Vec<_> = part.columns.iter().map(|own| own.values.iter()).collect();
        let mut start = 0;
        for row in 0..part.rows {
            for (pending, reader) in self.columns.iter_mut().zip(&mut readers) {
                let value = reader.read();
                self.bytes += value.text().len();
                pending.values.push(value);
            }
            self.rows += 1;
            if self.rows == BATCH_ROWS || self.bytes >= BATCH_BYTES {
                self.add_carried(&arrays, start..row + 1);
                start = row + 1;
                self.encode()?;
            }
        }
        self.add_carried(&arrays, start..part.rows);
        Ok(())
    }

    fn add_carried(&mut self, arrays: &[Option<ArrayRef>], rows: Range<usize>) {
        for (pending, array) in self.columns.iter_mut().zip(arrays) {
            if let (Some((_, pieces)), Some(array), false) =
                (&mut pending.carried, array, rows.is_empty())
            {
                pieces.push(array.slice(rows.start, rows.len()));
            }
        }
    }

    fn encode(&mut self) -> Result<(), ArrowError> {
        self.bytes = 0;
        if std::mem::take(&mut self.rows) == 0 {
            return Ok(());
        }
        let arrays: Result<_, _> = self.columns.iter_mut().map(PendingColumn::take).collect();
        let batch = RecordBatch::try_new(self.schema.clone(), arrays?)?;
        self.encoder.write(&batch)
    }
}

impl PendingColumn {
    /// A part's rows in the Arrow type that the column keeps, if it does.
    fn carried_array(
        &mut self,
        part: &PartColumn,
        rows: usize,
    ) -> Result<Option<ArrayRef>, ArrowError> {
        let is_number = matches!(
            self.column_type,
            ColumnType::Integer { .. } | ColumnType::Float
        );
        Ok(match (&self.carried, part.arrow.is_empty()) {
            (Some(_), false) => Some(carry::unpack(&part.arrow)?.1),
            (Some((data_type, _)), true) => Some(new_null_array(data_type, rows)),
            (None, false) if !is_number => {
                self.lost.insert(Loss::Type);
                None
            }
            (None, false) if part.arrow_type.starts_with("Decimal") => {
                self.lost.insert(Loss::Decimals);
                None
            }
            (None, _) => None,
        })
    }

    fn take(&mut self) -> Result<ArrayRef, ArrowError> {
        let values = std::mem::take(&mut self.values);
        let Some((_, pieces)) = &mut self.carried else {
            return Ok(build::array(&values, &self.column_type, &mut self.lost));
        };
        let pieces: Vec<ArrayData> = pieces.drain(..).map(|piece| piece.to_data()).collect();
        // A fresh copy has no trace of where the pieces were cut.
        let mut joined = MutableArrayData::new(pieces.iter().collect(), false, values.len());
        for (number, piece) in pieces.iter().enumerate() {
            joined.try_extend(number, 0, piece.len())?;
        }
        Ok(make_array(joined.freeze()))
    }
}

impl BinaryWriter for NewTable {
    fn write(&mut self, part: &TablePart, out: &mut dyn Write) -> Result<(), Error> {
        self.add(part).map_err(failed)?;
        Ok(out.write_all(&self.encoder.take_bytes())?)
    }

    fn finish(&mut self, out: &mut dyn Write) -> Result<Losses, Error> {
        self.encode().map_err(failed)?;
        self.encoder.finish().map_err(failed)?;
        out.write_all(&self.encoder.take_bytes())?;
        let mut losses = Losses::default();
        for (field, column) in self.schema.fields().iter().zip(&mut self.columns) {
            losses.add(field.name(), std::mem::take(&mut column.lost));
        }
        Ok(losses)
    }
}
