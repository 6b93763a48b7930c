//! The scale: techniques, their values, and the four levels.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

/// The top of the scale.
pub(super) const HIGHEST_TENTHS: u8 = 119;

/// Declares [`Technique`] from a table of variants, names and values in tenths.
macro_rules! techniques {
    ($($(#[$note:meta])* $variant:ident $name:literal $tenths:expr,)*) => {
        /// A way to make progress, from the lowest value to the highest.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) enum Technique {
            $($(#[$note])* $variant,)*
        }

        impl Technique {
            const ALL: &[Self] = &[$(Self::$variant,)*];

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
    ThreeStrongLinks "three_strong_links" 54,
    WxyzWing "wxyz_wing" 55,
    Bug "bug" 56,
    FourStrongLinks "four_strong_links" 58,
    VwxyzWing "vwxyz_wing" 62,
    AlignedPair "aligned_pair" 62,
    Cycle "cycle" 65,
    UvwxyzWing "uvwxyz_wing" 66,
    ForcingChain "forcing_chain" 66,
    TuvwxyzWing "tuvwxyz_wing" 75,
    AlignedTriplet "aligned_triplet" 75,
    Nishio "nishio" 75,
    MultipleChains "multiple_chains" 80,
    DynamicChains "dynamic_chains" 85,
    NestedChains "nested_chains" 95,
    Beyond "beyond" u8::MAX,
}

/// A technique at one of its values. Of two with the same value, the later technique is the harder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rung {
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

    /// The same technique at another value.
    pub(super) fn at(self, tenths: u8) -> Self {
        Self { tenths, ..self }
    }

    /// A chain is worth a tenth more for each of 4, 6, 8, 12, 16, 24… that its size, less its two
    /// ends, exceeds.
    #[inline]
    pub(super) fn with_bonus(self, size: usize) -> Self {
        let bonus = match size.saturating_sub(3) {
            ..4 => 0,
            // Two for each doubling, and the bit after the highest says which of them.
            rest => 2 * rest.ilog2() as usize - 3 + (rest >> (rest.ilog2() - 1) & 1),
        };
        self.at(self.plus(bonus).tenths.min(HIGHEST_TENTHS))
    }

    pub(super) fn tenths(self) -> u8 {
        self.tenths
    }
}

impl From<Technique> for Rung {
    fn from(technique: Technique) -> Self {
        let tenths = technique.tenths();
        Self { tenths, technique }
    }
}

/// How hard a puzzle is for a person, on Sukaku Explainer's scale from 1.0 to 11.9.
///
/// It is displayed as `2.3`, or as `beyond` if the puzzle is harder than the ceiling to which it
/// was rated. That is 5.4, unless another was asked for.
/// Ratings compare by value alone, and `beyond` is above all others.
#[derive(Clone, Copy, Debug)]
pub struct Rating(pub(super) Rung);

impl Rating {
    /// The top of the scale.
    pub const HIGHEST: f64 = HIGHEST_TENTHS as f64 / 10.0;

    /// Where the quick techniques end, and with them a rating that has no other ceiling.
    pub const QUICK_CEILING: f64 = 5.4;

    /// One for each tenth of the scale. Their techniques mean nothing.
    pub(crate) fn all_values() -> impl Iterator<Item = Self> {
        let lowest = Rung::from(Technique::LastCell);
        (lowest.tenths..=HIGHEST_TENTHS).map(move |tenths| Self(lowest.at(tenths)))
    }

    /// The names that [`Self::technique`] can give, from the easiest.
    pub fn techniques() -> impl Iterator<Item = &'static str> {
        Technique::ALL.iter().map(|technique| technique.name())
    }

    /// Whether a technique is on one of the rungs above the quick ones.
    pub(crate) fn is_upper_technique(name: &str) -> bool {
        let upper = Technique::ThreeStrongLinks..Technique::Beyond;
        let mut all = Technique::ALL.iter();
        all.any(|technique| technique.name() == name && upper.contains(technique))
    }

    /// `beyond` if it is above `ceiling`. Its level stays what it is.
    pub(super) fn up_to(mut self, ceiling: u8) -> Self {
        if self.0.tenths > ceiling {
            self.0.technique = Technique::Beyond;
        }
        self
    }

    fn rank(self) -> u8 {
        self.tenths().unwrap_or(u8::MAX)
    }

    /// The value, or `None` beyond the ceiling.
    pub fn value(self) -> Option<f64> {
        self.tenths().map(|tenths| f64::from(tenths) / 10.0)
    }

    /// Ten times the value, or `None` beyond the ceiling.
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
        self.rank() == other.rank()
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
        self.rank().cmp(&other.rank())
    }
}

impl Hash for Rating {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.rank().hash(state);
    }
}

impl fmt::Display for Rating {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(tenths) = self.tenths() else {
            return f.pad(self.technique());
        };
        f.pad(&format!("{}.{}", tenths / 10, tenths % 10))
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
