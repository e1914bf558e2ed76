//! Finding workers who share their answers.
//!
//! Colluders can capture EM, which then trusts them, so nothing here uses a method's labels. Pairs
//! who match where the crowd does not explain it are joined into rings. A ring is then put to a
//! test that experts pass: people who agree because they are right also agree with everyone else.

use std::hint::black_box;

use rayon::prelude::*;

use crate::aggregate::by_worker::{ByWorker, class_counts, favourite, is_constant, place_of};
use crate::error::Result;
use crate::progress::Progress;
use crate::records::Answers;
use crate::statistics::Interval;
use crate::statistics::share;

/// Fewer tasks cannot tell collusion from luck.
const FEWEST_TASKS: usize = 5;
/// How often colluders are allowed to differ.
const SLIP: f64 = 0.02;
/// The chance of linking any pair of a crowd by luck is kept to about this.
const FALSE_ALARM: f64 = 0.05;
const MOST_PARTNERS: usize = 5;
/// Comparisons of two answers, shared among the workers. Beyond it, each worker is compared on
/// their least crowded tasks only.
pub(super) const COMPARISONS: f64 = 4e8;
/// Against a pair who match on this many tasks, the word of a lone outsider counts too.
const LONG_COPY: u32 = 50;
/// This many tasks are enough to show how often outsiders agree.
const MOST_FOR_AGREEMENT: usize = 2_000;
/// Each part has scratch space as long as the crowd, so there are few.
const PARTS: usize = 16;

/// What is known of one worker's collusion.
#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct Collusion {
    /// The evidence, in bits, that the closest other worker shares answers with this one.
    pub bits: Option<f64>,
    /// The closest members of their ring, closest first. Empty unless they are in one.
    pub partners: Vec<Partner>,
}

/// How two workers compare on the tasks that both answered.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Partner {
    pub worker: u32,
    pub shared: u32,
    pub matches: u32,
    /// Matches that the other workers on the task outvote.
    pub against_vote: u32,
    /// The log-likelihood ratio of one shared guess against two independent answers.
    guessing: f32,
    /// The surprise of the matches against the vote, which also gives away a copy of honest work.
    surprise: f32,
}

impl Partner {
    #[inline(always)]
    fn add(&mut self, other: &Self) {
        self.shared += other.shared;
        self.matches += other.matches;
        self.against_vote += other.against_vote;
        self.guessing += other.guessing;
        self.surprise += other.surprise;
    }

    fn is_copy(&self) -> bool {
        f64::from(self.shared - self.matches) <= SLIP * f64::from(self.shared)
    }

    fn strength(&self) -> f64 {
        f64::from(if self.is_copy() { self.guessing.max(self.surprise) } else { self.guessing })
    }
}

/// Those who are `discounted` have no say in whether a ring passes for experts. About `comparisons`
/// pairs of answers are compared.
pub(super) fn find(
    answers: &Answers,
    by_worker: &ByWorker,
    discounted: impl Fn(usize) -> bool,
    comparisons: f64,
    progress: &Progress,
) -> Result<Vec<Collusion>> {
    let workers = by_worker.workers();
    progress.begin("looking for collusion", workers)?;
    let pairs_on = |task| (answers.range(task).len() as f64).powi(2);
    let pairs = (0..answers.tasks().len()).map(pairs_on).sum::<f64>().min((workers as f64).powi(2));
    let search = Search {
        answers,
        by_worker,
        leads: (0..answers.tasks().len())
            .into_par_iter()
            .map_init(
                || vec![0; answers.classes().len()],
                |votes, task| Lead::of(&answers.class_column()[answers.range(task)], votes),
            )
            .collect(),
        comparisons,
        least_strength: (pairs / FALSE_ALARM).ln(),
    };
    let mut found = vec![Collusion::default(); workers];
    let part_size = workers.div_ceil(PARTS).max(1);
    found.par_chunks_mut(part_size).enumerate().try_for_each(|(part, found)| {
        let mut meetings = Meetings::new(workers);
        found.iter_mut().zip(part * part_size..).try_for_each(|(found, worker)| {
            *found = search.examine(worker, &mut meetings);
            progress.advance(1)
        })
    })?;
    keep_only_rings(answers, by_worker, discounted, &mut found);
    Ok(found)
}

