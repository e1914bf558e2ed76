//! A table that starts on a cache line, so that a short row is fetched with one read, not two.

use std::ops::{Deref, DerefMut, Range};

const LINE_BYTES: usize = 64;
const LINE_VALUES: usize = LINE_BYTES / size_of::<f64>();

#[derive(Debug)]
pub(super) struct Aligned {
    storage: Vec<f64>,
    used: Range<usize>,
}

impl Aligned {
    pub fn zeros(len: usize) -> Self {
        let storage = vec![0.0; len + LINE_VALUES];
        let start = storage.as_ptr().align_offset(LINE_BYTES).min(LINE_VALUES);
        Self { storage, used: start..start + len }
    }
}

impl Deref for Aligned {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.storage[self.used.clone()]
    }
}

impl DerefMut for Aligned {
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.storage[self.used.clone()]
    }
}
