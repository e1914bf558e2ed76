//! `[input]`: how the study's own file is read, whatever it holds.

use crate::files::table::{DateOrder, ReadOptions};
use crate::scenario::Choice;
use crate::scenario::field::{choice, section};
use crate::scenario::kind::Kind;

section! {
    /// How the file of answers, positions, activity or results is read.
    InputSection in "input" {
        /// The text encoding, by its standard label.
        encoding: Option<String> = Kind::Text.optional("auto", "windows-1252");
        /// The sheet of a workbook. Answers also take "all".
        sheet: Option<String> = Kind::Text.optional("auto", "Sheet1");
        /// Names for the columns of a file with no header, in their order.
        columns: Vec<String> = Kind::Texts.optional("header", r#"["task", "worker", "label"]"#);
        /// Whether a date such as 2/3/2015 has the day or the month first.
        date_order: Option<DateOrder> = choice::<DateOrder>().optional("auto", "dmy");
    }
}

impl Choice for DateOrder {
    fn options() -> Vec<(&'static str, Self)> {
        vec![("dmy", Self::DayFirst), ("mdy", Self::MonthFirst)]
    }
}

impl InputSection {
    pub fn options(&self) -> ReadOptions {
        let columns = self.columns.iter().flat_map(|names| names.split(','));
        ReadOptions {
            encoding: self.encoding.clone(),
            sheet: self.sheet.clone(),
            columns: columns.map(|name| name.trim().to_owned()).collect(),
        }
    }
}
