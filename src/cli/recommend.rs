//! `crowdveil recommend`.

use std::path::PathBuf;

use unicode_width::UnicodeWidthStr;

use super::console;
use super::flags::{Keys, across, answer_flags, count_in, number_in, or_usage};
use crate::files::output::save_folder;
use crate::sweep::recommend::{
    DEFAULT_MAX_LOSS, DEFAULT_REPEATS, Goal, MOST_REPEATS, Recommendation, WhichK, recommend,
};
use crate::text::wrap;

const EXAMPLES: &str = "\
Examples:
  crowdveil recommend trade-off --max-loss 0.01 --theta 0.2
  crowdveil recommend city --key privacy.worker_k --max-loss 0.03 --set assignment.positions=cloaked
  crowdveil recommend city --target-accuracy 0.85 --json
  crowdveil recommend survey.csv --places sites.csv --set stress.share=0.3";

/// Recommend k, or the fewest answers for each task, by simulation
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, args = answer_flags(), group = across())]
pub(super) struct Args {
    /// A TOML file, the name of a built-in scenario, or real answers with --places
    scenario: PathBuf,
    #[command(flatten)]
    keys: Keys,
    /// The accuracy that privacy may cost, against k = 1: 0.02 is two points
    #[arg(long, value_name = "X", value_parser = number_in(0.0..=1.0), default_value_t = DEFAULT_MAX_LOSS)]
    max_loss: f64,
    /// The mean gain that an attacker is allowed [default: the scenario's privacy.theta]
    #[arg(long, value_name = "X", value_parser = number_in(0.0..=1.0))]
    theta: Option<f64>,
    /// Which k: that of an answer's place, or that of a worker's own position
    #[arg(long, value_parser = ["privacy.k", "privacy.worker_k"], default_value = "privacy.k")]
    key: String,
    /// Find the fewest answers for each task that reach this accuracy, such as 0.9, instead of k
    #[arg(long, value_name = "X", value_parser = number_in(0.0..=1.0), conflicts_with_all = ["max_loss", "theta", "key"])]
    target_accuracy: Option<f64>,
    /// Seeds for each value, and as many again to check the choice
    #[arg(long, value_name = "N", default_value_t = DEFAULT_REPEATS, value_parser = count_in(2..=MOST_REPEATS))]
    repeats: usize,
    /// Print one object of metrics instead of the report
    #[arg(long)]
    json: bool,
    /// Write the curve as a table and a figure into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let scenario = or_usage(args.keys.apply(&args.keys.open(&args.scenario)?));

    let question = match args.target_accuracy {
        Some(accuracy) => Goal::FewestAnswers { accuracy },
        None => Goal::LargestK {
            which: if args.key == "privacy.k" { WhichK::Answers } else { WhichK::Workers },
            max_loss: args.max_loss,
            theta: args.theta.unwrap_or(scenario.settings().privacy.theta),
        },
    };
    if let Some(dir) = &args.out {
        // A folder that cannot be made is refused now, and not after the search.
        save_folder(dir, &[&args.scenario], false, |_| Ok(()))?;
    }
    let found = console::with_progress(|progress| {
        recommend(&scenario, question, args.repeats, progress, &mut |_| {})
    })?;
    if let Some(dir) = &args.out {
        console::tell(&found.save(dir)?);
    }
    if args.json {
        return Ok(console::print_json(&found.metrics())?);
    }
    let reasons = found.reasons().into_iter().flat_map(|reason| wrap(&reason, 80));
    let prose = [found.headline(), String::new()].into_iter().chain(reasons);
    Ok(console::print_lines(prose.chain([String::new()]).chain(table(&found)))?)
}

fn table(found: &Recommendation) -> Vec<String> {
    let mut rows = vec![found.question.headers().into_iter().map(str::to_owned).collect()];
    rows.extend(found.trials.iter().map(|trial| found.question.cells(trial)));
    let width =
        |column: usize| rows.iter().map(|row: &Vec<String>| row[column].as_str().width()).max();
    let widths: Vec<_> = (0..rows[0].len()).filter_map(width).collect();
    let is_chosen =
        [false].into_iter().chain(found.trials.iter().map(|t| Some(*t) == found.chosen));
    let line = |(row, is_chosen): (&Vec<String>, bool)| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:>width$}  "));
        format!("{} {}", if is_chosen { '>' } else { ' ' }, cells.collect::<String>())
            .trim_end()
            .into()
    };
    rows.iter().zip(is_chosen).map(line).collect()
}
