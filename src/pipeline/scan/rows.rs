//! Scans text with one entry to a row.

use std::ops::Range;

use super::Scanner;
use super::group::Group;
use crate::board::{Board, Shape};
use crate::format::Role;
use crate::format::extra::Context;
use crate::format::rows::{RowContent, RowError, RowTemplate, Rows};
use crate::pipeline::entries::{Known, Listed, Span};
use crate::pipeline::fault::Fault;
use crate::simd::ones;
use crate::sudoku::rules::{GROUP, Suspects};
use crate::text::count_line_ends;

/// A text of rows, and its reader.
#[derive(Clone, Copy)]
pub(super) struct RowText<'t> {
    pub(super) rows: &'t dyn Rows,
    pub(super) template: Option<&'t RowTemplate>,
    pub(super) bytes: &'t [u8],
    /// Whether the file ends with it.
    pub(super) is_last: bool,
}

/// Where a member of a group stands: its index and line in the batch, and its row.
pub(super) struct MemberPlace {
    pub(super) index: u64,
    pub(super) line: u64,
    pub(super) row: Span,
}

/// Some members of a group, as bits.
#[inline(always)]
fn bits(members: &Range<usize>) -> u64 {
    ((1u128 << members.end) - (1 << members.start)) as u64
}

/// The places of a guessed row's boards, in order.
#[inline(always)]
fn in_order(puzzle: Range<usize>, solution: Range<usize>) -> [Range<usize>; 2] {
    if solution.start < puzzle.start {
        [solution, puzzle]
    } else {
        [puzzle, solution]
    }
}

