//! The checks that choose among valid puzzles. `generate` has them too.

use std::path::{Path, PathBuf};

use anyhow::bail;
use clap::builder::PossibleValuesParser;
use clap::{Args, value_parser};
use sudoku_sieve::{Difficulty, Match, PatternSymmetry, Rating, Shape, Sieve};

use super::choices::{DIFFICULTIES, MATCHES, SYMMETRIES, one_of};
use super::options::{BoardOptions, input};
use super::rate;

/// The cells of the largest board.
const MOST_CELLS: i64 = 625;

#[derive(Args)]
#[command(next_help_heading = "Which puzzles count")]
pub struct Selection {
    /// Only these levels: easy, medium, hard, diabolical
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        hide_possible_values = true
    )]
    #[arg(value_parser = one_of(DIFFICULTIES))]
    level: Vec<Difficulty>,
    /// Only these hardest techniques, such as x_wing
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(Rating::techniques()))]
    technique: Vec<String>,
    /// The easiest rating allowed, from 1.0 to 11.9
    #[arg(long, value_name = "X", value_parser = rate::parse_bound)]
    min_rating: Option<f64>,
    /// The hardest rating allowed
    #[arg(long, value_name = "X", value_parser = rate::parse_bound)]
    max_rating: Option<f64>,
    /// The fewest filled cells allowed
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(..=MOST_CELLS))]
    min_clues: Option<u16>,
    /// The most filled cells allowed
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(..=MOST_CELLS))]
    max_clues: Option<u16>,
    /// Only clues in this pattern
    #[arg(long, value_name = "KIND", value_parser = one_of(SYMMETRIES))]
    symmetry: Option<PatternSymmetry>,
    /// Only the first of several copies
    ///
    /// This takes about 64 bytes for each puzzle.
    #[arg(long, value_name = "MATCH", value_parser = one_of(MATCHES))]
    duplicates: Option<Match>,
    /// Only puzzles that are not in INPUT; repeatable
    #[arg(long, value_name = "INPUT")]
    pub against: Vec<PathBuf>,
    /// What counts as being there [default: solution; boards that are not 9x9 must be exact copies]
    #[arg(long, value_name = "MATCH", requires = "against", value_parser = one_of(MATCHES))]
    against_match: Option<Match>,
}

impl Selection {
    pub fn references(&self) -> impl Iterator<Item = &Path> {
        self.against.iter().map(PathBuf::as_path)
    }

    pub fn apply(&self, mut sieve: Sieve, boards: &BoardOptions) -> anyhow::Result<Sieve> {
        if let Some(shape) = boards.shape()? {
            self.refuse_more_clues_than_cells(shape)?;
        }
        let fewest_clues = self.min_clues.map_or(0, usize::from);
        let most_clues = self.max_clues.map_or(usize::MAX, usize::from);
        sieve = sieve
            .clues(fewest_clues..=most_clues)
            .levels(self.level.iter().copied())
            .techniques(&self.technique);
        if let Some(rating) = self.min_rating {
            sieve = sieve.min_rating(rating);
        }
        if let Some(rating) = self.max_rating {
            sieve = sieve.max_rating(rating);
        }
        if let Some(kind) = self.symmetry {
            sieve = sieve.symmetry(kind);
        }
        if let Some(matching) = self.duplicates {
            sieve = sieve.duplicates(matching);
        }
        if self.against.is_empty() {
            return Ok(sieve);
        }
        let usual = match boards.shape()? {
            Some(shape) if shape != Shape::NINE => Match::Exact,
            _ => Match::Solution,
        };
        let matching = self.against_match.unwrap_or(usual);
        Ok(sieve.against(self.references().map(input), matching)?)
    }

    fn refuse_more_clues_than_cells(&self, shape: Shape) -> anyhow::Result<()> {
        let cells = shape.cells();
        for clues in [self.min_clues, self.max_clues].into_iter().flatten() {
            if usize::from(clues) > cells {
                bail!("{shape} boards have {cells} cells, so they cannot have {clues} clues");
            }
        }
        Ok(())
    }
}
