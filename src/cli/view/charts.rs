//! The histograms and the heat map of `stats`.

use console::{measure_text_width, style};
use sudoku_sieve::Shape;

use super::terminal::{self, bar, count, percent};

/// Longer bars would be no easier to compare.
const WIDEST_HISTOGRAM: usize = 80;

/// From far fewer clues than the mean to far more.
const SHADES: [&str; 5] = ["··", "░░", "▒▒", "▓▓", "██"];
const MEAN_SHADE: usize = 2;
/// The bounds on the percentage points that one shade covers.
const NARROWEST_STEP: f64 = 5.0;
const WIDEST_STEP: f64 = 15.0;
/// Chance seldom moves a cell's share by more standard deviations than this.
const DEVIATIONS_BY_CHANCE: f64 = 3.5;

pub struct Bin {
    pub label: String,
    pub count: u64,
}

/// One line for each bin: its label, its count, its share of all, and a bar.
pub fn histogram(bins: &[Bin], width: usize) -> Vec<String> {
    let total = bins.iter().map(|bin| bin.count).sum();
    let tallest = bins.iter().map(|bin| bin.count).max().unwrap_or(0).max(1);
    let label_width = bins.iter().map(|bin| bin.label.len()).max().unwrap_or(0);
    let count_width = count(tallest).len();

    let mut lines = Vec::new();
    for bin in bins {
        let figures = format!(
            "  {:>label_width$}  {:>count_width$} {:>6}  ",
            bin.label,
            count(bin.count),
            percent(bin.count, total)
        );
        let room = width.min(WIDEST_HISTOGRAM).saturating_sub(figures.len());
        let bar = bar(bin.count as f64 / tallest as f64, room);
        let line = format!("{figures}{}", style(bar).cyan());
        lines.push(line.trim_end().to_owned());
    }
    lines
}

/// How many of some boards have a clue in each cell.
pub struct HeatMap<'a> {
    /// By row and column.
    pub counts: &'a [Vec<u64>],
    pub boards: u64,
    pub shape: Shape,
}

/// What is drawn for each cell.
#[derive(Clone, Copy, PartialEq)]
enum Detail {
    FigureAndShade,
    Figure,
    Shade,
}

/// Shades by distance from the mean, in steps too wide for chance. A scale that ran from the
/// emptiest cell to the fullest would make a pattern out of noise.
struct Scale {
    mean: f64,
    step: f64,
}

impl HeatMap<'_> {
    /// The map in as much detail as fits.
    pub fn draw(&self, width: usize) -> Vec<String> {
        let scale = self.scale();
        let detail = [Detail::FigureAndShade, Detail::Figure]
            .into_iter()
            .find(|&detail| measure_text_width(&self.row(0, detail, &scale)) <= width)
            .unwrap_or(Detail::Shade);

        let mut lines = Vec::new();
        for row in 0..self.counts.len() {
            if row > 0 && row % self.shape.box_rows() == 0 {
                lines.push(String::new());
            }
            lines.push(self.row(row, detail, &scale));
        }
        if detail != Detail::Figure {
            lines.push(String::new());
            lines.push(terminal::wrap(&scale.legend(), Some(width)));
        }
        lines
    }

    fn percentage(&self, boards: u64) -> f64 {
        100.0 * boards as f64 / self.boards as f64
    }

    fn scale(&self) -> Scale {
        let clues = self.counts.iter().flatten().sum();
        let mean = self.percentage(clues) / self.shape.cells() as f64;
        let deviation = (mean * (100.0 - mean).max(0.0) / self.boards as f64).sqrt();
        let step = (DEVIATIONS_BY_CHANCE * deviation).clamp(NARROWEST_STEP, WIDEST_STEP);
        Scale {
            mean,
            step: step.round(),
        }
    }

    fn row(&self, row: usize, detail: Detail, scale: &Scale) -> String {
        let mut line = String::new();
        for in_a_box in self.counts[row].chunks(self.shape.box_columns()) {
            line += if line.is_empty() { " " } else { "  " };
            for &boards in in_a_box {
                let percentage = self.percentage(boards);
                let shade = style(scale.shade(percentage)).cyan();
                line += &match detail {
                    Detail::FigureAndShade => format!("{percentage:4.0} {shade}"),
                    Detail::Figure => format!("{percentage:4.0}"),
                    Detail::Shade => shade.to_string(),
                };
            }
        }
        line
    }
}

impl Scale {
    fn shade(&self, percentage: f64) -> &'static str {
        let steps = ((percentage - self.mean) / self.step).trunc() as isize;
        let index = MEAN_SHADE.saturating_add_signed(steps);
        SHADES[index.min(SHADES.len() - 1)]
    }

    fn legend(&self) -> String {
        format!(
            "  fewer {} more; {} is within {} points of the mean, {:.0}%",
            style(SHADES.concat()).cyan(),
            style(SHADES[MEAN_SHADE]).cyan(),
            self.step,
            self.mean
        )
    }
}
