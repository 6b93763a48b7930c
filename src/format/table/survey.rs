//! Gives a table's slots their roles, from its first rows.
//!
//! A flag settles the choice. Otherwise a known name does, unless the content says that it misleads.

use super::profile::{Holds, Profile};
use super::roles::{Evidence, Roles};
use super::row::TableRow;
use super::slots::{self, Part};
use crate::error::ReadError;
use crate::format::extra::BoardSearch;
use crate::format::names::{dotted, is_same_name};
use crate::format::numbering::SAMPLE_ROWS;
use crate::format::{Column, Layout, ReadFor, ReadOptions};
use crate::text::printable;

/// `names` may be fewer than the columns, or empty. Rows are passed until some show a board, and a
/// table that shows none has no roles.
pub(crate) fn survey<'t>(
    names: &[Vec<u8>],
    rows: impl IntoIterator<Item = impl TableRow<'t>>,
    options: &ReadOptions,
) -> Result<Option<Roles>, ReadError> {
    let search = BoardSearch::new(options);
    let mut rows = rows.into_iter().peekable();
    while rows.peek().is_some() {
        let sample: Vec<_> = rows.by_ref().take(SAMPLE_ROWS).collect();
        let width = sample
            .iter()
            .map(TableRow::width)
            .fold(names.len(), usize::max);
        let mut names = names.to_vec();
        names.resize(width, Vec::new());
        let (slots, width) = slots::find(&names, &sample, search.classifier);
        let profiles = slots
            .into_iter()
            .map(|slot| Profile::of(slot, &sample, &search));
        let survey = Survey {
            profiles: profiles.collect(),
            names,
            options,
            search,
        };
        if let Some(roles) = survey.roles(width)? {
            return Ok(Some(roles));
        }
    }
    Ok(None)
}

/// Slots are known by their index in `profiles`.
struct Survey<'s> {
    profiles: Vec<Profile>,
    names: Vec<Vec<u8>>,
    options: &'s ReadOptions,
    search: BoardSearch,
}

