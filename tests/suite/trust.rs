//! One verdict from answers, location and behaviour: on small surveys, and on simulated crowds.

use std::collections::BTreeMap;

use crowdveil::Scenario;

use crate::support::{Folder, assert_mentions, real_data};

type Row = BTreeMap<String, String>;

fn fixture(name: &str) -> String {
    format!("{}/tests/fixtures/trust/{name}", env!("CARGO_MANIFEST_DIR"))
}

struct Results {
    folder: Folder,
    said: String,
}

impl Results {
    /// Words that end in `.csv` are fixtures, unless they are whole paths.
    fn of(line: &str) -> Self {
        let is_fixture = |word: &str| word.ends_with(".csv") && !word.starts_with('/');
        let words = line.split(' ').map(|it| if is_fixture(it) { fixture(it) } else { it.into() });
        let (words, folder) = (Vec::from_iter(words), Folder::new());
        let words = words.iter().map(String::as_str);
        let said = folder
            .run(&Vec::from_iter(["aggregate", "--out", "r"].into_iter().chain(words)))
            .stderr;
        Self { folder, said }
    }

    fn of_survey(case: &str, flags: &str) -> Self {
        Self::of(format!("{case}/survey.csv --places {case}/sites.csv {flags}").trim())
    }

    fn rows(&self, file: &str) -> Vec<Row> {
        let text = self.folder.read(&format!("r/{file}"));
        csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
    }

    fn worker(&self, name: &str) -> Row {
        self.rows("workers.csv").into_iter().find(|row| row["worker"] == name).unwrap()
    }

    /// The workers whose verdict is not `keep`, as `name: verdict`.
    fn doubted(&self) -> Vec<String> {
        let doubted = self.rows("workers.csv").into_iter().filter(|row| row["verdict"] != "keep");
        doubted.map(|row| format!("{}: {}", row["worker"], row["verdict"])).collect()
    }

    /// The labels' flags. No label may be blank.
    fn flags(&self) -> Vec<String> {
        let labels = self.rows("labels.csv");
        assert!(labels.iter().all(|row| !row["label"].is_empty()));
        labels.into_iter().map(|row| row["flag"].clone()).filter(|flag| !flag.is_empty()).collect()
    }
}

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

#[test]
fn honest_fixes_among_close_houses_lose_nothing() {
    let street =
        |file| Results::of(&format!("street/{file}.csv --places street/street-places.csv"));
    for results in [Results::of_survey("close-houses", ""), street("street-1"), street("street-3")]
    {
        assert_eq!((results.doubted(), results.flags()), (vec![], vec![]));
        assert!(results.rows("collected.csv").iter().all(|row| row["dropped"].is_empty()));
    }
}

#[test]
fn forms_from_far_away_are_named_with_their_distance() {
    for (case, distance) in [("far-away", "79.7 km"), ("few-sites", "38.3 km")] {
        let results = Results::of_survey(case, "");
        assert_eq!(results.doubted(), ["e3: block"]);
        assert_mentions(&results.said, &["e3: ", distance]);
        let forms = results.rows("collected.csv");
        assert!(
            forms.iter().all(|it| it["flag"].starts_with("sent from") == (it["worker"] == "e3"))
        );
    }
}

#[test]
fn a_desk_worker_is_blocked_and_their_forms_are_kept_and_flagged() {
    let results = Results::of_survey("desk", "");
    assert_eq!((results.doubted(), results.flags().len()), (vec!["e3: block".into()], 12));
    let e3 = results.worker("e3");
    assert_mentions(&e3["reason"], &["12 of 12 answers sent from off site"]);
    assert!(number(&e3, "evidence_location") > 3.0 && number(&e3, "evidence_answers") == 0.0);
    let labels = results.rows("labels.csv");
    let said = results.rows("collected.csv").into_iter().map(|form| form["label"].clone());
    assert!(said.eq(labels.iter().map(|row| row["label"].clone())));
}

