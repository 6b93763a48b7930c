//! Hands on the slow part of work that is done in order, such as compressing, and takes the results back in order.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{Receiver, sync_channel};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// One ordered stage cannot feed more threads than this.
const MOST_THREADS: usize = 16;

/// Its threads work while the caller waits for them, and so do the workers behind the caller.
pub(crate) struct Relay<T> {
    threads: usize,
    /// It starts with the first task. Without it, the caller does the work.
    team: Option<ThreadPool>,
    results: VecDeque<Receiver<std::thread::Result<T>>>,
}

impl<T: Send + 'static> Relay<T> {
    pub(crate) fn new(threads: usize) -> Self {
        Self {
            threads: threads.min(MOST_THREADS),
            team: None,
            results: VecDeque::new(),
        }
    }

    /// Whether tasks run on a rayon pool of their own, which they may then use.
    pub(crate) fn has_team(&mut self) -> bool {
        if self.team.is_none() && self.threads > 1 {
            self.team = ThreadPoolBuilder::new()
                .num_threads(self.threads)
                .build()
                .ok();
        }
        self.team.is_some()
    }

    /// Starts a task. If enough are under way, it waits for the oldest and returns its result.
    pub(crate) fn push(&mut self, task: impl FnOnce() -> T + Send + 'static) -> Option<T> {
        self.has_team();
        let Some(team) = &self.team else {
            self.threads = 1;
            return Some(task());
        };
        let (sender, receiver) = sync_channel(1);
        team.spawn_fifo(move || _ = sender.send(catch_unwind(AssertUnwindSafe(task))));
        self.results.push_back(receiver);
        (self.results.len() > self.threads).then(|| self.pop())?
    }

    /// Waits for the oldest result that has not been returned.
    pub(crate) fn pop(&mut self) -> Option<T> {
        let result = self.results.pop_front()?.recv();
        let result = result.expect("a task always sends its result");
        Some(result.unwrap_or_else(|panic| resume_unwind(panic)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_come_back_in_order_and_few_wait() {
        for threads in [1, 3] {
            let mut relay = Relay::new(threads);
            let mut results = Vec::new();
            for number in 0..200_usize {
                results.extend(relay.push(move || number));
                assert!(number + 1 - results.len() <= threads);
            }
            results.extend(std::iter::from_fn(|| relay.pop()));
            assert_eq!(results, Vec::from_iter(0..200));
        }
    }
}
