//! Whether the crowd agrees no more than guessers would.

use super::Witnesses;
use super::camps::Camps;
use super::concord::Concord;
use super::question::Question;
use crate::aggregate::agreement::krippendorff_alpha;
use crate::error::Result;
use crate::progress::Progress;

/// Guessers pass this many standard errors a few times in ten thousand.
const BEYOND_LUCK: f64 = 3.5;
/// Fewer pairs of answers to one task say nothing either way.
const FEWEST_PAIRS: f64 = 30.0;
/// Agreement this high is not called chance, even where it is too scant to be proven.
const PLAUSIBLE: f64 = 0.25;

pub(super) fn is_at_chance(questions: &[Question], progress: &Progress) -> Result<bool> {
    let all = Concord::among(questions, &|_| 1.0);
    if all.z() > BEYOND_LUCK || all.pairs < FEWEST_PAIRS || all.kappa() > PLAUSIBLE {
        return Ok(false);
    }
    // Workers who each got tasks of one class agree by habit, and rightly.
    if questions.iter().any(|it| krippendorff_alpha(&it.answers) > Some(PLAUSIBLE)) {
        return Ok(false);
    }
    // A few experts can be lost among many guessers. They are picked on half the tasks and tested
    // on the other half, since some guessers always look good on the tasks that picked them.
    let halves = [0, 1].map(|half| {
        Vec::from_iter(questions.iter().map(|it| it.answers.filtered(|it| it.task % 2 == half)))
    });
    let [picking, testing] = halves
        .each_ref()
        .map(|half| Vec::from_iter(half.iter().map(|it| Question::new(it, &[], 1.0))));
    let (nobody, everyone) = (Witnesses::default(), vec![1.0; questions[0].habits.len()]);
    let camps = Camps::fit(&picking, &nobody, &[everyone], progress)?;
    Ok(Concord::among(&testing, &|worker| camps.attention(worker, 0)).z() <= BEYOND_LUCK)
}
