//! The parameters of past iterations, within a fixed amount of memory.

/// 64 MB of them.
const MOST_VALUES: usize = 8_000_000;

/// Keeps every iteration while they fit, then every second one, every fourth, and so on.
#[derive(Debug)]
pub(super) struct History {
    most_values: usize,
    stride: usize,
    /// The parameters of iterations `stride`, `2 * stride`, and so on.
    kept: Vec<Vec<f64>>,
}

impl Default for History {
    fn default() -> Self {
        Self { most_values: MOST_VALUES, stride: 1, kept: Vec::new() }
    }
}

impl History {
    /// Offers the parameters of an iteration, which are only fetched if they are wanted.
    pub fn offer(&mut self, iteration: usize, parameters: impl FnOnce() -> Vec<f64>) {
        if iteration != (self.kept.len() + 1) * self.stride {
            return;
        }
        let parameters = parameters();
        let values = parameters.len() * (self.kept.len() + 1);
        self.kept.push(parameters);
        if values > self.most_values {
            self.kept = std::mem::take(&mut self.kept).into_iter().skip(1).step_by(2).collect();
            self.stride *= 2;
        }
    }

    /// The last iteration kept that is not after `iteration`, with its parameters.
    pub fn latest(&self, iteration: usize) -> Option<(usize, &[f64])> {
        let count = (iteration / self.stride).min(self.kept.len());
        Some((count * self.stride, &self.kept[count.checked_sub(1)?]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thins_evenly_to_stay_within_its_memory() {
        let mut history = History { most_values: 10, ..History::default() };
        for iteration in 1..=21 {
            history.offer(iteration, || vec![iteration as f64; 2]);
            assert!(history.kept.len() <= 5);
        }
        assert_eq!(history.latest(3), None);
        assert_eq!(history.latest(15), Some((12, &[12.0; 2][..])));
        assert_eq!(history.latest(99), Some((20, &[20.0; 2][..])));
    }
}
