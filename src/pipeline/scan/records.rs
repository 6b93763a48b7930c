//! Scans entries that a reader has packed.

use super::Scanner;
use super::group::Group;
use super::rows::MemberPlace;
use crate::format::numbering::FileSymbols;
use crate::format::records::{Packed, Records};
use crate::pipeline::entries::Span;
use crate::sudoku::rules::GROUP;

impl Scanner<'_> {
    /// The positions of their extra boards count from `offset`.
    pub(super) fn scan_records(&mut self, records: &mut Records, offset: u64) {
        let late_error = self.entries.late_error.take();
        self.entries.late_error = late_error.or(records.late_error.take());
        self.entries.skipped_lines += records.skipped_lines;
        self.entries.extras.append(records.extras.clone(), offset);
        let symbols = self.decoder.symbols;
        if records.are_digits {
            self.decoder.symbols = FileSymbols::default();
        }
        self.scan_packed(records);
        self.decoder.symbols = symbols;
    }

    fn scan_packed(&mut self, records: &Records) {
        if !self.decoder.suits_kernel() {
            for packed in records.entries() {
                self.judge(&records.fields(packed), row_of(packed), packed.line);
            }
            return;
        }
        if self.lists_all {
            self.entries.reserve_grids(records.len());
        }
        for members in records.entries().chunks(GROUP) {
            self.scan_packed_group(records, members);
        }
    }

    fn scan_packed_group(&mut self, records: &Records, members: &[Packed]) {
        let has_solutions = members.iter().any(|packed| !packed.solution.is_empty());
        let mut group = Group::new(has_solutions);
        let mut unsure = 0;
        for (member, packed) in members.iter().enumerate() {
            let has_all_cells =
                packed.puzzle.len() == 81 && (!has_solutions || packed.solution.len() == 81);
            if has_all_cells && !packed.has_defect() {
                let solution = if has_solutions {
                    packed.solution.start
                } else {
                    0
                };
                group.place(member, packed.puzzle.start, solution);
            } else {
                unsure |= 1 << member;
            }
        }
        let suspects = group.check(self.plan.kernel, records.text(), false);
        unsure |= suspects.garbled;
        if !self.plan.checks_solutions && has_solutions {
            unsure |= suspects.faulty;
        }
        if !self.lists_all && unsure | suspects.faulty == 0 {
            let count = members.len() as u64;
            self.entries.count += count;
            self.entries.with_solution += if has_solutions { count } else { 0 };
            self.entries.full_grids += u64::from(suspects.full.count_ones());
            return;
        }
        for (member, packed) in members.iter().enumerate() {
            if unsure >> member & 1 == 1 {
                self.judge(&records.fields(packed), row_of(packed), packed.line);
                continue;
            }
            let index = self.entries.count;
            if self.lists_all || suspects.faulty >> member & 1 == 1 {
                self.list_proven(
                    records.text(),
                    &group,
                    member..member + 1,
                    suspects.faulty,
                    |_| MemberPlace {
                        index,
                        line: packed.line,
                        row: row_of(packed),
                    },
                );
            }
            self.entries.count += 1;
            self.entries.with_solution += u64::from(has_solutions);
            self.entries.full_grids += suspects.full >> member & 1;
        }
    }
}

fn row_of(packed: &Packed) -> Span {
    (packed.puzzle.start..packed.end).into()
}
