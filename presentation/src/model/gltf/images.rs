//! Decodes a file's PNG, JPEG and WebP images, each once.

use std::collections::HashMap;
use std::io::Cursor;
use std::sync::Arc;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, RgbaImage};

use super::budget::Budget;
use super::document::Document;
use super::uri::is_embedded;
use crate::model::error::Fault;
use crate::model::limits;

#[derive(Default)]
pub(super) struct Images {
    by_index: HashMap<usize, Option<Arc<RgbaImage>>>,
    /// Decoded images are also keyed by the address of their encoded bytes, since several may share
    /// a file or a view.
    by_source: HashMap<*const [u8], Arc<RgbaImage>>,
}

impl Images {
    /// Returns a decoded image, or warns and returns `None` if its file is missing.
    pub fn get(
        &mut self,
        document: &Document,
        index: usize,
    ) -> Result<Option<Arc<RgbaImage>>, Fault> {
        if let Some(known) = self.by_index.get(&index) {
            return Ok(known.clone());
        }
        let budget = &document.budget;
        let image =
            document.root.images.read(index, |image| match (image.buffer_view, &image.uri) {
                (Some(view), _) => {
                    self.decode_cached(document.view(view.value())?, budget).map(Some)
                }
                (None, Some(uri)) => match document.files.fetch(uri, budget)? {
                    // A data: URI's bytes are freed here, so their address identifies nothing.
                    Some(bytes) if is_embedded(uri) => decode(&bytes, budget).map(Some),
                    Some(bytes) => self.decode_cached(&bytes, budget).map(Some),
                    None => {
                        let missing = document.files.missing(uri);
                        document.warn(format_args!("images[{index}] is left plain: {missing}"));
                        Ok(None)
                    }
                },
                (None, None) => {
                    document.warn(format_args!("images[{index}] is left plain: it has no data"));
                    Ok(None)
                }
            })?;
        self.by_index.insert(index, image.clone());
        Ok(image)
    }

    /// `bytes` must stay where they are for as long as the document is open.
    fn decode_cached(&mut self, bytes: &[u8], budget: &Budget) -> Result<Arc<RgbaImage>, Fault> {
        let address = std::ptr::from_ref(bytes);
        if let Some(image) = self.by_source.get(&address) {
            return Ok(Arc::clone(image));
        }
        let image = decode(bytes, budget)?;
        self.by_source.insert(address, Arc::clone(&image));
        Ok(image)
    }
}

fn decode(bytes: &[u8], budget: &Budget) -> Result<Arc<RgbaImage>, Fault> {
    let format = match image::guess_format(bytes) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) => format,
        _ => return Err(Fault::invalid("it is not a PNG, JPEG or WebP image; convert it to one")),
    };
    let broken = |error: ImageError| {
        Fault::invalid(format_args!("the image is broken: {}", error.to_string().trim_end()))
    };
    budget.image(bytes.len())?;
    let decoder =
        ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(broken)?;
    let (width, height) = decoder.dimensions();
    limits::IMAGE_SIDE.check(width.max(height) as usize)?;
    if width.min(height) == 0 {
        return Err(Fault::invalid("the image has no pixels"));
    }
    let pixel = usize::from(decoder.color_type().bytes_per_pixel()).max(4);
    budget.image(width as usize * height as usize * pixel)?;
    Ok(Arc::new(DynamicImage::from_decoder(decoder).map_err(broken)?.into_rgba8()))
}
