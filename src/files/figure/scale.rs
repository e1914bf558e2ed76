//! Where values fall along an axis, and which of them are labelled.

/// How an axis is to be marked.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Ticks {
    /// At round numbers that cover the data.
    Round,
    /// At these numbers, which are the only ones that occur.
    At(Vec<f64>),
    /// At 0, 1, 2 and so on, with these names.
    Named(Vec<String>),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Scale {
    low: f64,
    high: f64,
    pub is_logarithmic: bool,
    /// The labelled values.
    pub ticks: Vec<(f64, String)>,
}

impl Scale {
    /// A scale that holds `data`, with about `most` labels at most.
    pub fn new(ticks: &Ticks, data: impl IntoIterator<Item = f64>, most: usize) -> Self {
        let most = most.max(2);
        match ticks {
            Ticks::Round => Self::round(extent(data), most),
            Ticks::Named(names) => {
                let ticks = names.iter().enumerate().map(|(at, name)| (at as f64, name.clone()));
                // Counted from the end, where a name such as "all" stands.
                let ticks = ticks.rev().step_by(names.len().div_ceil(most).max(1)).collect();
                let high = names.len().saturating_sub(1) as f64;
                Self { low: 0.0, high, is_logarithmic: false, ticks }
            }
            Ticks::At(values) => {
                let mut sorted = values.clone();
                sorted.sort_by(f64::total_cmp);
                let (low, high) = extent(values.iter().copied());
                // Values such as 1, 3, 10, 30 would crowd into one end of a linear axis.
                let median = sorted.get(sorted.len().saturating_sub(1) / 2).unwrap_or(&low);
                let is_logarithmic = low > 0.0 && high >= 16.0 * low && *median < high / 4.0;
                if sorted.len() > most && !is_logarithmic {
                    return Self::round((low, high), most);
                }
                let mut scale = Self { low, high, is_logarithmic, ticks: Vec::new() };
                for value in sorted {
                    let gap = |last: &(f64, _)| scale.share(value) - scale.share(last.0);
                    if scale.ticks.last().is_none_or(|last| gap(last) * most as f64 >= 0.9) {
                        scale.ticks.push((value, plain(value)));
                    }
                }
                scale
            }
        }
    }

    fn round((low, high): (f64, f64), most: usize) -> Self {
        let size = low.abs().max(high.abs());
        let padding = match size {
            _ if high - low > 1e-9 * size => 0.0,
            0.0 => 0.01,
            _ => 0.01 * size,
        };
        let (low, high) = (low - padding, high + padding);
        let rough = (high - low) / most as f64;
        let exponent = rough.log10().floor() as i32;
        let fits = |&(digit, exponent): &(f64, i32)| digit * 10_f64.powi(exponent) >= rough;
        let steps = [(1.0, exponent), (2.0, exponent), (5.0, exponent)];
        let (digit, exponent) = steps.into_iter().find(fits).unwrap_or((1.0, exponent + 1));
        let (step, decimals) = (digit * 10_f64.powi(exponent), (-exponent).max(0) as usize);
        // A whisker may stick out a little, rather than cost the panel a whole empty step.
        let slack = 0.02 * (high - low) / step;
        let (first, last) = ((low / step + slack).floor(), (high / step - slack).ceil());
        let tick = |index: i64| {
            let value = index as f64 * step;
            let is_extreme = !(-6..=6).contains(&exponent) && index != 0;
            (value, if is_extreme { format!("{value:.2e}") } else { format!("{value:.decimals$}") })
        };
        let ticks = (first as i64..=last as i64).take(most + 3).map(tick).collect();
        Self { low: first * step, high: last * step, is_logarithmic: false, ticks }
    }

    /// How far along the axis `value` lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        let bend = |value: f64| if self.is_logarithmic { value.ln() } else { value };
        let share = (bend(value) - bend(self.low)) / (bend(self.high) - bend(self.low));
        if share.is_finite() { share } else { 0.5 }
    }
}

fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let finite = values.into_iter().filter(|value| value.is_finite());
    let spans = finite.map(|value| (value, value));
    spans.reduce(|all, one| (all.0.min(one.0), all.1.max(one.1))).unwrap_or((0.0, 1.0))
}

fn plain(value: f64) -> String {
    if value != 0.0 && value.abs() < 1e-3 { format!("{value:e}") } else { value.to_string() }
}
