//! The user's own images in the workbench: the one on screen, its window, and the quote.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use image::RgbImage;

use super::Step;
use crate::clipping::geometry::{Lattice, Region, Sizes};
use crate::error::Result;
use crate::files::clipping::{ImageList, SourceImage, Survey};
use crate::progress::Progress;
use crate::scenario::Settings;
use crate::study::clipping::Quote;
use crate::text::{percent, thousands};
use crate::tui::jobs::{Derived, Jobs, Same};

/// The most images that are decoded to fill the other tiles of a mosaic.
pub(crate) const MOST_TILES_SHOWN: usize = 64;
const THUMBNAIL_SIDE: usize = 320;

/// An image's pixels, which may have been scaled down from its `sides`.
pub(crate) struct Photo {
    pub path: PathBuf,
    /// The height and width of the original.
    pub sides: [usize; 2],
    pub pixels: RgbImage,
}

impl Photo {
    /// Decodes one image at a time, so that a key held down cannot fill the memory.
    pub fn load(path: &Path, longest_side: usize, progress: &Progress) -> Result<Self> {
        static DECODING: Mutex<()> = Mutex::new(());
        let _turn = DECODING.lock().unwrap_or_else(PoisonError::into_inner);
        progress.begin("reading the image", 0)?;
        let source = SourceImage::inspect(path)?;
        let (mut pixels, sides) = (source.decode()?, source.sides);
        let shrink = sides[0].max(sides[1]).div_ceil(longest_side);
        if shrink > 1 {
            let [height, width] = sides.map(|side| side.div_ceil(shrink) as u32);
            pixels = image::imageops::thumbnail(&pixels, width, height);
        }
        Ok(Self { path: path.to_owned(), sides, pixels })
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn lattice(&self, sizes: Sizes) -> Lattice {
        Lattice::new(&self.sides, sizes.block())
    }
}

/// The files that a scenario names, and how often they were read anew.
type Files = (Vec<PathBuf>, usize);

#[derive(Default)]
pub(crate) struct Photos {
    pub paths: Derived<Files, Arc<Vec<PathBuf>>>,
    pub current: Derived<(PathBuf, usize), Photo>,
    pub survey: Derived<Files, Arc<Survey>>,
    pub quote: Derived<(Same<Survey>, Settings), Arc<Quote>>,
    pub ladder: Derived<Same<Quote>, Vec<Quote>>,
    /// The first images, scaled down. Each appears as soon as it is decoded.
    thumbnails: Arc<Vec<OnceLock<Photo>>>,
    filling: Derived<(Same<Vec<PathBuf>>, usize), ()>,
    files: Files,
    /// The number of the image on screen.
    image: usize,
    /// The middle of the window, as shares of the height and the width, so that it stays in place
    /// when its size changes. Without one it is in the middle of the image.
    aim: Option<[f64; 2]>,
}

impl Photos {
    pub fn refresh(&mut self, paths: &[PathBuf], settings: &Settings, reloads: usize, jobs: &Jobs) {
        let files = (paths.to_vec(), reloads);
        if files != self.files {
            *self =
                Self { files: files.clone(), image: self.image, aim: self.aim, ..Self::default() };
        }
        let named = files.0.clone();
        self.paths.update(jobs, files.clone(), move |_| Ok(Arc::new(ImageList::of(&named)?.paths)));
        let Some(paths) = self.paths.value().cloned() else { return };
        self.image = self.image.min(paths.len() - 1);
        let path = paths[self.image].clone();
        self.current.update(jobs, (path.clone(), reloads), move |progress| {
            Photo::load(&path, usize::MAX, progress)
        });
        // Nothing competes with the first image.
        if self.current.outcome().is_none() {
            return;
        }
        let named = files.0.clone();
        self.survey.update(jobs, files, move |progress| Survey::of(&named, progress).map(Arc::new));
        let Some(survey) = self.survey.value().cloned() else { return };
        let settings = settings.clone();
        self.quote.update(jobs, (Same(survey.clone()), settings.clone()), move |progress| {
            Quote::new(survey, settings, progress).map(Arc::new)
        });
        let Some(quote) = self.quote.value().cloned() else { return };
        // The other tiles wait while the image on screen is being read.
        let tiles = if self.current.status().is_some() { 0 } else { quote.plan.across.pow(2) };
        self.ladder.update(jobs, Same(quote.clone()), move |progress| quote.ladder(progress));
        if self.thumbnails.is_empty() {
            self.thumbnails = Arc::new((0..MOST_TILES_SHOWN).map(|_| OnceLock::new()).collect());
        }
        let thumbnails = self.thumbnails.clone();
        self.filling.update(jobs, (Same(paths.clone()), tiles), move |progress| {
            for (path, slot) in paths.iter().zip(thumbnails.iter()).take(tiles) {
                if slot.get().is_none()
                    && let Ok(photo) = Photo::load(path, THUMBNAIL_SIDE, progress)
                {
                    let _ = slot.set(photo);
                }
            }
            Ok(())
        });
    }

