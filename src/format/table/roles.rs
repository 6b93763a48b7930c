//! Makes an entry of a table's row, and accounts for what is left of the row.

use std::ops::Range;

use super::row::{TableRow, Written};
use super::slots::{Part, Slot};
use crate::format::extra::{BoardSearch, Context, ExtraBoard, ExtraBoards, FoundBoard};
use crate::format::names::{dotted, is_note_name, is_puzzle_name, is_solution_name, is_within};
use crate::format::sizes::side_of;
use crate::format::{Defect, Field, Fields, Layout, ReadOptions, Role};
use crate::text::{count_characters, printable};

/// What a survey saw of the puzzles, for readers that must decide what their table is.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Evidence {
    /// Whether a known name or a flag chose them.
    pub(crate) is_named: bool,
    pub(crate) has_full_puzzles: bool,
    /// Whether another slot could be the puzzles as well.
    pub(crate) has_rival: bool,
}

/// What each column of a table is for.
#[derive(Clone, Debug)]
pub(crate) struct Roles {
    pub(crate) puzzle: Slot,
    pub(crate) solution: Option<Slot>,
    /// The other slots, which are searched in every row.
    pub(crate) spare: Vec<Slot>,
    /// One for each column that the survey saw.
    pub(crate) names: Vec<Vec<u8>>,
    pub(crate) evidence: Evidence,
    pub(crate) layout: Layout,
    /// The first columns of the spare slots that have boards of their own, such as predictions.
    pub(super) other_boards: Vec<usize>,
    /// The usual number of values in a row.
    pub(super) width: usize,
    pub(super) search: BoardSearch,
}

/// The entry in a row.
pub(crate) struct RowEntry<'t> {
    pub(crate) fields: Fields<'t>,
    /// Where its solution was found, if not in the solutions' slot.
    pub(crate) adopted_from: Option<Slot>,
}

impl Roles {
    /// `puzzle` and `solution` are indices of `slots`.
    pub(crate) fn new(
        slots: Vec<Slot>,
        puzzle: usize,
        solution: Option<usize>,
        names: Vec<Vec<u8>>,
        width: usize,
        options: &ReadOptions,
    ) -> Self {
        let spare = (0..slots.len()).filter(|&index| index != puzzle && Some(index) != solution);
        let mut search = BoardSearch::new(options);
        // No other column fills in for an empty answer.
        search.adopts &= !options.seeks_answers;
        Self {
            puzzle: slots[puzzle].clone(),
            solution: solution.map(|index| slots[index].clone()),
            spare: spare.map(|index| slots[index].clone()).collect(),
            names,
            evidence: Evidence::default(),
            layout: Layout::default(),
            other_boards: Vec::new(),
            width,
            search,
        }
    }

    /// The columns of the puzzles and of the solutions.
    pub(crate) fn used_columns(&self) -> impl Iterator<Item = usize> {
        let slots = std::iter::once(&self.puzzle).chain(&self.solution);
        slots.flat_map(|slot| slot.columns.iter().copied())
    }

    /// Whether a column or an inner object of this name holds a part of either board.
    pub(crate) fn has_board_within(&self, outer: &[u8]) -> bool {
        let mut used = self.used_columns();
        used.any(|column| is_within(&self.names[column], outer))
    }

    pub(crate) fn slots(&self) -> impl Iterator<Item = &Slot> {
        std::iter::once(&self.puzzle)
            .chain(&self.solution)
            .chain(&self.spare)
    }

    /// Whether any slot is a group, which no fast path may take for text.
    pub(crate) fn has_groups(&self) -> bool {
        self.slots().any(|slot| slot.part != Part::Board)
    }

