//! Compressed files, arrays, Parquet, Arrow and folders on all cores, beside only getting their bytes.
//!
//! Targets: 80% of a decoder's own speed; a zip at 90% of gzip's; an array of bytes in twice the
//! time of counting as many lines; int64 and Arrow no slower than reading their files; no slower than loading Parquet's columns; at most twice the time of
//! reading many small files.

use std::io::{Cursor, Read, Write};
use std::sync::Arc;

use divan::Bencher;
use parquet::column::reader::get_typed_column_reader;
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::properties::WriterProperties;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::SerializedFileWriter;
use sudoku_sieve::{Cleaning, Generator, Input, Sieve, Target};

use crate::{count_valid, generate, textbook, time};

const CODECS: [&str; 4] = ["gzip", "zstd", "bzip2", "xz"];
pub(crate) const ENTRIES: u64 = 300_000;
const FILES: u64 = 100_000;

fn pack(codec: &str) -> Vec<u8> {
    let (text, mut packed) = (
        generate(Generator::new(1).unique(false), ENTRIES),
        Vec::new(),
    );
    let text = text.as_bytes();
    let mut encoder: Box<dyn Read> = match codec {
        "gzip" => Box::new(flate2::read::GzEncoder::new(text, Default::default())),
        "zstd" => Box::new(zstd::stream::read::Encoder::new(text, 0).unwrap()),
        "bzip2" => Box::new(bzip2::read::BzEncoder::new(text, Default::default())),
        _ => Box::new(liblzma::read::XzEncoder::new(text, 1)),
    };
    encoder.read_to_end(&mut packed).unwrap();
    packed
}

#[divan::bench(args = CODECS)]
fn compressed_decoder_alone(bencher: Bencher<'_, '_>, codec: &str) {
    let packed = &pack(codec)[..];
    time(bencher, ENTRIES, 82 * ENTRIES, || {
        let decoder: Box<dyn Read> = match codec {
            "gzip" => Box::new(flate2::bufread::GzDecoder::new(packed)),
            "zstd" => Box::new(zstd::Decoder::with_buffer(packed).unwrap()),
            "bzip2" => Box::new(bzip2::bufread::BzDecoder::new(packed)),
            _ => Box::new(liblzma::bufread::XzDecoder::new(packed)),
        };
        std::io::copy(
            &mut std::io::BufReader::with_capacity(256 << 10, decoder),
            &mut std::io::sink(),
        )
        .unwrap()
    });
}

#[divan::bench(args = CODECS)]
fn compressed_sieve(bencher: Bencher<'_, '_>, codec: &str) {
    let packed = pack(codec);
    time(bencher, ENTRIES, ENTRIES, || {
        count_valid(&Sieve::new(), Input::slice(codec, &packed))
    });
}

#[divan::bench]
fn compressed_zip_sieve(bencher: Bencher<'_, '_>) {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default();
    archive.start_file("puzzles.txt", options).unwrap();
    let text = generate(Generator::new(1).unique(false), ENTRIES);
    archive.write_all(text.as_bytes()).unwrap();
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(archive.finish().unwrap().get_ref()).unwrap();
    time(bencher, ENTRIES, ENTRIES, || {
        count_valid(&Sieve::new(), Input::path(&file))
    });
}

const ARRAY_ROWS: u64 = 10 * ENTRIES;

#[divan::bench]
fn npy_newline_count(bencher: Bencher<'_, '_>) {
    let mut file = tempfile::tempfile().unwrap();
    let text = generate(Generator::new(1).unique(false), ENTRIES).repeat(10);
    file.write_all(text.as_bytes()).unwrap();
    time(bencher, ARRAY_ROWS, ARRAY_ROWS, || {
        // SAFETY: the file has no name, so nothing else can change it.
        let mapping = unsafe { memmap2::Mmap::map(&file) }.unwrap();
        textbook::count_lines(&mapping)
    });
}

#[divan::bench]
fn npy_sieve(bencher: Bencher<'_, '_>) {
    let header = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': ({ARRAY_ROWS}, 81)}}");
    let text = generate(Generator::new(1).unique(false), ENTRIES).replace('\n', "");
    let cells: Vec<u8> = text.bytes().map(|c| c.saturating_sub(b'0')).collect();
    let mut file = tempfile::NamedTempFile::new().unwrap();
    // Version 1, with a header of 118 bytes.
    file.write_all(b"\x93NUMPY\x01\x00\x76\x00").unwrap();
    writeln!(file, "{header:117}").unwrap();
    file.write_all(&cells.repeat(10)).unwrap();
    time(bencher, ARRAY_ROWS, ARRAY_ROWS, || {
        count_valid(&Sieve::new(), Input::path(&file))
    });
}

