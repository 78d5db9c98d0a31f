//! Gives each gradient of an atlas one colour, so that a region takes all of a gradient or none of it.
//!
//! Such an atlas is made of swatches, each of which changes smoothly from its top to its bottom and
//! not at all from side to side. A painted image has no such areas, and is left as it is.

use std::ops::Range;
use std::sync::Arc;

use image::RgbaImage;

use super::color_key::ColorKey;
use crate::color::linear_from_bytes;
use crate::model::data::ModelData;
use crate::model::material::Texture;

/// No channel changes by more than this from one texel of a swatch to the next below it.
const MAX_STEP: u8 = 5;
/// A swatch is at least this many texels wide and tall, and its columns differ by at most `MAX_NOISE`.
const MIN_WIDTH: u32 = 8;
const MIN_HEIGHT: u32 = 16;
const MAX_NOISE: u8 = 2;
/// A swatch's ends are shades of its middle at this tolerance, and no channel of theirs differs by
/// more than `MAX_RANGE`. A wider ramp, such as one from black to white, holds several colours.
const MAX_TOLERANCE: f32 = 3.0;
const MAX_RANGE: u8 = 176;
/// The texels of a swatch are given this alpha, which keys have no other use for.
const SWATCH_ALPHA: u8 = 1;
/// A larger image is taken to be painted.
const MAX_SIDE: u32 = 2048;

/// Returns each material's base colour map as the keys of regions see it.
pub(crate) fn keyed_maps(model: &ModelData) -> Vec<Option<Texture>> {
    let mut images: Vec<(&Arc<RgbaImage>, Arc<RgbaImage>)> = Vec::new();
    let maps = model.materials.iter().map(|material| {
        let map = material.base_color_map.as_ref()?;
        let known = images.iter().position(|(image, _)| Arc::ptr_eq(image, &map.image));
        let at = known.unwrap_or_else(|| {
            images.push((&map.image, with_flat_swatches(&map.image)));
            images.len() - 1
        });
        Some(Texture { image: images[at].1.clone(), ..map.clone() })
    });
    maps.collect()
}

/// Whether a texel of a keyed map lies in a swatch.
pub(crate) fn is_of_swatch(texel: [u8; 4]) -> bool {
    texel[3] == SWATCH_ALPHA
}

/// Fills each swatch with the colour at its middle.
fn with_flat_swatches(image: &Arc<RgbaImage>) -> Arc<RgbaImage> {
    let (mut flat, (width, height)) = (image.clone(), image.dimensions());
    if width < MIN_WIDTH || width.max(height) > MAX_SIDE {
        return flat;
    }
    let mut tops = vec![0; width as usize];
    for y in 1..=height {
        for (x, top) in (0..).zip(&mut tops) {
            if y < height && are_near(image, [x, y - 1], [x, y], MAX_STEP) {
                continue;
            }
            let rows = std::mem::replace(top, y)..y;
            if is_swatch(image, x, rows.clone()) {
                let (mut middle, flat) =
                    (image[(x, rows.start.midpoint(y))], Arc::make_mut(&mut flat));
                middle[3] = SWATCH_ALPHA;
                rows.for_each(|y| flat[(x, y)] = middle);
            }
        }
    }
    flat
}

/// Whether a smooth run of one column is a gradient that the columns to one side of it repeat.
fn is_swatch(image: &RgbaImage, x: u32, rows: Range<u32>) -> bool {
    let (first, last) = (rows.start, rows.end - 1);
    if rows.end - first < MIN_HEIGHT || are_near(image, [x, first], [x, last], MAX_NOISE) {
        return false;
    }
    let repeats = |other: u32| {
        other < image.width()
            && rows.clone().all(|y| are_near(image, [x, y], [other, y], MAX_NOISE))
    };
    let key = |y| ColorKey::of(linear_from_bytes(image[(x, y)].0).truncate());
    let is_shade = |y| key(first.midpoint(last)).matches(key(y), MAX_TOLERANCE) > 0.5;
    (repeats(x + MIN_WIDTH / 2) || repeats(x.wrapping_sub(MIN_WIDTH / 2)))
        && are_near(image, [x, first], [x, last], MAX_RANGE)
        && is_shade(first)
        && is_shade(last)
}

fn are_near(image: &RgbaImage, one: [u32; 2], other: [u32; 2], most: u8) -> bool {
    let [one, other] = [one, other].map(|[x, y]| image[(x, y)].0);
    one.into_iter().zip(other).all(|(one, other)| one.abs_diff(other) <= most)
}
