//! Where a run's entries come from.

use std::cell::Cell;
use std::sync::Arc;

use super::batch::{Batch, Source};
use super::file::FileInfo;
use super::job::{Event, Job};
use super::plan::Plan;
use super::read::Producer;
use crate::format::numbering::FirstBoards;
use crate::format::records::Section;
use crate::format::{Format, Layout};
use crate::input::{Input, Name, Visitor, Walk};

type Sections<'s, 'a> = &'s mut dyn Iterator<Item = Box<dyn Section + 'a>>;

/// Takes a job and its weight, and says whether the run goes on.
type JobTaker<'f, 'a> = &'f dyn Fn(Job<'a>, usize) -> bool;

pub(crate) enum Supply<'s, 'a> {
    Inputs(&'s mut dyn Iterator<Item = Input<'a>>),
    /// Entries that the workers make, one batch for each section, until the sink ends the run.
    Made(Sections<'s, 'a>),
}

impl<'a> Supply<'_, 'a> {
    /// Runs on the calling thread.
    pub(super) fn produce(self, plan: &Plan, feed: JobTaker<'_, 'a>) {
        match self {
            Self::Inputs(inputs) => read(plan, inputs, feed),
            Self::Made(sections) => make(plan, sections, feed),
        }
    }
}

fn read<'a>(plan: &Plan, inputs: &mut dyn Iterator<Item = Input<'a>>, feed: JobTaker<'_, 'a>) {
    let progress = Cell::new(0);
    let mut producer = Producer::new(plan, feed, &progress);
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
    producer.flush(1);
}

fn make<'a>(plan: &Plan, sections: Sections<'_, 'a>, feed: JobTaker<'_, 'a>) {
    let name = Name::new("<generated>", true);
    let file = FileInfo::new(
        &name,
        Format::Lines,
        Layout::default(),
        &FirstBoards::default(),
        plan,
    );
    let file = Arc::new(file);
    let mut job = Job::default();
    job.events.push(Event::Open(file.clone()));
    for section in sections {
        job.events
            .push(Batch::new(&file, Source::Section(section)).into());
        if !feed(std::mem::take(&mut job), 1) {
            return;
        }
    }
}
