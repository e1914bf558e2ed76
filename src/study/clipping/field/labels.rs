//! Workers' marks on the blocks of real images, and the labels that the aggregators make of them.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rand::seq::SliceRandom;

use crate::error::{Error, Result};
use crate::files::clipping::{
    Clicks, IMAGE_PIXELS, Manifest, Shown, SourceImage, StudyFolder, mask_names, write_mask,
};
use crate::files::output::Folder;
use crate::limits::Limit;
use crate::progress::Progress;
use crate::random::Random;
use crate::records::{Answer, Answers, Names};
use crate::study::clipping::trial::{Aggregated, Rate, aggregate, marks_and_passes};
use crate::text::{counted, listed};

const AGGREGATED: Limit =
    Limit { things: "blocks or block labels to aggregate", most: 100_000_000 };

/// Places among the paper's three aggregators.
pub(super) const VOTE: usize = 1;
const DAWID_SKENE: usize = 2;

/// A worker's rate on fewer blocks than this would mostly be chance.
const FEWEST_BLOCKS: usize = 5;

/// One image's blocks, which are tasks in a row.
#[derive(Debug, Clone)]
pub(crate) struct Grid {
    pub name: String,
    pub path: PathBuf,
    pub rows: usize,
    pub columns: usize,
    first_task: usize,
}

impl Grid {
    pub fn task(&self, row: usize, column: usize) -> usize {
        self.first_task + row * self.columns + column
    }

    /// Each block's row and column.
    pub fn blocks(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let columns = self.columns;
        (0..self.rows * columns).map(move |block| (block / columns, block % columns))
    }

