//! A field study: real workers' results on the user's own images, whole and at several windows.

mod figures;
mod gathering;
mod labels;
mod report;
mod tables;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub(crate) use labels::{BlockLabels, Grid};

use self::gathering::Returns;
use self::labels::VOTE;
use super::measured::stands_out;
use super::{AGGREGATORS, MeasuredGain, MeasuredLoss, Rate, measure_metrics};
use crate::clipping::measures::{Comparison, choose};
use crate::error::{Error, Result};
use crate::files::Remarks;
use crate::metrics::{Metrics, Name};
use crate::progress::Progress;
use crate::scenario::Settings;
use crate::statistics::Tally;
use crate::text::{counted, percent};

/// Labels with a lower F against the baseline's are not called good, whatever the loss. With one
/// baseline answer to a block, the loss is slow to notice them.
const LEAST_F: f64 = 0.7;
/// Where one guess is this common, the images hardly differ in their secret.
const ONE_SECRET: f64 = 0.8;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct FieldSettings {
    /// The loss that is accepted, in bits. Without it, that is as much as sampling noise gives,
    /// and the labels must also be good.
    pub tolerance: Option<f64>,
    pub smoothing: f64,
    pub seed: u64,
}

/// One folder of the study: one window size, or whole images.
#[derive(Debug, Clone)]
pub(crate) struct Arm {
    pub folder: PathBuf,
    /// `None` for the baseline.
    pub window: Option<usize>,
    pub mosaics: usize,
    pub labels: BlockLabels,
    /// Each measure, and its value with a tenth of the smoothing.
    pub loss: Option<(MeasuredLoss, f64)>,
    pub gain: Option<(MeasuredGain, f64)>,
    /// Against the baseline's labels, one for each of [`AGGREGATORS`].
    pub scores: Option<[Tally; AGGREGATORS.len()]>,
}

#[derive(Debug, Clone)]
pub(crate) struct FieldStudy {
    pub settings: FieldSettings,
    /// By window, and then the baseline. There is at least one.
    pub arms: Vec<Arm>,
    pub remarks: Remarks,
    left_out: usize,
}

impl FieldStudy {
    /// `named` holds folders that `clip` wrote, folders of those, and further results.
    pub fn read(named: &[PathBuf], all: &Settings, progress: &Progress) -> Result<Self> {
        let (options, clipping) = (all.input.options(), &all.clipping);
        let settings = FieldSettings {
            tolerance: clipping.tolerance,
            smoothing: clipping.smoothing,
            seed: all.general.seed,
        };
        let (mut studies, results) = gathering::open_studies(named, progress)?;
        studies.sort_by_cached_key(|study| (study.manifest.is_baseline(), study.manifest.window()));
        for pair in studies.windows(2) {
            let [(one, ours), (other, theirs)] =
                [&pair[0], &pair[1]].map(|s| (s.path.display(), &s.manifest));
            let fault = match (ours.is_baseline(), theirs.is_baseline()) {
                _ if ours.block() != theirs.block() => "have blocks of different sizes",
                (true, _) => "both show every image whole",
                (_, false) if ours.window() == theirs.window() => "have the same window",
                _ => continue,
            };
            return Err(Error::new(format!("{one} and {other} {fault}")).with_remedy(
                "name one folder for each window and one baseline, all with one `clipping.block`",
            ));
        }
        let mut remarks = Remarks::default();
        let (returns, left_out) =
            gathering::gather(&studies, &results, options, &mut remarks, progress)?;
        let mut study = Self { settings, arms: Vec::new(), remarks, left_out };
        for returns in &returns {
            study.add_arm(returns, progress)?;
        }
        if let Some((baseline, others)) =
            study.arms.split_last_mut().filter(|arms| arms.0.window.is_none())
        {
            for arm in others {
                study.remarks.warnings.extend(arm.compare_with(baseline, settings, progress)?);
            }
        }
        let unlike = study.unlike_gains();
        study.remarks.warnings.extend(unlike);
        Ok(study)
    }

    fn add_arm(&mut self, returns: &Returns, progress: &Progress) -> Result<()> {
        let (Returns { study, clicks, .. }, FieldSettings { smoothing, seed, .. }) =
            (returns, self.settings);
        let mut warnings = [clicks.warnings(), returns.guesses.warnings()].concat();
        let guesses = returns.guesses.guesses(&returns.secrets);
        let gain = MeasuredGain::new(&guesses, smoothing, seed, progress)?;
        // With too few guesses the estimate equals its floor, which would pass for no leak.
        let is_measured = gain.instances >= 2 && gain.guesses_each >= 2.0;
        if !is_measured && gain.instances > 0 {
            warnings.push(
                "the gain needs several workers' guesses at each of several clips".to_owned(),
            );
        } else if is_measured && guesses.commonest_share() > ONE_SECRET {
            warnings.push(format!(
                "{} of the guesses are the same. The gain cannot see a secret that nearly all images share",
                percent(guesses.commonest_share())
            ));
        }
        let folder = study.path.display();
        self.remarks.warnings.extend(warnings.iter().map(|warning| format!("{folder}: {warning}")));
        self.arms.push(Arm {
            folder: study.path.clone(),
            window: (!study.manifest.is_baseline()).then(|| study.manifest.window()),
            mosaics: study.manifest.mosaic_count(),
            labels: BlockLabels::new(study, clicks, seed, progress)?,
            loss: None,
            gain: is_measured.then(|| (gain, guesses.gain(smoothing / 10.0))),
            scores: None,
        });
        Ok(())
    }

