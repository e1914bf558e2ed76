use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use proptest::prelude::*;

use super::*;
use crate::files::output::Csv;

fn table(bytes: impl Into<Vec<u8>>) -> Result<Table> {
    Table::from_bytes("t.csv", bytes, &ReadOptions::default())
}

/// The header and the rows, with `|` between cells.
fn content(table: &Table) -> Result<Vec<String>> {
    let mut rows = vec![table.headers().join("|")];
    table.for_each_row(|row| {
        rows.push((0..table.headers().len()).map(|at| row.get(at)).collect::<Vec<_>>().join("|"));
        Ok(())
    })?;
    Ok(rows)
}

fn refusal(bytes: impl Into<Vec<u8>>) -> String {
    table(bytes).and_then(|table| content(&table)).unwrap_err().to_string()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

const CLEAN: &str = "task,worker,label\n007,zoé,cat\n7,bo,\n";

#[test]
fn every_ordinary_form_reads_as_the_clean_one() {
    let utf16 =
        |to_bytes: fn(u16) -> [u8; 2], text: &str| text.encode_utf16().flat_map(to_bytes).collect();
    let texts = [
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " | "),
        CLEAN.replace(',', " "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\n,,,,\n\n"),
        CLEAN.replace("bo,\n", "bo"),
        CLEAN.replace("cat", " \" cat\" "),
        CLEAN.replace("007", "=\"007\""),
        CLEAN.replace("7,bo", "\u{feff}task,worker,label\n7,bo"),
        format!("\u{feff}{CLEAN}\u{1a}"),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        format!("Pets; a survey\nExported,2024-01-01,\n\n{CLEAN}"),
        format!("Pets, March 2024, final\n{CLEAN}"),
        format!("```csv\n{CLEAN}```\n"),
        r#"{"task":"007","worker":"zoé","label":"cat"} {"worker":"bo","task":7.0,"label":null}"#
            .into(),
        r#"[{"task":"007","worker":"zoé","label":"cat"}, {"worker":"bo","task":7}]"#.into(),
    ];
    let binaries: [Vec<u8>; 4] = [
        utf16(u16::to_le_bytes, &format!("\u{feff}{CLEAN}")),
        utf16(u16::to_be_bytes, &format!("\u{feff}{CLEAN}")),
        encoding_rs::WINDOWS_1252.encode(CLEAN).0.into(),
        gzip(CLEAN.as_bytes()),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain(binaries) {
        let shown = String::from_utf8_lossy(&bytes).into_owned();
        let rows = table(bytes).and_then(|table| content(&table));
        assert_eq!(rows.unwrap(), ["task|worker|label", "007|zoé|cat", "7|bo|"], "{shown:?}");
    }
}

#[test]
fn a_guessed_encoding_is_declared_and_can_be_overruled() {
    let bytes = encoding_rs::WINDOWS_1251.encode("task,label\n1,кот\n").0.into_owned();
    assert!(table(bytes.clone()).unwrap().notes()[0].contains("guessed the encoding"));
    let options = ReadOptions { encoding: Some("cp1251".into()), ..ReadOptions::default() };
    let named = Table::from_bytes("t.csv", bytes, &options).unwrap();
    assert_eq!((content(&named).unwrap()[1].as_str(), named.notes().len()), ("1|кот", 0));
}

#[test]
fn western_accents_stay_western_and_other_scripts_are_recognised() {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
    let western =
        ["não há coração", "größer und schöner", "¿el niño está aquí? sí y mañana también"]
            .map(|label| (WINDOWS_1252, label));
    let others = [(WINDOWS_1251, "это большая рыжая кошка"), (SHIFT_JIS, "これは大きなねこです")];
    for (encoding, label) in western.into_iter().chain(others) {
        let bytes = encoding.encode(&format!("task,label\n1,{label}\n")).0.into_owned();
        assert_eq!(content(&table(bytes).unwrap()).unwrap()[1], format!("1|{label}"));
    }
}

#[test]
fn faults_are_refused_at_their_line() {
    let cases: [(&[u8], &str); 10] = [
        (b"task,label\n1,\"a\nb\"\n2,\"cat\n3,dog\n", "t.csv:4: a quote opens here"),
        (b"task,label\n1,\"cat\n2,dog\n3,\"eel\"\n", "t.csv:2: a quote opens here"),
        (b"task,label\n1,cat\n\n2,big, dog\n", "t.csv:4: this row has 3 cells"),
        (
            b"t\0,\0l\0\n\0",
            "t.csv:1: it holds a zero byte, so it is damaged, is not text, or is in UTF-16",
        ),
        (b"task,label\n1,a\0b\n", "t.csv:2: it holds a zero byte"),
        (b"{\"task\":1}\n{\"task\":}\n", "t.csv:2: this is not valid JSON"),
        (b"[{\"task\":1},\n{\"task\":2}", "never closed"),
        (b"\xd0\xcf\x11\xe0\xa1", "old .xls"),
        (b" \n\n", "it is empty"),
        (&gzip(CLEAN.as_bytes())[..25], "damaged or cut short"),
    ];
    for (bytes, expected) in cases {
        assert!(refusal(bytes).contains(expected), "{}", refusal(bytes));
    }
}

#[test]
fn a_quote_that_does_not_end_its_cell_is_text() {
    let rows = content(&table("task\tlabel\n\"Jaws\" (1975)\t5\" nail\n").unwrap()).unwrap();
    assert_eq!(rows[1], "\"Jaws\" (1975)|5\" nail");
}

#[test]
fn a_large_table_is_visited_in_order_and_its_faults_keep_their_lines() {
    let rows = (0..150_000).map(|row| format!("{row},cat\n"));
    let large = table(format!("task,label\n{}1,big,dog\n", rows.collect::<String>())).unwrap();
    let in_order = large.for_each_row(|row| {
        assert_eq!(row.get(0).parse(), Ok(row.line() - 2));
        Ok(())
    });
    assert_eq!(in_order.unwrap_err().line(), Some(150_002));
    assert_eq!(large.for_each_row(|_| Err(Error::new("enough"))).unwrap_err().line(), Some(2));
}

#[test]
fn a_decompression_bomb_is_refused() {
    let bomb = gzip(&vec![b'\n'; 1 << 20]).repeat(40);
    assert!(refusal(bomb).contains("unpacks to more than 300 times"));
}

#[test]
fn columns_are_found_by_usual_names_or_listed() {
    let found = table("Rating,Question,Question ID,Rater_id,coder\n1,2,3,4,5\n").unwrap();
    assert_eq!(found.column(&Column::TASK, None), Ok(2));
    assert_eq!(found.column(&Column::LABEL, None), Ok(0));
    assert_eq!(found.column(&Column::WORKER, Some("rater id")), Ok(3));
    assert_eq!(found.column(&Column::WORKER, Some("5")), Ok(4));
    let error = |named| found.column(&Column::WORKER, named).unwrap_err().to_string();
    assert!(error(None).contains("could be any of `Rater_id`, `coder`"));
    assert!(error(Some("codr")).contains("did you mean `coder`?"));
}

#[test]
fn a_column_settles_what_its_commas_mean() {
    let numbers =
        |cells: &str| table(format!("id\tx\n{}", cells.replace('/', "\na\t"))).unwrap().numbers(1);
    assert_eq!(numbers("/1,234/2,5/NA"), Ok(vec![Some(1.234), Some(2.5), None]));
    assert_eq!(numbers("/1,234/2.5"), Ok(vec![Some(1234.0), Some(2.5)]));
    assert_eq!(numbers("/1.234,5/\u{2212}1 000"), Ok(vec![Some(1234.5), Some(-1000.0)]));
    assert!(numbers("/1,234/7").unwrap_err().cause().contains("thousands or decimals"));
    assert_eq!(numbers("/1/inf").unwrap_err().line(), Some(4));
}

#[test]
fn every_style_of_date_gives_the_same_moment() {
    // `date -u -d '2023-11-28 02:54:44' +%s`
    let moment = 1_701_140_084.0;
    let styles = [
        "2023-11-28T02:54:44Z",
        "2023-11-28 08:24:44.000+05:30",
        "2023-11-27T18:54:44-0800",
        "2023/11/28 02:54:44 UTC",
        "Mon Nov 27 18:54:44 PST 2023",
        "Mon Nov 27 2023 18:54:44 GMT-0800 (Pacific Standard Time)",
        "Tue, 28 Nov 2023 02:54:44 GMT",
        "11/28/2023 2:54:44 AM",
        "11/27/23 6:54:44 PM PST",
        "28.11.2023 02:54:44",
        "28-Nov-2023 02:54:44",
        "November 28th, 2023 at 2:54:44 a.m.",
        "02:54:44 2023-11-28",
        "28NOV23 02:54:44,000",
        "Mon Nov 27 18:54:44 -0800 2023",
        "2023-11-27 24:54:44 UTC-2",
        "2023-11-28T03:54:44+01:00[Europe/Paris]",
        "20231128T025444Z",
        "1701140084",
        "1701140084000",
    ];
    for style in styles {
        let times = table(format!("id\ttime\na\t{style}\n")).unwrap().times(&[1], None);
        assert_eq!(times, Ok(vec![vec![Some(moment)]]), "{style}");
    }
}

#[test]
fn day_and_month_are_settled_by_the_whole_column_or_asked_for() {
    let days_apart = |first: &str, second: &str, order| {
        let times = table(format!("id,time\na,{first}\nb,{second}\n"))?.times(&[1], order)?;
        Ok::<_, Error>((times[0][1].unwrap() - times[0][0].unwrap()) / 86_400.0)
    };
    assert_eq!(days_apart("2/3/2015", "13/3/2015", None), Ok(11.0));
    assert_eq!(days_apart("2/3/2015", "2/13/2015", None), Ok(10.0));
    assert_eq!(days_apart("2-3-2015 6:00", "2-3-2015 18:00", None), Ok(0.5));
    assert_eq!(days_apart("2/3/2015", "2/4/2015", Some(DateOrder::DayFirst)), Ok(31.0));
    let refusal = |first, second| days_apart(first, second, None).unwrap_err().to_string();
    assert!(refusal("2/3/2015", "2/4/2015").contains("`input.date_order`"));
    assert!(refusal("13/3/2015", "3/14/2015").contains("order day and month differently"));
    assert!(refusal("2015-02-30", "2015-03-01").contains("t.csv:2: `2015-02-30`"));
}

proptest! {
    #[test]
    fn what_we_write_is_what_we_and_the_csv_crate_read(
        rows in prop::collection::vec(["[a-c=@'\"+é]([a-c,;\"\n\t |]{0,5}[a-c'\"])?"; 2], 1..8),
    ) {
        prop_assume!(rows.iter().flatten().all(|cell| !cell.starts_with("=\"")));
        let written = |verbatim| {
            let mut bytes = Vec::new();
            Csv::write(&mut bytes, verbatim, |csv| {
                csv.row(["task", "worker"])?;
                rows.iter().try_for_each(|row| csv.row(row))
            })
            .unwrap();
            bytes
        };
        let expected: Vec<_> = rows.iter().map(|row| row.join("|")).collect();
        prop_assert_eq!(&content(&table(written(false)).unwrap()).unwrap()[1..], &expected[..]);
        let peer = csv::Reader::from_reader(std::io::Cursor::new(written(true))).into_records();
        let peer: Vec<_> = peer.map(|row| row.unwrap().iter().collect::<Vec<_>>().join("|")).collect();
        prop_assert_eq!(peer, expected);
    }

    #[test]
    fn no_cell_panics_the_parsers_or_gives_nan(cell in "[0-9:/.,+ eTZ\u{2212}é-]{0,24}|(Nov|PM|PST| |[0-9]{1,4}|:){0,9}") {
        prop_assert!(parse_number(&cell).into_iter().chain(parse_time(&cell)).all(f64::is_finite));
    }
}

#[test]
fn times_without_separators_and_durations_with_them_are_read() {
    let table = |rows: &str| {
        Table::from_bytes("a.csv", format!("worker,time\n{rows}"), &ReadOptions::default()).unwrap()
    };
    // `date -u -d '2024-01-01 10:01:30' +%s`
    assert_eq!(table("a,20240101100130").times(&[1], None), Ok(vec![vec![Some(1_704_103_290.0)]]));
    assert_eq!(table("a,\"27,799\"").times(&[1], None).unwrap_err().line(), Some(2));
    let durations = table("a,0:01:30\nb,2:05.5\nc,NA\nd,1:00:00").durations(1);
    assert_eq!(durations, Ok(vec![Some(90.0), Some(125.5), None, Some(3600.0)]));
    assert!(table("a,1:30\nb,soon").durations(1).is_err());
}
