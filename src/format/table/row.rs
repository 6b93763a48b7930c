//! A row of any table.

use std::borrow::Cow;
use std::ops::Range;

use crate::format::{Field, cells};

/// One value, as its file has it. A null has no text.
pub(crate) struct Written<'t> {
    /// Where it stands, if its file is text.
    pub(crate) at: Range<usize>,
    pub(crate) text: Cow<'t, [u8]>,
    /// What the text stands for, if it has escapes.
    pub(crate) unescaped: Option<Vec<u8>>,
}

impl<'t> Written<'t> {
    pub(crate) fn new(start: usize, text: impl Into<Cow<'t, [u8]>>) -> Self {
        let text = text.into();
        Self {
            at: start..start + text.len(),
            text,
            unescaped: None,
        }
    }

    /// Its text without escapes, quotes and outer spaces.
    pub(crate) fn content(&self) -> &[u8] {
        let text = self.unescaped.as_deref().unwrap_or(&self.text);
        &text[cells::unwrap(text, 0..text.len())]
    }

    /// Reads it as one board.
    #[inline]
    pub(crate) fn field(&self) -> Field<'t> {
        match (&self.unescaped, &self.text) {
            (Some(text), _) => Field {
                at: self.at.clone(),
                ..Field::within(text, 0..text.len()).into_owned()
            },
            (None, Cow::Borrowed(text)) => Field::within(text, 0..text.len()).moved(self.at.start),
            (None, Cow::Owned(text)) => Field::within(text, 0..text.len())
                .into_owned()
                .moved(self.at.start),
        }
    }
}

/// All that a reader tells of a row.
pub(crate) trait TableRow<'t> {
    /// Its columns. It may have more or fewer than other rows.
    fn width(&self) -> usize;

    /// `None` if it lacks the column.
    fn value(&self, column: usize) -> Option<Written<'t>>;

    /// The same for the search for other boards, which may get a word for what is no part of any.
    fn searched_value(&self, column: usize) -> Option<Written<'t>> {
        self.value(column)
    }

    /// The name of a column that the survey did not see.
    fn name(&self, _column: usize) -> Option<&[u8]> {
        None
    }

    /// Whether its values are known by their position, so that a lost one shifts the others.
    fn is_positional(&self) -> bool {
        false
    }

    /// A fast path: one cell from each of these columns, if the reader has joined them already.
    fn joined(&self, _columns: &[usize]) -> Option<&'t [u8]> {
        None
    }
}
