//! The columns of a whole output, from those of its batches: their names, their order and their types.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BinaryArray, RecordBatch, new_null_array};
use arrow_schema::{ArrowError, DECIMAL128_MAX_PRECISION, DataType, Field};
use foldhash::HashMap;

use super::categories::Categories;
use super::computed::unknown;
use super::types::{ValueType, unless_null};
use crate::error::Error;
use crate::format::arrays::{Texts, cast_exactly, plain_type};
use crate::format::columns::{Kind, TableColumn, free_name, is_sparse, mark_sparse};
use crate::format::metadata::meaning;
use crate::format::nested::{has_leaf, map_leaves, map_values};
use crate::format::values::push_json;
use crate::output::added::free_solution_name;
use crate::output::write::{failed, record_batch};

/// More columns than this are the keys of a map, and would make every row huge.
const MOST_COLUMNS: usize = 4096;

const RANK: &str = "sudoku-sieve:rank";
const MISSING: &str = "sudoku-sieve:missing";
/// Before the name of a column that a flag adds, until it is known which names are free.
const ADDED: char = '\0';

/// Where a column stands in a whole table. Those of one rank are in the order in which they first appear.
#[derive(Clone, Copy)]
pub(super) enum Rank {
    Puzzle,
    Solution,
    Own,
    Added,
    Origin,
}

pub(super) fn set_rank(field: &mut Field, rank: usize) {
    field.metadata_mut().insert(RANK, rank.to_string());
}

fn rank(field: &Field) -> usize {
    let rank = field
        .metadata()
        .get(RANK)
        .and_then(|rank| rank.parse().ok());
    rank.unwrap_or(Rank::Own as usize)
}

pub(super) fn mark_added(field: &mut Field) {
    field.set_name(format!("{ADDED}{}", field.name()));
}

/// Marks the nulls that stand for a named column in a batch that lacks it.
pub(super) fn mark_missing(field: &mut Field) {
    field.metadata_mut().insert(MISSING, "");
}

pub(crate) fn is_missing(field: &Field) -> bool {
    field.metadata().contains_key(MISSING)
}

pub(crate) struct Merged {
    columns: Vec<MergedColumn>,
    positions: HashMap<String, usize>,
    batches: usize,
    /// Whether the output's format has one type for each column.
    has_types: bool,
}

struct MergedColumn {
    /// As the first batch with a value had it, and that batch's file.
    field: Field,
    file: Arc<str>,
    batches: usize,
    has_values: bool,
    /// If the batches do not agree on a type: the one that holds their values, spelled as JSON.
    value_type: Option<ValueType>,
    /// One for each leaf that has categories.
    categories: Vec<Categories>,
    /// In the output.
    name: String,
}

impl Merged {
    pub(crate) fn new(has_types: bool) -> Self {
        Self {
            columns: Vec::new(),
            positions: HashMap::default(),
            batches: 0,
            has_types,
        }
    }

    /// The table of some rows whose columns all others have too.
    pub(crate) fn alone(
        columns: &[TableColumn],
        file: &Arc<str>,
        has_types: bool,
    ) -> Result<RecordBatch, Error> {
        let mut merged = Self::new(has_types);
        merged.learn(columns, file)?;
        merged.refuse_missing()?;
        merged.settle()?;
        merged.table(columns)
    }

    pub(super) fn learn(&mut self, columns: &[TableColumn], file: &Arc<str>) -> Result<(), Error> {
        self.batches += 1;
        for column in columns {
            let position = self.positions.get(column.name()).copied();
            let position = position.unwrap_or_else(|| {
                self.positions
                    .insert(column.name().into(), self.columns.len());
                self.columns.push(MergedColumn::new(column, file));
                self.columns.len() - 1
            });
            self.columns[position].learn(column, file, self.has_types)?;
        }
        if self.columns.len() > MOST_COLUMNS {
            let cause = "there are more than the limit of 4,096 columns; choose some with `Cleaning::columns`";
            return Err(Error::Input(format!("{file}: {cause}")));
        }
        Ok(())
    }

    pub(super) fn refuse_missing(&self) -> Result<(), Error> {
        let missing = self.columns.iter().find(|column| is_missing(&column.field));
        missing.map_or(Ok(()), |column| {
            Err(unknown("`Cleaning::columns`", column.field.name()))
        })
    }

    /// Whether some column's values must be looked at to find its type.
    pub(super) fn lacks_types(&self) -> bool {
        self.columns
            .iter()
            .any(|column| column.value_type.is_some())
    }

    /// The types of a batch's values in those columns, with their positions.
    pub(super) fn types_in(&self, columns: &[TableColumn]) -> Vec<(usize, ValueType)> {
        let mut types = Vec::new();
        for column in columns {
            let position = self.positions.get(column.name());
            if let Some(&position) =
                position.filter(|&&position| self.columns[position].value_type.is_some())
            {
                let mut value_type = ValueType::Null;
                as_json(column)
                    .iter()
                    .flatten()
                    .for_each(|value| value_type.widen(ValueType::of(value)));
                types.push((position, value_type));
            }
        }
        types
    }