impl Scanner<'_> {
    /// Returns where it stopped, and why if that was not for lack of text or room.
    pub(super) fn scan_rows(&mut self, text: RowText<'_>) -> (usize, Option<RowError>) {
        let mut at = 0;
        let result = match self.decoder.sizes.fixed() {
            _ if self.decoder.suits_kernel() => self.scan_groups(text, &mut at),
            Some(shape) => self.scan_boards(text, shape, &mut at),
            None => self.scan_plainly(text, &mut at),
        };
        let result = result.and_then(|()| self.finish_entry(text, &mut at));
        (at, result.err())
    }

    /// Goes on to where the rest can be scanned by itself.
    fn finish_entry(&mut self, text: RowText<'_>, at: &mut usize) -> Result<(), RowError> {
        let end = if *at < text.bytes.len() {
            text.rows.next_cut(text.bytes, *at)
        } else {
            *at
        };
        while *at < end {
            self.parse_row(text, at)?;
        }
        Ok(())
    }

    fn scan_plainly(&mut self, text: RowText<'_>, at: &mut usize) -> Result<(), RowError> {
        while *at < text.bytes.len() && self.has_room() {
            self.parse_row(text, at)?;
        }
        Ok(())
    }

    /// Parses and judges the row at `at`, accounts for its extra boards, and moves past it.
    pub(super) fn parse_row(&mut self, text: RowText<'_>, at: &mut usize) -> Result<(), RowError> {
        let row = text.rows.parse(text.bytes, *at, text.is_last)?;
        let own = *at..row.next;
        let position = self.entries.lines;
        let (start, fields) = match row.content {
            RowContent::Entry(fields) => (own.start, fields),
            RowContent::Solution { start, fields } => {
                self.entries
                    .take_back_last(count_line_ends(&text.bytes[start..own.start]));
                (start, fields)
            }
            RowContent::Skipped => {
                let line = &text.bytes[own];
                let place = Context::of_line(line).at(position);
                self.search.count(line, &place, &mut self.entries.extras);
                self.entries.skipped_lines += row.lines;
                self.entries.lines += row.lines;
                *at = row.next;
                return Ok(());
            }
        };
        self.entries.extras.append(row.extras, position);
        self.judge(&fields, (start..row.next).into(), self.entries.lines);
        self.entries.lines = position + row.lines;
        self.entries.skipped_lines += row.skipped_lines;
        *at = row.next;
        Ok(())
    }

    /// For a size other than 9x9, where reading a guessed board proves the guess.
    fn scan_boards(
        &mut self,
        text: RowText<'_>,
        shape: Shape,
        at: &mut usize,
    ) -> Result<(), RowError> {
        let values =
            [Role::Puzzle, Role::Solution].map(|role| self.decoder.byte_values(role, shape.side()));
        while *at < text.bytes.len() && self.has_room() {
            if self
                .accept_guessed_board(text, shape, &values, at)
                .is_none()
            {
                self.parse_row(text, at)?;
            }
        }
        Ok(())
    }

    fn accept_guessed_board(
        &mut self,
        text: RowText<'_>,
        shape: Shape,
        [puzzle_values, solution_values]: &[[u8; 256]; 2],
        at: &mut usize,
    ) -> Option<()> {
        // A run of tokens at 9x9 has grids, and none of them is one byte to a cell.
        let guess = text
            .rows
            .guess(text.bytes, *at, shape.cells())
            .filter(|_| shape != Shape::NINE)?;
        let row = *at..guess.next;
        let puzzle_at = guess.puzzle..guess.puzzle + shape.cells();
        let puzzle = Board::from_text(
            self.plan.kernel,
            shape,
            &text.bytes[puzzle_at.clone()],
            puzzle_values,
        )?;
        let mut solution_at = puzzle_at.end..puzzle_at.end;
        let mut solution = None;
        if text.rows.guesses_solutions() {
            solution_at = guess.solution..guess.solution + shape.cells();
            solution = Some(Board::from_text(
                self.plan.kernel,
                shape,
                &text.bytes[solution_at.clone()],
                solution_values,
            )?);
        }
        if self.search.may_find_any(
            text.bytes,
            row.clone(),
            in_order(puzzle_at.clone(), solution_at.clone()),
        ) {
            return None;
        }
        let entry = Listed {
            line: self.entries.lines,
            row: row.into(),
            puzzle: puzzle_at.into(),
            solution: solution_at.into(),
            ..Listed::default()
        };
        self.entries.with_solution += u64::from(solution.is_some());
        let solution = solution.filter(|_| self.reads_solutions());
        self.judge_boards(
            entry,
            Ok(puzzle.into()),
            solution.map(|board| Ok(board.into())),
        );
        self.entries.lines += 1;
        *at = guess.next;
        Some(())
    }

    #[inline(never)]
    fn scan_groups(&mut self, text: RowText<'_>, at: &mut usize) -> Result<(), RowError> {
        if self.lists_all {
            self.entries
                .reserve_grids((text.bytes.len() / 82 + 1).min(self.room.saturating_add(GROUP)));
        }
        let mut group = match text.template {
            Some(template) => Group::of_template(template),
            None => Group::new(text.rows.guesses_solutions()),
        };
        while *at < text.bytes.len() && self.has_room() {
            match text.template {
                Some(own) => group.gather(&own.template, self.plan.kernel, text.bytes, *at),
                None => group.guess(text.rows, text.bytes, *at),
            }
            self.scan_group(text, &mut group, at)?;
        }
        Ok(())
    }

    /// Scans until the group ends, or one of its guesses turns out to have started in the wrong place.
    #[inline(always)]
    fn scan_group(
        &mut self,
        text: RowText<'_>,
        group: &mut Group,
        at: &mut usize,
    ) -> Result<(), RowError> {
        let suspects = group.check(self.plan.kernel, text.bytes, !self.lists_all);
        let passed = GROUP * suspects.passed;
        self.count_proven(group, passed);
        let mut unsure = suspects.garbled | self.rows_with_more_boards(text.bytes, group);
        if !self.plan.checks_solutions && group.has_solutions {
            unsure |= suspects.faulty;
        }
        let mut done = 0;
        for member in ones(unsure) {
            self.accept(text.bytes, group, done..member, suspects);
            *at = group.start(member);
            self.parse_row(text, at)?;
            done = member + 1;
            if *at != group.start(done) {
                return Ok(());
            }
        }
        self.accept(text.bytes, group, done..group.count(), suspects);
        *at = group.start(group.count());
        // The row that could not be guessed, if there is one.
        if group.count() < GROUP && *at < text.bytes.len() {
            self.parse_row(text, at)?;
        }
        Ok(())
    }

    /// The members that have a board besides those that were guessed. Short rows cost nothing.
    #[inline(always)]
    fn rows_with_more_boards(&self, text: &[u8], group: &Group) -> u64 {
        if group.most_spare_bytes() < self.search.shortest() {
            return 0;
        }
        let mut members = 0;
        for member in 0..group.count() {
            let boards = in_order(group.puzzle(member), group.solution(member));
            members |=
                u64::from(self.search.may_find_any(text, group.row(member), boards)) << member;
        }
        members
    }

    #[inline(always)]
    fn count_proven(&mut self, group: &Group, rows: usize) {
        let rows = rows as u64;
        self.entries.count += rows;
        self.entries.lines += rows * group.row_lines;
        self.entries.with_solution += if group.has_solutions { rows } else { 0 };
    }

    /// Counts some proven guesses, and lists those that the plan wants.
    #[inline(always)]
    fn accept(&mut self, text: &[u8], group: &Group, members: Range<usize>, suspects: Suspects) {
        let faulty = suspects.faulty;
        self.entries.full_grids += u64::from((suspects.full & bits(&members)).count_ones());
        let first_index = self.entries.count;
        let first_line = self.entries.lines;
        let position = |member: usize| MemberPlace {
            index: first_index + (member - members.start) as u64,
            line: first_line + (member - members.start) as u64 * group.row_lines,
            row: group.row(member).into(),
        };
        let own_faults = faulty & bits(&members);
        if self.lists_all || own_faults == bits(&members) {
            self.list_proven(text, group, members.clone(), faulty, position);
        } else {
            for member in ones(own_faults) {
                self.list_proven(text, group, member..member + 1, faulty, position);
            }
        }
        self.count_proven(group, members.len());
    }

    /// Lists members whose cells the kernel has seen to be cells.
    #[inline(always)]
    pub(super) fn list_proven(
        &mut self,
        text: &[u8],
        group: &Group,
        members: Range<usize>,
        faulty: u64,
        position: impl Fn(usize) -> MemberPlace,
    ) {
        let known = match group.has_solutions {
            true if self.plan.checks_solutions => Known::Verified,
            true if self.plan.keeps_unchecked_solutions => Known::Unverified,
            _ => Known::Nothing,
        };
        let listed = members.clone().map(|member| {
            let MemberPlace { index, line, row } = position(member);
            Listed {
                index,
                line,
                row,
                puzzle: group.puzzle(member).into(),
                solution: group.solution(member).into(),
                known,
                is_proper: false,
                is_changed: false,
                fault: (faulty >> member & 1 == 1).then_some(Fault::Repeat),
            }
        });
        let puzzles = members
            .clone()
            .map(|member| group.grid(text, member, Role::Puzzle));
        let solutions = members
            .clone()
            .map(|member| group.grid(text, member, Role::Solution));
        let keeps_solutions = known != Known::Nothing && self.plan.keeps_solutions;
        let first = self.entries.listed().len();
        self.entries
            .extend(listed, puzzles, keeps_solutions.then_some(solutions));
        if known != Known::Verified {
            return;
        }
        // The kernel does not say whether the puzzle or its solution is at fault.
        for member in ones(faulty & bits(&members)) {
            let entry = &mut self.entries.listed_mut()[first + member - members.start];
            entry.known = Known::Unverified;
            if group.grid(text, member, Role::Puzzle).is_valid() {
                let solution = Board::from(group.grid(text, member, Role::Solution));
                entry.fault = Some(Fault::WrongSolution(Box::new(solution)));
            }
        }
    }
}
