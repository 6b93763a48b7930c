//! JSON documents: finds the entries wherever they are nested.

use serde_json::value::RawValue;

use super::cells::is_grid_like;
use super::columns::{ENOUGH_ROWS, is_puzzle_name, is_solution_name};
use super::json_value::{self, Keys, Member, Survey, Value, as_utf8, mend, too_deep};
use super::parcel::LineCounter;
use super::{Hints, Packer};
use crate::error::Trouble;
use crate::text::{BOM, count_line_ends};

/// The entries of a document, as places in its text.
pub(crate) struct Document<'t> {
    text: &'t str,
    found: Vec<Found<'t>>,
    pub(crate) words: String,
    pub(crate) doubt: Option<String>,
}

#[derive(Clone, Copy)]
struct Found<'t> {
    whole: Value<'t>,
    puzzle: Option<Value<'t>>,
    solution: Option<Value<'t>>,
}

impl<'t> Found<'t> {
    fn bare(value: Value<'t>) -> Self {
        Self {
            whole: value,
            puzzle: Some(value),
            solution: None,
        }
    }
}

/// The values of a text, one after another.
pub(super) fn values(text: &str) -> impl Iterator<Item = serde_json::Result<Value<'_>>> {
    serde_json::Deserializer::from_str(text)
        .into_iter::<&RawValue>()
        .map(|raw| raw.map(|raw| Value(raw.get())))
}

/// Parses `bytes` and gives `take` the entries.
pub(crate) fn read<T>(
    bytes: &[u8],
    hints: &Hints,
    take: impl FnOnce(Document<'_>) -> Result<T, Trouble>,
) -> Result<T, Trouble> {
    let bytes = bytes.strip_prefix(BOM).unwrap_or(bytes);
    if let Some(at) = too_deep(bytes) {
        return Err(Trouble::TooDeep.at(count_line_ends(&bytes[..at]) + 1));
    }
    let (text, mended);
    text = as_utf8(bytes);
    let (text, roots): (&str, Vec<Value<'_>>) = match values(&text).collect() {
        Ok(roots) => (&text, roots),
        Err(error) => {
            mended = mend(&text).ok_or_else(|| broken(&error))?;
            (
                &mended,
                values(&mended)
                    .collect::<Result<_, _>>()
                    .map_err(|_| broken(&error))?,
            )
        }
    };
    let mut search = Search {
        hints,
        document: Document {
            text,
            found: Vec::new(),
            words: String::new(),
            doubt: None,
        },
        complaint: None,
        under_puzzle_key: false,
    };
    match roots[..] {
        [root] => search.visit(root, true),
        _ => search.list(&roots, false),
    }
    match search.complaint {
        Some(trouble) if search.document.found.is_empty() => Err(trouble),
        _ if search.document.found.is_empty() => {
            Err(Trouble::NoEntries("this JSON holds no puzzles"))
        }
        _ => take(search.document),
    }
}

fn broken(error: &serde_json::Error) -> Trouble {
    let words = error.to_string();
    let words = words.split(" at line ").next().unwrap_or_default();
    let cause = if error.is_eof() {
        "the JSON is cut short"
    } else {
        "broken JSON"
    };
    Trouble::Other(format!("{cause} at column {}: {words}", error.column())).at(error.line() as u64)
}

impl Document<'_> {
    pub(crate) fn has_solutions(&self) -> bool {
        self.found.iter().any(|found| {
            found
                .solution
                .is_some_and(|solution| !matches!(solution.0, "null" | "\"\""))
        })
    }

    pub(crate) fn pack(self, notes: bool, packer: &mut Packer<'_>) -> Result<(), Trouble> {
        let mut lines = LineCounter::new(self.text.as_bytes());
        for Found {
            whole,
            puzzle,
            solution,
        } in self.found
        {
            let inside = |value: &Value<'_>| {
                whole
                    .place(self.text)
                    .contains(&value.place(self.text).start)
            };
            let fields: Vec<_> = [puzzle, solution]
                .iter()
                .flatten()
                .filter(|v| notes && inside(v))
                .map(|v| v.place(whole.0))
                .collect();
            let note = if notes {
                json_value::note(whole.0.as_bytes(), &fields)
            } else {
                Vec::new()
            };
            lines.pack(
                whole.place(self.text),
                json_value::entry(self.text, whole, puzzle, solution),
                &note,
                packer,
            )?;
        }
        lines.finish(packer);
        Ok(())
    }
}

