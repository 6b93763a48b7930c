//! Finds where a table can hold boards: in one column, or in a group of columns.
//!
//! A group has a column for each cell or for each row. Its columns differ in name only by their
//! numbers, or else they stand side by side.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::row::TableRow;
use crate::format::cells::{UNREADABLE, WIDEST_GROUP, number_of, push_value};
use crate::format::classify::Classifier;
use crate::format::names::{PATH_SEPARATOR, is_puzzle_name, is_solution_name, stem};
use crate::format::pieces::push_row;
use crate::format::sizes::{SIDES, side_of};
use crate::format::{Defect, Field};
use crate::text::{characters, count_characters};

/// How much of a board each column of a slot holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Part {
    #[default]
    Board,
    Row,
    Cell,
}

/// A place for one board in each row.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Slot {
    /// Empty if its columns have no names.
    pub(crate) name: Vec<u8>,
    /// In the order of the board's cells.
    pub(crate) columns: Vec<usize>,
    pub(crate) part: Part,
}

impl Slot {
    pub(crate) fn of_column(column: usize, name: &[u8]) -> Self {
        Self {
            name: name.to_vec(),
            columns: vec![column],
            part: Part::Board,
        }
    }

    /// Its column, unless it is a group.
    pub(crate) fn single(&self) -> Option<usize> {
        (self.part == Part::Board).then(|| self.columns[0])
    }

    /// Its board in a row. `None` if the row has none of its columns.
    #[inline]
    pub(crate) fn read<'t>(&self, row: &impl TableRow<'t>) -> Option<Field<'t>> {
        match self.single() {
            Some(column) => Some(row.value(column)?.field()),
            None => self.read_group(row),
        }
    }

    fn read_group<'t>(&self, row: &impl TableRow<'t>) -> Option<Field<'t>> {
        if let Some(cells) = row.joined(&self.columns) {
            return Some(Field::new(0..cells.len(), cells));
        }
        let mut at: Option<Range<usize>> = None;
        let mut cells = Vec::with_capacity(81);
        let mut row_lengths = Vec::new();
        let mut is_null = true;
        for value in self.columns.iter().filter_map(|&column| row.value(column)) {
            let (content, start) = (value.content(), cells.len());
            is_null &= content.is_empty();
            if self.part == Part::Cell {
                push_value(content, &mut cells);
            } else {
                push_row(content, &mut cells);
                row_lengths.push(count_characters(&cells[start..]));
            }
            at = Some(match at {
                Some(at) => at.start.min(value.at.start)..at.end.max(value.at.end),
                None => value.at,
            });
        }
        if is_null {
            cells.clear();
        }
        Some(Field {
            defect: Defect::of_rows(&row_lengths),
            ..Field::new(at?, cells)
        })
    }
}

/// The slots of a table in the order of their columns, and the usual number of values in a row.
/// Each column is in just one slot.
pub(super) fn find<'t>(
    names: &[Vec<u8>],
    rows: &[impl TableRow<'t>],
    classifier: Classifier,
) -> (Vec<Slot>, usize) {
    let columns = names
        .iter()
        .enumerate()
        .map(|(index, name)| ColumnSample::of(index, name, rows, classifier));
    let columns: Vec<ColumnSample<'_>> = columns.collect();
    let mut widths: Vec<usize> = rows.iter().map(TableRow::width).collect();
    widths.sort_unstable();
    let is_board = |width: usize| width == classifier.usual_side().pow(2);
    let commonest = widths
        .chunk_by(|a, b| a == b)
        .max_by_key(|same| (same.len(), is_board(same[0])));
    let width = commonest.map_or(0, |same| same[0]);
    let mut slots = groups(&columns, width, classifier);
    let singles: Vec<_> = outside(&slots, columns.iter())
        .into_iter()
        .map(|column| Slot::of_column(column.index, column.name))
        .collect();
    slots.extend(singles);
    slots.sort_by_key(|slot| slot.columns[0]);
    (slots, width)
}