    /// `None` if the row lacks the puzzles' column. `position` tells an extra board's from its byte.
    #[inline]
    pub(crate) fn read<'t>(
        &self,
        row: &impl TableRow<'t>,
        position: impl Fn(usize) -> u64,
        extras: &mut ExtraBoards,
    ) -> Option<RowEntry<'t>> {
        let mut links = Vec::new();
        let puzzle = self
            .read_role(&self.puzzle, row, &mut links)
            .or_else(|| self.under_other_name(row, is_puzzle_name))?;
        let mut rest = Rest {
            roles: self,
            entry: RowEntry {
                fields: puzzle.into(),
                adopted_from: None,
            },
            position,
            extras,
        };
        rest.entry.fields.solution = self.read_solution(row, &mut links, &mut rest);
        rest.entry.fields.puzzle.defect = self.shift(row).or(rest.entry.fields.puzzle.defect);
        if !self.spare.is_empty() || row.width() > self.names.len() {
            rest.search(row);
        }
        for (slot, link) in links {
            for board in self.search.find(&link.text) {
                rest.count(board.moved(link.at.start), &slot.name);
            }
        }
        Some(rest.entry)
    }

    /// A URL is added to `links`, since its other parameters may hold boards too.
    #[inline]
    fn read_role<'s, 't>(
        &self,
        slot: &'s Slot,
        row: &impl TableRow<'t>,
        links: &mut Vec<(&'s Slot, Written<'t>)>,
    ) -> Option<Field<'t>> {
        let Some(column) = slot.single() else {
            return slot.read(row);
        };
        let value = row.value(column)?;
        let field = value.field();
        let unused = value.text.len().saturating_sub(field.cells.len());
        if unused >= self.search.shortest() && memchr::memchr2(b'=', b'/', &value.text).is_some() {
            links.push((slot, value));
        }
        Some(field)
    }

    #[inline]
    fn read_solution<'s, 't>(
        &'s self,
        row: &impl TableRow<'t>,
        links: &mut Vec<(&'s Slot, Written<'t>)>,
        rest: &mut Rest<'_, 't, impl Fn(usize) -> u64>,
    ) -> Option<Field<'t>> {
        let Some((slot, field)) = self
            .solution
            .as_ref()
            .and_then(|slot| Some((slot, self.read_role(slot, row, links)?)))
        else {
            let field = self
                .under_other_name(row, is_solution_name)
                .filter(|_| self.search.adopts)?;
            return self
                .search
                .classifier
                .classify(&field.cells)
                .may_be_board()
                .then_some(field);
        };
        // A list of solutions stands for its first, and the others are extra boards.
        if field.is_absent() {
            let mut boards = self
                .search
                .find(&field.cells)
                .into_iter()
                .map(|board| board.moved(field.at.start));
            if let Some(first) = boards.next() {
                boards.for_each(|board| rest.count(board, &slot.name));
                return Some(first.field);
            }
        }
        field.into_solution()
    }

    /// Records that were joined from several files may have a board under another known key.
    fn under_other_name<'t>(
        &self,
        row: &impl TableRow<'t>,
        is_name: fn(&[u8]) -> bool,
    ) -> Option<Field<'t>> {
        let spare = self.spare.iter().filter_map(Slot::single);
        let columns = spare.chain(self.names.len()..row.width());
        let named = columns.filter(|&column| is_name(self.name(row, column)));
        named
            .filter_map(|column| row.value(column))
            .next_back()
            .map(|value| value.field())
    }

    /// With a value too many or too few, there is no telling which cells of a group have moved.
    fn shift<'t>(&self, row: &impl TableRow<'t>) -> Option<Defect> {
        if self.puzzle.part == Part::Board || !row.is_positional() || row.width() == self.width {
            return None;
        }
        // The row may end where its solution would start.
        let end = self.puzzle.columns.iter().max()? + 1;
        if row.width() == end
            && self
                .solution
                .as_ref()
                .is_some_and(|slot| slot.columns[0] == end)
        {
            return None;
        }
        Some(Defect::wrong_length(format!(
            "the row has {} values, not {}",
            row.width(),
            self.width
        )))
    }

    fn name<'r, 't>(&'r self, row: &'r impl TableRow<'t>, column: usize) -> &'r [u8] {
        self.names
            .get(column)
            .map(Vec::as_slice)
            .or(row.name(column))
            .unwrap_or_default()
    }

    /// Where each cell or row of a board stands in a row of text. One value has no such parts.
    pub(crate) fn parts<'t>(&self, row: &impl TableRow<'t>, role: Role) -> Vec<Range<usize>> {
        if !self.has_groups() {
            return Vec::new();
        }
        let adopted = self
            .read(row, |_| 0, &mut ExtraBoards::default())
            .and_then(|entry| entry.adopted_from);
        let slot = match role {
            Role::Puzzle => Some(&self.puzzle),
            Role::Solution => adopted.as_ref().or(self.solution.as_ref()),
        };
        let group = slot.filter(|slot| slot.part != Part::Board);
        let columns = group.into_iter().flat_map(|slot| &slot.columns);
        columns
            .filter_map(|&column| Some(row.value(column)?.at))
            .collect()
    }
}

