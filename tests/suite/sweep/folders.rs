//! Resuming, sharding and merging.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use super::{GRID, SMALL, files, grid, having, number, rows, small};
use crate::support::{PROGRAM, assert_mentions};

const FROZEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-1/sweep");

#[test]
fn a_sweep_that_is_killed_again_and_again_ends_as_an_unbroken_one() {
    let folder = small();
    folder.run(&grid(&["--keep-data", "--out", "whole"]));
    let args = grid(&["--keep-data", "--out", "broken"]);
    let mut wait = Duration::from_millis(1);
    loop {
        let mut command = Command::new(PROGRAM);
        command.args(&args).current_dir(folder.root()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        std::thread::sleep(wait);
        let _ = child.kill();
        match child.wait().unwrap().code() {
            Some(status) => break assert_eq!(status, 0),
            None => wait = wait.mul_f64(1.25),
        }
    }
    assert!(files(&folder.path("broken")) == files(&folder.path("whole")));
}

#[test]
fn a_finished_run_is_not_done_again_and_a_torn_one_is() {
    let folder = small();
    let whole = rows(&folder.run(&grid(&["--out", "o"])).stdout);
    fs::remove_file(folder.path("o/runs.csv")).unwrap();
    // No run could give this accuracy, so it survives only by being taken from the journal.
    let finished = r#"{"point":1,"repeat":2,"metrics":[["accuracy","7"]]}"#;
    let torn = r#"{"point":1,"repeat":3,"metrics":[["accuracy","7"]"#;
    folder.write("o/journal.jsonl", format!("{finished}\n{torn}")).write("o/.crowdveil-x.part", "");
    let resumed = rows(&folder.run(&grid(&["--out", "o"])).stdout);
    assert_eq!(resumed[1]["accuracy"], "7");
    assert_eq!(resumed[2..], whole[2..]);
    assert!(
        !folder.path("o/journal.jsonl").exists() && !folder.path("o/.crowdveil-x.part").exists()
    );
}

#[test]
fn resuming_with_another_scenario_is_refused_and_changes_nothing() {
    let folder = small();
    let scenario = format!("{SMALL}workers.file = 'w.csv'\n");
    let places = "id,x_km,y_km\na,1,1\nb,2,5\nc,7,3\nd,4,4\ne,6,6\n";
    folder.write("s.toml", &scenario).write("w.csv", places).run(&grid(&["--out", "o"]));
    let before = files(&folder.path("o"));
    let refusal = |flags: &[&str]| folder.refusal(&[&grid(&["--out", "o"]), flags].concat());
    assert_mentions(&refusal(&["--seed", "7"]), &["seed = 42, not 7"]);
    assert_mentions(&refusal(&["--vary", "em.smoothing=0,1"]), &["different sweep"]);
    assert_mentions(
        &folder.refusal(&[&GRID[..6], &["--out", "o"]].concat()),
        &["3 repeats, not 10"],
    );
    folder.write("w.csv", places.replace("7,3", "7,4"));
    assert_mentions(&refusal(&[]), &["other data from workers.file"]);
    folder.write("w.csv", places).write("s.toml", scenario.replace("40", "41"));
    assert_mentions(&refusal(&[]), &["tasks.count = 40, not 41"]);
    assert!(files(&folder.path("o")) == before);
    folder.write("s.toml", format!("# A comment changes no run.\n{scenario}"));
    assert_mentions(&folder.run(&grid(&["--out", "o"])).stderr, &["18 runs already done"]);
    assert_eq!(folder.run(&["sweep", "o/scenario.toml"]).stdout, before["runs.csv"]);
}

#[test]
fn a_folder_that_holds_no_sweep_keeps_its_files() {
    let folder = small();
    folder.write("summary.csv", "mine");
    assert_mentions(&folder.refusal(&grid(&["--out", "."])), &["summary.csv would be overwritten"]);
    assert_eq!(folder.read("summary.csv"), "mine");
    assert_eq!(files(folder.root()).len(), 2);
}

#[test]
fn shards_add_up_to_the_whole_and_merge_into_the_same_files() {
    let folder = small();
    let whole = folder.run(&grid(&["--out", "whole"])).stdout;
    let mut lines = Vec::new();
    for (shard, out) in [("1/4", "a"), ("2/4", "b"), ("3/4", "b"), ("4/4", "c")] {
        let printed = folder.run(&grid(&["--shard", shard, "--out", out])).stdout;
        assert_eq!(printed.lines().next(), whole.lines().next());
        lines.extend(printed.lines().skip(1).map(str::to_owned));
    }
    let mut expected: Vec<_> = whole.lines().skip(1).collect();
    expected.sort_unstable();
    lines.sort_unstable();
    assert_eq!(lines, expected);

    assert_mentions(&folder.refusal(&["sweep", "--merge", "a", "b"]), &["only 14 of 18 runs"]);
    folder.run(&["sweep", "--merge", "a", "b", "c", "--out", "merged"]);
    assert_mentions(&folder.run(&grid(&["--out", "b"])).stderr, &["9 runs already done"]);
    for name in ["merged", "b"] {
        assert_eq!(files(&folder.path(name)), files(&folder.path("whole")));
    }
    folder.run(&grid(&["--shard", "4/4", "--seed", "1", "--out", "other"]));
    assert_mentions(
        &folder.refusal(&["sweep", "--merge", "a", "b", "other"]),
        &["seed = 1, not 42"],
    );
    let longer = folder.run(&[&GRID[..6], &["--repeats", "4", "--merge", "whole"]].concat());
    assert_mentions(&longer.stderr, &["18 runs already done"]);
    assert_eq!(longer.stdout, folder.run(&[&GRID[..6], &["--repeats", "4"]].concat()).stdout);
}

/// The frozen folder has one shard as a table, one still as a journal, and an outside method.
#[test]
fn a_folder_of_format_1_opens_and_a_newer_one_is_refused() {
    let folder = small();
    let summary = rows(&folder.run(&["sweep", "--merge", FROZEN, "--summary"]).stdout);
    for method in ["crowdveil", "mine"] {
        let found =
            having(&summary, &[("privacy.k", "all"), ("method", method), ("metric", "tasks")]);
        assert_eq!((number(found[0], "runs"), number(found[0], "mean")), (2.0, 12.0));
    }
    folder.write("sweep.json", r#"{"format": 3}"#);
    assert_mentions(&folder.refusal(&["sweep", "--merge", "."]), &["format 3 is newer", "upgrade"]);
}

#[test]
fn a_sweep_that_another_release_began_is_finished_with_a_warning() {
    let folder = small();
    let whole = folder.run(&grid(&[]));
    assert!(!whole.stderr.contains("warning"));
    folder.run(&grid(&["--shard", "1/2", "--out", "o"]));
    let version = format!("\"{}\"", env!("CARGO_PKG_VERSION"));
    folder.write("o/sweep.json", folder.read("o/sweep.json").replace(&version, "\"0.0.1\""));
    for flag in ["--merge", "--out"] {
        let resumed = folder.run(&grid(&[flag, "o"]));
        assert_mentions(&resumed.stderr, &["9 runs already done", "crowdveil 0.0.1 began"]);
        assert_eq!(resumed.stdout, whole.stdout);
    }
}
