//! 128-bit primitives for 64-bit Arm, where every CPU has NEON.

use std::arch::aarch64::*;

use super::{Bytes, Lanes, MAX_LANES, Task};

pub(super) fn run<T: Task>(task: T) -> T::Output {
    task.run::<Neon>()
}

#[derive(Clone, Copy)]
struct Neon(uint16x8_t);

/// Implements methods of two vectors with one byte-wise intrinsic each.
macro_rules! bytewise {
    ($($name:ident $intrinsic:ident),*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            // SAFETY: the CPU has NEON.
            Self(unsafe { vreinterpretq_u16_u8($intrinsic(vreinterpretq_u8_u16(self.0), vreinterpretq_u8_u16(other.0))) })
        }
    )*};
}

operators!(Neon: BitAnd bitand vandq_u16, BitOr bitor vorrq_u16, BitXor bitxor veorq_u16,
    Add add vaddq_u16, Sub sub vsubq_u16, Mul mul vmulq_u16);

impl Lanes for Neon {
    const LANES: usize = 8;

    binary!(without vbicq_u16, equals vceqq_u16, min vminq_u16, zip_low vzip1q_u16, zip_high vzip2q_u16);

    #[inline(always)]
    fn splat(value: u16) -> Self {
        // SAFETY: the CPU has NEON.
        Self(unsafe { vdupq_n_u16(value) })
    }

    #[inline(always)]
    unsafe fn gather(base: *const u8, offsets: &[u32], _: usize) -> Self {
        // SAFETY: the caller vouches for the address.
        Self(unsafe { vreinterpretq_u16_u8(vld1q_u8(base.add(offsets[0] as usize))) })
    }

    #[inline(always)]
    unsafe fn scatter(self, base: *mut u8, offsets: &[u32], _: usize) {
        // SAFETY: the caller vouches for the address.
        unsafe { vst1q_u8(base.add(offsets[0] as usize), vreinterpretq_u8_u16(self.0)) }
    }

    #[inline(always)]
    fn to_array(self) -> [u16; MAX_LANES] {
        let mut lanes = [0; MAX_LANES];
        // SAFETY: the array is longer than the vector.
        unsafe { vst1q_u16(lanes.as_mut_ptr(), self.0) };
        lanes
    }

    #[inline(always)]
    fn exceeds(self, other: Self) -> Self {
        // SAFETY: the CPU has NEON.
        Self(unsafe {
            vcgtq_s16(
                vreinterpretq_s16_u16(self.0),
                vreinterpretq_s16_u16(other.0),
            )
        })
    }

    #[inline(always)]
    fn high_byte(self) -> Self {
        // SAFETY: the CPU has NEON.
        Self(unsafe { vshrq_n_u16::<8>(self.0) })
    }

    #[inline(always)]
    fn shift_right(self, bits: usize) -> Self {
        // SAFETY: the CPU has NEON.
        Self(unsafe { vshlq_u16(self.0, vdupq_n_s16(-(bits as i16))) })
    }

    #[inline(always)]
    fn count_ones(self) -> Self {
        // SAFETY: the CPU has NEON.
        Self(unsafe { vpaddlq_u8(vcntq_u8(vreinterpretq_u8_u16(self.0))) })
    }

    #[inline(always)]
    fn zero_lanes(self) -> u32 {
        const BITS: [u16; 8] = [1, 2, 4, 8, 16, 32, 64, 128];
        // SAFETY: the array is one vector long.
        u32::from(unsafe { vaddvq_u16(vandq_u16(vceqzq_u16(self.0), vld1q_u16(BITS.as_ptr()))) })
    }
}

impl Bytes for Neon {
    bytewise!(saturating_sub_bytes vqsubq_u8, min_bytes vminq_u8, max_bytes vmaxq_u8,
        zip_low_bytes vzip1q_u8, zip_high_bytes vzip2q_u8);

    #[inline(always)]
    fn look_up(self, indices: Self) -> Self {
        let indices = (indices & Self::splat_byte(0x8f)).0;
        // SAFETY: the CPU has NEON.
        Self(unsafe {
            vreinterpretq_u16_u8(vqtbl1q_u8(
                vreinterpretq_u8_u16(self.0),
                vreinterpretq_u8_u16(indices),
            ))
        })
    }

    #[inline(always)]
    fn table(block: [u8; 16]) -> Self {
        // SAFETY: the block is one vector long.
        unsafe { Self::gather(block.as_ptr(), &[0], 0) }
    }

    #[inline(always)]
    fn nonzero_bytes(self) -> u64 {
        let bits = Self::table([1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128]);
        // SAFETY: the CPU has NEON.
        unsafe {
            let bytes = vreinterpretq_u8_u16(self.0);
            let set = vandq_u8(vtstq_u8(bytes, bytes), vreinterpretq_u8_u16(bits.0));
            u64::from(vaddv_u8(vget_low_u8(set))) | u64::from(vaddv_u8(vget_high_u8(set))) << 8
        }
    }
}
