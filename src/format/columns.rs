//! Chooses the puzzle and the solution among a file's columns, keys or words.
//!
//! A flag settles the choice. Otherwise a known name does, unless the content says that it misleads.

use super::classify::{Class, Classifier, Fill, is_rating};
use super::names::{Column, dotted, is_puzzle_name, is_same_name, is_solution_name};
use super::{Layout, ReadFor, ReadOptions};
use crate::error::ReadError;
use crate::text::{count_bytes, printable};

pub(crate) use super::numbering::SAMPLE_ROWS;

/// What a column mostly holds, from the least to the most likely to be the puzzles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    None,
    Fragments,
    FullGrids,
    DamagedPuzzles,
    NearlyFullGrids,
    Puzzles,
}

/// What a sample shows of one column: how many of its values are of each kind.
#[derive(Clone, Debug, Default)]
pub(crate) struct Profile {
    pub(crate) name: Option<Vec<u8>>,
    /// Those that are not empty.
    pub(crate) values: usize,
    pub(crate) sparse: usize,
    nearly_full: usize,
    pub(crate) full: usize,
    /// The boards with the right number of cells.
    whole: usize,
    rounded: usize,
    fragments: usize,
    /// The fragments with blanks, which no long number has.
    stumps: usize,
    /// Text with room and digits enough to hold a puzzle, as a prompt has.
    prompts: usize,
    ratings: usize,
}

impl Profile {
    pub(crate) fn named(name: &[u8]) -> Self {
        Self {
            name: Some(name.to_vec()),
            ..Self::default()
        }
    }

    /// Takes a value whose cells have been joined.
    pub(crate) fn add(&mut self, classifier: Classifier, cells: &[u8]) {
        self.values += usize::from(!cells.is_empty());
        match classifier.classify(cells) {
            Class::Board { fill, whole } => {
                self.whole += usize::from(whole);
                match fill {
                    Fill::Sparse => self.sparse += 1,
                    Fill::NearlyFull => self.nearly_full += 1,
                    Fill::Full => self.full += 1,
                }
            }
            Class::OtherSize { fill, .. } => {
                self.fragments += 1;
                self.stumps += usize::from(fill != Fill::Full);
            }
            Class::Fragment => {
                self.fragments += 1;
                self.stumps += usize::from(is_stump(cells));
            }
            Class::Rounded => self.rounded += 1,
            Class::Mask => {}
            Class::Text => self.add_text(cells),
        }
    }

    /// Takes a value that is no board.
    pub(crate) fn add_text(&mut self, text: &[u8]) {
        const FEWEST_CLUES: usize = 17;
        let digits = count_bytes(text, |byte| byte.is_ascii_digit());
        self.prompts += usize::from(text.len() >= 81 && digits >= FEWEST_CLUES);
        self.ratings += usize::from(is_rating(text));
    }

    pub(crate) fn boards(&self) -> usize {
        self.sparse + self.nearly_full + self.full + self.rounded
    }

    pub(crate) fn has_blanks(&self) -> bool {
        self.sparse + self.nearly_full > self.full
    }

    pub(crate) fn likeness(&self) -> Likeness {
        if self.sparse > 0 && self.sparse >= self.full {
            Likeness::Puzzles
        } else if self.has_blanks() {
            Likeness::NearlyFullGrids
        } else if self.full == 0 && self.rounded + self.stumps > 0 {
            Likeness::DamagedPuzzles
        } else if self.boards() > 0 {
            Likeness::FullGrids
        } else if self.fragments > 0 {
            Likeness::Fragments
        } else {
            Likeness::None
        }
    }

    fn has_name(&self, test: fn(&[u8]) -> bool) -> bool {
        self.name.as_deref().is_some_and(test)
    }

    fn holds_solutions_of(&self, puzzles: &Self) -> bool {
        self.full + self.rounded > self.sparse
            || self.nearly_full > self.sparse && puzzles.sparse > 0
    }
}

/// Whether a fragment has blanks, and so is no id, date or decimal number.
pub(crate) fn is_stump(cells: &[u8]) -> bool {
    count_bytes(cells, |byte| byte == b'.') > 2 || cells.starts_with(b"00")
}

