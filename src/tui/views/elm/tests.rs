use crate::tui::tests::Bench;

/// Twelve workers, of whom every third is hasty. `w11` is too, but is labelled honest.
fn real_activity() -> Bench {
    let seconds = |worker: usize| {
        if worker.is_multiple_of(3) || worker == 11 { 4 + worker / 3 } else { 50 + worker }
    };
    let rows = |header: &str, row: &dyn Fn(usize) -> String| {
        header.to_owned() + &(0..12).map(row).collect::<String>()
    };
    let mut bench = Bench::with_files(&[
        (
            "s.toml",
            "[answers]\nfile = 'work.csv'\n[elm]\nactivity = 'work.csv'\nlabels = 'known.csv'\nhidden = 10",
        ),
        (
            "work.csv",
            &rows("task,worker,label,start,end\n", &|w| {
                format!("t,w{w},x,32400,{}\n", 32400 + seconds(w))
            }),
        ),
        ("known.csv", &rows("worker,spammer\n", &|w| format!("w{w},{}\n", u8::from(w % 3 == 0)))),
    ]);
    bench.press("4");
    bench
}

#[test]
fn real_workers_are_shown_and_the_mistake_can_be_found() {
    let mut bench = real_activity();
    bench
        .shows("12 real workers")
        .shows("catches 4 of 4 spammers and accuses 1 of 8 honest workers");
    bench.press("x").shows("w11 did 1 task, typically in 7 s.");
}

#[test]
fn moving_the_threshold_is_an_edit_that_changes_who_is_dropped() {
    let mut bench = real_activity();
    let dropped = |bench: &mut Bench| bench.session().run().unwrap().labelling().excluded().len();
    assert_eq!(dropped(&mut bench), 5);
    bench.press(&["→"; 11].join(" ")).shows("Flagged above 1.00").shows("catches 0 of 4 spammers");
    assert_eq!((bench.value("elm.threshold").parse(), dropped(&mut bench)), (Ok(1.0), 0));
}

#[test]
fn answers_without_activity_get_a_reason_rather_than_invented_scores() {
    let mut bench = Bench::with_files(&[("a.csv", "task,worker,label\nt,a,x\nt,b,y\n")]);
    bench.press("4 → x").shows("The ELM judges behaviour");
    assert_eq!(bench.value("elm.threshold"), "0.5");
}
