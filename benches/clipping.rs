//! Times `clip` on generated photographs, and shows that its memory does not grow with their number.
//!
//! `cargo bench --bench clipping`. It needs about 5 GB of temporary disk space.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use image::{Rgb, RgbImage};
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

fn main() -> Result<()> {
    println!("{:<28}{:>8}{:>10}{:>10}", "clip --block 25", "window", "seconds", "peak MB");
    for (count, side, ending, window) in [
        (500, 500, "jpg", 100),
        (500, 500, "png", 100),
        (2000, 500, "jpg", 100),
        (12, 4000, "jpg", 400),
    ] {
        let folder = tempfile::tempdir()?;
        fs::create_dir(folder.path().join("in"))?;
        (0..count).into_par_iter().try_for_each(|index| {
            photograph(side, index).save(folder.path().join(format!("in/{index}.{ending}")))
        })?;
        let (seconds, megabytes) = clip(folder.path(), window)?;
        let case = format!("{count} x {side}x{side} {ending}");
        let peak = megabytes.map_or("-".to_owned(), |megabytes| megabytes.to_string());
        println!("{case:<28}{window:>8}{seconds:>10.1}{peak:>10}");
    }
    Ok(())
}

/// Gradients under grain, which compress about as badly as a photograph does.
fn photograph(side: u32, seed: u64) -> RgbImage {
    let mut random = rand_pcg::Pcg64::seed_from_u64(seed);
    let slopes: [[u32; 2]; 3] = random.random::<[[u8; 2]; 3]>().map(|pair| pair.map(u32::from));
    RgbImage::from_fn(side, side, |x, y| {
        Rgb(slopes.map(|[across, down]| {
            ((x * across + y * down) / (3 * side)) as u8 + random.random_range(0..24)
        }))
    })
}

/// The seconds that the program took and, on Linux, its peak memory in megabytes.
fn clip(folder: &Path, window: usize) -> Result<(f64, Option<u64>)> {
    let start = Instant::now();
    let mut child = Command::new(env!("CARGO_BIN_EXE_crowdveil"))
        .args(["clip", "in", "--block", "25", "--out", "out", "--window", &window.to_string()])
        .current_dir(folder)
        .stdout(Stdio::null())
        .spawn()?;
    let mut peak = None;
    while child.try_wait()?.is_none() {
        peak = peak.max(peak_megabytes(child.id()));
        std::thread::sleep(Duration::from_millis(10));
    }
    ensure!(child.wait()?.success(), "clip failed");
    Ok((start.elapsed().as_secs_f64(), peak))
}

fn peak_megabytes(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<u64>().ok()? * 1024 / 1_000_000)
}
