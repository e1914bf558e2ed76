use proptest::prelude::*;

use super::*;
use crate::scenario::Scenario;

const EVERY_KEY: &str = r#"name = "x"

# Why we run it.
[[sweep]]
name = "Figure 9"
description = "Errors"
repeats = 3
set = { "tasks.count" = 50, tasks.prior = "" }
vary = { "privacy.k" = ["1:3:1", "all"], "workers.error_rate" = [0.1, [0.2, 0.3]] }
plot = "accuracy"
against = "entropy_bits"
baseline = { privacy.k = 1 }

[map]
width_km = 3
"#;

fn stored(text: &str) -> Result<Experiment> {
    Ok(Scenario::from_toml(text)?.experiments()[0].clone())
}

fn typed(key: &str, list: &str) -> Result<String> {
    Ok(Axis::typed(key, list)?.typed_values())
}

#[test]
fn dotted_quoted_and_nested_keys_mean_the_same() {
    let quoted = stored("[[sweep]]\nvary = { \"privacy.k\" = [1, 6] }").unwrap();
    assert_eq!(quoted.vary, [Axis::typed("privacy.k", "1,6").unwrap()]);
    for other in [
        "[[sweep]]\nvary = { privacy.k = [1, 6] }",
        "[[sweep]]\nvary.privacy.k = \"1:6:5\"",
        "[[sweep]]\n[sweep.vary.privacy]\nk = [1, 6]",
        "sweep = [{ vary = { privacy = { k = [1, 6] } } }]",
    ] {
        assert_eq!(stored(other).as_ref(), Ok(&quoted), "{other}");
    }
}

#[test]
fn keys_keep_the_order_in_which_they_were_written() {
    let text = "[[sweep]]\nvary = { tasks.count = [9], privacy.k = [1], tasks.classes = [2] }";
    assert_eq!(stored(text).unwrap().name, "tasks.count-privacy.k-tasks.classes");
}

#[test]
fn ranges_include_both_ends_without_rounding_error() {
    assert_eq!(typed("spammers.ratio", "0:0.3:0.1").unwrap(), "0, 0.1, 0.2, 0.3");
    assert_eq!(typed("spammers.ratio", "0.3:0:-0.1").unwrap(), "0.3, 0.2, 0.1, 0");
    assert_eq!(typed("privacy.k", "1:3, 10:25:10,all").unwrap(), "1, 2, 3, 10, 20, all");
}

#[test]
fn commas_inside_brackets_and_quotes_do_not_split() {
    assert_eq!(typed("workers.error_rate", "[0.1,0.2],0.3").unwrap(), "[0.1, 0.2], 0.3");
    assert_eq!(typed("workers.error_rate", "[0.1,0.2]").unwrap(), "[0.1, 0.2]");
    assert_eq!(typed("name", "' a ', 007").unwrap(), "\" a \", 007");
    assert_eq!(typed("privacy.k", "[1, \"all\"]").unwrap(), "1, all");
    assert_eq!(
        typed("tasks.file", "\"a,b.csv\",c:d.csv,\"\"").unwrap(),
        "\"a,b.csv\", c:d.csv, \"\""
    );
}

#[test]
fn each_problem_is_reported_at_its_line() {
    for (third_line, cause) in [
        ("vary = { privacy.kk = [1] }", "unknown key `privacy.kk`"),
        ("vary = { privacy.k = [] }", "no values"),
        ("vary = { privacy.k = \"9:1:1\" }", "is empty"),
        ("vary = { privacy.k = \"1:9:0\" }", "step of 0"),
        ("vary = { privacy.k = \"1:1e18:1\" }", "more than the limit"),
        ("vary = { privacy.k = [1, 0] }", "out of range"),
        ("vary = { privacy.k = [2, \"1:3\"] }", "the value 2 twice"),
        ("vary = { seed = [1, 2] }", "cannot be varied"),
        ("vary = [1, 2]", "must be a table"),
        ("set = { spammers.ratio = 2 }", "out of range"),
        ("repeat = 3", "unknown key `repeat`"),
        ("repeats = 0", "whole number from 1"),
    ] {
        let error = stored(&format!("[[sweep]]\nname = \"a\"\n{third_line}")).unwrap_err();
        assert!(error.cause().contains(cause) && error.remedy().is_some(), "{error}");
        assert_eq!(error.line(), Some(3), "{error}");
    }
    for (second, cause) in [
        ("name = \"A\"", "two experiments"),
        ("repeats = 9000000", "more than the limit"),
        ("baseline = { privacy.k = 1 }", "not on the grid"),
        ("set.privacy.k = 1\nvary.privacy.k = [2]", "both set and varied"),
    ] {
        let error = stored(&format!("[[sweep]]\nname = \"a\"\n[[sweep]]\n{second}")).unwrap_err();
        assert!(error.cause().contains(cause) && error.line() == Some(3), "{error}");
    }
}

#[test]
fn a_stored_experiment_reads_back_and_keeps_its_place() {
    let scenario = Scenario::from_toml(EVERY_KEY).unwrap();
    let changed = Experiment { repeats: 7, ..scenario.experiments()[0].clone() };
    let added = Experiment { name: "../other".into(), ..changed.clone() };
    let both = scenario.with_experiment(&changed).unwrap().with_experiment(&added).unwrap();
    assert_eq!(both.experiments(), [changed, added.clone()]);
    assert!(both.text().starts_with("format = 2\nname = \"x\"\n\n# Why we run it.\n[[sweep]]"));
    assert_eq!(added.folder_name(), "other");
    assert_eq!(
        both.without_experiments().unwrap().text(),
        "format = 2\nname = \"x\"\n\n[map]\nwidth_km = 3\n"
    );
}

proptest! {
    #[test]
    fn whatever_a_mutated_experiment_reads_as_can_be_stored(
        edits in prop::collection::vec((0..EVERY_KEY.len(), "[-0-9e:.,\"{}=\\[\\]\n]{0,3}"), 1..3),
    ) {
        let mut text = EVERY_KEY.to_owned();
        for (at, replacement) in edits {
            let at = at.min(text.len() - 1);
            text.replace_range(at..=at, &replacement);
        }
        if let Ok(scenario) = Scenario::from_toml(&text) {
            for experiment in scenario.experiments() {
                let again = scenario.with_experiment(experiment).unwrap();
                prop_assert_eq!(again.experiments(), scenario.experiments());
            }
        }
    }
}
