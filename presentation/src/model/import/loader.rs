//! Defines the rules under which a model's file is read, and hands its bytes to a reader.

use std::path::{Path, PathBuf};

use super::files::Files;
use crate::model::error::{Fault, ModelError};
use crate::model::limits;

/// Turns a file's name, its bytes and the files around it into a model or a level.
pub(crate) type Reader<T> = fn(&str, &[u8], Files) -> Result<T, Fault>;

/// Loads models under rules other than those of [`Model::load`](crate::Model::load).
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
    /// A loader with the rules of [`Model::load`](crate::Model::load).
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

    pub(crate) fn read_path<T>(&self, path: &Path, read: Reader<T>) -> Result<T, ModelError> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Files::around(path, self.allowed_root.as_deref())
            .and_then(|(bytes, files)| read(&name, &bytes, files))
            .map_err(|fault| fault.in_file(&path.to_string_lossy()))
    }

    pub(crate) fn read_bytes<T>(
        &self,
        name: &str,
        bytes: &[u8],
        read: Reader<T>,
    ) -> Result<T, ModelError> {
        limits::FILE_SIZE
            .check(bytes.len())
            .and_then(|()| Files::new(self.folder.as_deref(), self.allowed_root.as_deref()))
            .and_then(|files| read(name, bytes, files))
            .map_err(|fault| fault.in_file(name))
    }
}
