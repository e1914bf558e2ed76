//! What is known of workers besides whether their answers agree.

use crate::aggregate::special::ln;

/// Sorts workers into a few kinds, such as on site and away. How common each kind is among the
/// honest and among spammers is learnt from the campaign.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Witness {
    /// For each kind, its share of honest workers and of spammers before anything is learnt.
    pub usual: &'static [[f64; 2]],
    /// By worker, how likely their record is under each kind, on any scale. Empty if there is none.
    pub likelihoods: Vec<Vec<f64>>,
}

impl Witness {
    /// A witness of two kinds, who knows which workers are of the second.
    pub fn of_marks(
        usual: &'static [[f64; 2]; 2],
        marks: impl Iterator<Item = Option<bool>>,
    ) -> Self {
        let likelihood = |mark: bool| vec![f64::from(!mark), f64::from(mark)];
        Self { usual, likelihoods: marks.map(|mark| mark.map_or(vec![], likelihood)).collect() }
    }

    /// The chance of `worker`'s record if they are honest and if not, were the kinds as common as
    /// `shares` say.
    pub(super) fn chances(&self, worker: usize, shares: &[[f64; 2]]) -> Option<[f64; 2]> {
        let own = self.likelihoods.get(worker).filter(|own| !own.is_empty())?;
        Some([0, 1].map(|side| own.iter().zip(shares).map(|(own, share)| own * share[side]).sum()))
    }

    /// The log-odds that it gives against `worker` before anything is learnt.
    pub(super) fn at_first(&self, worker: usize) -> f64 {
        self.chances(worker, self.usual).map_or(0.0, |[honest, spammer]| ln(spammer / honest))
    }
}

/// Any of them may be missing, and then says nothing.
#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct Witnesses {
    pub location: Option<Witness>,
    pub haste: Option<Witness>,
    /// Near-identical forms, which count as evidence of answers.
    pub forms: Option<Witness>,
    /// By worker, the ELM's log-odds. It is calibrated already.
    pub elm: Vec<f64>,
}

impl Witnesses {
    pub(super) fn learning(&self) -> [Option<&Witness>; 3] {
        [&self.location, &self.haste, &self.forms].map(Option::as_ref)
    }

    pub(super) fn elm(&self, worker: usize) -> f64 {
        self.elm.get(worker).copied().unwrap_or(0.0)
    }

    pub(super) fn at_first(&self, worker: usize) -> f64 {
        let learning = self.learning().into_iter().flatten();
        learning.map(|witness| witness.at_first(worker)).sum::<f64>() + self.elm(worker)
    }
}
