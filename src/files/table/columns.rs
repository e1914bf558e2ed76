//! Finds columns by what people call them.

use super::{Table, parse_number};
use crate::error::{Error, Result};
use crate::text::{closest, shortened};

/// A column that a reader looks for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Column {
    /// What it holds, such as "task".
    pub role: &'static str,
    /// The key that names it, such as "answers.task_column". Empty if there is none.
    pub key: &'static str,
    /// Its usual names, in lower case without spaces or punctuation. The first is the role's own
    /// name, and wins over the rest. Each also matches with `id` after it.
    pub aliases: &'static [&'static str],
}

#[rustfmt::skip]
impl Column {
    pub const TASK: Self = Self {
        role: "task",
        key: "answers.task_column",
        aliases: &[
            "task", "item", "question", "unit", "hit", "subject", "example", "instance", "object",
            "sample", "document", "doc", "image", "patient", "case", "tweet", "sentence",
        ],
    };
    pub const WORKER: Self = Self {
        role: "worker",
        key: "answers.worker_column",
        aliases: &[
            "worker", "annotator", "rater", "performer", "coder", "judge", "labeler", "labeller",
            "user", "username", "contributor", "participant", "observer", "reviewer", "assessor",
            "respondent", "volunteer", "turker",
        ],
    };
    pub const LABEL: Self = Self {
        role: "label",
        key: "answers.label_column",
        aliases: &[
            "label", "answer", "rating", "response", "annotation", "judgment", "judgement", "class",
            "category", "vote", "choice",
        ],
    };
}

/// Names that mark a row as a header, beside the aliases of tasks, workers and labels.
#[rustfmt::skip]
const OTHER_HEADERS: &[&str] = &[
    "id", "name", "lat", "latitude", "lon", "lng", "long", "longitude", "x", "y", "truth", "gold",
    "spammer", "time", "timestamp", "start", "end", "event", "seconds",
];

