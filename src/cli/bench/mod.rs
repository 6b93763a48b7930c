//! `bench`: measures the real pipeline on this machine.

mod data;
#[cfg(feature = "plot")]
mod plot;
mod results;
mod textbook;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{bail, ensure};
use clap::Args;
use data::{Answer, Data, Tile};
use results::{LIMIT, Machine, Results, Row, Source};
use sudoku_sieve::{Input, Kernel, Level, Sieve};

use super::clashes::refuse_clashes;
use super::destination::Destination;
use super::options::{LEVELS, Messages, Reading, one_of, thread_count};
use super::process::Outcome;
use super::{progress, terminal};

pub const HELP: &str = "\
Every run's answer is verified. Close other programs first.

Examples:
  sudoku-sieve bench
  sudoku-sieve bench -j 1,8,64 --plot scaling.svg
  sudoku-sieve bench sudoku.csv --require unique --json

Exit codes:
  0  done
  2  trouble, or a wrong answer";

#[derive(Args)]
pub struct Bench {
    /// A file to measure, which must fit in memory [default: generated puzzles]
    input: Option<PathBuf>,
    /// The thread counts [default: 1, 2, 4, ... and all cores]
    #[arg(short = 'j', long, value_name = "N,...", value_delimiter = ',', value_parser = thread_count)]
    threads: Vec<usize>,
    /// Measure this level alone [default: rules and unique]
    #[arg(long, value_name = "LEVEL", value_parser = one_of(LEVELS))]
    require: Option<Level>,
    /// The size of the generated data, such as 500M or 2GiB [default: 256 MiB, or 4 times the CPU's cache]
    #[arg(long, value_parser = size, conflicts_with = "input")]
    size: Option<usize>,
    /// About how long to measure, in all
    #[arg(long, value_name = "S", default_value = "16", value_parser = seconds)]
    seconds: f64,
    /// Draw the scaling curves
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    messages: Messages,
}

fn size(text: &str) -> Result<usize, &'static str> {
    let (number, unit) =
        text.split_at(text.find(|c: char| c.is_alphabetic()).unwrap_or(text.len()));
    let scale = match &*unit.to_lowercase() {
        "" | "b" => 1,
        "k" | "kib" => 1 << 10,
        "m" | "mib" => 1 << 20,
        "g" | "gib" => 1 << 30,
        "kb" => 1_000,
        "mb" => 1_000_000,
        "gb" => 1_000_000_000,
        _ => 0,
    };
    let bytes = number.trim().parse::<f64>().unwrap_or(0.0) * f64::from(scale);
    (1e3..1e13)
        .contains(&bytes)
        .then_some(bytes as usize)
        .ok_or("give a size of at least 1K, such as 500M or 2GiB")
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|seconds| (1e-6..1e6).contains(seconds))
        .ok_or("give a positive number of seconds")
}

#[derive(Clone, Copy)]
enum Method {
    CountLines,
    Pipeline(Level, Kernel),
    Textbook(&'static str, fn(&[u8]) -> bool),
}

struct Case {
    method: Method,
    threads: usize,
    source: Source,
}

impl Bench {
    pub fn run(self) -> anyhow::Result<Outcome> {
        self.messages.set_colors();
        ensure!(
            self.plot.is_none() || cfg!(feature = "plot"),
            "this build cannot plot; install it with `--features plot`"
        );
        refuse_clashes(
            &Vec::from_iter(self.input.as_deref()),
            &Vec::from_iter(self.plot.as_deref().into_iter().chain([Path::new("-")])),
        )?;
        let plot = self
            .plot
            .as_deref()
            .map(|path| Destination::open(Some(path)))
            .transpose()?;
        let mut results = Results {
            version: env!("CARGO_PKG_VERSION"),
            machine: Machine::this(),
            results: Vec::new(),
        };
        self.measure(&mut results)?;
        results.compare();
        #[cfg(feature = "plot")]
        let plot = plot
            .map(|mut file| {
                anyhow::Ok(
                    std::io::Write::write_all(&mut file, plot::draw(&results)?.as_bytes())
                        .map(|()| file)?,
                )
            })
            .transpose()?;
        Destination::commit_all(plot)?;
        let text = if self.json {
            serde_json::to_string_pretty(&results)? + "\n"
        } else {
            results.table(terminal::width(&console::Term::stdout()))
        };
        Destination::save(None, text.as_bytes()).map(|()| Outcome::Done)
    }

