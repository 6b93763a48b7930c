//! What is known of a table once its file is open.

use std::ops::Range;

use arrow_array::RecordBatch;
use arrow_schema::Field;

use super::leaves::Leaf;
use super::pandas::RangeIndex;
use crate::format::Format;
use crate::format::columns::{BoardPart, TableColumn};
use crate::format::table::Roles;

pub(super) struct ArrowTable {
    pub(super) format: Format,
    /// The top-level columns.
    pub(super) fields: Vec<Field>,
    pub(super) leaves: Vec<Leaf>,
    /// Their columns are the leaves.
    pub(super) roles: Roles,
    pub(super) index: Option<RangeIndex>,
}

impl ArrowTable {
    /// Some rows of a batch that has every column, and `rows_before` rows of the file before it.
    pub(super) fn columns(
        &self,
        batch: &RecordBatch,
        rows_before: u64,
        rows: Range<usize>,
    ) -> Vec<TableColumn> {
        let arrays = batch
            .columns()
            .iter()
            .map(|array| array.slice(rows.start, rows.len()));
        let columns = self.fields.iter().zip(arrays).map(|(field, array)| {
            // The decoder may lay a column out in another way than its file declares.
            let field = field.clone().with_data_type(array.data_type().clone());
            TableColumn::of_field(field, array)
        });
        let mut columns = Vec::from_iter(columns);
        for leaf in self.roles.used_columns() {
            let (root, path) = (
                self.leaves[leaf].path[0],
                self.leaves[leaf].path[1..].to_vec(),
            );
            let part = BoardPart::in_column(&self.roles, leaf);
            columns[root]
                .boards
                .extend(part.map(|part| BoardPart { path, ..part }));
        }
        let in_file = rows_before + rows.start as u64..rows_before + rows.end as u64;
        columns.extend(self.index.as_ref().map(|index| index.labels(in_file)));
        columns
    }
}
