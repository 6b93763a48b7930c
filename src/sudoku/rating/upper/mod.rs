//! The rungs above the hidden quad, one puzzle at a time.
//!
//! The patterns work on sets of cells. The chains work on a [`Net`] of numbered candidates, and
//! follow many assumptions at once, with a bit of a vector for each.

mod aligned;
mod bug;
mod candidates;
mod chains;
mod dynamic;
mod families;
mod hints;
mod nested;
mod net;
mod plain_chains;
mod reach;
mod strong_links;
mod sweep;
#[cfg(test)]
mod tests;
mod trace;
mod wings;

use candidates::Candidates;
use hints::Hints;
pub(super) use hints::Removal;
use net::Net;
use reach::LinkSet;
use strong_links::Barren;
use wings::LooseSets;

use super::scale::{Rung, Technique};
use crate::simd::{Bytes, Kernel, Task};
use crate::sudoku::grid::Grid;

/// The inner assumptions that one puzzle may take.
pub(super) const WORK_LIMIT: u64 = 1_000_000_000;

/// From this rating on, chains are tried first. Every rung before them is then worth no more.
const CHAINS_FIRST_TENTHS: u8 = 70;

/// How the chains are sought. It changes speed, never results.
#[derive(Clone, Copy)]
pub(super) struct Method {
    pub(super) kernel: Kernel,
    /// Whether each assumption is followed by itself, and none is ruled out beforehand.
    pub(super) is_plain: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Search {
    StrongLinks(usize),
    Wings(usize),
    Bug,
    AlignedPairs,
    Chains,
    AlignedTriplets,
    Nishio,
    MultipleChains,
    Dynamic(u8),
}

/// In the order in which they are tried, each with the lowest value that it or any later one has.
const LADDER: [(Search, u8); 18] = [
    (Search::StrongLinks(3), 54),
    (Search::Wings(3), 55),
    (Search::Bug, 56),
    (Search::StrongLinks(4), 58),
    (Search::Wings(4), 62),
    (Search::AlignedPairs, 62),
    (Search::Wings(5), 65),
    (Search::Chains, 65),
    (Search::Wings(6), 75),
    (Search::AlignedTriplets, 75),
    (Search::Nishio, 75),
    (Search::MultipleChains, 80),
    (Search::Dynamic(0), 85),
    (Search::Dynamic(1), 90),
    (Search::Dynamic(2), 95),
    (Search::Dynamic(3), 100),
    (Search::Dynamic(4), 105),
    (Search::Dynamic(5), 110),
];

/// One puzzle's way up the ladder.
#[derive(Clone)]
pub(super) struct Climb {
    /// The rating so far.
    pub(super) hardest: Rung,
    /// The highest value that it may reach, in tenths.
    ceiling: u8,
    method: Method,
    barren: Barren,
    work: u64,
}

impl Climb {
    pub(super) fn new(ceiling: u8, method: Method) -> Self {
        Self {
            hardest: Technique::LastCell.into(),
            ceiling,
            method,
            barren: Barren::default(),
            work: 0,
        }
    }

    /// What to remove from a puzzle on which the lower rungs are stuck. `None` if that would take
    /// more than the ceiling, or more work than the limit.
    pub(super) fn step(&mut self, cells: &[u16; 81], solution: &Grid) -> Option<Vec<Removal>> {
        let hints = self.method.kernel.run(Stepping {
            climb: self,
            cells,
            solution,
        })?;
        let lowest = hints.lowest()?;
        if lowest.tenths() > self.ceiling || self.has_passed_limit() {
            return None;
        }
        if lowest.tenths() > self.hardest.tenths() {
            self.hardest = lowest;
        }
        Some(hints.into_removals())
    }

    pub(super) fn has_passed_limit(&self) -> bool {
        self.work > WORK_LIMIT
    }
}

/// Finds the hints of the first rung that has any.
struct Stepping<'s> {
    climb: &'s mut Climb,
    cells: &'s [u16; 81],
    solution: &'s Grid,
}

