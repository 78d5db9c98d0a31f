//! Makes the fighters differ in what they carry, in build and in the shade of their team's colour.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use throng::glam::{Quat, Vec3, vec3};
use throng::{
    Attachment, Color, ColorSlot, Material, Mesh, Model, ModelBuilder, Placement, Prefab,
};

use crate::error::CommandResult;

const WOOD: u32 = 0x8a5a30;
const LEATHER: u32 = 0x5a3820;
const FEATHER: u32 = 0xeadfc2;

/// Gives a prefab's fighters different builds: slight, lanky, stocky and huge among the ordinary.
pub fn with_builds(fighter: Prefab) -> Prefab {
    let builds = [(1.0, 1.0), (1.04, 0.97), (0.9, 0.92), (0.9, 1.06), (1.16, 0.93), (1.16, 1.09)];
    fighter.pick_scale(builds.map(|(width, height)| vec3(width, height, width)))
}

/// Gives a prefab's fighters shades of one colour: in their team region if they have one, and
/// otherwise as their tint.
pub fn with_shades(fighter: Prefab, color: Color, shades: &[f32], has_region: bool) -> Prefab {
    let shade = |&factor: &f32| {
        let linear = factor * color.to_linear();
        Color::linear(linear.x, linear.y, linear.z)
    };
    match has_region {
        true => fighter.pick_color(ColorSlot::Team, shades.iter().map(shade)),
        false => fighter.pick_tint(shades.iter().map(shade)),
    }
}

pub fn shield() -> Attachment {
    Attachment::new(Model::shield(), "hand.l").tint_parts(["cloth"])
}

/// Gives the built-in soldier one of three weapons and one of two shields, and a few a banner.
pub fn with_melee_gear(soldier: Prefab) -> CommandResult<Prefab> {
    let weapons = [Model::sword(), Model::sword(), axe()?, mace()?];
    let buckler = Attachment::new(buckler()?, "hand.l").tint_parts(["cloth"]);
    let banner = Attachment::new(banner()?, "chest").tint_parts(["cloth"]);
    Ok(soldier
        .pick_gear(weapons.map(|weapon| Attachment::new(weapon, "hand.r")))
        .pick_gear([shield(), buckler])
        .pick_gear((0..8).map(|place| (place == 0).then(|| banner.clone()))))
}

/// Gives the built-in soldier a bow, and most a quiver.
pub fn with_archer_gear(soldier: Prefab) -> CommandResult<Prefab> {
    let slung = Placement::at(0.0, 0.05, -0.22).with_rotation(Quat::from_rotation_z(0.45));
    let quiver = Some(Attachment::new(quiver()?, "chest").offset(slung));
    let archer = soldier.attach(Attachment::new(Model::bow(), "hand.l"));
    Ok(archer.pick_gear([quiver.clone(), quiver, None]))
}

fn steel() -> Material {
    Material::new(Color::hex(0xc2cad4)).with_metallic(0.4).with_roughness(0.45)
}

fn matt(color: u32) -> Material {
    Material::new(Color::hex(color))
}

fn block(size: [f32; 3], at: impl Into<Placement>) -> Mesh {
    Mesh::cuboid(size.into()).placed(at)
}

fn prop<const N: usize>(name: &str, parts: [(&str, Mesh, Material); N]) -> CommandResult<Model> {
    let mut model = ModelBuilder::new(name);
    let grip = model.bone("grip", None, Placement::IDENTITY);
    for (part, mesh, material) in parts {
        model.part(part, grip, mesh, material);
    }
    Ok(model.build()?)
}

fn axe() -> CommandResult<Model> {
    // The blade is a wedge that widens from the haft to its edge.
    let corners = [
        [-0.025, 0.5, -0.04],
        [0.025, 0.5, -0.04],
        [0.025, 0.6, -0.04],
        [-0.025, 0.6, -0.04],
        [0.0, 0.38, 0.22],
        [0.0, 0.7, 0.22],
    ];
    let faces =
        [[0, 2, 1], [0, 3, 2], [0, 1, 4], [2, 3, 5], [1, 2, 5], [1, 5, 4], [0, 4, 5], [0, 5, 3]];
    let blade = Mesh::new(corners, faces.concat()).flat();
    let haft = block([0.04, 0.8, 0.04], Vec3::Y * 0.25);
    prop("axe", [("haft", haft, matt(WOOD)), ("blade", blade, steel())])
}

fn mace() -> CommandResult<Model> {
    let head = |turn| {
        block([0.12; 3], Placement::at(0.0, 0.55, 0.0).with_rotation(Quat::from_scaled_axis(turn)))
    };
    let haft = block([0.04, 0.66, 0.04], Vec3::Y * 0.19);
    let (upright, tilted) = (head(Vec3::Y * FRAC_PI_4), head(Vec3::X * FRAC_PI_4));
    prop(
        "mace",
        [("haft", haft, matt(LEATHER)), ("head", upright, steel()), ("head", tilted, steel())],
    )
}

fn buckler() -> CommandResult<Model> {
    let facing = |z| Placement::at(0.0, 0.0, z).with_rotation(Quat::from_rotation_x(FRAC_PI_2));
    let rim = Mesh::cylinder(0.26, 0.03).placed(facing(0.08));
    let field = Mesh::cone(0.225, 0.05).placed(facing(0.118));
    let boss = Mesh::cone(0.07, 0.07).placed(facing(0.16));
    prop(
        "buckler",
        [("rim", rim, matt(WOOD)), ("cloth", field, matt(0xf4f4f4)), ("boss", boss, steel())],
    )
}

fn banner() -> CommandResult<Model> {
    let pole = block([0.03, 1.5, 0.03], vec3(0.0, 0.6, -0.24));
    let flag = block([0.012, 0.42, 0.36], vec3(0.0, 1.1, -0.43));
    prop("banner", [("pole", pole, matt(WOOD)), ("cloth", flag, matt(0xf4f4f4))])
}

fn quiver() -> CommandResult<Model> {
    let case = block([0.12, 0.5, 0.1], Vec3::ZERO);
    let arrows = block([0.085, 0.16, 0.06], Vec3::Y * 0.33);
    prop("quiver", [("case", case, matt(LEATHER)), ("arrows", arrows, matt(FEATHER))])
}
