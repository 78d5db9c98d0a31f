//! Defines the structs that Rust and WGSL share. The shaders say what each field means.

use bytemuck::{Pod, Zeroable};

use crate::instances::blocks::CHUNK;
use crate::lod::thresholds::MAX_LODS;
use crate::model::material::MAPS;

pub(super) const CASCADES: usize = 4;
/// A frame has the camera's view, and one view for each cascade.
pub(super) const VIEWS: usize = 1 + CASCADES;
/// After those can come a view for outlines, and two for the LODs that are cross-faded.
pub(super) const MAX_VIEWS: usize = VIEWS + 3;
/// Each view has this many lists of draws: figures are solid or faded, and mirrored or not.
pub(super) const LANES: usize = 4;
/// A repeated mesh has this many copies, so that one instance draws as many figures.
pub(super) const COPIES: u32 = 16;
/// A page holds this many rows, so each of its columns fits in a storage binding many times over.
pub(super) const PAGE_ROWS: usize = 128 * CHUNK;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct FrameUniforms {
    pub clip_from_offset: [f32; 16],
    pub sun_from_offset: [[f32; 4]; 3],
    pub frustum_planes: [[f32; 4]; 6],
    pub cascades: [[f32; 4]; CASCADES],
    pub cascade_stretch: [f32; CASCADES],
    pub cascade_texels: f32,
    pub shadow_distance: f32,
    pub exposure: f32,
    pub flat_background: f32,
    pub map_intensity: f32,
    pub map_turns: f32,
    pub map_level: f32,
    pub sun_glow: f32,
    pub eye: [f32; 3],
    pub detail: f32,
    pub forward: [f32; 3],
    pub pixel_width: f32,
    pub right: [f32; 3],
    pub pixel_spread: f32,
    pub up: [f32; 3],
    pub views: u32,
    pub to_sun: [f32; 3],
    pub draws_per_list: u32,
    pub sun: [f32; 3],
    pub fog_start: f32,
    pub sky_light: [f32; 3],
    pub fog_rate: f32,
    pub ground_light: [f32; 3],
    pub batches: u32,
    pub zenith: [f32; 4],
    pub horizon: [f32; 4],
    pub cluster_slices: [f32; 2],
    pub lowest_origin: f32,
    pub largest_radius: f32,
    pub tile_rows: u32,
    pub tiles: u32,
    pub pose_table: u32,
    pub pose_buckets: u32,
    pub pose_capacity: [u32; 2],
    pub pose_budget: [u32; 2],
    pub job_list: u32,
    pub all_views: u32,
    pub outline_view: u32,
    pub cross_fade_view: u32,
    pub outline_width: f32,
    pub time: f32,
    pub cascade_blend: f32,
    pub end_padding: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CullResult {
    pub lod_mask: u32,
    pub bucket: u32,
    pub ranks: [u32; VIEWS.div_ceil(2)],
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Page {
    pub first_row: u32,
    pub rows: u32,
    pub second_half: u32,
    pub from_half: u32,
    pub to_half: u32,
    pub fraction: f32,
    pub seconds: f32,
    pub mix_steps: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct GpuLod {
    pub error: f32,
    pub first_draw: u32,
    pub joints: u32,
    pub first_step: u32,
    pub steps: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct GpuOutfit {
    pub centre: [f32; 3],
    pub radius: f32,
    pub rest_centre: [f32; 3],
    pub rest_radius: f32,
    pub translation: [f32; 3],
    pub batch: u32,
    pub size: [f32; 3],
    pub visibility: u32,
    pub lod_count: u32,
    pub casts_shadow: u32,
    pub has_custom_lods: u32,
    pub is_floor: u32,
    pub constraints: u32,
    pub padding: [u32; 2],
    pub morphs: u32,
    pub channels: u32,
    pub bones: u32,
    pub rest_weights: u32,
    pub clips: u32,
    pub lods: [GpuLod; MAX_LODS],
}

/// The counters at the start of the shaders' `Scratch`.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Counters {
    pub figures: u32,
    pub triangles: [u32; 2],
    pub visible_count: u32,
    pub jobs: u32,
    pub joints: u32,
    pub overflowed: u32,
    pub attempt: u32,
    pub is_retrying: u32,
    pub class_costs: [u32; 32],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Draw {
    pub index_count: u32,
    pub instance_count: u32,
    pub first_index: u32,
    pub base_vertex: u32,
    pub first_instance: u32,
    pub first_visible: u32,
    pub view: u32,
    pub figures: u32,
    pub submesh_count: u32,
    pub indices_per_copy: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct GpuMaterial {
    pub emissive: [f32; 3],
    pub cutoff: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub padding: [u32; 2],
    pub transforms: [[[f32; 4]; 2]; MAPS],
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct GpuLight {
    pub offset: [f32; 3],
    pub falloff: f32,
    pub color: [f32; 3],
    pub cone_scale: f32,
    pub direction: [f32; 3],
    pub cone_offset: f32,
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use throng_shaders::crowd::Program;

    use super::*;
    use crate::animation::encode::{GpuMixStep, GpuPlayhead};
    use crate::instances::layout::{Style, Track};
    use crate::instances::packed_transform::PackedTransform;
    use crate::lod::traversal::TraversalStep;
    use crate::lod::vertex::MorphDelta;
    use crate::render::resources::column_upload::Patch;
    use crate::render::resources::constraints::{GpuAim, GpuConstraints, GpuProbe};

    /// Returns the size of a WGSL struct, and the name and offset of each field.
    fn wgsl(program: Program, name: &str) -> (usize, Vec<(String, usize)>) {
        let module = naga::front::wgsl::parse_str(&program.source(&["CONSTRAINTS"])).unwrap();
        let (_, ty) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).unwrap();
        let naga::TypeInner::Struct { members, span } = &ty.inner else { panic!("not a struct") };
        let fields =
            members.iter().map(|field| (field.name.clone().unwrap(), field.offset as usize));
        (*span as usize, fields.filter(|(name, _)| name != "padding").collect())
    }

    macro_rules! fields {
        ($ty:ty: $($field:ident)*) => {
            vec![$((stringify!($field).to_owned(), offset_of!($ty, $field))),*]
        };
    }

    macro_rules! agree {
        ($program:ident, $ty:ident: $($field:ident)*) => {
            let rust = (size_of::<$ty>(), fields!($ty: $($field)*));
            assert_eq!(wgsl(Program::$program, stringify!($ty)), rust);
        };
    }

    #[test]
    fn shared_structs_have_the_shaders_sizes_and_offsets() {
        agree!(Cull, FrameUniforms: clip_from_offset sun_from_offset frustum_planes cascades cascade_stretch
            cascade_texels shadow_distance exposure flat_background map_intensity map_turns map_level sun_glow
            eye detail forward
            pixel_width right pixel_spread up views to_sun draws_per_list sun fog_start sky_light fog_rate
            ground_light batches zenith horizon cluster_slices lowest_origin largest_radius tile_rows tiles
            pose_table pose_buckets pose_capacity pose_budget job_list all_views outline_view
            cross_fade_view outline_width time cascade_blend);
        agree!(Cull, CullResult: lod_mask bucket ranks);
        agree!(Cull, Page: first_row rows second_half from_half to_half fraction seconds mix_steps);
        agree!(Update, GpuPlayhead: source phase rate seconds);
        agree!(Update, GpuMixStep: header source values);
        agree!(Update, Patch: address words);
        agree!(Cull, PackedTransform: translation scale rotation);
        agree!(Cull, Style: outfit tint flash fade);
        agree!(Cull, Track: source value weights);
        agree!(Cull, GpuLod: error first_draw joints first_step steps);
        agree!(Cull, GpuOutfit: centre radius rest_centre rest_radius translation batch size visibility
            lod_count casts_shadow has_custom_lods is_floor constraints morphs channels bones rest_weights clips lods);
        agree!(Cull, Draw: index_count instance_count first_index base_vertex first_instance
            first_visible view figures submesh_count indices_per_copy);
        agree!(Pose, TraversalStep: bind rotation translation bone scale mask parent stack_index joint probe);
        agree!(Pose, GpuProbe: subtree parent layer_share);
        agree!(Pose, GpuAim: links pointer is_point limits probes shares);
        agree!(Pose, GpuConstraints: first_step steps layer_probes body leg_count legs aims probes);
        agree!(Figure, MorphDelta: position morph normal);
        agree!(Figure, GpuMaterial: emissive cutoff normal_scale occlusion_strength transforms);
        agree!(Figure, GpuLight: offset falloff color cone_scale direction cone_offset);

        let mut work = fields!(Counters: figures triangles visible_count jobs joints overflowed attempt
            is_retrying class_costs);
        work.push(("words".to_owned(), size_of::<Counters>()));
        assert_eq!(wgsl(Program::Cull, "Scratch").1, work);
    }

    #[test]
    fn the_shaders_have_the_same_counts() {
        for line in [format!("const COPIES = {COPIES}u;"), format!("const LANES = {LANES}u;")] {
            assert!(Program::Cull.source(&[]).contains(&line), "{line}");
        }
    }

    #[test]
    fn the_shader_finds_the_invisible_flags_beside_the_fade() {
        let mask = u32::from(Style::INVISIBLE)
            << (8 * (offset_of!(Style, flags) - offset_of!(Style, fade)));
        assert!(Program::Cull.source(&[]).contains(&format!("const INVISIBLE = {mask:#x}u;")));
    }
}
