//! Culls bars, rings and lines, and lists a quad for each one that is in view.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::draped_rings::{centre_on_terrain, drape};
use super::fade::{apply_fade, visible_fade};
use super::view::CameraView;
use crate::instances::blocks::{BLOCK, CHUNK, bits, for_each_chunk, mask_of};
use crate::scene::Scene;
use crate::scene::components::ui::bar::{Bar, STEPS_PER_METRE};
use crate::scene::components::ui::shapes::{Line, Ring};

/// A bar that is narrower than this many pixels cannot be read.
const MIN_BAR_PIXELS: f32 = 4.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BarQuad {
    pub offset: Vec3,
    pub fill: f32,
    pub size: [u16; 2],
    pub empty: u32,
    pub full: u32,
    pub background: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct RingQuad {
    pub offset: Vec3,
    pub radius: f32,
    pub width: f32,
    pub color: [u8; 4],
    pub inside: [u8; 4],
    pub opacity: f32,
    pub area: [Vec2; 2],
    pub rises: [f32; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LineQuad {
    pub start: Vec3,
    pub width: f32,
    pub end: Vec3,
    pub color: u32,
}

#[derive(Default)]
pub(super) struct Shapes {
    pub bars: Vec<BarQuad>,
    pub rings: Vec<RingQuad>,
    pub lines: Vec<LineQuad>,
    /// This scratch list has a bit for each bar that is shown, and large enough to be read.
    legible_bars: Vec<u64>,
}

impl Shapes {
    pub fn gather(&mut self, scene: &Scene, view: &CameraView) {
        self.bars.clear();
        self.rings.clear();
        self.lines.clear();
        self.gather_bars(scene, view);
        let (rows, rings) = scene.store();
        for (&row, ring) in rows.iter().zip(rings) {
            add_ring(scene, view, row, ring, &mut self.rings);
        }
        let (rows, lines) = scene.store();
        self.lines.extend(
            rows.iter().zip(lines).filter_map(|(&row, line)| line_quad(scene, view, row, line)),
        );
    }

    /// Lists the bars in view. Most bars of a crowd are full, too far or behind the camera. They
    /// are culled 64 at a time with no branch, since which ones they are cannot be predicted.
    fn gather_bars(&mut self, scene: &Scene, view: &CameraView) {
        let (rows, bars) = scene.store::<Bar>();
        let above_of = |bar: &Bar| f32::from(bar.above) / STEPS_PER_METRE;
        let offset_of =
            |row: u32, bar: &Bar| scene.point_above(row, above_of(bar), bar.is_from_top) - view.eye;
        let width_of = |bar: &Bar| f32::from(bar.size[0].max(bar.size[1])) / STEPS_PER_METRE;
        // A terrain can bring a bar this much nearer. Most bars are too small even so, and need not read it.
        let leeway = scene.terrain().map(|terrain| {
            let [lowest, highest] = terrain.field.range;
            lowest.abs().max(highest.abs()) * view.forward.y.abs()
        });
        let is_too_far = |row: u32, bar: &Bar, leeway: f32| {
            let (origin, scale) = scene.instances.transforms.origin_and_height(row);
            let point =
                origin + Vec3::Y * scene.height_above(row, scale, above_of(bar), bar.is_from_top);
            let depth = (point - view.eye).dot(view.forward) - leeway;
            width_of(bar) < MIN_BAR_PIXELS * view.pixel_size_at(depth.max(0.0))
        };
        let legible_in = |rows: &[u32], bars: &[Bar]| {
            let shown = mask_of(bars.iter().map(|bar| !bar.hidden_when_full | (bar.fill < 1.0)));
            bits(shown).fold(0, |mask, index| {
                if leeway.is_some_and(|leeway| is_too_far(rows[index], &bars[index], leeway)) {
                    return mask;
                }
                let depth = offset_of(rows[index], &bars[index]).dot(view.forward);
                let is_wide = width_of(&bars[index]) >= MIN_BAR_PIXELS * view.pixel_size_at(depth);
                mask | u64::from((depth > view.near) & is_wide) << index
            })
        };
        self.legible_bars.resize(bars.len().div_ceil(BLOCK), 0);
        let chunks = rows.chunks(CHUNK).zip(bars.chunks(CHUNK));
        let chunks = chunks.zip(self.legible_bars.chunks_mut(CHUNK / BLOCK));
        for_each_chunk(bars.len(), chunks, |((rows, bars), masks)| {
            for ((rows, bars), mask) in rows.chunks(BLOCK).zip(bars.chunks(BLOCK)).zip(masks) {
                *mask = legible_in(rows, bars);
            }
        });
        for (first, &legible) in (0..).step_by(BLOCK).zip(&self.legible_bars) {
            for (row, bar) in bits(legible).map(|bit| (rows[first + bit], &bars[first + bit])) {
                let offset = offset_of(row, bar);
                if view.cull_sphere(offset, width_of(bar)).is_some()
                    && let Some(fade) = visible_fade(scene, row)
                {
                    self.bars.push(BarQuad {
                        offset,
                        fill: bar.fill,
                        size: bar.size,
                        empty: apply_fade(bar.empty, fade),
                        full: apply_fade(bar.full, fade),
                        background: apply_fade(bar.background, fade),
                    });
                }
            }
        }
    }
}

#[inline]
fn add_ring(scene: &Scene, view: &CameraView, row: u32, ring: &Ring, quads: &mut Vec<RingQuad>) {
    let Ring { radius, width, above, color, inside } = *ring;
    let position = scene.instances.placement(row).translation;
    let on_terrain = centre_on_terrain(scene, row, position);
    let offset = on_terrain.unwrap_or(position) - view.eye + Vec3::Y * above;
    // On a slope of up to 60 degrees, a ring reaches twice its radius from its centre.
    let reach = if on_terrain.is_some() { 2.0 * radius } else { radius };
    let seen = view.cull_sphere(offset, reach).filter(|seen| radius > 0.5 * seen.pixel);
    let Some((seen, fade)) = seen.and_then(|it| Some((it, visible_fade(scene, row)?))) else {
        return;
    };
    let (opacity, area, rises) = (f32::from(fade) / 255.0, [Vec2::ZERO; 2], [0.0; 4]);
    let quad = RingQuad { offset, radius, width, color, inside, opacity, area, rises };
    match scene.terrain().zip(on_terrain) {
        Some((terrain, centre)) => drape(terrain, centre, quad, 4.0 * seen.pixel, quads),
        None => quads.push(quad),
    }
}

fn line_quad(scene: &Scene, view: &CameraView, row: u32, line: &Line) -> Option<LineQuad> {
    let color = apply_fade(line.color, visible_fade(scene, row)?);
    let ends = [scene.instances.placement(row).transform_point(line.offset), line.end]
        .map(|end| end - view.eye);
    view.cull_sphere(ends[0].midpoint(ends[1]), 0.5 * ends[0].distance(ends[1]) + line.width)?;
    let ahead = ends.map(|end| end.dot(view.forward) - 1.01 * view.near);
    let crossing = ends[0].lerp(ends[1], ahead[0] / (ahead[0] - ahead[1]));
    let [start, end] = [0, 1].map(|side| if ahead[side] > 0.0 { ends[side] } else { crossing });
    (ahead[0] > 0.0 || ahead[1] > 0.0).then_some(LineQuad { start, width: line.width, end, color })
}
