//! Arrays as the columns of a table.
//!
//! An array of pairs has two columns. In an archive, the arrays of one length are the columns.

use super::archive::{NamedArray, read_members};
use super::array::Array;
use super::detect::detect;
use super::header::Header;
use super::section::{ArrayColumn, Sections};
use crate::error::ReadError;
use crate::format::numbering::{FileSymbols, FirstBoards};
use crate::format::records::parts::FileParts;
use crate::format::records::section::Table;
use crate::format::table::{TableRow, Written, survey};
use crate::format::{Column, Format, Layout, ReadFor, ReadOptions};
use crate::input::Store;

/// A column, with its first boards.
#[derive(Clone)]
struct Sampled {
    name: String,
    column: ArrayColumn,
    boards: Vec<Vec<u8>>,
}

struct SampleRow<'s>(&'s [Sampled], usize);

impl<'s> TableRow<'s> for SampleRow<'s> {
    fn width(&self) -> usize {
        self.0.len()
    }

    fn value(&self, column: usize) -> Option<Written<'s>> {
        Some(Written::new(0, &self.0[column].boards.get(self.1)?[..]))
    }
}

fn columns_of(name: &str, array: &Array) -> Result<Vec<Sampled>, ReadError> {
    let columns = (0..array.form.boards).map(|board| ArrayColumn {
        array: array.clone(),
        board,
    });
    columns
        .map(|column| {
            Ok(Sampled {
                name: name.to_owned(),
                boards: column.first_boards()?,
                column,
            })
        })
        .collect()
}

/// Opens an `.npy` file.
pub(crate) fn open(store: Store, options: &ReadOptions) -> Result<Table, ReadError> {
    let header = Header::read(&mut store.reader_at(0), store.length)?;
    let array = detect(store, header.length, &header, options)?;
    if let (Some(column), ReadFor::Puzzles, 1) =
        (&options.solution, options.read_for, array.form.boards)
    {
        return Err(ReadError::Settings(format!(
            "--solution-column {column} is not there, since an array has no columns; \
             name a second array with --solution-file"
        )));
    }
    Ok(Table {
        is_rewritable: true,
        ..open_array(&array, options)?
    })
}

/// The table of one array.
fn open_array(array: &Array, options: &ReadOptions) -> Result<Table, ReadError> {
    let columns = columns_of("", array)?;
    let (puzzles, solutions) = match &columns[..] {
        [only] => (only, None),
        // A pair is a puzzle and its solution, in either order, whatever is in them.
        _ => {
            let (puzzles, _) = choose(&columns, options)?;
            (
                &columns[puzzles],
                Some(&columns[1 - puzzles]).filter(|_| options.read_for != ReadFor::Solutions),
            )
        }
    };
    table_of(puzzles, solutions, options)
}

/// The indices of the puzzles and of their solutions. Every array has boards, however damaged.
fn choose(columns: &[Sampled], options: &ReadOptions) -> Result<(usize, Option<usize>), ReadError> {
    let names: Vec<Vec<u8>> = columns
        .iter()
        .map(|column| column.name.clone().into())
        .collect();
    let rows = (0..columns[0].boards.len()).map(|row| SampleRow(columns, row));
    let roles = survey(&names, rows, options)?;
    Ok(roles.map_or((0, None), |roles| {
        (
            roles.puzzle.columns[0],
            roles.solution.map(|slot| slot.columns[0]),
        )
    }))
}

fn table_of(
    puzzles: &Sampled,
    solutions: Option<&Sampled>,
    options: &ReadOptions,
) -> Result<Table, ReadError> {
    let first_boards = FirstBoards {
        puzzles: puzzles.column.first_unpadded()?,
        solutions: solutions.map_or(Ok(Vec::new()), |own| own.column.first_unpadded())?,
    };
    let mut layout = Layout {
        has_solutions: solutions.is_some(),
        ..Layout::default()
    };
    if let Some(Sampled { name, .. }) = solutions.filter(|own| !own.name.is_empty()) {
        layout.describe(&format!("solutions in {name:?}"));
    }
    let symbols = FileSymbols::detect(&first_boards, options, &mut Layout::default());
    let solutions = solutions.map(|own| own.column.clone());
    let sections = Sections::new(puzzles.column.clone(), solutions, symbols, options);
    Ok(Table {
        format: Format::Npy,
        layout,
        is_rewritable: false,
        first_boards,
        mapping: sections.mapping.clone(),
        sections: Box::new(sections),
    })
}