impl Survey<'_> {
    fn roles(self, width: usize) -> Result<Option<Roles>, ReadError> {
        let told_puzzle = self.find(&self.options.puzzle, "`Sieve::puzzle_column`")?;
        let told_solution = self.find(&self.options.solution, "`Sieve::solution_column`")?;
        if told_puzzle.is_none() && !self.profiles.iter().any(Profile::shows_board) {
            return Ok(None);
        }
        let named = told_puzzle.or_else(|| self.puzzle_by_name(told_solution));
        let Some(mut puzzle) = named.or_else(|| self.puzzle_by_content(told_solution)) else {
            return Ok(None);
        };
        let mut solution = match told_solution {
            None if self.options.seeks_answers => self.answers_to(puzzle)?,
            _ => told_solution.or_else(|| self.solution_of(puzzle)),
        };
        if solution == Some(puzzle) {
            let both = self.label(puzzle);
            return Err(ReadError::Settings(format!(
                "{both} cannot be both the puzzle and the solution"
            )));
        }
        let rivals = self.rivals(puzzle, solution);
        let mut layout = Layout::default();
        if self.options.read_for == ReadFor::Solutions {
            puzzle = told_puzzle.or(solution.take()).unwrap_or(puzzle);
            layout.describe(&format!("solutions in {}", self.label(puzzle)));
        } else {
            layout.describe(&format!("puzzles in {}", self.label(puzzle)));
            if named.is_none() {
                layout.tie = self.tie(puzzle, &rivals);
                layout.ambiguity = self.doubt(puzzle);
            }
        }
        if let Some(solution) = solution {
            layout.describe(&format!("solutions in {}", self.label(solution)));
        }
        let evidence = Evidence {
            is_named: named.is_some(),
            has_full_puzzles: self.profiles[puzzle].holds() == Holds::FullGrids,
            has_rival: !rivals.is_empty(),
        };
        let other_boards = self.other_boards(puzzle, solution);
        let slots = self
            .profiles
            .into_iter()
            .map(|profile| profile.slot)
            .collect();
        let roles = Roles::new(slots, puzzle, solution, self.names, width, self.options);
        Ok(Some(Roles {
            evidence,
            layout,
            other_boards,
            ..roles
        }))
    }

    fn label(&self, index: usize) -> String {
        const LONGEST: usize = 60;
        let slot = &self.profiles[index].slot;
        let first = match &self.names[slot.columns[0]][..] {
            [] => format!("column {}", slot.columns[0] + 1),
            name => format!("{:?}", printable(dotted(name).as_bytes(), LONGEST)),
        };
        match slot.part {
            Part::Board => first,
            Part::Row | Part::Cell => format!("{first} and {} more", slot.columns.len() - 1),
        }
    }

    /// The slot that a flag asks for: by its own name, or by that of any of its columns.
    fn find(&self, wanted: &Option<Column>, setting: &str) -> Result<Option<usize>, ReadError> {
        const MOST_LISTED: usize = 100;
        let Some(wanted) = wanted else {
            return Ok(None);
        };
        let column = match wanted {
            Column::Number(number) => number.checked_sub(1),
            Column::Name(name) => {
                let exact = self
                    .names
                    .iter()
                    .position(|known| is_same_name(name, known));
                exact.or_else(|| self.names.iter().position(|known| wanted.is_named(known)))
            }
        };
        let found = self.profiles.iter().position(|profile| match column {
            Some(column) => profile.slot.columns.contains(&column),
            None => wanted.is_named(&profile.slot.name),
        });
        // The flag was meant for the inputs, and a reference may be laid out in another way.
        if self.options.read_for == ReadFor::Reference {
            let is_name = matches!(wanted, Column::Name(_));
            return Ok(found.filter(|&index| is_name || self.profiles[index].boards() > 0));
        }
        if found.is_none() {
            let listed = 0..self.profiles.len().min(MOST_LISTED);
            let known: Vec<String> = listed.map(|index| self.label(index)).collect();
            let known = known.join(", ");
            return Err(ReadError::Settings(format!(
                "{setting} {wanted} is not there; the file has {known}"
            )));
        }
        Ok(found)
    }

    /// The first of the allowed slots that look most like puzzles.
    fn best(&self, taken: Option<usize>, is_allowed: impl Fn(&Profile) -> bool) -> Option<usize> {
        let free = (0..self.profiles.len())
            .rev()
            .filter(|&index| Some(index) != taken);
        free.filter(|&index| is_allowed(&self.profiles[index]))
            .max_by_key(|&index| {
                let profile = &self.profiles[index];
                (
                    profile.holds(),
                    profile.whole > 0,
                    profile.is_mostly_boards(),
                )
            })
    }

    /// A name misleads in `question,start`, where the question is "Solve it.", and in `grid,task`,
    /// where the grid is the solution.
    fn puzzle_by_name(&self, taken: Option<usize>) -> Option<usize> {
        let named = self.best(taken, Profile::has_puzzle_name)?;
        let has_blanks = |profile: &Profile| profile.holds() > Holds::FullGrids;
        let fits_better = |profile: &Profile| {
            has_blanks(profile)
                && profile.whole > 0
                && !profile.has_solution_name()
                && !profile.has_note_name()
        };
        (has_blanks(&self.profiles[named]) || self.best(taken, fits_better).is_none())
            .then_some(named)
    }

    fn puzzle_by_content(&self, taken: Option<usize>) -> Option<usize> {
        let with_blanks = self.best(taken, |profile| {
            profile.holds() > Holds::FullGrids && !profile.has_solution_name()
        });
        if with_blanks.is_some() {
            return with_blanks;
        }
        // `prompt,completion`: a valid solution must not stand in for a puzzle that cannot be read.
        let full = self.profiles.iter().map(|profile| profile.full).max()?;
        let prompts = self.best(taken, |profile| {
            full > 0 && 2 * profile.prompts > full && !profile.has_solution_name()
        });
        if prompts.is_some() {
            return prompts;
        }
        // `id,grid` in a collection of full grids.
        self.best(taken, |profile| profile.boards() > 0)
    }

    /// The first slot with their name and boards, or else with full grids, or else with their name.
    fn solution_of(&self, puzzle: usize) -> Option<usize> {
        let puzzles = &self.profiles[puzzle];
        // Among equals, those that fit the puzzles win.
        let best = |is_allowed: &dyn Fn(&Profile) -> bool| {
            let others = self.profiles.iter().enumerate().rev();
            let fit = |profile: &Profile| (profile.agrees_with(puzzles), profile.whole > 0);
            others
                .filter(|&(index, profile)| index != puzzle && is_allowed(profile))
                .max_by(|(_, one), (_, other)| fit(one).cmp(&fit(other)))
                .map(|(index, _)| index)
        };
        best(&|profile| profile.has_solution_name() && profile.boards() > 0)
            .or_else(|| best(&|profile| profile.may_solve(puzzles)))
            .or_else(|| best(&|profile| profile.has_solution_name() && !profile.is_counts()))
    }

    /// The one slot that can hold a model's answers. In `puzzle,prediction,solution`, names and
    /// content both point to the wrong one.
    fn answers_to(&self, puzzle: usize) -> Result<Option<usize>, ReadError> {
        let others = (0..self.profiles.len()).filter(|&index| index != puzzle);
        let is_named = |index: usize| !self.profiles[index].slot.name.is_empty();
        let has_boards = |index: usize| self.profiles[index].boards() > 0;
        let mut candidates: Vec<usize> = others
            .filter(|&index| is_named(index) || has_boards(index))
            .collect();
        if self.options.read_for == ReadFor::Solutions {
            // That file may have an id beside its answers, and need not have puzzles.
            let is_full = |&index: &usize| self.profiles[index].holds() == Holds::FullGrids;
            candidates.retain(|&index| has_boards(index));
            candidates.extend(Some(puzzle).filter(is_full));
        }
        if let [one, other, ..] = candidates[..] {
            let (one, other) = (self.label(one), self.label(other));
            return Err(ReadError::Settings(format!(
                "the answers to grade could be in {one} or in {other}; name them with `Sieve::solution_column`"
            )));
        }
        Ok(candidates.pop().filter(|&index| index != puzzle))
    }

    /// The other slots that could be the puzzles as well.
    fn rivals(&self, puzzle: usize, solution: Option<usize>) -> Vec<usize> {
        let least = self.profiles[puzzle]
            .holds()
            .clamp(Holds::FullGrids, Holds::UnclearBoards);
        let others =
            (0..self.profiles.len()).filter(|&index| index != puzzle && Some(index) != solution);
        others
            .filter(|&index| self.profiles[index].holds() >= least)
            .collect()
    }

    /// The first columns of the slots whose boards are no second spelling of those with a role.
    fn other_boards(&self, puzzle: usize, solution: Option<usize>) -> Vec<usize> {
        let chosen = std::iter::once(puzzle).chain(solution);
        let chosen: Vec<_> = chosen.map(|index| &self.profiles[index]).collect();
        let others = self.profiles.iter().enumerate();
        let others = others.filter(|&(index, profile)| {
            index != puzzle && Some(index) != solution && profile.whole > 0
        });
        let others = others.filter(|(_, profile)| !profile.respells(&chosen, &self.search));
        others.map(|(_, profile)| profile.slot.columns[0]).collect()
    }

    /// Two columns of puzzles, neither of which has their name.
    fn tie(&self, puzzle: usize, rivals: &[usize]) -> Option<String> {
        let &rival = rivals.iter().find(|&&index| {
            let rival = &self.profiles[index];
            rival.holds() == self.profiles[puzzle].holds()
                && rival.holds() > Holds::FullGrids
                && rival.whole > 0
                && 2 * rival.boards() > self.profiles[puzzle].boards()
                && !rival.has_note_name()
                && !rival.respells(&[&self.profiles[puzzle]], &self.search)
        })?;
        let (one, other) = (self.label(puzzle), self.label(rival));
        Some(format!(
            "both {one} and {other} hold puzzles; choose with `Sieve::puzzle_column`"
        ))
    }

    /// Why a choice by content alone may be wrong.
    fn doubt(&self, puzzle: usize) -> Option<String> {
        let reason = match self.profiles[puzzle].holds() {
            Holds::NoBoards => "it holds no plain grids".to_owned(),
            Holds::FullGrids if self.profiles.len() > 1 => {
                "its grids are full, and may be the solutions of lost puzzles".to_owned()
            }
            _ => return None,
        };
        let chosen = self.label(puzzle);
        Some(format!(
            "reading the puzzles in {chosen}, but {reason}; choose with `Sieve::puzzle_column`"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::super::row::Written;
    use super::*;
    use crate::sudoku::testing::{GOOD, SOLVED};

    /// Each column is a name and its one value.
    impl<'t> TableRow<'t> for &[(&str, &'t str)] {
        fn width(&self) -> usize {
            self.len()
        }

        fn value(&self, column: usize) -> Option<Written<'t>> {
            Some(Written::new(0, self[column].1.as_bytes()))
        }
    }

    fn chosen(row: &[(&str, &str)]) -> (usize, Option<usize>) {
        let names: Vec<Vec<u8>> = row.iter().map(|column| column.0.into()).collect();
        let roles = survey(&names, [row], &ReadOptions::default())
            .unwrap()
            .unwrap();
        (
            roles.puzzle.columns[0],
            roles.solution.map(|slot| slot.columns[0]),
        )
    }

    #[test]
    fn names_choose_and_yield_to_content() {
        let prompt = format!(
            "Please fill in every blank of the following board, {0}: {GOOD}",
            "x y ".repeat(9)
        );
        let nearly_full = SOLVED.replacen('5', ".", 2);
        let unrelated: String = SOLVED.chars().rev().collect();
        let mask = "01".repeat(40) + "0";
        type Case<'c> = (&'c [(&'c str, &'c str)], (usize, Option<usize>));
        let cases: &[Case<'_>] = &[
            (&[("a", GOOD), ("puzzle", GOOD)], (1, None)),
            (&[("a", GOOD), ("b", GOOD)], (0, None)),
            (&[("a", &GOOD[..70]), ("b", GOOD)], (1, None)),
            (&[("a", SOLVED), ("b", GOOD)], (1, Some(0))),
            (&[("a", SOLVED), ("b", &nearly_full)], (1, Some(0))),
            (&[("a", &nearly_full), ("b", GOOD)], (1, Some(0))),
            (&[("a", SOLVED), ("b", "4.30E+78")], (1, Some(0))),
            (&[("a", SOLVED), ("b", &GOOD[..30])], (1, Some(0))),
            (&[("a", &SOLVED[..30]), ("b", SOLVED)], (1, None)),
            (&[("a", GOOD), ("b", "4.30E+78")], (0, Some(1))),
            (
                &[("a", GOOD), ("b", "4.30E+78"), ("c", SOLVED)],
                (0, Some(2)),
            ),
            (
                &[("a", GOOD), ("b", SOLVED), ("answer", SOLVED)],
                (0, Some(2)),
            ),
            (&[("question", "Solve it."), ("b", GOOD)], (1, None)),
            (&[("question", "Solve it."), ("b", SOLVED)], (0, Some(1))),
            (
                &[("a", GOOD), ("answer", "Here."), ("c", SOLVED)],
                (0, Some(2)),
            ),
            (&[("a", GOOD), ("answer", "Here.")], (0, Some(1))),
            (&[("a", GOOD), ("answer", "")], (0, Some(1))),
            (&[("grid", SOLVED), ("task", GOOD)], (1, Some(0))),
            (&[("grid", SOLVED), ("mask", &mask)], (0, None)),
            (&[("puzzle", GOOD), ("solutions", "1")], (0, None)),
            (&[("a", SOLVED), ("b", &prompt)], (1, Some(0))),
            (
                &[("a", GOOD), ("b", &unrelated), ("c", SOLVED)],
                (0, Some(2)),
            ),
            (&[("a", GOOD), ("seed", "9.1e+18")], (0, None)),
            (&[("a", SOLVED), ("b", SOLVED)], (0, None)),
        ];
        for (columns, expected) in cases {
            assert_eq!(chosen(columns), *expected, "{columns:?}");
        }
    }
}
