//! What the boards of a dataset look like.

mod grade;
mod groups;

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

pub use grade::Grade;
pub use groups::GroupStats;
use groups::{MOST_GROUPS, add_counts, by_name};

use super::clean::grouping::Grouping;
use crate::board::Shape;
use crate::board::pattern::PatternSymmetry;
use crate::error::Error;
use crate::pipeline::batch::Batch;
use crate::pipeline::entries::Listed;
use crate::pipeline::needs::{Listing, Needs};
use crate::pipeline::plan::Plan;
use crate::pipeline::settings::Settings;
use crate::pipeline::sink::{Flow, GO_ON, Render, Sink};
use crate::simd::Kernel;
use crate::sudoku::counts::Counts;
use crate::sudoku::rating::{Difficulty, Rating};
use crate::summary::{Summary, as_text};

/// A description of a dataset. It serialises as the JSON of `stats --json`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stats {
    /// The totals that a check would give. In a run that grades, though, an entry with a wrong answer
    /// can be the original of later copies.
    pub summary: Summary,
    /// The figures for each size of board that occurs, from the smallest.
    pub shapes: Vec<ShapeStats>,
    /// The valid entries by rating, if the run rates them. If it grades, wrong answers count too.
    pub ratings: BTreeMap<Rating, u64>,
    /// The same by level.
    pub levels: BTreeMap<Difficulty, u64>,
    /// The score of the given solutions, under [`Sieve::grade`](crate::Sieve::grade).
    pub grade: Option<Grade>,
    /// The totals for each value of the column of [`Sieve::group_by`](crate::Sieve::group_by). An
    /// entry without a value has the empty one.
    pub groups: BTreeMap<String, GroupStats>,
}

/// What the boards of one size look like, valid or not.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ShapeStats {
    /// Their size and boxes.
    #[serde(rename = "size", serialize_with = "as_text")]
    pub shape: Shape,
    /// Their number.
    pub boards: u64,
    /// At index `n`, the boards with `n` clues.
    pub clue_counts: Vec<u64>,
    /// By row and column, the boards with a clue there.
    pub clue_positions: Vec<Vec<u64>>,
    /// At index `v - 1`, the clues with the value `v`.
    pub digits: Vec<u64>,
    /// The boards whose pattern of clues is unchanged by a half turn, or by a mirror on either axis
    /// or diagonal.
    pub symmetric: u64,
}

impl ShapeStats {
    fn new(shape: Shape) -> Self {
        Self {
            shape,
            boards: 0,
            clue_counts: vec![0; shape.cells() + 1],
            clue_positions: vec![vec![0; shape.side()]; shape.side()],
            digits: vec![0; shape.side()],
            symmetric: 0,
        }
    }

    fn of_grids(counts: &Counts) -> Self {
        Self {
            shape: Shape::NINE,
            boards: counts.clues.iter().sum(),
            clue_counts: counts.clues.to_vec(),
            clue_positions: counts.positions.chunks(9).map(<[u64]>::to_vec).collect(),
            digits: counts.digits.to_vec(),
            symmetric: counts.symmetric,
        }
    }

    fn add_board(&mut self, values: &[u8]) {
        let side = self.shape.side();
        let mut clues = 0;
        for (cell, &value) in values.iter().enumerate().filter(|&(_, &value)| value != 0) {
            clues += 1;
            self.clue_positions[cell / side][cell % side] += 1;
            self.digits[usize::from(value) - 1] += 1;
        }
        self.boards += 1;
        self.clue_counts[clues] += 1;
        self.symmetric += u64::from(PatternSymmetry::of(values, side).is_some());
    }

    fn add(&mut self, other: &Self) {
        self.boards += other.boards;
        self.symmetric += other.symmetric;
        add_each(&mut self.clue_counts, &other.clue_counts);
        add_each(&mut self.digits, &other.digits);
        for (row, more) in self.clue_positions.iter_mut().zip(&other.clue_positions) {
            add_each(row, more);
        }
    }
}

fn add_each(totals: &mut [u64], more: &[u64]) {
    for (total, more) in totals.iter_mut().zip(more) {
        *total += more;
    }
}

/// The keys of the JSON. Those of one size describe the commonest.
#[derive(Serialize)]
struct StatsJson<'s> {
    #[serde(flatten)]
    summary: &'s Summary,
    #[serde(flatten)]
    commonest: &'s ShapeStats,
    sizes: &'s [ShapeStats],
    #[serde(skip_serializing_if = "BTreeMap::is_empty", serialize_with = "by_name")]
    levels: &'s BTreeMap<Difficulty, u64>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty", serialize_with = "by_name")]
    ratings: &'s BTreeMap<Rating, u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    grade: Option<Grade>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    groups: &'s BTreeMap<String, GroupStats>,
}

impl Serialize for Stats {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let none = ShapeStats::new(Shape::NINE);
        let commonest = self.shapes.iter().max_by_key(|shape| shape.boards);
        let json = StatsJson {
            summary: &self.summary,
            commonest: commonest.unwrap_or(&none),
            sizes: &self.shapes,
            grade: self.grade,
            groups: &self.groups,
            levels: &self.levels,
            ratings: &self.ratings,
        };
        json.serialize(serializer)
    }
}

/// The figures of some batches.
#[derive(Default)]
pub(crate) struct Figures {
    shapes: BTreeMap<Shape, ShapeStats>,
    ratings: BTreeMap<Rating, u64>,
    /// Under a low ceiling, puzzles of several levels are `beyond`.
    levels: BTreeMap<Difficulty, u64>,
    grade: Grade,
    groups: BTreeMap<String, GroupStats>,
    /// Whether the column of the groups has been seen.
    has_column: bool,
}

