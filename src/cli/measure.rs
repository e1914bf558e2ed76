//! `crowdveil measure`.

use std::path::{Path, PathBuf};

use clap::ArgGroup;

use super::aggregate::inputs::TableArgs;
use super::console;
use crate::clipping::measures::DEFAULT_SMOOTHING;
use crate::error::{Error, Result};
use crate::files::clipping::{GUESS, RESULT, Samples, Vocabulary};
use crate::files::table::{Column, Table};
use crate::progress::Progress;
use crate::study::clipping::{MeasuredGain, MeasuredLoss, measure_metrics};
use crate::text::{counted, listed};

/// Measure what a protocol costs the task and what it leaks, in bits
///
/// Task information loss compares results under a protocol with results on whole instances.
/// Privacy information gain is how much workers' guesses at a secret depend on what they were
/// shown. Each file has one row for each sample.
#[derive(clap::Args)]
#[command(
    group(ArgGroup::new("samples").args(["baseline", "protocol", "guesses"]).required(true).multiple(true)),
    after_help = "Examples:
  crowdveil measure --baseline whole.csv --protocol clipped.csv
  crowdveil measure --guesses guesses.csv --secrets cooking,fishing,running --json"
)]
pub(super) struct Args {
    /// Rows of instance,result from workers who saw whole instances
    #[arg(long, value_name = "FILE", requires = "protocol")]
    baseline: Option<PathBuf>,
    /// Rows of instance,result from workers under the protocol
    #[arg(long, value_name = "FILE", requires = "baseline")]
    protocol: Option<PathBuf>,
    /// Rows of instance,guess from workers asked for the secret
    #[arg(long, value_name = "FILE")]
    guesses: Option<PathBuf>,
    /// The count added to every possible value (tau)
    #[arg(long, value_name = "X", default_value_t = DEFAULT_SMOOTHING, value_parser = smoothing, allow_negative_numbers = true)]
    smoothing: f64,
    /// Every possible result [default: those in the two files]
    #[arg(long, value_name = "A,B,..", value_delimiter = ',', requires = "baseline")]
    results: Vec<String>,
    /// Every possible guess [default: those in the file]
    #[arg(long, value_name = "A,B,..", value_delimiter = ',', requires = "guesses")]
    secrets: Vec<String>,
    /// Seeds the resampling behind intervals and noise floors
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print the metrics as one JSON object
    #[arg(long)]
    json: bool,
    /// The column that names the instance
    #[arg(long, value_name = "NAME", help_heading = "Reading files")]
    instance_column: Option<String>,
    /// The column of results
    #[arg(long, value_name = "NAME", help_heading = "Reading files")]
    result_column: Option<String>,
    /// The column of guesses
    #[arg(long, value_name = "NAME", help_heading = "Reading files")]
    guess_column: Option<String>,
    #[command(flatten)]
    table: TableArgs,
}

fn smoothing(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number| (0.0..=1e6).contains(number));
    number.ok_or("expected a number from 0 to 1000000, such as 0.1")
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let mut notes = Vec::new();
    let measured = console::with_progress(|progress| {
        let mut reader = Reader { args: &args, notes: &mut notes, progress };
        let pair = args.baseline.as_deref().zip(args.protocol.as_deref());
        let loss = pair.map(|(baseline, protocol)| reader.loss(baseline, protocol)).transpose()?;
        Ok::<_, Error>((loss, args.guesses.as_deref().map(|path| reader.gain(path)).transpose()?))
    });
    notes.iter().for_each(console::note);
    let (loss, gain) = measured?;
    if args.json {
        loss.as_ref().and_then(MeasuredLoss::caveat).iter().for_each(console::note);
        let mut metrics = measure_metrics(loss.as_ref(), gain.as_ref());
        metrics.set("smoothing", args.smoothing);
        return Ok(console::print_json(&metrics)?);
    }
    let reports = [loss.map(|loss| loss.report()), gain.map(|gain| gain.report())];
    let reports: Vec<_> = reports.into_iter().flatten().collect();
    Ok(console::print_lines(reports.join(&String::new()))?)
}

struct Reader<'a> {
    args: &'a Args,
    notes: &'a mut Vec<String>,
    progress: &'a Progress,
}

impl Reader<'_> {
    fn loss(&mut self, baseline_path: &Path, protocol_path: &Path) -> Result<MeasuredLoss> {
        let Args { result_column, smoothing, seed, .. } = self.args;
        let mut results = Vocabulary::named(&self.args.results, "--results")?;
        let baseline = self.samples(baseline_path, &RESULT, result_column, &mut results)?;
        let protocol = self.samples(protocol_path, &RESULT, result_column, &mut results)?;
        self.notes.extend(results.notes("possible result"));
        let lone = [baseline.missing_from(&protocol), protocol.missing_from(&baseline)];
        for (instances, path) in lone.iter().zip([baseline_path, protocol_path]) {
            if !instances.is_empty() {
                let (count, some) = (counted(instances.len(), "instance"), listed(instances));
                let file = path.display();
                self.notes.push(format!("warning: left out {count} that only {file} has: {some}"));
            }
        }
        let comparison = baseline.compared_with(&protocol, &results);
        if comparison.instances() == 0 {
            return Err(Error::new("it has no instance in common with the baseline")
                .with_remedy("name each instance the same way in both files")
                .in_file(protocol_path));
        }
        self.progress.begin("resampling results", 0)?;
        let measured = MeasuredLoss::new(&comparison, *smoothing, *seed, self.progress)?;
        Ok(MeasuredLoss { left_out: lone.map(|instances| instances.len()), ..measured })
    }

    fn gain(&mut self, path: &Path) -> Result<MeasuredGain> {
        let Args { guess_column, smoothing, seed, .. } = self.args;
        let mut secrets = Vocabulary::named(&self.args.secrets, "--secrets")?;
        let samples = self.samples(path, &GUESS, guess_column, &mut secrets)?;
        self.notes.extend(secrets.notes("possible guess"));
        self.progress.begin("resampling guesses", 0)?;
        MeasuredGain::new(&samples.guesses(&secrets), *smoothing, *seed, self.progress)
    }

    fn samples(
        &mut self,
        path: &Path,
        value: &Column,
        value_column: &Option<String>,
        vocabulary: &mut Vocabulary,
    ) -> Result<Samples> {
        let table = Table::open_watched(path, &self.args.table.options(), self.progress)?;
        let named = [self.args.instance_column.as_deref(), value_column.as_deref()];
        let mut samples = Samples::read(&table, value, named, vocabulary)?;
        self.notes.append(&mut samples.notes);
        Ok(samples)
    }
}
