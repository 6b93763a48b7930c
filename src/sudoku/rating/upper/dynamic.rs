//! Nishio and dynamic chains: the rungs in which a candidate that is OFF leaves the grid.

use super::Method;
use super::chains::wrong_assumptions;
use super::hints::Hints;
use super::nested::Following;
use super::net::{Bits, Net};
use super::reach::Assumption;
use super::sweep;
use super::trace::{Clash, Propagation, State, Trace};
use crate::sudoku::rating::scale::{Rung, Technique};

/// The size of a branch that does not reach a candidate.
const UNREACHED: u16 = u16::MAX;

#[inline(always)]
fn size_of_clash(trace: &Trace<'_>, [one, other]: Clash) -> usize {
    (one.len() + other.len() + trace.nested_size(one | other)) as usize
}

#[inline(always)]
pub(super) fn find_nishio(net: &Net, method: Method, hints: &mut Hints) {
    let mut trace = Trace::new(net);
    let start = trace.checkpoint();
    for assumptions in wrong_assumptions(net).chunks(Bits::COUNT) {
        let suspects = match method.is_plain {
            true => !Bits::NONE,
            false => sweep::contradictory(net, &net.members, true, assumptions),
        };
        for &assumption in suspects.each().map_while(|bit| assumptions.get(bit)) {
            trace.assume(assumption);
            if let Err(clash) = trace.propagate(Propagation::OneDigit) {
                let rung = Rung::from(Technique::Nishio).with_bonus(size_of_clash(&trace, clash));
                net.settle(assumption.number, rung, hints);
            }
            trace.go_back(&start);
        }
    }
}

fn rung_of_level(level: u8) -> Rung {
    let technique = if level < 2 {
        Technique::DynamicChains
    } else {
        Technique::NestedChains
    };
    Rung::from(technique).at(Rung::from(Technique::DynamicChains).tenths() + 5 * level)
}

/// Finds the contradictions, and what follows from every member of a group. `work` counts the inner
/// assumptions.
#[inline(always)]
pub(super) fn find_dynamic_chains(
    net: &Net,
    level: u8,
    method: Method,
    work: &mut u64,
    hints: &mut Hints,
) {
    let rung = rung_of_level(level);
    let count = net.candidates.len();
    let mut trace = Trace::new(net);
    let start = trace.checkpoint();
    // For each candidate assumed ON, the size of the branch to each conclusion.
    let mut sizes = vec![UNREACHED; count * count];
    for (number, branch) in sizes.chunks_exact_mut(count).enumerate() {
        trace.assume(Assumption {
            number,
            is_on: true,
        });
        let is_valid = net.candidates[number].is_true;
        let following = Following {
            trace: &mut trace,
            level,
            is_valid,
            method,
            work,
        };
        if let Err(clash) = method.kernel.run(following) {
            net.settle(number, rung.with_bonus(size_of_clash(&trace, clash)), hints);
        }
        measure_branches(&trace, branch);
        trace.go_back(&start);
    }
    for (number, size) in least_sizes(net, &sizes).into_iter().enumerate() {
        if size != UNREACHED {
            net.settle(number, rung.with_bonus(size.into()), hints);
        }
    }
}

/// Only what agrees with the solution can follow from all the members of a group.
#[inline(always)]
fn measure_branches(trace: &Trace<'_>, sizes: &mut [u16]) {
    for first in (0..sizes.len()).step_by(Bits::COUNT) {
        for number in trace.known.each().map(|bit| first + bit) {
            let Some(candidate) = trace.net.candidates.get(number) else {
                break;
            };
            let ancestors = trace.ancestors[number];
            let size = ancestors.len() + trace.nested_size(ancestors);
            let is_right = trace.states[number] == State::of(candidate.is_true);
            sizes[number] = u16::try_from(size)
                .ok()
                .filter(|_| is_right)
                .unwrap_or(UNREACHED);
        }
    }
}

/// For each conclusion, the least size of the branches to it from all the members of one group.
#[inline(always)]
fn least_sizes(net: &Net, sizes: &[u16]) -> Vec<u16> {
    let count = net.candidates.len();
    let mut least = vec![UNREACHED; count];
    let mut sums = vec![0_u16; count];
    for (group, &members) in net
        .members
        .iter()
        .enumerate()
        .filter(|&(_, &members)| members != 0)
    {
        sums.fill(0);
        for number in net.each(group, members) {
            for (sum, &size) in sums.iter_mut().zip(&sizes[number * count..][..count]) {
                *sum = sum.saturating_add(size);
            }
        }
        for (least, &sum) in least.iter_mut().zip(&sums) {
            *least = sum.min(*least);
        }
    }
    least
}
