use std::sync::Arc;

use proptest::prelude::*;

use super::*;
use crate::progress::Progress;
use crate::scenario::{Scenario, Value, fields};
use crate::statistics::mean;

fn scenario(changes: &str) -> Scenario {
    let pairs = changes.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    Scenario::from_toml("").unwrap().with_all(pairs).unwrap()
}

fn metric(scenario: &Scenario, name: &str) -> f64 {
    scenario.run().unwrap().get(name).unwrap()
}

/// Mean accuracies over 100 seeds, from an independent implementation in NumPy: the vote, EM without
/// smoothing, and EM with it.
#[test]
fn accuracy_matches_the_reference_table() {
    const FULL: &str = "tasks.count=1000 workers.count=10 tasks.answers_per_task=all";
    const SPARSE: &str = "tasks.count=500 workers.count=300 assignment.method=random";
    const ROWS: [(&str, f64, &str, &[&str], [f64; 3]); 10] = [
        (FULL, 0.0, "random", &["all"], [0.980, 0.980, 0.980]),
        (FULL, 0.2, "random", &["1", "6"], [0.967, 0.966, 0.966]),
        (FULL, 0.2, "random", &["all"], [0.949, 0.965, 0.965]),
        (FULL, 0.4, "random", &["1", "6"], [0.942, 0.942, 0.942]),
        (FULL, 0.4, "random", &["all"], [0.887, 0.942, 0.942]),
        (FULL, 0.6, "random", &["all"], [0.785, 0.897, 0.898]),
        (FULL, 0.4, "colluding", &["1", "6"], [0.942, 0.942, 0.942]),
        (FULL, 0.4, "colluding", &["all"], [0.731, 0.503, 0.503]),
        (SPARSE, 0.0, "random", &["all"], [0.967, 0.942, 0.959]),
        (SPARSE, 0.4, "random", &["all"], [0.844, 0.845, 0.868]),
    ];
    for (crowd, ratio, strategy, ks, expected) in ROWS {
        for k in ks {
            let row = format!(
                "{crowd} spammers.ratio={ratio} spammers.strategy={strategy} privacy.k={k}"
            );
            let base = scenario(&format!(
                "{row} workers.error_spread=0 elm.enabled=false privacy.worker_method=kd"
            ));
            let (cache, progress) = (Cache::default(), Progress::default());
            let run = |seed: u64| {
                let seeded = base.with("seed", &seed.to_string()).unwrap();
                let [plain, smoothed] = ["0", "1"].map(|s| {
                    measure(&seeded.with("em.smoothing", s).unwrap(), &cache, &progress).unwrap()
                });
                [plain.get("vote_accuracy"), plain.get("accuracy"), smoothed.get("accuracy")]
                    .map(Option::unwrap)
            };
            let runs: Vec<_> = (1..=100).map(run).collect();
            let means = [0, 1, 2].map(|column| mean(runs.iter().map(|run| run[column])).unwrap());
            println!("{row}: {means:.4?}");
            assert!(
                means.iter().zip(expected).all(|(ours, theirs)| (ours - theirs).abs() <= 0.005),
                "{row}: {means:?}"
            );
        }
    }
}

#[test]
fn entropy_runs_from_nothing_to_the_whole_map() {
    let entropy = |k| {
        metric(
            &scenario(&format!("tasks.count=125 elm.enabled=false privacy.k={k}")),
            "entropy_bits",
        )
    };
    assert_eq!(entropy("1"), 0.0);
    assert!((6_f64.log2()..=11_f64.log2()).contains(&entropy("6")));
    for k in ["all", "125", "9999"] {
        assert!((entropy(k) - 125_f64.log2()).abs() < 1e-12);
    }
}

#[test]
fn a_spammers_answer_survives_the_check_about_k_times_in_tasks() {
    let crowd = scenario(
        "tasks.count=400 workers.count=50 tasks.answers_per_task=all spammers.ratio=1 elm.enabled=false privacy.k=40",
    );
    let survivors = 1.0 - metric(&crowd, "answers_dropped") / metric(&crowd, "answers");
    assert!((survivors - 0.1).abs() < 0.007, "{survivors}");
    assert_eq!(metric(&crowd.with("privacy.check", "false").unwrap(), "answers_dropped"), 0.0);
}

