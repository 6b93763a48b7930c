//! The columns that come from the input: its table's, its folders' and its notes.

use std::sync::Arc;

use arrow_array::StringArray;
use foldhash::HashSet;

use super::computed::Computed;
use super::rows::Rows;
use super::selection::Selection;
use crate::error::Error;
use crate::format::columns::{TableColumn, free_name, mark_sparse};
use crate::format::rows::Syntax;
use crate::format::values::text_at;
use crate::format::{Format, Role};
use crate::output::write::failed;
use crate::pipeline::batch::Batch;

/// The value in the name of a folder whose rows have a null.
const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

/// The columns of a batch's listed entries, and those of its `key=value` folders. `selection` may spare the work.
pub(crate) fn own_columns(batch: &Batch<'_>, selection: Option<&Selection>) -> Vec<TableColumn> {
    let is_needed = match (selection, batch.file.rows.as_deref()) {
        (Some(selection), Some(Syntax::Csv(csv))) => selection.takes_any_of(&csv.roles.names),
        (Some(selection), _) => !selection.has_only_boards(),
        (None, _) => true,
    };
    let mut columns: Vec<TableColumn> = if is_needed {
        batch.columns()
    } else {
        Vec::new()
    };
    for (key, value) in batch.file.name.partitions() {
        columns.push(folder_column(key, value, &columns, batch));
    }
    // Arrow and Parquet allow a name twice.
    let mut names = HashSet::default();
    for column in &mut columns {
        let name = free_name(column.name(), |name| !names.insert(name.to_owned()));
        column.field.set_name(name);
    }
    columns
}

/// Some writers also leave the key in the files. The folder's value is then there only where it differs.
fn folder_column(key: &str, value: &str, own: &[TableColumn], batch: &Batch<'_>) -> TableColumn {
    let namesake = own.iter().find(|column| column.name() == key);
    let is_new = |row| {
        namesake.is_none_or(|column| text_at(column.kind(), &column.array, row) != value.as_bytes())
    };
    let rows = 0..batch.entries.listed().len();
    let values: StringArray = rows
        .map(|row| Some(value).filter(|_| value != NULL_PARTITION && is_new(row)))
        .collect();
    let column = TableColumn::new(key, Arc::new(values));
    if namesake.is_some() {
        sparse(column)
    } else {
        column
    }
}

/// Some rows of the [`own_columns`].
pub(super) fn own_rows(
    rows: &Rows<'_, '_>,
    own: &[TableColumn],
) -> Result<Vec<TableColumn>, Error> {
    let indices = Vec::from_iter(rows.picks.iter().map(|pick| pick.index));
    let columns = own
        .iter()
        .map(|column| column.rows(&indices).map_err(failed));
    let mut columns: Vec<TableColumn> = columns.collect::<Result<_, _>>()?;
    if rows.changes.sets_own_solutions_aside {
        for column in &mut columns {
            column.boards.retain(|part| part.role == Role::Puzzle);
        }
    }
    Ok(columns)
}

/// The text without a name, in the formats that have such.
pub(super) fn note(rows: &Rows<'_, '_>) -> Option<TableColumn> {
    has_notes(rows.batch).then(|| sparse(Computed::Note.column(rows)))
}

pub(super) fn sparse(mut column: TableColumn) -> TableColumn {
    mark_sparse(&mut column.field);
    column
}

/// Whether its format has text without a name.
pub(crate) fn has_notes(batch: &Batch<'_>) -> bool {
    let file = &batch.file;
    matches!(
        file.format,
        Format::Lines | Format::Grids | Format::Workbook
    ) && !matches!(file.rows.as_deref(), Some(Syntax::Csv(_)))
}
