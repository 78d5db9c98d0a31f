//! Lists the pipelines that a scene's batches may need, so that they can be compiled before the
//! first frame that draws with them.

use std::collections::HashSet;

use super::pipelines::PipelineKind;
use super::resources::batches::GpuBatches;
use super::variant::Variant;

/// Lists the pipelines of every batch, with or without figures, for both solid and faded ones.
/// `options` holds whichever of `Variant::LIGHTING` the frames will have, `BLENDED` with smooth
/// fades, and `CROSS_FADE` if LODs are cross-faded.
pub(super) fn pipelines_of(batches: &GpuBatches, options: Variant) -> HashSet<PipelineKind> {
    let lighting = options & Variant::LIGHTING;
    let lanes = [Variant::empty(), options & Variant::CROSS_FADE, Variant::DITHER];
    let mut variants = HashSet::new();
    for ((_, meshes), lane) in batches.iter().flat_map(|batch| lanes.map(|lane| (batch, lane))) {
        let is_faded = lane == Variant::DITHER;
        let (shader, common) =
            (meshes.shaders.of_lane(is_faded), lighting | lane | meshes.shaders.variant(is_faded));
        variants.extend(meshes.submeshes.iter().map(|submesh| (submesh.variant | common, shader)));
    }
    let mut kinds = HashSet::new();
    for (variant, shader) in variants {
        let caster = lighting
            .contains(Variant::SHADOWS)
            .then(|| (variant - Variant::CROSS_FADE).as_caster());
        let opaque = match options.contains(Variant::BLENDED) && variant.contains(Variant::DITHER) {
            true => [variant.as_front_fade(), variant.as_fade_depth(), variant.as_fade_color()],
            false => [Some(variant.as_opaque()), None, None],
        };
        let passes = opaque.into_iter().chain([variant.as_translucent(), caster]);
        kinds.extend(passes.flatten().map(|variant| PipelineKind::figure(variant, shader)));
        kinds.extend(
            variant.as_translucent().map(|_| PipelineKind::OitComposite(lighting & Variant::HDR)),
        );
    }
    kinds
}
