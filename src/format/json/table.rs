//! Records whose keys have been given roles.

use std::collections::HashMap;

use super::record::{JsonLeaf, JsonRow, MOST_LEAVES, flatten, key_leaf, leaves};
use super::shape::Shapes;
use super::syntax::Member;
use crate::error::ReadError;
use crate::format::ReadOptions;
use crate::format::names::PATH_SEPARATOR;
use crate::format::numbering::SAMPLE_ROWS;
use crate::format::table::{Roles, Slot, survey};

#[derive(Debug)]
pub(crate) struct JsonTable {
    pub(crate) roles: Roles,
    keys: Keys,
    shapes: Shapes,
}

/// The keys of some records, in the order in which they first appear.
#[derive(Debug, Default)]
struct Keys {
    names: Vec<Vec<u8>>,
    columns: HashMap<Vec<u8>, usize>,
}

impl Keys {
    fn column_of(&self, position: usize, path: &[u8]) -> Option<usize> {
        match self.names.get(position) {
            Some(name) if name == path => Some(position),
            _ => self.columns.get(path).copied(),
        }
    }

    fn learn(&mut self, leaves: &[JsonLeaf<'_>]) {
        for (position, leaf) in leaves.iter().enumerate() {
            if self.column_of(position, &leaf.path).is_none() && self.names.len() < MOST_LEAVES {
                if !leaf.path.is_empty() {
                    self.columns.insert(leaf.path.to_vec(), self.names.len());
                }
                self.names.push(leaf.path.to_vec());
            }
        }
    }

    /// Of two equal keys the last counts, as in most JSON readers. The other one follows the known
    /// columns, as do keys that are new.
    fn row<'j>(&self, leaves: Vec<JsonLeaf<'j>>, is_positional: bool) -> JsonRow<'j> {
        let mut placed = vec![None; self.names.len()];
        for (position, leaf) in leaves.into_iter().enumerate() {
            let other = match self.column_of(position, &leaf.path) {
                Some(column) => placed[column].replace(leaf),
                None => Some(leaf),
            };
            placed.extend(other.map(Some));
        }
        while placed.pop_if(|leaf| leaf.is_none()).is_some() {}
        JsonRow {
            leaves: placed,
            is_positional,
        }
    }
}