/// Whether a sample is large enough.
pub(crate) fn is_enough(profiles: &[Profile]) -> bool {
    profiles.iter().any(|profile| profile.sparse >= SAMPLE_ROWS)
}

/// The columns of the puzzle and the solution, by their index.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub(crate) puzzle: usize,
    pub(crate) solution: Option<usize>,
    /// Whether a known name or a flag chose the puzzle. Other named columns are then the user's own.
    pub(crate) is_named: bool,
    /// Whether a name, a flag or a board points to the puzzle, and not a mere long number.
    pub(crate) is_plausible: bool,
    pub(crate) layout: Layout,
}

/// `None` if no column has a puzzle's name or content.
pub(crate) fn choose(
    profiles: &[Profile],
    options: &ReadOptions,
) -> Result<Option<Choice>, ReadError> {
    let mut chooser = Chooser {
        profiles,
        told_solution: None,
    };
    let told_puzzle = chooser.find(&options.puzzle, "--puzzle-column", options.read_for)?;
    chooser.told_solution =
        chooser.find(&options.solution, "--solution-column", options.read_for)?;
    let named = told_puzzle.or_else(|| chooser.puzzle_by_name());
    let Some(mut puzzle) = named.or_else(|| chooser.puzzle_by_content()) else {
        return Ok(None);
    };
    let mut solution = chooser.solution_of(puzzle);
    if solution == Some(puzzle) {
        let both = chooser.label(puzzle);
        return Err(ReadError::Settings(format!(
            "{both} cannot be both the puzzle and the solution"
        )));
    }
    let mut layout = Layout::default();
    if options.read_for == ReadFor::Solutions {
        puzzle = told_puzzle.or(solution).unwrap_or(puzzle);
        solution = None;
        layout.describe(&format!("solutions in {}", chooser.label(puzzle)));
    } else {
        layout.describe(&format!("puzzles in {}", chooser.label(puzzle)));
        if named.is_none() {
            layout.ambiguity = chooser.ambiguity(puzzle, solution);
        }
    }
    if let Some(solution) = solution {
        layout.describe(&format!("solutions in {}", chooser.label(solution)));
        layout.has_solutions = true;
    }
    let profile = &profiles[puzzle];
    Ok(Some(Choice {
        puzzle,
        solution,
        is_named: named.is_some(),
        is_plausible: named.is_some() || profile.boards() + profile.stumps + profile.prompts > 0,
        layout,
    }))
}

struct Chooser<'p> {
    profiles: &'p [Profile],
    told_solution: Option<usize>,
}

