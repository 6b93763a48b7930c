//! The flags that say what to write of each entry, and in which format.

use std::path::Path;

use anyhow::bail;
use clap::Args;
use sudoku_sieve::{Blank, Cleaning, Format, Target};

use super::choices::{BLANKS, TARGETS, one_of};
use super::output::names;
use super::rate;

#[derive(Args)]
#[command(next_help_heading = "What to write")]
pub struct Writing {
    /// Convert to this format, if the output's name does not say
    #[arg(long, value_name = "FORMAT", value_parser = one_of(TARGETS))]
    pub to: Option<Target>,
    /// Write these columns, such as puzzle,solution,clues
    ///
    /// There are puzzle, solution, clues, se_rating, se_level, technique, minlex, symmetry, note,
    /// file, line, entry, and the inputs' own. NAME:int and NAME:float give a type, and '*' stands
    /// for the inputs' other columns.
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    columns: Vec<String>,
    /// Add each puzzle's solution
    ///
    /// The puzzle must then have exactly one, unless there is --require solvable.
    #[arg(long)]
    solve: bool,
    /// Add ratings: up to 5.4, or X, or in full
    ///
    /// The columns are se_rating, se_level and technique. A puzzle must then have exactly one solution.
    #[arg(long, value_name = "full|X", require_equals = true, value_parser = rate::parse_ceiling)]
    pub rate: Option<Option<f64>>,
    /// Write an array in tokens: 1 for a blank, and 2 to 10 for the digits
    #[arg(long)]
    tokens: bool,
    /// The mark of a blank cell
    #[arg(long, value_name = "MARK", value_parser = one_of(BLANKS))]
    pub blank: Option<Blank>,
    /// Write each puzzle as its least equivalent, and move its solution alike
    #[arg(long)]
    minlex: bool,
}

/// What the flags and the outputs' names say of the format.
#[derive(Clone, Copy)]
pub struct Formats {
    /// What every input is converted to.
    pub told: Option<Target>,
    /// What the names ask for.
    pub named: Option<Target>,
    /// What they insist on.
    pub required: Option<Format>,
}

impl Writing {
    /// `paths` are those of the kept entries.
    pub fn formats(&self, paths: &[&Path], rejects: Option<&Path>) -> anyhow::Result<Formats> {
        let mut targets = paths.iter().filter_map(|path| names::target_of(path));
        let named = targets.next();
        if let (Some(first), Some(other)) = (named, targets.find(|&other| Some(other) != named)) {
            let (first, other) = (first.format(), other.format());
            bail!("one part is named as {first} and another as {other}, but all get one format");
        }
        let mut insisting = paths.iter().copied().chain(rejects);
        Ok(Formats {
            told: self.to,
            named,
            required: insisting.find_map(names::required_format),
        })
    }

    pub fn apply<'w>(&self, formats: Formats, mut cleaning: Cleaning<'w>) -> Cleaning<'w> {
        if let Some(target) = formats.told {
            cleaning = cleaning.to(target);
        }
        if let Some(target) = formats.named {
            cleaning = cleaning.ensure(target);
        }
        if let Some(format) = formats.required {
            cleaning = cleaning.only(format);
        }
        if !self.columns.is_empty() {
            cleaning = cleaning.columns(&self.columns);
        }
        if let Some(blank) = self.blank_for(formats) {
            cleaning = cleaning.blank(blank);
        }
        cleaning
            .tokens(self.tokens)
            .solve(self.solve)
            .minlex(self.minlex)
    }

    pub fn blank_for(&self, formats: Formats) -> Option<Blank> {
        let is_sdm = formats.named == Some(Target::Lines)
            && formats.told.is_none_or(|told| told == Target::Lines);
        // The apps that read `.sdm` know no other blank.
        self.blank.or(is_sdm.then_some(Blank::Zero))
    }
}
