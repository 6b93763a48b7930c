//! Chooses the columns of the puzzles and the solutions from a table's first rows.

use std::ops::Range;

use super::boards::BoardReader;
use super::leaves::{Kind, Leaf, LeafArrays, Slot};
use super::sightings::SlotSearch;
use super::{TableFile, cell_columns};
use crate::error::ReadError;
use crate::format::columns::{self, Profile, SAMPLE_ROWS};
use crate::format::numbering::FirstBoards;
use crate::format::strays::StraySearch;
use crate::format::{Layout, ReadOptions};

/// The survey ends after this many rows, if it has seen any board.
const MOST_ROWS: usize = 10 * SAMPLE_ROWS;

pub(super) struct Survey {
    pub(super) puzzle: Slot,
    pub(super) solution: Option<Slot>,
    /// The rest of the slots that can hold a board.
    pub(super) others: Vec<Slot>,
    pub(super) is_named: bool,
    pub(super) layout: Layout,
    pub(super) sample: FirstBoards,
}

/// What has been seen so far. Each list has an item for each leaf, so that a column keeps its
/// number. A slot of cells stands at its first leaf, and its other leaves have no slot.
struct Surveyor<'a> {
    leaves: &'a [Leaf],
    options: &'a ReadOptions,
    slots: Vec<Option<Slot>>,
    profiles: Vec<Profile>,
    samples: Vec<Vec<Vec<u8>>>,
    rows: usize,
    /// Whether any value has a board in it, if only among words.
    has_boards: bool,
}

pub(super) fn survey(
    file: &dyn TableFile,
    leaves: &[Leaf],
    options: &ReadOptions,
) -> Result<Survey, ReadError> {
    let roots: Vec<usize> = (0..file.schema().fields().len()).collect();
    let mut surveyor = Surveyor::new(leaves, options);
    if leaves.is_empty() {
        return surveyor.choose();
    }
    for part in file.parts(&roots, SAMPLE_ROWS) {
        for batch in part?.batches {
            let batch = batch?;
            let arrays = LeafArrays::new(leaves, &roots, &batch)?;
            surveyor.add(&arrays, 0..batch.num_rows());
            if surveyor.has_seen_enough() {
                return surveyor.choose();
            }
        }
    }
    surveyor.choose()
}

impl<'a> Surveyor<'a> {
    fn new(leaves: &'a [Leaf], options: &'a ReadOptions) -> Self {
        let slots = (0..leaves.len()).map(|leaf| Some(Slot::of_leaf(leaves, leaf)));
        Self {
            leaves,
            options,
            slots: slots.collect(),
            profiles: leaves
                .iter()
                .map(|leaf| Profile::named(&leaf.name))
                .collect(),
            samples: vec![Vec::new(); leaves.len()],
            rows: 0,
            has_boards: false,
        }
    }

    fn add(&mut self, arrays: &LeafArrays, rows: Range<usize>) {
        if self.rows == 0 {
            self.group_cells(arrays, rows.len());
        }
        self.rows += rows.len();
        let classifier = self.options.classifier();
        let search = StraySearch::new(self.options);
        for (index, slot) in self.slots.iter().enumerate() {
            let Some(slot) = slot else { continue };
            // A date has digits enough to pass for what is left of a board.
            if slot.single().is_some() && self.leaves[index].kind == Kind::Scalar {
                continue;
            }
            let mut reader = BoardReader::new(slot, self.leaves, arrays, rows.clone());
            let sample = &mut self.samples[index];
            for row in rows.clone() {
                let cells = reader.field(row).cells;
                if self.leaves[index].kind != Kind::Nested {
                    self.profiles[index].add(classifier, &cells);
                }
                if sample.len() < SAMPLE_ROWS && classifier.classify(&cells).is_board() {
                    sample.push(cells.into_owned());
                }
            }
            if !self.has_boards
                && let Some(mut search) =
                    SlotSearch::new(search, slot, self.leaves, arrays, rows.clone())
            {
                self.has_boards = rows.clone().any(|row| !search.find(row).is_empty());
            }
        }
    }

    fn group_cells(&mut self, arrays: &LeafArrays, rows: usize) {
        for slot in cell_columns::find(self.leaves, arrays, rows, self.options.classifier()) {
            for &leaf in &slot.leaves {
                self.slots[leaf] = None;
                self.profiles[leaf] = Profile::default();
            }
            let first = slot.leaves[0];
            self.profiles[first] = Profile::named(&slot.name);
            self.slots[first] = Some(slot);
        }
    }

    /// A table is never passed over for what its first rows lack.
    fn has_seen_enough(&self) -> bool {
        let has_boards = self.has_boards || self.samples.iter().any(|sample| !sample.is_empty());
        columns::is_enough(&self.profiles) || has_boards && self.rows >= MOST_ROWS
    }

    fn choose(mut self) -> Result<Survey, ReadError> {
        if self.rows == 0 {
            return Err(ReadError::OtherData("the table has no rows".into()));
        }
        let Some(choice) = columns::choose(&self.profiles, self.options)? else {
            return Err(self.why_no_choice());
        };
        let puzzle = self.take_slot(choice.puzzle)?;
        let mut sample = FirstBoards::default();
        sample.puzzles.append(&mut self.samples[choice.puzzle]);
        let mut solution = None;
        if let Some(index) = choice.solution {
            solution = Some(self.take_slot(index)?);
            sample.solutions.append(&mut self.samples[index]);
        }
        let mut layout = choice.layout;
        if puzzle.single().is_none() {
            layout.describe("a column for each cell");
        }
        Ok(Survey {
            puzzle,
            solution,
            others: self.other_slots(),
            is_named: choice.is_named,
            layout,
            sample,
        })
    }

    /// The slots that were not taken and can hold a board. A column of text that passed for one cell
    /// may have a whole board further down, so it is searched alone as well.
    fn other_slots(&self) -> Vec<Slot> {
        let mut others = Vec::new();
        for slot in self.slots.iter().flatten() {
            if slot.single().is_none() {
                others.push(slot.clone());
            }
            for &leaf in &slot.leaves {
                if self.leaves[leaf].kind.can_hold_board() {
                    others.push(Slot::of_leaf(self.leaves, leaf));
                }
            }
        }
        others
    }

    fn why_no_choice(&self) -> ReadError {
        if self.has_boards {
            let why = "the table has boards, but only inside other values; \
                       put the puzzles in a column of their own";
            return ReadError::Stray(why.into());
        }
        ReadError::OtherData("no column of the table holds puzzles".into())
    }

    fn take_slot(&mut self, index: usize) -> Result<Slot, ReadError> {
        self.slots[index].take().ok_or_else(|| {
            let number = index + 1;
            ReadError::Settings(format!(
                "column {number} is a cell of a board, and not its first"
            ))
        })
    }
}