struct Search<'h, 't> {
    hints: &'h Hints,
    document: Document<'t>,
    /// Why a wanted key was not found in some object. It matters if no other object has it.
    complaint: Option<Trouble>,
    under_puzzle_key: bool,
}

impl<'t> Search<'_, 't> {
    /// `expected` says that entries belong here, so that even a ruined one counts.
    fn visit(&mut self, value: Value<'t>, expected: bool) {
        if value.is_object() {
            self.object(value, expected);
        } else if value.is_container() {
            self.list(
                &value
                    .members()
                    .into_iter()
                    .map(|member| member.1)
                    .collect::<Vec<_>>(),
                false,
            );
        } else if value.is_board() {
            self.document.found.push(Found::bare(value));
        }
    }

    fn choose(&mut self, survey: &Survey) -> Option<Keys> {
        let (keys, choice) = survey.choose(self.hints).unwrap_or_else(|trouble| {
            self.complaint = Some(trouble);
            None
        })?;
        self.document.words = choice.words;
        self.document.doubt = self.document.doubt.take().or(choice.doubt);
        Some(keys)
    }

    /// Items are rows of one table, bare puzzles, or collections of their own. Once one is an entry,
    /// all are.
    fn list(&mut self, items: &[Value<'t>], expected: bool) {
        let mut survey = Survey::default();
        let sample = || {
            items
                .iter()
                .filter(|item| item.is_container())
                .take(ENOUGH_ROWS as usize)
        };
        sample().for_each(|item| survey.add(&item.columns()));
        let count = |test: fn(&super::columns::Tally) -> bool| {
            survey.tallies.iter().filter(|tally| test(tally)).count()
        };
        let one_each = if sample().all(|item| item.is_object()) {
            let has_one = |item: &Value<'_>| {
                item.columns()
                    .iter()
                    .filter(|(key, v)| is_nested_puzzle(key, *v))
                    .count()
                    < 2
            };
            let is_named =
                self.hints.puzzle.is_some() || count(|tally| tally.is_named_puzzle()) > 0;
            !survey.nested
                && sample().all(has_one)
                && (is_named || !sample().any(|item| holds_more(&item.columns())))
        } else {
            count(|tally| tally.has_blanks()) == 1
                && count(|tally| tally.grids() > 0) <= 2
                && sample().all(|i| i.members().len() > 1)
        };
        let keys = if one_each && !survey.tallies.is_empty() {
            self.choose(&survey)
        } else {
            None
        };
        let has_bare = keys.is_none() && (expected || items.iter().any(|item| item.is_board()));
        for &item in items {
            let before = self.document.found.len();
            if let Some(keys) = &keys {
                let (puzzle, solution) = keys.pick(item);
                self.document.found.push(Found {
                    whole: item,
                    puzzle,
                    solution,
                });
                continue;
            }
            self.visit(item, has_bare);
            if has_bare && self.document.found.len() == before {
                self.document.found.push(Found::bare(item));
            }
        }
    }

    fn object(&mut self, object: Value<'t>, expected: bool) {
        let members = object.members();
        let is_puzzle_key = |key: &str| {
            self.hints
                .puzzle
                .as_ref()
                .map_or(is_puzzle_name(key.as_bytes()), |c| {
                    c.is_named(key.as_bytes())
                })
        };
        let is_solution_key = |key: &str| {
            self.hints
                .solution
                .as_ref()
                .map_or(is_solution_name(key.as_bytes()), |c| {
                    c.is_named(key.as_bytes())
                })
        };
        let is_collection = |value: Value<'_>| {
            value.is_container() || value.0.starts_with("[\"") && !value.is_board()
        };
        let has_board = members
            .iter()
            .any(|(key, value)| is_puzzle_key(key) && value.is_board());
        if let Some(&(_, puzzles)) = members
            .iter()
            .find(|(key, value)| !has_board && is_puzzle_key(key) && is_collection(*value))
        {
            let solutions = members
                .iter()
                .find(|(key, _)| is_solution_key(key))
                .map(|member| member.1);
            return self.collection(puzzles, solutions);
        }

        let mut survey = Survey::default();
        survey.add(&members);
        let named = members.iter().any(|(key, _)| is_puzzle_key(key));
        let boards = members.iter().filter(|(_, value)| value.is_board()).count();
        let is_pair = boards == 2
            && survey
                .tallies
                .iter()
                .filter(|tally| tally.has_blanks())
                .count()
                == 1;
        let alone = || {
            let stems: Vec<String> = members
                .iter()
                .filter(|member| member.1.is_board())
                .map(|member| stem(&member.0))
                .collect();
            members
                .iter()
                .filter(|(key, _)| stems.contains(&stem(key)))
                .count()
                == boards
        };
        let is_entry = if named {
            expected || boards > 0
        } else {
            (boards == 1 || is_pair) && alone() && !holds_more(&members)
        };
        if let Some(keys) = is_entry.then(|| self.choose(&survey)).flatten() {
            let (puzzle, solution) = keys.pick(object);
            return self.document.found.push(Found {
                whole: object,
                puzzle,
                solution,
            });
        }
        self.map(&members);
    }

    /// The list under a puzzle key, paired with the one under a solution key.
    fn collection(&mut self, puzzles: Value<'t>, solutions: Option<Value<'t>>) {
        let before = self.document.found.len();
        let items = puzzles.members();
        if puzzles.is_object() {
            let outer = std::mem::replace(&mut self.under_puzzle_key, true);
            self.object(puzzles, false);
            self.under_puzzle_key = outer;
        } else {
            self.list(&items.iter().map(|item| item.1).collect::<Vec<_>>(), true);
        }
        let found = &mut self.document.found[before..];
        let solutions = solutions.map_or_else(Vec::new, |value| {
            if value.is_board() {
                vec![("".into(), value)]
            } else {
                value.members()
            }
        });
        let by_key: std::collections::HashMap<&str, Value<'t>> = solutions
            .iter()
            .map(|(key, value)| (&**key, *value))
            .collect();
        let keyed = puzzles.is_object() && found.len() == items.len() && found.len() > 1;
        for (index, found) in found.iter_mut().enumerate() {
            let partner = if keyed {
                by_key.get(&*items[index].0).copied()
            } else {
                solutions.get(index).map(|member| member.1)
            };
            found.solution = found.solution.or(partner);
        }
    }

    /// An object whose members are entries or collections. A member without an entry is a ruined one
    /// if its key differs only in digits from that of a member that is one entry. Beside a list of
    /// entries, so are the items of a list that has part of a grid, or stands under a puzzle key.
    fn map(&mut self, members: &[Member<'t>]) {
        let outer = std::mem::take(&mut self.document.found);
        let mut stems = std::collections::HashSet::new();
        let mut groups = Vec::new();
        for (key, value) in members {
            self.visit(*value, false);
            if matches!(self.document.found[..], [only] if only.whole.0.len() == value.0.len()) {
                stems.insert(stem(key));
            }
            groups.push(std::mem::take(&mut self.document.found));
        }
        self.document.found = outer;
        let is_list = |value: Value<'_>| value.0.starts_with('[') && !value.is_board();
        let has_lists = members
            .iter()
            .zip(&groups)
            .any(|(member, group)| !group.is_empty() && is_list(member.1));
        for ((key, value), group) in members.iter().zip(groups) {
            if group.is_empty() && has_lists && is_list(*value) {
                let items: Vec<_> = value.members().into_iter().map(|member| member.1).collect();
                let is_ruin = |item: &Value<'_>| {
                    item.0.starts_with('"') && item.0.len() > 42 && is_grid_like(&item.evidence())
                };
                if items.is_empty() || self.under_puzzle_key || items.iter().any(is_ruin) {
                    self.document
                        .found
                        .extend(items.into_iter().map(Found::bare));
                    continue;
                }
            }
            if group.is_empty() && stems.contains(&stem(key)) {
                let (puzzle, solution) = Keys::default().pick(*value);
                self.document.found.push(Found {
                    whole: *value,
                    puzzle,
                    solution,
                });
            }
            self.document.found.extend(group);
        }
    }
}

/// Whether a member is a collection of boards.
fn holds_more(members: &[Member<'_>]) -> bool {
    members
        .iter()
        .any(|(_, value)| value.is_container() && holds_board(*value))
}

fn stem(key: &str) -> String {
    key.replace(|c: char| c.is_ascii_digit(), "")
}

/// Whether a column is a puzzle inside an inner object. Two of those in one row are two entries.
fn is_nested_puzzle(key: &str, value: Value<'_>) -> bool {
    key.rsplit_once(char::from(super::columns::PATH_SEPARATOR))
        .is_some_and(|(_, leaf)| is_puzzle_name(leaf.as_bytes()))
        && value.is_board()
}

/// Whether a board is nested anywhere in the value.
pub(super) fn holds_board(value: Value<'_>) -> bool {
    if value.is_container() {
        value
            .members()
            .into_iter()
            .any(|member| holds_board(member.1))
    } else {
        value.is_board()
    }
}
