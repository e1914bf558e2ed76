//! The verdict on simulated crowds, against the same method with the true spammers removed.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::{Folder, mean, words};

const SEEDS: u64 = 30;
const CROWDS: [&str; 10] = [
    "city",
    "harbour",
    "sparse",
    "colluders",
    "trade-off",
    "empty.toml",
    "colluders --set privacy.check=cloak --set privacy.k=all --set spammers.disguise=0.6",
    "trade-off --set privacy.check=cloak --set privacy.k=150",
    "trade-off --set privacy.check=cloak --set privacy.k=6 --set spammers.on_site=0.9",
    "empty.toml --set spammers.on_site=1",
];
const PAPER: &str = "--set privacy.check=answer --set elm.drop=true";
const NO_SPAMMERS: &str = "--set spammers.ratio=0";
const NO_WITNESS: &str = "--set privacy.check=off --set elm.enabled=false";
const COLUMNS: [&str; 10] = [
    "accuracy",
    "spammers removed",
    "honest answers lost",
    "F1",
    "the paper's gates",
    "lost at the gates",
    "gain from the check",
    "gain from the ELM",
    "cost with no spammers",
    "calibration error",
];

fn table(folder: &Folder, name: &str) -> Vec<BTreeMap<String, String>> {
    let reader = csv::Reader::from_path(folder.path(&format!("out/{name}")));
    reader.map_or(Vec::new(), |mut reader| reader.deserialize().map(Result::unwrap).collect())
}

/// One seed's figures for all but the last column, and each worker's `p_spammer` beside the truth.
fn measure(crowd: &str, seed: u64) -> ([f64; 9], Vec<[f64; 2]>) {
    let folder = Folder::new();
    folder.write("empty.toml", "");
    let run = |more: &str| {
        let metrics = folder.json(&words(&format!("run {crowd} --seed {seed} {more}")));
        ["accuracy", "honest_dropped", "spammer_f1"].map(|it| metrics[it].as_f64().unwrap_or(0.0))
    };
    let ([accuracy, lost, f1], [gated, lost_at_gates, _]) = (run("--out out"), run(PAPER));
    let figures = [
        accuracy,
        table(&folder, "screening.csv").last().unwrap()["accuracy"].parse().unwrap(),
        lost,
        f1,
        gated,
        lost_at_gates,
        accuracy - run("--set privacy.check=off")[0],
        accuracy - run("--set elm.enabled=false")[0],
        run(&format!("{NO_SPAMMERS} {NO_WITNESS}"))[0] - run(NO_SPAMMERS)[0],
    ];
    // The true spammers are written beside the ELM's tables, so a crowd with no ELM has none.
    let workers = table(&folder, "workers.csv").into_iter().zip(table(&folder, "spammers.csv"));
    let pairs = workers
        .map(|(own, truth)| [&own["p_spammer"], &truth["spammer"]].map(|it| it.parse().unwrap()));
    (figures, pairs.collect())
}

/// The mean gap between the probability and the share of spammers, over ten equal bins.
fn calibration_error(pairs: &[[f64; 2]]) -> Option<f64> {
    let mut gaps = [0.0; 10];
    pairs.iter().for_each(|[chance, is]| gaps[((10.0 * chance) as usize).min(9)] += chance - is);
    (!pairs.is_empty()).then(|| gaps.iter().map(|gap| gap.abs()).sum::<f64>() / pairs.len() as f64)
}

pub fn print() {
    println!("\n| crowd | {} |\n|---|{}", COLUMNS.join(" | "), "--:|".repeat(COLUMNS.len()));
    for crowd in CROWDS {
        let (runs, pairs): (Vec<_>, Vec<_>) =
            (1..=SEEDS).into_par_iter().map(|seed| measure(crowd, seed)).unzip();
        let means = (0..9).map(|at| Some(mean(runs.iter().map(|run| run[at]))));
        let cells = means.chain([calibration_error(&pairs.concat())]);
        let cells =
            cells.map(|it| it.map_or(String::new(), |share| format!("{:.2}", 100.0 * share)));
        println!("| `{}` | {} |", crowd.replace("--set ", ""), Vec::from_iter(cells).join(" | "));
    }
}
