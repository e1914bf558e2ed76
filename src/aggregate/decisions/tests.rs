//! The reports on crowds whose workers' true nature is known.

use rand::RngExt;
use rand::seq::index::sample;

use super::*;
use crate::aggregate::{Aggregator, Method, Settings, Witnesses};
use crate::progress::Progress;
use crate::random::stream;
use crate::records::{Answer, Names};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Nature {
    /// Right with this chance.
    Honest(f64),
    Random,
    Constant,
    Colluding,
    /// Repeats the answer of the worker before, on a full matrix.
    Copying,
}

use Nature::*;

struct Crowd {
    answers: Answers,
    truth: Vec<Option<u16>>,
}

fn crowd(natures: &[Nature], tasks: usize, each: usize, classes: u16, seed: u64) -> Crowd {
    let mut random = stream(seed, "crowd");
    let (mut truth, mut given) = (Vec::new(), Vec::<Answer>::new());
    for task in 0..tasks as u32 {
        let (right, shared) = (random.random_range(0..classes), random.random_range(0..classes));
        truth.push(Some(right));
        let mut workers = sample(&mut random, natures.len(), each).into_vec();
        workers.sort_unstable();
        for worker in workers {
            let class = match natures[worker] {
                Honest(accuracy) if random.random_bool(accuracy) => right,
                Honest(_) => (right + random.random_range(1..classes)) % classes,
                Random => random.random_range(0..classes),
                Constant => 0,
                Colluding => shared,
                Copying => given[given.len() - 1].class,
            };
            given.push(Answer { task, worker: worker as u32, class });
        }
    }
    let names = Names::numbered;
    let answers = Answers::new(
        names("t", tasks),
        names("w", natures.len()),
        names("c", classes.into()),
        given,
    );
    Crowd { answers, truth }
}

fn fit(answers: &Answers) -> Posteriors {
    let mut aggregator =
        Aggregator::new(answers.clone(), &Settings::of(Method::DawidSkene)).unwrap();
    while aggregator.step() {}
    aggregator.posteriors()
}

fn report_with(answers: &Answers, gold: Option<&[Option<u16>]>) -> WorkerReport {
    let (posteriors, progress) = (&fit(answers), &Progress::default());
    let questions = [(answers, gold.unwrap_or_default())];
    let trust = &Trust::new(&questions, &Witnesses::default(), progress).unwrap();
    let evidence = Evidence {
        answers,
        posteriors,
        gold,
        seconds: None,
        trust,
        is_applied: false,
        is_one_of_several: false,
    };
    WorkerReport::new(&evidence, &|_, _| Vec::new(), progress).unwrap()
}

fn report(answers: &Answers) -> WorkerReport {
    report_with(answers, None)
}

fn outcomes(report: &WorkerReport) -> Vec<(Verdict, &'static str)> {
    report.workers.iter().map(|row| (row.verdict(), row.kind())).collect()
}

/// Accuracies spread evenly from 0.63 to 0.97, as in the default scenario.
fn honest(workers: usize) -> Vec<Nature> {
    (0..workers).map(|worker| Honest(0.63 + 0.34 * worker as f64 / workers as f64)).collect()
}

#[test]
fn each_kind_of_spammer_is_told_apart_and_blocked() {
    for classes in [2, 4] {
        let natures =
            [vec![Random, Constant, Honest(0.05), Colluding, Colluding], vec![Honest(0.8); 9]]
                .concat();
        let found = outcomes(&report(&crowd(&natures, 400, 14, classes, 1).answers));
        let kinds = ["random", "constant", "inverted", "colluding", "colluding"];
        assert_eq!(found[..5], kinds.map(|kind| (Verdict::Block, kind)));
        assert_eq!(found[5..], [(Verdict::Keep, ""); 9]);
    }
}

#[test]
fn under_one_honest_worker_in_a_hundred_is_blocked_and_intervals_cover() {
    for (workers, tasks, each, classes) in
        [(60, 120, 7, 2), (100, 2000, 3, 2), (100, 600, 7, 2), (20, 500, 20, 2), (100, 1000, 5, 5)]
    {
        let (natures, mut blocked, mut covered, mut linked) = (honest(workers), 0, 0, 0);
        for seed in 0..10 {
            let report = report(&crowd(&natures, tasks, each, classes, seed).answers);
            blocked += report.count(Verdict::Block);
            linked += usize::from(report.collusion_warning().is_some());
            for (row, nature) in report.workers.iter().zip(&natures) {
                let (Honest(truth), Some(accuracy)) = (nature, row.accuracy) else { panic!() };
                covered += usize::from((accuracy.low..=accuracy.high).contains(truth));
            }
        }
        let total = 10 * workers;
        assert!(
            100 * blocked < total && linked == 0,
            "{blocked} of {total} blocked, {linked} rings"
        );
        assert!(covered as f64 > 0.9 * total as f64, "{covered} of {total} intervals cover");
    }
}

#[test]
fn bad_luck_over_a_few_hard_tasks_blocks_nobody() {
    let natures: Vec<_> = (0..60).map(|worker| Honest(0.45 + f64::from(worker) / 120.0)).collect();
    let blocked = |seed| report(&crowd(&natures, 120, 9, 2, seed).answers).count(Verdict::Block);
    assert!((0..20).map(blocked).sum::<usize>() < 12);
}

