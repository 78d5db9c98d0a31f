//! Bakes two textures into one, pixel by pixel, for files whose maps are laid out otherwise than in
//! glTF's metallic-roughness model.

use std::collections::HashMap;
use std::sync::Arc;

use image::RgbaImage;
use rayon::prelude::*;

use super::budget::Budget;
use crate::model::error::Fault;
use crate::model::material::Texture;
use crate::workers;

/// Names what is done to each pair of pixels, so that materials which ask for the same share one
/// image.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Operation {
    name: &'static str,
    factor_bits: Vec<u32>,
}

impl Operation {
    /// `factors` are all the numbers that the result depends on, besides the pixels.
    pub fn new(name: &'static str, factors: &[f32]) -> Self {
        Self { name, factor_bits: factors.iter().map(|factor| factor.to_bits()).collect() }
    }
}

/// The baked images of one load. Inputs are known by their addresses, so they must outlive it.
#[derive(Default)]
pub(crate) struct TextureBaker {
    baked: HashMap<(Operation, [Option<*const RgbaImage>; 2]), Arc<RgbaImage>>,
}

impl TextureBaker {
    /// Makes a texture as large as the larger input, which is read as the first one is. An absent
    /// input counts as white, and with neither there is no result.
    pub fn bake(
        &mut self,
        budget: &Budget,
        operation: Operation,
        inputs: [Option<&Texture>; 2],
        pixel: impl Fn([[u8; 4]; 2]) -> [u8; 4] + Sync,
    ) -> Result<Option<Texture>, Fault> {
        let Some(first) = inputs[0].or(inputs[1]) else { return Ok(None) };
        let images = inputs.map(|texture| texture.map(|it| &*it.image));
        let key = (operation, images.map(|image| image.map(std::ptr::from_ref)));
        if let Some(image) = self.baked.get(&key) {
            return Ok(Some(Texture { image: Arc::clone(image), ..first.clone() }));
        }
        let sizes = images.iter().flatten().map(|image| image.dimensions());
        let (width, height) = sizes.fold((1, 1), |a, b| (b.0.max(a.0), b.1.max(a.1)));
        budget.image(4 * width as usize * height as usize)?;
        let mut baked = RgbaImage::new(width, height);
        let bake_row = |(y, row): (usize, &mut [u8])| {
            for (x, out) in (0..).zip(row.as_chunks_mut().0) {
                let nearest = |image: &RgbaImage| {
                    image[(x * image.width() / width, y as u32 * image.height() / height)].0
                };
                *out = pixel(images.map(|image| image.map_or([u8::MAX; 4], nearest)));
            }
        };
        let rows = baked.par_chunks_mut(4 * width as usize).enumerate();
        workers::LOADING.run(|| rows.for_each(bake_row));
        let image = Arc::new(baked);
        self.baked.insert(key, Arc::clone(&image));
        Ok(Some(Texture { image, ..first.clone() }))
    }
}
