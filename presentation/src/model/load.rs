//! Loads a model from a path or from bytes, with the reader that the file's contents call for.

use std::path::Path;
use std::sync::Arc;

use super::data::ModelData;
use super::error::{Fault, ModelError};
use super::import::file_kind;
use super::import::files::Files;
use super::import::loader::ModelLoader;
use super::{Model, gltf};

impl ModelLoader {
    /// Loads a `.glb`, `.gltf`, `.vrm` or `.fbx` file.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Model, ModelError> {
        self.read_path(path.as_ref(), read).map(|data| Model(Arc::new(data)))
    }

    /// Loads the bytes of a `.glb`, `.gltf`, `.vrm` or `.fbx` file. Errors call it by `name`.
    pub fn load_bytes(&self, name: &str, bytes: &[u8]) -> Result<Model, ModelError> {
        self.read_bytes(name, bytes, read).map(|data| Model(Arc::new(data)))
    }
}

impl Model {
    /// Loads a glTF 2.0, VRM or FBX file, on the calling thread and with no GPU. FBX needs the
    /// `fbx` feature.
    ///
    /// The file may refer to anything in its own folder, and by a relative path to images and
    /// `.bin` files outside it. A missing image is a [warning](Self::warnings). To load files that
    /// you do not trust, see [`ModelLoader::confined_to`].
    #[doc(alias("gltf", "glb", "fbx", "vrm", "import"))]
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        ModelLoader::new().load(path)
    }

    /// Loads the bytes of a file that [`load`](Self::load) takes, and reads no other file. Errors
    /// call it by `name`.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, ModelError> {
        ModelLoader::new().load_bytes(name, bytes)
    }
}

fn read(name: &str, bytes: &[u8], files: Files) -> Result<ModelData, Fault> {
    if file_kind::is_fbx(bytes) {
        read_fbx(name, bytes, files)
    } else {
        gltf::scene::read_model(name, bytes, files)
    }
}

#[cfg(feature = "fbx")]
use super::fbx::scene::read_model as read_fbx;

#[cfg(not(feature = "fbx"))]
fn read_fbx(_: &str, _: &[u8], _: Files) -> Result<ModelData, Fault> {
    Err(file_kind::not_gltf(format_args!(
        "this is an FBX file; turn on Throng's `fbx` feature to read it, or {}",
        file_kind::EXPORT_ADVICE
    )))
}
