//! Counts the entries for each value of a column.

use std::collections::BTreeMap;
use std::fmt::Display;

use arrow_array::BinaryArray;
use serde::{Serialize, Serializer};

use super::grade::Grade;
use crate::pipeline::entries::Listed;
use crate::pipeline::fault::Fault;
use crate::sudoku::rating::{Difficulty, Rating};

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
    /// As [`Stats::levels`](crate::Stats::levels), for this group.
    #[serde(skip_serializing_if = "BTreeMap::is_empty", serialize_with = "by_name")]
    pub levels: BTreeMap<Difficulty, u64>,
    /// As [`Stats::ratings`](crate::Stats::ratings), for this group.
    #[serde(skip_serializing_if = "BTreeMap::is_empty", serialize_with = "by_name")]
    pub ratings: BTreeMap<Rating, u64>,
}

/// Counts whose keys are spelled as they are shown.
pub(super) fn by_name<K: Display, S: Serializer>(
    counts: &BTreeMap<K, u64>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(counts.iter().map(|(key, count)| (key.to_string(), count)))
}

pub(super) fn add_counts<K: Ord + Copy>(totals: &mut BTreeMap<K, u64>, more: &BTreeMap<K, u64>) {
    for (&key, count) in more {
        *totals.entry(key).or_default() += count;
    }
}

impl GroupStats {
    pub(super) fn add(&mut self, more: &Self) {
        self.entries += more.entries;
        self.valid += more.valid;
        self.invalid += more.invalid;
        if let Some(grade) = more.grade {
            *self.grade.get_or_insert_default() += grade;
        }
        add_counts(&mut self.levels, &more.levels);
        add_counts(&mut self.ratings, &more.ratings);
    }
}

/// `values` and `ratings` have one for each entry, and so has `grades` unless it is empty.
pub(super) fn count_groups(
    listed: &[Listed],
    values: &BinaryArray,
    ratings: &[Option<Rating>],
    grades: &[Grade],
) -> BTreeMap<String, GroupStats> {
    let mut groups: foldhash::HashMap<&[u8], GroupStats> = Default::default();
    for (index, entry) in listed.iter().enumerate() {
        let value = values.value(index);
        if matches!(entry.fault, Some(Fault::Undecided(_))) {
            continue;
        }
        let group = groups.entry(value).or_default();
        group.entries += 1;
        group.valid += u64::from(entry.is_valid());
        group.invalid += u64::from(!entry.is_valid());
        if let Some(&grade) = grades.get(index) {
            *group.grade.get_or_insert_default() += grade;
        }
        if let Some(rating) = ratings[index] {
            *group.levels.entry(rating.level()).or_default() += 1;
            *group.ratings.entry(rating).or_default() += 1;
        }
    }
    let mut named: BTreeMap<String, GroupStats> = BTreeMap::new();
    for (value, group) in groups {
        // Text in another encoding must not fall together.
        let name =
            str::from_utf8(value).map_or_else(|_| value.escape_ascii().to_string(), Into::into);
        named.entry(name).or_default().add(&group);
    }
    named
}
