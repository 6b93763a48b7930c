//! Rows of a converted output, a column at a time, and what a writer of them does.

use std::io::{self, Read, Write};

use super::column_type::ColumnType;
use super::losses::Losses;
use crate::error::Error;
use crate::format::value::Values;

/// Consecutive rows.
#[derive(Default)]
pub(crate) struct TablePart {
    pub(crate) rows: usize,
    /// Those that are named, and then any others of the input's own.
    pub(crate) columns: Vec<PartColumn>,
}

#[derive(Default)]
pub(crate) struct PartColumn {
    pub(crate) name: String,
    /// Any that are lacking at the end are null.
    pub(crate) values: Values,
    /// Whether they are an input's own, and so are to be kept exactly.
    pub(crate) is_own: bool,
    /// The same values as a stream of Arrow, if they had a type there that the output has too.
    pub(crate) arrow: Vec<u8>,
    /// The name of that type. It is empty if there is none.
    pub(crate) arrow_type: String,
}

/// A column of the whole output.
#[allow(dead_code, reason = "a build may have no format with types")]
pub(crate) struct TypedColumn {
    pub(crate) name: String,
    pub(crate) column_type: ColumnType,
    /// The [`PartColumn::arrow`] of some part, if all parts have that type.
    pub(crate) arrow: Option<Vec<u8>>,
}

/// A format whose rows are spelled one after another, so that the workers can do it.
pub(crate) struct TextFormat {
    /// Takes the names of the columns.
    pub(crate) head: fn(&[&str]) -> Vec<u8>,
    pub(crate) rows: fn(&TablePart, &mut Vec<u8>, &mut Losses),
    /// What every row starts with, and the first must not.
    pub(crate) separator: &'static [u8],
    pub(crate) tail: &'static [u8],
}

/// Writes any other format. Each part has all the columns, in order.
pub(crate) trait BinaryWriter: Send {
    fn write(&mut self, part: &TablePart, out: &mut dyn Write) -> Result<(), Error>;

    fn finish(&mut self, out: &mut dyn Write) -> Result<Losses, Error>;
}

/// For parts that wait in a temporary file.
impl TablePart {
    pub(crate) fn save(&self, file: &mut impl Write) -> io::Result<()> {
        save_number(self.rows, file)?;
        save_number(self.columns.len(), file)?;
        for column in &self.columns {
            save_number(column.values.len(), file)?;
            save_number(column.is_own.into(), file)?;
            for bytes in [
                column.name.as_bytes(),
                column.values.as_bytes(),
                &column.arrow,
                column.arrow_type.as_bytes(),
            ] {
                save_number(bytes.len(), file)?;
                file.write_all(bytes)?;
            }
        }
        Ok(())
    }

    pub(crate) fn load(file: &mut impl Read) -> io::Result<Self> {
        let rows = load_number(file)?;
        let mut columns = Vec::new();
        for _ in 0..load_number(file)? {
            let count = load_number(file)?;
            columns.push(PartColumn {
                is_own: load_number(file)? == 1,
                name: load_text(file)?,
                values: Values::from_bytes(load_bytes(file)?, count),
                arrow: load_bytes(file)?,
                arrow_type: load_text(file)?,
            });
        }
        Ok(Self { rows, columns })
    }
}

fn save_number(number: usize, file: &mut impl Write) -> io::Result<()> {
    file.write_all(&number.to_ne_bytes())
}

fn load_number(file: &mut impl Read) -> io::Result<usize> {
    let mut bytes = [0; size_of::<usize>()];
    file.read_exact(&mut bytes)?;
    Ok(usize::from_ne_bytes(bytes))
}

fn load_bytes(file: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; load_number(file)?];
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn load_text(file: &mut impl Read) -> io::Result<String> {
    String::from_utf8(load_bytes(file)?).map_err(io::Error::other)
}
