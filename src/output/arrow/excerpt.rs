//! Copies some rows out of a decoded batch, so that the rest can be freed.

use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::ArrowError;

use super::arrays;
use super::errors::cannot_write;
use crate::error::Error;
use crate::format::own::Original;
use crate::format::records::arrow::{Adoption, ArrowRows, RowNumbers, TypedArray};

/// `None` if the rows are not Arrow's.
pub(crate) fn excerpt(
    original: &Original,
    indices: &[u32],
) -> Option<Result<Box<Original>, Error>> {
    let copied = match original.downcast_ref() {
        Some(TypedArray { field, array }) => of_array(array, indices).map(|array| {
            let field = field.clone();
            Box::new(TypedArray { field, array }) as _
        }),
        None => of_rows(original.downcast_ref()?, indices).map(|rows| Box::new(rows) as _),
    };
    Some(copied.map_err(|error| cannot_write("the sample", error)))
}

fn of_array(array: &ArrayRef, rows: &[u32]) -> Result<ArrayRef, ArrowError> {
    arrays::compact(&arrays::rows_of(array, rows)?)
}

fn of_rows(origin: &ArrowRows, indices: &[u32]) -> Result<ArrowRows, ArrowError> {
    let rows: Vec<u32> = indices
        .iter()
        .map(|index| origin.offset as u32 + index)
        .collect();
    let columns = origin.batch.columns().iter();
    let columns = columns
        .map(|array| of_array(array, &rows))
        .collect::<Result<_, _>>()?;
    let adoptions = origin.adoptions.iter().filter_map(|adoption| {
        let row = rows.binary_search(&(adoption.row as u32)).ok()?;
        Some(Adoption {
            row,
            ..adoption.clone()
        })
    });
    let numbers = rows.iter().map(|&row| origin.numbers.of(row as usize));
    Ok(ArrowRows {
        source: origin.source.clone(),
        batch: Arc::new(RecordBatch::try_new(origin.batch.schema(), columns)?),
        numbers: RowNumbers::Each(numbers.collect()),
        offset: 0,
        adoptions: adoptions.collect(),
    })
}
