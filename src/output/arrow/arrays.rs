//! Builds arrays of a type that is known only at run time.
//!
//! The `arrow-cast` crate would do this, but it is slow to compile for the little that is needed.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, BinaryArray, BinaryViewArray, FixedSizeBinaryArray,
    FixedSizeListArray, LargeBinaryArray, LargeListArray, LargeListViewArray, LargeStringArray,
    ListArray, ListViewArray, PrimitiveArray, StringArray, UInt64Array, downcast_primitive,
    make_array,
};
use arrow_buffer::{ArrowNativeType, OffsetBuffer};
use arrow_data::transform::MutableArrayData;
use arrow_schema::{ArrowError, DataType};
use arrow_select::take::take;

use crate::format::records::arrow::values::text_at;

/// An error whose words are for the user.
pub(super) fn refusal(why: String) -> ArrowError {
    ArrowError::ExternalError(why.into())
}

pub(super) fn unfit(data_type: &DataType) -> ArrowError {
    refusal(format!("the new values do not fit the type {data_type}"))
}

/// Some rows of an array. Consecutive ones are copied together.
pub(super) fn rows_of(array: &dyn Array, rows: &[u32]) -> Result<ArrayRef, ArrowError> {
    let data = array.to_data();
    let mut copy = MutableArrayData::new(vec![&data], false, rows.len());
    for run in rows.chunk_by(|row, next| row + 1 == *next) {
        copy.try_extend(0, run[0] as usize, run[0] as usize + run.len())?;
    }
    Ok(make_array(copy.freeze()))
}

/// An array of strings or of bytes.
pub(super) fn texts<T: AsRef<[u8]>>(
    data_type: &DataType,
    texts: &[Option<T>],
) -> Result<ArrayRef, ArrowError> {
    let texts = texts.iter().map(|text| text.as_ref().map(T::as_ref));
    Ok(match data_type {
        DataType::Binary => Arc::new(BinaryArray::from_iter(texts)),
        DataType::LargeBinary => Arc::new(LargeBinaryArray::from_iter(texts)),
        DataType::BinaryView => Arc::new(BinaryViewArray::from_iter(texts)),
        DataType::FixedSizeBinary(size) => Arc::new(
            FixedSizeBinaryArray::try_from_sparse_iter_with_size(texts, *size)?,
        ),
        DataType::Utf8 => Arc::new(StringArray::try_from_binary(texts.collect())?),
        DataType::LargeUtf8 => Arc::new(LargeStringArray::try_from_binary(texts.collect())?),
        DataType::Utf8View => Arc::new(BinaryViewArray::from_iter(texts).to_string_view()?),
        _ => return Err(unfit(data_type)),
    })
}

/// An array of any numeric type, whose range the caller has checked.
pub(super) fn numbers(
    data_type: &DataType,
    numbers: &[Option<usize>],
) -> Result<ArrayRef, ArrowError> {
    let scale = match *data_type {
        DataType::Decimal32(_, scale)
        | DataType::Decimal64(_, scale)
        | DataType::Decimal128(_, scale)
        | DataType::Decimal256(_, scale) => u32::try_from(scale).ok(),
        _ => data_type.is_numeric().then_some(0),
    };
    let largest = numbers.iter().flatten().max().copied().unwrap_or(0);
    let factor = scale.and_then(|scale| 10_usize.checked_pow(scale));
    let factor = factor.filter(|factor| factor.checked_mul(largest).is_some());
    let factor = factor.ok_or_else(|| unfit(data_type))?;
    macro_rules! of_type {
        ($type:ty) => {
            Ok(primitives::<$type>(data_type, numbers, factor))
        };
    }
    downcast_primitive!(data_type => (of_type), _ => Err(unfit(data_type)))
}

fn primitives<T: ArrowPrimitiveType>(
    data_type: &DataType,
    numbers: &[Option<usize>],
    factor: usize,
) -> ArrayRef {
    let values = numbers
        .iter()
        .map(|number| number.map(|number| T::Native::usize_as(number * factor)));
    Arc::new(PrimitiveArray::<T>::from_iter(values).with_data_type(data_type.clone()))
}

