//! Decides whether an array holds boards, and along which axes.

use super::array::Array;
use super::element::{Element, Number};
use super::form::Form;
use super::header::{Header, tuple};
use crate::board::{Board, Shape};
use crate::error::ReadError;
use crate::format::extra::BoardSearch;
use crate::format::sizes::{MOST_CELLS, side_of};
use crate::format::{Field, ReadOptions};
use crate::input::Store;

/// The values that are looked at in an array whose shape is not read.
const SAMPLE_VALUES: usize = 4096;

/// Axes that are 9x9 boards in some arrangement: one, a pair, or one with a flag for each digit.
const TELLING_AXES: [u64; 3] = [81, 162, 729];

/// The array whose data is at `start`. It is [`ReadError::OtherData`] if it plainly has no boards.
pub(super) fn detect(
    store: Store,
    start: u64,
    header: &Header,
    options: &ReadOptions,
) -> Result<Array, ReadError> {
    if header.type_name.starts_with(['M', 'm']) {
        return Err(ReadError::OtherData(
            "an array of times holds no boards".into(),
        ));
    }
    let mut array = Array {
        store,
        start,
        form: Form {
            element: header.element,
            shape: Vec::new(),
            boards: 1,
        },
        rows: header.shape.iter().product(),
        is_lone: false,
        is_fortran: false,
    };
    // Until its axes are known, each element is a row.
    let is_pairs = matches!(&header.shape[..], [_, 2, board @ ..] if !header.element.is_text() && is_board_shape(board));
    let counting = if is_pairs {
        Some(1)
    } else {
        counting_axes(&array, &header.shape, options)?
    };
    let Some(counting_axes) = counting else {
        return Err(unread_shape(&array, &header.shape, options)?);
    };
    array.form.shape = header.shape[counting_axes..].to_vec();
    array.form.boards = if is_pairs { 2 } else { 1 };
    array.rows = header.shape[..counting_axes].iter().product();
    array.is_lone = counting_axes == 0;
    array.is_fortran = header.is_fortran && !header.element.is_text();
    if !holds_boards(&array, options)? {
        return Err(no_boards(&header.shape));
    }
    Ok(array)
}

/// 1 if the first axis counts boards, and 0 if the array is one board.
fn counting_axes(
    elements: &Array,
    shape: &[u64],
    options: &ReadOptions,
) -> Result<Option<usize>, ReadError> {
    let element = elements.form.element;
    let Some((_, rest)) = shape.split_first() else {
        return Ok(element.is_text().then_some(0));
    };
    if element.is_text() {
        return Ok(rest.iter().all(|&axis| axis == 1).then_some(1));
    }
    let is_several = match (is_board_shape(rest), is_board_shape(shape)) {
        (false, false) => return Ok(None),
        // (16, 16) is one large board or sixteen small ones.
        (true, true) if shape[0] > 1 => match options.sizes.fixed() {
            Some(fixed) => fixed.side() == 4,
            None => {
                let bytes = elements.load_first(MOST_CELLS)?;
                element.numbers(&bytes).all(|number| is_near(number, 4))
            }
        },
        (is_several, _) => is_several,
    };
    Ok(Some(is_several.into()))
}

/// Axes of length 1, as the channel of a convolutional network, change nothing.
fn is_board_shape(shape: &[u64]) -> bool {
    let axes: Vec<u64> = shape.iter().copied().filter(|&axis| axis != 1).collect();
    let cells = match axes[..] {
        [cells] => cells,
        [rows, columns] if rows == columns => rows * columns,
        _ => return false,
    };
    usize::try_from(cells).ok().and_then(side_of).is_some()
}

/// Whether a number could be a cell of a board with this side, in any numbering.
fn is_near(number: Number, side: usize) -> bool {
    match number {
        Number::Whole(number) => (-1..=side as i64 + 1).contains(&number),
        Number::Missing => true,
        Number::Other => false,
    }
}

fn is_mostly_near(element: Element, bytes: &[u8], side: usize) -> bool {
    let near = element.numbers(bytes).filter(|&n| is_near(n, side)).count();
    2 * near > bytes.len() / element.size
}

