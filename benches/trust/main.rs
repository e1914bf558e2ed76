//! How far the labels can be trusted: in simulated crowds, under attack, on coin flips, and with a user's checks.
//!
//! It runs the program itself on the public sets in `CROWDVEIL_DATA`, and prints the tables of
//! docs/workers.md and docs/review.md. Arguments choose among `crowds`, `attacks`, `chance` and `checks`.

mod attacks;
mod checks;
mod crowds;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/suite/support.rs"]
mod support;

use std::collections::BTreeMap;
use std::{env, fs};

use support::{Folder, real_data};

const SETS: [&str; 10] =
    ["bird", "CF", "CF_amt", "dog", "MS", "product", "rte", "trec", "ZC_in", "ZC_us"];

/// A task, a worker and a label.
type Answer = [String; 3];

struct Set {
    answers: Vec<Answer>,
    truth: BTreeMap<String, String>,
}

impl Set {
    fn read(name: &str) -> Self {
        let text = |file| fs::read_to_string(real_data(&format!("answers/{name}/{file}"))).unwrap();
        let truth = rows(&text("truth.csv")).into_iter().map(|[task, label]| (task, label));
        Self { answers: rows(&text("labels.csv")), truth: truth.collect() }
    }

    /// A folder with `answers.csv` and the set's `truth.csv`.
    fn folder(&self, answers: &[Answer]) -> Folder {
        let folder = Folder::new();
        let truth = self.truth.iter().map(|(task, label)| format!("{task},{label}"));
        folder.write("truth.csv", table("task,label", truth));
        folder.write(
            "answers.csv",
            table("task,worker,label", answers.iter().map(|it| it.join(","))),
        );
        folder
    }

    /// In points.
    fn accuracy(&self, answers: &[Answer]) -> f64 {
        percentage(&self.folder(answers), "aggregate answers.csv --truth truth.csv", "accuracy")
    }
}

/// The first cells of each row under the header.
fn rows<const N: usize>(text: &str) -> Vec<[String; N]> {
    let records = csv::Reader::from_reader(text.as_bytes()).into_records().map(Result::unwrap);
    records.map(|record| std::array::from_fn(|at| record[at].to_owned())).collect()
}

fn table(header: &str, rows: impl Iterator<Item = String>) -> String {
    rows.fold(format!("{header}\n"), |text, row| text + &row + "\n")
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn percentage(folder: &Folder, line: &str, metric: &str) -> f64 {
    100.0 * folder.json(&words(line))[metric].as_f64().unwrap()
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<_> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len() as f64
}

fn print_header(first: &str) {
    println!("\n| {first} | {} | mean |\n|---|{}", SETS.join(" | "), "--:|".repeat(SETS.len() + 1));
}

fn print_row(name: &str, figures: &[f64]) {
    let cells: Vec<_> = figures.iter().map(|figure| format!("{figure:.1}")).collect();
    println!("| {name} | {} | {:.2} |", cells.join(" | "), mean(figures.iter().copied()));
}

fn main() {
    let chosen: Vec<_> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let wants = |part: &str| chosen.is_empty() || chosen.iter().any(|word| word == part);
    if wants("chance") {
        attacks::coin_flips();
    }
    if wants("crowds") {
        crowds::print();
    }
    if env::var_os("CROWDVEIL_DATA").is_none() {
        return eprintln!("CROWDVEIL_DATA is not set, so the public sets are left out.");
    }
    let sets = SETS.map(Set::read);
    if wants("attacks") {
        attacks::print(&sets);
    }
    if wants("checks") {
        checks::print(&sets);
    }
}
