//! A campaign's own places in what it writes, always in the coordinates that they came in.

use std::io::{self, Write};

use serde_json::{Map, json};

use super::screening::axis_names;
use crate::error::{Error, Result};
use crate::files::output::Folder;
use crate::files::points::begin_collection;
use crate::study::campaign::Frame;
use crate::study::crowd::Run;
use crate::text::printable_json;

impl Run {
    pub fn frame(&self) -> Result<&Frame> {
        let frame = self.campaign().places.as_ref().and_then(|places| places.frame.as_ref());
        frame.ok_or_else(|| {
            Error::new("the tasks have no places to write")
                .with_remedy("name them with `answers.places`")
        })
    }

    /// Adds what a campaign with places has to show for them.
    pub fn write_places(&self, folder: &mut Folder) -> Result<()> {
        folder.sometimes_has(&["collected.csv", "labels.geojson"]);
        let Some(location) = self.location() else { return Ok(()) };
        folder.csv("collected.csv", |csv| self.write_collected(location, csv))?;
        let Ok(frame) = self.frame() else { return Ok(()) };
        folder.csv("task_positions.csv", |csv| {
            csv.row(["id"].into_iter().chain(axis_names(frame.units)).chain(["cloak"]))?;
            frame.given.iter().enumerate().try_for_each(|(task, place)| {
                let Some(place) = place else { return Ok(()) };
                csv.text(location.campaign.answers.tasks().get(task)).value(place.x).value(place.y);
                csv.optional(location.answers.cloak_of_task(task).map(|cloak| cloak + 1)).end_row()
            })
        })?;
        folder.file("labels.geojson", |out| self.write_geojson(frame, out))
    }

    /// A feature for each task, one to a line. A task with no place has no geometry.
    pub fn write_geojson(&self, frame: &Frame, out: &mut dyn Write) -> io::Result<()> {
        let (labelling, campaign) = (self.labelling(), self.campaign());
        let (answers, posteriors) = (labelling.answers(), labelling.posteriors());
        begin_collection(out, frame.units)?;
        for (task, place) in frame.given.iter().enumerate() {
            let probability =
                |value: f64| json!(posteriors.label(task).map(|_| (value * 1e6).round() / 1e6));
            let mut properties = Map::new();
            let mut set = |name: &str, value| _ = properties.entry(name).or_insert(value);
            set("task", json!(answers.tasks().get(task)));
            set("label", json!(posteriors.label(task).map(|_| labelling.label(task))));
            set("confidence", probability(posteriors.confidence(task)));
            set("answers", json!(answers.range(task).len()));
            set("tie", json!(posteriors.is_tie(task)));
            for (class, &share) in answers.classes().iter().zip(posteriors.row(task)) {
                set(&format!("p_{class}"), probability(share));
            }
            labelling
                .simulated_answers(task)
                .into_iter()
                .for_each(|count| set("simulated_answers", json!(count)));
            campaign
                .carried
                .headers()
                .zip(campaign.carried.of_task(task))
                .for_each(|(name, cell)| set(name, json!(cell)));
            let geometry = place.map(|at| json!({"type": "Point", "coordinates": [at.x, at.y]}));
            let feature =
                json!({"type": "Feature", "properties": properties, "geometry": geometry});
            write!(
                out,
                "{}\n{}",
                if task > 0 { "," } else { "" },
                printable_json(feature.to_string())
            )?;
        }
        out.write_all(b"\n]}\n")
    }
}
