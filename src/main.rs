//! The `sudoku-sieve` command.

#![allow(unreachable_pub)]

mod cli;

#[global_allocator]
static ALLOCATOR: cli::process::Allocator = cli::process::Allocator;

fn main() -> std::process::ExitCode {
    cli::process::run(cli::run)
}
