//! Many independent runs on all cores.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::study::crowd::Cache;

/// How soon a cancellation reaches the runs that are under way.
const POLL: Duration = Duration::from_millis(20);

/// Does `work` for each job, and calls `finished` on this thread.
///
/// A thread keeps to one batch, whose jobs can so reuse each other's stages through its cache. Once
/// no batch is left to start, it helps with those of the others.
///
/// After a failure or a cancellation no job starts, and those that did finish are still handed over.
pub(super) fn in_parallel<J: Copy + Send + Sync, T: Send>(
    batches: &[&[J]],
    progress: &Progress,
    work: impl Fn(J, &Cache, &Progress) -> Result<T> + Sync,
    mut finished: impl FnMut(J, T) -> Result<()>,
) -> Result<()> {
    let threads = rayon::current_num_threads();
    let lanes = threads.min(batches.iter().map(|batch| batch.len()).sum());
    // Runs report on their own stages, which must not replace the count of runs.
    let inner: Vec<_> = (0..lanes).map(|_| Progress::default()).collect();
    let queues: &Vec<_> = &batches.iter().map(|batch| (batch, AtomicUsize::new(0))).collect();
    let (next_batch, work) = (&AtomicUsize::new(0), &work);
    let (sender, outcomes) = mpsc::channel();
    let mut failure = None;
    // Each lane has a pool of its own. In the shared one, a run that waits for its own parallel
    // step would pick up another run, and the workbench's jobs would queue behind the sweep.
    let pool = |_| {
        rayon::ThreadPoolBuilder::new().num_threads(threads / lanes).build().map_err(|error| {
            Error::new(format!("cannot start a thread: {error}"))
                .with_remedy("set RAYON_NUM_THREADS to a smaller number")
        })
    };
    let pools = (0..lanes).map(pool).collect::<Result<Vec<_>>>()?;
    std::thread::scope(|scope| {
        for (pool, inner) in pools.iter().zip(&inner) {
            let sender = sender.clone();
            let take_jobs = move || {
                let cache = Cache::default();
                let own = std::iter::from_fn(|| queues.get(next_batch.fetch_add(1, Relaxed)));
                for (batch, next_job) in own.chain(queues) {
                    while !inner.is_cancelled()
                        && let Some(&job) = batch.get(next_job.fetch_add(1, Relaxed))
                        && sender.send((job, work(job, &cache, inner))).is_ok()
                    {
                    }
                }
            };
            scope.spawn(move || pool.install(take_jobs));
        }
        drop(sender);
        loop {
            let outcome = match outcomes.recv_timeout(POLL) {
                Ok((job, outcome)) => outcome
                    .and_then(|result| finished(job, result))
                    .and_then(|()| progress.advance(1)),
                Err(RecvTimeoutError::Timeout) => progress.check(),
                Err(RecvTimeoutError::Disconnected) => break,
            };
            if let Err(error) = outcome {
                failure.get_or_insert(error);
                inner.iter().for_each(Progress::cancel);
            }
        }
    });
    failure.map_or(Ok(()), Err)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A job that ends only by being cancelled.
    fn endless(progress: &Progress) -> Result<()> {
        loop {
            progress.check()?;
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    #[test]
    fn a_failure_is_reported_rather_than_the_cancellations_that_it_causes() {
        let work = |job, _: &_, progress: &Progress| match job {
            0 => Err(Error::new("the first failed")),
            _ => endless(progress),
        };
        let outcome = in_parallel(&[&[0, 1], &[2, 3]], &Progress::default(), work, |_, ()| Ok(()));
        assert_eq!(outcome.unwrap_err().cause(), "the first failed");
    }

    #[test]
    fn cancelling_stops_the_runs_under_way_and_keeps_the_finished() {
        let (progress, mut kept) = (Progress::default(), Vec::new());
        let work =
            |job, _: &_, progress: &Progress| if job == 0 { Ok(()) } else { endless(progress) };
        let outcome = in_parallel(&[&[0, 1], &[2, 3]], &progress, work, |job, ()| {
            kept.push(job);
            progress.cancel();
            Ok(())
        });
        assert_eq!((outcome.unwrap_err().cause(), kept), ("cancelled", vec![0]));
    }
}
