//! Finds which assumptions lead to a contradiction by singles alone, for many of them at once.

use super::net::{Bits, GROUPS, Members, Net};
use super::reach::Assumption;

/// Takes up to [`Bits::COUNT`] assumptions, each of which has a bit. With `is_one_digit`, cells play
/// no part.
#[inline(always)]
pub(super) fn contradictory(
    net: &Net,
    members: &Members,
    is_one_digit: bool,
    assumptions: &[Assumption],
) -> Bits {
    // Groups of one size go together, so that the ends of their loops are predictable.
    let mut by_size: [Vec<u16>; 10] = Default::default();
    for group in if is_one_digit { 81 } else { 0 }..GROUPS {
        let size = members[group].count_ones() as usize;
        if size > 1 {
            by_size[size].extend(net.each(group, members[group]).map(|number| number as u16));
        }
    }
    // For each candidate, the assumptions under which it is ON, and those under which it is not OFF.
    let mut states = vec![[Bits::NONE, !Bits::NONE]; net.candidates.len()];
    for (bit, assumption) in assumptions.iter().enumerate() {
        match assumption.is_on {
            true => states[assumption.number][0] |= Bits::of(bit),
            false => states[assumption.number][1] = states[assumption.number][1] & !Bits::of(bit),
        }
    }
    let mut dead = Bits::NONE;
    loop {
        let mut changed = Bits::NONE;
        for (size, numbers) in by_size.iter().enumerate().skip(2) {
            for group in numbers.chunks_exact(size) {
                let [mut on, mut on_twice, mut alive, mut alive_twice] = [Bits::NONE; 4];
                for &number in group {
                    let [is_on, is_alive] = states[usize::from(number)];
                    on_twice |= on & is_on;
                    on |= is_on;
                    alive_twice |= alive & is_alive;
                    alive |= is_alive;
                }
                dead |= on_twice | !alive;
                // One is ON and others are alive, or the last is not yet ON.
                changed |= (on & alive_twice) | (!on & !alive_twice);
                for &number in group {
                    let [is_on, is_alive] = &mut states[usize::from(number)];
                    *is_alive = *is_alive & (*is_on | !on);
                    *is_on |= *is_alive & !alive_twice;
                }
            }
        }
        if (changed & !dead).is_empty() {
            return dead;
        }
    }
}
