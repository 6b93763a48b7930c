//! Vector primitives, and the run-time choice among their back ends.
//!
//! Each algorithm is written once, as a [`Task`] over [`Lanes`] or [`Bytes`]. The vector types are
//! private to this module and reach a task only through [`Kernel::run`], after the CPU has been
//! asked. So code that can name a vector type may use it, which is what makes the primitives safe.
//!
//! Everything between `Kernel::run` and an intrinsic must be `#[inline(always)]`, and no closure may
//! hold a vector operation: a function left out of line is compiled without the CPU's features, and
//! runs several times slower.

/// Implements an operator on a vector type with one intrinsic.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! operators {
    ($vector:ident: $($trait:ident $name:ident $intrinsic:ident),*) => {$(
        impl std::ops::$trait for $vector {
            type Output = Self;
            binary!($name $intrinsic);
        }
    )*};
}

/// Implements methods of two vectors with one intrinsic each.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! binary {
    ($($name:ident $intrinsic:ident),*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            // SAFETY: this type is used only on a CPU that has the instruction.
            Self(unsafe { $intrinsic(self.0, other.0) })
        }
    )*};
}

/// A short `for` loop, written out. The compiler often keeps such a loop, and with it every array
/// that it indexes goes from registers to memory.
macro_rules! unroll {
    ($i:ident in 0..3 $body:block) => { unroll!($i [0 1 2] $body) };
    ($i:ident in 0..4 $body:block) => { unroll!($i [0 1 2 3] $body) };
    ($i:ident in 0..8 $body:block) => { unroll!($i [0 1 2 3 4 5 6 7] $body) };
    ($i:ident in 0..9 $body:block) => { unroll!($i [0 1 2 3 4 5 6 7 8] $body) };
    ($i:ident in 0..16 $body:block) => { unroll!($i [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] $body) };
    ($i:ident [$($n:literal)*] $body:block) => { $({ let $i: usize = $n; $body })* };
}
pub(crate) use unroll;

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
mod stops;

use std::fmt;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Sub};

pub(crate) use portable::Portable;
pub(crate) use stops::Stops;

/// The most 16-bit lanes that any back end has.
pub(crate) const MAX_LANES: usize = 32;

/// What one byte shuffle works on.
pub(crate) type Block = [u8; 16];

/// The instruction set that does the work. It changes speed, never results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kernel {
    /// Any CPU.
    Scalar,
    /// x86-64 with AVX2 and BMI2: Haswell, Zen and later.
    Avx2,
    /// x86-64 with AVX-512 BW, VL and BITALG: Ice Lake, Zen 4 and later.
    Avx512,
    /// 64-bit Arm.
    Neon,
}

impl Kernel {
    /// The kernels that this CPU can run, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [Self::Scalar, Self::Neon, Self::Avx2, Self::Avx512]
            .into_iter()
            .filter(|k| k.is_available())
    }

    /// The fastest kernel that this CPU can run.
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self::Scalar)
    }

    pub(crate) fn is_available(self) -> bool {
        match self {
            Self::Scalar => true,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => avx2::is_available(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => avx512::is_available(),
            #[cfg(target_arch = "aarch64")]
            Self::Neon => true,
            _ => false,
        }
    }

    /// Runs `task` on this back end, or on the portable one if the CPU lacks it.
    #[inline]
    pub(crate) fn run<T: Task>(self, task: T) -> T::Output {
        match self {
            // SAFETY: the guard has asked the CPU.
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 if avx2::is_available() => unsafe { avx2::run(task) },
            // SAFETY: the guard has asked the CPU.
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 if avx512::is_available() => unsafe { avx512::run(task) },
            #[cfg(target_arch = "aarch64")]
            Self::Neon => neon::run(task),
            _ => task.scalar(),
        }
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Scalar => "scalar",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
            Self::Neon => "neon",
        })
    }
}

/// Without a vector in memory, a function's frame is not aligned, and every register that the
/// compiler spills straddles two cache lines.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn align_stack<V: Lanes>() {
    std::hint::black_box(&mut V::splat(0));
}

/// Work that is compiled once for each back end.
pub(crate) trait Task: Sized {
    type Output;
    fn run<V: Bytes>(self) -> Self::Output;

    /// For a CPU without vectors, where another algorithm may be faster.
    fn scalar(self) -> Self::Output {
        self.run::<Portable>()
    }
}