    pub(super) fn widen(&mut self, position: usize, more: ValueType) {
        self.columns[position]
            .value_type
            .get_or_insert_default()
            .widen(more);
    }

    /// Leaves out the columns that no row has, such as keys that only dropped records had.
    pub(super) fn drop_unused(&mut self) {
        if self.columns.iter().any(|column| column.has_values) {
            self.columns
                .retain(|column| column.has_values || !is_sparse(&column.field));
        }
    }

    /// Gives each column its place, its name and its type, once all batches have been learnt.
    pub(super) fn settle(&mut self) -> Result<(), Error> {
        if self.columns.is_empty() {
            let cause = "`Cleaning::columns`: the inputs have no other columns for * to stand for";
            return Err(Error::Usage(cause.into()));
        }
        self.columns.sort_by_key(|column| rank(&column.field));
        for position in 0..self.columns.len() {
            let is_taken = |name: &str| {
                self.columns
                    .iter()
                    .any(|other| other.name.eq_ignore_ascii_case(name))
            };
            let name = match self.columns[position].name.strip_prefix(ADDED) {
                Some("solution") => free_solution_name(is_taken),
                Some(name) => free_name(name, is_taken),
                None => continue,
            };
            self.columns[position].name = name;
        }
        self.columns
            .iter_mut()
            .for_each(|column| column.settle(self.batches));
        Ok(())
    }

    /// A batch's columns as the output has them.
    pub(super) fn table(&self, columns: &[TableColumn]) -> Result<RecordBatch, Error> {
        let rows = columns.first().map_or(0, |column| column.array.len());
        let by_name: HashMap<&str, &TableColumn> = columns
            .iter()
            .map(|column| (column.name(), column))
            .collect();
        let mut table = Vec::new();
        for merged in &self.columns {
            let mut column = by_name.get(merged.field.name().as_str()).map_or_else(
                || {
                    let mut nulls = TableColumn::new("", new_null_array(&DataType::Utf8, rows));
                    mark_sparse(&mut nulls.field);
                    nulls
                },
                |&column| column.clone(),
            );
            if self.has_types {
                column = merged.conform(&column)?;
            }
            column.field.set_name(&merged.name);
            table.push(column);
        }
        record_batch(table, rows)
    }
}

impl MergedColumn {
    fn new(column: &TableColumn, file: &Arc<str>) -> Self {
        Self {
            field: column.field.clone(),
            file: file.clone(),
            batches: 0,
            has_values: false,
            value_type: None,
            categories: Vec::new(),
            name: column.name().into(),
        }
    }

    fn learn(
        &mut self,
        column: &TableColumn,
        file: &Arc<str>,
        has_types: bool,
    ) -> Result<(), Error> {
        let has_values = column.array.logical_null_count() < column.array.len();
        let is_nullable = self.field.is_nullable() || column.field.is_nullable();
        let says_more = has_values || is_missing(&self.field) && !is_missing(&column.field);
        if !self.has_values && says_more {
            *self = Self {
                batches: self.batches,
                has_values,
                ..Self::new(column, file)
            };
        }
        self.batches += 1;
        self.field.set_nullable(is_nullable);
        if has_values && meaning(&self.field) != meaning(&column.field) {
            return Err(self.clash(file, "its numbers stand for other things there"));
        }
        if !has_types || !has_values && self.has_values {
            return Ok(());
        }
        let (known, new) = (self.field.data_type(), column.field.data_type());
        if known.is_temporal() && new.is_temporal() && known != new {
            return Err(self.clash(file, "it has another unit of time or another zone there"));
        }
        let mut agrees = column.kind() != Kind::Json && Kind::of(&self.field) == column.kind();
        if self.value_type.is_none() && has_like_categories(&self.field, &column.field) {
            agrees &= self.learn_categories(column, file)?;
        } else if known != new {
            match wider_type(known, new) {
                Some(wider) => self.field.set_data_type(wider),
                None => agrees = false,
            }
        }
        if !agrees {
            self.value_type.get_or_insert_default();
            self.categories.clear();
        }
        Ok(())
    }

    /// False if there are too many.
    fn learn_categories(&mut self, column: &TableColumn, file: &str) -> Result<bool, Error> {
        let mut leaves = Vec::new();
        let values = (column.field.clone(), column.array.clone());
        map_values(values, &mut |leaf| {
            leaves.push(leaf.clone());
            Ok(leaf)
        })
        .map_err(failed)?;
        let dictionaries = leaves
            .iter()
            .filter_map(|(leaf, array)| Some((leaf, array.as_any_dictionary_opt()?.values())));
        for (number, (leaf, values)) in dictionaries.enumerate() {
            if number == self.categories.len() {
                self.categories.push(Categories::new(values));
            }
            if !self.categories[number].add(values).map_err(failed)? {
                return Ok(false);
            }
            if leaf.dict_is_ordered() == Some(true) && !self.categories[number].are_in_order {
                return Err(self.clash(file, "its categories are in another order there"));
            }
        }
        // polars lists the categories of an `Enum` there.
        let mut others = leaves.iter().map(|(leaf, _)| leaf.metadata());
        self.field = map_leaves(&self.field, &mut |mut leaf| {
            if let Some(other) = others.next() {
                leaf.metadata_mut()
                    .retain(|key, value| other.get(key) == Some(value));
            }
            leaf
        });
        Ok(true)
    }

