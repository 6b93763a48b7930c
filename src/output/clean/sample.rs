//! Keeps a random sample of the valid entries, in one pass.
//!
//! The sample of a group is its entries with the lowest random keys. An entry that is among
//! those so far is copied out of its batch.

use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::grouping::{Grouping, Groups};
use crate::error::Error;
use crate::output::write::failed;
use crate::pipeline::batch::Batch;
use crate::pipeline::checks;
use crate::pipeline::plan::Plan;
use crate::pool::in_order;
use crate::random::{mix, seed_for};
use crate::summary::Summary;
use crate::text::printable;
use crate::warning::{Warning, WarningKind};

/// Entries that have lost their places are dropped once they outnumber the others by this many.
const SPARE_ENTRIES: usize = 1024;

pub(super) struct Sampler {
    /// Of each group.
    size: usize,
    seed: u64,
    /// For each group, the lowest keys so far.
    keys: Vec<BinaryHeap<u64>>,
    /// The position of each group in `keys`, by its value.
    groups: HashMap<Vec<u8>, usize>,
    has_column: bool,
    /// In the order of the input.
    held: Vec<Held>,
    held_entries: usize,
    chosen_entries: usize,
}

struct Held {
    batch: Batch<'static>,
    /// One for each of its entries.
    tickets: Vec<Ticket>,
}

#[derive(Clone, Copy)]
struct Ticket {
    group: usize,
    key: u64,
}

impl Sampler {
    pub(super) fn new(size: usize, seed: u64) -> Self {
        Self {
            size,
            seed: seed_for("sample", seed),
            keys: Vec::new(),
            groups: HashMap::default(),
            has_column: false,
            held: Vec::new(),
            held_entries: 0,
            chosen_entries: 0,
        }
    }

    /// Without `groups`, all entries are of one.
    pub(super) fn offer(&mut self, batch: &Batch<'_>, groups: Option<Groups>) -> Result<(), Error> {
        self.has_column |= groups.as_ref().is_some_and(|groups| groups.has_column);
        let mut indices = Vec::new();
        let mut tickets = Vec::new();
        for (index, entry) in (0..).zip(batch.entries.listed()) {
            let value = groups
                .as_ref()
                .map(|groups| groups.values.value(index as usize));
            if !entry.is_valid() {
                continue;
            }
            let ticket = Ticket {
                group: self.group_of(value),
                // No two entries have the same.
                key: mix(self.seed ^ batch.ordinal(entry)),
            };
            if self.admit(ticket) {
                indices.push(index);
                tickets.push(ticket);
            }
        }
        self.hold(batch, &indices, tickets)?;
        if self.held_entries > 2 * self.chosen_entries + SPARE_ENTRIES {
            self.drop_losers()?;
        }
        Ok(())
    }

    #[inline]
    fn group_of(&mut self, value: Option<&[u8]>) -> usize {
        let known = match value {
            Some(value) => self.groups.get(value).copied(),
            None => self.keys.len().checked_sub(1),
        };
        known.unwrap_or_else(|| {
            self.groups
                .insert(value.unwrap_or_default().to_vec(), self.keys.len());
            self.keys.push(BinaryHeap::new());
            self.keys.len() - 1
        })
    }

    #[inline]
    fn admit(&mut self, Ticket { group, key }: Ticket) -> bool {
        let keys = &mut self.keys[group];
        if keys.len() < self.size {
            keys.push(key);
            self.chosen_entries += 1;
            return true;
        }
        let displaced = keys.peek_mut().filter(|highest| key < **highest);
        displaced.map(|mut highest| *highest = key).is_some()
    }

    fn hold(
        &mut self,
        batch: &Batch<'_>,
        indices: &[u32],
        tickets: Vec<Ticket>,
    ) -> Result<(), Error> {
        if !indices.is_empty() {
            let batch = batch.excerpt(indices).map_err(failed)?;
            self.held_entries += indices.len();
            self.held.push(Held { batch, tickets });
        }
        Ok(())
    }

    fn drop_losers(&mut self) -> Result<(), Error> {
        self.held_entries = 0;
        for Held { batch, tickets } in std::mem::take(&mut self.held) {
            let is_chosen = |ticket: &Ticket| Some(&ticket.key) <= self.keys[ticket.group].peek();
            let chosen = (0..).zip(tickets).filter(|(_, ticket)| is_chosen(ticket));
            let (indices, tickets): (Vec<u32>, _) = chosen.unzip();
            self.hold(&batch, &indices, tickets)?;
        }
        Ok(())
    }

    pub(super) fn has_column(&self) -> bool {
        self.has_column
    }

    /// Tells of the groups that have too few entries.
    pub(super) fn warning(&self, grouping: Option<&Grouping>) -> Option<Warning> {
        const MOST_NAMED: usize = 5;
        const LONGEST_QUOTED: usize = 40;
        let (size, chosen) = (self.size, self.chosen_entries);
        let Some(grouping) = grouping.filter(|_| !self.groups.is_empty()) else {
            let text = format!(
                "`Cleaning::sample` asks for {size} entries, but there are only {chosen} valid ones"
            );
            return (chosen < size).then(|| Warning::new("", WarningKind::Output, &text));
        };
        let counts = self
            .groups
            .iter()
            .map(|(value, &group)| (self.keys[group].len(), value));
        let mut short: Vec<_> = counts.filter(|&(count, _)| count < size).collect();
        short.sort();
        let named = short.iter().take(MOST_NAMED);
        let named = named
            .map(|(count, value)| format!("{:?} has {count}", printable(value, LONGEST_QUOTED)));
        let mut text = format!(
            "{}: some values have fewer than the {size} valid entries of `Cleaning::sample`: {}",
            grouping.setting(),
            Vec::from_iter(named).join(", ")
        );
        if short.len() > MOST_NAMED {
            text += &format!(", and {} more", short.len() - MOST_NAMED);
        }
        (!short.is_empty()).then(|| Warning::new("", WarningKind::Output, &text))
    }

    /// The sample, in the order of the input.
    pub(super) fn into_batches(mut self) -> Result<Vec<Batch<'static>>, Error> {
        self.drop_losers()?;
        Ok(self.held.into_iter().map(|held| held.batch).collect())
    }
}

/// Rates the entries of a sample, in batches that are small enough to share out.
pub(super) fn rate(
    batches: Vec<Batch<'static>>,
    plan: &Plan,
    summary: &mut Summary,
) -> Result<Vec<Batch<'static>>, Error> {
    let size = if plan.ceiling.is_some() { 8 } else { 1024 };
    let jobs = batches.into_iter().flat_map(|batch| {
        let indices = batch.entries.indices(|_| true);
        Vec::from_iter(indices.chunks(size).map(|indices| batch.excerpt(indices)))
    });
    let mut rated = Vec::new();
    in_order(
        plan.threads,
        jobs,
        |batch| {
            let mut batch = batch.map_err(failed)?;
            checks::rate(plan, &mut batch.entries);
            Ok(batch)
        },
        |batch| {
            if let Some(entry) = batch
                .entries
                .listed()
                .iter()
                .find(|entry| !entry.is_valid())
            {
                let place = batch.place(entry);
                return Err(Error::Input(format!(
                    "{place}: its rating takes too long; give another `Cleaning::seed`"
                )));
            }
            summary.beyond += batch.entries.beyond;
            rated.push(batch);
            Ok(())
        },
    )?;
    Ok(rated)
}