impl Chooser<'_> {
    fn label(&self, index: usize) -> String {
        const LONGEST: usize = 60;
        match self.profiles[index].name.as_deref() {
            Some(name @ [_, ..]) => format!("{:?}", printable(dotted(name).as_bytes(), LONGEST)),
            _ => format!("column {}", index + 1),
        }
    }

    /// The column that a flag asks for.
    fn find(
        &self,
        wanted: &Option<Column>,
        flag: &str,
        read_for: ReadFor,
    ) -> Result<Option<usize>, ReadError> {
        const MOST_LISTED: usize = 100;
        let Some(wanted) = wanted else {
            return Ok(None);
        };
        let index = match wanted {
            Column::Number(number) => number.checked_sub(1).filter(|&i| i < self.profiles.len()),
            Column::Name(name) => self
                .position(|own| is_same_name(name, own))
                .or_else(|| self.position(|own| wanted.is_named(own))),
        };
        if read_for == ReadFor::Reference {
            let by_name = matches!(wanted, Column::Name(_));
            return Ok(index.filter(|&index| by_name || self.profiles[index].boards() > 0));
        }
        if index.is_none() {
            let listed = 0..self.profiles.len().min(MOST_LISTED);
            let known: Vec<String> = listed.map(|index| self.label(index)).collect();
            return Err(ReadError::Settings(format!(
                "{flag} {wanted} is not there; the file has {}",
                known.join(", ")
            )));
        }
        Ok(index)
    }

    fn position(&self, test: impl Fn(&[u8]) -> bool) -> Option<usize> {
        let mut names = self.profiles.iter().map(|profile| profile.name.as_deref());
        names.position(|name| name.is_some_and(&test))
    }

    /// The first of the allowed columns that look most like puzzles.
    fn best(&self, is_allowed: impl Fn(&Profile) -> bool) -> Option<usize> {
        let columns = self.profiles.iter().enumerate().rev();
        let allowed = columns
            .filter(|&(index, profile)| Some(index) != self.told_solution && is_allowed(profile));
        let best = allowed.max_by_key(|(_, profile)| (profile.likeness(), profile.whole > 0));
        best.map(|(index, _)| index)
    }

    /// The best column from `least` up that is not named as solutions.
    fn best_from(&self, least: Likeness) -> Option<usize> {
        self.best(|profile| profile.likeness() >= least && !profile.has_name(is_solution_name))
    }

    /// A named column of prose yields to one of boards with blanks. One of full grids does too, if
    /// some of those boards are whole.
    fn puzzle_by_name(&self) -> Option<usize> {
        let named = self.best(|profile| profile.has_name(is_puzzle_name))?;
        let rival = self.best_from(Likeness::NearlyFullGrids);
        let yields = match self.profiles[named].likeness() {
            Likeness::None | Likeness::Fragments => rival.is_some(),
            Likeness::FullGrids => rival.is_some_and(|rival| self.profiles[rival].whole > 0),
            _ => false,
        };
        (!yields).then_some(named)
    }

    fn puzzle_by_content(&self) -> Option<usize> {
        self.best_from(Likeness::DamagedPuzzles)
            .or_else(|| self.prompts())
            .or_else(|| self.best(|profile| profile.likeness() > Likeness::None))
    }

    /// Prompts beside full grids. A sound solution must not stand in for a puzzle that cannot be read.
    fn prompts(&self) -> Option<usize> {
        let full = self.profiles.iter().map(|profile| profile.full).max()?;
        self.best(|profile| {
            full > 0 && 2 * profile.prompts > full && !profile.has_name(is_solution_name)
        })
    }

    fn solution_of(&self, puzzle: usize) -> Option<usize> {
        if self.told_solution.is_some() {
            return self.told_solution;
        }
        let mut best = None;
        for (index, profile) in self.profiles.iter().enumerate() {
            let claim = Claim::of(profile, &self.profiles[puzzle]);
            if index != puzzle && claim > best.map(|(claim, _)| claim) {
                best = claim.map(|claim| (claim, index));
            }
        }
        best.map(|(_, index)| index)
    }

    /// Why a choice by content alone may be wrong.
    fn ambiguity(&self, puzzle: usize, solution: Option<usize>) -> Option<String> {
        let mut others = (0..self.profiles.len()).filter(|&i| i != puzzle && Some(i) != solution);
        let rival = others.find(|&index| self.profiles[index].has_blanks());
        let likeness = self.profiles[puzzle].likeness();
        let reason = if let Some(rival) = rival {
            format!("{} holds puzzles too", self.label(rival))
        } else if likeness == Likeness::None {
            "it holds no plain grids".to_owned()
        } else if likeness == Likeness::FullGrids && self.profiles.len() > 1 {
            "its grids are full, and may be the solutions of lost puzzles".to_owned()
        } else {
            return None;
        };
        Some(format!(
            "reading the puzzles in {}, but {reason}; choose with --puzzle-column",
            self.label(puzzle)
        ))
    }
}

/// A column's claim to be the solutions, from the weakest to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// It has no name to go by, and none of its grids is whole.
    DamagedGrids,
    /// It has the name, but prose or nothing in it.
    Name,
    RoundedNumbers,
    FullGrids,
    NameAndBoards,
}

impl Claim {
    fn of(profile: &Profile, puzzles: &Profile) -> Option<Self> {
        let is_named = profile.has_name(is_solution_name);
        let is_counts = profile.ratings > 0 && profile.ratings == profile.values;
        if is_named && profile.likeness() > Likeness::None {
            Some(Self::NameAndBoards)
        } else if !profile.holds_solutions_of(puzzles) {
            (is_named && !is_counts).then_some(Self::Name)
        } else if profile.whole > 0 {
            Some(Self::FullGrids)
        } else if profile.boards() > profile.rounded {
            Some(Self::DamagedGrids)
        } else {
            Some(Self::RoundedNumbers)
        }
    }
}
