//! Small and awkward inputs on which other tools give a wrong result.

use super::*;
use crate::aggregate::{Check, Posteriors, Stop, vote};

/// Reads rows of `task,worker,label` that are separated by spaces.
fn table(rows: &str) -> Arc<Answers> {
    let fields: Vec<Vec<_>> = rows.split_whitespace().map(|row| row.split(',').collect()).collect();
    let rows: Vec<_> = fields.iter().map(|row| (row[0], row[1], row[2])).collect();
    Arc::new(Answers::from_rows(&rows))
}

fn run(answers: &Arc<Answers>, method: Method) -> Posteriors {
    finished(answers, &Settings::of(method), &[]).posteriors()
}

/// Each task's label, with `-` for none.
fn labels(answers: &Answers, posteriors: &Posteriors) -> String {
    let name = |task| posteriors.label(task).map_or("-", |class| answers.classes().get(class));
    (0..posteriors.tasks()).map(name).collect::<Vec<_>>().join(" ")
}

fn warnings(answers: &Answers, posteriors: &Posteriors) -> String {
    Check::new(answers, posteriors, &vote(answers), None, None).warnings.concat()
}

fn all_but(left_out: &[Method]) -> impl Iterator<Item = Method> {
    Method::ALL.iter().copied().filter(|method| !left_out.contains(method))
}

#[test]
fn unanimous_labels_stand_whatever_they_are_called() {
    for method in all_but(&[]) {
        let runs =
            [("0", "1"), ("false", "true"), ("no", "yes"), ("task", "worker")].map(|(x, y)| {
                let answers = table(&format!("1,1,{x} 1,2,{x} 2,1,{y} 2,2,{y}"));
                let aggregator = finished(&answers, &Settings::of(method), &[]);
                assert_eq!(
                    labels(&answers, &aggregator.posteriors()),
                    format!("{x} {y}"),
                    "{method}"
                );
                aggregator.trace().to_vec()
            });
        assert!(runs.iter().all(|trace| *trace == runs[0]), "{method}");
        assert!(runs[0][1..].iter().all(|step| step.objective.unwrap().is_finite()), "{method}");
    }
}

#[test]
fn an_even_split_is_a_tie_in_either_row_order() {
    // MACE and EBCC start at random, which is enough to break a tie.
    for method in all_but(&[Method::Or, Method::Mace, Method::Ebcc]) {
        let posteriors = run(&table("t1,a,dog t1,b,cat"), method);
        assert_eq!(posteriors, run(&table("t1,b,cat t1,a,dog"), method));
        assert!(posteriors.is_tie(0), "{method}: {posteriors:?}");
        assert_close(posteriors.confidence(0), 0.5, 1e-9);
    }
}

#[test]
fn without_overlap_each_answer_stands_and_there_is_a_warning() {
    let answers = table("t1,a,x t2,b,y t3,c,x");
    for method in all_but(&[Method::Ebcc]) {
        let posteriors = run(&answers, method);
        assert_eq!(labels(&answers, &posteriors), "x y x", "{method}");
        assert!(warnings(&answers, &posteriors).contains("No workers overlap"));
    }
}

#[test]
fn one_class_leaves_nothing_to_iterate_and_there_is_a_warning() {
    let answers = table("t1,a,x t1,b,x t2,a,x t2,b,x");
    for method in all_but(&[]) {
        let aggregator = finished(&answers, &Settings::of(method), &[]);
        let posteriors = aggregator.posteriors();
        assert_eq!(aggregator.stop(), Some(Stop::NothingToIterate));
        assert_eq!((labels(&answers, &posteriors), posteriors.confidence(1)), ("x x".into(), 1.0));
        assert!(warnings(&answers, &posteriors).contains("only one class"));
    }
}

#[test]
fn a_task_without_answers_has_no_label_and_changes_no_other() {
    let (answers, without) =
        (table("t1,a,x t1,b, t2,a,y t2,b,y t3,a,"), table("t1,a,x t2,a,y t2,b,y"));
    for method in all_but(&[Method::Ebcc]) {
        let posteriors = run(&answers, method);
        assert_eq!(labels(&answers, &posteriors), "x y -", "{method}");
        assert_eq!(posteriors.row(2), [0.5, 0.5]);
        assert_eq!(posteriors.row(0), run(&without, method).row(0), "{method}");
    }
}

#[test]
fn no_answers_at_all_give_no_labels() {
    let answers = table("t1,a, t2,a,");
    for method in all_but(&[]) {
        let posteriors = run(&answers, method);
        assert_eq!(labels(&answers, &posteriors), "- -");
        assert!(warnings(&answers, &posteriors).contains("no answers"));
    }
}

