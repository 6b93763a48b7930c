//! Workbooks, whose sheets are read as the CSV that they would be saved as.

use std::io::{Cursor, Write};

use zip::CompressionMethod;
use zip::write::SimpleFileOptions;

use crate::scratch::{BAD, GOOD, Scratch, sample};

const RELATIONSHIPS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

fn package(parts: &[(String, String)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, content) in parts {
        zip.start_file(name, options).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Takes each sheet's name and cells. All but the first are hidden.
pub fn xlsx(sheets: &[(&str, String)]) -> Vec<u8> {
    let mut parts = vec![("[Content_Types].xml".to_owned(), "<Types/>".to_owned())];
    let mut list = String::new();
    let mut links = String::new();
    for (index, (name, cells)) in sheets.iter().enumerate() {
        let state = if index == 0 { "visible" } else { "hidden" };
        list += &format!(r#"<sheet name="{name}" state="{state}" r:id="s{index}"/>"#);
        links += &link(&format!("s{index}"), "worksheet", &format!("{index}.xml"));
        let sheet = format!("<worksheet><sheetData><row>{cells}</row></sheetData></worksheet>");
        parts.push((format!("xl/{index}.xml"), sheet));
    }
    let root = link("book", "officeDocument", "xl/workbook.xml");
    for (name, links) in [("_rels/.rels", root), ("xl/_rels/workbook.xml.rels", links)] {
        let content = format!("<Relationships>{links}</Relationships>");
        parts.push((name.into(), content));
    }
    let book = format!("<workbook><sheets>{list}</sheets></workbook>");
    parts.push(("xl/workbook.xml".into(), book));
    package(&parts)
}

fn link(id: &str, kind: &str, target: &str) -> String {
    format!(r#"<Relationship Id="{id}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/>"#)
}

pub fn text(place: &str, text: &str) -> String {
    format!(r#"<c r="{place}" t="inlineStr"><is><t>{text}</t></is></c>"#)
}

fn number(place: &str, number: &str) -> String {
    format!(r#"<c r="{place}"><v>{number}</v></c>"#)
}

/// Takes the text of each row's only cell, and how often the row is repeated.
fn ods(rows: &[(&str, u32)]) -> Vec<u8> {
    let mut content = r#"<table:table table:name="List">"#.to_owned();
    for (text, repeats) in rows {
        content += &format!(r#"<table:table-row table:number-rows-repeated="{repeats}">"#);
        if !text.is_empty() {
            content += r#"<table:table-cell office:value-type="string">"#;
            content += &format!("<text:p>{text}</text:p></table:table-cell>");
        }
        content += "</table:table-row>";
    }
    content += "</table:table>";
    let media_type = "application/vnd.oasis.opendocument.spreadsheet";
    package(&[
        ("mimetype".into(), media_type.into()),
        ("META-INF/manifest.xml".into(), "<manifest/>".into()),
        ("content.xml".into(), content),
    ])
}

#[test]
fn a_workbook_is_known_without_a_name() {
    let content = sample("formats/book.xlsx");
    let scratch = Scratch::with("unnamed", &content);
    for ran in [
        scratch.run("check unnamed"),
        scratch.pipe("check --summary s.json", &content),
    ] {
        let rows = ran.exits(1).rows("line entry problem");
        assert_eq!(rows, ["3 2 repeated_digit"]);
    }
    assert_eq!(scratch.json("s.json")["files"][0]["format"], "workbook");
}

#[test]
fn the_line_is_the_row_and_a_number_is_damage() {
    let cells = [
        text("B3", "Note"),
        text("C3", "Puzzle"),
        text("B4", "two\nlines, and a comma"),
        text("C4", GOOD),
        text("C6", BAD),
        number("C7", "5.3007000060019e80"),
    ];
    let scratch = Scratch::with("a.xlsx", xlsx(&[("List", cells.concat())]));
    let ran = scratch.run("check a.xlsx").exits(1);
    assert_eq!(
        ran.rows("file line problem"),
        [
            "a.xlsx/List 6 repeated_digit",
            "a.xlsx/List 7 number_damage"
        ]
    );
}

#[test]
fn hidden_sheets_are_read_and_empty_ones_are_not() {
    let mut grid = String::new();
    for (cell, digit) in BAD.chars().enumerate().filter(|&(_, digit)| digit != '.') {
        let column = char::from(b'A' + cell as u8 % 9);
        let place = format!("{column}{}", cell / 9 + 1);
        grid += &number(&place, &format!("{digit}.0"));
    }
    let sheets = [
        ("List", text("A1", GOOD)),
        ("Empty", String::new()),
        ("Grid", grid),
    ];
    let scratch = Scratch::with("a.xlsx", xlsx(&sheets));
    let ran = scratch.run("check a.xlsx --summary s.json").exits(1);
    let rows = ran.rows("file line problem");
    assert_eq!(rows, ["a.xlsx/Grid 1 repeated_digit"]);
    assert!(!scratch.read("s.json").contains("Empty"));
}

#[test]
fn repeated_rows_of_an_ods_file_are_rows() {
    let content = ods(&[("", 2), (GOOD, 3), (BAD, 1), ("", 1_000_000)]);
    let ran = Scratch::with("a.ods", content).run("check a.ods").exits(1);
    assert_eq!(ran.rows("file line entry"), ["a.ods/List 6 4"]);
}

#[test]
fn a_small_file_cannot_claim_a_huge_sheet() {
    let far = text("A1", GOOD) + &number("XFD1048576", "1");
    for content in [
        xlsx(&[("List", far)]),
        ods(&[(GOOD, 1), ("", 2_000_000), (BAD, 1)]),
        ods(&[(&GOOD.repeat(10), 1_000_000)]),
        ods(&[(r#"<text:s text:c="1000"/>"#, 1_000_000)]),
    ] {
        let scratch = Scratch::with("book", content);
        scratch.run("check book").exits(2).says("limit");
    }
}

#[test]
fn a_table_within_a_cell_of_an_ods_file_is_an_error() {
    let content = ods(&[(GOOD, 1), (r#"<table:table table:name="Inner"/>"#, 1)]);
    let scratch = Scratch::with("a.ods", content);
    scratch
        .run("check a.ods")
        .exits(2)
        .says("a cell holds a table");
}

#[test]
fn a_workbook_that_would_lose_a_puzzle_is_trouble() {
    let intact = xlsx(&[("List", text("A1", GOOD))]);
    let mut changed = intact.clone();
    let start = intact.windows(81).position(|text| text == GOOD.as_bytes());
    changed[start.unwrap()] = b'.';
    for content in [
        changed,
        intact[..intact.len() / 2].to_vec(),
        xlsx(&[("List", text("A1", GOOD)), ("List", text("A1", BAD))]),
        xlsx(&[("List", text("A1", BAD) + &text("A1", GOOD))]),
    ] {
        let scratch = Scratch::with("data/a.xlsx", content);
        scratch.write("data/b.txt", GOOD);
        scratch.run("check data").exits(2).says("a.xlsx");
    }
}

#[test]
fn flags_for_text_leave_a_workbook_alone() {
    let scratch = Scratch::with("a.xlsx", sample("formats/book.xlsx"));
    for flags in ["--from workbook", "-d ;"] {
        let ran = scratch.run(&format!("check a.xlsx {flags}")).exits(1);
        assert_eq!(ran.rows("entry problem"), ["2 repeated_digit"]);
    }
}

#[test]
fn a_line_break_stays_in_a_column_of_text() {
    let cells = text("A1", "puzzle") + &text("B1", "by") + &text("A2", GOOD) + &text("B2", "a\nb");
    let scratch = Scratch::with("a.xlsx", xlsx(&[("One", cells)]));
    let ran = scratch.run("clean a.xlsx --columns by --to jsonl");
    assert_eq!(ran.out, "{\"by\": \"a\\nb\"}\n");
}

#[cfg(all(feature = "arrow", feature = "parquet"))]
#[test]
fn a_column_keeps_the_type_that_all_its_cells_have() {
    let typed = |place: &str, kind: &str, value: &str| {
        format!(r#"<c r="{place}" t="{kind}"><v>{value}</v></c>"#)
    };
    let mut cells = Vec::new();
    for (column, name) in "ABCDE"
        .chars()
        .zip(["puzzle", "rating", "done", "when", "id"])
    {
        cells.push(text(&format!("{column}1"), name));
    }
    cells.extend([
        text("A2", GOOD),
        number("B2", "7"),
        typed("C2", "b", "1"),
        typed("D2", "d", "2024-03-04T10:00:00.250"),
        text("E2", "007"),
        text("A3", GOOD),
        number("B3", "1.5"),
        number("E3", "8"),
    ]);
    let scratch = Scratch::with("a.xlsx", xlsx(&[("List", cells.concat())]));
    scratch
        .run("clean a.xlsx --to jsonl")
        .prints(r#""rating": 7, "done": true, "when": "2024-03-04T10:00:00.250", "id": "007"}"#)
        .prints(r#""rating": 1.5, "done": null, "when": "", "id": "8"}"#);
    scratch.run("clean a.xlsx -o b.parquet").exits(0);
    let schema = crate::arrow_files::Encoding::Parquet
        .read(&scratch, "b.parquet")
        .schema();
    let types = schema
        .fields()
        .iter()
        .map(|field| field.data_type().to_string());
    assert_eq!(
        Vec::from_iter(types),
        ["Utf8", "Float64", "Boolean", "Timestamp(ms)", "Utf8"]
    );
}
