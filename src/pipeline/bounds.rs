//! Which ratings are allowed, and how far puzzles must be rated to tell.

use super::fault::Fault;
use crate::sudoku::rating::{Ceiling, Difficulty, Rating};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct RatingBounds {
    pub(crate) min: Option<f64>,
    pub(crate) max: Option<f64>,
    /// An empty list allows all.
    pub(crate) levels: Vec<Difficulty>,
    pub(crate) techniques: Vec<String>,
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
        let is_named = self
            .techniques
            .iter()
            .any(|name| name == rating.technique());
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
        let (min, max) = self.min.zip(self.max).filter(|(min, max)| min > max)?;
        Some(format!(
            "no puzzle is rated at least {min} and at most {max}"
        ))
    }

    /// How far puzzles are rated, or `None` for the quick rungs. `shows_ratings` says that the
    /// output has their values.
    pub(super) fn ceiling(&self, told: Option<f64>, shows_ratings: bool) -> Option<Ceiling> {
        let mut techniques = self.techniques.iter();
        if techniques.any(|name| Rating::is_upper_technique(name)) {
            return Some(Ceiling::FULL);
        }
        // A puzzle that is harder than this passes the lower bound, and fails the upper.
        let deciding = self.min.map(Ceiling::below).max(self.max.map(Ceiling::at));
        if let Some(told) = told {
            let for_techniques = (!self.techniques.is_empty()).then_some(Ceiling::QUICK);
            return Some(Ceiling::at(told)).max(deciding).max(for_techniques);
        }
        let mut bounds = self.min.into_iter().chain(self.max);
        if !bounds.any(|bound| Ceiling::at(bound) > Ceiling::QUICK) {
            return None;
        }
        if shows_ratings {
            Some(Ceiling::FULL)
        } else {
            deciding
        }
    }
}
