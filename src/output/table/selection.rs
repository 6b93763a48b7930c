//! The columns that `--columns` names.

use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array, new_null_array};
use arrow_schema::DataType;

use super::boards::members;
use super::computed::{Computed, NAMES, RATING, own_or_computed};
use super::merged::{mark_missing, set_rank};
use super::rows::Rows;
use super::types::would_round;
use crate::error::Error;
use crate::format::arrays::{Texts, bytes_at};
use crate::format::cells::is_null;
use crate::format::columns::{Kind, TableColumn, unmark_sparse};
use crate::format::json;
use crate::format::metadata::unmark_index;
use crate::format::names::{is_same_name, is_solution_name};
use crate::format::values::text_at;
use crate::text::printable;

/// Stands for the inputs' own columns that are not named.
const OTHERS: &str = "*";

#[derive(Clone, Debug)]
pub(crate) struct Selection(Vec<Named>);

#[derive(Clone, Debug)]
struct Named {
    name: String,
    source: Source,
    /// The type that the user gave it.
    declared: Option<DataType>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Source {
    /// Unless an input has such a column of its own. A board is always computed.
    Computed(Computed),
    /// Some input must have it.
    Own,
    OwnIfAny,
    Others,
}

impl Named {
    /// Reads `NAME`, `NAME:int` or `NAME:float`. In a run that does not rate, the rating's names mean an
    /// input's own columns.
    fn parse(text: &str, rates: bool) -> Result<Self, Error> {
        let (name, declared) = match text.trim().rsplit_once(':') {
            Some((name, "int")) => (name.trim(), Some(DataType::Int64)),
            Some((name, "float")) => (name.trim(), Some(DataType::Float64)),
            _ => (text.trim(), None),
        };
        let source = match NAMES
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
        {
            Some(&(_, computed)) if rates || !RATING.contains(&computed) => {
                Source::Computed(computed)
            }
            _ if name == OTHERS => Source::Others,
            _ => Source::Own,
        };
        if name.is_empty() {
            return Err(Error::Usage("`Cleaning::columns` has an empty name".into()));
        }
        let named = Self {
            name: name.into(),
            source,
            declared,
        };
        if named.declared.is_some() && (named.is_board() || source == Source::Others) {
            return Err(Error::Usage(format!(
                "`Cleaning::columns`: {name:?} cannot be given that type"
            )));
        }
        Ok(named)
    }

    fn is_board(&self) -> bool {
        matches!(self.source, Source::Computed(computed) if computed.is_board())
    }
}

impl Selection {
    pub(crate) fn parse(names: &[impl AsRef<str>], rates: bool) -> Result<Self, Error> {
        let mut all: Vec<Named> = Vec::new();
        for name in names {
            let named = Named::parse(name.as_ref(), rates)?;
            if all
                .iter()
                .any(|earlier| earlier.name.eq_ignore_ascii_case(&named.name))
            {
                return Err(Error::Usage(format!(
                    "`Cleaning::columns` has {:?} twice",
                    named.name
                )));
            }
            all.push(named);
        }
        if all.is_empty() {
            return Err(Error::Usage("`Cleaning::columns` has an empty name".into()));
        }
        Ok(Self(all))
    }

    /// Adds columns that no input need have.
    pub(crate) fn with_any_of(mut self, names: &[&str]) -> Self {
        self.0.extend(names.iter().map(|&name| Named {
            name: name.into(),
            source: Source::OwnIfAny,
            declared: None,
        }));
        self
    }

    /// For dropped entries, whose values need not fit any type.
    pub(crate) fn without_declared_types(mut self) -> Self {
        self.0.iter_mut().for_each(|named| named.declared = None);
        self
    }

    fn has(&self, source: Source) -> bool {
        self.0.iter().any(|named| named.source == source)
    }

    pub(crate) fn has_others(&self) -> bool {
        self.has(Source::Others)
    }

    /// Whether it names a column that only an input can have, or all of those.
    pub(crate) fn needs_own(&self) -> bool {
        self.has(Source::Own) || self.has_others()
    }

    pub(crate) fn has_only_boards(&self) -> bool {
        self.0.iter().all(Named::is_board)
    }

    pub(crate) fn has_ratings(&self) -> bool {
        RATING
            .iter()
            .any(|&column| self.has(Source::Computed(column)))
    }

    pub(crate) fn has_solutions(&self) -> bool {
        self.0
            .iter()
            .any(|named| is_solution_name(named.name.as_bytes()))
    }

    /// Whether it takes anything of a table with this header.
    pub(super) fn takes_any_of(&self, names: &[Vec<u8>]) -> bool {
        let is_there = |named: &Named| names.iter().any(|name| is_same_name(&named.name, name));
        self.needs_own()
            || self
                .0
                .iter()
                .any(|named| !named.is_board() && is_there(named))
    }

    /// `own` has only the rows, and `of_batch` also those that are dropped.
    pub(super) fn select(
        &self,
        own: &[TableColumn],
        of_batch: &[TableColumn],
        rows: &Rows<'_, '_>,
    ) -> Result<Vec<TableColumn>, Error> {
        let mut selected = Vec::new();
        for (rank, named) in self.0.iter().enumerate() {
            let first = selected.len();
            match named.source {
                Source::Others => {
                    selected.extend(own.iter().filter(|column| self.is_other(column)).cloned())
                }
                _ => selected.push(named_column(named, own, of_batch, rows)?),
            }
            for column in &mut selected[first..] {
                unmark_index(&mut column.field);
                set_rank(&mut column.field, rank);
            }
        }
        Ok(selected)
    }

