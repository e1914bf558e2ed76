use proptest::prelude::*;

use super::*;

fn refusal(text: &str) -> Error {
    Scenario::parse(text, Origin::File("s.toml".into())).unwrap_err()
}

#[test]
fn every_field_has_help_and_a_default_within_its_range() {
    for field in fields() {
        assert!(field.help().ends_with('.'), "{}", field.key());
        assert_ne!(field.example_value(), Value::Unset, "{}", field.key());
    }
}

#[test]
fn the_template_and_an_empty_file_are_the_same_scenario() {
    let (empty, full) =
        (Scenario::from_toml("").unwrap(), Scenario::from_toml(&template()).unwrap());
    assert_eq!(empty.settings(), full.settings());
    assert_eq!(full.0.written, [] as [&Field; 0], "nothing is frozen");
    assert_eq!(empty.resolved().unwrap().settings(), empty.settings());
}

#[test]
fn every_file_in_the_scenarios_folder_is_built_in_and_valid() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let is_data = crate::files::built_in::find(format!("builtin:{name}").as_ref()).is_some();
        assert!(is_data || builtin::find(&name).is_some(), "{name} is not embedded");
    }
    for &(name, _) in BUILT_IN {
        assert!(Scenario::load(name).unwrap().settings().general.description.is_some(), "{name}");
    }
}

#[test]
fn each_kind_of_mistake_gets_its_line_cause_and_remedy() {
    let cases = [
        ("seed = 1\n[map\n", 2, "not valid TOML", "key = value"),
        ("name = “Mine”", 1, "not valid TOML", "curly quotes"),
        ("[spammers]\n\nraito = 0.2", 3, "unknown key `spammers.raito`", "`spammers.ratio`"),
        ("[privacy]\nseed = 2", 2, "unknown key", "above the first table"),
        ("\n[privcy]\nk = 2", 2, "unknown key `privcy`", "[privacy]"),
        ("[spammers]\nratio = 1.5", 2, "1.5 is out of range", "from 0 to 1"),
        ("[spammers]\nratio = nan", 2, "not a number", "from 0 to 1"),
        ("[spammers]\nstrategy = 'coluding'", 2, "is not known", "\"colluding\""),
        ("tasks = { count = 2.5 }", 1, "not a whole number", "from 1 to"),
        ("workers.error_rate = [0.1]", 1, "not a list of two", "from 0 to 1"),
        ("\nmap = 3", 2, "must be a table", "[map]"),
        ("future = 1\nformat = 3", 2, "format 3 is newer", "upgrade"),
        ("[tasks]\ncount = 1000000\nanswers_per_task = 'all'", 2, "limit", "lower tasks.count"),
    ];
    for (text, line, cause, remedy) in cases {
        let error = refusal(text);
        assert_eq!((error.file(), error.line()), (Some("s.toml"), Some(line)), "{error}");
        assert!(
            error.cause().contains(cause) && error.remedy().unwrap().contains(remedy),
            "{error}"
        );
    }
}

#[test]
fn an_edit_keeps_comments_and_order() {
    let text =
        "# mine\n[privacy]\ncheck = 'off'\n# why\nk = 6   # six\n\n[map] # area\nwidth_km = 3\n";
    let edited = Scenario::from_toml(text).unwrap().with("privacy.k", "all").unwrap();
    assert_eq!(edited.to_toml(), format!("format = 2\n{}", text.replace("6", "\"all\"")));
}

#[test]
fn saving_elsewhere_keeps_paths_on_the_same_files() {
    let folder = tempfile::tempdir().unwrap();
    let origin = Origin::File(folder.path().join("a/s.toml"));
    let scenario = Scenario::parse("tasks.file = 'data/p.csv'", origin).unwrap();
    let path_from = |to: &str| {
        scenario.moved_to(&folder.path().join(to)).unwrap().settings().tasks.file.clone().unwrap()
    };
    assert_eq!(path_from("a/t.toml"), "data/p.csv");
    assert_eq!(path_from("b/t.toml"), "../a/data/p.csv");

    let text = "[[sweep]]\nname = 'sites'\nvary.tasks.file = ['p.csv', 'q.csv']";
    let swept = Scenario::parse(text, scenario.origin().clone()).unwrap();
    assert!(swept.moved_to(&folder.path().join("b/t.toml")).unwrap().text().contains("../a/q.csv"));
}