#[test]
fn missing_and_hand_placed_fixes_are_for_review_and_coarse_ones_are_no_evidence() {
    let results = Results::of_survey("gps-off", "");
    assert_eq!(
        (results.doubted(), results.flags()),
        (vec!["e3: review".into()], vec!["no GPS".into(); 12])
    );
    assert_mentions(&results.worker("e3")["reason"], &["no GPS on 12 of 12"]);

    let columns = "--task-column site --worker-column SubmitterName --label-column condition";
    let [mock, coarse] = ["mock-gps", "coarse-fix"].map(|name| {
        Results::of(&format!(
            "accuracy/odk-central-{name}.csv --places accuracy/sites.csv {columns}"
        ))
    });
    assert_eq!((mock.doubted(), coarse.doubted()), (vec!["dan: review".into()], vec![]));
    assert_mentions(&mock.worker("dan")["reason"], &["19 of 19", "placed by hand"]);
    assert!(number(&coarse.worker("esi"), "evidence_location") < 0.0);
}

#[test]
fn several_questions_get_the_evidence_and_the_files_of_one() {
    let one = Results::of_survey("many-questions", "--label-column works");
    let all = Results::of_survey("many-questions", "--label-column works,fee --question all");
    assert_eq!((all.doubted(), all.flags().len()), (one.doubted(), 24));
    for column in ["p_spammer", "evidence_location", "median_distance_km"] {
        assert_eq!(all.worker("e3")[column], one.worker("e3")[column]);
    }
    assert_eq!(all.rows("collected.csv").len(), 2 * one.rows("collected.csv").len());
    let map: serde_json::Value =
        serde_json::from_str(&all.folder.read("r/labels.geojson")).unwrap();
    assert_eq!(map["features"].as_array().unwrap().len(), 72);
}

#[test]
fn a_desk_worker_who_answers_only_a_later_question_is_found_by_either_check() {
    let folder = Folder::new();
    let sites = (0..40).map(|site| format!("s{site},{site},0\n"));
    folder.write("sites.csv", format!("site,x_km,y_km\n{}", String::from_iter(sites)));
    let forms = (0..40).map(|site| {
        let (worker, question) = [("a", 0), ("b", 0), ("c", 1), ("desk", 1)][site % 4];
        let from = if worker == "desk" { 0 } else { site };
        format!("s{site},{worker},q{question},{},{from},0.01\n", site % 3)
    });
    folder.write(
        "a.csv",
        format!("task,worker,question,label,x_km,y_km\n{}", String::from_iter(forms)),
    );
    for check in ["distance", "cloak"] {
        let line = format!(
            "aggregate a.csv --places sites.csv --question all --out o --set privacy.k=1 --set privacy.check={check}"
        );
        folder.run(&Vec::from_iter(line.split(' ')));
        let workers = folder.read("o/workers.csv");
        let found = workers.lines().filter(|row| row.contains(",off site,"));
        assert_eq!(Vec::from_iter(found.map(|row| &row[..4])), ["desk"], "{workers}");
    }
}

#[test]
fn a_fabricator_is_found_by_their_forms_and_loses_to_the_back_checks() {
    let flags = "fabricator/backcheck.csv --label-column q1..q10 --question all";
    let results = Results::of_survey("fabricator", flags);
    assert_eq!(results.doubted(), ["e3: block"]);
    let reasons =
        ["20 of 20 forms are near-identical", "differs from the others on 19 of 40", "120.0 s"];
    assert_mentions(&results.worker("e3")["reason"], &reasons);
    let key = |row: &Row| (row["task"].clone(), row["question"].clone(), row["label"].clone());
    let labels: Vec<_> = results.rows("labels.csv").iter().map(key).collect();
    let forms = results.rows("collected.csv");
    let sites_of = |name| forms.iter().filter(move |form: &&Row| form["worker"] == name);
    let checks =
        sites_of("supervisor").filter(|it| sites_of("e3").any(|own| own["task"] == it["task"]));
    assert_eq!(checks.filter(|check| labels.contains(&key(check))).count(), 40);
}

