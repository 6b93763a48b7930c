//! What an output's name says about its contents.

use std::path::Path;

use sudoku_sieve::Format;

/// The extension, in lower case.
pub fn extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

/// The extension under that of any compression: `csv` for `a.csv.gz`.
pub fn inner_extension(path: &Path) -> String {
    let outer = extension(path);
    if outer == "gz" || outer == "zst" {
        extension(&path.with_extension(""))
    } else {
        outer
    }
}

/// The format that a file must have to be given this name.
pub fn required_format(path: &Path) -> Option<Format> {
    match inner_extension(path).as_str() {
        "parquet" => Some(Format::Parquet),
        "jsonl" => Some(Format::Jsonl),
        _ => None,
    }
}

/// A warning, if the name promises another format than the one that was written.
pub fn warn_if_misleading(path: &Path, written: Format) -> Option<String> {
    let is_binary = matches!(written, Format::Parquet | Format::Arrow | Format::Npy);
    let is_json = matches!(written, Format::Json | Format::Jsonl);
    let advice = match inner_extension(path).as_str() {
        "csv" | "tsv" | "txt" if is_binary => "--to csv or --to lines converts",
        "json" if !is_json => "--to json converts",
        "npy" if written != Format::Npy => {
            "only an .npy input is written as one, and with --solution-file it needs --solution-output"
        }
        "arrow" | "feather" if written != Format::Arrow => "only Arrow input is written as Arrow",
        "xlsx" | "xls" | "ods" => "no workbook is ever written, but a spreadsheet opens --to csv",
        "npz" | "xml" => "that format is read, but never written",
        _ => return None,
    };
    let name = path.display();
    Some(format!(
        "{name} holds {written}, despite its name; {advice}"
    ))
}
