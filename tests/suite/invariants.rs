//! What must hold of any input at all. The fuzz targets and the `random_input` tests share it.

use std::sync::LazyLock;

use sudoku_sieve::{Blank, Cleaning, Finding, Format, Input, Kernel, Sieve, Summary, Target};

const GOOD: &str =
    "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";
const BAD: &str =
    "83..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";
const SOLVED: &str =
    "534678912672195348198342567859761423426853791713924856961537284287419635345286179";

/// A solution that follows its puzzle owns its line, and a gap of up to 32 lines with its label.
const MOST_LINES_OF_SOLUTION: u64 = 33;

/// Bytes from 0xf0 up stand for whole puzzles and names, which a fuzzer would take long to spell.
fn expand(data: &[u8]) -> Vec<u8> {
    static PIECES: LazyLock<[String; 14]> = LazyLock::new(|| {
        let rows: Vec<&str> = (0..9).map(|row| &GOOD[9 * row..][..9]).collect();
        let digits: Vec<u32> = GOOD
            .chars()
            .map(|cell| cell.to_digit(10).unwrap_or(0))
            .collect();
        [
            GOOD.into(),
            SOLVED.into(),
            BAD.into(),
            GOOD[1..].into(),
            rows.join("\n"),
            rows[..3].join("\n"),
            format!("{digits:?}"),
            format!("{:?}", digits.chunks(9).collect::<Vec<_>>()),
            digits
                .iter()
                .map(u32::to_string)
                .collect::<Vec<_>>()
                .join(","),
            "puzzle".into(),
            "solution".into(),
            format!("{{\"puzzle\": \"{GOOD}\", \"solution\": \"{SOLVED}\"}}\n"),
            format!("<game data=\"{GOOD}\"/>"),
            format!("{GOOD},{SOLVED}\n"),
        ]
    });
    let piece = |byte: &u8| {
        PIECES
            .get(usize::from(byte.wrapping_sub(0xf0)))
            .map(String::as_bytes)
    };
    data.iter()
        .flat_map(|byte| piece(byte).unwrap_or(std::slice::from_ref(byte)))
        .copied()
        .collect()
}

fn check(sieve: &Sieve, input: Input<'_>) -> (Vec<Finding>, Summary) {
    let mut findings = Vec::new();
    let summary = sieve
        .check([input], |finding| findings.push(finding))
        .unwrap();
    (findings, summary)
}

fn count_lines(text: &[u8]) -> u64 {
    let ends_line = |&at: &usize| {
        text[at] == b'\n'
            || text[at] == b'\r' && text.get(at + 1) != Some(&b'\n')
            || at + 1 == text.len()
    };
    (0..text.len()).filter(ends_line).count() as u64
}

fn count_rows(table: &[u8]) -> u64 {
    let mut reader = csv::ReaderBuilder::new().flexible(true).from_reader(table);
    reader.byte_records().count() as u64
}

/// Whether the text has [`BAD`] with nothing joined to it that could be another cell.
fn has_broken_board(text: &str) -> bool {
    let mut words = text.split(|mark| "\n\r\t ,;:|\"'[]{}<>".contains(mark));
    words.any(|word| word == BAD)
}

/// Whether the text could have a comment or a named puzzle column, which excuse a broken board.
fn may_excuse(text: &str) -> bool {
    const COMMENTS: [&str; 3] = ["#", "//", "<!--"];
    const NAMES: [&str; 7] = [
        "puzzle", "quizzes", "question", "sudoku", "grid", "board", "data",
    ];
    let text = text.to_lowercase();
    COMMENTS
        .iter()
        .chain(&NAMES)
        .any(|sign| text.contains(sign))
}

fn assert_broken_board_is_noticed(text: &[u8], summary: &Summary) {
    let is_utf_16 = matches!(text, [0xfe, 0xff, ..] | [0xff, 0xfe, ..]);
    let text = String::from_utf8_lossy(text);
    if summary.all_valid() && !is_utf_16 && has_broken_board(&text) {
        assert!(summary.unchecked > 0, "a broken board went uncounted");
        assert!(
            !summary.warnings.is_empty(),
            "an extra board got no warning"
        );
        assert!(may_excuse(&text), "a loose broken board passed");
    }
}

/// The text with a broken board on a line of its own, after `lines` lines or at the end.
fn with_broken_board(text: &[u8], lines: usize) -> Vec<u8> {
    let before = text.split_inclusive(|&byte| byte == b'\n').take(lines);
    let (start, end) = text.split_at(before.map(<[u8]>::len).sum());
    [start, b"\n", BAD.as_bytes(), b"\n", end].concat()
}

