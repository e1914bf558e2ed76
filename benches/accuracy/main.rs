//! The accuracy tables of docs/aggregation.md: every method on public and on simulated answers.
//!
//! `CROWDVEIL_DATA` names a folder with `answers/SET/labels.csv` and `truth.csv` for each public
//! set. Without it, only the simulated crowds are run. Arguments choose some of the methods.

mod crowds;

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result};
use crowdveil::unstable::aggregation::{Score, score};
use crowdveil::{Aggregator, Answers, Method, Settings};

struct Set {
    name: String,
    answers: Arc<Answers>,
    truth: Vec<[String; 2]>,
}

impl Set {
    fn new(name: &str, rows: &[[String; 3]], truth: Vec<[String; 2]>) -> Result<Self> {
        let rows: Vec<_> =
            rows.iter().map(|[task, worker, label]| (&**task, &**worker, &**label)).collect();
        Ok(Self { name: name.to_owned(), answers: Arc::new(Answers::try_from_rows(&rows)?), truth })
    }

    fn run(&self, method: Method) -> Result<(Score, f64)> {
        let started = Instant::now();
        let mut aggregator = Aggregator::new(self.answers.clone(), &Settings::of(method))?;
        while aggregator.step() {}
        let seconds = started.elapsed().as_secs_f64();
        let truth: Vec<_> = self.truth.iter().map(|[task, label]| (&**task, &**label)).collect();
        Ok((score(&aggregator, &truth).context("the truth does not match the answers")?, seconds))
    }
}

fn main() -> Result<()> {
    let names = env::args().skip(1).filter(|argument| !argument.starts_with('-'));
    let mut methods = names.map(|name| name.parse()).collect::<Result<Vec<Method>, _>>()?;
    if methods.is_empty() {
        methods = Method::ALL.iter().copied().filter(|&method| method != Method::Or).collect();
    }
    match env::var_os("CROWDVEIL_DATA") {
        Some(folder) => print_table(&public_sets(&Path::new(&folder).join("answers"))?, &methods)?,
        None => eprintln!("CROWDVEIL_DATA is not set, so the public sets are left out."),
    }
    print_table(&crowds::simulate_all()?, &methods)
}

fn public_sets(folder: &Path) -> Result<Vec<Set>> {
    let mut sets = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| folder.display().to_string())? {
        let entry = entry?;
        let (labels, truth) = (entry.path().join("labels.csv"), entry.path().join("truth.csv"));
        if truth.exists() {
            let labels: Vec<_> =
                csv::Reader::from_path(labels)?.deserialize().collect::<Result<_, _>>()?;
            let truth = csv::Reader::from_path(truth)?.deserialize().collect::<Result<_, _>>()?;
            sets.push(Set::new(&entry.file_name().to_string_lossy(), &labels, truth)?);
        }
    }
    sets.sort_by_key(|set| set.name.to_lowercase());
    Ok(sets)
}

/// A score, and the seconds that it took.
type Timed = (Score, f64);

fn print_table(sets: &[Set], methods: &[Method]) -> Result<()> {
    let column = |&method| sets.iter().map(|set| set.run(method)).collect();
    let columns: Vec<Vec<_>> = methods.iter().map(column).collect::<Result<_>>()?;
    let row = |name: &str, cell: &dyn Fn(&[Timed]) -> String| {
        let cells: Vec<_> = columns.iter().map(|runs| cell(runs)).collect();
        println!("| {name} | {} |", cells.join(" | "));
    };
    let mean = |runs: &[Timed], figure: fn(Score) -> f64| {
        100.0 * runs.iter().map(|run| figure(run.0)).sum::<f64>() / runs.len() as f64
    };
    let names: Vec<_> = methods.iter().map(|method| method.name()).collect();
    println!("\n| set | {} |\n|---|{}", names.join(" | "), "--:|".repeat(names.len()));
    for (index, set) in sets.iter().enumerate() {
        row(&set.name, &|runs| format!("{:.1}", 100.0 * runs[index].0.accuracy));
    }
    row("**mean**", &|runs| format!("**{:.2}**", mean(runs, |score| score.accuracy)));
    row("calibration error", &|runs| format!("{:.1}", mean(runs, |score| score.calibration_error)));
    row("slowest, seconds", &|runs| {
        format!("{:.2}", runs.iter().map(|run| run.1).fold(0.0, f64::max))
    });
    Ok(())
}
