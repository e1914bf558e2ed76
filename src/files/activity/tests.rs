use proptest::prelude::*;

use super::*;
use crate::files::table::ReadOptions;
use crate::records::activity::EventKind;
use crate::spam::FeatureSet;

const LOG: &str = "user,timestamp,action,task,lat,lon\n\
    a,2024-03-01 09:00:00,accepted,t1,,\n\
    a,2024-03-01 09:01:00,position,,60.0,179.99\n\
    a,2024-03-01 09:02:00,login,,,\n\
    a,2024-03-01 09:03:00,position,,60.0,-179.99\n\
    a,2024-03-01 09:05:00,submitted,t1,10.0,10.0\n";
const TIMED: &str = "worker,start,end\na,100,130\nb,200,190\n,1,2\nb,,\na,400,\nb,300,345\n";

fn table(text: impl Into<Vec<u8>>) -> Result<Table> {
    Table::from_bytes("in.csv", text, &ReadOptions::default())
}

fn read(text: impl Into<Vec<u8>>) -> Result<(Activity, Remarks)> {
    let mut remarks = Remarks::default();
    let activity = read_activity(
        &table(text)?,
        &ActivityOptions::default(),
        &mut remarks,
        &Progress::default(),
    )?;
    Ok((activity, remarks))
}

fn durations(activity: &Activity) -> Vec<Vec<f64>> {
    let of_worker =
        |history: &History| history.finished_tasks().iter().map(|task| task.1).collect();
    activity.histories.iter().map(of_worker).collect()
}

fn labels(text: impl Into<Vec<u8>>) -> Result<(Vec<Option<bool>>, Remarks)> {
    let (workers, mut remarks) = (Names::collect(["ann", "bo", "cy"]), Remarks::default());
    Ok((read_spammer_labels(table(text)?, None, None, &workers, &mut remarks)?, remarks))
}

#[test]
fn every_platform_gives_the_same_duration() {
    let exports = [
        "HITId,CreationTime,WorkerId,AcceptTime,SubmitTime,WorkTimeInSeconds,Answer.a,Approve,Reject\n\
         h,Mon Nov 20 10:00:00 PST 2023,a,Mon Nov 27 18:54:44 PST 2023,Mon Nov 27 18:55:14 PST 2023,30,x\n",
        "INPUT:image\tOUTPUT:a\tASSIGNMENT:worker_id\tASSIGNMENT:started\tASSIGNMENT:submitted\n\
         i\tx\ta\t2023-11-27T18:54:44.000\t2023-11-27T18:55:14.000\n",
        "_unit_id,_created_at,_started_at,_worker_id\n1,3/16/2015 21:34:31,3/16/2015 21:34:01,a\n",
        "id,annotator,created_at,lead_time\n1,a,2023-11-27T18:55:14Z,30\n",
        r#"[{"id":1,"annotations":[{"completed_by":7,"lead_time":30,"created_at":"2023-11-27T18:55:14Z","result":[{"from_name":"q","value":{"choices":["x"]}}]}]}]"#,
        "worker,start,end\na,45365.375,45365.37534722\n",
        "Worker;Seconds\na;30,0\n",
        "worker,submitted\na,5000\na,1030\na,1000\n",
    ];
    for export in exports {
        assert_eq!(durations(&read(export).unwrap().0), [[30.0]], "{export}");
    }
}

#[test]
fn unusable_rows_are_counted_and_an_unfinished_task_is_kept() {
    let (activity, remarks) = read(TIMED).unwrap();
    assert_eq!(durations(&activity), [[30.0], [45.0]]);
    assert_eq!(activity.histories[0].events().len(), 3);
    assert_eq!(
        remarks.warnings[0],
        "in.csv: skipped 1 row with an end before its start, the first on line 3"
    );
    assert_eq!(remarks.warnings.len(), 3);
    let swapped = read("worker,start,end\na,9,5\n").unwrap_err();
    assert!(swapped.cause().contains("1 row with an end before its start"), "{swapped}");
}

#[test]
fn a_log_measures_distance_across_the_180th_meridian_and_ignores_claimed_places() {
    let (activity, remarks) = read(LOG).unwrap();
    assert_eq!(durations(&activity), [[300.0]]);
    let kinds: Vec<_> = activity.histories[0].events().iter().map(|event| event.kind).collect();
    assert_eq!(kinds, [EventKind::Accept, EventKind::Stayed, EventKind::Moved, EventKind::Submit]);
    // 0.02° of longitude at 60° north is half of 0.02 × 111.2 km.
    assert!((activity.histories[0].distance_km().unwrap() - 1.112).abs() < 0.001);
    assert!(remarks.warnings[0].contains("1 row whose event is not"));
}

#[test]
fn labels_come_as_a_table_a_report_or_a_bare_list() {
    let partial = [Some(true), Some(false), None];
    assert_eq!(labels("Worker ID,is_spammer\nann,TRUE\nbo,0\ncy,\n").unwrap().0, partial);
    assert_eq!(labels("worker,verdict\nann,block\nbo,keep\ncy,review\n").unwrap().0, partial);
    for list in ["ann\ncy\n", "worker\nann\ncy\n", "worker,reason\nann,x\ncy,y\n"] {
        assert_eq!(labels(list).unwrap().0, [Some(true), Some(false), Some(true)], "{list}");
    }
}

#[test]
fn unknown_contradictory_and_unreadable_labels_are_reported() {
    let (_, remarks) = labels("worker,spammer\nann,1\nzed,0\n").unwrap();
    assert!(
        remarks.warnings[0]
            .ends_with("1 labelled worker with no activity, such as `zed` on line 3")
    );
    assert_eq!(labels("worker,spammer\nann,1\nbo,0\nann,0\n").unwrap_err().line(), Some(4));
    assert_eq!(labels("worker,spammer\nann,maybe\n").unwrap_err().line(), Some(2));
    assert!(labels("worker,bad\nann,1\n").unwrap_err().cause().contains("no spammer column"));
}

proptest! {
    #[test]
    fn mutated_files_are_read_or_refused(
        original in prop::sample::select(vec![LOG, TIMED, "worker,spammer\nann,1\nbo,0\n"]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), "[-0-9e.,\n\"]{0,6}|1e308|\\PC"), 1..5),
    ) {
        let mut bytes = original.as_bytes().to_vec();
        for (place, text) in edits {
            let place = place.index(bytes.len());
            bytes.splice(place..=place, text.bytes());
        }
        let _ = labels(bytes.clone());
        for history in read(bytes).map(|read| read.0.histories).unwrap_or_default() {
            prop_assert!(FeatureSet::All.describe(&history).iter().all(|value| value.is_finite()));
            prop_assert!(!FeatureSet::Summary.describe(&history).iter().any(|value| value.is_infinite()));
        }
    }
}
