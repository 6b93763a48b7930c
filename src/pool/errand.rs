//! Slow work that comes up in an ordered stage, such as encoding a row group once it is full.
//!
//! The stage leaves it as an errand for any worker of its run, so that it holds up no later job.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::{Stage, Workers, lock};

pub(super) type Errand = Box<dyn FnOnce() + Send>;

thread_local! {
    /// Those of the step that this thread is taking. A writer behind `dyn Write` has no other way to its run.
    static LEFT: RefCell<Option<Vec<Errand>>> = const { RefCell::new(None) };
}

/// Takes a step, and returns the errands that it has left.
pub(super) fn collect<R>(step: impl FnOnce() -> R) -> (R, Vec<Errand>) {
    let outer = LEFT.replace(Some(Vec::new()));
    let result = step();
    (result, LEFT.replace(outer).unwrap_or_default())
}

/// Errands whose results are needed in order.
pub(crate) struct Errands<T> {
    threads: usize,
    tasks: VecDeque<Arc<Mutex<Task<T>>>>,
    /// Those that came up outside any run.
    unclaimed: Vec<Errand>,
}

struct Task<T> {
    work: Option<Box<dyn FnOnce() -> T + Send>>,
    result: Option<T>,
}

impl<T> Task<T> {
    fn run(&mut self) {
        if let Some(work) = self.work.take() {
            self.result = Some(work());
        }
    }
}

impl<T: Send + 'static> Errands<T> {
    pub(crate) fn new(threads: usize) -> Self {
        Self {
            threads,
            tasks: VecDeque::new(),
            unclaimed: Vec::new(),
        }
    }

    pub(crate) fn push(&mut self, work: impl FnOnce() -> T + Send + 'static) {
        let task = Arc::new(Mutex::new(Task {
            work: Some(Box::new(work)),
            result: None,
        }));
        self.tasks.push_back(task.clone());
        let errand = Box::new(move || lock(&task).run());
        LEFT.with_borrow_mut(|left| left.as_mut().unwrap_or(&mut self.unclaimed).push(errand));
    }

    /// The oldest result, if it is there, or if more than two for each thread are under way.
    pub(crate) fn pop_ready(&mut self) -> Option<T> {
        let is_done = self
            .tasks
            .front()?
            .try_lock()
            .is_ok_and(|task| task.result.is_some());
        if is_done || self.tasks.len() > 2 * self.threads {
            return self.pop();
        }
        None
    }

    /// Waits for the oldest result, or does its work if nobody has begun to.
    pub(crate) fn pop(&mut self) -> Option<T> {
        let threads = self.threads.min(self.unclaimed.len());
        if threads > 0 {
            let run = |errand: Errand| {
                errand();
                Ok::<_, Infallible>(())
            };
            let Ok(()) = in_order(threads, self.unclaimed.drain(..), run, Ok);
        }
        let task = self.tasks.pop_front()?;
        let mut task = lock(&task);
        task.run();
        task.result.take()
    }
}

/// Gives `take` what `work` makes of each item, in order.
pub(crate) fn in_order<I: Send, R: Send, E: Send>(
    threads: usize,
    mut items: impl Iterator<Item = I>,
    work: impl Fn(I) -> Result<R, E> + Sync,
    mut take: impl FnMut(R) -> Result<(), E> + Send,
) -> Result<(), E> {
    type Job<I, R, E> = (Option<I>, Option<Result<R, E>>);
    let stop = AtomicBool::new(false);
    let mut failure = None;
    let stages = [
        Stage::parallel(|(item, result): &mut Job<I, R, E>| {
            *result = item.take().map(&work);
            None
        }),
        Stage::ordered(|(_, result): &mut Job<I, R, E>| {
            if let Err(error) = result.take()?.and_then(&mut take) {
                failure.get_or_insert(error);
                stop.store(true, Ordering::Relaxed);
            }
            None
        }),
    ];
    Workers::new(threads).run(&stages, &stop, |feed| {
        items.all(|item| feed.push((Some(item), None), 1));
    });
    drop(stages);
    failure.map_or(Ok(()), Err)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_and_few_wait_within_a_run_or_outside() {
        for threads in [1, 4] {
            let mut errands = Errands::new(threads);
            let mut results = Vec::new();
            let mut take = |number: usize| {
                errands.push(move || number);
                results.extend(std::iter::from_fn(|| errands.pop_ready()));
                assert!(number + 1 - results.len() <= 2 * threads);
                Ok::<_, ()>(())
            };
            in_order(threads, 0..300, Ok, &mut take).unwrap();
            (300..400).try_for_each(take).unwrap();
            results.extend(std::iter::from_fn(|| errands.pop()));
            assert_eq!(results, Vec::from_iter(0..400));
        }
    }
}