/// Opens an `.npz` file. An array that holds another's solutions is part of that one's table.
pub(crate) fn open_archive(
    store: Store,
    options: &ReadOptions,
    parts: &mut dyn FileParts,
) -> Result<(), ReadError> {
    let mut members = read_members(store, options)?;
    let names: Vec<&str> = members.iter().map(|(name, _)| name.as_str()).collect();
    let options = &ReadOptions {
        puzzle: by_name(&options.puzzle, "--puzzle-column", &names, options)?,
        solution: by_name(&options.solution, "--solution-column", &names, options)?,
        ..options.clone()
    };
    members.retain(|(name, _)| !parts.is_excluded(name));
    // Without a flag, a file of solutions gives the arrays that solve others, or else all.
    let is_paired = options.read_for != ReadFor::Solutions || options.puzzle.is_none();
    let pairs = if is_paired {
        pair(&members, options)?
    } else {
        Vec::new()
    };
    let without_flags = ReadOptions {
        puzzle: None,
        solution: None,
        ..options.clone()
    };
    let uneven = uneven_pair(&members, &pairs, &without_flags)?
        .filter(|_| options.read_for == ReadFor::Puzzles && options.puzzle.is_none());
    for (name, mut array) in members {
        if let Some((puzzles, solutions)) = &uneven
            && solutions.name == name
            && !parts.is_named(&name)
        {
            array = Err(ReadError::Corrupt(format!(
                "it has {} solutions, but {:?} has {} puzzles; --exclude leaves it out",
                solutions.column.array.rows, puzzles.name, puzzles.column.array.rows
            )));
        }
        let as_puzzles = pairs.iter().find(|(puzzles, _)| puzzles.name == name);
        let is_solutions = pairs.iter().any(|(_, solutions)| solutions.name == name);
        let is_chosen = options
            .puzzle
            .as_ref()
            .is_none_or(|told| told.is_named(name.as_bytes()));
        let is_silent = match options.read_for {
            // `x` beside `y`, where only the solutions are wanted.
            ReadFor::Solutions => !is_chosen || !pairs.is_empty() && !is_solutions,
            // `y`, which is read with its `x`.
            _ => is_solutions,
        };
        if is_silent && !parts.is_named(&name) {
            continue;
        }
        let table = array.and_then(|array| match as_puzzles {
            _ if !is_chosen => Err(ReadError::OtherData(
                "its boards are not checked, since a flag chooses another array".into(),
            )),
            Some((puzzles, solutions)) if !is_silent => table_of(puzzles, Some(solutions), options),
            _ => open_array(&array, &without_flags),
        });
        parts.table(Some(&name), table);
    }
    Ok(())
}

/// The array that a flag asks for, by its name. A reference need not have it.
fn by_name(
    wanted: &Option<Column>,
    flag: &str,
    names: &[&str],
    options: &ReadOptions,
) -> Result<Option<Column>, ReadError> {
    let Some(wanted) = wanted else {
        return Ok(None);
    };
    let found = match wanted {
        Column::Number(number) => number.checked_sub(1).and_then(|index| names.get(index)),
        Column::Name(_) => names.iter().find(|name| wanted.is_named(name.as_bytes())),
    };
    if found.is_none() && options.read_for != ReadFor::Reference {
        return Err(ReadError::Settings(format!(
            "{flag} {wanted} is not there; the file has {names:?}"
        )));
    }
    Ok(found.map(|&name| Column::Name(name.into())))
}

/// The first boards of each array that has one board to a row.
fn single_columns(members: &[NamedArray]) -> Result<Vec<Sampled>, ReadError> {
    let mut columns = Vec::new();
    for (name, array) in members {
        if let Some(array) = array.as_ref().ok().filter(|array| array.form.boards == 1) {
            columns.extend(columns_of(name, array)?);
        }
    }
    Ok(columns)
}

/// Two arrays that would be a pair, if they had one length.
fn uneven_pair(
    members: &[NamedArray],
    pairs: &[(Sampled, Sampled)],
    options: &ReadOptions,
) -> Result<Option<(Sampled, Sampled)>, ReadError> {
    let mut free = single_columns(members)?;
    free.retain(|own| {
        pairs
            .iter()
            .all(|(x, y)| x.name != own.name && y.name != own.name)
    });
    if free.len() < 2 {
        return Ok(None);
    }
    let (puzzles, solutions) = choose(&free, options)?;
    Ok(solutions.map(|solutions| (free[puzzles].clone(), free[solutions].clone())))
}

/// Surveys the arrays of each length for a pair, and then those that are left, and so on.
fn pair(
    members: &[NamedArray],
    options: &ReadOptions,
) -> Result<Vec<(Sampled, Sampled)>, ReadError> {
    let mut free = single_columns(members)?;
    let is_among = |told: &Option<Column>, columns: &[Sampled]| {
        told.clone()
            .filter(|told| columns.iter().any(|own| told.is_named(own.name.as_bytes())))
    };
    let mut pairs = Vec::new();
    while let Some(rows) = free.first().map(|own: &Sampled| own.column.array.rows) {
        let mut alike: Vec<Sampled> = free
            .extract_if(.., |own| own.column.array.rows == rows)
            .collect();
        let options = ReadOptions {
            puzzle: is_among(&options.puzzle, &alike),
            solution: is_among(&options.solution, &alike),
            read_for: ReadFor::Puzzles,
            ..options.clone()
        };
        if let (Some(told), 1) = (&options.solution, alike.len()) {
            return Err(ReadError::Settings(format!(
                "--solution-column names {told}, but no array of puzzles has its {rows} boards"
            )));
        }
        let (puzzles, solutions) = choose(&alike, &options)?;
        pairs.extend(solutions.map(|solutions| (alike[puzzles].clone(), alike[solutions].clone())));
        let taken = [Some(puzzles), solutions].map(|index| Some(alike[index?].name.clone()));
        alike.retain(|own| !taken.contains(&Some(own.name.clone())));
        free.extend(alike);
    }
    Ok(pairs)
}
