//! Fuzzes the readers of Parquet, Arrow, NumPy's arrays and workbooks. Start it from intact files.

#![no_main]

use std::sync::LazyLock;

use sudoku_sieve::{Cleaning, Input, Sieve};

static SIEVE: LazyLock<Sieve> = LazyLock::new(|| {
    // libFuzzer's hook aborts at any panic, also at those of other crates that the readers catch.
    std::panic::set_hook(Box::new(|panic| {
        let file = panic.location().map_or("", |place| place.file());
        if !file.contains("registry") && !file.contains("rustc") {
            eprintln!("{panic}");
            std::process::abort();
        }
    }));
    Sieve::new().threads(1)
});

fn hold(data: &[u8]) {
    let mut findings = 0;
    let checked = SIEVE
        .check([Input::slice("input", data)], |_| findings += 1)
        .unwrap();
    assert_eq!(
        (checked.valid + checked.invalid, checked.invalid),
        (checked.entries, findings)
    );
    assert!(
        checked.entries > 0 || !checked.complete,
        "an input without entries passed"
    );
    // Cleaning decodes more columns, and so may find more damage, but no other verdicts.
    let mut output = Vec::new();
    let cleaned = SIEVE.clean([Input::slice("input", data)], Cleaning::new(&mut output));
    if let Some(cleaned) = cleaned.ok().filter(|cleaned| cleaned.complete) {
        assert_eq!(
            (cleaned.entries, cleaned.valid),
            (checked.entries, checked.valid)
        );
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| hold(data));
