//! The ways in which a conversion can change a value. Each is warned of, once for a column.

use std::collections::BTreeSet;

use crate::warning::{Warning, WarningKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(dead_code, reason = "a build may have no format with types")]
pub(crate) enum Loss {
    Infinity,
    Formula,
    Controls,
    NotUtf8,
    Hexadecimal,
    Rounded,
    Spelled,
    Misfit,
    Repeated,
    Type,
    Categories,
    Hidden,
    Decimals,
}

impl Loss {
    fn description(self) -> &'static str {
        match self {
            Self::Infinity => "has infinities, which JSON cannot hold; they are written as null",
            Self::Formula => {
                "has text that a spreadsheet would run as a formula; ' is put before it"
            }
            Self::Controls => "has control characters, which are replaced; --to jsonl keeps them",
            Self::NotUtf8 => "has text that is not UTF-8; its odd bytes are replaced",
            Self::Hexadecimal => "has bytes that are no text; they are written in hexadecimal",
            Self::Rounded => "has fractions beside long whole numbers, which are rounded",
            Self::Spelled => {
                "is written as text, since no other type holds all its values; \
                 --columns NAME:int or NAME:float gives it one"
            }
            Self::Misfit => "has values that are no whole numbers; they are written as null",
            Self::Repeated => "has an object with one key twice; the second value is left out",
            Self::Type => "keeps its values, but not its type",
            Self::Hidden => "is worked out anew, and the input's own, which differs, is left out",
            Self::Decimals => {
                "has decimals of several types, and is written as floats, which may round"
            }
            Self::Categories => "is written as plain values, without its order of categories",
        }
    }
}

#[derive(Default)]
pub(crate) struct Losses(BTreeSet<(String, Loss)>);

impl Losses {
    /// Runs the writing of one column, which reports each change that it makes.
    pub(crate) fn in_column<T>(&mut self, name: &str, write: impl FnOnce(&mut Lost) -> T) -> T {
        let mut lost = Lost::default();
        let written = write(&mut lost);
        self.add(name, lost);
        written
    }

    pub(crate) fn add(&mut self, name: &str, lost: Lost) {
        let named = lost.into_iter().map(|loss| (name.to_owned(), loss));
        self.0.extend(named);
    }

    pub(crate) fn append(&mut self, mut other: Self) {
        self.0.append(&mut other.0);
    }

    pub(crate) fn warnings(&self) -> Vec<Warning> {
        let warnings = self.0.iter().map(|(name, loss)| {
            let text = format!("the column {name:?} {}", loss.description());
            Warning::new("", WarningKind::Output, &text)
        });
        warnings.collect()
    }
}

/// The changes to one column.
pub(crate) type Lost = BTreeSet<Loss>;
