//! Arrays as the columns of a table.
//!
//! An array of pairs has two columns. In an archive, the arrays of one length are the columns.

use super::archive::{NamedArray, read_members};
use super::array::Array;
use super::columns::NamedColumn;
use super::detect::detect;
use super::header::Header;
use super::section::{ArrayColumn, Sections, StoredArray};
use crate::error::ReadError;
use crate::format::numbering::{FileSymbols, FirstBoards};
use crate::format::records::parts::FileParts;
use crate::format::records::section::{Stored, Table};
use crate::format::table::{TableRow, Written, survey};
use crate::format::{Column, Format, Layout, ReadFor, ReadOptions, Role};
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
            "`Sieve::solution_column` {column} is not there, since an array has no columns; \
             name a second array with `Sieve::solution_file`"
        )));
    }
    let (puzzles, solutions) = boards_of("", &array, options)?;
    let mut table = table_of(&puzzles, solutions.as_ref(), Vec::new(), options)?;
    let puzzle = puzzles.column.board;
    table.layout.columns = vec![(String::new(), format!("{} {puzzle}", array.form))];
    table.stored = Stored::Array(StoredArray {
        form: array.form,
        is_lone: array.is_lone,
        puzzle,
    });
    Ok(table)
}

/// The puzzles in one array, and any solutions.
fn boards_of(
    name: &str,
    array: &Array,
    options: &ReadOptions,
) -> Result<(Sampled, Option<Sampled>), ReadError> {
    let mut columns = columns_of("", array)?;
    if let [only] = &mut columns[..] {
        only.name = name.to_owned();
        return Ok((columns.remove(0), None));
    }
    // A pair is a puzzle and its solution, in either order, whatever is in them.
    let puzzles = columns.remove(choose(&columns, options)?.0);
    Ok((
        puzzles,
        columns
            .pop()
            .filter(|_| options.read_for != ReadFor::Solutions),
    ))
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
    columns: Vec<NamedColumn>,
    options: &ReadOptions,
) -> Result<Table, ReadError> {
    let first_boards = FirstBoards {
        puzzles: puzzles.column.first_unpadded()?,
        solutions: solutions.map_or(Ok(Vec::new()), |sampled| sampled.column.first_unpadded())?,
    };
    let mut layout = Layout {
        columns: columns.iter().map(NamedColumn::description).collect(),
        ..Layout::default()
    };
    if let Some(Sampled { name, .. }) = solutions.filter(|sampled| !sampled.name.is_empty()) {
        layout.describe(&format!("solutions in {name:?}"));
    }
    let symbols = FileSymbols::detect(&first_boards, options, &mut Layout::default());
    let solutions = solutions.map(|sampled| sampled.column.clone());
    let sections = Sections::new(puzzles.column.clone(), solutions, columns, symbols, options);
    Ok(Table {
        format: Format::Npy,
        layout,
        stored: Stored::Nothing,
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
    let names: Vec<&str> = members.iter().map(|member| member.name.as_str()).collect();
    let options = &ReadOptions {
        puzzle: by_name(&options.puzzle, "`Sieve::puzzle_column`", &names, options)?,
        solution: by_name(
            &options.solution,
            "`Sieve::solution_column`",
            &names,
            options,
        )?,
        ..options.clone()
    };
    members.retain(|member| !parts.is_excluded(&member.name));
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
    let is_chosen = |name: &str| {
        options
            .puzzle
            .as_ref()
            .is_none_or(|told| told.is_named(name.as_bytes()))
    };
    let is_solutions = |name: &str| pairs.iter().any(|(_, solutions)| solutions.name == name);
    let is_table = |member: &NamedArray| {
        member.boards.is_ok() && is_chosen(&member.name) && !is_solutions(&member.name)
    };
    let arrays = members.iter().filter_map(|member| {
        let column = member.column.clone()?;
        Some((column, is_table(member) || is_solutions(&member.name)))
    });
    let arrays = ArchiveColumns(arrays.collect());
    let heights = members.iter().filter(|member| is_table(member));
    let heights =
        Vec::from_iter(heights.filter_map(|member| Some(member.boards.as_ref().ok()?.rows)));
    for NamedArray {
        name,
        boards: mut array,
        column,
    } in members
    {
        if let Some((puzzles, solutions)) = &uneven
            && solutions.name == name
            && !parts.is_named(&name)
        {
            array = Err(ReadError::Corrupt(format!(
                "it has {} solutions, but {:?} has {} puzzles; `Sieve::exclude` leaves it out",
                solutions.column.array.rows, puzzles.name, puzzles.column.array.rows
            )));
        }
        let as_puzzles = pairs.iter().find(|(puzzles, _)| puzzles.name == name);
        let (is_chosen, is_solutions) = (is_chosen(&name), is_solutions(&name));
        let is_silent = match options.read_for {
            // `x` beside `y`, where only the solutions are wanted.
            ReadFor::Solutions => !is_chosen || !pairs.is_empty() && !is_solutions,
            // `y`, which is read with its `x`.
            _ => is_solutions,
        };
        if is_silent && !parts.is_named(&name) {
            continue;
        }
        let table = array.and_then(|array| {
            let (puzzles, solutions) = match as_puzzles {
                _ if !is_chosen => {
                    let why = "its boards are not checked, since another array was chosen";
                    return Err(ReadError::OtherData(why.into()));
                }
                Some((puzzles, solutions)) if !is_silent => {
                    (puzzles.clone(), Some(solutions.clone()))
                }
                _ => boards_of(&name, &array, &without_flags)?,
            };
            let columns = arrays.beside(&puzzles, solutions.as_ref());
            table_of(&puzzles, solutions.as_ref(), columns, options)
        });
        // `rating`, which is written with the puzzles and so is not passed over.
        let is_column = options.wanted.columns
            && column.is_some_and(|sampled| heights.contains(&sampled.array.rows));
        if is_column && matches!(table, Err(ReadError::OtherData(_))) && !parts.is_named(&name) {
            continue;
        }
        parts.table(Some(&name), table);
    }
    Ok(())
}

/// Each array of an archive, and whether its boards are checked.
struct ArchiveColumns(Vec<(NamedColumn, bool)>);

impl ArchiveColumns {
    /// The columns of one table: its boards, and every unchecked array with a value for each entry.
    fn beside(&self, puzzles: &Sampled, solutions: Option<&Sampled>) -> Vec<NamedColumn> {
        let mut columns = Vec::new();
        for (column, is_checked) in &self.0 {
            let role = if column.name == puzzles.name {
                Some(Role::Puzzle)
            } else {
                solutions
                    .filter(|sampled| sampled.name == column.name)
                    .map(|_| Role::Solution)
            };
            let has_same_rows =
                column.array.rows == puzzles.column.array.rows && !puzzles.column.array.is_lone;
            if has_same_rows && (role.is_some() || !is_checked) {
                let mut column = column.clone();
                column.role = role;
                columns.push(column);
            }
        }
        columns
    }
}

/// The array that a flag asks for, by its name. A reference need not have it.
fn by_name(
    wanted: &Option<Column>,
    setting: &str,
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
            "{setting} {wanted} is not there; the file has {names:?}"
        )));
    }
    Ok(found.map(|&name| Column::Name(name.into())))
}

