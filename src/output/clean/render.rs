//! Decides which output each entry goes to, and prepares what each output gets.

use std::cell::{Cell, OnceCell};

use super::grouping::{Grouping, Groups};
use super::outlet::Addition;
use super::route::{Holding, Route, Way};
use crate::error::Error;
use crate::format::columns::TableColumn;
use crate::output::changes::Changes;
use crate::output::pick::Pick;
use crate::output::report::ReportRenderer;
use crate::output::splice::{Rewriter, Spliced};
use crate::output::table::{Merged, Rows, Share, Shelf, own_columns, refuse_unmoved};
use crate::output::write::guarded;
use crate::pipeline::batch::Batch;
use crate::pipeline::entries::Listed;
use crate::pipeline::sink::Render;
use crate::pipeline::spool::{push_gap, push_item};

/// No more disguises than this are held in memory for one batch.
pub(super) const ROWS_AT_ONCE: usize = 8192;

/// Nor more than about this many bytes of them.
const BYTES_AT_ONCE: usize = 1 << 20;

pub(crate) struct CleanRenderer {
    pub(super) changes: Changes,
    pub(super) samples: bool,
    /// That of the sample.
    pub(super) grouping: Option<Grouping>,
    /// The outputs of valid entries.
    pub(super) parts: usize,
    /// That of the parts comes first.
    pub(super) routes: Vec<Route>,
    pub(super) has_report: bool,
    pub(super) shelf: Shelf,
    /// Whether a file of solutions is to be filtered alike.
    pub(super) spools_solutions: bool,
    /// Whether it deserves a warning if a kept entry has a solution, which its output has not.
    pub(super) misses_solutions: bool,
}

#[derive(Default)]
pub(crate) struct Cleaned {
    /// Each with the numbers of its route and of its part.
    pub(super) contents: Vec<(usize, usize, Addition)>,
    /// The entries of each part, if they are not among `contents`, and the sink is to render them.
    pub(super) put_off: Vec<Vec<u32>>,
    pub(super) groups: Option<Groups>,
    /// The rows in each part, of listed entries.
    pub(super) sizes: Vec<u64>,
    pub(super) report: Vec<u8>,
    /// The solution of each entry that is kept, as the items of a spool.
    pub(super) solutions: Vec<u8>,
    pub(super) has_missed_solutions: bool,
    /// The rows whose own rating is not the new one.
    pub(super) other_ratings: u64,
}

impl Render for std::sync::Arc<CleanRenderer> {
    type Rendered = Result<Cleaned, Error>;

    fn render(&self, batch: &Batch<'_>) -> Self::Rendered {
        let dropped = Pick::plain(&batch.entries.indices(|entry| !entry.is_valid()));
        let mut cleaned = match self.samples {
            // No entry is known to be in the sample before the end.
            true => self.render_picks(batch, &[Vec::new()], &dropped)?,
            false => self.render_parts(batch, self.share_out(batch), &dropped)?,
        };
        if let Some(grouping) = &self.grouping {
            cleaned.groups = Some(grouping.groups(batch)?);
        }
        if self.has_report {
            cleaned.report = ReportRenderer(self.changes.kernel).render(batch);
        }
        if self.spools_solutions && !self.samples {
            cleaned.solutions = self.kept_solutions(batch, batch.run_entries_before);
        }
        Ok(cleaned)
    }
}

/// How many rows like those of a batch may be rendered at a time.
pub(super) fn rows_at_once(batch: &Batch<'_>) -> usize {
    let row_bytes = batch.text().len() / batch.entries.listed().len().max(1);
    (BYTES_AT_ONCE / row_bytes.max(1)).clamp(1, ROWS_AT_ONCE)
}

impl CleanRenderer {
    fn render_parts(
        &self,
        batch: &Batch<'_>,
        parts: Vec<Vec<u32>>,
        dropped: &[Pick],
    ) -> Result<Cleaned, Error> {
        let disguises = self.changes.disguises;
        let entries: usize = parts.iter().map(Vec::len).sum();
        if disguises > 0 && entries > rows_at_once(batch) / (disguises as usize + 1) {
            let mut cleaned = self.render_picks(batch, &vec![Vec::new(); self.parts], dropped)?;
            cleaned.put_off = parts;
            return Ok(cleaned);
        }
        let picks = parts.iter().map(|part| match disguises {
            0 => Pick::plain(part),
            _ => Pick::each(part.iter().copied(), disguises).collect(),
        });
        self.render_picks(batch, &Vec::from_iter(picks), dropped)
    }

    /// What the outputs get for these rows of each part, and these dropped entries.
    pub(super) fn render_picks(
        &self,
        batch: &Batch<'_>,
        parts: &[Vec<Pick>],
        dropped: &[Pick],
    ) -> Result<Cleaned, Error> {
        let mut cleaned = Cleaned {
            sizes: parts.iter().map(|part| part.len() as u64).collect(),
            ..Cleaned::default()
        };
        let shared = Shared {
            batch,
            all_columns: OnceCell::new(),
        };
        for (number, route) in self.routes.iter().enumerate() {
            let outputs = match route.holding {
                Holding::Rejects => vec![dropped],
                Holding::Kept | Holding::Solutions => parts.iter().map(Vec::as_slice).collect(),
            };
            for (part, picks) in outputs.into_iter().enumerate() {
                let addition = guarded(|| self.addition(&shared, route, picks, &mut cleaned))?;
                cleaned
                    .contents
                    .extend(addition.map(|addition| (number, part, addition)));
            }
        }
        Ok(cleaned)
    }

