//! A file of grids, as its start shows it.

use std::sync::Arc;

use super::detect;
use super::reader::GridReader;
use crate::format::head::Head;
use crate::format::pairs::Pairing;
use crate::format::records::packed::Records;
use crate::format::{Layout, ReadFor, ReadOptions};
use crate::text::whole_lines;

/// So much text after the head shows whether solutions follow their puzzles.
const BODY_BYTES: usize = 64 << 10;

pub(crate) struct GridFile<'s> {
    pub(crate) reader: GridReader,
    pub(crate) head: Head,
    pub(crate) layout: Layout,
    /// The start of the text after the head, and its entries.
    pub(crate) body: &'s [u8],
    pub(crate) first: Records,
}

impl<'s> GridFile<'s> {
    /// Looks at the start of a file whose rows have `side` cells.
    pub(crate) fn detect(sample: &'s [u8], side: usize, options: &ReadOptions) -> Self {
        let judge = detect::judge(sample, options.classifier(), side);
        let head = detect::head(sample, judge);
        let mut body = &sample[head.text.len()..];
        if body.len() > BODY_BYTES {
            body = &body[..whole_lines(&body[..BODY_BYTES])];
        }
        let by_labels = Pairing::by_labels(judge.classifier);
        let pairing = (options.read_for != ReadFor::Solutions).then_some(by_labels);
        let mut reader = GridReader::new(judge, pairing, Arc::new(options.clone()));
        reader.read_head(&head);
        let mut first = reader.clone().read_all(body);
        let mut layout = Layout::default();
        if let Some(pairing) = &mut reader.pairing {
            let entries: Vec<_> = first.all_fields().collect();
            let has_labels = entries.iter().any(|fields| fields.solution.is_some());
            *pairing = Pairing::detect(judge.classifier, &entries, has_labels, &mut layout);
            if *pairing != by_labels {
                first = reader.clone().read_all(body);
            }
        }
        Self {
            reader,
            head,
            layout,
            body,
            first,
        }
    }
}
