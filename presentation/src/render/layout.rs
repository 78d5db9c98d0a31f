//! The structs that Rust and WGSL share. The shaders say what each field means.

use bytemuck::{Pod, Zeroable};

use crate::instances::blocks::CHUNK;
use crate::lod::chain::MAX_LODS;

pub(super) const CASCADES: usize = 4;
/// The camera's view, and one for each cascade.
pub(super) const VIEWS: usize = 1 + CASCADES;
/// Rows in one page, whose columns each fit in a storage binding many times over.
pub(super) const PAGE_ROWS: usize = 128 * CHUNK;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Frame {
    pub clip_from_offset: [f32; 16],
    pub sun_from_offset: [[f32; 4]; 3],
    pub planes: [[f32; 4]; 6],
    pub cascades: [[f32; 4]; CASCADES],
    pub eye: [f32; 3],
    pub detail: f32,
    pub forward: [f32; 3],
    pub pixel_width: f32,
    pub right: [f32; 3],
    pub pixel_spread: f32,
    pub up: [f32; 3],
    pub views: u32,
    pub to_sun: [f32; 3],
    pub lane: u32,
    pub sun: [f32; 3],
    pub fog_start: f32,
    pub sky_light: [f32; 3],
    pub fog_rate: f32,
    pub ground_light: [f32; 3],
    pub unused: u32,
    pub zenith: [f32; 4],
    pub horizon: [f32; 4],
    pub slices: [f32; 2],
    pub table: u32,
    pub jobs: u32,
    pub pools: [Pool; 2],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pool {
    pub first_cell: u32,
    /// Twice as many as it has poses.
    pub cells: u32,
    pub first_joint: u32,
    pub joints: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Page {
    pub first_row: u32,
    pub rows: u32,
    pub unused: [u32; 2],
    pub chunks: [u32; PAGE_ROWS / CHUNK],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Level {
    pub error: f32,
    pub first_draw: u32,
    pub joints: u32,
    pub first_step: u32,
    pub steps: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Outfit {
    pub centre: [f32; 3],
    pub reach: f32,
    pub rest_centre: [f32; 3],
    pub rest_reach: f32,
    pub level_count: u32,
    pub casts_shadow: u32,
    pub own_levels: u32,
    pub morphs: u32,
    pub channels: u32,
    pub bones: u32,
    pub rest_weights: u32,
    pub clips: u32,
    pub levels: [Level; MAX_LODS],
}

/// The fixed head of the shaders' `Work`.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Counters {
    pub pressure: u32,
    pub figures: u32,
    pub triangles: [u32; 2],
    pub entries: u32,
    pub jobs: u32,
    pub poses: [u32; 2],
    pub joints: [u32; 2],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Draw {
    pub index_count: u32,
    pub instance_count: u32,
    pub first_index: u32,
    pub base_vertex: u32,
    pub first_instance: u32,
    pub first_entry: u32,
    pub view: u32,
    pub pieces: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Material {
    pub emissive: [f32; 3],
    pub cutoff: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub unused: [u32; 2],
    pub transforms: [[[f32; 4]; 2]; 5],
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Lamp {
    pub offset: [f32; 3],
    pub falloff: f32,
    pub color: [f32; 3],
    pub cone_scale: f32,
    pub direction: [f32; 3],
    pub cone_shift: f32,
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use throng_shaders::crowd::Program;

    use super::*;
    use crate::instances::layout::{GpuTransform, Style, Track};
    use crate::lod::traversal::Step;
    use crate::lod::vertex::MorphDelta as Shift;

    /// The size of a WGSL struct, and the name and offset of each field.
    fn wgsl(program: Program, name: &str) -> (usize, Vec<(String, usize)>) {
        let module = naga::front::wgsl::parse_str(&program.source(&[])).unwrap();
        let (_, ty) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).unwrap();
        let naga::TypeInner::Struct { members, span } = &ty.inner else { panic!("not a struct") };
        let fields =
            members.iter().map(|field| (field.name.clone().unwrap(), field.offset as usize));
        (*span as usize, fields.filter(|(name, _)| name != "unused").collect())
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
        agree!(Cull, Frame: clip_from_offset sun_from_offset planes cascades eye detail forward
            pixel_width right pixel_spread up views to_sun lane sun fog_start sky_light fog_rate
            ground_light zenith horizon slices table jobs pools);
        agree!(Cull, Page: first_row rows chunks);
        agree!(Cull, GpuTransform: translation rotation scale);
        agree!(Cull, Style: outfit tint flash fade);
        agree!(Cull, Track: source value weights);
        agree!(Cull, Level: error first_draw joints first_step steps);
        agree!(Cull, Outfit: centre reach rest_centre rest_reach level_count casts_shadow own_levels
            morphs channels bones rest_weights clips levels);
        agree!(Cull, Draw: index_count instance_count first_index base_vertex first_instance
            first_entry view pieces);
        agree!(Pose, Step: bind rotation translation bone scale mask parent slot joint);
        agree!(Figure, Shift: position morph normal);
        agree!(Figure, Material: emissive cutoff normal_scale occlusion_strength transforms);
        agree!(Figure, Lamp: offset falloff color cone_scale direction cone_shift);

        let mut work = fields!(Counters: pressure figures triangles entries jobs poses joints);
        work.push(("cells".to_owned(), size_of::<Counters>()));
        assert_eq!(wgsl(Program::Cull, "Work").1, work);
    }

    #[test]
    fn the_shader_finds_the_unseen_flags_beside_the_fade() {
        let mask = u32::from(Style::INVISIBLE)
            << (8 * (offset_of!(Style, flags) - offset_of!(Style, fade)));
        assert!(Program::Cull.source(&[]).contains(&format!("const INVISIBLE = {mask:#x}u;")));
    }
}
