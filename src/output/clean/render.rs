//! Decides which output each entry goes to, and prepares what each output gets.

use super::changes::{Changes, Holding};
use super::gather::{Gatherer, own_column};
use super::grouping::{Grouping, Groups};
use super::outlet::Addition;
use super::pick::Pick;
use super::rewrite::Rewriter;
use crate::error::Error;
use crate::format::names::is_solution_name;
use crate::format::own::OwnColumns;
use crate::output::columns::Computed;
use crate::output::convert::Prepared;
use crate::output::losses::Losses;
use crate::output::report::ReportRenderer;
use crate::output::table::KeptRow;
use crate::output::target::Target;
use crate::pipeline::batch::Batch;
use crate::pipeline::entries::Listed;
use crate::pipeline::sink::Render;
use crate::pipeline::split::Splitter;
use crate::pipeline::spool::{push_gap, push_item};
use crate::warning::{Warning, WarningKind};

/// No more disguises than this are held in memory for one batch.
pub(super) const ROWS_AT_ONCE: usize = 8192;

#[derive(Clone)]
pub(crate) struct CleanRenderer {
    pub(super) changes: Changes,
    pub(super) splitter: Option<Splitter>,
    pub(super) samples: bool,
    /// That of the sample.
    pub(super) grouping: Option<Grouping>,
    /// The outputs of valid entries.
    pub(super) parts: usize,
    /// What each output holds: the parts first.
    pub(super) holdings: Vec<Holding>,
    pub(super) has_report: bool,
    /// Whether a file of solutions is to be filtered alike.
    pub(super) spools_solutions: bool,
}

#[derive(Default)]
pub(crate) struct Cleaned {
    /// For each output.
    pub(super) contents: Vec<Addition>,
    /// The entries of each part, if they are not among `contents`, and the sink is to render them.
    pub(super) put_off: Vec<Vec<u32>>,
    pub(super) groups: Option<Groups>,
    /// Why the run cannot go on.
    pub(super) error: Option<Error>,
    pub(super) warnings: Vec<Warning>,
    /// The rows in each part, of listed entries.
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
        let dropped = Pick::plain(&batch.entries.indices(|entry| !entry.is_sound()));
        let mut cleaned = match self.samples {
            true => self.render_for_sample(batch, &dropped),
            false => self.render_parts(batch, self.share_out(batch), &dropped),
        };
        if self.has_report {
            cleaned.report = ReportRenderer(self.changes.kernel).render(batch);
        }
        if self.spools_solutions && !self.samples {
            cleaned.solutions = self.kept_solutions(batch, batch.run_entries_before);
        }
        cleaned
    }
}

impl CleanRenderer {
    fn render_parts(&self, batch: &Batch<'_>, parts: Vec<Vec<u32>>, dropped: &[Pick]) -> Cleaned {
        let disguises = self.changes.disguises;
        let entries: usize = parts.iter().map(Vec::len).sum();
        if disguises > 0 && entries > ROWS_AT_ONCE / (disguises as usize + 1) {
            let mut cleaned = self.render_picks(batch, &vec![Vec::new(); self.parts], dropped);
            cleaned.put_off = parts;
            return cleaned;
        }
        let picks = parts.iter().map(|part| match disguises {
            0 => Pick::plain(part),
            _ => Pick::each(part, disguises).collect(),
        });
        self.render_picks(batch, &Vec::from_iter(picks), dropped)
    }

    /// No entry is known to be in the sample before the end.
    fn render_for_sample(&self, batch: &Batch<'_>, dropped: &[Pick]) -> Cleaned {
        let mut cleaned = self.render_picks(batch, &[Vec::new()], dropped);
        match self
            .grouping
            .as_ref()
            .map(|grouping| grouping.groups(batch))
        {
            Some(Err(error)) => cleaned.error = Some(error),
            Some(Ok(groups)) => cleaned.groups = Some(groups),
            None => {}
        }
        cleaned
    }

