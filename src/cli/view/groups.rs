//! The table of `stats --by`, and the score of `stats --grade`.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use console::{Alignment, measure_text_width, pad_str, truncate_str};
use sudoku_sieve::{Grade, GroupStats};

use super::terminal::{count, harmless, percent};
use crate::cli::choices::{DIFFICULTIES, position_of};

/// A longer value would push the figures off a line of 80 columns.
const WIDEST_VALUE: usize = 22;

pub fn score(grade: Grade) -> Vec<String> {
    let share = |part, whole| {
        format!(
            "{} of {} ({})",
            count(part),
            count(whole),
            percent(part, whole)
        )
    };
    vec![
        format!(
            "  right                 {}",
            share(grade.right, grade.answers)
        ),
        format!(
            "  missing or malformed  {}",
            share(grade.malformed, grade.answers)
        ),
        format!(
            "  blanks right          {}",
            share(grade.blanks_right, grade.blanks)
        ),
    ]
}

/// A header, and a row for each value of `column`.
pub fn table(column: &str, groups: &BTreeMap<String, GroupStats>) -> Vec<String> {
    let mut groups = Vec::from_iter(groups);
    groups.sort_by(|(one, _), (other, _)| natural_order(one, other));
    let mut names = match groups.iter().any(|(_, group)| group.grade.is_some()) {
        true => vec!["entries", "answers", "right", "malformed", "blanks right"],
        false => vec!["entries", "valid", "invalid"],
    };
    let has_ratings = groups.iter().any(|(_, group)| !group.ratings.is_empty());
    if has_ratings {
        names.extend(["lowest", "median", "highest"]);
    }
    let mut rows = vec![row(column, names.iter().map(|&name| name.into()).collect())];
    for (value, group) in groups {
        let mut figures = figures(group);
        if has_ratings {
            figures.extend(spread_of_ratings(group));
        }
        rows.push(row(value, figures));
    }

    let mut lines = vec![String::new(); rows.len()];
    for column in 0..=names.len() {
        let widths = rows.iter().map(|row| measure_text_width(&row[column]));
        let width = widths.max().unwrap_or(0);
        let alignment = if column == 0 {
            Alignment::Left
        } else {
            Alignment::Right
        };
        for (line, row) in lines.iter_mut().zip(&rows) {
            *line += &format!("  {}", pad_str(&row[column], width, alignment, None));
        }
    }
    lines
}

fn row(value: &str, mut figures: Vec<String>) -> Vec<String> {
    let label = harmless(if value.is_empty() { "(none)" } else { value });
    figures.insert(0, truncate_str(&label, WIDEST_VALUE, "…").into_owned());
    figures
}

fn figures(group: &GroupStats) -> Vec<String> {
    let Some(grade) = group.grade else {
        return [group.entries, group.valid, group.invalid]
            .map(count)
            .into();
    };
    vec![
        count(group.entries),
        count(grade.answers),
        percent(grade.right, grade.answers),
        percent(grade.malformed, grade.answers),
        percent(grade.blanks_right, grade.blanks),
    ]
}

/// The lowest, the median and the highest. Of an even number, the median is the lower middle one.
fn spread_of_ratings(group: &GroupStats) -> [String; 3] {
    let rated: u64 = group.ratings.values().sum();
    [1, rated.div_ceil(2), rated].map(|rank| {
        let mut passed = 0;
        let found = group.ratings.iter().find(|&(_, count)| {
            passed += count;
            passed >= rank
        });
        found.map_or("-".into(), |(rating, _)| rating.to_string())
    })
}

/// Levels from the easiest, then numbers by their size, then other text, and the empty value last.
fn natural_order(one: &str, other: &str) -> Ordering {
    let level = |text| position_of(DIFFICULTIES, text).unwrap_or(usize::MAX);
    let number = |text: &str| text.parse().unwrap_or(f64::INFINITY);
    (one.is_empty(), level(one))
        .cmp(&(other.is_empty(), level(other)))
        .then(number(one).total_cmp(&number(other)))
}
