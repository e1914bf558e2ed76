//! `crowdveil score`.

use std::path::PathBuf;

use super::console;
use super::flags::{Keys, table_flags};
use crate::error::Error;
use crate::sweep::check_method_name;
use crate::sweep::folder::Recorded;
use crate::sweep::scoring::{Outside, Reference, score_sweep};

const EXAMPLES: &str = "\
Examples:
  crowdveil run city --out one && my-method one/answers.csv > mine.csv
  crowdveil score one --labels mine.csv

  crowdveil sweep city --vary privacy.k=1,6,all --keep-data --out results
  for run in results/data/*; do my-method $run/answers.csv > $run/mine.csv; done
  crowdveil score results --labels mine.csv

  crowdveil score --boxes boxes.csv --points workers.csv";

/// Give another program's labels or boxes our metrics, and add them to a sweep
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, args = table_flags())]
#[command(group = clap::ArgGroup::new("results").args(["labels", "boxes"]).required(true).multiple(true))]
#[command(group = clap::ArgGroup::new("reference").args(["folder", "truth", "points"]).required(true).multiple(true))]
pub(super) struct Args {
    /// What `run --out` or `sweep --keep-data --out` wrote
    #[arg(conflicts_with_all = ["truth", "points"])]
    folder: Option<PathBuf>,
    /// A table of task,label. For a sweep, its name within each run's folder
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// A table of id,min_x,min_y,max_x,max_y for the workers, likewise
    #[arg(long, value_name = "FILE")]
    boxes: Option<PathBuf>,
    /// The true labels, in place of a folder
    #[arg(long, value_name = "FILE", requires = "labels")]
    truth: Option<PathBuf>,
    /// The positions that the boxes hide, in place of a folder
    #[arg(long, value_name = "FILE", requires = "boxes")]
    points: Option<PathBuf>,
    /// What to call the method in tables and figures [default: the file's name]
    #[arg(long, value_parser = check_method_name)]
    name: Option<String>,
    /// Print one object of metrics instead of a table, for one run
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    keys: Keys,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let file = args.labels.as_ref().or(args.boxes.as_ref());
    let stem = file.and_then(|file| file.file_stem()).unwrap_or_default().to_string_lossy();
    let name = args.name.or(check_method_name(&stem).ok()).unwrap_or("outside".to_owned());
    let mut outside = Outside {
        labels: args.labels,
        boxes: args.boxes,
        options: args.keys.scenario().settings().input.options(),
    };
    let reference = match &args.folder {
        Some(dir) if Recorded::is_in(dir) => {
            if args.json {
                let remedy = "leave out --json, or name one run's folder under data/";
                return Err(Error::new("a sweep has a row for each run")
                    .with_remedy(remedy)
                    .into());
            }
            let scores =
                console::with_progress(|progress| score_sweep(dir, &name, &outside, progress))?;
            console::tell(&scores.remarks);
            return Ok(console::print_table(false, |csv| scores.write(csv))?);
        }
        Some(dir) => {
            if !outside.exists() && outside.within(dir).exists() {
                outside = outside.within(dir);
            }
            Reference::of_run(dir)?
        }
        None => Reference { truth: args.truth, points: args.points, classes: None },
    };
    let scored = console::with_progress(|progress| outside.score(&reference, progress))?;
    console::tell(&scored.remarks);
    if args.json {
        return Ok(console::print_json(&scored.metrics)?);
    }
    Ok(console::print_table(false, |csv| {
        csv.text("method").row(scored.metrics.iter().map(|metric| metric.0))?;
        csv.text(&name).row(scored.metrics.iter().map(|metric| metric.1.to_string()))
    })?)
}
