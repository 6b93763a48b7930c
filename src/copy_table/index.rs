//! Finds the numbers of the stored puzzles that have a tag, which is part of their hash.

use std::num::NonZeroU32;

use memmap2::MmapMut;

use super::memory::{self, HUGE_PAGE};
use crate::error::Error;
use crate::simd::prefetch;

const WAYS: usize = 7;

/// One cache line. Its slots fill in order, and a full one overflows into the next. Comparing all of
/// its tags at once spares the branch of linear probing, which cannot be predicted.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Bucket {
    /// A tag also gives the home bucket, so growing reads no puzzles. Unused ones are zero.
    tags: [u32; WAYS + 1],
    numbers: [u32; WAYS],
    used: u32,
}

#[derive(Default)]
pub(super) struct Index {
    pages: Option<MmapMut>,
}

/// The bucket in which a tag that was not found belongs.
pub(super) struct Vacancy(usize);

impl Index {
    #[inline(always)]
    fn buckets(&self) -> &[Bucket] {
        // SAFETY: any bytes are a bucket.
        self.pages
            .as_ref()
            .map_or(&[], |pages| unsafe { pages.align_to() }.1)
    }

    #[inline(always)]
    fn home(&self, tag: NonZeroU32) -> usize {
        ((u64::from(tag.get()) * self.buckets().len() as u64) >> 32) as usize
    }

    #[inline(always)]
    pub(super) fn fetch(&self, tag: NonZeroU32) {
        prefetch(self.buckets().as_ptr().wrapping_add(self.home(tag)));
    }

    /// The first number under `tag` that `is_wanted`.
    #[inline(always)]
    pub(super) fn find(
        &self,
        tag: NonZeroU32,
        is_wanted: impl Fn(u32) -> bool,
    ) -> Result<u32, Vacancy> {
        let (buckets, mut at) = (self.buckets(), self.home(tag));
        while let Some(bucket) = buckets.get(at) {
            if bucket
                .tags
                .iter()
                .fold(false, |any, &slot_tag| any | (slot_tag == tag.get()))
            {
                let mut slots = bucket.tags.iter().zip(bucket.numbers);
                if let Some((_, number)) =
                    slots.find(|&(&slot_tag, number)| slot_tag == tag.get() && is_wanted(number))
                {
                    return Ok(number);
                }
            }
            if (bucket.used as usize) < WAYS {
                break;
            }
            at = if at + 1 == buckets.len() { 0 } else { at + 1 };
        }
        Err(Vacancy(at))
    }

    #[inline(always)]
    fn bucket_mut(&mut self, at: usize) -> &mut Bucket {
        // SAFETY: any bytes are a bucket, and a bucket has no padding.
        &mut unsafe { self.pages.as_deref_mut().unwrap_or_default().align_to_mut() }.1[at]
    }

    /// # Panics
    /// If no room has been made.
    #[inline(always)]
    pub(super) fn fill(&mut self, Vacancy(at): Vacancy, tag: NonZeroU32, number: u32) {
        let bucket = self.bucket_mut(at);
        bucket.tags[bucket.used as usize] = tag.get();
        bucket.numbers[bucket.used as usize] = number;
        bucket.used += 1;
    }

    /// Puts `new` in the place of `old`, which is under `tag`.
    pub(super) fn renumber(&mut self, tag: NonZeroU32, old: u32, new: u32) {
        let home = self.home(tag);
        for at in (home..self.buckets().len()).chain(0..home) {
            let bucket = self.bucket_mut(at);
            let numbers = &mut bucket.numbers[..bucket.used as usize];
            if let Some(number) = numbers.iter_mut().find(|number| **number == old) {
                *number = new;
                return;
            }
        }
    }

    /// Grows if `count` numbers would fill more than seven eighths. A large index is then over half full.
    pub(super) fn make_room(&mut self, count: usize) -> Result<(), Error> {
        if 8 * count <= 7 * WAYS * self.buckets().len() {
            return Ok(());
        }
        u32::try_from(count).map_err(|_| Error::OutOfMemory)?;
        let full = count.div_ceil(WAYS) * size_of::<Bucket>();
        let huge = full >= HUGE_PAGE / 6;
        let bytes = if huge {
            (full / 4 * 7).next_multiple_of(HUGE_PAGE)
        } else {
            (3 * full).next_multiple_of(4096)
        };
        let mut pages = memory::pages(bytes, huge)?;
        // A page that is read first is shared, and replacing it at the first write interrupts every core.
        pages.iter_mut().step_by(4096).for_each(|byte| *byte = 0);
        let old = std::mem::replace(self, Self { pages: Some(pages) });
        for bucket in old.buckets() {
            for (tag, number) in bucket
                .tags
                .iter()
                .map_while(|&tag| NonZeroU32::new(tag))
                .zip(bucket.numbers)
            {
                let (buckets, mut at) = (self.buckets(), self.home(tag));
                while buckets[at].used as usize == WAYS {
                    at = if at + 1 == buckets.len() { 0 } else { at + 1 };
                }
                self.fill(Vacancy(at), tag, number);
            }
        }
        Ok(())
    }
}
