//! Walks real files with a visitor that only writes down what it is told.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use super::*;
use crate::error::ReadError;
use crate::warning::Warning;

const LARGE: usize = 1_300_000;

#[derive(Default)]
struct Recorder {
    events: Vec<String>,
    names: Vec<Name>,
    stores: Vec<Store>,
    mappings: Vec<std::sync::Arc<Mapping>>,
    /// A file to give another size, as soon as any is visited.
    resize: Option<(File, u64)>,
    maps_stores: bool,
    stops_after: Option<usize>,
}

impl<'a> Visitor<'a> for Recorder {
    fn defer(&mut self, file: Unopened) -> Option<Unopened> {
        Some(file)
    }

    fn file(&mut self, name: &Name, content: Content<'a, '_>) -> Ending {
        if let Some((file, length)) = &self.resize {
            file.set_len(*length).unwrap();
        }
        let event = match content {
            Content::Small(_) => "small".into(),
            Content::Whole(bytes) => {
                self.mappings.extend(bytes.mapping().cloned());
                "whole".into()
            }
            Content::Stream(reader) => {
                io::copy(reader, &mut io::sink()).unwrap();
                "stream".into()
            }
            Content::Binary(format, store, _) => {
                if self.maps_stores {
                    self.mappings.extend(store.map());
                }
                self.stores.push(store);
                format!("{format:?}")
            }
        };
        self.events.push(event);
        self.names.push(name.clone());
        Ending::Intact
    }

    fn error(&mut self, _: &Name, error: ReadError) {
        self.events.push(format!("error: {error}"));
    }

    fn warning(&mut self, warning: Warning) {
        self.events.push(format!("{:?}", warning.kind));
    }

    fn end_of_input(&mut self, _: &Name) {
        self.events.push("end".into());
    }

    fn has_stopped(&self) -> bool {
        self.stops_after
            .is_some_and(|count| self.events.len() >= count)
    }
}

impl Recorder {
    /// Returns the walk's progress.
    fn walk(&mut self, input: Input<'_>, no_mmap: bool) -> u64 {
        let options = WalkOptions {
            no_mmap,
            ..WalkOptions::default()
        };
        let progress = Cell::new(0);
        let mut walk = Walk {
            options: &options,
            visitor: self,
            progress: &progress,
        };
        walk.input(input);
        progress.get()
    }

    fn of(input: Input<'_>) -> Self {
        let mut recorder = Self::default();
        recorder.walk(input, false);
        recorder
    }
}

fn padded(start: &[u8], length: usize) -> Vec<u8> {
    let mut content = start.to_vec();
    content.resize(length, b'\n');
    content
}

fn file_with(content: &[u8]) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    file
}

fn folder_with(paths: &[&str]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for path in paths {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "text").unwrap();
    }
    folder
}

fn ole_with(streams: &[&str]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(io::Cursor::new(Vec::new())).unwrap();
    for stream in streams {
        file.create_stream(stream).unwrap();
    }
    file.into_inner().into_inner()
}

#[test]
fn binary_formats_are_known_by_their_content() {
    let cases: [(&[u8], &str); 7] = [
        (b"PAR1\x15\x04", "Parquet"),
        (b"ARROW1\0\0", "Arrow"),
        (b"\xff\xff\xff\xff\x78\0\0\0\x10\0\0\0", "Arrow"),
        (b"\x93NUMPY\x01\0", "Npy"),
        (&ole_with(&["Other", "Workbook"]), "Workbook"),
        (
            &ole_with(&["WordDocument"]),
            "error: no entries: this is an office document without a workbook",
        ),
        (b"PAR1 is a title", "small"),
    ];
    for (content, event) in cases {
        assert_eq!(
            Recorder::of(Input::slice("a", content)).events,
            [event, "end"]
        );
    }
}

#[test]
fn readers_of_a_store_keep_their_own_positions() {
    let recorder = Recorder::of(Input::slice("a", b"ARROW1\0\0abc"));
    let mut reader = recorder.stores[0].reader_at(8);
    let mut other = reader.clone();
    assert_eq!(other.seek(SeekFrom::End(-1)).unwrap(), 10);
    assert_eq!(io::read_to_string(other).unwrap(), "c");
    assert_eq!(io::read_to_string(&mut reader).unwrap(), "abc");
    assert!(reader.seek(SeekFrom::Current(-12)).is_err());
    reader.seek(SeekFrom::Start(u64::MAX)).unwrap();
    assert_eq!(reader.read(&mut [0]).unwrap(), 0);
}

#[test]
fn a_store_is_counted_and_is_mapped_only_if_large_and_allowed() {
    for (length, no_mmap, is_mapped) in [
        (LARGE, false, true),
        (LARGE, true, false),
        (99, false, false),
    ] {
        let file = file_with(&padded(b"ARROW1\0\0", length));
        let mut recorder = Recorder::default();
        assert_eq!(recorder.walk(Input::path(&file), no_mmap), length as u64);
        assert_eq!(recorder.stores[0].map().is_some(), is_mapped);
    }
}

