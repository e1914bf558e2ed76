//! Worker reports and relabelling, on the public data sets. Each test prints its figures.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::support::{Folder, real_data};

type Row = BTreeMap<String, String>;

fn rows(path: impl AsRef<Path>) -> Vec<Row> {
    csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect()
}

fn grouped<'a>(rows: &'a [Row], column: &str) -> BTreeMap<&'a str, Vec<&'a Row>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for row in rows {
        groups.entry(row[column].as_str()).or_default().push(row);
    }
    groups
}

/// The chance that an added worker is more `suspect` than a real one, by counting every pair.
fn auc<'a>(report: impl Iterator<Item = &'a Row>, suspect: impl Fn(&Row) -> f64) -> f64 {
    let (added, real): (Vec<_>, Vec<_>) = report
        .map(|row| (row["worker"].starts_with("added"), suspect(row)))
        .partition(|worker| worker.0);
    let pairs = added
        .iter()
        .flat_map(|a| real.iter().map(|r| f64::from(a.1.total_cmp(&r.1) as i8 + 1) / 2.0));
    pairs.sum::<f64>() / (added.len() * real.len()) as f64
}

/// The answers with a fifth more workers, each as busy as a real one picked at random.
fn with_spammers(answers: &[Row], strategy: &str, seed: u64) -> String {
    let mut random = Pcg64::seed_from_u64(seed);
    let loads: Vec<_> = grouped(answers, "worker").values().map(Vec::len).collect();
    let classes: Vec<_> = grouped(answers, "label").into_keys().collect();
    let tasks: Vec<_> = grouped(answers, "task")
        .into_keys()
        .map(|task| (task, *classes.choose(&mut random).unwrap()))
        .collect();
    let mut text = "task,worker,label\n".to_owned();
    for row in answers {
        writeln!(text, "{},{},{}", row["task"], row["worker"], row["label"]).unwrap();
    }
    for spammer in 0..(loads.len() as f64 * 0.2).round() as usize {
        let (load, own_class) =
            (*loads.choose(&mut random).unwrap(), *classes.choose(&mut random).unwrap());
        for &(task, shared_class) in tasks.sample(&mut random, load) {
            let label = match strategy {
                "constant" => own_class,
                "colluding" => shared_class,
                _ => classes[random.random_range(0..classes.len())],
            };
            writeln!(text, "{task},added{spammer},{label}").unwrap();
        }
    }
    text
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

#[test]
#[ignore = "needs CROWDVEIL_DATA"]
fn spammers_added_to_real_crowds_are_found_without_truth() {
    let folder = Folder::new();
    for set in ["rte", "dog"] {
        let answers = rows(real_data(&format!("answers/{set}/labels.csv")));
        for strategy in ["random", "constant", "colluding"] {
            let (mut by_score, mut by_collusion) = (Vec::new(), Vec::new());
            for seed in 0..20 {
                folder.write("answers.csv", with_spammers(&answers, strategy, seed));
                folder.run(&["aggregate", "answers.csv", "--out", "out"]);
                let report = rows(folder.path("out/workers.csv"));
                let number = |row: &Row, column: &str| row[column].parse::<f64>().unwrap();
                by_score.push(auc(report.iter(), |row| -number(row, "spammer_score")));
                let busy = report.iter().filter(|row| number(row, "answers") >= 20.0);
                by_collusion.push(auc(busy, |row| number(row, "collusion")));
            }
            let (by_score, by_collusion) = (median(by_score), median(by_collusion));
            println!(
                "{set}, {strategy}: median AUC {by_score:.3} by spammer score, {by_collusion:.3} by collusion"
            );
            assert!(by_score >= 0.9);
            assert!(strategy != "colluding" || by_collusion >= 0.9);
        }
    }
}

#[test]
#[ignore = "needs CROWDVEIL_DATA"]
fn nobody_who_always_matches_the_vote_is_blocked_on_mapswipe() {
    let (folder, path) = (Folder::new(), real_data("answers/mapswipe/labels.csv"));
    let (answers, mut outvoted) = (rows(&path), BTreeSet::new());
    for task in grouped(&answers, "task").values() {
        let votes = |row: &&Row| task.iter().filter(|other| other["label"] == row["label"]).count();
        let most = task.iter().map(votes).max();
        outvoted
            .extend(task.iter().filter(|row| Some(votes(row)) < most).map(|row| &row["worker"]));
    }
    for method in ["auto", "dawid-skene"] {
        folder.run(&["aggregate", &path, "--method", method, "--out", "out"]);
        let report = rows(folder.path("out/workers.csv"));
        let faithful: Vec<_> =
            report.iter().filter(|row| !outvoted.contains(&row["worker"])).collect();
        assert!(faithful.len() >= 36 && faithful.iter().all(|row| row["verdict"] != "block"));
    }
}

#[test]
#[ignore = "needs CROWDVEIL_DATA"]
fn the_most_doubtful_tenth_holds_twice_its_share_of_wrong_labels() {
    let folder = Folder::new();
    let sets = ["CF", "CF_amt", "MS", "bird", "dog", "rte", "product", "trec", "ZC_in", "ZC_us"];
    let lifts = sets.map(|set| {
        let [answers, truth] =
            ["labels", "truth"].map(|name| real_data(&format!("answers/{set}/{name}.csv")));
        let tenth = grouped(&rows(&answers), "task").len() / 10;
        folder.run(&["aggregate", &answers, "--relabel", &tenth.to_string(), "--out", "out"]);
        let [truth, labels, batch] =
            [truth.into(), folder.path("out/labels.csv"), folder.path("out/relabel.csv")].map(rows);
        let (labels, batch) = (grouped(&labels, "task"), grouped(&batch, "task"));
        let error_rate = |in_batch: bool| {
            let known =
                truth.iter().filter(|row| !in_batch || batch.contains_key(row["task"].as_str()));
            let wrong = known
                .clone()
                .filter(|row| labels[row["task"].as_str()][0]["label"] != row["label"]);
            wrong.count() as f64 / known.count() as f64
        };
        error_rate(true) / error_rate(false)
    });
    let mean = lifts.iter().sum::<f64>() / 10.0;
    println!("share of wrong labels, as a multiple of a fair one: {lifts:.1?}, mean {mean:.2}");
    assert!(mean >= 2.0);
}
