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
    let text = generated(Generator::new(3).unique(false).invalid(0.01), 5000);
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
fn an_office_document_is_named_as_one() {
    let types = ("[Content_Types].xml", &b"<Types/>"[..]);
    let scratch = Scratch::with("d/a.txt", GOOD);
    scratch.pipe("", zip(&[types])).exits(2).says("workbook");
    scratch.write(
        "d/notes.docx",
        zip(&[types, ("word/document.xml", b"<document/>")]),
    );
    scratch.run("d/notes.docx").exits(2).says("Word document");
    scratch.run("d").exits(0).says("notes.docx: passed over");
}

#[test]
fn zeros_may_follow_a_compressed_stream_and_nothing_else_may() {
    let scratch = Scratch::new();
    for pack in [gzip, bzip2] {
        let stream = pack(format!("{GOOD}\n").as_bytes());
        let padded = [&stream[..], &stream, &[0; 200_000]].concat();
        scratch.pipe("", &padded).exits(0).says("2 valid");
        scratch
            .pipe("", [&padded, BAD.as_bytes()].concat())
            .exits(2)
            .says("follows its padding");
        scratch
            .pipe("", [&stream, BAD.as_bytes()].concat())
            .exits(2)
            .says("broken");
    }
}

/// A zip archive of one member, which `method` has packed from `text`. The zip crate's own writer
/// is built without these methods, so a stored member is relabelled.
fn zip_by_method(method: u16, text: &[u8], packed: &[u8]) -> Vec<u8> {
    let options =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    writer.start_file("a.txt", options).unwrap();
    writer.write_all(packed).unwrap();
    let mut archive = writer.finish().unwrap().into_inner();
    let mut checksum = flate2::Crc::new();
    checksum.update(text);
    let directory = memchr::memmem::rfind(&archive, b"PK\x01\x02").unwrap();
    // The member's header and its directory record have the same fields from the method on.
    for method_at in [8, directory + 10] {
        let fields = &mut archive[method_at..];
        fields[..2].copy_from_slice(&method.to_le_bytes());
        fields[6..10].copy_from_slice(&checksum.sum().to_le_bytes());
        fields[14..18].copy_from_slice(&checksum.amount().to_le_bytes());
    }
    archive
}

/// LZMA as zip stores it: a version, the length of the properties, the properties and the data.
fn zip_lzma(text: &[u8]) -> Vec<u8> {
    let options = liblzma::stream::LzmaOptions::new_preset(0).unwrap();
    let stream = liblzma::stream::Stream::new_lzma_encoder(&options).unwrap();
    let file = drain(liblzma::read::XzEncoder::new_stream(text, stream));
    [&[9, 4, 5, 0], &file[..5], &file[13..]].concat()
}

#[test]
fn zip_members_may_be_packed_with_lzma_zstd_or_xz() {
    let scratch = Scratch::new();
    let methods: [(u16, Pack); 3] = [(14, zip_lzma), (93, zstd), (95, xz)];
    for (method, pack) in methods {
        let intact = zip_by_method(method, BAD.as_bytes(), &pack(BAD.as_bytes()));
        assert_eq!(
            scratch.pipe("", intact).exits(1).rows("file"),
            ["<stdin>/a.txt"]
        );
        let altered = zip_by_method(method, BAD.as_bytes(), &pack(GOOD.as_bytes()));
        scratch.pipe("", altered).exits(2).says("checksum");
    }
}

#[test]
fn a_zip_joined_to_anything_but_padding_is_trouble() {
    let scratch = Scratch::new();
    let good = zip(&[("a.txt", GOOD.as_bytes())]);
    let bad = zip(&[("b.txt", BAD.as_bytes())]);
    let empty = zip(&[]);
    let joins: [[&[u8]; 2]; 5] = [
        [&bad, &good],
        [&good, &bad],
        [&bad, &empty],
        [&good, &bad[..bad.len() - 30]],
        [&good, BAD.as_bytes()],
    ];
    for parts in joins {
        scratch.pipe("", parts.concat()).exits(2).says("joined");
    }
    scratch.pipe("", [good, vec![0; 9000]].concat()).exits(0);
}

#[test]
fn a_tar_is_read_without_magic_bytes_or_with_a_label() {
    let mut header = tar::Header::new_old();
    header.set_size(BAD.len() as u64);
    let mut builder = tar::Builder::new(Vec::new());
    builder
        .append_data(&mut header, "a.txt", BAD.as_bytes())
        .unwrap();
    let old = builder.into_inner().unwrap();
    let mut label = tar::Header::new_old();
    label.set_path("Puzzles").unwrap();
    label.set_entry_type(tar::EntryType::new(b'V'));
    label.set_cksum();
    let labelled = [&label.as_bytes()[..], &tar(&[("a.txt", BAD.as_bytes())])].concat();
    for archive in [old, labelled] {
        let ran = Scratch::new().pipe("", archive).exits(1);
        assert_eq!(ran.rows("file"), ["<stdin>/a.txt"]);
    }
}

/// A tar archive of `good.txt`, a hidden `.cache`, and `train.csv` as a link to `target`.
fn tar_with_link(kind: tar::EntryType, target: &str) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(kind);
    header.set_size(0);
    let mut builder = tar::Builder::new(Vec::new());
    builder
        .append_link(&mut header, "train.csv", target)
        .unwrap();
    let files = tar(&[("good.txt", GOOD.as_bytes()), (".cache", BAD.as_bytes())]);
    [files, builder.into_inner().unwrap()].concat()
}