/// The first byte chooses a chunk size and one of `formats`.
pub fn hold(data: &[u8], formats: &[Option<Format>]) {
    static SIEVE: LazyLock<Sieve> = LazyLock::new(|| Sieve::new().threads(1));
    let Some((&choice, data)) = data.split_first() else {
        return;
    };
    let text = expand(data);
    let sieve = formats[usize::from(choice) % formats.len()]
        .into_iter()
        .fold(SIEVE.clone(), Sieve::format);
    let (findings, summary) = check(&sieve, Input::slice("input", &text));
    assert_eq!(
        (summary.valid + summary.invalid, summary.invalid),
        (summary.entries, findings.len() as u64)
    );
    assert!(
        summary.entries > 0 || !summary.complete,
        "an input without entries passed"
    );
    assert!(
        findings.is_sorted_by(
            |a, b| a.place.entry() < b.place.entry() && a.place.line() <= b.place.line()
        )
    );

    assert_broken_board_is_noticed(&text, &summary);
    let planted = with_broken_board(&text, data.len() % 13);
    assert_broken_board_is_noticed(&planted, &check(&sieve, Input::slice("input", &planted)).1);

    let other = sieve
        .clone()
        .chunk_bytes(1 + usize::from(choice))
        .kernel(Kernel::Scalar);
    let (again, totals) = check(&other, Input::reader("input", &text[..]));
    assert_eq!(again, findings);
    assert_eq!(totals.unchecked, summary.unchecked);
    assert_eq!(totals.with_solution, summary.with_solution);
    assert_eq!(
        (totals.entries, totals.skipped_lines, &totals.errors),
        (summary.entries, summary.skipped_lines, &summary.errors)
    );

    let is_plain = summary.complete && !matches!(text[..], [0xfe | 0xff, ..] | [0x1f, 0x8b, ..]);
    let Some(format) = summary
        .files
        .first()
        .map(|file| file.format)
        .filter(|_| is_plain)
    else {
        return;
    };
    let in_entries = count_lines(&text) - summary.skipped_lines;
    let entries = summary.entries;
    let solutions = summary.with_solution;
    match format {
        Format::Csv if text.contains(&b'"') => assert!(in_entries >= entries),
        Format::Lines => {
            let most = entries + MOST_LINES_OF_SOLUTION * solutions;
            assert!((entries..=most).contains(&in_entries));
        }
        Format::Csv | Format::Jsonl => assert_eq!(in_entries, entries),
        Format::Grids => assert!((entries..=16 * (entries + solutions)).contains(&in_entries)),
        _ => assert!(in_entries > 0),
    }

    let (mut kept, mut rejects) = (Vec::new(), Vec::new());
    let cleaning = Cleaning::new(&mut kept).rejects(&mut rejects);
    let converts = choice & 8 == 0;
    let cleaning = if converts {
        cleaning.to(Target::Csv)
    } else {
        cleaning.blank(Blank::Zero).minlex(choice & 16 == 0)
    };
    let cleaned = match other.clean([Input::slice("input", &text)], cleaning) {
        Err(error) if !converts && error.to_string().contains("would not move with the puzzle") => {
            return;
        }
        Err(error) if error.to_string().contains("is not UTF-8") => {
            return assert!(converts && str::from_utf8(&text).is_err(), "{error}");
        }
        cleaned => cleaned.unwrap(),
    };
    if cleaned
        .errors
        .iter()
        .any(|error| error.cause.contains("encoding"))
    {
        return;
    }
    assert_eq!(cleaned.valid, summary.valid);
    if !cleaned.complete {
        assert_eq!((summary.valid, kept.len()), (0, 0));
    } else if converts {
        // A CSV keeps its titles and any stray quotes, which other readers take otherwise.
        let rows = (count_rows(&kept), count_rows(&rejects));
        assert!(format == Format::Csv || rows == (summary.valid, summary.invalid));
        // An unchecked full grid is now in a column, where it may stand in for a missing solution.
        // Puzzles under the header `solution` keep that name, and a CSV keeps any stray quotes.
        if summary.unchecked > 0
            || kept.starts_with(b"solution")
            || format == Format::Csv && text.contains(&b'"')
        {
            return;
        }
        let (mut faults, mut cleaned) = check(&SIEVE, Input::slice("cleaned", &kept));
        // A header with a long run of digits or blanks is reported, as what is left of a board.
        let header = kept.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let mut runs = header.split(u8::is_ascii_alphabetic);
        if runs.any(|run| run.len() >= 16) && faults.first().is_some_and(|f| f.place.entry() == 1) {
            faults.remove(0);
            cleaned.entries -= 1;
        }
        assert_eq!((faults, cleaned.entries), (Vec::new(), summary.valid));
    }
}
