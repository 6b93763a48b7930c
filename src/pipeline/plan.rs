//! All that the stages must know, resolved once from the settings and the sink's needs.

use super::bounds::RatingBounds;
use super::needs::{Listing, Needs, Reach};
use super::pace::Pace;
use super::settings::{Level, Match, Settings};
use super::split::Splitter;
use crate::board::Shape;
use crate::board::pattern::PatternSymmetry;
use crate::error::Error;
use crate::format::{ReadFor, ReadOptions, Symbols};
use crate::input::WalkOptions;
use crate::simd::Kernel;
use crate::sudoku::rating::Ceiling;

/// The most entries that a batch lists, which bounds the memory of a job and of its report.
pub(crate) const BATCH_LIMIT: usize = 4096;

/// What a run has besides its settings.
#[derive(Clone, Copy, Default)]
pub(crate) struct RunContext {
    /// How entries are matched with a reference, if there is one.
    pub(crate) overlap: Option<Match>,
    /// Whether a spool has something for each entry.
    pub(crate) has_spool: bool,
}

#[derive(Debug)]
pub(crate) struct Plan {
    pub(crate) threads: usize,
    pub(crate) kernel: Kernel,
    chunk_bytes: Option<usize>,
    pub(crate) walk: WalkOptions,
    pub(crate) read: ReadOptions,

    pub(crate) checks_solutions: bool,
    pub(crate) requires_solutions: bool,
    pub(crate) grades: bool,
    pub(crate) repairs: bool,
    /// The fewest and the most clues, if any board could be outside them.
    pub(crate) clues: Option<(usize, usize)>,
    pub(crate) symmetry: Option<PatternSymmetry>,
    pub(crate) level: Level,
    pub(super) are_proper: bool,
    pub(crate) rates: bool,
    /// `None` if only the quick rungs are used.
    pub(crate) ceiling: Option<Ceiling>,
    pub(super) pace: Pace,
    pub(crate) bounds: RatingBounds,
    pub(crate) overlap: Option<Match>,
    pub(crate) duplicates: Option<Match>,
    pub(crate) fails_fast: bool,
    pub(crate) is_strict: bool,

    pub(crate) listing: Listing,
    pub(super) reach: Reach,
    /// Whether a batch needs its text after the scan.
    pub(super) keeps_text: bool,
    /// Whether any check comes after the rules.
    pub(crate) goes_deeper: bool,
    /// Whether a batch keeps the solutions that are given or found.
    pub(crate) keeps_solutions: bool,
    /// Whether it keeps a given one even if that is not checked.
    pub(crate) keeps_unchecked_solutions: bool,
    /// Whether the search for solutions keeps what it finds.
    pub(crate) solves: bool,
    /// Whether each puzzle is asked if it has exactly one solution, whatever the level.
    pub(crate) finds_proper: bool,
    /// Whether the output has the solutions that are found.
    pub(super) adds_solutions: bool,
    pub(super) splitter: Option<Splitter>,
    /// Whether the output is minlex forms.
    minlex: bool,
    most_per_job: Option<usize>,
}

