//! Slow work that comes up in an ordered stage, such as encoding a row group once it is full.
//!
//! The stage hands it to its job as an errand, which is run in a parallel stage after all others. So it
//! holds up no later job.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::{Stage, Workers, lock};

/// Does the work of a [`Task`], unless that has been done.
pub(crate) type Errand = Box<dyn FnOnce() + Send>;

/// Work whose result is needed later.
pub(crate) struct Task<T>(Arc<Mutex<State<T>>>);

struct State<T> {
    work: Option<Box<dyn FnOnce() -> T + Send>>,
    result: Option<T>,
}

impl<T> State<T> {
    fn run(&mut self) {
        if let Some(work) = self.work.take() {
            self.result = Some(work());
        }
    }
}

impl<T: Send + 'static> Task<T> {
    pub(crate) fn new(work: impl FnOnce() -> T + Send + 'static) -> (Self, Errand) {
        let state = Arc::new(Mutex::new(State {
            work: Some(Box::new(work)),
            result: None,
        }));
        (Self(state.clone()), Box::new(move || lock(&state).run()))
    }

    pub(crate) fn is_done(&self) -> bool {
        self.0.try_lock().is_ok_and(|state| state.result.is_some())
    }

    /// Waits for the work, or does it if its errand has not begun. `None` if it panicked.
    pub(crate) fn finish(self) -> Option<T> {
        let mut state = lock(&self.0);
        state.run();
        state.result.take()
    }
}

/// Gives `take` what `work` makes of each item, in order, and runs the errands that it returns.
pub(crate) fn in_order<I: Send, R: Send, E: Send>(
    threads: usize,
    items: impl Iterator<Item = I>,
    work: impl Fn(I) -> Result<R, E> + Sync,
    mut take: impl FnMut(R) -> Result<Vec<Errand>, E> + Send,
) -> Result<(), E> {
    struct Job<I, R> {
        item: Option<I>,
        result: Option<R>,
        errands: Vec<Errand>,
    }
    let stop = AtomicBool::new(false);
    let mut failure = None;
    let stages = [
        Stage::parallel(|job: &mut Job<I, Result<R, E>>| {
            job.result = job.item.take().map(&work);
            None
        }),
        Stage::ordered(|job: &mut Job<I, Result<R, E>>| {
            match job.result.take()?.and_then(&mut take) {
                Ok(errands) => job.errands = errands,
                Err(error) => {
                    failure.get_or_insert(error);
                    stop.store(true, Ordering::Relaxed);
                }
            }
            None
        }),
        Stage::parallel(|job: &mut Job<I, Result<R, E>>| {
            job.errands.drain(..).for_each(|errand| errand());
            None
        }),
    ];
    Workers::start(threads).run(&stages, &stop, |feed| {
        for item in items {
            let job = Job {
                item: Some(item),
                result: None,
                errands: Vec::new(),
            };
            if !feed.push(job, 1) {
                break;
            }
        }
    });
    drop(stages);
    failure.map_or(Ok(()), Err)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_errand_is_run_once_and_results_keep_their_order() {
        for threads in [1, 4] {
            let mut tasks = Vec::new();
            let take = |number: usize| {
                let (task, errand) = Task::new(move || number + 1);
                tasks.push(task);
                Ok::<_, ()>(vec![errand])
            };
            in_order(threads, 0..300, |number| Ok(2 * number), take).unwrap();
            assert!(tasks.iter().all(Task::is_done));
            assert!(
                tasks
                    .into_iter()
                    .filter_map(Task::finish)
                    .eq((0..300).map(|number| 2 * number + 1))
            );
        }
    }
}
