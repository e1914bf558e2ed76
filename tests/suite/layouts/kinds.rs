//! Ticks, ratings, measurements, and several questions in one run.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{aggregate, column};
use crate::support::{Folder, assert_mentions};

fn with_rows(rows: &str) -> Folder {
    let folder = Folder::new();
    folder.write("a.csv", format!("task,worker,label {rows}").replace(' ', "\n"));
    folder
}

#[test]
fn each_option_of_a_multi_is_labelled_as_its_own_two_class_file_is() {
    let (folder, mut random) = (Folder::new(), Pcg64::seed_from_u64(3));
    let options = ["a", "b", "c"];
    let (mut sets, mut each) = (String::new(), [const { String::new() }; 3]);
    for task in 0..30 {
        let truth = options.map(|_| random.random_bool(0.4));
        for worker in 0..4 {
            let ticks = truth.map(|is_so| is_so != random.random_bool(0.1 * f64::from(worker + 1)));
            let ticked: Vec<_> = (0..3)
                .rev()
                .filter(|&at| ticks[at])
                .map(|at| format!("'{}'", options[at]))
                .collect();
            sets += &format!("{task},{worker},\"[{}]\"\n", ticked.join(", "));
            (0..3).for_each(|at| {
                each[at] += &format!("{task},{worker},{}\n", ["no", "yes"][usize::from(ticks[at])])
            });
        }
    }
    let all = aggregate(
        folder.write("a.csv", format!("task,worker,label\n{sets}")),
        "a.csv --kind multi",
    )
    .stdout;
    for (option, rows) in options.iter().zip(each) {
        let alone =
            aggregate(folder.write("b.csv", format!("task,worker,label\n{rows}")), "b.csv").stdout;
        assert_eq!(column(&all, &format!("p_{option}")), column(&alone, "p_yes"));
        assert_eq!(column(&all, &format!("has_{option}")), column(&alone, "label"));
    }
}

#[test]
fn a_set_of_ticks_is_right_only_in_every_option() {
    let folder = with_rows("1,a,x;y 1,b,y;x 2,a,x 2,b,x");
    folder.write("t.csv", "task,label\n1,y; x\n2,x|y\n");
    let metrics = folder.json(&["aggregate", "a.csv", "--kind", "multi", "--truth", "t.csv"]);
    assert_eq!(
        ["accuracy", "accuracy_x", "accuracy_y"].map(|name| metrics[name].as_f64()),
        [0.5, 1.0, 0.5].map(Some)
    );
}

#[test]
fn words_are_ordered_as_declared_and_others_count_against_their_worker() {
    let folder =
        with_rows("1,a,poor 1,b,Good 1,c,eh 2,a,fair 2,b,good 2,c,eh 3,a,poor 3,b,poor 3,c,eh");
    assert_mentions(&folder.refusal(&["aggregate", "a.csv", "--kind", "ordered"]), &["--classes"]);
    aggregate(&folder, "a.csv --kind ordered --classes poor,fair,good --out o");
    let (labels, workers) = (folder.read("o/labels.csv"), folder.read("o/workers.csv"));
    assert_mentions(&labels, &["p_poor,p_fair,p_good"]);
    assert_eq!(
        [column(&labels, "mean"), column(&labels, "median")],
        ["2 2.5 1", "fair fair to good poor"]
    );
    assert_eq!([column(&workers, "invalid"), column(&workers, "bias")], ["0 0 3", "-1 1 "]);
    assert!(column(&workers, "verdict").ends_with("review"), "{workers}");
}

#[test]
fn measurements_get_a_median_a_spread_and_an_error() {
    let folder = with_rows("1,a,1 1,b,2 1,c,9 2,a,10.0 2,b,12 2,c,14 2,d,NA");
    folder.write("t.csv", "task,truth\n1,2.5\n2,12\n").write("x.txt", "c\n");
    let labels = aggregate(&folder, "a.csv --kind number").stdout;
    assert_eq!(
        ["label", "mean", "spread"].map(|name| column(&labels, name)),
        ["2 12", "4 12", "4.358898944 2"]
    );
    assert_eq!(
        column(&aggregate(&folder, "a.csv --kind number --exclude-workers x.txt").stdout, "label"),
        "1.5 11"
    );
    assert_eq!(
        folder.json(&["aggregate", "a.csv", "--kind", "number", "--truth", "t.csv"])["mean_absolute_error"],
        0.25
    );
}

#[test]
fn a_guesser_is_caught_on_all_the_questions_where_no_one_of_them_is_enough() {
    let (folder, mut random) = (Folder::new(), Pcg64::seed_from_u64(5));
    let mut rows = "task,question,worker,label\n".to_owned();
    for (task, question) in (0..12).flat_map(|task| (0..14).map(move |question| (task, question))) {
        let truth = random.random_bool(0.5);
        for (worker, errs) in [("a", 0.05), ("b", 0.05), ("c", 0.05), ("d", 0.05), ("guess", 0.5)] {
            // Each question has its own words, which a guesser gets right without any skill.
            rows += &format!(
                "{task},q{question},{worker},{question}{}\n",
                truth != random.random_bool(errs)
            );
        }
    }
    aggregate(folder.write("a.csv", rows), "a.csv --question all --method vote --out o");
    assert_eq!(column(&folder.read("o/workers.csv"), "verdict"), "keep keep keep keep block");
    assert_eq!(column(&folder.read("o/block.csv"), "worker"), "guess");
    aggregate(&folder, "a.csv --question q0 --method vote --out one");
    assert!(!column(&folder.read("one/workers.csv"), "verdict").contains("block"));
    let alone = aggregate(&folder, "a.csv --question q0 --method vote").stdout;
    assert!(column(&folder.read("o/labels.csv"), "label").starts_with(&column(&alone, "label")));
    let scored = folder.json(&[
        "aggregate",
        "a.csv",
        "--question",
        "all",
        "--method",
        "vote",
        "--truth",
        "o/labels.csv",
    ]);
    assert_eq!((&scored["questions"], scored["accuracy"].as_f64()), (&14.into(), Some(1.0)));
}
