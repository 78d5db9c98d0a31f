//! Sets how large a model may be. `docs/models.md` lists the same figures.

use super::error::{Fault, ModelErrorKind};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limit {
    name: &'static str,
    pub max: usize,
}

/// This limits the bytes in the model's file, and in any one file that it refers to.
pub(crate) const FILE_SIZE: Limit = Limit { name: "file size", max: 1 << 30 };
pub(crate) const JSON_NESTING: Limit = Limit { name: "JSON nesting", max: 64 };
pub(crate) const JSON_VALUES: Limit = Limit { name: "JSON values", max: 1 << 24 };
/// This limits the entries in any one of the file's lists: nodes, meshes, accessors and so on.
pub(crate) const LIST_LENGTH: Limit = Limit { name: "list length", max: 1 << 20 };
pub(crate) const NODE_DEPTH: Limit = Limit { name: "node depth", max: 2_048 };
/// Vertices are counted again for each node and instance that shows a mesh.
pub(crate) const VERTICES: Limit = Limit { name: "vertices", max: 1 << 24 };
/// Triangles are counted in the same way as vertices.
pub(crate) const TRIANGLES: Limit = Limit { name: "triangles", max: 1 << 25 };
/// Joints are indexed by `u16`.
pub(crate) const JOINTS: Limit = Limit { name: "joints", max: 65_535 };
pub(crate) const MORPHS: Limit = Limit { name: "morph targets", max: 65_535 };
/// Keys are summed over every channel of every clip.
pub(crate) const KEYS: Limit = Limit { name: "keys", max: 1 << 26 };
/// This limits the keys that are made when clips pass between skeletons that differ.
pub(crate) const RESAMPLED_KEYS: Limit = Limit { name: "resampled keys", max: 1 << 22 };
/// This is WebGPU's default limit on the side of a texture.
pub(crate) const IMAGE_SIDE: Limit = Limit { name: "image side", max: 8_192 };

/// Returns the limit on the bytes of meshes, skins and keys that `read` bytes of files may decode
/// to.
pub(crate) fn decoded_data(read: usize) -> Limit {
    Limit { name: "decoded data", max: in_proportion(64 << 20, 256, read) }
}

/// Returns the limit on the bytes of pixels that `read` bytes of files may decode to.
pub(crate) fn decoded_images(read: usize) -> Limit {
    Limit { name: "decoded images", max: in_proportion(128 << 20, 2_048, read) }
}

fn in_proportion(free: usize, factor: usize, read: usize) -> usize {
    read.saturating_mul(factor).saturating_add(free).min(u32::MAX as usize)
}

impl Limit {
    /// Returns the fault for passing the limit by an amount that is not known.
    #[cfg(feature = "fbx")]
    pub fn exceeded(self) -> Fault {
        self.fault("the model")
    }

    pub fn check(self, amount: usize) -> Result<(), Fault> {
        if amount <= self.max { Ok(()) } else { Err(self.fault(amount)) }
    }

    fn fault(self, what: impl std::fmt::Display) -> Fault {
        let Self { name, max } = self;
        let is_of_images = name == IMAGE_SIDE.name;
        let advice =
            if is_of_images { "scale the image down" } else { "simplify or split the model" };
        Fault::new(
            ModelErrorKind::Limit,
            format_args!("{what} is past the \"{name}\" limit of {max}; {advice}"),
        )
    }
}
