//! A campaign from the user's own files.

use std::sync::Arc;

use super::parts::{Cut, name_of};
use super::question::ReadQuestion;
use super::{Campaign, Truth};
use crate::error::Result;
use crate::files::answers::{AnswerFiles, Carried, read_answers};
use crate::progress::Progress;
use crate::records::{Answer, Answers, Names};
use crate::scenario::AnswerSource;
use crate::text::listed;

/// The one part that `source` names, or else the first.
pub(crate) fn read(source: &AnswerSource, progress: &Progress) -> Result<(Campaign, Truth)> {
    let mut parts = read_parts(source, progress)?;
    let named = parts.iter().position(|part| Some(part.0.part.name()) == source.part);
    let (mut campaign, truth) = parts.remove(named.unwrap_or(0));
    // What was read of a question is kept with its first option.
    let first = parts.into_iter().take(named.unwrap_or(0));
    if let Some((first, _)) = { first }.find(|it| it.0.part.question == campaign.part.question) {
        (campaign.carried, campaign.remarks) = (first.carried, first.remarks);
    }
    let (name, names) = (campaign.part.name(), &campaign.part.names);
    if names.len() > 1 {
        let note = format!(
            "these labels are for {} alone, of {}; answers.part names another",
            listed([&name]),
            listed(names.iter())
        );
        campaign.remarks.notes.push(note);
    }
    let unknown = source.part.as_ref().filter(|wanted| **wanted != name);
    campaign.remarks.warnings.extend(
        unknown
            .map(|part| format!("answers.part has no effect, as there is no {}", listed([part]))),
    );
    Ok((campaign, truth))
}

/// A campaign for each question that is asked for, or for each option of it. There is at least one.
pub(crate) fn read_parts(
    source: &AnswerSource,
    progress: &Progress,
) -> Result<Vec<(Campaign, Truth)>> {
    let mut questions = read_answers(&source.files, &source.options, progress)?;
    number_workers_alike(&mut questions);
    let cuts = questions.iter().map(|read| Cut::all(&read.answers, read.kind, &read.declared));
    let cuts = cuts.collect::<Result<Vec<_>>>().map_err(|error| error.in_file(&source.files[0]))?;
    let names = questions
        .iter()
        .zip(&cuts)
        .flat_map(|(read, cuts)| cuts.iter().map(|cut| name_of(&read.question, cut.option())));
    let names = Arc::new(names.collect::<Vec<_>>());
    let (mut parts, mut left_out) = (Vec::new(), std::mem::take(&mut questions[0].left_out));
    let is_one_of_several = questions.len() > 1;
    for (mut read, cuts) in questions.into_iter().zip(cuts) {
        read.remarks.warnings.append(&mut left_out);
        let question = ReadQuestion::new(read, source, is_one_of_several, progress)?;
        parts.extend(question.cut(&cuts, &names)?);
    }
    if parts.len() > 1 {
        let bare =
            |(part, _): &(Campaign, _)| Campaign { carried: Carried::default(), ..part.clone() };
        let survey: Arc<[_]> = parts.iter().map(bare).collect();
        parts.iter_mut().for_each(|part| part.0.survey = Some(survey.clone()));
    }
    Ok(parts)
}

/// Gives each question the workers of all of them, so that one verdict can rest on every answer.
fn number_workers_alike(questions: &mut [AnswerFiles]) {
    if questions.len() < 2 {
        return;
    }
    let all = Arc::new(Names::collect(questions.iter().flat_map(|it| it.answers.workers().iter())));
    for question in questions.iter_mut().filter(|it| it.answers.workers().len() < all.len()) {
        let AnswerFiles { answers, seconds, invalid, .. } = question;
        let own = answers.workers().clone();
        let numbers: Vec<_> = own.iter().filter_map(|name| Some(all.find(name)? as u32)).collect();
        let rows = answers.iter().map(|it| Answer { worker: numbers[it.worker as usize], ..it });
        *answers = Answers::new(
            answers.tasks().clone(),
            all.clone(),
            answers.classes().clone(),
            rows.collect(),
        );
        let before = || all.iter().map(|name| own.find(name));
        *seconds = seconds.take().map(|old| before().map(|at| old[at?]).collect());
        *invalid =
            before().map(|at| at.and_then(|at| invalid.get(at).copied()).unwrap_or(0)).collect();
    }
}
