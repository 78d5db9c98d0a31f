//! Reads a texture from an image file, within the limits that a model's images have.

use std::path::Path;

use super::error::ModelError;
use super::import::budget::Budget;
use super::import::files::read_file;
use super::import::images;
use super::material::Texture;

impl Texture {
    /// Reads a PNG, JPEG, WebP, TGA or BMP file, or with the `ktx2` feature a KTX2 one. The texture
    /// repeats, and is filtered with mipmaps.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        let name = path.as_ref().display().to_string();
        let bytes = read_file(path.as_ref()).map_err(|fault| fault.in_file(&name))?;
        Self::from_bytes(&name, &bytes)
    }

    /// Reads the bytes of a file that [`load`](Self::load) takes. Errors call it by `name`.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, ModelError> {
        let budget = Budget::default();
        budget.count_input(bytes.len());
        images::decode(bytes, &budget).map(Self::of_image).map_err(|fault| fault.in_file(name))
    }
}
