//! Finding and decoding the images to clip.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufReader, Cursor, Read, Seek};
use std::path::{Component, Path, PathBuf};

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Rgb, RgbImage};

use crate::error::{Error, Result};
use crate::limits::Limit;

pub(crate) const IMAGE_PIXELS: Limit = Limit { things: "pixels in an image", most: 70_000_000 };
pub(crate) const JPEG_BYTES: Limit = Limit { things: "bytes in a JPEG file", most: 150_000_000 };

/// The grey of padding, of empty tiles, and behind transparent pixels.
pub(super) const BACKDROP: u8 = 128;

/// An image whose header has been read.
#[derive(Debug, Clone)]
pub(crate) struct SourceImage {
    pub path: PathBuf,
    /// The height and width as displayed, which is after the EXIF orientation.
    pub sides: [usize; 2],
    /// About the most memory that decoding it takes.
    pub decoding_bytes: usize,
    format: ImageFormat,
}

/// What was named, once folders are opened.
#[derive(Default)]
pub(crate) struct ImageList {
    /// Each image once.
    pub paths: Vec<PathBuf>,
    pub repeats: usize,
    /// Whatever else the folders hold, but for hidden files.
    pub passed_over: Vec<String>,
}

impl ImageList {
    pub fn of(named: &[PathBuf]) -> Result<Self> {
        let mut listing = Self::default();
        for path in named {
            if path.is_dir() { listing.add_folder(path)? } else { listing.paths.push(path.clone()) }
        }
        // A path names its image's tasks, which `./` must not change.
        for path in &mut listing.paths {
            *path = path.components().filter(|part| *part != Component::CurDir).collect();
        }
        let (listed, mut seen) = (listing.paths.len(), HashSet::new());
        listing
            .paths
            .retain(|path| seen.insert(fs::canonicalize(path).unwrap_or_else(|_| path.clone())));
        listing.repeats = listed - listing.paths.len();
        Ok(listing)
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        let entries =
            fs::read_dir(folder).and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = entries.map_err(|error| Error::io("read", folder, &error))?;
        paths
            .retain(|path| path.file_name().is_some_and(|name| name.as_encoded_bytes()[0] != b'.'));
        paths.sort();
        let (images, others): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| is_png_or_jpeg(path));
        if images.is_empty() {
            let remedy = "name PNG or JPEG files, or the folder that holds them directly";
            return Err(Error::new("the folder holds no images")
                .with_remedy(remedy)
                .in_file(folder));
        }
        self.paths.extend(images);
        self.passed_over.extend(others.iter().map(|path| path.display().to_string()));
        Ok(())
    }
}

/// Whether the ending is that of an image in any format, which may not be one that is read.
pub(crate) fn is_named_as_image(path: &Path) -> bool {
    ImageFormat::from_path(path).is_ok()
}

/// Whether a file in a folder says so by its ending, or is one under another image's ending.
fn is_png_or_jpeg(path: &Path) -> bool {
    let is_read = |format| matches!(format, ImageFormat::Png | ImageFormat::Jpeg);
    let content = || ImageReader::open(path).ok()?.with_guessed_format().ok()?.format();
    let named = ImageFormat::from_path(path).ok().filter(|_| path.is_file());
    named.is_some_and(|named| is_read(named) || content().is_some_and(is_read))
}

impl SourceImage {
    /// Reads only the header, so that an enormous image is refused before memory is taken for it.
    pub fn inspect(path: &Path) -> Result<Self> {
        // The JPEG decoder takes in all that it is given, and a header is seldom longer than this.
        let header =
            Self::read_header(path, 1 << 17).or_else(|_| Self::read_header(path, u64::MAX));
        header.map_err(|error| error.in_file(path))
    }

    fn read_header(path: &Path, most_bytes: u64) -> Result<Self> {
        let failed = |error| Error::io("read", path, &error);
        let file = File::open(path).map_err(failed)?;
        let length = file.metadata().map_err(failed)?.len() as usize;
        if length == 0 {
            return Err(damaged("the file is empty"));
        }
        // The content decides, because cameras and downloads often give the wrong extension.
        let reader = ImageReader::new(BufReader::new(file.take(most_bytes)))
            .with_guessed_format()
            .map_err(failed)?;
        let (format, held_whole) = match reader.format() {
            Some(ImageFormat::Png) => (ImageFormat::Png, 0),
            Some(ImageFormat::Jpeg) => (ImageFormat::Jpeg, length),
            _ => {
                return Err(Error::new("it is neither a PNG nor a JPEG image")
                    .with_remedy("convert it to one of those, or leave it out"));
            }
        };
        JPEG_BYTES.check(held_whole, "scale the image down")?;
        let mut decoder = reader.into_decoder().map_err(undecodable)?;
        let (width, height) = decoder.dimensions();
        let (width, height) = (width as usize, height as usize);
        IMAGE_PIXELS.check(width.saturating_mul(height), "scale the image down, or split it")?;
        let sides = match decoder.orientation().map_err(undecodable)? {
            Orientation::Rotate90
            | Orientation::Rotate270
            | Orientation::Rotate90FlipH
            | Orientation::Rotate270FlipH => [width, height],
            _ => [height, width],
        };
        let decoding_bytes = 2 * held_whole + decoder.total_bytes() as usize + 6 * width * height;
        Ok(Self { path: path.to_owned(), sides, decoding_bytes, format })
    }

