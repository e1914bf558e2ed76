//! Sweeps against an independent implementation and closed forms, and recommendations against
//! seeds that they never saw.

use super::{having, number, rows, shipped};
use crate::support::{Folder, assert_mentions};

/// Settings, and the accuracy of the vote, of plain EM and of smoothed EM: means over 100 seeds
/// from an independent NumPy implementation.
const REFERENCE: [(&str, [f64; 3]); 13] = [
    ("spammers.ratio=0", [0.980, 0.980, 0.980]),
    ("spammers.ratio=0.2 privacy.k=1", [0.967, 0.966, 0.966]),
    ("spammers.ratio=0.2 privacy.k=6", [0.967, 0.966, 0.966]),
    ("spammers.ratio=0.2 privacy.k=all", [0.949, 0.965, 0.965]),
    ("spammers.ratio=0.4 privacy.k=1", [0.942, 0.942, 0.942]),
    ("spammers.ratio=0.4 privacy.k=6", [0.942, 0.942, 0.942]),
    ("spammers.ratio=0.4 privacy.k=all", [0.887, 0.942, 0.942]),
    ("spammers.ratio=0.6 privacy.k=all", [0.785, 0.897, 0.898]),
    ("spammers.ratio=0.4 spammers.strategy=colluding privacy.k=1", [0.942, 0.942, 0.942]),
    ("spammers.ratio=0.4 spammers.strategy=colluding privacy.k=6", [0.942, 0.942, 0.942]),
    ("spammers.ratio=0.4 spammers.strategy=colluding privacy.k=all", [0.731, 0.503, 0.503]),
    ("SPARSE spammers.ratio=0", [0.967, 0.942, 0.959]),
    ("SPARSE spammers.ratio=0.4 privacy.k=all", [0.844, 0.845, 0.868]),
];
const SPARSE: &str = "tasks.count=500 workers.count=300 tasks.answers_per_task=7 \
    assignment.method=random privacy.worker_method=kd";

#[test]
fn sweeps_reproduce_the_reference_table() {
    let folder = Folder::new();
    for (settings, expected) in REFERENCE {
        let settings = settings.replace("SPARSE", SPARSE);
        let mut args = vec!["sweep".to_owned(), shipped("paper")];
        args.extend(["--vary=em.smoothing=0,1", "--repeats=100", "--summary"].map(str::to_owned));
        args.extend(settings.split(' ').map(|setting| format!("--set={setting}")));
        let summary =
            rows(&folder.run(&args.iter().map(String::as_str).collect::<Vec<_>>()).stdout);
        let cells = [("0", "vote_accuracy"), ("0", "accuracy"), ("1", "accuracy")];
        for ((smoothing, metric), expected) in cells.into_iter().zip(expected) {
            let wanted = [("em.smoothing", smoothing), ("metric", metric), ("method", "crowdveil")];
            let mean = number(having(&summary, &wanted)[0], "mean");
            assert!((mean - expected).abs() <= 0.005, "{settings} {wanted:?}: {mean}");
        }
    }
}

/// How many of the vote's intervals miss `formula`, and the widest miss in half-widths.
fn misses(summary: &str, formula: &str) -> (usize, f64) {
    let summary = rows(summary);
    let simulated = having(&summary, &[("method", "crowdveil"), ("metric", "vote_accuracy")]);
    let predicted = having(&summary, &[("method", formula)]);
    assert!(simulated.len() >= 5 && simulated.len() == predicted.len());
    let distances = simulated.iter().zip(predicted).map(|(run, exact)| {
        (number(run, "mean") - number(exact, "mean")).abs()
            / (number(run, "high") - number(run, "mean"))
    });
    (distances.clone().filter(|&distance| distance > 1.0).count(), distances.fold(0.0, f64::max))
}

#[test]
fn the_simulated_vote_matches_equations_14_and_15() {
    let (folder, paper) = (Folder::new(), shipped("paper"));
    let honest = ["--vary=workers.count=3:12:1", "--set=spammers.ratio=0", "--repeats=30"];
    for (flags, formula) in [(&honest[..], "eq14"), (&["--experiment=wrong-answers"], "eq15")] {
        let args = [&["sweep", &paper, "--summary", "--set=em.method=vote"], flags].concat();
        // A 95% interval misses one time in twenty, and then narrowly.
        let (count, widest) = misses(&folder.run(&args).stdout, formula);
        assert!(count <= 1 && widest < 1.5, "{formula}: {count} misses, up to {widest}");
    }
}

#[test]
fn the_recommended_k_is_a_real_trade_off_and_holds_on_fresh_seeds() {
    let (folder, scenario) = (Folder::new(), shipped("trade-off"));
    // Tasks are assigned on exact positions, so quicker cloaks for the workers change no answer.
    let quick = "--set=privacy.worker_method=kd";
    let mimics = "--set=spammers.strategy=mimic";
    let found = folder.json(&["recommend", &scenario, "--max-loss=0.02", quick, mimics, "--out=o"]);
    let k = found["recommended"].as_u64().unwrap();
    assert!(1 < k && k < 300 && found["accuracy_depends_on_k"] == true, "{found}");
    let vary = format!("--vary=privacy.k=1,{k}");
    let fresh = folder.run(&[
        "sweep",
        &scenario,
        &vary,
        quick,
        mimics,
        "--seed=2024",
        "--repeats=100",
        "--summary",
    ]);
    let summary = rows(&fresh.stdout);
    let mean = |metric, at: usize| number(having(&summary, &[("metric", metric)])[at], "mean");
    assert!(mean("accuracy", 0) - mean("accuracy", 1) <= 0.02 && mean("theta", 1) <= 0.2);
    let curve = rows(&folder.read("o/curve.csv"));
    assert_eq!(having(&curve, &[("privacy.k", &k.to_string())])[0]["meets"], "true");
    assert_eq!(having(&curve, &[("privacy.k", "all")])[0]["meets"], "false");
}

#[test]
fn a_recommendation_says_what_it_concerns_and_assumes() {
    let folder = super::small();
    let report = |flags: &[&str]| {
        folder
            .run(&[&["recommend", "s.toml", "--repeats=5"], flags].concat())
            .stdout
            .replace('\n', " ")
    };
    assert_mentions(
        &report(&["--set=spammers.ratio=0"]),
        &["Use privacy.k = all", "does not depend", "no spammers"],
    );
    assert_mentions(
        &report(&["--key=privacy.worker_k"]),
        &["Use privacy.worker_k = 20", "exact positions"],
    );
    let colluders = ["--set=spammers.strategy=colluding", "--set=spammers.ratio=0.5", "--theta=0"];
    assert_mentions(
        &report(&colluders),
        &["No privacy.k meets both", "50.0% of workers", "colluding"],
    );
}

#[test]
fn the_fewest_answers_agree_with_equation_14() {
    // At an error rate of 0.2, the vote of 3 or 4 is right 89.6% of the time, and of 5, 94.2%.
    let set = ["--set=spammers.ratio=0", "--set=assignment.method=random", "--set=em.method=vote"];
    let args = ["recommend", &shipped("paper"), "--target-accuracy=0.92", "--repeats=10"];
    let report = Folder::new().run(&[&args[..], &set].concat()).stdout;
    assert!(report.starts_with("Use tasks.answers_per_task = 5."), "{report}");
    let chosen = report.lines().find(|line| line.starts_with('>')).unwrap();
    assert!(chosen.ends_with(" 5.0"), "five answers are collected for each task: {chosen}");
}