fn shows_board(text: &[u8], options: &ReadOptions) -> bool {
    let all = 0..text.len();
    let cells = Field::within(text, all).cells;
    options.classifier().classify(&cells).is_board()
        || !BoardSearch::new(options).find(text).is_empty()
}

/// One board anywhere is enough, so that none is lost for standing after the sample.
fn holds_boards(array: &Array, options: &ReadOptions) -> Result<bool, ReadError> {
    let element = array.form.element;
    if element.is_text() {
        return array.any_row(|row| shows_board(&element.text(row), options));
    }
    if is_mask(array)? {
        return Ok(false);
    }
    // Rows of the very size that was asked for are boards, however damaged. Any other array may be
    // of ids or weights that have a board's shape by chance.
    let side = (array.form.width() / array.form.boards).isqrt();
    let is_expected = side == options.classifier().usual_side() && !array.is_lone;
    Ok(is_expected || array.any_row(|row| is_mostly_near(element, row, side))?)
}

/// Zeros and ones. Rows of only zeros are empty boards, but a lone list of zeros is a list of ids.
fn is_mask(array: &Array) -> Result<bool, ReadError> {
    let mut has_one = false;
    let has_other = array.any_row(|row| {
        array.form.element.numbers(row).any(|number| {
            has_one |= number == Number::Whole(1);
            !matches!(number, Number::Whole(0 | 1))
        })
    })?;
    let is_list = array.is_lone && array.form.shape.len() == 1;
    Ok(!has_other && (has_one || is_list))
}

fn no_boards(shape: &[u64]) -> ReadError {
    let text = format!("this array, shaped {}, holds no boards", tuple(shape));
    ReadError::OtherData(text.into())
}

/// Boards in an arrangement that is not read must not be passed over as something else.
fn unread_shape(
    elements: &Array,
    shape: &[u64],
    options: &ReadOptions,
) -> Result<ReadError, ReadError> {
    let element = elements.form.element;
    let seems_boards = if element.is_text() {
        is_telling(shape) || holds_boards(elements, options)?
    } else {
        let first = elements.load_first(SAMPLE_VALUES)?;
        is_mostly_near(element, &first, 9)
            && (is_telling(shape) || has_room_for_boards(shape, element, &first))
    };
    if !seems_boards {
        return Ok(no_boards(shape));
    }
    let text = format!(
        "an array shaped {} is not read; \
         save numbers shaped (N, 81), (N, 9, 9) or (N, 2, 81), or strings shaped (N,)",
        tuple(shape)
    );
    Ok(ReadError::Unsupported(text.into()))
}

/// `(N, 3, 3, 3, 3)`, `(N, 82)` with an id, or `(81 N,)`. `first` has the first values.
fn has_room_for_boards(shape: &[u64], element: Element, first: &[u8]) -> bool {
    const FEWEST_CLUES: usize = 17;
    let values = Vec::from_iter(element.numbers(first).map(|number| match number {
        Number::Whole(value @ 1..=9) => value as u8,
        _ => 0,
    }));
    match shape {
        // A list of ratings has such numbers too, but they keep no rules.
        [] | [_] => values.chunks_exact(81).any(|cells| {
            let board = Board::from_values(Shape::NINE, cells.to_vec());
            board.is_some_and(|board| board.clues() >= FEWEST_CLUES && board.is_valid())
        }),
        [_, row @ ..] => row.iter().product::<u64>() >= 81 && values.iter().any(|&value| value > 1),
    }
}

/// Whether the axes suggest 9x9 boards.
fn is_telling(shape: &[u64]) -> bool {
    match shape {
        [] | [_] => false,
        // One-hot boards of any size have a flag for each symbol, and perhaps one for the blank.
        [.., cells, flags]
            if side_of(*cells as usize)
                .is_some_and(|side| (side..=side + 2).contains(&(*flags as usize))) =>
        {
            true
        }
        [rows, 9] if rows.is_multiple_of(9) => true,
        _ => {
            shape.iter().any(|axis| TELLING_AXES.contains(axis))
                || shape.windows(2).any(|pair| pair == [9, 9])
        }
    }
}