/// A task's commonest answer, and by how many votes it leads the next.
#[derive(Debug, Clone, Copy)]
struct Lead {
    class: u16,
    margin: u32,
}

impl Lead {
    /// `votes` has a zero for each class, before and after.
    fn of(given: &[u16], votes: &mut [u32]) -> Self {
        given.iter().for_each(|&class| votes[usize::from(class)] += 1);
        // As one number, so that ranking takes no branch. The first of tied classes leads.
        let (mut first, mut second) = (0, 0);
        for &class in given {
            let count = std::mem::take(&mut votes[usize::from(class)]);
            let rank = u64::from(count) << 16 | u64::from(!class);
            (first, second) = (first.max(rank), second.max(first.min(rank)));
        }
        Self { class: !(first as u16), margin: ((first >> 16) - (second >> 16)) as u32 }
    }

    /// Whether `class` would still lead or tie with `votes` of its votes taken away.
    fn holds_without(self, class: u16, votes: u32) -> bool {
        (self.class == class) & (self.margin >= votes)
    }
}

struct Search<'a> {
    answers: &'a Answers,
    by_worker: &'a ByWorker,
    leads: Vec<Lead>,
    comparisons: f64,
    least_strength: f64,
}

/// Those whom one worker has met so far.
struct Meetings {
    /// For every worker.
    partners: Vec<Partner>,
    /// The first `count` are those who share a task, in the order of meeting.
    met: Vec<u32>,
    count: usize,
}

impl Meetings {
    fn new(workers: usize) -> Self {
        Self { partners: vec![Partner::default(); workers], met: vec![0; workers + 1], count: 0 }
    }

    /// Adds one of two `terms` to each of a task's workers, by whether they gave `class`. Who matches
    /// and who is new cannot be predicted, so neither is a branch.
    fn add(&mut self, workers: &[u32], given: &[u16], class: u16, terms: &[Partner; 2]) {
        let (partners, met) = (&mut self.partners[..], &mut self.met[..]);
        let (mut count, mut previous) = (self.count, u32::MAX);
        for (&worker, &own) in workers.iter().zip(given) {
            if std::mem::replace(&mut previous, worker) != worker {
                let partner = &mut partners[worker as usize];
                met[count] = worker;
                count += usize::from(partner.shared == 0);
                partner.add(&terms[usize::from(own == class)]);
            }
        }
        self.count = count;
    }

    /// Gives each partner, and forgets them.
    fn drain(&mut self) -> impl Iterator<Item = Partner> {
        let Self { partners, met, count } = self;
        let take =
            |&worker: &u32| Partner { worker, ..std::mem::take(&mut partners[worker as usize]) };
        met[..std::mem::take(count)].iter().map(take)
    }
}

