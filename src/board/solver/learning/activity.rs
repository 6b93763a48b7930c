//! Chooses what to guess: the open variable that had most to do with recent conflicts.

use super::encoding::Encoding;
use super::literal::Literal;
use super::trail::Trail;

/// What the first conflict counts for: far more than the scores that variables start with.
const FIRST_REWARD: f32 = 100.0;

/// How much more each conflict counts than the one before.
const GROWTH: f32 = 1.01;

/// Scores are scaled down by this when the reward reaches it.
const CEILING: f32 = 1e18;

/// The low bits of a score, which give way to the variable's number when scores are compared.
/// A 25x25 board has at most 21,875 variables.
const NUMBER_BITS: i32 = (1 << 15) - 1;

#[derive(Default)]
pub(super) struct Activity {
    /// One for each variable.
    scores: Vec<f32>,
    reward: f32,
}

impl Activity {
    /// Until there are conflicts to go by, the members of small groups come first.
    pub(super) fn load(&mut self, encoding: &Encoding) {
        self.scores.clear();
        self.scores.resize(encoding.variables(), 0.0);
        self.reward = FIRST_REWARD;
        for members in encoding.groups() {
            let share = 1.0 / (members.len() * members.len()) as f32;
            for member in members {
                self.scores[member.variable()] += share;
            }
        }
    }

    /// Rewards the variables that had a part in a conflict.
    pub(super) fn reward(&mut self, involved: &[Literal]) {
        for literal in involved {
            self.scores[literal.variable()] += self.reward;
        }
        self.reward *= GROWTH;
        if self.reward >= CEILING {
            self.reward /= CEILING;
            for score in &mut self.scores {
                // The floor keeps clear of subnormal numbers, which are slow.
                *score = (*score / CEILING).max(1.0 / CEILING);
            }
        }
    }

    /// The best variable that is neither true nor false.
    ///
    /// Hundreds of variables change between two guesses, so a scan that the compiler can vectorise
    /// is cheaper than keeping a heap. Positive floats are in the same order as their bits.
    #[inline(always)]
    pub(super) fn best(&self, trail: &Trail) -> Option<Literal> {
        let scores = self.scores.as_slice();
        let states = &trail.states()[..scores.len()];
        let mut best = -1;
        for variable in 0..scores.len() {
            let is_settled = u16::from_ne_bytes(states[variable]) != 0;
            let rank = (scores[variable].to_bits() as i32 & !NUMBER_BITS) | variable as i32;
            best = best.max(rank | -i32::from(is_settled));
        }
        (best >= 0).then(|| Literal::positive((best & NUMBER_BITS) as usize))
    }
}
