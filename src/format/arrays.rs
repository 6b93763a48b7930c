//! Looks into Arrow arrays of any type, and copies rows out of them.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{
    Array, ArrayRef, BinaryArray, StringArray, downcast_dictionary_array, downcast_run_array,
    make_array,
};
use arrow_buffer::{ArrowNativeType, NullBufferBuilder, OffsetBuffer};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_data::ArrayData;
use arrow_data::transform::MutableArrayData;
use arrow_schema::{ArrowError, DataType, FieldRef};

/// The array and the position that hold a value, behind any encoding. `None` for a null.
#[inline]
pub(crate) fn resolve(array: &dyn Array, row: usize) -> Option<(&dyn Array, usize)> {
    match array.data_type() {
        DataType::Null => None,
        DataType::Dictionary(..) | DataType::RunEndEncoded(..) | DataType::Union(..) => {
            resolve_encoded(array, row)
        }
        _ => array.is_valid(row).then_some((array, row)),
    }
}

fn resolve_encoded(array: &dyn Array, row: usize) -> Option<(&dyn Array, usize)> {
    if let Some(union) = array.as_union_opt() {
        return resolve(union.child(union.type_id(row)), union.value_offset(row));
    }
    downcast_dictionary_array!(
        array => resolve(array.values(), array.key(row)?),
        _ => downcast_run_array!(
            array => resolve(array.values(), array.get_physical_index(row)),
            _ => None,
        ),
    )
}

/// The bytes of a string or binary value. `None` for a null, and for other types.
#[inline]
pub(crate) fn bytes_at(array: &dyn Array, row: usize) -> Option<&[u8]> {
    let (array, row) = resolve(array, row)?;
    Some(match array.data_type() {
        DataType::Utf8 => array.as_string::<i32>().value(row).as_bytes(),
        DataType::LargeUtf8 => array.as_string::<i64>().value(row).as_bytes(),
        DataType::Utf8View => array.as_string_view().value(row).as_bytes(),
        DataType::Binary => array.as_binary::<i32>().value(row),
        DataType::LargeBinary => array.as_binary::<i64>().value(row),
        DataType::BinaryView => array.as_binary_view().value(row),
        DataType::FixedSizeBinary(_) => array.as_fixed_size_binary().value(row),
        _ => return None,
    })
}

/// An array of strings as one of the usual kind, if that takes no copy of its text.
pub(crate) fn plain_strings(array: &dyn Array) -> Option<BinaryArray> {
    if let Some(strings) = array.as_string_opt::<i32>() {
        return Some(strings.clone().into());
    }
    let strings = array.as_string_opt::<i64>()?;
    let offsets = strings.value_offsets();
    let length = i32::try_from(offsets[strings.len()] - offsets[0]).ok()?;
    let text = strings
        .values()
        .slice_with_length(offsets[0] as usize, length as usize);
    let ends = offsets.iter().map(|end| (end - offsets[0]) as i32);
    Some(BinaryArray::new(
        OffsetBuffer::new(ends.collect()),
        text,
        strings.nulls().cloned(),
    ))
}

/// The array that holds a list's items, and where they are in it. `None` for a null, and for other
/// types.
pub(crate) fn items_at(array: &dyn Array, row: usize) -> Option<(&dyn Array, Range<usize>)> {
    let (array, row) = resolve(array, row)?;
    Some(match array.data_type() {
        DataType::List(_) => {
            let list = array.as_list::<i32>();
            (list.values(), between(list.value_offsets(), row))
        }
        DataType::LargeList(_) => {
            let list = array.as_list::<i64>();
            (list.values(), between(list.value_offsets(), row))
        }
        DataType::ListView(_) => {
            let list = array.as_list_view::<i32>();
            let items = span(list.value_offset(row), list.value_size(row));
            (list.values(), items)
        }
        DataType::LargeListView(_) => {
            let list = array.as_list_view::<i64>();
            let items = span(list.value_offset(row), list.value_size(row));
            (list.values(), items)
        }
        DataType::FixedSizeList(_, length) => {
            let start = row * length.as_usize();
            let items = start..start + length.as_usize();
            (array.as_fixed_size_list().values(), items)
        }
        DataType::Map(..) => {
            let map = array.as_map();
            (map.entries(), between(map.value_offsets(), row))
        }
        _ => return None,
    })
}

fn between<O: ArrowNativeType>(offsets: &[O], row: usize) -> Range<usize> {
    offsets[row].as_usize()..offsets[row + 1].as_usize()
}

fn span<O: ArrowNativeType>(start: O, length: O) -> Range<usize> {
    start.as_usize()..start.as_usize() + length.as_usize()
}

/// The type of the values, without the encoding of a dictionary or of runs.
pub(crate) fn plain_type(data_type: &DataType) -> &DataType {
    match data_type {
        DataType::Dictionary(_, values) => plain_type(values),
        DataType::RunEndEncoded(_, values) => plain_type(values.data_type()),
        _ => data_type,
    }
}

