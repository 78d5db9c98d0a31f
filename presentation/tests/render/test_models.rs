//! This module builds the models that the tests draw.

use std::f32::consts::FRAC_PI_2;

use throng_presentation::glam::{Quat, Vec2, Vec3};
use throng_presentation::{
    ClipBuilder, Color, Keys, Material, Mesh, Model, ModelBuilder, Placement, Texture,
};

pub const RED: Color = Color::linear(1.0, 0.0, 0.0);
pub const GREEN: Color = Color::linear(0.0, 1.0, 0.0);
pub const BLUE: Color = Color::linear(0.0, 0.0, 1.0);

/// Loads a real model from `THRONG_SAMPLES`.
pub fn sample(path: &str) -> Model {
    let samples = std::env::var_os("THRONG_SAMPLES").expect("THRONG_SAMPLES is set");
    Model::load(std::path::Path::new(&samples).join("assets").join(path)).unwrap()
}

pub fn rotation_about_z(degrees: f32) -> Quat {
    Quat::from_rotation_z(degrees.to_radians())
}

/// Returns a square that faces +Z, with the texture's top left at its top left.
pub fn quad(side: f32) -> Mesh {
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(Vec2::from);
    Mesh::new(corners.map(|at| (0.5 * side * at).extend(0.0)), [0, 1, 2, 0, 2, 3])
        .with_normals([Vec3::Z; 4])
        .with_uvs(corners.map(|at| 0.5 + 0.5 * at * Vec2::new(1.0, -1.0)))
}

pub fn unlit(color: Color) -> Material {
    Material::new(color).unlit()
}

/// Returns a texture of one line of texels with hard edges.
pub fn stripes(texels: &[[u8; 4]]) -> Texture {
    Texture::from_rgba(texels.len() as u32, 1, texels.concat()).unwrap().pixelated()
}

/// Returns a limb that stands one metre up from the origin. Its clips hold it 60 degrees to either
/// side, topple it to -X, and send it 10 m along X.
pub fn limb() -> Model {
    let mut model = ModelBuilder::new("limb");
    let bone = model.bone("shoulder", None, Placement::IDENTITY);
    let mesh = Mesh::sphere(0.5)
        .placed(Placement { scale: Vec3::new(0.3, 1.0, 0.3), ..Placement::at(0.0, 0.5, 0.0) });
    model.part("limb", bone, mesh, Color::WHITE);
    for (name, from, to) in [("left", 60.0, 60.0), ("right", -60.0, -60.0), ("fall", 0.0, 90.0)] {
        let keys = Keys::linear([(0.0, rotation_about_z(from)), (1.0, rotation_about_z(to))]);
        model.clip(ClipBuilder::new(name).rotation(bone, keys));
    }
    let away = Keys::linear([(0.0, Vec3::X * 10.0), (1.0, Vec3::X * 10.0)]);
    model.clip(ClipBuilder::new("away").translation(bone, away));
    model.build().unwrap()
}

/// Returns a figure 1.7 m tall with a tunic, a head and two legs, which walks and falls on its
/// back.
pub fn walker() -> Model {
    let mut model = ModelBuilder::new("walker");
    let root = model.bone("root", None, Placement::IDENTITY);
    let chest = model.bone("chest", Some(root), Placement::at(0.0, 1.05, 0.0));
    let body = Mesh::sphere(0.3)
        .placed(Placement { scale: Vec3::new(1.0, 1.3, 0.8), ..Placement::IDENTITY });
    model.part("tunic", chest, body, Color::WHITE);
    model.part("head", chest, Mesh::sphere(0.17).placed(Vec3::Y * 0.5), Color::hex(0xe0b090));
    let mut walk = ClipBuilder::new("walk");
    for side in [-1.0, 1.0] {
        let hip = model.bone("hip", Some(root), Placement::at(0.14 * side, 0.8, 0.0));
        let scale = Vec3::new(0.25, 1.0, 0.25);
        let leg = Mesh::sphere(0.42).placed(Placement { scale, ..Placement::at(0.0, -0.38, 0.0) });
        model.part("legs", hip, leg, Color::hex(0x504030));
        let swing = [(0.0, 0.6), (0.5, -0.6), (1.0, 0.6)];
        let swing = swing.map(|(time, angle)| (time, Quat::from_rotation_x(side * angle)));
        walk = walk.rotation(hip, Keys::linear(swing));
    }
    let fall = Keys::linear([(0.0, Quat::IDENTITY), (1.0, Quat::from_rotation_x(-FRAC_PI_2))]);
    model.clip(walk).clip(ClipBuilder::new("fall").rotation(root, fall));
    model.build().unwrap()
}

/// Returns a chain of joints one metre long in all, with a small square on each, which curls up in
/// a second.
pub fn chain(joints: usize, square: f32) -> Model {
    let mut model = ModelBuilder::new("chain");
    let (mut parent, mut curl) = (None, ClipBuilder::new("curl"));
    for _ in 0..joints {
        let bone = model.bone("link", parent, Placement::at(0.0, 1.0 / joints as f32, 0.0));
        model.part("links", bone, quad(square), unlit(Color::WHITE));
        let keys = [(0.0, Quat::IDENTITY), (1.0, rotation_about_z(180.0 / joints as f32))];
        (parent, curl) = (Some(bone), curl.rotation(bone, Keys::linear(keys)));
    }
    model.clip(curl);
    model.build().unwrap()
}