impl Plan {
    pub(crate) fn new(
        settings: &Settings,
        needs: Needs,
        context: RunContext,
    ) -> Result<Self, Error> {
        let bounds = &settings.bounds;
        let rates = settings.rates || bounds.are_set();
        let mut level = settings.level;
        // A puzzle without a rating still has an answer to grade.
        let needs_ratings = bounds.are_set() || rates && !needs.grades;
        if needs_ratings || needs.solves && level == Level::Rules {
            level = level.max(Level::Unique);
        }
        let matchings = [settings.duplicates, context.overlap];
        let matches_solutions =
            needs.splitter.is_some() || matchings.contains(&Some(Match::Solution));
        let solves = needs.solves
            || needs.found_solutions && level > Level::Rules
            || rates
            || level == Level::Minimal
            || matches_solutions;
        let most_cells = settings.read.sizes.nearest(usize::MAX).cells();
        let counts_clues = settings.min_clues > 0 || settings.max_clues < most_cells;
        let requires_solutions = settings.requires_solutions || needs.grades;
        let goes_deeper = counts_clues
            || settings.symmetry.is_some()
            || level > Level::Rules
            || solves
            || requires_solutions
            || matchings != [None, None]
            || context.has_spool;
        let plan = Self {
            threads: settings.threads,
            kernel: settings.kernel,
            chunk_bytes: settings.chunk_bytes,
            walk: WalkOptions {
                skims: needs.reach != Reach::Entries,
                ..settings.walk.clone()
            },
            read: ReadOptions {
                wanted: needs.wanted,
                seeks_answers: settings.read.seeks_answers
                    || needs.grades && !context.has_spool && settings.read.solution.is_none(),
                threads: settings.threads,
                ..settings.read.clone()
            },
            checks_solutions: settings.checks_solutions,
            requires_solutions,
            grades: needs.grades,
            repairs: needs.repairs,
            clues: counts_clues.then_some((settings.min_clues, settings.max_clues)),
            symmetry: settings.symmetry,
            level,
            are_proper: settings.are_proper,
            rates: rates && !needs.rates_itself,
            ceiling: bounds
                .ceiling(settings.rating_ceiling, settings.rates || needs.ratings)
                .filter(|_| !needs.rates_itself),
            pace: Pace::new(),
            bounds: bounds.clone(),
            overlap: context.overlap,
            duplicates: settings.duplicates,
            fails_fast: settings.fails_fast && needs.may_stop_early,
            is_strict: settings.is_strict,
            listing: if goes_deeper {
                Listing::All
            } else {
                needs.listing
            },
            reach: needs.reach,
            keeps_text: goes_deeper || needs.listing == Listing::All || needs.copies_text,
            goes_deeper,
            keeps_solutions: needs.solutions || solves || context.has_spool,
            keeps_unchecked_solutions: needs.moves_boards,
            solves,
            finds_proper: matches_solutions || rates,
            adds_solutions: needs.solves,
            splitter: needs.splitter,
            minlex: needs.minlex,
            most_per_job: needs.most_per_job,
        };
        match bounds
            .objection(settings.rating_ceiling)
            .or_else(|| plan.objection())
            .or_else(|| plan.objection_to_size())
        {
            Some(objection) => Err(Error::Usage(objection)),
            None => Ok(plan),
        }
    }

    /// Why the settings cannot work.
    fn objection(&self) -> Option<String> {
        if !self.kernel.is_available() {
            let available: Vec<String> = Kernel::available().map(|k| k.to_string()).collect();
            let available = available.join(", ");
            return Some(format!(
                "this CPU cannot run the {} kernel; it has {available}",
                self.kernel
            ));
        }
        if let Some((min, max)) = self.clues.filter(|(min, max)| min > max) {
            return Some(format!(
                "no puzzle has at least {min} and at most {max} clues"
            ));
        }
        if let Some(delimiter) = self.read.delimiter.filter(|&byte| !can_delimit(byte)) {
            return Some(format!("{:?} cannot be a delimiter", char::from(delimiter)));
        }
        if self.requires_solutions && !self.checks_solutions {
            return Some("solutions cannot be both required and ignored".into());
        }
        None
    }

