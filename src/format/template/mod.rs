//! The text that the records of a file have in common, and where their cells are in it.
//!
//! Programs write every record alike: `[[5, 3, 0, …], …]` or `5,3,0,…`. A
//! template is made from one record that the plain reader has read. It then proves that another
//! record differs only in its cells and its *gaps*, such as an id, and gathers the cells. Whatever
//! does not fit is left to the plain reader.

mod example;

use std::ops::RangeInclusive;

pub(crate) use example::{Example, Gap, PassGap};
use example::{ExampleBoard, ReadRecord};

use crate::simd::{Block, Bytes, Kernel, Task, prefetch};

const CELLS: usize = 81;
const BLOCK: usize = size_of::<Block>();
/// The bytes that are compared at one time.
const WIDTH: usize = 32;
const CACHE_LINE: usize = 64;
/// The processor's own prefetching stops at the end of each page.
const PREFETCH_DISTANCE: usize = 4096;

/// The cells of a board, and room for the rest of the last block that is stored.
pub(crate) type Gathered = [u8; CELLS + BLOCK - 1];

pub(crate) struct Template {
    stretches: Vec<Stretch>,
    has_solutions: bool,
}

/// Bytes that have the same places in every record.
struct Stretch {
    length: usize,
    bounds: Vec<Bounds>,
    picks: Vec<Pick>,
    /// The edges of boards that lie in it: each one's index in [`Fit::edges`], and its place.
    edges: Vec<(usize, usize)>,
    /// The gap between it and the next.
    after: Option<PassGap>,
}

/// What a byte may be: from `low` to `span` more than that, or `other`.
#[derive(Clone, Copy)]
struct Allowed<T = u8> {
    low: T,
    span: T,
    other: T,
}

/// The same for the bytes that are compared at one time.
type Bounds = Allowed<[u8; WIDTH]>;

/// Moves some consecutive cells, which lie within one block of the text.
struct Pick {
    from: usize,
    indices: Block,
    board: usize,
    first_cell: usize,
}

/// A record that fits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Fit {
    /// The start and the end of its puzzle, and of any solution.
    pub(crate) edges: [usize; 4],
    pub(crate) end: usize,
}

impl Template {
    pub(crate) fn new(example: &Example<'_>, read: &ReadRecord<'_>) -> Option<Self> {
        let allowed = allowed_bytes(example, read)?;
        // A gap within a board could hide a cell or a row.
        let mut boards = example.boards.iter();
        if boards.any(|board| {
            example
                .gaps
                .iter()
                .any(|gap| board.at.contains(&gap.at.start))
        }) {
            return None;
        }
        let mut stretches = Vec::new();
        let mut start = 0;
        for next in example.gaps.iter().map(Some).chain([None]) {
            let end = next.map_or(allowed.len(), |gap| gap.at.start);
            let mut stretch = Stretch::new(example, allowed.get(start..end)?, start);
            if let Some(gap) = next {
                start = gap.at.end;
                stretch.after = Some(gap.pass.clone());
            }
            stretches.push(stretch);
        }
        Some(Self {
            stretches,
            has_solutions: example.boards.len() > 1,
        })
    }

    pub(crate) fn has_solutions(&self) -> bool {
        self.has_solutions
    }

    /// Takes consecutive records from `at` on, until one does not fit or `fits` is full, and
    /// returns their number. A record within a few bytes of the text's end never fits.
    pub(crate) fn gather(
        &self,
        kernel: Kernel,
        text: &[u8],
        at: usize,
        fits: &mut [Fit],
        cells: &mut [[Gathered; 2]],
    ) -> usize {
        kernel.run(Gathering {
            template: self,
            text,
            at,
            fits,
            cells,
        })
    }

    /// The record at `at`, if it fits.
    pub(crate) fn fit(&self, text: &[u8], at: usize) -> Option<(Fit, [Gathered; 2])> {
        let mut fits = [Fit::default()];
        let mut cells = [[[0; _]; 2]];
        let count = self.gather(Kernel::best(), text, at, &mut fits, &mut cells);
        (count == 1).then_some((fits[0], cells[0]))
    }

    #[inline(always)]
    fn gather_one<V: Bytes>(
        &self,
        text: &[u8],
        mut at: usize,
        cells: &mut [Gathered; 2],
    ) -> Option<Fit> {
        let mut edges = [0; 4];
        for stretch in &self.stretches {
            let window = text.get(at..at + stretch.length + WIDTH)?;
            for line in (0..stretch.length).step_by(CACHE_LINE) {
                prefetch(window.as_ptr().wrapping_add(line + PREFETCH_DISTANCE));
            }
            if !stretch.admits(window) {
                return None;
            }
            for pick in &stretch.picks {
                let block = V::pick(window[pick.from..].first_chunk()?, &pick.indices);
                *cells[pick.board][pick.first_cell..].first_chunk_mut()? = block;
            }
            for &(edge, place) in &stretch.edges {
                edges[edge] = at + place;
            }
            at += stretch.length;
            if let Some(pass) = &stretch.after {
                at = pass(text, at)?;
            }
        }
        Some(Fit { edges, end: at })
    }
}

