//! `[privacy]`: cloaks and attackers.

use crate::privacy::{CloakMethod, CloakParams, EPSILON_RANGE, Effort, GRID_M_RANGE};
use crate::scenario::field::{choice, integer, integer_or_all, number, section, share};
use crate::scenario::kind::Kind;
use crate::scenario::{Amount, Choice};

section! {
    /// What is hidden, and from whom.
    PrivacySection in "privacy" {
        /// An answer's place hides among k task regions. "all" reveals nothing.
        k: Amount = integer_or_all(1, 1_000_000).or("6");
        /// Drop answers whose cloak misses their task.
        check: bool = Kind::Flag.or("true");
        /// A worker's own position hides among this many workers.
        worker_k: usize = integer(1, 1_000_000, 1).or("5");
        /// How workers' positions are hidden.
        worker_method: CloakMethod = choice::<CloakMethod>().or("compact");
        /// For "laplace", the privacy loss for each km. Noise averages 2/epsilon km.
        epsilon: f64 = number(*EPSILON_RANGE.start(), *EPSILON_RANGE.end(), 0.25).or("1");
        /// Workers' boxes are widened to a grid of this size. 0 leaves them tight.
        grid_m: f64 = number(0.0, *GRID_M_RANGE.end(), 50.0).or("100");
        /// The mean gain that an attacker who follows a worker is allowed.
        theta: f64 = share().or("0.2");
        /// The fastest travel that this attacker thinks possible.
        top_speed_kmh: f64 = number(0.0, 2000.0, 5.0).or("30");
    }
}

impl Choice for CloakMethod {
    fn options() -> Vec<(&'static str, Self)> {
        Self::ALL.map(|method| (method.name(), method)).to_vec()
    }
}

impl PrivacySection {
    /// Everything that workers' cloaks depend on, beside the world and the seed.
    pub fn worker_params(&self) -> CloakParams {
        CloakParams {
            epsilon: self.epsilon,
            grid_m: if self.grid_m > 0.0 { self.grid_m.max(*GRID_M_RANGE.start()) } else { 0.0 },
            effort: Effort::Brisk,
            ..CloakParams::new(self.worker_method, self.worker_k)
        }
    }
}
