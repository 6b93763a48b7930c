//! Renders the entries that `clean` cannot simply copy.

use std::ops::Range;

use super::table::{Quoter, number};
use crate::format::cells::Spelling;
use crate::format::{Dialect, Format};
use crate::pipeline::batch::Record;
use crate::pipeline::{FileInfo, Part, Rendered, Shape};
use crate::simd::Kernel;
use crate::sudoku::grid::Grid;
use crate::sudoku::minlex;

pub(super) const CSV_HEADER: &[u8] = b"puzzle,solution,note,file,line\n";

/// A layout that any input can be converted to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// Bare lines of 81 characters.
    Lines,
    /// A table of `puzzle,solution,note,file,line`.
    Csv,
}

/// How to write a blank cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Blank {
    /// `.`
    Dot,
    /// `0`
    Zero,
}

/// What is to be changed in the kept entries.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Changes {
    pub(crate) target: Option<Target>,
    pub(crate) blank: Option<Blank>,
    /// The kernel that finds minlex forms, if they are wanted.
    pub(crate) minlex: Option<Kernel>,
}

impl Changes {
    pub(super) fn rewrites_cells(self) -> bool {
        self.blank.is_some() || self.minlex.is_some()
    }

    /// The layout that a file is converted to, if it does not keep its own.
    pub(super) fn target_for(self, file: &FileInfo) -> Option<Target> {
        let fallback = if file.has_solutions {
            Target::Csv
        } else {
            Target::Lines
        };
        self.target
            .or(matches!(file.shape, Shape::Parsed(_)).then_some(fallback))
    }

    pub(super) fn format_for(self, file: &FileInfo) -> Format {
        match self.target_for(file) {
            Some(Target::Lines) => Format::Lines,
            Some(Target::Csv) => Format::Csv,
            None => file.shape.format(),
        }
    }

    /// The puzzle and any solution of a valid record, as they are to be written.
    #[inline]
    fn grids(self, part: &Part<'_>, index: usize) -> (Grid, Option<Grid>) {
        let puzzle = part.batch.grids[index];
        match (
            self.minlex,
            part.batch
                .solutions
                .get(index)
                .filter(|solution| solution.0[0] != 0),
        ) {
            (Some(kernel), Some(solution)) => {
                let (puzzle, solution) = minlex::least_pair(kernel, &puzzle, solution);
                (puzzle, Some(solution))
            }
            (Some(kernel), None) => (minlex::least(kernel, &puzzle).0, None),
            (None, solution) => (puzzle, solution.copied()),
        }
    }

    fn spelling(self, grid: Grid, usual: u8) -> Spelling {
        let blank = self
            .blank
            .map_or(if self.minlex.is_some() { b'.' } else { usual }, |blank| {
                if blank == Blank::Dot { b'.' } else { b'0' }
            });
        Spelling {
            grid,
            blank,
            insist: self.blank.is_some(),
        }
    }

    /// Renders what the write stage cannot take straight from the part's text.
    pub(super) fn render(self, part: &Part<'_>, with_rejects: bool) -> Rendered {
        let mut rendered = Rendered::default();
        match (self.target_for(&part.file), &part.file.shape) {
            (Some(target), _) => self.convert(target, part, with_rejects, &mut rendered),
            (None, Shape::Rows(dialect)) if self.needs_rewrite(part) => {
                rendered.kept = self.rewrite(dialect, part)
            }
            (None, Shape::Rows(_)) => {}
            // For Parquet: the puzzle and solution of each entry that changes, end to end.
            (None, _) => {
                for (index, _) in part
                    .batch
                    .records
                    .iter()
                    .enumerate()
                    .filter(|(_, record)| self.rewrites(record))
                {
                    let (puzzle, solution) = self.grids(part, index);
                    rendered
                        .kept
                        .extend(puzzle.to_text(self.spelling(puzzle, b'0').blank));
                    rendered
                        .kept
                        .extend(solution.map_or([0; 81], |solution| solution.to_text(b'.')));
                }
            }
        }
        rendered
    }

    pub(super) fn rewrites(self, record: &Record) -> bool {
        record.fault.is_none() && (self.rewrites_cells() || record.repaired)
    }

    pub(super) fn needs_rewrite(self, part: &Part<'_>) -> bool {
        part.batch
            .records
            .iter()
            .any(|record| self.rewrites(record))
    }