#[test]
fn colluders_who_capture_em_are_blocked_and_their_victims_kept() {
    let crowd = crowd(&[[Colluding; 4].as_slice(), &[Honest(0.8); 6]].concat(), 1000, 10, 2, 2);
    assert!(fit(&crowd.answers).accuracy(&crowd.truth).unwrap() < 0.6);
    let report = report(&crowd.answers);
    assert_eq!(outcomes(&report)[..4], [(Verdict::Block, "colluding"); 4]);
    assert_eq!(outcomes(&report)[4..], [(Verdict::Keep, ""); 6]);
    assert!(
        report.workers[0].spammer_score < Some(0.15)
            && report.workers[9].spammer_score > Some(0.45)
    );
    // The card's matrix and its accuracy rest on the same beliefs.
    let matrix = report.confusion(0, &crowd.answers, 2);
    let accuracy = report.workers[0].accuracy.unwrap().estimate;
    assert!(((matrix[0][0] + matrix[1][1]) / 1000.0 - accuracy).abs() < 1e-4 && accuracy < 0.6);
    assert!(
        report
            .reason(&report.workers[0], &crowd.answers)
            .starts_with("matches w02 on 1000 of 1000 shared tasks")
    );
}

#[test]
fn experts_in_a_poor_crowd_and_constant_workers_are_not_taken_for_colluders() {
    for others in [Honest(0.65), Random, Constant] {
        let natures = [[Honest(1.0); 2].as_slice(), &[others; 3], &[Honest(0.6); 2]].concat();
        for seed in 0..5 {
            assert_eq!(report(&crowd(&natures, 600, 7, 2, seed).answers).collusion_warning(), None);
        }
    }
}

#[test]
fn a_copy_of_honest_work_sends_both_accounts_to_review() {
    let natures = [[Honest(0.8), Copying].as_slice(), &[Honest(0.8); 6]].concat();
    let found = outcomes(&report(&crowd(&natures, 400, 8, 2, 3).answers));
    assert_eq!(
        found[..3],
        [(Verdict::Review, "colluding"), (Verdict::Review, "colluding"), (Verdict::Keep, "")]
    );
}

#[test]
fn gold_outweighs_a_crowd_that_is_wrong_together() {
    let crowd = crowd(&[[Honest(0.9)].as_slice(), &[Honest(0.2); 5]].concat(), 400, 6, 2, 4);
    assert_eq!(report(&crowd.answers).workers[0].verdict(), Verdict::Block);
    let gold: Vec<_> =
        crowd.truth.iter().enumerate().map(|(task, class)| class.filter(|_| task < 40)).collect();
    let found = outcomes(&report_with(&crowd.answers, Some(&gold)));
    assert_ne!(found[0].0, Verdict::Block);
    assert_eq!(found[1..], [(Verdict::Block, "fails gold"); 5]);
}

#[test]
fn one_class_or_no_overlap_convicts_nobody_and_has_no_score() {
    let one_class = [("1", "a", "x"), ("1", "b", "x"), ("2", "a", "x"), ("2", "b", "x")];
    let no_overlap = [("1", "a", "x"), ("2", "b", "y"), ("3", "c", "x"), ("4", "c", "")];
    for answers in [one_class, no_overlap].map(|rows| Answers::from_rows(&rows)) {
        let report = report(&answers);
        assert_eq!(report.count(Verdict::NotEnoughEvidence), answers.workers().len());
        assert_eq!(report.workers[0].spammer_score, None);
        assert_eq!(report.cells(0, &answers).len(), WorkerReport::COLUMNS.len());
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let answers = crowd(&[honest(40), vec![Colluding; 8]].concat(), 2000, 7, 3, 6).answers;
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| report(&answers))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn doubt_runs_from_unanswered_through_tied_and_lone_to_gold() {
    let votes = [
        ("gold", "xy"),
        ("lone", "x"),
        ("none", "."),
        ("split", "xxy"),
        ("sure", "yyy"),
        ("tied", "xy"),
    ];
    let rows = votes.iter().flat_map(|&(task, votes)| {
        (0..votes.len()).map(move |at| (task, &"abc"[at..=at], votes[at..=at].trim_matches('.')))
    });
    let answers = Answers::from_rows(&rows.collect::<Vec<_>>());
    let gold = [Some(0), None, None, None, None, None];
    let posteriors = crate::aggregate::vote(&answers);
    let evidence = Labelled { answers: &answers, posteriors: &posteriors, gold: Some(&gold) };
    let reasons: Vec<_> = Doubts::new(&evidence)
        .ranked
        .iter()
        .map(|&task| Doubts::reason(&evidence, task as usize))
        .collect();
    let expected = [
        "nobody answered it",
        r#"a tie between "x" and "y""#,
        "1 of 3 answers disagree",
        "it has only one answer",
        "all 3 answers agree",
        "a gold task, whose label is known",
    ];
    assert_eq!(reasons, expected);
    assert_eq!(votes_in_words(&answers, 3), "x: 2, y: 1");
}
