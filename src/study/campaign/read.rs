//! A campaign from the user's own files.

use std::sync::Arc;

use super::parts::{Cut, name_of};
use super::question::ReadQuestion;
use super::{Campaign, Truth};
use crate::error::Result;
use crate::files::answers::read_answers;
use crate::progress::Progress;
use crate::scenario::AnswerSource;
use crate::text::listed;

/// The one part that `source` names, or else the first.
pub(crate) fn read(source: &AnswerSource, progress: &Progress) -> Result<(Campaign, Truth)> {
    let (mut campaign, truth) = read_some(source, false, progress)?.remove(0);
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
    read_some(source, true, progress)
}

fn read_some(
    source: &AnswerSource,
    wants_all: bool,
    progress: &Progress,
) -> Result<Vec<(Campaign, Truth)>> {
    let mut questions = read_answers(&source.files, &source.options, progress)?;
    let cuts = questions.iter().map(|read| Cut::all(&read.answers, read.kind, &read.declared));
    let cuts = cuts.collect::<Result<Vec<_>>>().map_err(|error| error.in_file(&source.files[0]))?;
    let names = questions
        .iter()
        .zip(&cuts)
        .flat_map(|(read, cuts)| cuts.iter().map(|cut| name_of(&read.question, cut.option())));
    let names = Arc::new(names.collect::<Vec<_>>());
    let shown = source.part.as_ref().filter(|name| names.contains(name)).unwrap_or(&names[0]);
    let (mut parts, mut left_out) = (Vec::new(), std::mem::take(&mut questions[0].left_out));
    let is_one_of_several = questions.len() > 1;
    for (mut read, mut cuts) in questions.into_iter().zip(cuts) {
        cuts.retain(|cut| wants_all || name_of(&read.question, cut.option()) == *shown);
        if !cuts.is_empty() {
            read.remarks.warnings.append(&mut left_out);
            let question = ReadQuestion::new(read, source, is_one_of_several, progress)?;
            parts.extend(question.cut(&cuts, &names)?);
        }
    }
    Ok(parts)
}
