//! 256-bit primitives. Every `unsafe` block that says no more rests on [`run`]'s caller having
//! asked [`is_available`].

use std::arch::x86_64::*;

use super::{Bytes, Lanes, MAX_LANES, Task};

#[inline]
pub(super) fn is_available() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub(super) fn run<T: Task>(task: T) -> T::Output {
    super::align_stack::<Avx2>();
    task.run::<Avx2>()
}

#[derive(Clone, Copy)]
struct Avx2(__m256i);

operators!(Avx2: BitAnd bitand _mm256_and_si256, BitOr bitor _mm256_or_si256, BitXor bitxor _mm256_xor_si256,
    Add add _mm256_add_epi16, Sub sub _mm256_sub_epi16, Mul mul _mm256_mullo_epi16);

impl Lanes for Avx2 {
    const LANES: usize = 16;

    binary!(equals _mm256_cmpeq_epi16, exceeds _mm256_cmpgt_epi16, min _mm256_min_epu16,
        zip_low _mm256_unpacklo_epi16, zip_high _mm256_unpackhi_epi16);

    #[inline(always)]
    fn splat(value: u16) -> Self {
        // SAFETY: the CPU has AVX2.
        Self(unsafe { _mm256_set1_epi16(value as i16) })
    }

    #[inline(always)]
    unsafe fn gather(base: *const u8, offsets: &[u32], step: usize) -> Self {
        let at = |block: usize| base.wrapping_add(offsets[block * step] as usize).cast();
        // SAFETY: the caller vouches for the addresses.
        Self(unsafe { _mm256_loadu2_m128i(at(1), at(0)) })
    }

    #[inline(always)]
    unsafe fn scatter(self, base: *mut u8, offsets: &[u32], step: usize) {
        let at = |block: usize| base.wrapping_add(offsets[block * step] as usize).cast();
        // SAFETY: the caller vouches for the addresses.
        unsafe { _mm256_storeu2_m128i(at(1), at(0), self.0) }
    }

    #[inline(always)]
    fn to_array(self) -> [u16; MAX_LANES] {
        let mut lanes = [0; MAX_LANES];
        // SAFETY: the array is longer than the vector.
        unsafe { _mm256_storeu_si256(lanes.as_mut_ptr().cast(), self.0) };
        lanes
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        // SAFETY: the CPU has AVX2.
        Self(unsafe { _mm256_andnot_si256(other.0, self.0) })
    }

    #[inline(always)]
    fn settled(self) -> Self {
        #[inline]
        #[target_feature(enable = "avx2")]
        fn pass(mut vector: __m256i) -> __m256i {
            // SAFETY: there is no instruction.
            unsafe {
                std::arch::asm!("/* {} */", inout(ymm_reg) vector, options(nostack, preserves_flags))
            };
            vector
        }
        // SAFETY: the CPU has the feature.
        Self(unsafe { pass(self.0) })
    }

    #[inline(always)]
    fn high_byte(self) -> Self {
        // SAFETY: the CPU has AVX2.
        Self(unsafe { _mm256_srli_epi16::<8>(self.0) })
    }

    #[inline(always)]
    fn shift_right(self, bits: usize) -> Self {
        // SAFETY: the CPU has AVX2.
        Self(unsafe { _mm256_srl_epi16(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn count_ones(self) -> Self {
        let (counts, nibble) = (
            Self::table([0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4]),
            Self::splat_byte(15),
        );
        // SAFETY: the CPU has AVX2.
        unsafe {
            let bytes = counts.look_up(self & nibble)
                + counts.look_up(Self(_mm256_srli_epi16::<4>(self.0)) & nibble);
            Self(_mm256_maddubs_epi16(bytes.0, _mm256_set1_epi8(1)))
        }
    }

    #[inline(always)]
    fn zero_lanes(self) -> u32 {
        let zero = self.equals(Self::splat(0)).0;
        // SAFETY: the CPU has AVX2.
        unsafe {
            let packed = _mm_packs_epi16(
                _mm256_castsi256_si128(zero),
                _mm256_extracti128_si256::<1>(zero),
            );
            _mm_movemask_epi8(packed) as u32
        }
    }
}

impl Bytes for Avx2 {
    binary!(look_up _mm256_shuffle_epi8,
        saturating_sub_bytes _mm256_subs_epu8,
        min_bytes _mm256_min_epu8, max_bytes _mm256_max_epu8,
        zip_low_bytes _mm256_unpacklo_epi8, zip_high_bytes _mm256_unpackhi_epi8);

    #[inline(always)]
    fn table(block: [u8; 16]) -> Self {
        // SAFETY: the block is sixteen bytes long.
        Self(unsafe { _mm256_broadcastsi128_si256(_mm_loadu_si128(block.as_ptr().cast())) })
    }

    #[inline(always)]
    fn nonzero_bytes(self) -> u64 {
        // SAFETY: the CPU has AVX2.
        let zero =
            unsafe { _mm256_movemask_epi8(_mm256_cmpeq_epi8(self.0, _mm256_setzero_si256())) };
        u64::from(!zero as u32)
    }
}
