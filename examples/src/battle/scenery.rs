//! Builds the battle's scenery: the grass, a wood around it, the light and the first camera. The
//! grass texture is fractal value noise.

use std::f32::consts::TAU;

use throng::glam::{Affine2, Quat, Vec2, Vec3};
use throng::{
    Color, Fog, Footing, Look, Material, Mesh, Model, ModelBuilder, Orbit, Placement, Scene,
    Texture,
};

use super::prefabs::CharacterFlags;
use super::{hills, light};
use crate::error::CommandResult;
use crate::flags::PictureFlags;

/// The grass repeats after this many metres, and has this many pixels a side.
const TILE_METRES: f32 = 48.0;
const TILE_PIXELS: u32 = 512;
const MAX_TREES: f32 = 6000.0;
/// The ground and the fog stop growing when the camera is this many metres away.
const MAX_EYE_DISTANCE: f32 = 1e9;

/// Spawns the scenery, and returns the camera's orbit.
pub fn spawn(
    scene: &mut Scene,
    half_extent: Vec2,
    &CharacterFlags { night, hills, .. }: &CharacterFlags,
    flags: &PictureFlags,
) -> CommandResult<Orbit> {
    let (eye, target) = (
        flags.eye.unwrap_or(Vec3::new(23.0, 9.0, 5.0)),
        flags.target.unwrap_or(Vec3::new(0.0, 0.5, 0.0)),
    );
    let view_distance =
        1.5 * half_extent.length() + 2.0 * eye.length().min(MAX_EYE_DISTANCE) + 250.0;
    *scene.environment_mut() = light::environment(night, &flags.settings())
        .with_fog(Fog::between(0.1 * view_distance, view_distance));

    let side = 2.0 * (half_extent.length() + 2.0 * view_distance);
    let grass = grass()?;
    if hills {
        scene.set_terrain(hills::terrain(half_extent, grass.clone(), TILE_METRES)?)?;
    }
    let grass = grass.with_transform(Affine2::from_scale(Vec2::splat(side / TILE_METRES)));
    let ground = Model::shape(
        Mesh::plane(side, side),
        Material::new(Color::WHITE).with_roughness(1.0).with_base_color_map(grass),
    );
    // The plain goes on past the hills, just under their rim.
    let level = Placement::at(0.0, if hills { -0.05 } else { 0.0 }, 0.0);
    scene.spawn_look(Look::new(ground).casts_shadow(false), level)?;
    spawn_trees(scene, half_extent)?;

    // The flags' heights count from the ground at the target.
    let lift = Vec3::Y * scene.terrain().map_or(0.0, |hills| hills.height(target.x, target.z));
    let mut orbit = Orbit::looking_at(eye + lift, target + lift);
    orbit.distance_limits = [1.5, view_distance.max(orbit.distance)];
    *scene.camera_mut() = scene.terrain().map_or(orbit.camera(), |it| orbit.camera_above(it));
    Ok(orbit)
}

/// Returns a number from 0 to 1 that depends only on its arguments.
fn hash_to_unit(x: u32, y: u32, salt: u32) -> f32 {
    let mixed = (u64::from(x) << 40 ^ u64::from(y) << 16 ^ u64::from(salt))
        .wrapping_add(1)
        .wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 40) as f32 / 16_777_216.0
}

/// Returns value noise from 0 to 1 on a lattice of `cells` a side, which tiles over the unit
/// square.
fn value_noise(at: Vec2, cells: u32) -> f32 {
    let scaled = at * cells as f32;
    let (corner, within) = (scaled.as_uvec2(), scaled.fract());
    let ease = within * within * (3.0 - 2.0 * within);
    let row = |down: u32| {
        let [left, right] = [0, 1].map(|across| {
            hash_to_unit((corner.x + across) % cells, (corner.y + down) % cells, cells)
        });
        left + (right - left) * ease.x
    };
    row(0) + (row(1) - row(0)) * ease.y
}

fn grass() -> CommandResult<Texture> {
    let [dark, light, earth] = [0x55743a, 0x7f9a4a, 0x8c7c54].map(Color::hex);
    let pixel = |index: u32| {
        let at = Vec2::new((index % TILE_PIXELS) as f32, (index / TILE_PIXELS) as f32)
            / TILE_PIXELS as f32;
        let fine = 0.6 * value_noise(at, 97) + 0.4 * value_noise(at, 256);
        let lush = 0.25 * value_noise(at, 7) + 0.3 * value_noise(at, 23) + 0.45 * fine;
        let worn = 0.45 * value_noise(at, 11) + 0.35 * value_noise(at, 37) + 0.2 * fine;
        dark.mix(light, lush).mix(earth, (5.0 * (worn - 0.58)).clamp(0.0, 0.6)).to_bytes()
    };
    Ok(Texture::from_rgba(
        TILE_PIXELS,
        TILE_PIXELS,
        (0..TILE_PIXELS * TILE_PIXELS).flat_map(pixel).collect(),
    )?)
}

fn spawn_trees(scene: &mut Scene, half_extent: Vec2) -> CommandResult {
    let mut fir = ModelBuilder::new("fir");
    let root = fir.bone("root", None, Placement::IDENTITY);
    fir.part("trunk", root, Mesh::cylinder(0.25, 2.0).placed(Vec3::Y), Color::hex(0x5b4330));
    for (radius, height, middle) in [(2.2, 3.4, 3.0), (1.7, 3.0, 4.7), (1.1, 2.6, 6.3)] {
        fir.part(
            "needles",
            root,
            Mesh::cone(radius, height).placed(Vec3::Y * middle),
            Color::hex(0x33593a),
        );
    }
    let fir = scene.register(Look::new(fir.build()?).footing(Footing::Stand))?;
    // On a slope, the downhill side of a trunk must still reach the ground.
    let depth = if scene.terrain().is_some() { -0.2 } else { 0.0 };
    for tree in 0..(3.0 * half_extent.element_sum()).min(MAX_TREES) as u32 {
        let direction = Vec2::from_angle(TAU * hash_to_unit(tree, 0, 0));
        let edge = (half_extent / direction.abs()).min_element();
        let position = direction * (edge + 14.0 + 70.0 * hash_to_unit(tree, 1, 0).powi(2));
        let turn = Quat::from_rotation_y(TAU * hash_to_unit(tree, 2, 0));
        scene.spawn_figure(
            fir,
            Placement::at(position.x, depth, position.y)
                .with_rotation(turn)
                .with_scale(0.8 + 0.8 * hash_to_unit(tree, 3, 0)),
        );
    }
    scene.unregister(fir);
    Ok(())
}
