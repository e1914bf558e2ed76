//! Spammers who shadow a real crowd: each answers the tasks that one real worker did.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_distr::StandardNormal;

use strum::{IntoStaticStr, VariantArray};

use super::answering::{Strategy, mimicked};
use crate::geo::Point;
use crate::random::{Random, stream};
use crate::records::Answers;

/// Where a spammer submits from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Hideout {
    /// Any task's place, drawn afresh for each answer.
    Roam,
    /// One task's place throughout.
    Home,
    /// The place of one of their own tasks throughout.
    Near,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct StressParams {
    /// Of all answers, once the spammers' are added.
    pub share: f64,
    pub strategy: Strategy,
    pub hideout: Hideout,
    pub gps_error_km: f64,
}

impl StressParams {
    /// How many answers are added to `real` ones.
    pub fn added(&self, real: usize) -> usize {
        (real as f64 * self.share / (1.0 - self.share)).round() as usize
    }

    /// What a receiver at `place` would report.
    pub fn measure(&self, place: Point, random: &mut Random) -> Point {
        let mut blur =
            |exact: f64| exact + self.gps_error_km * random.sample::<f64, _>(StandardNormal);
        Point::new(blur(place.x), blur(place.y))
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Spam {
    /// Spammers are numbered from 0, in order.
    pub spammer: u32,
    /// The real answer whose task and time this one has.
    pub shadows: u32,
    pub class: u16,
    pub origin: Option<Point>,
}

/// `places` and `right` are by task. `right` is what a `Wrong` spammer avoids, and what a mimic
/// takes a real worker to have erred from.
pub(crate) fn spam(
    answers: &Answers,
    places: &[Option<Point>],
    right: &[u16],
    params: &StressParams,
    seed: u64,
) -> Vec<Spam> {
    let classes = answers.classes().len() as u16;
    let mut lists = vec![Vec::new(); answers.workers().len()];
    answers
        .iter()
        .zip(0..)
        .for_each(|(answer, index)| lists[answer.worker as usize].push((index, answer)));
    lists.retain(|list| !list.is_empty());
    let anywhere: Vec<_> = places.iter().flatten().copied().collect();
    // Who shadows whom, what they say and where they sit have a stream each, so that changing the
    // strategy or the hideout changes nothing else.
    let [mut casting, mut choosing, mut placing] =
        ["stress lists", "stress answers", "stress origins"].map(|stage| stream(seed, stage));
    let plots: Vec<_> = places.iter().map(|_| choosing.random_range(0..classes)).collect();

    let wanted = params.added(answers.len());
    let (mut added, mut spammer) = (Vec::with_capacity(wanted), 0);
    while added.len() < wanted {
        if (spammer as usize).is_multiple_of(lists.len()) {
            lists.shuffle(&mut casting);
        }
        let list = &lists[spammer as usize % lists.len()];
        let list = &list[..list.len().min(wanted - added.len())];
        let own: Vec<_> =
            list.iter().filter_map(|(_, answer)| places[answer.task as usize]).collect();
        let seats = if params.hideout == Hideout::Near { &own } else { &anywhere };
        let (seat, habit) = (seats.choose(&mut placing), choosing.random_range(0..classes));
        added.extend(list.iter().map(|&(shadows, real)| {
            let class = match params.strategy {
                Strategy::Random => choosing.random_range(0..classes),
                Strategy::Constant => habit,
                Strategy::Colluding => plots[real.task as usize],
                Strategy::Mimic => {
                    let task = real.task as usize;
                    mimicked(plots[task], real.class, right[task], classes)
                }
                Strategy::Adversarial => (real.class + 1) % classes,
                Strategy::Wrong => (right[real.task as usize] + 1) % classes,
            };
            let origin = match params.hideout {
                Hideout::Roam => anywhere.choose(&mut placing),
                Hideout::Home | Hideout::Near => seat,
            };
            Spam { spammer, shadows, class, origin: origin.copied() }
        }));
        spammer += 1;
    }
    added
}
