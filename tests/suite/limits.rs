//! Oversized input is refused before the memory for it is taken.

use std::fs::File;

use crate::layers::each_source;
use crate::support::{Folder, PROGRAM, Printed, assert_mentions};

#[test]
fn every_limit_in_the_source_is_in_the_docs() {
    let docs = include_str!("../../docs/limits.md");
    let mut limits = 0;
    each_source(&mut |path, text| {
        for declaration in text.split("Limit { things: \"").skip(1) {
            let (things, rest) = declaration.split_once("\", most: ").unwrap();
            let most = rest.split_once(" }").unwrap().0.replace('_', "");
            let shifted = || {
                most.split_once(" << ")
                    .and_then(|(a, b)| Some(a.parse::<u64>().ok()? << b.parse::<u8>().ok()?))
            };
            // A limit that is no literal is a scenario's own value, or has a name that is tested elsewhere.
            let Some(most) = most.parse().ok().or_else(shifted) else { continue };
            let row = format!("| {things} | {most} |");
            assert!(docs.replace(',', "").contains(&row), "{} has {row}", path.display());
            limits += 1;
        }
    });
    assert!(limits > 30);
}

#[test]
#[cfg(target_os = "linux")]
fn oversized_input_is_refused_within_2_gb_of_address_space() {
    let folder = Folder::new();
    let rows =
        |count: usize, row: &dyn Fn(usize) -> String| (0..count).map(row).collect::<String>();
    folder.write(
        "classes.csv",
        format!(
            "task,worker,label\n{}",
            rows(3000, &|n| format!("{},{},c{}\n", n / 3, n % 3, n / 2))
        ),
    );
    folder.write("columns.csv", rows(100_001, &|n| format!("c{n},")) + "\n1,2,3\n");
    File::create(folder.path("huge.csv")).unwrap().set_len(3 << 30).unwrap();
    File::create(folder.path("huge.json")).unwrap().set_len(17 << 20).unwrap();
    File::create(folder.path("huge.toml")).unwrap().set_len(3 << 30).unwrap();

    let cases = [
        ("run city --set tasks.count=1000001", "out of range"),
        ("run city --set workers.count=9000000000", "out of range"),
        ("run city --set elm.hidden=100000", "out of range"),
        (
            "run city --set tasks.count=1000000 --set tasks.answers_per_task=all",
            "simulated answers",
        ),
        ("run city --set tasks.count=1000000 --set tasks.classes=100", "a task and a class"),
        ("run head-detection --set clipping.dimensions=4", "limit"),
        ("sweep city --vary tasks.count=1:1000000:1", "limit"),
        ("sweep city --vary tasks.count=1:1000:1 --repeats 1000", "runs in one sweep"),
        ("run huge.toml", "bytes of scenario"),
        ("aggregate huge.csv", "bytes in one table"),
        ("cloak huge.csv -k 5", "bytes in one table"),
        ("detect classes.csv --model huge.json", "bytes of model"),
        ("aggregate classes.csv", "classes"),
        ("aggregate columns.csv", "columns"),
    ];
    for (arguments, cause) in cases {
        let mut shell = assert_cmd::Command::new("sh");
        shell
            .args(["-c", &format!("ulimit -v 2000000; exec \"$0\" {arguments}"), PROGRAM])
            .current_dir(folder.root());
        assert_mentions(&Printed::by(&mut shell, 1).stderr, &[cause, "help:"]);
    }
}
