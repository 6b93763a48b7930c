//! Collections that run beside a collection of puzzles: its solutions, or a table's other columns.

use std::borrow::Cow;
use std::collections::HashMap;

use super::kind::{Kind, Kinds};
use crate::format::classify::Fill;
use crate::format::json::{Leaf, Member, Members, Node};

/// An object's collections are compared until it has this many.
const MOST_COLLECTIONS: usize = 256;

/// The values that stand beside one value, in the same place of their own collections.
#[derive(Clone, Default)]
pub(super) struct Beside<'j> {
    pub(super) solution: Option<Node<'j>>,
    pub(super) columns: Vec<Leaf<'j>>,
}

/// Goes through the collections beside one, in step with it.
pub(super) struct InStep<'j> {
    solutions: Option<Lookup<'j>>,
    columns: Vec<(Cow<'j, [u8]>, Lookup<'j>)>,
}

impl<'j> InStep<'j> {
    pub(super) fn new(beside: &Beside<'j>, kinds: Kinds<'_>) -> Self {
        let columns = beside.columns.iter();
        Self {
            solutions: beside.solution.map(|node| Lookup::new(node, kinds)),
            columns: columns
                .map(|column| (column.path.clone(), Lookup::new(column.node, kinds)))
                .collect(),
        }
    }

    /// What stands beside the next member.
    pub(super) fn beside(&mut self, member: &Member<'j>) -> Beside<'j> {
        let mut beside = Beside {
            solution: self.solutions.as_mut().and_then(|all| all.next(member)),
            columns: Vec::new(),
        };
        for (path, lookup) in &mut self.columns {
            if let Some(node) = lookup.next(member) {
                let path = path.clone();
                beside.columns.push(Leaf { path, node });
            }
        }
        beside
    }
}

/// Finds the items of a list by position, and the members of an object by label.
struct Lookup<'j> {
    node: Node<'j>,
    members: Members<'j>,
    /// A board that stands in for a list of one.
    lone: Option<Node<'j>>,
    /// Made only if the labels come in another order.
    by_label: Option<HashMap<Cow<'j, [u8]>, Node<'j>>>,
}

impl<'j> Lookup<'j> {
    fn new(node: Node<'j>, kinds: Kinds<'_>) -> Self {
        let is_board = kinds.of(node) == Kind::Board;
        let mut members = node.members();
        if is_board {
            members.by_ref().for_each(drop);
        }
        Self {
            node,
            members,
            lone: is_board.then_some(node),
            by_label: None,
        }
    }

    fn next(&mut self, wanted: &Member<'j>) -> Option<Node<'j>> {
        let next = self.members.next();
        if !self.node.is_object() || wanted.key.is_none() {
            return self.lone.take().or(next.map(|member| member.node));
        }
        let label = wanted.name();
        if let Some(member) = next.filter(|member| member.name() == label) {
            return Some(member.node);
        }
        let by_label = self.by_label.get_or_insert_with(|| {
            let members = self.node.members();
            members.map(|member| (member.name(), member.node)).collect()
        });
        by_label.get(&label).copied()
    }
}

/// A member of an object that may hold boards.
struct Candidate<'j> {
    member: Member<'j>,
    contents: Option<Fill>,
    length: usize,
    is_taken: bool,
}

impl Candidate<'_> {
    /// Whether the two could be columns of one table.
    fn matches(&self, other: &Self) -> bool {
        self.length == other.length && self.member.node.is_list() == other.member.node.is_list()
    }

    /// Whether the two are objects that start with the same label, as pandas' columns do.
    fn shares_labels(&self, other: &Self) -> bool {
        let labels = [self, other].map(|own| own.member.node.members().next()?.key);
        matches!(labels, [Some(a), Some(b)] if a.text() == b.text()) && self.matches(other)
    }
}

/// Which members of an object run beside which.
#[derive(Default)]
pub(super) struct Partners<'j> {
    /// By the start of a collection of puzzles.
    beside: Vec<(usize, Beside<'j>)>,
    /// The starts of the members that hold no entries of their own.
    taken: Vec<usize>,
    /// Says that puzzles and solutions were paired by their keys, though their counts differ.
    pub(super) ambiguity: Option<String>,
}