/// The search of what an entry leaves of its row.
struct Rest<'r, 't, P> {
    roles: &'r Roles,
    entry: RowEntry<'t>,
    position: P,
    extras: &'r mut ExtraBoards,
}

impl<'t, P: Fn(usize) -> u64> Rest<'_, 't, P> {
    /// Each group, then each value, then all the values without a board together.
    fn search(&mut self, row: &impl TableRow<'t>) {
        let roles = self.roles;
        let unsurveyed = roles.names.len()..row.width();
        let may_join = roles.spare.len() + unsurveyed.len() > 1;
        let mut others = Vec::new();
        for slot in &roles.spare {
            let group = (slot.part != Part::Board).then(|| slot.read(row)).flatten();
            if let Some(board) = group.and_then(|field| roles.search.as_board(field)) {
                self.account(board, slot.clone());
                continue;
            }
            for &column in &slot.columns {
                others.extend(self.search_value(row, column).filter(|_| may_join));
            }
        }
        for column in unsurveyed {
            others.extend(self.search_value(row, column).filter(|_| may_join));
        }
        self.search_together(row, &others);
    }

    /// Hands the value back if it has no board.
    #[inline]
    fn search_value(
        &mut self,
        row: &impl TableRow<'t>,
        column: usize,
    ) -> Option<(usize, Written<'t>)> {
        let value = row.searched_value(column)?;
        let boards = boards_in(&value, &self.roles.search);
        if boards.is_empty() {
            return Some((column, value));
        }
        for board in boards {
            self.account(board, Slot::of_column(column, self.roles.name(row, column)));
        }
        None
    }

    fn search_together(&mut self, row: &impl TableRow<'t>, values: &[(usize, Written<'t>)]) {
        let length: usize = values.iter().map(|(_, value)| value.text.len()).sum();
        if length + values.len() < self.roles.search.shortest() {
            return;
        }
        let mut text = Vec::new();
        let mut starts = Vec::new();
        for (_, value) in values {
            starts.push(text.len());
            text.extend_from_slice(value.content());
            text.push(b',');
        }
        for mut board in self.roles.search.find(&text) {
            let (column, value) =
                &values[starts.partition_point(|&start| start <= board.field.at.start) - 1];
            board.field.at = value.at.clone();
            self.count(board, self.roles.name(row, *column));
        }
    }

    /// A full grid is the solution of a puzzle that has none.
    fn account(&mut self, board: FoundBoard, slot: Slot) {
        if !is_note_name(&slot.name) && self.roles.search.may_adopt(&board, &self.entry.fields) {
            self.entry.fields.solution = Some(board.field);
            self.entry.adopted_from = Some(slot);
        } else if self.roles.other_boards.contains(&slot.columns[0])
            && self.roles.search.is_own(&board, &self.entry.fields)
        {
            // A right prediction is counted with the others, but is nothing to point out.
            self.extras.count += 1;
        } else {
            self.count(board, &slot.name);
        }
    }

    fn count(&mut self, board: FoundBoard, name: &[u8]) {
        const LONGEST_NAME: usize = 60;
        let context = match name {
            [] => Context::Loose,
            _ => Context::Column(printable(dotted(name).as_bytes(), LONGEST_NAME)),
        };
        let position = (self.position)(board.field.at.start);
        let extra = ExtraBoard { position, context };
        self.roles
            .search
            .count_beside(&board, extra, &self.entry.fields, self.extras);
    }
}

/// The value if it is a whole board, and otherwise the boards within its text.
fn boards_in(value: &Written<'_>, search: &BoardSearch) -> Vec<FoundBoard> {
    if !search.may_hold_board(&value.text) {
        return Vec::new();
    }
    let field = value.field();
    if side_of(count_characters(&field.cells)).is_some()
        && let Some(board) = search.as_board(field)
    {
        return vec![board];
    }
    let boards = search.find(&value.text).into_iter();
    boards.map(|board| board.moved(value.at.start)).collect()
}
