//! How large a model may be. `docs/models.md` lists the same figures.

use super::error::{Fault, ModelErrorKind};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limit {
    name: &'static str,
    pub most: usize,
}

/// Bytes, in the model's file or any one that it refers to.
pub(crate) const FILE_SIZE: Limit = Limit { name: "file size", most: 1 << 30 };
pub(crate) const JSON_NESTING: Limit = Limit { name: "JSON nesting", most: 64 };
pub(crate) const JSON_VALUES: Limit = Limit { name: "JSON values", most: 1 << 24 };
/// Entries in any one of the file's lists: nodes, meshes, accessors and so on.
pub(crate) const LIST_LENGTH: Limit = Limit { name: "list length", most: 1 << 20 };
pub(crate) const NODE_DEPTH: Limit = Limit { name: "node depth", most: 2_048 };
/// Counted again for each node and instance that shows a mesh.
pub(crate) const VERTICES: Limit = Limit { name: "vertices", most: 1 << 24 };
/// Counted as vertices are.
pub(crate) const TRIANGLES: Limit = Limit { name: "triangles", most: 1 << 25 };
/// Joints are indexed by `u16`.
pub(crate) const JOINTS: Limit = Limit { name: "joints", most: 65_535 };
pub(crate) const MORPHS: Limit = Limit { name: "morph targets", most: 65_535 };
/// Summed over every channel of every clip.
pub(crate) const KEYS: Limit = Limit { name: "keys", most: 1 << 26 };
/// Keys that are made when clips pass between skeletons that differ.
pub(crate) const RESAMPLED_KEYS: Limit = Limit { name: "resampled keys", most: 1 << 22 };
/// WebGPU's default limit on a texture.
pub(crate) const IMAGE_SIDE: Limit = Limit { name: "image side", most: 8_192 };

/// Bytes of meshes, skins and keys that `read` bytes of files may turn into.
pub(crate) fn decoded_data(read: usize) -> Limit {
    Limit { name: "decoded data", most: in_proportion(64 << 20, 256, read) }
}

/// Bytes of pixels that `read` bytes of files may turn into.
pub(crate) fn decoded_images(read: usize) -> Limit {
    Limit { name: "decoded images", most: in_proportion(128 << 20, 2_048, read) }
}

fn in_proportion(free: usize, factor: usize, read: usize) -> usize {
    read.saturating_mul(factor).saturating_add(free).min(u32::MAX as usize)
}

impl Limit {
    pub fn check(self, amount: usize) -> Result<(), Fault> {
        let Self { name, most } = self;
        if amount <= most {
            return Ok(());
        }
        Err(Fault::new(
            ModelErrorKind::Limit,
            format_args!(
                "{amount} is past the \"{name}\" limit of {most}; simplify or split the model"
            ),
        ))
    }
}
