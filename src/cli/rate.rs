//! The flag `--rate`, which may have a ceiling, and the bounds on ratings.

use sudoku_sieve::{Rating, Sieve, Summary};

use super::view::terminal::count;

/// `--rate` without a value is `Some(None)`.
pub type RateFlag = Option<Option<f64>>;

pub fn parse_ceiling(text: &str) -> Result<f64, String> {
    if text == "full" {
        return Ok(Rating::HIGHEST);
    }
    let ceiling = text
        .parse()
        .ok()
        .filter(|value| (1.0..=Rating::HIGHEST).contains(value));
    ceiling.ok_or_else(|| format!("give `full`, or a rating from 1.0 to {}", Rating::HIGHEST))
}

/// The library refuses a number that is off the scale.
pub fn parse_bound(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .map_err(|_| "give a number, such as 4.5; --level takes easy, medium, hard or diabolical")
}

pub fn sieve_for(flag: RateFlag) -> Sieve {
    match flag {
        Some(Some(ceiling)) => Sieve::new().rate_up_to(ceiling),
        _ => Sieve::new().rate(flag.is_some()),
    }
}

/// A line for the summary, if a bare `--rate` has left puzzles without a value.
pub fn hint(flag: RateFlag, totals: &Summary) -> Option<String> {
    let beyond = count(totals.beyond);
    (flag == Some(None) && totals.beyond > 0).then(|| {
        format!(
            "{beyond} rated beyond {}; --rate=full gives them values, and takes longer",
            Rating::QUICK_CEILING
        )
    })
}