/// What each byte of the example may be in another record. `None` unless the plain reader finds
/// the cells where the example has them.
fn allowed_bytes(example: &Example<'_>, read: &ReadRecord<'_>) -> Option<Vec<Allowed>> {
    let blank = *b"0."
        .iter()
        .take_while(|&&blank| example.takes(blank, read))
        .last()?;
    let fixed = example
        .text
        .iter()
        .map(|&byte| Allowed::new(byte..=byte, byte));
    let mut allowed: Vec<Allowed> = fixed.collect();
    let cells = [
        Allowed::new(b'0'..=b'9', blank),
        Allowed::new(b'1'..=b'9', b'1'),
    ];
    for (board, cell) in example.boards.iter().zip(cells) {
        for &place in &board.cells {
            allowed[place] = cell;
        }
    }
    // Whether a CR ends a line depends on the byte after it.
    (!example.text.ends_with(b"\r")).then_some(allowed)
}

impl Stretch {
    /// Of the example's bytes from `start` on, which may be as `allowed` says.
    fn new(example: &Example<'_>, allowed: &[Allowed], start: usize) -> Self {
        let places = start..=start + allowed.len();
        let mut picks = Vec::new();
        let mut edges = Vec::new();
        for (number, board) in example.boards.iter().enumerate() {
            if board
                .cells
                .first()
                .is_some_and(|cell| places.contains(cell))
            {
                picks.extend(picks_of(board, number, start));
            }
            let own = (2 * number..).zip([board.at.start, board.at.end]);
            let own = own.filter(|(_, place)| places.contains(place));
            edges.extend(own.map(|(edge, place)| (edge, place - start)));
        }
        Self {
            length: allowed.len(),
            bounds: allowed.chunks(WIDTH).map(bounds_of).collect(),
            picks,
            edges,
            after: None,
        }
    }

    /// The loops have no exits, so that they become vector code.
    #[inline(always)]
    fn admits(&self, window: &[u8]) -> bool {
        let mut errors = [0; WIDTH];
        for (bytes, bounds) in window.as_chunks::<WIDTH>().0.iter().zip(&self.bounds) {
            for i in 0..WIDTH {
                let excess = bytes[i]
                    .wrapping_sub(bounds.low[i])
                    .saturating_sub(bounds.span[i]);
                errors[i] |= excess.min(bytes[i] ^ bounds.other[i]);
            }
        }
        errors == [0; WIDTH]
    }
}

impl Allowed {
    fn new(range: RangeInclusive<u8>, other: u8) -> Self {
        Self {
            low: *range.start(),
            span: range.end() - range.start(),
            other,
        }
    }
}

/// Any byte is allowed beyond `bytes`.
fn bounds_of(bytes: &[Allowed]) -> Bounds {
    let any = Allowed::new(0..=u8::MAX, 0);
    let bytes: [Allowed; WIDTH] = std::array::from_fn(|i| *bytes.get(i).unwrap_or(&any));
    Allowed {
        low: bytes.map(|byte| byte.low),
        span: bytes.map(|byte| byte.span),
        other: bytes.map(|byte| byte.other),
    }
}

/// `start` is that of the board's stretch.
fn picks_of(board: &ExampleBoard, number: usize, start: usize) -> Vec<Pick> {
    let mut picks: Vec<Pick> = Vec::new();
    for (cell, place) in board.cells.iter().map(|place| place - start).enumerate() {
        match picks.last_mut() {
            Some(pick) if (pick.from..pick.from + BLOCK).contains(&place) => {
                pick.indices[cell - pick.first_cell] = (place - pick.from) as u8;
            }
            _ => picks.push(Pick {
                from: place,
                indices: [0; BLOCK],
                board: number,
                first_cell: cell,
            }),
        }
    }
    picks
}

struct Gathering<'g> {
    template: &'g Template,
    text: &'g [u8],
    at: usize,
    fits: &'g mut [Fit],
    cells: &'g mut [[Gathered; 2]],
}

impl Task for Gathering<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<V: Bytes>(self) -> usize {
        let mut at = self.at;
        for (count, (fit, cells)) in self.fits.iter_mut().zip(self.cells).enumerate() {
            let Some(found) = self.template.gather_one::<V>(self.text, at, cells) else {
                return count;
            };
            *fit = found;
            at = found.end;
        }
        self.fits.len()
    }
}
