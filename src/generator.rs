//! Makes datasets.

#[cfg(test)]
mod tests;

use std::io::Write;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use fastrand::Rng;

use crate::board::generate::{self as any_size, Maker};
use crate::board::{Board, Shape};
use crate::error::Error;
use crate::format::value::Value;
use crate::output::clean::Blank;
use crate::output::columns::{Computed, OutColumns};
use crate::output::convert::{Conversion, OutFormat, Prepared};
use crate::output::losses::Losses;
use crate::output::part::{PartColumn, TablePart};
use crate::output::target::Target;
use crate::pool::{Stage, Workers, thread_count};
use crate::simd::Kernel;
use crate::sudoku::generate::{self as nine, FEWEST_UNIQUE_CLUES};
use crate::sudoku::grid::Grid;

/// No 9x9 puzzle with fewer clues has a unique solution.
const FEWEST_PROPER_CLUES: usize = 17;

/// The fewest 9x9 boards to dig at once, so that a retry still fills the solver's lanes.
const SMALLEST_DIGGING_BATCH: usize = 64;

/// The largest side for which minimal puzzles can be made in reasonable time.
const LARGEST_MINIMAL_SIDE: usize = 16;

/// Writes random puzzles, one to a line, each from a solution of its own.
///
/// The same settings give the same bytes on any machine and with any number of threads, but not
/// across releases.
///
/// ```
/// use sudoku_sieve::{Generator, Grid, Solutions};
///
/// let mut text = Vec::new();
/// Generator::new(7).unique(true).write(3, &mut text)?;
/// for line in String::from_utf8(text)?.lines() {
///     assert!(matches!(line.parse::<Grid>()?.solve(), Solutions::Unique(_)));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Generator {
    seed: u64,
    shape: Shape,
    clues: Option<usize>,
    unique: bool,
    solutions: bool,
    invalid: f64,
    threads: usize,
    target: Option<Target>,
    blank: Blank,
}

/// The entries that one worker makes at a time.
struct GeneratorJob {
    entries: Range<u64>,
    text: Vec<u8>,
    /// The same entries, if they are converted.
    converted: Option<Prepared>,
}

