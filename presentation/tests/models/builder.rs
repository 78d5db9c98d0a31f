//! These tests check models that are built in code.

use std::f32::consts::{FRAC_PI_2, PI};

use throng_presentation::ModelErrorKind::{Invalid, Limit};
use throng_presentation::glam::{Quat, Vec3};
use throng_presentation::{
    ClipBuilder, Color, Keys, Mesh, Model, ModelBuilder, Placement, Texture,
};

use crate::fixture::{assert_fails, assert_near};

fn triangle() -> Mesh {
    Mesh::new([Vec3::ZERO, Vec3::X, Vec3::Y], 0..3)
}

/// Returns the signed volume, which is positive only for a closed shape whose triangles face out.
fn volume(mesh: Mesh) -> f32 {
    let triangles = Model::shape(mesh, Color::WHITE).triangles_at(None, 0.0);
    triangles.iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum()
}

#[test]
fn shapes_are_closed_face_out_and_have_their_volumes() {
    let mirror = Placement { scale: Vec3::new(-2.0, 1.0, 1.0), ..Placement::at(5.0, 0.0, 0.0) };
    let shapes = [
        (Mesh::cube(2.0), 8.0),
        (Mesh::cube(2.0).placed(mirror), 16.0),
        (Mesh::sphere(1.0), 4.0 / 3.0 * PI),
        (Mesh::cylinder(1.0, 2.0), 2.0 * PI),
        (Mesh::cone(1.0, 3.0), PI),
        (Mesh::capsule(1.0, 4.0), 10.0 / 3.0 * PI),
    ];
    for (mesh, expected) in shapes {
        let ours = volume(mesh.placed(Vec3::ONE));
        assert!((0.96..1.001).contains(&(ours / expected)), "{ours} for {expected}");
    }
    let ground = Model::ground(5.0, Color::WHITE);
    assert_eq!(ground.bounds().1, Vec3::new(5.0, 0.0, 5.0));
    assert_eq!(crate::fixture::face_normal(ground.triangles_at(None, 0.0)[0]), Vec3::Y);
}

#[test]
fn a_skinned_part_stays_put_at_rest_and_follows_its_bones_and_morphs() {
    let mut arm = ModelBuilder::new("arm");
    let upper = arm.bone("upper", None, Vec3::Z);
    let lower = arm.bone("lower", Some(upper), Vec3::NEG_Z);
    let influences = [vec![(upper, 1.0)], vec![(lower, 5.0)], vec![(upper, 2.0), (lower, 2.0)]];
    let mesh = triangle()
        .with_influences(influences)
        .with_morph("push", [Vec3::Z, Vec3::ZERO, Vec3::ZERO]);
    arm.skinned_part("skin", mesh, Color::WHITE);
    let bend = Keys::step([(0.0, Quat::from_rotation_z(FRAC_PI_2))]);
    let push = Keys::spline([(0.0, [0.0; 3]), (2.0, [0.0, 4.0, 0.0])]);
    arm.clip(ClipBuilder::new("Bend").rotation(lower, bend).morph("push", push));
    let arm = arm.build().unwrap();
    assert_eq!(arm.triangles_at(None, 0.0), [[Vec3::ZERO, Vec3::X, Vec3::Y]]);
    let [a, b, c] = arm.triangles_at(Some(0), 1.0)[0];
    assert_near(a, [0.0, 0.0, 2.0]);
    assert_near(b, [0.0, 1.0, 0.0]);
    assert_near(c, [-0.5, 0.5, 0.0]);
}

#[test]
fn meshes_share_parts_by_name_and_materials_by_value() {
    let mut builder = ModelBuilder::new("pile");
    let root = builder.bone("root", None, Vec3::ZERO);
    for (part, color) in [("a", Color::WHITE), ("b", Color::WHITE), ("a", Color::BLACK)] {
        builder.part(part, root, triangle(), color);
    }
    let pile = builder.build().unwrap();
    assert_eq!((pile.parts().len(), pile.materials().len(), pile.triangle_count()), (2, 2, 3));
    assert_eq!(ModelBuilder::new("nothing").build().unwrap().bones().len(), 1);
}

#[test]
fn a_mistake_in_building_a_model_is_named_in_the_error() {
    let check = |words: [&str; 2], mistake: &dyn Fn(&mut ModelBuilder)| {
        let mut builder = ModelBuilder::new("toy");
        builder.bone("root", None, Vec3::ZERO);
        mistake(&mut builder);
        assert_fails(builder.build(), Invalid, &["toy: ", words[0], words[1]]);
    };
    check(["bone \"leg\"", "parent"], &|it| _ = it.bone("leg", Some(1), Vec3::ZERO));
    check(["bone \"leg\"", "NaN"], &|it| _ = it.bone("leg", None, Vec3::NAN));
    check(["part \"a\"", "no bone 4"], &|it| _ = it.part("a", 4, triangle(), Color::WHITE));
    check(["part \"a\"", "influences"], &|it| _ = it.skinned_part("a", triangle(), Color::WHITE));
    let meshes = [
        (Mesh::new([Vec3::ZERO], 0..3), "an index is 1"),
        (triangle().with_normals([Vec3::Z]), "1 normals for 3 vertices"),
        (triangle().with_uvs([[f32::NAN; 2]; 3]), "NaN"),
    ];
    for (mesh, word) in meshes {
        check(["part \"a\"", word], &|it| _ = it.part("a", 0, mesh.clone(), Color::WHITE));
    }
    let clips = [
        (ClipBuilder::new("Go").scale(0, Keys::linear([])), "no keys"),
        (
            ClipBuilder::new("Go").scale(0, Keys::linear([(1.0, Vec3::ONE), (0.0, Vec3::ONE)])),
            "earlier",
        ),
        (ClipBuilder::new("Go").morph("smile", Keys::linear([(0.0, 1.0)])), "smile"),
    ];
    for (clip, word) in clips {
        check(["clip \"Go\"", word], &|it| _ = it.clip(clip.clone()));
    }
    assert_fails(Texture::from_rgba(2, 2, vec![0; 15]), Invalid, &["15 bytes"]);
    assert_fails(Texture::from_rgba(9_000, 1, vec![0; 36_000]), Limit, &["image side"]);
}
