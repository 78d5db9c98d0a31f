//! Lists the pipelines that a scene's batches may need, so that they can be compiled before the
//! first frame that draws with them.

use std::collections::HashSet;

use super::pipelines::PipelineKind;
use super::resources::batches::GpuBatches;
use super::variant::Variant;

/// Lists the pipelines of every batch, with or without figures, for both solid and faded ones.
/// `options` holds whichever of `Variant::LIGHTING` the frames will have, and `BLENDED` with smooth
/// fades.
pub(super) fn pipelines_of(batches: &GpuBatches, options: Variant) -> HashSet<PipelineKind> {
    let lighting = options & Variant::LIGHTING;
    let submeshes = batches.iter().flat_map(|(_, meshes)| &meshes.submeshes);
    let variants: HashSet<Variant> = submeshes.map(|submesh| submesh.variant | lighting).collect();
    let mut kinds = HashSet::new();
    for variant in variants.into_iter().flat_map(|variant| [variant, variant | Variant::DITHER]) {
        let caster = lighting.contains(Variant::SHADOWS).then(|| variant.as_caster());
        let opaque = match options.contains(Variant::BLENDED) && variant.contains(Variant::DITHER) {
            true => [variant.as_front_fade(), variant.as_fade_depth(), variant.as_fade_color()],
            false => [Some(variant.as_opaque()), None, None],
        };
        let passes = opaque.into_iter().chain([variant.as_translucent(), caster]);
        kinds.extend(passes.flatten().map(PipelineKind::Figure));
        kinds.extend(
            variant.as_translucent().map(|_| PipelineKind::OitComposite(lighting & Variant::HDR)),
        );
    }
    kinds
}
