//! Sorts lamps into clusters of the view, so that a pixel meets only those near it.

use std::ops::Range;

use glam::{Vec2, Vec3};

use crate::camera::Camera;

/// Across, up and deep, as in `light.wgsl`.
const GRID: [usize; 3] = [24, 14, 32];
const CLUSTERS: usize = GRID[0] * GRID[1] * GRID[2];
/// Over all clusters. Lamps that come after it is reached go dark.
const MOST_LISTINGS: usize = 1 << 22;

/// The sphere that a lamp lights, on the camera's axes.
#[derive(Clone, Copy)]
pub(crate) struct Reach {
    aside: Vec2,
    pub depth: f32,
    radius: f32,
}

impl Reach {
    /// `None` if none of it is in view.
    pub fn in_view(offset: Vec3, radius: f32, camera: &Camera, aspect: f32) -> Option<Self> {
        let at = camera.rotation.conjugate() * offset;
        let reach = Self { aside: at.truncate(), depth: -at.z, radius };
        let [near, far] = reach.depths();
        let halves = [near, far].map(|depth| half_view(camera, aspect, depth));
        (far > near && reach.tiles([near, far], halves).is_some()).then_some(reach)
    }

    fn depths(&self) -> [f32; 2] {
        [(self.depth - self.radius).max(1e-6), self.depth + self.radius]
    }

    /// The tiles that it touches between two depths, where the view's half-sizes are `halves`.
    fn tiles(&self, [near, far]: [f32; 2], halves: [Vec2; 2]) -> Option<[Range<usize>; 2]> {
        let outside = (near - self.depth).max(self.depth - far).max(0.0);
        let radius = (self.radius * self.radius - outside * outside).max(0.0).sqrt();
        let (low, high) = (self.aside - radius, self.aside + radius);
        let low = (low / halves[0]).min(low / halves[1]);
        let high = (high / halves[0]).max(high / halves[1]);
        (low.max_element() < 1.0 && high.min_element() > -1.0).then(|| {
            [0, 1].map(|axis| {
                let tile = |clip: f32| (0.5 + 0.5 * clip) * GRID[axis] as f32;
                cells(tile(low[axis]), tile(high[axis]), GRID[axis])
            })
        })
    }
}

/// Clusters that lie side by side, and a lamp that reaches them.
struct Run {
    lamp: u32,
    clusters: Range<u32>,
}

#[derive(Default)]
pub(crate) struct Clusters {
    /// A depth's slice is `log2(depth) * slices[0] + slices[1]`.
    pub slices: [f32; 2],
    /// Where each cluster's list starts, one more to end the last, and then the lists.
    pub lists: Vec<u32>,
    runs: Vec<Run>,
}

impl Clusters {
    /// The slices are spread over the depths that have lamps, with the last empty for all beyond.
    pub fn sort(
        &mut self,
        lamps: impl Iterator<Item = Reach> + Clone,
        camera: &Camera,
        aspect: f32,
    ) {
        let far = lamps.clone().map(|lamp| lamp.depths()[1]).fold(1e-3, f32::max);
        let near = lamps.clone().map(|lamp| lamp.depths()[0]).fold(far, f32::min);
        let near = near.clamp(far / 32.0, far / 1.01);
        let scale = (GRID[2] as f32 - 2.01) / (far / near).log2();
        let shift = 1.0 - scale * near.log2();
        self.slices = [scale, shift];
        let walls: [(f32, Vec2); GRID[2] + 1] = std::array::from_fn(|slice| {
            let depth = if slice == 0 { 1e-6 } else { ((slice as f32 - shift) / scale).exp2() };
            (depth, half_view(camera, aspect, depth))
        });

        self.runs.clear();
        let mut listings = 0;
        for (lamp, reach) in (0..).zip(lamps) {
            let [first, last] = reach.depths().map(|depth| depth.log2() * scale + shift);
            for slice in cells(first, last, GRID[2]) {
                let (near, far) = (walls[slice], walls[slice + 1]);
                let Some([across, up]) = reach.tiles([near.0, far.0], [near.1, far.1]) else {
                    continue;
                };
                listings += across.len() * up.len();
                self.runs.extend(up.map(|line| {
                    let first = (slice * GRID[1] + line) * GRID[0];
                    Run {
                        lamp,
                        clusters: (first + across.start) as u32..(first + across.end) as u32,
                    }
                }));
            }
            if listings > MOST_LISTINGS {
                break;
            }
        }
        self.list();
    }

    /// A counting sort. Each cluster's mark starts at its list's end and is counted down.
    fn list(&mut self) {
        self.lists.clear();
        self.lists.resize(CLUSTERS + 1, 0);
        // How the count changes from each cluster to the next.
        for Run { clusters, .. } in &self.runs {
            let [start, end] = [clusters.start as usize, clusters.end as usize];
            self.lists[start] = self.lists[start].wrapping_add(1);
            self.lists[end] = self.lists[end].wrapping_sub(1);
        }
        let (mut count, mut end) = (0u32, CLUSTERS as u32 + 1);
        for mark in &mut self.lists {
            count = count.wrapping_add(*mark);
            end += count;
            *mark = end;
        }
        self.lists.resize(end as usize, 0);
        for Run { lamp, clusters } in &self.runs {
            for cluster in clusters.clone().map(|cluster| cluster as usize) {
                self.lists[cluster] -= 1;
                let at = self.lists[cluster] as usize;
                self.lists[at] = *lamp;
            }
        }
    }
}

fn half_view(camera: &Camera, aspect: f32, depth: f32) -> Vec2 {
    0.5 * camera.height_at(depth) * Vec2::new(aspect, 1.0)
}

fn cells(first: f32, last: f32, count: usize) -> Range<usize> {
    (first as usize).min(count - 1)..(last as usize).min(count - 1) + 1
}
