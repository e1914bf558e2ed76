//! Near-identical forms, by which a fabricator shows even where nobody else visits their sites.

use std::collections::HashMap;

use crate::records::Names;
use crate::study::campaign::Campaign;

/// Fewer answers are often the same by luck.
const FEWEST_QUESTIONS: usize = 5;
/// The share of their answers in which near-identical forms agree (Kuriakose and Robbins 2016).
const ALIKE: f64 = 0.85;
/// A form is compared with so many of its worker's forms before it.
const EARLIER: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Forms {
    /// By worker, how many of their forms are near-identical to an earlier one, and how many could be.
    pub repeats: Vec<[usize; 2]>,
    /// For each such worker and task, the task of the other form.
    twins: HashMap<(u32, String), String>,
}

impl Forms {
    pub fn of(campaign: &Campaign) -> Self {
        let parts = campaign.parts();
        if parts.len() < FEWEST_QUESTIONS {
            return Self::default();
        }
        let tasks = Names::collect(parts.iter().flat_map(|part| part.answers.tasks().iter()));
        let mut cells = Vec::new();
        for (answers, question) in parts.iter().map(|part| &part.answers).zip(0_u32..) {
            for (task, name) in answers.tasks().iter().enumerate() {
                let number = tasks.find(name).unwrap_or(0) as u32;
                cells.extend(
                    answers.of_task(task).map(|it| (it.worker, number, question, it.class)),
                );
            }
        }
        cells.sort_unstable();
        let mut found =
            Self { repeats: vec![[0; 2]; campaign.answers.workers().len()], ..Self::default() };
        for own in cells.chunk_by(|a, b| a.0 == b.0) {
            let forms = own.chunk_by(|a, b| a.1 == b.1);
            let (forms, worker) =
                (Vec::from_iter(forms.filter(|it| it.len() >= FEWEST_QUESTIONS)), own[0].0);
            for (at, form) in forms.iter().enumerate().skip(1) {
                let twin = forms[..at].iter().rev().take(EARLIER).find(|other| {
                    let is_in_other = |cell: &&(_, _, u32, u16)| {
                        other.binary_search_by_key(&(cell.2, cell.3), |it| (it.2, it.3)).is_ok()
                    };
                    form.iter().filter(is_in_other).count() as f64
                        >= ALIKE * form.len().max(other.len()) as f64
                });
                let [repeated, compared] = &mut found.repeats[worker as usize];
                (*repeated, *compared) = (*repeated + usize::from(twin.is_some()), *compared + 1);
                if let Some(twin) = twin {
                    let [one, other] =
                        [form, twin].map(|it| tasks.get(it[0].1 as usize).to_owned());
                    found.twins.entry((worker, other.clone())).or_insert_with(|| one.clone());
                    found.twins.insert((worker, one), other);
                }
            }
        }
        found
    }

    pub fn twin_of(&self, worker: u32, task: &str) -> Option<&str> {
        self.twins.get(&(worker, task.to_owned())).map(String::as_str)
    }
}
