//! The accuracy of labels from another program, by the rule that scores ours.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::Scored;
use crate::error::{Error, Result};
use crate::files::Remarks;
use crate::files::table::{Column, ReadOptions, Row, Table, is_missing_value, parse_number};
use crate::metrics::{Metrics, Name};
use crate::progress::Progress;
use crate::text::{counted, fold, listed};

const PREDICTION: Column = Column {
    role: "label",
    key: "",
    aliases: &["label", "agglabel", "prediction", "predicted", "estimate", "answer", "class"],
};
const TRUTH: Column = Column {
    role: "true label",
    key: "",
    aliases: &["truth", "groundtruth", "truelabel", "gold", "label", "answer", "class"],
};

/// Each task's label, or its labels where they tie.
struct Labels {
    by_task: BTreeMap<String, BTreeSet<String>>,
    /// Those with a `p_` column.
    classes: Vec<String>,
}

impl Labels {
    fn read(table: &Table, wanted: &Column) -> Result<Self> {
        let task_column = Column { key: "", ..Column::TASK };
        let task = table.optional_column(&task_column, None)?.or_else(|| table.find("id"));
        let [task, label] =
            table.pair([(&task_column, task), (wanted, table.optional_column(wanted, None)?)])?;
        let shares = table.headers().iter().enumerate();
        let shares: Vec<_> = shares
            .filter_map(|(at, header)| Some((at, plain(header.strip_prefix("p_")?))))
            .collect();
        let tie = table.find("tie");
        let leaders = |row: &Row| -> BTreeSet<String> {
            let share = |at: usize| parse_number(row.get(at));
            let top = shares.iter().filter_map(|class| share(class.0)).reduce(f64::max);
            let leading = shares.iter().filter(|class| top.is_some() && share(class.0) == top);
            leading.map(|class| class.1.clone()).collect()
        };
        let mut by_task = BTreeMap::new();
        table.for_each_row(|row| {
            let (name, text) = (row.get(task), row.get(label));
            if name.is_empty() || text.is_empty() {
                return Ok(());
            }
            let is_tie = tie.is_some_and(|at| row.get(at).eq_ignore_ascii_case("true"));
            let mut labels = if is_tie { leaders(row) } else { BTreeSet::new() };
            labels.insert(plain(text));
            match by_task.insert(name.to_owned(), labels.clone()) {
                Some(earlier) if earlier != labels => Err(Error::new(format!(
                    "task `{name}` has two different labels"
                ))
                .with_remedy("give one row for each task; answers go to `crowdveil aggregate`")),
                _ => Ok(()),
            }
        })?;
        Ok(Self { by_task, classes: shares.into_iter().map(|class| class.1).collect() })
    }
}

/// Sets aside case, Unicode form, and the `.0` that pandas puts on whole numbers in a column with gaps.
fn plain(label: &str) -> String {
    let whole = label.strip_suffix(".0").filter(|digits| digits.parse::<i64>().is_ok());
    fold(whole.unwrap_or(label))
}

