//! Messages, and small pieces of text for people.

use std::io::Write;

use console::{StyledObject, Term, measure_text_width, style};

use crate::cli::flags::name_flags;

/// The blocks that fill 0 to 7 eighths of a column.
const PARTIAL_BLOCKS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
const PREFIXES: [(f64, &str); 3] = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
/// The punctuation that no shell gives a meaning within a word.
const SAFE_IN_A_SHELL: &str = "_-./=+,:@%";

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub fn say(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

pub fn error(message: &str) {
    say_labelled(style("sudoku-sieve:").red().bold(), message);
}

pub fn warning(message: &str) {
    say_labelled(style("sudoku-sieve: warning:").yellow(), message);
}

pub fn hint(message: &str) {
    say_labelled(style("sudoku-sieve: hint:").cyan(), message);
}

fn say_labelled(label: StyledObject<&str>, message: &str) {
    say(&format!(
        "{} {}",
        label.for_stderr(),
        harmless(&name_flags(message))
    ));
}

/// Text that cannot steer a terminal, nor turn the rest of its line round.
pub fn harmless(text: &str) -> String {
    text.replace(can_steer, "\u{fffd}")
}

pub fn can_steer(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The columns of standard output, or `None` if its lines need no wrapping.
pub fn stdout_width() -> Option<usize> {
    width_of(&Term::stdout())
}

/// The same for standard error.
pub fn stderr_width() -> Option<usize> {
    width_of(&Term::stderr())
}

fn width_of(stream: &Term) -> Option<usize> {
    let columns = match stream.size_checked() {
        Some((_rows, columns)) => usize::from(columns),
        None => std::env::var("COLUMNS").ok()?.parse().ok()?,
    };
    (columns > 0).then_some(columns)
}

/// Breaks text between words if it is too wide, and indents the later lines.
pub fn wrap(text: &str, width: Option<usize>) -> String {
    const HANGING_INDENT: &str = "  ";
    let Some(width) = width.filter(|&width| measure_text_width(text) > width) else {
        return text.into();
    };
    let words = text.trim_start();
    let indent = &text[..text.len() - words.len()];
    let room = width.saturating_sub(indent.len() + HANGING_INDENT.len());
    let line_break = format!("\n{indent}{HANGING_INDENT}");
    format!("{indent}{}", fill(words, room).join(&line_break))
}

/// The words in lines of at most `width` columns. A longer word gets a line to itself.
pub fn fill(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if measure_text_width(line) + 1 + measure_text_width(word) <= width => {
                line.push(' ');
                line.push_str(word);
            }
            _ => lines.push(word.into()),
        }
    }
    lines
}

/// `1,234,567`
pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// `1 entry`, `2 entries`
pub fn counted(number: u64, one: &str, many: &str) -> String {
    let noun = if number == 1 { one } else { many };
    format!("{} {noun}", count(number))
}

/// `66.7%`
pub fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

/// Three significant digits: `12.3M`.
pub fn brief(number: f64) -> String {
    for (size, prefix) in PREFIXES {
        if number >= size {
            let scaled = number / size;
            let decimals = match scaled {
                100.0.. => 0,
                10.0.. => 1,
                _ => 2,
            };
            return format!("{scaled:.decimals$}{prefix}");
        }
    }
    format!("{number:.0}")
}

/// `a, b and c`
pub fn list(items: &[&str]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}

/// A bar up to `width` columns long. Any share above zero shows.
pub fn bar(share: f64, width: usize) -> String {
    let eighths = (share.clamp(0.0, 1.0) * 8.0 * width as f64).ceil() as usize;
    "█".repeat(eighths / 8) + PARTIAL_BLOCKS[eighths % 8]
}

/// A word as a shell needs it.
pub fn shell_word(word: &str) -> String {
    let is_safe = word
        .chars()
        .all(|c| c.is_alphanumeric() || SAFE_IN_A_SHELL.contains(c));
    if is_safe && !word.is_empty() {
        return word.into();
    }
    format!("'{}'", harmless(word).replace('\'', r"'\''"))
}
