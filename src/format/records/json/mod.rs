//! JSON documents: finds the entries wherever they are nested.
//!
//! 1. A board, or a record with one puzzle, is an entry.
//! 2. Any other list or object is a collection, whose members are searched in turn. Beside members
//!    that are entries, one that holds none is an invalid entry.
//! 3. A collection of full grids beside as many puzzles holds their solutions.
//! 4. pandas' `columns` and `split` orients are tables.

mod beside;
mod emit;
pub(crate) mod kind;

use std::borrow::Cow;
use std::collections::HashSet;

use beside::{Beside, InStep, Partners};
use emit::{Emitter, Found};
use kind::{Kind, Kinds, stem};

use super::Packer;
use crate::error::ReadError;
use crate::format::ReadOptions;
use crate::format::columns::SAMPLE_ROWS;
use crate::format::json::{self, Json, Keys, Leaf, Member, Members, Node, Survey};

pub(crate) fn read(
    text: Vec<u8>,
    options: &ReadOptions,
    packer: &mut Packer<'_>,
) -> Result<(), ReadError> {
    let json = Json::parse(text)?;
    if options.wanted.solutions_in_advance {
        let mut discard = |_, layout: &crate::format::Layout, _| !layout.has_solutions;
        let mut trial = Packer::new(SAMPLE_ROWS, &mut discard);
        search(&json, options, &mut trial)?;
        packer.layout.has_solutions = trial.layout.has_solutions;
    }
    search(&json, options, packer)
}

fn search(json: &Json, options: &ReadOptions, packer: &mut Packer<'_>) -> Result<(), ReadError> {
    let mut search = Search {
        kinds: Kinds(options),
        emitter: Emitter::new(json, options, packer),
        missing_key: None,
    };
    match json.root() {
        Some(root) => search.visit(root, &Beside::default(), Expect::Record)?,
        None => search.list(json.roots(), &Beside::default(), Expect::Nothing)?,
    }
    match search.missing_key {
        Some(error) if search.emitter.entries() == 0 => Err(error),
        _ => {
            search.emitter.finish();
            Ok(())
        }
    }
}

/// What the place of a value says about it.
#[derive(Clone, Copy, PartialEq)]
enum Expect {
    Nothing,
    /// An object with a puzzle's key is an entry here, even without a board.
    Record,
    /// It is under a puzzle's key, so all of its members are entries or hold some.
    Entries,
}

struct Search<'s, 'j, 'p> {
    kinds: Kinds<'s>,
    emitter: Emitter<'s, 'j, 'p>,
    /// Why a key that a flag names was not found in some record. It matters if no other has it.
    missing_key: Option<ReadError>,
}

impl<'j> Search<'_, 'j, '_> {
    fn visit(
        &mut self,
        node: Node<'j>,
        beside: &Beside<'j>,
        expect: Expect,
    ) -> Result<(), ReadError> {
        match self.kinds.of(node) {
            _ if self.emitter.has_stopped() => Ok(()),
            Kind::Other => Ok(()),
            Kind::Board => self.emitter.emit(Found::bare(node, beside)),
            Kind::Collection if node.is_list() => self.list(node.members(), beside, expect),
            Kind::Collection => self.map(node, beside, expect),
            Kind::EmptyRecord if expect == Expect::Nothing => self.map(node, beside, expect),
            Kind::Record | Kind::EmptyRecord => {
                let leaves = json::leaves(node);
                match self.choose([&leaves[..]]) {
                    Some(keys) => self.record(node, &leaves, &keys, beside),
                    None => Ok(()),
                }
            }
        }
    }

    fn choose<L: AsRef<[Leaf<'j>]>>(
        &mut self,
        sample: impl IntoIterator<Item = L>,
    ) -> Option<Keys> {
        let mut survey = Survey::default();
        for leaves in sample {
            survey.add(leaves.as_ref(), self.kinds.0.classifier());
        }
        match survey.choose(self.kinds.0) {
            Ok(chosen) => {
                let (keys, layout) = chosen?;
                self.emitter.describe(layout);
                Some(keys)
            }
            Err(error) => {
                self.missing_key = Some(error);
                None
            }
        }
    }