impl JsonTable {
    /// Rows are passed until some show a board.
    pub(crate) fn survey<'j>(
        rows: impl IntoIterator<Item = Vec<JsonLeaf<'j>>>,
        options: &ReadOptions,
    ) -> Result<Option<Self>, ReadError> {
        let mut rows = rows.into_iter().peekable();
        let mut keys = Keys::default();
        while rows.peek().is_some() && keys.names.len() < MOST_LEAVES {
            let sample: Vec<_> = rows.by_ref().take(SAMPLE_ROWS).collect();
            sample.iter().for_each(|leaves| keys.learn(leaves));
            let sample = sample.into_iter().map(|leaves| keys.row(leaves, false));
            if let Some(roles) = survey(&keys.names, sample, options)? {
                return Ok(Some(Self {
                    roles,
                    keys,
                    shapes: Shapes(options.classifier()),
                }));
            }
        }
        Ok(None)
    }

    /// For a file whose first lines are no records. A later one can only have a known key.
    pub(crate) fn of_usual_key(options: &ReadOptions) -> Self {
        let names = vec![b"puzzle".to_vec()];
        Self {
            roles: Roles::new(
                vec![Slot::of_column(0, &names[0])],
                0,
                None,
                names.clone(),
                1,
                options,
            ),
            keys: Keys {
                columns: [(names[0].clone(), 0)].into(),
                names,
            },
            shapes: Shapes(options.classifier()),
        }
    }

    /// The table that the first of some members make, if they are mostly records with one puzzle.
    pub(crate) fn of_members<'j>(
        members: impl Iterator<Item = Member<'j>> + Clone,
        options: &ReadOptions,
    ) -> Result<Option<Self>, ReadError> {
        let shapes = Shapes(options.classifier());
        let first: Vec<Member<'j>> = members.clone().take(SAMPLE_ROWS).collect();
        let boards = first
            .iter()
            .filter(|member| key_leaf(**member).is_none() && shapes.is_whole_board(member.node));
        let rows: Vec<_> = first
            .iter()
            .filter_map(|&member| leaves_of(member, shapes))
            .collect();
        if rows.len() <= boards.count() {
            return Ok(None);
        }
        let later = members.skip(SAMPLE_ROWS);
        let later = later.filter_map(|member| leaves_of(member, shapes));
        let height = rows.len();
        let Some(table) = Self::survey(rows.into_iter().chain(later), options)? else {
            return Ok(None);
        };
        // `[{"name": "easy", "puzzles": […]}, …]` has collections where its puzzles would be.
        let entries = first.iter().filter_map(|&member| table.row_of(member));
        Ok((2 * entries.count() >= height && table.has_one_puzzle()).then_some(table))
    }

    /// Whether each record has one puzzle. `{"puzzle": …, "variant": …}` has, by its name, but
    /// `{"easy": …, "hard": …}` and `{"easy": {"grid": …}, "hard": {"grid": …}}` have two.
    pub(crate) fn has_one_puzzle(&self) -> bool {
        !self.roles.evidence.has_rival || self.has_puzzle_key()
    }

    /// Whether a name has chosen the puzzles, and is the record's own key.
    pub(crate) fn has_puzzle_key(&self) -> bool {
        let puzzle = &self.roles.puzzle;
        let path = &self.roles.names[puzzle.columns[0]];
        // `puzzle.r1c1` is part of the record's own `puzzle`.
        let is_own = !path.contains(&PATH_SEPARATOR)
            || path.starts_with(&[&puzzle.name[..], &[PATH_SEPARATOR]].concat());
        self.roles.evidence.is_named && is_own
    }

    pub(crate) fn row<'j>(&self, leaves: Vec<JsonLeaf<'j>>, is_positional: bool) -> JsonRow<'j> {
        self.keys.row(leaves, is_positional)
    }

    /// `None` for a member that has neither board's key, or has a collection for its puzzle.
    pub(crate) fn row_of<'j>(&self, member: Member<'j>) -> Option<JsonRow<'j>> {
        let row = self.row(leaves_of(member, self.shapes)?, member.node.is_list());
        let has_key = self
            .roles
            .used_columns()
            .any(|column| row.node(column).is_some());
        (has_key && !self.has_collection_for_puzzle(&row)).then_some(row)
    }

    pub(crate) fn has_collection_for_puzzle(&self, row: &JsonRow<'_>) -> bool {
        let puzzle = self
            .roles
            .puzzle
            .single()
            .and_then(|column| row.node(column));
        puzzle.is_some_and(|node| self.shapes.is_collection(node))
    }
}

/// The columns of a member that may be a row: an object, a list in a list, or a puzzle with a value.
fn leaves_of(member: Member<'_>, shapes: Shapes) -> Option<Vec<JsonLeaf<'_>>> {
    let node = member.node;
    if let Some(key) = key_leaf(member).filter(|key| shapes.is_board(key.node)) {
        let value = JsonLeaf::new(b"(value)".into(), node);
        return Some(flatten([key, value].into_iter()));
    }
    let is_tuple = node.is_list()
        && member.key.is_none()
        && node.members().nth(1).is_some()
        && !shapes.is_whole_board(node);
    (node.is_object() || is_tuple).then(|| leaves(node))?
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::json::Json;

    #[test]
    fn no_more_keys_are_learnt_than_a_record_may_have() {
        let json = Json::parse(b"[1]".into()).unwrap();
        let leaf = |number: usize| {
            JsonLeaf::new(number.to_string().into_bytes().into(), json.root().unwrap())
        };
        let mut keys = Keys::default();
        keys.learn(&Vec::from_iter((0..=MOST_LEAVES).map(leaf)));
        assert_eq!(keys.names.len(), MOST_LEAVES);
    }
}
