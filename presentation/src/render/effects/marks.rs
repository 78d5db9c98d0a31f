//! Lists the bars, rings and lines that are in view.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::view::{View, faded};
use crate::effects::bar::STEPS_PER_METRE;
use crate::{Bar, Line, Ring, Scene};

/// A bar that is narrower than this many pixels cannot be read.
const LEAST_BAR_PIXELS: f32 = 4.0;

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
pub(super) struct Marks {
    pub bars: Vec<BarQuad>,
    pub rings: Vec<RingQuad>,
    pub lines: Vec<LineQuad>,
}

impl Marks {
    pub fn gather(&mut self, scene: &Scene, view: &View) {
        self.bars.clear();
        self.rings.clear();
        self.lines.clear();
        let (rows, bars) = scene.store();
        self.bars.extend(
            rows.iter().zip(bars).filter_map(|(&row, bar)| bar_quad(scene, view, row, bar)),
        );
        let (rows, rings) = scene.store();
        self.rings.extend(
            rows.iter().zip(rings).filter_map(|(&row, ring)| ring_quad(scene, view, row, ring)),
        );
        let (rows, lines) = scene.store();
        self.lines.extend(
            rows.iter().zip(lines).filter_map(|(&row, line)| line_quad(scene, view, row, line)),
        );
    }
}

/// The node's fade, unless nothing of it shows.
#[inline]
pub(super) fn fade_of(scene: &Scene, row: u32) -> Option<u8> {
    let style = scene.rows.style(row);
    (style.is_seen() && style.fade > 0).then_some(style.fade)
}

#[inline]
fn bar_quad(scene: &Scene, view: &View, row: u32, bar: &Bar) -> Option<BarQuad> {
    if bar.hidden_when_full && bar.fill >= 1.0 {
        return None;
    }
    let mut offset = scene.rows.placement(row).translation - view.eye;
    offset.y += f32::from(bar.above) / STEPS_PER_METRE;
    let width = f32::from(bar.size[0].max(bar.size[1])) / STEPS_PER_METRE;
    view.sight(offset, width)
        .filter(|seen| seen.depth > view.near && width >= LEAST_BAR_PIXELS * seen.pixel)?;
    let fade = fade_of(scene, row)?;
    Some(BarQuad {
        offset,
        fill: bar.fill,
        size: bar.size,
        empty: faded(bar.empty, fade),
        full: faded(bar.full, fade),
        background: faded(bar.background, fade),
    })
}

#[inline]
fn ring_quad(scene: &Scene, view: &View, row: u32, ring: &Ring) -> Option<RingQuad> {
    let Ring { radius, width, above, color, inside } = *ring;
    let offset = scene.rows.placement(row).translation - view.eye + Vec3::Y * above;
    view.sight(offset, radius).filter(|seen| radius > 0.5 * seen.pixel)?;
    let opacity = f32::from(fade_of(scene, row)?) / 255.0;
    Some(RingQuad { offset, radius, width, color, inside, opacity })
}

fn line_quad(scene: &Scene, view: &View, row: u32, line: &Line) -> Option<LineQuad> {
    let color = faded(line.color, fade_of(scene, row)?);
    let ends = [scene.rows.placement(row).point(line.offset), line.end].map(|end| end - view.eye);
    view.sight(ends[0].midpoint(ends[1]), 0.5 * ends[0].distance(ends[1]) + line.width)?;
    let ahead = ends.map(|end| end.dot(view.forward) - 1.01 * view.near);
    let crossing = ends[0].lerp(ends[1], ahead[0] / (ahead[0] - ahead[1]));
    let [start, end] = [0, 1].map(|side| if ahead[side] > 0.0 { ends[side] } else { crossing });
    (ahead[0] > 0.0 || ahead[1] > 0.0).then_some(LineQuad { start, width: line.width, end, color })
}
