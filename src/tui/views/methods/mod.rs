//! The Methods view: every aggregation method on the same answers, side by side.

mod disputes;
mod panes;

use std::sync::mpsc::{self, Receiver};

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use serde_json::{Value, json};

use super::{View, waiting};
use crate::aggregate::{Method, Settings};
use crate::study::crowd::{Labelling, Screening, Standings};
use crate::tui::jobs::{Job, Same};
use crate::tui::keys::Key::Enter;
use crate::tui::keys::{Binding, bind};
use crate::tui::session::{Page, Session, Step};
use crate::tui::widgets::{Motion, Pen, Selection, row_keys};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Pane {
    Methods,
    Disputes,
    Agreement,
    About,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Action {
    Use,
    Move(Motion),
}

#[derive(Default)]
pub(super) struct MethodsView {
    contest: Option<Contest>,
    method: Selection,
    /// The row to choose once there are methods.
    recalled: Option<usize>,
    task: Selection,
}

/// A comparison, finished or under way.
struct Contest {
    inputs: Inputs,
    job: Job<()>,
    /// Where the job leaves each newer state.
    updates: Receiver<Standings>,
    standings: Standings,
}

/// What the comparison depends on. Neither the chosen method nor the iteration is part of it.
type Inputs = (Same<Screening>, Vec<u32>, Settings);

fn inputs(labelling: &Labelling) -> Inputs {
    let settings = Settings { method: Method::default(), ..labelling.settings().clone() };
    (Same(labelling.screening().clone()), labelling.excluded().to_vec(), settings)
}

impl View for MethodsView {
    type Pane = Pane;
    type Action = Action;

    const NAME: &'static str = "Methods";

    fn keys() -> Vec<Binding<Action>> {
        let adopt = bind(
            &[Enter],
            Action::Use,
            "use, open",
            "Use the chosen method, or open the chosen task",
        );
        [vec![adopt], row_keys(Action::Move, "")].concat()
    }

    fn layout(&self, area: Rect, _: &Session) -> Vec<(Pane, Rect)> {
        let Some(Contest { standings, .. }) = &self.contest else {
            return vec![(Pane::Methods, area)];
        };
        let table_height = standings.entries.len() as u16 + 3;
        let (methods, agreement, about, disputes);
        if area.width >= 140 && area.height >= 32 {
            let [upper, lower] = Layout::vertical([Length(table_height + 3), Fill(1)]).areas(area);
            [disputes, about] = Layout::horizontal([Fill(2), Fill(1)]).areas(lower);
            [methods, agreement] = Layout::horizontal([Fill(1); 2]).areas(upper);
        } else {
            let upper;
            [upper, disputes] = Layout::vertical([Length(table_height), Fill(1)]).areas(area);
            let width = Length(if area.width >= 110 { 68 } else { 50 });
            [methods, about] = Layout::horizontal([width, Fill(1)]).areas(upper);
            agreement = Rect::ZERO;
        }
        vec![
            (Pane::Methods, methods),
            (Pane::Disputes, disputes),
            (Pane::Agreement, agreement),
            (Pane::About, about),
        ]
    }

    fn draw(&self, pane: Pane, pen: &mut Pen, area: Rect, session: &Session) {
        let Some(Contest { standings, .. }) = &self.contest else {
            return waiting::for_run(pen, area, Self::NAME, session);
        };
        let in_use = session.scenario().settings().em.method;
        match pane {
            Pane::Methods => panes::methods(pen, area, standings, &self.method, in_use),
            Pane::Disputes => disputes::draw(pen, area, standings, &self.task),
            Pane::Agreement => panes::agreement(pen, area, standings),
            Pane::About => panes::about(pen, area, standings, self.method.index),
        }
    }

    fn works_in(_: Action, pane: Pane) -> bool {
        matches!(pane, Pane::Methods | Pane::Disputes)
    }

    fn act(&mut self, action: Action, pane: Pane, session: &mut Session) {
        // A key can arrive before the view has first been drawn.
        self.refresh(session);
        let Some(Contest { standings, .. }) = &self.contest else { return };
        match action {
            Action::Move(motion) if pane == Pane::Disputes => {
                self.task.apply(motion, standings.disputed.len())
            }
            Action::Move(motion) => self.method.apply(motion, standings.entries.len()),
            Action::Use if pane == Pane::Disputes => {
                self.task
                    .among(&standings.disputed)
                    .into_iter()
                    .for_each(|&task| session.visit(Page::Task(task)));
            }
            Action::Use => {
                let method = standings.entries[self.method.index].0;
                match session.edit([("em.method", method.name())]) {
                    Ok(()) => {
                        session.step(Step::End);
                        session.say(format!("now using {method}; view 3 shows its trace"));
                    }
                    Err(error) => session.complain(error),
                }
            }
        }
    }

    fn remember(&self) -> Value {
        json!({ "method": self.recalled.or(self.contest.as_ref().map(|_| self.method.index)), "task": self.task })
    }

    fn recall(&mut self, memory: &Value, _: &mut Session) {
        self.recalled = memory["method"].as_u64().map(|row| row as usize);
        self.task = Selection::recalled(&memory["task"]);
    }

    fn refresh(&mut self, session: &mut Session) {
        let Some(labelling) = session.run().map(|run| run.labelling().clone()) else {
            self.contest = None;
            return;
        };
        let inputs = inputs(&labelling);
        let Some(contest) = self.contest.as_mut().filter(|contest| contest.inputs == inputs) else {
            let in_use = labelling.settings().method;
            let contest = Contest::start(inputs, Standings::new(labelling), session);
            let entries = &contest.standings.entries;
            let recalled = self.recalled.take().filter(|&row| row < entries.len());
            self.method.index =
                recalled.or(entries.iter().position(|entry| entry.0 == in_use)).unwrap_or(0);
            self.contest = Some(contest);
            return;
        };
        if let Some(newer) = contest.updates.try_iter().last() {
            contest.standings = newer;
        }
        if let Some(Err(error)) = contest.job.poll() {
            session.complain(error);
        }
    }
}

impl Contest {
    fn start(inputs: Inputs, standings: Standings, session: &Session) -> Self {
        let ((outbox, updates), work) = (mpsc::channel(), standings.clone());
        let job = session
            .jobs
            .spawn(move |progress| work.complete(progress, |newer| _ = outbox.send(newer)));
        Self { inputs, job, updates, standings }
    }
}

/// A method's name in the four columns that a heading can spare.
fn short_name(method: Method) -> &'static str {
    match method {
        Method::DawidSkene => "d-s",
        Method::OneCoin => "coin",
        other => other.name(),
    }
}

