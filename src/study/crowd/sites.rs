//! The location check as evidence: where each worker was seen to answer from.

use super::AnswerCloaks;
use crate::aggregate::Witness;
use crate::geo::Point;
use crate::privacy::{DistanceCheck, Fix, Presence, USUAL_PRESENCE, USUAL_WHEREABOUTS};
use crate::statistics::median;
use crate::study::campaign::Campaign;
use crate::text::{counted, three_figures};

#[derive(Debug)]
pub(crate) struct SiteCheck {
    pub(super) witness: Witness,
    /// By worker. One of whom the check saw nothing has none.
    pub sightings: Vec<Option<Sighting>>,
    by_distance: Option<DistanceCheck>,
    /// By worker, under the check on cloaks.
    pub presences: Vec<Presence>,
}

/// What the check alone makes of one worker.
#[derive(Debug, Clone)]
pub(crate) struct Sighting {
    /// The probability that they are mostly away from their tasks.
    pub off_site: f64,
    /// Their answers that came from elsewhere.
    pub astray: usize,
    pub in_words: String,
}

impl Sighting {
    pub fn is_off_site(&self) -> bool {
        self.off_site > 0.5
    }
}

impl SiteCheck {
    pub(super) fn by_distance(campaign: &Campaign) -> Self {
        // A form's questions share one fix, so each worker is seen through their longest part.
        let mut fixes = vec![Vec::new(); campaign.answers.workers().len()];
        for part in campaign.parts() {
            let mut own = vec![Vec::new(); fixes.len()];
            for (index, answer) in part.answers.iter().enumerate() {
                own[answer.worker as usize].extend(fix(part, index, answer.task as usize));
            }
            for (kept, own) in fixes.iter_mut().zip(own).filter(|it| it.1.len() > it.0.len()) {
                *kept = own;
            }
        }
        let check = DistanceCheck::fit(&fixes);
        let sightings = check.workers.iter().zip(&fixes).map(|(found, own)| {
            let (found, all) = ((*found)?, counted(own.len(), "answer"));
            let far: Vec<_> =
                own.iter().filter(|it| check.is_far(it)).map(|it| it.distance).collect();
            let astray = far.len();
            let in_words = match median(far).map(in_km_or_m) {
                Some(usual) if astray == 1 => {
                    format!("1 of {all} sent from off site, {usual} away")
                }
                Some(usual) => {
                    format!("{astray} of {all} sent from off site, typically {usual} away")
                }
                None if found.is_still => {
                    format!("{all} sent from one spot, while the tasks moved")
                }
                None => format!("{} of {all} sent from the site", own.len()),
            };
            Some(Sighting { off_site: found.away, astray, in_words })
        });
        let likelihoods =
            check.workers.iter().map(|it| it.map_or(vec![], |it| it.likelihoods.into()));
        Self {
            witness: Witness { usual: &USUAL_WHEREABOUTS, likelihoods: likelihoods.collect() },
            sightings: sightings.collect(),
            by_distance: Some(check),
            presences: Vec::new(),
        }
    }

    pub(super) fn on_cloaks(campaign: &Campaign, cloaks: &AnswerCloaks) -> Self {
        let presences = cloaks.presences(campaign);
        let sighting = |own: &Presence| {
            let (passes, checks) = (own.passes, counted(own.checked, "check"));
            Some(Sighting {
                off_site: 1.0 - own.on_site()?,
                astray: own.checked - passes,
                in_words: format!(
                    "passed {passes} of {checks}, where chance gives {:.1}",
                    own.expected
                ),
            })
        };
        let likelihoods = presences.iter().map(Presence::likelihoods).collect();
        Self {
            witness: Witness { usual: &USUAL_PRESENCE, likelihoods },
            sightings: presences.iter().map(sighting).collect(),
            by_distance: None,
            presences,
        }
    }

    /// How far off the answer at `index` was sent from, if the check by distance doubts it.
    pub fn distance_astray(
        &self,
        campaign: &Campaign,
        index: usize,
        task: usize,
    ) -> Option<String> {
        let check = self.by_distance.as_ref()?;
        fix(campaign, index, task).filter(|fix| check.is_far(fix)).map(|it| in_km_or_m(it.distance))
    }
}

/// A point that was placed by hand shows nothing of where its worker stood.
fn fix(campaign: &Campaign, index: usize, task: usize) -> Option<Fix> {
    let (places, visits) = (campaign.places.as_ref()?, &campaign.visits);
    let origin = visits.origin(index).filter(|_| !visits.is_placed_by_hand(index))?;
    let (place, in_metres) = (places.of(task)?, |at: Point| Point::new(1e3 * at.x, 1e3 * at.y));
    Some(Fix {
        origin: in_metres(origin),
        task: in_metres(place),
        distance: 1e3 * places.distance_km(place, origin),
        accuracy: visits.accuracy(index).unwrap_or(0.0).into(),
    })
}

fn in_km_or_m(metres: f64) -> String {
    match metres {
        ..999.5 => format!("{metres:.0} m"),
        ..10_000.0 => format!("{:.1} km", metres / 1e3),
        _ => format!("{} km", three_figures(metres / 1e3)),
    }
}
