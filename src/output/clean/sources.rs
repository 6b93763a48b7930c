//! A first look at every input file. It decides how they are written, before any entry is.

use std::path::Path;
use std::sync::Arc;

use super::names::FileName;
use crate::error::Error;
use crate::format::Format;
use crate::format::numbering::FileSymbols;
use crate::format::rows::Syntax;
use crate::input::Input;
use crate::pipeline::Run;
use crate::pipeline::batch::Batch;
use crate::pipeline::file::FileInfo;
use crate::pipeline::needs::{Needs, Reach};
use crate::pipeline::plan::Plan;
use crate::pipeline::settings::Settings;
use crate::pipeline::sink::{Flow, GO_ON, Sink};

/// How far the files agree, from most to least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    #[default]
    SameColumns,
    /// Their rows can be joined, but some column may be lacking in a file, or have another type there.
    SameLayout,
    Unlike,
}

/// The default stands for entries that come from no file.
#[derive(Default)]
pub(crate) struct Sources {
    pub(super) first: Option<Arc<FileInfo>>,
    /// The first file of another format.
    pub(super) other: Option<Arc<FileInfo>>,
    pub(super) likeness: Likeness,
    /// Whether some file is in a `key=value` folder.
    pub(super) has_partitions: bool,
    has_pairs: bool,
    reach: Reach,
}

impl Sources {
    /// Also returns the inputs, to be read from their start. That run will tell of any that cannot be read.
    pub(crate) fn survey<'a>(
        inputs: Vec<Input<'a>>,
        settings: &Settings,
    ) -> (Self, Vec<Input<'a>>) {
        let count = inputs.len();
        let twice = inputs
            .into_iter()
            .enumerate()
            .map(|(number, input)| input.twice(number + 1 < count));
        let (first, again): (Vec<_>, Vec<_>) = twice.unzip();
        let mut sources = Self {
            reach: if count == 1 {
                Reach::Format
            } else {
                Reach::Layout
            },
            ..Self::default()
        };
        let _ = Run::new(settings).over(&mut first.into_iter(), &mut sources);
        (sources, again.into_iter().map(|again| again()).collect())
    }

    pub(super) fn are_unlike(&self) -> bool {
        self.likeness == Likeness::Unlike
    }

    /// That of the first.
    pub(super) fn name(&self) -> FileName {
        let path = self.first.as_ref().map_or("", |file| &file.name.path);
        FileName::of(Path::new(path))
    }

    /// The reader of their rows, if they have one layout.
    pub(super) fn syntax(&self) -> Option<&Syntax> {
        self.first
            .as_ref()?
            .rows
            .as_deref()
            .filter(|_| !self.are_unlike())
    }

    /// Whether all batches have the same columns with the same types.
    pub(super) fn have_fixed_columns(&self) -> bool {
        let declares_them = |file: &Arc<FileInfo>| {
            file.format.is_binary() && file.format != Format::Workbook
                || matches!(file.format, Format::Lines | Format::Grids)
        };
        self.likeness == Likeness::SameColumns && self.first.as_ref().is_none_or(declares_them)
    }

    /// Whether a file has the layout of the first.
    pub(super) fn has_layout_of(&self, file: &FileInfo) -> bool {
        self.first
            .as_ref()
            .is_some_and(|first| layout(first) == layout(file))
    }

    /// That of a file to those before it.
    fn likeness_of(&self, file: &FileInfo, first: &FileInfo) -> Likeness {
        // After pairs, a full grid alone on its line would be read as a solution without its puzzle.
        let has_full_grids = file
            .rows
            .as_ref()
            .is_some_and(|rows| rows.has_full_puzzles());
        if layout(first) != layout(file) || self.has_pairs && has_full_grids && !has_pairs(file) {
            return Likeness::Unlike;
        }
        let keys = partition_keys(file);
        // In `level=3/`, a file with its own `level` gets a `level_2` only if the two differ.
        let repeats_key = file
            .layout
            .columns
            .iter()
            .any(|(name, _)| keys.contains(&name.as_str()));
        if first.layout.columns != file.layout.columns
            || partition_keys(first) != keys
            || repeats_key
        {
            return Likeness::SameLayout;
        }
        Likeness::SameColumns
    }
}

/// Equal for files whose rows can be joined as they are.
fn layout(file: &FileInfo) -> (Format, String, Vec<&str>, FileSymbols) {
    // A long JSON list has the layout of a short one, which is read as a document.
    let rows = file.rows.as_ref().filter(|_| file.format != Format::Json);
    let places = rows.map_or_else(|| file.layout.description.clone(), |rows| rows.signature());
    let names = file.layout.columns.iter().map(|(name, _)| name.as_str());
    (file.format, places, names.collect(), file.decoder.symbols)
}

fn has_pairs(file: &FileInfo) -> bool {
    file.rows
        .as_ref()
        .is_some_and(|rows| rows.guesses_solutions())
}

fn partition_keys(file: &FileInfo) -> Vec<&str> {
    file.name
        .partitions()
        .iter()
        .map(|(key, _)| key.as_str())
        .collect()
}

impl Sink for Sources {
    type Renderer = ();

    fn needs(&self) -> Needs {
        Needs {
            reach: self.reach,
            ..Needs::default()
        }
    }

    fn start(&mut self, _: &Plan) -> Result<(), Error> {
        Ok(())
    }

    fn open(&mut self, file: &Arc<FileInfo>) -> Flow {
        let first = self.first.get_or_insert_with(|| file.clone()).clone();
        if first.format != file.format {
            self.other.get_or_insert_with(|| file.clone());
        }
        self.likeness = self.likeness.max(self.likeness_of(file, &first));
        self.has_pairs |= has_pairs(file);
        self.has_partitions |= !partition_keys(file).is_empty();
        GO_ON
    }

    fn write(&mut self, _: &Batch<'_>, (): ()) -> Flow {
        GO_ON
    }
}
