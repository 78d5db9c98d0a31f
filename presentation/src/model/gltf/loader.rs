//! Provides the public ways to load a model from a path or from bytes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::document::Document;
use super::files::Files;
use super::scene::read_model;
use crate::model::Model;
use crate::model::error::{Fault, ModelError};

/// Loads models under rules other than those of [`Model::load`].
///
/// ```no_run
/// # use throng_presentation::ModelLoader;
/// let model = ModelLoader::new().confined_to("mods").load("mods/orc/orc.gltf")?;
/// # Ok::<(), throng_presentation::ModelError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ModelLoader {
    allowed_root: Option<PathBuf>,
    folder: Option<PathBuf>,
}

impl ModelLoader {
    /// A loader with the rules of [`Model::load`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Refuses every file outside this folder, also one reached by a link. For untrusted models.
    #[doc(alias = "sandbox")]
    pub fn confined_to(self, folder: impl Into<PathBuf>) -> Self {
        Self { allowed_root: Some(folder.into()), ..self }
    }

    /// Where a model given as bytes finds the files that it refers to.
    pub fn with_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// Loads a `.glb` or `.gltf` file.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Model, ModelError> {
        self.read_path(path.as_ref(), read_model).map(|data| Model(Arc::new(data)))
    }

    /// Loads the bytes of a `.glb` or `.gltf` file. Errors call it by `name`.
    pub fn load_bytes(&self, name: &str, bytes: &[u8]) -> Result<Model, ModelError> {
        self.read_bytes(name, bytes, read_model).map(|data| Model(Arc::new(data)))
    }

    pub(super) fn read_path<T>(
        &self,
        path: &Path,
        read: fn(&Document) -> Result<T, Fault>,
    ) -> Result<T, ModelError> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Files::around(path, self.allowed_root.as_deref())
            .and_then(|(bytes, files)| read(&Document::open(&name, &bytes, files)?))
            .map_err(|fault| fault.in_file(&path.to_string_lossy()))
    }

    pub(super) fn read_bytes<T>(
        &self,
        name: &str,
        bytes: &[u8],
        read: fn(&Document) -> Result<T, Fault>,
    ) -> Result<T, ModelError> {
        Files::new(self.folder.as_deref(), self.allowed_root.as_deref())
            .and_then(|files| read(&Document::open(name, bytes, files)?))
            .map_err(|fault| fault.in_file(name))
    }
}

impl Model {
    /// Loads a glTF 2.0 file, `.glb` or `.gltf`, on the calling thread and with no GPU.
    ///
    /// The file may refer to anything in its own folder, and by a relative path to images and
    /// `.bin` files outside it. A missing image is a [warning](Self::warnings). To load files that
    /// you do not trust, see [`ModelLoader::confined_to`].
    #[doc(alias("gltf", "glb", "import"))]
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        ModelLoader::new().load(path)
    }

    /// Loads the bytes of a `.glb` or `.gltf` file, and reads no other file. Errors call it by
    /// `name`.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, ModelError> {
        ModelLoader::new().load_bytes(name, bytes)
    }
}
