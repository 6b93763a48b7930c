//! The columns that an output can have: those that a run computes, and the inputs' own.

use std::sync::LazyLock;

use super::column_type::{ColumnType, parse};
use crate::error::Error;
use crate::format::Wanted;
use crate::format::value::Value;
use crate::sudoku::rating::Rating;

/// A column whose values a run can work out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Computed {
    Puzzle,
    Solution,
    Clues,
    Rating,
    Level,
    Technique,
    Minlex,
    Symmetry,
    Note,
    File,
    Line,
    Entry,
    /// All the text of a dropped entry. No user can ask for it.
    Row,
}

const NAMES: [(&str, Computed); 12] = [
    ("puzzle", Computed::Puzzle),
    ("solution", Computed::Solution),
    ("clues", Computed::Clues),
    ("se_rating", Computed::Rating),
    ("se_level", Computed::Level),
    ("technique", Computed::Technique),
    ("minlex", Computed::Minlex),
    ("symmetry", Computed::Symmetry),
    ("note", Computed::Note),
    ("file", Computed::File),
    ("line", Computed::Line),
    ("entry", Computed::Entry),
];

const USUAL: [Computed; 5] = [
    Computed::Puzzle,
    Computed::Solution,
    Computed::Note,
    Computed::File,
    Computed::Line,
];

pub(crate) const RATING: [Computed; 3] = [Computed::Rating, Computed::Level, Computed::Technique];

/// Whether a row keeps the rating that it came with, because the new one is `beyond` and says less.
pub(crate) fn keeps_own_rating(new: Option<Rating>, own_value: &[u8]) -> bool {
    let own = || parse::<f64>(own_value.trim_ascii());
    new.is_some_and(|new| new.value().is_none())
        && own().is_some_and(|own| own >= Rating::QUICK_CEILING)
}

/// The name of an added column of solutions. A column of counts may have the usual one.
pub(crate) fn free_solution_name(is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = Computed::Solution.name().to_owned();
    let mut tries = 0;
    while is_taken(&name) {
        tries += 1;
        name = match tries {
            1 => "solved_grid".into(),
            _ => format!("solved_grid_{tries}"),
        };
    }
    name
}

impl Computed {
    pub(crate) fn name(self) -> &'static str {
        let named = NAMES.iter().find(|&&(_, own)| own == self);
        named.map_or("row", |&(name, _)| name)
    }

    pub(crate) fn column_type(self) -> ColumnType {
        match self {
            Self::Clues | Self::Line | Self::Entry => ColumnType::INTEGER,
            Self::Rating => ColumnType::Float,
            _ => ColumnType::Text,
        }
    }

    /// Whether an input's own column of its name takes its place.
    pub(crate) fn gives_way(self) -> bool {
        use Computed::*;
        matches!(self, Minlex | Symmetry | Note | File | Line | Entry)
    }

    /// Its value, if it is one of the columns of a [`RATING`].
    #[inline]
    pub(crate) fn of_rating(self, rating: Option<Rating>) -> Value<'static> {
        static DECIMALS: LazyLock<Vec<String>> = LazyLock::new(|| {
            let all = (0..=u8::MAX).map(|tenths| format!("{}.{}", tenths / 10, tenths % 10));
            all.collect()
        });
        match (self, rating) {
            (Self::Rating, Some(rating)) => rating.tenths().map_or(Value::Null, |tenths| {
                Value::Number(DECIMALS[usize::from(tenths)].as_bytes())
            }),
            (Self::Level, Some(rating)) => Value::Word(rating.level().name().as_bytes()),
            (Self::Technique, Some(rating)) => Value::Word(rating.technique().as_bytes()),
            _ => Value::Null,
        }
    }
}

/// A column that is asked for by name.
#[derive(Clone, Debug)]
pub(crate) struct OutColumn {
    pub(crate) name: String,
    /// `None` for one that only an input can have.
    pub(crate) computed: Option<Computed>,
    /// The type that the user gave it.
    pub(crate) declared: Option<ColumnType>,
}

