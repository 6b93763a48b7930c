//! Counts the entries for each value of a column.

use std::collections::BTreeMap;

use serde::Serialize;

use super::grade::Grade;
use crate::format::value::{Values, text_of_bytes};
use crate::pipeline::entries::Listed;
use crate::pipeline::fault::Fault;

/// More would be no table for people, and would take memory without bound.
pub(super) const MOST_GROUPS: usize = 1000;

/// The totals of the entries that have one value in a column.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GroupStats {
    /// The valid and the invalid entries together.
    pub entries: u64,
    /// Entries that passed every check.
    pub valid: u64,
    /// Entries with a problem.
    pub invalid: u64,
    /// The score of their answers, if the run grades.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grade: Option<Grade>,
}

impl GroupStats {
    pub(super) fn add(&mut self, more: &Self) {
        self.entries += more.entries;
        self.valid += more.valid;
        self.invalid += more.invalid;
        if let Some(grade) = more.grade {
            *self.grade.get_or_insert_default() += grade;
        }
    }
}

/// `values` has one for each entry, and so has `grades` unless it is empty.
pub(super) fn count_groups(
    listed: &[Listed],
    values: &Values,
    grades: &[Grade],
) -> BTreeMap<String, GroupStats> {
    let mut groups: foldhash::HashMap<&[u8], GroupStats> = Default::default();
    let mut values = values.iter();
    for (index, entry) in listed.iter().enumerate() {
        let value = values.read().text();
        if !matches!(entry.fault, Some(Fault::Undecided(_))) {
            groups.entry(value).or_default().add(&GroupStats {
                entries: 1,
                valid: entry.is_sound().into(),
                invalid: (!entry.is_sound()).into(),
                grade: grades.get(index).copied(),
            });
        }
    }
    let mut named: BTreeMap<String, GroupStats> = BTreeMap::new();
    for (value, group) in groups {
        let name = String::from_utf8_lossy(&text_of_bytes(value)).into_owned();
        named.entry(name).or_default().add(&group);
    }
    named
}
