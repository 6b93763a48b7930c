//! Runs a whole backtracking search in every vector lane, one board per lane.
//!
//! A round transposes the top of each lane's stack into vectors, sweeps until enough lanes need
//! attention, and transposes back. Guessing, backtracking and taking the next board then only move a
//! lane's top of stack. A lane guesses only when a sweep has changed nothing, so its search depends
//! on its own board alone, and not on its neighbours or the back end.

use super::board::Searching;
use super::stacks::Stacks;
use super::sweep::{self, SOLVED_SUM, Scratch, State};
use super::{pairs, rescue};
use crate::simd::{Bytes, Kernel, Lanes, MAX_LANES, Task, offsets, ones};
use crate::sudoku::grid::Grid;

/// After this many guesses without a solution, a board goes to [`rescue`]. That is far slower for each
/// guess, so the limit is well above the hundred or so that the hardest proper puzzles take on average.
const PATIENCE: u32 = 1500;

/// A supply of searches, and the taker of their results. A ticket names one search.
pub(crate) trait Searches {
    /// The next search. After `None` it is asked again while others are running.
    fn start(&mut self) -> Option<Start<'_>>;
    /// Takes solution number `count`, from 1.
    fn solution(&mut self, ticket: usize, count: u64, solution: &Grid) -> Searching;
    /// The search has ended, with `count` solutions found.
    fn finish(&mut self, ticket: usize, count: u64);
    /// If not, a search may end with a count of 1 without handing over its board's only solution.
    fn wants_every_solution(&self) -> bool {
        false
    }
    /// Whether most searches will have to try every guess both ways, which repays a costlier choice.
    /// It changes the order of a board's solutions.
    fn is_exhaustive(&self) -> bool {
        false
    }
}

pub(crate) struct Start<'g> {
    pub(crate) ticket: usize,
    pub(crate) grid: &'g Grid,
    /// A clue whose cell is to hold any other digit instead. If the grid has one solution, this
    /// search finds some exactly when that clue is needed. It ends at the first, with a count of 1,
    /// and does not hand it over.
    pub(crate) denied: Option<usize>,
}

pub(crate) fn search(kernel: Kernel, searches: &mut dyn Searches) {
    kernel.run(Engine(searches));
}

struct Engine<'a>(&'a mut dyn Searches);

impl Task for Engine<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Bytes>(self) {
        run::<V>(self.0);
    }
}

#[derive(Clone, Copy, Default)]
struct Lane {
    ticket: usize,
    solutions: u64,
    /// Guesses since the last solution.
    guesses: u32,
    has_denial: bool,
}

/// Lane masks at the end of a round. A busy lane in none of them is still making progress.
struct RoundEnd {
    dead: u32,
    solved: u32,
    stalled: u32,
}

/// Sweeps until the lanes that wait would have lost about as much as ending the round costs. `sums`
/// holds each lane's sum after its last sweep, or zero if its board has been changed since.
#[inline(always)]
fn propagate<V: Lanes>(
    cells: &mut State<V>,
    scratch: &mut Scratch<V>,
    sums: &mut [u16; MAX_LANES],
    busy: u32,
) -> RoundEnd {
    // SAFETY: the offsets are those of the array's four blocks.
    let mut before = unsafe { V::gather(sums.as_ptr().cast(), &offsets::<4>(16), 1) };
    let mut idle = 0;
    loop {
        let (sum, least) = sweep::sweep(cells, scratch);
        let dead = least.zero_lanes() & busy;
        let full = (sum ^ V::splat(SOLVED_SUM)).zero_lanes() & busy & !dead;
        let still = (sum ^ before).zero_lanes() & busy & !dead;
        idle += (dead | full | still).count_ones();
        if 4 * idle >= 3 * busy.count_ones() {
            let solved = if full == 0 {
                0
            } else {
                full & sweep::complete(cells)
            };
            *sums = sum.to_array();
            return RoundEnd {
                dead,
                solved,
                stalled: still & !solved,
            };
        }
        before = sum;
    }
}

/// The cell to guess in, for each stalled lane.
#[inline(always)]
fn choose<V: Bytes>(
    stacks: &Stacks,
    cells: &State<V>,
    scratch: &mut Scratch<V>,
    stalled: u32,
    exhaustive: bool,
) -> [u16; MAX_LANES] {
    let mut chosen = [0; MAX_LANES];
    let mut undecided = stalled;
    if exhaustive {
        for lane in ones(stalled) {
            if let Some(cell) = pairs::best_pair::<V>(&stacks.tops[lane]) {
                chosen[lane] = cell as u16;
                undecided ^= 1 << lane;
            }
        }
    }
    if undecided != 0 {
        let fewest = sweep::choose(cells, scratch).to_array();
        for lane in ones(undecided) {
            chosen[lane] = fewest[lane];
        }
    }
    chosen
}

#[inline(always)]
fn run<V: Bytes>(searches: &mut dyn Searches) {
    let mut stacks = Stacks::new();
    let mut lanes = [Lane::default(); MAX_LANES];
    let mut cells: State<V> = [V::splat(0); 88];
    let mut scratch = Scratch::new();
    let mut sums = [0; MAX_LANES];
    let all = u32::MAX >> (32 - V::LANES);
    let mut busy = 0;
    let wants_every = searches.wants_every_solution();
    let exhaustive = searches.is_exhaustive();
    loop {
        for lane in ones(all & !busy) {
            let Some(Start {
                ticket,
                grid,
                denied,
            }) = searches.start()
            else {
                break;
            };
            stacks.tops[lane].set::<V>(grid, denied);
            lanes[lane] = Lane {
                ticket,
                has_denial: denied.is_some(),
                ..Lane::default()
            };
            sums[lane] = 0;
            busy |= 1 << lane;
        }
        if busy == 0 {
            return;
        }
        stacks.load(&mut cells);
        let RoundEnd {
            mut dead,
            solved,
            stalled,
        } = propagate(&mut cells, &mut scratch, &mut sums, busy);
        ones(dead | solved | stalled).for_each(|lane| sums[lane] = 0);
        stacks.store(&cells);

        let mut ended = 0;
        if stalled != 0 {
            let chosen = choose(&stacks, &cells, &mut scratch, stalled, exhaustive);
            for lane in ones(stalled) {
                let Lane {
                    ticket,
                    solutions,
                    guesses,
                    has_denial,
                } = &mut lanes[lane];
                *guesses += 1;
                if *guesses <= PATIENCE {
                    stacks.guess(lane, usize::from(chosen[lane]));
                    continue;
                }
                rescue::search(&stacks.remaining(lane), &mut |board| {
                    *solutions += 1;
                    if *has_denial {
                        return Searching::Break(());
                    }
                    searches.solution(*ticket, *solutions, &board.digits())
                });
                ended |= 1 << lane;
            }
        }
        for lane in ones(solved) {
            let Lane {
                ticket,
                solutions,
                guesses,
                has_denial,
            } = &mut lanes[lane];
            (*solutions, *guesses) = (*solutions + 1, 0);
            let unwanted = !wants_every && *solutions == 1 && stacks.below[lane].is_empty();
            if unwanted
                || *has_denial
                || searches
                    .solution(*ticket, *solutions, &stacks.tops[lane].digits())
                    .is_break()
            {
                ended |= 1 << lane;
            } else {
                dead |= 1 << lane;
            }
        }
        for lane in ones(dead) {
            ended |= u32::from(!stacks.backtrack(lane)) << lane;
        }
        for lane in ones(ended) {
            searches.finish(lanes[lane].ticket, lanes[lane].solutions);
            stacks.below[lane].clear();
        }
        busy &= !ended;
    }
}
