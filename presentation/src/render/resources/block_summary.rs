//! Summarises the instance table for the CPU: the crowd's bounds, and whether any figure is
//! mirrored or faded. A summary is cached for each block of rows, so only changed blocks cost time.

use glam::{Vec3, Vec3A};

use crate::instances::blocks::{BLOCK, CHUNK, bits, for_each_chunk};
use crate::instances::layout::Style;
use crate::instances::table::InstanceTable;
use crate::instances::transforms::Between;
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
pub(super) struct Block {
    /// For each half of the transforms, this has a bit for each row that is mirrored.
    mirrored: [u64; 2],
    /// This has a bit for each row that is not opaque.
    faded: u64,
    /// This has a bit for each row that has an outline.
    outlined: u64,
    /// This is false until its bounds are asked for after a change.
    has_bounds: bool,
}

impl Block {
    /// Notes that one half of the `changed` rows is new, and which of them are `mirrored`.
    #[inline]
    pub fn update_transforms(&mut self, half: usize, changed: u64, mirrored: u64) {
        self.mirrored[half] = self.mirrored[half] & !changed | mirrored;
        self.has_bounds = false;
    }
}

#[derive(Default)]
pub(crate) struct BlockSummary {
    pub(super) blocks: Vec<Block>,
    /// Each block has its bounds here, once shadows have needed them.
    bounds: Vec<CrowdBounds>,
    /// The bounds hold the figures all the way between these two halves of the transforms.
    halves: [usize; 2],
}

impl BlockSummary {
    /// Starts a frame that has this many rows.
    pub fn begin_update(&mut self, rows: usize, between: Between) {
        self.blocks.resize(rows / BLOCK, Block::default());
        let halves = [between.from, between.to];
        if std::mem::replace(&mut self.halves, halves) != halves {
            self.invalidate_bounds();
        }
    }

    #[inline]
    pub fn update_style(&mut self, row: usize, style: &Style) {
        let (block, bit) = (&mut self.blocks[row / BLOCK], row % BLOCK);
        let is_faded = style.fade & style.tint[3] != u8::MAX;
        block.faded = block.faded & !(1 << bit) | u64::from(is_faded) << bit;
        block.outlined = block.outlined & !(1 << bit) | u64::from(style.is_outlined) << bit;
        block.has_bounds = false;
    }

    pub fn invalidate_bounds(&mut self) {
        self.blocks.iter_mut().for_each(|block| block.has_bounds = false);
    }

    /// Returns whether some figure may have a negative scale, which needs draws with the other
    /// winding.
    pub fn any_mirrored(&self) -> bool {
        self.blocks.iter().any(|block| block.mirrored != [0; 2])
    }

    /// Lists the rows that have outlines.
    pub fn outlined_rows(&self) -> impl Iterator<Item = usize> + '_ {
        let blocks = (0..).step_by(BLOCK).zip(&self.blocks);
        blocks.flat_map(|(first, block)| bits(block.outlined).map(move |bit| first + bit))
    }

    /// Lists the rows that are faded.
    pub fn faded_rows(&self) -> impl Iterator<Item = usize> + '_ {
        let blocks = (0..).step_by(BLOCK).zip(&self.blocks);
        blocks.flat_map(|(first, block)| bits(block.faded).map(move |bit| first + bit))
    }

    /// Returns the bounds of all visible figures, if there are any. `radii` has each outfit's
    /// radius at a scale of 1.
    pub fn bounds(&mut self, rows: &InstanceTable, radii: &[f32]) -> Option<CrowdBounds> {
        self.bounds.resize(self.blocks.len(), CrowdBounds::EMPTY);
        let stale = self.blocks.iter().filter(|block| !block.has_bounds).count();
        let chunks =
            self.blocks.chunks_mut(CHUNK / BLOCK).zip(self.bounds.chunks_mut(CHUNK / BLOCK));
        let chunks = (0..).step_by(CHUNK / BLOCK).zip(chunks);
        for_each_chunk(stale * BLOCK, chunks, |(first, (blocks, bounds))| {
            for (index, (block, bounds)) in (first..).zip(blocks.iter_mut().zip(bounds)) {
                if !std::mem::replace(&mut block.has_bounds, true) {
                    *bounds = figure_bounds(rows, radii, index)
                        .fold(CrowdBounds::EMPTY, CrowdBounds::union);
                }
            }
        });
        Some(self.bounds.iter().copied().fold(CrowdBounds::EMPTY, CrowdBounds::union))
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
        let may_be_inside = |figure: &CrowdBounds| {
            let path = figure.origins();
            margin(path.centre, figure.radius) >= -path.radius
        };
        if is_inside(&all) {
            return Some(all);
        }
        let (mut within, mut searches_left) = (CrowdBounds::EMPTY, MAX_SEARCHED_BLOCKS);
        for (index, &bounds) in self.bounds.iter().enumerate() {
            if within.union(bounds) == within {
                continue;
            }
            let origins = bounds.origins();
            if margin(origins.centre, bounds.radius) < -origins.radius {
                continue;
            }
            within = if searches_left == 0 || is_inside(&bounds) {
                within.union(bounds)
            } else {
                searches_left -= 1;
                figure_bounds(rows, radii, index)
                    .filter(may_be_inside)
                    .fold(within, CrowdBounds::union)
            };
        }
        Some(within).filter(|bounds| bounds.radius > 0.0)
    }
}

/// Returns the bounds of each visible figure in a block, on its way from one tick to the next.
#[inline]
fn figure_bounds(
    rows: &InstanceTable,
    radii: &[f32],
    block: usize,
) -> impl Iterator<Item = CrowdBounds> {
    let styles = &rows.styles.values[block * BLOCK..][..BLOCK];
    // Taking the rows that follow entities apart from the others keeps the branches predictable.
    let following = rows.transforms.following(block);
    bits(following).chain(bits(!following)).filter_map(move |bit| {
        let (row, style) = (block * BLOCK + bit, &styles[bit]);
        let radius = radii.get(style.outfit as usize).filter(|_| style.is_visible())?;
        let ([min, max], scale) = rows.swept(row);
        let radius = radius * scale;
        Some(CrowdBounds { min: min.into(), max: max.into(), radius, smallest: radius })
    })
}
