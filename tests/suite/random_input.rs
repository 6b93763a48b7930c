//! Seeded random input, held to the same invariants as the fuzz targets.

use sudoku_sieve::Format;

use crate::invariants::hold;

const FORMATS: [Option<Format>; 7] = [
    None,
    Some(Format::Lines),
    Some(Format::Csv),
    Some(Format::Grids),
    Some(Format::Json),
    Some(Format::Jsonl),
    Some(Format::Xml),
];

#[test]
fn any_mixture_of_puzzles_and_punctuation_is_accounted_for() {
    let (mut rng, marks) = (
        fastrand::Rng::with_seed(6),
        b"\n\n\n\n\r,,;\t|:\"\"' #/[]{}<>.01x-\\\xc3",
    );
    let mut failures = Vec::new();
    for _ in 0..20_000 {
        let mut data = vec![rng.u8(..)];
        for _ in 0..rng.usize(..40) {
            data.push(if rng.u8(..3) == 0 {
                rng.u8(0xf0..0xfe)
            } else {
                marks[rng.usize(..marks.len())]
            });
        }
        let held = std::panic::catch_unwind(|| hold(&data, &FORMATS));
        if held.is_err() {
            failures.push(format!("b\"{}\"", data.escape_ascii()));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}
