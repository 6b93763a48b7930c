//! Which ratings are allowed, and how far puzzles must be rated to tell.

use std::collections::BTreeSet;

use super::fault::Fault;
use crate::sudoku::rating::{Ceiling, Difficulty, Rating};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct RatingBounds {
    pub(crate) min: Option<f64>,
    pub(crate) max: Option<f64>,
    /// An empty set allows all.
    pub(crate) levels: BTreeSet<Difficulty>,
    pub(crate) techniques: BTreeSet<String>,
}

impl RatingBounds {
    pub(crate) fn are_set(&self) -> bool {
        *self != Self::default()
    }

    pub(super) fn fault_of(&self, rating: Rating) -> Option<Fault> {
        let value = rating.value().unwrap_or(f64::INFINITY);
        if let Some(min) = self.min.filter(|&min| value < min) {
            return Some(Fault::TooEasy(min));
        }
        if let Some(max) = self.max.filter(|&max| value > max) {
            return Some(Fault::TooHard(max));
        }
        if !self.levels.is_empty() && !self.levels.contains(&rating.level()) {
            return Some(Fault::OtherLevel);
        }
        let is_named = self.techniques.contains(rating.technique());
        (!self.techniques.is_empty() && !is_named).then_some(Fault::OtherTechnique)
    }

    /// Why they cannot work. `told` is the ceiling that the user gave.
    pub(super) fn objection(&self, told: Option<f64>) -> Option<String> {
        let mut values = [self.min, self.max, told].into_iter().flatten();
        if let Some(value) = values.find(|value| !(0.0..=Rating::HIGHEST).contains(value)) {
            return Some(format!(
                "a rating of {value} is off the scale, which ends at {}",
                Rating::HIGHEST
            ));
        }
        let is_unknown = |name: &&String| Rating::techniques().all(|known| known != *name);
        if let Some(name) = self.techniques.iter().find(is_unknown) {
            let known = Vec::from_iter(Rating::techniques()).join(", ");
            return Some(format!("there is no technique {name:?}; there are {known}"));
        }
        if let Some((min, max)) = self.min.zip(self.max).filter(|(min, max)| min > max) {
            return Some(format!(
                "no puzzle is rated at least {min} and at most {max}"
            ));
        }
        let mut allowed =
            Rating::all_values().filter(|&rating| self.allows_value_and_level(rating));
        (!self.levels.is_empty() && allowed.next().is_none())
            .then(|| "no puzzle of that level has such a rating".into())
    }

    fn allows_value_and_level(&self, rating: Rating) -> bool {
        matches!(self.fault_of(rating), None | Some(Fault::OtherTechnique))
    }

    /// How far puzzles are rated, or `None` for the quick rungs. `shows_ratings` says that the
    /// output has their values.
    pub(super) fn ceiling(&self, told: Option<f64>, shows_ratings: bool) -> Option<Ceiling> {
        // `--technique nishio`
        let mut techniques = self.techniques.iter();
        if techniques.any(|name| Rating::is_upper_technique(name)) {
            return Some(Ceiling::FULL);
        }
        // A puzzle that is harder than this passes the lower bound, and fails the upper.
        let deciding = self.min.map(Ceiling::below).max(self.max.map(Ceiling::at));
        // `--rate=3`, which `--max-rating 7` raises to 7 and `--technique x_wing` to 5.4.
        if let Some(told) = told {
            let for_techniques = (!self.techniques.is_empty()).then_some(Ceiling::QUICK);
            return [Some(Ceiling::at(told)), deciding, for_techniques]
                .into_iter()
                .flatten()
                .max();
        }
        // `--max-rating 4.9`
        let mut bounds = self.min.into_iter().chain(self.max);
        if bounds.all(|bound| bound <= Rating::QUICK_CEILING) {
            return None;
        }
        // `--min-rating 7`
        if shows_ratings {
            Some(Ceiling::FULL)
        } else {
            deciding
        }
    }
}
