//! Collects an input's own columns for an output that asks for them.
//!
//! A reader offers every column of an entry by name. Which are taken is decided here.

use std::any::Any;

use foldhash::HashMap;

use super::names::dotted;
use super::options::Wanted;
use super::value::Values;

/// Part of a binary table as it was decoded. Only its reader and its writer know the type.
pub(crate) type Original = dyn Any + Send + Sync;

/// The own columns of consecutive entries, in the order in which they first appear.
#[derive(Default)]
pub(crate) struct OwnColumns {
    pub(crate) taken: Vec<OwnColumn>,
    /// The names of those that are not taken, and hold no board of the entries.
    pub(crate) passed_over: Vec<String>,
    /// The position in `taken` of each name that has been offered.
    positions: HashMap<Vec<u8>, Option<usize>>,
}

pub(crate) struct OwnColumn {
    pub(crate) name: String,
    /// One for each entry, up to the last that has the column.
    pub(crate) values: Values,
    /// The same values in their binary type, which says more than their spelling.
    pub(crate) original: Option<Box<Original>>,
}

impl OwnColumns {
    /// Entries must come in order.
    pub(crate) fn entry<'o>(&'o mut self, index: usize, wanted: &'o Wanted) -> OwnRow<'o> {
        OwnRow {
            columns: self,
            wanted,
            index,
        }
    }

    /// The values of some entries, which must be in order.
    pub(crate) fn excerpt<E>(
        &self,
        indices: &[u32],
        copy_rows: impl Fn(&Original, &[u32]) -> Result<Box<Original>, E>,
    ) -> Result<Self, E> {
        let mut excerpt = Self::default();
        for column in &self.taken {
            let mut values = Values::default();
            column
                .values
                .at(indices)
                .for_each(|value| values.push(value));
            let original = column.original.as_deref();
            excerpt.taken.push(OwnColumn {
                name: column.name.clone(),
                values,
                original: original.map(|rows| copy_rows(rows, indices)).transpose()?,
            });
        }
        Ok(excerpt)
    }
}

/// Takes the values of one entry.
pub(crate) struct OwnRow<'o> {
    columns: &'o mut OwnColumns,
    wanted: &'o Wanted,
    index: usize,
}

impl OwnRow<'_> {
    /// The column to push the entry's value to, if it is wanted. One without a name is known by
    /// its number. `is_other` says that it holds no board of the entry, and that no other column
    /// holds it.
    pub(crate) fn offer(
        &mut self,
        position: usize,
        name: &[u8],
        is_other: impl Fn() -> bool,
    ) -> Option<&mut OwnColumn> {
        let mut number = itoa::Buffer::new();
        let name = match name {
            [] => number.format(position + 1).as_bytes(),
            _ => name,
        };
        let mut taken = self.find(name, &is_other)?;
        // A second column of one name is `name_2`.
        let mut copies = 1;
        while self.columns.taken[taken].values.len() > self.index {
            copies += 1;
            let other_name = [name, format!("_{copies}").as_bytes()].concat();
            taken = self.find(&other_name, &is_other)?;
        }
        let column = &mut self.columns.taken[taken];
        column.values.pad_to(self.index);
        Some(column)
    }

    fn find(&mut self, name: &[u8], is_other: &impl Fn() -> bool) -> Option<usize> {
        let columns = &mut *self.columns;
        if let Some(&known) = columns.positions.get(name) {
            return known;
        }
        let is_other = is_other();
        let position = self
            .wanted
            .takes(name, is_other)
            .then_some(columns.taken.len());
        columns.positions.insert(name.to_vec(), position);
        if position.is_some() {
            columns.taken.push(OwnColumn {
                name: dotted(name),
                values: Values::default(),
                original: None,
            });
        } else if is_other {
            columns.passed_over.push(dotted(name));
        }
        position
    }
}
