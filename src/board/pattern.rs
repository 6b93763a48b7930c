//! The symmetries of a board's pattern of clues.

/// A way in which a pattern of clues maps onto itself. The digits play no part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PatternSymmetry {
    /// By 90 degrees. Such a pattern survives a half turn too.
    QuarterTurn,
    /// By 180 degrees.
    HalfTurn,
    /// On either axis.
    Mirror,
    /// On either diagonal.
    Diagonal,
    /// Any of the others.
    Any,
}

/// A turn or a reflection of a board.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Motion {
    QuarterTurn,
    HalfTurn,
    TopToBottom,
    LeftToRight,
    MainDiagonal,
    OtherDiagonal,
}

impl Motion {
    /// The cell that the one in this row and column moves to.
    #[inline]
    pub(crate) fn image(self, row: usize, column: usize, side: usize) -> usize {
        let last = side - 1;
        let (row, column) = match self {
            Self::QuarterTurn => (column, last - row),
            Self::HalfTurn => (last - row, last - column),
            Self::TopToBottom => (last - row, column),
            Self::LeftToRight => (row, last - column),
            Self::MainDiagonal => (column, row),
            Self::OtherDiagonal => (last - column, last - row),
        };
        row * side + column
    }

    fn keeps_pattern(self, values: &[u8], side: usize) -> bool {
        values.chunks(side).enumerate().all(|(row, values_of_row)| {
            let mut cells = values_of_row.iter().enumerate();
            cells.all(|(column, &value)| {
                (value == 0) == (values[self.image(row, column, side)] == 0)
            })
        })
    }
}

impl PatternSymmetry {
    /// Its name in flags and columns, such as `half-turn`.
    pub fn name(self) -> &'static str {
        match self {
            Self::QuarterTurn => "quarter-turn",
            Self::HalfTurn => "half-turn",
            Self::Mirror => "mirror",
            Self::Diagonal => "diagonal",
            Self::Any => "any",
        }
    }

    /// A pattern has the symmetry if it survives one of these.
    pub(crate) fn motions(self) -> &'static [Motion] {
        use Motion::*;
        match self {
            Self::QuarterTurn => &[QuarterTurn],
            Self::HalfTurn => &[HalfTurn],
            Self::Mirror => &[TopToBottom, LeftToRight],
            Self::Diagonal => &[MainDiagonal, OtherDiagonal],
            Self::Any => &[
                QuarterTurn,
                HalfTurn,
                TopToBottom,
                LeftToRight,
                MainDiagonal,
                OtherDiagonal,
            ],
        }
    }

    /// Whether a board has it. `values` has 0 for a blank.
    pub(crate) fn fits(self, values: &[u8], side: usize) -> bool {
        let mut motions = self.motions().iter();
        motions.any(|motion| motion.keeps_pattern(values, side))
    }

    /// The first that a board has, in the order of the variants.
    pub(crate) fn of(values: &[u8], side: usize) -> Option<Self> {
        let kinds = [
            Self::QuarterTurn,
            Self::HalfTurn,
            Self::Mirror,
            Self::Diagonal,
        ];
        kinds.into_iter().find(|kind| kind.fits(values, side))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_has_the_first_symmetry_that_fits() {
        for (clues, expected) in [
            (&[1, 7, 8, 14][..], Some(PatternSymmetry::QuarterTurn)),
            (&[1, 14], Some(PatternSymmetry::HalfTurn)),
            (&[1, 13], Some(PatternSymmetry::Mirror)),
            (&[1, 2], Some(PatternSymmetry::Mirror)),
            (&[1, 4], Some(PatternSymmetry::Diagonal)),
            (&[1, 11], Some(PatternSymmetry::Diagonal)),
            (&[1], None),
        ] {
            let values: Vec<u8> = (0..16)
                .map(|cell| u8::from(clues.contains(&cell)))
                .collect();
            assert_eq!(PatternSymmetry::of(&values, 4), expected, "{clues:?}");
        }
    }
}