/// The first boards of each array that has one board to a row.
fn single_columns(members: &[NamedArray]) -> Result<Vec<Sampled>, ReadError> {
    let mut columns = Vec::new();
    for NamedArray { name, boards, .. } in members {
        if let Some(array) = boards.as_ref().ok().filter(|array| array.form.boards == 1) {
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
    free.retain(|sampled| {
        pairs
            .iter()
            .all(|(x, y)| x.name != sampled.name && y.name != sampled.name)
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
        told.clone().filter(|told| {
            columns
                .iter()
                .any(|sampled| told.is_named(sampled.name.as_bytes()))
        })
    };
    let mut pairs = Vec::new();
    while let Some(rows) = free
        .first()
        .map(|sampled: &Sampled| sampled.column.array.rows)
    {
        let mut alike: Vec<Sampled> = free
            .extract_if(.., |sampled| sampled.column.array.rows == rows)
            .collect();
        let options = ReadOptions {
            puzzle: is_among(&options.puzzle, &alike),
            solution: is_among(&options.solution, &alike),
            read_for: ReadFor::Puzzles,
            ..options.clone()
        };
        if let (Some(told), 1) = (&options.solution, alike.len()) {
            return Err(ReadError::Settings(format!(
                "`Sieve::solution_column` names {told}, but no array of puzzles has its {rows} boards"
            )));
        }
        let (puzzles, solutions) = choose(&alike, &options)?;
        pairs.extend(solutions.map(|solutions| (alike[puzzles].clone(), alike[solutions].clone())));
        let taken = [Some(puzzles), solutions].map(|index| Some(alike[index?].name.clone()));
        alike.retain(|sampled| !taken.contains(&Some(sampled.name.clone())));
        free.extend(alike);
    }
    Ok(pairs)
}
