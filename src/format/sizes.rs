//! The sizes of board that a run checks.

use crate::board::Shape;

/// The number of cells in a row, for every size that can be read.
pub(crate) const SIDES: [usize; 7] = [4, 6, 8, 9, 12, 16, 25];

/// The most cells that a board has.
pub(crate) const MOST_CELLS: usize = 25 * 25;

/// The size of the boards in the inputs. A board of another size is an invalid entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BoardSize {
    /// Every board has this shape.
    Fixed(Shape),
    /// Each board's number of cells gives its size.
    Any,
}

impl Default for BoardSize {
    fn default() -> Self {
        Self::Fixed(Shape::NINE)
    }
}

impl BoardSize {
    pub(crate) fn allows(self, side: usize) -> bool {
        match self {
            Self::Fixed(shape) => shape.side() == side,
            Self::Any => true,
        }
    }
}

/// The size, and any boxes that replace the usual ones.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sizes {
    pub(crate) size: BoardSize,
    /// For each of [`SIDES`].
    boxes: [Option<Shape>; SIDES.len()],
}

impl Sizes {
    pub(crate) fn set_boxes(&mut self, shape: Shape) {
        if let Some(index) = SIDES.iter().position(|&side| side == shape.side()) {
            self.boxes[index] = Some(shape);
        }
    }

    pub(crate) fn boxes(self) -> impl Iterator<Item = Shape> {
        self.boxes.into_iter().flatten()
    }

    /// Whether the run checks 9x9 boards alone.
    pub(crate) fn is_classic(self) -> bool {
        self.size == BoardSize::Fixed(Shape::NINE)
    }

    /// The shape of every board, if they all have one.
    pub(crate) fn fixed(self) -> Option<Shape> {
        match self.size {
            BoardSize::Fixed(_) => Some(self.nearest(0)),
            BoardSize::Any => None,
        }
    }

    /// The shape that a board with this many cells was meant to have.
    pub(crate) fn nearest(self, cells: usize) -> Shape {
        let usual = match self.size {
            BoardSize::Fixed(shape) => shape,
            BoardSize::Any => {
                let nearest = SIDES.iter().min_by_key(|&side| cells.abs_diff(side * side));
                nearest
                    .and_then(|&side| Shape::usual(side))
                    .unwrap_or(Shape::NINE)
            }
        };
        self.boxes()
            .find(|boxes| boxes.side() == usual.side())
            .unwrap_or(usual)
    }
}

/// The side of a board with exactly this many cells.
pub(crate) fn side_of(cells: usize) -> Option<usize> {
    SIDES.into_iter().find(|side| side * side == cells)
}
