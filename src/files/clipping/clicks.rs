//! Workers' clicks on mosaics, turned back into labels on the blocks of images.

use std::collections::{BTreeMap, BTreeSet};

use super::manifest::{Manifest, Tile, extent, mosaic_key};
use super::whole_number;
use crate::error::{Error, Result};
use crate::files::table::{Column, Table, is_missing_value};
use crate::limits::Limit;
use crate::text::{counted, listed, shortened, thousands};

pub(crate) const BLOCK_LABELS: Limit = Limit { things: "block labels", most: 1_000_000_000 };

const COLUMNS: [Column; 4] = [
    Column {
        role: "mosaic",
        flag: "--mosaic-column",
        aliases: &["mosaic", "image", "imageurl", "file", "filename"],
    },
    Column::WORKER,
    Column { role: "row", flag: "--row-column", aliases: &["row", "blockrow"] },
    Column {
        role: "col",
        flag: "--col-column",
        aliases: &["col", "column", "blockcol", "blockcolumn"],
    },
];

const HOW_TO_CLICK: &str =
    "count blocks from 0 within the mosaic, and leave both row and col empty if it has no mark";

/// One worker's look at one mosaic.
#[derive(Debug, Clone)]
struct Viewing<'m> {
    tiles: &'m [Tile],
    clicked: BTreeSet<(usize, usize)>,
}

/// What one worker said of one block of one image.
#[derive(Debug, Clone, Copy)]
pub(crate) struct BlockLabel<'a> {
    pub image: &'a str,
    pub row: usize,
    pub column: usize,
    pub worker: &'a str,
    pub marked: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Clicks<'m> {
    manifest: &'m Manifest,
    /// By worker, then by mosaic.
    viewings: BTreeMap<String, BTreeMap<&'m str, Viewing<'m>>>,
    /// The lines of clicks on the grey between or after the tiles.
    stray_lines: Vec<usize>,
}

impl<'m> Clicks<'m> {
    /// `named` holds the user's names for the mosaic, worker, row and col columns.
    pub fn read(table: &Table, manifest: &'m Manifest, named: [Option<&str>; 4]) -> Result<Self> {
        let mut columns = [0; 4];
        for (index, column) in columns.iter_mut().enumerate() {
            *column = table.column(&COLUMNS[index], named[index])?;
        }
        let mut clicks = Self { manifest, viewings: BTreeMap::new(), stray_lines: Vec::new() };
        table.for_each_row(|row| clicks.add(columns.map(|column| row.get(column)), row.line()))?;
        if clicks.viewings.is_empty() {
            let remedy = "give one row for each click, and one for each mosaic left unmarked";
            return Err(Error::new("there are no clicks")
                .with_remedy(remedy)
                .in_file(table.name()));
        }
        let within = BLOCK_LABELS.check(clicks.label_count(), "unclip the clicks in several parts");
        within.map(|()| clicks).map_err(|error| error.in_file(table.name()))
    }

    fn add(&mut self, [mosaic, worker, row, column]: [&str; 4], line: usize) -> Result<()> {
        let Some((key, tiles)) = self.manifest.mosaics.get_key_value(mosaic_key(mosaic)) else {
            return Err(Error::new(format!(
                "the manifest has no mosaic `{}`",
                shortened(mosaic, 80)
            ))
            .with_remedy("use the manifest of the same run of `crowdveil clip` as the mosaics"));
        };
        if worker.is_empty() {
            return Err(Error::new("the row names no worker").with_remedy("fill the worker in"));
        }
        let of_worker = self.viewings.entry(worker.to_owned()).or_default();
        let viewing = of_worker.entry(key).or_insert(Viewing { tiles, clicked: BTreeSet::new() });
        if is_missing_value(row) && is_missing_value(column) {
            return Ok(());
        }
        let row = whole_number(row, "row", HOW_TO_CLICK)?;
        let column = whole_number(column, "col", HOW_TO_CLICK)?;
        let (width, height) = extent(tiles.iter());
        let (rows, columns) = (height / tiles[0].block, width / tiles[0].block);
        if row >= rows || column >= columns {
            return Err(Error::new(format!(
                "row {row}, col {column} is outside mosaic {key}, which has rows 0 to {} and cols 0 to {}",
                rows - 1,
                columns - 1
            ))
            .with_remedy("count blocks, not pixels, from 0 at the top left of the mosaic"));
        }
        if tiles.iter().any(|tile| tile.holds(row, column)) {
            viewing.clicked.insert((row, column));
        } else {
            self.stray_lines.push(line);
        }
        Ok(())
    }

    fn all_viewings(&self) -> impl Iterator<Item = (&str, &Viewing<'m>)> {
        let workers = self.viewings.iter();
        workers.flat_map(|(worker, seen)| seen.values().map(move |one| (worker.as_str(), one)))
    }

    /// A label for every block that each worker saw, whatever the order of the rows.
    pub fn labels(&self) -> impl Iterator<Item = BlockLabel<'_>> {
        self.all_viewings().flat_map(move |(worker, viewing)| {
            viewing.tiles.iter().flat_map(move |tile| {
                let image = self.manifest.images[tile.image].as_str();
                tile.blocks().map(move |[in_mosaic, (row, column)]| {
                    let marked = viewing.clicked.contains(&in_mosaic);
                    BlockLabel { image, row, column, worker, marked }
                })
            })
        })
    }

    pub fn label_count(&self) -> usize {
        self.all_viewings().flat_map(|(_, seen)| seen.tiles).map(Tile::block_count).sum()
    }

    pub fn marked_count(&self) -> usize {
        self.all_viewings().map(|(_, seen)| seen.clicked.len()).sum()
    }

    pub fn worker_count(&self) -> usize {
        self.viewings.len()
    }

    /// How many mosaics somebody saw.
    pub fn seen_mosaics(&self) -> usize {
        self.viewings.values().flat_map(BTreeMap::keys).collect::<BTreeSet<_>>().len()
    }

    /// Each worker who saw two or more clips of one image, with the first such image by name.
    pub fn overexposed(&self) -> Vec<(&str, &str)> {
        let repeated_image = |seen: &BTreeMap<&str, Viewing>| {
            let tiles = seen.values().flat_map(|viewing| viewing.tiles);
            let mut images: Vec<_> = tiles.map(|tile| tile.image).collect();
            images.sort_unstable();
            let repeats = images.windows(2).filter(|pair| pair[0] == pair[1]);
            repeats.map(|pair| self.manifest.images[pair[0]].as_str()).min()
        };
        let workers = self.viewings.iter();
        workers
            .filter_map(|(worker, seen)| Some((worker.as_str(), repeated_image(seen)?)))
            .collect()
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let overexposed = self.overexposed();
        if !overexposed.is_empty() {
            let cases = overexposed.iter().map(|(who, of)| format!("{who} (of {of})"));
            warnings.push(format!(
                "{} saw two clips or more of one image: {}. Give each worker only one batch",
                counted(overexposed.len(), "worker"),
                listed(cases)
            ));
        }
        let (all, seen) = (self.manifest.mosaic_count(), self.seen_mosaics());
        if seen < all {
            warnings.push(format!(
                "nobody is listed for {} of {}. One that was seen and left unmarked needs a row \
                 with an empty row and col",
                thousands(all - seen),
                counted(all, "mosaic")
            ));
        }
        if let Some(line) = self.stray_lines.first() {
            warnings.push(format!(
                "ignored {} on the grey that no tile covers, the first on line {line}",
                counted(self.stray_lines.len(), "click")
            ));
        }
        warnings
    }
}
