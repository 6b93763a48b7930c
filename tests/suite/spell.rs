//! The ways to write a board. Each takes one character for a cell, with `.` blanks, at any size.

fn values(board: &str) -> Vec<u32> {
    let cells = board.chars();
    cells.map(|cell| cell.to_digit(36).unwrap_or(0)).collect()
}

/// The same characters, with `gap` between them.
pub fn apart(board: &str, gap: &str) -> String {
    let cells: Vec<String> = board.chars().map(String::from).collect();
    cells.join(gap)
}

/// A number for each cell, with 0 for a blank and `gap` between them.
pub fn numbers(board: &str, gap: &str) -> String {
    let numbers: Vec<String> = values(board).iter().map(u32::to_string).collect();
    numbers.join(gap)
}

/// `[5, 3, 0, ...]`
pub fn list(board: &str) -> String {
    format!("[{}]", numbers(board, ", "))
}

/// `[[5, 3, 0, ...], [6, 0, 0, ...], ...]`
pub fn nested(board: &str) -> String {
    let rows: Vec<String> = rows(board, "").lines().map(list).collect();
    format!("[{}]", rows.join(", "))
}

/// A line for each row, with `gap` between its cells. The last line has no end.
pub fn rows(board: &str, gap: &str) -> String {
    let side = board.len().isqrt();
    let rows: Vec<String> = (0..side)
        .map(|row| apart(&board[side * row..][..side], gap))
        .collect();
    rows.join("\n")
}

/// Makes a board break a rule: its first clue is copied to the next cell of that row.
pub fn broken(board: &str) -> String {
    let side = board.len().isqrt();
    let clue = board.find(|cell| cell != '.').unwrap();
    let next = clue - clue % side + (clue + 1) % side;
    let mut cells = board.as_bytes().to_vec();
    cells[next] = cells[clue];
    String::from_utf8(cells).unwrap()
}
