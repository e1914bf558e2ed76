//! `crowdveil sweep`.

use std::path::{Path, PathBuf};

use super::console;
use super::flags::{Keys, VERBATIM, across, answer_flags, assignment, count_in, or_usage};
use crate::error::{Error, Result};
use crate::scenario::Scenario;
use crate::scenario::experiments::{Axis, Change, Experiment, SWEEP_RUNS};
use crate::sweep::folder::{Recorded, SweepFolder};
use crate::sweep::{Plan, Results, Shard};
use crate::text::{closest, counted, thousands};

const EXAMPLES: &str = "\
Examples:
  crowdveil sweep city --vary privacy.k=1,6,30,all --repeats 30 --out results
  crowdveil sweep city --vary spammers.ratio=0:0.6:0.1 --vary em.method=vote,ebcc --summary
  crowdveil sweep paper --out results           every stored experiment, a folder each
  crowdveil sweep trade-off --shard 2/8 --out part-2
  crowdveil sweep --merge part-* --out results

Run a command with --out again to resume it.";

/// Vary scenario keys, repeat over seeds, and get means with 95% intervals
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, args = answer_flags(), group = across())]
pub(super) struct Args {
    /// A TOML file, the name of a built-in scenario, or real answers
    #[arg(required_unless_present = "merge")]
    scenario: Option<PathBuf>,
    /// Run the [[sweep]] of this name
    #[arg(long, value_name = "NAME")]
    experiment: Option<String>,
    /// Vary a key over values and FIRST:LAST:STEP ranges. Several keys make a grid
    #[arg(long, value_name = "KEY=A,B,C", value_parser = assignment, requires = "scenario")]
    vary: Vec<(String, String)>,
    #[command(flatten)]
    keys: Keys,
    /// Seeds for each grid point, the same at all of them [default: the experiment's, or 10]
    #[arg(long, value_name = "N", value_parser = count_in(1..=SWEEP_RUNS.most))]
    repeats: Option<usize>,
    /// Do only part I of N, counted from 1
    #[arg(long, value_name = "I/N", conflicts_with = "summary", requires = "scenario")]
    shard: Option<Shard>,
    /// Take finished runs from these folders. Without a scenario, run nothing
    #[arg(long, value_name = "DIR", num_args = 1..)]
    merge: Vec<PathBuf>,
    /// Write the runs, a summary, the scenario and figures here, or resume from here
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also keep each run's answers, truth and positions, for `crowdveil score`
    #[arg(long, requires = "out", requires = "scenario")]
    keep_data: bool,
    /// Print means and intervals instead of the runs
    #[arg(long)]
    summary: bool,
    #[arg(long, help = VERBATIM)]
    verbatim: bool,
    /// The metrics to draw, or eq14, eq15 and eq16
    #[arg(long, value_name = "METRICS", value_delimiter = ',', help_heading = "Figures")]
    plot: Vec<String>,
    /// The varied key or the metric to draw them against [default: the key with the most values]
    #[arg(long, value_name = "NAME", help_heading = "Figures")]
    against: Option<String>,
    /// What to take paired differences from [default: the first key's first value]
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment, help_heading = "Figures")]
    baseline: Option<(String, String)>,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let wanted = match &args.scenario {
        Some(path) => {
            args.stored_experiments(&or_usage(args.keys.apply_flags(&args.keys.open(path)?)))
        }
        None => args.merged_experiments()?,
    };
    // Every experiment is checked before the first one starts.
    let plan = |(scenario, experiment)| args.plan(&scenario, experiment);
    let plans = wanted.into_iter().map(plan).collect::<Result<Vec<_>>>()?;
    if args.scenario.is_some() {
        plans.iter().try_for_each(Plan::check_files)?;
    }
    plans.iter().find_map(Plan::note).into_iter().for_each(console::note);
    plans.iter().flat_map(Plan::idle_keys).for_each(console::warn);
    let is_one_of_several = plans.len() > 1;
    let mut report = Vec::new();
    for plan in plans {
        let name = plan.experiment.folder_name();
        let out = args.out.as_ref().map(|out| folder_of(out, &name, is_one_of_several));
        let results = args.sweep(plan, out.as_deref())?;
        match out.filter(|_| is_one_of_several) {
            Some(out) => {
                report.push(format!("{}: {}", out.display(), counted(results.runs().len(), "run")));
            }
            None if args.summary || console::wants_table(args.out.as_deref()) => {
                args.print(&results)?
            }
            None => {}
        }
    }
    Ok(console::print_lines(report)?)
}

