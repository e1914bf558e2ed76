//! Workers' clicks on mosaics, turned back into labels on the blocks of images.

use std::collections::{BTreeMap, BTreeSet};

use super::manifest::{Manifest, Tile, extent, mosaic_key};
use super::returned::{ReturnedTable, Revisions};
use super::whole_number;
use crate::error::{Error, Result};
use crate::files::table::{Column, is_missing_value};
use crate::limits::Limit;
use crate::text::{counted, listed, shortened, thousands};

pub(crate) const BLOCK_LABELS: Limit = Limit { things: "block labels", most: 1_000_000_000 };

const COLUMNS: [Column; 4] = [
    Column {
        role: "mosaic",
        key: "clicks.mosaic_column",
        aliases: &["mosaic", "image", "imageurl", "file", "filename"],
    },
    Column::WORKER,
    Column { role: "row", key: "clicks.row_column", aliases: &["row", "blockrow"] },
    Column {
        role: "col",
        key: "clicks.col_column",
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
    /// When a page saved it, if one did.
    saved: Option<String>,
}

impl Viewing<'_> {
    /// Takes the row and col of one line. False if they lie on the grey that no tile covers.
    fn click(&mut self, mosaic: &str, row: &str, column: &str) -> Result<bool> {
        if is_missing_value(row) && is_missing_value(column) {
            return Ok(true);
        }
        let row = whole_number(row, "row", HOW_TO_CLICK)?;
        let column = whole_number(column, "col", HOW_TO_CLICK)?;
        let (width, height) = extent(self.tiles.iter());
        let (rows, columns) = (height / self.tiles[0].block, width / self.tiles[0].block);
        if row >= rows || column >= columns {
            return Err(Error::new(format!(
                "row {row}, col {column} is outside mosaic {mosaic}, which has rows 0 to {} and cols 0 to {}",
                rows - 1,
                columns - 1
            ))
            .with_remedy("count blocks, not pixels, from 0 at the top left of the mosaic"));
        }
        let is_on_a_tile = self.tiles.iter().any(|tile| tile.holds(row, column));
        self.clicked.extend(is_on_a_tile.then_some((row, column)));
        Ok(is_on_a_tile)
    }

    fn block_count(&self) -> usize {
        self.tiles.iter().map(Tile::block_count).sum()
    }
}

/// What one worker said of one block of one image.
#[derive(Debug, Clone, Copy)]
pub(crate) struct BlockLabel<'a> {
    /// Its place among the manifest's images.
    pub image: usize,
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
    label_count: usize,
    /// The clicks on the grey between or after the tiles, and where the first is.
    strays: Option<(usize, String)>,
    revisions: Revisions,
}

impl<'m> Clicks<'m> {
    pub fn new(manifest: &'m Manifest) -> Self {
        let (viewings, revisions) = Default::default();
        Self { manifest, viewings, label_count: 0, strays: None, revisions }
    }

    /// Adds all of a sheet or, if it has a fault, none of it. `named` holds the user's names for
    /// the mosaic, worker, row and col columns.
    pub fn take(&mut self, sheet: &ReturnedTable, named: [Option<&str>; 4]) -> Result<()> {
        let (table, mut columns) = (&sheet.table, [0; 4]);
        for (index, column) in columns.iter_mut().enumerate() {
            *column = table.column(&COLUMNS[index], named[index])?;
        }
        let (mut found, mut stray_lines) = (BTreeMap::new(), Vec::new());
        table.for_each_row(|row| {
            let [mosaic, _, block_row, block_column] = columns.map(|column| row.get(column));
            let Some((key, tiles)) = self.manifest.mosaics.get_key_value(mosaic_key(mosaic)) else {
                return Err(Error::new(format!(
                    "the manifest has no mosaic `{}`",
                    shortened(mosaic, 80)
                ))
                .with_remedy(
                    "use the manifest of the same run of `crowdveil clip` as the mosaics",
                ));
            };
            let (worker, saved) =
                (sheet.worker(row, columns[1]), sheet.saved(row).map(str::to_owned));
            if worker.is_empty() {
                return Err(Error::new("the row names no worker").with_remedy("fill the worker in"));
            }
            let unmarked = Viewing { tiles, clicked: BTreeSet::new(), saved: saved.clone() };
            let viewing = found.entry((worker.to_owned(), key.as_str(), saved)).or_insert(unmarked);
            if !viewing.click(key, block_row, block_column)? {
                stray_lines.push(row.line());
            }
            Ok(())
        })?;
        if found.is_empty() {
            let remedy = "give one row for each click, and one for each mosaic left unmarked";
            return Err(Error::new("there are no clicks")
                .with_remedy(remedy)
                .in_file(table.name()));
        }
        let added: usize = found.values().map(Viewing::block_count).sum();
        BLOCK_LABELS
            .check(self.label_count + added, "unclip the clicks in several parts")
            .map_err(|error| error.in_file(table.name()))?;
        if let Some(line) = stray_lines.first() {
            let first = format!("on line {line} of {}", table.name().display());
            self.strays.get_or_insert((0, first)).0 += stray_lines.len();
        }
        found
            .into_iter()
            .for_each(|((worker, mosaic, _), viewing)| self.add(worker, mosaic, viewing));
        Ok(())
    }

    fn add(&mut self, worker: String, mosaic: &'m str, viewing: Viewing<'m>) {
        match self.viewings.get_mut(&worker).and_then(|seen| seen.get_mut(mosaic)) {
            Some(known) if known.saved.is_some() && viewing.saved.is_some() => {
                self.revisions.saved_twice.insert(worker);
                if viewing.saved > known.saved {
                    *known = viewing;
                }
            }
            Some(known) => {
                self.revisions.joined.insert(worker);
                known.clicked.extend(viewing.clicked);
            }
            None => {
                self.label_count += viewing.block_count();
                self.viewings.entry(worker).or_default().insert(mosaic, viewing);
            }
        }
    }

    fn all_viewings(&self) -> impl Iterator<Item = (&str, &Viewing<'m>)> {
        let workers = self.viewings.iter();
        workers.flat_map(|(worker, seen)| seen.values().map(move |one| (worker.as_str(), one)))
    }

    /// A label for every block that each worker saw, whatever the order of the rows.
    pub fn labels(&self) -> impl Iterator<Item = BlockLabel<'_>> {
        self.all_viewings().flat_map(move |(worker, viewing)| {
            viewing.tiles.iter().flat_map(move |tile| {
                tile.blocks().map(move |[in_mosaic, (row, column)]| {
                    let marked = viewing.clicked.contains(&in_mosaic);
                    BlockLabel { image: tile.image, row, column, worker, marked }
                })
            })
        })
    }

    pub fn label_count(&self) -> usize {
        self.label_count
    }

    pub fn marked_count(&self) -> usize {
        self.all_viewings().map(|(_, seen)| seen.clicked.len()).sum()
    }

    pub fn workers(&self) -> impl Iterator<Item = &str> {
        self.viewings.keys().map(String::as_str)
    }

    /// A worker and an image for each clip that was seen.
    pub fn sightings(&self) -> impl Iterator<Item = (&str, &str)> {
        self.all_viewings().flat_map(move |(worker, viewing)| {
            viewing
                .tiles
                .iter()
                .map(move |tile| (worker, self.manifest.images[tile.image].as_str()))
        })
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
        let mut warnings = self.revisions.warnings();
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
        if let Some((count, first)) = &self.strays {
            warnings.push(format!(
                "ignored {} on the grey that no tile covers, the first {first}",
                counted(*count, "click")
            ));
        }
        warnings
    }
}
