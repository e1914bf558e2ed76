//! Tries other readings of the files, the likeliest first, and mends those that fall short.

use std::path::PathBuf;

use super::candidates::{Candidate, candidates, numbered_columns};
use super::excerpts::Excerpts;
use super::mendings::mendings;
use super::sources::Input;
use super::suggestions::{FAR_BEHIND, MOST_EARNED, Suggestion, shortlist};
use super::{AnswerFiles, AnswerKind, AnswerOptions, inputs};
use crate::error::Result;
use crate::progress::Progress;

const MOST_OFFERED: usize = 3;
const MOST_TRIALS: usize = 80;
/// Below this, no name points to a worker or a label, and some split would pass by luck.
const WORTH_SPLITTING: f64 = 5.0;
/// How many readings that did well on a sample are tried on the whole of large files.
const MOST_FINALISTS: usize = 5;

pub(super) struct Trials<'a> {
    files: Excerpts<'a>,
    first: &'a Input,
    /// How many files there are.
    count: usize,
    /// What the user said.
    given: &'a AnswerOptions,
    progress: &'a Progress,
}

impl<'a> Trials<'a> {
    /// `inputs` are `paths` as `given` opened them.
    pub fn new(
        paths: &'a [PathBuf],
        inputs: &'a [Input],
        given: &'a AnswerOptions,
        progress: &'a Progress,
    ) -> Self {
        let files = Excerpts::new(paths, inputs, given, progress);
        Self { files, first: &inputs[0], count: paths.len(), given, progress }
    }

    pub fn read(&self, options: &AnswerOptions) -> Result<Vec<AnswerFiles>> {
        inputs::read(self.files.whole(options)?, options, self.progress)
    }

    /// The best `wanted` readings other than the given one, of which as much is kept as works.
    /// They must be [confirmed](Self::confirm) before they are offered.
    pub fn search(&self, wanted: &dyn Fn(&Suggestion) -> bool) -> Result<Vec<Suggestion>> {
        let unasked = AnswerOptions { question: None, ..self.given.without_layout() };
        let mut queue = candidates(self.first, self.count, &unasked);
        queue.extend(self.of_other_sheets(&unasked));
        queue.extend(self.of_unnamed_lists(&unasked));
        for candidate in &mut queue {
            let (own, given) = (&candidate.options, self.given);
            let kept = [
                (own.task_columns.last(), given.task_columns.last()),
                (own.worker_column.as_ref(), given.worker_column.as_ref()),
                (own.label_column.as_ref(), given.label_column.as_ref()),
            ];
            candidate.likelihood += 3.0
                * kept.iter().filter(|pair| pair.1.is_some() && pair.0 == pair.1).count() as f64;
        }
        queue.push(Candidate::new(self.given.clone(), 13.0));
        self.try_all(queue, wanted)
    }

    /// The given reading as `kind`, if that works.
    pub fn as_kind(&self, kind: AnswerKind) -> Result<Vec<Suggestion>> {
        let options = AnswerOptions { kind: Some(kind), ..self.given.clone() };
        self.confirm(self.try_all(vec![Candidate::new(options, 0.0)], &|_| true)?)
    }

    /// The first few of `found` that also pass on the whole of the files.
    pub fn confirm(&self, found: Vec<Suggestion>) -> Result<Vec<Suggestion>> {
        let mut passed = Vec::new();
        for found in found.into_iter().take(MOST_FINALISTS) {
            if passed.len() == MOST_OFFERED {
                break;
            } else if !found.is_provisional {
                passed.push(found);
                continue;
            }
            let read = self.read(&AnswerOptions { visits: None, ..found.options.clone() });
            self.progress.check()?;
            let whole = read.ok().and_then(|read| Suggestion::of(&found.candidate, &read));
            passed.extend(whole.filter(|whole| !passed.iter().any(|other| other.is_like(whole))));
        }
        Ok(passed)
    }

