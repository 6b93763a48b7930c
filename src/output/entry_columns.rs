//! An entry's values in the input's columns, as the library hands them out.

use std::fmt;
use std::sync::{Arc, OnceLock};

use arrow_array::StringArray;

use super::table::{has_notes, own_columns};
use super::write::texts;
use crate::format::arrays::Texts;
use crate::format::columns::TableColumn;
use crate::pipeline::batch::Batch;

/// One row of the input's table. A column without a name is `column_N`, and the rest of a line or the
/// label of a grid is `note`.
///
/// Each value is text, as in CSV. Bytes that are not UTF-8 become U+FFFD, unless
/// [`Sieve::encoding`](crate::Sieve::encoding) names theirs. The row shares its memory with up to a few
/// thousand neighbours, so copy the values out if you keep only a few entries of a large file.
#[derive(Clone)]
pub struct Columns {
    columns: Arc<[TextColumn]>,
    row: usize,
}

/// The columns of all the entries that a batch lists.
pub(super) struct BatchColumns(Arc<[TextColumn]>);

/// A column that is turned into text when it is first asked for.
struct TextColumn {
    column: TableColumn,
    texts: OnceLock<StringArray>,
}

impl TextColumn {
    fn value(&self, row: usize) -> &str {
        let texts = self.texts.get_or_init(|| {
            let bytes = texts(self.column.kind(), &self.column.array);
            StringArray::try_from_binary(bytes.clone()).unwrap_or_else(|_| {
                let values = bytes.iter().map(|value| value.map(String::from_utf8_lossy));
                values.collect()
            })
        });
        texts.value(row)
    }
}

impl BatchColumns {
    pub(super) fn of(batch: &Batch<'_>) -> Self {
        let mut columns = own_columns(batch, None);
        if has_notes(batch) {
            let count = batch.entries.listed().len();
            let mut notes = Texts::with_capacity(count, 0);
            (0..count).for_each(|index| notes.push(&batch.note(index, true)));
            columns.push(TableColumn::new("note", notes.finish()));
        }
        let columns = columns.into_iter().map(|column| TextColumn {
            column,
            texts: OnceLock::new(),
        });
        Self(columns.collect())
    }

    pub(super) fn row(&self, row: usize) -> Columns {
        Columns {
            columns: self.0.clone(),
            row,
        }
    }
}

impl Columns {
    /// The value in the column of that name, unless it is empty or there is no such column.
    pub fn get(&self, name: &str) -> Option<&str> {
        let mut columns = self.columns.iter();
        let column = columns.find(|text| text.column.name() == name)?;
        Some(column.value(self.row)).filter(|value| !value.is_empty())
    }

    /// The name and the value of each column in which the row has one, in order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        let columns = self.columns.iter();
        let pairs = columns.map(|text| (text.column.name(), text.value(self.row)));
        pairs.filter(|(_, value)| !value.is_empty())
    }
}

impl fmt::Debug for Columns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl PartialEq for Columns {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Eq for Columns {}