    /// What the outputs get for these rows of each part, and these dropped entries.
    pub(super) fn render_picks(
        &self,
        batch: &Batch<'_>,
        parts: &[Vec<Pick>],
        dropped: &[Pick],
    ) -> Cleaned {
        let mut cleaned = Cleaned {
            sizes: parts.iter().map(|part| part.len() as u64).collect(),
            ..Cleaned::default()
        };
        let outputs = self.holdings.iter().enumerate();
        let outputs = outputs.map(|(number, &holding)| match holding {
            Holding::Kept => (holding, &parts[number][..]),
            Holding::Rejects => (holding, dropped),
            Holding::Solutions => (holding, &parts[0][..]),
        });
        cleaned.warnings.extend(self.unmoved_board(batch, parts));
        if let Some(target) = self.changes.target_for(&batch.file) {
            batch.with_own_columns(&self.changes.wanted, |own| {
                let mut outputs = outputs;
                let converted = outputs
                    .try_for_each(|output| self.convert(batch, own, target, output, &mut cleaned));
                cleaned.error = converted.err();
                self.note_columns(batch, own, &mut cleaned);
            });
        } else {
            cleaned.contents = outputs
                .map(|output| self.keep_format(batch, output))
                .collect();
        }
        cleaned
    }

    fn convert(
        &self,
        batch: &Batch<'_>,
        own: &OwnColumns,
        target: Target,
        (holding, picks): (Holding, &[Pick]),
        cleaned: &mut Cleaned,
    ) -> Result<(), Error> {
        let gatherer = Gatherer::new(&self.changes, batch, own, picks);
        let (format, columns) = self.changes.conversion(target, holding);
        if holding == Holding::Solutions {
            gatherer.require_solutions()?;
        }
        let has_puzzles_alone = !target.has_columns() && columns.named.len() == 1;
        if has_puzzles_alone && self.changes.misses_solutions && gatherer.has_solutions() {
            let text = match target {
                Target::OpenSudoku => "the solutions are left out, since OpenSudoku has none",
                _ if self.splitter.is_some() => {
                    "the solutions are left out; split into tables, and `clean` each with --solution-output"
                }
                _ => "the solutions are left out; --solution-output FILE writes them",
            };
            cleaned
                .warnings
                .push(Warning::new("", WarningKind::Output, text));
        }
        if holding == Holding::Kept && self.changes.drops_tokens(&batch.file) {
            let text = "its tokens become digits with 0 for a blank; \
                        --tokens keeps them, and --to npy asks for digits";
            let warning = Warning::new(&batch.file.name.path, WarningKind::Output, text);
            cleaned.warnings.push(warning);
        }
        let names_solutions = columns
            .named
            .iter()
            .any(|own| is_solution_name(own.name.as_bytes()));
        // `--columns 'puzzle,*'` looks as if it kept everything.
        if columns.others_at.is_some()
            && !names_solutions
            && holding == Holding::Kept
            && gatherer.has_solutions()
        {
            let text = "the solutions are left out; add `solution` to --columns to keep them";
            cleaned
                .warnings
                .push(Warning::new("", WarningKind::Output, text));
        }
        let mut losses = Losses::default();
        let part = gatherer.part(&columns, format.target, &mut losses)?;
        let prepared = Prepared::new(part, losses, format, &columns);
        cleaned.contents.push(Addition::Converted(prepared));
        Ok(())
    }

    /// A warning if a row whose puzzle is moved has a board besides its puzzle and its solution.
    fn unmoved_board(&self, batch: &Batch<'_>, parts: &[Vec<Pick>]) -> Option<Warning> {
        let search = self.changes.board_search.as_ref()?;
        let wanted = &self.changes.wanted;
        if !self.changes.writes_rest_of_row(&batch.file) {
            return None;
        }
        let (first_moved, fate) = match self.changes.minlex {
            true => (0, "--minlex does not move with the puzzle"),
            false => (1, "--augment repeats without a disguise"),
        };
        let picks = parts.iter().flatten();
        let mut firsts = picks.filter(|pick| pick.disguise == first_moved);
        let has_board = firsts.any(|pick| {
            !search
                .find(&batch.note(pick.index(), true, wanted))
                .is_empty()
        });
        let text = format!("a row has a further board, which {fate}; --columns can leave it out");
        has_board.then(|| Warning::new(&batch.file.name.path, WarningKind::Output, &text))
    }