    /// Why the settings cannot work with this size of board.
    fn objection_to_size(&self) -> Option<String> {
        let sizes = self.read.sizes;
        if let Some(boxes) = sizes.boxes().find(|boxes| !sizes.size.allows(boxes.side())) {
            let (rows, columns) = (boxes.box_rows(), boxes.box_columns());
            return Some(format!(
                "boxes of {rows}x{columns} make a {boxes} board; add `Sieve::board({boxes})`"
            ));
        }
        if sizes.is_classic() {
            let has_letters = matches!(self.read.symbols, Some(Symbols::Letters | Symbols::Hex));
            return has_letters
                .then(|| "those symbols need another size; add `Sieve::board`".into());
        }
        // Among boards of any size, a reference still finds the leaks of those that are 9x9.
        let has_grids = sizes.fixed().is_none();
        let is_reference = self.read.read_for == ReadFor::Reference;
        let duplicates = self.duplicates.filter(|_| !(has_grids && is_reference));
        let overlap = self.overlap.filter(|_| !has_grids);
        let mut matchings = duplicates.into_iter().chain(overlap);
        let what = if self.splitter.is_some() {
            "splitting works"
        } else if self.rates {
            "ratings work"
        } else if self.minlex {
            "minlex forms work"
        } else if matchings.any(|matching| matching != Match::Exact) {
            "`equivalent` and `solution` matching work"
        } else {
            return None;
        };
        Some(format!("{what} only on 9x9 boards"))
    }

    /// The names of the checks, as the summary lists them. Solutions are added when one is checked.
    pub(crate) fn checks(&self) -> Vec<&'static str> {
        let checks = [
            ("rules", true),
            ("clue_count", self.clues.is_some()),
            ("symmetry", self.symmetry.is_some()),
            ("solvable", self.level >= Level::Solvable),
            ("unique", self.level >= Level::Unique),
            ("minimal", self.level >= Level::Minimal),
            ("rating", self.bounds.are_set()),
            ("overlap", self.overlap.is_some()),
            ("shared_solutions", self.overlap == Some(Match::Solution)),
            ("duplicates", self.duplicates.is_some()),
            ("equivalents", self.duplicates == Some(Match::Equivalent)),
            ("same_solutions", self.duplicates == Some(Match::Solution)),
        ];
        let running = checks.into_iter().filter(|&(_, runs)| runs);
        running.map(|(name, _)| name).collect()
    }

    /// In a reference, a wrong solution must not hide its puzzle.
    pub(crate) fn forgives_solutions(&self) -> bool {
        self.read.read_for == ReadFor::Reference
    }

    fn is_slow(&self) -> bool {
        self.level > Level::Rules || self.minlex || self.finds_proper
    }

    /// Enough entries to keep the solver's lanes full, and few enough to share hard ones out evenly.
    pub(crate) fn entries_per_job(&self) -> usize {
        let side = self.read.sizes.fixed().map(Shape::side);
        let usual = match (self.level, side) {
            _ if self.ceiling >= Some(Ceiling::QUICK) => self.pace.entries_per_job(),
            (Level::Rules, _) if self.is_slow() => 1024,
            (Level::Rules, _) => BATCH_LIMIT * 7 / 8,
            (_, Some(25)) => 1,
            (_, Some(16)) => 4,
            (_, Some(12) | None) => 64,
            _ => 2048,
        };
        usual.min(self.most_per_job.unwrap_or(usize::MAX))
    }

    /// The size of a chunk of rows about `row_bytes` long, with `left` bytes to go if that is known.
    pub(crate) fn chunk_size(&self, row_bytes: usize, left: Option<usize>) -> usize {
        const MIB: usize = 1 << 20;
        if let Some(bytes) = self.chunk_bytes {
            return bytes;
        }
        if self.listing == Listing::Invalid {
            // A stream's chunk should stay in the cache, but waking a worker holds up the decoder.
            return match left {
                Some(_) => 2 * MIB,
                None if self.threads > 1 => MIB,
                None => MIB / 4,
            };
        }
        let usual = self.entries_per_job().saturating_mul(row_bytes).min(MIB);
        match left {
            // Chunks shrink towards the end, so that the workers finish together.
            Some(left) if self.threads > 1 && self.is_slow() => {
                let (shares, least) = match self.ceiling {
                    Some(_) => (4, row_bytes.min(usual)),
                    None => (2, usual.div_ceil(16)),
                };
                (left / (shares * self.threads)).clamp(least, usual)
            }
            _ => usual,
        }
    }
}

/// A delimiter cannot be part of a board or end a line.
fn can_delimit(byte: u8) -> bool {
    byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b".\"\n\r".contains(&byte)
}
