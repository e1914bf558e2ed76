//! Adds known spammers to a real campaign, which seldom has any to show what k costs.

use std::sync::Arc;

use super::{Campaign, Truth, Visits};
use crate::aggregate::vote;
use crate::crowd::stress::{StressParams, spam};
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::random::stream;
use crate::records::{Answer, Answers, Names};
use crate::text::{counted, percent};

const STRESSED_ANSWERS: Limit = Limit { things: "answers under stress", most: 10_000_000 };

/// Every added worker's id begins with this, which marks them wherever they are shown or written.
const MARK: &str = "simulated-";

/// Nothing here depends on `privacy.k`, so every k sees the same draws.
pub(crate) fn stress(
    real: &Campaign,
    truth: &Truth,
    params: &StressParams,
    seed: u64,
) -> Result<(Campaign, Truth)> {
    let answers = &real.answers;
    STRESSED_ANSWERS.check(
        answers.len() + params.added(answers.len()),
        "lower stress.share, or use part of the answers",
    )?;
    if params.gps_error_km > 0.0 && real.places.is_none() {
        return Err(Error::new("stress.gps_error_m needs the tasks' places")
            .with_remedy("name them in answers.places"));
    }
    let tasks = 0..answers.tasks().len();
    let places: Vec<_> = tasks.clone().map(|task| real.places.as_ref()?.of(task)).collect();
    let voted = vote(answers);
    let right: Vec<_> =
        tasks.map(|task| truth.label(task).or(voted.label(task)).unwrap_or(0) as u16).collect();
    let added = spam(answers, &places, &right, params, seed);

    let mut mark = MARK.to_owned();
    while answers.workers().iter().any(|name| name.starts_with(&mark)) {
        mark += "again-";
    }
    let spammers = Names::numbered(&mark, added.last().map_or(0, |last| last.spammer as usize + 1));
    let workers = Names::collect(answers.workers().iter().chain(spammers.iter()));
    let [real_at, spammer_at] = [answers.workers(), &spammers].map(|names| {
        names.iter().filter_map(|name| Some(workers.find(name)? as u32)).collect::<Vec<_>>()
    });

    let (mut random, mut blurred) = (stream(seed, "stress errors"), 0);
    let mut rows = Vec::with_capacity(answers.len() + added.len());
    rows.extend(answers.iter().zip(0..).map(|(answer, index)| {
        let origin = real.visits.origin(index as usize).or_else(|| {
            let place = places[answer.task as usize].filter(|_| params.gps_error_km > 0.0)?;
            blurred += 1;
            Some(params.measure(place, &mut random))
        });
        (Answer { worker: real_at[answer.worker as usize], ..answer }, index, origin)
    }));
    rows.extend(added.iter().map(|spam| {
        let task = answers.get(spam.shadows as usize).task;
        (
            Answer { task, worker: spammer_at[spam.spammer as usize], class: spam.class },
            spam.shadows,
            spam.origin,
        )
    }));
    rows.sort_by_key(|row| row.0);

    let mut is_added = vec![false; workers.len()];
    spammer_at.iter().for_each(|&worker| is_added[worker as usize] = true);
    let seconds = real.seconds.as_ref().map(|seconds| {
        let mut moved = vec![None; workers.len()];
        real_at.iter().zip(seconds).for_each(|(&at, &seconds)| moved[at as usize] = seconds);
        moved
    });
    let own = |row: &(Answer, u32, _)| (!is_added[row.0.worker as usize]).then_some(row.1 as usize);
    let visits = Visits {
        origins: rows.iter().map(|row| row.2).collect(),
        hours: rows.iter().map(|row| real.visits.hour(row.1 as usize)).collect(),
        is_recorded: rows
            .iter()
            .map(|row| {
                !is_added[row.0.worker as usize] && real.visits.origin(row.1 as usize).is_some()
            })
            .collect(),
        accuracies: rows.iter().map(|row| real.visits.accuracy(own(row)?)).collect(),
        seconds: rows.iter().map(|row| real.visits.seconds(own(row)?)).collect(),
        stops: real.visits.stops.clone(),
        ..*real.visits
    };
    let mut parts = Vec::new();
    parts.extend((!added.is_empty()).then(|| {
        format!(
            "{} by {} ({} of all)",
            counted(added.len(), "answer"),
            counted(spammers.len(), "spammer"),
            percent(params.share)
        )
    }));
    parts.extend((blurred > 0).then(|| counted(blurred, "origin")));
    let mut remarks = real.remarks.clone();
    let what =
        if parts.is_empty() { "no answers or origins".to_owned() } else { parts.join(" and ") };
    remarks.warnings.insert(0, format!("stress test: {what} are simulated"));
    let stressed = Answers::new(
        answers.tasks().clone(),
        workers,
        answers.classes().clone(),
        rows.into_iter().map(|row| row.0).collect(),
    );
    let campaign = Campaign {
        answers: stressed.into(),
        visits: Arc::new(visits),
        seconds,
        added: is_added.clone(),
        survey: None,
        remarks,
        ..real.clone()
    };
    Ok((
        campaign,
        Truth {
            spammers: Some(is_added),
            knows_the_honest: false,
            off_site: params.share,
            ..truth.clone()
        },
    ))
}
