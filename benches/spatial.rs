//! Cloaking and assignment on generated cities: `cargo bench --features unstable --bench spatial`.

use std::time::Instant;

use crowdveil::unstable::spatial::City;
use crowdveil::{CloakMethod, Cloaker, Result, Scenario, Units};

const K: usize = 10;

fn main() -> Result<()> {
    println!("| method | points | seconds | times the row above | mean area, km² |");
    println!("|---|---|---|---|---|");
    cloak(CloakMethod::Compact, &[10_000, 100_000], 1)?;
    cloak(CloakMethod::Kd, &[10_000, 100_000, 1_000_000], 5)?;
    for method in [CloakMethod::Hilbert, CloakMethod::Mdav] {
        cloak(method, &[100_000], 1)?;
    }

    println!("\n| method | tasks | workers | capacity | seconds | slots filled |");
    println!("|---|---|---|---|---|---|");
    // A capacity of 20 leaves a little room, and one of 10 leaves slots empty.
    for (method, tasks, workers, capacity) in [
        ("optimal", 5_000, 2_000, 20),
        ("nearest", 5_000, 2_000, 20),
        ("optimal", 5_000, 2_000, 10),
        ("nearest", 100_000, 40_000, 20),
        ("self", 100_000, 40_000, 20),
    ] {
        let city = City::new(&Scenario::from_toml(&format!(
            "tasks.count = {tasks}\nworkers.count = {workers}\nworkers.capacity = {capacity}\n\
             assignment.method = '{method}'"
        ))?)?;
        let (seconds, filled) = fastest(1, || city.assign())?;
        println!("| {method} | {tasks} | {workers} | {capacity} | {seconds:.2} | {filled} |");
    }
    Ok(())
}

fn cloak(method: CloakMethod, sizes: &[usize], runs: usize) -> Result<()> {
    let mut before = None;
    for &size in sizes {
        let scenario = Scenario::from_toml(&format!("tasks.count = {size}"))?;
        let (points, cloaker) =
            (City::new(&scenario)?.places(), Cloaker::new(K).method(method).grid_m(0.0));
        let (seconds, cloaked) = fastest(runs, || cloaker.cloak(&points, Units::Kilometres))?;
        let growth = before
            .replace(seconds)
            .map_or(String::new(), |before| format!("{:.1}", seconds / before));
        let area = cloaked.metrics().get("mean_area_km2").unwrap_or(f64::NAN);
        println!("| {} | {size} | {seconds:.3} | {growth} | {area:.5} |", method.name());
    }
    Ok(())
}

fn fastest<T>(runs: usize, work: impl Fn() -> Result<T>) -> Result<(f64, T)> {
    let timed = || {
        let start = Instant::now();
        work().map(|outcome| (start.elapsed().as_secs_f64(), outcome))
    };
    (1..runs).try_fold(timed()?, |best, _| Ok((best.0.min(timed()?.0), best.1)))
}
