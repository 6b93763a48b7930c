//! `man` and `completions`, which are both made from the definitions of the flags.

use std::io::Write;

use clap::Command;
use clap::builder::StyledStr;
use clap_complete::Shell;
use clap_mangen::Man;

use super::output::Destination;
use super::process::Outcome;

pub const COMPLETIONS_HELP: &str = "\
Examples:
  sudoku-sieve completions bash > sieve.bash  # then: source sieve.bash

Exit codes: 0 done, 2 error.";

pub const MAN_HELP: &str = "\
Examples:
  sudoku-sieve man > sudoku-sieve.1  # then: man -l sudoku-sieve.1

Exit codes: 0 done, 2 error.";

pub fn print_completions(mut root: Command, shell: Shell) -> anyhow::Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut root, "sudoku-sieve", &mut script);
    let mut script = String::from_utf8(script)?;
    if shell == Shell::Bash {
        // clap_complete spells the hyphen in our name in one way where the script notes the
        // command, and in another where it looks the command up.
        script = script.replace("sudoku__subcmd__sieve", "sudoku__sieve");
    }
    Destination::print(&script)?;
    Ok(Outcome::Done)
}

/// Prints one page, with a section for each command.
pub fn print_page(root: Command) -> anyhow::Result<Outcome> {
    let mut root = root.disable_help_subcommand(true);
    root.build();

    let mut page = Vec::new();
    let opening = Man::new(root.clone());
    opening.render_title(&mut page)?;
    opening.render_name_section(&mut page)?;
    opening.render_description_section(&mut page)?;
    writeln!(page, ".PP")?;
    write_verbatim(&mut page, &plain(root.get_after_help()))?;
    for command in root.get_subcommands_mut() {
        write_section(&mut page, command)?;
    }
    Destination::print(&String::from_utf8(page)?)?;
    Ok(Outcome::Done)
}

fn write_section(page: &mut Vec<u8>, command: &mut Command) -> anyhow::Result<()> {
    writeln!(page, ".SH {}", command.get_name().to_uppercase())?;
    writeln!(page, "{}.\n.PP", plain(command.get_about()))?;
    write_verbatim(page, &command.render_usage().to_string())?;

    // The groups of options become subsections of the command's section.
    let mut options = Vec::new();
    Man::new(command.clone()).render_options_section(&mut options)?;
    let options = String::from_utf8(options)?.replace(".SH ", ".SS ");
    writeln!(page, "{options}.PP")?;
    write_verbatim(page, &plain(command.get_after_help()))
}

/// Writes text so that roff neither reflows it nor makes its punctuation typographic.
fn write_verbatim(page: &mut Vec<u8>, text: &str) -> anyhow::Result<()> {
    let escaped = text
        .replace('\\', "\\e")
        .replace('-', "\\-")
        .replace('\'', "\\(aq");
    writeln!(page, ".nf\n{escaped}\n.fi")?;
    Ok(())
}

fn plain(text: Option<&StyledStr>) -> String {
    text.map(StyledStr::to_string).unwrap_or_default()
}
