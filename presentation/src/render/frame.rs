//! Fills the frame's uniforms from the camera and the environment.

use std::f32::consts::TAU;

use bytemuck::Zeroable;
use glam::{Vec3, Vec4};

use super::layout::{CASCADES, FrameUniforms, LANES};
use super::settings::{Settings, within};
use crate::color::Color;
use crate::scene::Scene;

/// `outline.wgsl` searches this far at most, in pixels.
const MAX_OUTLINE_WIDTH: f32 = 16.0;

impl FrameUniforms {
    /// Makes the uniforms of a frame with no shadows or lights. The layout of the scratch memory is
    /// filled in later.
    pub fn new(scene: &Scene, settings: &Settings, size: [u32; 2]) -> Self {
        let (camera, environment) = (scene.camera(), scene.environment_with_map());
        let map = scene.environment_map();
        let is_flat = environment.zenith == environment.horizon
            && within(environment.sun_glow, 0.0, 1.0) == 0.0
            && !map.is_some_and(|map| map.is_background);
        let (height, aspect) = (size[1] as f32, size[0] as f32 / size[1] as f32);
        let clip = camera.clip_from_offset(aspect);
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip.row(row));
        let plane = |plane: Vec4| {
            let length = plane.truncate().length();
            if length > 0.0 { plane / length } else { Vec4::W }.to_array()
        };
        let (width, spread) =
            (camera.height_at(0.0), camera.height_at(1.0) - camera.height_at(0.0));
        let rgb = |color: Color| color.to_linear().truncate().to_array();
        let map_texels = map.map_or(0.0, |map| map.image.levels[0].width as f32);
        let has_shadow_distance = spread > 0.0 && !settings.shadow_distance.is_nan();
        Self {
            clip_from_offset: clip.to_cols_array(),
            frustum_planes: [w + x, w - x, w + y, w - y, w - z, z].map(plane),
            cascade_stretch: [1.0; CASCADES],
            cascade_texels: settings.cascade_texels() as f32,
            shadow_distance: match has_shadow_distance {
                true => settings.shadow_distance.max(1e-6),
                false => f32::INFINITY,
            },
            exposure: settings.exposure_factor(),
            flat_background: is_flat.into(),
            map_intensity: map.map_or(0.0, |map| map.intensity * map.image.unit),
            map_turns: map.map_or(0.0, |map| (map.rotation / TAU).fract()),
            map_level: (map_texels * spread / (TAU * height)).max(1.0).log2(),
            sun_glow: within(environment.sun_glow, 0.0, 1e6),
            eye: camera.eye.into(),
            detail: if settings.detail > 0.0 { settings.detail.min(1e6) } else { 0.0 },
            forward: camera.forward().into(),
            pixel_width: width / height,
            right: (camera.rotation * Vec3::X * 0.5 * spread * aspect).into(),
            pixel_spread: spread / height,
            up: (camera.rotation * Vec3::Y * 0.5 * spread).into(),
            views: 1,
            to_sun: (-environment.sun_direction).normalize_or(Vec3::Y).into(),
            sun: rgb(environment.sun),
            fog_start: environment.fog.map_or(0.0, |fog| fog.start),
            sky_light: rgb(environment.sky_light),
            fog_rate: environment.fog.map_or(0.0, |fog| (fog.end - fog.start).max(1e-6).recip()),
            ground_light: rgb(environment.ground_light),
            zenith: environment.zenith.to_linear().into(),
            horizon: environment.horizon.to_linear().into(),
            ..Self::zeroed()
        }
    }

    /// Numbers the views that follow the camera's and the cascades', once those are known.
    pub fn add_views(&mut self, settings: &Settings, has_outlines: bool) {
        self.all_views = self.views;
        if has_outlines && settings.outline_width > 0.0 {
            self.outline_width = settings.outline_width.min(MAX_OUTLINE_WIDTH);
            (self.outline_view, self.all_views) = (self.all_views, self.all_views + 1);
        }
        if settings.lod_fade && self.detail > 0.0 {
            (self.cross_fade_view, self.all_views) = (self.all_views, self.all_views + 2);
        }
    }

    /// Returns the number of indirect draws in all views, and lanes.
    pub fn draw_count(&self) -> u32 {
        LANES as u32 * self.all_views * self.draws_per_list
    }
}
