//! `crowdveil detect`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};

use super::aggregate::inputs::TableArgs;
use super::console;
use crate::files::activity::ActivityOptions;
use crate::files::model::write_model;
use crate::files::output::{Csv, guard_note, protect_inputs, save, save_folder};
use crate::files::table::DateOrder;
use crate::geo::Units;
use crate::spam::{ElmParams, FeatureSet, HIDDEN_UNITS, LAMBDA_RANGE};
use crate::study::detection::{DEFAULT_FOLDS, Request};

/// Find spammers by their behaviour, with an ELM trained on known ones
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("knowledge").required(true).args(["labels", "model"])))]
#[command(after_help = "\
Prints worker,score,spammer. A labelled worker is scored by a model that never saw them.

Examples:
  crowdveil detect batch.csv --labels known.csv --save-model elm.json
  crowdveil detect next-batch.csv --model elm.json > suspects.csv
  crowdveil run city --out day && crowdveil detect day/activity.csv --labels day/spammers.csv")]
pub(super) struct Args {
    /// Answers with their times (a platform's export will do), or a log of events
    activity: PathBuf,
    /// Train on these workers: a `worker,spammer` table of 1 and 0, or a list of spammers
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Save the model that all the labels train
    #[arg(long, value_name = "FILE", conflicts_with = "model")]
    save_model: Option<PathBuf>,
    /// Score with a saved model
    #[arg(long, value_name = "FILE", conflicts_with_all = ["hidden", "lambda", "folds"])]
    model: Option<PathBuf>,
    /// Labels that only measure the saved model
    #[arg(long, value_name = "FILE", conflicts_with = "labels")]
    truth: Option<PathBuf>,
    /// Totals (the default), or hour by hour as in the paper
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(FeatureSet::ALL.map(FeatureSet::name)).try_map(|name| FeatureSet::named(&name).ok_or("unknown features")))]
    features: Option<FeatureSet>,
    /// Flag workers who score above this
    #[arg(long, value_name = "X", default_value_t = 0.5, value_parser = |text: &str| within(text, 0.0..=1.0))]
    threshold: f64,
    /// The number of hidden units
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = RangedU64ValueParser::<usize>::new().range(1..=HIDDEN_UNITS.most as u64))]
    hidden: usize,
    /// The ridge penalty [default: chosen by leave-one-out error]
    #[arg(long, value_name = "X", value_parser = |text: &str| within(text, LAMBDA_RANGE))]
    lambda: Option<f64>,
    /// The number of folds of cross-validation
    #[arg(long, value_name = "N", default_value_t = DEFAULT_FOLDS, value_parser = RangedU64ValueParser::<usize>::new().range(2..=100))]
    folds: usize,
    /// The seed of the hidden layer and the folds
    #[arg(long, value_name = "N", default_value_t = 42)]
    seed: u64,
    /// Print the metrics as JSON in place of the table
    #[arg(long)]
    json: bool,
    /// Write the scores, the ROC curve and the metrics to this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Do not guard cells that a spreadsheet would run as formulas
    #[arg(long)]
    verbatim: bool,
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    table: TableArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Columns, where their headers are unusual")]
struct ColumnArgs {
    /// The worker's id
    #[arg(long, value_name = "NAME")]
    worker_column: Option<String>,
    /// When an answer was begun
    #[arg(long, value_name = "NAME")]
    start_column: Option<String>,
    /// When an answer was submitted
    #[arg(long, value_name = "NAME")]
    end_column: Option<String>,
    /// How long an answer took
    #[arg(long, value_name = "NAME")]
    seconds_column: Option<String>,
    /// In a log, when the event happened
    #[arg(long, value_name = "NAME", conflicts_with_all = ["start_column", "end_column", "seconds_column"])]
    time_column: Option<String>,
    /// In a log, the kind of event
    #[arg(long, value_name = "NAME", conflicts_with_all = ["start_column", "end_column", "seconds_column"])]
    event_column: Option<String>,
    /// In the labels, whether the worker is a spammer
    #[arg(long, value_name = "NAME")]
    label_column: Option<String>,
    /// Whether 2/3/2015 has the day first (dmy) or the month (mdy)
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// What a log's x and y are in
    #[arg(long, value_parser = PossibleValuesParser::new(["degrees", "km", "m"]).map(|name| match name.as_str() { "degrees" => Units::Degrees, "km" => Units::Kilometres, _ => Units::Metres }))]
    units: Option<Units>,
}

fn within(text: &str, range: std::ops::RangeInclusive<f64>) -> Result<f64, String> {
    let number = text.parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("give a number from {} to {}", range.start(), range.end()))
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let columns = args.columns;
    let request = Request {
        activity: args.activity,
        table: args.table.options(),
        columns: ActivityOptions {
            worker_column: columns.worker_column,
            start_column: columns.start_column,
            end_column: columns.end_column,
            seconds_column: columns.seconds_column,
            time_column: columns.time_column,
            event_column: columns.event_column,
            date_order: columns.date_order,
            units: columns.units,
        },
        labels: args.labels.or(args.truth),
        label_column: columns.label_column,
        model: args.model,
        features: args.features,
        params: ElmParams { hidden: args.hidden, lambda: args.lambda, seed: args.seed },
        folds: args.folds,
        threshold: args.threshold,
    };
    if let Some(path) = &args.save_model {
        protect_inputs(path, &request.inputs())?;
    }
    let detection = console::with_progress(|progress| request.run(progress))?;
    detection.remarks.notes.iter().for_each(console::note);
    detection.remarks.warnings.iter().for_each(console::warn);
    console::note(detection.summary(detection.threshold));

    let metrics = detection.full_metrics();
    if let Some(path) = &args.save_model {
        save(path, |out| write_model(&detection.model, out))?;
        console::note(format!("saved the model as {}", path.display()));
    }
    if let Some(dir) = &args.out {
        let notes = save_folder(dir, &request.inputs(), args.verbatim, |folder| {
            detection.write(folder)?;
            folder.file("metrics.json", |out| writeln!(out, "{}", metrics.to_json()))
        })?;
        notes.iter().for_each(console::note);
    }
    if args.json {
        return Ok(console::print_json(&metrics)?);
    }
    Ok(console::to_stdout(|out| {
        let mut csv = Csv::on_stdout(out, args.verbatim);
        detection.write_scores(&mut csv)?;
        guard_note(csv.guarded()).iter().for_each(console::note);
        Ok(())
    })?)
}