    /// A record is an entry, and so are those of any collection in it.
    fn record(
        &mut self,
        whole: Node<'j>,
        leaves: &[Leaf<'j>],
        keys: &Keys,
        beside: &Beside<'j>,
    ) -> Result<(), ReadError> {
        let (puzzle, solution) = keys.pick(leaves, self.kinds.0.classifier());
        let own = [puzzle, solution].map(|leaf| leaf.map(|leaf| leaf.node.at().start));
        let mut collections = Vec::new();
        for member in whole.members() {
            let at = member.node.at();
            let holds_own = own.iter().flatten().any(|start| at.contains(start));
            let is_container = member.node.is_list() || member.node.is_object();
            if is_container && !holds_own && self.kinds.of(member.node) == Kind::Collection {
                collections.push(member.node);
            }
        }
        self.emitter.emit(Found {
            whole,
            puzzle: puzzle.map(|leaf| leaf.node),
            solution: solution.map(|leaf| leaf.node).or(beside.solution),
            leaves,
            columns: &beside.columns,
            collections: &collections,
            telling: keys.telling,
        })?;
        for collection in collections {
            self.visit(collection, &Beside::default(), Expect::Nothing)?;
        }
        Ok(())
    }

    fn list(
        &mut self,
        items: Members<'j>,
        beside: &Beside<'j>,
        expect: Expect,
    ) -> Result<(), ReadError> {
        let keys = self.keys_of_table(items.clone());
        let holds_entries = keys.is_some()
            || expect == Expect::Entries
            || items
                .clone()
                .any(|item| matches!(self.kinds.of(item.node), Kind::Board | Kind::Record));
        let inner = if holds_entries {
            Expect::Record
        } else {
            Expect::Nothing
        };
        let mut in_step = InStep::new(beside, self.kinds);
        for item in items {
            let beside = in_step.beside(&item);
            let before = self.emitter.entries();
            let leaves = match keys.is_some() && self.kinds.board(item.node).is_container {
                true => json::leaves(item.node),
                false => Vec::new(),
            };
            let keys = keys.as_ref().filter(|_| !leaves.is_empty());
            match keys.filter(|keys| self.has_puzzle(&leaves, keys)) {
                Some(keys) => self.record(item.node, &leaves, keys, &beside)?,
                None => self.visit(item.node, &beside, inner)?,
            }
            if self.emitter.has_stopped() {
                break;
            }
            if holds_entries && self.emitter.entries() == before {
                match keys {
                    Some(keys) => self.record(item.node, &leaves, keys, &beside)?,
                    None => self.emitter.emit(Found::bare(item.node, &beside))?,
                }
            }
        }
        Ok(())
    }

    fn has_puzzle(&self, leaves: &[Leaf<'j>], keys: &Keys) -> bool {
        let (puzzle, _) = keys.pick(leaves, self.kinds.0.classifier());
        puzzle.is_some_and(|leaf| !self.is_collection_of_boards(leaf.node))
    }

    fn is_collection_of_boards(&self, node: Node<'j>) -> bool {
        self.kinds.board(node).is_container && self.kinds.contents(node, 1).is_some()
    }

    /// The keys of a list whose first items are mostly records: objects, or short lists with their
    /// puzzles in one place.
    fn keys_of_table(&mut self, items: Members<'j>) -> Option<Keys> {
        let mut records = Vec::new();
        let mut collections = 0;
        for item in items.take(SAMPLE_ROWS) {
            match self.kinds.of(item.node) {
                Kind::Record | Kind::EmptyRecord => records.push(item.node),
                Kind::Collection if self.is_tuple(item.node) => records.push(item.node),
                Kind::Collection if self.is_collection_of_boards(item.node) => collections += 1,
                _ => {}
            }
        }
        if records.len() <= collections {
            return None;
        }
        self.choose(records.into_iter().map(json::leaves))
    }

    /// Whether a list has one puzzle, at most one full grid, and something besides the puzzle.
    fn is_tuple(&self, node: Node<'j>) -> bool {
        const LONGEST: usize = 64;
        let length = node.members().take(LONGEST + 1).count();
        if !node.is_list() || !(2..=LONGEST).contains(&length) {
            return false;
        }
        let mut puzzles = 0;
        let mut full = 0;
        for item in node.members() {
            let board = self.kinds.board(item.node);
            full += usize::from(board.class.is_full());
            puzzles += usize::from(board.is_no_id() && !board.class.is_full());
        }
        puzzles == 1 && full <= 1
    }

    fn map(
        &mut self,
        object: Node<'j>,
        beside: &Beside<'j>,
        expect: Expect,
    ) -> Result<(), ReadError> {
        if let Some((names, rows)) = split_orient(object) {
            return self.split_table(&names, rows);
        }
        let mut partners = Partners::of(object, self.kinds);
        self.emitter.warn(partners.ambiguity.take());
        let peers = Peers::of(object, self.kinds);
        let is_table_column = beside.solution.is_some() || !beside.columns.is_empty();
        let mut in_step = InStep::new(beside, self.kinds);
        for member in object.members() {
            let inherited = in_step.beside(&member);
            if partners.is_taken(member.node) || self.emitter.has_stopped() {
                continue;
            }
            let beside = partners.beside(member.node).unwrap_or(&inherited);
            if let Some(puzzle) = member
                .key
                .filter(|&key| self.maps_to_solution(key, member.node))
            {
                let solution = Some(member.node);
                self.emitter.emit(Found {
                    solution,
                    ..Found::bare(puzzle, beside)
                })?;
                continue;
            }
            let is_list = member.node.is_list();
            let holds_entries = self.kinds.is_puzzle_key(&member.name())
                || is_list && (expect == Expect::Entries || self.has_remnant(member.node));
            let inner = if holds_entries {
                Expect::Entries
            } else if peers.has_records {
                Expect::Record
            } else {
                Expect::Nothing
            };
            let before = self.emitter.entries();
            if is_list && inner == Expect::Entries && self.holds_only_remnants(member.node, &peers)
            {
                self.list(member.node.members(), beside, inner)?;
            } else {
                self.visit(member.node, beside, inner)?;
            }
            let is_in_column =
                peers.has_entries() && (expect == Expect::Entries || is_table_column);
            let is_lost = is_in_column && !is_list || peers.is_lost_entry(&member, self.kinds);
            if is_lost && self.emitter.entries() == before {
                self.emitter.emit(Found::bare(member.node, beside))?;
            }
        }
        Ok(())
    }

    /// Whether a member has a puzzle for its key, and a full grid for its value.
    fn maps_to_solution(&self, key: Node<'j>, value: Node<'j>) -> bool {
        let class = self.kinds.board(key).class;
        class.is_board() && !class.is_full() && self.kinds.board(value).class.is_full()
    }

    /// Whether a list has a string that is too much of a board to be an id.
    fn has_remnant(&self, list: Node<'j>) -> bool {
        let mut strings = list.members().filter(|item| item.node.is_string());
        strings.any(|item| self.kinds.board(item.node).is_no_id())
    }

    /// Whether a list is too short or too ruined to be a board or a collection, among lists of boards.
    fn holds_only_remnants(&self, list: Node<'j>, peers: &Peers) -> bool {
        let has_words = list
            .members()
            .any(|item| item.node.is_string() || item.node.is_null());
        peers.has_collections && has_words && self.kinds.of(list) == Kind::Other
    }

    fn split_table(&mut self, names: &[Cow<'j, [u8]>], rows: Node<'j>) -> Result<(), ReadError> {
        let sample = rows.members().take(SAMPLE_ROWS);
        let Some(keys) = self.choose(sample.map(|row| named_leaves(names, row.node))) else {
            return Ok(());
        };
        for row in rows.members() {
            self.record(
                row.node,
                &named_leaves(names, row.node),
                &keys,
                &Beside::default(),
            )?;
        }
        Ok(())
    }
}

/// What the members of an object show of the entries among them.
#[derive(Default)]
struct Peers {
    /// The keys of the members that are entries, without their digits.
    stems: HashSet<Vec<u8>>,
    has_records: bool,
    has_collections: bool,
}

impl Peers {
    fn of(object: Node<'_>, kinds: Kinds<'_>) -> Self {
        let mut peers = Self::default();
        for member in object.members() {
            let kind = kinds.of(member.node);
            peers.has_records |= kind == Kind::Record;
            peers.has_collections |= kind == Kind::Collection;
            if matches!(kind, Kind::Board | Kind::Record) && peers.stems.len() < SAMPLE_ROWS {
                peers.stems.insert(stem(&member.name()));
            }
        }
        peers
    }

    fn has_entries(&self) -> bool {
        !self.stems.is_empty()
    }

    /// Whether a member without an entry is what is left of one, by its key or its value.
    fn is_lost_entry(&self, member: &Member<'_>, kinds: Kinds<'_>) -> bool {
        self.has_entries()
            && (self.stems.contains(&stem(&member.name())) || kinds.board(member.node).is_no_id())
    }
}

/// The names and the rows of `{"columns": [...], "data": [[...], ...]}`.
fn split_orient(object: Node<'_>) -> Option<(Vec<Cow<'_, [u8]>>, Node<'_>)> {
    const KEYS: usize = 3;
    // With this many columns, each row is a list of cells like any other.
    const ONE_CELL_EACH: usize = 81;
    let mut members = object.members().take(KEYS);
    let columns = members.clone().find(|m| *m.name() == *b"columns")?.node;
    let rows = members.find(|m| *m.name() == *b"data")?.node;
    let is_table = columns.is_list()
        && columns.members().count() < ONE_CELL_EACH
        && rows.is_list()
        && rows.members().next()?.node.is_list()
        && object.members().nth(KEYS).is_none();
    is_table.then(|| {
        (
            columns.members().map(|name| name.node.content()).collect(),
            rows,
        )
    })
}

fn named_leaves<'j>(names: &[Cow<'j, [u8]>], row: Node<'j>) -> Vec<Leaf<'j>> {
    let named = names.iter().zip(row.members());
    let leaves = named.map(|(name, item)| Leaf {
        path: name.clone(),
        node: item.node,
    });
    leaves.collect()
}
