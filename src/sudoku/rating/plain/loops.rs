//! Unique rectangles and loops, for the plain ladder.

use super::{
    ALL_DIGITS, Deduction, PlainBoard, cells_of, count, each_digit, is_in, seeing, sees,
    shared_units, subsets,
};
use crate::simd::ones;
use crate::sudoku::rating::loops::Type;
use crate::sudoku::rating::scale::Rung;

/// Deductions, each with its rung and type.
type Found = Vec<((Rung, Type), Vec<Deduction>)>;

/// A whole loop.
struct Loop {
    rung: Rung,
    pair: u16,
    roof: Vec<usize>,
    extras: u16,
}

impl PlainBoard {
    pub(super) fn lowest_loops(&self) -> Option<(Rung, Vec<Deduction>)> {
        let mut loops = Vec::new();
        for start in (0..81).filter(|&cell| count(self.0[cell]) == 2) {
            self.grow(self.0[start], [vec![start], Vec::new()], &mut loops);
        }
        let mut found: Found = loops
            .iter()
            .flat_map(|whole| self.deductions(whole))
            .collect();
        found.retain(|(_, steps)| !steps.is_empty());
        let lowest = found.iter().map(|&(kind, _)| kind).min()?;
        found.retain(|&(kind, _)| kind == lowest);
        let steps = found.into_iter().flat_map(|(_, steps)| steps);
        Some((lowest.0, steps.collect()))
    }

    /// Adds cells until each unit has one of each colour, or none.
    fn grow(&self, pair: u16, colours: [Vec<usize>; 2], loops: &mut Vec<Loop>) {
        let cells = colours.concat();
        let mut roof = cells.clone();
        roof.retain(|&cell| self.0[cell] != pair);
        let extras = self.union(&roof) & !pair;
        if roof.len() > 2 && count(extras) > 1 {
            return;
        }
        let lacking =
            (0..27).find(|&unit| cells.iter().filter(|&&cell| is_in(cell, unit)).count() == 1);
        let Some(unit) = lacking else {
            if cells.len() - roof.len() >= 2 {
                let rung = Rung::of_loop(cells.len());
                loops.push(Loop {
                    rung,
                    pair,
                    roof,
                    extras,
                });
            }
            return;
        };
        let colour = usize::from(colours[0].iter().any(|&cell| is_in(cell, unit)));
        for cell in cells_of(unit) {
            let fits = self.0[cell] & pair == pair && !cells.contains(&cell);
            if fits && colours[colour].iter().all(|&other| !sees(cell, other)) {
                let mut longer = colours.clone();
                longer[colour].push(cell);
                self.grow(pair, longer, loops);
            }
        }
    }

    fn deductions(&self, whole: &Loop) -> Found {
        let Loop {
            rung,
            pair,
            ref roof,
            extras,
        } = *whole;
        if let [cell] = roof[..] {
            return vec![((rung, Type::One), self.removals(pair, [cell]))];
        }
        let mut found = Found::new();
        if count(extras) == 1 {
            found.push(((rung, Type::Two), self.removals(extras, seeing(roof))));
        }
        if roof.len() > 2 {
            return found;
        }
        for unit in ones(shared_units(roof)) {
            if count(extras) > 1 {
                found.extend(self.sets_with_roof(whole, unit));
            }
            for digit in each_digit(pair) {
                if self.places(unit, digit).len() == 2 {
                    found.push((
                        (rung, Type::Four),
                        self.removals(pair & !digit, roof.clone()),
                    ));
                }
            }
        }
        found
    }

    fn sets_with_roof(&self, whole: &Loop, unit: usize) -> Found {
        let Loop {
            rung,
            pair,
            ref roof,
            extras,
        } = *whole;
        let mut found = Found::new();
        let empty = self.places(unit, ALL_DIGITS);
        for size in count(extras)..=empty.len() / 2 {
            for digits in subsets(self.union(&empty), size) {
                let mut others = self.places(unit, !digits);
                others.retain(|cell| !roof.contains(cell));
                if digits & extras == extras && empty.len() - others.len() == size + 1 {
                    found.push((
                        (rung.plus(size - 1), Type::Three),
                        self.removals(digits, others),
                    ));
                }
                let mut places = self.places(unit, digits);
                places.retain(|cell| !roof.contains(cell));
                let is_hidden = digits & (pair | extras) == pair && places.len() == size - 1;
                if is_hidden && 2 * size < empty.len() {
                    found.push((
                        (rung.plus(size - 2), Type::Three),
                        self.removals(!digits, places),
                    ));
                }
            }
        }
        found
    }
}
