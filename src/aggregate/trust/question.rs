//! One question's answers, arranged for the fit, with one voice for each worker on a task.

use std::borrow::Cow;

use super::kinds::Kinds;
use crate::aggregate::special::ln;
use crate::random::derive_seed;
use crate::records::{Answer, Answers, Names};

/// Imaginary answers, like the crowd's, behind a worker's habit.
const PRIOR_ANSWERS: f64 = 1.0;

pub(super) struct Question<'a> {
    pub answers: Cow<'a, Answers>,
    /// The known class of each task, or nothing at all.
    pub gold: Cow<'a, [Option<u16>]>,
    pub kinds: Kinds,
    /// By worker, how often they give each class that they give.
    pub habits: Vec<Vec<(u16, usize)>>,
    /// By worker, the class that they give most.
    favourites: Vec<u16>,
    pub class_shares: Vec<f64>,
    /// Where each worker's part of `places` begins.
    starts: Vec<u32>,
    /// The answers' numbers, worker by worker.
    places: Vec<u32>,
}

impl<'a> Question<'a> {
    /// Takes the gold tasks, and a fixed draw of about `share` of those that workers share. A lone
    /// answer says nothing of its worker.
    pub fn new(all: &'a Answers, gold: &'a [Option<u16>], share: f64) -> Self {
        let (mut answers, mut gold) = (Cow::Borrowed(all), Cow::Borrowed(gold));
        let is_drawn = |&task: &usize| {
            let is_lucky = || derive_seed(task as u64, "", 0) as f64 <= share * u64::MAX as f64;
            (all.overlap_on(task) && (share >= 1.0 || is_lucky()))
                || gold.get(task).is_some_and(Option::is_some)
        };
        let drawn: Vec<_> = (0..all.tasks().len()).filter(is_drawn).collect();
        if drawn.len() < all.tasks().len() || all.repeats() > 0 {
            let tasks = Names::numbered("", drawn.len()).into();
            answers = Cow::Owned(all.rewritten(tasks, |at, kept| add_voices(all, drawn[at], kept)));
            gold = drawn.iter().map_while(|&task| gold.get(task).copied()).collect();
        }
        let mut starts = vec![0_u32; all.workers().len() + 1];
        answers.worker_column().iter().for_each(|&worker| starts[worker as usize + 1] += 1);
        (1..starts.len()).for_each(|worker| starts[worker] += starts[worker - 1]);
        let (mut next, mut places) = (starts.clone(), vec![0; answers.len()]);
        for (&worker, place) in answers.worker_column().iter().zip(0..) {
            places[next[worker as usize] as usize] = place;
            next[worker as usize] += 1;
        }
        let habit = |counts: &mut Vec<usize>, ends: &[u32]| {
            let (own, mut given) = (&places[ends[0] as usize..ends[1] as usize], Vec::new());
            for class in own.iter().map(|&place| answers.class_column()[place as usize]) {
                counts[usize::from(class)] += 1;
                given.extend((counts[usize::from(class)] == 1).then_some(class));
            }
            given.sort_unstable();
            Vec::from_iter(
                given.into_iter().map(|it| (it, std::mem::take(&mut counts[usize::from(it)]))),
            )
        };
        let mut counts = vec![0; all.classes().len()];
        let habits: Vec<_> = starts.windows(2).map(|ends| habit(&mut counts, ends)).collect();
        let favourite =
            |habit: &Vec<(u16, _)>| habit.iter().rev().max_by_key(|it| it.1).map_or(0, |it| it.0);
        let mut class_shares = vec![0.0; all.classes().len()];
        for &(class, count) in habits.iter().flatten() {
            class_shares[usize::from(class)] += count as f64 / answers.len() as f64;
        }
        let (kinds, favourites) =
            (Kinds::new(class_shares.len()), habits.iter().map(favourite).collect());
        Self { answers, gold, kinds, habits, favourites, class_shares, starts, places }
    }

    #[inline]
    pub fn favourite(&self, worker: usize) -> usize {
        self.favourites[worker].into()
    }

    pub fn places_of(&self, worker: usize) -> &[u32] {
        &self.places[self.starts[worker] as usize..self.starts[worker + 1] as usize]
    }

    pub fn answers_of(&self, worker: usize) -> usize {
        self.places_of(worker).len()
    }

    /// How much it tells that `worker` gives any other class, and their favourite.
    pub fn surprises(&self, worker: usize) -> [f64; 2] {
        let favoured = self.habits[worker].iter().map(|it| it.1).max().unwrap_or(0) as f64;
        let habit = (favoured + PRIOR_ANSWERS * self.class_shares[self.favourite(worker)])
            / (self.answers_of(worker) as f64 + PRIOR_ANSWERS);
        let evenly = ln(self.class_shares.len() as f64);
        [evenly, evenly.min(-ln(habit.max(f64::MIN_POSITIVE)))]
    }

    /// Adds to each worker the log-odds that their answers to gold are guesses.
    pub fn add_gold(&self, against: &mut [f64]) {
        let chance = 1.0 / self.class_shares.len() as f64;
        let honestly = chance.midpoint(1.0);
        let terms = [ln((1.0 - chance) / (1.0 - honestly)), ln(chance / honestly)];
        for (task, gold) in self.gold.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?))) {
            for answer in self.answers.of_task(task) {
                against[answer.worker as usize] += terms[usize::from(answer.class == gold)];
            }
        }
    }
}

/// Of each worker's answers to `task`, adds the class that they gave most, or each that ties, once.
#[inline]
pub(super) fn add_voices(answers: &Answers, task: usize, voices: &mut Vec<Answer>) {
    if !answers.worker_column()[answers.range(task)].windows(2).any(|pair| pair[0] == pair[1]) {
        return voices.extend(answers.of_task(task));
    }
    let all: Vec<_> = answers.of_task(task).collect();
    for own in all.chunk_by(|a, b| a.worker == b.worker) {
        let by_class = || own.chunk_by(|a, b| a == b);
        let most = by_class().map(<[_]>::len).max();
        voices.extend(by_class().filter(|same| Some(same.len()) == most).map(|same| same[0]));
    }
}
