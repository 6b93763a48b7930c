//! Makes the columns that are written from those that were read.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, Int64Array, StringArray, StructArray, new_null_array};
use arrow_buffer::NullBuffer;
use arrow_schema::{ArrowError, DataType, Field, FieldRef};

use super::boards::{self, Change};
use super::errors::cannot_write;
use super::selection::{EditedRow, Selection};
use super::{arrays, build};
use crate::board::Board;
use crate::error::Error;
use crate::format::Role;
use crate::format::names::{dotted, is_same_name};
use crate::format::records::arrow::Spot;
use crate::format::records::arrow::leaves::{Leaf, LeafKind, descend};
use crate::format::records::arrow::values::text_at;
use crate::format::table::Slot;
use crate::format::value::{Value, Values};
use crate::output::columns::{Computed, RATING, free_solution_name, keeps_own_rating};
use crate::output::losses::Lost;
use crate::output::spelling::Spelling;
use crate::output::table::TableOptions;
use crate::text::characters;

/// A table's top-level columns.
pub(super) struct TopColumns {
    pub(super) fields: Vec<FieldRef>,
    pub(super) arrays: Vec<ArrayRef>,
}

impl TopColumns {
    pub(super) fn position(&self, name: &str) -> Option<usize> {
        let mut names = self.fields.iter().map(|field| field.name().as_bytes());
        names.position(|own| is_same_name(name, own))
    }

    fn array(&self, name: &str) -> Option<ArrayRef> {
        self.position(name)
            .map(|position| self.arrays[position].clone())
    }

    pub(super) fn insert(&mut self, position: usize, name: &str, array: ArrayRef) {
        let field = Field::new(name, array.data_type().clone(), true);
        self.fields.insert(position, Arc::new(field));
        self.arrays.insert(position, array);
    }

    fn push(&mut self, name: &str, array: ArrayRef) {
        self.insert(self.fields.len(), name, array);
    }

    /// Replaces the column with this name, or adds one. A column of strings keeps its layout.
    fn put(&mut self, name: &str, mut array: ArrayRef) -> Result<(), ArrowError> {
        let Some(position) = self.position(name) else {
            self.push(name, array);
            return Ok(());
        };
        let old = self.fields.remove(position);
        self.arrays.remove(position);
        if old.data_type().is_string() && array.data_type().is_string() {
            array = as_text(&array, old.data_type())?;
        }
        self.insert(position, old.name(), array);
        Ok(())
    }

    fn leaf(&self, leaf: &Leaf) -> Result<ArrayRef, ArrowError> {
        descend(&self.arrays[leaf.path[0]], &leaf.path[1..])
    }

    fn replace(&mut self, path: &[usize], array: ArrayRef) -> Result<(), ArrowError> {
        let position = path[0];
        let array = match &path[1..] {
            [] => array,
            rest => replace_inside(self.arrays[position].as_struct(), rest, array)?,
        };
        if array.data_type() != self.fields[position].data_type() {
            let field = self.fields[position].as_ref().clone();
            self.fields[position] = Arc::new(field.with_data_type(array.data_type().clone()));
        }
        self.arrays[position] = array;
        Ok(())
    }
}

/// A struct that was null is no longer so where it gains a value.
fn replace_inside(
    parent: &StructArray,
    path: &[usize],
    array: ArrayRef,
) -> Result<ArrayRef, ArrowError> {
    let nulls = parent.nulls().zip(array.logical_nulls());
    let nulls = nulls.map(|(old, new)| NullBuffer::new(old.inner() | new.inner()));
    let mut children = TopColumns {
        fields: parent.fields().to_vec(),
        arrays: parent.columns().to_vec(),
    };
    children.replace(path, array)?;
    Ok(Arc::new(StructArray::try_new(
        children.fields.into(),
        children.arrays,
        nulls,
    )?))
}

/// Any values, as strings of the given type.
fn as_text(array: &dyn Array, data_type: &DataType) -> Result<ArrayRef, ArrowError> {
    let texts = (0..array.len()).map(|row| text_at(array, row));
    let texts: Vec<_> = texts.collect();
    arrays::texts(data_type, &texts)
}

