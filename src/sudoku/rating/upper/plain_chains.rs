//! Cycles, chains and multiple chains, from one assumption at a time. This is the twin of `chains`.

use super::chains::{close_cycle, rungs_of, starts_multiple_chains, wrong_assumptions};
use super::hints::Hints;
use super::net::{GROUPS, Net};
use super::reach::{Assumption, LinkSet};
use crate::sudoku::rating::scale::{Rung, Technique};

/// For each candidate, the fewest strong links by which an assumption turns it OFF, and ON.
fn distances(net: &Net, links: LinkSet, start: Assumption) -> Vec<[Option<usize>; 2]> {
    let mut found = vec![[None; 2]; net.candidates.len()];
    found[start.number][usize::from(start.is_on)] = Some(0);
    let mut queue = std::collections::VecDeque::from([(start, 0)]);
    while let Some((Assumption { number, is_on }, distance)) = queue.pop_front() {
        for (index, group) in net.candidates[number]
            .groups
            .map(usize::from)
            .into_iter()
            .enumerate()
        {
            let is_cell = index == 0;
            let is_link = match is_on {
                true => links != LinkSet::X || !is_cell,
                false => {
                    net.members[group].count_ones() == 2
                        && links != if is_cell { LinkSet::X } else { LinkSet::Y }
                }
            };
            for other in net
                .each(group, net.members[group])
                .filter(|&other| is_link && other != number)
            {
                let distance = distance + usize::from(!is_on);
                let known = &mut found[other][usize::from(!is_on)];
                if known.is_none() {
                    *known = Some(distance);
                    queue.push_back((
                        Assumption {
                            number: other,
                            is_on: !is_on,
                        },
                        distance,
                    ));
                }
            }
        }
    }
    found
}

pub(super) fn find_chains(net: &Net, links: LinkSet, hints: &mut Hints) {
    for start in wrong_assumptions(net) {
        let distances = distances(net, links, start);
        if start.is_on {
            let chain = distances[start.number][0].and_then(|distance| rungs_of(links, distance).1);
            chain
                .into_iter()
                .for_each(|chain| net.settle(start.number, chain, hints));
            continue;
        }
        for (number, [_, on]) in distances.into_iter().enumerate() {
            if let Some(distance @ 2..) = on.filter(|_| number != start.number) {
                close_cycle(
                    net,
                    [start.number, number],
                    rungs_of(links, distance).0,
                    hints,
                );
            }
        }
    }
}

pub(super) fn find_multiple_chains(net: &Net, hints: &mut Hints) {
    for start in wrong_assumptions(net) {
        let distances = distances(net, LinkSet::All, start);
        for group in (0..GROUPS).filter(|&group| starts_multiple_chains(net, group)) {
            let members = net.each(group, net.members[group]);
            let sizes = members
                .map(|member| Some(2 * distances[member][0]? + 1 + usize::from(start.is_on)));
            if let Some(size) = sizes.sum() {
                net.settle(
                    start.number,
                    Rung::from(Technique::MultipleChains).with_bonus(size),
                    hints,
                );
            }
        }
    }
}