    /// The readings of lists in the cells of a table with no header, once its columns have names.
    fn of_unnamed_lists(&self, base: &AnswerOptions) -> Vec<Candidate> {
        let mut options = base.clone();
        options.table.columns = numbered_columns(&self.first.table);
        let named = self.first.table.looks_headerless().then(|| self.files.whole(&options).ok());
        let Some(inputs) = named.flatten() else { return Vec::new() };
        let mut found = candidates(&inputs[0], self.count, &options);
        found.retain(|own| own.options.label_column.as_ref().is_some_and(|l| l.contains(".*")));
        found.iter_mut().for_each(|own| own.likelihood += 3.0);
        found
    }

    /// The readings of each sheet that was not opened.
    fn of_other_sheets(&self, base: &AnswerOptions) -> Vec<Candidate> {
        let Some((own, all)) = self.first.table.sheets().filter(|_| base.table.sheet.is_none())
        else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for (index, sheet) in all.iter().filter(|sheet| *sheet != own).take(3).enumerate() {
            let mut options = base.clone();
            options.table.sheet = Some(sheet.clone());
            let Ok(inputs) = self.files.whole(&options) else { continue };
            // The first sheet may be one of instructions, before one for each worker.
            let of_all = (index == 0)
                .then(|| candidates(&inputs[0], self.count, base))
                .into_iter()
                .flatten();
            found.extend(of_all.filter(|candidate| candidate.options.asks_for_every_sheet()));
            found.extend(candidates(&inputs[0], self.count, &options));
        }
        found
            .iter()
            .map(|found| Candidate {
                is_evident: false,
                likelihood: found.likelihood - 0.5,
                ..found.clone()
            })
            .collect()
    }

    fn try_all(
        &self,
        mut queue: Vec<Candidate>,
        wanted: &dyn Fn(&Suggestion) -> bool,
    ) -> Result<Vec<Suggestion>> {
        let is_wanted = |found: &Suggestion| found.options != *self.given && wanted(found);
        let (mut tried, mut passed) = (Vec::new(), Vec::<Suggestion>::new());
        while tried.len() < MOST_TRIALS {
            queue.sort_by(|a, b| b.likelihood.total_cmp(&a.likelihood));
            let scores = passed.iter().filter(|found| is_wanted(found)).map(|found| found.score);
            // Nothing further down could still be offered.
            let least = scores.fold(f64::MIN, f64::max) - FAR_BEHIND - MOST_EARNED;
            if queue.first().is_none_or(|next| next.likelihood < least) {
                break;
            }
            let candidate = queue.remove(0);
            if !tried.contains(&candidate.options) {
                tried.push(candidate.options.clone());
                passed.extend(self.try_one(&candidate, &mut queue));
                self.progress.check()?;
            }
        }
        Ok(shortlist(passed, &is_wanted))
    }

    /// Adds to `queue` the readings that may mend what this one lacks.
    fn try_one(&self, candidate: &Candidate, queue: &mut Vec<Candidate>) -> Option<Suggestion> {
        let options = &candidate.options;
        let sample = self.files.sample(options).ok()?;
        let is_provisional = sample.is_some();
        let inputs = sample.or_else(|| self.files.whole(options).ok())?;
        let unvisited = AnswerOptions { visits: None, ..options.clone() };
        let read = inputs::read(inputs.clone(), &unvisited, self.progress);
        let can_split = options.table.columns == self.given.table.columns
            && candidate.likelihood >= WORTH_SPLITTING;
        let mended = mendings(&inputs[0], options, &read, can_split, self.progress);
        queue.extend(mended.into_iter().enumerate().map(|(at, mended)| {
            // Enough columns together tell any rows apart, so each further one must earn its place.
            let is_split = mended.task_columns != options.task_columns
                || mended.question_column != options.question_column;
            let cost = 0.6 * f64::from(is_split) + 0.01 * at as f64;
            let likelihood = candidate.likelihood - cost;
            Candidate { is_blind: candidate.is_blind, ..Candidate::new(mended, likelihood) }
        }));
        let mut found = Suggestion::of(candidate, &read.ok()?)?;
        found.is_provisional = is_provisional;
        Some(found)
    }
}