    /// Tells which of the wanted columns a batch has, and warns of any that its note will not hold.
    fn note_columns(&self, batch: &Batch<'_>, own: &OwnColumns, cleaned: &mut Cleaned) {
        let wanted = self.changes.wanted.columns.iter();
        cleaned.has_column = wanted.map(|name| own_column(own, name).is_some()).collect();
        if !self.changes.has_usual_columns || own_column(own, Computed::Note.name()).is_none() {
            return;
        }
        let (_, columns) = self.changes.conversion(Target::Csv, Holding::Kept);
        let is_written = |name: &str| {
            let mut named = columns.named.iter();
            named.any(|column| column.name.eq_ignore_ascii_case(name))
        };
        let taken = own.taken.iter().map(|column| &column.name);
        if let Some(name) = own
            .passed_over
            .iter()
            .chain(taken)
            .find(|name| !is_written(name))
        {
            let text = format!(
                "it has a note of its own, so its other columns, such as {name:?}, are left out; \
                 --columns 'puzzle,solution,note,file,line,*' keeps them"
            );
            let file = &batch.file.name.path;
            cleaned
                .warnings
                .push(Warning::new(file, WarningKind::Output, &text));
        }
    }

    fn keep_format(&self, batch: &Batch<'_>, (holding, picks): (Holding, &[Pick])) -> Addition {
        let Some(rows) = batch.file.rows.as_deref() else {
            let rows = picks.iter().map(|&pick| self.table_row(batch, pick));
            return Addition::Rows(rows.collect());
        };
        if holding == Holding::Rejects {
            return rows_as_found(batch, picks);
        }
        let changes = &self.changes;
        let rewriter = Rewriter {
            changes,
            batch,
            rows,
        };
        match self.picks_out_rows() {
            true => rewriter.pick_out(picks),
            false => rewriter.keep(picks),
        }
    }

    /// Whether the output is other than the valid entries, each once.
    pub(super) fn picks_out_rows(&self) -> bool {
        self.samples || self.changes.disguises > 0
    }

    /// The indices of the sound listed entries in each part.
    fn share_out(&self, batch: &Batch<'_>) -> Vec<Vec<u32>> {
        let sound = batch.entries.indices(Listed::is_sound);
        if self.splitter.is_none() {
            return vec![sound];
        }
        let mut parts = vec![Vec::new(); self.parts];
        for index in sound {
            parts[batch.entries.parts[index as usize]].push(index);
        }
        parts
    }

    fn table_row(&self, batch: &Batch<'_>, pick: Pick) -> KeptRow {
        let index = pick.index();
        let entry = &batch.entries.listed()[index];
        let mut row = KeptRow {
            index,
            puzzle: None,
            blank: self.changes.blank_in_place(batch, index),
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
        // `--minlex`, `--repair`, `--blank` or `--augment`.
        let has_new_puzzle = self.changes.rewrites(entry, pick);
        // A solution from another file is moved there, and has no column here.
        let has_column = !entry.solution.is_empty() || self.changes.adds_solutions;
        let has_new_solution = has_column && self.changes.writes_solution(entry, pick);
        if !has_new_puzzle && !has_new_solution {
            return row;
        }
        let Some(boards) = self.changes.boards(batch, pick) else {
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

    /// An item for each entry of the run from number `from` on, up to the batch's last.
    pub(super) fn kept_solutions(&self, batch: &Batch<'_>, from: u64) -> Vec<u8> {
        let mut items = Vec::new();
        let mut next = from;
        for (index, entry) in (0..).zip(batch.entries.listed()) {
            push_gap(batch.ordinal(entry) - next, &mut items);
            next = batch.ordinal(entry) + 1;
            let pick = Pick { index, disguise: 0 };
            let boards = entry.is_sound().then(|| self.changes.boards(batch, pick));
            let solution = boards.flatten().and_then(|boards| boards.solution);
            push_item(solution.as_ref().ok_or(""), &mut items);
        }
        items
    }
}

fn rows_as_found(batch: &Batch<'_>, picks: &[Pick]) -> Addition {
    let listed = batch.entries.listed();
    let rows = picks.iter().map(|pick| listed[pick.index()].row.range());
    Addition::Spans(rows.collect())
}
