//! The top of an answers file and how it is understood, for a person who must choose.

use std::path::Path;

use super::{AnswerOptions, exports, long, wide};
use crate::error::Result;
use crate::files::table::Table;
use crate::progress::Progress;
use crate::text::shortened;

#[derive(Debug, Clone, Default)]
pub(crate) struct Preview {
    pub headers: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// Whether the first row is read as names. `None` where a person must say.
    pub has_header: Option<bool>,
    pub is_wide: bool,
    pub is_export: bool,
    /// The columns of the task, the worker and the label, where they are settled.
    pub roles: [Option<usize>; 3],
    /// The workers' columns in a wide table.
    pub raters: Vec<usize>,
    /// The names by which each is chosen, with a few words about it.
    pub workflows: Vec<(String, String)>,
    pub questions: Vec<(String, String)>,
}

impl Preview {
    /// Fails only if the file is no table at all. What `options` leave unsettled is left empty.
    pub fn of(path: &Path, options: &AnswerOptions, progress: &Progress) -> Result<Self> {
        let mut table = Table::open(path, &options.table, progress)?;
        let mut preview = Self { is_wide: options.asks_for_wide(), ..Self::default() };
        preview.has_header =
            (!table.looks_headerless()).then_some(options.table.columns.is_empty());
        let export =
            if preview.is_wide { None } else { exports::recognise(&table, options).transpose() };
        if let Some(export) = export {
            preview.workflows = exports::list_workflows(&table).unwrap_or_default();
            preview.is_export = export.is_ok() || !preview.workflows.is_empty();
            if let Ok(export) = export {
                preview.questions =
                    exports::list_questions(&table, &export, progress).unwrap_or_default();
                let only = preview.questions.first().filter(|_| preview.questions.len() == 1);
                preview.roles =
                    export.columns(options.question.as_deref().or(only.map(|only| &*only.0)));
            }
        } else if preview.is_wide || wide::is_plainly_wide(&table, options) {
            let plan = wide::plan(&mut table, options).ok();
            (preview.is_wide, preview.has_header) =
                (true, plan.as_ref().map(|plan| plan.has_header));
            if let Some(plan) = plan {
                (preview.roles[0], preview.raters) = (plan.task, plan.raters);
            }
        } else if let Ok(candidates) = long::candidates(&table, options) {
            preview.roles =
                candidates.map(|found| found.first().copied().filter(|_| found.len() == 1));
        }
        preview.headers = table.headers().to_vec();
        let columns = 0..preview.headers.len();
        for row in table.preview(60) {
            preview.rows.push(columns.clone().map(|at| shortened(row.get(at), 60)).collect());
        }
        progress.check().map(|()| preview)
    }

    /// What to call `column` in an option: its name if that is enough, and else its number.
    pub fn reference(&self, column: usize) -> String {
        let name = &self.headers[column];
        let is_unique = self.headers.iter().filter(|other| *other == name).count() == 1;
        if is_unique && !name.is_empty() { name.clone() } else { (column + 1).to_string() }
    }
}