impl Figures {
    fn of_shape(&mut self, shape: Shape) -> &mut ShapeStats {
        self.shapes
            .entry(shape)
            .or_insert_with(|| ShapeStats::new(shape))
    }
}

pub(crate) struct StatsSink {
    counter: StatsCounter,
    totals: Figures,
    rates: bool,
}

impl StatsSink {
    pub(crate) fn new(settings: &Settings) -> Result<Self, Error> {
        let column = settings.group_by.as_ref();
        let counter = StatsCounter {
            kernel: settings.kernel,
            grades: settings.grades,
            grouping: column
                .map(|name| Grouping::new("`Sieve::group_by`", name, settings))
                .transpose()?,
        };
        Ok(Self {
            counter,
            totals: Figures::default(),
            rates: false,
        })
    }

    pub(crate) fn into_stats(self, summary: Summary) -> Result<Stats, Error> {
        let Figures {
            mut shapes,
            ratings,
            mut levels,
            grade,
            groups,
            has_column,
        } = self.totals;
        if let Some(grouping) = self
            .counter
            .grouping
            .filter(|_| !has_column && summary.complete)
        {
            return Err(grouping.unknown());
        }
        shapes.retain(|_, shape| shape.boards > 0);
        if self.rates {
            use Difficulty::{Diabolical, Easy, Hard, Medium};
            for level in [Easy, Medium, Hard, Diabolical] {
                levels.entry(level).or_default();
            }
        }
        Ok(Stats {
            summary,
            shapes: shapes.into_values().collect(),
            ratings,
            levels,
            grade: self.counter.grades.then_some(grade),
            groups,
        })
    }
}

#[derive(Clone)]
pub(crate) struct StatsCounter {
    kernel: Kernel,
    grades: bool,
    grouping: Option<Grouping>,
}

impl Render for StatsCounter {
    type Rendered = Result<Figures, Error>;

    fn render(&self, batch: &Batch<'_>) -> Self::Rendered {
        let entries = &batch.entries;
        let mut figures = Figures::default();
        let indices = entries.grid_indices(|entry| !entry.is_malformed());
        if !indices.is_empty() {
            let counts = Counts::of(self.kernel, &entries.puzzle_grids(&indices));
            figures
                .shapes
                .insert(Shape::NINE, ShapeStats::of_grids(&counts));
        }
        for (_, board) in entries.other_sizes() {
            figures.of_shape(board.shape()).add_board(board.values());
        }
        let counted = match self.grades {
            true => entries.valid_puzzles.clone(),
            false => entries.indices(Listed::is_valid),
        };
        let mut ratings = vec![None; entries.listed().len()];
        for index in counted.into_iter().map(|index| index as usize) {
            ratings[index] = entries.rating(index);
        }
        for &rating in ratings.iter().flatten() {
            *figures.ratings.entry(rating).or_default() += 1;
            *figures.levels.entry(rating.level()).or_default() += 1;
        }
        let mut grades = Vec::new();
        if self.grades {
            grades = grade::grade_each(self.kernel, batch)?;
            grades.iter().for_each(|&grade| figures.grade += grade);
        }
        if let Some(grouping) = &self.grouping {
            let groups = grouping.groups(batch)?;
            figures.has_column = groups.has_column;
            figures.groups =
                groups::count_groups(entries.listed(), &groups.values, &ratings, &grades);
        }
        Ok(figures)
    }
}

impl Sink for StatsSink {
    type Renderer = StatsCounter;

    fn needs(&self) -> Needs {
        let mut needs = Needs {
            listing: Listing::All,
            ratings: true,
            grades: self.counter.grades,
            ..Needs::default()
        };
        if let Some(grouping) = &self.counter.grouping {
            grouping.extend(&mut needs);
        }
        needs
    }

    fn start(&mut self, plan: &Plan) -> Result<StatsCounter, Error> {
        self.rates = plan.rates;
        Ok(self.counter.clone())
    }

    fn write(&mut self, _: &Batch<'_>, figures: Result<Figures, Error>) -> Flow {
        let figures = figures?;
        for (shape, more) in figures.shapes {
            self.totals.of_shape(shape).add(&more);
        }
        add_counts(&mut self.totals.levels, &figures.levels);
        add_counts(&mut self.totals.ratings, &figures.ratings);
        self.totals.grade += figures.grade;
        self.totals.has_column |= figures.has_column;
        for (value, more) in figures.groups {
            self.totals.groups.entry(value).or_default().add(&more);
        }
        match &self.counter.grouping {
            Some(grouping) if self.totals.groups.len() > MOST_GROUPS => Err(Error::Usage(format!(
                "{}: the column has more than {MOST_GROUPS} values",
                grouping.setting()
            ))),
            _ => GO_ON,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sudoku::grid::Grid;
    use crate::sudoku::testing::board;

    #[test]
    fn counting_board_by_board_agrees_with_the_kernel() {
        let mut rng = fastrand::Rng::with_seed(15);
        let grids: Vec<Grid> = (0..300)
            .map(|n| board(n % 4 * (n % 20), &mut rng))
            .collect();
        let mut plain = ShapeStats::new(Shape::NINE);
        for grid in &grids {
            plain.add_board(grid.digits());
        }
        assert_eq!(
            plain,
            ShapeStats::of_grids(&Counts::of(Kernel::best(), &grids))
        );
    }
}
