//! Checks that the effects' shaders are valid, and that their structs are laid out as the Rust ones
//! are.

use std::mem::offset_of;

use throng_shaders::effects::Program;

use super::hud::HudQuad;
use super::labels::GlyphQuad;
use super::particles::{GpuEmitterParams, GpuParticleBatch};
use super::shapes::{BarQuad, LineQuad, RingQuad};
use super::view::EffectsFrame;

fn check(program: Program, name: &str, size: usize, fields: &[(&str, usize)]) {
    let source = program.source();
    let module = naga::front::wgsl::parse_str(&source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
    naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default())
        .validate(&module)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
    let found = module.types.iter().find(|(_, kind)| kind.name.as_deref() == Some(name));
    let Some(naga::TypeInner::Struct { members, span }) = found.map(|(_, kind)| &kind.inner) else {
        panic!("{program:?} has no struct {name}");
    };
    let theirs: Vec<_> = members
        .iter()
        .map(|member| (member.name.as_deref().unwrap_or_default(), member.offset as usize))
        .collect();
    assert_eq!((*span as usize, theirs.as_slice()), (size, fields), "{name}");
}

macro_rules! check {
    ($program:ident, $name:literal, $ours:ty: $($field:ident)*) => {
        let fields = [$((stringify!($field), offset_of!($ours, $field))),*];
        check(Program::$program, $name, size_of::<$ours>(), &fields);
    };
}

#[test]
fn every_program_is_valid_and_agrees_with_our_structs() {
    check!(Bars, "EffectsFrame", EffectsFrame: clip_from_offset right pixel_width up pixel_spread forward near
        daylight encodes_srgb size fog_start fog_rate exposure);
    check!(Bars, "BarQuad", BarQuad: offset fill size empty full background);
    check!(Rings, "RingQuad", RingQuad: offset radius width color inside opacity area rises);
    check!(Lines, "LineQuad", LineQuad: start width end color);
    check!(Hud, "HudQuad", HudQuad: corner extent texel size color dilation);
    check!(Labels, "GlyphQuad", GlyphQuad: offset pixels_per_texel corner texel size color dilation padding);
    check!(Particles, "GpuParticleBatch", GpuParticleBatch: offset age source_velocity interval axis scale seed params
        opacity stride);
    check!(Particles, "GpuEmitterParams", GpuEmitterParams: gravity drag life speed cone_cosine radius stretch
        glows last_size last_color coverage inherit sizes colors);
}
