use std::sync::Arc;

use proptest::prelude::*;

use super::*;
use crate::progress::Progress;
use crate::scenario::{Scenario, Value, fields};
use crate::statistics::mean;
use crate::study::crowd::{Ablation, Cache, Prepared, Run};
use crate::study::{self, Findings, Wants};

fn scenario(changes: &str) -> Scenario {
    let pairs = changes.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    Scenario::from_toml("").unwrap().with_all(pairs).unwrap()
}

fn metric(scenario: &Scenario, name: &str) -> f64 {
    scenario.run().unwrap().get(name).unwrap()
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
        "tasks.count=400 workers.count=50 tasks.answers_per_task=all spammers.ratio=1 elm.enabled=false privacy.k=40 privacy.check=answer em.method=vote",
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
    assert!(Arc::ptr_eq(&first.screening, &smoothed.screening));
    let answers = |prepared: &Prepared| prepared.campaign().answers.clone();
    assert!(Arc::ptr_eq(&answers(&first), &answers(&cloaked)));
    let stricter = prepare("elm.threshold=0.9").detection.unwrap();
    assert!(
        stricter.flagged_above(stricter.threshold)
            < first.detection.as_ref().unwrap().flagged_above(0.5)
    );
    assert!(Arc::ptr_eq(first.detection.as_ref().unwrap(), cloaked.detection.as_ref().unwrap()));
}

#[test]
fn no_key_can_be_changed_without_the_cache_noticing() {
    let base =
        scenario("tasks.count=30 workers.count=15 elm.hidden=10 assignment.positions=cloaked");
    let (cache, progress) = (Cache::default(), Progress::default());
    for field in fields().filter(|field| base.uses(field)) {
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
    let run = Run::finished(&scenario("elm.drop=true"), &Cache::default(), &progress).unwrap();
    let [vote, em, check, elm, _] = Ablation::of(run.prepared(), &progress).unwrap().unwrap().steps;
    assert_eq!(elm.accuracy, run.labelling().accuracy());
    assert_eq!(check.accuracy, Some(metric(&scenario("elm.enabled=false"), "accuracy")));
    let unscreened = scenario("elm.enabled=false privacy.check=false").run().unwrap();
    assert_eq!(
        (vote.accuracy, em.accuracy),
        (unscreened.get("vote_accuracy"), unscreened.get("accuracy"))
    );
}

/// A whole run, so that a leak through the assignment would show too.
fn detect(changes: &str, seed: u64) -> crate::Metrics {
    let text = format!("seed = {seed}\nem.method = 'vote'\n{changes}");
    let (scenario, progress) = (Scenario::from_toml(&text).unwrap(), Progress::default());
    Run::finished(&scenario, &Cache::default(), &progress).unwrap().metrics()
}

fn mean_over_ten_seeds(metric: &str, disguise: f64) -> f64 {
    let changes =
        format!("workers.count = 500\nspammers = {{ ratio = 0.3, disguise = {disguise} }}");
    mean((1..=10).map(|seed| detect(&changes, seed).get(metric).unwrap())).unwrap()
}

#[test]
fn undisguised_spammers_are_found_with_a_few_mistakes() {
    let f1 = mean_over_ten_seeds("elm_f1", 0.0);
    assert!((0.9..1.0).contains(&f1), "{f1}");
}

#[test]
fn nothing_gives_a_fully_disguised_spammer_away() {
    let auc = mean_over_ten_seeds("elm_auc", 1.0);
    assert!((auc - 0.5).abs() < 0.03, "{auc}");
}

#[test]
fn a_crowd_without_spammers_is_still_scored_but_has_no_auc() {
    let metrics = detect("spammers = { ratio = 0, disguise = 0 }", 1);
    assert_eq!(metrics.get("elm_auc"), None);
    assert!(metrics.get("elm_tn").unwrap() > 50.0);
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
            em\\.method=dawid-skene em\\.smoothing=(0|1) seed=[1-9][0-9]{0,5}",
    ) {
        let outcome = study::run(&scenario(&changes), Wants::EVERYTHING, &Cache::default(), &Progress::default()).unwrap();
        prop_assert!(!outcome.report().concat().contains("NaN"));
        prop_assert!((0.0..=1.0).contains(&outcome.metrics().get("accuracy").unwrap()));
        let Findings::Labels(labels, _) = &outcome.findings else { panic!("a crowd has labels") };
        let objectives: Vec<_> = labels.runs[0].labelling().trace().iter().filter_map(|at| at.objective).collect();
        prop_assert!(objectives.is_sorted_by(|before, after| *after >= before - 1e-7 * (1.0 + before.abs())), "{objectives:?}");
    }
}
