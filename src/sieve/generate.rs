//! Making puzzles to order: a generator is the input of a cleaning, which ends when it has enough.

use super::Sieve;
use crate::error::Error;
use crate::format::{BoardSize, ReadOptions};
use crate::generator::{Generator, Recipe};
use crate::output::clean::{CleanSink, Cleaning, Sources};
use crate::pipeline::Watcher;
use crate::pipeline::settings::{Level, Settings};
use crate::pipeline::supply::Supply;
use crate::summary::Summary;

impl Sieve {
    /// Makes puzzles until `count` have passed this sieve's checks, and writes those.
    ///
    /// A check that needs proper puzzles, or a symmetry, is built into them. The checks take part in
    /// the seed, so other checks give unrelated solutions. If a fixed number of tries in a row find
    /// nothing, it fails with [`Error::TooRare`]. The summary counts every puzzle that was checked.
    ///
    /// The sieve gives the threads, and the cleaning the format. Unless that names other columns, a
    /// table has `puzzle`, and the solution and the rating if they are asked for.
    ///
    /// ```
    /// use sudoku_sieve::{Cleaning, Difficulty, Generator, Grid, PatternSymmetry, Sieve};
    ///
    /// let sieve = Sieve::new().levels([Difficulty::Hard]).symmetry(PatternSymmetry::HalfTurn);
    /// let mut text = Vec::new();
    /// sieve.generate(&Generator::new(7), 3, Cleaning::new(&mut text))?;
    /// for line in String::from_utf8(text)?.lines() {
    ///     let rating = line.parse::<Grid>()?.rate();
    ///     assert_eq!(rating.map(|rating| rating.level()), Some(Difficulty::Hard));
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn generate(
        &self,
        generator: &Generator,
        count: u64,
        cleaning: Cleaning<'_>,
    ) -> Result<Summary, Error> {
        self.generate_watched(generator, count, cleaning, self.watcher.as_deref())
    }

    pub(crate) fn generate_watched(
        &self,
        generator: &Generator,
        count: u64,
        cleaning: Cleaning<'_>,
        watcher: Option<&Watcher<'_>>,
    ) -> Result<Summary, Error> {
        let is_choosy = self.settings.level > Level::Rules
            || self.settings.rates
            || !self.spell_checks().is_empty();
        if generator.invalid != 0.0 && is_choosy {
            return Err(Error::Usage(
                "puzzles with planted faults cannot pass any check".into(),
            ));
        }
        let mut settings = Settings {
            read: ReadOptions::default(),
            solution_file: None,
            checks_solutions: true,
            ..self.settings.clone()
        };
        settings.read.sizes.size = BoardSize::Fixed(generator.shape);

        let mut generator = generator.clone();
        let rates = settings.rates || settings.bounds.are_set();
        generator.unique |= rates || settings.level >= Level::Unique || cleaning.solves();
        // A search of another size also seeks the spare clues.
        settings.are_proper = generator.unique && settings.level < Level::Minimal;
        if generator.symmetry.is_none() {
            generator.symmetry = settings.symmetry.take();
        }
        generator
            .fit_clues(settings.min_clues, settings.max_clues)
            .map_err(Error::Usage)?;
        let cleaning = cleaning.of_made_entries(generator.solutions, settings.rates)?;
        let recipe = Recipe::new(&generator, &self.spell_checks().join(" "), settings.kernel)?;

        let mut sink = CleanSink::new(cleaning, &settings, Sources::default(), false)?;
        if generator.invalid != 0.0 {
            sink.plant(|target| recipe.faults(&generator, target));
        }
        sink.quota = Some(recipe.quota(count));
        let supply = Supply::Made(&mut recipe.sections());
        let mut summary = self.run_with(&settings, None, watcher, supply, &mut sink)?;
        // Nothing is left unread when the quota ends the run.
        summary.complete = summary.errors.is_empty();
        sink.finish(&mut summary)?;
        Ok(summary)
    }

    /// The checks that choose among made puzzles, as words for the seed.
    fn spell_checks(&self) -> Vec<String> {
        let Settings {
            min_clues,
            max_clues,
            bounds,
            duplicates,
            ..
        } = &self.settings;
        let mut words = Vec::new();
        if *min_clues > 0 {
            words.push(format!("min_clues={min_clues}"));
        }
        if *max_clues < usize::MAX {
            words.push(format!("max_clues={max_clues}"));
        }
        words.extend(bounds.min.map(|min| format!("min_rating={min}")));
        words.extend(bounds.max.map(|max| format!("max_rating={max}")));
        words.extend(bounds.levels.iter().map(|level| level.name().to_owned()));
        words.extend(bounds.techniques.iter().cloned());
        words.extend(duplicates.map(|matching| format!("duplicates={}", matching.name())));
        if let Some(reference) = &self.reference {
            words.push(format!("against={}", reference.matching.name()));
        }
        words
    }
}
