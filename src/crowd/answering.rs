//! How workers answer, and where they submit from.

use rand::RngExt;
use rand_distr::StandardNormal;

use strum::{IntoStaticStr, VariantArray};

use super::visits::Assignment;
use super::world::{Hidden, World};
use crate::geo::Point;
use crate::random::{Random, stream};

#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Strategy {
    /// A fair coin for each answer.
    Random,
    /// One class for each spammer.
    Constant,
    /// One random answer for each task, shared by all spammers.
    Colluding,
    /// Colluders who leave their script as often as honest workers err.
    Mimic,
    /// The honest answer, moved to the next class.
    Adversarial,
    /// Always a wrong class: the added wrong answers of the paper's Eq. 15.
    Wrong,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct AnsweringParams {
    pub strategy: Strategy,
    /// The chance that a spammer submits from the task's own region.
    pub on_site: f64,
    pub gps_error_km: f64,
}

/// What reaches the platform from one visit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Submission {
    pub class: u16,
    pub from: Point,
}

/// One submission for each visit, in the same order.
///
/// Every visit takes the same draws whoever makes it, so turning one worker into a spammer leaves
/// everyone else's answers as they were.
pub(crate) fn answer(
    world: &World,
    hidden: &Hidden,
    assignment: &Assignment,
    params: &AnsweringParams,
    seed: u64,
) -> Vec<Submission> {
    let classes = world.class_names.len() as u16;
    let draw_classes = |stage, count| {
        let mut random = stream(seed, stage);
        (0..count).map(|_| random.random_range(0..classes)).collect::<Vec<_>>()
    };
    let habits = draw_classes("constant answers", world.workers.len());
    let plots = draw_classes("colluding answers", world.tasks.len());
    let (mut choosing, mut placing) = (stream(seed, "answers"), stream(seed, "answer places"));

    let submit = |visit: &super::visits::Visit| {
        let (task, worker) = (visit.task as usize, visit.worker as usize);
        let honest =
            honest_answer(hidden.truth[task], hidden.error_rates[worker], classes, &mut choosing);
        let coin = choosing.random_range(0..classes);
        let on_site = placing.random::<f64>() < params.on_site;
        let elsewhere = placing.random_range(0..world.tasks.len());
        let mut blur =
            |exact: f64| exact + params.gps_error_km * placing.sample::<f64, _>(StandardNormal);

        let class = match params.strategy {
            _ if !hidden.spammer[worker] => honest,
            Strategy::Random => coin,
            Strategy::Constant => habits[worker],
            Strategy::Colluding => plots[task],
            Strategy::Mimic => mimicked(plots[task], honest, hidden.truth[task], classes),
            Strategy::Adversarial => (honest + 1) % classes,
            Strategy::Wrong => (hidden.truth[task] + 1) % classes,
        };
        let here = world.tasks[task].place;
        let measured = Point::new(blur(here.x), blur(here.y));
        // A task's place stands for its region, since nothing finer than the region is ever used.
        let from = match (hidden.spammer[worker], on_site) {
            (false, _) => measured,
            (true, true) => here,
            (true, false) => world.tasks[elsewhere].place,
        };
        Submission { class, from }
    };
    assignment.visits.iter().map(submit).collect()
}

/// A `script` that is left just as far as an `honest` answer is from the `truth`.
pub(super) fn mimicked(script: u16, honest: u16, truth: u16, classes: u16) -> u16 {
    let [script, honest, truth, classes] = [script, honest, truth, classes].map(u32::from);
    ((script + honest + classes - truth % classes) % classes) as u16
}

