//! The library's messages name its settings, as in `` `Sieve::puzzle_column` ``. This names the flags
//! in their place.

use sudoku_sieve::Summary;

const BUILDERS: [&str; 3] = ["Sieve::", "Cleaning::", "Generator::"];

/// The settings whose flags have other names.
const RENAMED: [(&str, &str); 5] = [
    ("Sieve::check_solutions(false)", "--ignore-solutions"),
    ("Sieve::clues", "--min-clues and --max-clues"),
    ("Sieve::group_by", "--by"),
    ("Sieve::symbols(ZeroBased)", "--symbols zero-based"),
    ("Generator::unique(false)", "--no-unique"),
];

pub fn name_flags(message: &str) -> String {
    let mut named = String::new();
    let mut rest = message;
    while let Some((before, after)) = rest.split_once('`') {
        named += before;
        let quoted = after.split_once('`');
        match quoted.and_then(|(setting, after)| Some((flag_for(setting)?, after))) {
            Some((flag, after)) => {
                named += &flag;
                rest = after;
            }
            None => {
                named.push('`');
                rest = after;
            }
        }
    }
    named + rest
}

/// The same for a run's errors and warnings, which also go to `--summary`.
pub fn name_flags_in(totals: &mut Summary) {
    for error in &mut totals.errors {
        error.cause = name_flags(&error.cause);
    }
    for warning in &mut totals.warnings {
        warning.text = name_flags(&warning.text);
    }
}

/// `Cleaning::to(Csv)` is `--to csv`.
fn flag_for(setting: &str) -> Option<String> {
    if let Some((_, flag)) = RENAMED.iter().find(|(name, _)| *name == setting) {
        return Some(flag.to_string());
    }
    let call = BUILDERS
        .iter()
        .find_map(|name| setting.strip_prefix(name))?;
    let Some((method, argument)) = call.split_once('(') else {
        return Some(format!("--{}", call.replace('_', "-")));
    };
    let value = argument.trim_matches([')', '"']).to_lowercase();
    Some(format!("--{} {value}", method.replace('_', "-")))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn settings_become_flags_and_other_text_stays() {
        let message = "a`b.csv: add `solution` to `Cleaning::columns`, or `Cleaning::to(Csv)`";
        let named = "a`b.csv: add `solution` to --columns, or --to csv";
        assert_eq!(name_flags(message), named);
    }

    /// The lines of the library that are not comments.
    fn code_under(path: &Path) -> Vec<String> {
        if path.ends_with("cli") {
            return Vec::new();
        }
        if let Ok(files) = path.read_dir() {
            return Vec::from_iter(files.flat_map(|file| code_under(&file.unwrap().path())));
        }
        let text = std::fs::read_to_string(path).unwrap();
        let code = text.lines().filter(|line| !line.trim().starts_with("//"));
        code.map(str::to_owned).collect()
    }

    #[test]
    fn every_setting_that_the_library_names_has_a_flag() {
        let root = crate::cli::definition();
        let arguments = root.get_subcommands().flat_map(|it| it.get_arguments());
        let flags = Vec::from_iter(arguments.filter_map(|argument| argument.get_long()));
        let code = code_under(Path::new("src")).join("\n");
        let named = Vec::from_iter(code.split('`').filter_map(flag_for));
        assert!(named.len() > 50);
        for flag in named {
            let name = flag[2..].split(' ').next().unwrap();
            assert!(flags.contains(&name), "{flag}");
        }
    }
}
