//! The flags that say what to write of each entry, and in which format.

use clap::Args;
use sudoku_sieve::{Blank, Cleaning, Target};

use super::choices::{BLANKS, TARGETS, one_of};
use super::rate;

#[derive(Args)]
#[command(next_help_heading = "What to write")]
pub struct Writing {
    /// Write this format, if the output's name does not say
    #[arg(long, value_name = "FORMAT", value_parser = one_of(TARGETS))]
    to: Option<Target>,
    /// Write only these columns, such as puzzle,solution,clues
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
    blank: Option<Blank>,
    /// Write each puzzle as its least equivalent, and move its solution alike
    #[arg(long)]
    minlex: bool,
}

impl Writing {
    pub fn apply<'w>(&self, mut cleaning: Cleaning<'w>) -> Cleaning<'w> {
        if let Some(target) = self.to {
            cleaning = cleaning.to(target);
        }
        if !self.columns.is_empty() {
            cleaning = cleaning.columns(&self.columns);
        }
        if let Some(blank) = self.blank {
            cleaning = cleaning.blank(blank);
        }
        cleaning
            .tokens(self.tokens)
            .solve(self.solve)
            .minlex(self.minlex)
    }
}
