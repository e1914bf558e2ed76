//! `crowdveil new`.

use std::path::PathBuf;

use super::console;
use crate::error::Error;
use crate::files::output;
use crate::scenario::{Scenario, template};

/// Write a scenario with every key, its default and its help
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
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let destination = args.file.clone().unwrap_or_else(|| "scenario.toml".into());
    let text = match args.from {
        Some(original) => Scenario::load(original)?.moved_to(&destination)?.to_toml(),
        None => template(),
    };
    match args.file.filter(|path| path.as_os_str() != "-") {
        Some(path) if path.exists() => {
            Err(Error::new("it exists already").with_remedy("choose another name").in_file(path))?;
        }
        Some(path) => {
            output::save(&path, |file| file.write_all(text.as_bytes()))?;
            console::note(format!("wrote {}", path.display()));
        }
        None => console::print_lines(text.lines())?,
    }
    Ok(())
}