/// Each of several experiments has a folder within `dir`, where it is also found when run alone.
fn folder_of(dir: &Path, name: &str, is_one_of_several: bool) -> PathBuf {
    let own = dir.join(name);
    if is_one_of_several || Recorded::is_in(&own) { own } else { dir.to_owned() }
}

impl Args {
    fn stored_experiments(&self, scenario: &Scenario) -> Vec<(Scenario, Experiment)> {
        let mut stored = scenario.experiments().to_vec();
        if self.experiment.is_none() && (stored.is_empty() || !self.vary.is_empty()) {
            stored = vec![Experiment::varying(or_usage(self.axes()))];
        }
        let all = stored.into_iter().map(|experiment| (scenario.clone(), experiment));
        or_usage(
            self.chosen(all.collect()).map_err(|error| error.in_file(scenario.origin().label())),
        )
    }

    /// The experiments that the folders to be merged hold, each directly or in a folder of its own.
    fn merged_experiments(&self) -> Result<Vec<(Scenario, Experiment)>> {
        let Some(first) = self.merge.first() else { return Ok(Vec::new()) };
        let mut dirs: Vec<_> =
            Recorded::names_under(first)?.iter().map(|name| first.join(name)).collect();
        if dirs.is_empty() || Recorded::is_in(first) {
            dirs = vec![first.clone()];
        }
        let all = dirs.iter().map(|dir| Recorded::open(dir)?.experiment());
        Ok(or_usage(self.chosen(all.collect::<Result<_>>()?).map_err(|error| error.in_file(first))))
    }

    fn chosen(&self, mut all: Vec<(Scenario, Experiment)>) -> Result<Vec<(Scenario, Experiment)>> {
        let names: Vec<_> = all.iter().map(|entry| entry.1.name.clone()).collect();
        match &self.experiment {
            Some(name) if !names.contains(name) => {
                let remedy = match closest(name, names.iter().map(String::as_str)) {
                    _ if names.is_empty() => {
                        "it stores none; use --vary, or add a [[sweep]]".into()
                    }
                    Some(near) => format!("did you mean `{near}`? It has {}", names.join(", ")),
                    None => format!("name one of {}", names.join(", ")),
                };
                return Err(
                    Error::new(format!("there is no experiment `{name}`")).with_remedy(remedy)
                );
            }
            Some(name) => all.retain(|entry| entry.1.name == *name),
            None if all.len() > 1 && self.out.is_none() => {
                let cause = format!("it has {} experiments: {}", all.len(), names.join(", "));
                let remedy = "name one with --experiment, or give --out for a folder each";
                return Err(Error::new(cause).with_remedy(remedy));
            }
            None => {}
        }
        Ok(all)
    }

    fn axes(&self) -> Result<Vec<Axis>> {
        let axes = self.vary.iter().map(|(key, values)| Axis::typed(key, values));
        axes.collect::<Result<_>>().map_err(|error| error.in_file("--vary"))
    }

    /// Exits as for bad usage if the flags are what keeps the experiment from running.
    fn plan(&self, scenario: &Scenario, experiment: Experiment) -> Result<Plan> {
        let planned = Plan::new(scenario, or_usage(self.adjusted(experiment.clone())));
        let stored = Some(experiment)
            .filter(|it| self.vary.is_empty() || scenario.experiments().contains(it));
        let without_flags =
            || Plan::new(scenario, stored.unwrap_or(Experiment::varying(Vec::new())));
        if planned.is_err() && without_flags().is_err() { planned } else { Ok(or_usage(planned)) }
    }

    /// As [`Self::plan`] does, for a metric that turns out not to be among those of the runs.
    fn check_drawn_metrics(&self, results: &Results) -> Result<()> {
        let checked = results.check_drawn_metrics();
        if self.plot.is_empty() && self.against.is_none() {
            return checked;
        }
        or_usage(checked);
        Ok(())
    }