    fn clash(&self, file: &str, cause: &str) -> Error {
        let (name, first) = (self.field.name(), &self.file);
        Error::Usage(format!(
            "the column {name:?} of {first} cannot be joined with that of {file}, since {cause}; \
             clean the files apart, or name the other columns with `Cleaning::columns`"
        ))
    }

    fn settle(&mut self, batches: usize) {
        if self.batches < batches {
            self.field.set_nullable(true);
        }
        if let Some(value_type) = &self.value_type {
            self.field = Field::new(
                self.field.name(),
                value_type.array(&[]).data_type().clone(),
                true,
            );
            return;
        }
        let mut categories = self.categories.iter();
        self.field = map_leaves(&self.field, &mut |leaf| {
            if let DataType::Dictionary(key_type, _) = leaf.data_type()
                && let Some(categories) = categories.next()
            {
                let data_type = categories.data_type(key_type);
                return leaf.with_data_type(data_type);
            }
            leaf
        });
    }

    /// A batch's values in the type of the whole column.
    fn conform(&self, column: &TableColumn) -> Result<TableColumn, Error> {
        let data_type = self.field.data_type();
        let array = if let Some(value_type) = &self.value_type {
            let values = as_json(column);
            value_type.array(&Vec::from_iter(
                values.iter().map(|value| value.and_then(unless_null)),
            ))
        } else if !self.categories.is_empty() {
            self.with_shared_categories(column).map_err(failed)?
        } else if column.array.data_type() == data_type {
            column.array.clone()
        } else if column.array.logical_null_count() < column.array.len() {
            cast_exactly(&column.array, data_type).map_err(failed)?
        } else {
            new_null_array(data_type, column.array.len())
        };
        Ok(TableColumn::of_field(self.field.clone(), array))
    }

    fn with_shared_categories(&self, column: &TableColumn) -> Result<ArrayRef, ArrowError> {
        let values = match has_like_categories(&self.field, &column.field) {
            true => (column.field.clone(), column.array.clone()),
            // The batch lacks the column.
            false => (
                self.field.clone(),
                new_null_array(self.field.data_type(), column.array.len()),
            ),
        };
        let mut settled = Vec::new();
        map_leaves(&self.field, &mut |leaf| {
            settled.push(leaf.clone());
            leaf
        });
        let (mut settled, mut categories) = (settled.into_iter(), self.categories.iter());
        let (_, array) = map_values(values, &mut |(leaf, array)| {
            let leaf = settled.next().unwrap_or(leaf);
            let array = match is_dictionary(&leaf).then(|| categories.next()).flatten() {
                Some(categories) => categories.adopt(&array, leaf.data_type())?,
                None => array,
            };
            Ok((leaf, array))
        })?;
        Ok(array)
    }
}

fn is_dictionary(leaf: &Field) -> bool {
    matches!(leaf.data_type(), DataType::Dictionary(..))
}

/// Whether two columns have categories, and types that differ at most in how those are stored.
fn has_like_categories(one: &Field, other: &Field) -> bool {
    let mut in_one_way = |leaf: Field| {
        let data_type = match (is_dictionary(&leaf), plain_type(leaf.data_type())) {
            (true, values) if values.is_string() => dictionary_of(&DataType::Utf8),
            (true, values) => dictionary_of(values),
            (false, _) => leaf.data_type().clone(),
        };
        Field::new(leaf.name(), data_type, leaf.is_nullable())
    };
    has_leaf(one, &is_dictionary)
        && map_leaves(one, &mut in_one_way).data_type()
            == map_leaves(other, &mut in_one_way).data_type()
}

fn dictionary_of(values: &DataType) -> DataType {
    DataType::Dictionary(DataType::Int32.into(), values.clone().into())
}

/// A type for the values of two, where their text would not say what they are.
fn wider_type(one: &DataType, other: &DataType) -> Option<DataType> {
    match (one, other) {
        (DataType::Decimal128(_, one), DataType::Decimal128(_, other)) => Some(
            DataType::Decimal128(DECIMAL128_MAX_PRECISION, *one.max(other)),
        ),
        _ => (one.is_binary() && other.is_binary()).then_some(DataType::LargeBinary),
    }
}

fn as_json(column: &TableColumn) -> BinaryArray {
    let (kind, array) = (column.kind(), &column.array);
    if let (Kind::Json, Some(values)) = (kind, array.as_string_opt::<i32>()) {
        return values.clone().into();
    }
    let mut values = Texts::with_capacity(array.len(), 0);
    for row in 0..array.len() {
        values.push_with(|out| push_json(kind, array, row, out));
    }
    values.into_bytes()
}
