//! Fuzzes JSON, JSON Lines and XML.

#![no_main]

#[path = "../../suite/invariants.rs"]
mod invariants;

use sudoku_sieve::Format;

libfuzzer_sys::fuzz_target!(|data: &[u8]| invariants::hold(
    data,
    &[Some(Format::Json), Some(Format::Jsonl), Some(Format::Xml)]
));