    /// `experiment` with what the flags say in place of its own.
    fn adjusted(&self, mut experiment: Experiment) -> Result<Experiment> {
        let change = |flag, (key, value): &(String, String)| {
            Change::typed(key, value).map_err(|error| error.in_file(flag))
        };

        let flags = Experiment {
            set: self.keys.changes()?,
            repeats: 1,
            ..Experiment::varying(self.axes()?)
        };
        flags.check().map_err(|error| error.in_file("--vary"))?;
        flags.set.into_iter().for_each(|change| experiment.hold(change));
        flags.vary.into_iter().for_each(|axis| experiment.add_axis(axis));
        experiment.repeats = self.repeats.unwrap_or(experiment.repeats);
        if !self.plot.is_empty() {
            experiment.plot = self.plot.iter().map(|name| name.trim().to_owned()).collect();
        }
        experiment.against = self.against.clone().or(experiment.against);
        let baseline = self.baseline.as_ref().map(|pair| change("--baseline", pair)).transpose()?;
        experiment.baseline = baseline.or(experiment.baseline);
        Ok(experiment)
    }

    fn shard(&self) -> Shard {
        self.shard.unwrap_or(Shard::WHOLE)
    }

    fn sweep(&self, plan: Plan, out: Option<&Path>) -> Result<Results> {
        let mut results = Results::new(plan.into());
        let plan = results.plan().clone();
        let merged = self.merge_into(&mut results)?;
        let first = merged.first().filter(|_| self.scenario.is_none());
        let mut folder =
            out.map(|out| SweepFolder::open(out, &plan, self.shard(), first)).transpose()?;
        if let Some(folder) = &mut folder {
            folder.verbatim = self.verbatim;
            folder.warn_if_unlocked(console::warn);
            folder.recorded()?.load(&mut results)?;
            merged.iter().try_for_each(|other| folder.copy_data(other, &results))?;
        }
        let own_record = folder.as_ref().map(SweepFolder::recorded).transpose()?;
        merged
            .iter()
            .chain(&own_record)
            .filter_map(Recorded::release_warning)
            .for_each(console::warn);
        self.check_drawn_metrics(&results)?;
        let own = || plan.grid.runs_of(self.shard());
        let lacks_data = |run| self.keep_data && folder.as_ref().is_some_and(|f| !f.has_data(run));
        let missing: Vec<_> =
            own().filter(|&run| !results.runs().has(run) || lacks_data(run)).collect();
        if !missing.is_empty() {
            merged.iter().try_for_each(Recorded::check_can_go_on)?;
        }
        console::note(self.announcement(&plan, own().count(), missing.len()));
        let ran = console::with_progress(|progress| match &folder {
            Some(folder) => folder.execute(&mut results, missing, self.keep_data, progress),
            None => plan.measure(missing, progress, |run, metrics| results.insert(run, &metrics)),
        });
        self.check_drawn_metrics(&results).and(ran)?;
        if let Some(folder) = folder {
            console::tell(&folder.finish(&results)?);
        }
        Ok(results)
    }

    /// Takes the runs of the folders to be merged, which must be all if there is no scenario.
    fn merge_into(&self, results: &mut Results) -> Result<Vec<Recorded>> {
        let plan = results.plan().clone();
        let open =
            |dir: &PathBuf| Recorded::open(&folder_of(dir, &plan.experiment.folder_name(), false));
        let merged = self.merge.iter().map(open).collect::<Result<Vec<_>>>()?;
        let first = merged.first().filter(|_| self.scenario.is_none());
        for other in &merged {
            other.check_fits(&plan, first)?;
            other.load(results)?;
        }
        let (found, all) = (results.runs().len(), plan.grid.size());
        if first.is_some() && found < all {
            let cause =
                format!("the folders hold only {} of {}", thousands(found), counted(all, "run"));
            let remedy = "finish and name every shard, or give the scenario too, to do the rest";
            return Err(Error::new(cause).with_remedy(remedy).during(&plan.experiment.name));
        }
        Ok(merged)
    }

    fn announcement(&self, plan: &Plan, own: usize, missing: usize) -> String {
        let (points, seeds) =
            (counted(plan.grid.points(), "point"), counted(plan.grid.repeats, "seed"));
        let mut line = format!("{}: {points} x {seeds}", plan.experiment.name);
        if let Some(shard) = self.shard {
            line += &format!(", of which shard {shard} has {}", counted(own, "run"));
        }
        if missing < own {
            line += &format!("; {} already done", counted(own - missing, "run"));
        }
        line
    }

    fn print(&self, results: &Results) -> Result<()> {
        let grid = &results.plan().grid;
        console::print_table(self.verbatim, |csv| match self.summary {
            true => results.write_summary(csv),
            false => results.runs().write(grid, grid.runs_of(self.shard()), csv),
        })
    }
}
