//! The first stage: finds the entries of a part, and checks their rules and solutions.
//!
//! A format guesses where each entry's cells are, and the kernel checks a group of guesses at once.
//! A guess that the kernel accepts is proven. Everything else goes to the format's plain parser.

use std::ops::Range;

use super::batch::{Batch, Fault, Record, Span};
use super::group::Group;
use super::job::{Job, Part, Piece, Shape, Source};
use super::plan::{BATCH_LIMIT, Listing, Plan};
use super::read::open_small;
use crate::error::Trouble;
use crate::format::{Dialect, Entry, NoRow, Parcel, Rows, cells};
use crate::simd::ones;
use crate::sudoku::grid::Grid;
use crate::sudoku::rules::GROUP;

/// A padded puzzle with fewer clues could agree with its solution by chance.
const FEWEST_REPAIRED_CLUES: usize = 8;

pub(super) fn scan_job<'a>(plan: &Plan, job: &mut Job<'a>) -> Option<Job<'a>> {
    if job
        .pieces
        .iter()
        .any(|piece| matches!(piece, Piece::Small(..)))
    {
        let room = Vec::with_capacity(3 * job.pieces.len());
        for piece in std::mem::replace(&mut job.pieces, room) {
            match piece {
                Piece::Small(name, bytes) => open_small(plan, name, bytes, &mut job.pieces),
                piece => job.pieces.push(piece),
            }
        }
    }
    let mut listed = 0;
    for index in 0..job.pieces.len() {
        let Piece::Part(part) = &mut job.pieces[index] else {
            continue;
        };
        // After a split, a job can hold parts that have been scanned already.
        let rest = if part.scanned {
            None
        } else {
            scan(plan, part, BATCH_LIMIT.saturating_sub(listed))
        };
        listed += part.batch.records.len();
        if let Some(rest) = rest {
            return Some(job.split_after(index, rest));
        }
    }
    None
}

/// Scans a part until about `room` entries are listed, and returns what is left of it.
pub(super) fn scan<'a>(plan: &Plan, part: &mut Part<'a>, room: usize) -> Option<Part<'a>> {
    let every = |listing: Listing| plan.listing >= listing;
    let mut scanner = Scanner {
        plan,
        every: every(Listing::Converted),
        room: room.max(GROUP),
        batch: Batch::default(),
    };
    part.scanned = true;
    let rest = match (&mut part.source, &part.file.shape) {
        (Source::Chunk(chunk), Shape::Rows(dialect)) => {
            chunk.align();
            scanner.every = every(Listing::All);
            if scanner.every {
                scanner.reserve((chunk.len() / 82 + 1).min(room + GROUP));
            }
            let (text, last) = (chunk.text(), chunk.last);
            let (end, why) = match dialect {
                Dialect::Lines(rows) => scanner.rows(rows, text, last),
                Dialect::Csv(rows) => scanner.rows(rows, text, last),
                Dialect::Jsonl(rows) => scanner.rows(rows, text, last),
            };
            let rest = (end < text.len()).then(|| chunk.split_off(end));
            match why {
                None => rest.map(Source::Chunk),
                Some(why) => {
                    part.unfinished = rest;
                    part.trouble = match why {
                        NoRow::Unfinished => None,
                        NoRow::TooLong => Some(Trouble::EntryTooLong),
                        NoRow::TooDeep => Some(Trouble::TooDeep),
                    };
                    None
                }
            }
        }
        (Source::Parcel(parcel), _) => {
            scanner.parcel(parcel);
            None
        }
        #[cfg(feature = "parquet")]
        (Source::RowGroup(group), _) => {
            let mut parcel = Parcel::default();
            // Unless every entry is listed, a whole row group is one job, and runs beside the others.
            while part.trouble.is_none()
                && !group.is_finished()
                && scanner.has_room()
                && !(scanner.every && scanner.batch.entries > 0)
            {
                match group.read(
                    if scanner.every {
                        plan.entries_per_job()
                    } else {
                        1024
                    },
                    &mut parcel,
                ) {
                    Ok(()) => scanner.parcel(&parcel),
                    Err(trouble) => part.trouble = Some(trouble),
                }
            }
            let more = part.trouble.is_none() && !group.is_finished();
            Some(std::mem::replace(&mut part.source, Source::Parcel(parcel))).filter(|_| more)
        }
        (Source::Chunk(_), _) => unreachable!("only files of rows are cut into chunks"),
    };
    part.batch = scanner.batch;
    rest.map(|source| Part::new(&part.file, source))
}

/// Some members of a group, as bits.
#[inline(always)]
fn bits(members: &Range<usize>) -> u64 {
    ((1u128 << members.end) - (1 << members.start)) as u64
}

