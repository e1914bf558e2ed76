//! `crowdveil check`.

use std::path::PathBuf;

use super::console;
use super::flags::{Keys, or_usage};
use crate::report;
use crate::scenario::Scenario;

/// Check a scenario and the files that it names, without running it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  crowdveil check survey.toml
  crowdveil check city --set privacy.k=all")]
pub(super) struct Args {
    /// A TOML file, or the name of a built-in scenario
    scenario: PathBuf,
    #[command(flatten)]
    keys: Keys,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let scenario = or_usage(args.keys.apply(&Scenario::load(&args.scenario)?));
    let (contents, warnings) =
        console::with_progress(|progress| report::inspect(&scenario, progress))?;
    warnings.iter().for_each(console::warn);
    Ok(console::print_lines([format!("{} is ok: {contents}", scenario.origin().label())])?)
}
