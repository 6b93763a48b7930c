//! The columns that `--solve` and `--rate` add, and what becomes of those that a row has already.

use crate::format::columns::free_name;
use crate::sudoku::rating::Rating;

pub(crate) const RATING_NAMES: [&str; 3] = ["se_rating", "se_level", "technique"];

/// The technique of a puzzle that is harder than the ceiling of its rating.
const BEYOND: &[u8] = b"beyond";

/// Its value in each column, as text. The first is empty for `beyond`.
pub(crate) fn texts_of(rating: Rating) -> [String; 3] {
    let value = rating.value().map(|_| rating.to_string());
    [
        value.unwrap_or_default(),
        rating.level().name().into(),
        rating.technique().into(),
    ]
}

/// Which of a row's three values give way to a new rating: those that are empty or say `beyond`.
pub(crate) fn gives_way([value, level, technique]: [&[u8]; 3]) -> [bool; 3] {
    let is_beyond = technique == BEYOND;
    [value, level, technique].map(|own| value.is_empty() && (own.is_empty() || is_beyond))
}

/// Whether a row's own value contradicts a new rating.
pub(crate) fn differs(own_value: &[u8], new: Rating) -> bool {
    let own = str::from_utf8(own_value)
        .ok()
        .and_then(|own| own.trim().parse::<f64>().ok());
    !own_value.is_empty()
        && new
            .value()
            .is_some_and(|new| own.is_none_or(|own| (own - new).abs() > 0.01))
}

/// The name of an added column of solutions. A column of counts may have the usual one.
pub(crate) fn free_solution_name(is_taken: impl Fn(&str) -> bool) -> String {
    match is_taken("solution") {
        true => free_name("solved_grid", is_taken),
        false => "solution".into(),
    }
}