impl OutColumn {
    /// Reads `NAME`, `NAME:int` or `NAME:float`. In a run that does not rate, the rating's names
    /// mean an input's own columns.
    fn parse(text: &str, rates: bool) -> Result<Self, Error> {
        let (name, declared) = match text.rsplit_once(':') {
            Some((name, "int")) => (name.trim(), Some(ColumnType::INTEGER)),
            Some((name, "float")) => (name.trim(), Some(ColumnType::Float)),
            _ => (text, None),
        };
        let known = NAMES.iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
        let computed = known.map(|&(_, computed)| computed);
        let computed = computed.filter(|computed| rates || !RATING.contains(computed));
        let has_other_type = computed.is_some_and(|computed| {
            !computed.gives_way() && declared.iter().any(|own| *own != computed.column_type())
        });
        if name.is_empty() {
            return Err(Error::Usage("--columns has an empty name".into()));
        }
        if has_other_type || name == OTHERS {
            let cause = format!("--columns: {name:?} cannot be given that type");
            return Err(Error::Usage(cause));
        }
        Ok(Self {
            name: name.to_owned(),
            computed,
            declared,
        })
    }
}

/// Stands for the inputs' own columns that are not named.
const OTHERS: &str = "*";

/// The columns of a converted output.
#[derive(Clone, Debug, Default)]
pub(crate) struct OutColumns {
    pub(crate) named: Vec<OutColumn>,
    /// How many of those come before the inputs' other columns, if these are wanted.
    pub(crate) others_at: Option<usize>,
}

impl OutColumns {
    pub(crate) fn of(computed: &[Computed]) -> Self {
        let named = computed.iter().map(|&computed| OutColumn {
            name: computed.name().into(),
            computed: Some(computed),
            declared: None,
        });
        Self {
            named: named.collect(),
            others_at: None,
        }
    }

    pub(crate) fn usual(rates: bool) -> Self {
        match rates {
            true => Self::of(&[&USUAL[..], &RATING].concat()),
            false => Self::of(&USUAL),
        }
    }

    pub(crate) fn parse(names: &[String], rates: bool) -> Result<Self, Error> {
        let mut columns = Self::default();
        for name in names.iter().map(|name| name.trim()) {
            let is_repeated = if name == OTHERS {
                columns.others_at.replace(columns.named.len()).is_some()
            } else {
                let column = OutColumn::parse(name, rates)?;
                let mut earlier = columns.named.iter();
                let is_repeated = earlier.any(|own| own.name.eq_ignore_ascii_case(&column.name));
                columns.named.push(column);
                is_repeated
            };
            if is_repeated {
                return Err(Error::Usage(format!("--columns has {name:?} twice")));
            }
        }
        if names.is_empty() {
            return Err(Error::Usage("--columns has an empty name".into()));
        }
        Ok(columns)
    }

    /// For dropped entries, whose values need not fit any type.
    pub(crate) fn without_declared_types(mut self) -> Self {
        for column in &mut self.named {
            column.declared = None;
        }
        self
    }

    /// What readers must supply for them.
    pub(crate) fn wanted(&self) -> Wanted {
        let mut wanted = Wanted {
            other_columns: self.others_at.is_some(),
            ..Wanted::default()
        };
        for column in &self.named {
            match column.computed {
                None => wanted.columns.push(column.name.clone()),
                Some(computed) if computed.gives_way() => wanted.substitutes.push(computed.name()),
                Some(_) => {}
            }
            wanted.notes |= column.computed == Some(Computed::Note);
        }
        wanted
    }
}

/// The error for a name that is neither computed nor any input's.
pub(crate) fn unknown(flag: &str, name: &str) -> Error {
    let mut ratings = RATING.iter();
    let advice = match ratings.any(|own| own.name().eq_ignore_ascii_case(name)) {
        true => "add --rate to compute it".into(),
        false => format!(
            "it is none of the computed ones either: {}",
            NAMES.map(|(own, _)| own).join(", ")
        ),
    };
    Error::Usage(format!("{flag}: no input has a column {name:?}; {advice}"))
}
