//! The symmetries of a board's pattern of clues.

/// A way in which a pattern of clues maps onto itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PatternSymmetry {
    QuarterTurn,
    HalfTurn,
    /// On either axis.
    Mirror,
    /// On either diagonal.
    Diagonal,
}

impl PatternSymmetry {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::QuarterTurn => "quarter-turn",
            Self::HalfTurn => "half-turn",
            Self::Mirror => "mirror",
            Self::Diagonal => "diagonal",
        }
    }

    /// The first that a board has, in the order of the variants. `values` has 0 for a blank.
    pub(crate) fn of(values: &[u8], side: usize) -> Option<Self> {
        let last = side - 1;
        let survives = |image: &dyn Fn(usize, usize) -> (usize, usize)| {
            values.iter().enumerate().all(|(cell, &value)| {
                let (row, column) = image(cell / side, cell % side);
                (value == 0) == (values[row * side + column] == 0)
            })
        };
        if survives(&|row, column| (column, last - row)) {
            Some(Self::QuarterTurn)
        } else if survives(&|row, column| (last - row, last - column)) {
            Some(Self::HalfTurn)
        } else if survives(&|row, column| (last - row, column))
            || survives(&|row, column| (row, last - column))
        {
            Some(Self::Mirror)
        } else if survives(&|row, column| (column, row))
            || survives(&|row, column| (last - column, last - row))
        {
            Some(Self::Diagonal)
        } else {
            None
        }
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
