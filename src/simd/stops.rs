//! Finds the end of a short field. `memchr` is as fast on long text, but most fields end within one
//! vector, where its call costs more than the search.

/// Two bytes to stop at, besides every control character from 0 to 31.
#[derive(Clone, Copy)]
pub(crate) struct Stops(pub(crate) [u8; 2]);

impl Stops {
    /// The position of the first stop at or after `at`, or the length of `text`.
    #[inline(always)]
    pub(crate) fn find(self, text: &[u8], mut at: usize) -> usize {
        while let Some(block) = text.get(at..).and_then(|rest| rest.first_chunk()) {
            if let Some(index) = self.in_block(block) {
                return at + index;
            }
            at += 16;
        }
        text.get(at..)
            .and_then(|rest| self.plain(rest))
            .map_or(text.len(), |index| at + index)
    }

    fn plain(self, text: &[u8]) -> Option<usize> {
        text.iter()
            .position(|byte| *byte < 32 || self.0.contains(byte))
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn in_block(self, block: &[u8; 16]) -> Option<usize> {
        use std::arch::x86_64::*;
        // SAFETY: SSE2 is part of x86-64, and the block is one vector long.
        let mask = unsafe {
            let bytes = _mm_loadu_si128(block.as_ptr().cast());
            let control = _mm_cmpeq_epi8(bytes, _mm_min_epu8(bytes, _mm_set1_epi8(31)));
            let first = _mm_cmpeq_epi8(bytes, _mm_set1_epi8(self.0[0] as i8));
            let second = _mm_cmpeq_epi8(bytes, _mm_set1_epi8(self.0[1] as i8));
            _mm_movemask_epi8(_mm_or_si128(control, _mm_or_si128(first, second)))
        };
        (mask != 0).then(|| mask.trailing_zeros() as usize)
    }

    #[cfg(target_arch = "aarch64")]
    #[inline(always)]
    fn in_block(self, block: &[u8; 16]) -> Option<usize> {
        use std::arch::aarch64::*;
        // SAFETY: NEON is part of 64-bit Arm, and the block is one vector long.
        let nibbles = unsafe {
            let bytes = vld1q_u8(block.as_ptr());
            let named = vorrq_u8(
                vceqq_u8(bytes, vdupq_n_u8(self.0[0])),
                vceqq_u8(bytes, vdupq_n_u8(self.0[1])),
            );
            let found = vorrq_u8(named, vcltq_u8(bytes, vdupq_n_u8(32)));
            vget_lane_u64::<0>(vreinterpret_u64_u8(vshrn_n_u16::<4>(vreinterpretq_u16_u8(
                found,
            ))))
        };
        (nibbles != 0).then(|| nibbles.trailing_zeros() as usize / 4)
    }

    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    fn in_block(self, block: &[u8; 16]) -> Option<usize> {
        self.plain(block)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_plain_search_for_every_byte_in_every_place() {
        let stops = Stops(*b",\"");
        for (byte, place) in (0..=255).flat_map(|byte| (0..40).map(move |place| (byte, place))) {
            let mut text = [b'a'; 40];
            text[place] = byte;
            for at in [0, 3, 39, 40] {
                assert_eq!(
                    stops.find(&text, at),
                    stops.plain(&text[at..]).map_or(40, |i| at + i)
                );
            }
        }
    }
}