impl Generator {
    /// Makes solvable 9x9 puzzles of 30 clues, on all cores.
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            shape: Shape::NINE,
            clues: None,
            unique: false,
            solutions: false,
            invalid: 0.0,
            threads: 0,
            target: None,
            blank: Blank::Dot,
        }
    }

    /// The size of the boards and of their boxes. Values above 9 are written as letters from `A`.
    ///
    /// | Board | 4x4 | 6x6 | 8x8 | 9x9 | 12x12 | 16x16 | 25x25 |
    /// |---|--:|--:|--:|--:|--:|--:|--:|
    /// | Clues, unless set | 6 | 14 | 24 | 30 | 56 | 110 | 350 |
    /// | The fewest for unique puzzles | 4 | 9 | 17 | 21 | 45 | 92 | 290 |
    ///
    /// Unique puzzles with boxes of 2x6 need 48 clues, and with boxes of 2x8, 100.
    pub fn board(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    /// The number of clues in each puzzle. At 9x9 it is up to 81, and at least 21 for unique ones;
    /// for other sizes, see [`Generator::board`].
    pub fn clues(self, clues: usize) -> Self {
        Self {
            clues: Some(clues),
            ..self
        }
    }

    /// Whether each puzzle has exactly one solution. Unless a clue count is set, they are minimal.
    /// At 25x25 that would take too long, so a count must be set.
    pub fn unique(self, unique: bool) -> Self {
        Self { unique, ..self }
    }

    /// Whether to write a `puzzle,solution` table.
    pub fn solutions(self, solutions: bool) -> Self {
        Self { solutions, ..self }
    }

    /// The share of the entries, from 0 to 1, that get one fault.
    pub fn invalid(self, share: f64) -> Self {
        Self {
            invalid: share,
            ..self
        }
    }

    /// The number of workers, counting the calling thread. Zero means one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Writes another format, with the columns `puzzle` and `solution`. One that has no columns
    /// gets only the puzzles.
    pub fn to(self, target: Target) -> Self {
        Self {
            target: Some(target),
            ..self
        }
    }

    /// The mark of a blank cell, which is a dot unless set.
    pub fn blank(self, blank: Blank) -> Self {
        Self { blank, ..self }
    }

    /// Writes `count` entries, and returns how many of them have a fault.
    pub fn write(&self, count: u64, out: impl Write + Send) -> Result<u64, Error> {
        self.write_with_progress(count, out, |_| {})
    }

    /// As [`Self::write`], and tells `watcher` now and then how many entries have been made.
    pub fn write_with_progress(
        &self,
        count: u64,
        mut out: impl Write + Send,
        mut watcher: impl FnMut(u64) + Send,
    ) -> Result<u64, Error> {
        self.validate().map_err(Error::Usage)?;
        let table = self.target.map(|target| self.table(target));
        let mut conversion = None;
        if let Some((format, columns)) = &table {
            conversion = Some(Conversion::start(*format, columns, &mut out)?);
        } else if self.solutions {
            out.write_all(b"puzzle,solution\n")?;
        }
        let stop = AtomicBool::new(false);
        let mut written = Ok(());
        let stages = [
            Stage::parallel(|job: &mut GeneratorJob| {
                job.text = self.make(job.entries.clone());
                if self.blank == Blank::Zero {
                    let blanks = job.text.iter_mut().filter(|cell| **cell == b'.');
                    blanks.for_each(|cell| *cell = b'0');
                }
                if let Some((format, columns)) = &table {
                    let part = part_of(&job.text, columns);
                    job.converted = Some(Prepared::new(part, Losses::default(), *format, columns));
                }
                None
            }),
            Stage::ordered(|job: &mut GeneratorJob| {
                let result = match conversion.as_mut().zip(job.converted.take()) {
                    Some((conversion, rows)) => conversion.write(rows, &mut out),
                    None => out.write_all(&job.text).map_err(Error::from),
                };
                if result.is_err() {
                    written = result;
                    stop.store(true, Ordering::Relaxed);
                }
                watcher(job.entries.end);
                None
            }),
        ];
        Workers::start(thread_count(self.threads)).run(&stages, &stop, |feed| {
            for job in self.jobs(count) {
                if !feed.push(job, 1) {
                    break;
                }
            }
        });
        drop(stages);
        written?;
        if let Some(mut conversion) = conversion {
            conversion.finish(&mut out)?;
        }
        out.flush()?;
        Ok(self.faults_among(count))
    }

    fn table(&self, target: Target) -> (OutFormat, OutColumns) {
        let format = OutFormat {
            target,
            tokens: false,
            shape: Some(self.shape),
            threads: thread_count(self.threads),
        };
        match self.solutions && target.has_columns() {
            true => (
                format,
                OutColumns::of(&[Computed::Puzzle, Computed::Solution]),
            ),
            false => (format, OutColumns::of(&[Computed::Puzzle])),
        }
    }

    /// Says what is wrong with the settings.
    fn validate(&self) -> Result<(), String> {
        if let Some(clues) = self.clues {
            self.validate_clues(clues)?;
        } else if self.unique && self.shape.side() > LARGEST_MINIMAL_SIDE {
            return Err(format!(
                "minimal {} puzzles take too long to make; ask for unique ones with --clues {} or more",
                self.shape,
                self.fewest_unique_clues()
            ));
        }
        let share = self.invalid;
        if !(0.0..=1.0).contains(&share) {
            return Err(format!(
                "the invalid share must be from 0 to 1, not {share}"
            ));
        }
        Ok(())
    }

    fn validate_clues(&self, clues: usize) -> Result<(), String> {
        let shape = self.shape;
        let cells = shape.cells();
        let fewest = self.fewest_unique_clues();
        if clues > cells {
            return Err(format!(
                "a board has {cells} cells, so it cannot have {clues} clues"
            ));
        }
        if !self.unique || clues >= fewest {
            return Ok(());
        }
        Err(if shape != Shape::NINE {
            format!(
                "unique {shape} puzzles with {clues} clues cannot be found at random; ask for --clues {fewest} or more"
            )
        } else if clues < FEWEST_PROPER_CLUES {
            format!("no unique puzzle has {clues} clues; this generator needs at least {fewest}")
        } else {
            format!(
                "unique puzzles with {clues} clues are too rare to find at random; ask for at least {fewest} clues"
            )
        })
    }

    /// The clues of a puzzle that need not be unique, unless a count is set. That is about three
    /// cells in eight. Larger boards get more, or they would be very hard to solve.
    fn usual_clues(&self) -> usize {
        match self.shape.side() {
            4 => 6,
            6 => 14,
            8 => 24,
            9 => 30,
            12 => 56,
            16 => 110,
            _ => 350,
        }
    }

    /// The fewest clues that removing them at random reaches in reasonable time.
    fn fewest_unique_clues(&self) -> usize {
        let has_thin_boxes = self.shape.box_rows().min(self.shape.box_columns()) == 2;
        match self.shape.side() {
            4 => 4,
            6 => 9,
            8 => 17,
            9 => FEWEST_UNIQUE_CLUES.into(),
            12 if has_thin_boxes => 48,
            12 => 45,
            16 if has_thin_boxes => 100,
            16 => 92,
            _ => 290,
        }
    }

    /// The entries in a job: few enough that output keeps coming. The bytes depend on this number.
    fn job_size(&self) -> u64 {
        let (unique, solvable) = match self.shape.side() {
            ..=9 => (256, 2048),
            12 => (16, 512),
            16 => (1, 128),
            _ => (1, 8),
        };
        if self.unique { unique } else { solvable }
    }

    fn jobs(&self, count: u64) -> impl Iterator<Item = GeneratorJob> {
        let size = self.job_size();
        (0..count)
            .step_by(size as usize)
            .map(move |first| GeneratorJob {
                entries: first..count.min(first.saturating_add(size)),
                text: Vec::new(),
                converted: None,
            })
    }

    fn faults_among(&self, entries: u64) -> u64 {
        (entries as f64 * self.invalid).round() as u64
    }

    /// The lines of one job. They depend on the settings and the job's entries alone.
    fn make(&self, entries: Range<u64>) -> Vec<u8> {
        let mut rng = Rng::with_seed(scramble(scramble(self.seed) ^ entries.start));
        let count = (entries.end - entries.start) as usize;
        let faults = self.faults_among(entries.end) - self.faults_among(entries.start);
        if self.shape == Shape::NINE {
            let pairs = self.grids(count, &mut rng);
            self.lines(pairs, faults, &mut rng)
        } else {
            let pairs = self.boards(count, &mut rng);
            self.lines(pairs, faults, &mut rng)
        }
    }

    /// 9x9 puzzles, with their solutions.
    fn grids(&self, count: usize, rng: &mut Rng) -> Vec<(Grid, Grid)> {
        let kernel = Kernel::best();
        let mut pairs = Vec::with_capacity(count);
        if !self.unique {
            let clues = self.clues.unwrap_or(self.usual_clues()) as u8;
            for solution in nine::solutions(kernel, count, rng) {
                pairs.push((nine::sample(&solution, clues, rng), solution));
            }
            return pairs;
        }
        while pairs.len() < count {
            let batch = (count - pairs.len()).max(SMALLEST_DIGGING_BATCH);
            let solutions = nine::solutions(kernel, batch, rng);
            let puzzles = nine::dig(kernel, &solutions, self.clues.unwrap_or(0) as u8, rng);
            for (puzzle, solution) in puzzles.into_iter().zip(solutions) {
                // Digging can end above the clue count.
                if self.clues.is_none_or(|clues| puzzle.clues() == clues) {
                    pairs.push((puzzle, solution));
                }
            }
        }
        pairs.truncate(count);
        pairs
    }

    /// Puzzles of any other size, with their solutions.
    fn boards(&self, count: usize, rng: &mut Rng) -> Vec<(Board, Board)> {
        let mut maker = Maker::new(Kernel::best(), self.shape);
        let mut pairs = Vec::with_capacity(count);
        while pairs.len() < count {
            let solution = maker.solution(rng);
            let puzzle = if !self.unique {
                let clues = self.clues.unwrap_or(self.usual_clues());
                Some(any_size::sample(&solution, clues, rng))
            } else if let Some(clues) = self.clues {
                maker.dig_to(&solution, clues, rng)
            } else {
                maker.dig_fully(&solution, rng)
            };
            if let Some(puzzle) = puzzle {
                pairs.push((puzzle, solution));
            }
        }
        pairs
    }

    /// Writes puzzles and their solutions, with a fault in `faults` random ones.
    fn lines<B: Writable>(&self, pairs: Vec<(B, B)>, mut faults: u64, rng: &mut Rng) -> Vec<u8> {
        let count = pairs.len();
        let longest_line = 2 * (self.shape.cells() + 1);
        let mut text = Vec::with_capacity(count * longest_line);
        for (index, (puzzle, solution)) in pairs.into_iter().enumerate() {
            let mut fault = None;
            if rng.u64(..(count - index) as u64) < faults {
                faults -= 1;
                fault = Some(self.choose_fault(rng));
            }
            self.write_entry(puzzle, solution, fault, rng, &mut text);
        }
        text
    }

    fn choose_fault(&self, rng: &mut Rng) -> PlantedFault {
        let eighth = rng.u8(..8);
        let cell = rng.u32(..self.shape.cells() as u32) as usize;
        match eighth {
            // Every row of an array is whole.
            0 if self.target != Some(Target::Npy) => PlantedFault::LostCell(cell),
            1 => PlantedFault::StrayLetter(cell),
            2 | 3 if self.solutions => PlantedFault::WrongSolution(cell),
            _ => PlantedFault::Repeat,
        }
    }

    fn write_entry<B: Writable>(
        &self,
        mut puzzle: B,
        mut solution: B,
        fault: Option<PlantedFault>,
        rng: &mut Rng,
        out: &mut Vec<u8>,
    ) {
        match fault {
            Some(PlantedFault::Repeat) => puzzle.plant_repeat(&solution, rng),
            Some(PlantedFault::WrongSolution(cell)) => solution.spoil(cell),
            _ => {}
        }
        let start = out.len();
        puzzle.write(out);
        match fault {
            Some(PlantedFault::LostCell(cell)) => _ = out.remove(start + cell),
            Some(PlantedFault::StrayLetter(cell)) => out[start + cell] = B::STRAY_LETTER,
            _ => {}
        }
        if self.solutions {
            out.push(b',');
            solution.write(out);
        }
        out.push(b'\n');
    }
}