#[test]
fn swapped_axes_are_refused_and_ids_join_whatever_their_case() {
    let [answers, places] = ["street/swapped.csv", "street/street-places.csv"].map(fixture);
    let refusal = Folder::new().refusal(&["aggregate", &answers, "--places", &places]);
    assert_mentions(&refusal, &["swapped", "swap the longitude and the latitude"]);
    let results = Results::of("street/street-3.csv --places street/case-places.csv");
    assert_mentions(&results.said, &["places 100 of 100 tasks"]);
}

#[test]
fn nobody_is_discounted_for_tasks_that_were_all_of_one_class() {
    let [answers, truth] = ["rare.csv", "rare-truth.csv"].map(fixture);
    let metrics = Folder::new().json(&["aggregate", &answers, "--truth", &truth]);
    assert_eq!(metrics["workers_discounted"], 0);
    assert!(metrics["accuracy"].as_f64() >= metrics["vote_accuracy"].as_f64());
}

/// The means of some metrics over a few seeds.
fn means<const N: usize>(name: &str, changes: &[(&str, &str)], metrics: [&str; N]) -> [f64; N] {
    const SEEDS: u32 = 4;
    let with = |scenario: Scenario, (key, value): &(&str, &str)| scenario.with(key, value).unwrap();
    let scenario = changes.iter().fold(Scenario::load(name).unwrap(), with);
    let run = |seed: u32| scenario.with("seed", &seed.to_string()).unwrap().run().unwrap();
    let runs: Vec<_> = (1..=SEEDS).map(run).collect();
    metrics.map(|it| runs.iter().map(|run| run.get(it).unwrap()).sum::<f64>() / f64::from(SEEDS))
}

#[test]
fn the_defaults_keep_honest_answers_and_weak_witnesses_add_up() {
    let on_cloaks = ("privacy.check", "cloak");
    let crowds: [(_, &[_]); 4] = [
        ("city", &[]),
        ("colluders", &[on_cloaks, ("privacy.k", "all"), ("spammers.disguise", "0.6")]),
        ("trade-off", &[on_cloaks, ("privacy.k", "6"), ("spammers.on_site", "0.9")]),
        ("trade-off", &[("spammers.strategy", "mimic"), on_cloaks, ("privacy.k", "150")]),
    ];
    for (name, changes) in crowds {
        let [lost, kept, f1] = means(name, changes, ["honest_dropped", "spam_kept", "spammer_f1"]);
        assert!(lost < 0.01 && kept < 0.05 && f1 > 0.93, "{name} {changes:?}: {lost} {kept} {f1}");
    }
}

#[test]
fn k_has_no_effect_on_the_check_by_distance_so_experiments_on_it_use_cloaks() {
    let folder = Folder::new();
    let sweep = "sweep trade-off --vary privacy.k=1,all --repeats 1 --set spammers.strategy=mimic";
    let kept = |line: &str| {
        let printed = folder.run(&Vec::from_iter(line.split(' ')));
        let rows = csv::Reader::from_reader(printed.stdout.as_bytes()).into_deserialize::<Row>();
        (Vec::from_iter(rows.map(|row| number(&row.unwrap(), "spam_kept"))), printed.stderr)
    };
    let (on_cloaks, said) = kept(sweep);
    assert!(on_cloaks[0] < on_cloaks[1] && said.contains("on cloaks"), "{on_cloaks:?}");
    let (by_distance, said) = kept(&format!("{sweep} --set privacy.check=distance"));
    assert!(by_distance[0] == by_distance[1] && !said.contains("on cloaks"));
}

