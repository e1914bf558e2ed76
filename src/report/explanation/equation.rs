//! The equations of the two half steps, with a run's own numbers in them.
use statrs::function::gamma::digamma;

use super::step::MStep;
use super::task::{Fate, TaskAccount, contest, is_gold};
use super::worker::given_by;
use super::{class_name, rate_name};
use crate::aggregate::{Method, RIGHT_PER_MISTAKE, Rate};
use crate::records::Answer;
use crate::study::crowd::Run;
use crate::text::{counted, fit_id, fixed, percent, signed};

/// A longer product ends in one factor for the rest.
const MOST_FACTORS: usize = 12;

pub(crate) struct Equation {
    pub title: String,
    /// The rule in words.
    pub rule: String,
    /// The rule with numbers, and its result last.
    pub working: Vec<String>,
}

impl Equation {
    /// How the last E-step reached `task`'s posterior.
    pub fn of_task(run: &Run, task: usize) -> Self {
        let (labelling, method) = (run.labelling(), run.labelling().settings().method);
        let (answers, row) = (labelling.answers(), labelling.posteriors().row(task));
        // The factors come in the order of the task's page.
        let listed = TaskAccount::of(run, task).answers.into_iter();
        let given: Vec<_> =
            listed.filter(|it| matches!(it.1, Fate::Kept(_))).map(|it| it.0).collect();
        let name = fit_id(answers.tasks().get(task), 16);
        let mut equation = Self {
            title: format!("E-step for task {name}"),
            rule: String::new(),
            working: Vec::new(),
        };
        let Some(classes @ [one, other]) =
            contest(run, task).filter(|_| !is_gold(run, task) && !given.is_empty())
        else {
            equation.rule = "There is nothing to weigh: its class is given, or no answer counts, or there is only one class.".into();
            return equation;
        };
        let result = format!("P({}) =", class_name(answers, one));
        let Some(estimates) = &run.workings().estimates else {
            equation.title = format!("Where task {name} stands");
            equation.rule = labelling
                .stop()
                .map_or("EM starts from each class's share of the answers", |_| {
                    method.facts().summary
                })
                .to_owned();
            let votes = given.iter().filter(|answer| usize::from(answer.class) == one).count();
            let shares =
                labelling.stop().is_none().then(|| format!(" {votes} / {} =", given.len()));
            equation.working =
                vec![format!("{result}{} {}", shares.unwrap_or_default(), percent(row[one]))];
            return equation;
        };
        if !matches!(method, Method::DawidSkene | Method::OneCoin) {
            let weights = estimates.weigh(&given, classes);
            let mut terms = vec![fixed(weights.prior, 2)];
            terms.extend(shortened(&weights.answers).map(|weight| {
                format!("{} {:.2}", if weight < 0.0 { '-' } else { '+' }, weight.abs())
            }));
            equation.rule = format!(
                "log-odds = prior + each answer's weight. {}",
                estimates.remainder.unwrap_or_default()
            );
            equation.working = vec![
                format!("{} = {}", terms.join(" "), signed(weights.sum(), 2)),
                format!(
                    "{result} {}, P({}) = {}",
                    percent(row[one]),
                    class_name(answers, other),
                    percent(row[other])
                ),
            ];
            return equation;
        }
        // Products are kept as logarithms, since they underflow.
        let (prior, rates) = (
            estimates.prior(),
            Vec::from_iter(given.iter().map(|it| estimates.rates(it.worker as usize))),
        );
        let factors = |truth: usize| -> Vec<f64> {
            let of_answers = given.iter().zip(&rates).filter_map(|(answer, rates)| {
                let wanted = Rate::Says { truth, said: answer.class.into() };
                rates.iter().find(|entry| entry.0 == wanted).map(|entry| entry.1)
            });
            [prior[truth]].into_iter().chain(of_answers).map(f64::ln).collect()
        };
        let totals: Vec<f64> = (0..row.len()).map(|class| factors(class).iter().sum()).collect();
        let all =
            totals[one] + totals.iter().map(|total| (total - totals[one]).exp()).sum::<f64>().ln();
        equation.title += " · Eq. 19";
        equation.rule = "P(class) ∝ prior × each P(answer | class)".to_owned();
        for class in classes {
            let shown: Vec<_> =
                shortened(&factors(class)).map(|factor| from_log(factor, 2)).collect();
            equation.working.push(format!(
                "{}: {} = {}",
                class_name(answers, class),
                shown.join(" × "),
                from_log(totals[class], 3)
            ));
        }
        let share = percent((totals[one] - all).exp());
        equation.working.push(format!(
            "{result} {} / {} = {share}",
            from_log(totals[one], 3),
            from_log(all, 3)
        ));
        equation
    }

