//! Dynamic propagation at any level: when links and patterns are stuck, inner chains remove more.
//!
//! An inner assumption goes on in the same trace, and is then taken back. Of its ancestors, those
//! that were known before it are its parents, and the others are its own size.

use super::net::{Bits, GROUPS};
use super::reach::{Assumption, LinkSet, Reach};
use super::trace::{Checkpoint, Clash, Propagation, State, Trace};
use super::{Method, WORK_LIMIT, sweep};
use crate::simd::{Bytes, Task};

#[derive(Clone, Copy, PartialEq)]
enum Inner {
    Chains,
    MultipleChains,
    Dynamic { level: u8 },
}

fn inner_rungs(level: u8) -> &'static [Inner] {
    match level {
        0 | 1 => &[],
        2 => &[Inner::Chains],
        3 => &[Inner::Chains, Inner::MultipleChains],
        4 => &[Inner::Dynamic { level: 0 }],
        _ => &[Inner::Dynamic { level: 0 }, Inner::Dynamic { level: 2 }],
    }
}

/// A candidate that an inner chain removes.
struct Refuted {
    number: usize,
    size: u32,
    parents: Bits,
}

/// Draws all the consequences of what a trace has assumed, at one level.
pub(super) struct Following<'t, 'n> {
    pub(super) trace: &'t mut Trace<'n>,
    pub(super) level: u8,
    /// Whether the assumptions are true, so that only false candidates can be removed.
    pub(super) is_valid: bool,
    pub(super) method: Method,
    /// Counts the inner assumptions. Beyond the limit, no more are made.
    pub(super) work: &'t mut u64,
}

impl Task for Following<'_, '_> {
    type Output = Result<(), Clash>;

    #[inline(always)]
    fn run<V: Bytes>(mut self) -> Self::Output {
        loop {
            self.trace.propagate(Propagation::Dynamic)?;
            if self.level == 0 {
                return Ok(());
            }
            if self.trace.apply_patterns()? {
                continue;
            }
            let mut refuted = self.use_inner_rungs();
            if refuted.is_empty() {
                return Ok(());
            }
            refuted.sort_by_key(|refuted| refuted.size);
            for Refuted {
                number,
                size,
                parents,
            } in refuted
            {
                self.trace.nested |= Bits::of(number);
                self.trace.nested_sizes[number % Bits::COUNT] = size;
                self.trace.derive(number, false, parents)?;
            }
        }
    }
}

impl Following<'_, '_> {
    /// All that the first productive inner rung removes.
    #[inline(always)]
    fn use_inner_rungs(&mut self) -> Vec<Refuted> {
        let mut refuted = Vec::new();
        if self.level < 2 || *self.work > WORK_LIMIT {
            return refuted;
        }
        let mut open = Vec::with_capacity(self.trace.net.candidates.len());
        for (number, candidate) in self.trace.net.candidates.iter().enumerate() {
            if self.trace.states[number] == State::Unknown && !(self.is_valid && candidate.is_true)
            {
                open.push(Assumption {
                    number,
                    is_on: true,
                });
            }
        }
        *self.work += open.len() as u64;
        let checkpoint = self.trace.checkpoint();
        let mut reaches: Vec<_> = open.chunks(Bits::COUNT).map(|_| None).collect();
        for &inner in inner_rungs(self.level) {
            for (assumptions, reach) in open.chunks(Bits::COUNT).zip(&mut reaches) {
                let suspects = match self.method.is_plain {
                    true => !Bits::NONE,
                    false => suspects(self.trace, inner, assumptions, reach),
                };
                for &assumption in suspects.each().map_while(|bit| assumptions.get(bit)) {
                    refuted.extend(self.refute(inner, assumption, &checkpoint));
                    self.trace.go_back(&checkpoint);
                }
            }
            if !refuted.is_empty() {
                break;
            }
        }
        refuted
    }

    #[inline(always)]
    fn refute(
        &mut self,
        inner: Inner,
        assumption: Assumption,
        before: &Checkpoint,
    ) -> Option<Refuted> {
        self.trace.assume(assumption);
        let outcome = match inner {
            Inner::Dynamic { level } => self.method.kernel.run(Following {
                trace: self.trace,
                level,
                is_valid: false,
                method: self.method,
                work: self.work,
            }),
            _ => self.trace.propagate(Propagation::Static),
        };
        let trace = &*self.trace;
        let own = !before.known;
        let (size, ancestors) = match outcome {
            Err([one, other]) => {
                let size = (one & own).len() + (other & own).len();
                (size + trace.nested_size((one | other) & own), one | other)
            }
            Ok(()) if inner == Inner::MultipleChains => smallest_emptied_group(trace, own)?,
            Ok(()) => return None,
        };
        Some(Refuted {
            number: assumption.number,
            size,
            parents: ancestors & before.known,
        })
    }
}

/// The fast path: finds for all assumptions at once which an inner rung can refute. Chains leave
/// their `reach` for multiple chains.
#[inline(always)]
fn suspects<'n>(
    trace: &Trace<'n>,
    inner: Inner,
    assumptions: &[Assumption],
    reach: &mut Option<Reach<'n>>,
) -> Bits {
    let mut suspects = Bits::NONE;
    match (inner, &*reach) {
        (Inner::Chains, _) => {
            let reach = reach.insert(Reach::new(
                trace.net,
                &trace.members,
                LinkSet::All,
                assumptions,
            ));
            while reach.advance() {}
            for (&on, &off) in reach.on.iter().zip(&reach.off) {
                suspects |= on & off;
            }
        }
        (Inner::MultipleChains, Some(reach)) => {
            for (group, &members) in trace.members.iter().enumerate() {
                if members.count_ones() > 2 {
                    suspects |= reach.emptying(group, members);
                }
            }
        }
        (Inner::Dynamic { level: 0 }, _) => {
            suspects = sweep::contradictory(trace.net, &trace.members, false, assumptions);
        }
        _ => suspects = !Bits::NONE,
    }
    suspects
}

/// The size and the ancestors of the shortest chains to all the members of one group.
#[inline(always)]
fn smallest_emptied_group(trace: &Trace<'_>, own: Bits) -> Option<(u32, Bits)> {
    let net = trace.net;
    let mut smallest: Option<(u32, usize)> = None;
    for group in (0..GROUPS).filter(|&group| trace.members[group].count_ones() > 2) {
        let members = || net.each(group, trace.members[group]);
        if members().all(|number| trace.states[number] == State::Off) {
            let size = members()
                .map(|number| (trace.ancestors[number] & own).len())
                .sum();
            smallest = smallest
                .filter(|&(least, _)| least <= size)
                .or(Some((size, group)));
        }
    }
    smallest.map(|(size, group)| (size, trace.ancestors_of(group, net.members[group])))
}
