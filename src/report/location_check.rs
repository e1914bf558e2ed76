//! What the location check did, and with the worker check what it found of each worker.

use crate::error::Result;
use crate::files::output::Folder;
use crate::metrics::{Metrics, Name};
use crate::privacy::{KCounts, LocationCheck, Presence, TimeBucket, WorkerCheck};
use crate::study::crowd::Run;
use crate::text::{counted, fit, percent, printable, thousands};

const WORKERS_TO_LIST: usize = 8;
/// Workers with fewer answers than this, on average, give the worker check little to go on.
const FEW_ANSWERS: usize = 3;

impl Presence {
    pub fn sentence(&self) -> String {
        format!(
            "Passed {} of {}, where chance gives {:.1}: {} likely to be on site.",
            thousands(self.passes),
            counted(self.checked, "check"),
            self.expected,
            percent(self.on_site)
        )
    }
}

impl Run {
    /// `None` unless the scenario asks for it, and the campaign has places.
    pub fn worker_check(&self) -> Option<&WorkerCheck> {
        let is_on = self.scenario().settings().privacy.check == LocationCheck::Cloak;
        self.location()
            .filter(|_| is_on)
            .map(|location| location.answers.worker_check(location.campaign))
    }

    /// The workers whom the worker check drops, the surest first.
    pub fn off_site(&self) -> Option<Vec<(usize, Presence)>> {
        let workers = self.worker_check()?.workers.iter().enumerate();
        let mut dropped: Vec<_> = workers
            .filter_map(|(worker, presence)| {
                Some((worker, presence.filter(|found| !found.is_kept())?))
            })
            .collect();
        dropped.sort_by(|a, b| a.1.on_site.total_cmp(&b.1.on_site));
        Some(dropped)
    }

    pub fn check_sentence(&self) -> String {
        let Some((location, kept)) = self.location().zip(self.prepared().screening.passes.as_ref())
        else {
            return "The location check is off.".to_owned();
        };
        if !location.campaign.visits.has_origins() {
            return "No answer has an origin, so the location check drops none.".to_owned();
        }
        let dropped = kept.iter().filter(|&&is_kept| !is_kept).count();
        let answers = format!("{} of {}", thousands(dropped), counted(kept.len(), "answer"));
        let Some(workers) = self.off_site() else {
            return format!("The location check drops {answers}.");
        };
        format!(
            "The worker check finds {} off site, and drops their {answers}. The plain check would drop {}.",
            counted(workers.len(), "worker"),
            thousands(location.answers.failing())
        )
    }

    /// Which check suits this campaign, if the one in use drops anything.
    pub fn check_advice(&self) -> Option<&'static str> {
        let location = self.location().filter(|location| location.answers.failing() > 0)?;
        let answers = &location.campaign.answers;
        let has_lasting_ids = answers.len() >= FEW_ANSWERS * answers.workers().len();
        match self.scenario().settings().privacy.check {
            LocationCheck::Answer if has_lasting_ids => Some(
                "privacy.check = \"worker\" weighs all of a worker's answers, and usually does better.",
            ),
            LocationCheck::Cloak => {
                Some("The plain check is better where honest people often upload from elsewhere.")
            }
            _ => None,
        }
    }

    /// Lines for a readable report, to follow [`Self::check_sentence`].
    pub fn check_report(&self) -> Vec<String> {
        let (dropped, mut lines) = (self.off_site().unwrap_or_default(), Vec::new());
        let row = |[worker, passes, expected, on_site]: [&str; 4]| {
            format!("  {worker:<20}{passes:>12}{expected:>11}{on_site:>9}")
        };
        lines.extend(
            (!dropped.is_empty()).then(|| row(["worker", "passes", "by chance", "on site"])),
        );
        lines.extend(dropped.iter().take(WORKERS_TO_LIST).map(|(worker, presence)| {
            let name = fit(&printable(self.campaign().answers.workers().get(*worker)), 20);
            let passes = format!("{} of {}", presence.passes, presence.checked);
            row([&name, &passes, &format!("{:.1}", presence.expected), &percent(presence.on_site)])
        }));
        let rest = dropped.len().saturating_sub(WORKERS_TO_LIST);
        lines.extend((rest > 0).then(|| {
            format!("  and {} more; worker_check.csv lists every worker", thousands(rest))
        }));
        lines.extend(self.check_advice().map(str::to_owned));
        lines
    }

    pub(super) fn check_metrics(&self) -> Metrics {
        let mut metrics = Metrics::default();
        if self.location().is_some() {
            metrics.set(Name::WorkersOffSite, self.off_site().map(|workers| workers.len()));
        }
        metrics
    }

    pub(super) fn check_warnings(&self) -> Vec<String> {
        let Some(location) = self.location() else { return Vec::new() };
        let (privacy, campaign) = (&self.scenario().settings().privacy, location.campaign);
        let mut has_answered = vec![false; campaign.answers.workers().len()];
        campaign
            .answers
            .worker_column()
            .iter()
            .for_each(|&worker| has_answered[worker as usize] = true);
        let people = has_answered.into_iter().filter(|&has| has).count();
        let too_few =
            privacy.k.count().filter(|&k| privacy.k_counts == KCounts::People && k > people);
        let is_untimed =
            privacy.time_bucket != TimeBucket::None && campaign.visits.hours().next().is_none();
        [
            too_few.map(|k| {
                format!(
                    "privacy.k is {k}, but there are only {} to hide among",
                    counted(people, "worker")
                )
            }),
            is_untimed.then(|| {
                "privacy.time_bucket has no effect here, as the answers have no times".to_owned()
            }),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    pub(super) fn write_worker_check(&self, folder: &mut Folder) -> Result<()> {
        folder.sometimes_has(&["worker_check.csv"]);
        let (Some(check), campaign) = (self.worker_check(), self.campaign()) else { return Ok(()) };
        folder.csv("worker_check.csv", |csv| {
            let headers = ["worker", "checked", "passes", "expected_passes", "on_site", "kept"];
            csv.row(headers.into_iter().chain(campaign.is_stressed().then_some("simulated")))?;
            for (worker, name) in campaign.answers.workers().iter().enumerate() {
                csv.text(name);
                match check.workers[worker] {
                    Some(found) => csv
                        .value(found.checked)
                        .value(found.passes)
                        .value(format_args!("{:.3}", found.expected))
                        .probability(found.on_site),
                    None => csv.value(0).value(0).value(0).text(""),
                };
                csv.value(check.keeps(worker));
                if campaign.is_stressed() {
                    csv.value(campaign.is_added(worker));
                }
                csv.end_row()?;
            }
            Ok(())
        })
    }
}
