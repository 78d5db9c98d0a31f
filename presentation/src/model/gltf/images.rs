//! Finds a glTF file's images, and decodes each once.

use std::collections::HashMap;
use std::sync::Arc;

use image::RgbaImage;

use super::document::Document;
use crate::model::error::{Fault, ModelErrorKind, sanitize_name};
use crate::model::import::{images, uri};

#[derive(Default)]
pub(super) struct Images {
    by_index: HashMap<usize, Option<Arc<RgbaImage>>>,
    /// Decoded images are also keyed by the address of their encoded bytes, since several may share
    /// a file or a view.
    by_source: HashMap<*const [u8], Arc<RgbaImage>>,
}

impl Images {
    /// Returns a decoded image. If it is missing, at an address that is not followed, or in a
    /// format that is not read, this warns and returns `None`.
    pub fn get(
        &mut self,
        document: &Document,
        index: usize,
    ) -> Result<Option<Arc<RgbaImage>>, Fault> {
        if let Some(known) = self.by_index.get(&index) {
            return Ok(known.clone());
        }
        let image = document.root.images.read(index, |image| {
            let uri = image.uri.as_deref().filter(|uri| !uri.trim().is_empty());
            let found = match (image.buffer_view, uri) {
                (Some(view), _) => self.decode(document, index, document.view(view.value())?),
                (None, Some(uri)) => self.fetch(document, index, uri),
                (None, None) => Err(absent("it has no data")),
            };
            match found {
                Err(fault) if fault.costs_only_a_texture() => {
                    document.warn(format_args!("images[{index}] is left plain: {fault}"));
                    Ok(None)
                }
                other => other.map(Some),
            }
        })?;
        self.by_index.insert(index, image.clone());
        Ok(image)
    }

    fn fetch(
        &mut self,
        document: &Document,
        index: usize,
        uri: &str,
    ) -> Result<Arc<RgbaImage>, Fault> {
        // A data: URI's bytes are freed here, so their address identifies nothing.
        if let Some(bytes) = uri::embedded(uri)? {
            return images::decode(&bytes, &document.budget);
        }
        uri::relative_path(uri, true).map_err(absent)?;
        let bytes = document.files.fetch(uri, &document.budget)?;
        let bytes = bytes.ok_or_else(|| absent(document.files.missing(uri)))?;
        self.decode(document, index, &bytes)
            .map_err(|fault| fault.at(format_args!("\"{}\"", sanitize_name(uri))))
    }

    /// `bytes` must stay where they are for as long as the document is open.
    fn decode(
        &mut self,
        document: &Document,
        index: usize,
        bytes: &[u8],
    ) -> Result<Arc<RgbaImage>, Fault> {
        let address = std::ptr::from_ref(bytes);
        if let Some(image) = self.by_source.get(&address) {
            return Ok(Arc::clone(image));
        }
        let image = images::decode(bytes, &document.budget)?;
        if !images::is_allowed_in_gltf(bytes) {
            let uri = document.root.images.all[index].uri.as_deref();
            let name = uri.map_or_else(String::new, |uri| format!(" \"{}\"", sanitize_name(uri)));
            document.warn(format_args!(
                "images[{index}]{name} is TGA or BMP, which glTF does not allow; Throng shows it, \
                 but other programs need it as PNG"
            ));
        }
        self.by_source.insert(address, Arc::clone(&image));
        Ok(image)
    }
}

fn absent(cause: impl std::fmt::Display) -> Fault {
    Fault::new(ModelErrorKind::Unreadable, cause)
}
