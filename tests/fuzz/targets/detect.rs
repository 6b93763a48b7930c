//! Fuzzes format detection, and whatever parser it picks.

#![no_main]

#[path = "../../suite/invariants.rs"]
mod invariants;

libfuzzer_sys::fuzz_target!(|data: &[u8]| invariants::hold(data, &[None]));
