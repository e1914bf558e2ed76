//! Another program's results beside ours. `aggregate` and `cloak` stand in for that program.

use super::{having, number, rows, small};
use crate::support::assert_mentions;

#[test]
fn the_files_of_a_run_give_its_metrics_back() {
    let folder = small();
    let run = folder.json(&["run", "s.toml", "--set", "tasks.answers_per_task=2", "--out", "o"]);
    folder
        .write("vote.csv", folder.run(&["aggregate", "o/answers.csv", "--method", "vote"]).stdout);
    assert!(rows(&folder.read("vote.csv")).iter().any(|row| row["tie"] == "true"));
    let scored =
        folder.json(&["score", "o", "--labels", "vote.csv", "--boxes", "o/worker_cloaks.csv"]);
    let pairs = [
        ("accuracy", "vote_accuracy"),
        ("mean_area_km2", "mean_area_km2"),
        ("min_group", "min_group"),
    ];
    for (theirs, ours) in pairs {
        assert!(
            (scored[theirs].as_f64().unwrap() - run[ours].as_f64().unwrap()).abs() < 1e-9,
            "{theirs}"
        );
    }
    let alone = folder.json(&["score", "--labels", "vote.csv", "--truth", "o/truth.csv"]);
    assert_eq!(alone["accuracy"], scored["accuracy"]);
}

#[test]
fn scores_join_the_summary_and_the_figure_of_a_sweep() {
    let folder = small();
    let sweep = ["sweep", "s.toml", "--vary=privacy.k=1,all", "--repeats=2", "--out=o"];
    let runs = folder.run(&sweep).stdout;
    assert_mentions(&folder.refusal(&["score", "o", "--labels", "mine.csv"]), &["--keep-data"]);
    assert_eq!(folder.run(&[&sweep[..], &["--keep-data"]].concat()).stdout, runs);
    for run in std::fs::read_dir(folder.path("o/data")).unwrap() {
        let file = |name| format!("{}/{name}", run.as_ref().unwrap().path().display());
        let labels = folder.run(&["aggregate", &file("answers.csv"), "--method", "vote"]).stdout;
        let boxes = folder.run(&["cloak", &file("worker_positions.csv"), "-k", "20"]).stdout;
        folder.write(&file("mine.csv"), labels).write(&file("one-box.csv"), boxes);
    }
    let scored = rows(&folder.run(&["score", "o", "--labels", "mine.csv"]).stdout);
    assert_eq!(scored.len(), 4);
    for (theirs, ours) in scored.iter().zip(rows(&runs)) {
        assert_eq!((&theirs["privacy.k"], &theirs["seed"]), (&ours["privacy.k"], &ours["seed"]));
        let gap = number(&ours, "vote_accuracy") - number(&ours, "accuracy");
        assert!((number(theirs, "accuracy_minus_ours") - gap).abs() < 1e-9);
    }
    folder.run(&["score", "o", "--boxes", "one-box.csv"]);
    let written = folder.read("o/summary.csv");
    let summary = rows(&written);
    assert_eq!(
        having(&summary, &[("method", "mine"), ("metric", "accuracy"), ("runs", "2")]).len(),
        2
    );
    assert_eq!(
        having(&summary, &[("method", "one-box"), ("metric", "groups"), ("mean", "1")]).len(),
        2
    );
    assert_mentions(&folder.read("o/figure.svg"), &[">mine<", ">one-box<"]);
    folder.run(&sweep);
    assert_eq!(folder.read("o/summary.csv"), written);

    folder.run(&["score", "o", "--boxes", "one-box.csv", "--name", "mine"]);
    for (both, labels) in rows(&folder.read("o/scores/mine.csv")).iter().zip(&scored) {
        assert_eq!(both["accuracy"], labels["accuracy"]);
        assert!(number(both, "mean_area_km2") > 0.0);
    }
}
