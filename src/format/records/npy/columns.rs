//! The arrays of an `.npz` file as named columns.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, FixedSizeListArray, make_array};
use arrow_buffer::MutableBuffer;
use arrow_cast::cast;
use arrow_data::ArrayData;
use arrow_schema::{ArrowError, DataType, Field, TimeUnit};

use super::array::Array;
use super::element::{Element, ElementKind};
use super::form::Form;
use super::header::Header;
use crate::error::ReadError;
use crate::format::Role;
use crate::format::arrays::Texts;
use crate::format::columns::{BoardPart, TableColumn};
use crate::input::Store;

/// An array whose first axis counts entries.
#[derive(Clone)]
pub(super) struct NamedColumn {
    pub(super) name: String,
    pub(super) array: Array,
    type_name: String,
    pub(super) role: Option<Role>,
}

impl NamedColumn {
    /// `start` is where the array's data begins.
    pub(super) fn new(name: &str, store: Store, start: u64, header: &Header) -> Self {
        let array = Array {
            store,
            start,
            form: Form {
                element: header.element,
                shape: header.shape.get(1..).unwrap_or_default().to_vec(),
                boards: 1,
            },
            rows: header.shape.first().copied().unwrap_or(0),
            is_lone: false,
            is_fortran: header.is_fortran && !header.element.is_text(),
        };
        Self {
            name: name.to_owned(),
            array,
            type_name: header.type_name.clone(),
            role: None,
        }
    }

    /// Its name, and its type in words.
    pub(super) fn description(&self) -> (String, String) {
        (
            self.name.clone(),
            format!("{} {}", self.type_name, self.array.form),
        )
    }

    /// Each further axis is a list within a row's value.
    pub(super) fn read(&self, rows: Range<u64>) -> Result<TableColumn, ReadError> {
        let form = &self.array.form;
        let values = self.values(&self.array.load(rows)?);
        let mut values = values.map_err(|error| ReadError::Corrupt(error.to_string()))?;
        for &axis in form.shape.iter().rev() {
            let item = Field::new_list_field(values.data_type().clone(), true);
            values = Arc::new(FixedSizeListArray::new(
                item.into(),
                axis as i32,
                values,
                None,
            ));
        }
        let mut column = TableColumn::new(&self.name, values);
        column.boards.extend(self.role.map(BoardPart::whole));
        Ok(column)
    }

    fn values(&self, bytes: &[u8]) -> Result<ArrayRef, ArrowError> {
        let element = self.array.form.element;
        let count = bytes.len() / element.size;
        if element.is_text() {
            let mut texts = Texts::with_capacity(count, 0);
            bytes
                .chunks_exact(element.size)
                .for_each(|text| texts.push(&element.text(text)));
            return Ok(texts.finish());
        }
        let mut buffer = MutableBuffer::new(bytes.len());
        buffer.extend_from_slice(bytes);
        if element.is_big_endian != cfg!(target_endian = "big") {
            buffer
                .chunks_exact_mut(element.size)
                .for_each(<[u8]>::reverse);
        }
        let numbers = ArrayData::builder(type_of(element))
            .len(count)
            .add_buffer(buffer.into());
        let numbers = make_array(numbers.build()?);
        match meaning_of(&self.type_name) {
            None => Ok(numbers),
            Some(DataType::Boolean) => cast(&numbers, &DataType::Boolean),
            Some(time) => {
                // NumPy's "not a time" is the lowest count.
                let counts = numbers.as_primitive::<Int64Type>();
                cast(
                    &counts.unary_opt::<_, Int64Type>(|count| (count != i64::MIN).then_some(count)),
                    &time,
                )
            }
        }
    }
}

fn type_of(element: Element) -> DataType {
    match (element.kind, element.size) {
        (ElementKind::Float, 2) => DataType::Float16,
        (ElementKind::Float, 4) => DataType::Float32,
        (ElementKind::Float, _) => DataType::Float64,
        (ElementKind::Signed, 1) => DataType::Int8,
        (ElementKind::Signed, 2) => DataType::Int16,
        (ElementKind::Signed, 4) => DataType::Int32,
        (ElementKind::Signed, _) => DataType::Int64,
        (_, 1) => DataType::UInt8,
        (_, 2) => DataType::UInt16,
        (_, 4) => DataType::UInt32,
        _ => DataType::UInt64,
    }
}

/// The type of an array whose elements stand for more than numbers.
fn meaning_of(type_name: &str) -> Option<DataType> {
    let unit = match type_name.get(2..)? {
        "[s]" => TimeUnit::Second,
        "[ms]" => TimeUnit::Millisecond,
        "[us]" => TimeUnit::Microsecond,
        "[ns]" => TimeUnit::Nanosecond,
        _ if type_name == "M8[D]" => return Some(DataType::Date32),
        _ => return (type_name == "b1").then_some(DataType::Boolean),
    };
    Some(match type_name.starts_with('M') {
        true => DataType::Timestamp(unit, None),
        false => DataType::Duration(unit),
    })
}
