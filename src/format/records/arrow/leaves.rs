//! A table's columns as users name them: a struct stands for the columns inside it.

use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_schema::{ArrowError, DataType, Fields, Schema};

use crate::error::ReadError;
use crate::format::arrays::{item_of, member_of, plain_type};
use crate::format::names::PATH_SEPARATOR;

/// A column that is no struct.
pub(super) struct Leaf {
    /// Its own name, after those of the structs around it.
    pub(super) name: Vec<u8>,
    /// Its position in the table, and then in each struct.
    pub(super) path: Vec<usize>,
    pub(super) kind: LeafKind,
}

/// What a type is good for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LeafKind {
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
    pub(super) fn of(data_type: &DataType) -> Self {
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

    pub(super) fn can_hold_board(self) -> bool {
        !matches!(self, Self::Number | Self::Scalar)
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
                kind: LeafKind::of(field.data_type()),
            });
        }
    }
}

/// The array at `path` in a struct. It is null wherever a struct around it is.
fn descend(array: &ArrayRef, path: &[usize]) -> Result<ArrayRef, ArrowError> {
    path.iter().try_fold(array.clone(), |array, &position| {
        member_of(&array, position)
    })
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
