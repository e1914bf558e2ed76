//! `crowdveil run`.

use std::path::PathBuf;

use super::console;
use super::flags::{Keys, VERBATIM, or_usage};
use crate::report::Extras;
use crate::scenario::Scenario;
use crate::study::Wants;

/// Run a scenario to the end and report its results
#[derive(clap::Args)]
#[command(after_help = "Examples:
  crowdveil run city
  crowdveil run colluders --set privacy.k=all --json
  crowdveil run survey.toml --seed 7 --out results")]
pub(super) struct Args {
    /// A TOML file, or the name of a built-in scenario
    scenario: PathBuf,
    #[command(flatten)]
    keys: Keys,
    /// Print the metrics as one flat JSON object
    #[arg(long)]
    json: bool,
    /// Write every table to this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[arg(long, help = VERBATIM)]
    verbatim: bool,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let scenario = or_usage(args.keys.apply(&Scenario::load(&args.scenario)?));
    let wants = if args.json && args.out.is_none() { Wants::METRICS } else { Wants::EVERYTHING };
    let outcome = console::run_study(&scenario, wants)?;
    console::save(
        &outcome,
        args.out.as_deref(),
        &Extras { verbatim: args.verbatim, ..Extras::default() },
    )?;
    Ok(match args.json {
        true => console::print_json(&outcome.metrics()),
        false => console::print_lines(outcome.report()),
    }?)
}
