//! The command line. It is public only so that `main` can call it.

mod aggregate;
mod clip;
mod cloak;
mod console;
mod detect;
mod measure;
mod recommend;
mod score;
mod sweep;
mod unclip;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(version, about, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Aggregate(aggregate::Args),
    Detect(detect::Args),
    Cloak(cloak::Args),
    Sweep(sweep::Args),
    Recommend(recommend::Args),
    Score(score::Args),
    Clip(clip::Args),
    Unclip(unclip::Args),
    Measure(measure::Args),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Aggregate(args) => aggregate::run(args),
        Command::Detect(args) => detect::run(args),
        Command::Cloak(args) => cloak::run(args),
        Command::Sweep(args) => sweep::run(args),
        Command::Recommend(args) => recommend::run(args),
        Command::Score(args) => score::run(args),
        Command::Clip(args) => clip::run(args),
        Command::Unclip(args) => unclip::run(args),
        Command::Measure(args) => measure::run(args),
    };
    console::exit_status(outcome)
}
