//! The start of a text, from which its format, columns and symbols are chosen.

use super::cells::is_cell;
use super::classify::Classifier;
use super::numbering::SAMPLE_ROWS;
use super::rows::jsonl;
use super::skip::is_filler;
use crate::text::{self, count_bytes, whole_lines};

/// Of rows that are all alike, this many show as much as all.
const LIKE_ROWS: usize = 5;
/// Ids and ratings with no more digits than this cannot be taken for boards.
const MOST_OTHER_CELLS: usize = 32;

/// The sample sizes to try. The larger is for a file with a long preamble or long lines.
pub(crate) const SMALL_SAMPLE: usize = 64 << 10;
pub(crate) const LARGE_SAMPLE: usize = 1 << 20;

/// The start of a text.
#[derive(Clone, Copy)]
pub(crate) struct Sample<'s> {
    pub(crate) start: &'s [u8],
    /// Whether that is all of it.
    pub(crate) is_whole: bool,
}

impl<'s> Sample<'s> {
    pub(crate) fn whole_lines(self) -> &'s [u8] {
        match self.is_whole {
            true => self.start,
            false => &self.start[..whole_lines(self.start)],
        }
    }

    /// Whether it shows too few boards to go by.
    pub(crate) fn is_too_small(self, classifier: Classifier) -> bool {
        const ENOUGH_LINES: usize = 5;
        let lines = text::lines(self.whole_lines()).filter(|line| !is_filler(line));
        let boards = lines.filter(|line| classifier.is_on_line(line));
        !self.is_whole
            && boards.take(ENOUGH_LINES).count() < ENOUGH_LINES
            && !jsonl::starts_long_list(self.start)
    }

    /// Only its first few rows, if the others are just like them. Looking at 200 rows takes longer
    /// than checking 20,000, and a folder may have thousands of such files.
    pub(crate) fn shortened(self, classifier: Classifier) -> Self {
        match self
            .length_of_like_rows()
            .filter(|_| !self.is_whole && classifier.usual_side() == 9)
        {
            Some(length) => Self {
                start: &self.start[..length],
                is_whole: false,
            },
            None => self,
        }
    }

    /// `None` unless the rows after the first line differ only in their cells, and each has a
    /// [plain](PlainBoard) puzzle and perhaps a full grid.
    fn length_of_like_rows(self) -> Option<usize> {
        let first = memchr::memchr(b'\n', self.start)? + 1;
        let length = memchr::memchr(b'\n', &self.start[first..])? + 1;
        let rows = self.start.get(first..first + SAMPLE_ROWS * length)?;
        let differs =
            |(&one, &other): (&u8, &u8)| (one != other) & !(is_cell(one) & is_cell(other));
        let pairs = rows.iter().zip(&rows[length..]);
        if pairs.fold(false, |any, pair| any | differs(pair)) || self.start[..first].contains(&b'[')
        {
            return None;
        }
        let (mut at, mut puzzles, mut grids, mut other_cells) = (0, 0, 0, 0);
        for word in rows[..length].split(|&byte| !is_cell(byte)) {
            if word.len() == 81 {
                let mut kinds = rows
                    .chunks(length)
                    .map(|row| PlainBoard::of(&row[at..at + 81]));
                let first = kinds.next()??;
                if kinds.any(|kind| kind != Some(first)) {
                    return None;
                }
                puzzles += usize::from(first != PlainBoard::Full);
                grids += usize::from(first == PlainBoard::Full);
            } else {
                other_cells += word.len();
            }
            at += word.len() + 1;
        }
        let leaves_no_choice = puzzles == 1 && grids <= 1 && other_cells <= MOST_OTHER_CELLS;
        leaves_no_choice.then_some(first + LIKE_ROWS * length)
    }
}

/// A board that leaves no doubt about its role or its symbols.
#[derive(Clone, Copy, PartialEq)]
enum PlainBoard {
    Full,
    WithDots,
    WithZeros,
}

impl PlainBoard {
    fn of(cells: &[u8]) -> Option<Self> {
        /// With fewer it could be a damaged solution, or a full grid that counts from 0.
        const FEWEST_BLANKS: usize = 10;
        let dots = count_bytes(cells, |cell| cell == b'.');
        let zeros = count_bytes(cells, |cell| cell == b'0');
        let is_mask = count_bytes(cells, |cell| cell > b'1') == 0;
        match (dots, zeros) {
            _ if is_mask => None,
            (0, 0) => Some(Self::Full),
            (FEWEST_BLANKS.., 0) => Some(Self::WithDots),
            (0, FEWEST_BLANKS..) => Some(Self::WithZeros),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::ReadOptions;
    use crate::format::detect::{Detected, detect};
    use crate::input::Name;
    use crate::sudoku::testing::{SOLVED, board};

    fn reading(sample: Sample<'_>) -> String {
        match detect(sample, &Name::new("a", true), &ReadOptions::default()) {
            Ok(Detected::Rows(file)) => format!(
                "{} {:?} {}",
                file.rows.signature(),
                file.layout,
                file.head.text.len()
            ),
            _ => panic!("these are rows"),
        }
    }

    #[test]
    fn a_few_of_like_rows_are_read_as_all_are() {
        let mut rng = fastrand::Rng::with_seed(4);
        let classifier = ReadOptions::default().classifier();
        for head in ["", "250\n", "Some puzzles\n", "a,b\n", "solution,puzzle\n"] {
            for form in [
                "P",
                "P,S",
                "S,P\r",
                "N P # easy",
                "N;\"P\";S;N",
                r#"{"puzzle":"P","x":"S"}"#,
            ] {
                let (mut text, blank) = (head.to_owned(), if rng.bool() { "." } else { "0" });
                for _ in 0..250 {
                    let puzzle = board(rng.usize(17..=71), &mut rng).to_string();
                    let row = form.replace('P', &puzzle.replace('.', blank));
                    text += &row
                        .replace('S', SOLVED)
                        .replace('N', &rng.u8(10..99).to_string());
                    text.push('\n');
                }
                let all = Sample {
                    start: text.as_bytes(),
                    is_whole: false,
                };
                let short = all.shortened(classifier);
                assert!(short.start.len() < text.len() / 20);
                assert_eq!(reading(short), reading(all), "{head}{form}");
            }
        }
    }

    #[test]
    fn one_row_that_could_change_a_choice_keeps_the_whole_sample() {
        let puzzle = format!("{:.<81}", &SOLVED[..30]);
        let row = format!("{puzzle},{SOLVED}\n");
        let length_with = |other: String| {
            let text = format!("{0}{other}\n{0}", row.repeat(150));
            let sample = Sample {
                start: text.as_bytes(),
                is_whole: false,
            };
            sample.length_of_like_rows()
        };
        assert_eq!(length_with(row.trim().into()), Some(6 * row.len()));
        assert_eq!(length_with(format!("{SOLVED},{SOLVED}")), None);
        assert_eq!(length_with(format!("0{},{SOLVED}", &puzzle[1..])), None);
        assert_eq!(length_with(format!("{puzzle},{}", "1".repeat(81))), None);
    }
}
