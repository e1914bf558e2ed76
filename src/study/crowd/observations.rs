//! All that is seen of workers besides what they answered, as witnesses and in words.

use std::sync::Arc;

use super::cache::Memo;
use super::forms::Forms;
use super::sites::SiteCheck;
use crate::aggregate::decisions::{Concern, WorkerRow};
use crate::aggregate::{Trust, Witness, Witnesses};
use crate::records::Answer;
use crate::statistics::{Interval, median, share};
use crate::study::campaign::Campaign;
use crate::text::counted;

/// A worker or a form is hasty below this share of the crowd's median time.
const HASTY_SHARE: f64 = 0.25;
/// Fewer answers than this show no habit.
const FEWEST_FOR_A_HABIT: usize = 5;
/// The shares of honest workers and of spammers without and with each habit, before anything is learnt.
const USUAL_HASTE: [[f64; 2]; 2] = [[0.95, 0.65], [0.05, 0.35]];
const USUAL_REPEATS: [[f64; 2]; 2] = [[0.98, 0.7], [0.02, 0.3]];

#[derive(Debug)]
pub(crate) struct Observations {
    pub sites: Option<Arc<SiteCheck>>,
    pub(super) witnesses: Witnesses,
    forms: Forms,
    /// The crowd's median seconds for an answer.
    usual_seconds: Option<f64>,
    hasty: Vec<Option<bool>>,
    /// By worker, their answers that have no origin, those placed by hand, and their repeated forms.
    missing: Habits,
    by_hand: Habits,
    repeats: Habits,
    /// The verdict without some workers. Every method and every part of a survey shares it.
    pub(super) trust: Memo<Vec<u32>, Trust>,
}

/// By worker, how often they did something, and how often they could have.
#[derive(Debug, Default)]
struct Habits {
    counts: Vec<[usize; 2]>,
    totals: [usize; 2],
}

impl Habits {
    fn new(counts: Vec<[usize; 2]>) -> Self {
        Self { totals: [0, 1].map(|at| counts.iter().map(|own| own[at]).sum()), counts }
    }

    /// Their counts, if they mostly do it, and clearly more often than the others.
    fn of_one_who_stands_out(&self, worker: usize) -> Option<[usize; 2]> {
        let [did, could] = *self.counts.get(worker)?;
        let (own, others) =
            (share(did, could)?, share(self.totals[0] - did, self.totals[1] - could)?);
        (own > 0.5 && Interval::of_share(own, could as f64).low > others).then_some([did, could])
    }
}

impl Observations {
    /// `elm` is by worker, the log-odds that the ELM gives. It may be empty.
    pub(super) fn new(campaign: &Campaign, sites: Option<Arc<SiteCheck>>, elm: Vec<f64>) -> Self {
        let (answers, visits) = (&campaign.answers, &campaign.visits);
        let count = |is_so: &dyn Fn(usize) -> bool| {
            let mut counts = vec![[0; 2]; answers.workers().len()];
            for (index, &worker) in answers.worker_column().iter().enumerate() {
                let [did, could] = &mut counts[worker as usize];
                (*did, *could) = (*did + usize::from(is_so(index)), *could + 1);
            }
            Habits::new(counts)
        };
        // A stress test makes up origins for some answers only.
        let [missing, by_hand] = match sites.is_some() && !campaign.is_stressed() {
            true => [
                count(&|at| visits.origin(at).is_none()),
                count(&|at| visits.is_placed_by_hand(at)),
            ],
            false => Default::default(),
        };
        let seconds = campaign.seconds.as_deref().unwrap_or_default();
        let usual_seconds = median(seconds.iter().flatten().copied().collect());
        let sizes = if seconds.is_empty() { Vec::new() } else { count(&|_| false).counts };
        let is_hasty = |(own, size): (&Option<f64>, [usize; 2])| {
            Some((*own)? < HASTY_SHARE * usual_seconds?).filter(|_| size[1] >= FEWEST_FOR_A_HABIT)
        };
        let hasty: Vec<_> = seconds.iter().zip(sizes).map(is_hasty).collect();
        let forms = Forms::of(campaign);
        let repeats = Habits::new(forms.repeats.clone());
        let repeaters = repeats.counts.iter().enumerate().map(|(worker, own)| {
            (own[1] >= FEWEST_FOR_A_HABIT).then(|| repeats.of_one_who_stands_out(worker).is_some())
        });
        let witnesses = Witnesses {
            location: sites.as_ref().map(|sites| sites.witness.clone()),
            // The ELM has seen their times already.
            haste: (elm.is_empty() && !hasty.is_empty())
                .then(|| Witness::of_marks(&USUAL_HASTE, hasty.iter().copied())),
            forms: (!forms.repeats.is_empty())
                .then(|| Witness::of_marks(&USUAL_REPEATS, repeaters)),
            elm,
        };
        let trust = Memo::default();
        Self { sites, witnesses, forms, usual_seconds, hasty, missing, by_hand, repeats, trust }
    }

