//! The dictionary of one column in an Arrow file, which may grow but never change.

use std::collections::HashMap;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, UInt64Array};
use arrow_schema::{ArrowError, DataType, Field};
use arrow_select::concat::concat;
use arrow_select::take::take;

use super::arrays;
use crate::format::records::arrow::values::text_at;

pub(super) struct Categories {
    values: ArrayRef,
    /// The position of each value, by its text. It is filled when a second dictionary is met.
    positions: HashMap<Option<Vec<u8>>, usize>,
    /// The dictionary that was met last, and the position of each of its values.
    last: Option<(ArrayRef, Vec<usize>)>,
}

fn is_same(values: &ArrayRef, other: &ArrayRef) -> bool {
    values.to_data().ptr_eq(&other.to_data())
}

impl Categories {
    /// Starts with the dictionary of a dictionary array.
    pub(super) fn of(array: &ArrayRef) -> Self {
        Self {
            values: array.as_any_dictionary().values().clone(),
            positions: HashMap::new(),
            last: None,
        }
    }

    /// The same values, as keys of this dictionary.
    pub(super) fn adopt(
        &mut self,
        field: &Field,
        array: &ArrayRef,
    ) -> Result<ArrayRef, ArrowError> {
        let dictionary = array.as_any_dictionary();
        let values = dictionary.values();
        if is_same(values, &self.values) {
            return Ok(array.clone());
        }
        let positions = match self.last.take() {
            Some((last, positions)) if is_same(&last, values) => positions,
            _ => self.add(field, values)?,
        };
        let mut keys = vec![None; array.len()];
        if !values.is_empty() {
            for (row, key) in dictionary.normalized_keys().into_iter().enumerate() {
                keys[row] = array.is_valid(row).then_some(positions[key]);
            }
        }
        self.last = Some((values.clone(), positions));
        arrays::dictionary(array.data_type(), &keys, &self.values)
    }

    /// A dictionary array of all the values so far.
    pub(super) fn with_keys(
        &self,
        data_type: &DataType,
        keys: &ArrayRef,
    ) -> Result<ArrayRef, ArrowError> {
        arrays::with_keys(data_type, keys, &self.values)
    }

    /// Adds the values that are new, and returns the positions of all.
    fn add(&mut self, field: &Field, values: &ArrayRef) -> Result<Vec<usize>, ArrowError> {
        let known = self.values.len();
        if self.positions.is_empty() {
            let texts = (0..known).map(|position| text_at(&self.values, position));
            self.positions = texts.zip(0..).collect();
        }
        let mut new_rows = Vec::new();
        let mut positions = Vec::with_capacity(values.len());
        for row in 0..values.len() {
            let next = known + new_rows.len();
            let position = *self.positions.entry(text_at(values, row)).or_insert(next);
            if position == next {
                new_rows.push(row as u64);
            }
            positions.push(position);
        }
        if field.dict_is_ordered() == Some(true) && !positions.is_sorted() {
            return Err(arrays::refusal(format!(
                "the categories of {:?} are not in the order of an earlier input's",
                field.name()
            )));
        }
        if !new_rows.is_empty() {
            let new_values = take(values, &UInt64Array::from(new_rows), None)?;
            self.values = concat(&[&self.values, &new_values])?;
        }
        Ok(positions)
    }
}
