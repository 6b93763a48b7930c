//! XML as a table. Repeated elements are its rows, and their attributes and children its columns.

mod opensudoku;
mod tree;

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use self::opensudoku::{DATA, GAME, put_clues_in_data, saved_clues};
use self::tree::Element;
use super::document::Document;
use super::packer::Packer;
use crate::error::ReadError;
use crate::format::columns::{BoardPart, Kind, free_name};
use crate::format::extra::{BoardSearch, Context};
use crate::format::numbering::SAMPLE_ROWS;
use crate::format::table::{Roles, Slot, TableRow, Written, survey};
use crate::format::{Field, ReadOptions};
use crate::text::count_line_ends;

type Values = Vec<(String, String)>;

pub(crate) fn read(
    bytes: Vec<u8>,
    options: &ReadOptions,
    packer: &mut Packer<'_>,
) -> Result<(), ReadError> {
    if let Err(error) = str::from_utf8(&bytes)
        && options.wanted.columns
    {
        let cause =
            "it is not UTF-8; name its encoding, as in `Sieve::encoding(\"windows-1252\")`".into();
        return Err(
            ReadError::Settings(cause).at(count_line_ends(&bytes[..error.valid_up_to()]) + 1)
        );
    }
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start_matches('\u{feff}');
    let search = BoardSearch::new(options);
    let (root, comments) = match tree::parse(text) {
        // Other programs' XML need not be well formed.
        Err(_) if !text.contains("<game") && search.find(text.as_bytes()).is_empty() => {
            Default::default()
        }
        parsed => parsed?,
    };
    let mut tags = HashSet::from_iter([GAME]);
    find_row_tags(&root, &search, &mut tags);
    let mut rows = Vec::new();
    find_rows(&root, 0, &tags, &Values::new(), &mut rows);

    let mut document = Document::new(text.as_bytes(), options);
    for comment in comments {
        document.count_comment(comment.start, text[comment.clone()].as_bytes());
        document.consume(comment);
    }
    if let Some(table) = Table::of(&rows, options)? {
        packer.layout = table.roles.layout.clone();
        for row in &rows {
            if packer.has_stopped() {
                break;
            }
            table.pack(row, &mut document, packer, options)?;
        }
    }
    document.finish(packer);
    Ok(())
}

/// `<row puzzle="…"/>`, `<item><start>…</start></item>`, or each of several `<puzzle>…</puzzle>`.
fn find_row_tags<'e>(element: &'e Element, search: &BoardSearch, tags: &mut HashSet<&'e str>) {
    let has_board = |text: &str| !search.find(text.as_bytes()).is_empty();
    let mut namesakes: HashMap<&str, usize> = HashMap::default();
    for child in &element.children {
        *namesakes.entry(&child.tag).or_default() += 1;
    }
    let mut texts = String::new();
    for child in &element.children {
        if tags.contains(&*child.tag) {
            continue;
        }
        let is_repeated = namesakes[&*child.tag] > 1 || element.tag.is_empty();
        let is_leaf = child.children.is_empty();
        let holds_board = |(name, value): &(String, String)| {
            // What is left of a board counts where OpenSudoku has its own.
            let class = search.classifier.classify(value.as_bytes());
            has_board(value)
                || name == DATA && search.classifier.shows_board(class, value.as_bytes())
        };
        if child.attributes.iter().any(holds_board)
            || is_repeated && is_leaf && has_board(&child.text)
        {
            tags.insert(&child.tag);
        } else {
            find_row_tags(child, search, tags);
            // A board may have a child for each of its rows.
            texts.extend([&*child.text, ","].into_iter().filter(|_| is_leaf));
        }
    }
    let has_rows = element
        .children
        .iter()
        .any(|child| tags.contains(&*child.tag));
    if !has_rows && has_board(&texts) {
        tags.insert(&element.tag);
    }
}

struct Row<'e> {
    element: &'e Element,
    /// What the elements around it say, such as the name of its pack.
    around: Rc<Values>,
}

fn find_rows<'e>(
    element: &'e Element,
    depth: usize,
    tags: &HashSet<&str>,
    outer: &Values,
    rows: &mut Vec<Row<'e>>,
) {
    let is_row = |child: &Element| tags.contains(&*child.tag);
    let mut around = outer.clone();
    // Those of the root only describe the format.
    around.extend(element.attributes.iter().filter(|_| depth > 1).cloned());
    let plain = element
        .children
        .iter()
        .filter(|child| !is_row(child) && child.children.is_empty());
    around.extend(
        plain
            .filter(|child| !child.text.trim().is_empty())
            .map(|child| (child.tag.clone(), child.text.trim().to_owned())),
    );
    let around = Rc::new(around);
    for child in &element.children {
        match is_row(child) {
            true => rows.push(Row {
                element: child,
                around: around.clone(),
            }),
            false => find_rows(child, depth + 1, tags, &around, rows),
        }
    }
}