/// Tied labels share the credit, and a task without a label scores 1/K. `classes` is K, if known.
pub(super) fn score(
    labels: &Path,
    truth: &Path,
    classes: Option<usize>,
    options: &ReadOptions,
    progress: &Progress,
) -> Result<Scored> {
    let table = Table::open(labels, options, progress)?;
    let given = Labels::read(&table, &PREDICTION)?;
    let truth =
        Labels::read(&Table::open(truth, &ReadOptions::default(), progress)?, &TRUTH)?.by_task;
    let known: BTreeSet<_> = truth.values().flatten().chain(&given.classes).collect();
    let classes = classes.unwrap_or(0).max(known.len());
    let is_gap = |label: &String| !known.contains(label) && is_missing_value(label);
    let labelled = |task: &String| given.by_task.get(task).filter(|all| !all.iter().all(is_gap));
    let used: Vec<_> = truth.keys().filter_map(labelled).collect();
    let foreign: Vec<_> =
        used.iter().filter(|all| all.iter().all(|l| !known.contains(l))).collect();
    let examples =
        |names: &mut dyn Iterator<Item = &String>| listed(names.collect::<BTreeSet<_>>());
    let foreign_names = examples(&mut foreign.iter().copied().copied().flatten());
    let refuse = |what: &str, theirs: &str, ours: &str| {
        let cause = format!("its {what} ({theirs}) are none of those in the truth ({ours})");
        Err(Error::new(cause)
            .with_remedy(format!("write the {what} as the answers do"))
            .in_file(table.name()))
    };
    if given.by_task.is_empty() {
        let error =
            Error::new("it holds no labels").with_remedy("give a row of task,label for each task");
        return Err(error.in_file(table.name()));
    }
    if used.is_empty() {
        return refuse("tasks", &examples(&mut given.by_task.keys()), &examples(&mut truth.keys()));
    }
    if foreign.len() == used.len() {
        return refuse("labels", &foreign_names, &examples(&mut known.iter().copied()));
    }
    let credit = |(task, right): (&String, &BTreeSet<String>)| match labelled(task) {
        Some(labels) => f64::from(!labels.is_disjoint(right)) / labels.len() as f64,
        None => 1.0 / classes as f64,
    };
    let unlabelled = truth.len() - used.len();
    let mut metrics = Metrics::default();
    metrics.set(Name::Accuracy, truth.iter().map(credit).sum::<f64>() / truth.len() as f64);
    metrics.set(Name::Tasks, truth.len());
    metrics.set(Name::TasksUnlabelled, unlabelled);
    let mut remarks = Remarks { notes: table.notes(), ..Remarks::default() };
    remarks.warnings.extend((!foreign.is_empty()).then(|| {
        let (file, tasks) = (table.name().display(), counted(foreign.len(), "task"));
        format!("{file}: no true label is among those of {tasks} ({foreign_names})")
    }));
    Ok(Scored { metrics, remarks })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const TIED: &str =
        "task,label,tie,p_0,p_1,p_2\na,1,false,0,1,0\nb,0,true,0.4,0.4,0.2\nc,2,false,0,0,1\n";

    fn accuracy(labels: &str) -> Result<f64> {
        let dir = tempfile::tempdir().unwrap();
        let (labels_file, truth_file) =
            (dir.path().join("labels.csv"), dir.path().join("truth.csv"));
        std::fs::write(&labels_file, labels).unwrap();
        std::fs::write(&truth_file, "task,truth\na,1\nb,1\nc,0\nd,2\n").unwrap();
        let scored =
            score(&labels_file, &truth_file, None, &ReadOptions::default(), &Progress::default())?;
        Ok(scored.metrics.get("accuracy").unwrap())
    }

    #[test]
    fn ties_share_the_credit_and_a_missing_label_scores_a_guess() {
        assert_eq!(accuracy(TIED), Ok((1.0 + 0.5 + 0.0 + 1.0 / 3.0) / 4.0));
        assert_eq!(accuracy("task,agg_label\nd,2.0\nc,0.0\nb,1.0\na,1.0\nz,0.0\n"), Ok(1.0));
    }

    #[test]
    fn labels_that_cannot_be_meant_are_refused_rather_than_scored_as_wrong() {
        for (labels, cause) in [
            ("task,label\na,yes\nb,no\n", "its labels (`no`, `yes`) are none"),
            ("task,label\n1,1\n2,0\n", "its tasks (`1`, `2`) are none"),
            ("task,worker,label\na,u,1\na,v,0\n", "two different labels"),
        ] {
            assert!(accuracy(labels).unwrap_err().cause().contains(cause), "{labels}");
        }
    }

    proptest! {
        #[test]
        fn mutated_labels_score_a_fraction_or_are_refused(at in 0..TIED.len(), new in "[0-9,\"\n]{0,2}|nan") {
            let mut labels = TIED.to_owned();
            labels.replace_range(at..=at, &new);
            prop_assert!(accuracy(&labels).ok().is_none_or(|share| (0.0..=1.0).contains(&share)));
        }
    }
}
