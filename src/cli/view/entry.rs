//! Draws one entry, and says in words what was found.

use console::style;
use sudoku_sieve::{Board, BoardSolutions, Entry, Finding, Problem, Rating, Shape};

use super::board::{self, Picture};
use super::terminal::{self, count, counted, harmless};

/// Solutions are counted up to here.
const MOST_COUNTED: u64 = 1000;

/// `expected` is the shape that entries were to have, unless any would do.
pub fn draw(entry: &Entry, expected: Option<Shape>) -> Vec<String> {
    let board = entry.board();
    let mut lines = match (&board, &entry.finding) {
        (Some(puzzle), None) => draw_valid(puzzle),
        (Some(puzzle), Some(finding)) => draw_with_evidence(puzzle, finding),
        (None, Some(finding)) => draw_malformed(finding, expected),
        (None, None) => Vec::new(),
    };
    if let Some(finding) = &entry.finding {
        lines.extend(explain(finding));
        if let (Problem::MultipleSolutions, Some(puzzle)) = (finding.problem, &board) {
            lines.push(format!("  it has {}", count_solutions(puzzle)));
        }
    }
    if let Some(rating) = entry.rating {
        lines.push(wrapped(&describe_rating(rating)));
    }
    lines
}

fn wrapped(text: &str) -> String {
    terminal::wrap(text, terminal::stdout_width())
}

/// A picture of `board`, which is `puzzle` or a solution of it.
fn picture<'a>(
    title: &'a str,
    board: &Board,
    puzzle: &'a Board,
    marked: &'a [usize],
) -> Picture<'a> {
    Picture {
        title,
        shape: puzzle.shape(),
        cells: board.to_string().chars().collect(),
        puzzle: puzzle.values(),
        marked,
    }
}

/// The puzzle, beside its solution if it has exactly one.
fn draw_valid(puzzle: &Board) -> Vec<String> {
    let mut pictures = vec![picture("", puzzle, puzzle, &[])];
    let several;
    let solutions = match puzzle.solve() {
        Ok(BoardSolutions::Unique(_)) if puzzle.clues() == puzzle.shape().cells() => "no blanks",
        Ok(BoardSolutions::Unique(solution)) => {
            pictures[0].title = "puzzle";
            pictures.push(picture("solution", &solution, puzzle, &[]));
            "one solution"
        }
        Ok(BoardSolutions::None) => "but no solution (--require solvable refuses that)",
        Ok(BoardSolutions::Multiple(..)) => {
            several = format!(
                "but {} (--require unique draws two)",
                count_solutions(puzzle)
            );
            &several
        }
        Err(_) => "but the search for its solution took too long",
    };
    let mut lines = board::draw(&pictures, terminal::stdout_width());
    let verdict = style("valid").green().bold();
    let clues = counted(puzzle.clues() as u64, "clue", "clues");
    lines.push(wrapped(&format!("{verdict}: {clues}, {solutions}")));
    lines
}

/// For a puzzle that has several.
fn count_solutions(puzzle: &Board) -> String {
    match puzzle.count_solutions(MOST_COUNTED + 1) {
        Ok(solutions @ ..=MOST_COUNTED) => format!("{} solutions", count(solutions)),
        Ok(_) => format!("more than {} solutions", count(MOST_COUNTED)),
        Err(_) => "several solutions".into(),
    }
}

/// The puzzle, beside any solutions that prove its fault.
fn draw_with_evidence(puzzle: &Board, finding: &Finding) -> Vec<String> {
    let solutions = finding.solutions.as_slice();
    let faulty = &positions(finding);
    let mut faulty_in_puzzle = faulty.clone();
    if finding.problem == Problem::BadSolution {
        // Of a wrong solution's cells, only a changed clue is at fault in the puzzle too.
        let given = solutions.first();
        faulty_in_puzzle.retain(|&cell| given.is_some_and(|it| changes_clue(it, puzzle, cell)));
    }
    let title = if solutions.is_empty() { "" } else { "puzzle" };
    let mut pictures = vec![picture(title, puzzle, puzzle, &faulty_in_puzzle)];
    match solutions {
        [] => {}
        [given] => pictures.push(picture("its solution", given, puzzle, faulty)),
        [one, another, ..] => {
            pictures.push(picture("one solution", one, puzzle, faulty));
            pictures.push(picture("another", another, puzzle, faulty));
        }
    }
    board::draw(&pictures, terminal::stdout_width())
}

fn positions(finding: &Finding) -> Vec<usize> {
    finding.cells.iter().map(|cell| cell.index()).collect()
}

fn changes_clue(solution: &Board, puzzle: &Board, cell: usize) -> bool {
    let clue = puzzle.values().get(cell);
    clue != Some(&0) && solution.values().get(cell) != clue
}

/// The text that was found, and the same laid out as a board if that could show the fault.
fn draw_malformed(finding: &Finding, expected: Option<Shape>) -> Vec<String> {
    // Other characters may not be one column wide.
    let cells: Vec<char> = finding
        .puzzle
        .chars()
        .map(|c| if c.is_ascii_graphic() { c } else { '?' })
        .collect();
    let mut lines = Vec::new();
    if let Some(shape) = shape_to_lay_out(finding.problem, cells.len(), expected) {
        let picture = Picture {
            title: "",
            shape,
            cells,
            puzzle: &[],
            marked: &positions(finding),
        };
        lines = board::draw(&[picture], terminal::stdout_width());
    }
    lines.push(format!("found: {}", harmless(&finding.puzzle)));
    lines
}

/// The board on which to lay out a malformed entry's text, a character to a cell.
fn shape_to_lay_out(problem: Problem, length: usize, expected: Option<Shape>) -> Option<Shape> {
    let filled_exactly = Shape::usual(length.isqrt()).filter(|shape| shape.cells() == length);
    let shape = expected.or(filled_exactly)?;
    let fits = match problem {
        Problem::BadCharacter => length == shape.cells(),
        // A whole board of another size would only look damaged on this one.
        Problem::WrongLength => length < shape.cells() && filled_exactly.is_none(),
        _ => false,
    };
    fits.then_some(shape)
}

fn explain(finding: &Finding) -> Vec<String> {
    let mut lines = vec![style(finding.problem).red().bold().to_string()];
    for fault in harmless(&finding.detail).split("; ") {
        lines.push(wrapped(&format!("  {fault}")));
    }
    if let Some(original) = &finding.original {
        lines.push(format!("  see {original}"));
    }
    lines
}

fn describe_rating(rating: Rating) -> String {
    let level = rating.level().name();
    if rating.value().is_none() {
        return format!("rating: {rating} ({level}); --rate=full gives its value");
    }
    let technique = rating.technique();
    format!("rating: {rating} ({level}); hardest technique: {technique}")
}
