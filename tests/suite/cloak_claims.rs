//! What `cloak` says of a release must be true, on files as people have them.

use std::collections::{BTreeMap, BTreeSet};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::{Folder, PROGRAM, Printed, assert_mentions, real_data};

fn fixture(name: &str) -> String {
    format!("{}/tests/fixtures/points/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn cloak(name: &str, flags: &str) -> Printed {
    let path = fixture(name);
    Folder::new().run(&["cloak", &path].into_iter().chain(flags.split(' ')).collect::<Vec<_>>())
}

fn json(name: &str, flags: &str) -> Value {
    serde_json::from_str(&cloak(name, flags).stdout).unwrap()
}

fn refusal(name: &str) -> String {
    Folder::new().refusal(&["cloak", &fixture(name), "-k", "2"])
}

fn rows(text: &str) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

fn pair(row: &BTreeMap<String, String>, names: [&str; 2]) -> [f64; 2] {
    names.map(|name| row[name].parse().unwrap())
}

#[test]
fn a_column_of_people_is_named_whatever_it_is_called() {
    assert_mentions(
        &cloak("students.csv", "-k 10 --method kd").stderr,
        &[
            "warning: `student_id` may name people",
            "at worst 1",
            "if each row is a different person",
        ],
    );
    assert_eq!(
        json("dwc_recordedby.csv", "-k 3 --method kd --json")["suspect_columns"],
        "recordedBy"
    );

    // 30 people with 8 rows each, who keep to their homes or roam the town.
    let suspects = |header: &str, is_at_home: bool, cell: fn(usize, usize) -> String| {
        let line = |row: usize| {
            let spot = if is_at_home { row % 30 } else { row * row % 241 };
            let (east, north) = (spot * 37 % 101, spot * 59 % 103);
            format!("{},{east}.{row:03}e-1,{north}e-1\n", cell(row % 30, row))
        };
        let folder = Folder::new();
        folder.write(
            "p.csv",
            format!("{header},x_km,y_km\n{}", String::from_iter((0..240).map(line))),
        );
        folder.json(&["cloak", "p.csv", "-k", "10", "--method", "kd"])["suspect_columns"] == header
    };
    for is_at_home in [true, false] {
        assert!(suspects("c", is_at_home, |person, _| format!("u{person}")));
        assert!(suspects("kind", is_at_home, |person, _| format!("p{person}@example.org")));
        assert!(!suspects("kind", is_at_home, |_, row| ["shop", "Coffee Shop", "park"]
            [row % 7 % 3]
            .into()));
        assert!(!suspects("c", is_at_home, |_, row| (1 + row % 7 % 5).to_string()));
        assert!(suspects("c", is_at_home, |person, _| (100_000 + 37 * person).to_string()));
        assert!(!suspects("c", is_at_home, |_, row| format!(
            "{}/{}/2024",
            1 + row % 7,
            1 + row % 11
        )));
        assert!(!suspects("c", is_at_home, |_, row| ["Very Good", "Very Bad"][row % 7 % 2].into()));
        assert!(!suspects("rating", is_at_home, |_, row| (row % 11).to_string()));
        assert!(!suspects("c", is_at_home, |_, row| format!("2024-03-{:02}", 1 + row % 28)));
        assert!(!suspects("c", is_at_home, |_, _| "United Kingdom".into()));
    }
    assert!(suspects("c", true, |person, _| person.to_string()));
}

#[test]
fn ids_that_lost_their_zeros_are_pointed_out() {
    let folder = Folder::new();
    folder.write("last.csv", cloak("jan.csv", "-k 5 --method kd").stdout);
    let next =
        ["cloak", &fixture("feb.csv"), "-k", "5", "--method", "kd", "--previous", "last.csv"];
    assert_mentions(&folder.run(&next).stderr, &["55 of its 60 people", "`001` and `1`"]);
}

#[test]
fn noise_is_as_large_on_the_ground_as_it_is_said_to_be() {
    // A US survey foot, and a metre of Web Mercator at the latitude of Oslo.
    for (name, km_per_unit) in
        [("nyc-feet.geojson", 0.000_304_8), ("oslo-3857.geojson", 0.000_501_3)]
    {
        let points = |collection: Value| -> Vec<[f64; 2]> {
            let point = |feature: &Value| {
                serde_json::from_value(feature["geometry"]["coordinates"].clone())
            };
            collection["features"]
                .as_array()
                .unwrap()
                .iter()
                .map(|feature| point(feature).unwrap())
                .collect()
        };
        let before =
            points(serde_json::from_slice(&std::fs::read(fixture(name)).unwrap()).unwrap());
        let after = points(json(name, "--epsilon 2 --seed 1 --format geojson"));
        let moves = before.iter().zip(&after).map(|(a, b)| (a[0] - b[0]).hypot(a[1] - b[1]));
        let km = moves.sum::<f64>() * km_per_unit / before.len() as f64;
        let said =
            json(name, "--epsilon 2 --seed 1 --json")["mean_displacement_km"].as_f64().unwrap();
        assert!((km - 1.0).abs() < 0.1 && (km / said - 1.0).abs() < 0.01, "{name}: {km} {said}");
    }
}

#[test]
fn a_named_system_is_obeyed_and_kept_and_an_unknown_one_is_refused() {
    assert_eq!(json("sydney-gda2020.geojson", "-k 10 --method kd --json")["groups"], 40);
    let london = json("london-27700.geojson", "-k 10 --method kd --format geojson");
    assert_eq!(london["crs"]["properties"]["name"], "urn:ogc:def:crs:EPSG::27700");
    assert_eq!(london["features"][0]["properties"]["min_x"].as_f64().unwrap() % 100.0, 0.0);

    let (folder, text) =
        (Folder::new(), std::fs::read_to_string(fixture("london-27700.geojson")).unwrap());
    folder.write("p.json", text.replace("EPSG::27700", "EPSG::99999"));
    assert_mentions(
        &folder.refusal(&["cloak", "p.json", "-k", "2"]),
        &["EPSG::99999`, is unknown"],
    );
    let named =
        ["cloak", "p.json", "-k", "10", "--method", "kd", "--format", "geojson", "--crs", "27700"];
    assert_eq!(serde_json::from_str::<Value>(&folder.run(&named).stdout).unwrap(), london);
}

#[test]
fn the_attacker_of_noise_measures_on_the_sphere() {
    let km = |from: [f64; 2], to: [f64; 2]| {
        let ([x, y], [to_x, to_y]) = (from.map(f64::to_radians), to.map(f64::to_radians));
        let half = ((to_y - y) / 2.0).sin().powi(2)
            + y.cos() * to_y.cos() * ((to_x - x) / 2.0).sin().powi(2);
        2.0 * 6371.0088 * half.sqrt().asin()
    };
    for name in ["oslo-singapore.csv", "london-madrid.csv", "pole.csv"] {
        let homes = rows(&std::fs::read_to_string(fixture(name)).unwrap());
        let homes: Vec<_> = homes.iter().map(|row| pair(row, ["lon", "lat"])).collect();
        let best_guess = |noisy: [f64; 2]| {
            let weights = Vec::from_iter(homes.iter().map(|&home| (-2.0 * km(home, noisy)).exp()));
            weights.iter().copied().fold(0.0, f64::max) / weights.iter().sum::<f64>()
        };
        let noisy = rows(&cloak(name, "--epsilon 2 --seed 1").stdout);
        let sum: f64 = noisy.iter().map(|row| best_guess(pair(row, ["min_x", "min_y"]))).sum();
        let said =
            json(name, "--epsilon 2 --seed 1 --json")["mean_identification"].as_f64().unwrap();
        assert!((said * homes.len() as f64 / sum - 1.0).abs() < 1e-5, "{name}");
    }
}

#[test]
fn rows_with_no_position_are_no_people() {
    assert_mentions(&refusal("xy_is_lat_lon.csv"), &["--swap-axes", "--units km"]);
    assert_mentions(&refusal("blank_position.csv"), &["blank_position.csv:10", "--skip-missing"]);
    for (name, flags, people, said) in [
        ("blank_position.csv", " --skip-missing", 8, "1 row with no position: line 10"),
        ("null_island.csv", "", 8, "1 row at 0,0"),
        ("total-row.csv", "", 24, "1 row of totals: line 26"),
    ] {
        let printed = cloak(name, &format!("-k 2 --method kd --json{flags}"));
        let metrics: Value = serde_json::from_str(&printed.stdout).unwrap();
        assert!(metrics["people"] == people && metrics["rows_skipped"] == 1, "{metrics}");
        assert_mentions(&printed.stderr, &[said]);
    }
}

#[test]
fn every_format_of_one_file_gives_the_same_boxes() {
    let boxes = |name| cloak(name, "-k 2 --method kd --publish --skip-missing").stdout;
    for name in ["one_cell_position.csv", "wkt_position.csv", "waypoints.gpx"] {
        assert_eq!(boxes(name), boxes("blank_position.csv"), "{name}");
    }
    assert_eq!(json("points.geojsons", "-k 2 --method kd --json")["people"], 20);
    let folder = Folder::new();
    let point = r#"<trkpt lat="51.5" lon="-0.1"/>"#;
    folder.write("run.gpx", format!("<gpx><trk><trkseg>{point}{point}</trkseg></trk></gpx>"));
    assert_mentions(&folder.refusal(&["cloak", "run.gpx", "-k", "2"]), &["--person-column track"]);
}

#[test]
fn a_box_that_touches_the_meridian_has_no_ring_of_no_width() {
    for k in [3, 5, 10, 30] {
        let printed =
            json("on-180.csv", &format!("-k {k} --method kd --grid-m 0 --format geojson"));
        for geometry in
            printed["features"].as_array().unwrap().iter().map(|feature| &feature["geometry"])
        {
            let ring = &geometry["coordinates"][0];
            assert!(
                geometry["type"] == "LineString"
                    || geometry["type"] == "Polygon" && ring[0][0] != ring[1][0],
                "{geometry}"
            );
        }
    }
}

#[test]
fn of_several_releases_into_one_folder_at_once_only_one_succeeds() {
    let (folder, path) = (Folder::new(), fixture("london-madrid.csv"));
    let start = |k: &str| {
        let mut command = Command::new(PROGRAM);
        command
            .args(["cloak", &path, "-k", k, "--method", "kd", "--out", "o"])
            .current_dir(folder.root());
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    let ended = ["5", "6", "7", "8"].map(start).map(|mut run| run.wait().unwrap());
    assert_eq!(ended.iter().filter(|status| status.success()).count(), 1);
}

#[test]
fn each_visit_gets_the_box_of_its_own_place() {
    // a and b share the west, and a, b and c the east, where c comes on another day.
    let visits = "user,x_km,y_km,time\na,1,1,2024-03-01 09:00\na,1,1,2024-03-01 10:00\na,1,1,2024-03-01 11:00\n\
        b,2,1,2024-03-01 09:00\na,50,1,2024-03-01 15:00\nb,51,1,2024-03-01 15:00\nc,51,2,2024-03-02 15:00\n";
    let folder = Folder::new();
    let args = ["cloak", "v.csv", "-k", "2", "--person-column", "user", "--visits"];
    let printed = rows(&folder.write("v.csv", visits).run(&args).stdout);
    assert_eq!(String::from_iter(printed.iter().map(|row| row["group"].as_str())), "1111222");
    let untimed = folder.json(&args);
    assert!(
        untimed["unicity_2"] == 0.0
            && untimed["lone_share"] == 0.0
            && untimed["worst_identification"] == 0.75
    );
    assert_eq!(
        folder.json(&[&args[..], &["--time-bucket", "day"]].concat())["unicity_2"],
        1.0 / 3.0
    );

    folder.write("v.csv", format!("{visits}c,900,900,\n"));
    let near = folder.json(&[&args[..], &["--max-diagonal-km", "5"]].concat());
    assert!(near["rows_withheld"] == 1 && near["withheld"] == 0, "{near}");
}

#[test]
#[ignore = "needs CROWDVEIL_DATA"]
fn the_search_halves_the_boxes_of_median_cuts_on_crowdwater() {
    let path = real_data("points/crowdwater.csv");
    let args = ["cloak", &path, "-k", "5", "--person-column", "worker", "--visits", "--method"];
    let median = |method| {
        Folder::new().json(&[&args[..], &[method]].concat())["median_diagonal_km"].as_f64().unwrap()
    };
    assert!(2.0 * median("compact") <= median("kd").min(95.0));
    let mut people = BTreeMap::<_, BTreeSet<_>>::new();
    for row in rows(&Folder::new().run(&args[..7]).stdout) {
        people.entry(row["group"].clone()).or_default().insert(row["id"].clone());
    }
    assert!(people.values().all(|people| people.len() >= 5));
}