fn int64_file() -> tempfile::NamedTempFile {
    let header = format!("{{'descr': '<i8', 'fortran_order': False, 'shape': ({ENTRIES}, 81)}}");
    let text = generate(Generator::new(1).unique(false), ENTRIES).replace('\n', "");
    let cells = text
        .bytes()
        .map(|cell| i64::from(cell.saturating_sub(b'0')));
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(b"\x93NUMPY\x01\x00\x76\x00").unwrap();
    writeln!(file, "{header:117}").unwrap();
    file.write_all(&cells.flat_map(i64::to_le_bytes).collect::<Vec<u8>>())
        .unwrap();
    file
}

fn arrow_file() -> tempfile::NamedTempFile {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let pairs = generate(Generator::new(1).unique(false).solutions(true), ENTRIES);
    let cleaning = Cleaning::new(&mut file)
        .to(Target::Arrow)
        .columns(["puzzle", "solution"]);
    Sieve::new()
        .clean([Input::slice("pairs", pairs.as_bytes())], cleaning)
        .unwrap();
    file
}

fn plain_file(kind: &str) -> tempfile::NamedTempFile {
    if kind == "int64" {
        int64_file()
    } else {
        arrow_file()
    }
}

#[divan::bench(args = ["int64", "arrow"])]
fn binary_read_alone(bencher: Bencher<'_, '_>, kind: &str) {
    let file = plain_file(kind);
    let length = file.as_file().metadata().unwrap().len();
    time(bencher, ENTRIES, length, || {
        std::fs::read(&file).unwrap().len() as u64
    });
}

#[divan::bench(args = ["int64", "arrow"])]
fn binary_sieve(bencher: Bencher<'_, '_>, kind: &str) {
    let file = plain_file(kind);
    time(bencher, ENTRIES, ENTRIES, || {
        count_valid(&Sieve::new(), Input::path(&file))
    });
}

/// Puzzles and solutions, packed with Snappy in one row group, as pandas writes them.
pub(crate) fn parquet_file() -> tempfile::NamedTempFile {
    let (file, table) = (
        tempfile::NamedTempFile::new().unwrap(),
        generate(Generator::new(1).unique(false).solutions(true), ENTRIES),
    );
    let schema =
        "message m { required binary puzzle (STRING); required binary solution (STRING); }";
    let schema = Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap());
    let properties = WriterProperties::builder()
        .set_compression(parquet::basic::Compression::SNAPPY)
        .build();
    let mut writer =
        SerializedFileWriter::new(file.as_file(), schema, Arc::new(properties)).unwrap();
    for rows in table
        .lines()
        .skip(1)
        .collect::<Vec<_>>()
        .chunks(ENTRIES as usize)
    {
        let mut group = writer.next_row_group().unwrap();
        for start in [0, 82] {
            let values: Vec<ByteArray> = rows.iter().map(|row| row[start..][..81].into()).collect();
            let mut column = group.next_column().unwrap().unwrap();
            column
                .typed::<ByteArrayType>()
                .write_batch(&values, None, None)
                .unwrap();
            column.close().unwrap();
        }
        group.close().unwrap();
    }
    writer.close().unwrap();
    file
}

#[divan::bench]
fn parquet_columns_alone(bencher: Bencher<'_, '_>) {
    let file = parquet_file();
    time(bencher, ENTRIES, 2 * ENTRIES, || {
        let reader = SerializedFileReader::new(file.reopen().unwrap()).unwrap();
        let load = |n: usize| {
            let column = reader
                .get_row_group(n / 2)
                .unwrap()
                .get_column_reader(n % 2)
                .unwrap();
            let mut column = get_typed_column_reader::<ByteArrayType>(column);
            column
                .read_records(ENTRIES as usize, None, None, &mut Vec::new())
                .unwrap()
                .0 as u64
        };
        (0..2 * reader.num_row_groups()).map(load).sum()
    });
}

#[divan::bench]
fn parquet_sieve(bencher: Bencher<'_, '_>) {
    let file = parquet_file();
    time(bencher, ENTRIES, ENTRIES, || {
        count_valid(&Sieve::new(), Input::path(&file))
    });
}

/// One nine-row grid to a file.
fn folder() -> tempfile::TempDir {
    let folder = tempfile::Builder::new().prefix("grids").tempdir().unwrap();
    for (n, puzzle) in generate(Generator::new(1).unique(false), FILES)
        .lines()
        .enumerate()
    {
        let rows: String = (0..9)
            .flat_map(|row| [&puzzle[9 * row..][..9], "\n"])
            .collect();
        std::fs::write(folder.path().join(format!("{n}.sdk")), rows).unwrap();
    }
    folder
}

#[divan::bench]
fn small_files_read_alone(bencher: Bencher<'_, '_>) {
    let folder = folder();
    time(bencher, FILES, 90 * FILES, || {
        let entries = std::fs::read_dir(&folder).unwrap();
        entries
            .map(|entry| std::fs::read(entry.unwrap().path()).unwrap().len() as u64)
            .sum()
    });
}

#[divan::bench]
fn small_files_sieve(bencher: Bencher<'_, '_>) {
    let folder = folder();
    time(bencher, FILES, FILES, || {
        count_valid(&Sieve::new(), Input::path(&folder))
    });
}
