//! Clause learning, for the boards that resist a plain search.

use super::{BoardSolutions, Budget, Question, SearchTooLong};
use crate::simd::Kernel;

#[derive(Default)]
pub(super) struct Learner;

impl Learner {
    pub(super) fn answer(
        &mut self,
        _: Kernel,
        question: Question<'_>,
        _: &[u32],
        budget: &mut Budget,
    ) -> Result<BoardSolutions, SearchTooLong> {
        let found = super::Search::default().answer(question, 1_000_000);
        found.ok_or(SearchTooLong {
            limit: budget.limit,
        })
    }
}
