//! Saved ELM models, as JSON.

use std::io::{self, Write};
use std::path::Path;

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::source::read_within;
use super::table::decode;
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::spam::{Elm, FeatureSet, HIDDEN_UNITS, HiddenLayer, Model, Signal};

/// The format also fixes what each feature means, so changing a feature needs a new one.
const FORMAT: u64 = 1;
const KIND: &str = "crowdveil-elm";
const MODEL_BYTES: Limit = Limit { things: "bytes of model", most: 16 << 20 };
/// No trained number comes near this, and no sum of numbers below it overflows.
const LARGEST: f64 = 1e15;
const RETRAIN: &str = "make one with `crowdveil detect ACTIVITY --labels FILE --save-model FILE`";

/// Read first, so that a newer file is refused for its format rather than for its fields.
#[derive(Deserialize)]
struct Heading {
    format: u64,
    kind: String,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    format: u64,
    kind: String,
    features: String,
    signals: Vec<Signal>,
    lambda: f64,
    means: Vec<f32>,
    scales: Vec<f32>,
    /// One row for each hidden unit.
    input_weights: Vec<Vec<f32>>,
    biases: Vec<f32>,
    output_weights: Vec<f64>,
}

pub(crate) fn write_model(model: &Model, out: &mut dyn Write) -> io::Result<()> {
    let Elm { layer, output_weights, lambda } = model.elm.clone();
    let saved = Saved {
        format: FORMAT,
        kind: KIND.to_owned(),
        features: model.features.name().to_owned(),
        signals: model.signals.clone(),
        lambda,
        input_weights: layer.weights.row_iter().map(|row| row.iter().copied().collect()).collect(),
        means: layer.means,
        scales: layer.scales,
        biases: layer.biases,
        output_weights,
    };
    serde_json::to_writer(&mut *out, &saved)?;
    writeln!(out)
}

pub(crate) fn read_model(path: &Path) -> Result<Model> {
    parse(read_within(path, MODEL_BYTES, RETRAIN)?).map_err(|error| error.in_file(path))
}

fn parse(bytes: Vec<u8>) -> Result<Model> {
    let text = decode(bytes, None, &mut Vec::new())?;
    let refuse = |cause: String| Error::new(cause).with_remedy(RETRAIN);
    let unreadable = |error: serde_json::Error| {
        refuse(format!("it is not a whole ELM model: {error}")).at_line(error.line().max(1))
    };
    let heading: Heading = serde_json::from_str(&text).map_err(unreadable)?;
    if heading.kind != KIND || heading.format == 0 {
        return Err(refuse("it is not an ELM model".to_owned()));
    }
    if heading.format > FORMAT {
        return Err(Error::newer_format(heading.format, FORMAT));
    }
    let saved: Saved = serde_json::from_str(&text).map_err(unreadable)?;
    let features = FeatureSet::named(&saved.features).ok_or_else(|| {
        refuse(format!("it was made from unknown features, `{}`", saved.features))
    })?;

    let (width, units) = (features.width(), saved.biases.len());
    HIDDEN_UNITS.check(units, RETRAIN)?;
    let rows = || saved.input_weights.iter().chain([&saved.means, &saved.scales]);
    if units == 0
        || [saved.input_weights.len(), saved.output_weights.len()] != [units; 2]
        || rows().any(|row| row.len() != width)
    {
        return Err(refuse(format!(
            "its weights do not fit the {width} `{}` features",
            saved.features
        )));
    }
    let inputs = rows().flatten().chain(&saved.biases).map(|&number| f64::from(number));
    if inputs.chain(saved.output_weights.iter().copied()).any(|number| number.abs() > LARGEST) {
        return Err(refuse("it holds a number that no training gives".to_owned()));
    }
    let weights =
        DMatrix::from_fn(units, width, |unit, feature| saved.input_weights[unit][feature]);
    let layer =
        HiddenLayer { means: saved.means, scales: saved.scales, weights, biases: saved.biases };
    let elm = Elm { layer, output_weights: saved.output_weights, lambda: saved.lambda };
    Ok(Model { features, signals: saved.signals, elm })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::progress::Progress;
    use crate::spam::{ElmParams, Features};

    fn example() -> (Model, Features, String) {
        let width = FeatureSet::Summary.width();
        let rows =
            Features { width, values: (0..4 * width).map(|cell| (cell as f32).sin()).collect() };
        let params = ElmParams { hidden: 2, lambda: None, seed: 1 };
        let elm =
            Elm::train(&rows, &[true, false, true, false], &params, &Progress::default()).unwrap();
        let model = Model { features: FeatureSet::Summary, signals: vec![Signal::Clock], elm };
        let mut text = Vec::new();
        write_model(&model, &mut text).unwrap();
        (model, rows, String::from_utf8(text).unwrap())
    }

    #[test]
    fn a_saved_model_reads_back_bit_for_bit() {
        let (model, _, text) = example();
        assert_eq!(parse(text.into()), Ok(model));
    }

    #[test]
    fn newer_formats_and_other_features_are_refused() {
        let cause =
            |from, to| parse(example().2.replace(from, to).into()).unwrap_err().cause().to_owned();
        assert_eq!(
            cause("\"format\":1", "\"format\":2"),
            "format 2 is newer than this crowdveil, which reads 1"
        );
        assert_eq!(cause("summary", "line"), "its weights do not fit the 48 `line` features");
    }

    proptest! {
        #[test]
        fn a_mutated_model_is_refused_or_gives_scores(place: prop::sample::Index, patch in "[-0-9e.,\\[\\]]{0,3}|e38|e300") {
            let (_, rows, mut text) = example();
            let place = place.index(text.len());
            text.replace_range(place..=place, &patch);
            if let Ok(model) = parse(text.into()) {
                prop_assert!(model.elm.score(&rows).iter().all(|score| (0.0..=1.0).contains(score)));
            }
        }
    }
}
