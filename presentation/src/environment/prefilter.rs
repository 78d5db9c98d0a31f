//! Prefilters an equirectangular image for ever rougher surfaces, by convolving it with the GGX lobe.
//!
//! Every texel within a lobe is summed. Unlike random sampling, that leaves no blotches around a
//! small bright sun. It is cheap because all texels of a row share one list of weights, and because
//! the wider a lobe is, the smaller its image.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

/// This is the width of the level that a mirror reflects. Each later one is half as wide.
const MIRROR_WIDTH: usize = 1024;
/// This many levels follow that one, as in `sky.wgsl`. The last is for a roughness of 1.
const PREFILTERED_LEVELS: usize = 5;
/// Wider levels serve only the background, up to this width.
const MAX_WIDTH: usize = 4096;
/// A lobe ends where it has fallen to this share of its peak.
const LOBE_CUTOFF: f32 = 1e-3;
/// This is the largest value of a 16-bit float.
const MAX_LIGHT: f32 = 65_504.0;
/// A finite pixel counts as at most this bright, so that sums cannot overflow.
const MAX_SOURCE_LIGHT: f32 = 1e15;

/// One mip level, twice as wide as it is tall, in RGBA of 16-bit floats.
pub(crate) struct MapLevel {
    pub width: u32,
    pub texels: Vec<[u16; 4]>,
}

pub(crate) struct Prefiltered {
    pub levels: Vec<MapLevel>,
    /// A texel of 1 stands for this much light, so that an image in any unit fits 16-bit floats.
    pub unit: f32,
    /// These are the irradiance of a surface that faces up, and of one that faces down.
    pub from_above: Vec3,
    pub from_below: Vec3,
}

/// An equirectangular image that is twice as wide as it is tall.
struct Panorama {
    width: usize,
    texels: Vec<Vec3A>,
}

/// Prefilters rows of linear RGB, of which there is at least one pixel.
pub(crate) fn prefilter(size: [usize; 2], rgb: &[[f32; 3]]) -> Prefiltered {
    let width = size[0].next_power_of_two().clamp(MIRROR_WIDTH, MAX_WIDTH);
    let mut sharp = Panorama::resampled(size, rgb, width);
    let mean = sharp.texels.iter().map(|it| f64::from(it.max_element())).sum::<f64>()
        / sharp.texels.len() as f64;
    let unit = mean.clamp(1e-12, 1e15).log2().round().exp2() as f32;
    let mut levels = vec![sharp.to_level(unit)];
    while sharp.width > MIRROR_WIDTH {
        sharp = sharp.halved();
        levels.push(sharp.to_level(unit));
    }
    let (mut from_above, mut from_below) = (Vec3::ZERO, Vec3::ZERO);
    for level in 1..=PREFILTERED_LEVELS {
        sharp = sharp.halved();
        let blurred = sharp.convolved((level as f32 / PREFILTERED_LEVELS as f32).powi(2));
        levels.push(blurred.to_level(unit));
        let mean = |row: usize| blurred.row(row).iter().sum::<Vec3A>() / blurred.width as f32;
        (from_above, from_below) = (mean(0).into(), mean(blurred.width / 2 - 1).into());
    }
    Prefiltered { levels, unit, from_above, from_below }
}

impl Panorama {
    fn from_rows(width: usize, fill: impl Fn(usize, &mut [Vec3A]) + Sync) -> Self {
        let mut texels = vec![Vec3A::ZERO; width * width / 2];
        texels.par_chunks_mut(width).enumerate().for_each(|(y, row)| fill(y, row));
        Self { width, texels }
    }

    fn row(&self, y: usize) -> &[Vec3A] {
        &self.texels[y * self.width..][..self.width]
    }

    /// Scales an image with a tent filter. Negative values and NaN become 0, and infinity `MAX_LIGHT`.
    fn resampled(size: [usize; 2], rgb: &[[f32; 3]], width: usize) -> Self {
        let taps = |index: usize, from: usize, to: usize| -> Vec<(isize, f32)> {
            let scale = from as f32 / to as f32;
            let (middle, reach) = ((index as f32 + 0.5) * scale - 0.5, scale.max(1.0));
            let within = (middle - reach).floor() as isize + 1..(middle + reach).ceil() as isize;
            within.map(|at| (at, 1.0 - (at as f32 - middle).abs() / reach)).collect()
        };
        let columns: Vec<_> = (0..width).map(|x| taps(x, size[0], width)).collect();
        let light = |value: f32| match value {
            f32::INFINITY => MAX_LIGHT,
            0.0.. => value.min(MAX_SOURCE_LIGHT),
            _ => 0.0,
        };
        Self::from_rows(width, |y, row| {
            let rows = taps(y, size[1], width / 2);
            for (texel, columns) in row.iter_mut().zip(&columns) {
                let mut total = 0.0;
                for &(y, row_weight) in &rows {
                    let start = y.clamp(0, size[1] as isize - 1) as usize * size[0];
                    for &(x, weight) in columns {
                        let pixel = rgb[start + x.rem_euclid(size[0] as isize) as usize];
                        *texel += row_weight * weight * Vec3A::from(pixel.map(light));
                        total += row_weight * weight;
                    }
                }
                *texel /= total;
            }
        })
    }

