//! Turns the tables and sheets of a binary file into events.

use std::io;
use std::path::Path;

use super::file::FileReader;
use super::text::Text;
use crate::error::ReadError;
use crate::format::records::{FileParts, SheetText, Table};
use crate::format::{Format, ReadOptions, binary};
use crate::input::{Binary, Name, Store};
use crate::pipeline::batch::Source;
use crate::pipeline::file::FileInfo;
use crate::text::printable;

impl FileReader<'_, '_, '_> {
    /// `wanted` is the one sheet or array that the user named.
    pub(super) fn read_binary(&mut self, kind: Binary, store: Store, wanted: Option<&str>) {
        let plan = self.plan;
        self.producer.gauge.hold(store.length);
        let mut parts = PartReader {
            file: self,
            wanted,
            has_found_wanted: false,
        };
        let mut result = binary::open(kind, store, &plan.read, &mut parts);
        if let Some(wanted) = wanted
            && !parts.has_found_wanted
            && result.is_ok()
        {
            let message = format!("it has no sheet or array {wanted:?}");
            result = Err(io::Error::new(io::ErrorKind::NotFound, message).into());
        }
        self.close(result);
    }

    fn read_table(&mut self, table: Table) -> Result<(), ReadError> {
        let mut file = FileInfo::new(
            self.name,
            table.format,
            table.layout,
            &table.first_boards,
            &self.plan.read,
        );
        file.stored = table.stored;
        file.mapping = table.mapping;
        let file = self.open(file);
        for section in table.sections {
            let section = section?;
            let bytes = section.stored_bytes();
            if !self.send(&file, Source::Section(section), bytes) {
                break;
            }
        }
        Ok(())
    }
}

struct PartReader<'f, 'r, 'p, 'a> {
    file: &'f mut FileReader<'r, 'p, 'a>,
    wanted: Option<&'f str>,
    has_found_wanted: bool,
}

impl PartReader<'_, '_, '_, '_> {
    fn path_of(&self, part: &str) -> String {
        format!("{}/{}", self.file.name.path, shown(part))
    }

    /// The name of a sheet or an array within this file, unless it is left out.
    fn select(&mut self, part: &str) -> Option<Name> {
        let is_selected = self.is_named(part) || self.wanted.is_none() && !self.is_excluded(part);
        self.has_found_wanted |= is_selected;
        is_selected.then(|| Name::new(&self.path_of(part), self.wanted.is_some()))
    }
}

fn shown(part: &str) -> String {
    printable(part.as_bytes(), usize::MAX)
}

impl FileParts for PartReader<'_, '_, '_, '_> {
    fn is_excluded(&self, part: &str) -> bool {
        let walk = &self.file.plan.walk;
        !self.is_named(part)
            && walk.excludes(Path::new(&self.path_of(part)), Path::new(&shown(part)))
    }

    fn is_named(&self, part: &str) -> bool {
        self.wanted == Some(&shown(part))
    }

    fn table(&mut self, part: Option<&str>, table: Result<Table, ReadError>) {
        let Some(name) = part.map_or(Some(self.file.name.clone()), |part| self.select(part)) else {
            return;
        };
        let mut reader = FileReader::new(&name, self.file.producer);
        let result = table.and_then(|table| reader.read_table(table));
        reader.close(result);
    }

    fn sheet(&mut self, part: &str, text: Result<SheetText, ReadError>) -> bool {
        let Some(name) = self.select(part) else {
            return true;
        };
        // `--from` and `--delimiter` are about the user's text, and this text is ours.
        let options = ReadOptions {
            format: None,
            delimiter: None,
            ..self.file.plan.read.clone()
        };
        let mut reader = FileReader::new(&name, self.file.producer);
        reader.options = &options;
        reader.converted_from = Some(Format::Workbook);
        match text {
            Ok(SheetText { csv, cells }) => {
                reader.sheet = cells;
                reader.read_text(Text::Whole(csv.into()))
            }
            Err(error) => reader.close(Err(error)),
        };
        !self.file.producer.has_stopped
    }
}
