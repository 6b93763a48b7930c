//! What an output's name says about its contents.

use std::path::Path;

use sudoku_sieve::{Format, Target};

/// The extensions of formats that people ask for, and that are never written.
const UNWRITTEN: &str = "7z avro bmp db doc docx duckdb gif h5 hdf5 htm html jpeg jpg mat npz ods \
    orc pdf pickle pkl png pt pth rar rds safetensors sdk sqlite ss svg tar tfrecord tgz toml \
    webp xls xlsx yaml yml";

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

/// The format that the name asks for.
pub fn target_of(path: &Path) -> Option<Target> {
    Target::for_extension(&inner_extension(path))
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
    let extension = inner_extension(path);
    let advice = match (extension.as_str(), target_of(path)) {
        (_, Some(target)) if target.admits(written) => return None,
        (_, Some(_)) => "the other flags decide its format",
        ("csv" | "tsv" | "txt", _) if written.is_binary() => "--to csv or --to lines converts",
        ("csv" | "tsv", _) if matches!(written, Format::Json | Format::Jsonl | Format::Xml) => {
            "--to csv converts"
        }
        ("xml", _) if written != Format::Xml => "--to opensudoku converts",
        ("xlsx" | "xls" | "ods", _) => {
            "no workbook is ever written, but a spreadsheet opens --to csv"
        }
        _ if is_unwritten(&extension) => "that format is never written",
        _ => return None,
    };
    let name = path.display();
    Some(format!(
        "{name} holds {written}, despite its name; {advice}"
    ))
}

/// The same for a chart.
pub fn warn_unless_svg(path: &Path) -> Option<String> {
    let extension = inner_extension(path);
    let is_other = is_unwritten(&extension) || target_of(path).is_some();
    let name = path.display();
    (is_other && extension != "svg")
        .then(|| format!("{name} holds svg, despite its name; no other kind of chart is drawn"))
}

fn is_unwritten(extension: &str) -> bool {
    UNWRITTEN.split(' ').any(|own| own == extension)
}
