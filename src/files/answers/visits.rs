//! When and where each answer was given, carried through the sort of the answers.

use crate::aggregate::Repeated;
use crate::error::{Error, Result};
use crate::files::Remarks;
use crate::files::points::OriginColumns;
use crate::files::table::{DateOrder, Table};
use crate::geo::{Point, Units};
use crate::records::Answer;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct VisitOptions {
    /// Whether the tasks have places. Otherwise positions only serve to draw a map, and a table in
    /// which they cannot be read is taken to have none.
    pub has_places: bool,
    pub origin_columns: Vec<String>,
    pub time_column: Option<String>,
    pub date_order: Option<DateOrder>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Visit {
    /// Unix seconds.
    pub time: Option<f64>,
    /// In the file's own coordinates.
    pub origin: Option<Point>,
    /// The metres of error that the device states for it.
    pub accuracy: Option<f32>,
    /// How long the answer took.
    pub seconds: Option<f32>,
}

/// Gathers a visit for each answer, once any file has positions or places are given.
#[derive(Debug, Default)]
pub(crate) struct Visits {
    /// Of the file that is being read.
    by_row: Vec<Visit>,
    pub by_answer: Vec<Visit>,
    /// The columns of the origins, and their units if the header gives them.
    pub origins: Option<(String, Option<Units>)>,
}

impl Visits {
    pub(super) fn begin_file(
        &mut self,
        table: &Table,
        options: &VisitOptions,
        remarks: &mut Remarks,
    ) -> Result<()> {
        self.by_row = Vec::new();
        match self.read_origins(table, options) {
            Err(error) if options.has_places => return Err(error.in_file(table.name())),
            Err(_) => self.by_row.clear(),
            Ok(()) => {}
        }
        if !options.has_places && self.by_row.is_empty() {
            return Ok(());
        }
        let named =
            options.time_column.as_deref().map(|name| table.named_column(name)).transpose()?;
        let Some(column) = named.or_else(|| table.time_column()) else {
            return Ok(());
        };
        let (file, name) = (table.name().display(), table.column_name(column));
        match table.times(&[column], options.date_order).map(|times| times.concat()) {
            Ok(times) => {
                self.by_row.resize(times.len(), Visit::default());
                self.by_row.iter_mut().zip(times).for_each(|(visit, time)| visit.time = time);
                remarks.notes.push(format!("{file}: each answer's time is {name}"));
            }
            Err(error) if named.is_some() => return Err(error),
            Err(error) => remarks.notes.push(format!(
                "{file}: the answers have no times, as {name} cannot be read: {} (`answers.time_column` names another)",
                error.cause()
            )),
        }
        Ok(())
    }

    fn read_origins(&mut self, table: &Table, options: &VisitOptions) -> Result<()> {
        let Some(columns) = OriginColumns::find(table, &options.origin_columns)? else {
            return Ok(());
        };
        if let Some((earlier, _)) = self.origins.as_ref().filter(|known| known.1 != columns.units) {
            return Err(Error::new(format!(
                "{} are in other units than an earlier file's {earlier}",
                columns.names(table)
            ))
            .with_remedy("give every file its positions in the same units"));
        }
        table.for_each_row(|row| {
            let (origin, accuracy) = (columns.read(table, row)?, columns.accuracy(row));
            let accuracy = origin.and(accuracy).map(|metres| metres as f32);
            self.by_row.push(Visit { origin, accuracy, ..Visit::default() });
            Ok(())
        })?;
        self.origins = Some((columns.names(table), columns.units));
        Ok(())
    }

    /// Notes that the answer numbered `answer` comes from the file's `row`, counted from 0.
    #[inline(always)]
    pub(super) fn add(&mut self, answer: usize, row: usize, seconds: Option<f32>) {
        if let Some(&visit) = self.by_row.get(row) {
            self.by_answer.resize(answer, Visit::default());
            self.by_answer.push(Visit { seconds, ..visit });
        }
    }

    /// Puts the visits in the order that the table of answers will have. `answers` have their final
    /// numbers, and are still in the order of the files.
    pub(super) fn sort_as(&mut self, answers: &[Answer], repeated: Repeated) {
        self.by_row = Vec::new();
        if self.by_answer.is_empty() {
            return;
        }
        self.by_answer.resize(answers.len(), Visit::default());
        let mut order: Vec<_> = answers.iter().copied().zip(0_u32..).collect();
        repeated.keep_by(&mut order, |row| row.0);
        // Even among a worker's equal repeats, the order of the rows must change nothing.
        let rest = |at: u32| {
            let Visit { time, origin, accuracy, seconds } = self.by_answer[at as usize];
            (
                time.map(f64::to_bits),
                origin.map(|point| [point.x, point.y].map(f64::to_bits)),
                [accuracy, seconds].map(|it| it.map(f32::to_bits)),
            )
        };
        order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| rest(a.1).cmp(&rest(b.1))));
        self.by_answer = order.into_iter().map(|row| self.by_answer[row.1 as usize]).collect();
    }
}