/// A vector of 16-bit lanes, in blocks of eight. Arithmetic wraps; a true comparison sets every bit.
pub(crate) trait Lanes:
    Copy
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
{
    const LANES: usize;

    fn splat(value: u16) -> Self;
    /// Loads block `b` from `base + offsets[b * step]`.
    ///
    /// # Safety
    /// Sixteen bytes must be readable at each of those addresses.
    unsafe fn gather(base: *const u8, offsets: &[u32], step: usize) -> Self;
    /// Stores block `b` at `base + offsets[b * step]`.
    ///
    /// # Safety
    /// Sixteen bytes must be writable at each of those addresses.
    unsafe fn scatter(self, base: *mut u8, offsets: &[u32], step: usize);
    /// The lanes, followed by zeros.
    fn to_array(self) -> [u16; MAX_LANES];
    #[inline(always)]
    fn from_array(lanes: &[u16; MAX_LANES]) -> Self {
        // SAFETY: these are the four blocks of the array.
        unsafe { Self::gather(lanes.as_ptr().cast(), &[0, 16, 32, 48], 1) }
    }
    /// The bits of `self` that `other` lacks.
    fn without(self, other: Self) -> Self;
    fn equals(self, other: Self) -> Self;
    /// Compares as signed numbers.
    fn exceeds(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn high_byte(self) -> Self;
    /// Shifts each lane by fewer than sixteen bits.
    fn shift_right(self, bits: usize) -> Self;
    fn count_ones(self) -> Self;
    /// One bit per lane, set where the lane is zero.
    fn zero_lanes(self) -> u32;
    /// Interleaves the low halves of each pair of blocks.
    fn zip_low(self, other: Self) -> Self;
    /// Interleaves the high halves of each pair of blocks.
    fn zip_high(self, other: Self) -> Self;

    /// The same value, which the compiler must have worked out by this point. Left alone, it moves a
    /// long chain of ORs to the chain's end, and keeps every term in memory until then.
    #[inline(always)]
    fn settled(self) -> Self {
        self
    }
}

/// The same vector seen as unsigned bytes, in blocks of sixteen.
pub(crate) trait Bytes: Lanes {
    /// Repeats `block` in every block.
    fn table(block: Block) -> Self;
    /// Picks a byte of `self` by each index's low nibble. An index above 127 gives zero.
    fn look_up(self, indices: Self) -> Self;
    fn saturating_sub_bytes(self, other: Self) -> Self;
    fn min_bytes(self, other: Self) -> Self;
    fn max_bytes(self, other: Self) -> Self;
    fn zip_low_bytes(self, other: Self) -> Self;
    fn zip_high_bytes(self, other: Self) -> Self;
    /// One bit per byte, set where the byte is not zero.
    fn nonzero_bytes(self) -> u64;

    /// Transposes the 32 bytes at `base` plus each of `2 * LANES` offsets: `out[i]` gets byte `i` of
    /// each. The first `skip` are not written.
    ///
    /// # Safety
    /// 32 bytes must be readable at each of those addresses, and the vectors at `out` writable.
    #[inline(always)]
    unsafe fn transpose_32(base: *const u8, offsets: &[u32], out: *mut Self, skip: usize) {
        unroll!(half [0 1] {
            // Sixteen rows at once would not fit in the registers.
            let mut rows = [[Self::splat(0); 8]; 2];
            unroll!(odd [0 1] {
                unroll!(i in 0..8 {
                    // SAFETY: the caller vouches for the addresses.
                    rows[odd][i] = unsafe { Self::gather(base.add(16 * half), &offsets[2 * i + odd..], 16) };
                });
                rows[odd] = riffle_bytes(rows[odd], skip.saturating_sub(16 * half));
            });
            // SAFETY: as above.
            unsafe { write_columns(rows, out.add(16 * half), skip.saturating_sub(16 * half)) };
        });
    }

    #[inline(always)]
    fn first_block(self) -> Block {
        let lanes = self.to_array();
        // SAFETY: any bytes are a block, and there are more than sixteen.
        unsafe { lanes.as_ptr().cast::<Block>().read() }
    }

    /// [`Bytes::look_up`] on one block.
    #[inline(always)]
    fn pick(table: &Block, indices: &Block) -> Block {
        Self::table(*table)
            .look_up(Self::table(*indices))
            .first_block()
    }

    /// Transposes the first nine bytes of nine blocks.
    #[inline(always)]
    fn transpose_nine(blocks: &[Block; 9]) -> [Block; 9] {
        let (mut rows, mut out) = ([[Self::splat(0); 8]; 2], *blocks);
        unroll!(i in 0..9 { rows[i % 2][i / 2] = Self::table(blocks[i]) });
        let rows = [riffle_bytes(rows[0], 16), riffle_bytes(rows[1], 16)];
        unroll!(i in 0..9 { out[i] = column(&rows, i).first_block() });
        out
    }

    /// The bits that at least two of the three have.
    #[inline(always)]
    fn majority(self, second: Self, third: Self) -> Self {
        (self & second) | ((self | second) & third)
    }

    #[inline(always)]
    fn splat_byte(value: u8) -> Self {
        Self::splat(u16::from_ne_bytes([value; 2]))
    }
}

/// The offsets of `N` things that are `stride` bytes apart.
pub(crate) const fn offsets<const N: usize>(stride: usize) -> [u32; N] {
    let (mut offsets, mut i) = ([0; N], 0);
    while i < N {
        offsets[i] = (stride * i) as u32;
        i += 1;
    }
    offsets
}

/// Transposes each 8x8 block of lanes.
#[inline(always)]
pub(crate) fn transpose<V: Lanes>(rows: [V; 8]) -> [V; 8] {
    #[inline(always)]
    fn riffle<V: Lanes>(rows: [V; 8]) -> [V; 8] {
        let mut out = rows;
        unroll!(i in 0..4 {
            out[2 * i] = rows[i].zip_low(rows[i + 4]);
            out[2 * i + 1] = rows[i].zip_high(rows[i + 4]);
        });
        out
    }
    riffle(riffle(riffle(rows)))
}

/// Three of the four steps that transpose each 16x16 block of bytes, on its even or its odd rows.
/// The rows for the columns from `skip` on are finished here, which frees registers.
#[inline(always)]
fn riffle_bytes<V: Bytes>(mut rows: [V; 8], skip: usize) -> [V; 8] {
    unroll!(_step in 0..3 {
        let before = rows;
        unroll!(i in 0..4 {
            rows[2 * i] = before[i].zip_low_bytes(before[i + 4]);
            rows[2 * i + 1] = before[i].zip_high_bytes(before[i + 4]);
        });
    });
    unroll!(i in 0..8 {
        if 2 * i + 1 >= skip {
            rows[i] = rows[i].settled();
        }
    });
    rows
}

/// The fourth step.
#[inline(always)]
fn column<V: Bytes>([even, odd]: &[[V; 8]; 2], index: usize) -> V {
    let (a, b) = (even[index / 2], odd[index / 2]);
    if index.is_multiple_of(2) {
        a.zip_low_bytes(b)
    } else {
        a.zip_high_bytes(b)
    }
}

/// # Safety
/// The vectors from `skip` to 16 at `out` must be writable.
#[inline(always)]
unsafe fn write_columns<V: Bytes>(rows: [[V; 8]; 2], out: *mut V, skip: usize) {
    unroll!(i in 0..16 {
        if i >= skip {
            // SAFETY: the caller vouches for the vector.
            unsafe { out.add(i).write(column(&rows, i)) };
        }
    });
}

/// Loads sixteen bytes from each of `V::LANES` places: vector `i` gets the `i`th pair of bytes of each.
///
/// # Safety
/// Sixteen bytes must be readable at `base` plus each of the first `V::LANES` offsets.
#[inline(always)]
pub(crate) unsafe fn load_columns<V: Lanes>(base: *const u8, offsets: &[u32; MAX_LANES]) -> [V; 8] {
    let mut rows = [V::splat(0); 8];
    unroll!(i in 0..8 {
        // SAFETY: the caller vouches for these offsets.
        rows[i] = unsafe { V::gather(base, &offsets[i..], 8) };
    });
    transpose(rows)
}

/// Asks for the cache line at `address`, which need not be valid.
///
/// It goes to the second-level cache: asking for the first makes the rule check twice as slow on Zen 4.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults and changes no register.
    unsafe {
        std::arch::asm!("prfm pldl2keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// The positions of the set bits, lowest first.
#[inline]
pub(crate) fn ones(mask: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut mask = mask.into();
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}
