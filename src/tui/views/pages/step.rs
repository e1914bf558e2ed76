//! The page of the last M-step or E-step.
use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;

use super::task::{id_column, label_cell};
use crate::aggregate::Rate;
use crate::report::explanation::{RateMove, StepAccount, class_name, rate_name};
use crate::statistics::sort_key;
use crate::study::crowd::Run;
use crate::text::{counted, fixed, percent, signed};
use crate::tui::look::theme;
use crate::tui::widgets::{Column, Pen, Selection};

const MOST_PRIORS: usize = 3;

pub(super) fn draw(
    pen: &mut Pen,
    area: Rect,
    run: &Run,
    account: &StepAccount,
    chosen: &Selection,
) {
    match account {
        StepAccount::Start => {
            let inside = pen.panel(area, "Iteration 0");
            let text = match run.is_finished() {
                true => format!("{} has no steps here: the answers are only counted.", run.labelling().settings().method),
                false => "Each task starts from its share of the votes.\n\nN takes an M-step, which judges each worker by those shares. N again takes an E-step, which weighs each answer by its worker.".to_owned(),
            };
            pen.notice(inside, &text);
        }
        StepAccount::M { priors, rates } => m_step(pen, area, run, priors, rates, chosen),
        StepAccount::E { tasks } => e_step(pen, area, run, tasks, chosen),
    }
}

fn m_step(
    pen: &mut Pen,
    area: Rect,
    run: &Run,
    [before, after]: &[Vec<f64>; 2],
    rates: &[RateMove],
    chosen: &Selection,
) {
    let (answers, iteration) = (&run.campaign().answers, run.iteration() + 1);
    let title = format!("M-step of iteration {iteration} · the labels judge the workers");
    let mut inside = pen.panel(area, &title).inner(Margin::new(1, 0));
    let mut classes: Vec<_> = (0..after.len()).collect();
    let moved = |class: usize| (after[class] - before[class]).abs();
    if classes.len() > MOST_PRIORS + 1 {
        classes.sort_by_cached_key(|&class| sort_key(-moved(class)));
        classes.truncate(MOST_PRIORS);
    }
    let prior = |&class: &usize| {
        format!(
            "P({}) {} → {}",
            class_name(answers, class),
            percent(before[class]),
            percent(after[class])
        )
    };
    let mut priors: Vec<_> = classes.iter().map(prior).collect();
    priors.extend(
        (classes.len() < after.len()).then(|| format!("and {} more", after.len() - classes.len())),
    );
    pen.paragraph(&mut inside, &format!("Prior: {}.", priors.join(", ")), theme::STRONG);
    let what = if rates.first().is_some_and(|it| !matches!(it.rate, Rate::Says { .. })) {
        "estimates"
    } else {
        "error rates"
    };
    let order = if iteration == 1 {
        format!("the highest of the first {what}")
    } else {
        format!("the {what} that moved most")
    };
    let columns = [
        id_column("worker", answers.workers(), inside),
        Column::text(order, 30).growing(),
        Column::number("before", 7),
        Column::number("after", 7),
        Column::number("change", 7),
    ];
    pen.table(inside, &columns, rates.len(), Some(chosen), |row| {
        let RateMove { worker, rate, before, after } = rates[row];
        let or_dash = |text: Option<String>| text.unwrap_or("–".to_owned());
        let cells = [
            answers.workers().get(worker).to_owned(),
            rate_name(answers, rate),
            or_dash(before.map(|before| fixed(before, 3))),
            fixed(after, 3),
            or_dash(before.map(|before| signed(after - before, 3))),
        ];
        cells.map(Span::from).into()
    });
}

fn e_step(pen: &mut Pen, area: Rect, run: &Run, tasks: &[u32], chosen: &Selection) {
    let Some((earlier, _)) = &run.workings().earlier else { return };
    let (answers, before, now) =
        (&run.campaign().answers, earlier.posteriors(), run.labelling().posteriors());
    let title =
        format!("E-step of iteration {} · the workers' rates weigh the answers", run.iteration());
    let mut inside = pen.panel(area, &title).inner(Margin::new(1, 0));
    let sentence = match run.flips().len() {
        0 if tasks.is_empty() => "No task moved.".to_owned(),
        0 => "No label flipped. These tasks moved most.".to_owned(),
        flips => format!(
            "{} flipped (★). Below them are the tasks that moved most.",
            counted(flips, "label")
        ),
    };
    pen.paragraph(&mut inside, &sentence, theme::STRONG);
    let columns = [
        Column::text("", 1),
        id_column("task", answers.tasks(), inside),
        Column::text("label", 12).growing(),
        Column::text("was", 8).growing(),
        Column::number("sure before", 11),
        Column::number("after", 7),
        Column::number("change", 7),
    ];
    pen.table(inside, &columns, tasks.len(), Some(chosen), |row| {
        let task = tasks[row] as usize;
        let (label, is_flip) = (now.label(task).unwrap_or(0), row < run.flips().len());
        let [old, new] = [before, now].map(|posteriors| posteriors.row(task)[label]);
        vec![
            Span::styled(if is_flip { "★" } else { "" }, theme::FLIPPED),
            answers.tasks().get(task).to_owned().into(),
            label_cell(run, task),
            if is_flip { earlier.label(task).to_owned().into() } else { Span::default() },
            percent(old).into(),
            percent(new).into(),
            signed(100.0 * (new - old), 1).into(),
        ]
    });
    super::task::explain_crosses(pen, area, run);
}
