//! The columns of a converted output.

use crate::error::Error;
use crate::output::table::ColumnType;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum OutColumn {
    Puzzle,
    Solution,
    Clues,
    Rating,
    Level,
    Technique,
    Note,
    File,
    Line,
    /// One of the inputs' own, by its index among those.
    Own(usize),
}

const USUAL: [(&str, OutColumn); 5] = [
    ("puzzle", OutColumn::Puzzle),
    ("solution", OutColumn::Solution),
    ("note", OutColumn::Note),
    ("file", OutColumn::File),
    ("line", OutColumn::Line),
];
const OPTIONAL: [(&str, OutColumn); 1] = [("clues", OutColumn::Clues)];
pub(super) const RATING: [(&str, OutColumn); 3] = [
    ("se_rating", OutColumn::Rating),
    ("se_level", OutColumn::Level),
    ("technique", OutColumn::Technique),
];

impl OutColumn {
    #[cfg_attr(not(feature = "parquet"), expect(dead_code))]
    pub(super) fn column_type(self) -> ColumnType {
        match self {
            Self::Clues | Self::Line => ColumnType::Integer,
            Self::Rating => ColumnType::Decimal,
            _ => ColumnType::Text,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Columns {
    pub(super) all: Vec<(String, OutColumn)>,
    /// The names of the inputs' own among them.
    pub(super) own: Vec<String>,
}

impl Columns {
    pub(super) fn usual(rates: bool) -> Self {
        let all = USUAL.iter().chain(RATING.iter().filter(|_| rates));
        Self {
            all: all
                .map(|&(name, column)| (name.to_owned(), column))
                .collect(),
            own: Vec::new(),
        }
    }

    /// In a run that does not rate, the rating's names mean an input's own columns.
    pub(super) fn named(names: &[String], rates: bool) -> Result<Self, Error> {
        let mut columns = Self::default();
        for name in names.iter().map(|name| name.trim()) {
            if columns
                .all
                .iter()
                .any(|(other, _)| other.eq_ignore_ascii_case(name))
            {
                return Err(Error::Usage(format!("--columns has {name:?} twice")));
            }
            let mut known = USUAL
                .iter()
                .chain(&OPTIONAL)
                .chain(RATING.iter().filter(|_| rates));
            let column = match known.find(|(known, _)| known.eq_ignore_ascii_case(name)) {
                Some(&(_, column)) => column,
                None => {
                    columns.own.push(name.to_owned());
                    OutColumn::Own(columns.own.len() - 1)
                }
            };
            columns.all.push((name.to_owned(), column));
        }
        if names.is_empty() || columns.own.iter().any(String::is_empty) {
            return Err(Error::Usage("--columns has an empty name".into()));
        }
        Ok(columns)
    }

    pub(super) fn has(&self, wanted: OutColumn) -> bool {
        self.all.iter().any(|&(_, column)| column == wanted)
    }
}

/// The error for a name that is neither ours nor any input's.
pub(super) fn unknown(name: &str) -> Error {
    let advice = match RATING
        .iter()
        .any(|(known, _)| known.eq_ignore_ascii_case(name))
    {
        true => "add --rate to compute it",
        false => {
            "the others are puzzle, solution, clues, se_rating, se_level, technique, note, file and line"
        }
    };
    Error::Usage(format!(
        "--columns: no input has a column {name:?}; {advice}"
    ))
}
