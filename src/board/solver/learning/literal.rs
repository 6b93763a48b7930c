//! Statements that are true or false, and tables indexed by them.

use std::ops::{Index, IndexMut, Not};

/// The most literals that there can be. An empty 25x25 board needs 43,750.
const LITERALS: usize = 1 << u16::BITS;

/// A variable or its negation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Literal(pub(super) u16);

impl Literal {
    /// The statement that a variable is true.
    pub(super) fn positive(variable: usize) -> Self {
        Self(2 * variable as u16)
    }

    /// Both literals of each of the first `variables` variables.
    pub(super) fn all(variables: usize) -> impl Iterator<Item = Self> {
        (0..2 * variables as u16).map(Self)
    }

    pub(super) fn variable(self) -> usize {
        self.index() / 2
    }

    pub(super) fn index(self) -> usize {
        usize::from(self.0)
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// An item for every possible literal, so that no index needs checking.
pub(super) struct ByLiteral<T>(Box<[T; LITERALS]>);

impl<T: Clone + Default> Default for ByLiteral<T> {
    fn default() -> Self {
        let items = vec![T::default(); LITERALS].try_into();
        Self(items.ok().expect("the lengths are equal"))
    }
}

impl<T: Clone + Default> ByLiteral<T> {
    /// Resets the items of the first `variables` variables.
    pub(super) fn reset(&mut self, variables: usize) {
        self.0[..2 * variables].fill(T::default());
    }

    /// The items by [`Literal::index`]. A loop that borrows them once keeps their address in a register.
    pub(super) fn all_mut(&mut self) -> &mut [T; LITERALS] {
        &mut self.0
    }

    /// For each variable, the items of its positive and its negative literal.
    pub(super) fn pairs(&self) -> &[[T; 2]] {
        self.0.as_chunks().0
    }
}

impl<T> Index<Literal> for ByLiteral<T> {
    type Output = T;

    fn index(&self, literal: Literal) -> &T {
        &self.0[literal.index()]
    }
}

impl<T> IndexMut<Literal> for ByLiteral<T> {
    fn index_mut(&mut self, literal: Literal) -> &mut T {
        &mut self.0[literal.index()]
    }
}
