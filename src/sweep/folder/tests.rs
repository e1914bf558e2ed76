use std::sync::Arc;

use proptest::prelude::*;

use super::*;
use crate::metrics::{Metrics, Name};
use crate::scenario::Scenario;
use crate::scenario::experiments::{Axis, Experiment};
use crate::sweep::run_table::RunTable;

fn plan() -> Arc<Plan> {
    let axes = vec![Axis::typed("privacy.k", "1,all").unwrap()];
    let experiment = Experiment { repeats: 2, ..Experiment::varying(axes) };
    Arc::new(Plan::new(&Scenario::from_toml("").unwrap(), experiment).unwrap())
}

/// The manifest, journal and table of a sweep whose metrics are of every kind.
fn files() -> ([Vec<u8>; 3], RunTable) {
    let (dir, plan) = (tempfile::tempdir().unwrap(), plan());
    let folder = SweepFolder::open(dir.path(), &plan, Shard::WHOLE, None).unwrap();
    let mut journal = folder.journal().unwrap();
    let mut results = Results::new(plan.clone());
    for run in plan.grid.runs() {
        let mut metrics = Metrics::default();
        metrics.set(Name::Tasks, run.point);
        metrics.set(Name::Accuracy, 0.1 + 0.2 * run.repeat as f64);
        metrics.set(Name::Theta, None::<f64>);
        metrics.set(Name::Converged, true);
        metrics.set(Name::Method, "=a,\n\"b\"");
        journal.record(run, &metrics).unwrap();
        results.insert(run, &metrics).unwrap();
    }
    let read = |name| fs::read(dir.path().join(name)).unwrap();
    let (manifest, journal) = (read(manifest::FILE), read("journal.jsonl"));
    folder.finish(&results).unwrap();
    assert_eq!(&RunTable::read(&dir.path().join(RUNS), &plan.grid).unwrap(), results.runs());
    ([manifest, journal, read(RUNS)], results.runs().clone())
}

#[test]
fn a_journal_cut_at_any_byte_gives_exactly_its_whole_lines() {
    let (([_, bytes, _], sheet), grid) = (files(), plan().grid.clone());
    assert_eq!(journal::parse(&bytes[..], &grid).unwrap(), sheet);
    for cut in 0..bytes.len() {
        let whole_lines = bytes[..=cut].iter().filter(|&&byte| byte == b'\n').count();
        assert_eq!(journal::parse(&bytes[..cut], &grid).unwrap().len(), whole_lines);
    }
}

#[test]
fn shards_share_a_folder_but_nobody_joins_a_whole_sweep() {
    let dir = tempfile::tempdir().unwrap();
    let open = |shard: &str| SweepFolder::open(dir.path(), &plan(), shard.parse().unwrap(), None);
    let shards = (open("1/2").unwrap(), open("2/2").unwrap());
    assert!(open("1/1").is_err_and(|error| error.cause().contains("another sweep")));
    drop(shards);
    let _whole = open("1/1").unwrap();
    assert!(open("1/2").is_err());
}

#[test]
fn one_shard_is_not_run_twice_at_once() {
    let dir = tempfile::tempdir().unwrap();
    let open = || SweepFolder::open(dir.path(), &plan(), "1/2".parse().unwrap(), None).unwrap();
    let _first = open().journal().unwrap();
    assert!(open().journal().is_err_and(|error| error.cause().contains("another sweep")));
}

#[test]
fn of_two_sweeps_that_both_found_the_folder_empty_the_first_keeps_it() {
    let (dir, first) = (tempfile::tempdir().unwrap(), Manifest::wanted(&plan(), None).unwrap());
    let mut second = first.clone();
    second.repeats += 1;
    first.claim(dir.path()).unwrap();
    assert_eq!(second.claim(dir.path()).unwrap().repeats, first.repeats);
    assert_eq!(listing(dir.path()).unwrap().len(), 1);
}

#[test]
fn a_lock_that_cannot_be_had_is_reported_once() {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir(dir.path().join(lock::FILE)).unwrap();
    let mut folder = SweepFolder::open(dir.path(), &plan(), Shard::WHOLE, None).unwrap();
    let warns = |folder: &SweepFolder| {
        folder.finish(&Results::new(plan())).unwrap().warnings.concat().contains("cannot lock it")
    };
    assert!(warns(&folder));
    let mut early = String::new();
    folder.warn_if_unlocked(|warning| early = warning);
    assert!(early.contains("--merge") && !warns(&folder));
}

#[test]
fn only_our_own_names_are_taken_for_rows() {
    assert!(["runs.csv", "runs.2-of-8.csv", "journal.1-of-2.jsonl"].into_iter().all(holds_rows));
    assert!(!["runs.old.csv", "runs.csv.bak", "journal.csv"].into_iter().any(holds_rows));
}

proptest! {
    #[test]
    fn mutated_files_never_give_a_panic_or_a_nan(
        edits in prop::collection::vec((any::<usize>(), "[-0-9e.,\"\\]\n]{0,2}|nan|1e999|9{20}"), 1..4),
    ) {
        static FILES: std::sync::LazyLock<[Vec<u8>; 3]> = std::sync::LazyLock::new(|| files().0);
        let [manifest, journal, table] = FILES.clone().map(|mut bytes| {
            for (at, replacement) in &edits {
                let at = at % bytes.len();
                bytes.splice(at..=at, replacement.bytes());
            }
            bytes
        });
        if let Ok(manifest) = Manifest::parse(&manifest) {
            prop_assert!(manifest.grid().unwrap().size() > 0);
        }
        let (file, mut results) = (tempfile::NamedTempFile::new().unwrap(), Results::new(plan()));
        fs::write(file.path(), table).unwrap();
        let grid = results.plan().grid.clone();
        results.absorb("journal", journal::parse(&journal[..], &grid).unwrap());
        results.absorb("table", RunTable::read(file.path(), &grid).unwrap_or_default());
        let estimates = results.columns().filter_map(|column| results.estimate(column, 0));
        prop_assert!(estimates.map(|estimate| estimate.interval()).all(|bar| bar.low <= bar.high));
    }
}
