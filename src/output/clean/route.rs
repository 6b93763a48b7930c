//! Decides each output's format and its way out, once for the whole run.

use super::cleaning::Options;
use super::names::FileName;
use super::sources::{Likeness, Sources};
use crate::error::Error;
use crate::format::records::Stored;
use crate::format::rows::Syntax;
use crate::format::{Format, Role, Symbols};
use crate::output::changes::Changes;
use crate::output::table::{Assembly, Selection};
use crate::output::target::Target;
use crate::output::write::OutFormat;
use crate::output::write::opensudoku::PACK_COLUMNS;
use crate::pipeline::settings::Settings;

/// What one output of a cleaning holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Holding {
    Kept,
    Rejects,
    /// Those of the kept entries.
    Solutions,
}

#[derive(Clone)]
pub(super) enum Way {
    /// The rows keep their text, or their bytes in an array.
    Splice,
    Table {
        assembly: Assembly,
        /// Whether a later row may still change the columns.
        waits: bool,
    },
}

#[derive(Clone)]
pub(super) struct Route {
    pub(super) holding: Holding,
    pub(super) format: OutFormat,
    pub(super) way: Way,
}

impl Route {
    pub(super) fn selection(&self) -> Option<&Selection> {
        match &self.way {
            Way::Table { assembly, .. } => assembly.selection.as_ref(),
            Way::Splice => None,
        }
    }

    pub(super) fn is_splice(&self) -> bool {
        matches!(self.way, Way::Splice)
    }

    /// Whether it has one board of each entry, and nothing else.
    pub(super) fn has_boards_alone(&self) -> bool {
        !self.is_splice() && !self.format.target.has_columns()
    }
}

/// What says which format an output has. Text that is only named so keeps more of its own ways.
#[derive(Clone, Copy, PartialEq)]
enum Asked {
    Nothing,
    ByName(Target),
    ByFlag(Target),
}

impl Asked {
    fn target(self) -> Option<Target> {
        match self {
            Self::Nothing => None,
            Self::ByName(target) | Self::ByFlag(target) => Some(target),
        }
    }

    fn is_by_flag(self) -> bool {
        matches!(self, Self::ByFlag(_))
    }
}

pub(super) struct Router<'r> {
    pub(super) options: &'r Options,
    pub(super) settings: &'r Settings,
    pub(super) changes: &'r Changes,
    pub(super) sources: &'r Sources,
    /// Whether the solutions of the entries go to an output of their own.
    pub(super) takes_solutions_out: bool,
}

