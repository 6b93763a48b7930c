//! States a puzzle as groups of literals, of which exactly one is true.
//!
//! There is a variable for each candidate of each open cell. There is also one for each value in each
//! segment, which is the part of a line that lies in one box. A line or a box is then a group of
//! segments. That way propagation finds locked candidates, and a learnt clause can say with one
//! literal what would otherwise take several.

use super::lists::ListSpan;
use super::literal::Literal;
use crate::board::Shape;
use crate::board::shape::MAX_BOX_SIDE;
use crate::simd::ones;

#[derive(Default)]
pub(super) struct Encoding {
    /// The cell and the value of each variable that stands for a candidate. These come first.
    candidates: Vec<(u16, u8)>,
    /// For each cell, the set of its candidates, and the variable of the lowest.
    cells: Vec<(u32, usize)>,
    variables: usize,
    members: Vec<Literal>,
    groups: Vec<ListSpan>,
}

impl Encoding {
    /// Takes the set of candidates of each cell, which is empty for a filled one.
    pub(super) fn load(&mut self, shape: Shape, candidates: &[u32]) {
        self.candidates.clear();
        self.cells.clear();
        self.members.clear();
        self.groups.clear();
        for (cell, &values) in candidates.iter().enumerate() {
            let first = self.candidates.len();
            self.cells.push((values, first));
            self.candidates
                .extend(ones(values).map(|value| (cell as u16, value as u8)));
            self.add_group((first..self.candidates.len()).map(Literal::positive));
        }
        self.variables = self.candidates.len();
        let side = shape.side();
        for value in 1..=side {
            for first_row in (0..side).step_by(shape.box_rows()) {
                self.add_chute(value, Chute::band(shape, first_row));
            }
            for first_column in (0..side).step_by(shape.box_columns()) {
                self.add_chute(value, Chute::stack(shape, first_column));
            }
        }
    }

    pub(super) fn variables(&self) -> usize {
        self.variables
    }

    pub(super) fn groups(&self) -> impl Iterator<Item = &[Literal]> {
        self.groups.iter().map(|span| span.of(&self.members))
    }

    /// Each candidate's literal, cell and value.
    pub(super) fn candidates(&self) -> impl Iterator<Item = (Literal, usize, u8)> {
        let numbered = self.candidates.iter().enumerate();
        numbered.map(|(variable, &(cell, value))| (Literal::positive(variable), cell.into(), value))
    }

    /// The statement that an open cell holds a value, if it may.
    fn candidate(&self, cell: usize, value: usize) -> Option<Literal> {
        let (values, first) = self.cells[cell];
        if values >> value & 1 == 0 {
            return None;
        }
        let lower = values & ((1 << value) - 1);
        Some(Literal::positive(first + lower.count_ones() as usize))
    }

    /// States that a value stands once in each line and each box of a band or stack.
    fn add_chute(&mut self, value: usize, chute: Chute) {
        // There are as many boxes as lines.
        let lines = chute.lines;
        let mut segments = [None; MAX_BOX_SIDE * MAX_BOX_SIDE];
        for line in 0..lines {
            for block in 0..lines {
                segments[line * lines + block] =
                    self.add_segment(value, chute.segment(line, block));
            }
        }
        for index in 0..lines {
            self.add_group((0..lines).filter_map(|block| segments[index * lines + block]));
            self.add_group((0..lines).filter_map(|line| segments[line * lines + index]));
        }
    }

    /// The statement that one of these cells holds a value, if any may.
    fn add_segment(&mut self, value: usize, cells: impl Iterator<Item = usize>) -> Option<Literal> {
        let mut places = [Literal::default(); MAX_BOX_SIDE];
        let mut count = 0;
        for cell in cells {
            if let Some(literal) = self.candidate(cell, value) {
                places[count] = literal;
                count += 1;
            }
        }
        if count <= 1 {
            return places[..count].first().copied();
        }
        let segment = Literal::positive(self.variables);
        self.variables += 1;
        self.add_group(places[..count].iter().copied().chain([!segment]));
        Some(segment)
    }

    /// An empty group belongs to a cell or value that is placed already, and is left out.
    fn add_group(&mut self, members: impl IntoIterator<Item = Literal>) {
        let span = ListSpan::append(&mut self.members, members);
        if span.len() > 0 {
            self.groups.push(span);
        }
    }
}

/// A band or a stack.
#[derive(Clone, Copy)]
struct Chute {
    first_cell: usize,
    lines: usize,
    segment_length: usize,
    /// The distance from a line to the next.
    across: usize,
    /// The distance from a cell to the next in its line.
    along: usize,
}

impl Chute {
    fn band(shape: Shape, first_row: usize) -> Self {
        Self {
            first_cell: first_row * shape.side(),
            lines: shape.box_rows(),
            segment_length: shape.box_columns(),
            across: shape.side(),
            along: 1,
        }
    }

    fn stack(shape: Shape, first_column: usize) -> Self {
        Self {
            first_cell: first_column,
            lines: shape.box_columns(),
            segment_length: shape.box_rows(),
            across: 1,
            along: shape.side(),
        }
    }

    /// The cells that one of the chute's lines shares with one of its boxes.
    fn segment(self, line: usize, block: usize) -> impl Iterator<Item = usize> {
        let line_start = self.first_cell + line * self.across;
        let positions = block * self.segment_length..(block + 1) * self.segment_length;
        positions.map(move |position| line_start + position * self.along)
    }
}
