use super::report::Verdict;
use super::*;

const HEADS: &str = include_str!("../../../scenarios/head-detection.toml");
const RECORDING: &str = include_str!("../../../scenarios/recording.toml");

fn scenario(text: &str, changes: &[(&str, &str)]) -> Scenario {
    let changes = changes.iter().map(|(key, value)| (format!("clipping.{key}"), value));
    Scenario::from_toml(text).unwrap().with_all(changes).unwrap()
}

fn outcome(text: &str, changes: &[(&str, &str)]) -> ProtocolStudy {
    ProtocolStudy::new(&scenario(text, changes), None, &Progress::default()).unwrap()
}

const FEW: (&str, &str) = ("scenes", "60");

#[test]
fn in_head_detection_the_loss_flattens_while_the_gain_keeps_rising() {
    let outcome = outcome(HEADS, &[]);
    let (loss, gain): (Vec<_>, Vec<_>) =
        outcome.windows.iter().map(|w| (w.1.loss, w.1.gain)).unzip();
    assert_eq!(Vec::from_iter(outcome.windows.iter().map(|w| w.0)), [50, 100, 150, 200, 250, 300]);
    assert!(loss[1] < loss[0] / 2.0, "{loss:?}");
    assert!(loss[1] - loss[5] < (loss[0] - loss[1]) / 2.0, "{loss:?}");
    assert!(gain.windows(2).all(|pair| pair[1] > pair[0] + 0.2), "{gain:?}");
    assert_eq!(outcome.chosen().unwrap().0, 100);
    assert!(outcome.verdict().works);
    assert!(outcome.collusion_sentence().contains("0.000535 for a block (4 clips) and 0.191"));
}

#[test]
fn clipping_works_on_recordings_too() {
    let outcome = outcome(RECORDING, &[FEW]);
    assert!(outcome.verdict().works);
    assert_eq!(outcome.collusion().map(|collusion| collusion.clips), [2, 59]);
}

#[test]
fn the_verdict_says_why_clipping_fails() {
    for (changes, reason) in [
        (&[FEW, ("secret_locality", "0.8")][..], "the secret is local"),
        (&[FEW, ("task_context", "500"), ("largest_window", "500")], "the task is not local"),
        (&[FEW, ("tolerance", "0")], "no window keeps the loss"),
    ] {
        let Verdict { works, sentence } = outcome(HEADS, changes).verdict();
        assert!(!works && sentence.contains(reason), "{sentence}");
    }
}

#[test]
fn one_careless_worker_hurts_or_far_more_than_dawid_skene() {
    let [careful, careless] =
        ["0", "0.2"].map(|share| outcome(HEADS, &[("scenes", "150"), ("careless_share", share)]));
    let fall = |name| careful.metrics().get(name).unwrap() - careless.metrics().get(name).unwrap();
    assert!(fall("or_precision") > 0.4 && fall("dawid_skene_precision") < 0.1);
    let unmasked = careless.own.abilities.last().unwrap().unwrap();
    assert!((unmasked.specificity - 0.7).abs() < 0.02);
}

#[test]
fn a_careless_worker_can_be_confined_to_one_window() {
    let confined = outcome(HEADS, &[FEW, ("careless_share", "0.2"), ("careless_window", "200")]);
    let usual = outcome(HEADS, &[FEW]);
    let changed = confined.windows.iter().zip(&usual.windows).filter(|(a, b)| a != b);
    assert_eq!(Vec::from_iter(changed.map(|(a, _)| a.0)), [200]);
}

#[test]
fn the_baseline_loses_nothing_and_leaks_the_most() {
    let ProtocolStudy { own, windows, .. } = outcome(HEADS, &[FEW, ("protocol", "baseline")]);
    assert_eq!((own.exact.loss, own.loss.estimate.floor), (0.0, None));
    assert!(own.loss.estimate.bits > 0.0, "the second run is sampled afresh");
    assert!(windows.iter().all(|(_, exact)| exact.gain < own.exact.gain));
}

#[test]
fn reused_trials_are_those_that_a_fresh_study_would_run() {
    let (progress, small) = (Progress::default(), [("scenes", "12"), ("questions", "12")]);
    let earlier = simulate(&scenario(HEADS, &small), true, &progress).unwrap();
    for (change, is_reused) in [(("window", "150"), true), (("careless_share", "0.5"), false)] {
        let changed = scenario(HEADS, &[small[0], small[1], change]);
        let later = ProtocolStudy::new(&changed, Some(&earlier), &progress).unwrap();
        let later = ClippingStudy::around(later, &changed, Some(&earlier), &progress).unwrap();
        assert_eq!(Arc::ptr_eq(&later.trials[0], &earlier.trials[0]), is_reused);
        assert_eq!(later.trials, simulate(&changed, true, &progress).unwrap().trials);
        assert_eq!(later.metrics(), simulate(&changed, false, &progress).unwrap().metrics());
    }
}

#[test]
fn the_smallest_and_oddest_studies_still_report() {
    for changes in [
        &[("size", "1"), ("questions", "1"), ("attackers", "1"), ("workers", "1")][..],
        &[("dimensions", "3"), ("size", "130"), ("protocol", "growing"), ("sureness", "1")],
        &[("protocol", "noise"), ("noise", "1"), ("careless_share", "1"), ("pool", "10")],
        &[("protocol", "blur"), ("blur", "9999"), ("window", "5000"), ("secret_locality", "1")],
    ] {
        let changes = [&[("scenes", "1"), ("questions", "5")], changes].concat();
        let study = simulate(&scenario(HEADS, &changes), true, &Progress::default()).unwrap();
        let report = study.report().join("\n");
        assert!(!report.contains("NaN") && !report.contains("inf "), "{report}");
        assert!(study.tradeoffs().all(|exact| (exact.loss + exact.gain).is_finite()));
    }
}

#[test]
fn the_tour_visits_each_window_over_the_block_and_retraces_its_steps() {
    let outcome = outcome(HEADS, &[("scenes", "30")]);
    let (mut tour, mut visited) = (Tour::default(), Vec::new());
    loop {
        let sight = tour.sight(&outcome);
        let (own, lattice) = (&sight.mosaic[sight.own_tile], outcome.settings().lattice());
        assert!(lattice.blocks_in(&own.view).contains(&sight.block) && sight.evidence > 0.0);
        let scenes: std::collections::BTreeSet<_> =
            sight.mosaic.iter().map(|tile| tile.scene).collect();
        assert_eq!((scenes.len(), sight.mosaic.len()), (25, 25));
        visited.push((own.scene, own.view.clone()));
        if !tour.step(&outcome, true) {
            break;
        }
    }
    assert!(visited.len() > 80 && visited.windows(2).all(|pair| pair[0] != pair[1]));
    for (scene, view) in visited.into_iter().rev() {
        let sight = tour.sight(&outcome);
        assert_eq!((sight.own().scene, &sight.own().view), (scene, &view));
        tour.step(&outcome, false);
    }
}