/// The field of a list's items.
pub(crate) fn item_of(data_type: &DataType) -> Option<&FieldRef> {
    match data_type {
        DataType::List(item)
        | DataType::LargeList(item)
        | DataType::ListView(item)
        | DataType::LargeListView(item)
        | DataType::FixedSizeList(item, _) => Some(item),
        _ => None,
    }
}

/// One member of a struct. It is null wherever the struct is.
pub(crate) fn member_of(record: &dyn Array, position: usize) -> Result<ArrayRef, ArrowError> {
    let member = record.as_struct().column(position);
    if record.null_count() == 0 {
        return Ok(member.clone());
    }
    let data = member.to_data();
    let mut copy = MutableArrayData::new(vec![&data], true, data.len());
    for row in 0..data.len() {
        match record.is_valid(row) {
            true => copy.try_extend(0, row, row + 1)?,
            false => copy.try_extend_nulls(1)?,
        }
    }
    Ok(make_array(copy.freeze()))
}

/// Fails where the crate's usual cast would make a null of a value that does not fit.
pub(crate) fn cast_exactly(array: &dyn Array, to: &DataType) -> Result<ArrayRef, ArrowError> {
    let exact = CastOptions {
        safe: false,
        ..CastOptions::default()
    };
    cast_with_options(array, to, &exact)
}

/// Some rows of an array, which may be repeated.
pub(crate) fn rows_of(array: &ArrayRef, rows: &[u32]) -> Result<ArrayRef, ArrowError> {
    let runs = rows.chunk_by(|row, next| row + 1 == *next);
    let runs = runs.map(|run| (0, run[0] as usize..run[0] as usize + run.len()));
    let runs = Vec::from_iter(runs);
    if runs == [(0, 0..array.len())] {
        return Ok(array.clone());
    }
    gather(std::slice::from_ref(array), &runs)
}

/// Runs of rows from arrays of one type. Each run comes after the number of its array.
pub(crate) fn gather(
    arrays: &[ArrayRef],
    runs: &[(usize, Range<usize>)],
) -> Result<ArrayRef, ArrowError> {
    let sources: Vec<ArrayData> = arrays.iter().map(|array| array.to_data()).collect();
    let rows = runs.iter().map(|(_, run)| run.len()).sum();
    let mut copy = MutableArrayData::new(sources.iter().collect(), false, rows);
    for (source, run) in runs {
        copy.try_extend(*source, run.start, run.end)?;
    }
    compact(make_array(copy.freeze()))
}

/// An array of views still refers to the text of every row that it was taken from.
pub(crate) fn compact(array: ArrayRef) -> Result<ArrayRef, ArrowError> {
    match array.data_type() {
        DataType::Utf8View => return Ok(Arc::new(array.as_string_view().gc())),
        DataType::BinaryView => return Ok(Arc::new(array.as_binary_view().gc())),
        data_type if !data_type.is_nested() => return Ok(array),
        _ => {}
    }
    let data = array.to_data();
    let children = data.child_data().iter().cloned().map(make_array);
    let children = children.map(|child| Ok(compact(child)?.into_data()));
    let children = children.collect::<Result<_, ArrowError>>()?;
    Ok(make_array(
        data.into_builder().child_data(children).build()?,
    ))
}

/// Builds an array of texts, each of which can be spelled in place.
pub(crate) struct Texts {
    bytes: Vec<u8>,
    /// No batch has 2 GiB of text, since none is more than a few rows of the longest kind.
    ends: Vec<i32>,
    nulls: NullBufferBuilder,
}

impl Texts {
    pub(crate) fn with_capacity(rows: usize, bytes: usize) -> Self {
        let mut ends = Vec::with_capacity(rows + 1);
        ends.push(0);
        Self {
            bytes: Vec::with_capacity(bytes),
            ends,
            nulls: NullBufferBuilder::new(rows),
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.ends.len() - 1
    }

    #[inline]
    pub(crate) fn push(&mut self, text: &[u8]) {
        self.push_with(|out| out.extend_from_slice(text));
    }

    /// Adds the text that `spell` appends.
    #[inline]
    pub(crate) fn push_with(&mut self, spell: impl FnOnce(&mut Vec<u8>)) {
        spell(&mut self.bytes);
        self.ends.push(self.bytes.len() as i32);
        self.nulls.append_non_null();
    }

    #[inline]
    pub(crate) fn push_null(&mut self) {
        self.ends.push(self.bytes.len() as i32);
        self.nulls.append_null();
    }

    pub(crate) fn into_bytes(mut self) -> BinaryArray {
        let ends = OffsetBuffer::new(self.ends.into());
        BinaryArray::new(ends, self.bytes.into(), self.nulls.finish())
    }

    /// An array of strings, or of bytes if some text is not UTF-8.
    pub(crate) fn finish(self) -> ArrayRef {
        as_strings(self.into_bytes())
    }
}

/// The same texts as strings, if all are UTF-8.
pub(crate) fn as_strings(bytes: BinaryArray) -> ArrayRef {
    match StringArray::try_from_binary(bytes.clone()) {
        Ok(strings) => Arc::new(strings),
        Err(_) => Arc::new(bytes),
    }
}
