//! Writes what a generator makes without checking it, which lets it have planted faults.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Generator;
use super::recipe::{Pair, Recipe};
use crate::error::Error;
use crate::format::value::Value;
use crate::output::columns::{Computed, OutColumns};
use crate::output::convert::{Conversion, OutFormat, Prepared};
use crate::output::losses::Losses;
use crate::output::part::{PartColumn, TablePart};
use crate::output::quota::Share;
use crate::output::target::Target;
use crate::pool::{Stage, Workers, thread_count};
use crate::simd::Kernel;

#[derive(Default)]
struct GeneratorJob {
    number: u64,
    pairs: Vec<Pair>,
    share: Share,
    text: Vec<u8>,
    /// The same entries, if they are converted.
    converted: Option<Prepared>,
}

pub(super) fn write(
    generator: &Generator,
    count: u64,
    out: &mut (dyn Write + Send),
    watcher: &mut (dyn FnMut(u64) + Send),
) -> Result<u64, Error> {
    let recipe = Recipe::new(generator, "", Kernel::best())?;
    let mut quota = recipe.quota(count);
    let table = generator.target.map(|target| table_of(generator, target));
    let mut conversion = None;
    if let Some((format, columns)) = &table {
        conversion = Some(Conversion::start(*format, columns, out)?);
    } else if generator.solutions {
        out.write_all(b"puzzle,solution\n")?;
    }
    let stop = AtomicBool::new(false);
    let mut written = Ok(());
    let stages = [
        Stage::parallel(|job: &mut GeneratorJob| {
            job.pairs = recipe.make(job.number);
            None
        }),
        Stage::ordered(|job: &mut GeneratorJob| {
            job.share = quota.take(job.pairs.len());
            job.pairs.truncate(job.share.entries);
            None
        }),
        Stage::parallel(|job: &mut GeneratorJob| {
            job.text = generator.lines(
                std::mem::take(&mut job.pairs),
                job.share.before,
                recipe.seed,
            );
            if let Some((format, columns)) = &table {
                let part = part_of(&job.text, columns);
                job.converted = Some(Prepared::new(part, Losses::default(), *format, columns));
            }
            None
        }),
        Stage::ordered(|job: &mut GeneratorJob| {
            let result = match conversion.as_mut().zip(job.converted.take()) {
                Some((conversion, rows)) => conversion.write(rows, out),
                None => out.write_all(&job.text).map_err(Error::from),
            };
            watcher(job.share.before + job.share.entries as u64);
            if let Some(end) = result.err().map(Err).or(job.share.end.take()) {
                written = end;
                stop.store(true, Ordering::Relaxed);
            }
            None
        }),
    ];
    Workers::start(thread_count(generator.threads)).run(&stages, &stop, |feed| {
        for number in 0.. {
            if !feed.push(
                GeneratorJob {
                    number,
                    ..GeneratorJob::default()
                },
                1,
            ) {
                break;
            }
        }
    });
    drop(stages);
    written?;
    if let Some(mut conversion) = conversion {
        conversion.finish(out)?;
    }
    out.flush()?;
    Ok(generator.faults_among(count))
}

fn table_of(generator: &Generator, target: Target) -> (OutFormat, OutColumns) {
    let format = OutFormat {
        target,
        tokens: false,
        shape: Some(generator.shape),
        threads: thread_count(generator.threads),
    };
    let columns = match generator.solutions && target.has_columns() {
        true => OutColumns::of(&[Computed::Puzzle, Computed::Solution]),
        false => OutColumns::of(&[Computed::Puzzle]),
    };
    (format, columns)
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
