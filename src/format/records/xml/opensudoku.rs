//! The games of the OpenSudoku app. Its packs have `<game data="600002007…"/>`, and its saved games more.

pub(super) const GAME: &str = "game";
pub(super) const DATA: &str = "data";

/// The attributes that hold a game's cells, in order of preference.
const CELL_ATTRIBUTES: [&str; 3] = ["original_values", "cells_data", DATA];

/// Puts a game's clues in `data`. What a saved game had there is kept as `saved_data`.
pub(super) fn put_clues_in_data(values: &mut Vec<(String, String)>) {
    let named = |name: &str| {
        values
            .iter()
            .find(|(key, value)| key == name && !value.is_empty())
    };
    let Some((_, cells)) = CELL_ATTRIBUTES.into_iter().find_map(named) else {
        return;
    };
    let clues = (
        DATA.to_owned(),
        saved_clues(cells).unwrap_or_else(|| cells.clone()),
    );
    if !values.contains(&clues) {
        for (key, _) in values.iter_mut().filter(|(key, _)| key == DATA) {
            *key = "saved_data".into();
        }
        values.insert(0, clues);
    }
}

/// The clues of a saved game. After `version: N`, each cell has its value first, then its notes, and
/// last whether it can be edited. Version 2 leaves an empty field after each note.
pub(super) fn saved_clues(data: &str) -> Option<String> {
    let rest = data.strip_prefix("version:")?.trim_start();
    let version = rest.chars().next()?.to_digit(10)?;
    let fields_per_cell = version.max(3) as usize;
    let fields = rest[1..]
        .trim()
        .split('|')
        .filter(|field| !field.is_empty());
    let fields: Vec<&str> = fields.take(81 * fields_per_cell).collect();
    let mut clues = String::new();
    for cell in fields.chunks_exact(fields_per_cell) {
        let is_editable = cell[fields_per_cell - 1] == "1";
        clues.push_str(if is_editable { "0" } else { cell[0] });
    }
    Some(clues)
}