/// The groups in rows of this width. Columns with names need not be in every row.
fn groups(columns: &[ColumnSample<'_>], width: usize, classifier: Classifier) -> Vec<Slot> {
    let usual = columns
        .iter()
        .filter(|column| column.index < width || !column.name.is_empty());
    let mut slots: Vec<Slot> = families(usual.clone())
        .into_iter()
        .flat_map(|group| cut(group, classifier))
        .collect();
    for group in neighbours(&outside(&slots, usual)) {
        slots.extend(cut(group, classifier));
    }
    slots
}

fn outside<'g, 'n>(
    slots: &[Slot],
    columns: impl Iterator<Item = &'g ColumnSample<'n>>,
) -> ColumnGroup<'g, 'n> {
    let taken: HashSet<&usize> = slots.iter().flat_map(|slot| &slot.columns).collect();
    columns
        .filter(|column| !taken.contains(&column.index))
        .collect()
}

/// What the first rows show of one column.
struct ColumnSample<'n> {
    index: usize,
    name: &'n [u8],
    /// The cells in most of its values: one, or those of a row. `None` if they are neither.
    cells: Option<usize>,
    is_empty: bool,
    has_empty_value: bool,
    /// Whether it has the numbers of an id or a count, and not those of a 9x9 board.
    has_other_numbers: bool,
}

impl<'n> ColumnSample<'n> {
    fn of<'t>(
        index: usize,
        name: &'n [u8],
        rows: &[impl TableRow<'t>],
        classifier: Classifier,
    ) -> Self {
        let mut lengths = [0; WIDEST_GROUP + 1];
        let mut numbers = Vec::new();
        let mut values = 0;
        let mut empty = 0;
        // A row such as `not found` is too narrow for a group, and says nothing of one.
        let wide = rows.iter().filter(|row| row.width() >= SIDES[0]);
        for value in wide.filter_map(|row| row.value(index)) {
            values += 1;
            empty += usize::from(value.content().is_empty());
            let part = cells_of_part(value.content(), classifier);
            lengths[part.len()] += 1;
            if let [cell] = part[..] {
                numbers.extend(number_of(cell));
            }
        }
        // Nulls are blanks among cells, and say nothing among rows.
        let row = SIDES
            .into_iter()
            .find(|&side| 2 * lengths[side] > values - empty);
        let cell = (2 * lengths[1] > values).then_some(1);
        let has_role = is_puzzle_name(name) || is_solution_name(name);
        // pandas writes its index, 0, 1, 2, …, even under `header=False`.
        let counts_up = empty == 0 && numbers.len() > 1 && numbers.is_sorted_by(|a, b| a < b);
        let are_large = 2 * numbers.iter().filter(|&&number| number > 10).count() > values;
        Self {
            index,
            name,
            cells: row.or(cell).filter(|_| !has_role),
            is_empty: empty == values,
            has_empty_value: empty > 0,
            has_other_numbers: counts_up || are_large,
        }
    }

    fn is_numbered(&self) -> bool {
        self.name.iter().any(u8::is_ascii_digit)
    }
}

/// The cells of a value that is one cell or one row of some board. Any other value has none.
pub(crate) fn cells_of_part(value: &[u8], classifier: Classifier) -> Vec<char> {
    const HIGHEST_TOKEN: i64 = 26;
    const LONGEST_ROW: usize = 1000;
    if value.len() > LONGEST_ROW {
        return Vec::new();
    }
    let mut cells = Vec::new();
    push_value(value, &mut cells);
    let cell = characters(&cells).next().unwrap_or(UNREADABLE);
    if cell != UNREADABLE
        && number_of(cell).is_none_or(|number| (0..=HIGHEST_TOKEN).contains(&number))
    {
        return vec![cell];
    }
    cells.clear();
    push_row(value, &mut cells);
    let side = count_characters(&cells);
    // Tokens are one too high.
    match SIDES.contains(&side)
        && (classifier.fits(&cells, side) || side == 9 && classifier.fits(&cells, 10))
    {
        true => characters(&cells).collect(),
        false => Vec::new(),
    }
}

type ColumnGroup<'g, 'n> = Vec<&'g ColumnSample<'n>>;

