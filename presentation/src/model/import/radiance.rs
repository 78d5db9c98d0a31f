//! Decodes a Radiance HDR image to linear RGB, within the limits of every other image.

use std::io::Cursor;

use image::codecs::hdr::HdrDecoder;
use image::{DynamicImage, ImageDecoder, ImageError, Rgb32FImage};

use super::budget::Budget;
use super::file_kind;
use super::image_checks::{broken, charge};
use crate::model::error::{Fault, ModelErrorKind};
use crate::model::limits;

pub(crate) fn decode(bytes: &[u8]) -> Result<Rgb32FImage, Fault> {
    limits::FILE_SIZE.check(bytes.len())?;
    // Programs sign the format as `#?RADIANCE` or as `#?RGBE`.
    if !bytes.starts_with(b"#?") {
        let cause = "it is not a Radiance HDR image; convert it to .hdr";
        let unknown = || Fault::new(ModelErrorKind::Unsupported, cause);
        return Err(file_kind::placeholder(bytes).unwrap_or_else(unknown));
    }
    let budget = Budget::default();
    budget.count_input(bytes.len());
    let decoder = HdrDecoder::new_nonstrict(Cursor::new(bytes)).map_err(|error| match error {
        ImageError::Unsupported(_) => Fault::new(
            ModelErrorKind::Unsupported,
            format_args!("{error}; save it as RGBE, with its top row first"),
        ),
        _ => broken(error),
    })?;
    charge(&budget, decoder.dimensions(), size_of::<[f32; 3]>())?;
    Ok(DynamicImage::from_decoder(decoder).map_err(broken)?.into_rgb32f())
}
