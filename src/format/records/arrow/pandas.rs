//! The index that pandas keeps in a file's metadata, and not in a column.

use arrow_schema::Schema;
use serde_json::Value;

use super::file::{MOST_BATCH_ROWS, TableFile};

/// The key of pandas' description in a schema's metadata.
pub(crate) const METADATA_KEY: &str = "pandas";

/// What pandas calls the column of an index that has no name, or the name of another column.
const UNNAMED_INDEX: &str = "__index_level_0__";

/// pandas' description of a table, which is a JSON object.
pub(crate) fn description(schema: &Schema) -> Option<Value> {
    let description: Value = serde_json::from_str(schema.metadata().get(METADATA_KEY)?).ok()?;
    description.is_object().then_some(description)
}

/// An index of evenly spaced numbers. Once rows are dropped it must be a column.
pub(crate) struct RangeIndex {
    pub(crate) name: Value,
    /// The name of the column that it becomes.
    pub(crate) column: String,
    start: i64,
    step: i64,
}

impl RangeIndex {
    /// Like pandas, it ignores a range that is not as long as the file. The parts of a table each
    /// have the range of the whole.
    pub(super) fn of_file(file: &impl TableFile) -> Option<Self> {
        let schema = file.schema();
        let description = description(&schema)?;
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

    /// The label of the row that has `rows_before` rows before it.
    pub(crate) fn label(&self, rows_before: u64) -> i64 {
        self.start + self.step * rows_before as i64
    }
}
