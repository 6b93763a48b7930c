//! Compressed files and archives, whole and broken.

use std::io::{Cursor, Read, Write};

use sudoku_sieve::{Generator, Input, Sieve};

use crate::scratch::*;

fn drain(mut encoder: impl Read) -> Vec<u8> {
    let mut packed = Vec::new();
    encoder.read_to_end(&mut packed).unwrap();
    packed
}

pub fn gzip(text: &[u8]) -> Vec<u8> {
    drain(flate2::read::GzEncoder::new(
        text,
        flate2::Compression::fast(),
    ))
}

fn zstd(text: &[u8]) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder
        .include_checksum(true)
        .and_then(|()| encoder.write_all(text))
        .unwrap();
    encoder.finish().unwrap()
}

fn bzip2(text: &[u8]) -> Vec<u8> {
    drain(bzip2::read::BzEncoder::new(
        text,
        bzip2::Compression::fast(),
    ))
}

fn xz(text: &[u8]) -> Vec<u8> {
    drain(liblzma::read::XzEncoder::new(text, 0))
}

type Pack = fn(&[u8]) -> Vec<u8>;

const CODECS: [(&str, Pack); 4] = [("gzip", gzip), ("zstd", zstd), ("bzip2", bzip2), ("xz", xz)];

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        zip.start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, content) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        tar.append_data(&mut header, name, *content).unwrap();
    }
    tar.into_inner().unwrap()
}

#[test]
fn every_member_of_a_compressed_stream_is_read() {
    let text = generated(Generator::new(3).invalid(0.01), 5000);
    let scratch = Scratch::new();
    let expected = scratch.pipe("", &text).exits(1).out;
    for (name, pack) in CODECS {
        let (first, second) = text.as_bytes().split_at(100_001);
        assert_eq!(
            scratch.pipe("", [pack(first), pack(second)].concat()).out,
            expected,
            "{name}"
        );
    }
}

#[test]
fn archives_are_read_in_stored_order_or_by_member() {
    let (bad, packed) = (BAD.as_bytes(), gzip(BAD.as_bytes()));
    let members = [
        ("z.txt", bad),
        ("notes.md", b"Hello."),
        ("in/a.txt.gz", &packed),
        ("__MACOSX/z.txt", bad),
    ];
    for archive in [zip(&members), tar(&members), xz(&tar(&members))] {
        let scratch = Scratch::with("all", &archive);
        assert_eq!(
            scratch.run("all").exits(1).says("notes.md").rows("file"),
            ["all/z.txt", "all/in/a.txt.gz"]
        );
        assert_eq!(scratch.run("all/z.txt").rows("file"), ["all/z.txt"]);
        assert_eq!(
            scratch.pipe("--exclude *.gz", &archive).rows("file"),
            ["<stdin>/z.txt"]
        );
        scratch.run("all/gone.txt").exits(2).says("no such member");
        scratch
            .pipe("", zip(&[("inner", &archive)]))
            .exits(2)
            .says("inside an archive");
    }
}

#[test]
fn a_workbook_is_named_as_one() {
    Scratch::new()
        .pipe("", zip(&[("[Content_Types].xml", b"<Types/>")]))
        .exits(2)
        .says("workbook");
}

/// Twelve valid puzzles in each container that has checksums.
fn packed() -> Vec<(&'static str, Vec<u8>)> {
    let text = proper()[..12].join("\n") + "\n";
    let (first, second) = text.as_bytes().split_at(82 * 5);
    let members = [("a.txt", first), ("b.txt", second)];
    let streams = CODECS.map(|(name, pack)| (name, pack(text.as_bytes())));
    [
        streams.to_vec(),
        vec![("zip", zip(&members)), ("tar.gz", gzip(&tar(&members)))],
    ]
    .concat()
}

#[test]
fn a_container_cut_at_any_byte_is_trouble() {
    let (sieve, good) = (Sieve::new().threads(1), GOOD.as_bytes());
    for (name, whole) in packed()
        .into_iter()
        .chain([("tar", tar(&[("a.txt", good), ("b.txt", good)]))])
    {
        assert!(
            findings(&sieve, Input::slice(name, &whole)).1.all_valid(),
            "{name}"
        );
        for length in 0..whole.len() {
            let (_, summary) = findings(&sieve, Input::slice(name, &whole[..length]));
            // A tar file that has its whole data and most of its padding has lost nothing.
            let harmless = name == "tar" && summary.entries == 2 && length > whole.len() - 512;
            assert!(
                harmless || summary.errors.iter().any(|e| e.starts_with(name)),
                "{name} cut to {length}"
            );
        }
    }
}

#[test]
fn a_flipped_bit_is_trouble_unless_every_puzzle_survives() {
    let (sieve, original) = (Sieve::new().threads(1), proper()[..12].join("\n") + "\n");
    for (name, whole) in packed() {
        for at in 0..whole.len() {
            let (mut flipped, mut kept) = (whole.clone(), Vec::new());
            flipped[at] ^= 1 << (at % 8);
            let cleaning = sudoku_sieve::Cleaning::new(&mut kept);
            let passed = sieve
                .clean([Input::slice(name, &flipped)], cleaning)
                .is_ok_and(|s| s.all_valid());
            assert!(
                !passed || kept == original.as_bytes(),
                "{name} flipped at {at}"
            );
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_endless_line_in_a_small_file_is_refused_under_a_memory_cap() {
    for (name, pack) in [CODECS[0], CODECS[1]] {
        let bomb = [
            pack(format!("{GOOD}\n").as_bytes()),
            pack(&vec![b'1'; 1 << 20]).repeat(2000),
        ]
        .concat();
        let ran =
            Scratch::with(name, bomb).shell(&format!("ulimit -v 400000; sudoku-sieve {name} -j2"));
        ran.exits(2).says("line 2: ").says("16 MiB");
    }
}

#[test]
fn an_output_is_compressed_by_its_name() {
    let scratch = Scratch::with("a.txt", format!("{GOOD}\n{BAD}\n"));
    scratch
        .run("clean a.txt -o kept.gz --rejects dropped.zst")
        .exits(0);
    let read = |name| std::fs::read(scratch.path(name)).unwrap();
    assert_eq!(
        drain(flate2::read::GzDecoder::new(&read("kept.gz")[..])),
        format!("{GOOD}\n").as_bytes()
    );
    assert_eq!(
        zstd::decode_all(&read("dropped.zst")[..]).unwrap(),
        format!("{BAD}\n").as_bytes()
    );
}
