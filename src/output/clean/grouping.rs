//! Groups entries by their value in any column that a converted output could have.

use super::changes::{Changes, Holding, SolutionsGo};
use super::cleaning::Options;
use super::gather::{Gatherer, own_column};
use crate::error::Error;
use crate::format::Wanted;
use crate::format::value::Values;
use crate::output::columns::{self, OutColumn};
use crate::output::losses::Losses;
use crate::output::target::Target;
use crate::pipeline::batch::Batch;
use crate::pipeline::settings::Settings;
use crate::pipeline::sink::Needs;

#[derive(Clone)]
pub(crate) struct Grouping {
    /// For messages.
    flag: &'static str,
    column: OutColumn,
    /// Those of an output with just that column.
    changes: Changes,
}

/// The groups of one batch.
#[derive(Default)]
pub(crate) struct Groups {
    /// One for each listed entry. Equal text is the same group, and a null is empty text.
    pub(crate) values: Values,
    /// Whether the batch has the column at all.
    pub(crate) has_column: bool,
}

impl Grouping {
    pub(crate) fn new(flag: &'static str, name: &str, settings: &Settings) -> Result<Self, Error> {
        Self::as_cleaned(flag, name, &Options::default(), settings)
    }

    /// By the values that a cleaning would write.
    pub(super) fn as_cleaned(
        flag: &'static str,
        name: &str,
        cleaning: &Options,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let options = Options {
            columns: Some(vec![name.to_owned()]),
            solves: cleaning.solves,
            minlex: cleaning.minlex,
            ..Options::default()
        };
        let changes = Changes::new(&options, settings, SolutionsGo::WithTheirPuzzles).ok();
        let column = changes.as_ref().and_then(|changes| {
            let (_, mut columns) = changes.conversion(Target::Csv, Holding::Kept);
            columns.named.pop()
        });
        let (changes, column) = changes.zip(column).ok_or_else(|| {
            Error::Usage(format!("{flag} needs the name of one column, not {name:?}"))
        })?;
        Ok(Self {
            flag,
            column,
            changes,
        })
    }

    pub(crate) fn flag(&self) -> String {
        format!("{} {}", self.flag, self.column.name)
    }

    /// Adds what it needs of a run.
    pub(crate) fn extend(&self, needs: &mut Needs) {
        let Wanted {
            notes,
            columns,
            substitutes,
            ..
        } = &self.changes.wanted;
        needs.wanted.notes |= notes;
        needs.wanted.columns.extend_from_slice(columns);
        // A substitute would be taken out of the output's notes.
        needs
            .wanted
            .columns
            .extend(substitutes.iter().map(|&name| name.into()));
        needs.ratings |= self.changes.shows_ratings();
        needs.solutions |= self.column.computed == Some(columns::Computed::Solution);
    }

    /// All the batch's entries must be listed.
    pub(crate) fn groups(&self, batch: &Batch<'_>) -> Result<Groups, Error> {
        let (_, columns) = self.changes.conversion(Target::Csv, Holding::Kept);
        batch.with_own_columns(&self.changes.wanted, |own| {
            let gatherer = Gatherer::of_all(&self.changes, batch, own);
            let mut part = gatherer.part(&columns, Target::Csv, &mut Losses::default())?;
            Ok(Groups {
                values: part.columns.swap_remove(0).values,
                has_column: self.column.computed.is_some()
                    || own_column(own, &self.column.name).is_some(),
            })
        })
    }

    /// The error for a run in which no batch had the column.
    pub(crate) fn unknown(&self) -> Error {
        columns::unknown(self.flag, &self.column.name)
    }
}
