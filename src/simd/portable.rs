//! Lanes as a plain array, for any CPU. The compiler vectorises what it can.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Sub};

use super::{Block, Bytes, Lanes, MAX_LANES};

#[derive(Clone, Copy)]
#[repr(align(16))]
pub(crate) struct Portable([u16; 8]);

impl Portable {
    #[inline]
    fn pairwise(mut self, other: Self, operation: impl Fn(u16, u16) -> u16) -> Self {
        // As a loop, inlined thousands of times, this takes the compiler minutes to unroll.
        unroll!(i in 0..8 { self.0[i] = operation(self.0[i], other.0[i]) });
        self
    }
}

macro_rules! lanewise {
    ($($trait:ident $name:ident $operation:ident),*) => {$(
        impl $trait for Portable {
            type Output = Self;
            #[inline]
            fn $name(self, other: Self) -> Self {
                self.pairwise(other, u16::$operation)
            }
        }
    )*};
}

lanewise!(BitAnd bitand bitand, BitOr bitor bitor, BitXor bitxor bitxor,
    Add add wrapping_add, Sub sub wrapping_sub, Mul mul wrapping_mul);

impl Lanes for Portable {
    const LANES: usize = 8;

    #[inline]
    fn splat(value: u16) -> Self {
        Self([value; 8])
    }

    #[inline]
    unsafe fn gather(base: *const u8, offsets: &[u32], _: usize) -> Self {
        // SAFETY: the caller vouches for the address.
        Self(unsafe {
            base.add(offsets[0] as usize)
                .cast::<[u16; 8]>()
                .read_unaligned()
        })
    }

    #[inline]
    unsafe fn scatter(self, base: *mut u8, offsets: &[u32], _: usize) {
        // SAFETY: the caller vouches for the address.
        unsafe {
            base.add(offsets[0] as usize)
                .cast::<[u16; 8]>()
                .write_unaligned(self.0)
        }
    }

    #[inline]
    fn to_array(self) -> [u16; MAX_LANES] {
        let mut lanes = [0; MAX_LANES];
        lanes[..8].copy_from_slice(&self.0);
        lanes
    }

    #[inline]
    fn without(self, other: Self) -> Self {
        self.pairwise(other, |a, b| a & !b)
    }

    #[inline]
    fn equals(self, other: Self) -> Self {
        self.pairwise(other, |a, b| u16::from(a == b).wrapping_neg())
    }

    #[inline]
    fn exceeds(self, other: Self) -> Self {
        self.pairwise(other, |a, b| u16::from(a as i16 > b as i16).wrapping_neg())
    }

    #[inline]
    fn min(self, other: Self) -> Self {
        self.pairwise(other, u16::min)
    }

    #[inline]
    fn high_byte(self) -> Self {
        self.pairwise(self, |a, _| a >> 8)
    }

    #[inline]
    fn shift_right(self, bits: usize) -> Self {
        self.pairwise(self, |a, _| a >> bits)
    }

    #[inline]
    fn count_ones(self) -> Self {
        self.pairwise(self, |a, _| a.count_ones() as u16)
    }

    #[inline]
    fn zero_lanes(self) -> u32 {
        (0..8).map(|i| u32::from(self.0[i] == 0) << i).sum()
    }

    #[inline]
    fn zip_low(self, Self(b): Self) -> Self {
        let a = self.0;
        Self([a[0], b[0], a[1], b[1], a[2], b[2], a[3], b[3]])
    }

    #[inline]
    fn zip_high(self, Self(b): Self) -> Self {
        let a = self.0;
        Self([a[4], b[4], a[5], b[5], a[6], b[6], a[7], b[7]])
    }
}

/// Implements methods of two vectors, from each byte of the result by its index.
macro_rules! bytewise {
    ($($name:ident |$a:ident, $b:ident, $i:ident| $byte:expr),*) => {$(
        #[inline]
        fn $name(self, other: Self) -> Self {
            let ($a, $b) = (self.first_block(), other.first_block());
            Self::table(std::array::from_fn(|$i| $byte))
        }
    )*};
}

impl Bytes for Portable {
    bytewise! {
        look_up |a, b, i| a[usize::from(b[i] & 15)] & (b[i] >> 7).wrapping_sub(1),
        saturating_sub_bytes |a, b, i| a[i].saturating_sub(b[i]),
        min_bytes |a, b, i| a[i].min(b[i]),
        max_bytes |a, b, i| a[i].max(b[i]),
        zip_low_bytes |a, b, i| [a, b][i % 2][i / 2],
        zip_high_bytes |a, b, i| [a, b][i % 2][8 + i / 2]
    }

    #[inline]
    fn table(block: Block) -> Self {
        // SAFETY: the block is one vector long.
        unsafe { Self::gather(block.as_ptr(), &[0], 0) }
    }

    #[inline]
    fn nonzero_bytes(self) -> u64 {
        self.first_block()
            .iter()
            .enumerate()
            .map(|(i, &byte)| u64::from(byte != 0) << i)
            .sum()
    }
}
