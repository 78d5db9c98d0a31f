//! Decodes an image file to RGBA pixels. Its format is told from its bytes, never from its name.

use std::io::Cursor;
use std::sync::Arc;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use super::budget::Budget;
use super::image_checks::{broken, charge, unsupported};
use crate::model::error::Fault;

/// A fault of the kind `Unsupported` means that the bytes are in no format that
/// is read, which costs a model only that texture.
pub(crate) fn decode(bytes: &[u8], budget: &Budget) -> Result<Arc<RgbaImage>, Fault> {
    use ImageFormat::{Bmp, Jpeg, Png, Tga, WebP};
    budget.image(bytes.len())?;
    let image = match image::guess_format(bytes) {
        Ok(format @ (Png | Jpeg | WebP)) => decode_as(format, bytes, budget),
        _ if is_ktx2_or_basis(bytes) => decode_ktx2_or_basis(bytes, budget),
        // These two have too short a signature, or none, to be sure that a failure means damage.
        Ok(Bmp) => decode_as(Bmp, bytes, budget).map_err(|fault| unsupported(&fault)),
        _ if has_tga_header(bytes) => {
            decode_as(Tga, bytes, budget).map_err(|fault| unsupported(&fault))
        }
        Ok(other) => {
            let name = format!("{other:?}").to_uppercase();
            Err(unsupported(&format_args!("its format, {name}, is not read")))
        }
        Err(_) => Err(unsupported(&"it is not a PNG, JPEG, WebP, KTX2, TGA or BMP image")),
    };
    image.map(Arc::new)
}

/// Returns whether glTF or one of its extensions allows an image in this format.
pub(crate) fn is_allowed_in_gltf(bytes: &[u8]) -> bool {
    use ImageFormat::{Jpeg, Png, WebP};
    matches!(image::guess_format(bytes), Ok(Png | Jpeg | WebP)) || is_ktx2_or_basis(bytes)
}

fn decode_as(format: ImageFormat, bytes: &[u8], budget: &Budget) -> Result<RgbaImage, Fault> {
    let reader = ImageReader::with_format(Cursor::new(bytes), format);
    let decoder = reader.into_decoder().map_err(broken)?;
    let pixel_bytes = usize::from(decoder.color_type().bytes_per_pixel()).max(4);
    charge(budget, decoder.dimensions(), pixel_bytes)?;
    Ok(DynamicImage::from_decoder(decoder).map_err(broken)?.into_rgba8())
}

/// Looks for a valid colour map flag, image type and pixel depth.
fn has_tga_header(bytes: &[u8]) -> bool {
    matches!(bytes, [_, 0 | 1, 1..=3 | 9..=11, ..])
        && matches!(bytes.get(16), Some(8 | 15 | 16 | 24 | 32))
}

fn is_ktx2_or_basis(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xabKTX 20\xbb") || bytes.starts_with(b"sB\x13\0")
}

#[cfg(feature = "ktx2")]
fn decode_ktx2_or_basis(bytes: &[u8], budget: &Budget) -> Result<RgbaImage, Fault> {
    super::ktx2::decode(bytes, budget)
}

#[cfg(not(feature = "ktx2"))]
fn decode_ktx2_or_basis(_: &[u8], _: &Budget) -> Result<RgbaImage, Fault> {
    let cause = "it is a KTX2 or Basis image; turn on Throng's `ktx2` feature to read it";
    Err(Fault::new(crate::model::error::ModelErrorKind::Unsupported, cause))
}
