//! One file and one set of keys give one result, whichever door they come in by.

use std::fmt::Write;

use crowdveil::{Aggregator, Answers, Cloaker, Scenario, Settings, Units};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::support::Folder;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A folder that holds a copy of each fixture, under its own name.
fn with_files(paths: &[&str]) -> Folder {
    let folder = Folder::new();
    for path in paths {
        folder.write(
            path.rsplit('/').next().unwrap(),
            std::fs::read(format!("{ROOT}/{path}")).unwrap(),
        );
    }
    folder
}

/// Asserts that `table` is the same from `command`, from `run` on `scenario`, and from the export of
/// a workbench that is started with `opening`. Returns the table.
fn through_every_door(
    folder: &Folder,
    table: &str,
    command: &[&str],
    scenario: &str,
    opening: &[&str],
) -> String {
    folder.write("study.toml", format!("format = 2\n{scenario}"));
    let metrics = folder.json(&[command, &["--out", "command"]].concat());
    assert_eq!(folder.json(&["run", "study.toml", "--out", "run"]), metrics, "{scenario}");
    let library = Scenario::load(folder.path("study.toml")).unwrap().run().unwrap();
    for (name, value) in metrics.as_object().unwrap().iter().filter(|metric| metric.1.is_number()) {
        assert_eq!(library.get(name), value.as_f64(), "{name}");
    }
    let expected = folder.read(&format!("command/{table}"));
    assert_eq!(folder.read(&format!("run/{table}")), expected, "{scenario}");
    #[cfg(unix)]
    {
        let mut pty = crate::pty::Pty::spawn(
            crate::pty::command(folder, crate::support::PROGRAM, opening),
            120,
            40,
        );
        pty.wait_for("? help").send("w\x15export\r").wait_for("wrote");
        assert_eq!(folder.read(&format!("export/{table}")), expected, "{opening:?}");
    }
    expected
}

#[test]
fn a_plain_table_gets_the_same_labels_also_from_the_library() {
    // Dawid-Skene and auto differ widely here, since four workers are constant.
    let folder = with_files(&["tests/fixtures/labels/constant4.csv"]);
    let labels = through_every_door(
        &folder,
        "labels.csv",
        &["aggregate", "constant4.csv"],
        "answers.file = 'constant4.csv'",
        &["constant4.csv"],
    );
    assert_ne!(
        folder.run(&["aggregate", "constant4.csv", "--set", "em.method=dawid-skene"]).stdout,
        labels
    );

    let text = folder.read("constant4.csv");
    let rows = text.lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>());
    let rows: Vec<_> = rows.map(|cells| (cells[0], cells[1], cells[2])).collect();
    let mut aggregator =
        Aggregator::new(Answers::try_from_rows(&rows).unwrap(), &Settings::default()).unwrap();
    while aggregator.step() {}
    let (answers, posteriors) = (aggregator.answers(), aggregator.posteriors());
    assert_eq!(labels.lines().count(), 1 + posteriors.tasks());
    for (task, line) in labels.lines().skip(1).enumerate() {
        let cells: Vec<_> = line.split(',').collect();
        assert_eq!(Some(cells[1]), answers.class_name(posteriors.label(task).unwrap()), "{line}");
        assert!(
            (cells[2].parse::<f64>().unwrap() - posteriors.confidence(task)).abs() < 1e-8,
            "{line}"
        );
    }
}

#[test]
fn a_located_survey_under_a_seeded_method_gets_the_same_labels() {
    let folder = with_files(&["scenarios/survey-answers.csv", "scenarios/survey-places.csv"]);
    let opening =
        ["survey-answers.csv", "--places", "survey-places.csv", "--set", "em.method=mace"];
    let scenario = "answers = { file = 'survey-answers.csv', places = 'survey-places.csv' }\nem.method = 'mace'";
    through_every_door(
        &folder,
        "labels.csv",
        &[&["aggregate"], &opening[..]].concat(),
        scenario,
        &opening,
    );
}

#[test]
fn an_export_of_ticks_gets_the_same_labels_for_every_option() {
    let folder = with_files(&["tests/fixtures/layouts/turk-multi/labels.csv"]);
    let opening = ["labels.csv", "--kind", "multi"];
    let scenario = "answers = { file = 'labels.csv', kind = 'multi' }";
    let labels = through_every_door(
        &folder,
        "labels.csv",
        &[&["aggregate"], &opening[..]].concat(),
        scenario,
        &opening,
    );
    assert!(labels.contains("has_cat,has_dog"), "{labels}");
}

#[test]
fn positions_get_the_same_boxes() {
    let (folder, mut random) = (Folder::new(), Pcg64::seed_from_u64(1));
    let points: Vec<_> = (0..300)
        .map(|_| [random.random_range(-0.2..0.0), random.random_range(51.4..51.6)])
        .collect();
    let mut text = "id,lon,lat\n".to_owned();
    points
        .iter()
        .enumerate()
        .for_each(|(id, [lon, lat])| writeln!(text, "p{id},{lon},{lat}").unwrap());
    folder.write("homes.csv", text);
    let rows = through_every_door(
        &folder,
        "private.csv",
        &["cloak", "homes.csv"],
        "cloak.file = 'homes.csv'",
        &["homes.csv"],
    );
    let cloaked = Cloaker::new(10).cloak(&points, Units::Degrees).unwrap();
    for (point, row) in rows.lines().skip(1).enumerate() {
        let bounds: Vec<f64> = row.split(',').skip(2).map(|cell| cell.parse().unwrap()).collect();
        assert_eq!(bounds, cloaked.bounds(point).unwrap(), "{row}");
    }
}

#[test]
fn a_log_gets_the_same_scores() {
    let folder = Folder::new();
    folder.run(&["run", "city", "--out", "day"]);
    let scenario =
        "elm = { activity = 'day/activity.csv', labels = 'day/spammers.csv', folds = 3 }";
    let command = ["detect", "day/activity.csv", "--labels", "day/spammers.csv", "--folds", "3"];
    let opening =
        ["day/activity.csv", "--set", "elm.labels=day/spammers.csv", "--set", "elm.folds=3"];
    assert_eq!(
        through_every_door(&folder, "elm.csv", &command, scenario, &opening).lines().count(),
        61
    );
}

#[test]
fn a_scenarios_seed_never_makes_noise_repeatable_and_a_secret_seed_does() {
    let folder = Folder::new();
    folder.write("homes.csv", "id,lon,lat\na,0.1,51.5\nb,0.2,51.6\n");
    let noisy = |keys: &[&str]| {
        folder.run(&[&["cloak", "homes.csv", "--epsilon", "1"], keys].concat()).stdout
    };
    assert_ne!(noisy(&["--set", "seed=7"]), noisy(&["--set", "seed=7"]));
    assert_eq!(noisy(&["--set", "secret_seed=7"]), noisy(&["--seed", "7"]));
}

#[test]
fn a_message_names_a_flag_or_a_key_as_its_door_does() {
    let folder = Folder::new();
    folder
        .write("homes.csv", "id,lon,lat\na,0.1,51.5\nb,,\n")
        .write("s.toml", "cloak.file = 'homes.csv'");
    assert!(folder.refusal(&["cloak", "homes.csv"]).contains("give --skip-missing"));
    assert!(folder.refusal(&["run", "s.toml"]).contains("give `cloak.skip_missing`"));
}
