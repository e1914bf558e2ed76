//! The choices that a file leaves open, and the `[answers]` keys that each one sets.

use crate::error::Result;
use crate::files::answers::{ALL, AnswerKind, AnswerOptions, Preview, Said};
use crate::scenario::{Scenario, Value, find_field};

/// Keys of `[answers]` with their new values.
type Changes = Vec<(&'static str, Value)>;

pub(super) struct Choice {
    pub name: String,
    /// What is chosen now. `None` while the file cannot be read without it.
    pub shown: Option<String>,
    pub help: String,
    /// The column of the preview that it is about.
    pub column: Option<usize>,
    /// The changes that lead to the previous option and to the next.
    neighbours: [Changes; 2],
}

impl Choice {
    /// `scenario` with the next option chosen, or the previous.
    pub fn step(&self, scenario: &Scenario, forward: bool) -> Result<Scenario> {
        let mut changes = Vec::new();
        for (key, value) in &self.neighbours[usize::from(forward)] {
            changes.push((
                find_field(&format!("answers.{key}")).or(find_field(&format!("input.{key}")))?.1,
                value.clone(),
            ));
        }
        scenario.with_values(changes)
    }
}

/// The keys that refer to columns, and so go stale when the columns change.
const BY_COLUMN: [&str; 7] = [
    "task_column",
    "worker_column",
    "label_column",
    "question_column",
    "raters",
    "items",
    "counts",
];

pub(super) const ROLES: [&str; 3] = ["task", "worker", "label"];

pub(super) fn choices(preview: &Preview, options: &AnswerOptions) -> Vec<Choice> {
    let mut choices: Vec<_> = reading(preview, options).into_iter().collect();
    if preview.workflows.len() > 1 {
        choices.push(listed("workflow", &preview.workflows, options.workflow.as_deref()));
    }
    if preview.questions.len() > 1 {
        let all = (ALL.to_owned(), "Every question; Q moves between them.".to_owned());
        let questions: Vec<_> = preview.questions.iter().cloned().chain([all]).collect();
        choices.push(listed("question", &questions, options.question.as_deref()));
    }
    choices.push(kind(options));
    if !preview.is_export {
        choices.extend([layout(preview), first_row(preview)]);
    }
    let roles = if preview.is_wide || preview.is_export { 1 } else { 3 };
    let first = usize::from(preview.is_by_worker);
    choices.extend((first..first + roles).map(|index| role(preview, options, index)));
    if preview.is_export && preview.questions.is_empty() && preview.workflows.len() <= 1 {
        choices.push(role(preview, options, 2));
    }
    if preview.is_wide {
        let columns = (0..preview.headers.len()).filter(|&at| !preview.roles.contains(&Some(at)));
        choices.extend(columns.take(MOST_RATER_ROWS).map(|column| rater(preview, options, column)));
    }
    choices
}

/// Nobody steps through more columns than this by hand.
const MOST_RATER_ROWS: usize = 100;

pub(super) fn column_title(preview: &Preview, column: usize) -> String {
    match preview.headers[column].as_str() {
        "" => format!("column {}", column + 1),
        name => name.to_owned(),
    }
}

fn toggle(name: &str, shown: Option<&str>, help: &str, changes: Changes) -> Choice {
    Choice {
        name: name.to_owned(),
        shown: shown.map(str::to_owned),
        help: help.to_owned(),
        column: None,
        neighbours: [changes.clone(), changes],
    }
}

fn unset(keys: &[&'static str]) -> Changes {
    keys.iter().map(|&key| (key, Value::Unset)).collect()
}

/// The places before and after `current` in a ring of `count`.
fn ring(current: Option<usize>, count: usize) -> [usize; 2] {
    current.map_or([count - 1, 0], |current| [(current + count - 1) % count, (current + 1) % count])
}

fn listed(key: &'static str, options: &[(String, String)], chosen: Option<&str>) -> Choice {
    let current =
        options.iter().position(|(name, about)| [Some(&**name), Some(about)].contains(&chosen));
    let choose = |at: usize| {
        // Each workflow has its own questions.
        let stale = if key == "workflow" { &["question"][..] } else { &[] };
        [vec![(key, Value::Text(options[at].0.clone()))], unset(stale)].concat()
    };
    Choice {
        name: key.to_owned(),
        shown: chosen.map(str::to_owned),
        help: current
            .map_or(format!("One of {} {key}s.", options.len()), |at| options[at].1.clone()),
        column: None,
        neighbours: ring(current, options.len()).map(choose),
    }
}

/// Steps through the readings that were tried, each of which sets every key at once.
fn reading(preview: &Preview, options: &AnswerOptions) -> Option<Choice> {
    let readings = Some(&preview.readings).filter(|readings| !readings.is_empty())?;
    let layout =
        |options: &AnswerOptions| AnswerOptions { kind: None, visits: None, ..options.clone() };
    let current = readings.iter().position(|reading| reading.options == *options);
    let current =
        current.or(readings.iter().position(|reading| layout(&reading.options) == layout(options)));
    let value = |said| match said {
        Said::Switch(flag) | Said::YesOrNo(Some(flag)) => Value::Flag(flag),
        Said::Text(Some(text)) => Value::Text(text),
        Said::List(texts) | Said::Several(texts) if !texts.is_empty() => Value::List(texts),
        _ => Value::Unset,
    };
    let choose = |at: usize| {
        let keys = readings[at].options.keys().into_iter().filter(|key| key.0 != "repeated");
        keys.map(|(key, said)| (key, value(said))).collect()
    };
    let (count, best) = (readings.len(), &readings[current.unwrap_or(0)]);
    Some(Choice {
        name: "reading".to_owned(),
        shown: current
            .map(|at| format!("{} of {count}", at + 1))
            .or(preview.is_readable.then(|| "as below".to_owned())),
        help: format!("{}{}", if current.is_some() { "" } else { "Next: " }, best.summary),
        column: None,
        neighbours: ring(current, count).map(choose),
    })
}

fn kind(options: &AnswerOptions) -> Choice {
    let kinds: Vec<_> = AnswerKind::ALL
        .iter()
        .map(|kind| (kind.name().to_owned(), format!("{}.", kind.summary())))
        .collect();
    listed("kind", &kinds, Some(options.kind.unwrap_or_default().name()))
}

fn layout(preview: &Preview) -> Choice {
    const LAYOUTS: [(&str, &str); 3] = [
        ("an answer", "Or a task, or a worker."),
        ("a task", "Each worker has a column."),
        ("a worker", "Each task has a column."),
    ];
    let choose = |at: usize| {
        let switches = vec![("wide", Value::Flag(at == 1)), ("by_worker", Value::Flag(at == 2))];
        [unset(&BY_COLUMN), unset(&["header", "columns"]), switches].concat()
    };
    let current = usize::from(preview.is_wide) + usize::from(preview.is_by_worker);
    let (shown, help) = LAYOUTS[current];
    Choice {
        neighbours: ring(Some(current), 3).map(choose),
        ..toggle("each row is", Some(shown), help, Vec::new())
    }
}

fn first_row(preview: &Preview) -> Choice {
    let shown = preview.has_header.map(|is_header| if is_header { "names" } else { "data" });
    let help = "Whether the file begins with a header.";
    let changes = |is_header: bool| {
        let names = (1..=preview.headers.len()).map(|number| format!("column{number}"));
        let change = match (preview.is_wide, is_header) {
            (true, _) => ("header", Value::Flag(is_header)),
            (false, true) => ("columns", Value::Unset),
            (false, false) => ("columns", Value::List(names.collect())),
        };
        [unset(&BY_COLUMN), vec![change]].concat()
    };
    let neighbours = preview.has_header.map_or([true, false], |now| [!now; 2]).map(changes);
    Choice { neighbours, ..toggle("first row", shown, help, Vec::new()) }
}

fn role(preview: &Preview, options: &AnswerOptions, index: usize) -> Choice {
    const HELP: [&str; 3] = ["What was asked about.", "Who answered.", "What they answered."];
    let current = preview.roles[index];
    let said = [
        options.task_columns.last(),
        options.worker_column.as_ref(),
        options.label_column.as_ref(),
    ][index];
    let mark = format!("{{{}}}", ROLES[index]);
    let in_pattern =
        options.label_column.as_ref().is_some_and(|label| label.contains(&mark)).then_some(mark);
    let by_row = (preview.is_wide && preview.has_header.is_some()).then(|| "row number".to_owned());
    // Stepping passes over the columns that have another role, unless that leaves none to go to.
    let is_free = |at: &usize| current == Some(*at) || !preview.roles.contains(&Some(*at));
    let all = 0..preview.headers.len().max(1);
    let mut columns: Vec<_> = all.clone().filter(is_free).collect();
    if columns.len() <= usize::from(current.is_some()) {
        columns = all.collect();
    }
    let choose = |place: usize| {
        let rival =
            (0..3).find(|&other| other != index && preview.roles[other] == Some(columns[place]));
        let name = |column| Value::Text(preview.reference(column));
        let swap = rival.map(|other| (BY_COLUMN[other], current.map_or(Value::Unset, name)));
        [(BY_COLUMN[index], name(columns[place]))].into_iter().chain(swap).collect()
    };
    Choice {
        name: ROLES[index].to_owned(),
        shown: said
            .filter(|said| said.contains(['*', '{', '@', '+', ',']))
            .cloned()
            .or(current.map(|column| column_title(preview, column)))
            .or(by_row)
            .or(in_pattern),
        help: HELP[index].to_owned(),
        column: current,
        neighbours: ring(columns.iter().position(|&at| Some(at) == current), columns.len())
            .map(choose),
    }
}

fn rater(preview: &Preview, options: &AnswerOptions, column: usize) -> Choice {
    let is_rater = preview.raters.contains(&column);
    let toggled =
        (0..preview.headers.len()).filter(|at| preview.raters.contains(at) != (*at == column));
    let (key, what) = match preview.is_by_worker {
        true => ("items", "a task"),
        false if options.counts.is_empty() => ("raters", "a worker"),
        false => ("counts", "a count"),
    };
    let changes = vec![(key, Value::List(toggled.map(|at| preview.reference(at)).collect()))];
    let shown = if is_rater { what.to_owned() } else { format!("not {what}") };
    Choice {
        column: Some(column),
        ..toggle(&column_title(preview, column), Some(&shown), "", changes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::progress::Progress;
    use crate::study::campaign;

    /// Steps the named choices forward in turn, saves the scenario as text, and reads its answers.
    fn pick(content: &str, steps: &[&str]) -> Result<String> {
        let dir = tempfile::tempdir().unwrap();
        let (path, progress) = (dir.path().join("a.csv"), Progress::default());
        std::fs::write(&path, content).unwrap();
        let mut scenario = Scenario::open(&path)?;
        for name in steps {
            let options = scenario.study().answers().cloned().unwrap().options;
            let choices =
                choices(&Preview::of(std::slice::from_ref(&path), &options, &progress)?, &options);
            scenario = choices
                .iter()
                .find(|choice| choice.name == *name)
                .unwrap()
                .step(&scenario, true)?;
        }
        let saved = Scenario::from_toml(&scenario.to_toml())?;
        Ok(campaign::read(&saved.study().answers().cloned().unwrap(), &progress)?.0.size())
    }

    #[test]
    fn choices_make_an_unreadable_file_readable_and_survive_saving() {
        let zooniverse = include_str!("../../../../tests/fixtures/answers/zooniverse.csv");
        let cases: [(&str, &[&str], &str); 6] = [
            (
                "worker,t1,t2\nann,x,y\nbo,x,y\ncy,y,y\n",
                &["reading"],
                "6 answers by 3 workers on 2 tasks,",
            ),
            (
                "who,a,b\nann,x,x|y\nbo,y,x\n",
                &["each row is", "each row is", "kind"],
                "4 answers by 2 workers on 2 tasks, with a yes",
            ),
            (
                "who,pic,said\na,1,x\nb,1,y\nc,1,x\n",
                &["worker", "task", "label"],
                "3 answers by 3 workers on 1 task,",
            ),
            (
                "t1,a,x\nt2,a,y\n",
                &["first row", "task", "worker", "label"],
                "2 answers by 1 worker on 2 tasks,",
            ),
            ("p,q,r\n1,2,2\n2,1,1\n", &["each row is", "q"], "4 answers by 2 workers on 2 tasks,"),
            (zooniverse, &["workflow", "question", "question"], "6 answers by 3 workers"),
        ];
        for (content, steps, expected) in cases {
            assert!(pick(content, &[]).is_err());
            assert!(
                pick(content, steps).unwrap().starts_with(expected),
                "{:?}",
                pick(content, steps)
            );
        }
    }
}
