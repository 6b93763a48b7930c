//! Runs a whole backtracking search in every vector lane, one board per lane.
//!
//! A round transposes the top of each lane's stack into vectors, sweeps until enough lanes need
//! attention, and transposes back. Guessing, backtracking and taking the next board then only move a
//! lane's top of stack. A lane guesses only when a sweep has changed nothing, so its search depends
//! on its own board alone, and not on its neighbours or the back end.

use super::board::{Board, Flow};
use super::rescue;
use super::sweep::{self, SOLVED_SUM, State};
use crate::simd::{Bytes, Kernel, Lanes, MAX_LANES, Portable, Task, load_columns, ones, transpose, unroll};
use crate::sudoku::grid::Grid;

/// After this many guesses without a solution, a board goes to [`rescue`]. The hardest known proper
/// puzzles stay below it.
const PATIENCE: u32 = 1500;

/// A supply of searches, and the taker of their results. A ticket names one search.
pub(crate) trait Searches {
    /// The next search. After `None` it is asked again while others are running.
    fn start(&mut self) -> Option<Start<'_>>;
    /// Takes solution number `count`, from 1.
    fn solution(&mut self, ticket: usize, count: u64, solution: &Grid) -> Flow;
    /// The search has ended, with `count` solutions taken.
    fn finish(&mut self, ticket: usize, count: u64);
}

pub(crate) struct Start<'g> {
    pub(crate) ticket: usize,
    pub(crate) grid: &'g Grid,
    /// A clue whose cell is to hold any other digit instead. If the grid has one solution, this
    /// search finds some exactly when that clue is needed.
    pub(crate) denied: Option<usize>,
}

pub(crate) fn search(kernel: Kernel, searches: &mut dyn Searches) {
    kernel.run(Engine(searches));
}

struct Engine<'a>(&'a mut dyn Searches);

impl Task for Engine<'_> {
    type Output = ();

    #[inline(always)]
    fn vector<V: Bytes>(self) {
        run::<V>(self.0);
    }

    fn portable(self) {
        run::<Portable>(self.0);
    }
}

#[derive(Clone, Copy, Default)]
struct Lane {
    ticket: usize,
    solutions: u64,
    /// Guesses since the last solution.
    guesses: u32,
}

/// Every lane's stack. Level `n` of lane `l` is board `n * MAX_LANES + l`.
struct Stacks {
    boards: Vec<Board>,
    /// The byte offset of each lane's top board, always within `boards`.
    tops: [u32; MAX_LANES],
}

const BOARD: u32 = size_of::<Board>() as u32;
const LEVEL: u32 = BOARD * MAX_LANES as u32;

impl Stacks {
    fn new() -> Self {
        Self { boards: vec![Board::OPEN; MAX_LANES], tops: std::array::from_fn(|lane| lane as u32 * BOARD) }
    }

    #[inline(always)]
    fn top(&mut self, lane: usize) -> &mut Board {
        &mut self.boards[(self.tops[lane] / BOARD) as usize]
    }

    /// Tries the cell's lowest candidate on a new level, and leaves the others on the old one.
    #[inline(always)]
    fn guess(&mut self, lane: usize, cell: usize) {
        let old = (self.tops[lane] / BOARD) as usize;
        let new = old + MAX_LANES;
        if new >= self.boards.len() {
            self.boards.resize(self.boards.len() + MAX_LANES, Board::OPEN);
        }
        self.boards[new] = self.boards[old];
        let candidates = self.boards[old].0[cell];
        let lowest = candidates & candidates.wrapping_neg();
        (self.boards[old].0[cell], self.boards[new].0[cell]) = (candidates ^ lowest, lowest);
        self.tops[lane] += LEVEL;
    }

    /// Returns to the last guess's alternatives, if there are any.
    #[inline(always)]
    fn backtrack(&mut self, lane: usize) -> bool {
        let deep = self.tops[lane] >= LEVEL;
        self.tops[lane] -= if deep { LEVEL } else { 0 };
        deep
    }

    /// The boards whose solutions are the ones that this lane has not yet reached.
    fn remaining(&self, lane: usize) -> Vec<Board> {
        self.boards[lane..=(self.tops[lane] / BOARD) as usize].iter().step_by(MAX_LANES).copied().collect()
    }

