//! An input's own columns, for the outputs that write them. Every format hands them over as Arrow arrays.

use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::{ArrowError, DataType, Field};
use foldhash::HashMap;

use super::Role;
use super::arrays::{Texts, rows_of};
use super::names::dotted;
use super::table::Roles;

/// The start of our own keys in a field's metadata. None of them is written.
pub(crate) const OWN_KEYS: &str = "sudoku-sieve:";
const KIND: &str = "sudoku-sieve:kind";
const CELLS: &str = "sudoku-sieve:cells";
const SPARSE: &str = "sudoku-sieve:sparse";

/// How to understand a column's bytes, where its type does not say.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Typed,
    /// Text, of which some is not UTF-8.
    RawText,
    /// Values as a JSON file spelled them. Their type is known only when all have been seen.
    Json,
    /// Strings that a typed file declares to be JSON.
    DeclaredJson,
    Uuid,
    /// Parquet's intervals.
    Interval,
}

impl Kind {
    const MARKED: [(Self, &str); 3] = [
        (Self::RawText, "text"),
        (Self::Json, "json"),
        (Self::Interval, "interval"),
    ];

    pub(crate) fn of(field: &Field) -> Self {
        let mark = field.metadata().get(KIND);
        let marked = Self::MARKED
            .iter()
            .find(|(_, name)| mark.is_some_and(|mark| mark == name));
        match (marked, field.extension_type_name()) {
            (Some(&(kind, _)), _) => kind,
            (_, Some("arrow.json")) => Self::DeclaredJson,
            (_, Some("arrow.uuid")) => Self::Uuid,
            _ => Self::Typed,
        }
    }

    pub(crate) fn mark(self, field: &mut Field) {
        if let Some((_, name)) = Self::MARKED.iter().find(|(kind, _)| *kind == self) {
            field.metadata_mut().insert(KIND, *name);
        }
    }
}

/// What the cells of a sheet's column are, if they are no text. The column has them as CSV would.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CellType {
    Number,
    Truth,
    Moment,
    TimeOfDay,
    Duration,
}

impl CellType {
    pub(crate) fn of(field: &Field) -> Option<Self> {
        use CellType::*;

        let mark: usize = field.metadata().get(CELLS)?.parse().ok()?;
        [Number, Truth, Moment, TimeOfDay, Duration]
            .get(mark)
            .copied()
    }

    pub(crate) fn mark(self, field: &mut Field) {
        field
            .metadata_mut()
            .insert(CELLS, (self as usize).to_string());
    }
}

/// Whether a null in this column means that the row lacks it, as a JSON record may lack a key.
pub(crate) fn is_sparse(field: &Field) -> bool {
    field.metadata().contains_key(SPARSE)
}

pub(crate) fn mark_sparse(field: &mut Field) {
    field.metadata_mut().insert(SPARSE, "");
}

pub(crate) fn unmark_sparse(field: &mut Field) {
    field.metadata_mut().remove(SPARSE);
}

/// A column, with a value for each of some entries.
#[derive(Clone)]
pub(crate) struct TableColumn {
    pub(crate) field: Field,
    pub(crate) array: ArrayRef,
    /// What it holds of the entries' boards. Only a struct can hold several parts.
    pub(crate) boards: Vec<BoardPart>,
    /// Whether its values were worked out, and not read.
    pub(crate) is_computed: bool,
}

/// A board, or one of its rows or cells.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BoardPart {
    pub(crate) role: Role,
    /// Its position in each struct on the way to it.
    pub(crate) path: Vec<usize>,
    /// Which of how many parts it is.
    pub(crate) number: usize,
    pub(crate) count: usize,
    pub(crate) is_named: bool,
}

impl BoardPart {
    pub(crate) fn whole(role: Role) -> Self {
        Self {
            role,
            path: Vec::new(),
            number: 0,
            count: 1,
            is_named: true,
        }
    }

    /// The part that one of a table's columns holds.
    pub(crate) fn in_column(roles: &Roles, column: usize) -> Option<Self> {
        let slots = [
            (Role::Puzzle, Some(&roles.puzzle)),
            (Role::Solution, roles.solution.as_ref()),
        ];
        slots.into_iter().find_map(|(role, slot)| {
            let columns = &slot?.columns;
            Some(Self {
                number: columns.iter().position(|&used| used == column)?,
                count: columns.len(),
                is_named: !is_unnamed(&roles.names[column]),
                ..Self::whole(role)
            })
        })
    }
}

/// A JSON map from puzzles to solutions has no names for either.
fn is_unnamed(name: &[u8]) -> bool {
    matches!(name, b"" | b"(key)" | b"(value)")
}

impl TableColumn {
    /// Whether it is pandas' numbering of the rows, which its file does not store as a column.
    pub(crate) fn is_row_number(&self) -> bool {
        self.is_computed && self.name() == super::names::UNNAMED_INDEX
    }

    /// For texts and numbers of our own making.
    pub(crate) fn new(name: &str, array: ArrayRef) -> Self {
        let mut field = Field::new(name, array.data_type().clone(), true);
        if *array.data_type() == DataType::Binary {
            Kind::RawText.mark(&mut field);
        }
        Self::of_field(field, array)
    }

