//! Decoded images, parked on disk so that a mosaic can draw on more of them than memory holds.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use image::RgbImage;

use super::images::BACKDROP;
use crate::clipping::geometry::Region;

const CHANNELS: usize = 3;

/// Holds each image as upright strips one block wide, so that a window is a few long reads.
///
/// The file has no name, so not even a killed process leaves the private pixels behind.
pub(super) struct Spool {
    file: Mutex<File>,
    block: usize,
}

/// Where one image lies in the spool.
#[derive(Debug, Clone, Copy)]
pub(super) struct Parked {
    start: u64,
    height: usize,
}

impl Spool {
    pub fn new(folder: &Path, block: usize) -> io::Result<Self> {
        Ok(Self { file: Mutex::new(tempfile::tempfile_in(folder)?), block })
    }

    pub fn park(&self, image: &RgbImage) -> io::Result<Parked> {
        let (row_bytes, strip_bytes) = (image.width() as usize * CHANNELS, self.block * CHANNELS);
        let mut file = self.file();
        let start = file.seek(SeekFrom::End(0))?;
        let mut out = io::BufWriter::with_capacity(1 << 18, &mut *file);
        let padding = vec![BACKDROP; strip_bytes];
        for left in (0..row_bytes).step_by(strip_bytes) {
            let right = row_bytes.min(left + strip_bytes);
            for row in image.as_raw().chunks(row_bytes) {
                out.write_all(&row[left..right])?;
                out.write_all(&padding[right - left..])?;
            }
        }
        out.flush()?;
        Ok(Parked { start, height: image.height() as usize })
    }

    /// Copies `window` of an image to `(x, y)` of `canvas`. Rows of padding are left as they are.
    pub fn paste(
        &self,
        image: Parked,
        window: &Region,
        canvas: &mut RgbImage,
        (x, y): (usize, usize),
    ) -> io::Result<()> {
        let (row_bytes, strip_bytes) = (canvas.width() as usize * CHANNELS, self.block * CHANNELS);
        let (rows, columns) = (&window.0[0], &window.0[1]);
        let (top, bottom) = (rows.start * self.block, image.height.min(rows.end * self.block));
        let mut strip = vec![0; (bottom - top) * strip_bytes];
        for (place, column) in columns.clone().enumerate() {
            let offset = (column * image.height + top) * strip_bytes;
            let mut file = self.file();
            file.seek(SeekFrom::Start(image.start + offset as u64))?;
            file.read_exact(&mut strip)?;
            drop(file);
            let left = x * CHANNELS + place * strip_bytes;
            for (to, from) in canvas.chunks_mut(row_bytes).skip(y).zip(strip.chunks(strip_bytes)) {
                to[left..left + strip_bytes].copy_from_slice(from);
            }
        }
        Ok(())
    }

    fn file(&self) -> MutexGuard<'_, File> {
        self.file.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