/// The selected rows with all that is new in them. The types do not depend on the rows.
pub(super) fn edit(
    selection: &Selection,
    options: TableOptions,
    keeps_index: bool,
) -> Result<TopColumns, Error> {
    let edited = Editor::new(selection, options).and_then(|editor| editor.edit(keeps_index));
    edited.map_err(|error| cannot_write(&selection.file, error))
}

struct Editor<'s> {
    selection: &'s Selection,
    options: TableOptions,
    columns: TopColumns,
}

impl<'s> Editor<'s> {
    fn new(selection: &'s Selection, options: TableOptions) -> Result<Self, ArrowError> {
        let rows: Vec<u32> = selection.rows.iter().map(|row| row.index as u32).collect();
        let whole = selection.batch.columns().iter();
        let arrays = whole.map(|array| arrays::rows_of(array, &rows));
        let columns = TopColumns {
            fields: selection.source.schema.fields().to_vec(),
            arrays: arrays.collect::<Result<_, _>>()?,
        };
        Ok(Self {
            selection,
            options,
            columns,
        })
    }

    fn edit(mut self, keeps_index: bool) -> Result<TopColumns, ArrowError> {
        let source = &*self.selection.source;
        let rows = &self.selection.rows;
        if let Some(index) = source.index.as_ref().filter(|_| keeps_index) {
            let labels =
                Int64Array::from_iter_values(rows.iter().map(|row| index.label(row.number)));
            self.columns.push(&index.column, Arc::new(labels));
        }
        for (key, value) in &source.partitions {
            let values: StringArray = std::iter::repeat_n(value.as_ref(), rows.len()).collect();
            self.columns.push(key, Arc::new(values));
        }
        self.write_slot(
            &source.roles.puzzle,
            &self.changes(Role::Puzzle, |row| row.puzzle.as_ref()),
        )?;
        self.write_adopted_solutions()?;
        self.write_solutions()?;
        if self.options.ratings {
            self.write_ratings()?;
        }
        Ok(self.columns)
    }

    /// A change for each row in which `board_of` finds a board.
    fn changes(
        &self,
        role: Role,
        board_of: impl Fn(&'s EditedRow) -> Option<&'s Board>,
    ) -> Vec<Change<'s>> {
        let mut changes = Vec::new();
        for (position, row) in self.selection.rows.iter().enumerate() {
            if let Some(board) = board_of(row) {
                let side = board.shape().side();
                changes.push(Change {
                    row: position,
                    values: board.values(),
                    within: None,
                    side,
                    spelling: Spelling::new(self.selection.symbols.of(role, side), row.blank),
                });
            }
        }
        changes
    }

