//! Draws boards with their boxes.

use console::{Alignment, measure_text_width, pad_str, style};
use sudoku_sieve::Shape;

/// The columns between two boards that stand side by side.
const GAP: usize = 2;
/// The width to fill when the output is no terminal: three 9x9 boards.
const DEFAULT_WIDTH: usize = 80;

/// A board to draw, which may be damaged.
pub struct Picture<'a> {
    pub title: &'a str,
    pub shape: Shape,
    /// In reading order. Cells that are missing at the end stay empty.
    pub cells: Vec<char>,
    /// The puzzle's values, with 0 for a blank. Its clues are drawn in bold.
    pub puzzle: &'a [u8],
    /// The cells at fault, which are drawn in brackets.
    pub marked: &'a [usize],
}

impl Picture<'_> {
    fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if !self.title.is_empty() {
            lines.push(self.title.to_owned());
        }
        lines.push(self.rule('┌', "┬", '┐'));
        for row in 0..self.shape.side() {
            if row > 0 && row % self.shape.box_rows() == 0 {
                lines.push(self.rule('├', "┼", '┤'));
            }
            lines.push(self.row(row));
        }
        lines.push(self.rule('└', "┴", '┘'));
        lines
    }

    fn rule(&self, left: char, crossing: &str, right: char) -> String {
        let over_a_box = "─".repeat(2 * self.shape.box_columns() + 1);
        let boxes_across = self.shape.side() / self.shape.box_columns();
        let middle = vec![over_a_box; boxes_across].join(crossing);
        style(format!("{left}{middle}{right}")).dim().to_string()
    }

    fn row(&self, row: usize) -> String {
        let wall = style("│").dim().to_string();
        let mut line = wall.clone();
        for column in (0..self.shape.side()).step_by(self.shape.box_columns()) {
            line += &self.row_of_a_box(row * self.shape.side() + column);
            line += &wall;
        }
        line
    }

    /// A mark takes the spaces on either side of its cell, so neighbours share their brackets.
    fn row_of_a_box(&self, first: usize) -> String {
        let mut text = String::new();
        let mut after_mark = false;
        for index in first..first + self.shape.box_columns() {
            let is_marked = self.marked.contains(&index);
            text += &space_between(after_mark, is_marked);
            text += &self.cell(index, is_marked);
            after_mark = is_marked;
        }
        text + &space_between(after_mark, false)
    }

    fn cell(&self, index: usize, is_marked: bool) -> String {
        let cell = style(self.cells.get(index).copied().unwrap_or(' '));
        let is_clue = self.puzzle.get(index).is_some_and(|&value| value != 0);
        if is_marked {
            cell.red().bold().to_string()
        } else if is_clue {
            cell.bold().to_string()
        } else {
            cell.to_string()
        }
    }
}

fn space_between(left_is_marked: bool, right_is_marked: bool) -> String {
    match (left_is_marked, right_is_marked) {
        (false, true) => style("[").red().to_string(),
        (true, false) => style("]").red().to_string(),
        _ => " ".into(),
    }
}

/// Draws as many boards side by side as fit, and the others below. They must be of one size, and
/// have titles all or none.
pub fn draw(pictures: &[Picture<'_>], width: Option<usize>) -> Vec<String> {
    let boards: Vec<Vec<String>> = pictures.iter().map(Picture::lines).collect();
    let all_lines = boards.iter().flatten();
    let widest = all_lines.map(|line| measure_text_width(line)).max();
    let pitch = widest.unwrap_or(0) + GAP;
    let across = (width.unwrap_or(DEFAULT_WIDTH) + GAP) / pitch;

    let mut lines = Vec::new();
    for neighbours in boards.chunks(across.max(1)) {
        for row in 0..neighbours[0].len() {
            let mut line = String::new();
            for board in neighbours {
                line += &pad_str(&board[row], pitch, Alignment::Left, None);
            }
            lines.push(line.trim_end().to_owned());
        }
    }
    lines
}
