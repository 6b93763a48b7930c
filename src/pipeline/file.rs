//! What the stages know of a file while its batches pass.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::format::decode::Decoder;
use crate::format::head::Head;
use crate::format::numbering::{FileSymbols, FirstBoards};
use crate::format::records::{SheetCells, Stored};
use crate::format::rows::{RowTemplate, Syntax};
use crate::format::{Format, Layout, ReadOptions};
use crate::input::{Mapping, Name};

pub(crate) struct FileInfo {
    pub(crate) name: Name,
    pub(crate) format: Format,
    pub(crate) layout: Layout,
    pub(crate) head: Head,
    /// Its reader, if it is a file of rows.
    pub(crate) rows: Option<Box<Syntax>>,
    pub(super) template: Option<RowTemplate>,
    pub(crate) stored: Stored,
    pub(crate) decoder: Decoder,
    /// For a row that has none, and is to be followed by others.
    pub(crate) line_end: &'static [u8],
    pub(super) sheet: SheetCells,
    pub(super) mapping: Option<Arc<Mapping>>,
    /// Set when nothing more of the file will be used, so that its reader can stop.
    is_abandoned: AtomicBool,
}

impl FileInfo {
    pub(super) fn new(
        name: &Name,
        format: Format,
        mut layout: Layout,
        boards: &FirstBoards,
        options: &ReadOptions,
    ) -> Self {
        let decoder = Decoder {
            sizes: options.sizes,
            symbols: FileSymbols::detect(boards, options, &mut layout),
        };
        Self {
            name: name.clone(),
            format,
            layout,
            head: Head::default(),
            rows: None,
            template: None,
            stored: Stored::Nothing,
            decoder,
            line_end: b"\n",
            sheet: SheetCells::default(),
            mapping: None,
            is_abandoned: AtomicBool::new(false),
        }
    }

    pub(super) fn abandon(&self) {
        self.is_abandoned.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_abandoned(&self) -> bool {
        self.is_abandoned.load(Ordering::Relaxed)
    }
}
