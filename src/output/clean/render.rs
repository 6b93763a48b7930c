//! Decides which output each entry goes to, and prepares what each output gets.

use super::changes::Changes;
use super::convert::Converter;
use super::outlet::Addition;
use super::rewrite::Rewriter;
use super::split::Splitter;
use crate::output::report::ReportRenderer;
use crate::output::table::KeptRow;
use crate::pipeline::batch::Batch;
use crate::pipeline::entries::Listed;
use crate::pipeline::sink::Render;
use crate::pipeline::spool::push_item;

#[derive(Clone)]
pub(crate) struct CleanRenderer {
    pub(super) changes: Changes,
    pub(super) splitter: Option<Splitter>,
    /// The outputs of valid entries.
    pub(super) parts: usize,
    pub(super) has_rejects: bool,
    pub(super) has_report: bool,
    /// Whether a file of solutions is to be filtered alike.
    pub(super) spools_solutions: bool,
}

#[derive(Default)]
pub(crate) struct Cleaned {
    /// For each part, and then for any rejects.
    pub(super) contents: Vec<Addition>,
    /// The listed entries in each part.
    pub(super) sizes: Vec<u64>,
    pub(super) report: Vec<u8>,
    /// For each of the inputs' own columns that are wanted, whether the batch has it.
    pub(super) has_column: Vec<bool>,
    /// The solution of each entry that is kept, as the items of a spool.
    pub(super) solutions: Vec<u8>,
}

impl Render for CleanRenderer {
    type Rendered = Cleaned;

    fn render(&self, batch: &Batch<'_>) -> Cleaned {
        let parts = self.share_out(batch);
        let dropped = batch.entries.indices(|entry| !entry.is_sound());
        let mut cleaned = Cleaned {
            sizes: parts.iter().map(|part| part.len() as u64).collect(),
            ..Cleaned::default()
        };
        let rejects = self.has_rejects.then_some(&dropped);
        if let Some(target) = self.changes.target_for(&batch.file) {
            let mut converter = Converter::new(&self.changes, batch);
            for indices in parts.iter().chain(rejects) {
                cleaned.contents.push(converter.convert(target, indices));
            }
            if converter.has_column.contains(&false) {
                for &index in &dropped {
                    converter.values(&batch.entries.listed()[index as usize]);
                }
            }
            cleaned.has_column = converter.has_column;
        } else if let Some(rows) = batch.file.rows.as_deref() {
            let rewriter = Rewriter {
                changes: &self.changes,
                batch,
                rows,
            };
            cleaned
                .contents
                .extend(parts.iter().map(|kept| rewriter.keep(kept)));
            cleaned
                .contents
                .extend(rejects.map(|dropped| rows_as_found(batch, dropped)));
        } else {
            for indices in parts.iter().chain(rejects) {
                let rows = indices
                    .iter()
                    .map(|&index| self.table_row(batch, index as usize));
                cleaned.contents.push(Addition::Rows(rows.collect()));
            }
        }
        if self.has_report {
            cleaned.report = ReportRenderer(self.changes.kernel).render(batch);
        }
        if self.spools_solutions {
            cleaned.solutions = self.kept_solutions(batch);
        }
        cleaned
    }
}

impl CleanRenderer {
    /// The indices of the sound listed entries in each part.
    fn share_out(&self, batch: &Batch<'_>) -> Vec<Vec<u32>> {
        let sound = batch.entries.indices(Listed::is_sound);
        let Some(splitter) = &self.splitter else {
            return vec![sound];
        };
        let mut parts = vec![Vec::new(); self.parts];
        for index in sound {
            parts[splitter.part_of(self.changes.kernel, &batch.entries, index as usize)]
                .push(index);
        }
        parts
    }

    fn table_row(&self, batch: &Batch<'_>, index: usize) -> KeptRow {
        let entry = &batch.entries.listed()[index];
        let mut row = KeptRow {
            index,
            puzzle: None,
            solution: None,
            rating: None,
        };
        // A rejected row is written as it was found.
        if !entry.is_sound() {
            return row;
        }
        if self.changes.adds_ratings {
            row.rating = batch.entries.rating(index);
        }
        // `--minlex`, `--repair` or `--blank`.
        let has_new_puzzle = self.changes.rewrites(entry);
        // A solution from another file is moved there, and has no column here.
        let has_column = !entry.solution.is_empty() || self.changes.adds_solutions;
        let has_new_solution = has_column && self.changes.writes_solution(entry);
        if !has_new_puzzle && !has_new_solution {
            return row;
        }
        let Some(boards) = self.changes.boards(batch, index) else {
            return row;
        };
        if has_new_puzzle {
            row.puzzle = Some(boards.puzzle.to_board());
        }
        if has_new_solution {
            row.solution = boards.solution.map(|solution| solution.to_board());
        }
        row
    }

    fn kept_solutions(&self, batch: &Batch<'_>) -> Vec<u8> {
        let mut items = Vec::new();
        for (index, entry) in batch.entries.listed().iter().enumerate() {
            let boards = entry.is_sound().then(|| self.changes.boards(batch, index));
            let solution = boards.flatten().and_then(|boards| boards.solution);
            push_item(solution.as_ref().ok_or(""), &mut items);
        }
        items
    }
}

fn rows_as_found(batch: &Batch<'_>, indices: &[u32]) -> Addition {
    let listed = batch.entries.listed();
    Addition::Spans(
        indices
            .iter()
            .map(|&index| listed[index as usize].row.range())
            .collect(),
    )
}
