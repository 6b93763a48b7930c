//! What the help shows. `--help` has the commands, a command's `-h` the flags that most people need,
//! and its `--help` all of them.

use clap::Command;

/// The flags of `check` work without a command, but would push the commands off the screen.
const ROOT_TEMPLATE: &str = "\
{about}

{usage-heading} {usage}

{subcommands}{after-help}";

/// For each command that has many flags, those that `-h` shows.
const COMMON_FLAGS: [(&str, &str); 7] = [
    ("check", "output require strict duplicates against board"),
    (
        "clean",
        "output report sample per augment to columns solve rate require level duplicates against",
    ),
    ("split", "into seed augment solve rate duplicates"),
    ("stats", "json rate grade by require solution_column board"),
    ("show", "line entry rate steps require board"),
    (
        "generate",
        "count output clues solutions seed level min_rating symmetry against rate board",
    ),
    ("bench", "threads require seconds plot json"),
];

pub fn arrange(root: Command) -> Command {
    root.mut_subcommands(shorten).help_template(ROOT_TEMPLATE)
}

fn shorten(command: Command) -> Command {
    let Some((_, common)) = COMMON_FLAGS
        .iter()
        .find(|(name, _)| *name == command.get_name())
    else {
        return command;
    };
    command.mut_args(|arg| {
        let is_common = arg.is_positional() || common.split(' ').any(|id| id == arg.get_id());
        arg.hide_short_help(!is_common)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_flag_exists() {
        let root = crate::cli::definition();
        for (name, common) in COMMON_FLAGS {
            let command = root.find_subcommand(name).unwrap();
            for id in common.split(' ') {
                assert!(
                    command.get_arguments().any(|arg| arg.get_id() == id),
                    "{name} {id}"
                );
            }
        }
    }
}