/// The truth, or at the worker's error rate one of the other classes.
fn honest_answer(truth: u16, error_rates: [f64; 2], classes: u16, random: &mut Random) -> u16 {
    let [when_yes, otherwise] = error_rates;
    let errs = random.random::<f64>() < if truth == classes - 1 { when_yes } else { otherwise };
    let other = (truth + random.random_range(1..classes)) % classes;
    if errs { other } else { truth }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::crowd::visits::Visit;
    use crate::crowd::world::{WorldParams, generate};
    use crate::statistics::mean;

    const WORKERS: usize = 10;

    /// `(truth, is a spammer, submission, came from the task's place)` for a full matrix.
    fn answers(strategy: Strategy, on_site: f64) -> Vec<(u16, bool, u16, bool)> {
        let params = WorldParams {
            tasks: 4000,
            workers: WORKERS,
            error_rates: [0.3, 0.1],
            error_spread: 0.0,
            spammer_ratio: 0.4,
            ..WorldParams::example()
        };
        let (world, hidden) = generate(&params, 5);
        let visit = |index: usize| Visit {
            task: (index / WORKERS) as u32,
            worker: (index % WORKERS) as u32,
            accepted: 0.0,
            submitted: 0.0,
        };
        let visits = (0..params.tasks * WORKERS).map(visit).collect();
        let assignment = Assignment { visits, ..Assignment::default() };
        let params = AnsweringParams { strategy, on_site, gps_error_km: 0.0 };
        let describe = |(index, given): (usize, &Submission)| {
            let (task, worker) = (index / WORKERS, index % WORKERS);
            (
                hidden.truth[task],
                hidden.spammer[worker],
                given.class,
                given.from == world.tasks[task].place,
            )
        };
        answer(&world, &hidden, &assignment, &params, 5).iter().enumerate().map(describe).collect()
    }

    #[track_caller]
    fn assert_share(cases: impl Iterator<Item = bool>, expected: f64) {
        let share = mean(cases.map(f64::from)).unwrap();
        assert!((share - expected).abs() < 0.02, "{share} is not near {expected}");
    }

    #[test]
    fn each_kind_of_worker_errs_at_its_own_rate() {
        let all = answers(Strategy::Adversarial, 0.0);
        for (spammer, truth, rate) in
            [(false, 1, 0.3), (false, 0, 0.1), (true, 1, 0.7), (true, 0, 0.9)]
        {
            assert_share(
                all.iter().filter(|a| (a.1, a.0) == (spammer, truth)).map(|a| a.2 != a.0),
                rate,
            );
        }
        assert_share(
            answers(Strategy::Random, 0.0).iter().filter(|a| a.1).map(|a| a.2 != a.0),
            0.5,
        );
    }

    #[test]
    fn colluders_agree_with_each_other_and_constant_spammers_with_themselves() {
        for task in answers(Strategy::Colluding, 0.0).chunks(WORKERS) {
            let spam: Vec<_> = task.iter().filter(|a| a.1).map(|a| a.2).collect();
            assert_eq!(spam, [spam[0]; 4]);
        }
        let constant = answers(Strategy::Constant, 0.0);
        assert!(constant.iter().zip(&constant[WORKERS..]).all(|(a, next)| !a.1 || a.2 == next.2));
    }

    #[test]
    fn mimics_agree_as_often_as_honest_workers_do_but_not_with_the_truth() {
        let all = answers(Strategy::Mimic, 0.0);
        let agree = |is_spammer| {
            all.chunks(WORKERS).map(move |task| {
                let mut own = task.iter().filter(|a| a.1 == is_spammer).map(|a| a.2);
                own.next() == own.next()
            })
        };
        // Half the tasks have an error rate of 0.3, and half of 0.1.
        [true, false].into_iter().for_each(|side| assert_share(agree(side), (0.58 + 0.82) / 2.0));
        assert_share(all.iter().filter(|a| a.1).map(|a| a.2 == a.0), 0.5);
    }

    #[test]
    fn spammers_are_on_site_as_often_as_asked_and_honest_workers_always() {
        let all = answers(Strategy::Random, 0.25);
        assert_share(all.iter().filter(|a| a.1).map(|a| a.3), 0.25);
        assert!(all.iter().all(|a| a.1 || a.3));
    }
}
