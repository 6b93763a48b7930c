//! Cycles, chains and multiple chains: the rungs that leave the grid unchanged.
//!
//! Each candidate is assumed to be what the solution says it is not, since nothing else can be
//! refuted. A link can be followed backwards as well as forwards, so that one search serves all three.

use super::hints::Hints;
use super::net::{Bits, GROUPS, Net};
use super::reach::{Assumption, LinkSet, Reach};
use crate::sudoku::rating::scale::{Rung, Technique};

/// Chains with other links than X or Y alone are worth this much, before their bonus.
const MIXED_TENTHS: u8 = 70;

#[inline(always)]
pub(super) fn wrong_assumptions(net: &Net) -> Vec<Assumption> {
    let candidates = net.candidates.iter().enumerate();
    let wrong = candidates.map(|(number, candidate)| Assumption {
        number,
        is_on: !candidate.is_true,
    });
    wrong.collect()
}

/// The rungs of a cycle and of a chain that have this many strong links. Y has no chains.
#[inline(always)]
pub(super) fn rungs_of(links: LinkSet, strong_links: usize) -> (Rung, Option<Rung>) {
    let rung = |technique: Technique, size| match links {
        LinkSet::All => Rung::from(technique).at(MIXED_TENTHS).with_bonus(size),
        _ => Rung::from(technique).with_bonus(size),
    };
    let chain = rung(Technique::ForcingChain, 2 * strong_links + 2);
    (
        rung(Technique::Cycle, 2 * strong_links),
        (links != LinkSet::Y).then_some(chain),
    )
}

#[inline(always)]
pub(super) fn find_chains(net: &Net, links: LinkSet, hints: &mut Hints) {
    for assumptions in wrong_assumptions(net).chunks(Bits::COUNT) {
        let mut reach = Reach::new(net, &net.members, links, assumptions);
        // For each false candidate, the assumptions that a true one of its digit that it sees is OFF.
        let mut partners = vec![Bits::NONE; net.candidates.len()];
        for (bit, own) in assumptions.iter().enumerate().filter(|(_, own)| !own.is_on) {
            for group in net.candidates[own.number].groups[1..]
                .iter()
                .map(|&group| usize::from(group))
            {
                for other in net
                    .each(group, net.members[group])
                    .filter(|&other| other != own.number)
                {
                    partners[other] |= Bits::of(bit);
                }
            }
        }
        let mut refuted = Bits::NONE;
        for strong_links in 1.. {
            let (cycle, chain) = rungs_of(links, strong_links);
            if !hints.wants(cycle) || !reach.advance() {
                break;
            }
            for (number, partners) in partners.iter_mut().enumerate() {
                let closing = *partners & reach.on[number];
                *partners = *partners & !closing;
                if !closing.is_empty() && strong_links > 1 {
                    for bit in closing.each() {
                        close_cycle(net, [assumptions[bit].number, number], cycle, hints);
                    }
                }
            }
            for (bit, own) in assumptions.iter().enumerate() {
                if let Some(chain) = chain
                    && own.is_on & reach.off[own.number].has(bit) & !refuted.has(bit)
                {
                    refuted |= Bits::of(bit);
                    net.settle(own.number, chain, hints);
                }
            }
        }
    }
}

/// One of two candidates that see each other is true, so their digit is nowhere else in their units.
#[inline(always)]
pub(super) fn close_cycle(net: &Net, ends: [usize; 2], rung: Rung, hints: &mut Hints) {
    let [one, other] = ends.map(|end| &net.candidates[end]);
    hints.start_hint();
    for index in (1..4).filter(|&index| one.groups[index] == other.groups[index]) {
        let group = usize::from(one.groups[index]);
        for doomed in net.each(
            group,
            net.members[group] & !one.bits[index] & !other.bits[index],
        ) {
            hints.remove(rung, net.candidates[doomed].cell(), one.digit());
        }
    }
}

/// Whether multiple chains start from a group. The reference misses those of a unit whose first
/// place is a cell of two candidates.
#[inline(always)]
pub(super) fn starts_multiple_chains(net: &Net, group: usize) -> bool {
    let members = net.members[group];
    members.count_ones() > 2 && {
        let first = net.candidates[net.first(group, members)].cell();
        net.members[first].count_ones() > 2
    }
}

/// Every member of a group leads to one conclusion, if its opposite turns them all OFF.
#[inline(always)]
pub(super) fn find_multiple_chains(net: &Net, hints: &mut Hints) {
    for assumptions in wrong_assumptions(net).chunks(Bits::COUNT) {
        let mut reach = Reach::new(net, &net.members, LinkSet::All, assumptions);
        let mut rounds = vec![reach.off.clone()];
        while reach.advance() {
            rounds.push(reach.off.clone());
        }
        for group in (0..GROUPS).filter(|&group| starts_multiple_chains(net, group)) {
            for bit in reach.emptying(group, net.members[group]).each() {
                let Assumption { number, is_on } = assumptions[bit];
                let mut size = 0;
                for member in net.each(group, net.members[group]) {
                    let strong_links = rounds
                        .iter()
                        .take_while(|off| !off[member].has(bit))
                        .count();
                    size += 2 * strong_links + 1 + usize::from(is_on);
                }
                net.settle(
                    number,
                    Rung::from(Technique::MultipleChains).with_bonus(size),
                    hints,
                );
            }
        }
    }
}
