//! Plants a board in a valid file of any text format, and demands that the run accounts for it.

#![no_main]

#[path = "../../suite/planting.rs"]
mod planting;
#[path = "../../suite/spell.rs"]
mod spell;

use planting::{Case, HOSTS, MOST_ENTRIES, SPELLINGS};
use sudoku_sieve::Sieve;

fn plant(choices: [u8; 9]) {
    let [host, spot, spelling, kind, seed, chunk, after, high, low] = choices.map(usize::from);
    let host = &HOSTS[host % HOSTS.len()];
    let case = Case {
        host,
        spot: host.spots[spot % host.spots.len()],
        spelling: SPELLINGS[spelling % SPELLINGS.len()],
        is_full: kind & 1 != 0,
        is_broken: kind & 2 != 0,
        before: (256 * high + low) % MOST_ENTRIES,
        // A file needs some entries to have a layout.
        after: after.max(2),
        seed,
    };
    let sieve = Sieve::new().threads(1).chunk_bytes(1 + 64 * chunk);
    if let Err(fault) = case.verify(&sieve) {
        panic!("{case}: {fault}");
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some(&choices) = data.first_chunk() {
        plant(choices);
    }
});
