//! A table's columns as users name them: a struct stands for the columns inside it.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, UInt32Array};
use arrow_schema::{ArrowError, DataType, FieldRef, Fields, Schema};
use arrow_select::take::take;

use crate::error::ReadError;
use crate::format::names::PATH_SEPARATOR;

/// A column that is no struct.
pub(crate) struct Leaf {
    /// Its own name, after those of the structs around it.
    pub(crate) name: Vec<u8>,
    /// Its position in the table, and then in each struct.
    pub(crate) path: Vec<usize>,
    pub(super) field: FieldRef,
    pub(crate) kind: LeafKind,
    /// Whether it must hold valid JSON.
    pub(crate) is_json: bool,
}

/// What a type is good for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LeafKind {
    /// Strings or bytes.
    Text,
    Number,
    /// Another plain value, such as a date.
    Scalar,
    /// Lists of numbers, or of such lists.
    NumberList,
    /// Lists of text, or of such lists.
    TextList,
    /// Anything else that has values inside it.
    Nested,
}

impl LeafKind {
    pub(crate) fn of(data_type: &DataType) -> Self {
        let data_type = plain_type(data_type);
        if let Some(item) = item_of(data_type) {
            return match Self::of(item.data_type()) {
                Self::Number | Self::NumberList => Self::NumberList,
                Self::Text | Self::TextList => Self::TextList,
                Self::Scalar | Self::Nested => Self::Nested,
            };
        }
        if data_type.is_string() || data_type.is_binary() {
            Self::Text
        } else if data_type.is_numeric() {
            Self::Number
        } else if data_type.is_nested() {
            Self::Nested
        } else {
            Self::Scalar
        }
    }

    pub(crate) fn can_hold_board(self) -> bool {
        !matches!(self, Self::Number | Self::Scalar)
    }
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

pub(super) fn of_schema(schema: &Schema) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    collect(schema.fields(), &[], &[], &mut leaves);
    leaves
}

fn collect(fields: &Fields, prefix: &[u8], parents: &[usize], leaves: &mut Vec<Leaf>) {
    for (position, field) in fields.iter().enumerate() {
        let mut name = [prefix, field.name().as_bytes()].concat();
        let path = [parents, &[position]].concat();
        if let DataType::Struct(children) = field.data_type() {
            name.push(PATH_SEPARATOR);
            collect(children, &name, &path, leaves);
        } else {
            leaves.push(Leaf {
                name,
                path,
                field: field.clone(),
                kind: LeafKind::of(field.data_type()),
                is_json: field.extension_type_name() == Some("arrow.json"),
            });
        }
    }
}

/// The array at `path` in a struct. It is null wherever a struct around it is.
pub(crate) fn descend(array: &ArrayRef, path: &[usize]) -> Result<ArrayRef, ArrowError> {
    let Some((&position, rest)) = path.split_first() else {
        return Ok(array.clone());
    };
    let child = array.as_struct().column(position);
    if array.null_count() == 0 {
        return descend(child, rest);
    }
    let rows = (0..array.len() as u32).collect();
    let rows = UInt32Array::new(rows, array.nulls().cloned());
    descend(&take(child, &rows, None)?, rest)
}

/// The array of each leaf, in a batch that has only the top-level columns `roots`.
pub(super) struct LeafArrays {
    arrays: Vec<Option<ArrayRef>>,
    rows: usize,
}

impl LeafArrays {
    pub(super) fn new(
        leaves: &[Leaf],
        roots: &[usize],
        batch: &RecordBatch,
    ) -> Result<Self, ReadError> {
        let mut arrays = Vec::with_capacity(leaves.len());
        for leaf in leaves {
            arrays.push(match roots.binary_search(&leaf.path[0]) {
                Ok(position) => {
                    let array = descend(batch.column(position), &leaf.path[1..]);
                    Some(array.map_err(|error| ReadError::Corrupt(error.to_string()))?)
                }
                Err(_) => None,
            });
        }
        Ok(Self {
            arrays,
            rows: batch.num_rows(),
        })
    }

    pub(super) fn width(&self) -> usize {
        self.arrays.len()
    }

    pub(super) fn rows(&self) -> usize {
        self.rows
    }

    /// `None` if it was not decoded.
    pub(super) fn get(&self, leaf: usize) -> Option<&dyn Array> {
        self.arrays[leaf].as_deref()
    }
}
