//! The spatial results as metrics, sentences and tables.

use super::{Costs, Geography, cloak_metrics};
use crate::error::Result;
use crate::files::output::Folder;
use crate::files::points::Listing;
use crate::privacy::attack::Exposure;
use crate::privacy::{Assessment, CloakMethod};
use crate::study::metrics::Metrics;
use crate::text::{counted, percent, thousands};

/// One attacker: what it knows, and how well it does.
pub(crate) struct Finding {
    pub attacker: &'static str,
    pub knows: &'static str,
    pub result: String,
}

impl Geography {
    pub fn costs(&self) -> Costs {
        Costs::of(&self.terrain, &self.assignment)
    }

    pub fn metrics(&self) -> Metrics {
        let (mut metrics, attacks, costs) = (Metrics::default(), &self.attacks, self.costs());
        let mut set = |mean: &str, worst: &str, exposure: Option<Exposure>| {
            metrics.set(mean, exposure.map(|exposure| exposure.mean));
            metrics.set(worst, exposure.map(|exposure| exposure.worst));
        };
        set("entropy_bits", "entropy_bits_worst", attacks.entropy_bits);
        set("distance_error_km", "distance_error_km_worst", attacks.distance_error_km);
        set("task_aware_success", "task_aware_success_worst", attacks.task_aware);
        set("theta", "theta_worst", attacks.theta);
        metrics.set("theta_holds", attacks.theta_holds());
        metrics.set("region_cloaks", self.answers.cloaks.count());
        metrics.merge(&cloak_metrics(&self.workers.assess()));
        metrics.set("slots", costs.slots);
        metrics.set("slots_filled", costs.slots_filled);
        metrics.set("tasks_short", costs.tasks_short);
        metrics.set("mean_travel_km", costs.mean_travel_km);
        metrics.set("offers_declined", costs.offers_declined);
        metrics.set("rewards_paid", costs.rewards_paid);
        metrics.set("spammer_reward_share", costs.spammer_reward_share);
        metrics
    }

    /// How workers' own positions were hidden.
    pub fn workers_sentence(&self) -> String {
        let Assessment { groups, min_group, area_km2, mean_displacement_km, .. } =
            self.workers.assess();
        let method = self.workers.params.method;
        if method == CloakMethod::Laplace {
            let km = mean_displacement_km.unwrap_or(0.0);
            return format!("Noise moves each worker's position by {km:.2} km on average.");
        }
        let (boxes, area) =
            (counted(groups.unwrap_or(0), "box"), area_km2.map_or(0.0, |area| area.mean));
        let sharing = if method.is_reciprocal() {
            format!("each shared by at least {}", min_group.unwrap_or(0))
        } else {
            format!("but {} is not reciprocal", method.name())
        };
        format!("Workers hide in {boxes} of {area:.2} sq km on average, {sharing}.")
    }

    /// What the assignment achieved and cost.
    pub fn assignment_sentence(&self) -> String {
        let costs = self.costs();
        let mut parts = vec![format!(
            "{} of {} filled",
            thousands(costs.slots_filled),
            counted(costs.slots, "slot")
        )];
        parts.extend(
            (costs.tasks_short > 0)
                .then(|| format!("{} left short", counted(costs.tasks_short, "task"))),
        );
        parts.extend(costs.mean_travel_km.map(|km| format!("{km:.2} km of travel for each")));
        parts.extend(
            (costs.offers_declined > 0)
                .then(|| format!("{} declined", counted(costs.offers_declined, "offer"))),
        );
        let paid =
            |share| format!("{:.2} paid ({} to spammers)", costs.rewards_paid, percent(share));
        parts.extend(costs.spammer_reward_share.map(paid));
        format!("{}.", parts.join(", "))
    }

