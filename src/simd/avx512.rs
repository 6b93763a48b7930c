//! 512-bit primitives. Every `unsafe` block that says no more rests on [`run`]'s caller having
//! asked [`is_available`].
//!
//! Asking for BITALG also leaves out the first AVX-512 CPUs, which lower their clock to run it.

use std::arch::x86_64::*;

use super::{Bytes, Lanes, MAX_LANES, Task, riffle_bytes, write_columns};

#[inline]
pub(super) fn is_available() -> bool {
    super::avx2::is_available()
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512bitalg")
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt,avx512bw,avx512vl,avx512bitalg")]
pub(super) fn run<T: Task>(task: T) -> T::Output {
    super::align_stack::<Avx512>();
    task.run::<Avx512>()
}

#[derive(Clone, Copy)]
struct Avx512(__m512i);

operators!(Avx512: BitAnd bitand _mm512_and_si512, BitOr bitor _mm512_or_si512, BitXor bitxor _mm512_xor_si512,
    Add add _mm512_add_epi16, Sub sub _mm512_sub_epi16, Mul mul _mm512_mullo_epi16);

impl Lanes for Avx512 {
    const LANES: usize = 32;

    binary!(min _mm512_min_epu16, zip_low _mm512_unpacklo_epi16, zip_high _mm512_unpackhi_epi16);

    #[inline(always)]
    fn splat(value: u16) -> Self {
        // SAFETY: the CPU has AVX-512.
        Self(unsafe { _mm512_set1_epi16(value as i16) })
    }

    #[inline(always)]
    unsafe fn gather(base: *const u8, offsets: &[u32], step: usize) -> Self {
        let at = |block: usize| base.wrapping_add(offsets[block * step] as usize).cast();
        // SAFETY: the caller vouches for the addresses.
        unsafe {
            let vector = _mm512_castsi256_si512(_mm256_loadu2_m128i(at(1), at(0)));
            let vector = _mm512_inserti32x4::<2>(vector, _mm_loadu_si128(at(2)));
            Self(_mm512_inserti32x4::<3>(vector, _mm_loadu_si128(at(3))))
        }
    }

    #[inline(always)]
    unsafe fn scatter(self, base: *mut u8, offsets: &[u32], step: usize) {
        let at = |block: usize| base.wrapping_add(offsets[block * step] as usize).cast();
        // SAFETY: the caller vouches for the addresses.
        unsafe {
            _mm256_storeu2_m128i(at(1), at(0), _mm512_castsi512_si256(self.0));
            _mm_storeu_si128(at(2), _mm512_extracti32x4_epi32::<2>(self.0));
            _mm_storeu_si128(at(3), _mm512_extracti32x4_epi32::<3>(self.0));
        }
    }

    #[inline(always)]
    fn to_array(self) -> [u16; MAX_LANES] {
        // SAFETY: both are 64 bytes of plain data.
        unsafe { std::mem::transmute(self.0) }
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        // SAFETY: the CPU has AVX-512.
        Self(unsafe { _mm512_andnot_si512(other.0, self.0) })
    }

    #[inline(always)]
    fn equals(self, other: Self) -> Self {
        // SAFETY: the CPU has AVX-512.
        Self(unsafe { _mm512_movm_epi16(_mm512_cmpeq_epi16_mask(self.0, other.0)) })
    }

    #[inline(always)]
    fn exceeds(self, other: Self) -> Self {
        // SAFETY: the CPU has AVX-512.
        Self(unsafe { _mm512_movm_epi16(_mm512_cmpgt_epi16_mask(self.0, other.0)) })
    }

    #[inline(always)]
    fn settled(self) -> Self {
        #[inline]
        #[target_feature(enable = "avx512f")]
        fn pass(mut vector: __m512i) -> __m512i {
            // SAFETY: there is no instruction.
            unsafe {
                std::arch::asm!("/* {} */", inout(zmm_reg) vector, options(nostack, preserves_flags))
            };
            vector
        }
        // SAFETY: the CPU has the feature.
        Self(unsafe { pass(self.0) })
    }

    #[inline(always)]
    fn high_byte(self) -> Self {
        // SAFETY: the CPU has AVX-512.
        Self(unsafe { _mm512_srli_epi16::<8>(self.0) })
    }

    #[inline(always)]
    fn shift_right(self, bits: usize) -> Self {
        // SAFETY: the CPU has AVX-512.
        Self(unsafe { _mm512_srl_epi16(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn count_ones(self) -> Self {
        // SAFETY: the CPU has AVX-512 BITALG.
        Self(unsafe { _mm512_popcnt_epi16(self.0) })
    }

    #[inline(always)]
    fn zero_lanes(self) -> u32 {
        // SAFETY: the CPU has AVX-512.
        unsafe { _mm512_testn_epi16_mask(self.0, self.0) }
    }
}

impl Bytes for Avx512 {
    binary!(look_up _mm512_shuffle_epi8,
        saturating_sub_bytes _mm512_subs_epu8,
        min_bytes _mm512_min_epu8, max_bytes _mm512_max_epu8,
        zip_low_bytes _mm512_unpacklo_epi8, zip_high_bytes _mm512_unpackhi_epi8);

    #[inline(always)]
    fn table(block: [u8; 16]) -> Self {
        // SAFETY: the block is sixteen bytes long.
        Self(unsafe { _mm512_broadcast_i32x4(_mm_loadu_si128(block.as_ptr().cast())) })
    }

    #[inline(always)]
    unsafe fn transpose_32(base: *const u8, offsets: &[u32], out: *mut Self, skip: usize) {
        // Loading both halves at once takes fewer inserts, and there are registers enough.
        let (mut halves, at) = ([[[Self::splat(0); 8]; 2]; 2], |i: usize| {
            base.wrapping_add(offsets[i] as usize).cast()
        });
        unroll!(i in 0..16 {
            // SAFETY: the caller vouches for the addresses.
            unsafe {
                let [low, high] = [_mm256_loadu_si256(at(i)), _mm256_loadu_si256(at(32 + i))];
                let low = _mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), _mm256_loadu_si256(at(16 + i)));
                let high = _mm512_inserti64x4::<1>(_mm512_castsi256_si512(high), _mm256_loadu_si256(at(48 + i)));
                halves[0][i % 2][i / 2] = Self(_mm512_shuffle_i64x2::<0b10_00_10_00>(low, high));
                halves[1][i % 2][i / 2] = Self(_mm512_shuffle_i64x2::<0b11_01_11_01>(low, high));
            }
        });
        unroll!(half [0 1] {
            let ([even, odd], skip) = (halves[half], skip.saturating_sub(16 * half));
            // SAFETY: the caller vouches for the vectors.
            unsafe { write_columns([riffle_bytes(even, skip), riffle_bytes(odd, skip)], out.add(16 * half), skip) };
        });
    }

    #[inline(always)]
    fn majority(self, second: Self, third: Self) -> Self {
        // SAFETY: the CPU has AVX-512.
        Self(unsafe { _mm512_ternarylogic_epi32::<0xe8>(self.0, second.0, third.0) })
    }

    #[inline(always)]
    fn nonzero_bytes(self) -> u64 {
        // SAFETY: the CPU has AVX-512.
        unsafe { _mm512_test_epi8_mask(self.0, self.0) }
    }
}
