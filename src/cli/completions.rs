//! `crowdveil completions`.

use clap::CommandFactory;

use super::{Cli, console};

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(crowdveil completions bash)
  crowdveil completions zsh > ~/.zfunc/_crowdveil
  crowdveil completions fish > ~/.config/fish/completions/crowdveil.fish")]
pub(super) struct Args {
    shell: clap_complete::Shell,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    // The generator panics when a write fails, so it must not write to a pipe itself.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "crowdveil", &mut script);
    Ok(console::to_stdout(|out| out.write_all(&script))?)
}
