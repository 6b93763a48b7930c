//! The fast path through the records of a list that is part of a document.

use crate::format::json::{self, Json, JsonTable, Member, Node};
use crate::format::strays::{StraySearch, Strays};
use crate::format::template::{Example, Gathered, Template};
use crate::format::{Fields, ReadOptions};

pub(super) struct RecordTemplate {
    template: Template,
    search: StraySearch,
}

impl RecordTemplate {
    /// `None` also if more than the boards is wanted of each record.
    pub(super) fn of(record: Node<'_>, table: &JsonTable, options: &ReadOptions) -> Option<Self> {
        let roles = &table.roles;
        if options.wanted.columns {
            return None;
        }
        let json = Json::parse(record.text().to_vec()).ok()?;
        let node = json.root()?;
        let row = table.row_of(Member { key: None, node })?;
        let fields = lone_entry(node.text(), table)?;
        if roles.solution.is_some() && fields.solution.is_none() {
            return None;
        }
        let parts = |role| roles.parts(&row, role);
        let example = Example::of_row(node.text(), &fields, parts, json::gaps(node))?;
        Some(Self {
            template: Template::new(&example, &|text| lone_entry(text, table))?,
            search: StraySearch::new(options),
        })
    }

    /// The cells of a record of the document `text`, and whether it has a solution.
    pub(super) fn read(&self, text: &[u8], record: Node<'_>) -> Option<([Gathered; 2], bool)> {
        let (fit, cells) = self.template.fit(text, record.at().start)?;
        let mut boards = [fit.edges[0]..fit.edges[1], fit.edges[2]..fit.edges[3]];
        boards.sort_by_key(|board| board.start);
        let is_sure =
            fit.end == record.at().end && !self.search.may_find_any(text, record.at(), boards);
        is_sure.then_some((cells, self.template.has_solutions()))
    }
}

/// `None` unless the record holds an entry and no other board.
fn lone_entry(record: &[u8], table: &JsonTable) -> Option<Fields<'static>> {
    let json = Json::parse(record.to_vec()).ok()?;
    let node = json.root()?;
    let row = table.row_of(Member { key: None, node })?;
    let mut strays = Strays::default();
    let entry = table.roles.read(&row, |_| 0, &mut strays)?;
    let is_alone = strays.count == 0 && table.collections(node, &row).is_empty();
    is_alone.then(|| entry.fields.into_owned())
}