    /// The default kernel at every thread count from both sources, then its rivals on the fewest threads.
    fn cases(&self, cores: usize) -> Vec<Case> {
        let doubling = std::iter::successors(Some(1), |threads| Some(2 * threads))
            .take_while(|&threads| threads < cores);
        let mut threads = if self.threads.is_empty() {
            doubling.chain([cores]).collect()
        } else {
            self.threads.clone()
        };
        threads.sort_unstable();
        threads.dedup();
        let threads = &threads;
        let sweep = |method| {
            [Source::Memory, Source::Mapped]
                .into_iter()
                .flat_map(move |source| {
                    threads.iter().map(move |&threads| Case {
                        method,
                        threads,
                        source,
                    })
                })
        };
        let mut cases: Vec<Case> = sweep(Method::CountLines).collect();
        for level in self
            .require
            .map_or(vec![Level::Rules, Level::Unique], |level| vec![level])
        {
            cases.extend(sweep(Method::Pipeline(level, Kernel::best())));
            let slower: Vec<Kernel> = Kernel::available()
                .filter(|&kernel| kernel != Kernel::best())
                .collect();
            cases.extend(slower.iter().rev().map(|&kernel| Case {
                method: Method::Pipeline(level, kernel),
                threads: threads[0],
                source: Source::Memory,
            }));
            if level == Level::Rules && threads[0] == 1 {
                let methods = [
                    Method::Textbook("bitmasks", textbook::by_bitmasks),
                    Method::Textbook("hash_sets", textbook::by_hash_sets),
                ];
                cases.extend(methods.map(|method| Case {
                    method,
                    threads: 1,
                    source: Source::Memory,
                }));
            }
        }
        cases
    }

    fn measure(&self, results: &mut Results) -> anyhow::Result<()> {
        let cases = self.cases(results.machine.logical_cores);
        let bar = progress::bar(&self.messages, || Some(cases.len() as u64), "{pos}/{len}");
        bar.as_ref()
            .inspect(|bar| bar.set_message("preparing data,"));
        let (reader, each) = (
            self.reading.apply(Sieve::new())?,
            self.seconds / cases.len() as f64,
        );
        let size = self.size.unwrap_or(
            results
                .machine
                .cache_bytes
                .map_or(0, |cache| 4 * cache)
                .max(256 << 20),
        );
        let most = |count: usize| count.min(size / 82).max(1);
        let large = match &self.input {
            Some(path) => Data::load(&reader, path)?,
            None => Tile::generate(most(100_000) as u64, false)?.repeat(size)?,
        };
        // Slow methods run on a sample, repeated to take about a fifth of a case's time.
        let tile = |level: Level| match &self.input {
            Some(_) => Tile::sample(&reader, &large, 4096, level),
            None => Tile::generate(most(4096) as u64, level > Level::Rules),
        };
        let mut sample: Option<(Level, Tile)> = None;
        for case in &cases {
            let (workload, kernel) = case.names();
            bar.as_ref().inspect(|bar| {
                bar.set_message(format!("{workload}, {kernel}, -j {},", case.threads))
            });
            let level = match case.method {
                Method::CountLines | Method::Pipeline(Level::Rules, _) => None,
                Method::Pipeline(level, _) => Some(level),
                Method::Textbook(..) => Some(Level::Rules),
            };
            results.results.push(match level {
                None => case.measure(&reader, &large, each)?,
                Some(level) => {
                    let (_, tile) = match sample.take().filter(|sample| sample.0 == level) {
                        Some(kept) => sample.insert(kept),
                        None => sample.insert((level, tile(level)?)),
                    };
                    let trial = case.measure(
                        &Sieve::new(),
                        &tile.repeat(tile.text.len() * case.threads)?,
                        0.0,
                    )?;
                    let bytes = (trial.gigabytes_per_second * 1e9 * each / 5.0) as usize;
                    case.measure(&Sieve::new(), &tile.repeat(bytes.min(size))?, each)?
                }
            });
            bar.as_ref().inspect(|bar| bar.inc(1));
        }
        Ok(())
    }
}

impl Case {
    fn names(&self) -> (&'static str, String) {
        match self.method {
            Method::CountLines => (LIMIT, "memchr".into()),
            Method::Pipeline(level, kernel) => (
                LEVELS
                    .iter()
                    .find(|named| named.2 == level)
                    .map_or("", |named| named.0),
                kernel.to_string(),
            ),
            Method::Textbook(name, _) => ("rules", name.into()),
        }
    }