    fn file_name(&self) -> &str {
        self.name.rsplit(['/', '\\']).next().unwrap_or(&self.name)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct BlockLabels {
    /// In the order of the manifest's images.
    pub grids: Vec<Grid>,
    pub block: usize,
    answers: Arc<Answers>,
    aggregated: Aggregated,
    /// How many blocks somebody saw.
    pub seen: usize,
    /// How many empty blocks and how many of a target each worker saw, by Dawid-Skene.
    kinds_seen: Vec<[usize; 2]>,
}

impl BlockLabels {
    pub fn new(
        study: &StudyFolder,
        clicks: &Clicks,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self> {
        let (manifest, mut tasks) = (&study.manifest, 0_usize);
        let images = manifest.images.iter().zip(study.image_paths()).zip(manifest.shapes());
        let grid = |((name, path), [rows, columns]): ((&String, _), [usize; 2])| {
            let first_task = tasks;
            tasks = tasks.saturating_add(rows.saturating_mul(columns));
            Grid { name: name.clone(), path, rows, columns, first_task }
        };
        let grids: Vec<_> = images.map(grid).collect();
        AGGREGATED
            .check(
                tasks.max(clicks.label_count()),
                "study fewer images, or use a larger `clipping.block`",
            )
            .map_err(|error| error.in_file(&study.path))?;
        progress.begin("aggregating marks", 0)?;
        let workers = Names::collect(clicks.workers());
        let numbers: HashMap<_, _> = workers.iter().zip(0..).collect();
        let answers = clicks.labels().map(|label| Answer {
            task: grids[label.image].task(label.row, label.column) as u32,
            worker: numbers[label.worker],
            class: label.marked.into(),
        });
        let (answers, classes) = (answers.collect(), Names::from_sorted(["0", "1"]));
        let answers =
            Arc::new(Answers::new(Names::numbered("b", tasks), workers, classes, answers));
        let aggregated = aggregate(&answers, seed, &progress.unreported())?;
        let seen = (0..tasks).filter(|&task| !answers.range(task).is_empty()).count();
        let mut kinds_seen = vec![[0; 2]; answers.workers().len()];
        for Answer { task, worker, .. } in answers.iter() {
            kinds_seen[worker as usize]
                [usize::from(aggregated.labels[DAWID_SKENE][task as usize])] += 1;
        }
        Ok(Self { grids, block: manifest.block(), answers, aggregated, seen, kinds_seen })
    }

    /// How many workers marked a block, and how many passed it.
    pub fn counts(&self, task: usize) -> (u32, u32) {
        marks_and_passes(&self.answers, task)
    }

    /// The label by one of the paper's aggregators, if anybody saw the block.
    pub fn label(&self, aggregator: usize, task: usize) -> Option<bool> {
        (!self.answers.range(task).is_empty()).then(|| self.aggregated.labels[aggregator][task])
    }

    /// Dawid-Skene, unless blocks have too few answers for it. It learns from workers' agreement,
    /// and without any it explains every mark as a mistake.
    pub fn usual_aggregator(&self) -> usize {
        if self.answers.len() >= 2 * self.seen { DAWID_SKENE } else { VOTE }
    }

    pub fn worker_count(&self) -> usize {
        self.answers.workers().len()
    }

    /// Dawid-Skene's estimate of each worker's `rate`, where they saw enough blocks of that kind.
    pub fn abilities(&self, rate: Rate) -> impl Iterator<Item = (&str, Option<f64>)> {
        let workers = self.answers.workers().iter().zip(&self.aggregated.abilities);
        workers.zip(&self.kinds_seen).map(move |((worker, ability), seen)| {
            let evidence = seen[usize::from(rate == Rate::Sensitivity)];
            let is_known = evidence >= FEWEST_BLOCKS && self.usual_aggregator() == DAWID_SKENE;
            (worker, ability.filter(|_| is_known).map(|ability| rate.of(ability)))
        })
    }

    /// Each of its images with the same one in `other`: by its path or, if `clip` was given other
    /// paths, by a file name that is unique in both.
    pub fn shared_images<'a>(&'a self, other: &'a Self) -> Vec<(&'a Grid, &'a Grid)> {
        let index = |labels: &'a Self, key: fn(&Grid) -> &str| {
            let mut found = HashMap::<_, Option<_>>::new();
            for grid in &labels.grids {
                found.entry(key(grid)).and_modify(|twin| *twin = None).or_insert(Some(grid));
            }
            found
        };
        let pair_by = |key: fn(&Grid) -> &str| -> Vec<_> {
            let (ours, theirs) = (index(self, key), index(other, key));
            let pair = |grid| ours[key(grid)].zip(*theirs.get(key(grid))?);
            let pairs = self.grids.iter().filter_map(pair);
            pairs.filter(|(a, b)| (a.rows, a.columns) == (b.rows, b.columns)).collect()
        };
        let by_path = pair_by(|grid| &grid.name);
        if by_path.is_empty() { pair_by(Grid::file_name) } else { by_path }
    }

    /// Up to `count` clips that hold a target, in rounds that each take one clip of an image.
    /// Without a `count` there is one round, of at most the paper's 250.
    pub fn clips_with_targets<'m>(
        &self,
        manifest: &'m Manifest,
        aggregator: usize,
        count: Option<usize>,
        random: &mut Random,
    ) -> Result<Vec<Vec<Shown<'m>>>> {
        let mut of_image = vec![Vec::new(); self.grids.len()];
        for (mosaic, tile) in manifest.tiles() {
            let is_target = |[_, (row, column)]: [(usize, usize); 2]| {
                self.label(aggregator, self.grids[tile.image].task(row, column)) == Some(true)
            };
            of_image[tile.image].extend(tile.blocks().any(is_target).then_some((mosaic, tile)));
        }
        of_image.retain(|clips| !clips.is_empty());
        if of_image.len() < 2 {
            let images = counted(of_image.len(), "image");
            return Err(Error::new(format!(
                "a target is marked in {images}, and the gain compares several"
            ))
            .with_remedy("collect more of the workers' marks first"));
        }
        of_image.shuffle(random);
        of_image.iter_mut().for_each(|clips| clips.shuffle(random));
        let (mut wanted, mut rounds) = (count.unwrap_or(of_image.len().min(250)), Vec::new());
        loop {
            let round: Vec<_> = of_image.iter_mut().filter_map(Vec::pop).take(wanted).collect();
            if round.is_empty() {
                return Ok(rounds);
            }
            wanted -= round.len();
            rounds.push(round);
        }
    }

    /// Adds `blocks.csv` and `masks/` to the folder at `path`.
    pub fn write(
        &self,
        aggregator: usize,
        (folder, path): (&mut Folder, &Path),
        progress: &Progress,
    ) -> Result<()> {
        let names = mask_names(&Vec::from_iter(self.grids.iter().map(|grid| grid.name.clone())));
        let mut images: Vec<_> = self.grids.iter().zip(&names).collect();
        images.sort_by_cached_key(|(grid, _)| &grid.name);
        folder.csv("blocks.csv", |csv| {
            csv.row(["image", "mask", "row", "col", "marks", "answers", "label"])?;
            for (grid, mask) in &images {
                for (row, column) in grid.blocks() {
                    let task = grid.task(row, column);
                    let (marks, passes) = self.counts(task);
                    csv.text(&grid.name).text(mask).value(row).value(column).value(marks);
                    csv.value(marks + passes).optional(self.label(aggregator, task).map(u8::from));
                    csv.end_row()?;
                }
            }
            Ok(())
        })?;
        let masks = path.join("masks");
        fs::create_dir_all(&masks).map_err(|error| Error::io("create", &masks, &error))?;
        progress.begin("writing masks", images.len())?;
        let mut missing = Vec::new();
        for (grid, mask) in images {
            let sides = SourceImage::inspect(&grid.path).ok().map(|source| source.sides);
            let sides = sides.filter(|&sides| self.fits(grid, sides)).unwrap_or_else(|| {
                missing.push(&grid.name);
                [grid.rows * self.block, grid.columns * self.block]
            });
            IMAGE_PIXELS
                .check(sides[0].saturating_mul(sides[1]), "put the image back where it was")
                .map_err(|error| error.in_file(&grid.name))?;
            let is_target =
                |row, column| self.label(aggregator, grid.task(row, column)) == Some(true);
            folder.file(&format!("masks/{mask}"), |out| {
                write_mask(out, sides, self.block, is_target)
            })?;
            progress.advance(1)?;
        }
        let unseen =
            Some(self.answers.tasks().len() - self.seen).filter(|&count| count > 0).map(|count| {
                format!(
                    "nobody saw {}, which are black in the masks and have no label in blocks.csv",
                    counted(count, "block")
                )
            });
        let missing = (!missing.is_empty()).then(|| {
            format!(
                "masks are padded to whole blocks where the image is gone or has changed: {}",
                listed(missing)
            )
        });
        folder.remarks.warnings.extend(unseen.into_iter().chain(missing));
        Ok(())
    }

    /// Whether an image of this height and width could be the one that was clipped.
    pub fn fits(&self, grid: &Grid, sides: [usize; 2]) -> bool {
        sides.map(|side| side.div_ceil(self.block)) == [grid.rows, grid.columns]
    }
}