    /// The pixels as a viewer shows them, with eight bits to a channel.
    pub fn decode(&self) -> Result<RgbImage> {
        let failed = |error| Error::io("read", &self.path, &error);
        let decoded = if self.format == ImageFormat::Jpeg {
            let bytes = fs::read(&self.path).map_err(failed)?;
            if !jpeg_is_complete(&bytes) {
                return Err(damaged("the file ends before the image does").in_file(&self.path));
            }
            upright(ImageReader::with_format(Cursor::new(bytes), self.format))
        } else {
            let file = BufReader::new(File::open(&self.path).map_err(failed)?);
            upright(ImageReader::with_format(file, self.format))
        };
        match decoded {
            Ok(image) if [image.height() as usize, image.width() as usize] == self.sides => {
                Ok(image)
            }
            Ok(_) => Err(damaged("its size changed while it was read").in_file(&self.path)),
            Err(error) => Err(undecodable(error).in_file(&self.path)),
        }
    }
}

fn upright(reader: ImageReader<impl std::io::BufRead + Seek>) -> image::ImageResult<RgbImage> {
    let mut decoder = reader.into_decoder()?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from(flatten(DynamicImage::from_decoder(decoder)?));
    image.apply_orientation(orientation);
    Ok(image.into_rgb8())
}

/// Merely dropping the alpha channel would show what its author had erased.
fn flatten(image: DynamicImage) -> RgbImage {
    if !image.color().has_alpha() {
        return image.into_rgb8();
    }
    RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image::GenericImageView::get_pixel(&image, x, y).0;
        let (alpha, behind) = (u32::from(alpha), u32::from(BACKDROP));
        Rgb([red, green, blue]
            .map(|c| ((u32::from(c) * alpha + behind * (255 - alpha)) / 255) as u8))
    })
}

/// Whether the end-of-image marker is there. The decoder would silently fill the rest with grey.
fn jpeg_is_complete(mut bytes: &[u8]) -> bool {
    while let Some(at) = memchr::memchr(0xff, bytes) {
        let skipped = match bytes[at + 1..] {
            [0xd9, ..] => return true,
            // A segment is skipped whole, since it may hold a thumbnail with its own end marker.
            [0xc0..=0xcf | 0xda..=0xfe, high, low, ..] => {
                2 + u16::from_be_bytes([high, low]) as usize
            }
            _ => 1,
        };
        bytes = bytes.get(at + skipped..).unwrap_or_default();
    }
    false
}

fn undecodable(error: ImageError) -> Error {
    match error {
        ImageError::Limits(_) => {
            Error::new("the image is too large to decode").with_remedy("scale it down, or split it")
        }
        error => damaged(error.to_string().trim()),
    }
}

fn damaged(how: &str) -> Error {
    Error::new(format!("the image is damaged: {how}"))
        .with_remedy("copy or export it again, or leave it out")
}

#[cfg(test)]
mod tests {
    use image::codecs::jpeg::JpegEncoder;
    use image::{ImageEncoder, Rgba, RgbaImage};
    use proptest::prelude::*;

    use super::*;

    fn read(bytes: &[u8]) -> Result<RgbImage> {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, bytes).unwrap();
        SourceImage::inspect(file.path())?.decode()
    }

    /// 32 by 16 pixels with a white left half.
    fn halves() -> RgbImage {
        RgbImage::from_fn(32, 16, |x, _| Rgb([if x < 16 { 255 } else { 0 }; 3]))
    }

    fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        image.into().write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    }

    #[test]
    fn exif_orientation_is_applied() {
        let turn_clockwise = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
        let mut bytes = Vec::new();
        let mut encoder = JpegEncoder::new(&mut bytes);
        encoder.set_exif_metadata(turn_clockwise.to_vec()).unwrap();
        halves().write_with_encoder(encoder).unwrap();
        let image = read(&bytes).unwrap();
        assert_eq!(image.dimensions(), (16, 32));
        assert!(image.get_pixel(12, 4)[0] > 240 && image.get_pixel(4, 28)[0] < 15);
    }

    #[test]
    fn what_was_erased_stays_hidden() {
        let erased = RgbaImage::from_fn(2, 1, |x, _| Rgba([9, 200, 30, 255 * x as u8]));
        let image = read(&encoded(erased, ImageFormat::Png)).unwrap();
        assert_eq!(image.into_raw(), [BACKDROP, BACKDROP, BACKDROP, 9, 200, 30]);
    }

    #[test]
    fn a_jpeg_cut_short_is_refused_but_one_with_a_trailer_is_not() {
        let bytes = encoded(halves(), ImageFormat::Jpeg);
        assert!(read(&bytes[..bytes.len() - 6]).unwrap_err().cause().contains("damaged"));
        assert!(read(&[&bytes[..], b"a phone's video clip"].concat()).is_ok());
    }

    proptest! {
        #[test]
        fn a_mutated_image_is_read_or_refused_by_name(
            is_png: bool, changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
        ) {
            let mut bytes = encoded(halves(), if is_png { ImageFormat::Png } else { ImageFormat::Jpeg });
            for (place, byte) in changes {
                *place.get_mut(&mut bytes) = byte;
            }
            if let Err(error) = read(&bytes) {
                prop_assert!(error.file().is_some() && error.remedy().is_some());
            }
        }
    }
}
