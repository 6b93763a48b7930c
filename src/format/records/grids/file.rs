//! A file of grids, as its start shows it.

use super::detect;
use super::reader::GridReader;
use crate::format::cells::is_cell;
use crate::format::head::Head;
use crate::format::pairs::Pairing;
use crate::format::records::packed::Records;
use crate::format::{Layout, ReadFor, ReadOptions};
use crate::text::{self, whole_lines};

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
        let mut pairing = (options.read_for != ReadFor::Solutions).then_some(by_labels);
        let reader = |pairing| GridReader::new(judge, pairing, &head, options);
        let mut first = reader(pairing).read_all(body);
        let mut layout = Layout::default();
        if pairing.is_some() {
            let entries: Vec<_> = first.all_fields().collect();
            let has_labels = entries.iter().any(|fields| fields.solution.is_some());
            pairing = Some(Pairing::detect(
                judge.classifier,
                &entries,
                has_labels,
                &mut layout,
            ));
            if pairing != Some(by_labels) {
                first = reader(pairing).read_all(body);
            }
        }
        Self {
            reader: reader(pairing),
            head,
            layout,
            body,
            first,
        }
    }
}

/// The fast path for the commonest small file: nine lines of nine cells, and nothing else.
/// Without it, a folder of such files takes half as long again.
pub(crate) fn lone_grid(text: &[u8]) -> Option<Records> {
    let mut cells = [[0; 9]; 9];
    let mut lines = text::lines(text);
    for row in &mut cells {
        *row = lines.next()?.try_into().ok()?;
    }
    let cells = cells.as_flattened();
    let is_alone = lines.next().is_none() && cells.iter().all(|&cell| is_cell(cell));
    is_alone.then(|| {
        let mut records = Records::default();
        records.push_cells(0, cells, &[], &[]);
        records
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::detect::{Detected, detect};
    use crate::format::sample::Sample;
    use crate::input::Name;

    #[test]
    fn one_line_entries_do_not_pile_up_in_the_reader() {
        let text = format!("{:.<81}\n", "123").repeat(10);
        let mut reader = GridFile::detect(text.as_bytes(), 9, &ReadOptions::default()).reader;
        let mut records = Records::default();
        for line in text.lines() {
            reader.read_line(line.as_bytes(), &mut records).unwrap();
        }
        // The last may yet get a solution.
        assert_eq!(records.len(), 9);
    }

    #[test]
    fn a_lone_grid_is_what_the_plain_reader_finds() {
        let mut rng = fastrand::Rng::with_seed(25);
        let options = ReadOptions::default();
        for _ in 0..500 {
            let symbols = *rng
                .choice(&["0", ".", "01", "..12345", "0123456789"])
                .unwrap();
            let end = *rng.choice(&["\n", "\r\n", "\r"]).unwrap();
            let mut row = || -> String {
                (0..9)
                    .filter_map(|_| rng.choice(symbols.as_bytes()))
                    .map(|&cell| char::from(cell))
                    .collect()
            };
            let rows: Vec<String> = (0..9).map(|_| row()).collect();
            let text = (rows.join(end) + if rng.bool() { end } else { "" }).into_bytes();
            let sample = Sample {
                start: &text,
                is_whole: true,
            };
            let detected = detect(sample, &Name::new("input", true), &options);
            assert!(matches!(detected, Ok(Detected::Grids(9))));
            let file = GridFile::detect(&text, 9, &options);
            assert!(file.head.text.is_empty() && file.layout.description.is_empty());
            let [fast, plain] = [lone_grid(&text).unwrap(), file.first].map(|records| {
                let fields: Vec<_> = records.all_fields().collect();
                format!("{fields:?} {} {:?}", records.skipped_lines, records.extras)
            });
            assert_eq!(fast, plain);
        }
    }
}
