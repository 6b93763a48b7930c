//! Hands the invalid entries to a function.

use super::entry::Finding;
use crate::error::Error;
use crate::pipeline::batch::Batch;
use crate::pipeline::needs::Needs;
use crate::pipeline::plan::Plan;
use crate::pipeline::sink::{Flow, GO_ON, Render, Sink};

pub(crate) struct FindingSink<'f>(pub(crate) &'f mut (dyn FnMut(Finding) + Send));

pub(crate) struct FindingRenderer;

impl Render for FindingRenderer {
    type Rendered = Vec<Finding>;

    fn render(&self, batch: &Batch<'_>) -> Vec<Finding> {
        let indices = 0..batch.entries.listed().len();
        let findings = indices.filter_map(|index| Finding::of(batch, index));
        findings.collect()
    }
}

impl Sink for FindingSink<'_> {
    type Renderer = FindingRenderer;

    fn needs(&self) -> Needs {
        Needs {
            may_stop_early: true,
            ..Needs::default()
        }
    }

    fn start(&mut self, _: &Plan) -> Result<FindingRenderer, Error> {
        Ok(FindingRenderer)
    }

    fn write(&mut self, _: &Batch<'_>, findings: Vec<Finding>) -> Flow {
        findings.into_iter().for_each(&mut self.0);
        GO_ON
    }
}