    /// Returns the angle between straight up and the middle of a row.
    fn polar_angle(&self, y: usize) -> f32 {
        PI * (y as f32 + 0.5) / (self.width / 2) as f32
    }

    /// Averages each four texels by their areas on the sphere.
    fn halved(&self) -> Self {
        Self::from_rows(self.width / 2, |y, row| {
            let [upper, lower] =
                [2 * y, 2 * y + 1].map(|y| (self.row(y), self.polar_angle(y).sin()));
            for (x, texel) in row.iter_mut().enumerate() {
                let pair = |(row, area): (&[Vec3A], f32)| (row[2 * x] + row[2 * x + 1]) * area;
                *texel = (pair(upper) + pair(lower)) / (2.0 * (upper.1 + lower.1));
            }
        })
    }

    /// Convolves with the lobe of a surface that is seen head on. At a roughness of 1 that is the
    /// cosine lobe, so the result is the irradiance.
    fn convolved(&self, roughness: f32) -> Self {
        let (width, alpha_squared) = (self.width, roughness.powi(4));
        let lobe = |cosine: f32| {
            let spread = 0.5 * (1.0 + cosine) * alpha_squared + 0.5 * (1.0 - cosine).max(0.0);
            cosine.max(0.0) * (alpha_squared / spread).powi(2) - LOBE_CUTOFF
        };
        Self::from_rows(width, |y, row| {
            let mut total = 0.0;
            for other_y in 0..width / 2 {
                let (own, other) = (self.polar_angle(y), self.polar_angle(other_y));
                let (level, aside) = ((own - other).cos(), own.sin() * other.sin());
                let source = self.row(other_y);
                for apart in 0..=width / 2 {
                    let turn = (TAU * apart as f32 / width as f32).cos();
                    let weight = lobe(level - aside * (1.0 - turn)) * other.sin();
                    if weight <= 0.0 {
                        break;
                    }
                    // The texel straight ahead, and the one opposite, would be counted twice.
                    let weight = if apart % (width / 2) == 0 { 0.5 * weight } else { weight };
                    total += 2.0 * weight;
                    for (x, texel) in row.iter_mut().enumerate() {
                        let [right, left] = [x + apart, x + width - apart].map(|x| x & (width - 1));
                        *texel += weight * (source[right] + source[left]);
                    }
                }
            }
            row.iter_mut().for_each(|texel| *texel /= total);
        })
    }

    fn to_level(&self, unit: f32) -> MapLevel {
        let half = |value: f32| meshopt::quantize_half((value / unit).min(MAX_LIGHT));
        let texels = self.texels.par_iter().map(|texel| texel.extend(unit).to_array().map(half));
        MapLevel { width: self.width as u32, texels: texels.collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn even_light_stays_even_at_every_roughness() {
        let filtered = prefilter([3, 5], &[[0.5, 1.0, 2.0]; 15]);
        let widths: Vec<u32> = filtered.levels.iter().map(|level| level.width).collect();
        assert_eq!(widths, [1024, 512, 256, 128, 64, 32]);
        let expected = [0.25, 0.5, 1.0, 1.0].map(meshopt::quantize_half);
        assert_eq!(filtered.unit, 2.0);
        assert!(filtered.levels.iter().flat_map(|level| &level.texels).all(|it| *it == expected));
    }

    #[test]
    fn a_small_bright_lamp_gives_the_irradiance_of_its_solid_angle() {
        // The top 16 of 512 rows are a cap whose irradiance is its angle's sine squared.
        let lamp = |index: usize| [if index < 16 * 1024 { 100.0 } else { 0.0 }; 3];
        let filtered = prefilter([1024, 512], &(0..1024 * 512).map(lamp).collect::<Vec<_>>());
        let expected = 100.0 * (PI * 16.0 / 512.0).sin().powi(2);
        assert!((filtered.from_above.x / expected - 1.0).abs() < 0.02, "{}", filtered.from_above);
        assert_eq!(filtered.from_below, Vec3::ZERO);
    }
}