    /// The part's text less its invalid rows, with new cells in the others.
    fn rewrite(self, dialect: &Dialect, part: &Part<'_>) -> Vec<u8> {
        let (text, mut at) = (part.text(), 0);
        let mut out = Vec::with_capacity(text.len());
        for (index, record) in part.batch.records.iter().enumerate() {
            let raw = record.raw.range();
            if record.fault.is_some() {
                out.extend_from_slice(&text[std::mem::replace(&mut at, raw.end)..raw.start]);
            } else if self.rewrites(record) {
                let (puzzle, solution) = self.grids(part, index);
                let mut fields = [
                    Some((record.puzzle, puzzle)),
                    solution
                        .filter(|_| self.minlex.is_some())
                        .map(|grid| (record.solution, grid)),
                ];
                fields.sort_unstable_by_key(|field| field.map(|(span, _)| span.range().start));
                for (place, grid) in fields
                    .into_iter()
                    .flatten()
                    .map(|(span, grid)| (span.range(), grid))
                {
                    out.extend_from_slice(
                        &text[std::mem::replace(&mut at, place.end)..place.start],
                    );
                    dialect.respell(text, place, self.spelling(grid, b'0'), &mut out);
                }
            }
        }
        out.extend_from_slice(&text[at..]);
        out
    }

    fn convert(self, target: Target, part: &Part<'_>, with_rejects: bool, rendered: &mut Rendered) {
        let (text, mut quoter, mut file) = (part.text(), Quoter::default(), Vec::new());
        quoter.field(part.file.name.path.as_bytes(), usize::MAX, &mut file);
        rendered.kept.reserve(82 * part.batch.records.len());
        for (index, record) in part.batch.records.iter().enumerate() {
            let out = match record.fault {
                None => {
                    let (puzzle, solution) = self.grids(part, index);
                    rendered
                        .kept
                        .extend_from_slice(&puzzle.to_text(self.spelling(puzzle, b'.').blank));
                    if target == Target::Csv {
                        rendered.kept.push(b',');
                        rendered
                            .kept
                            .extend(solution.iter().flat_map(|solution| solution.to_text(b'.')));
                    }
                    &mut rendered.kept
                }
                Some(_) if !with_rejects => continue,
                Some(_) if target == Target::Lines => {
                    // A row is kept whole, since its fault may lie beside its puzzle.
                    let found = if matches!(part.file.shape, Shape::Rows(_)) {
                        record.raw
                    } else {
                        record.puzzle
                    };
                    let found = text[found.range()].trim_ascii_end();
                    rendered.rejects.extend(found.iter().map(|&byte| {
                        if byte == b'\n' || byte == b'\r' {
                            b' '
                        } else {
                            byte
                        }
                    }));
                    &mut rendered.rejects
                }
                Some(_) => {
                    quoter.field(
                        &text[record.puzzle.range()],
                        usize::MAX,
                        &mut rendered.rejects,
                    );
                    rendered.rejects.push(b',');
                    quoter.field(
                        &text[record.solution.range()],
                        usize::MAX,
                        &mut rendered.rejects,
                    );
                    &mut rendered.rejects
                }
            };
            if target == Target::Csv {
                out.push(b',');
                quoter.field(&note(part, record), usize::MAX, out);
                out.push(b',');
                out.extend_from_slice(&file);
                out.push(b',');
                number(part.line(record), out);
            }
            out.push(b'\n');
        }
    }
}

/// The entry's label, or its row less its grids.
fn note(part: &Part<'_>, record: &Record) -> Vec<u8> {
    let (raw, text) = (record.raw.range(), part.text());
    let mut fields: Vec<Range<usize>> = [
        Some(record.puzzle),
        Some(record.solution).filter(|span| !span.is_empty()),
    ]
    .iter()
    .flatten()
    .map(|span| span.range().start - raw.start..span.range().end - raw.start)
    .collect();
    fields.sort_unstable_by_key(|field| field.start);
    match &part.file.shape {
        // One grid and a line end, or two and a delimiter, leave nothing.
        Shape::Rows(_)
            if raw.len() <= 82 * fields.len() && record.fault.is_none() && !record.repaired =>
        {
            Vec::new()
        }
        Shape::Rows(dialect) => dialect.note(&text[raw], &fields),
        _ => text[raw.start + fields.last().map_or(0, |field| field.end)..raw.end].to_vec(),
    }
}
