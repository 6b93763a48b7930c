//! What is measured, and how one measurement is made.

use std::fmt;
use std::fs::File;
use std::time::Instant;

use anyhow::bail;
use sudoku_sieve::{Input, Kernel, Level, Sieve};

use super::data::{self, Answer, Data, Supply};
use super::machine::cpu_seconds;
use super::results::{BenchInput, LIMIT, Timing};
use super::textbook;
use crate::cli::choices::{LEVELS, name_of};

/// The fewest runs that have a median and a spread.
const FEWEST_RUNS: usize = 3;
/// A slow method gets as much data as lets it run about this many times.
const RUNS_OF_A_SLOW_METHOD: f64 = 5.0;

#[derive(Clone, Copy)]
enum Method {
    CountLines,
    Pipeline(Level, Kernel),
    Textbook(&'static str, fn(&[u8]) -> bool),
}

const TEXTBOOK_METHODS: [Method; 2] = [
    Method::Textbook("bitmasks", textbook::is_valid_by_bitmasks),
    Method::Textbook("hash_sets", textbook::is_valid_by_hash_sets),
];

/// One row of the results.
pub struct Case {
    method: Method,
    threads: usize,
    source: BenchInput,
}

/// The default kernel and the limit at every thread count, and then the kernel's rivals on one thread.
pub fn list(levels: &[Level], thread_counts: &[usize]) -> Vec<Case> {
    let best = Kernel::best();
    let mut slower_kernels: Vec<Kernel> = Kernel::available().collect();
    slower_kernels.retain(|&kernel| kernel != best);
    slower_kernels.reverse();

    let mut cases = Vec::new();
    for &level in levels {
        cases.extend(sweep(Method::Pipeline(level, best), thread_counts));
    }
    cases.extend(sweep(Method::CountLines, thread_counts));
    for &level in levels {
        for &kernel in &slower_kernels {
            cases.push(rival(Method::Pipeline(level, kernel)));
        }
        if level == Level::Rules {
            cases.extend(TEXTBOOK_METHODS.map(rival));
        }
    }
    cases
}

fn sweep(method: Method, thread_counts: &[usize]) -> Vec<Case> {
    let mut cases = Vec::new();
    for source in [BenchInput::Memory, BenchInput::Mapped] {
        for &threads in thread_counts {
            cases.push(Case {
                method,
                threads,
                source,
            });
        }
    }
    cases
}

fn rival(method: Method) -> Case {
    Case {
        method,
        threads: 1,
        source: BenchInput::Memory,
    }
}

impl Case {
    /// Runs for about `seconds`, on data of a size that suits the method.
    pub fn measure(&self, supply: &mut Supply, seconds: f64) -> anyhow::Result<Timing> {
        let level = match self.method {
            Method::CountLines | Method::Pipeline(Level::Rules, _) => {
                return self.repeat(&supply.reader, &supply.whole, seconds);
            }
            Method::Pipeline(level, _) => level,
            Method::Textbook(..) => Level::Rules,
        };
        // The whole data would take too long, so a trial finds how much of a sample to use.
        let most_bytes = supply.size;
        let sample = supply.sample(level)?;
        let sieve = Sieve::new();
        let trial = sample.repeat_to(sample.text.len() * self.threads)?;
        self.time(&sieve, &trial)?;
        let bytes_per_second = trial.bytes.len() as f64 / self.time(&sieve, &trial)?;
        let bytes = (bytes_per_second * seconds / RUNS_OF_A_SLOW_METHOD) as usize;
        self.repeat(&sieve, &sample.repeat_to(bytes.min(most_bytes))?, seconds)
    }

    /// Warms up once, and then runs until `seconds` have passed.
    fn repeat(&self, sieve: &Sieve, data: &Data, seconds: f64) -> anyhow::Result<Timing> {
        let start = Instant::now();
        self.time(sieve, data)?;
        let mut times = Vec::new();
        let cpu_before = cpu_seconds();
        while times.len() < FEWEST_RUNS || start.elapsed().as_secs_f64() < seconds {
            times.push(self.time(sieve, data)?);
        }
        let thread_seconds = times.iter().sum::<f64>() * self.threads as f64;
        let cpu_share = cpu_seconds()
            .zip(cpu_before)
            .map(|(after, before)| (after - before) / thread_seconds);
        times.sort_by(f64::total_cmp);
        let runs = times.len();
        let median = times[runs / 2];
        let lower_quartile = times[runs / 4];
        let upper_quartile = times[runs - 1 - runs / 4];
        Ok(Timing {
            workload: self.workload(),
            kernel: self.kernel(),
            threads: self.threads,
            source: self.source,
            entries_per_second: data.answer.entries as f64 / median,
            gigabytes_per_second: data.bytes.len() as f64 / median / 1e9,
            entries: data.answer.entries,
            runs,
            median_seconds: median,
            spread: (upper_quartile - lower_quartile) / median,
            speedup: None,
            efficiency: None,
            share_of_limit: None,
            cpu_share,
            disturbed: false,
            ratio: None,
            within_noise: None,
        })
    }

    /// The seconds that one run takes. A wrong answer is an error.
    fn time(&self, sieve: &Sieve, data: &Data) -> anyhow::Result<f64> {
        let start = Instant::now();
        let answer = self.run(sieve, data)?;
        let seconds = start.elapsed().as_secs_f64();
        let expected = match self.method {
            Method::CountLines => Answer::all_valid(data.lines),
            _ => data.answer,
        };
        if answer != expected {
            bail!("wrong answer from {self}: {answer:?}, not {expected:?}");
        }
        Ok(seconds)
    }

    fn run(&self, sieve: &Sieve, data: &Data) -> anyhow::Result<Answer> {
        match self.method {
            Method::CountLines => Ok(Answer::all_valid(self.count_lines(data)?)),
            Method::Pipeline(level, kernel) => {
                let sieve = sieve.clone().require(level).kernel(kernel);
                let name = data.path.to_string_lossy();
                let input = match self.source {
                    BenchInput::Memory => Input::slice(&name, &data.bytes),
                    BenchInput::Mapped => Input::path(&data.path),
                };
                data::check(&sieve.threads(self.threads), input)
            }
            Method::Textbook(_, is_valid) => Ok(Answer {
                entries: data.lines,
                invalid: textbook::count_invalid(&data.bytes, is_valid),
            }),
        }
    }

    /// Like the pipeline, this pays for starting its threads and for mapping the file.
    fn count_lines(&self, data: &Data) -> anyhow::Result<u64> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads)
            .build()?;
        if self.source == BenchInput::Memory {
            return Ok(pool.install(|| textbook::count_lines(&data.bytes)));
        }
        let file = File::open(&data.path)?;
        // SAFETY: nothing changes the file during a benchmark.
        let mapping = unsafe { memmap2::Mmap::map(&file)? };
        Ok(pool.install(|| textbook::count_lines(&mapping)))
    }

    fn workload(&self) -> &'static str {
        match self.method {
            Method::CountLines => LIMIT,
            Method::Pipeline(level, _) => name_of(LEVELS, level),
            Method::Textbook(..) => name_of(LEVELS, Level::Rules),
        }
    }

    fn kernel(&self) -> String {
        match self.method {
            Method::CountLines => "memchr".into(),
            Method::Pipeline(_, kernel) => kernel.to_string(),
            Method::Textbook(name, _) => name.into(),
        }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let workload = self.workload();
        write!(f, "{workload}, {}, -j {}", self.kernel(), self.threads)
    }
}
