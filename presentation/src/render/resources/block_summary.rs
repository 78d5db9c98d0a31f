//! Summarises the instance table for the CPU: the crowd's bounds, and whether any figure is
//! mirrored or faded. A summary is cached for each block of rows, so only changed blocks cost time.

use std::ops::Range;

use glam::{Vec3, Vec3A};

use crate::instances::blocks::BLOCK;
use crate::instances::table::InstanceTable;
use crate::lod::bounds::Sphere;

/// At most this many blocks are searched figure by figure in a frame.
const MAX_SEARCHED_BLOCKS: usize = 64;

/// The bounds of a set of figures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CrowdBounds {
    /// `min` and `max` are the corners of the box around the figures' origins.
    pub min: Vec3A,
    pub max: Vec3A,
    /// No figure reaches farther than this from its origin.
    pub radius: f32,
    /// The smallest figure reaches this far from its origin.
    pub smallest: f32,
}

impl CrowdBounds {
    const EMPTY: Self = Self {
        min: Vec3A::INFINITY,
        max: Vec3A::NEG_INFINITY,
        radius: 0.0,
        smallest: f32::INFINITY,
    };

    #[inline]
    fn union(self, other: Self) -> Self {
        let radius = if other.radius > self.radius { other.radius } else { self.radius };
        let smallest = if other.smallest < self.smallest { other.smallest } else { self.smallest };
        Self { min: self.min.min(other.min), max: self.max.max(other.max), radius, smallest }
    }

    /// Returns the sphere around the figures' origins.
    pub fn origins(&self) -> Sphere {
        Sphere {
            centre: self.min.midpoint(self.max).into(),
            radius: 0.5 * self.min.distance(self.max),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Block {
    mirrored: bool,
    apply_fade: bool,
    /// This is `None` until it is asked for after a change.
    bounds: Option<CrowdBounds>,
}

#[derive(Default)]
pub(crate) struct BlockSummary {
    blocks: Vec<Block>,
}

impl BlockSummary {
    pub fn resize(&mut self, rows: usize) {
        self.blocks.resize(rows / BLOCK, Block::default());
    }

    pub fn update_transforms(&mut self, rows: &InstanceTable, changed: Range<usize>) {
        for index in changed.start / BLOCK..changed.end.div_ceil(BLOCK) {
            let signs = rows.transforms.values[index * BLOCK..][..BLOCK].iter().fold(
                0,
                |signs, transform| {
                    let [x, y, z] = transform.scale.map(f32::to_bits);
                    signs | (x ^ y ^ z)
                },
            );
            self.blocks[index] =
                Block { mirrored: signs >> 31 != 0, bounds: None, ..self.blocks[index] };
        }
    }

    pub fn update_styles(&mut self, rows: &InstanceTable, changed: Range<usize>) {
        for index in changed.start / BLOCK..changed.end.div_ceil(BLOCK) {
            let styles = rows.styles.values[index * BLOCK..][..BLOCK].iter();
            let least = styles.fold(u8::MAX, |least, style| least & style.fade & style.tint[3]);
            self.blocks[index] =
                Block { apply_fade: least != u8::MAX, bounds: None, ..self.blocks[index] };
        }
    }

    pub fn invalidate_bounds(&mut self) {
        self.blocks.iter_mut().for_each(|block| block.bounds = None);
    }

    /// Returns whether some figure may have a negative scale, which needs draws with the other
    /// winding.
    pub fn any_mirrored(&self) -> bool {
        self.blocks.iter().any(|block| block.mirrored)
    }

    /// Returns whether some figure may be faded, which needs shaders that can discard pixels.
    pub fn any_faded(&self) -> bool {
        self.blocks.iter().any(|block| block.apply_fade)
    }

    /// Returns the bounds of all visible figures, if there are any. `radii` has each outfit's
    /// radius at a scale of 1.
    pub fn bounds(&mut self, rows: &InstanceTable, radii: &[f32]) -> Option<CrowdBounds> {
        let block_bounds = self.blocks.iter_mut().enumerate().map(|(index, block)| {
            *block.bounds.get_or_insert_with(|| {
                figure_bounds(rows, radii, index).fold(CrowdBounds::EMPTY, CrowdBounds::union)
            })
        });
        Some(block_bounds.fold(CrowdBounds::EMPTY, CrowdBounds::union))
            .filter(|bounds| bounds.radius > 0.0)
    }

    /// Returns the bounds of the figures in a region, if there are any. `margin` says how far inside
    /// it a figure's origin is, given the figure's radius, and is no less for a larger figure. `all`
    /// is what [`bounds`](Self::bounds) has just returned.
    ///
    /// When too many blocks straddle the region's edge, the rest are taken whole.
    pub fn bounds_within(
        &self,
        rows: &InstanceTable,
        radii: &[f32],
        all: CrowdBounds,
        margin: impl Fn(Vec3, f32) -> f32,
    ) -> Option<CrowdBounds> {
        let is_inside = |bounds: &CrowdBounds| {
            let origins = bounds.origins();
            margin(origins.centre, bounds.smallest) >= origins.radius
        };
        if is_inside(&all) {
            return Some(all);
        }
        let (mut within, mut searches_left) = (CrowdBounds::EMPTY, MAX_SEARCHED_BLOCKS);
        for (index, block) in self.blocks.iter().enumerate() {
            let Some(bounds) = block.bounds.filter(|&bounds| within.union(bounds) != within) else {
                continue;
            };
            let origins = bounds.origins();
            if margin(origins.centre, bounds.radius) < -origins.radius {
                continue;
            }
            within = if searches_left == 0 || is_inside(&bounds) {
                within.union(bounds)
            } else {
                searches_left -= 1;
                figure_bounds(rows, radii, index).filter(is_inside).fold(within, CrowdBounds::union)
            };
        }
        Some(within).filter(|bounds| bounds.radius > 0.0)
    }
}

/// Returns the bounds of each visible figure in a block.
#[inline]
fn figure_bounds(
    rows: &InstanceTable,
    radii: &[f32],
    block: usize,
) -> impl Iterator<Item = CrowdBounds> {
    let transforms = &rows.transforms.values[block * BLOCK..][..BLOCK];
    let styles = &rows.styles.values[block * BLOCK..][..BLOCK];
    transforms.iter().zip(styles).filter_map(move |(transform, style)| {
        let radius = radii.get(style.outfit as usize).filter(|_| style.is_visible())?;
        let at = Vec3A::from(transform.translation);
        let radius = radius * Vec3::from(transform.scale).abs().max_element();
        Some(CrowdBounds { min: at, max: at, radius, smallest: radius })
    })
}