impl Search<'_> {
    /// `meetings` is empty before and after.
    fn examine(&self, worker: usize, meetings: &mut Meetings) -> Collusion {
        self.compare(worker, meetings);
        let (mut closest, mut partners) = (f32::NEG_INFINITY, Vec::new());
        for partner in meetings.drain().filter(|partner| partner.worker as usize != worker) {
            closest = if partner.guessing > closest { partner.guessing } else { closest };
            let is_strong = |nats: f32| f64::from(nats) >= self.least_strength;
            if is_strong(partner.guessing) || is_strong(partner.surprise) {
                partners.push(partner);
            }
        }
        partners.retain(|partner| partner.strength() >= self.least_strength);
        partners.sort_by(|a, b| b.strength().total_cmp(&a.strength()));
        let partners = partners.into_iter().take(MOST_PARTNERS).collect::<Box<[_]>>().into_vec();
        Collusion { bits: closest.is_finite().then(|| to_bits(closest.into())), partners }
    }

    /// Compares `worker` with everyone who shares a task, and with themself.
    fn compare(&self, worker: usize, meetings: &mut Meetings) {
        if self.by_worker.of(worker).len() < FEWEST_TASKS {
            return;
        }
        let (workers, classes) = (self.answers.worker_column(), self.answers.class_column());
        let own: Vec<_> = self.by_worker.tasks_of(worker).map(|repeats| repeats[0]).collect();
        let habits = class_counts(own.iter().map(|given| given.class));
        // In loops of their own, many fetches from the large tables are under way at once.
        let fetched = own.iter().map(|given| {
            let task = given.task as usize;
            (given.class, self.leads[task], self.answers.range(task))
        });
        let mut own: Vec<_> = fetched.collect();
        black_box(own.iter().fold(0, |any, (.., others)| {
            any | workers[others.start] | u32::from(classes[others.start])
        }));
        if !own.is_sorted_by_key(|(.., others)| others.len()) {
            own.sort_by_key(|(.., others)| others.len());
        }

        let tasks = own.len() as f64;
        let with_vote = own.iter().filter(|(class, lead, _)| lead.holds_without(*class, 1));
        let with_vote = with_vote.count() as f64 / tasks;
        let terms: Vec<_> =
            habits.iter().map(|&(_, count)| terms(count as f64 / tasks, with_vote)).collect();
        let mut budget = (self.comparisons * tasks / self.answers.len() as f64) as usize;
        for (class, lead, others) in own {
            let Some(left) = budget.checked_sub(others.len()) else { break };
            budget = left;
            let terms =
                &terms[place_of(&habits, class)][usize::from(!lead.holds_without(class, 2))];
            meetings.add(&workers[others.clone()], &classes[others], class, terms);
        }
    }
}

/// What one shared task adds to a partner: by whether the answer is outvoted, and then by whether it
/// is matched. Someone with a strong `habit` of that answer, or who mostly goes `with_vote`, is
/// matched without any plot.
fn terms(habit: f64, with_vote: f64) -> [[Partner; 2]; 2] {
    let miss = Partner { shared: 1, guessing: (2.0 * SLIP).ln() as f32, ..Partner::default() };
    let (surprise, explained) = (-habit.ln(), 2.0 * (with_vote / habit).max(1.0).ln());
    let along = Partner { matches: 1, guessing: (surprise - explained) as f32, ..miss };
    let surprise = surprise as f32;
    [[miss, along], [miss, Partner { against_vote: 1, guessing: surprise, surprise, ..along }]]
}

fn to_bits(nats: f64) -> f64 {
    nats.max(0.0) / std::f64::consts::LN_2
}

/// Joins linked workers into rings, and clears the partners of each ring that passes for experts.
fn keep_only_rings(
    answers: &Answers,
    by_worker: &ByWorker,
    discounted: impl Fn(usize) -> bool,
    found: &mut [Collusion],
) {
    let links: Vec<_> = found
        .iter()
        .enumerate()
        .flat_map(|(worker, found)| found.partners.iter().map(move |&partner| (worker, partner)))
        .collect();
    if links.is_empty() {
        return;
    }
    let mut ring_of: Vec<_> = (0..found.len()).collect();
    for &(worker, partner) in &links {
        let other = partner.worker as usize;
        let (own_ring, other_ring) = (root(&mut ring_of, worker), root(&mut ring_of, other));
        ring_of[own_ring] = other_ring;
        if found[other].partners.is_empty() {
            found[other].partners.push(Partner { worker: worker as u32, ..partner });
        }
    }
    let linked: Vec<_> = found.iter().map(|found| !found.partners.is_empty()).collect();
    let mut members: Vec<_> = (0..found.len())
        .filter(|&worker| linked[worker])
        .map(|worker| (root(&mut ring_of, worker), worker))
        .collect();
    members.sort_unstable();
    // Constant workers agree with each other without being right, which would raise the bar.
    let is_outsider = |worker: usize| {
        let given = by_worker.of(worker);
        !linked[worker]
            && !discounted(worker)
            && (given.len() < FEWEST_TASKS || !is_constant(favourite(given).1, given.len() as u32))
    };
    let outsider: Vec<_> = (0..found.len()).map(is_outsider).collect();
    for ring in members.chunk_by(|a, b| a.0 == b.0) {
        let ring: Vec<_> = ring.iter().map(|member| member.1).collect();
        let mut links = ring.iter().flat_map(|&worker| &found[worker].partners);
        let is_exact = links.any(|link| link.is_copy() && link.shared >= LONG_COPY);
        let colludes = strays_from_outsiders(answers, by_worker, &ring, is_exact, &outsider);
        for worker in ring {
            let found = &mut found[worker];
            if colludes {
                found.bits =
                    Some(to_bits(found.partners[0].strength()).max(found.bits.unwrap_or(0.0)));
            } else {
                found.partners.clear();
            }
        }
    }
}