impl Router<'_> {
    pub(super) fn kept(&self) -> Result<Route, Error> {
        let (target, name) = self.options.target_and_name()?;
        self.refuse_misfits(target)?;
        // `--columns`, `--solve` and `--rate` mean CSV.
        if target.is_none() && self.options.columns.is_none() && !self.changes.adds_columns() {
            self.refuse_several_formats()?;
        }
        let asked = match self.options.target {
            Some(target) => Asked::ByFlag(target),
            None => target.map_or(Asked::Nothing, Asked::ByName),
        };
        self.route(Holding::Kept, asked, &name, self.selection()?)
    }

    fn refuse_several_formats(&self) -> Result<(), Error> {
        let (Some(first), Some(other)) = (&self.sources.first, &self.sources.other) else {
            return Ok(());
        };
        Err(Error::Usage(format!(
            "{} is {}, but {} is {}; name one format for them all, as with `Cleaning::to(Csv)`",
            first.name.path, first.format, other.name.path, other.format
        )))
    }

    /// They have the format of the kept entries, unless their name says otherwise or they would lose columns.
    pub(super) fn rejects(&self, kept: &Route) -> Result<Route, Error> {
        let name = &self.options.rejects_name;
        let usual = Some(kept.format.target).filter(|&target| {
            target.has_columns() && name.suits(target) && !kept.format.may_be_lines
        });
        let asked = match name.target(None)?.or(usual) {
            Some(target) if self.options.target == Some(target) => Asked::ByFlag(target),
            target => target.map_or(Asked::Nothing, Asked::ByName),
        };
        let selection = self.selection()?.map(Selection::without_declared_types);
        let route = self.route(Holding::Rejects, asked, name, selection)?;
        if route.has_boards_alone() && route.format.target != Target::Lines {
            let cause =
                "that format cannot hold damaged entries; name the rejects .csv, for example";
            return Err(Error::Usage(format!("{}: {cause}", name.shown)));
        }
        Ok(route)
    }

    pub(super) fn solutions(&self, kept: &Route) -> Result<Route, Error> {
        let name = &self.options.solutions_name;
        let is_array = kept.format.target == Target::Npy && name.suits(Target::Npy);
        let target =
            name.target(None)?
                .unwrap_or(if is_array { Target::Npy } else { Target::Lines });
        let selection = Selection::parse(&["solution"], false)?;
        self.route(
            Holding::Solutions,
            Asked::ByFlag(target),
            name,
            Some(selection),
        )
    }

    fn selection(&self) -> Result<Option<Selection>, Error> {
        let rates = self.settings.rates || self.settings.bounds.are_set();
        let names = self.options.columns.as_ref();
        names
            .map(|names| Selection::parse(names, rates))
            .transpose()
    }

    /// Refuses flags that the format of the kept entries cannot follow.
    fn refuse_misfits(&self, asked: Option<Target>) -> Result<(), Error> {
        let has_more = self.options.columns.is_some() || self.changes.adds_ratings;
        let cause = match asked {
            Some(Target::Lines)
                if has_more || self.changes.solves && self.changes.adds_solutions =>
            {
                "`Cleaning::to(Lines)` writes only the puzzles; `Cleaning::columns`, `Cleaning::solve` and `Sieve::rate` need a table"
            }
            Some(Target::Npy | Target::OpenSudoku) if has_more => {
                "that format holds only the puzzles; `Cleaning::columns` and `Sieve::rate` need a table"
            }
            _ if self.options.tokens && asked != Some(Target::Npy) => {
                "`Cleaning::tokens` needs `Cleaning::to(Npy)`"
            }
            _ => return Ok(()),
        };
        Err(Error::Usage(cause.into()))
    }

    fn route(
        &self,
        holding: Holding,
        asked: Asked,
        name: &FileName,
        selection: Option<Selection>,
    ) -> Result<Route, Error> {
        let own = self.own_format().filter(|&own| name.suits(own));
        if let (Some(own), None) = (own, &selection)
            && self.keeps_format(own, asked)
            && self.can_splice(holding, asked, name)
        {
            let (format, way) = (self.format(Some(own), name), Way::Splice);
            return Ok(Route {
                holding,
                format,
                way,
            });
        }
        // Lines and arrays that cannot be spliced have something to hold besides their boards.
        let own = own.filter(|own| own.has_columns() && selection.is_none());
        let mut format = self.format(asked.target().or(own), name);
        if selection.is_some() {
            format.may_be_lines = false;
        } else if let Some(delimiter) = self.own_delimiter(asked, name) {
            format.delimiter = delimiter;
        }
        // Only a spliced array has the type and the shape of the input's.
        if !format.target.has_types() {
            format.like = Stored::Nothing;
        }
        format.check()?;
        let selection = match format.target {
            _ if holding == Holding::Solutions => selection,
            Target::OpenSudoku => {
                Some(Selection::parse(&["puzzle"], false)?.with_any_of(&PACK_COLUMNS))
            }
            Target::Lines | Target::Npy => Some(Selection::parse(&["puzzle"], false)?),
            _ => selection,
        };
        let assembly = Assembly {
            target: format.target,
            selection,
            merges: self.sources.are_unlike(),
            has_rejects: holding == Holding::Rejects,
        };
        let waits = format.may_be_lines || !self.are_columns_known(&assembly);
        let way = Way::Table { assembly, waits };
        Ok(Route {
            holding,
            format,
            way,
        })
    }

    /// That of all the inputs, if it is one that they keep.
    fn own_format(&self) -> Option<Target> {
        let first = self
            .sources
            .first
            .as_ref()
            .filter(|_| self.sources.other.is_none())?;
        match (first.format, &first.stored) {
            (Format::Lines, _) => Some(Target::Lines),
            (Format::Csv, _) => Some(Target::Csv),
            (Format::Jsonl, _) => Some(Target::Jsonl),
            (Format::Parquet, _) => Some(Target::Parquet),
            (Format::Arrow, _) => Some(Target::Arrow),
            #[cfg(feature = "npy")]
            (_, Stored::Array(_)) => Some(Target::Npy),
            _ => None,
        }
    }

    /// Without a target, it is lines if that loses nothing, and otherwise CSV.
    fn format(&self, target: Option<Target>, name: &FileName) -> OutFormat {
        let first = self
            .sources
            .first
            .as_ref()
            .filter(|_| !self.sources.are_unlike());
        let has_tokens = first.is_some_and(|file| {
            file.format == Format::Npy
                && file.decoder.symbols.of(Role::Puzzle, 9) == Symbols::Tokens
        });
        OutFormat {
            target: target.unwrap_or(Target::Csv),
            may_be_lines: target.is_none()
                && !self.changes.adds_columns()
                && !self.sources.are_unlike(),
            delimiter: name.delimiter(),
            // The apps that read `.sdm` know no other blank.
            zeros: name.ending == "sdm",
            tokens: self.options.tokens || has_tokens && self.options.target != Some(Target::Npy),
            may_be_stream: self.options.target.is_none() && name.ending != "feather",
            shape: self.settings.read.sizes.fixed(),
            like: first.map(|file| file.stored.clone()).unwrap_or_default(),
        }
    }

    fn keeps_format(&self, own: Target, asked: Asked) -> bool {
        match (own, asked) {
            // JSON Lines are often named `.json`. They become a list only if their name is changed to that.
            (Target::Jsonl, Asked::ByName(Target::Json)) => {
                Target::for_extension(&self.sources.name().ending) != Some(Target::Jsonl)
            }
            _ => asked.target().is_none_or(|target| target == own),
        }
    }

    /// A table keeps its delimiter, unless `--to` asks for CSV, or its name changes from or to `.tsv`.
    fn own_delimiter(&self, asked: Asked, name: &FileName) -> Option<u8> {
        let Syntax::Csv(csv) = self.sources.syntax()? else {
            return None;
        };
        let was_tsv = self.sources.name().ending == "tsv";
        let is_renamed = name.ending == "tsv" || name.ending == "csv" && was_tsv;
        (!csv.is_sheet && !is_renamed && !asked.is_by_flag()).then_some(csv.delimiter)
    }

    /// Whether rows that keep their format can also keep their bytes.
    fn can_splice(&self, holding: Holding, asked: Asked, name: &FileName) -> bool {
        let sources = self.sources;
        if sources.likeness != Likeness::SameColumns || self.changes.sets_own_solutions_aside {
            return false;
        }
        // `level=3/` adds a column, unless `.npy` is named, which holds boards alone.
        if sources.has_partitions && asked != Asked::ByName(Target::Npy) {
            return false;
        }
        let adds_columns = holding == Holding::Kept && self.changes.adds_columns();
        // `--to csv` promises a header, and `--solve` needs one for the name of its column.
        let needs_names = asked.is_by_flag() || adds_columns;
        match sources.syntax() {
            Some(Syntax::Csv(csv)) => {
                let delimiter = self.own_delimiter(asked, name).unwrap_or(name.delimiter());
                csv.delimiter == delimiter && (csv.header.is_some() || !needs_names)
            }
            Some(Syntax::Jsonl(lines)) => lines.has_objects || !needs_names,
            Some(Syntax::JsonList(_)) => false,
            _ if adds_columns || self.takes_solutions_out => false,
            // Lines that are asked for are bare.
            Some(Syntax::Lines(_)) => asked == Asked::Nothing,
            // `--to npy` promises (N, 81) bytes.
            None => {
                self.own_format() == Some(Target::Npy)
                    && !asked.is_by_flag()
                    && !self.options.tokens
            }
        }
    }

    /// Whether each batch can be written without a look at the later ones.
    fn are_columns_known(&self, assembly: &Assembly) -> bool {
        let sources = self.sources;
        let is_alike = sources.likeness == Likeness::SameColumns;
        // A long row may still add a column without a name.
        let has_header = is_alike && matches!(sources.syntax(), Some(Syntax::Csv(_)));
        sources.have_fixed_columns()
            || match &assembly.selection {
                Some(selection) if selection.has_only_boards() => true,
                Some(selection) if !selection.needs_own() && !assembly.target.has_types() => true,
                Some(selection) => has_header && !selection.has_others(),
                // Each object has its own keys.
                None if matches!(assembly.target, Target::Json | Target::Jsonl) => has_header,
                None => false,
            }
    }
}