    fn is_other(&self, column: &TableColumn) -> bool {
        let is_named = self
            .0
            .iter()
            .any(|named| is_same_name(&named.name, column.name().as_bytes()));
        column.boards.is_empty() && !is_named && !column.is_row_number()
    }
}

fn named_column(
    named: &Named,
    own: &[TableColumn],
    of_batch: &[TableColumn],
    rows: &Rows<'_, '_>,
) -> Result<TableColumn, Error> {
    let own = if named.is_board() {
        None
    } else {
        find(own, &named.name)?
    };
    let mut column = match (own, named.source) {
        (Some(own), Source::Computed(computed)) => own_or_computed(own, computed, rows),
        (Some(own), _) => own,
        (None, Source::Computed(computed)) => computed.column(rows),
        // Only a dropped row has `meta.source`.
        (None, _) if find(of_batch, &named.name)?.is_some() => {
            let mut nulls = Texts::with_capacity(rows.len(), 0);
            (0..rows.len()).for_each(|_| nulls.push(b"null"));
            TableColumn::of_json("", nulls)
        }
        (None, source) => {
            let mut nulls = TableColumn::new("", new_null_array(&DataType::Utf8, rows.len()));
            if source == Source::Own {
                mark_missing(&mut nulls.field);
                nulls.field.set_name(&named.name);
                return Ok(nulls);
            }
            nulls
        }
    };
    column.field.set_name(&named.name);
    unmark_sparse(&mut column.field);
    match &named.declared {
        Some(declared) => Ok(TableColumn::new(
            &named.name,
            as_numbers(&column, declared, rows)?,
        )),
        None => Ok(column),
    }
}

/// The own column that a name means. One in the same letter case is preferred, and `a.b` may be within `a`.
fn find(own: &[TableColumn], name: &str) -> Result<Option<TableColumn>, Error> {
    let exact = own.iter().find(|column| column.name() == name);
    let found = exact.or_else(|| {
        own.iter()
            .find(|column| is_same_name(name, column.name().as_bytes()))
    });
    if found.is_some() {
        return Ok(found.cloned());
    }
    for (dot, _) in name.match_indices('.') {
        let Some(outer) = own
            .iter()
            .find(|column| is_same_name(&name[..dot], column.name().as_bytes()))
        else {
            continue;
        };
        match (outer.kind(), outer.array.data_type()) {
            (Kind::Json, _) => return Ok(within_json(outer, &name[dot + 1..])),
            (_, DataType::Struct(_)) => return find(&members(outer)?, name),
            _ => {}
        }
    }
    Ok(None)
}

/// The values at a dotted path within a column of objects, if any has one.
fn within_json(outer: &TableColumn, path: &str) -> Option<TableColumn> {
    let mut values = Texts::with_capacity(outer.array.len(), 0);
    let mut is_found = false;
    for row in 0..outer.array.len() {
        let mut value = bytes_at(&outer.array, row);
        for key in path.split('.') {
            let members = json::members(value.unwrap_or_default());
            value = members
                .filter(|(known, _)| is_same_name(key, known))
                .last()
                .map(|(_, value)| value);
        }
        is_found |= value.is_some();
        values.push(value.unwrap_or(b"null"));
    }
    is_found.then(|| TableColumn::of_json("", values))
}

/// Gives values the type that the user declared.
fn as_numbers(
    column: &TableColumn,
    declared: &DataType,
    rows: &Rows<'_, '_>,
) -> Result<ArrayRef, Error> {
    Ok(match declared {
        // pandas writes `7.0` in a column with nulls.
        DataType::Int64 => Arc::new(Int64Array::from(parsed(column, rows, |text| {
            text.strip_suffix(".0")
                .unwrap_or(text)
                .parse()
                .map_err(|_| "is no int")
        })?)),
        _ => Arc::new(Float64Array::from(parsed(
            column,
            rows,
            |text| match text.parse() {
                Ok(_) if !text.contains('.') && would_round(text.as_bytes()) => {
                    Err("a float would round")
                }
                parsed => parsed.map_err(|_| "is no float"),
            },
        )?)),
    })
}

fn parsed<N>(
    column: &TableColumn,
    rows: &Rows<'_, '_>,
    parse: fn(&str) -> Result<N, &'static str>,
) -> Result<Vec<Option<N>>, Error> {
    const LONGEST_QUOTED: usize = 60;
    let kind = column.kind();
    let numbers = (0..rows.len()).map(|row| {
        let text = text_at(kind, &column.array, row);
        let text = text.trim_ascii();
        if text.is_empty() || is_null(text) {
            return Ok(None);
        }
        parse(&String::from_utf8_lossy(text))
            .map(Some)
            .map_err(|misfit| {
                let (name, text) = (column.name(), printable(text, LONGEST_QUOTED));
                rows.error_at(
                    row,
                    &format!("the column {name:?} has {text:?}, which {misfit}"),
                )
            })
    });
    numbers.collect()
}