impl<'j> Partners<'j> {
    pub(super) fn of(object: Node<'j>, kinds: Kinds<'_>) -> Self {
        let mut partners = Self::default();
        if object.members().nth(1).is_none() {
            return partners;
        }
        let mut candidates = candidates(object, kinds);
        let mut puzzles: Vec<usize> = (0..candidates.len()).collect();
        puzzles.retain(|&index| holds_puzzles(&candidates[index], kinds));
        // Puzzles under their own key have the first choice.
        puzzles.sort_by_key(|&index| !kinds.is_puzzle_key(&candidates[index].member.name()));
        for index in puzzles {
            if !candidates[index].is_taken {
                let beside = take_partners(index, &mut candidates, kinds);
                partners.ambiguity =
                    unequal_counts(&candidates[index], &beside, kinds).or(partners.ambiguity);
                partners
                    .beside
                    .push((candidates[index].member.node.at().start, beside));
            }
        }
        let taken = candidates.iter().filter(|candidate| candidate.is_taken);
        partners.taken = taken.map(|own| own.member.node.at().start).collect();
        partners
    }

    pub(super) fn beside(&self, node: Node<'j>) -> Option<&Beside<'j>> {
        let mut all = self.beside.iter();
        let (_, beside) = all.find(|(start, _)| *start == node.at().start)?;
        (beside.solution.is_some() || !beside.columns.is_empty()).then_some(beside)
    }

    pub(super) fn is_taken(&self, node: Node<'j>) -> bool {
        self.taken.contains(&node.at().start)
    }
}

fn candidates<'j>(object: Node<'j>, kinds: Kinds<'_>) -> Vec<Candidate<'j>> {
    let mut candidates = Vec::new();
    for member in object.members().take(MOST_COLLECTIONS) {
        let node = member.node;
        let is_named = kinds.is_solution_key(&member.name());
        let is_candidate = match kinds.of(node) {
            Kind::Board => is_named,
            Kind::Record => is_named || node.members().nth(1).is_none(),
            _ => node.is_list() || node.is_object(),
        };
        if is_candidate {
            candidates.push(Candidate {
                member,
                contents: kinds.contents(node, 1),
                length: node.members().count(),
                is_taken: false,
            });
        }
    }
    candidates
}

fn unequal_counts(
    puzzles: &Candidate<'_>,
    beside: &Beside<'_>,
    kinds: Kinds<'_>,
) -> Option<String> {
    let solutions = beside
        .solution
        .filter(|&node| node.is_list() && kinds.of(node) != Kind::Board)?;
    let count = solutions.members().count();
    (count != puzzles.length).then(|| {
        format!(
            "it has {} puzzles but {count} solutions, which are paired from the start; \
             --ignore-solutions checks the puzzles alone",
            puzzles.length
        )
    })
}

fn holds_puzzles(candidate: &Candidate<'_>, kinds: Kinds<'_>) -> bool {
    let name = candidate.member.name();
    let has_blanks = candidate.contents == Some(Fill::Sparse);
    !kinds.is_solution_key(&name) && (has_blanks || kinds.is_puzzle_key(&name))
}

fn take_partners<'j>(
    index: usize,
    candidates: &mut [Candidate<'j>],
    kinds: Kinds<'_>,
) -> Beside<'j> {
    let mut beside = Beside::default();
    if let Some(solutions) = solutions_of(index, candidates, kinds) {
        candidates[solutions].is_taken = true;
        beside.solution = Some(candidates[solutions].member.node);
    }
    let is_named = kinds.is_puzzle_key(&candidates[index].member.name());
    for other in (0..candidates.len()).filter(|&other| other != index) {
        let own = &candidates[index];
        let column = &candidates[other];
        let is_plain = column.contents.is_none() && column.matches(own);
        // Other boards are entries, unless they are in a table whose puzzles are named.
        if !column.is_taken && (is_plain || is_named && column.shares_labels(own)) {
            beside.columns.push(Leaf {
                path: column.member.name(),
                node: column.member.node,
            });
            candidates[other].is_taken = !is_plain;
        }
    }
    beside
}

/// The collection under a solution's key, or else the first with as many full grids.
fn solutions_of(index: usize, candidates: &[Candidate<'_>], kinds: Kinds<'_>) -> Option<usize> {
    let own = &candidates[index];
    let is_named = kinds.is_puzzle_key(&own.member.name());
    let free = (0..candidates.len()).filter(|&i| i != index && !candidates[i].is_taken);
    let by_name = free.clone().find(|&other| {
        let other = &candidates[other];
        kinds.is_solution_key(&other.member.name()) && (is_named || other.matches(own))
    });
    let mut by_content = free.filter(|_| kinds.0.solution.is_none());
    by_name.or_else(|| {
        by_content
            .find(|&i| candidates[i].contents == Some(Fill::Full) && candidates[i].matches(own))
    })
}
