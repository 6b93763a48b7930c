//! Packs the entries that the search finds, and keeps account of the text that they use.

use std::ops::Range;

use super::beside::Beside;
use crate::error::ReadError;
use crate::format::json::{self, Json, Leaf, Node, Telling};
use crate::format::names::dotted;
use crate::format::records::packer::{LineCounter, Packer};
use crate::format::strays::{Standing, Stray, StraySearch, Strays};
use crate::format::{Fields, Layout, ReadOptions};

/// One entry of a document.
pub(super) struct Found<'f, 'j> {
    pub(super) whole: Node<'j>,
    pub(super) puzzle: Option<Node<'j>>,
    pub(super) solution: Option<Node<'j>>,
    /// Its own columns.
    pub(super) leaves: &'f [Leaf<'j>],
    /// Its columns in the collections beside its own.
    pub(super) columns: &'f [Leaf<'j>],
    /// Its members that are searched for entries in their turn.
    pub(super) collections: &'f [Node<'j>],
    pub(super) telling: Telling,
}

impl<'f, 'j> Found<'f, 'j> {
    /// A value that stands for a puzzle by itself.
    pub(super) fn bare(node: Node<'j>, beside: &'f Beside<'j>) -> Self {
        Self {
            whole: node,
            puzzle: Some(node),
            solution: beside.solution,
            leaves: &[],
            columns: &beside.columns,
            collections: &[],
            telling: Telling::ByName,
        }
    }
}

pub(super) struct Emitter<'e, 'j, 'p> {
    text: &'j [u8],
    options: &'e ReadOptions,
    packer: &'e mut Packer<'p>,
    lines: LineCounter<'j>,
    search: StraySearch,
    /// Their positions are bytes until the end.
    strays: Strays,
    /// The text that is accounted for, where it is long enough to hold a board.
    used: Vec<Range<u32>>,
}

impl<'e, 'j, 'p> Emitter<'e, 'j, 'p> {
    pub(super) fn new(
        json: &'j Json,
        options: &'e ReadOptions,
        packer: &'e mut Packer<'p>,
    ) -> Self {
        let search = StraySearch::new(options);
        let mut strays = Strays::default();
        for (at, comment) in &json.comments {
            let stray = Stray {
                position: *at as u64,
                standing: Standing::Comment,
            };
            search.count(comment, &stray, &mut strays);
        }
        Self {
            text: json.text(),
            options,
            packer,
            lines: LineCounter::new(json.text()),
            search,
            strays,
            used: Vec::new(),
        }
    }

    pub(super) fn entries(&self) -> u64 {
        self.packer.entries()
    }

    pub(super) fn has_stopped(&self) -> bool {
        self.packer.has_stopped()
    }

    /// The first table's keys describe the file.
    pub(super) fn describe(&mut self, layout: Layout) {
        if self.entries() == 0 {
            self.packer.layout.description = layout.description;
            self.warn(layout.ambiguity);
        }
    }

    /// A file has one warning of an ambiguity, for its first.
    pub(super) fn warn(&mut self, ambiguity: Option<String>) {
        let known = &mut self.packer.layout.ambiguity;
        *known = known.take().or(ambiguity);
    }

    pub(super) fn emit(&mut self, found: Found<'_, 'j>) -> Result<(), ReadError> {
        let classifier = self.options.classifier();
        let line = self.lines.enter(found.whole.at(), self.packer)?;
        let mut fields = json::fields(found.whole, found.puzzle, found.solution, classifier);
        for at in fields.places() {
            self.mark_used(at);
        }
        if found.puzzle.is_some() {
            self.search_other_columns(&found, &mut fields);
        }
        let wanted = &self.options.wanted;
        let mut note = Vec::new();
        if wanted.notes && !found.leaves.is_empty() {
            note = json::note(found.whole, &fields.places(), classifier);
        }
        let mut values = Vec::new();
        if !wanted.columns.is_empty() {
            let leaves = [found.columns, found.leaves].concat();
            values = json::values(found.whole, &leaves, &wanted.columns);
        }
        self.packer.push(line, fields, &note, values);
        Ok(())
    }

    fn search_other_columns(&mut self, found: &Found<'_, 'j>, fields: &mut Fields<'j>) {
        let own = fields.places();
        for leaf in found.leaves.iter().chain(found.columns) {
            let at = leaf.node.at();
            let is_own = own.iter().any(|board| at.contains(&board.start));
            let mut collections = found.collections.iter();
            if at.len() < self.search.shortest()
                || is_own
                || collections.any(|inner| inner.at().contains(&at.start))
            {
                continue;
            }
            for sighting in self.search.find(&self.text[at.clone()]) {
                let sighting = sighting.moved(at.start);
                let stray = Stray {
                    position: sighting.field.at.start as u64,
                    standing: match found.telling {
                        Telling::ByName => Standing::Column(dotted(&leaf.path)),
                        Telling::ByContent => Standing::Loose,
                    },
                };
                self.search
                    .account(sighting, stray, fields, &mut self.strays);
            }
            self.mark_used(at);
        }
    }

    fn mark_used(&mut self, at: Range<usize>) {
        if at.len() >= self.search.shortest() {
            self.used.push(at.start as u32..at.end as u32);
        }
    }

    /// Searches all the text that no entry has used.
    pub(super) fn finish(mut self) {
        if self.has_stopped() {
            return;
        }
        self.used.sort_unstable_by_key(|range| range.start);
        let end = self.text.len() as u32;
        let mut at = 0;
        for used in self.used.iter().chain([&(end..end)]) {
            let unused = at as usize..used.start.max(at) as usize;
            self.search.count_loose(self.text, unused, &mut self.strays);
            at = at.max(used.end);
        }
        self.lines.finish(self.strays, self.packer);
    }
}
