//! Holds the WGSL of a batch's surface shaders, as a part of the key of its pipelines.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::variant::Variant;
use crate::look::shader::ShaderSet;
use crate::look::shader::link::{discards, link};

/// The shaders that one lane of a batch runs. Equal ones share their pipelines.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct LinkedShader {
    hash: u64,
    pub source: String,
    variant: Variant,
}

impl Hash for LinkedShader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

/// The shaders of a batch's solid figures, and those of its faded ones.
pub(crate) struct BatchShaders([Option<Arc<LinkedShader>>; 2]);

impl BatchShaders {
    pub fn new(ShaderSet { always, fades }: &ShaderSet) -> Self {
        Self([&[][..], &fades[..]].map(|fades| {
            (always.is_some() || !fades.is_empty()).then(|| {
                let source = link(always.as_ref(), fades);
                // A fade shader replaces the dither of a shadow, even if it discards nothing.
                let cuts = !fades.is_empty() || always.as_ref().is_some_and(discards);
                Arc::new(LinkedShader {
                    hash: BuildHasherDefault::<DefaultHasher>::default().hash_one(&source),
                    source,
                    variant: Variant::SURFACE_SHADER | Variant::SHADER_CUTS.when(cuts),
                })
            })
        }))
    }

    /// Returns the shaders of the solid or the faded lanes.
    pub fn of_lane(&self, is_faded: bool) -> Option<&Arc<LinkedShader>> {
        self.0[usize::from(is_faded)].as_ref()
    }

    /// Returns the options that those shaders call for.
    pub(super) fn variant(&self, is_faded: bool) -> Variant {
        self.of_lane(is_faded).map_or(Variant::empty(), |shader| shader.variant)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<LinkedShader>> {
        self.0.iter().flatten()
    }
}