    /// The four attackers, from the one who knows least.
    pub fn findings(&self) -> [Finding; 4] {
        let attacks = &self.attacks;
        let or_nothing =
            |result: Option<String>| result.unwrap_or_else(|| "has no answer to attack".to_owned());
        let cloak_only = attacks.entropy_bits.zip(attacks.distance_error_km).map(|(bits, km)| {
            format!(
                "is left with {:.2} bits of doubt (least {:.2}), and misses by {:.2} km (least {:.2})",
                bits.mean, bits.worst, km.mean, km.worst
            )
        });
        let history = attacks.theta.map(|Exposure { mean, worst }| {
            let verdict = if attacks.theta_holds() == Some(true) { "holds" } else { "is broken" };
            format!(
                "gains {mean:.3} (worst {worst:.3}), so theta = {} {verdict}",
                attacks.theta_allowed
            )
        });
        let names = |whom: &str, Exposure { mean, worst }| {
            format!("names {whom} {} of the time (worst {})", percent(mean), percent(worst))
        };
        let follows = if self.assignment.travels {
            "a worker's cloaks so far, their times and a top speed"
        } else {
            "a worker's cloaks, but nobody travels here, so their times tell nothing"
        };
        [
            ("cloak-only", "one answer's cloak", cloak_only),
            ("history", follows, history),
            (
                "task-aware",
                "which task an answer is for, and the share of spammers",
                attacks.task_aware.map(|chance| names("the region", chance)),
            ),
            (
                "algorithm-aware",
                "the method and everyone's position, and sees one worker's cloak",
                self.workers.assess().identification.map(|chance| names("the worker", chance)),
            ),
        ]
        .map(|(attacker, knows, result)| Finding {
            attacker,
            knows,
            result: or_nothing(result),
        })
    }

    /// Lines for a readable report.
    pub fn report(&self) -> Vec<String> {
        let mut lines = vec![self.assignment_sentence(), self.workers_sentence()];
        for Finding { attacker, knows, result } in self.findings() {
            lines.push(format!("The {attacker} attacker knows {knows}."));
            lines.push(format!("  It {result}."));
        }
        lines.push(LINKING_CAVEAT.to_owned());
        lines
    }

    /// Writes the positions in the form that `cloak` and scenarios read, the cloaks, and the visits.
    pub fn write(&self, folder: &mut Folder) -> Result<()> {
        let world = &self.terrain.world;
        folder.csv("task_positions.csv", |csv| {
            csv.row(["id", "x_km", "y_km", "start", "deadline", "reward", "cloak"])?;
            world.tasks.iter().enumerate().try_for_each(|(id, task)| {
                csv.text(world.task_names.get(id)).value(task.place.x).value(task.place.y);
                csv.value(task.open.start).value(task.open.end).value(task.reward);
                csv.value(self.answers.cloaks.cloak_of(id) + 1).end_row()
            })
        })?;
        folder.csv("worker_positions.csv", |csv| {
            csv.row(["id", "x_km", "y_km", "start", "end", "reach_km", "capacity"])?;
            world.workers.iter().enumerate().try_for_each(|(id, worker)| {
                csv.text(world.worker_names.get(id)).value(worker.place.x).value(worker.place.y);
                csv.value(worker.shift.start).value(worker.shift.end);
                csv.value(worker.reach_km).value(worker.capacity).end_row()
            })
        })?;
        folder.csv("worker_cloaks.csv", |csv| {
            let ids: Vec<_> = world.worker_names.iter().map(str::to_owned).collect();
            Listing::Rows { release: &self.workers, ids: &ids, extra: &[] }.write_csv(csv)
        })?;
        folder.csv("visits.csv", |csv| {
            csv.row(["task", "worker", "accepted", "submitted", "cloak", "passes_check"])?;
            self.assignment.visits.iter().enumerate().try_for_each(|(id, visit)| {
                csv.text(world.task_names.get(visit.task as usize));
                csv.text(world.worker_names.get(visit.worker as usize));
                csv.value(visit.accepted).value(visit.submitted);
                csv.value(self.answers.cloak_of_visit(id) + 1)
                    .value(self.answers.passes[id])
                    .end_row()
            })
        })
    }
}

pub(crate) const LINKING_CAVEAT: &str =
    "k hides a place only from someone who cannot link the answer to its task.";