#[test]
fn a_file_that_is_not_mapped_has_its_size_checked() {
    let shrank = format!("error: {}", ReadError::Shrank);
    for start in [&b"text"[..], b"ARROW1\0\0"] {
        for (length, event) in [(LARGE + 1, "Changed"), (LARGE - 1, &shrank)] {
            let file = file_with(&padded(start, LARGE));
            let mut recorder = Recorder {
                resize: Some((file.reopen().unwrap(), length as u64)),
                ..Recorder::default()
            };
            recorder.walk(Input::path(&file), true);
            assert_eq!(recorder.events[1..], [event, "end"]);
        }
    }
}

#[test]
fn the_size_of_a_mapped_file_is_left_to_its_mapping() {
    for start in [&b"text"[..], b"ARROW1\0\0"] {
        let file = file_with(&padded(start, LARGE));
        let mut recorder = Recorder {
            resize: Some((file.reopen().unwrap(), LARGE as u64 + 1)),
            maps_stores: true,
            ..Recorder::default()
        };
        recorder.walk(Input::path(&file), false);
        assert_eq!(recorder.events[1..], ["end"]);
        assert!(recorder.mappings[0].has_grown());
        assert!(!recorder.mappings[0].has_shrunk());
    }
}

#[test]
fn partitions_are_the_folders_below_the_input() {
    let folder = folder_with(&["set=a/level=very%20hard/plain/=x/n=1=2/part=0.txt"]);
    let recorder = Recorder::of(Input::path(folder.path().join("set=a")));
    let expected = [
        ("level".into(), "very hard".into()),
        ("n".into(), "1=2".into()),
    ];
    assert_eq!(recorder.names[0].partitions(), expected);
    let file = Path::new(&*recorder.names[0].path);
    assert_eq!(Recorder::of(Input::path(file)).names[0].partitions(), []);
}

#[test]
fn bookkeeping_is_left_out_silently_and_hidden_files_with_a_warning() {
    let folder = folder_with(&[
        ".a.crc",
        ".git/a",
        "_SUCCESS",
        "_common_metadata",
        "_metadata/a",
    ]);
    let recorder = Recorder::of(Input::path(&folder));
    assert_eq!(recorder.events, ["PassedOver", "small", "end"]);
}

#[test]
fn nothing_is_told_after_the_visitor_stops() {
    let folder = folder_with(&["a", "b", "c/.d"]);
    let mut recorder = Recorder {
        stops_after: Some(1),
        ..Recorder::default()
    };
    recorder.walk(Input::path(&folder), false);
    recorder.walk(Input::path(&folder), false);
    assert_eq!(recorder.events, ["small"]);
}

#[cfg(feature = "archives")]
mod archives {
    use std::io::Write;

    use super::*;

    fn zip_with(members: &[(&str, &str)]) -> Vec<u8> {
        let mut writer = zip::ZipWriter::new(io::Cursor::new(Vec::new()));
        for (path, content) in members {
            let options = zip::write::SimpleFileOptions::default();
            writer.start_file(path, options).unwrap();
            writer.write_all(content.as_bytes()).unwrap();
        }
        writer.finish().unwrap().into_inner()
    }

    #[test]
    fn a_zip_is_a_document_only_if_its_members_say_so() {
        let types = ("[Content_Types].xml", "");
        let sheet = ("mimetype", "application/vnd.oasis.opendocument.spreadsheet");
        let cases: [(&[(&str, &str)], &str); 7] = [
            (&[("x.npy", ""), ("y.npy", "")], "Npz end"),
            (&[("x.npy", ""), ("y.txt", "")], "small small end"),
            (&[types, ("xl/workbook.bin", "")], "Workbook end"),
            (&[sheet, ("content.xml", "")], "Workbook end"),
            (
                &[types, ("word/a.xml", "")],
                "error: no entries: this is a Word document end",
            ),
            (&[types, ("a.csv", "")], "small small end"),
            (
                &[("mimetype", "text/csv"), ("a.csv", "")],
                "small small end",
            ),
        ];
        for (members, events) in cases {
            let recorder = Recorder::of(Input::slice("a", &zip_with(members)));
            assert_eq!(recorder.events.join(" "), events);
        }
    }

    #[test]
    fn partitions_go_on_inside_an_archive() {
        let folder = folder_with(&["a=1/all.zip"]);
        let archive = folder.path().join("a=1/all.zip");
        fs::write(&archive, zip_with(&[("b=2/c=3/part", "")])).unwrap();
        for (input, keys) in [
            (folder.path(), "abc"),
            (&archive, "bc"),
            (&archive.join("b=2"), "c"),
        ] {
            let recorder = Recorder::of(Input::path(input));
            let partitions = recorder.names[0].partitions();
            let found: String = partitions.iter().map(|(key, _)| key.as_str()).collect();
            assert_eq!(found, keys);
        }
    }

    #[test]
    fn an_archive_is_left_when_the_visitor_stops() {
        let mut recorder = Recorder {
            stops_after: Some(1),
            ..Recorder::default()
        };
        recorder.walk(Input::slice("a", &zip_with(&[("a", ""), ("b", "")])), false);
        assert_eq!(recorder.events, ["small"]);
    }
}
