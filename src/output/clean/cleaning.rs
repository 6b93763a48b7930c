//! What a user asks of a cleaning.

use std::io::Write;
use std::path::Path;

use super::names::FileName;
use crate::error::Error;
use crate::output::added::RATING_NAMES;
use crate::output::changes::{Blank, Changes};
use crate::output::target::Target;
use crate::pipeline::settings::Settings;
use crate::random::seed_for;

pub(super) type Writer<'w> = &'w mut (dyn Write + Send);

/// What the user asks of a cleaning, less its writers.
#[derive(Clone, Debug, Default)]
pub(super) struct Options {
    pub(super) target: Option<Target>,
    /// Of the parts, as far as they have any.
    pub(super) names: Vec<FileName>,
    pub(super) rejects_name: FileName,
    pub(super) solutions_name: FileName,
    pub(super) tokens: bool,
    pub(super) columns: Option<Vec<String>>,
    pub(super) blank: Option<Blank>,
    pub(super) minlex: bool,
    pub(super) repairs: bool,
    pub(super) solves: bool,
    /// Whether the solutions of made entries were asked for.
    pub(super) wants_solutions: Option<bool>,
    pub(super) sample: Option<usize>,
    pub(super) per: Option<String>,
    pub(super) disguises: u32,
    pub(super) seed: u64,
    /// The weight of each part and the seed, if it is a split.
    pub(super) split: Option<(Vec<f64>, u64)>,
}

impl Options {
    /// The format that [`Cleaning::to`] or the names of the parts ask for, and the name that says most.
    pub(super) fn target_and_name(&self) -> Result<(Option<Target>, FileName), Error> {
        let mut chosen = (self.target, self.names.first().cloned().unwrap_or_default());
        for name in &self.names {
            let Some(target) = name.target(self.target)? else {
                continue;
            };
            let is_other = |first: Target| {
                first != target
                    || target == Target::Csv && (name.ending == "tsv") != (chosen.1.ending == "tsv")
            };
            match chosen.0 {
                Some(first) if is_other(first) => {
                    let (first, other) = (&chosen.1.shown, &name.shown);
                    return Err(Error::Usage(format!(
                        "{first} and {other} are named as two formats, but all parts get one"
                    )));
                }
                Some(_) => {}
                None => chosen = (Some(target), name.clone()),
            }
        }
        Ok(chosen)
    }

    /// `is_apart` says that the solutions have an output of their own.
    pub(super) fn changes(&self, settings: &Settings, is_apart: bool) -> Result<Changes, Error> {
        let objection = match (&self.split, self.sample) {
            (Some(_), _) if is_apart => {
                Some("`Cleaning::solution_output` does not work with a split")
            }
            (Some(_), Some(_)) => Some("`Cleaning::sample` does not work with a split"),
            (_, None) if self.per.is_some() => Some("`Cleaning::per` needs `Cleaning::sample`"),
            _ => None,
        };
        if let Some(objection) = objection {
            return Err(Error::Usage(objection.into()));
        }
        let has_solution_file = settings.solution_file.is_some();
        let adds_solutions = (self.solves || has_solution_file) && !is_apart;
        Ok(Changes {
            blank: self.blank,
            minlex: self.minlex,
            disguises: self.disguises,
            disguise_seed: seed_for("disguises", self.seed),
            repairs: self.repairs,
            solves: self.solves,
            adds_solutions,
            sets_own_solutions_aside: adds_solutions
                && (has_solution_file || !settings.checks_solutions),
            adds_ratings: settings.rates,
            ..Changes::none(settings)
        })
    }
}

/// Where [`Sieve::clean`](crate::Sieve::clean) writes, and what it changes on the way.
///
/// The output is the input's table, less the dropped rows. Lines, CSV and JSON Lines keep their bytes,
/// and Parquet, Arrow and `.npy` their types. Other formats become lines if they have only puzzles and
/// notes, and otherwise CSV.
#[must_use]
pub struct Cleaning<'w> {
    /// One, unless it is a split.
    pub(super) kept: Vec<Writer<'w>>,
    pub(super) rejects: Option<Writer<'w>>,
    pub(super) report: Option<Writer<'w>>,
    pub(super) solutions: Option<Writer<'w>>,
    pub(super) options: Options,
}

impl std::fmt::Debug for Cleaning<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cleaning")
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}

impl<'w> Cleaning<'w> {
    /// Writes the valid entries to `output`.
    pub fn new(output: &'w mut (dyn Write + Send)) -> Self {
        Self::writing_to(vec![output])
    }

