//! Exit 0 is a promise: no board, wherever it stands and however it is spelt, goes unnoticed.

use fastrand::Rng;
use sudoku_sieve::Sieve;

use crate::planting::{Case, HOSTS, MOST_ENTRIES, SPELLINGS};

/// Tries every spot in every spelling. `around` draws the numbers of entries before and after it.
fn plant_everywhere(around: impl Fn(&mut Rng) -> (usize, usize)) {
    let sieve = Sieve::new().threads(1);
    let mut rng = Rng::with_seed(10);
    let mut faults = Vec::new();
    for host in &HOSTS {
        for &spot in host.spots {
            for spelling in SPELLINGS {
                for is_broken in [true, false] {
                    let (before, after) = around(&mut rng);
                    let case = Case {
                        host,
                        spot,
                        spelling,
                        is_full: rng.u8(..3) == 0,
                        is_broken,
                        before,
                        after,
                        seed: rng.usize(..256),
                    };
                    if let Err(fault) = case.verify(&sieve) {
                        faults.push(format!("{case}: {fault}"));
                    }
                }
            }
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn a_board_before_the_first_entry_is_accounted_for() {
    plant_everywhere(|rng| (0, rng.usize(2..30)));
}

#[test]
fn a_board_among_the_first_entries_is_accounted_for() {
    plant_everywhere(|rng| (rng.usize(1..30), rng.usize(1..30)));
}

#[test]
fn a_board_at_the_end_of_a_short_file_is_accounted_for() {
    plant_everywhere(|rng| (rng.usize(2..30), 0));
}

#[test]
fn a_board_after_thousands_of_entries_is_accounted_for() {
    plant_everywhere(|rng| (rng.usize(MOST_ENTRIES / 2..MOST_ENTRIES), rng.usize(..3)));
}
