//! Gathers some entries of a batch into a part of a converted table.

use super::changes::Changes;
use super::pick::{NewBoards, Pick};
use crate::board::pattern::PatternSymmetry;
use crate::error::Error;
use crate::format::Role;
use crate::format::cells::is_null;
use crate::format::names::is_same_name;
use crate::format::own::{OwnColumn, OwnColumns};
use crate::format::value::{Value, Values, float_text};
use crate::output::column_type::{ColumnType, is_too_long_for_float, parse};
use crate::output::columns::{Computed, OutColumn, OutColumns};
use crate::output::losses::{Loss, Losses, Lost};
use crate::output::part::{PartColumn, TablePart};
use crate::output::target::Target;
use crate::pipeline::batch::Batch;
use crate::pipeline::entries::{AnyBoard, Known, Listed};
use crate::sudoku::minlex;
use crate::text::printable;

pub(super) struct Gatherer<'g, 'a> {
    changes: &'g Changes,
    batch: &'g Batch<'a>,
    own: &'g OwnColumns,
    /// The listed entry of each row, in order. One with disguises is repeated.
    indices: Vec<u32>,
    /// For each of those, its boards. A dropped one has none, and is written as it was found.
    boards: Vec<Option<NewBoards<'g>>>,
}

/// The input's own column that a name means. One in the same letter case is preferred.
pub(super) fn own_column<'o>(own: &'o OwnColumns, name: &str) -> Option<&'o OwnColumn> {
    let mut columns = own.taken.iter();
    let exact = columns.clone().find(|column| column.name == name);
    exact.or_else(|| columns.find(|column| is_same_name(name, column.name.as_bytes())))
}

impl<'g, 'a> Gatherer<'g, 'a> {
    pub(super) fn new(
        changes: &'g Changes,
        batch: &'g Batch<'a>,
        own: &'g OwnColumns,
        picks: &[Pick],
    ) -> Self {
        let boards = picks.iter().map(|&pick| {
            let is_kept = batch.entries.listed()[pick.index()].is_sound();
            is_kept.then(|| changes.boards(batch, pick))?
        });
        Self {
            changes,
            batch,
            own,
            indices: picks.iter().map(|pick| pick.index).collect(),
            boards: boards.collect(),
        }
    }

    /// For all listed entries. Those that are invalid have their boards too, unless they are malformed.
    pub(super) fn of_all(changes: &'g Changes, batch: &'g Batch<'a>, own: &'g OwnColumns) -> Self {
        let indices = batch.entries.indices(|_| true);
        let boards = Pick::each(&indices, 0).map(|pick| changes.boards(batch, pick));
        let boards = boards.collect();
        Self {
            changes,
            batch,
            own,
            indices,
            boards,
        }
    }

    pub(super) fn has_solutions(&self) -> bool {
        let mut kept = self.boards.iter().flatten();
        kept.any(|boards| boards.solution.is_some())
    }

    /// Fails at the first entry that has no solution.
    pub(super) fn require_solutions(&self) -> Result<(), Error> {
        let mut solutions = self.boards.iter().flatten().map(|own| &own.solution);
        solutions.position(Option::is_none).map_or(Ok(()), |row| {
            let cause = "the puzzle has no solution for --solution-output; \
                         add --solve, or --require-solutions to drop it";
            Err(self.error_at(row, cause))
        })
    }

    pub(super) fn part(
        &self,
        columns: &OutColumns,
        target: Target,
        losses: &mut Losses,
    ) -> Result<TablePart, Error> {
        let mut part = TablePart {
            rows: self.indices.len(),
            columns: Vec::new(),
        };
        let mut named_own = Vec::new();
        for column in &columns.named {
            let may_be_own = column.computed.is_none_or(Computed::gives_way);
            let own = own_column(self.own, &column.name).filter(|_| may_be_own);
            let gathered = |lost: &mut Lost| self.column(column, own, target, lost);
            part.columns.push(losses.in_column(&column.name, gathered)?);
            let namesake = own_column(self.own, &column.name);
            named_own.extend(namesake.map(|own| &own.name));
            // `--columns 'puzzle,clues,*'`, where the input has `clues` too.
            if let (Some(hidden), None, Some(written)) = (namesake, own, part.columns.last()) {
                let values = self.own_values(hidden, None);
                let mut pairs = values.iter().zip(written.values.iter());
                let differs =
                    pairs.any(|(old, new)| !old.text().is_empty() && old.text() != new.text());
                losses.add(
                    &column.name,
                    differs.then_some(Loss::Hidden).into_iter().collect(),
                );
            }
        }
        let others = self
            .own
            .taken
            .iter()
            .filter(|_| columns.others_at.is_some());
        for own in others.filter(|own| !named_own.contains(&&own.name)) {
            let column = OutColumn {
                name: own.name.clone(),
                computed: None,
                declared: None,
            };
            let gathered = |lost: &mut Lost| self.column(&column, Some(own), target, lost);
            part.columns.push(losses.in_column(&own.name, gathered)?);
        }
        Ok(part)
    }

