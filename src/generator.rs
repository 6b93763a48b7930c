//! Makes datasets.

use std::io::Write;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use fastrand::Rng;

use crate::error::Error;
use crate::pipeline::pool::{Stage, Workers, thread_count};
use crate::simd::Kernel;
use crate::sudoku::generate::{self, FEWEST_UNIQUE_CLUES};
use crate::sudoku::grid::Grid;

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
    clues: Option<usize>,
    unique: bool,
    solutions: bool,
    invalid: f64,
    threads: usize,
}

struct Job {
    entries: Range<u64>,
    text: Vec<u8>,
}

impl Generator {
    /// Makes solvable puzzles of 30 clues, on all cores.
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            clues: None,
            unique: false,
            solutions: false,
            invalid: 0.0,
            threads: 0,
        }
    }

    /// The number of clues in each puzzle: up to 81, and at least 21 for unique ones.
    pub fn clues(self, clues: usize) -> Self {
        Self {
            clues: Some(clues),
            ..self
        }
    }

    /// Whether each puzzle has exactly one solution. Unless a clue count is set, they are minimal.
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

    /// Writes `count` entries, and returns how many of them have a fault.
    pub fn write(&self, count: u64, mut out: impl Write + Send) -> Result<u64, Error> {
        self.validate()?;
        out.write_all(if self.solutions {
            b"puzzle,solution\n"
        } else {
            b""
        })?;
        let (stop, mut written) = (AtomicBool::new(false), Ok(()));
        let stages = [
            Stage::parallel(|job: &mut Job| {
                job.text = self.make(job.entries.clone());
                None
            }),
            Stage::ordered(|job: &mut Job| {
                if let Err(error) = out.write_all(&job.text) {
                    written = Err(error);
                    stop.store(true, Ordering::Relaxed);
                }
                None
            }),
        ];
        let size = if self.unique { 256 } else { 2048 };
        Workers::start(thread_count(self.threads)).run(&stages, &stop, |feed| {
            let job = |first: u64| Job {
                entries: first..count.min(first.saturating_add(size)),
                text: Vec::new(),
            };
            (0..count)
                .step_by(size as usize)
                .all(|first| feed.push(job(first), 1));
        });
        drop(stages);
        written.and_then(|()| out.flush())?;
        Ok(self.faults_among(count))
    }

    fn validate(&self) -> Result<(), Error> {
        Err(Error::Usage(match self.clues {
            Some(clues @ 82..) => format!("a board has 81 cells, so it cannot have {clues} clues"),
            Some(clues @ ..17) if self.unique => format!(
                "no unique puzzle has {clues} clues; this generator needs at least {FEWEST_UNIQUE_CLUES}"
            ),
            Some(clues) if self.unique && clues < FEWEST_UNIQUE_CLUES.into() => {
                format!(
                    "unique puzzles with {clues} clues are too rare to find at random; ask for at least {FEWEST_UNIQUE_CLUES} clues"
                )
            }
            _ if !(0.0..=1.0).contains(&self.invalid) => {
                format!(
                    "the invalid share must be from 0 to 1, not {}",
                    self.invalid
                )
            }
            _ => return Ok(()),
        }))
    }

    fn faults_among(&self, entries: u64) -> u64 {
        (entries as f64 * self.invalid).round() as u64
    }

    /// The lines of one job. They depend on the seed and the job's first entry alone.
    fn make(&self, entries: Range<u64>) -> Vec<u8> {
        let scramble = |value: u64| Rng::with_seed(value).u64(..);
        let mut rng = Rng::with_seed(scramble(scramble(self.seed) ^ entries.start));
        let count = (entries.end - entries.start) as usize;
        let (mut faults, mut text) = (
            self.faults_among(entries.end) - self.faults_among(entries.start),
            Vec::with_capacity(164 * count),
        );
        for (index, (puzzle, solution)) in self.puzzles(count, &mut rng).into_iter().enumerate() {
            let faulty = rng.u64(..(count - index) as u64) < faults;
            faults -= u64::from(faulty);
            self.write_entry(puzzle, solution, faulty, &mut rng, &mut text);
        }
        text
    }

    fn puzzles(&self, count: usize, rng: &mut Rng) -> Vec<(Grid, Grid)> {
        let (kernel, clues, mut made) = (
            Kernel::best(),
            self.clues.map(|clues| clues as u8),
            Vec::with_capacity(count),
        );
        while made.len() < count {
            // Digging can end above the clue count, and a retry should still fill the lanes.
            let solutions = generate::solutions(
                kernel,
                (count - made.len()).max(if self.unique { 64 } else { 0 }),
                rng,
            );
            let puzzles = match self.unique {
                true => generate::dig(kernel, &solutions, clues.unwrap_or(0), rng),
                false => solutions
                    .iter()
                    .map(|solution| generate::sample(solution, clues.unwrap_or(30), rng))
                    .collect(),
            };
            made.extend(
                puzzles
                    .into_iter()
                    .zip(solutions)
                    .filter(|(puzzle, _)| self.clues.is_none_or(|clues| puzzle.clues() == clues)),
            );
        }
        made.truncate(count);
        made
    }

    /// Most faults are a repeated digit. The others are a lost cell, a letter or a wrong solution.
    fn write_entry(
        &self,
        mut puzzle: Grid,
        mut solution: Grid,
        faulty: bool,
        rng: &mut Rng,
        out: &mut Vec<u8>,
    ) {
        let (fault, start) = (
            faulty.then(|| (rng.u8(..8), rng.u32(..81) as usize)),
            out.len(),
        );
        match fault {
            None | Some((0 | 1, _)) => {}
            Some((2 | 3, cell)) if self.solutions => solution.0[cell] = solution.0[cell] % 9 + 1,
            Some(_) => generate::plant_repeat(&mut puzzle, &solution, rng),
        }
        out.extend_from_slice(&puzzle.to_text(b'.'));
        match fault {
            Some((0, cell)) => _ = out.remove(start + cell),
            Some((1, cell)) => out[start + cell] = b'O',
            _ => {}
        }
        if self.solutions {
            out.push(b',');
            out.extend_from_slice(&solution.to_text(b'.'));
        }
        out.push(b'\n');
    }
}
