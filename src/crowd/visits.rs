//! What an assignment produces: who went to which task, and when.

/// One worker doing one task. Times are hours of the day.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Visit {
    pub task: u32,
    pub worker: u32,
    /// When the worker accepted and set out.
    pub accepted: f64,
    /// When the answer was submitted.
    pub submitted: f64,
}

/// An offer that a worker turned down because the task proved to be out of reach.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Decline {
    pub task: u32,
    pub worker: u32,
    pub time: f64,
}

#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct Assignment {
    /// Sorted by task, then worker.
    pub visits: Vec<Visit>,
    pub declines: Vec<Decline>,
    /// The answers wanted for each task.
    pub wanted: usize,
    /// Whether workers really make their visits one after another. The full matrix and `random`
    /// ignore reach and time, so their times only serve to animate the day.
    pub travels: bool,
}