struct Scanner<'p> {
    plan: &'p Plan,
    /// Whether valid entries are listed too.
    every: bool,
    room: usize,
    batch: Batch,
}

impl Scanner<'_> {
    fn has_room(&self) -> bool {
        self.batch.records.len() < self.room
    }

    fn reserve(&mut self, entries: usize) {
        self.batch.records.reserve(entries);
        self.batch.grids.reserve(entries);
    }

    /// Returns where it stopped, and why if that was not for lack of text or room.
    #[inline(never)]
    fn rows(&mut self, rows: &impl Rows, text: &[u8], last: bool) -> (usize, Option<NoRow>) {
        let (mut group, mut at) = (Group::new(rows.has_solutions()), 0);
        'groups: while at < text.len() && self.has_room() {
            group.guess(rows, text, at);
            let suspects = group.check(self.plan.kernel, text, !self.every);
            let (count, next) = (group.count, group.start(group.count));
            self.batch.entries += (GROUP * suspects.passed) as u64;
            self.batch.lines += (GROUP * suspects.passed) as u64;

            let (mut done, unsure) = (
                0,
                suspects.garbled
                    | if self.plan.solutions {
                        0
                    } else {
                        suspects.faulty
                    },
            );
            // The row that could not be guessed, if there is one, is parsed plainly too.
            for index in ones(unsure).chain((count < GROUP && next < text.len()).then_some(count)) {
                self.accept(text, &group, done..index, suspects.faulty);
                at = group.start(index);
                match rows.parse(text, at, last) {
                    Err(why) => return (at, Some(why)),
                    Ok(row) => {
                        let grids = row
                            .entry
                            .iter()
                            .flat_map(|entry| [Some(&entry.puzzle), entry.solution.as_ref()]);
                        self.seek_stray(
                            text,
                            at..row.next,
                            grids.flatten().map(|field| field.at.clone()),
                            self.batch.lines,
                        );
                        match row.entry {
                            Some(entry) => {
                                self.judge(&entry, (at..row.next).into(), self.batch.lines)
                            }
                            None => self.batch.skipped += row.lines,
                        }
                        (self.batch.lines, at, done) =
                            (self.batch.lines + row.lines, row.next, index + 1);
                    }
                }
                // The guesses after a wrong one started in the wrong places.
                if index == count || at != group.start(done) {
                    continue 'groups;
                }
            }
            self.accept(text, &group, done..count, suspects.faulty);
            at = next;
        }
        (at, None)
    }

    /// Notes the row's line if it is the first with a puzzle besides its `grids`.
    fn seek_stray(
        &mut self,
        text: &[u8],
        row: Range<usize>,
        grids: impl Iterator<Item = Range<usize>>,
        line: u64,
    ) {
        let mut own = [row.end..row.end, row.end..row.end];
        own.iter_mut()
            .zip(grids)
            .for_each(|(own, grid)| *own = grid);
        own.sort_unstable_by_key(|grid| grid.start);
        let mut gaps = [
            row.start..own[0].start,
            own[0].end..own[1].start,
            own[1].end..row.end,
        ]
        .into_iter();
        if self.batch.stray.is_none()
            && gaps.any(|gap| text.get(gap).is_some_and(cells::hides_puzzle))
        {
            self.batch.stray = Some(line);
        }
    }

    /// Counts a run of proven guesses, one line each, and lists those that the plan wants.
    #[inline(always)]
    fn accept(&mut self, text: &[u8], group: &Group, run: Range<usize>, faulty: u64) {
        let (entries, lines) = (self.batch.entries, self.batch.lines);
        let place = |member: usize| {
            let step = (member - run.start) as u64;
            (
                entries + step,
                lines + step,
                Span::from(group.start(member)..group.start(member + 1)),
            )
        };
        if group.has_long_rows && self.batch.stray.is_none() {
            for member in run.clone() {
                let grids = [
                    Some(group.puzzle(member)),
                    group.has_solutions.then(|| group.solution(member)),
                ];
                self.seek_stray(
                    text,
                    place(member).2.range(),
                    grids.into_iter().flatten(),
                    place(member).1,
                );
            }
        }
        if self.every {
            self.list_proven(text, group, run.clone(), faulty, place);
        } else {
            ones(faulty & bits(&run)).for_each(|member| {
                self.list_proven(text, group, member..member + 1, faulty, place)
            });
        }
        self.batch.entries += run.len() as u64;
        self.batch.lines += run.len() as u64;
    }

    /// `place` gives a member's entry, line and text. Each list is extended in one go, which lets the
    /// compiler write it in place.
    #[inline(always)]
    fn list_proven(
        &mut self,
        text: &[u8],
        group: &Group,
        members: Range<usize>,
        faulty: u64,
        place: impl Fn(usize) -> (u64, u64, Span),
    ) {
        let grid =
            |cells: Range<usize>| Grid::from_checked(text[cells].first_chunk().unwrap_or(&[0; 81]));
        let (batch, given) = (&mut self.batch, group.has_solutions && self.plan.solutions);
        let first = batch.records.len();
        batch
            .grids
            .extend(members.clone().map(|member| grid(group.puzzle(member))));
        batch.records.extend(members.clone().map(|member| {
            let ((index, line, raw), puzzle) = (place(member), group.puzzle(member).into());
            let solution = if given {
                group.solution(member).into()
            } else {
                Span::default()
            };
            Record {
                index,
                line,
                raw,
                puzzle,
                solution,
                repaired: false,
                fault: None,
            }
        }));
        if self.plan.extras && given {
            batch.solutions.resize(first, Grid::EMPTY);
            batch
                .solutions
                .extend(members.clone().map(|member| grid(group.solution(member))));
        }
        for member in ones(faulty & bits(&members)) {
            let listed = first + member - members.start;
            batch.records[listed].fault = Some(match given && batch.grids[listed].is_valid() {
                true => Fault::Solution(Box::new(Ok(grid(group.solution(member))))),
                false => Fault::Repeat,
            });
        }
    }

    fn parcel(&mut self, parcel: &Parcel) {
        self.batch.skipped += parcel.skipped;
        for entries in parcel.entries.chunks(GROUP) {
            let mut group = Group::new(
                self.plan.solutions && entries.iter().any(|entry| !entry.solution.is_empty()),
            );
            let mut plain = 0;
            for (index, entry) in entries.iter().enumerate() {
                if entry.flaws.is_none()
                    && entry.puzzle.len() == 81
                    && (!group.has_solutions || entry.solution.len() == 81)
                {
                    group.place(
                        index,
                        entry.puzzle.start,
                        if group.has_solutions {
                            entry.solution.start
                        } else {
                            0
                        },
                    );
                } else {
                    plain |= 1 << index;
                }
            }
            let suspects = group.check(self.plan.kernel, &parcel.text, false);
            for (index, entry) in entries.iter().enumerate() {
                let (raw, faulty) = (
                    (entry.puzzle.start..entry.end).into(),
                    suspects.faulty >> index & 1 == 1,
                );
                if (plain | suspects.garbled) >> index & 1 == 1 {
                    self.judge(&parcel.entry(entry), raw, entry.line);
                    continue;
                }
                if faulty || self.every {
                    let place = (self.batch.entries, entry.line, raw);
                    self.list_proven(
                        &parcel.text,
                        &group,
                        index..index + 1,
                        suspects.faulty,
                        |_| place,
                    );
                }
                self.batch.entries += 1;
            }
        }
    }

    /// The plain twin of the kernel: checks one entry, whatever its text.
    fn judge(&mut self, entry: &Entry<'_>, raw: Span, line: u64) {
        let given = entry.solution.as_ref().filter(|_| self.plan.solutions);
        let solution = given.map(cells::read);
        let mend = || {
            let padded = cells::with_leading_zeros(&entry.puzzle.cells)
                .filter(|_| self.plan.repair && entry.puzzle.flaw.is_none())?;
            let agrees = padded.clues() >= FEWEST_REPAIRED_CLUES
                && solution.as_ref()?.as_ref().ok()?.solves(&padded);
            agrees.then_some(padded)
        };
        let repaired = mend();
        let solved = solution
            .as_ref()
            .and_then(|solution| solution.as_ref().ok().copied());
        let (grid, fault) = match (
            repaired.map_or_else(|| cells::read(&entry.puzzle), Ok),
            solution,
        ) {
            (Err(malformed), _) => (Grid::EMPTY, Some(Fault::Malformed(Box::new(malformed)))),
            (Ok(grid), _) if !grid.is_valid() => (grid, Some(Fault::Repeat)),
            (Ok(grid), Some(solution)) if !solved.is_some_and(|solved| solved.solves(&grid)) => {
                (grid, Some(Fault::Solution(Box::new(solution))))
            }
            (Ok(grid), _) => (grid, None),
        };
        if self.every || fault.is_some() || repaired.is_some() {
            let (puzzle, solution) = (
                entry.puzzle.at.clone().into(),
                given.map_or_else(Span::default, |field| field.at.clone().into()),
            );
            self.batch.records.push(Record {
                index: self.batch.entries,
                line,
                raw,
                puzzle,
                solution,
                repaired: repaired.is_some(),
                fault,
            });
            if let Some(solved) = solved.filter(|_| self.plan.extras) {
                self.batch
                    .solutions
                    .resize(self.batch.grids.len(), Grid::EMPTY);
                self.batch.solutions.push(solved);
            }
            self.batch.grids.push(grid);
        }
        self.batch.entries += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::detect::detect;
    use crate::format::{Guess, Layout, Row};
    use crate::input::Name;
    use crate::simd::Kernel;
    use crate::sudoku::testing::{keep_clues, solution};

    /// A format that never guesses, and so uses no kernel.
    struct Plainly<'r>(&'r dyn Rows);

    impl Rows for Plainly<'_> {
        fn has_solutions(&self) -> bool {
            self.0.has_solutions()
        }

        fn parse<'t>(&self, text: &'t [u8], at: usize, last: bool) -> Result<Row<'t>, NoRow> {
            self.0.parse(text, at, last)
        }

        fn guess(&self, _: &[u8], _: usize) -> Option<Guess> {
            None
        }
    }

    fn scanned(plan: &Plan, rows: &impl Rows, text: &[u8], every: bool) -> Vec<String> {
        let mut scanner = Scanner {
            plan,
            every,
            room: usize::MAX,
            batch: Batch::default(),
        };
        assert_eq!(scanner.rows(rows, text, true).0, text.len());
        let Batch {
            entries,
            lines,
            skipped,
            stray,
            records,
            grids,
            ..
        } = scanner.batch;
        let listed = records.iter().zip(grids).map(|pair| format!("{pair:?}"));
        listed
            .chain([format!("{entries} {lines} {skipped} {stray:?}")])
            .collect()
    }

    /// The damage is sparse, so that frames are found and then broken, and half of it lies between the grids.
    #[test]
    fn guesses_frames_and_kernels_find_what_the_plain_parser_does() {
        const SHAPES: [&str; 12] = [
            "P\n",
            "P\r\n",
            "P\r",
            "P #\n",
            "P,S\n",
            "S;P\r\n",
            "\"P\"\n",
            "N,P,S,7.5\n",
            "\"a, N\",\"P\",\"S\"\n",
            "P  ED=1.2 #N\n",
            "pN P S\n",
            "{\"id\": N, \"puzzle\": \"P\", \"solution\": \"S\"}\n",
        ];
        let mut rng = fastrand::Rng::with_seed(12);
        let solutions: Vec<_> = (0..400).map(|_| solution(&mut rng)).collect();
        for shape in SHAPES {
            let row = |(n, full): (usize, &Grid)| {
                let puzzle = keep_clues(full, 30, &mut rng).to_string();
                shape
                    .replace('P', &puzzle)
                    .replace('S', &full.to_string())
                    .replace('N', &n.to_string())
            };
            let sound = solutions
                .iter()
                .enumerate()
                .map(row)
                .collect::<String>()
                .into_bytes();
            let name = Name {
                path: "input".into(),
                explicit: true,
            };
            let Ok(Layout::Rows(dialect)) =
                detect(&sound, true, &name, &Default::default()).map(|found| found.layout)
            else {
                panic!("{shape:?} has rows");
            };
            assert!(dialect.rows().guess(&sound, 0).is_some(), "{shape:?}");
            for round in 0..120 {
                let mut text = sound.clone();
                for _ in 0..1 + round % 4 {
                    let (at, byte) = (
                        rng.usize(..text.len() - 400),
                        *rng.choice(b"\n\r\t\0 ,;#/\"\\:{}.059x\xc3").unwrap(),
                    );
                    let at = at
                        + text[at..]
                            .iter()
                            .take_while(|&&byte| round % 2 == 0 && b".123456789".contains(&byte))
                            .count();
                    match rng.u8(..4) {
                        0 => _ = text.remove(at),
                        1 => text.insert(at, byte),
                        _ => text[at] = byte,
                    }
                }
                let (plan, every) = (
                    Plan {
                        solutions: round % 5 > 0,
                        ..Plan::default()
                    },
                    round % 3 == 0,
                );
                let expected = scanned(&plan, &Plainly(dialect.rows()), &text, every);
                for plan in Kernel::available().map(|kernel| Plan {
                    kernel,
                    ..plan.clone()
                }) {
                    let found = match &dialect {
                        Dialect::Lines(rows) => scanned(&plan, rows, &text, every),
                        Dialect::Csv(rows) => scanned(&plan, rows, &text, every),
                        Dialect::Jsonl(rows) => scanned(&plan, rows, &text, every),
                    };
                    assert_eq!(
                        found.iter().zip(&expected).find(|(a, b)| a != b),
                        None,
                        "{shape:?} {}",
                        plan.kernel
                    );
                }
            }
        }
    }
}