#[test]
fn a_newcomer_lowers_the_confidence_but_does_not_win() {
    let answers = table("t1,a,x t1,b,x t1,c,x t2,a,y t2,b,y t2,c,y t3,a,x t3,b,x t3,n,y");
    for method in all_but(&[Method::Or]) {
        let posteriors = run(&answers, method);
        assert_eq!(labels(&answers, &posteriors), "x y x", "{method}");
        assert!(posteriors.confidence(2) < posteriors.confidence(0), "{method}");
    }
}

#[test]
fn thousands_of_answers_to_one_task_do_not_underflow() {
    let mut random = stream(1, "many workers");
    let mut rows = String::new();
    for (task, worker) in (0..6).flat_map(|task| (0..3000).map(move |worker| (task, worker))) {
        rows += &format!("{task},{worker},{} ", (task + usize::from(random.random_bool(0.4))) % 2);
    }
    let answers = table(&rows);
    for method in all_but(&[Method::Or]) {
        let settings = Settings { max_iterations: Some(5), ..Settings::of(method) };
        let posteriors = finished(&answers, &settings, &[]).posteriors();
        (0..6).for_each(|task| assert_close(posteriors.row(task).iter().sum(), 1.0, 1e-12));
        assert_eq!(labels(&answers, &posteriors), "0 1 0 1 0 1", "{method}");
    }
}

#[test]
fn repeats_are_answers_except_that_they_share_one_vote() {
    let answers = table("t1,a,x t1,a,x t1,a,x t1,b,y t1,c,y");
    assert_eq!(answers.repeats(), 2);
    assert_eq!(run(&answers, Method::Vote).row(0), [1.0 / 3.0, 2.0 / 3.0]);
    assert_eq!(
        prepared(&answers, &Settings::of(Method::DawidSkene), &[]).posteriors().row(0),
        [0.6, 0.4]
    );
}

#[test]
fn gold_tasks_teach_whom_to_trust() {
    // The gold tasks are half of each class, or all of the class in question.
    for gold_class in [|task: usize| task % 2, |_| 0] {
        let mut rows = String::from("t,a,x t,b,y t,c,y");
        for task in 0..10 {
            let (right, wrong) = [("x", "y"), ("y", "x")][gold_class(task)];
            rows += &format!(" {task},a,{right} {task},b,{wrong} {task},c,{wrong}");
        }
        let answers = table(&rows);
        let gold: Vec<_> =
            (0..10).map(|task| Some(gold_class(task) as u16)).chain([None]).collect();
        for method in all_but(&[]) {
            let posteriors = finished(&answers, &Settings::of(method), &gold).posteriors();
            let expected = usize::from(matches!(method, Method::Vote | Method::Or));
            assert_eq!(posteriors.label(10), Some(expected), "{method}");
            assert_eq!(posteriors.row(0), [1.0, 0.0], "{method}");
        }
    }
}

#[test]
fn disjoint_copies_take_as_many_iterations_as_one() {
    let (one, _) = crowd(4, [120, 12, 3, 5]);
    let mut rows = String::new();
    for (copy, answer) in (0..100).flat_map(|copy| one.iter().map(move |answer| (copy, answer))) {
        rows += &format!("{copy}-{},{copy}-{},{} ", answer.task, answer.worker, answer.class);
    }
    let [one, many] = [one, table(&rows)]
        .map(|set| finished(&set, &Settings::of(Method::DawidSkene), &[]).iteration());
    assert!(one > 5 && one.abs_diff(many) <= 1, "{one} and {many} iterations");
}

#[test]
fn one_positive_answer_is_enough_for_or() {
    let answers = table("t1,a,no t1,b,no t1,c,yes t2,a,no t3,a,yes");
    assert_eq!(labels(&answers, &run(&answers, Method::Or)), "yes no yes");
    let settings = Settings { positive: Some(0), ..Settings::of(Method::Or) };
    assert_eq!(labels(&answers, &finished(&answers, &settings, &[]).posteriors()), "no no yes");
    let refusal = Aggregator::new(table("1,a,x 2,a,y 3,a,z"), &settings).unwrap_err();
    assert!(refusal.cause().contains("3 classes"), "{refusal}");
}

#[test]
fn settings_out_of_range_are_refused() {
    let refusal = |settings| Aggregator::new(table("1,a,x"), &settings).unwrap_err().to_string();
    assert!(
        refusal(Settings { smoothing: f64::NAN, ..Settings::of(Method::DawidSkene) })
            .contains("smoothing")
    );
    assert!(
        refusal(Settings { tolerance: Some(-1.0), ..Settings::of(Method::DawidSkene) })
            .contains("tolerance")
    );
    assert!(
        refusal(Settings { max_iterations: Some(1 << 30), ..Settings::of(Method::DawidSkene) })
            .contains("limit")
    );
    assert_eq!("ebbc".parse::<Method>().unwrap_err().remedy(), Some("did you mean ebcc?"));
}
