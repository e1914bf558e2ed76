//! Which camps a crowd has, and which of them is the honest one.
//!
//! Given a second camp, any real crowd would fill it with its shared mistakes. So a ring is kept
//! only if its members agree with each other and their labels are unrelated to the honest camp's.

use super::Witnesses;
use super::camps::Camps;
use super::concord::Concord;
use super::mixture::IMAGINED;
use super::question::Question;
use crate::aggregate::by_worker::ByWorker;
use crate::aggregate::collusion::{self, root};
use crate::aggregate::special::{exp, ln};
use crate::error::Result;
use crate::progress::Progress;
use crate::statistics::mean;

const MOST_RINGS: usize = 6;
/// The pairs of answers that the search for copiers may compare.
const COMPARISONS: f64 = 2e7;
/// Standard errors above chance at which workers are taken to agree.
const CLEAR: f64 = 5.0;
/// Two camps whose labels are more correlated than this are schools of one honest crowd.
const RELATED: f64 = 0.35;
/// Copiers who agree this well are one voice, even if what they copy is honest work.
const AS_ONE: f64 = 0.85;

/// Some of the workers.
type Group = Vec<bool>;

pub(super) struct Search<'a, 'b> {
    questions: &'b [Question<'b>],
    witnesses: &'a Witnesses,
    /// By worker, the log-odds against them that owe nothing to other workers' answers.
    suspicion: Vec<f64>,
    progress: &'b Progress,
}