    /// Shares the valid entries out among several writers, by their weights.
    ///
    /// No two entries that match by [`Match::Solution`](crate::Match::Solution) end in different
    /// parts. An entry's part depends only on it, the weights and the seed, in every release. So an
    /// ambiguous puzzle that comes again with another solution may be due for another part, and is
    /// then dropped as an overlap. An empty part is an error of the run.
    ///
    /// ```
    /// use sudoku_sieve::{Cleaning, Input, Sieve};
    ///
    /// let mut train = Vec::new();
    /// let mut test = Vec::new();
    /// let split = Cleaning::split(vec![(&mut train, 8.0), (&mut test, 2.0)], 0);
    /// let summary = Sieve::new().clean([Input::path("data/puzzles.txt")], split)?;
    /// assert_eq!(summary.parts, [train.len() as u64 / 82, test.len() as u64 / 82]);
    /// # Ok::<(), sudoku_sieve::Error>(())
    /// ```
    pub fn split(parts: Vec<(&'w mut (dyn Write + Send), f64)>, seed: u64) -> Self {
        let (writers, weights) = parts.into_iter().unzip();
        let mut cleaning = Self::writing_to(writers);
        cleaning.options.split = Some((weights, seed));
        cleaning
    }

    fn writing_to(kept: Vec<Writer<'w>>) -> Self {
        Self {
            kept,
            rejects: None,
            report: None,
            solutions: None,
            options: Options::default(),
        }
    }

    /// Also writes the dropped entries, as they were found. They get the format of the kept ones,
    /// unless that holds boards alone.
    pub fn rejects(mut self, rejects: &'w mut (dyn Write + Send)) -> Self {
        self.rejects = Some(rejects);
        self
    }

    /// Also writes the CSV report of what was dropped.
    pub fn report(mut self, report: &'w mut (dyn Write + Send)) -> Self {
        self.report = Some(report);
        self
    }

    /// Also writes the solutions, in step with the puzzles.
    ///
    /// A [`Sieve::solution_file`](crate::Sieve::solution_file) is filtered in its own format; without
    /// this, such pairs are written as one table. Any other solutions are an array if the puzzles are,
    /// and otherwise lines. Every kept entry must have one.
    pub fn solution_output(mut self, solutions: &'w mut (dyn Write + Send)) -> Self {
        self.solutions = Some(solutions);
        self
    }

    /// The format to write. Inputs of different formats need this, or a [name](Self::named).
    pub fn to(mut self, target: Target) -> Self {
        self.options.target = Some(target);
        self
    }

    /// The name of the output's file, or one for each part of a split. Its ending chooses the format,
    /// as [`Target::for_extension`] says. One that would lie is an error of the run.
    ///
    /// ```
    /// use sudoku_sieve::{Cleaning, Input, Sieve};
    ///
    /// let table = format!("id,puzzle\n7,{:.<81}\n", "123");
    /// let mut kept = Vec::new();
    /// let cleaning = Cleaning::new(&mut kept).named(["kept.tsv"]);
    /// Sieve::new().clean([Input::slice("table", table.as_bytes())], cleaning)?;
    /// assert_eq!(kept, table.replace(',', "\t").as_bytes());
    /// # Ok::<(), sudoku_sieve::Error>(())
    /// ```
    pub fn named(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.options.names = paths
            .into_iter()
            .map(|path| FileName::of(path.as_ref()))
            .collect();
        self
    }

    /// As [`Self::named`], for the [`Self::rejects`].
    pub fn rejects_named(mut self, path: impl AsRef<Path>) -> Self {
        self.options.rejects_name = FileName::of(path.as_ref());
        self
    }

    /// As [`Self::named`], for the [`Self::solution_output`].
    pub fn solutions_named(mut self, path: impl AsRef<Path>) -> Self {
        self.options.solutions_name = FileName::of(path.as_ref());
        self
    }

    /// Gives [`Target::Npy`] tokens: 1 for a blank, and 2 to 10 for the digits.
    pub fn tokens(mut self, tokens: bool) -> Self {
        self.options.tokens = tokens;
        self
    }

    /// The columns of the output, which is CSV unless [`Self::to`] says otherwise.
    ///
    /// | Name | Holds |
    /// |---|---|
    /// | `puzzle`, `solution`, `clues` | The boards, and the number of clues. |
    /// | `se_rating`, `se_level`, `technique` | The rating, if the run rates. |
    /// | `minlex`, `symmetry`, `note`, `file`, `line`, `entry` | The input's own column, or else a computed one. |
    /// | any other | The inputs' own column. A name that no input has is an error. |
    /// | `NAME:int`, `NAME:float` | The same as numbers. A value that does not fit is an error. |
    /// | `*` | The inputs' own columns that are not named, and hold neither board. |
    ///
    /// ```
    /// use sudoku_sieve::{Cleaning, Input, Sieve, Target};
    ///
    /// let table = format!("id,puzzle,author\n7,{:.<81},Ann\n", "123");
    /// let mut records = Vec::new();
    /// let cleaning = Cleaning::new(&mut records).to(Target::Jsonl);
    /// let inputs = [Input::slice("table", table.as_bytes())];
    /// Sieve::new().clean(inputs, cleaning.columns(["clues", "id:int", "*"]))?;
    /// assert_eq!(records, b"{\"clues\": 3, \"id\": 7, \"author\": \"Ann\"}\n");
    /// # Ok::<(), sudoku_sieve::Error>(())
    /// ```
    pub fn columns(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.columns = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// Rewrites the blank cells.
    pub fn blank(mut self, blank: Blank) -> Self {
        self.options.blank = Some(blank);
        self
    }

    /// Writes each puzzle's [`Grid::minlex`](crate::Grid::minlex) form, and moves its solution alike.
    pub fn minlex(mut self, minlex: bool) -> Self {
        self.options.minlex = minlex;
        self
    }

    /// Puts back lost leading zeros, where the padded puzzle agrees with the entry's solution.
    pub fn repair(mut self, repair: bool) -> Self {
        self.options.repairs = repair;
        self
    }

    /// Gives every kept entry a solution. This requires [`Level::Unique`](crate::Level::Unique),
    /// unless the sieve requires [`Level::Solvable`](crate::Level::Solvable).
    pub fn solve(mut self, solve: bool) -> Self {
        self.options.solves = solve;
        self
    }

    /// Keeps this many of the valid entries, at random and in their order. Fewer get a warning. Memory
    /// grows with `size`, and not with the input. Lines between the entries are left out.
    ///
    /// ```
    /// use sudoku_sieve::{Cleaning, Input, Sieve};
    ///
    /// let mut kept = Vec::new();
    /// let cleaning = Cleaning::new(&mut kept).sample(10).augment(4).seed(7);
    /// let summary = Sieve::new().clean([Input::path("data/puzzles.txt")], cleaning)?;
    /// assert_eq!((summary.valid, summary.output_entries), (1000, Some(50)));
    /// # Ok::<(), sudoku_sieve::Error>(())
    /// ```
    pub fn sample(mut self, size: usize) -> Self {
        self.options.sample = Some(size);
        self
    }

    /// Takes the [`Self::sample`] for each value of a column that [`Self::columns`] could name.
    pub fn per(mut self, column: impl Into<String>) -> Self {
        self.options.per = Some(column.into());
        self
    }

    /// Follows each kept entry with this many random disguises: its digits are relabelled, and its
    /// lines rearranged. The solution moves with it, and other columns are repeated. In a split, they
    /// go to their original's part. Lines between the entries, such as comments, are left out.
    pub fn augment(mut self, disguises: u32) -> Self {
        self.options.disguises = disguises;
        self
    }

    /// The seed of random choices, which is 0 unless it is set. The parts of a split have their own.
    pub fn seed(mut self, seed: u64) -> Self {
        self.options.seed = seed;
        self
    }

    pub(crate) fn solves(&self) -> bool {
        self.options.solves
    }

    /// Settles the format of entries that have none of their own. Each comes with its solution.
    pub(crate) fn of_made_entries(
        mut self,
        wants_solutions: bool,
        rates: bool,
    ) -> Result<Self, Error> {
        let options = &mut self.options;
        if options.sample.is_some() || options.disguises > 0 || options.split.is_some() {
            let cause = "made puzzles cannot be sampled, augmented or split in the same run";
            return Err(Error::Usage(cause.into()));
        }
        let wants_solutions = std::mem::take(&mut options.solves) || wants_solutions;
        options.wants_solutions = Some(wants_solutions);
        let has_solution_column = wants_solutions && self.solutions.is_none();
        let is_table = has_solution_column || rates || options.columns.is_some();
        let usual = if is_table { Target::Csv } else { Target::Lines };
        let target = options.target_and_name()?.0.unwrap_or(usual);
        options.target = Some(target);
        if target.has_columns() && options.columns.is_none() {
            let mut columns = vec!["puzzle"];
            columns.extend(has_solution_column.then_some("solution"));
            columns.extend(RATING_NAMES.into_iter().filter(|_| rates));
            options.columns = Some(columns.into_iter().map(Into::into).collect());
        }
        Ok(self)
    }

    /// Takes out the cleaning of the file of solutions, if that is to be written too.
    pub(crate) fn take_solution_cleaning(&mut self) -> Option<Self> {
        let mut cleaning = Self::new(self.solutions.take()?);
        let own = &self.options;
        let target = own.target.or(own.tokens.then_some(Target::Npy));
        let target = target.filter(|target| matches!(target, Target::Lines | Target::Npy));
        let is_named = Target::for_extension(&own.solutions_name.ending).is_some();
        cleaning.options = Options {
            target: target.filter(|_| !is_named),
            names: vec![own.solutions_name.clone()],
            tokens: own.tokens,
            disguises: own.disguises,
            seed: own.seed,
            ..Options::default()
        };
        Some(cleaning)
    }
}
