//! Opens the binary formats. Each is one line here, and one module of `format::records`.

use std::io;
use std::path::Path;

use super::file::FileReader;
use crate::error::ReadError;
#[allow(unused_imports, reason = "a build may have no binary format")]
use crate::format::{Format, records};
use crate::input::{Binary, Name, Store};
use crate::pipeline::batch::Source;
use crate::pipeline::file::FileInfo;

/// The one sheet or array that the user named, if any, and whether the file has it.
struct Choice<'c> {
    wanted: Option<&'c str>,
    is_met: bool,
}

#[allow(
    dead_code,
    unused_variables,
    reason = "a build may have no binary format"
)]
impl FileReader<'_, '_> {
    pub(super) fn read_binary(&mut self, kind: Binary, store: Store, wanted: Option<&str>) {
        let mut choice = Choice {
            wanted,
            is_met: false,
        };
        let mut result = self.open_binary(kind, store, &mut choice);
        if wanted.is_some() && !choice.is_met && result.is_ok() {
            let message = format!("{} has no such sheet or array", self.name.path);
            result = Err(io::Error::new(io::ErrorKind::NotFound, message).into());
        }
        self.close(result);
    }

    fn open_binary(
        &mut self,
        kind: Binary,
        store: Store,
        choice: &mut Choice<'_>,
    ) -> Result<(), ReadError> {
        let name = self.name;
        let options = &self.plan.read;
        match kind {
            #[cfg(feature = "parquet")]
            Binary::Parquet => self.read_table(records::arrow::open::<
                records::arrow::parquet::ParquetFile,
            >(store, name, options)?),
            #[cfg(feature = "arrow")]
            Binary::Arrow => self.read_table(records::arrow::open::<records::arrow::IpcFile>(
                store, name, options,
            )?),
            #[cfg(feature = "npy")]
            Binary::Npy => self.read_table(records::npy::open(store, options)?),
            #[cfg(feature = "npy")]
            Binary::Npz => self.read_tables(records::npy::open_archive(store, options)?, choice),
            #[cfg(feature = "workbook")]
            Binary::Workbook => records::workbook::each_sheet(store, &mut |sheet, text| {
                self.read_sheet(sheet, text, choice)
            }),
            #[allow(unreachable_patterns, reason = "a full build has every format")]
            _ => Err(match kind {
                Binary::Parquet => ReadError::needs_feature("Parquet", "parquet"),
                Binary::Arrow => ReadError::needs_feature("Arrow", "arrow"),
                Binary::Npy | Binary::Npz => ReadError::needs_feature("NumPy arrays", "npy"),
                Binary::Workbook => ReadError::needs_feature("workbooks", "workbook"),
            }),
        }
    }

    fn read_table(&mut self, table: records::Table) -> Result<(), ReadError> {
        let mut file = FileInfo::new(
            self.name,
            table.format,
            table.layout,
            &table.first_boards,
            self.plan,
        );
        file.is_rewritable = table.is_rewritable;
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

    /// The name of a sheet or an array within this file, unless it is left out.
    fn select(&self, member: &str, choice: &mut Choice<'_>) -> Option<Name> {
        let member = crate::text::printable(member.as_bytes(), usize::MAX);
        let shown = format!("{}/{member}", self.name.path);
        let is_selected = match choice.wanted {
            Some(wanted) => wanted == member,
            None => !self
                .plan
                .walk
                .excludes(Path::new(&shown), Path::new(&member)),
        };
        choice.is_met |= is_selected;
        is_selected.then(|| Name::new(&shown, choice.wanted.is_some()))
    }

    fn read_tables(
        &mut self,
        tables: Vec<(String, Result<records::Table, ReadError>)>,
        choice: &mut Choice<'_>,
    ) -> Result<(), ReadError> {
        for (member, table) in tables {
            let Some(name) = self.select(&member, choice) else {
                continue;
            };
            let mut reader = FileReader::new(self.plan, &name, self.outbox);
            let result = table.and_then(|table| reader.read_table(table));
            reader.close(result);
        }
        Ok(())
    }

    /// Says whether more sheets are wanted.
    fn read_sheet(
        &mut self,
        sheet: &str,
        text: Result<Vec<u8>, ReadError>,
        choice: &mut Choice<'_>,
    ) -> bool {
        let Some(name) = self.select(sheet, choice) else {
            return true;
        };
        let mut reader = FileReader::new(self.plan, &name, self.outbox);
        reader.converted_from = Some(Format::Workbook);
        match text {
            Ok(text) => reader.read_text(super::text::Text::Whole(text.into())),
            Err(error) => reader.close(Err(error)),
        };
        !self.outbox.is_closed()
    }
}