impl<'a, 'b> Search<'a, 'b> {
    pub fn run(
        questions: &'b [Question<'b>],
        witnesses: &'a Witnesses,
        workers: usize,
        progress: &'b Progress,
    ) -> Result<Camps<'a>> {
        let mut suspicion: Vec<_> = (0..workers).map(|at| witnesses.at_first(at)).collect();
        questions.iter().for_each(|question| question.add_gold(&mut suspicion));
        let search = Self { questions, witnesses, suspicion, progress };
        let mut camps = search.fit(&[vec![true; workers]])?;
        let usual = mean(search.suspicion.iter().copied()).unwrap_or(0.0);
        let suspects: Group = search.suspicion.iter().map(|&own| own > usual + 1e-6).collect();
        let copying = search.copying(&camps)?;
        let copiers: Group = copying.iter().map(Option::is_some).collect();
        while camps.count() <= MOST_RINGS {
            let rings: Vec<_> = (1..camps.count()).map(|camp| camps.members(camp)).collect();
            let is_free = |worker: usize| !rings.iter().any(|ring| ring[worker]);
            let strays: Group = camps.members(0).iter().map(|follows| !follows).collect();
            let mut found = None;
            for founders in [&largest(&copying, &is_free), &copiers, &suspects, &strays] {
                let ring: Group = (0..workers).map(|at| founders[at] && is_free(at)).collect();
                if found.is_none() && ring.contains(&true) && search.agree(&ring) {
                    let rest = (0..workers).map(|at| !ring[at] && is_free(at)).collect();
                    found = search
                        .with_ring([vec![rest], rings.clone(), vec![ring]].concat(), &copiers)?;
                }
            }
            let Some(found) = found else { break };
            camps = search.untangled(found, &copiers)?;
        }
        Ok(camps)
    }

    fn fit(&self, founders: &[Group]) -> Result<Camps<'a>> {
        let mut says: Vec<Vec<_>> =
            founders.iter().map(|group| group.iter().map(|&is| f64::from(is)).collect()).collect();
        // The least suspect have a full say in the honest camp, even if everyone is suspect.
        let least = self.suspicion.iter().copied().fold(f64::MAX, f64::min).max(0.0);
        for (say, suspicion) in says[0].iter_mut().zip(&self.suspicion) {
            *say *= exp((least - suspicion).min(0.0));
        }
        Camps::fit(self.questions, self.witnesses, &says, self.progress)
    }

    /// The fit from these founders, if its last camp proves to be a camp of its own. That one
    /// becomes the honest camp if it is the more credible.
    fn with_ring(&self, founders: Vec<Group>, copiers: &[bool]) -> Result<Option<Camps<'a>>> {
        let camps = self.fit(&founders)?;
        let mut groups: Vec<_> = (0..camps.count()).map(|camp| camps.members(camp)).collect();
        let last = groups.len() - 1;
        let pair = [&groups[0][..], &groups[last][..]];
        let within = pair.map(|group| Concord::within(self.questions, group));
        let between = Concord::between(self.questions, pair);
        let related = RELATED * (within[0].kappa() * within[1].kappa()).sqrt();
        // Camps that seldom meet, such as those of two projects in one file, have no quarrel.
        let is_unrelated = between.kappa() + 2.0 / between.pairs.sqrt() < related;
        let is_more_credible = self.credibility(pair, &within) < 0.0;
        let is_copied = within[1].kappa() > AS_ONE
            && !is_more_credible
            && (0..copiers.len()).any(|at| pair[1][at] && copiers[at]);
        if within.iter().any(|camp| camp.z() < CLEAR) || !(is_unrelated || is_copied) {
            return Ok(None);
        }
        if !is_more_credible {
            return Ok(Some(camps));
        }
        groups.swap(0, last);
        self.fit(&groups).map(Some)
    }

    /// Where workers keep to districts, the newest ring and the honest camp can be each other's in
    /// some of them. Then those who hardly ever differ from their camp found a tighter ring.
    fn untangled(&self, camps: Camps<'a>, copiers: &[bool]) -> Result<Camps<'a>> {
        let last = camps.count() - 1;
        let mut founders: Vec<_> = (0..=last).map(|camp| camps.members(camp)).collect();
        let tightness = |ring: &[bool]| Concord::within(self.questions, ring).kappa();
        let before = tightness(&founders[last]);
        let is_rigid = |at| camps.attention(at, 0) + camps.attention(at, last) > AS_ONE;
        [founders[0], founders[last]] = [false, true].map(|side| {
            let is_in_either = |at: usize| founders[0][at] || founders[last][at];
            (0..copiers.len()).map(|at| is_in_either(at) && is_rigid(at) == side).collect()
        });
        let is_possible = self.agree(&founders[0]) && self.agree(&founders[last]);
        let other = if is_possible { self.with_ring(founders, copiers)? } else { None };
        Ok(other.filter(|other| tightness(&other.members(last)) > before).unwrap_or(camps))
    }

    /// The log-odds that the first of two camps is the honest one.
    fn credibility(&self, pair: [&[bool]; 2], within: &[Concord; 2]) -> f64 {
        let members = |camp: usize| (0..pair[camp].len()).filter(move |&at| pair[camp][at]);
        let usual = mean(members(0).chain(members(1)).map(|at| self.suspicion[at])).unwrap_or(0.0);
        let [first, second] = [0, 1].map(|camp| {
            // They are weighed where they meet. People who work alone differ now and then, so a
            // camp that never does counts for less.
            let independence = (1.05 - within[camp].kappa().clamp(0.0, 1.0).sqrt()).sqrt();
            let voices = (self.contested(pair, camp) * independence).max(1e-9);
            let against: f64 = members(camp).map(|at| self.suspicion[at] - usual).sum();
            // The imaginary workers say how strongly spammers are expected to be the fewer.
            (IMAGINED[0] - IMAGINED[1]) * ln(voices) - against
        });
        first - second
    }

    /// How many answers `camp` gives to the tasks that both camps answer.
    fn contested(&self, pair: [&[bool]; 2], camp: usize) -> f64 {
        let of_question = |Question { answers, .. }: &Question| {
            let of_task = |task| {
                let workers = &answers.worker_column()[answers.range(task)];
                let counts =
                    pair.map(|group| workers.iter().filter(|&&at| group[at as usize]).count());
                if counts.contains(&0) { 0 } else { counts[camp] }
            };
            (0..answers.tasks().len()).map(of_task).sum::<usize>()
        };
        self.questions.iter().map(of_question).sum::<usize>() as f64
    }

    fn agree(&self, group: &[bool]) -> bool {
        Concord::within(self.questions, group).z() > CLEAR
    }

    /// For each worker who copies, one of those to whom copying links them. A ring can hold a corner
    /// of the honest camp, where none of them would be seen to stray.
    fn copying(&self, camps: &Camps) -> Result<Vec<Option<usize>>> {
        let workers = self.suspicion.len();
        let (mut links, mut copies) = (Vec::from_iter(0..workers), vec![false; workers]);
        let is_idle = |at: usize| camps.standings[at].idles > 0.5 && camps.leans(at);
        let comparisons = COMPARISONS / self.questions.len() as f64;
        for Question { answers, .. } in self.questions.iter().filter(|it| !it.answers.is_empty()) {
            let by_worker = ByWorker::new(answers);
            let found = collusion::find(answers, &by_worker, is_idle, comparisons, self.progress)?;
            for (worker, found) in found.iter().enumerate() {
                for partner in &found.partners {
                    let own = root(&mut links, worker);
                    links[own] = root(&mut links, partner.worker as usize);
                    copies[worker] = true;
                }
            }
        }
        Ok((0..workers).map(|at| copies[at].then(|| root(&mut links, at))).collect())
    }
}

/// The largest set of linked copiers who are still free.
fn largest(copying: &[Option<usize>], is_free: &dyn Fn(usize) -> bool) -> Group {
    let mut sizes = vec![0; copying.len()];
    (0..copying.len())
        .filter(|&at| is_free(at))
        .filter_map(|at| copying[at])
        .for_each(|it| sizes[it] += 1);
    let largest = (0..sizes.len()).max_by_key(|&set| sizes[set]);
    copying.iter().map(|&set| set.is_some() && set == largest).collect()
}
