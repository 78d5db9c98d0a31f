//! Sorts point and spot lights into clusters of the view, so that a pixel meets only those near it.

use std::ops::Range;

use glam::{Vec2, Vec3};

use super::binding::{self, UPLOADED};
use super::layout::{Frame, Lamp};
use super::staging::Upload;
use crate::{Camera, Scene};

/// Across, up and deep, as in `light.wgsl`.
const GRID: [usize; 3] = [32, 18, 16];
const CLUSTERS: usize = GRID[0] * GRID[1] * GRID[2];
/// The farthest lamps in view go dark past either of these.
const MOST_LAMPS: usize = 1 << 16;
const MOST_LISTINGS: usize = 1 << 22;

struct Seen {
    lamp: Lamp,
    depths: [f32; 2],
    cells: [Range<usize>; 3],
}

impl Seen {
    fn listings(&self) -> usize {
        self.cells.iter().map(Range::len).product()
    }

    /// Its runs of neighbouring clusters.
    fn each_run(&self, mut visit: impl FnMut(Range<usize>)) {
        let [across, up, deep] = &self.cells;
        for slice in deep.clone() {
            for first in up.clone().map(|line| (slice * GRID[1] + line) * GRID[0]) {
                visit(first + across.start..first + across.end);
            }
        }
    }
}

pub(super) struct Lamps {
    pub lamps: wgpu::Buffer,
    pub clusters: wgpu::Buffer,
    /// Whether any lamp reaches into the view.
    pub are_on: bool,
    seen: Vec<Seen>,
    /// What the GPU has, and the view that it was sorted for.
    sent: Vec<Lamp>,
    sent_view: [f32; 16],
    slices: [f32; 2],
    lists: Vec<u32>,
}

impl Lamps {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            lamps: binding::buffer(device, "lamps", 512, UPLOADED),
            clusters: binding::buffer(device, "clusters", 512, UPLOADED),
            are_on: false,
            seen: Vec::new(),
            sent: Vec::new(),
            sent_view: [0.0; 16],
            slices: [0.0; 2],
            lists: Vec::new(),
        }
    }

    /// Says whether a buffer was replaced.
    pub fn update(
        &mut self,
        upload: &mut Upload<'_>,
        scene: &Scene,
        frame: &mut Frame,
        aspect: f32,
    ) -> bool {
        let camera = scene.camera();
        self.seen.clear();
        self.seen.extend(scene.lamps().filter_map(|lamp| {
            let packed = Lamp {
                offset: (lamp.position - camera.eye).into(),
                falloff: lamp.range.powi(-2),
                color: lamp.color.into(),
                cone_scale: lamp.cone[0],
                direction: lamp.direction.into(),
                cone_shift: lamp.cone[1],
            };
            locate(packed, lamp.range, camera, aspect)
        }));
        self.are_on = !self.seen.is_empty();
        let is_same = self.sent_view == frame.clip_from_offset
            && self.seen.iter().map(|seen| &seen.lamp).eq(&self.sent);
        let mut replaced = false;
        if self.are_on && !is_same {
            self.slice();
            self.list();
            self.sent.clear();
            self.sent.extend(self.seen.iter().map(|seen| seen.lamp));
            self.sent_view = frame.clip_from_offset;
            let device = upload.gpu.device();
            replaced =
                binding::refit(device, &mut self.lamps, "lamps", size_of_val(&self.sent[..]))
                    | binding::refit(device, &mut self.clusters, "clusters", 4 * self.lists.len());
            upload.write(&self.lamps, 0, &self.sent);
            upload.write(&self.clusters, 0, &self.lists);
        }
        frame.slices = self.slices;
        replaced
    }

    /// Spreads the slices over the depths that have lamps, leaving the last one empty for all beyond.
    fn slice(&mut self) {
        let far = self.seen.iter().map(|seen| seen.depths[1]).fold(1e-3, f32::max);
        let near = self.seen.iter().map(|seen| seen.depths[0]).fold(far, f32::min);
        let near = near.clamp(far / 32.0, far / 1.01);
        let scale = (GRID[2] as f32 - 2.01) / (far / near).log2();
        self.slices = [scale, 1.0 - scale * near.log2()];
        for seen in &mut self.seen {
            let [first, last] = seen.depths.map(|depth| depth.log2() * scale + self.slices[1]);
            seen.cells[2] = cells(first, last, GRID[2]);
        }
        if self.seen.len() > MOST_LAMPS
            || self.seen.iter().map(Seen::listings).sum::<usize>() > MOST_LISTINGS
        {
            self.seen.sort_by(|a, b| a.depths[1].total_cmp(&b.depths[1]));
            self.seen.truncate(MOST_LAMPS);
            let mut listings = 0;
            self.seen.retain(|seen| {
                listings += seen.listings();
                listings <= MOST_LISTINGS
            });
        }
    }

    /// A counting sort. Each cluster's mark starts at its run's end and is counted down to its start.
    fn list(&mut self) {
        self.lists.clear();
        self.lists.resize(CLUSTERS + 1, 0);
        for seen in &self.seen {
            seen.each_run(|run| self.lists[run].iter_mut().for_each(|count| *count += 1));
        }
        let mut end = CLUSTERS as u32 + 1;
        for mark in &mut self.lists {
            end += *mark;
            *mark = end;
        }
        self.lists.resize(end as usize, 0);
        for (index, seen) in (0..).zip(&self.seen) {
            seen.each_run(|run| {
                for cluster in run {
                    self.lists[cluster] -= 1;
                    let at = self.lists[cluster] as usize;
                    self.lists[at] = index;
                }
            });
        }
    }
}

/// The tiles and depths that a lamp's range touches, if any are in view.
fn locate(lamp: Lamp, range: f32, camera: &Camera, aspect: f32) -> Option<Seen> {
    let at = camera.rotation.conjugate() * Vec3::from(lamp.offset);
    let depths = [(-at.z - range).max(1e-6), -at.z + range];
    let [near, far] = depths.map(|depth| 0.5 * camera.height_at(depth) * Vec2::new(aspect, 1.0));
    let (low, high) = (at.truncate() - range, at.truncate() + range);
    let (low, high) = ((low / near).min(low / far), (high / near).max(high / far));
    if !(depths[1] > depths[0] && low.max_element() < 1.0 && high.min_element() > -1.0) {
        return None;
    }
    let tiles = |axis: usize| {
        let tile = |clip: f32| (0.5 + 0.5 * clip) * GRID[axis] as f32;
        cells(tile(low[axis]), tile(high[axis]), GRID[axis])
    };
    Some(Seen { lamp, depths, cells: [tiles(0), tiles(1), 0..0] })
}

fn cells(first: f32, last: f32, count: usize) -> Range<usize> {
    (first as usize).min(count - 1)..(last as usize).min(count - 1) + 1
}