    #[allow(unused_variables, reason = "a build may have no format with types")]
    fn column(
        &self,
        column: &OutColumn,
        own: Option<&OwnColumn>,
        target: Target,
        lost: &mut Lost,
    ) -> Result<PartColumn, Error> {
        let mut gathered = PartColumn {
            name: column.name.clone(),
            is_own: own.is_some(),
            ..PartColumn::default()
        };
        if let Some(own) = own {
            gathered.values = self.own_values(own, column.computed);
        } else if let Some(computed) = column.computed {
            gathered.values = self.computed_values(computed);
        }
        if let Some(declared) = &column.declared {
            gathered.values = self.as_numbers(&gathered.values, &column.name, declared)?;
            return Ok(gathered);
        }
        #[cfg(any(feature = "arrow", feature = "parquet"))]
        if let Some(original) = own.and_then(|own| own.original.as_deref())
            && target.has_types()
        {
            crate::output::arrow::pack(original, &self.indices, target, &mut gathered, lost);
        }
        Ok(gathered)
    }

    /// An entry that lacks the column gets the value of the one that it stands in for.
    fn own_values(&self, own: &OwnColumn, computed: Option<Computed>) -> Values {
        let has_integers = computed.is_some_and(|own| own.column_type() == ColumnType::INTEGER);
        let mut values = Values::default();
        for (row, value) in own.values.at(&self.indices).enumerate() {
            match (value, computed) {
                (Value::Missing, Some(computed)) => self.push_computed(computed, row, &mut values),
                // The `line` of a bank that is stored as CSV.
                (Value::Text(b""), _) if has_integers => values.push(Value::Null),
                (Value::Text(text), _) if has_integers && is_count(text) => {
                    values.push(Value::Number(text));
                }
                (value, _) => values.push(value),
            }
        }
        values
    }

    fn computed_values(&self, computed: Computed) -> Values {
        let mut values = Values::default();
        let is_board = matches!(computed, Computed::Puzzle | Computed::Solution);
        values.reserve(self.indices.len(), if is_board { 81 } else { 16 });
        for row in 0..self.indices.len() {
            self.push_computed(computed, row, &mut values);
        }
        values
    }

    #[inline(always)]
    fn push_computed(&self, computed: Computed, row: usize, values: &mut Values) {
        let batch = self.batch;
        let index = self.indices[row] as usize;
        let entry = &batch.entries.listed()[index];
        let kept = self.boards[row].as_ref();
        match (computed, kept) {
            (Computed::Puzzle, Some(boards)) => self.push_board(Some(&boards.puzzle), values),
            (Computed::Solution, Some(boards)) => self.push_board(boards.solution.as_ref(), values),
            (Computed::Puzzle, None) => self.push_found(entry, Role::Puzzle, values),
            (Computed::Solution, None) => self.push_found_solution(index, entry, values),
            // A row is kept whole, since its fault may lie beside its puzzle.
            (Computed::Row, _) if batch.has_whole_rows() => {
                values.push(Value::Text(&batch.text()[entry.row.range()]))
            }
            (Computed::Row, _) => self.push_found(entry, Role::Puzzle, values),
            (Computed::Clues, _) => match batch.entries.puzzle(index) {
                Some(puzzle) => values.push_integer(puzzle.clues()),
                None => values.push(Value::Null),
            },
            (Computed::Rating | Computed::Level | Computed::Technique, _) => {
                values.push(computed.of_rating(batch.entries.rating(index)));
            }
            (Computed::Minlex, Some(boards)) => self.push_minlex(&boards.puzzle, values),
            (Computed::Symmetry, Some(NewBoards { puzzle, .. })) => {
                let symmetry = PatternSymmetry::of(puzzle.values(), puzzle.shape().side());
                let name = symmetry.map_or("none", PatternSymmetry::name);
                values.push(Value::Word(name.as_bytes()));
            }
            (Computed::Minlex | Computed::Symmetry, None) => values.push(Value::Null),
            (Computed::Note, _) => {
                let has_solution = kept.is_none_or(|boards| boards.solution.is_some());
                let note = batch.note(index, has_solution, &self.changes.wanted);
                values.push(Value::Text(&note));
            }
            (Computed::File, _) => values.push(Value::Text(batch.file.name.path.as_bytes())),
            (Computed::Line, _) => match batch.line(entry) {
                Some(line) => values.push_integer(line),
                None => values.push(Value::Null),
            },
            (Computed::Entry, _) => values.push_integer(batch.number(entry)),
        }
    }

