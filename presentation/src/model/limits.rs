//! How large a model may be. `docs/models.md` lists the same figures.

use super::error::{Fault, ModelErrorKind};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limit {
    name: &'static str,
    pub most: usize,
}

/// Joints are indexed by `u16`.
pub(crate) const JOINTS: Limit = Limit { name: "joints", most: 65_535 };
/// WebGPU's default limit on a texture.
pub(crate) const IMAGE_SIDE: Limit = Limit { name: "image side", most: 8_192 };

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
