//! Sweeps that an earlier release left half done. Each other stored format is tested with its command.

use std::fs;

use crate::support::{Folder, assert_mentions};

fn stored() -> Folder {
    let (folder, from) =
        (Folder::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-1/renamed"));
    for name in ["", "crowd-sweep", "elm-sweep", "release-sweep"] {
        fs::create_dir_all(folder.path(name)).unwrap();
        let files = fs::read_dir(format!("{from}/{name}")).unwrap().map(Result::unwrap);
        for file in files.filter(|file| file.path().is_file()) {
            fs::copy(file.path(), folder.path(name).join(file.file_name())).unwrap();
        }
    }
    folder
}

fn column(table: &str, name: &str) -> Vec<String> {
    let place = table.lines().next().unwrap().split(',').position(|header| header == name).unwrap();
    table.lines().skip(1).map(|row| row.split(',').nth(place).unwrap().to_owned()).collect()
}

#[test]
fn a_sweep_goes_on_under_its_stored_settings_and_never_under_new_defaults() {
    let folder = stored();
    let (before, shard) =
        (folder.files_in("crowd-sweep"), folder.read("crowd-sweep/runs.1-of-2.csv"));
    folder.write(
        "s.toml",
        "format = 1\nname = 'Checks'\ntasks.count = 30\nworkers.count = 15\nelm.enabled = false",
    );
    let again = ["sweep", "s.toml", "--vary", "privacy.check=false,true", "--repeats", "2"];
    let refusal = folder.refusal(&[&again[..], &["--out", "crowd-sweep"]].concat());
    assert_mentions(
        &refusal,
        &["a different sweep", "crowdveil sweep crowd-sweep/scenario.toml --out crowd-sweep"],
    );
    assert!(before.iter().all(|(name, bytes)| folder.files_in("crowd-sweep")[name] == *bytes));

    let resumed = folder.run(&["sweep", "crowd-sweep/scenario.toml", "--out", "crowd-sweep"]);
    assert_mentions(&resumed.stderr, &["2 runs already done"]);
    assert_eq!(column(&resumed.stdout, "privacy.check"), ["off", "off", "answer", "answer"]);
    // The stored rows are what this release computes under the settings that they were stored with.
    let stated = ["--set", "em.method=dawid-skene"];
    let fresh = folder.run(&[&again[..], &stated].concat()).stdout;
    for metric in ["accuracy", "answers_dropped", "theta_holds", "theta_mean_holds"] {
        assert_eq!(column(&resumed.stdout, metric), column(&fresh, metric), "{metric}");
    }
    assert!(column(&shard, "accuracy").iter().all(|it| column(&fresh, "accuracy").contains(it)));
}

#[test]
fn a_sweep_whose_runs_would_differ_says_why_and_keeps_its_runs() {
    let folder = stored();
    let before = folder.read("elm-sweep/runs.1-of-2.csv");
    let refusal = folder.refusal(&["sweep", "elm-sweep/scenario.toml", "--out", "elm-sweep"]);
    assert_mentions(&refusal, &["cannot go on", "the ELM's scores", "its runs are kept"]);
    assert_eq!(folder.read("elm-sweep/runs.1-of-2.csv"), before);

    let rows = folder.read("release-sweep/runs.1-of-2.csv");
    for out in [&["--out", "release-sweep"][..], &["--merge", "release-sweep", "--out", "new"]] {
        let refusal = folder.refusal(&[&["sweep", "release-sweep/scenario.toml"], out].concat());
        assert_mentions(&refusal, &["cannot go on", "seed", "its runs are kept"]);
    }
    assert_eq!(folder.read("release-sweep/runs.1-of-2.csv"), rows);
    let read = folder.run(&[
        "sweep",
        "release-sweep/scenario.toml",
        "--merge",
        "release-sweep",
        "--shard",
        "1/2",
    ]);
    assert_eq!(column(&read.stdout, "mean_area_km2"), column(&rows, "mean_area_km2"));
    assert_eq!(column(&read.stdout, "privacy.worker_k"), column(&rows, "cloak.k"));
}
