//! The index that pandas keeps in a file's metadata, and not in a column.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::Int64Array;
use serde_json::Value;

use super::file::{MOST_BATCH_ROWS, TableFile};
use crate::format::columns::TableColumn;
use crate::format::metadata;
use crate::format::names::UNNAMED_INDEX;

/// An index of evenly spaced numbers. Once rows are dropped it must be a column.
pub(super) struct RangeIndex {
    name: Value,
    /// The name of the column that it becomes.
    column: String,
    start: i64,
    step: i64,
}

impl RangeIndex {
    /// Like pandas, it ignores a range that is not as long as the file. The parts of a table each
    /// have the range of the whole.
    pub(super) fn of_file(file: &impl TableFile) -> Option<Self> {
        let schema = file.schema();
        let description = metadata::pandas(schema.metadata())?;
        let [range] = &description["index_columns"].as_array()?[..] else {
            return None;
        };
        let start = range["start"].as_i64()?;
        let step = range["step"].as_i64()?;
        let distance = range["stop"].as_i64()?.checked_sub(start)?;
        if distance.signum() != step.signum() || step == 0 {
            return None;
        }
        let length = distance.unsigned_abs().div_ceil(step.unsigned_abs());
        let last = file.portions(&[], MOST_BATCH_ROWS).last()?.ok()?;
        if last.rows_before.checked_add(last.rows) != Some(length) {
            return None;
        }
        let name = range["name"].as_str();
        let column = name.filter(|name| schema.column_with_name(name).is_none());
        Some(Self {
            name: range["name"].clone(),
            column: column.unwrap_or(UNNAMED_INDEX).to_owned(),
            start,
            step,
        })
    }

    /// The labels of some rows of the file.
    pub(super) fn labels(&self, rows: Range<u64>) -> TableColumn {
        let labels =
            Int64Array::from_iter_values(rows.map(|row| self.start + self.step * row as i64));
        let mut column = TableColumn::new(&self.column, Arc::new(labels));
        metadata::mark_index(&mut column.field, &self.name);
        column.is_computed = self.name.is_null();
        column
    }
}