    #[inline(always)]
    fn push_board(&self, board: Option<&AnyBoard<'_>>, values: &mut Values) {
        let blank = self.changes.blank_or(b'.');
        match board {
            Some(board) => values.push_word(|out| board.write_text(blank, out)),
            None => values.push(Value::Null),
        }
    }

    /// A key has dots, whatever the blank of the puzzles. Other sizes have none.
    fn push_minlex(&self, puzzle: &AnyBoard<'_>, values: &mut Values) {
        let Some(grid) = puzzle.to_grid() else {
            return values.push(Value::Null);
        };
        let (least, _) = minlex::least(self.changes.kernel, &grid);
        values.push(Value::Word(&least.to_text(b'.')));
    }

    fn push_found(&self, entry: &Listed, role: Role, values: &mut Values) {
        match &*self.batch.found(entry, role) {
            [] => values.push(Value::Null),
            text => values.push(Value::Text(text)),
        }
    }

    /// A dropped entry's solution is in its text, or came from another file.
    fn push_found_solution(&self, index: usize, entry: &Listed, values: &mut Values) {
        let was_given = matches!(entry.known, Known::Verified | Known::Unverified);
        match self.batch.entries.solution(index) {
            Some(solution) if was_given && entry.solution.is_empty() => {
                values.push_word(|out| solution.write_text(b'.', out));
            }
            _ => self.push_found(entry, Role::Solution, values),
        }
    }

    /// Gives values the type that the user declared.
    fn as_numbers(
        &self,
        values: &Values,
        name: &str,
        declared: &ColumnType,
    ) -> Result<Values, Error> {
        const LONGEST_QUOTED: usize = 60;
        let mut numbers = Values::default();
        for (row, value) in values.iter().enumerate() {
            let text = value.text().trim_ascii();
            let (number, misfit) = match declared {
                ColumnType::Float if is_too_long_for_float(text) => (None, "a float would round"),
                ColumnType::Float => (parse::<f64>(text).and_then(float_text), "is no float"),
                _ => (integer_in(text).map(|int| int.to_string()), "is no int"),
            };
            match number {
                Some(number) => numbers.push(Value::Number(number.as_bytes())),
                None if text.is_empty() || is_null(text) => numbers.push(Value::Null),
                None => {
                    let text = printable(text, LONGEST_QUOTED);
                    let cause = format!("the column {name:?} has {text:?}, which {misfit}");
                    return Err(self.error_at(row, &cause));
                }
            }
        }
        Ok(numbers)
    }

    fn error_at(&self, row: usize, cause: &str) -> Error {
        let entry = &self.batch.entries.listed()[self.indices[row] as usize];
        let place = match self.batch.line(entry) {
            Some(line) => format!("line {line}"),
            None => format!("entry {}", self.batch.number(entry)),
        };
        Error::Input(format!("{}: {place}: {cause}", self.batch.file.name.path))
    }
}

/// `7`, or the `7.0` that pandas writes in a column with nulls.
fn integer_in(text: &[u8]) -> Option<i64> {
    parse(text.strip_suffix(b".0").unwrap_or(text))
}

/// Whether text is just what a line's number would be spelled as.
fn is_count(text: &[u8]) -> bool {
    matches!(text, [b'1'..=b'9', ..]) && parse::<i64>(text).is_some()
}
