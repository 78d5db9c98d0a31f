//! Assigns lights to clusters of the view frustum for clustered forward lighting, so that a pixel
//! is shaded only by the lights near it.

use std::ops::Range;

use glam::{Vec2, Vec3};

use crate::camera::Camera;

/// The grid has this many clusters across, up and deep, as in `lighting.wgsl`.
const GRID: [usize; 3] = [24, 14, 32];
const CLUSTERS: usize = GRID[0] * GRID[1] * GRID[2];
/// All clusters together list at most this many lights. The lights that come after that go dark.
const MAX_ASSIGNMENTS: usize = 1 << 22;

/// The sphere that a light reaches, in view space.
#[derive(Clone, Copy)]
pub(crate) struct LightBounds {
    xy: Vec2,
    pub depth: f32,
    radius: f32,
}

impl LightBounds {
    /// Returns the bounds of a light, or `None` if none of it is in view.
    pub fn in_view(offset: Vec3, radius: f32, camera: &Camera, aspect: f32) -> Option<Self> {
        let at = camera.rotation.conjugate() * offset;
        let bounds = Self { xy: at.truncate(), depth: -at.z, radius };
        let [near, far] = bounds.depths();
        let half_sizes = [near, far].map(|depth| half_view_size(camera, aspect, depth));
        (far > near && bounds.tiles([near, far], half_sizes).is_some()).then_some(bounds)
    }

    fn depths(&self) -> [f32; 2] {
        [(self.depth - self.radius).max(1e-6), self.depth + self.radius]
    }

    /// Returns the tiles that the sphere touches between two depths, at which the view has
    /// `half_sizes`.
    fn tiles(&self, [near, far]: [f32; 2], half_sizes: [Vec2; 2]) -> Option<[Range<usize>; 2]> {
        let outside = (near - self.depth).max(self.depth - far).max(0.0);
        let radius = (self.radius * self.radius - outside * outside).max(0.0).sqrt();
        let (low, high) = (self.xy - radius, self.xy + radius);
        let low = (low / half_sizes[0]).min(low / half_sizes[1]);
        let high = (high / half_sizes[0]).max(high / half_sizes[1]);
        (low.max_element() < 1.0 && high.min_element() > -1.0).then(|| {
            [0, 1].map(|axis| {
                let tile = |clip: f32| (0.5 + 0.5 * clip) * GRID[axis] as f32;
                cells(tile(low[axis]), tile(high[axis]), GRID[axis])
            })
        })
    }
}

/// Clusters that lie side by side, and a light that reaches them.
struct ClusterRun {
    light: u32,
    clusters: Range<u32>,
}

#[derive(Default)]
pub(crate) struct LightClusters {
    /// A depth's slice is `log2(depth) * slices[0] + slices[1]`.
    pub slices: [f32; 2],
    /// This holds the start of each cluster's list, then the end of the last list, and then the
    /// lists of light indices.
    pub lists: Vec<u32>,
    runs: Vec<ClusterRun>,
}

impl LightClusters {
    /// Assigns the lights to clusters. The depth slices are spread logarithmically over the depths
    /// that have lights, and the last is left empty for all beyond.
    pub fn assign(
        &mut self,
        lights: impl Iterator<Item = LightBounds> + Clone,
        camera: &Camera,
        aspect: f32,
    ) {
        let far = lights.clone().map(|light| light.depths()[1]).fold(1e-3, f32::max);
        let near = lights.clone().map(|light| light.depths()[0]).fold(far, f32::min);
        let near = near.clamp(far / 32.0, far / 1.01);
        let scale = (GRID[2] as f32 - 2.01) / (far / near).log2();
        let bias = 1.0 - scale * near.log2();
        self.slices = [scale, bias];
        let boundaries: [(f32, Vec2); GRID[2] + 1] = std::array::from_fn(|slice| {
            let depth = if slice == 0 { 1e-6 } else { ((slice as f32 - bias) / scale).exp2() };
            (depth, half_view_size(camera, aspect, depth))
        });

        self.runs.clear();
        let mut assignments = 0;
        for (light, bounds) in (0..).zip(lights) {
            let [first, last] = bounds.depths().map(|depth| depth.log2() * scale + bias);
            for slice in cells(first, last, GRID[2]) {
                let (near, far) = (boundaries[slice], boundaries[slice + 1]);
                let Some([across, up]) = bounds.tiles([near.0, far.0], [near.1, far.1]) else {
                    continue;
                };
                assignments += across.len() * up.len();
                self.runs.extend(up.map(|row| {
                    let first = (slice * GRID[1] + row) * GRID[0];
                    ClusterRun {
                        light,
                        clusters: (first + across.start) as u32..(first + across.end) as u32,
                    }
                }));
            }
            if assignments > MAX_ASSIGNMENTS {
                break;
            }
        }
        self.build_lists();
    }

    /// Builds the lists by a counting sort. Each cluster's start begins at its list's end and is
    /// counted down.
    fn build_lists(&mut self) {
        self.lists.clear();
        self.lists.resize(CLUSTERS + 1, 0);
        // Each element first holds the difference between its cluster's count and the one before.
        for ClusterRun { clusters, .. } in &self.runs {
            let [start, end] = [clusters.start as usize, clusters.end as usize];
            self.lists[start] = self.lists[start].wrapping_add(1);
            self.lists[end] = self.lists[end].wrapping_sub(1);
        }
        let (mut count, mut end) = (0u32, CLUSTERS as u32 + 1);
        for start in &mut self.lists {
            count = count.wrapping_add(*start);
            end += count;
            *start = end;
        }
        self.lists.resize(end as usize, 0);
        for ClusterRun { light, clusters } in &self.runs {
            for cluster in clusters.clone().map(|cluster| cluster as usize) {
                self.lists[cluster] -= 1;
                let at = self.lists[cluster] as usize;
                self.lists[at] = *light;
            }
        }
    }
}

fn half_view_size(camera: &Camera, aspect: f32, depth: f32) -> Vec2 {
    0.5 * camera.height_at(depth) * Vec2::new(aspect, 1.0)
}

fn cells(first: f32, last: f32, count: usize) -> Range<usize> {
    (first as usize).min(count - 1)..(last as usize).min(count - 1) + 1
}