    fn addition(
        &self,
        shared: &Shared<'_, '_>,
        route: &Route,
        picks: &[Pick],
        cleaned: &mut Cleaned,
    ) -> Result<Option<Addition>, Error> {
        let batch = shared.batch;
        let Way::Table { assembly, waits } = &route.way else {
            return self.splice(shared, route, picks, cleaned).map(Some);
        };
        // The first batch has given the columns.
        if picks.is_empty() && !waits && batch.run_entries_before > 0 {
            return Ok(None);
        }
        let rows = Rows::new(&self.changes, batch, picks);
        match route.holding {
            Holding::Kept => {
                cleaned.has_missed_solutions |= self.misses_solutions && rows.has_solutions()
            }
            Holding::Solutions => rows.require_solutions()?,
            Holding::Rejects => {}
        }
        let assembled = match &assembly.selection {
            Some(selection) if !selection.needs_own() => {
                assembly.assemble(&rows, &own_columns(batch, Some(selection)))?
            }
            _ => assembly.assemble(&rows, shared.all_columns())?,
        };
        if route.holding == Holding::Kept {
            cleaned.other_ratings += assembled.other_ratings;
        }
        if *waits || assembled.must_wait {
            return Ok(Some(Addition::Share(Share::new(
                assembled,
                &rows,
                &route.format,
                &self.shelf,
            )?)));
        }
        let table = Merged::alone(
            &assembled.columns,
            &batch.file.name.path,
            route.format.target.has_types(),
        )?;
        Ok(Some(Addition::Piece(route.format.encode(table)?)))
    }

    fn splice(
        &self,
        shared: &Shared<'_, '_>,
        route: &Route,
        picks: &[Pick],
        cleaned: &mut Cleaned,
    ) -> Result<Addition, Error> {
        let (changes, batch) = (&self.changes, shared.batch);
        #[cfg(feature = "npy")]
        if let crate::format::records::Stored::Array(array) = &batch.file.stored {
            let bytes = crate::output::splice::array::rows(changes, batch, array, picks)?;
            let table = crate::output::write::record_batch(Vec::new(), picks.len())?;
            return Ok(Addition::Piece(crate::output::write::Piece {
                table,
                bytes,
            }));
        }
        let Some(rows) = batch
            .file
            .rows
            .as_deref()
            .filter(|_| route.holding == Holding::Kept)
        else {
            let as_found = picks
                .iter()
                .map(|pick| batch.entries.listed()[pick.index()].row.range());
            return Ok(Addition::Spliced(Spliced::Spans(as_found.collect())));
        };
        if changes.moves_boards() && !picks.is_empty() {
            let originals =
                Vec::from_iter(picks.iter().copied().filter(|pick| !pick.is_disguise()));
            refuse_unmoved(&Rows::new(changes, batch, &originals), shared.all_columns())?;
        }
        let other_ratings = &Cell::new(0);
        let rewriter = Rewriter {
            changes,
            batch,
            rows,
            other_ratings,
        };
        let spliced = match self.picks_out_rows() {
            true => rewriter.pick_out(picks),
            false => rewriter.keep(picks),
        };
        cleaned.other_ratings += other_ratings.get();
        Ok(Addition::Spliced(spliced))
    }

    /// Whether the output is other than the valid entries, each once.
    pub(super) fn picks_out_rows(&self) -> bool {
        self.samples || self.changes.disguises > 0
    }

    /// The indices of the valid listed entries in each part.
    fn share_out(&self, batch: &Batch<'_>) -> Vec<Vec<u32>> {
        let valid = batch.entries.indices(Listed::is_valid);
        if self.parts == 1 {
            return vec![valid];
        }
        let mut parts = vec![Vec::new(); self.parts];
        for index in valid {
            parts[batch.entries.parts[index as usize]].push(index);
        }
        parts
    }

    /// An item for each entry of the run from number `from` on, up to the batch's last.
    pub(super) fn kept_solutions(&self, batch: &Batch<'_>, from: u64) -> Vec<u8> {
        let mut items = Vec::new();
        let mut next = from;
        for (index, entry) in (0..).zip(batch.entries.listed()) {
            push_gap(batch.ordinal(entry) - next, &mut items);
            next = batch.ordinal(entry) + 1;
            let pick = Pick { index, disguise: 0 };
            let boards = entry.is_valid().then(|| self.changes.boards(batch, pick));
            let solution = boards.flatten().and_then(|boards| boards.solution);
            push_item(solution.as_ref().ok_or(""), &mut items);
        }
        items
    }
}

/// What the outputs of one batch have in common.
struct Shared<'s, 'a> {
    batch: &'s Batch<'a>,
    all_columns: OnceCell<Vec<TableColumn>>,
}

impl Shared<'_, '_> {
    fn all_columns(&self) -> &[TableColumn] {
        self.all_columns
            .get_or_init(|| own_columns(self.batch, None))
    }
}
