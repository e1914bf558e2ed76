//! Why an answer or a label is in doubt. Nothing is deleted for that.

use std::collections::HashMap;

use super::Labelling;
use crate::records::Answer;

impl Labelling {
    /// What is doubtful about the campaign's answer at `index`, or "" if nothing is.
    pub fn answer_flag(&self, index: usize, answer: Answer) -> String {
        let (campaign, worker) = (self.campaign(), answer.worker as usize);
        let mut doubts = self.screening().observations.doubts_of(campaign, index, answer);
        doubts.extend(
            self.is_discounted(worker).then(|| {
                format!("{} is probably a spammer", campaign.answers.workers().get(worker))
            }),
        );
        doubts.join("; ")
    }

    /// Why `task`'s label is in doubt, or "" if some answer for it is beyond doubt.
    pub fn flag(&self, task: usize) -> &str {
        self.flags().get(&task).map_or("", String::as_str)
    }

    /// Whether the labels get a column of flags.
    pub fn has_flags(&self) -> bool {
        self.campaign().visits.has_origins() || !self.flags().is_empty()
    }

    fn flags(&self) -> &HashMap<usize, String> {
        let (all, screening) = (&self.campaign().answers, self.screening());
        let of_task = |task: usize| {
            let Some(label) = self.posteriors().label(task) else {
                let is_gated = all.range(task).any(|index| screening.fails(index));
                return is_gated.then(|| "no answer passed the location check".to_owned());
            };
            let is_known = self.known().is_some_and(|known| known[task].is_some());
            let mut first = None;
            for (index, answer) in all.range(task).zip(all.of_task(task)).filter(|_| !is_known) {
                let is_out =
                    screening.fails(index) || self.excluded().binary_search(&answer.worker).is_ok();
                if usize::from(answer.class) == label && !is_out {
                    let flag = Some(self.answer_flag(index, answer)).filter(|it| !it.is_empty())?;
                    first.get_or_insert(flag);
                }
            }
            first
        };
        self.0.flags.get_or_init(|| {
            let is_watched = self.campaign().places.is_some() || self.campaign().parts().len() > 1;
            let may_be = |&task: &usize| is_watched || self.heard().range(task).is_empty();
            let tasks = (0..all.tasks().len()).filter(may_be);
            tasks.filter_map(|task| Some((task, of_task(task)?))).collect()
        })
    }
}