    /// How the last M-step reached one of `worker`'s rates or, if they lack it, their first.
    pub fn of_rate(run: &Run, worker: usize, wanted: Rate) -> Self {
        let (answers, settings) = (run.labelling().heard(), run.labelling().settings());
        let title = format!("M-step for worker {}", fit_id(answers.workers().get(worker), 16));
        let step = MStep::of(run);
        let rates = step.as_ref().map_or(Vec::new(), |step| step.after.rates(worker));
        let (Some(step), Some(&(rate, value))) =
            (step, rates.iter().find(|it| it.0 == wanted).or(rates.first()))
        else {
            let rule = match run.iteration() == 0 && !run.is_halfway() {
                true if run.is_finished() => "This method estimates nothing of a worker.",
                true => "No rate is estimated yet. N takes the first M-step.",
                false => "None of their answers counts, so they have no rates.",
            };
            return Self { title, rule: rule.to_owned(), working: Vec::new() };
        };
        let (name, posteriors, smoothing) =
            (rate_name(answers, rate), step.from.posteriors(), settings.smoothing);
        let given: Vec<_> = given_by(answers, worker).map(|entry| entry.1).collect();
        let others = (posteriors.classes() - 1) as f64;
        let imagined = smoothing * (RIGHT_PER_MISTAKE + others);
        let fraction = |part: f64, added: f64, whole: f64| {
            let [added, imagined] = [added, imagined].map(|it| (it * 1e6).round() / 1e6);
            let share = (part + added) / (whole + imagined).max(f64::MIN_POSITIVE);
            (format!("({part:.2} + {added}) / ({whole:.2} + {imagined}) = {share:.3}"), share)
        };
        // The expected number of tasks of class `truth` that they called `said`, and that they answered.
        let counts = |truth: usize, said: usize| {
            let belief = |answer: &Answer| posteriors.row(answer.task as usize)[truth];
            let called = given.iter().filter(|it| usize::from(it.class) == said);
            (called.map(belief).sum::<f64>(), given.iter().map(belief).sum::<f64>())
        };
        let sums = |truth, said| {
            let [truth, said] = [truth, said].map(|class| class_name(answers, class));
            format!("Sum P({truth}) over the tasks they called {said}, and over all their tasks.")
        };
        let pseudo_count = |truth, said| if truth == said { RIGHT_PER_MISTAKE } else { 1.0 };
        let right: f64 =
            given.iter().map(|it| posteriors.row(it.task as usize)[usize::from(it.class)]).sum();
        let (source, rule, working) = match (settings.method, rate) {
            (Method::DawidSkene, Rate::Says { truth, said }) => {
                let (part, whole) = counts(truth, said);
                let working = fraction(part, smoothing * pseudo_count(truth, said), whole).0;
                let rule = format!("{} Smooth both, and divide.", sums(truth, said));
                (" · Eq. 21", rule, vec![format!("P({name}) ="), working])
            }
            (Method::Ibcc, Rate::Says { truth, said }) => {
                let ((part, whole), added) = (counts(truth, said), pseudo_count(truth, said));
                let imagined = RIGHT_PER_MISTAKE + others;
                let share = (digamma(part + added) - digamma(whole + imagined)).exp();
                let working = format!(
                    "exp(ψ({part:.2} + {added}) - ψ({whole:.2} + {imagined})) = {share:.3}"
                );
                let rule = format!("{} Add the prior; ψ is digamma.", sums(truth, said));
                ("", rule, vec![format!("P({name}) ="), working])
            }
            (Method::OneCoin, Rate::Says { truth, said }) => {
                let (working, accuracy) =
                    fraction(right, RIGHT_PER_MISTAKE * smoothing, given.len() as f64);
                let wrong = (truth != said)
                    .then(|| format!("P({name}) = (1 - {accuracy:.3}) / {others} = {value:.3}"));
                let rule = "Sum the chances that their answers are right. Smooth, and divide by their number.";
                (
                    "",
                    rule.to_owned(),
                    [format!("accuracy = {working}")].into_iter().chain(wrong).collect(),
                )
            }
            (method, _) => {
                let evidence = match rate {
                    Rate::Says { truth, said } => {
                        let (part, whole) = counts(truth, said);
                        format!("they do so on {part:.2} of {whole:.2} tasks")
                    }
                    Rate::Precision(class) => {
                        let miss = |it: &Answer| {
                            let said = f64::from(usize::from(it.class) == class);
                            (said - posteriors.row(it.task as usize)[class]).powi(2)
                        };
                        let missed: f64 = given.iter().map(miss).sum();
                        format!("{}, squared error {missed:.2}", counted(given.len(), "answer"))
                    }
                    Rate::Ability => {
                        format!("{right:.2} of {} are right", counted(given.len(), "answer"))
                    }
                };
                let result = format!("{name} = {}", fixed(value, 3));
                ("", unworked_rule(method).to_owned(), vec![evidence, result])
            }
        };
        Self { title: format!("{title}{source} · iteration {}", step.iteration), rule, working }
    }
}

/// The M-step of a method that has no one fraction for a rate, and what its page leaves out.
fn unworked_rule(method: Method) -> &'static str {
    match method {
        Method::Bwa => {
            "Precision is answers / squared error. Not shown: the prior that is added to both."
        }
        Method::Glad => {
            "Ability moves until σ(ability × ease) fits their right answers. Not shown: each task's ease."
        }
        Method::Mace => {
            "P(answer) = P(knows) if right, + P(spams) × habit. Not shown: those terms and their priors."
        }
        Method::Ebcc => "As ibcc within each kind of task, then averaged. Not shown: the kinds.",
        _ => "Their counts are mixed with a prior. Not shown: the prior, and any kinds of task.",
    }
}

/// The first terms of a sum, and then the rest as one.
fn shortened(terms: &[f64]) -> impl Iterator<Item = f64> {
    let (first, rest) = terms.split_at(terms.len().min(MOST_FACTORS));
    first.iter().copied().chain((!rest.is_empty()).then(|| rest.iter().sum()))
}

/// The number whose logarithm is `log`, to `digits` significant digits, however small it is.
fn from_log(log: f64, digits: usize) -> String {
    let (tens, power) = (log / std::f64::consts::LN_10, (log / std::f64::consts::LN_10).floor());
    match power {
        -3.0.. => format!("{:.*}", (digits as f64 - 1.0 - power) as usize, log.exp()),
        _ => format!("{:.*}e{power}", digits - 1, 10_f64.powf(tens - power)),
    }
}
