//! ELM training on 100,000 workers with 144 features and 256 hidden units.
//!
//! `RAYON_NUM_THREADS` sets the threads. Each row gives the best of several runs.

use std::time::Instant;

use crowdveil::unstable::elm::Examples;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

const WORKERS: usize = 100_000;
const FEATURES: usize = 144;
const UNITS: usize = 256;
const RUNS: usize = 7;

/// Normal features, each a little higher for the three workers in ten who are spammers.
fn examples(seed: u64) -> Examples {
    let mut random = Pcg64::seed_from_u64(seed);
    let spammer: Vec<_> = (0..WORKERS).map(|_| random.random_bool(0.3)).collect();
    let value = |cell: usize| {
        random.sample::<f32, _>(StandardNormal) + 0.15 * f32::from(spammer[cell / FEATURES])
    };
    Examples::new((0..WORKERS * FEATURES).map(value).collect(), spammer)
}

fn main() -> crowdveil::Result<()> {
    let (training, unseen) = (examples(1), examples(2));
    println!("{:<20} {:>7} {:>8} {:>10}", "case", "threads", "seconds", "unseen_auc");
    for (case, lambda) in [("elm_fixed_lambda", Some(1.0)), ("elm_chosen_lambda", None)] {
        let auc = unseen.auc(&training.train(UNITS, lambda)?).unwrap_or(f64::NAN);
        let mut best = f64::INFINITY;
        for _ in 0..RUNS {
            let start = Instant::now();
            std::hint::black_box(training.train(UNITS, lambda)?);
            best = best.min(start.elapsed().as_secs_f64());
        }
        println!("{case:<20} {:>7} {best:>8.4} {auc:>10.3}", rayon::current_num_threads());
    }
    Ok(())
}
