//! Compressed and Parquet output on all cores, beside the usual encoder on one.
//!
//! Targets, on two cores: gzip at 6 times the speed of level 3, zstd at 3 times, and Parquet at
//! 1.2 times that of the parquet crate's own writer. No output is larger than its rival's.

use std::io::Write;

use divan::Bencher;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use sudoku_sieve::{Cleaning, Compressor, Generator, Input, Sieve, Target};

use crate::containers::{ENTRIES, parquet_file};
use crate::{generate, time};

const CODECS: [&str; 2] = ["gzip", "zstd"];

fn pairs() -> Vec<u8> {
    generate(Generator::new(1).unique(false).solutions(true), ENTRIES).into_bytes()
}

fn size_at_level_3(codec: &str, text: &[u8]) -> u64 {
    if codec == "zstd" {
        return zstd::encode_all(text, 3).unwrap().len() as u64;
    }
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(3));
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap().len() as u64
}

fn kept(input: Input<'_>, cleaning: Cleaning<'_>) -> u64 {
    Sieve::new().clean([input], cleaning).unwrap().valid
}

#[divan::bench(args = CODECS, sample_count = 3)]
fn compressed_at_level_3(bencher: Bencher<'_, '_>, codec: &str) {
    let text = pairs();
    time(bencher, ENTRIES, size_at_level_3(codec, &text), || {
        size_at_level_3(codec, &text)
    });
}

#[divan::bench(args = CODECS)]
fn compressed_sieve(bencher: Bencher<'_, '_>, codec: &str) {
    let text = pairs();
    let usual_size = size_at_level_3(codec, &text);
    let start = if codec == "zstd" {
        Compressor::zstd
    } else {
        Compressor::gzip
    };
    time(bencher, ENTRIES, ENTRIES, || {
        let mut compressor = start(Vec::new(), 0);
        let kept = kept(Input::slice("pairs", &text), Cleaning::new(&mut compressor));
        assert!(compressor.finish().unwrap().len() as u64 <= usual_size);
        kept
    });
}

#[divan::bench]
fn parquet_copied_by_the_crate(bencher: Bencher<'_, '_>) {
    let file = parquet_file();
    time(bencher, ENTRIES, ENTRIES, || {
        let reader = ParquetRecordBatchReader::try_new(file.reopen().unwrap(), 4096).unwrap();
        let mut batches = reader.map(Result::unwrap).peekable();
        let schema = batches.peek().unwrap().schema();
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
        let mut writer =
            ArrowWriter::try_new(std::io::sink(), schema, Some(properties.build())).unwrap();
        batches.for_each(|batch| writer.write(&batch).unwrap());
        writer.close().unwrap().file_metadata().num_rows() as u64
    });
}

#[divan::bench]
fn parquet_filtered(bencher: Bencher<'_, '_>) {
    let file = parquet_file();
    time(bencher, ENTRIES, ENTRIES, || {
        kept(Input::path(&file), Cleaning::new(&mut std::io::sink()))
    });
}

#[divan::bench]
fn parquet_from_csv(bencher: Bencher<'_, '_>) {
    let text = pairs();
    time(bencher, ENTRIES, ENTRIES, || {
        let mut sink = std::io::sink();
        let cleaning = Cleaning::new(&mut sink).to(Target::Parquet);
        kept(
            Input::slice("pairs", &text),
            cleaning.columns(["puzzle", "solution"]),
        )
    });
}
