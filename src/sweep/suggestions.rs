//! Experiments that are worth running on any scenario of a kind.

use crate::aggregate::Method;
use crate::metrics::Name;
use crate::scenario::experiments::{Axis, Change, Experiment};
use crate::scenario::{Crowd, Scenario, Study};

/// Its name, what it shows, and its varied keys with their values as typed.
fn experiment(name: &str, description: &str, vary: &[(&str, &str)]) -> Option<Experiment> {
    let axes = vary.iter().map(|(key, values)| Axis::typed(key, values).ok());
    let varying = Experiment::varying(axes.collect::<Option<_>>()?);
    Some(Experiment { name: name.to_owned(), description: Some(description.to_owned()), ..varying })
}

fn listed(values: impl IntoIterator<Item = impl ToString>) -> String {
    values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(",")
}

/// The stress test of a scenario that has none of its own.
pub(super) const USUAL_STRESS: [(&str, &str); 2] =
    [("stress.share", "0.4"), ("stress.strategy", "mimic")];

/// What k costs on a real campaign of `places`. `roam` flatters the check, so `near` stands beside it.
fn stress_test(scenario: &Scenario, places: usize) -> Option<Experiment> {
    let mut counts: Vec<_> = [300, 100, 30, 10, 4, 2].map(|cloaks| (places / cloaks).max(1)).into();
    counts.insert(0, 1);
    counts.dedup();
    let vary = [("privacy.k", &*(listed(counts) + ",all")), ("stress.origin", "roam,near")];
    let usual = USUAL_STRESS.iter().filter(|_| scenario.settings().stress.share == 0.0);
    let score = if scenario.settings().answers.truth.is_some() {
        Name::Accuracy
    } else {
        Name::CleanAgreement
    };
    Some(Experiment {
        set: usual.filter_map(|(key, value)| Change::typed(key, value).ok()).collect(),
        plot: [score, Name::EntropyBits].map(|name| name.as_str().to_owned()).into(),
        ..experiment(
            "stress",
            "What k costs a check on cloaks, with simulated mimics added",
            &vary,
        )?
    })
}

/// `places` is the number of tasks that have one, once real answers have been read.
pub(crate) fn suggestions(scenario: &Scenario, places: Option<usize>) -> Vec<Experiment> {
    let settings = scenario.settings();
    // `or` refuses more than two classes, and a file has yet to say how many it has.
    let is_binary = scenario.study().answers().is_none() && settings.tasks.classes == 2;
    let methods = Method::ALL.iter().filter(|&&method| is_binary || method != Method::Or);
    let methods = listed(methods);
    let methods =
        experiment("methods", "How the aggregation methods compare", &[("em.method", &methods)]);
    let mut all = Vec::new();
    match scenario.study() {
        Study::Crowd(Crowd::Answers(_)) => {
            let smoothing = [("em.smoothing", "0,0.25,0.5,1,2,4")];
            let smoothing =
                experiment("smoothing", "How much smoothing matters to Dawid-Skene", &smoothing)
                    .map(|it| Experiment {
                        set: Change::typed("em.method", "dawid-skene").into_iter().collect(),
                        ..it
                    });
            // Real answers are the same on every seed.
            let once = |experiment| Experiment { repeats: 1, ..experiment };
            all.extend([
                places.and_then(|places| stress_test(scenario, places)),
                methods.map(once),
                smoothing.map(once),
            ]);
        }
        Study::Release(_) => {
            let k = experiment(
                "k",
                "What a larger k costs in the size of the boxes",
                &[("privacy.worker_k", "2,5,10,20,50")],
            );
            let plot = vec![Name::MedianDiagonalKm.as_str().to_owned()];
            all.push(k.map(|experiment| Experiment { repeats: 1, plot, ..experiment }));
        }
        Study::Crowd(Crowd::Simulated) => {
            let doublings = |end: usize| {
                listed((0..8).map(|power| 1 << power).take_while(|&k| k <= end.max(1)))
            };
            let (k, worker_k) =
                (doublings(settings.tasks.count / 2) + ",all", doublings(settings.workers.count));
            let spammers = [("privacy.k", "1,all"), ("spammers.ratio", "0:0.6:0.1")];
            let on_cloaks = |experiment| Experiment {
                set: Change::typed("assignment.positions", "cloaked").into_iter().collect(),
                ..experiment
            };
            all.extend([
                experiment(
                    "k",
                    "What hiding an answer's place costs a check on cloaks",
                    &[("privacy.k", &k)],
                ),
                experiment(
                    "spammers",
                    "What spammers cost, with exact places and with none",
                    &spammers,
                ),
                experiment(
                    "answers",
                    "What more answers buy",
                    &[("tasks.answers_per_task", "1:11:2")],
                ),
                experiment(
                    "worker k",
                    "What assigning on cloaks costs",
                    &[("privacy.worker_k", &worker_k)],
                )
                .map(on_cloaks),
                experiment(
                    "disguise",
                    "When the ELM stops seeing spammers",
                    &[("spammers.disguise", "0:1:0.2")],
                )
                .filter(|_| settings.elm.enabled),
                methods,
            ]);
        }
        Study::Crowd(Crowd::Activity) | Study::Clipping(_) => {}
    }
    if scenario.simulates_clipping() {
        // A window is a multiple of two blocks.
        let windows = listed([1, 2, 3, 4, 6].map(|pairs| 2 * pairs * settings.clipping.block));
        let window =
            experiment("window", "What a larger window shows", &[("clipping.window", &windows)]);
        all.push(window.map(|experiment| Experiment { repeats: 3, ..experiment }));
    }
    all.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::BUILT_IN;
    use crate::sweep::Plan;

    #[test]
    fn every_built_in_scenario_has_suggestions_and_all_its_experiments_can_start() {
        for (name, _) in BUILT_IN {
            let scenario = Scenario::load(name).unwrap();
            let suggested = suggestions(&scenario, Some(100));
            assert!(!suggested.is_empty(), "{name}");
            for experiment in suggested.iter().chain(scenario.experiments()) {
                Plan::new(&scenario, experiment.clone()).unwrap();
            }
        }
    }
}