fn frozen(name: &str) -> Scenario {
    Scenario::load(format!("{}/tests/format-1/scenario/{name}.toml", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

#[test]
fn every_key_of_format_1_still_reads_as_it_was_written() {
    let scenario = frozen("every-key");
    let written: toml::Table = scenario.text().parse().unwrap();
    let sections = written.iter().filter_map(|(name, item)| Some((name, item.as_table()?)));
    let entries: Vec<_> =
        sections.flat_map(|(name, table)| table.iter().map(move |entry| (name, entry))).collect();
    assert_eq!(entries.len(), 92);
    for (section, (key, expected)) in entries {
        let key = format!("{section}.{key}");
        let read = scenario.value(migration::current_key(&key)).unwrap().to_toml().unwrap();
        let expected = if key == "privacy.check" { &"off".into() } else { expected };
        assert_eq!(&read.to_string().parse::<toml::Value>().unwrap(), expected, "{key}");
    }
    assert_eq!(scenario.experiments()[0].points(), 4);
    assert_eq!(scenario.run().unwrap().get("tasks"), Some(4.0));
    assert_eq!(frozen("real-answers").run().unwrap().get("accuracy"), Some(1.0));
}

#[test]
fn a_file_that_spelt_out_the_defaults_of_format_1_keeps_them() {
    let changed = Scenario::blank().unwrap().differences(&frozen("defaults"));
    let changed: Vec<_> = changed.iter().map(|it| format!("{} = {}", it.key, it.after)).collect();
    assert!(changed.contains(&"em.method = dawid-skene".to_owned()), "{changed:?}");
    assert!(changed.contains(&"elm.drop = true".to_owned()), "{changed:?}");
}

#[test]
fn format_1_means_what_it_did_and_is_saved_as_format_2() {
    let cases = [
        ("privacy.check = false", "privacy.check = 'off'"),
        ("privacy.check = 'Worker'", "privacy.check = 'cloak'"),
        (
            "[cloak]\nfile = 'p.csv'\nk = 3\ngrid_m = 0\n[privacy]\nepsilon = 9",
            "cloak.file = 'p.csv'\nprivacy = { worker_k = 3, grid_m = 0 }",
        ),
        (
            "cloak.file = 'p.csv'\nprivacy.worker_k = 2",
            "cloak.file = 'p.csv'\nprivacy.worker_k = 10",
        ),
        ("cloak.k = 3\nprivacy.worker_k = 2", "privacy.worker_k = 2"),
        (
            "photos = { files = 'p', window = 40, block = 10 }",
            "photos.files = 'p'\nclipping = { window = 40, block = 10 }",
        ),
        (
            "[studies]\nfiles = 's'\ntolerance = 0.2",
            "studies.files = 's'\nclipping.tolerance = 0.2",
        ),
        (
            "[answers]\nfile = 'a.csv'\nencoding = 'cp932'\nsheet = 'B'",
            "answers.file = 'a.csv'\ninput = { encoding = 'shift_jis', sheet = 'B' }",
        ),
        (
            "[elm]\nactivity = 'l.csv'\nalone = true\ndate_order = 'dmy'\n[tasks]\ncount = 7",
            "elm.activity = 'l.csv'\ninput.date_order = 'dmy'",
        ),
        (
            "answers.file = 'a.csv'\nelm = { activity = 'l.csv', labels = 'k.csv' }",
            "answers.file = 'a.csv'\nelm = { activity = 'l.csv', labels = 'k.csv', drop = true }",
        ),
        ("em.smoothing = 0", "em = { smoothing = 0, method = 'dawid-skene' }"),
        (
            "cloak.file = 'p.csv'\n[[sweep]]\nname = 'k'\nagainst = 'cloak.k'\nvary.cloak.k = [2, 3]\nset = { 'privacy.check' = true }",
            "cloak.file = 'p.csv'\n[[sweep]]\nname = 'k'\nagainst = 'privacy.worker_k'\nvary.privacy.worker_k = [2, 3]\nset.privacy.check = 'answer'",
        ),
    ];
    for (old, new) in cases {
        let old = Scenario::from_toml(&format!("format = 1\n{old}")).unwrap();
        let new = Scenario::from_toml(&format!("format = 2\n{new}")).unwrap();
        let saved = Scenario::from_toml(&old.to_toml()).unwrap();
        assert!(saved.text().starts_with("format = 2\n"), "{}", saved.text());
        for read in [&old, &saved] {
            assert_eq!(read.differences(&new), [], "{}", read.text());
            assert_eq!((read.study(), read.experiments()), (new.study(), new.experiments()));
        }
    }
}

#[test]
fn a_migration_keeps_comments_and_the_lines_of_errors() {
    let saved = frozen("../renamed/release").to_toml();
    assert!(saved.contains("# Small, since there are four.\nworker_k = 2 # people"), "{saved}");
    let log =
        Scenario::from_toml("[tasks]\ncount = 7\n[elm]\nactivity = 'l.csv'\nalone = true").unwrap();
    assert!(log.to_toml().contains("# count = 7"), "{}", log.to_toml());
    assert_eq!(refusal("format = 1\n[cloak]\nfile = 'p.csv'\nk = 0\ngrid_m = 5").line(), Some(4));
    assert!(refusal("format = 2\nprivacy.check = true").remedy().unwrap().contains("answer"));
}

#[test]
fn a_scenario_of_format_2_opens() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-2/release.toml");
    assert_eq!(Scenario::load(path).unwrap().run().unwrap().get("min_group"), Some(2.0));
}

#[test]
fn the_docs_list_every_key() {
    let mut text = "\n| built-in scenario | what it shows |\n|---|---|\n".to_owned();
    text.extend(
        Scenario::built_in()
            .map(|scenario| format!("| `{}` | {} |\n", scenario.short_name(), scenario.summary())),
    );
    for section in SECTIONS {
        let title = if section.name.is_empty() {
            "Top level".to_owned()
        } else {
            format!("`[{}]`", section.name)
        };
        text += &format!(
            "\n## {title}\n\n{}\n\n| key | default | accepts | meaning |\n|---|---|---|---|\n",
            section.help()
        );
        for field in section.fields {
            let default = field
                .default_value()
                .to_toml()
                .map_or(field.show(&Value::Unset), |toml| format!("`{toml}`"));
            text += &format!(
                "| `{}` | {default} | {} | {} |\n",
                field.name,
                field.spec.kind.describe(),
                field.help()
            );
        }
    }
    crate::reference::assert_documented("scenario.md", &text);
}

proptest! {
    #[test]
    fn a_mutated_scenario_is_refused_with_a_remedy_or_has_only_finite_values(
        which in 0..BUILT_IN.len(),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..12_usize, "nan|-inf|1e999|\\[|\"|=|\n|é|[0-9]{1,22}|"), 1..4),
    ) {
        let mut text: Vec<char> = BUILT_IN[which].1.chars().collect();
        for (place, removed, inserted) in edits {
            let start = place.index(text.len());
            text.splice(start..text.len().min(start + removed), inserted.chars());
        }
        match Scenario::from_toml(&String::from_iter(text)) {
            Ok(scenario) => prop_assert!(scenario.entries().all(|(_, v)| v.as_number().is_none_or(f64::is_finite))),
            Err(error) => prop_assert!(error.remedy().is_some(), "{error}"),
        }
    }
}
