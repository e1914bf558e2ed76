//! Times the five experiments of the paper at 30 repeats, on one thread and on two, and
//! `recommend` as the tasks grow.
//!
//! Run with `cargo bench --bench sweep`.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};

const EXPERIMENTS: [&str; 5] = ["table-1", "figure-7", "figure-8", "figure-9", "figure-10"];

/// The seconds that the whole command takes, files included, and the rows that it prints.
fn sweep(experiment: &str, threads: usize) -> Result<(f64, Vec<u8>)> {
    let scenario = Path::new(env!("CARGO_MANIFEST_DIR")).join("scenarios/paper.toml");
    let out = tempfile::tempdir()?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_crowdveil"));
    command.arg("sweep").arg(scenario).args(["--experiment", experiment, "--repeats", "30"]);
    command.arg("--out").arg(out.path()).env("RAYON_NUM_THREADS", threads.to_string());
    let start = Instant::now();
    let output = command.stderr(Stdio::piped()).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok((start.elapsed().as_secs_f64(), output.stdout))
}

/// The seconds that choosing k takes, with a worker for every two of so many `tasks`.
fn recommend(tasks: usize) -> Result<f64> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_crowdveil"));
    command.args(["recommend", "trade-off", "--repeats=5", "--set=spammers.strategy=mimic"]);
    command
        .args([format!("--set=tasks.count={tasks}"), format!("--set=workers.count={}", tasks / 2)]);
    let start = Instant::now();
    let output = command.output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(start.elapsed().as_secs_f64())
}

fn main() -> Result<()> {
    let print = |name: &str, runs: usize, one: f64, two: f64| {
        println!("{name:<12}{runs:>6}{one:>12.2}{two:>13.2}{:>10.2}", one / two);
    };
    println!("experiment    runs  1 thread s  2 threads s  speed-up");
    let (mut all_runs, mut all_one, mut all_two) = (0, 0.0, 0.0);
    for experiment in EXPERIMENTS {
        let ((one, rows), (two, same_rows)) = (sweep(experiment, 1)?, sweep(experiment, 2)?);
        ensure!(rows == same_rows, "the rows of {experiment} depend on the number of threads");
        let runs = String::from_utf8(rows)?.lines().skip(1).count();
        print(experiment, runs, one, two);
        (all_runs, all_one, all_two) = (all_runs + runs, all_one + one, all_two + two);
    }
    print("all five", all_runs, all_one, all_two);
    println!("\nrecommend, tasks       s");
    for tasks in [300, 1_200, 4_800] {
        println!("{tasks:>16}{:>8.2}", recommend(tasks)?);
    }
    Ok(())
}
