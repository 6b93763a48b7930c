//! Random choices that are the same on every machine.

use fastrand::Rng;

/// Turns neighbouring numbers into unrelated ones, and no two into the same: one step of SplitMix64.
///
/// The parts of a split depend on it, so it must never change.
#[inline]
pub(crate) fn mix(value: u64) -> u64 {
    let mut value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

/// A seed for one purpose, unrelated to the one that another purpose gets.
pub(crate) fn seed_for(purpose: &str, seed: u64) -> u64 {
    let bytes = purpose.bytes();
    bytes.fold(mix(seed), |seed, byte| mix(seed ^ u64::from(byte)))
}

/// `Rng::shuffle` draws a `usize`, and so depends on the machine.
#[inline]
pub(crate) fn shuffle<T>(items: &mut [T], rng: &mut Rng) {
    for index in 1..items.len() {
        items.swap(index, rng.u32(..=index as u32) as usize);
    }
}

/// The numbers below `count`, in random order.
pub(crate) fn shuffled(count: usize, rng: &mut Rng) -> Vec<usize> {
    let mut numbers: Vec<usize> = (0..count).collect();
    shuffle(&mut numbers, rng);
    numbers
}
