//! `crowdveil new`.

use std::path::PathBuf;

use super::console;
use super::flags::{Keys, or_usage};
use crate::error::Error;
use crate::files::output;
use crate::scenario::{Scenario, template};
use crate::text::printable;

/// Write a scenario that has every key as a comment, with its default and its help
#[derive(clap::Args)]
#[command(after_help = "Examples:
  crowdveil new > survey.toml
  crowdveil new survey.toml --from colluders")]
pub(super) struct Args {
    /// The file to create, in place of printing
    file: Option<PathBuf>,
    /// Start from a copy of this scenario, built in or on disk
    #[arg(long, value_name = "SCENARIO")]
    from: Option<PathBuf>,
    #[command(flatten)]
    keys: Keys,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let destination = args.file.clone().unwrap_or_else(|| "scenario.toml".into());
    let start = args.from.map_or_else(|| Scenario::from_toml(&template()), Scenario::load)?;
    let text = or_usage(args.keys.apply(&start.moved_to(&destination)?)).to_toml();
    match args.file.filter(|path| path.as_os_str() != "-") {
        Some(path) if path.exists() => {
            Err(Error::new("it exists already").with_remedy("choose another name").in_file(path))?;
        }
        Some(path) => {
            output::save(&path, |file| file.write_all(text.as_bytes()))?;
            console::note(format!("wrote {}", path.display()));
        }
        None => console::to_stdout(|out| {
            text.lines().try_for_each(|line| writeln!(out, "{}", printable(line)))
        })?,
    }
    Ok(())
}