    pub(crate) fn of_json(name: &str, values: Texts) -> Self {
        let mut column = Self::new(name, values.finish());
        Kind::Json.mark(&mut column.field);
        column
    }

    pub(crate) fn of_field(field: Field, array: ArrayRef) -> Self {
        Self {
            field,
            array,
            boards: Vec::new(),
            is_computed: false,
        }
    }

    pub(crate) fn name(&self) -> &str {
        self.field.name()
    }

    pub(crate) fn kind(&self) -> Kind {
        Kind::of(&self.field)
    }

    pub(crate) fn holds(&self, role: Role) -> bool {
        self.boards.iter().any(|part| part.role == role)
    }

    /// Some of its rows, which may be repeated.
    pub(crate) fn rows(&self, rows: &[u32]) -> Result<Self, ArrowError> {
        let array = rows_of(&self.array, rows)?;
        Ok(Self {
            array,
            ..self.clone()
        })
    }
}

/// `name`, or else the first of `name_2`, `name_3` and so on that is not taken.
pub(crate) fn free_name(name: &str, mut is_taken: impl FnMut(&str) -> bool) -> String {
    let mut free = name.to_owned();
    let mut number = 1;
    while is_taken(&free) {
        number += 1;
        free = format!("{name}_{number}");
    }
    free
}

/// Collects the columns of a text format, a row at a time.
#[derive(Default)]
pub(crate) struct TextColumns {
    columns: Vec<TextColumn>,
    positions: HashMap<Arc<str>, usize>,
    /// The rows before the one that is being filled.
    rows: usize,
}

struct TextColumn {
    name: Arc<str>,
    kind: Kind,
    is_sparse: bool,
    values: Texts,
    boards: Vec<BoardPart>,
}

impl TextColumns {
    /// Adds a column that the file has declared, and returns its position. One without a name is known
    /// by its place in the row, from 0.
    pub(crate) fn declare(
        &mut self,
        name: &[u8],
        place: usize,
        kind: Kind,
        board: Option<BoardPart>,
    ) -> usize {
        let name = free_name(&name_at(name, place), |name| {
            self.positions.contains_key(name)
        });
        let position = self.add(&name, kind);
        self.columns[position].is_sparse = kind == Kind::Json;
        self.columns[position].boards.extend(board);
        position
    }

    fn add(&mut self, name: &str, kind: Kind) -> usize {
        let name = Arc::<str>::from(name);
        self.positions.insert(name.clone(), self.columns.len());
        self.columns.push(TextColumn {
            name,
            kind,
            is_sparse: true,
            values: Texts::with_capacity(0, 0),
            boards: Vec::new(),
        });
        self.columns.len() - 1
    }

    /// Makes room in a column for this many values of about one length.
    pub(crate) fn reserve(&mut self, position: usize, rows: usize, length: usize) {
        self.columns[position].values = Texts::with_capacity(rows, rows * length);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }

    /// Takes the row's value in the column at a position.
    #[inline]
    pub(crate) fn at(&mut self, position: usize) -> &mut Texts {
        let values = &mut self.columns[position].values;
        while values.len() < self.rows {
            values.push_null();
        }
        values
    }

    /// Takes the row's value in a place that is beyond the declared columns, all of which were
    /// declared in their order. The places before it get their columns too, so that all stay in order.
    pub(crate) fn late(&mut self, place: usize) -> &mut Texts {
        for place in self.columns.len()..=place {
            let position = self.declare(b"", place, Kind::Typed, None);
            self.columns[position].is_sparse = true;
        }
        self.at(place)
    }

    /// Takes the row's value under a name. A second value of one name goes to `name_2`.
    pub(crate) fn named(&mut self, name: &[u8], place: usize, kind: Kind) -> &mut Texts {
        let is_filled = |name: &str| {
            let position = self.positions.get(name);
            position.is_some_and(|&position| self.columns[position].values.len() > self.rows)
        };
        let known = str::from_utf8(name).ok().filter(|name| !is_filled(name));
        if let Some(&position) = known.and_then(|name| self.positions.get(name)) {
            return self.at(position);
        }
        let name = free_name(&name_at(name, place), is_filled);
        let position = self.positions.get(&*name).copied();
        let position = position.unwrap_or_else(|| self.add(&name, kind));
        self.at(position)
    }

    #[inline]
    pub(crate) fn end_row(&mut self) {
        self.rows += 1;
    }

    pub(crate) fn finish(mut self) -> Vec<TableColumn> {
        for position in 0..self.columns.len() {
            self.at(position);
        }
        let columns = self.columns.into_iter().map(|text| {
            let mut column = TableColumn::new(&text.name, text.values.finish());
            text.kind.mark(&mut column.field);
            if text.is_sparse {
                mark_sparse(&mut column.field);
            }
            column.boards = text.boards;
            column
        });
        columns.collect()
    }
}

fn name_at(name: &[u8], place: usize) -> String {
    match is_unnamed(name) {
        true => format!("column_{}", place + 1),
        false => dotted(name),
    }
}