    fn write_slot(&mut self, slot: &Slot, changes: &[Change<'_>]) -> Result<(), ArrowError> {
        if changes.is_empty() {
            return Ok(());
        }
        let source = &self.selection.source;
        if let Some(leaf) = slot.single() {
            let leaf = &source.leaves[leaf];
            let old = self.columns.leaf(leaf)?;
            let new = boards::write(&old, changes, leaf.is_json);
            return self
                .columns
                .replace(&leaf.path, new.map_err(|_| no_room(slot))?);
        }
        let parts = slot.columns.len();
        let fits = |change: &Change<'_>| parts == change.values.len() || parts == change.side;
        if !changes.iter().all(fits) {
            return Err(no_room(slot));
        }
        for (part, &leaf) in slot.columns.iter().enumerate() {
            let leaf = &source.leaves[leaf];
            let new = boards::write_part(&self.columns.leaf(leaf)?, changes, part, parts);
            self.columns
                .replace(&leaf.path, new.map_err(|_| no_room(slot))?)?;
        }
        Ok(())
    }

    /// A solution that was found in another column is replaced where it stands.
    fn write_adopted_solutions(&mut self) -> Result<(), ArrowError> {
        let selection = self.selection;
        let adoptions = selection
            .rows
            .iter()
            .filter_map(|row| row.adoption.as_ref());
        let mut slots: Vec<&Slot> = adoptions.map(|adoption| &adoption.slot).collect();
        slots.sort_by_key(|slot| &slot.columns);
        slots.dedup();
        for slot in slots {
            let mut changes = Vec::new();
            for mut change in self.changes(Role::Solution, |row| {
                row.solution.as_ref().filter(|_| row.adoption.is_some())
            }) {
                let adoption = selection.rows[change.row].adoption.as_ref();
                let Some(adoption) = adoption.filter(|adoption| adoption.slot == *slot) else {
                    continue;
                };
                match &adoption.spot {
                    Spot::Whole => {}
                    Spot::Text(range) => change.within = Some(range.clone()),
                    Spot::Nested(cells) if is_unchanged(cells, &change) => continue,
                    Spot::Nested(_) => return Err(no_room(slot)),
                }
                changes.push(change);
            }
            self.write_slot(slot, &changes)?;
        }
        Ok(())
    }

    fn write_solutions(&mut self) -> Result<(), ArrowError> {
        let source = &*self.selection.source;
        let fills = self.options.solutions;
        let changes = self.changes(Role::Solution, |row| {
            row.solution
                .as_ref()
                .filter(|_| fills || row.adoption.is_none())
        });
        let Some(slot) = &source.roles.solution else {
            return if fills {
                self.add_solutions(&changes)
            } else {
                Ok(())
            };
        };
        // A column without values has whatever type its writer guessed.
        if fills && let Some(leaf) = slot.single() {
            let leaf = &source.leaves[leaf];
            if !matches!(
                leaf.kind,
                LeafKind::Text | LeafKind::NumberList | LeafKind::TextList
            ) {
                let texts = as_text(&self.columns.leaf(leaf)?, &DataType::Utf8)?;
                self.columns.replace(&leaf.path, texts)?;
            }
        }
        self.write_slot(slot, &changes)
    }

    /// The new column is of lists if the puzzles are, and otherwise of strings.
    fn add_solutions(&mut self, changes: &[Change<'_>]) -> Result<(), ArrowError> {
        let source = &self.selection.source;
        let puzzles = source
            .roles
            .puzzle
            .single()
            .map(|leaf| &source.leaves[leaf]);
        let solutions = match puzzles
            .filter(|leaf| matches!(leaf.kind, LeafKind::NumberList | LeafKind::TextList))
        {
            Some(leaf) => boards::write_like(&self.columns.leaf(leaf)?, changes)?,
            None => {
                let nulls = new_null_array(&DataType::Utf8, self.selection.rows.len());
                boards::write(&nulls, changes, false)?
            }
        };
        let name = free_solution_name(|name| self.columns.position(name).is_some());
        self.columns.push(&name, solutions);
        Ok(())
    }

    fn write_ratings(&mut self) -> Result<(), ArrowError> {
        let own_ratings = self.columns.array(Computed::Rating.name());
        for column in RATING {
            let own = self.columns.array(column.name());
            let mut values = Values::default();
            for (position, row) in self.selection.rows.iter().enumerate() {
                let own_rating = own_ratings
                    .as_ref()
                    .and_then(|array| text_at(array, position));
                let is_kept = own_rating.is_some_and(|text| keeps_own_rating(row.rating, &text));
                match own
                    .as_ref()
                    .filter(|_| is_kept)
                    .and_then(|array| text_at(array, position))
                {
                    Some(text) if column == Computed::Rating => {
                        values.push(Value::Number(text.trim_ascii()))
                    }
                    Some(text) => values.push(Value::Text(&text)),
                    None => values.push(column.of_rating(row.rating)),
                }
            }
            let array = build::array(&values, &column.column_type(), &mut Lost::new());
            self.columns.put(column.name(), array)?;
        }
        Ok(())
    }
}

/// Whether joined cells already stand for the new board.
fn is_unchanged(cells: &[u8], change: &Change<'_>) -> bool {
    let read = characters(cells).map(|cell| change.spelling.symbols.value_of(cell));
    read.eq(change.values.iter().copied().map(Some))
}

fn no_room(slot: &Slot) -> ArrowError {
    arrays::refusal(format!(
        "the column {:?} cannot take a new board",
        dotted(&slot.name)
    ))
}
