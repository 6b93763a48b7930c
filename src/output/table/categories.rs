//! One dictionary for a whole column of categories. polars reads no Arrow file whose dictionary changes,
//! and Parquet has the order of categories only in its dictionaries.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, UInt32Array, make_array};
use arrow_cast::cast;
use arrow_schema::{ArrowError, DataType};
use foldhash::HashMap;

use crate::format::arrays::{gather, resolve};
use crate::format::columns::Kind;
use crate::format::values::text_at;

/// A column with more is written as plain values, since each row group would repeat them all.
const MOST_CATEGORIES: usize = 1 << 16;

pub(super) struct Categories {
    values: ArrayRef,
    /// The position of each value, by its text.
    positions: HashMap<Vec<u8>, u32>,
    /// The dictionary that was added last. Most batches have the same.
    last: Option<ArrayRef>,
    /// Whether every dictionary has had its values in the order of `values`.
    pub(super) are_in_order: bool,
}

impl Categories {
    pub(super) fn new(values: &ArrayRef) -> Self {
        Self {
            values: values.slice(0, 0),
            positions: HashMap::default(),
            last: None,
            are_in_order: true,
        }
    }

    /// Adds the values of a dictionary that are new. False if there are then too many.
    pub(super) fn add(&mut self, values: &ArrayRef) -> Result<bool, ArrowError> {
        if self
            .last
            .as_ref()
            .is_some_and(|last| last.to_data().ptr_eq(&values.to_data()))
        {
            return Ok(true);
        }
        let mut runs = vec![(0, 0..self.values.len())];
        let mut previous = None;
        for row in (0..values.len()).filter(|&row| values.is_valid(row)) {
            let next = self.positions.len() as u32;
            let position = *self
                .positions
                .entry(text_at(Kind::Typed, values, row))
                .or_insert(next);
            if position == next {
                runs.push((1, row..row + 1));
            }
            self.are_in_order &= previous.replace(position) <= Some(position);
        }
        if runs.len() > 1 {
            self.values = gather(
                &[self.values.clone(), cast(values, self.values.data_type())?],
                &runs,
            )?;
        }
        self.last = Some(values.clone());
        Ok(self.values.len() <= MOST_CATEGORIES)
    }

    /// The type of the column, whose first batch had keys of `key_type`.
    pub(super) fn data_type(&self, key_type: &DataType) -> DataType {
        let bits =
            8 * key_type.primitive_width().unwrap_or(0) - usize::from(key_type.is_signed_integer());
        let fits = (self.values.len() as u128) < 1 << bits;
        let key_type = if fits {
            key_type.clone()
        } else {
            DataType::Int32
        };
        DataType::Dictionary(key_type.into(), self.values.data_type().clone().into())
    }

    /// Values that have been added, as keys of this dictionary.
    pub(super) fn adopt(
        &self,
        array: &ArrayRef,
        data_type: &DataType,
    ) -> Result<ArrayRef, ArrowError> {
        let keys: UInt32Array = match array
            .as_any_dictionary_opt()
            .filter(|keyed| !keyed.values().is_empty())
        {
            None => UInt32Array::new_null(array.len()),
            Some(dictionary) => {
                let mut known = vec![None; dictionary.values().len()];
                let keys =
                    dictionary
                        .normalized_keys()
                        .into_iter()
                        .enumerate()
                        .map(|(row, key)| {
                            let (values, _) = resolve(array, row)?;
                            *known[key].get_or_insert_with(|| {
                                self.positions
                                    .get(&text_at(Kind::Typed, values, key))
                                    .copied()
                            })
                        });
                keys.collect()
            }
        };
        let DataType::Dictionary(key_type, _) = data_type else {
            return cast(array, data_type);
        };
        let keys = cast(&keys, key_type)?.into_data().into_builder();
        let data = keys
            .data_type(data_type.clone())
            .child_data(vec![self.values.to_data()]);
        Ok(make_array(data.build()?))
    }
}
