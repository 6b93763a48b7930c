//! Opens a table, and finds the roles of its columns.

use std::sync::Arc;

use arrow_array::RecordBatch;

use super::file::{Batches, MOST_BATCH_ROWS, TableFile};
use super::guard::guarded;
use super::leaves::{self, Leaf, LeafArrays};
use super::pandas::RangeIndex;
use super::row::ArrowRow;
use super::section::{ArrowReading, PortionSection};
use super::table::ArrowTable;
use crate::error::ReadError;
use crate::format::columns::TableColumn;
use crate::format::extra::{BoardSearch, ExtraBoards};
use crate::format::numbering::{FirstBoards, SAMPLE_ROWS};
use crate::format::records::section::{ROWS_IN_CACHE, Section, Stored, Table};
use crate::format::table::{Roles, TableRow, survey};
use crate::format::{ReadOptions, metadata};
use crate::input::Store;

pub(crate) fn open<F: TableFile>(store: Store, options: &ReadOptions) -> Result<Table, ReadError> {
    guarded(F::FORMAT, || {
        let file = F::open(store, options)?;
        let schema = file.schema();
        let leaves = leaves::of_schema(&schema);
        let (roles, first_boards) = find_roles(&file, &leaves, options)?;
        let table = ArrowTable {
            format: F::FORMAT,
            fields: metadata::share_out(schema.fields(), schema.metadata()),
            index: RangeIndex::of_file(&file),
            leaves,
            roles,
        };
        let mut layout = table.roles.layout.clone();
        let no_rows = table.columns(&RecordBatch::new_empty(schema.clone()), 0, 0..0);
        for TableColumn { field, .. } in no_rows {
            layout
                .columns
                .push((field.name().clone(), format!("{field:?}")));
        }
        let reading = Arc::new(ArrowReading::new(table, options));
        let batch_rows = if options.wanted.columns {
            MOST_BATCH_ROWS
        } else {
            ROWS_IN_CACHE
        };
        let portions = file.portions(&reading.roots, batch_rows);
        let sections = portions.map(move |portion| {
            Ok(Box::new(PortionSection::new(reading.clone(), portion?)) as Box<dyn Section>)
        });
        Ok(Table {
            format: F::FORMAT,
            layout,
            stored: Stored::Table(file.encoding(), schema.metadata().clone()),
            first_boards,
            mapping: None,
            sections: Box::new(sections),
        })
    })
}

/// A table is never passed over for what its first rows lack.
fn find_roles(
    file: &impl TableFile,
    leaves: &[Leaf],
    options: &ReadOptions,
) -> Result<(Roles, FirstBoards), ReadError> {
    let names: Vec<Vec<u8>> = leaves.iter().map(|leaf| leaf.name.clone()).collect();
    let roots: Vec<usize> = (0..file.schema().fields().len()).collect();
    let search = BoardSearch::new(options);
    let mut why_not = ReadError::OtherData("the table has no rows".into());
    let mut portions = file
        .portions(&roots, SAMPLE_ROWS)
        .filter(|_| !leaves.is_empty());
    let mut batches: Batches = Box::new(std::iter::empty());
    loop {
        // Portions may have only a row or two each.
        let mut sample = Vec::new();
        while sample.iter().map(LeafArrays::rows).sum::<usize>() < SAMPLE_ROWS {
            if let Some(batch) = batches.next() {
                sample.push(LeafArrays::new(leaves, &roots, &batch?)?);
            } else if let Some(portion) = portions.next() {
                batches = portion?.batches;
            } else {
                break;
            }
        }
        if sample.is_empty() {
            return Err(why_not);
        }
        let rows = sample.iter().flat_map(|arrays| {
            (0..arrays.rows()).map(move |row| ArrowRow {
                arrays,
                groups: &[],
                row,
            })
        });
        if let Some(roles) = survey(&names, rows.clone(), options)? {
            let entries =
                rows.filter_map(|row| roles.read(&row, |_| 0, &mut ExtraBoards::default()));
            let first_boards = entries.map(|entry| entry.fields).collect();
            return Ok((roles, first_boards));
        }
        let mut values =
            rows.flat_map(|row| (0..row.width()).filter_map(move |column| row.value(column)));
        if values.any(|value| !search.find(&value.text).is_empty()) {
            let why = "the table has boards, but only inside other values; put the puzzles in a column of their own";
            return Err(ReadError::ExtraBoard(why.into()));
        }
        why_not = ReadError::OtherData("no column of the table holds puzzles".into());
    }
}
