//! `[photos]` and `[studies]`: the user's own images, before they are clipped and after.

use crate::files::clipping::{BATCH_MOSAICS, MOSAIC_SIDE};
use crate::scenario::field::{integer, number, section};
use crate::scenario::kind::Kind;

section! {
    /// Your own images, to be cut at the window and block of `[clipping]`.
    PhotosSection in "photos" {
        /// PNG or JPEG files, or folders of them.
        files: Vec<String> = Kind::Paths.optional("none", "photos");
        /// Show each image whole, to measure the windows against. This protects nothing.
        baseline: bool = Kind::Flag.or("false");
        /// About how many pixels a mosaic has along each side. Unset, as the images have, up to 2,000.
        mosaic_size: Option<usize> = integer(1, MOSAIC_SIDE.most, 100).optional("auto", "500");
        /// The most mosaics in one worker's batch.
        batch_size: usize = integer(1, BATCH_MOSAICS, 5).or("20");
        /// What workers are to mark. With it, each batch gets a page.
        instruction: Option<String> = Kind::Text.optional("no pages", "Mark every block that shows part of a head");
        /// What a worker is paid for one mosaic, in any currency.
        price: f64 = number(0.0, 1e6, 0.01).or("0.05");
    }
}

section! {
    /// Workers' results on your own images, to be measured at the tolerance and smoothing of `[clipping]`.
    StudiesSection in "studies" {
        /// Folders that `clip` wrote, a folder of those, and any further results.
        files: Vec<String> = Kind::Paths.optional("none", "study");
    }
}