/// The set that a member is in, in a forest of disjoint sets.
pub(super) fn root(parents: &mut [usize], mut worker: usize) -> usize {
    while parents[worker] != worker {
        parents[worker] = parents[parents[worker]];
        worker = parents[worker];
    }
    worker
}

/// Whether `ring` agrees with unlinked workers clearly less than people who are nearly always
/// right would. Those agree with an outsider as often as the outsider is right, which follows
/// from how often outsiders agree with each other.
fn strays_from_outsiders(
    answers: &Answers,
    by_worker: &ByWorker,
    ring: &[usize],
    is_exact: bool,
    outsider: &[bool],
) -> bool {
    let mut given: Vec<_> = ring.iter().flat_map(|&worker| by_worker.of(worker)).collect();
    given.sort_by_cached_key(|given| given.task);
    given.dedup_by_key(|given| given.task);
    let (mut with_ring, mut among_outsiders) = (Vec::new(), Vec::new());
    for given in given {
        let counts = outsiders_on(answers, given.task as usize, outsider);
        let total = counts.iter().map(|entry| entry.1).sum::<usize>();
        let same = counts.iter().find(|entry| entry.0 == given.class).map_or(0, |entry| entry.1);
        with_ring.extend(share(same, total).filter(|_| total > 1 || is_exact));
        among_outsiders.extend(agreement(&counts));
    }
    if 2 * among_outsiders.len() < with_ring.len() {
        // The ring's tasks mostly have one outsider, so other tasks must show how outsiders agree.
        let tasks = answers.tasks().len();
        let spaced = (0..tasks).step_by(tasks.div_ceil(MOST_FOR_AGREEMENT));
        among_outsiders =
            spaced.filter_map(|task| agreement(&outsiders_on(answers, task, outsider))).collect();
    }
    let (Some(with_ring), Some(among)) =
        (Interval::of_mean(&with_ring), Interval::of_mean(&among_outsiders))
    else {
        return false;
    };
    // Solves agreement = accuracy² + (1 − accuracy)² / (classes − 1).
    let chance = 1.0 / answers.classes().len() as f64;
    let accuracy = chance + ((among.low - chance).max(0.0) * (1.0 - chance)).sqrt();
    with_ring.high < among.low.midpoint(accuracy)
}

fn outsiders_on(answers: &Answers, task: usize, outsider: &[bool]) -> Vec<(u16, usize)> {
    let outsiders = answers.of_task(task).filter(|answer| outsider[answer.worker as usize]);
    class_counts(outsiders.map(|answer| answer.class))
}

/// The share of the pairs of answers that match, if there are any pairs.
fn agreement(counts: &[(u16, usize)]) -> Option<f64> {
    let total = counts.iter().map(|entry| entry.1).sum::<usize>();
    share(counts.iter().map(|entry| entry.1 * (entry.1 - 1)).sum(), total * total.saturating_sub(1))
}
