//! The command line. It is public only so that `main` can call it.

mod aggregate;
mod check;
mod clip;
mod cloak;
mod completions;
mod console;
mod detect;

mod flags;
mod measure;
mod new;
mod recommend;
mod run;
mod score;
mod sweep;
mod unclip;
mod workbench;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

const EXAMPLES: &str = "Examples:
  crowdveil                                   open the workbench on the built-in city
  crowdveil colluders --set privacy.k=all     on another built-in scenario, changed
  crowdveil export.csv --truth truth.csv      on your own answers
  crowdveil photos/                           on your own images
  crowdveil run city --json                   run a scenario without a terminal
  crowdveil aggregate export.csv > labels.csv
  crowdveil cloak positions.csv -k 10 > boxes.csv

With no command it opens the workbench, where ? lists the keys. Over SSH, use `ssh -t`.";

#[derive(Parser)]
#[command(args = flags::answer_flags(), group = flags::across())]
#[command(version, about, max_term_width = 100, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    workbench: workbench::Args,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Aggregate(aggregate::Args),
    Detect(detect::Args),
    Cloak(cloak::Args),
    Sweep(sweep::Args),
    Recommend(recommend::Args),
    Score(score::Args),
    Clip(clip::Args),
    Unclip(unclip::Args),
    Measure(measure::Args),
    New(new::Args),
    Check(check::Args),
    Completions(completions::Args),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let mut parser = Cli::command();
    let matches = parser.get_matches_mut();
    let Cli { command, workbench } =
        Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    console::speak_of(
        matches.subcommand_name().and_then(|name| parser.find_subcommand(name)).unwrap_or(&parser),
    );
    // A write past `ulimit -f` then fails like any other, and its temporary file is removed.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default());
    console::exit_status(command.map_or_else(|| workbench::run(workbench), obey))
}

fn obey(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Run(args) => run::run(args),
        Command::Aggregate(args) => aggregate::run(args),
        Command::Detect(args) => detect::run(args),
        Command::Cloak(args) => cloak::run(args),
        Command::Sweep(args) => sweep::run(args),
        Command::Recommend(args) => recommend::run(args),
        Command::Score(args) => score::run(args),
        Command::Clip(args) => clip::run(args),
        Command::Unclip(args) => unclip::run(args),
        Command::Measure(args) => measure::run(args),
        Command::New(args) => new::run(args),
        Command::Check(args) => check::run(args),
        Command::Completions(args) => completions::run(args),
    }
}