impl Row<'_> {
    /// No two have one name.
    fn values(&self) -> Values {
        let mut values = self.element.values();
        if self.element.tag == GAME {
            put_clues_in_data(&mut values);
        }
        let mut counts: HashMap<String, usize> = HashMap::default();
        for (name, _) in &mut values {
            let count = counts.entry(name.clone()).or_default();
            *count += 1;
            if *count > 1 {
                *name = format!("{name}_{count}");
            }
        }
        values
    }
}

struct Table {
    /// Those of the first rows.
    names: Vec<String>,
    roles: Roles,
}

impl Table {
    fn of(rows: &[Row<'_>], options: &ReadOptions) -> Result<Option<Self>, ReadError> {
        let has_games = rows.iter().any(|row| row.element.tag == GAME);
        let mut names = Vec::from_iter(has_games.then(|| DATA.to_owned()));
        let mut known = HashSet::from_iter(names.clone());
        for row in rows.iter().take(SAMPLE_ROWS) {
            names.extend(
                row.values()
                    .into_iter()
                    .map(|(name, _)| name)
                    .filter(|name| known.insert(name.clone())),
            );
        }
        // A game's `data` is its puzzle, however damaged.
        let mut surveyed = Vec::from_iter(names.iter().map(|name| name.as_bytes().to_vec()));
        if has_games && options.puzzle.is_none() {
            surveyed[0] = b"puzzle".into();
        }
        let roles = survey(
            &surveyed,
            rows.iter().map(|row| Placed::of(row.values(), &names)),
            options,
        )?;
        let of_games = || {
            Roles::new(
                vec![Slot::of_column(0, b"")],
                0,
                None,
                vec![Vec::new()],
                1,
                options,
            )
        };
        let is_pack = |roles: &Roles| has_games && roles.puzzle.single() == Some(0);
        let mut roles = roles.or_else(|| has_games.then(of_games));
        if let Some(roles) = roles.as_mut().filter(|roles| is_pack(roles)) {
            roles.layout.description.clear();
        }
        Ok(roles.map(|roles| Self { names, roles }))
    }

    fn pack(
        &self,
        row: &Row<'_>,
        document: &mut Document<'_>,
        packer: &mut Packer<'_>,
        options: &ReadOptions,
    ) -> Result<(), ReadError> {
        let at = &row.element.at;
        let line = document.enter(at.clone(), packer)?;
        let placed = Placed::of(row.values(), &self.names);
        let fields = match self
            .roles
            .read(&placed, |_| at.start as u64, &mut document.extras)
        {
            Some(entry) => entry.fields,
            None => Field::absent(document.text, at.clone(), "the element has no puzzle").into(),
        };
        packer.push(line, fields);
        for (name, _) in placed.0.iter().flatten() {
            let place = Context::Loose.at(at.start as u64);
            document
                .search
                .count(name.as_bytes(), &place, &mut document.extras);
        }
        document.consume(row.element.name_end..at.end);
        if !options.wanted.columns {
            return Ok(());
        }
        let columns = &mut packer.columns;
        if columns.is_empty() {
            for (place, name) in self.names.iter().enumerate() {
                columns.declare(
                    name.as_bytes(),
                    place,
                    Kind::Typed,
                    BoardPart::in_column(&self.roles, place),
                );
            }
        }
        let own = placed.0.iter().flatten().cloned();
        let is_own = |name: &str| self.names.iter().any(|known| known == name);
        let around = row
            .around
            .iter()
            .map(|(name, value)| (free_name(name, is_own), value.clone()));
        for (name, value) in own.chain(around) {
            columns
                .named(name.as_bytes(), 0, Kind::Typed)
                .push(value.as_bytes());
            packer.column_bytes += value.len();
        }
        columns.end_row();
        Ok(())
    }
}

/// A row's values at the places of their names. Those with new names come last.
struct Placed(Vec<Option<(String, String)>>);

impl Placed {
    fn of(values: Values, names: &[String]) -> Self {
        let mut placed = vec![None; names.len()];
        for (number, value) in values.into_iter().enumerate() {
            let usual = Some(number).filter(|&number| names.get(number) == Some(&value.0));
            match usual.or_else(|| names.iter().position(|name| *name == value.0)) {
                Some(place) => placed[place] = Some(value),
                None => placed.push(Some(value)),
            }
        }
        Self(placed)
    }
}

impl TableRow<'static> for Placed {
    fn width(&self) -> usize {
        self.0.len()
    }

    fn value(&self, column: usize) -> Option<Written<'static>> {
        let (_, value) = self.0.get(column)?.as_ref()?;
        Some(Written::new(
            0,
            saved_clues(value)
                .unwrap_or_else(|| value.clone())
                .into_bytes(),
        ))
    }

    fn name(&self, column: usize) -> Option<&[u8]> {
        Some(self.0.get(column)?.as_ref()?.0.as_bytes())
    }
}