    #[inline(always)]
    fn clear(&mut self, lane: usize) {
        self.tops[lane] = lane as u32 * BOARD;
    }

    #[inline(always)]
    fn load<V: Lanes>(&self, cells: &mut State<V>) {
        for block in 0..11 {
            // SAFETY: each top is a board of eleven blocks.
            let columns =
                unsafe { load_columns::<V>(self.boards.as_ptr().cast::<u8>().add(16 * block), &self.tops) };
            cells[8 * block..][..8].copy_from_slice(&columns);
        }
    }

    #[inline(always)]
    fn store<V: Lanes>(&mut self, cells: &State<V>) {
        for (block, &columns) in cells.as_chunks::<8>().0.iter().enumerate() {
            let rows = transpose(columns);
            unroll!(i in 0..8 {
                // SAFETY: each top is a board of eleven blocks.
                unsafe {
                    rows[i].scatter(self.boards.as_mut_ptr().cast::<u8>().add(16 * block), &self.tops[i..], 8)
                };
            });
        }
    }
}

/// Lane masks at the end of a round. A busy lane in none of them is still making progress.
struct Outcome {
    dead: u32,
    solved: u32,
    stalled: u32,
}

/// Sweeps until at most a third of the busy lanes are still changing.
#[inline(always)]
fn propagate<V: Lanes>(cells: &mut State<V>, busy: u32) -> Outcome {
    let (mut before, mut solved) = (V::splat(0), 0);
    loop {
        let (sum, least) = sweep::sweep(cells);
        let dead = least.zero_lanes() & busy;
        let full = (sum ^ V::splat(SOLVED_SUM)).zero_lanes() & busy & !dead & !solved;
        if full != 0 {
            solved |= full & sweep::complete(cells);
        }
        let stalled = (sum ^ before).zero_lanes() & busy & !dead & !solved;
        if 3 * (busy & !(dead | solved | stalled)).count_ones() <= busy.count_ones() {
            return Outcome { dead, solved, stalled };
        }
        before = sum;
    }
}

#[inline(always)]
fn run<V: Lanes>(searches: &mut dyn Searches) {
    let mut stacks = Stacks::new();
    let mut lanes = [Lane::default(); MAX_LANES];
    let mut cells: State<V> = [V::splat(0); 88];
    let (all, mut busy) = (u32::MAX >> (32 - V::LANES), 0);
    loop {
        for lane in ones(all & !busy) {
            let Some(Start { ticket, grid, denied }) = searches.start() else { break };
            stacks.top(lane).set(grid, denied);
            lanes[lane] = Lane { ticket, ..Lane::default() };
            busy |= 1 << lane;
        }
        if busy == 0 {
            return;
        }
        stacks.load(&mut cells);
        let Outcome { mut dead, solved, stalled } = propagate(&mut cells, busy);
        stacks.store(&cells);

        let mut ended = 0;
        if stalled != 0 {
            let chosen = sweep::choose(&cells).to_array();
            for lane in ones(stalled) {
                let Lane { ticket, solutions, guesses } = &mut lanes[lane];
                *guesses += 1;
                if *guesses <= PATIENCE {
                    stacks.guess(lane, usize::from(chosen[lane]));
                    continue;
                }
                rescue::search(&stacks.remaining(lane), &mut |board| {
                    *solutions += 1;
                    searches.solution(*ticket, *solutions, &board.to_grid())
                });
                ended |= 1 << lane;
            }
        }
        for lane in ones(solved) {
            let Lane { ticket, solutions, guesses } = &mut lanes[lane];
            (*solutions, *guesses) = (*solutions + 1, 0);
            match searches.solution(*ticket, *solutions, &stacks.top(lane).to_grid()) {
                Flow::Continue(()) => dead |= 1 << lane,
                Flow::Break(()) => ended |= 1 << lane,
            }
        }
        for lane in ones(dead) {
            ended |= u32::from(!stacks.backtrack(lane)) << lane;
        }
        for lane in ones(ended) {
            searches.finish(lanes[lane].ticket, lanes[lane].solutions);
            stacks.clear(lane);
        }
        busy &= !ended;
    }
}