#[test]
fn a_change_reruns_only_the_stages_after_it() {
    let (cache, progress) = (Cache::default(), Progress::default());
    let prepare = |changes| Prepared::new(&scenario(changes), &cache, &progress).unwrap();
    let (first, smoothed, cloaked) =
        (prepare(""), prepare("em.smoothing=3"), prepare("privacy.k=2"));
    assert!(Arc::ptr_eq(&first.dataset, &smoothed.dataset));
    let answers =
        |prepared: &Prepared| prepared.simulation.as_ref().unwrap().geography.submissions.clone();
    assert!(Arc::ptr_eq(&answers(&first), &answers(&cloaked)));
    assert!(Arc::ptr_eq(first.detection.as_ref().unwrap(), cloaked.detection.as_ref().unwrap()));
}

#[test]
fn no_key_can_be_changed_without_the_cache_noticing() {
    let base =
        scenario("tasks.count=30 workers.count=15 elm.hidden=10 assignment.positions=cloaked");
    let (cache, progress) = (Cache::default(), Progress::default());
    for field in fields().filter(|field| base.uses_section(field.section)) {
        let value = Some(base.value_of(field).clone()).filter(|value| *value != Value::Unset);
        let Some(nudged) = field.spec.kind.nudge(&value.unwrap_or(field.example_value()), true)
        else {
            continue;
        };
        let changed = base.with_values([(field, nudged)]).unwrap();
        measure(&base, &cache, &progress).unwrap();
        assert_eq!(measure(&changed, &cache, &progress), changed.run(), "{}", field.key());
    }
}

#[test]
fn the_ladder_ends_where_the_run_does() {
    let progress = Progress::default();
    let run = Run::finished(&scenario(""), &Cache::default(), &progress).unwrap();
    let [vote, em, check, elm, _] =
        Ladder::climb(run.prepared(), &progress).unwrap().unwrap().rungs;
    assert_eq!(elm.accuracy, run.labelling().accuracy());
    assert_eq!(check.accuracy, Some(metric(&scenario("elm.enabled=false"), "accuracy")));
    let unscreened = scenario("elm.enabled=false privacy.check=false").run().unwrap();
    assert_eq!(
        (vote.accuracy, em.accuracy),
        (unscreened.get("vote_accuracy"), unscreened.get("accuracy"))
    );
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(96))]

    /// Each key is at an end of what a small crowd can be, or somewhere between.
    #[test]
    fn any_small_scenario_runs_and_its_objective_never_falls(
        changes in "tasks\\.count=(1|2|7|40) workers\\.count=(1|2|9) tasks\\.classes=(2|5) tasks\\.prior=(0|0\\.3|1) \
            tasks\\.answers_per_task=(1|3|all) workers\\.error_rate=(0|0\\.3|1) workers\\.reach_km=(0|5) \
            workers\\.gps_error_m=(0|9000) spammers\\.ratio=(0|0\\.4|1) \
            spammers\\.strategy=(random|constant|colluding|adversarial|wrong) \
            assignment\\.method=(nearest|random|optimal|self) privacy\\.k=(1|3|all) \
            privacy\\.worker_method=(compact|casper|laplace) elm\\.enabled=(true|false) elm\\.hidden=3 \
            em\\.smoothing=(0|1) seed=[1-9][0-9]{0,5}",
    ) {
        let outcome = Outcome::of(&scenario(&changes), &Cache::default(), &Progress::default()).unwrap();
        prop_assert!(!outcome.report().concat().contains("NaN"));
        prop_assert!((0.0..=1.0).contains(&outcome.metrics().get("accuracy").unwrap()));
        let objectives: Vec<_> = outcome.run().unwrap().labelling().trace().iter().filter_map(|at| at.objective).collect();
        prop_assert!(objectives.is_sorted_by(|before, after| *after >= before - 1e-7 * (1.0 + before.abs())), "{objectives:?}");
    }
}