    /// Whether a location check or the ELM is weighed as evidence.
    pub fn has_outside_witness(&self) -> bool {
        self.sites.is_some() || self.has_elm()
    }

    pub fn has_elm(&self) -> bool {
        !self.witnesses.elm.is_empty()
    }

    fn repeats_of(&self, worker: usize) -> Option<[usize; 2]> {
        self.repeats.of_one_who_stands_out(worker).filter(|own| own[1] >= FEWEST_FOR_A_HABIT)
    }

    /// What there is to say of `worker`, those things first that need a review.
    pub(super) fn concerns(&self, worker: usize, row: &WorkerRow) -> Vec<Concern> {
        let mut concerns = Vec::new();
        let mut add =
            |kind, needs_review, in_words| concerns.push(Concern { kind, in_words, needs_review });
        if let Some(seen) = self.sites.as_ref().and_then(|sites| sites.sightings[worker].as_ref()) {
            add("off site", seen.is_off_site(), seen.in_words.clone());
        }
        if let Some([did, could]) = self.missing.of_one_who_stands_out(worker) {
            add("no GPS", true, format!("no GPS on {did} of {}", counted(could, "answer")));
        }
        if let Some([did, could]) = self.by_hand.of_one_who_stands_out(worker) {
            let points = counted(could, "point");
            add(
                "hand-placed",
                true,
                format!("{did} of {points} have an accuracy of 0, as when placed by hand"),
            );
        }
        if let Some([did, could]) = self.repeats_of(worker) {
            let forms = counted(could + 1, "form");
            add("repeats forms", true, format!("{} of {forms} are near-identical", did + 1));
        }
        if let (Some(Some(true)), Some(own), Some(usual)) =
            (self.hasty.get(worker), row.seconds, self.usual_seconds)
        {
            let in_words = format!("takes {own:.1} s an answer, where most take {usual:.1} s");
            add("hasty", !row.shows_skill(), in_words);
        }
        if let Some(&elm) = self.witnesses.elm.get(worker).filter(|&&elm| elm > 0.0) {
            let score = 1.0 / (1.0 + (-elm).exp());
            let is_decisive = row.belief.is_discounted() && elm > row.belief.odds.location;
            add("behaviour", is_decisive, format!("the ELM scores them {score:.2}"));
        }
        concerns.sort_by_key(|concern| !concern.needs_review);
        concerns
    }

    /// What is doubtful in the way that the answer at `index` was given.
    pub fn doubts_of(&self, campaign: &Campaign, index: usize, answer: Answer) -> Vec<String> {
        let (visits, task) = (&campaign.visits, answer.task as usize);
        let far =
            self.sites.as_ref().and_then(|sites| sites.distance_astray(campaign, index, task));
        let is_expected = 2 * self.missing.totals[0] < self.missing.totals[1];
        let quick = visits.seconds(index).map(f64::from).zip(self.usual_seconds);
        let twin = self
            .repeats_of(answer.worker as usize)
            .and_then(|_| self.forms.twin_of(answer.worker, campaign.answers.tasks().get(task)));
        let doubts = [
            far.map(|distance| format!("sent from {distance} away")),
            (is_expected && visits.origin(index).is_none()).then(|| "no GPS".to_owned()),
            visits.is_placed_by_hand(index).then(|| "GPS placed by hand".to_owned()),
            quick
                .filter(|it| it.0 < HASTY_SHARE * it.1)
                .map(|(own, usual)| format!("took {own:.0} s, where most take {usual:.0} s")),
            twin.map(|other| format!("near-identical to the form for {other}")),
        ];
        doubts.into_iter().flatten().collect()
    }
}
