//! A field study in the workbench: its results, and the labels of one image.

use std::path::PathBuf;
use std::sync::Arc;

use super::Step;
use super::photos::Photo;
use crate::scenario::Settings;
use crate::study::clipping::{AGGREGATORS, Arm, FieldStudy, Grid};
use crate::text::{counted, thousands};
use crate::tui::jobs::{Derived, Jobs};

#[derive(Default)]
pub(crate) struct Field {
    pub study: Derived<(Vec<PathBuf>, Settings, usize), Arc<FieldStudy>>,
    pub photo: Derived<(PathBuf, usize), Photo>,
    /// The arm whose labels are shown. Without one it is the chosen arm.
    arm: Option<usize>,
    /// The place of the image among those of its arm, by name.
    image: usize,
    aggregator: Option<usize>,
}

impl Field {
    pub fn refresh(&mut self, paths: &[PathBuf], settings: &Settings, reloads: usize, jobs: &Jobs) {
        let (paths, settings) = (paths.to_vec(), settings.clone());
        self.study.update(jobs, (paths.clone(), settings.clone(), reloads), move |progress| {
            FieldStudy::read(&paths, &settings, progress).map(Arc::new)
        });
        if let Some(path) = self.shown().map(|(_, grid)| grid.path.clone()) {
            self.photo.update(jobs, (path.clone(), reloads), move |progress| {
                Photo::load(&path, usize::MAX, progress)
            });
        }
    }

    fn arm_number(&self, study: &FieldStudy) -> usize {
        let chosen = study
            .chosen()
            .and_then(|chosen| study.arms.iter().position(|arm| arm.window == chosen.window));
        self.arm.or(chosen).unwrap_or(0).min(study.arms.len() - 1)
    }

    /// The arm and the image whose labels are on screen.
    pub fn shown(&self) -> Option<(&Arm, &Grid)> {
        let study = self.study.value()?;
        let arm = &study.arms[self.arm_number(study)];
        let mut grids: Vec<_> = arm.labels.grids.iter().collect();
        let place = self.image.min(grids.len() - 1);
        Some((arm, grids.select_nth_unstable_by_key(place, |grid| &grid.name).1))
    }

    /// The place among [`AGGREGATORS`] of the one whose labels are shown.
    pub fn aggregator(&self) -> usize {
        let usual =
            |study: &Arc<FieldStudy>| study.arms[self.arm_number(study)].labels.usual_aggregator();
        self.aggregator.or(self.study.value().map(usual)).unwrap_or(0)
    }

    pub fn next_aggregator(&mut self) {
        self.aggregator = Some((self.aggregator() + 1) % AGGREGATORS.len());
    }

    pub fn change_arm(&mut self, wider: bool) {
        let own = self.study.value().map(|study| self.arm_number(study));
        self.arm = own.map(|own| own.saturating_add_signed(if wider { 1 } else { -1 }));
    }

    /// Goes to another image. False at either end.
    pub fn step(&mut self, step: Step) -> bool {
        let Some(last) = self.shown().map(|(arm, _)| arm.labels.grids.len() - 1) else {
            return self.study.status().is_some();
        };
        // Play waits for an image instead of passing it.
        let (own, is_waiting) = (self.image.min(last), self.photo.status().is_some());
        self.image = match step {
            Step::Next => (own + usize::from(!is_waiting)).min(last),
            Step::Back => own.saturating_sub(1),
            Step::Start => 0,
            Step::End => last,
        };
        is_waiting || self.image != own
    }

    pub fn status(&self) -> (String, String) {
        let Some((arm, grid)) = self.shown() else { return ("results".to_owned(), String::new()) };
        let images = arm.labels.grids.len();
        let place =
            format!("image {} of {}", thousands(self.image.min(images - 1) + 1), thousands(images));
        let labels = grid
            .blocks()
            .map(|(row, column)| arm.labels.label(self.aggregator(), grid.task(row, column)));
        let labels: Vec<_> = labels.flatten().collect();
        let targets = thousands(labels.iter().filter(|&&label| label).count());
        let (name, seen) = (AGGREGATORS[self.aggregator()].1, counted(labels.len(), "block"));
        (place, format!("{}: {name} marks {targets} of {seen} seen", arm.phrase()))
    }
}