impl Task for Stepping<'_> {
    type Output = Option<Hints>;

    #[inline(always)]
    fn run<V: Bytes>(self) -> Option<Hints> {
        let Climb {
            hardest,
            ceiling,
            method,
            ..
        } = *self.climb;
        let mut searcher = Searcher {
            climb: self.climb,
            board: Candidates::new(self.cells, self.solution),
            sets: None,
            net: None,
        };
        let early = (hardest.tenths() >= CHAINS_FIRST_TENTHS).then_some(Search::Chains);
        let in_reach = LADDER.iter().take_while(|&&(_, lowest)| lowest <= ceiling);
        // Chains that were tried early, and would raise the rating, wait for their turn.
        let mut waiting = None;
        for (number, search) in early
            .into_iter()
            .chain(in_reach.map(|&(search, _)| search))
            .enumerate()
        {
            let hints = match waiting.take_if(|_| search == Search::Chains) {
                Some(hints) => hints,
                None => searcher.hints_of(search, method),
            };
            if number == 0 && early.is_some() && !hints.has_free_hint() {
                waiting = Some(hints);
            } else if hints.lowest().is_some() {
                return Some(hints);
            }
        }
        None
    }
}

/// A board, and the views of it that some rungs have needed.
struct Searcher<'s> {
    climb: &'s mut Climb,
    board: Candidates,
    sets: Option<LooseSets>,
    net: Option<Net>,
}

impl Searcher<'_> {
    #[inline(always)]
    fn hints_of(&mut self, search: Search, method: Method) -> Hints {
        let mut found = Hints::new(self.climb.hardest.tenths());
        let (board, hints) = (&self.board, &mut found);
        // A closure would be compiled without the kernel's instructions.
        if self.sets.is_none() && matches!(search, Search::Wings(_)) {
            self.sets = Some(LooseSets::of(board));
        }
        if self.net.is_none() && search == Search::Chains {
            self.net = Some(Net::of(board));
        }
        match (search, &self.sets, &self.net) {
            (Search::StrongLinks(length), ..) => {
                strong_links::find(board, length, &mut self.climb.barren, hints)
            }
            (Search::Wings(size), Some(sets), _) => sets.find_wings(board, size, hints),
            (Search::Bug, ..) => bug::find(board, hints),
            (Search::AlignedPairs, ..) => aligned::find_pairs(board, hints),
            (Search::AlignedTriplets, ..) => aligned::find_triplets(board, hints),
            (Search::Chains, _, Some(net)) => find_chains(net, method, hints),
            (Search::Nishio, _, Some(net)) => dynamic::find_nishio(net, method, hints),
            (Search::MultipleChains, _, Some(net)) if method.is_plain => {
                plain_chains::find_multiple_chains(net, hints)
            }
            (Search::MultipleChains, _, Some(net)) => chains::find_multiple_chains(net, hints),
            (Search::Dynamic(level), _, Some(net)) => {
                dynamic::find_dynamic_chains(net, level, method, &mut self.climb.work, hints);
            }
            _ => unreachable!("chains come before the other rungs that need their net"),
        }
        found
    }
}

/// Tries the sets of links in turn, until one has a hint that does not raise the rating.
#[inline(always)]
fn find_chains(net: &Net, method: Method, hints: &mut Hints) {
    let order = match hints.rating() >= CHAINS_FIRST_TENTHS {
        true => [LinkSet::All, LinkSet::X, LinkSet::Y],
        false => [LinkSet::X, LinkSet::Y, LinkSet::All],
    };
    for links in order {
        if !hints.wants(chains::rungs_of(links, 1).0) {
            continue;
        }
        match method.is_plain {
            true => plain_chains::find_chains(net, links, hints),
            false => chains::find_chains(net, links, hints),
        }
        // Where all links give nothing, fewer cannot.
        if hints.has_free_hint() || links == LinkSet::All && hints.lowest().is_none() {
            return;
        }
    }
}
