//! The time of one iteration of each method.
//!
//! Given a `task,worker,label` file, it prints only Dawid-Skene's seconds and its prior for the
//! first class, which `peers.py` compares with its own.

use std::env;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use crowdveil::{Aggregator, Answers, Method, Settings};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const TASKS: usize = 200_000;
const WORKERS: usize = 2_000;
const ANSWERS_PER_TASK: usize = 5;
const ITERATIONS: usize = 20;

fn main() -> Result<()> {
    if let Some(file) = env::args().skip(1).find(|argument| !argument.starts_with('-')) {
        let rows: Vec<_> = csv::Reader::from_path(file)?.deserialize().collect::<Result<_, _>>()?;
        let (seconds, prior) = time_iterations(&table(&rows)?, Method::DawidSkene, 5)?;
        println!("{seconds} {prior}");
        return Ok(());
    }
    let crowds = [table(&generate(2))?, table(&generate(5))?];
    let (answers, threads) = (crowds[0].len(), rayon::current_num_threads());
    println!("Milliseconds for one iteration on {answers} answers, with {threads} threads");
    println!("{:<12} {:>10} {:>10}", "method", "2 classes", "5 classes");
    for &method in Method::ALL.iter().filter(|method| !matches!(method, Method::Vote | Method::Or))
    {
        let repeats = if method == Method::DawidSkene { 5 } else { 1 };
        let [two, five] =
            crowds.each_ref().map(|answers| time_iterations(answers, method, repeats));
        println!("{method:<12} {:>10.2} {:>10.2}", 1e3 * two?.0, 1e3 * five?.0);
    }
    Ok(())
}

/// The seconds for an iteration in the fastest of several runs, and the first class's prior.
fn time_iterations(answers: &Arc<Answers>, method: Method, repeats: usize) -> Result<(f64, f64)> {
    let mut settings = Settings::of(method);
    (settings.tolerance, settings.max_iterations) = (Some(0.0), Some(ITERATIONS));
    let (mut fastest, mut prior) = (f64::INFINITY, f64::NAN);
    for _ in 0..repeats {
        let mut aggregator = Aggregator::new(answers.clone(), &settings)?;
        let started = Instant::now();
        while aggregator.step() {}
        fastest = fastest.min(started.elapsed().as_secs_f64());
        prior = aggregator.trace()[ITERATIONS].prior[0];
    }
    Ok((fastest / ITERATIONS as f64, prior))
}

fn generate(classes: usize) -> Vec<[String; 3]> {
    let mut random = Pcg64::seed_from_u64(1);
    let skills: Vec<f64> = (0..WORKERS).map(|_| random.random_range(0.1..0.9)).collect();
    let mut rows = Vec::new();
    for task in 0..TASKS {
        let truth = random.random_range(0..classes);
        for _ in 0..ANSWERS_PER_TASK {
            let (worker, guess) =
                (random.random_range(0..WORKERS), random.random_range(0..classes));
            let label = if random.random_bool(skills[worker]) { truth } else { guess };
            rows.push([task, worker, label].map(|number| number.to_string()));
        }
    }
    rows
}

fn table(rows: &[[String; 3]]) -> Result<Arc<Answers>> {
    let rows: Vec<_> =
        rows.iter().map(|[task, worker, label]| (&**task, &**worker, &**label)).collect();
    Ok(Arc::new(Answers::try_from_rows(&rows)?))
}
