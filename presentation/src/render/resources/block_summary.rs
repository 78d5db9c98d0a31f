//! What the CPU must know of the whole crowd, kept for each block so that only changes cost time.

use std::ops::Range;

use glam::{Vec3, Vec3A};

use crate::instances::blocks::BLOCK;
use crate::instances::table::InstanceTable;

/// Where the figures are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    /// The box around their origins.
    pub min: Vec3A,
    pub max: Vec3A,
    /// The farthest that any of them reaches from its origin.
    pub reach: f32,
}

impl Field {
    const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY, reach: 0.0 };

    #[inline]
    fn joined(self, other: Self) -> Self {
        let reach = if other.reach > self.reach { other.reach } else { self.reach };
        Self { min: self.min.min(other.min), max: self.max.max(other.max), reach }
    }
}

#[derive(Clone, Copy, Default)]
struct Block {
    mirrored: bool,
    faded: bool,
    /// `None` until it is asked for after a change.
    field: Option<Field>,
}

#[derive(Default)]
pub(crate) struct Survey {
    blocks: Vec<Block>,
}

impl Survey {
    pub fn resize(&mut self, rows: usize) {
        self.blocks.resize(rows / BLOCK, Block::default());
    }

    pub fn note_spots(&mut self, rows: &InstanceTable, changed: Range<usize>) {
        for index in changed.start / BLOCK..changed.end.div_ceil(BLOCK) {
            let signs =
                rows.transforms.values[index * BLOCK..][..BLOCK].iter().fold(0, |signs, spot| {
                    let [x, y, z] = spot.scale.map(f32::to_bits);
                    signs | (x ^ y ^ z)
                });
            self.blocks[index] =
                Block { mirrored: signs >> 31 != 0, field: None, ..self.blocks[index] };
        }
    }

    pub fn note_styles(&mut self, rows: &InstanceTable, changed: Range<usize>) {
        for index in changed.start / BLOCK..changed.end.div_ceil(BLOCK) {
            let styles = rows.styles.values[index * BLOCK..][..BLOCK].iter();
            let least = styles.fold(u8::MAX, |least, style| least & style.fade & style.tint[3]);
            self.blocks[index] =
                Block { faded: least != u8::MAX, field: None, ..self.blocks[index] };
        }
    }

    pub fn note_outfits(&mut self) {
        self.blocks.iter_mut().for_each(|block| block.field = None);
    }

    /// Whether some figure may have a negative scale, which needs draws with the other winding.
    pub fn any_mirrored(&self) -> bool {
        self.blocks.iter().any(|block| block.mirrored)
    }

    /// Whether some figure may be see-through, which needs shaders that can drop pixels.
    pub fn any_faded(&self) -> bool {
        self.blocks.iter().any(|block| block.faded)
    }

    /// `reaches` has each outfit's reach at a scale of 1. With no figure in sight there is no field.
    pub fn field(&mut self, rows: &InstanceTable, reaches: &[f32]) -> Option<Field> {
        let spots = rows.transforms.values.chunks_exact(BLOCK);
        let blocks = self.blocks.iter_mut().zip(spots.zip(rows.styles.values.chunks_exact(BLOCK)));
        let fields = blocks.map(|(block, (spots, styles))| {
            *block.field.get_or_insert_with(|| {
                let figures = spots.iter().zip(styles).filter_map(|(spot, style)| {
                    let reach =
                        reaches.get(style.outfit as usize).filter(|_| style.is_visible())?;
                    let at = Vec3A::from(spot.translation);
                    let size = Vec3::from(spot.scale).abs().max_element();
                    Some(Field { min: at, max: at, reach: reach * size })
                });
                figures.fold(Field::EMPTY, Field::joined)
            })
        });
        Some(fields.fold(Field::EMPTY, Field::joined)).filter(|field| field.reach > 0.0)
    }
}
