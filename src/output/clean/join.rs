//! Decides whether the inputs can share an output.

use super::changes::Changes;
use super::cleaning::Options;
use crate::error::Error;
use crate::format::Format;
use crate::output::target::Target;
use crate::pipeline::file::FileInfo;

pub(super) struct Joiner {
    expected: Option<Format>,
    is_text_only: bool,
    /// The first input, whose layout the others must share.
    first: Option<JoinedInput>,
}

/// What an input is written as.
struct JoinedInput {
    path: String,
    format: Format,
    layout: String,
    is_converted: bool,
    /// Whether its lines are pairs, so that a full grid alone would be a solution without its puzzle.
    has_pairs: bool,
}

impl Joiner {
    pub(super) fn new(options: &Options) -> Self {
        Self {
            expected: options.expected,
            is_text_only: options.is_text_only,
            first: None,
        }
    }

    /// That of the output, once there has been an input.
    pub(super) fn format(&self) -> Option<Format> {
        self.first.as_ref().map(|first| first.format)
    }

    /// Equal for files that can be written to one output. The writer of a binary table compares more.
    fn layout_of(changes: &Changes, file: &FileInfo) -> String {
        match (changes.target_for(file), &file.rows) {
            _ if changes.target.is_some() => String::new(),
            (Some(target), _) if changes.ensured == Some(target) => {
                format!("converted to {}", target.format())
            }
            (Some(_), _) if changes.adds_columns() => "converted to csv".into(),
            (Some(Target::Csv), _) => format!("{} with solutions", file.format),
            (None, Some(rows)) => rows.signature(),
            _ => file.format.to_string(),
        }
    }

    /// Refuses a file that does not fit the output's name or the first file.
    pub(super) fn join(&mut self, changes: &Changes, file: &FileInfo) -> Result<(), Error> {
        let rows = file
            .rows
            .as_ref()
            .filter(|_| changes.target_for(file).is_none());
        let mut joined = JoinedInput {
            path: file.name.path.to_string(),
            format: changes.format_for(file),
            layout: Self::layout_of(changes, file),
            is_converted: changes.target_for(file).is_some(),
            has_pairs: rows.is_some_and(|rows| rows.guesses_solutions()),
        };
        let JoinedInput { path, format, .. } = &joined;
        if let Some(expected) = self.expected.filter(|expected| expected != format) {
            return Err(Error::Usage(format!(
                "the output is named as {expected}, but {path} would be written as {format}; \
                 --to {expected} converts"
            )));
        }
        if self.is_text_only && format.is_binary() {
            return Err(Error::Usage(format!(
                "{path} would be written as {format}, which a terminal cannot show; \
                 name a file with -o, or use --to csv"
            )));
        }
        let Some(first) = &mut self.first else {
            self.first = Some(joined);
            return Ok(());
        };
        if first.has_pairs && !joined.has_pairs && rows.is_some_and(|rows| rows.has_full_puzzles())
        {
            joined.layout += " of full grids without puzzles";
        }
        first.has_pairs |= joined.has_pairs;
        if first.layout == joined.layout {
            return Ok(());
        }
        if changes.ensured.is_some() && first.is_converted != joined.is_converted {
            return Err(Error::MustConvert(format!(
                "{} is {}, but {} is {}; one file cannot have both forms, so convert them all with --to",
                first.path, first.layout, joined.path, joined.layout
            )));
        }
        Err(Error::unlike_inputs(&format!(
            "{} is {}, but {} is {}",
            first.path, first.layout, joined.path, joined.layout
        )))
    }
}
