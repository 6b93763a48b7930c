//! The scale: techniques, their values, and the four levels.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

/// Declares [`Technique`] from a table of variants, names and values in tenths.
macro_rules! techniques {
    ($($(#[$note:meta])* $variant:ident $name:literal $tenths:expr,)*) => {
        /// A way to make progress, from the lowest value to the highest.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) enum Technique {
            $($(#[$note])* $variant,)*
        }

        impl Technique {
            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The value of its simplest form.
            fn tenths(self) -> u8 {
                match self {
                    $(Self::$variant => $tenths,)*
                }
            }
        }
    };
}

techniques! {
    LastCell "last_cell" 10,
    HiddenSingleInBox "hidden_single_in_box" 12,
    HiddenSingleInLine "hidden_single_in_line" 15,
    DirectPointing "direct_pointing" 17,
    // Direct claiming, 1.9, has no rung: wherever it applies, so does direct pointing.
    DirectHiddenPair "direct_hidden_pair" 20,
    NakedSingle "naked_single" 23,
    DirectHiddenTriple "direct_hidden_triple" 25,
    Pointing "pointing" 26,
    Claiming "claiming" 28,
    NakedPair "naked_pair" 30,
    XWing "x_wing" 32,
    HiddenPair "hidden_pair" 34,
    NakedTriple "naked_triple" 36,
    Swordfish "swordfish" 38,
    HiddenTriple "hidden_triple" 40,
    Skyscraper "skyscraper" 40,
    TurbotFish "turbot_fish" 41,
    XyWing "xy_wing" 42,
    GroupedTurbotFish "grouped_turbot_fish" 43,
    XyzWing "xyz_wing" 44,
    UniqueRectangle "unique_rectangle" 45,
    UniqueLoop "unique_loop" 46,
    NakedQuad "naked_quad" 50,
    Jellyfish "jellyfish" 52,
    HiddenQuad "hidden_quad" 54,
    Beyond "beyond" u8::MAX,
}

/// A technique at one of its values. Of two with the same value, the later technique is the harder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rung {
    tenths: u8,
    technique: Technique,
}

impl Rung {
    /// A unique rectangle or loop of this many cells, with no set beside it.
    pub(super) fn of_loop(cells: usize) -> Self {
        match cells {
            ..=4 => Technique::UniqueRectangle.into(),
            5..=6 => Technique::UniqueLoop.into(),
            7..=8 => Self::from(Technique::UniqueLoop).plus(1),
            _ => Self::from(Technique::UniqueLoop).plus(4),
        }
    }

    /// The same technique, worth this many tenths more.
    pub(super) fn plus(mut self, tenths: usize) -> Self {
        self.tenths += tenths as u8;
        self
    }
}

impl From<Technique> for Rung {
    fn from(technique: Technique) -> Self {
        let tenths = technique.tenths();
        Self { tenths, technique }
    }
}

/// How hard a puzzle is for a person, on Sudoku Explainer's scale from 1.0 to 5.4.
///
/// It is displayed as `2.3`, or as `beyond` if the techniques up to 5.4 do not solve the puzzle.
/// Ratings compare by value alone, and `beyond` is above all others.
#[derive(Clone, Copy, Debug)]
pub struct Rating(pub(super) Rung);

impl Rating {
    /// The value, or `None` beyond the scale.
    pub fn value(self) -> Option<f64> {
        self.tenths().map(|tenths| f64::from(tenths) / 10.0)
    }

    /// Ten times the value, or `None` beyond the scale.
    pub(crate) fn tenths(self) -> Option<u8> {
        (self.0.technique != Technique::Beyond).then_some(self.0.tenths)
    }

    /// The level that the value falls in.
    pub fn level(self) -> Difficulty {
        const LOWEST_MEDIUM: u8 = 15;
        const LOWEST_HARD: u8 = 25;
        const LOWEST_DIABOLICAL: u8 = 50;
        match self.0.tenths {
            ..LOWEST_MEDIUM => Difficulty::Easy,
            LOWEST_MEDIUM..LOWEST_HARD => Difficulty::Medium,
            LOWEST_HARD..LOWEST_DIABOLICAL => Difficulty::Hard,
            LOWEST_DIABOLICAL.. => Difficulty::Diabolical,
        }
    }

    /// The hardest technique used, such as `naked_single`, or `beyond`.
    pub fn technique(self) -> &'static str {
        self.0.technique.name()
    }
}

impl PartialEq for Rating {
    fn eq(&self, other: &Self) -> bool {
        self.0.tenths == other.0.tenths
    }
}

impl Eq for Rating {}

impl PartialOrd for Rating {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Rating {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.tenths.cmp(&other.0.tenths)
    }
}

impl Hash for Rating {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.tenths.hash(state);
    }
}

impl fmt::Display for Rating {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(tenths) = self.tenths() else {
            return f.pad(self.technique());
        };
        let text = [b'0' + tenths / 10, b'.', b'0' + tenths % 10];
        f.pad(&String::from_utf8_lossy(&text))
    }
}

/// A range of ratings, as the Sudoku Exchange puzzle bank names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Difficulty {
    /// Below 1.5.
    Easy,
    /// From 1.5, below 2.5.
    Medium,
    /// From 2.5, below 5.0.
    Hard,
    /// 5.0 or more.
    Diabolical,
}

impl Difficulty {
    /// The name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Easy => "easy",
            Self::Medium => "medium",
            Self::Hard => "hard",
            Self::Diabolical => "diabolical",
        }
    }
}

impl fmt::Display for Difficulty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
