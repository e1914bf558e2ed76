//! What every command owes its users: examples, `--set`, and a definition of each metric.

use std::collections::BTreeSet;
use std::fs;

use crate::support::Folder;

#[rustfmt::skip]
const COMMANDS: &[&str] = &[
    "run city --set tasks.count=30 --out run",
    "run head-detection --set clipping.scenes=10 --set clipping.largest_window=100 --out clipping",
    "aggregate run/answers.csv --exclude-workers run/spammers.csv --relabel 1 --out aggregate",
    "cloak run/worker_positions.csv -k 5 --method kd --out cloak",
    "cloak run/collected.csv -k 2 --method kd --person-column worker --visits --skip-missing",
    "detect run/activity.csv --labels run/spammers.csv --out detect",
    "recommend city --set tasks.count=8 --set elm.enabled=false --repeats 2 --out recommend",
    "recommend city --set tasks.count=8 --set elm.enabled=false --repeats 2 --target-accuracy 0",
    "score run --labels aggregate/labels.csv --boxes cloak/private.csv",
    "clip photo.png --window 2 --block 1 --out clip",
    "unclip manifest.csv clicks.csv",
    "measure --baseline run/answers.csv --protocol run/answers.csv --guesses run/answers.csv",
];

/// Such as `cloak metric groups`.
fn names() -> BTreeSet<String> {
    let (folder, mut names) = (Folder::new(), BTreeSet::new());
    image::RgbImage::new(4, 4).save(folder.path("photo.png")).unwrap();
    folder.write("manifest.csv", include_str!("../format-1/clipping/manifest.csv"));
    folder.write("clicks.csv", include_str!("../format-1/clipping/clicks.csv"));
    for line in COMMANDS {
        let args: Vec<_> = line.split(' ').collect();
        let metrics = folder.json(&args);
        names.extend(
            metrics.as_object().unwrap().keys().map(|name| format!("{} metric {name}", args[0])),
        );
    }
    let commands = COMMANDS.iter().map(|line| line.split(' ').next().unwrap());
    for command in commands.chain(["sweep", "new", "check", "completions", "workbench"]) {
        let args = [command, "--help"];
        let help = folder.run(&args[usize::from(command == "workbench")..]).stdout;
        assert!(help.contains("Examples:"), "{command} has no examples");
        assert!(help.contains("--set") || command == "completions", "{command} takes no --set");
    }
    names
}

#[test]
fn every_metric_is_documented() {
    let names = names();
    let pages = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap();
    let docs: String =
        pages.filter_map(|page| fs::read_to_string(page.unwrap().path()).ok()).collect();
    for (_, metric) in names.iter().filter_map(|name| name.split_once(" metric ")) {
        // The docs explain these affixes once, and give the aggregators' scores by example.
        let affixes = ["_low", "_high", "_floor", "_exact", "_truth"];
        let stem = affixes.iter().fold(metric, |stem, end| stem.strip_suffix(end).unwrap_or(stem));
        let stem = stem.trim_start_matches("fresh_").replace("_yes", "_LABEL");
        let stem = stem.strip_suffix("_no").map_or(stem.clone(), |start| format!("{start}_LABEL"));
        let is_example = ["or_", "vote_", "dawid_skene_"].iter().any(|start| {
            stem.strip_prefix(start)
                .is_some_and(|score| ["precision", "recall", "f1"].contains(&score))
        });
        let is_named = [metric, &stem].iter().any(|name| docs.contains(&format!("`{name}`")));
        assert!(is_example || is_named, "no page defines {metric}");
    }
}