    pub fn count(&self) -> usize {
        self.paths.value().map_or(0, |paths| paths.len())
    }

    /// The number of the window on screen, among those of its image.
    fn window_number(&self, photo: &Photo, sizes: Sizes) -> usize {
        photo.lattice(sizes).nearest_window(sizes.span(), &self.aim.unwrap_or([0.5; 2]))
    }

    pub fn window(&self, photo: &Photo, sizes: Sizes) -> Region {
        photo.lattice(sizes).window(sizes.span(), self.window_number(photo, sizes))
    }

    /// Clips of other images that could share a mosaic with the one on screen.
    pub fn neighbours(&self, sizes: Sizes) -> Vec<(&Photo, Region)> {
        let Some(own) = self.current.value() else { return Vec::new() };
        let others = self.thumbnails.iter().filter_map(OnceLock::get);
        let number = self.window_number(own, sizes);
        let clip = |(place, photo): (usize, _)| {
            let lattice = Photo::lattice(photo, sizes);
            let scattered = crate::random::derive_seed(number as u64, "tile", place as u64);
            let window = scattered as usize % lattice.window_count(sizes.span());
            (photo, lattice.window(sizes.span(), window))
        };
        others.filter(|other| other.path != own.path).enumerate().map(clip).collect()
    }

    /// Goes to another image. False at either end.
    pub fn turn(&mut self, forward: bool) -> bool {
        let next = self.image.checked_add_signed(if forward { 1 } else { -1 });
        next.filter(|&next| next < self.count()).map(|next| self.image = next).is_some()
    }

    /// Moves the window by whole steps, as far as the image goes.
    pub fn move_window(&mut self, sizes: Sizes, offset: [isize; 2]) {
        let Some(photo) = self.current.value() else { return };
        let (lattice, span) = (photo.lattice(sizes), sizes.span());
        let (number, stops) = (self.window_number(photo, sizes), lattice.stops(span));
        let moved =
            |axis: usize, at: usize| at.saturating_add_signed(offset[axis]).min(stops[axis] - 1);
        let number = moved(0, number / stops[1]) * stops[1] + moved(1, number % stops[1]);
        self.aim = Some(middle(&lattice, span, number));
    }

    /// Goes to the neighbouring window, and past the last to another image. False at either end.
    pub fn step(&mut self, step: Step, sizes: Sizes) -> bool {
        // Play waits for an image instead of stopping.
        if self.current.status().is_some() || self.paths.status().is_some() {
            return true;
        }
        let within = self.current.value().and_then(|photo| {
            let (lattice, span) = (photo.lattice(sizes), sizes.span());
            let offset = if step == Step::Next { 1 } else { -1 };
            let next = self.window_number(photo, sizes).checked_add_signed(offset)?;
            (next < lattice.window_count(span)).then(|| middle(&lattice, span, next))
        });
        self.aim = Some(match (step, within) {
            (Step::Next | Step::Back, Some(aim)) => aim,
            (Step::Next, None) if self.turn(true) => [0.0; 2],
            (Step::Back, None) if self.turn(false) => [1.0; 2],
            (Step::Next | Step::Back, None) => return false,
            (Step::Start | Step::End, _) => {
                let is_end = step == Step::End;
                self.image = if is_end { self.count().saturating_sub(1) } else { 0 };
                [f64::from(is_end); 2]
            }
        });
        true
    }

    pub fn status(&self, sizes: Sizes) -> (String, String) {
        let place = format!("image {} of {}", thousands(self.image + 1), thousands(self.count()));
        let Some(photo) = self.current.value() else { return (place, String::new()) };
        let windows = thousands(photo.lattice(sizes).window_count(sizes.span()));
        let number = thousands(self.window_number(photo, sizes) + 1);
        let share = percent(sizes.share_shown(&photo.sides));
        (format!("{place}, window {number} of {windows}"), format!("a worker sees {share} of it"))
    }
}

fn middle(lattice: &Lattice, span: usize, window: usize) -> [f64; 2] {
    let window = lattice.window(span, window).0;
    [0, 1].map(|axis| {
        (window[axis].start + window[axis].end) as f64 / (2 * lattice.shape()[axis]) as f64
    })
}
