//! The rows that one output takes from a decoded batch.

use std::sync::Arc;

use arrow_array::RecordBatch;

use crate::board::Board;
use crate::format::numbering::FileSymbols;
use crate::format::records::arrow::{Adoption, ArrowRows, ArrowTable};
use crate::output::spelling::BlankMark;
use crate::output::table::{KeptRow, TableRows};
use crate::sudoku::rating::Rating;

/// Some rows of one decoded batch.
pub(super) struct Selection {
    pub(super) file: String,
    pub(super) symbols: FileSymbols,
    pub(super) source: Arc<ArrowTable>,
    pub(super) batch: Arc<RecordBatch>,
    pub(super) rows: Vec<EditedRow>,
}

pub(super) struct EditedRow {
    /// Its index in the batch.
    pub(super) index: usize,
    /// The rows of the file before it.
    pub(super) number: u64,
    pub(super) puzzle: Option<Board>,
    pub(super) blank: BlankMark,
    pub(super) solution: Option<Board>,
    pub(super) rating: Option<Rating>,
    pub(super) adoption: Option<Adoption>,
}

impl Selection {
    pub(super) fn empty(rows: &TableRows<'_>, origin: &ArrowRows) -> Self {
        Self {
            file: rows.file.to_owned(),
            symbols: rows.symbols,
            source: origin.source.clone(),
            batch: origin.batch.clone(),
            rows: Vec::new(),
        }
    }

    /// Rows that are repeated must not pile up.
    pub(super) fn is_full(&self) -> bool {
        const FEW_ROWS: usize = 8192;
        self.rows.len() >= self.batch.num_rows().max(FEW_ROWS)
    }

    pub(super) fn push(&mut self, row: &KeptRow, origin: &ArrowRows) {
        let index = origin.offset + row.index;
        let adoptions = &origin.adoptions;
        let adoption = adoptions.binary_search_by_key(&index, |adoption| adoption.row);
        self.rows.push(EditedRow {
            index,
            number: origin.numbers.of(index),
            puzzle: row.puzzle.clone(),
            blank: row.blank,
            solution: row.solution.clone(),
            rating: row.rating,
            adoption: adoption.ok().map(|position| adoptions[position].clone()),
        });
    }
}
