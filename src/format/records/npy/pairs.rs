//! Decides which arrays of an archive hold entries, and which hold their solutions.

use super::array::Array;
use super::detect::sample;
use crate::error::ReadError;
use crate::format::names::is_solution_name;
use crate::format::{Column, ReadFor, ReadOptions};
use crate::text::characters;

/// The boards of each array that are compared with those of the others.
const COMPARED_BOARDS: usize = 8;

/// The most names that a message lists.
const MOST_LISTED: usize = 100;

/// What full grids of the right number must show to be an array's solutions. Each is tried on all
/// the arrays before the next, so that several sets of one length find their own.
const SIGNS: [Sign; 4] = [Sign::NameAndClues, Sign::Name, Sign::Clues, Sign::None];

#[derive(Clone, Copy)]
enum Sign {
    NameAndClues,
    Name,
    Clues,
    None,
}

pub(super) struct Member {
    pub(super) name: String,
    pub(super) array: Result<Array, ReadError>,
}

/// What becomes of a member.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Entries {
        solutions: Option<usize>,
    },
    /// It holds another member's solutions, or puzzles where only solutions are wanted.
    Silent,
    /// A flag passes it over.
    Unchosen,
}

const UNPAIRED: Part = Part::Entries { solutions: None };

/// A member that holds boards.
struct Candidate {
    index: usize,
    rows: u64,
    first_boards: Vec<Vec<u8>>,
    has_solution_name: bool,
    /// Whether its name or most of its first boards say that it is of full grids.
    is_full: bool,
}

/// The part of each member, in order.
pub(super) fn assign(members: &[Member], options: &ReadOptions) -> Result<Vec<Part>, ReadError> {
    let told_puzzles = find(
        members,
        &options.puzzle,
        "--puzzle-column",
        options.read_for,
    )?;
    let told_solutions = find(
        members,
        &options.solution,
        "--solution-column",
        options.read_for,
    )?;
    if let Some(index) = told_puzzles.filter(|&index| Some(index) == told_solutions) {
        return Err(ReadError::Settings(format!(
            "{:?} cannot be both the puzzles and the solutions",
            members[index].name
        )));
    }
    let all = candidates(members, options)?;
    if options.read_for == ReadFor::Solutions {
        let told = told_puzzles.or(told_solutions);
        return Ok(only_solutions(members.len(), &all, told));
    }
    let mut parts = vec![UNPAIRED; members.len()];
    let mut puzzles = Vec::new();
    let mut grids = Vec::new();
    for candidate in &all {
        let index = Some(candidate.index);
        if index == told_puzzles {
            puzzles.push(candidate);
        } else if index == told_solutions || candidate.is_full && told_solutions.is_none() {
            grids.push(candidate);
        } else if !candidate.is_full && told_puzzles.is_none() {
            puzzles.push(candidate);
        } else {
            parts[candidate.index] = Part::Unchosen;
        }
    }
    pair(&puzzles, &grids, &mut parts);
    for left in grids {
        if parts[left.index] != UNPAIRED {
            continue;
        }
        if told_solutions.is_some() && options.read_for == ReadFor::Puzzles {
            return Err(ReadError::Settings(format!(
                "--solution-column names {:?}, but no array of puzzles has its {} boards",
                members[left.index].name, left.rows
            )));
        }
        if told_puzzles.is_some() {
            parts[left.index] = Part::Unchosen;
        }
    }
    Ok(parts)
}

fn pair(puzzles: &[&Candidate], grids: &[&Candidate], parts: &mut [Part]) {
    for sign in SIGNS {
        for puzzles in puzzles {
            if parts[puzzles.index] != UNPAIRED {
                continue;
            }
            let mut free = grids.iter().filter(|grids| parts[grids.index] == UNPAIRED);
            if let Some(found) = free.find(|grids| grids.solve(puzzles, sign)) {
                parts[found.index] = Part::Silent;
                parts[puzzles.index] = Part::Entries {
                    solutions: Some(found.index),
                };
            }
        }
    }
}

/// The array that a flag names, or else those of full grids, or else all.
fn only_solutions(members: usize, all: &[Candidate], told: Option<usize>) -> Vec<Part> {
    let has_full = all.iter().any(|candidate| candidate.is_full);
    let mut parts = vec![Part::Silent; members];
    for candidate in all {
        let is_wanted = match told {
            Some(index) => index == candidate.index,
            None => candidate.is_full || !has_full,
        };
        if is_wanted {
            parts[candidate.index] = UNPAIRED;
        }
    }
    parts
}

/// The member that a flag asks for.
fn find(
    members: &[Member],
    wanted: &Option<Column>,
    flag: &str,
    read_for: ReadFor,
) -> Result<Option<usize>, ReadError> {
    let Some(wanted) = wanted else {
        return Ok(None);
    };
    let mut names = members.iter().map(|member| member.name.as_bytes());
    let index = match wanted {
        Column::Number(number) => number.checked_sub(1),
        Column::Name(_) => names.position(|name| wanted.is_named(name)),
    };
    let array = index.and_then(|index| Some(&members.get(index)?.array));
    let fault = match array {
        Some(Ok(_)) => return Ok(index),
        _ if read_for == ReadFor::Reference => return Ok(None),
        Some(Err(error)) => format!("cannot be read: {error}"),
        None => {
            let listed = members.iter().take(MOST_LISTED);
            let known: Vec<String> = listed.map(|member| format!("{:?}", member.name)).collect();
            format!("is not there; the file has {}", known.join(", "))
        }
    };
    Err(ReadError::Settings(format!("{flag} {wanted} {fault}")))
}

fn candidates(members: &[Member], options: &ReadOptions) -> Result<Vec<Candidate>, ReadError> {
    let classifier = options.classifier();
    let mut candidates = Vec::new();
    for (index, member) in members.iter().enumerate() {
        let Ok(array) = &member.array else {
            continue;
        };
        let mut boards = sample(array)?;
        let classes = boards.iter().map(|board| classifier.classify(board));
        let is_mostly_full = 2 * classes.filter(|class| class.is_full()).count() > boards.len();
        let has_solution_name = is_solution_name(member.name.as_bytes());
        boards.truncate(COMPARED_BOARDS);
        candidates.push(Candidate {
            index,
            rows: array.rows,
            first_boards: boards,
            has_solution_name,
            is_full: is_mostly_full || has_solution_name,
        });
    }
    Ok(candidates)
}

impl Candidate {
    fn solve(&self, puzzles: &Self, sign: Sign) -> bool {
        if self.rows != puzzles.rows {
            return false;
        }
        match sign {
            Sign::NameAndClues => self.has_solution_name && self.keeps_most_clues(puzzles),
            Sign::Name => self.has_solution_name,
            Sign::Clues => self.keeps_most_clues(puzzles),
            Sign::None => true,
        }
    }

    fn keeps_most_clues(&self, puzzles: &Self) -> bool {
        let mut clues = 0;
        let mut kept = 0;
        for (grid, puzzle) in self.first_boards.iter().zip(&puzzles.first_boards) {
            for (cell, clue) in characters(grid).zip(characters(puzzle)) {
                let is_clue = !".01-".contains(clue);
                clues += usize::from(is_clue);
                kept += usize::from(is_clue && cell == clue);
            }
        }
        2 * kept > clues
    }
}
