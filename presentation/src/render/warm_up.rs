//! Lists the pipelines that a scene's batches may need, so that they can be compiled before the
//! first frame that draws with them.

use std::collections::HashSet;

use super::pipelines::PipelineKind;
use super::resources::batches::GpuBatches;
use super::variant::Variant;

/// Lists the pipelines of every batch, with or without figures, for both solid and faded ones.
/// `lighting` holds whichever of `SHADOWS` and `LIGHTS` the frames will have.
pub(super) fn pipelines_of(batches: &GpuBatches, lighting: Variant) -> HashSet<PipelineKind> {
    let submeshes = batches.iter().flat_map(|(_, meshes)| &meshes.submeshes);
    let variants: HashSet<Variant> = submeshes.map(|submesh| submesh.variant | lighting).collect();
    let mut kinds = HashSet::from([PipelineKind::Sky]);
    for variant in variants.into_iter().flat_map(|variant| [variant, variant | Variant::DITHER]) {
        let caster = lighting.contains(Variant::SHADOWS).then(|| variant.as_caster());
        let passes = [Some(variant.as_opaque()), variant.as_translucent(), caster];
        kinds.extend(passes.into_iter().flatten().map(PipelineKind::Figure));
        kinds.extend(variant.as_translucent().map(|_| PipelineKind::OitComposite));
    }
    kinds
}