    /// A warning if two arms' gains were measured too differently to be compared.
    fn unlike_gains(&self) -> Option<String> {
        let gains = || self.arms.iter().filter_map(|arm| Some((&arm.folder, arm.gain?.0)));
        let mut pairs = gains().flat_map(|one| gains().map(move |other| (one, other)));
        let (one, other) = pairs.find(|(one, other)| !one.1.is_comparable_with(&other.1))?;
        Some(format!(
            "the gains of {} and {} cannot be compared: offer the same secrets, and collect about as \
             many guesses at each clip",
            one.0.display(),
            other.0.display()
        ))
    }

    pub fn baseline(&self) -> Option<&Arm> {
        self.arms.last().filter(|arm| arm.window.is_none())
    }

    /// The arms but for the baseline, each with its window.
    pub fn by_window(&self) -> impl Iterator<Item = (usize, &Arm)> + Clone {
        self.arms.iter().filter_map(|arm| Some((arm.window?, arm)))
    }

    fn tolerates(&self, arm: &Arm) -> bool {
        arm.loss.is_some_and(|(loss, _)| match self.settings.tolerance {
            Some(tolerance) => loss.estimate.bits <= tolerance,
            None => !stands_out(&loss.estimate) && arm.f1().is_none_or(|f1| f1 >= LEAST_F),
        })
    }

    /// Of the windows whose loss is tolerated, the one with the least gain. Until the gain of the
    /// smallest is measured it is that one, since a larger window shows all that it does.
    pub fn chosen(&self) -> Option<&Arm> {
        let tolerated: Vec<_> = self.arms.iter().filter(|arm| self.tolerates(arm)).collect();
        if tolerated.first()?.gain.is_none() {
            return Some(tolerated[0]);
        }
        let gain = |arm: &&Arm| (0.0, arm.gain.map_or(f64::INFINITY, |gain| gain.0.estimate.bits));
        choose(tolerated.iter().map(gain), 0.0).map(|index| tolerated[index])
    }

    /// Each worker with their estimated `rate` in each arm, the weakest first.
    pub fn abilities(&self, rate: Rate) -> Vec<(&str, Vec<Option<f64>>)> {
        let mut workers = BTreeMap::new();
        for (place, (_, arm)) in self.by_window().enumerate() {
            for (worker, estimate) in arm.labels.abilities(rate).filter(|found| found.1.is_some()) {
                let rates = workers.entry(worker).or_insert(vec![None; self.by_window().count()]);
                rates[place] = estimate;
            }
        }
        let lowest =
            |rates: &[Option<f64>]| rates.iter().flatten().fold(1.0, |a, &b| f64::min(a, b));
        let mut workers = Vec::from_iter(workers);
        workers.sort_by(|a, b| lowest(&a.1).total_cmp(&lowest(&b.1)));
        workers
    }

    /// The measures of the chosen window.
    pub fn metrics(&self) -> Metrics {
        let chosen = self.chosen();
        let (loss, gain) = (chosen.and_then(|arm| arm.loss), chosen.and_then(|arm| arm.gain));
        let mut metrics = measure_metrics(loss.as_ref().map(|l| &l.0), gain.as_ref().map(|g| &g.0));
        metrics.set(Name::Smoothing, self.settings.smoothing);
        metrics.set(Name::ResultsLeftOut, self.left_out);
        metrics.set(Name::ChosenWindow, chosen.and_then(|arm| arm.window));
        metrics.set(Name::ClippingWorks, self.verdict().0);
        metrics
    }
}

impl Arm {
    /// "C = 100", or "whole images".
    pub fn phrase(&self) -> String {
        self.window.map_or("whole images".to_owned(), |window| format!("C = {window}"))
    }

    /// Measures the loss and the scores on the blocks that were seen in both. Returns a warning.
    fn compare_with(
        &mut self,
        baseline: &Self,
        FieldSettings { smoothing, seed, .. }: FieldSettings,
        progress: &Progress,
    ) -> Result<Option<String>> {
        let (ours, theirs) = (&self.labels, &baseline.labels);
        let images = ours.shared_images(theirs);
        let blocks = || {
            let pairs = images.iter().flat_map(|&(own, other)| {
                own.blocks()
                    .map(move |(row, column)| (own.task(row, column), other.task(row, column)))
            });
            pairs.filter(|&(own, other)| {
                ours.label(VOTE, own).and(theirs.label(VOTE, other)).is_some()
            })
        };
        let mut comparison = Comparison::new(2);
        for (own, other) in blocks() {
            let (protocol, whole) = (ours.counts(own), theirs.counts(other));
            comparison.add(&mut [(whole.0, protocol.0), (whole.1, protocol.1)]);
        }
        if comparison.instances() > 0 {
            progress.begin("resampling results", 0)?;
            let left_out = [theirs, ours].map(|labels| labels.seen - comparison.instances());
            let loss = MeasuredLoss {
                left_out,
                ..MeasuredLoss::new(&comparison, smoothing, seed, progress)?
            };
            self.loss = Some((loss, comparison.loss(smoothing / 10.0)));
            self.scores = Some(std::array::from_fn(|aggregator| {
                Tally::of(blocks().filter_map(|(own, other)| {
                    ours.label(aggregator, own).zip(theirs.label(VOTE, other))
                }))
            }));
        }
        let lone = ours.grids.len() - images.len();
        Ok((lone > 0).then(|| {
            let (folder, images) = (self.folder.display(), counted(lone, "image"));
            format!("{folder}: the loss leaves out {images} that the baseline lacks, or has at another size")
        }))
    }
}