#[test]
fn a_link_in_a_tar_is_passed_over_only_if_its_target_was_read() {
    for kind in [tar::EntryType::Link, tar::EntryType::Symlink] {
        let scratch = Scratch::with("a.tar", tar_with_link(kind, "good.txt"));
        scratch.run("a.tar").exits(0).says("train.csv: passed over");
        scratch.run("a.tar/train.csv").exits(2).says("was not read");
        scratch.write("b.tar", tar_with_link(kind, ".cache"));
        scratch
            .run("b.tar")
            .exits(2)
            .says("train.csv: it is a link to .cache");
    }
}

#[test]
fn formats_that_are_not_read_are_named() {
    let checkpoint = zip(&[("a/data.pkl", b"\x80\x02"), ("a/version", b"3\n")]);
    let cases: [(&[u8], &str); 9] = [
        (b"SQLite format 3\0\x10\0", "SQLite"),
        (b"\x80\x04\x95\x10\0\0", "pickle"),
        (&checkpoint, "PyTorch"),
        (b"7z\xbc\xaf\x27\x1c\0\x04", "7z x"),
        (b"\x04\x22\x4d\x18\x64\x40", "lz4 -dc"),
        (b"Rar!\x1a\x07\x01\0", "rar archive"),
        (b"\x89HDF\r\n\x1a\n\0", "HDF5"),
        (b"FEA1\0\0\0\0", "Feather version 1"),
        (b"\x48\0\0\0\0\0\0\0{\"inputs\":", "safetensors"),
    ];
    let scratch = Scratch::with("d/a.txt", GOOD);
    for (content, words) in cases {
        scratch.write("d/more", content);
        scratch.run("d").exits(2).says("d/more: ").says(words);
    }
    scratch.write("a.sdx", "u5 u3 124 26 u7 2468 1489 1249 248\n");
    scratch.run("a.sdx").exits(2).says("pencilmarks");
}

#[test]
fn text_that_starts_like_a_binary_format_is_read() {
    for id in ["PAR1", "BZh9", "ARROW1", "FEA1", "ORC"] {
        Scratch::new().pipe("", format!("{id} {BAD}\n")).exits(1);
    }
}

#[test]
fn a_file_that_is_not_what_its_name_says_is_trouble_in_a_folder_or_an_archive() {
    let page = b"<html><body>Not found</body></html>\n";
    for name in [
        "b.zip", "b.tgz", "b.txt.gz", "b.lz4", "b.arrow", "b.npy", "b.xlsx",
    ] {
        let scratch = Scratch::with("d/a.txt", GOOD);
        scratch.write(format!("d/{name}"), page);
        scratch.run("d").exits(2).says(name);
        let archive = zip(&[("a.txt", GOOD.as_bytes()), (name, page)]);
        scratch.pipe("", archive).exits(2).says(name);
    }
}

#[test]
fn compressed_prose_in_a_folder_is_passed_over_unless_it_is_broken() {
    let scratch = Scratch::with("d/a.txt", GOOD);
    scratch.write("d/notes.txt.gz", gzip(b"One puzzle.\n"));
    scratch.run("d").exits(0).says("notes.txt.gz: passed over");
    // Its start shows no puzzles, so only reading on finds the cut.
    let image = gzip(&vec![0; 4 << 20]);
    scratch.write("d/image.gz", &image[..image.len() - 4]);
    scratch
        .run("d")
        .exits(2)
        .says("image.gz: ")
        .says("cut short");
}

#[test]
fn sparks_bookkeeping_is_left_out_silently() {
    let members: [(&str, &[u8]); 5] = [
        (".part-0.txt.crc", b"crc\0"),
        ("_SUCCESS", b""),
        ("_common_metadata", b"PAR1\x15"),
        ("_metadata", b"PAR1\x15"),
        ("part-0.txt", GOOD.as_bytes()),
    ];
    let scratch = Scratch::with("a.tar", tar(&members));
    for (name, content) in members {
        scratch.write(format!("d/{name}"), content);
    }
    let ran = scratch.run("d a.tar").exits(0);
    assert!(!ran.err.contains("passed over"), "{}", ran.err);
}

/// Starts a check of a large `a.txt`, which cannot get far until its report is read.
#[cfg(target_os = "linux")]
fn stalled_check(scratch: &Scratch, options: &str) -> std::process::Child {
    scratch.write("a.txt", format!("{BAD}\n").repeat(300_000));
    let mut command = scratch.command(&format!("check a.txt -j2 {options}"));
    let mut child = command.spawn().unwrap();
    let report = child.stdout.as_mut().unwrap();
    report.read_exact(&mut [0; 1000]).unwrap();
    child
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_grows_while_it_is_read_gets_a_warning() {
    for options in ["", "--no-mmap"] {
        let scratch = Scratch::new();
        let child = stalled_check(&scratch, options);
        scratch.shell(&format!("echo {GOOD} >>a.txt")).exits(0);
        Ran::from(child.wait_with_output().unwrap())
            .exits(1)
            .says("a.txt: ")
            .says("changed");
    }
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
                harmless || summary.errors.iter().any(|e| e.file.starts_with(name)),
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

#[cfg(unix)]
#[test]
fn many_small_zips_are_not_all_open_at_once() {
    let scratch = Scratch::new();
    let archive = zip(&[("a.txt", GOOD.as_bytes())]);
    for number in 0..500 {
        scratch.write(format!("in/{number}.zip"), &archive);
    }
    let ran = scratch.shell("ulimit -n 40; sudoku-sieve check in -j 4");
    ran.exits(0).says("500 valid");
}
