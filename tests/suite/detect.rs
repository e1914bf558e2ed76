//! `crowdveil detect`.

use std::fmt::Write;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::support::{Folder, Printed, assert_mentions, real_data};

const TRAIN: &[&str] = &["detect", "times.csv", "--labels", "known.csv", "--hidden", "30"];

/// Sixty workers, of whom every fourth is hasty. The first forty are labelled.
fn timed_crowd() -> Folder {
    let mut random = Pcg64::seed_from_u64(1);
    let (mut times, mut known) = ("worker,start,end\n".to_owned(), "worker,spammer\n".to_owned());
    for worker in 0..60 {
        for task in 0..12 {
            let start = 1_700_000_000 + 600 * task;
            let seconds = random.random_range(if worker % 4 == 0 { 2..12 } else { 20..90 });
            writeln!(times, "w{worker:02},{start},{}", start + seconds).unwrap();
        }
        if worker < 40 {
            writeln!(known, "w{worker:02},{}", u8::from(worker % 4 == 0)).unwrap();
        }
    }
    let folder = Folder::new();
    folder.write("times.csv", times).write("known.csv", known);
    folder
}

fn column(table: &str, at: usize) -> Vec<&str> {
    table.lines().skip(1).map(|line| line.split(',').nth(at).unwrap()).collect()
}

#[test]
fn labelled_workers_are_scored_out_of_fold_and_the_rest_by_the_saved_model() {
    let folder = timed_crowd();
    let trained = folder.run(&[TRAIN, &["--save-model", "elm.json"]].concat()).stdout;
    let reused = folder.run(&["detect", "times.csv", "--model", "elm.json"]).stdout;
    assert!(trained.starts_with("worker,score,spammer,"));
    assert_eq!(column(&trained, 2), ["1", "0", "0", "0"].repeat(15));
    assert_eq!(column(&trained, 1)[40..], column(&reused, 1)[40..]);
    assert_ne!(column(&trained, 1)[..40], column(&reused, 1)[..40]);

    let metrics = folder.json(TRAIN);
    assert_eq!([&metrics["elm_tp"], &metrics["elm_tn"], &metrics["workers"]], [10, 30, 60]);
    assert!(folder.json(&["detect", "times.csv", "--model", "elm.json"])["elm_auc"].is_null());
    assert_eq!(
        folder.json(&["detect", "times.csv", "--model", "elm.json", "--truth", "known.csv"])["elm_auc"],
        1.0
    );
}

#[test]
fn neither_row_order_nor_threads_change_a_byte() {
    let folder = timed_crowd();
    let on =
        |threads| Printed::by(folder.command(TRAIN).env("RAYON_NUM_THREADS", threads), 0).stdout;
    let (expected, times) = (on("1"), folder.read("times.csv"));
    let mut lines: Vec<_> = times.lines().collect();
    lines[1..].reverse();
    folder.write("times.csv", lines.join("\n"));
    assert_eq!(on("2"), expected);
}

#[test]
fn a_model_of_format_1_gives_the_scores_that_numpy_computes_from_it() {
    let folder = Folder::new();
    folder.write("elm.json", include_str!("../format-1/elm.json"));
    folder.write(
        "times.csv",
        "worker,start,end\na,0,3\na,9,14\na,20,29\nb,0,30\nb,40,90\nb,100,180\n",
    );
    let scored = folder.run(&["detect", "times.csv", "--model", "elm.json"]).stdout;
    let scores: Vec<f64> = column(&scored, 1).iter().map(|score| score.parse().unwrap()).collect();
    assert!((scores[0] - 0.85887).abs() < 1e-4 && (scores[1] - 0.38032).abs() < 1e-4, "{scores:?}");
}

#[test]
fn bad_labels_and_unsuitable_models_are_explained() {
    let folder = timed_crowd();
    folder.run(&[TRAIN, &["--save-model", "elm.json"]].concat());
    let other_features =
        folder.run(&["detect", "times.csv", "--model", "elm.json", "--features", "line"]).stderr;
    assert_mentions(&other_features, &["elm.features has no effect", "the saved model"]);
    folder.write("seconds.csv", "worker,seconds\na,3\n");
    assert_mentions(
        &folder.refusal(&["detect", "seconds.csv", "--model", "elm.json"]),
        &["has no times of day"],
    );
    assert_mentions(
        &folder.refusal(&["detect", "times.csv", "--model", "known.csv"]),
        &["known.csv:1", "ELM model"],
    );
    assert_mentions(
        &folder.refusal(&[TRAIN, &["--save-model", "known.csv"]].concat()),
        &["not overwritten"],
    );
    folder.write("known.csv", "worker,spammer\nw01,0\nw02,0\n");
    assert_mentions(
        &folder.refusal(TRAIN),
        &["known.csv", "one class only", "0 spammers and 2 honest workers"],
    );
}

#[test]
fn the_log_of_a_run_gives_the_run_s_own_tasks_and_times() {
    let folder = Folder::new();
    folder.run(&[
        "run",
        "city",
        "--set",
        "spammers.disguise=0",
        "--set",
        "elm.hidden=20",
        "--out",
        "day",
    ]);
    let detect = ["detect", "day/activity.csv", "--labels", "day/spammers.csv", "--hidden", "20"];
    let (printed, simulated) = (folder.run(&detect), folder.read("day/elm.csv"));
    for at in [0, 3, 4, 5] {
        assert_eq!(column(&printed.stdout, at), column(&simulated, at));
    }
    assert!(!printed.stderr.contains("warning"), "{}", printed.stderr);
    assert!(folder.json(&detect)["elm_auc"].as_f64().unwrap() > 0.9);
}

#[test]
fn bad_usage_exits_with_2() {
    let folder = Folder::new();
    for flags in [
        "",
        "--labels a --model b",
        "--model b --save-model c",
        "--labels a --threshold NaN",
        "--labels a --hidden 0",
    ] {
        let args: Vec<_> =
            ["detect", "times.csv"].into_iter().chain(flags.split_whitespace()).collect();
        Printed::by(&mut folder.command(&args), 2);
    }
}

#[test]
#[ignore = "needs CROWDVEIL_DATA"]
fn the_spammers_of_the_vu_sound_corpus_are_found() {
    let [activity, labels] =
        ["activity/vu_sound.csv", "activity/vu_sound_spammers.csv"].map(real_data);
    let auc = Folder::new().json(&["detect", &activity, "--labels", &labels])["elm_auc"]
        .as_f64()
        .unwrap();
    assert!(auc >= 0.88, "{auc}");
}

#[test]
#[ignore = "needs CROWDVEIL_DATA"]
fn shuffled_labels_cannot_be_learnt() {
    let (folder, activity) = (Folder::new(), real_data("activity/vu_sound.csv"));
    let known = std::fs::read_to_string(real_data("activity/vu_sound_spammers.csv")).unwrap();
    let (workers, mut labels) = (column(&known, 0), column(&known, 1));
    let shuffled_auc = |seed| {
        labels.shuffle(&mut Pcg64::seed_from_u64(seed));
        let rows: Vec<_> = workers
            .iter()
            .zip(&labels)
            .map(|(worker, label)| format!("{worker},{label}"))
            .collect();
        folder.write("shuffled.csv", format!("worker,spammer\n{}", rows.join("\n")));
        folder.json(&["detect", &activity, "--labels", "shuffled.csv"])["elm_auc"].as_f64().unwrap()
    };
    let mean = (0..100).map(shuffled_auc).sum::<f64>() / 100.0;
    println!("mean AUC over 100 shuffles: {mean:.3}");
    assert!((mean - 0.5).abs() < 0.05);
}