/// The boards on some lines, as the first columns of a table.
fn part_of(lines: &[u8], columns: &OutColumns) -> TablePart {
    let mut part = TablePart::default();
    part.columns
        .extend(columns.named.iter().map(|column| PartColumn {
            name: column.name.clone(),
            ..PartColumn::default()
        }));
    for line in crate::text::lines(lines) {
        part.rows += 1;
        for (column, board) in part
            .columns
            .iter_mut()
            .zip(line.split(|&byte| byte == b','))
        {
            column.values.push(Value::Word(board));
        }
    }
    part
}

/// Turns neighbouring numbers into unrelated ones.
fn scramble(value: u64) -> u64 {
    Rng::with_seed(value).u64(..)
}

/// A fault to plant in an entry. A number is the index of a cell.
#[derive(Clone, Copy)]
enum PlantedFault {
    Repeat,
    LostCell(usize),
    StrayLetter(usize),
    WrongSolution(usize),
}

/// What writing an entry needs from either kind of board.
trait Writable {
    /// A letter that is neither a value nor a blank.
    const STRAY_LETTER: u8;

    /// Appends one character for each cell.
    fn write(&self, out: &mut Vec<u8>);

    /// Writes a value of `solution` twice in one unit.
    fn plant_repeat(&mut self, solution: &Self, rng: &mut Rng);

    /// Gives a filled cell another value.
    fn spoil(&mut self, cell: usize);
}

impl Writable for Grid {
    const STRAY_LETTER: u8 = b'O';

    fn write(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.to_text(b'.'));
    }

    fn plant_repeat(&mut self, solution: &Self, rng: &mut Rng) {
        nine::plant_repeat(self, solution, rng);
    }

    fn spoil(&mut self, cell: usize) {
        self.0[cell] = self.0[cell] % 9 + 1;
    }
}

impl Writable for Board {
    const STRAY_LETTER: u8 = b'Z';

    fn write(&self, out: &mut Vec<u8>) {
        self.write_text(b'.', out);
    }

    fn plant_repeat(&mut self, solution: &Self, rng: &mut Rng) {
        any_size::plant_repeat(self, solution, rng);
    }

    fn spoil(&mut self, cell: usize) {
        any_size::spoil(self, cell);
    }
}
