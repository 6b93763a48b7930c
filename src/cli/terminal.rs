//! Small pieces of text for people.

use std::io::Write;

use console::{Term, style};

/// Writes to standard error. If that fails there is nowhere left to say so.
pub fn say(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

pub fn error(message: &str) {
    say(&format!(
        "{} {}",
        style("sudoku-sieve:").red().bold().for_stderr(),
        harmless(message)
    ));
}

pub fn warning(message: &str) {
    say(&format!(
        "{} {}",
        style("sudoku-sieve: warning:").yellow().for_stderr(),
        harmless(message)
    ));
}

/// Text that cannot steer a terminal.
pub fn harmless(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// The columns available, or `None` if the stream is no terminal and lines need no wrapping.
pub fn width(stream: &Term) -> Option<usize> {
    let from_variable = || std::env::var("COLUMNS").ok()?.parse().ok();
    stream
        .size_checked()
        .map(|(_, columns)| usize::from(columns))
        .or_else(from_variable)
        .filter(|&columns| columns > 0)
}

/// Breaks text between words, indenting the later lines.
pub fn wrap(text: &str, width: Option<usize>) -> String {
    let Some(width) = width.filter(|&width| console::measure_text_width(text) > width) else {
        return text.into();
    };
    let indent = &text[..text.len() - text.trim_start().len()];
    let (mut out, mut used) = (indent.to_owned(), indent.len());
    for (index, word) in text.split_whitespace().enumerate() {
        let length = console::measure_text_width(word);
        if index > 0 && used + 1 + length > width {
            out += &format!("\n{indent}  ");
            used = indent.len() + 2;
        } else if index > 0 {
            out.push(' ');
            used += 1;
        }
        out += word;
        used += length;
    }
    out
}

/// `1,234,567`
pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// `1 entry`, `2 entries`
pub fn counted(number: u64, one: &str, many: &str) -> String {
    format!("{} {}", count(number), if number == 1 { one } else { many })
}

/// `12.3M`
pub fn brief(number: f64) -> String {
    let (scaled, unit) = [(1e9, "G"), (1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|unit| number >= unit.0)
        .map_or((number, ""), |(size, unit)| (number / size, unit));
    let decimals = if scaled >= 100.0 || unit.is_empty() {
        0
    } else if scaled >= 10.0 {
        1
    } else {
        2
    };
    format!("{scaled:.decimals$}{unit}")
}

/// A bar up to `width` columns long. Any share above zero shows.
pub fn bar(share: f64, width: usize) -> String {
    let eighths = (share.clamp(0.0, 1.0) * 8.0 * width as f64).ceil() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// A word as a shell needs it.
pub fn shell_word(word: &str) -> String {
    let plain = !word.is_empty()
        && word
            .chars()
            .all(|c| c.is_alphanumeric() || "_-./=+,:@%".contains(c));
    if plain {
        word.into()
    } else {
        format!("'{}'", harmless(word).replace('\'', r"'\''"))
    }
}
