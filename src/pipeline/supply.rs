//! Where a run's entries come from.

use std::cell::Cell;
use std::sync::Arc;

use super::batch::{Batch, Source};
use super::file::FileInfo;
use super::job::{Event, Job, Queue};
use super::plan::Plan;
use super::read::Producer;
use crate::format::numbering::FirstBoards;
use crate::format::records::Section;
use crate::format::{Format, Layout};
use crate::input::{Input, Name, Visitor, Walk};

type Sections<'s, 'a> = &'s mut dyn Iterator<Item = Box<dyn Section + 'a>>;

pub(crate) enum Supply<'s, 'a> {
    Inputs(&'s mut dyn Iterator<Item = Input<'a>>),
    /// Entries that the workers make, one batch for each section, until the sink ends the run.
    Made(Sections<'s, 'a>),
}

impl<'a> Supply<'_, 'a> {
    /// Runs on the calling thread.
    pub(super) fn produce(self, plan: &Plan, feed: &dyn Queue<'a>) {
        match self {
            Self::Inputs(inputs) => read(plan, inputs, feed),
            Self::Made(sections) => make(plan, sections, feed),
        }
    }
}

fn read<'a>(plan: &Plan, inputs: &mut dyn Iterator<Item = Input<'a>>, feed: &dyn Queue<'a>) {
    let progress = Cell::new(0);
    let mut producer = Producer::new(plan, feed, &progress);
    producer.has_one_input = inputs.size_hint().1 == Some(1);
    while !producer.has_stopped()
        && let Some(input) = inputs.next()
    {
        let mut walk = Walk {
            options: &plan.walk,
            visitor: &mut producer,
            progress: &progress,
        };
        walk.input(input);
    }
    producer.finish();
}

fn make<'a>(plan: &Plan, sections: Sections<'_, 'a>, feed: &dyn Queue<'a>) {
    let name = Name::new("<generated>", true);
    let file = FileInfo::new(
        &name,
        Format::Lines,
        Layout::default(),
        &FirstBoards::default(),
        &plan.read,
    );
    let file = Arc::new(file);
    let mut job = Job::default();
    job.events.push(Event::Open(file.clone()));
    for section in sections {
        job.events
            .push(Batch::new(&file, Source::Section(section)).into());
        if !feed.push(std::mem::take(&mut job)) {
            return;
        }
    }
}