#[test]
fn the_terms_add_up_to_a_calibrated_probability() {
    let (folder, mut gaps, mut count) = (Folder::new(), [0.0; 10], 0.0);
    let table = |name: &str| {
        let text = folder.read(name);
        Vec::<Row>::from_iter(csv::Reader::from_reader(text.as_bytes()).deserialize().flatten())
    };
    for seed in 0..6 {
        let line = format!("run city --out r --seed {seed} --set spammers.on_site=0.9");
        folder.run(&Vec::from_iter(line.split(' ')));
        let mut bases = Vec::new();
        for (row, truth) in table("r/workers.csv").iter().zip(table("r/spammers.csv")) {
            let chance = number(row, "p_spammer");
            gaps[((10.0 * chance) as usize).min(9)] += chance - number(&truth, "spammer");
            count += 1.0;
            let terms = ["answers", "location", "behaviour"]
                .map(|it| number(row, &format!("evidence_{it}")));
            let base = (chance / (1.0 - chance)).ln() - terms.iter().sum::<f64>();
            bases.extend((0.02..0.98).contains(&chance).then_some(base));
        }
        assert!(bases.len() > 1 && bases.iter().all(|base| (base - bases[0]).abs() < 0.01));
    }
    let error = gaps.iter().map(|gap| gap.abs()).sum::<f64>() / count;
    assert!(error < 0.05, "{error}");
}

#[test]
#[ignore = "needs CROWDVEIL_DATA"]
fn couriers_who_are_near_are_kept_and_added_desk_workers_are_blocked() {
    let [answers, tasks] =
        ["answers", "tasks"].map(|it| real_data(&format!("located/couriers/{it}.csv")));
    let mut text = std::fs::read_to_string(answers).unwrap();
    let rows: Vec<Vec<_>> =
        text.lines().skip(1).map(|it| it.split(',').map(str::to_owned).collect()).collect();
    let mut rounds = BTreeMap::<_, Vec<_>>::new();
    rows.iter()
        .filter(|row| !row[4].is_empty())
        .for_each(|row| rounds.entry(&row[1]).or_default().push(row));
    // Each takes a real courier's round, and sends all of it from that courier's first stop.
    for (desk, round) in rounds.values().filter(|round| round.len() >= 5).take(20).enumerate() {
        for row in round {
            text +=
                &format!("{},desk{desk},done,{},{},{}\n", row[0], row[3], round[0][4], round[0][5]);
        }
    }
    let folder = Folder::new();
    folder.write("all.csv", text);
    let results = Results::of(&format!("{} --places {tasks}", folder.path("all.csv").display()));
    let (desks, couriers): (Vec<_>, Vec<_>) =
        results.rows("workers.csv").into_iter().partition(|row| row["worker"].starts_with("desk"));
    let is_near = |row: &Row| row["median_distance_km"].parse().is_ok_and(|km: f64| km <= 0.15);
    let near: Vec<_> = couriers.into_iter().filter(is_near).collect();
    let blocked = |rows: &[Row]| rows.iter().filter(|row| row["verdict"] == "block").count();
    println!(
        "blocked {} of {} near, and {} of {} desks",
        blocked(&near),
        near.len(),
        blocked(&desks),
        desks.len()
    );
    assert!(100 * blocked(&near) < near.len() && blocked(&desks) >= 19);
    assert!(!results.flags().is_empty());
}

#[test]
#[ignore = "needs CROWDVEIL_DATA"]
fn rough_fixes_cost_nothing_and_spammers_are_found_where_only_they_are_located() {
    let [answers, tasks] =
        ["answers", "tasks"].map(|it| real_data(&format!("located/haiti/{it}.csv")));
    for change in ["gps_error_m=5", "gps_error_m=30", "gps_error_m=200", "share=0.4"] {
        let change = format!("stress.{change}");
        let metrics =
            Folder::new().json(&["aggregate", &answers, "--places", &tasks, "--set", &change]);
        let [lost, kept] =
            ["honest_dropped", "spam_kept"].map(|it| metrics[it].as_f64().unwrap_or(0.0));
        assert!(lost < 0.01 && kept < 0.01, "{change}: {lost} {kept}");
    }
}