/// Cuts `items` into lists of these lengths.
pub(super) fn lists(
    data_type: &DataType,
    items: ArrayRef,
    lengths: &[usize],
) -> Result<ArrayRef, ArrowError> {
    let short = OffsetBuffer::<i32>::from_lengths(lengths.iter().copied());
    let long = OffsetBuffer::<i64>::from_lengths(lengths.iter().copied());
    Ok(match data_type.clone() {
        DataType::List(item) => Arc::new(ListArray::try_new(item, short, items, None)?),
        DataType::LargeList(item) => Arc::new(LargeListArray::try_new(item, long, items, None)?),
        DataType::ListView(item) => Arc::new(ListViewArray::from(ListArray::try_new(
            item, short, items, None,
        )?)),
        DataType::LargeListView(item) => Arc::new(LargeListViewArray::from(
            LargeListArray::try_new(item, long, items, None)?,
        )),
        DataType::FixedSizeList(item, size)
            if lengths.iter().all(|&own| own == size.as_usize()) =>
        {
            Arc::new(FixedSizeListArray::try_new(item, size, items, None)?)
        }
        _ => return Err(unfit(data_type)),
    })
}

/// The values that a dictionary array stands for. Another array is returned as it is.
pub(super) fn decode(array: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    match array.as_any_dictionary_opt() {
        Some(dictionary) => take(dictionary.values(), dictionary.keys(), None),
        None => Ok(array.clone()),
    }
}

/// Makes a dictionary array of plain values, if that is the type.
pub(super) fn encode(data_type: &DataType, plain: ArrayRef) -> Result<ArrayRef, ArrowError> {
    if plain.data_type() == data_type {
        return Ok(plain);
    }
    let mut known = HashMap::new();
    let mut first_rows = Vec::new();
    let mut keys = Vec::with_capacity(plain.len());
    for row in 0..plain.len() {
        let Some(text) = text_at(&plain, row) else {
            keys.push(None);
            continue;
        };
        let key = *known.entry(text).or_insert(first_rows.len());
        if key == first_rows.len() {
            first_rows.push(row as u64);
        }
        keys.push(Some(key));
    }
    let values = take(&plain, &UInt64Array::from(first_rows), None)?;
    dictionary(data_type, &keys, &values)
}

pub(super) fn dictionary(
    data_type: &DataType,
    keys: &[Option<usize>],
    values: &ArrayRef,
) -> Result<ArrayRef, ArrowError> {
    let DataType::Dictionary(key_type, _) = data_type else {
        return Err(unfit(data_type));
    };
    let bits =
        8 * key_type.primitive_width().unwrap_or(0) - usize::from(key_type.is_signed_integer());
    if values.len() as u128 >= 1 << bits {
        return Err(refusal(format!(
            "there are too many categories for the type {data_type}"
        )));
    }
    with_keys(data_type, &numbers(key_type, keys)?, values)
}

pub(super) fn with_keys(
    data_type: &DataType,
    keys: &ArrayRef,
    values: &ArrayRef,
) -> Result<ArrayRef, ArrowError> {
    let keys = keys.to_data().into_builder();
    let data = keys
        .data_type(data_type.clone())
        .child_data(vec![values.to_data()]);
    Ok(make_array(data.build()?))
}

/// An array of views still refers to the text of every row that it was taken from, and all of that
/// would be written with it.
pub(super) fn compact(array: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    match array.data_type() {
        DataType::Utf8View => return Ok(Arc::new(array.as_string_view().gc())),
        DataType::BinaryView => return Ok(Arc::new(array.as_binary_view().gc())),
        DataType::Dictionary(..) => return Ok(array.clone()),
        _ => {}
    }
    let data = array.to_data();
    let mut children = Vec::new();
    let mut has_changed = false;
    for child in data.child_data() {
        let child = make_array(child.clone());
        let compacted = compact(&child)?;
        has_changed |= !Arc::ptr_eq(&child, &compacted);
        children.push(compacted.into_data());
    }
    if !has_changed {
        return Ok(array.clone());
    }
    Ok(make_array(
        data.into_builder().child_data(children).build()?,
    ))
}