/// A header with case, spaces and punctuation set aside: `Worker ID` becomes `workerid`.
pub(crate) fn header_key(header: &str) -> String {
    header.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn matches_alias(key: &str, alias: &str) -> bool {
    key.strip_prefix(alias).is_some_and(|rest| matches!(rest, "" | "id"))
}

pub(super) fn is_usual_header(cell: &str) -> bool {
    // `x` and `y` are as likely to be labels or ids as headers.
    if !(2..40).contains(&cell.len()) {
        return false;
    }
    let key = header_key(cell);
    let lists = [Column::TASK.aliases, Column::WORKER.aliases, Column::LABEL.aliases];
    lists.into_iter().chain([OTHER_HEADERS]).flatten().any(|alias| matches_alias(&key, alias))
}

impl Table {
    /// The column that the user has `named`, or else the one with a usual name.
    pub fn column(&self, column: &Column, named: Option<&str>) -> Result<usize> {
        self.optional_column(column, named)?.ok_or_else(|| self.missing(column))
    }

    /// As [`Self::column`], but it is no error if none was named and none has a usual name.
    pub fn optional_column(&self, column: &Column, named: Option<&str>) -> Result<Option<usize>> {
        if let Some(name) = named {
            return self.named_column(name).map(Some);
        }
        match self.candidates(column)[..] {
            [] => Ok(None),
            [only] => Ok(Some(only)),
            ref several => Err(self.ambiguous(column, several)),
        }
    }

    /// Two columns that are both needed, each as far as it was found. In a table of only two, one
    /// settles the other.
    pub fn pair(&self, [first, second]: [(&Column, Option<usize>); 2]) -> Result<[usize; 2]> {
        let is_pair = self.headers.len() == 2 && !self.looks_headerless();
        match (first.1, second.1) {
            (Some(one), Some(other)) if one != other => Ok([one, other]),
            (Some(one), None) if is_pair => Ok([one, 1 - one]),
            (None, Some(other)) if is_pair => Ok([1 - other, other]),
            (None, _) => Err(self.missing(first.0)),
            _ => Err(self.missing(second.0)),
        }
    }

    /// The error for a column that could be any of `candidates`.
    pub fn ambiguous(&self, column: &Column, candidates: &[usize]) -> Error {
        let (role, names) = (column.role, self.list_columns(candidates.iter().copied()));
        let remedy = match column.key {
            "" => "rename or remove all but one".to_owned(),
            key => format!("choose one with `{key}`, by its name or its number"),
        };
        self.header_error(format!("the {role} could be any of {names}"), remedy)
    }

    /// The columns with a usual name for `column`: those with its own name, if there are any.
    pub fn candidates(&self, column: &Column) -> Vec<usize> {
        let own = self.matching(column, &column.aliases[..column.aliases.len().min(1)]);
        if own.is_empty() { self.matching(column, column.aliases) } else { own }
    }

    /// The columns that go by any of `aliases`.
    pub fn matching(&self, column: &Column, aliases: &[&str]) -> Vec<usize> {
        let keys: Vec<_> = self.headers.iter().map(|header| header_key(header)).collect();
        let has = |key: &str| keys.iter().any(|other| other == key);
        let is_wanted =
            |key: &str| match (column.role == Column::LABEL.role, key.strip_suffix("id")) {
                // `class_id` holds a label, where there is no `class`, but `answer_id` numbers the rows.
                (true, Some(stem)) => {
                    matches!(stem, "label" | "class" | "category" | "choice") && !has(stem)
                }
                // Beside `question_id`, `question` is the text.
                (false, None) => !has(&format!("{key}id")),
                _ => true,
            };
        let is_match = |key: &str| aliases.iter().any(|alias| matches_alias(key, alias));
        (0..keys.len()).filter(|&at| is_match(&keys[at]) && is_wanted(&keys[at])).collect()
    }

    /// The first column called `name`, whatever its case, spaces and punctuation.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.called(name).first().copied()
    }

    /// The column that a user means by `name`: a header, or else a position counted from 1.
    pub fn named_column(&self, name: &str) -> Result<usize> {
        let position = name.parse().ok().filter(|at| (1..=self.headers.len()).contains(at));
        match (&self.called(name)[..], position) {
            ([only], _) => Ok(*only),
            ([], Some(position)) => Ok(position - 1),
            ([], None) => {
                let remedy = match closest(name, self.headers.iter().map(String::as_str)) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => "give one of those names, or a column's number".to_owned(),
                };
                Err(self.header_error(
                    format!("no column is called `{name}`; {}", self.found()),
                    remedy,
                ))
            }
            ([first, second, ..], _) => Err(self.header_error(
                format!("columns {} and {} are both called `{name}`", first + 1, second + 1),
                "give the number of the one that you mean",
            )),
        }
    }

    fn called(&self, name: &str) -> Vec<usize> {
        let all = || 0..self.headers.len();
        let exact: Vec<_> = all().filter(|&at| self.headers[at] == name).collect();
        let key = header_key(name);
        if !exact.is_empty() || key.is_empty() {
            return exact;
        }
        all().filter(|&at| header_key(&self.headers[at]) == key).collect()
    }

    /// The error for a column that is needed and absent.
    pub fn missing(&self, column: &Column) -> Error {
        let Column { role, key, aliases } = column;
        let rename = format!("call it `{}` in the first row", aliases.first().unwrap_or(role));
        let remedy = match *key {
            "" => rename,
            _ => format!("name it with `{key}`, or {rename}"),
        };
        if self.looks_headerless() {
            let cause = format!("there seems to be no header. {}", self.first_lines());
            return self.header_error(cause, "add a first row that names the columns");
        }
        self.header_error(format!("there is no {role} column; {}", self.found()), remedy)
    }

    /// Whether the row taken for the header resembles the rows below it.
    pub fn looks_headerless(&self) -> bool {
        if self.has_certain_header() || self.headers.iter().any(|header| is_usual_header(header)) {
            return false;
        }
        let rows = self.preview(200);
        self.headers.iter().enumerate().filter(|(_, header)| !header.is_empty()).any(
            |(at, header)| {
                parse_number(header).is_some()
                    || rows.iter().any(|row| shape(row.get(at)) == shape(header))
            },
        )
    }

    /// The header and the first rows, for a message.
    pub fn first_lines(&self) -> String {
        let rows = self.preview(2);
        let rows = rows.iter().map(|row| row.cells().collect::<Vec<_>>().join(" | "));
        let lines: Vec<_> = std::iter::once(self.headers.join(" | "))
            .chain(rows)
            .map(|line| shortened(&line, 90))
            .collect();
        format!("It begins:\n{}", lines.join("\n"))
    }

    /// "found `a`, `b`, `c`".
    pub fn found(&self) -> String {
        format!("found {}", self.list_columns(0..self.headers.len()))
    }

    /// The names of `columns`, for a message.
    pub fn list_columns(&self, columns: impl IntoIterator<Item = usize>) -> String {
        const MOST_LISTED: usize = 40;
        let mut names: Vec<_> = columns.into_iter().map(|at| self.column_name(at)).collect();
        if names.len() > MOST_LISTED {
            let rest = names.drain(MOST_LISTED..).count();
            names.push(format!("and {rest} more"));
        }
        names.join(", ")
    }

    /// The name of one column, for a message.
    pub fn column_name(&self, column: usize) -> String {
        match self.headers[column].as_str() {
            "" => format!("column {}", column + 1),
            name => format!("`{}`", shortened(name, 60)),
        }
    }

    /// An error about the header.
    pub fn header_error(&self, cause: impl Into<String>, remedy: impl Into<String>) -> Error {
        Error::new(cause).with_remedy(remedy).in_file(&self.name).at_line(self.header_line)
    }
}

/// An id without its digits, so that `t1` and `t27` have the same shape.
pub(crate) fn shape(id: &str) -> String {
    id.replace(|c: char| c.is_ascii_digit(), "")
}
