//! The CSV report: one row for each invalid entry.

use std::io::Write;

use super::csv::{Quoter, push_number};
use super::explain::{Explanation, found_text, say_two_grids};
use crate::board::Shape;
use crate::error::Error;
use crate::pipeline::batch::Batch;
use crate::pipeline::entries::Listed;
use crate::pipeline::fault::Fault;
use crate::pipeline::needs::Needs;
use crate::pipeline::plan::Plan;
use crate::pipeline::sink::{Flow, GO_ON, Render, Sink};
use crate::simd::Kernel;
use crate::sudoku::conflicts::describe_repeats;
use crate::summary::Summary;

pub(super) const HEADER: &[u8] =
    b"file,line,entry,problem,cells,detail,puzzle,match_file,match_line,match_entry\n";

/// About how long a row is, less its file.
const ROW_BYTES: usize = 256;

/// The name of each cell of a 9x9 board, and a space.
const CELL_NAMES: [[u8; 5]; 81] = {
    let mut names = [[0; 5]; 81];
    let mut cell = 0;
    while cell < 81 {
        let (row, column) = (cell as u8 / 9, cell as u8 % 9);
        names[cell] = [b'r', b'1' + row, b'c', b'1' + column, b' '];
        cell += 1;
    }
    names
};

pub(crate) struct ReportSink<W>(pub(crate) W);

impl<W: Write + Send> Sink for ReportSink<W> {
    type Renderer = ReportRenderer;

    fn needs(&self) -> Needs {
        Needs {
            may_stop_early: true,
            ..Needs::default()
        }
    }

    fn start(&mut self, plan: &Plan) -> Result<ReportRenderer, Error> {
        self.0.write_all(HEADER)?;
        Ok(ReportRenderer(plan.kernel))
    }

    fn write(&mut self, _: &Batch<'_>, rows: Vec<u8>) -> Flow {
        self.0.write_all(&rows)?;
        GO_ON
    }

    fn pause(&mut self, _: &Summary) -> Result<(), Error> {
        Ok(self.0.flush()?)
    }
}

pub(crate) struct ReportRenderer(pub(super) Kernel);

impl Render for ReportRenderer {
    type Rendered = Vec<u8>;

    fn render(&self, batch: &Batch<'_>) -> Vec<u8> {
        let entries = &batch.entries;
        let count = entries
            .listed()
            .iter()
            .filter(|entry| !entry.is_valid())
            .count();
        if count == 0 {
            return Vec::new();
        }
        let mut rows = RowWriter::new(batch, count);
        let mut next = 0;
        // Repeats are by far the commonest fault, and a kernel describes those of 9x9 boards.
        let repeats = entries.grid_indices(|entry| matches!(entry.fault, Some(Fault::Repeat)));
        let grids = entries.puzzle_grids(&repeats);
        describe_repeats(self.0, &grids, |at, cells_and_detail| {
            let index = repeats[at] as usize;
            rows.explain_all(next..index);
            rows.start_row(&entries.listed()[index]);
            rows.out.extend_from_slice(b"repeated_digit,");
            rows.out.extend_from_slice(cells_and_detail);
            rows.out.push(b',');
            rows.out.extend_from_slice(&grids[at].to_text(b'.'));
            rows.out.extend_from_slice(b",,,\n");
            next = index + 1;
        });
        rows.explain_all(next..entries.listed().len());
        rows.out
    }
}

struct RowWriter<'w, 'a> {
    batch: &'w Batch<'a>,
    /// The first field, and its comma.
    file: Vec<u8>,
    quoter: Quoter,
    explanation: Explanation,
    out: Vec<u8>,
}

impl<'w, 'a> RowWriter<'w, 'a> {
    fn new(batch: &'w Batch<'a>, rows: usize) -> Self {
        let mut quoter = Quoter::default();
        let mut file = Vec::new();
        quoter.field(batch.file.name.path.as_bytes(), &mut file);
        file.push(b',');
        Self {
            batch,
            out: Vec::with_capacity(rows * (file.len() + ROW_BYTES)),
            file,
            quoter,
            explanation: Explanation::default(),
        }
    }

    /// Writes the file, the line and the entry.
    #[inline(always)]
    fn start_row(&mut self, entry: &Listed) {
        self.out.extend_from_slice(&self.file);
        if let Some(line) = self.batch.line(entry) {
            push_number(line, &mut self.out);
        }
        self.out.push(b',');
        push_number(self.batch.number(entry), &mut self.out);
        self.out.push(b',');
    }

    #[inline(always)]
    fn explain_all(&mut self, indices: std::ops::Range<usize>) {
        for index in indices {
            match &self.batch.entries.listed()[index].fault {
                Some(Fault::TwoGrids(number)) => self.two_grids(index, *number),
                Some(fault) => self.explain(index, fault),
                None => {}
            }
        }
    }

    /// Several solutions are the commonest fault of real datasets, so their rows take a short cut.
    fn two_grids(&mut self, index: usize, number: usize) {
        let entries = &self.batch.entries;
        let Some(puzzle) = entries.puzzle(index) else {
            return;
        };
        self.start_row(&entries.listed()[index]);
        self.out.extend_from_slice(b"multiple_solutions,");
        let [one, other] = &entries.two_grids[number];
        let mut names = [[0; 5]; 81];
        let mut count = 0;
        one.contradicted_by(other).each(|cell| {
            names[count] = CELL_NAMES[cell.index()];
            count += 1;
        });
        self.out.extend_from_slice(names[..count].as_flattened());
        self.out.pop_if(|last| *last == b' ');
        self.out.push(b',');
        say_two_grids(count, puzzle.clues(), &mut self.out);
        self.out.push(b',');
        puzzle.write_text(b'.', &mut self.out);
        self.out.extend_from_slice(b",,,\n");
    }

    fn explain(&mut self, index: usize, fault: &Fault) {
        let Some(problem) = fault.problem() else {
            return;
        };
        let entries = &self.batch.entries;
        self.start_row(&entries.listed()[index]);
        self.out.extend_from_slice(problem.code().as_bytes());
        self.out.push(b',');
        let shape = self.explanation.explain(fault, entries, index);
        self.write_cells(shape);
        match fault {
            // These are frequent, and have only our own plain words.
            Fault::Copy(..) => self.out.extend_from_slice(&self.explanation.detail),
            _ => self.quoter.field(&self.explanation.detail, &mut self.out),
        }
        self.out.push(b',');
        if let Fault::Malformed(malformed) = fault {
            self.quoter
                .field(found_text(&malformed.found).as_bytes(), &mut self.out);
        } else if let Some(puzzle) = entries.puzzle(index) {
            puzzle.write_text(b'.', &mut self.out);
        }
        let Fault::Copy(_, number) = fault else {
            return self.out.extend_from_slice(b",,,\n");
        };
        let original = entries.originals.get(*number);
        self.out.push(b',');
        self.quoter.field(original.file.as_bytes(), &mut self.out);
        self.out.push(b',');
        if let Some(line) = original.line {
            push_number(line, &mut self.out);
        }
        self.out.push(b',');
        push_number(original.entry, &mut self.out);
        self.out.push(b'\n');
    }

    /// Writes the cells and a comma.
    fn write_cells(&mut self, shape: Shape) {
        for &cell in &self.explanation.cells {
            if shape == Shape::NINE {
                self.out.extend_from_slice(&CELL_NAMES[cell]);
            } else {
                self.out.extend_from_slice(shape.cell_name(cell).as_bytes());
                self.out.push(b' ');
            }
        }
        self.out.pop_if(|last| *last == b' ');
        self.out.push(b',');
    }
}
