//! The worker check, the radius, and what a campaign's cloaks are said to hide.

use serde_json::Value;

use crate::support::{Folder, assert_mentions, real_data};

fn with<'a>(command: &[&'a str], settings: &'a str) -> Vec<&'a str> {
    let settings = settings.split(' ').flat_map(|setting| ["--set", setting]);
    command.iter().copied().chain(settings).collect()
}

fn trade_off(settings: &str) -> Value {
    Folder::new().json(&with(&["run", "trade-off"], settings))
}

fn number(metrics: &Value, name: &str) -> f64 {
    metrics[name].as_f64().unwrap_or_else(|| panic!("{name} in {metrics}"))
}

#[test]
fn the_worker_check_keeps_colluders_out_at_a_large_k() {
    let [plain, worker] =
        ["true", "worker"].map(|check| trade_off(&format!("privacy.k=150 privacy.check={check}")));
    assert!(number(&plain, "spam_kept") > 0.4 && plain["workers_off_site"].is_null());
    assert!(number(&worker, "spam_kept") < 0.02 && number(&worker, "honest_dropped") < 0.02);
    assert!(number(&worker, "accuracy") > number(&plain, "accuracy") + 0.03);

    let folder = Folder::new();
    let printed = folder
        .run(&with(&["run", "trade-off", "--out", "o"], "privacy.k=150 privacy.check=worker"));
    assert_mentions(
        &(printed.stdout + &printed.stderr),
        &["finds 60 workers off site", "passed 10 of 34 checks"],
    );
    let table = folder.read("o/worker_check.csv");
    assert!(table.starts_with("worker,checked,passes,expected_passes,on_site,kept\n"));
    assert_eq!(table.matches(",false").count() as f64, number(&worker, "workers_off_site"));
}

#[test]
fn a_radius_forgives_the_error_of_gps() {
    let dropped = |radius| {
        let settings = format!(
            "privacy.check=answer privacy.k=1 spammers.ratio=0 workers.gps_error_m=200 privacy.check_radius_m={radius}"
        );
        number(&trade_off(&settings), "honest_dropped")
    };
    // The task nearest an origin is within twice the error of the true one, and 1.1% of errors pass 3σ.
    assert!(dropped(0) > 0.3 && dropped(1200) < 0.011);
}

#[test]
fn an_answer_with_no_origin_is_no_evidence_of_being_there() {
    let folder = Folder::new();
    folder.write("p.csv", "id,x_km,y_km\nt0,0,0\nt1,1,0\nt2,2,0\nt3,3,0\n");
    let answers = (0..4).map(|task| format!("t{task},here,a,{task},0\nt{task},also,a,{task},0\nt{task},away,b,{},0\nt{task},lost,a,,\n", (task + 1) % 4));
    folder.write("a.csv", format!("task,worker,label,x_km,y_km\n{}", String::from_iter(answers)));
    folder.write(
        "s.toml",
        "answers = {file = 'a.csv', places = 'p.csv'}\nprivacy = {k = 1, check = 'worker'}",
    );
    folder.run(&["run", "s.toml", "--out", "o"]);
    assert_mentions(
        &folder.read("o/worker_check.csv"),
        &["away,4,0,1.000,", "here,4,4,1.000,", "lost,0,0,0.000,,true"],
    );
}

#[test]
fn tasks_on_one_spot_hide_nothing_and_people_can_be_counted_instead() {
    let folder = Folder::new();
    // Each of two people answers the six tasks at their own address.
    let rows = |row: fn(usize) -> String| String::from_iter((0..12).map(row));
    folder.write(
        "p.csv",
        format!("id,x_km,y_km\n{}", rows(|task| format!("t{task},{},0\n", task / 6))),
    );
    folder.write(
        "a.csv",
        format!(
            "task,worker,label\n{}",
            rows(|task| format!("t{task},w{},{}\n", task / 6, task % 2))
        ),
    );
    folder.write("s.toml", "answers = {file = 'a.csv', places = 'p.csv'}");
    let run = |settings| {
        let metrics = folder.json(&with(&["run", "s.toml"], settings));
        ["entropy_bits", "theta", "lone_share", "unicity_2"].map(|name| number(&metrics, name))
    };
    assert_eq!(run("privacy.k=1"), [0.0, 0.5, 1.0, 1.0]);
    assert_eq!(run("privacy.k=6"), [1.0, 0.0, 0.0, 0.0]);
    assert_eq!(run("privacy.k=2 privacy.k_counts=people"), [1.0, 0.0, 0.0, 0.0]);
    let too_many = folder.run(&with(
        &["run", "s.toml"],
        "privacy.k=3 privacy.k_counts=people privacy.time_bucket=day",
    ));
    assert_mentions(
        &(too_many.stdout + &too_many.stderr),
        &["only 2 workers to hide among", "time_bucket has no effect"],
    );
}

#[test]
fn theta_can_hold_on_average_and_not_at_worst() {
    let metrics = trade_off("privacy.top_speed_kmh=8");
    assert!(number(&metrics, "theta") <= 0.2 && number(&metrics, "theta_worst") > 0.2, "{metrics}");
    assert!(metrics["theta_mean_holds"] == true && metrics["theta_holds"] == false);
}

#[test]
#[ignore = "needs CROWDVEIL_DATA"]
fn the_worker_check_holds_on_haiti() {
    let folder = Folder::new();
    let [answers, places, truth] =
        ["answers", "tasks", "truth"].map(|name| real_data(&format!("located/haiti/{name}.csv")));
    folder.write("s.toml", format!("answers = {{file = {answers:?}, places = {places:?}, truth = {truth:?}}}\nprivacy.check = 'worker'\nem.method = 'auto'"));
    let mean = |settings: &str, name| {
        let run = |seed| {
            number(
                &folder.json(&with(&["run", "s.toml"], &format!("seed={seed} {settings}"))),
                name,
            )
        };
        (1..=5).map(run).sum::<f64>() / 5.0
    };
    let stress = "privacy.k=900 stress.share=0.4 stress.strategy=colluding stress.gps_error_m=10";
    assert!(mean(&format!("{stress} stress.origin=roam"), "accuracy") >= 0.82);
    assert!(mean(&format!("{stress} stress.origin=near"), "accuracy") >= 0.74);
    assert!(
        mean("privacy.k=1 stress.gps_error_m=30 privacy.check_radius_m=90", "honest_dropped")
            < 0.01
    );
}

#[test]
fn places_in_a_named_system_are_measured_on_the_ground_and_written_back_in_it() {
    // 1,000 units of Web Mercator are 500 m at this latitude.
    let folder = Folder::new();
    folder.write(
        "p.csv",
        "task,wkt\na,SRID=3857;POINT(1000000 8399738)\nb,SRID=3857;POINT(1001000 8399738)\n",
    );
    folder.write("a.csv", "task,worker,label,x,y\na,w,1,1001000,8399738\nb,w,0,1001000,8399738\n");
    folder.write(
        "s.toml",
        "answers = {file = 'a.csv', places = 'p.csv'}\nprivacy = {k = 1, check = 'answer'}",
    );
    let dropped = |radius| {
        folder.json(&with(&["run", "s.toml", "--out", "o"], radius))["answers_dropped"].take()
    };
    assert!(
        dropped("privacy.check_radius_m=490") == 1 && dropped("privacy.check_radius_m=510") == 0
    );
    assert_mentions(&folder.read("o/labels.geojson"), &["EPSG::3857", "[1001000.0,8399738.0]"]);
}
