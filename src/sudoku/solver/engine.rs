//! Runs a whole backtracking search in every vector lane, one board per lane.
//!
//! A round transposes the top of each lane's stack into vectors, sweeps until enough lanes need
//! attention, and transposes back. Guessing, backtracking and taking the next board then only move a
//! lane's top of stack. A lane guesses only when a sweep has changed nothing, so its search depends
//! on its own board alone, and not on its neighbours or the back end.
//!
//! Where the order of a board's solutions does not matter, a lane for which no board is left takes
//! over a branch of another lane's search. So a lone puzzle uses the whole vector too.

use super::board::Searching;
use super::stacks::Stacks;
use super::sweep::{self, SOLVED_SUM, Scratch, State};
use super::{pairs, rescue};
use crate::simd::{Bytes, Kernel, MAX_LANES, Portable, Task, offsets, ones};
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
    /// Whether a board's solutions may come in any order. Most such searches try every guess both
    /// ways, which repays a costlier choice, and lanes can share them.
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
        run::<V>(self.0, true);
    }

    /// Without vectors the costlier choice of guesses loses.
    fn scalar(self) {
        run::<Portable>(self.0, false);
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
fn propagate<V: Bytes>(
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

/// The lanes, and the searches that they are on.
struct Crew<'s> {
    searches: &'s mut dyn Searches,
    lanes: [Lane; MAX_LANES],
    busy: u32,
    /// The lanes whose search has been shared.
    sharing: u32,
}

impl Crew<'_> {
    /// The busy lanes that are on the same search as this one.
    #[inline(always)]
    fn mates(&self, lane: usize) -> u32 {
        if self.sharing >> lane & 1 == 0 {
            return 1 << lane;
        }
        let is_mate = |other: usize| self.lanes[other].ticket == self.lanes[lane].ticket;
        ones(self.sharing & self.busy)
            .fold(0, |mates, other| mates | u32::from(is_mate(other)) << other)
    }

    /// Counts a solution, and hands it over if there is a `grid`.
    #[inline(always)]
    fn solution(&mut self, lane: usize, grid: Option<Grid>) -> Searching {
        let count = self.lanes[lane].solutions + 1;
        for mate in ones(self.mates(lane)) {
            self.lanes[mate].solutions = count;
        }
        self.lanes[lane].guesses = 0;
        match grid {
            Some(grid) if !self.lanes[lane].has_denial => {
                self.searches
                    .solution(self.lanes[lane].ticket, count, &grid)
            }
            _ => Searching::Break(()),
        }
    }

    /// Frees a lane, and with `is_over` all those on its search. The last to go ends the search.
    #[inline(always)]
    fn release(&mut self, lane: usize, is_over: bool, stacks: &mut Stacks) {
        let mates = self.mates(lane);
        let freed = if is_over { mates } else { 1 << lane };
        ones(freed).for_each(|lane| stacks.below[lane].clear());
        self.busy &= !freed;
        self.sharing &= !freed;
        if freed == mates {
            self.searches
                .finish(self.lanes[lane].ticket, self.lanes[lane].solutions);
        }
    }

    /// Gives each idle lane the oldest untried branch of a busy one, which is likely the largest.
    #[inline(always)]
    fn share_out(&mut self, idle: u32, stacks: &mut Stacks, sums: &mut [u16; MAX_LANES]) {
        let givers = ones(self.busy).filter(|&lane| !stacks.below[lane].is_empty());
        let givers = givers.fold(0_u32, |givers, lane| givers | 1 << lane);
        for (lane, giver) in ones(idle).zip(ones(givers)) {
            stacks.tops[lane] = stacks.below[giver].remove(0);
            self.lanes[lane] = self.lanes[giver];
            sums[lane] = 0;
            self.busy |= 1 << lane;
            self.sharing |= 1 << lane | 1 << giver;
        }
    }
}

#[inline(always)]
fn run<V: Bytes>(searches: &mut dyn Searches, weighs_pairs: bool) {
    let mut stacks = Stacks::new();
    let mut cells: State<V> = [V::splat(0); 88];
    let mut scratch = Scratch::new();
    let mut sums = [0; MAX_LANES];
    let all = u32::MAX >> (32 - V::LANES);
    let wants_every = searches.wants_every_solution();
    let exhaustive = searches.is_exhaustive();
    let mut crew = Crew {
        searches,
        lanes: [Lane::default(); MAX_LANES],
        busy: 0,
        sharing: 0,
    };
    loop {
        for lane in ones(all & !crew.busy) {
            let Some(start) = crew.searches.start() else {
                break;
            };
            stacks.tops[lane].set::<V>(start.grid, start.denied);
            crew.lanes[lane] = Lane {
                ticket: start.ticket,
                has_denial: start.denied.is_some(),
                ..Lane::default()
            };
            sums[lane] = 0;
            crew.busy |= 1 << lane;
        }
        if crew.busy == 0 {
            return;
        }
        if exhaustive && crew.busy != all {
            crew.share_out(all & !crew.busy, &mut stacks, &mut sums);
        }
        stacks.load(&mut cells);
        let RoundEnd {
            mut dead,
            solved,
            stalled,
        } = propagate(&mut cells, &mut scratch, &mut sums, crew.busy);
        ones(dead | solved | stalled).for_each(|lane| sums[lane] = 0);
        stacks.store(&cells);

        let mut trapped = 0_u32;
        if stalled != 0 {
            let chosen = choose(
                &stacks,
                &cells,
                &mut scratch,
                stalled,
                exhaustive && weighs_pairs,
            );
            for lane in ones(stalled) {
                crew.lanes[lane].guesses += 1;
                match crew.lanes[lane].guesses <= PATIENCE {
                    true => stacks.guess(lane, usize::from(chosen[lane])),
                    false => trapped |= 1 << lane,
                }
            }
        }
        for lane in ones(solved | trapped) {
            let mut flow = Searching::Continue(());
            if crew.busy >> lane & 1 == 0 {
                continue;
            } else if trapped >> lane & 1 == 1 {
                rescue::search(&stacks.remaining(lane), &mut |board| {
                    flow = crew.solution(lane, Some(board.digits()));
                    flow
                });
                stacks.below[lane].clear();
            } else {
                let is_only = crew.lanes[lane].solutions == 0
                    && stacks.below[lane].is_empty()
                    && crew.mates(lane) == 1 << lane;
                let is_wanted = !crew.lanes[lane].has_denial && (wants_every || !is_only);
                flow = crew.solution(lane, is_wanted.then(|| stacks.tops[lane].digits()));
            }
            match flow {
                Searching::Break(()) => crew.release(lane, true, &mut stacks),
                Searching::Continue(()) => dead |= 1 << lane,
            }
        }
        for lane in ones(dead & crew.busy) {
            if !stacks.backtrack(lane) {
                crew.release(lane, false, &mut stacks);
            }
        }
    }
}
