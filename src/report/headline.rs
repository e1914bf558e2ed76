//! What a run asks and what it finds, in one line.
use crate::error::Result;
use crate::privacy::LocationCheck;
use crate::progress::Progress;
use crate::study::crowd::Run;
use crate::text::{counted, percent, thousands};

/// With more answers, running to the end a second time would hold up the run on screen.
const MOST_ANSWERS_RUN_AHEAD: usize = 200_000;

pub(crate) struct Headline {
    pub question: String,
    pub answer: String,
}

impl Headline {
    /// The iteration that the answer is of: the last, or for a large run the one that it has reached.
    pub fn iteration_for(run: &Run) -> usize {
        if run.campaign().answers.len() > MOST_ANSWERS_RUN_AHEAD {
            run.iteration()
        } else {
            usize::MAX
        }
    }

    pub fn of(run: &Run, progress: &Progress) -> Result<Self> {
        let labelling = match Self::iteration_for(run) {
            usize::MAX if !run.is_finished() => {
                run.prepared().labeller(progress)?.finish_unscored(progress)?
            }
            _ => run.labelling().clone(),
        };
        let when = if labelling.stop().is_some() { "in the end" } else { "so far" };
        let hidden = run.location().map(|_| match run.scenario().settings().privacy.k.count() {
            Some(1) => "With no place hidden".to_owned(),
            Some(k) => format!("With each place hidden among {}", thousands(k)),
            None => "With every place kept secret".to_owned(),
        });
        let from = || format!("From {}", counted(labelling.answers().len(), "answer"));
        let (question, answer) = match (labelling.accuracy().zip(labelling.vote_accuracy()), hidden)
        {
            // The platform checks exact origins, and a k that seems free must say why.
            (Some((right, _)), Some(_))
                if run.scenario().settings().privacy.check == LocationCheck::Distance =>
            {
                (
                    "With origins checked by distance, how many labels are right?".to_owned(),
                    format!(
                        "{} {}",
                        percent(right),
                        if labelling.stop().is_some() { "at any k" } else { when }
                    ),
                )
            }
            (Some((right, _)), Some(hidden)) => (
                format!("{hidden}, how many labels are right?"),
                format!("{} {when}", percent(right)),
            ),
            (Some((right, vote)), None) => (
                format!("{}, how many labels are right?", from()),
                format!("{} {when}, {} by vote", percent(right), percent(vote)),
            ),
            (None, _) => (
                "On how many tasks should the vote be overruled?".to_owned(),
                format!(
                    "{} of {} {when}",
                    thousands(labelling.against_vote()),
                    thousands(labelling.posteriors().tasks())
                ),
            ),
        };
        Ok(Self { question, answer })
    }
}