    /// The answer in the form that this method gives.
    fn run(&self, sieve: &Sieve, data: &Data) -> anyhow::Result<Answer> {
        match self.method {
            Method::CountLines => {
                let pool = rayon::ThreadPoolBuilder::new()
                    .num_threads(self.threads)
                    .build()?;
                // SAFETY: nothing changes the file during a benchmark.
                let map = (self.source == Source::Mapped)
                    .then(|| unsafe { memmap2::Mmap::map(&std::fs::File::open(&data.path)?) })
                    .transpose()?;
                Ok((
                    pool.install(|| textbook::count_lines(map.as_deref().unwrap_or(&data.bytes))),
                    0,
                ))
            }
            Method::Pipeline(level, kernel) => {
                let name = data.path.to_string_lossy();
                let input = if self.source == Source::Mapped {
                    Input::path(&data.path)
                } else {
                    Input::slice(&name, &data.bytes)
                };
                data::check(
                    &sieve
                        .clone()
                        .require(level)
                        .kernel(kernel)
                        .threads(self.threads),
                    input,
                )
            }
            Method::Textbook(_, is_valid) => Ok((
                data.answer.0,
                textbook::count_invalid(&data.bytes, is_valid),
            )),
        }
    }

    /// Warms up once, then repeats for `seconds`: at least three times, unless no time is given.
    fn measure(&self, sieve: &Sieve, data: &Data, seconds: f64) -> anyhow::Result<Row> {
        let (workload, kernel) = self.names();
        let expected = match self.method {
            Method::CountLines => (
                data.bytes.iter().filter(|&&byte| byte == b'\n').count() as u64,
                0,
            ),
            _ => data.answer,
        };
        let (started, mut times) = (Instant::now(), Vec::new());
        while times.len() < if seconds > 0.0 { 4 } else { 2 }
            || started.elapsed().as_secs_f64() < seconds
        {
            let start = Instant::now();
            let answer = self.run(sieve, data)?;
            times.push(start.elapsed().as_secs_f64());
            if answer != expected {
                bail!(
                    "wrong answer from {workload} with {kernel}: entries and invalid are {answer:?}, not {expected:?}"
                );
            }
        }
        let times = &mut times[1..];
        times.sort_by(f64::total_cmp);
        let (runs, median) = (times.len(), times[times.len() / 2]);
        Ok(Row {
            workload,
            kernel,
            threads: self.threads,
            source: self.source,
            entries_per_second: data.answer.0 as f64 / median,
            gigabytes_per_second: data.bytes.len() as f64 / median / 1e9,
            entries: data.answer.0,
            runs,
            median_seconds: median,
            spread: (times[runs - 1 - runs / 4] - times[runs / 4]) / median,
            speedup: 1.0,
            efficiency: 1.0,
            share_of_limit: None,
        })
    }
}
