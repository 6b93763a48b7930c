//! Groups entries by their value in any column that `--columns` could name.

use arrow_array::BinaryArray;

use crate::error::Error;
use crate::output::changes::Changes;
use crate::output::pick::Pick;
use crate::output::table::{Assembly, Rows, Selection, is_missing, own_columns, unknown};
use crate::output::target::Target;
use crate::output::write::texts;
use crate::pipeline::batch::Batch;
use crate::pipeline::needs::Needs;
use crate::pipeline::settings::Settings;

#[derive(Clone)]
pub(crate) struct Grouping {
    /// For messages.
    setting: &'static str,
    name: String,
    /// That of a table with just that column.
    assembly: Assembly,
    changes: Changes,
}

/// The groups of one batch.
pub(crate) struct Groups {
    /// One for each listed entry. Equal text is the same group, and a null is empty text.
    pub(crate) values: BinaryArray,
    /// Whether the batch has the column at all.
    pub(crate) has_column: bool,
}

impl Grouping {
    pub(crate) fn new(
        setting: &'static str,
        name: &str,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let selection = Selection::parse(&[name], settings.rates || settings.bounds.are_set()).ok();
        let Some(selection) = selection.filter(|selection| !selection.has_others()) else {
            return Err(Error::Usage(format!(
                "{setting} needs the name of one column, not {name:?}"
            )));
        };
        Ok(Self {
            setting,
            name: name.trim().into(),
            assembly: Assembly {
                target: Target::Csv,
                selection: Some(selection),
                merges: false,
                has_rejects: false,
            },
            changes: Changes {
                adds_ratings: settings.rates,
                ..Changes::none(settings)
            },
        })
    }

    /// With `solves`, the solutions that are found count too.
    pub(super) fn solving(mut self, solves: bool) -> Self {
        self.changes.solves = solves;
        self
    }

    pub(crate) fn setting(&self) -> String {
        format!("{} {}", self.setting, self.name)
    }

    pub(super) fn is_rating(&self) -> bool {
        self.assembly
            .selection
            .as_ref()
            .is_some_and(Selection::has_ratings)
    }

    /// Adds what it needs of a run.
    pub(crate) fn extend(&self, needs: &mut Needs) {
        let selection = self.assembly.selection.as_ref();
        needs.wanted.columns = true;
        needs.ratings |= self.is_rating();
        needs.solutions |= selection.is_some_and(Selection::has_solutions);
    }

    /// All the batch's entries must be listed.
    pub(crate) fn groups(&self, batch: &Batch<'_>) -> Result<Groups, Error> {
        let picks = Pick::plain(&batch.entries.indices(|_| true));
        let own = own_columns(batch, self.assembly.selection.as_ref());
        let assembled = self
            .assembly
            .assemble(&Rows::new(&self.changes, batch, &picks), &own)?;
        let column = &assembled.columns[0];
        Ok(Groups {
            values: texts(column.kind(), &column.array),
            has_column: !is_missing(&column.field),
        })
    }

    /// The error for a run in which no batch had the column.
    pub(crate) fn unknown(&self) -> Error {
        unknown(self.setting, &self.name)
    }
}