/// `p0, s0, p1, s1, …`: columns whose names differ only in their numbers, in the order of those.
fn families<'g, 'n>(
    columns: impl Iterator<Item = &'g ColumnSample<'n>>,
) -> Vec<ColumnGroup<'g, 'n>> {
    let mut families: BTreeMap<Vec<u8>, ColumnGroup<'g, 'n>> = BTreeMap::new();
    for column in columns.filter(|column| column.is_numbered()) {
        families.entry(stem(column.name)).or_default().push(column);
    }
    for family in families.values_mut() {
        // `0, 1, …, 80, 0, 1, …, 80` is two boards, and in order already.
        if family[1..]
            .iter()
            .all(|column| column.name != family[0].name)
        {
            family.sort_by_cached_key(|column| numbers_in(column.name));
        }
    }
    families.into_values().collect()
}

fn numbers_in(name: &[u8]) -> Vec<u64> {
    let name = String::from_utf8_lossy(name);
    let parts = name.split(|character: char| !character.is_ascii_digit());
    parts.filter_map(|part| part.parse().ok()).collect()
}

/// `A1, A2, …, I9`, or no names at all: neighbours that hold parts of one kind.
fn neighbours<'g, 'n>(columns: &[&'g ColumnSample<'n>]) -> Vec<ColumnGroup<'g, 'n>> {
    let runs = columns.chunk_by(|a, b| a.cells == b.cells && a.index + 1 == b.index);
    runs.map(<[_]>::to_vec).collect()
}

/// Makes as many boards as it can of some columns.
fn cut(mut group: ColumnGroup<'_, '_>, classifier: Classifier) -> Vec<Slot> {
    let side = classifier.usual_side();
    let filled: Vec<_> = group.iter().filter(|column| !column.is_empty).collect();
    let is_usual = |cells: &usize| {
        2 * filled
            .iter()
            .filter(|column| column.cells == Some(*cells))
            .count()
            > filled.len()
    };
    let (part, length) = match [1].into_iter().chain(SIDES).find(is_usual) {
        // The columns of solutions that begin late, or one row of `A1` to `P16`.
        None if filled.is_empty() && group.len() == side => (Part::Row, Some(side)),
        Some(1) if group.len() == side => return Vec::new(),
        None if !filled.is_empty() => return Vec::new(),
        None | Some(1) => {
            trim(&mut group, side * side);
            (Part::Cell, cells_in_each(group.len(), classifier))
        }
        Some(rows) => (Part::Row, group.len().is_multiple_of(rows).then_some(rows)),
    };
    let boards = length.into_iter().flat_map(|length| group.chunks(length));
    let slots = boards.map(|board| Slot {
        name: name_of(board[0].name),
        columns: board.iter().map(|column| column.index).collect(),
        part,
    });
    slots.collect()
}

/// Drops ids, ratings and the nothing after a final delimiter, which pass for cells at either end.
fn trim(group: &mut ColumnGroup<'_, '_>, cells: usize) {
    let has_numbered_names =
        2 * group.iter().filter(|column| column.is_numbered()).count() > group.len();
    let is_other = |column: &ColumnSample<'_>| {
        column.has_other_numbers || has_numbered_names && !column.is_numbered()
    };
    if side_of(group.len()).is_some() {
        return;
    }
    let are_blanks_empty = group
        .iter()
        .rev()
        .skip(1)
        .any(|column| column.has_empty_value);
    while !group.len().is_multiple_of(cells) {
        let last = group[group.len() - 1];
        let ends_in_delimiter = last.is_empty && !are_blanks_empty;
        if is_other(group[0]) && !ends_in_delimiter {
            group.remove(0);
        } else if is_other(last) || last.is_empty {
            group.pop();
        } else {
            return;
        }
    }
}

/// The size of the boards in this many columns of cells. Those of no size are one damaged board.
fn cells_in_each(columns: usize, classifier: Classifier) -> Option<usize> {
    let usual = classifier.usual_side().pow(2);
    if columns.is_multiple_of(usual) {
        Some(usual)
    } else {
        (side_of(columns).is_some() || columns >= classifier.shortest_board()).then_some(columns)
    }
}

/// `puzzle` for a group that starts with `puzzle_0` or `puzzle.r1c1`, and otherwise that first name.
fn name_of(first: &[u8]) -> Vec<u8> {
    let mut words = first.split(|&byte| byte == PATH_SEPARATOR || !byte.is_ascii_alphabetic());
    let known = words.rfind(|word| is_puzzle_name(word) || is_solution_name(word));
    known.unwrap_or(first).to_vec()
}