#[cfg(test)]
mod tests {
    use crate::tui::tests::Bench;

    /// `a` alone says cat on t3, and says it three times.
    const ANSWERS: &str = "task,worker,label\nt1,a,cat\nt1,b,cat\nt1,c,cat\nt2,a,dog\nt2,b,dog\n\
                           t2,c,dog\nt3,a,cat\nt3,a,cat\nt3,a,cat\nt3,b,dog\nt3,c,dog\n";

    #[test]
    fn a_settled_tie_is_told_from_a_label_against_the_vote() {
        let tied = "task,worker,label\n1,a,x\n1,b,x\n1,c,y\n2,a,y\n2,b,y\n2,c,x\n3,a,y\n3,c,x\n";
        let mut bench = Bench::with_files(&[("answers.csv", tied)]);
        let screen = bench.press("end M shift-tab z").shows("0 labels against the vote").screen();
        assert!(screen.contains("changes 1 of the vote's labels (1 tied in the vote)"), "{screen}");
    }

    #[test]
    fn the_disputed_task_is_listed_and_enter_adopts_the_chosen_method() {
        let mut bench = Bench::with_files(&[("answers.csv", ANSWERS)]);
        bench.session().edit([("em.method", "dawid-skene")]).unwrap();
        bench
            .settle()
            .press("M")
            .shows("● dawid-skene")
            .shows("1 of 3 tasks")
            .shows("on task t3, 3 said cat, 2 said dog");
        assert!(!bench.screen().contains("accuracy"), "there is no truth to score by");
        bench.press("G enter").shows("● auto").shows("About auto");
        assert_eq!(bench.value("em.method"), "auto");
    }
}
