//! Finds the colours that cover most of a model, by greedy clustering of a histogram of its surface.

use std::collections::BTreeMap;

use glam::Vec3;

use super::color_key::ColorKey;
use super::surface_points;
use super::swatches::{is_of_swatch, keyed_maps};
use crate::color::{Color, linear_from_bytes};
use crate::model::Model;
use crate::model::material::Alpha;

const MAX_COLORS: usize = 16;
/// A colour that covers less than this share of the surface is not listed.
const MIN_SHARE: f32 = 0.002;
/// Only this many of the fullest bins are tried as the middle of a cluster.
const MAX_CANDIDATES: usize = 256;

/// A colour that covers some of a model, with its lighter and darker shades.
#[derive(Clone, Debug, PartialEq)]
pub struct MainColor {
    color: Color,
    share: f32,
    centre: Vec3,
    parts: Vec<(String, f32)>,
}

impl MainColor {
    /// The colour to give [`Region::color`](crate::Region::color) to choose these shades.
    pub fn color(&self) -> Color {
        self.color
    }

    /// The colour in sRGB, written as `#rrggbb`.
    pub fn hex(&self) -> String {
        let [red, green, blue, _] = self.color.to_bytes();
        format!("#{red:02x}{green:02x}{blue:02x}")
    }

    /// The share of the model's whole surface that it covers, hidden faces included.
    pub fn share(&self) -> f32 {
        self.share
    }

    /// The middle of the area that it covers, in the model's rest pose.
    pub fn centre(&self) -> Vec3 {
        self.centre
    }

    /// The parts that it is on, each with the share of the whole model that it covers there,
    /// largest first.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = (&str, f32)> + Clone {
        self.parts.iter().map(|(name, share)| (name.as_str(), *share))
    }
}

/// The points that have nearly the same colour. Colours and positions are weighted sums.
#[derive(Default)]
struct Bin {
    share: f32,
    color: Vec3,
    position: Vec3,
    parts: BTreeMap<u32, f32>,
}

impl Model {
    /// Up to 16 colours that the model is painted in, by the area that they cover, largest first.
    /// It samples the whole surface, so call it while loading.
    #[doc(alias = "palette")]
    pub fn main_colors(&self) -> Vec<MainColor> {
        let mut bins = self.color_histogram();
        let mut colors = Vec::new();
        while colors.len() < MAX_COLORS {
            // A bin counts for more near the middle of the range, which centres a key on a gradient.
            let covered = |key: ColorKey| -> f32 {
                let fit = |other| key.matches(other, 1.0) + 0.2 * key.matches(other, 0.5);
                bins.iter().map(|(other, bin)| bin.share * fit(*other)).sum()
            };
            let candidates = bins.iter().take(MAX_CANDIDATES).map(|it| (covered(it.0), it));
            let Some((_, (key, middle))) = candidates.max_by(|a, b| a.0.total_cmp(&b.0)) else {
                break;
            };
            let (key, color) = (*key, middle.color / middle.share);
            let mut cluster = Bin::default();
            for (_, bin) in bins.extract_if(.., |(other, _)| key.matches(*other, 1.0) >= 0.5) {
                cluster.share += bin.share;
                cluster.position += bin.position;
                for (part, share) in bin.parts {
                    *cluster.parts.entry(part).or_default() += share;
                }
            }
            if cluster.share < MIN_SHARE {
                break;
            }
            colors.push(self.describe_cluster(color, &cluster));
        }
        colors.sort_by(|a, b| b.share.total_cmp(&a.share));
        colors
    }

    /// Lists the bins with their keys, fullest first.
    fn color_histogram(&self) -> Vec<(ColorKey, Bin)> {
        let mut bins: BTreeMap<([u8; 3], bool), Bin> = BTreeMap::new();
        let maps = keyed_maps(&self.0);
        let add = |point: &surface_points::SurfacePoint| {
            let primitive = &self.0.primitives[point.primitive];
            let material = &self.0.materials[primitive.material as usize];
            if point.share == 0.0 || material.alpha != Alpha::Opaque && point.color.w < 0.1 {
                return;
            }
            let map = maps[primitive.material as usize].as_ref();
            let texel = map.map_or([255; 4], |map| map.texel(map.transformed(point.uvs)));
            let paint = (material.base_color.to_linear() * linear_from_bytes(texel)).truncate();
            let mut color = (paint * point.vertex_color).clamp(Vec3::ZERO, Vec3::ONE);
            let glow = material.emissive_map.as_ref().map_or(material.emissive, |_| Vec3::ZERO);
            if glow.max_element() > color.max_element() {
                color = glow.max(Vec3::ZERO) / glow.max_element().max(1.0);
            }
            let place = color.to_array().map(|it| (31.0 * it.sqrt()) as u8);
            let bin = bins.entry((place, is_of_swatch(texel))).or_default();
            bin.share += point.share;
            bin.color += point.share * color;
            bin.position += point.share * point.position;
            *bin.parts.entry(primitive.part).or_default() += point.share;
        };
        surface_points::for_each(&self.0, |_| true, add);
        let keyed = bins.into_iter().map(|((_, is_swatch), bin)| {
            (ColorKey::of(bin.color / bin.share).with_swatch(is_swatch), bin)
        });
        let mut bins: Vec<_> = keyed.collect();
        bins.sort_by(|a, b| b.1.share.total_cmp(&a.1.share));
        bins
    }

    fn describe_cluster(&self, color: Vec3, cluster: &Bin) -> MainColor {
        let mut by_name: BTreeMap<&str, f32> = BTreeMap::new();
        for (&part, share) in &cluster.parts {
            *by_name.entry(&self.0.parts[part as usize]).or_default() += share;
        }
        let mut parts: Vec<_> =
            by_name.into_iter().map(|(name, share)| (name.to_owned(), share)).collect();
        parts.sort_by(|a, b| b.1.total_cmp(&a.1));
        MainColor {
            color: Color::linear(color.x, color.y, color.z),
            share: cluster.share,
            centre: cluster.position / cluster.share,
            parts,
        }
    }
}
