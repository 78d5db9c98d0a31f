//! These tests check what is read from FBX files, and what is refused.

use std::fs;

use counting_allocator::measure;
use image::ImageFormat;
use throng_presentation::ModelErrorKind::{Invalid, Limit};
use throng_presentation::{Alpha, Color, Material, Model, ModelLoader};

use crate::damage::{load_and_check, survives_seeded_changes};
use crate::fbx_fixture::{FbxFile, property};
use crate::fixture::{assert_fails, assert_near, encoded_image, face_normal};

fn first_pixel(model: &Model) -> Option<[u8; 4]> {
    model.materials().next()?.base_color_map()?.rgba().first_chunk().copied()
}

fn square_with_texture(path: &str) -> Vec<u8> {
    let (mut file, node, _) = FbxFile::square("");
    let material = file.material("skin", "", node);
    file.texture(material, "DiffuseColor", path, None);
    file.binary()
}

#[test]
fn units_and_axes_become_metres_with_y_up() {
    let (mut file, ..) = FbxFile::square("");
    let axes = |[up, front, sign]: [f64; 3]| {
        let names =
            ["UpAxis", "UpAxisSign", "FrontAxis", "FrontAxisSign", "CoordAxis", "CoordAxisSign"];
        names
            .iter()
            .zip([up, 1.0, front, sign, 0.0, 1.0])
            .map(|(name, it)| property(name, &[it]))
            .collect::<String>()
    };
    assert_near(file.model().bounds().1, [1.0, 1.0, 0.0]);
    file.settings = axes([2.0, 1.0, -1.0]) + &property("UnitScaleFactor", &[2.54]);
    let lying = file.model();
    assert_near(lying.bounds().1 - lying.bounds().0, [2.54, 0.0, 2.54]);
    assert_near(face_normal(lying.triangles_at(None, 0.0)[0]), [0.0, 1.0, 0.0]);
}

#[test]
fn a_take_moves_the_skin_and_the_morphs_from_its_own_start() {
    let model = FbxFile::with_every_feature().model();
    let clips = Vec::from_iter(model.clips().map(|clip| (clip.name(), clip.seconds())));
    assert_eq!(clips, [("Wave", 1.0)]);
    assert_eq!(
        (Vec::from_iter(model.morphs()), Vec::from_iter(model.parts())),
        (vec!["smile"], vec!["body"])
    );
    let tip = model.bone_index("tip").unwrap();
    for (time, z, right) in [(0.0, 0.0, 1.0), (0.5, 0.5, 1.25), (1.0, 1.0, 1.5), (2.0, 1.0, 1.5)] {
        assert_near(model.bone_position(tip, Some(0), time), [0.0, 1.0, z]);
        assert_near(model.bounds_at(Some(0), time).1, [right, 1.0, z]);
    }
}

#[test]
fn a_file_of_only_a_skeleton_lends_its_one_clip_under_its_own_name() {
    let mut file = FbxFile::default();
    let hips = file.node("hips", 0, "");
    let tip = file.node("tip", hips, &property("Lcl Translation", &[0.0, 100.0, 0.0]));
    file.take("Take 001", [0.0, 3.0]);
    let take = file.take("mixamo.com", [0.0, 1.0]);
    file.animate(take, hips, "Lcl Rotation", "X", &[(0.0, 0.0), (1.0, 90.0)]);
    file.animate(take, tip, "Lcl Rotation", "Y", &[(0.0, 0.0)]);
    let clips = Model::from_bytes("Bow.fbx", &file.binary()).unwrap();
    assert_eq!((clips.triangle_count(), clips.warnings().len()), (0, 0));
    let model = FbxFile::with_every_feature().model().with_clips_from(&clips).unwrap();
    let (clip, tip) = (model.clip_index("Bow").unwrap(), model.bone_index("tip").unwrap());
    assert_near(model.bone_position(tip, Some(clip), 1.0), [0.0, 0.0, 1.0]);
}

#[test]
fn text_is_read_with_any_line_ending() {
    let text = FbxFile::with_every_feature().text();
    for ending in ["\r\n", "\r"] {
        let model = Model::from_bytes("a", text.replace('\n', ending).as_bytes()).unwrap();
        assert_eq!((model.triangle_count(), model.clips().len()), (2, 1));
    }
}

#[test]
fn a_geometric_transform_moves_the_mesh_but_not_the_children() {
    let (mut file, node, _) =
        FbxFile::square(&property("GeometricTranslation", &[0.0, 0.0, 300.0]));
    file.node("child", node, "");
    let model = file.model();
    assert_near(model.bounds().0, [0.0, 0.0, 3.0]);
    assert_near(model.bone_position(model.bone_index("child").unwrap(), None, 0.0), [0.0; 3]);
    assert_eq!(Vec::from_iter(model.parts()), ["body"]);
}

#[test]
fn a_node_turns_about_its_pivot() {
    let turned = property("RotationPivot", &[100.0, 0.0, 0.0])
        + &property("Lcl Rotation", &[0.0, 180.0, 0.0]);
    assert_near(FbxFile::square(&turned).0.model().bounds().0, [1.0, 0.0, 0.0]);
}

#[test]
fn a_child_can_ignore_its_parents_scale() {
    for (inherit_type, reach) in [(1.0, 4.0), (2.0, 3.0)] {
        let (mut file, node, _) = FbxFile::square(&property("Lcl Scaling", &[2.0; 3]));
        let step = property("Lcl Translation", &[100.0, 0.0, 0.0]);
        let arm = file.node("arm", node, &(property("InheritType", &[inherit_type]) + &step));
        file.node("hand", arm, &step);
        let model = file.model();
        let hand = model.bone_index("hand").unwrap();
        assert_near(model.bone_position(hand, None, 0.0), [reach, 0.0, 0.0]);
        assert_near(model.bounds().1, [2.0, 2.0, 0.0]);
    }
}

#[test]
fn a_mirrored_mesh_keeps_its_front() {
    let model = FbxFile::square(&property("Lcl Scaling", &[-1.0, 1.0, 1.0])).0.model();
    assert_near(face_normal(model.triangles_at(None, 0.0)[0]), [0.0, 0.0, 1.0]);
}

#[test]
fn hidden_meshes_colliders_and_coarser_lods_are_skipped() {
    let (mut file, _, mesh) = FbxFile::square("");
    let hidden = property("Visibility", &[0.0]);
    for (name, properties) in
        [("ghost", &*hidden), ("UCX_body", ""), ("hat_LOD0", ""), ("hat_LOD1", "")]
    {
        let node = file.node(name, 0, properties);
        file.connect(mesh, node, None);
    }
    let model = file.model();
    assert_eq!(
        (Vec::from_iter(model.parts()), model.warnings().len()),
        (vec!["body", "hat_LOD0"], 3)
    );
    assert_eq!(FbxFile::square(&hidden).0.model().triangle_count(), 2);
}

#[test]
fn a_mesh_has_a_material_for_each_slot_and_shows_embedded_images() {
    let model = FbxFile::with_every_feature().model();
    let materials = Vec::from_iter(model.materials().map(|it| (it.name(), it.base_color())));
    assert_eq!(materials, [("skin", Color::WHITE), ("cloth", Color::linear(0.25, 0.5, 1.0))]);
    assert_eq!((first_pixel(&model), model.warnings().len()), (Some([200, 100, 50, 255]), 0));
}

#[test]
fn transparency_is_read_as_each_exporter_writes_it() {
    for (color, factor, alpha) in
        [(0.0, 1.0, 1.0), (1.0, 0.0, 1.0), (1.0, 1.0, 1.0), (0.25, 1.0, 0.75), (1.0, 0.5, 0.5)]
    {
        let (mut file, node, _) = FbxFile::square("");
        let properties =
            property("TransparentColor", &[color; 3]) + &property("TransparencyFactor", &[factor]);
        file.material("", &properties, node);
        let expected = Material::new(Color::WHITE.with_alpha(alpha));
        let expected = if alpha < 1.0 { expected.with_alpha(Alpha::Blend) } else { expected };
        assert_eq!(file.model().materials().next(), Some(&expected));
    }
    let (mut file, node, _) = FbxFile::square("");
    let material = file.material("", "", node);
    for (slot, color) in [("DiffuseColor", [200, 100, 50]), ("TransparentColor", [30; 3])] {
        file.texture(material, slot, slot, Some(&encoded_image(ImageFormat::Png, color)));
    }
    assert_eq!(first_pixel(&file.model()), Some([200, 100, 50, 30]));
}

#[test]
fn an_image_is_found_where_such_images_are_shipped() {
    let cases = [
        (r"Textures\skin.png", "source/Textures/skin.png"),
        (r"C:\Users\ann\skin.png", "source/skin.png"),
        (r"C:\Users\ann\maps\skin.png", "source/maps/skin.png"),
        (r"..\..\..\Desktop\skin.png", "source/orc.fbm/skin.png"),
        (r"D:\SKIN.PNG", "textures/skin.png"),
        ("skin.psd", "source/skin.png"),
    ];
    for (named, shipped) in cases {
        let pack = tempfile::tempdir().unwrap();
        let png = encoded_image(ImageFormat::Png, [9; 3]);
        for (path, bytes) in [(shipped, png), ("source/orc.fbx", square_with_texture(named))] {
            let path = pack.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
        }
        let loader = ModelLoader::new().confined_to(pack.path());
        let model = loader.load(pack.path().join("source/orc.fbx")).unwrap();
        assert_eq!(first_pixel(&model), Some([9, 9, 9, 255]), "{named}");
    }
}

#[test]
fn an_absolute_path_is_not_read_and_neither_is_one_out_of_confinement() {
    let pack = tempfile::tempdir().unwrap();
    let (folder, image) = (pack.path().join("models"), pack.path().join("skin.png"));
    fs::create_dir(&folder).unwrap();
    fs::write(&image, encoded_image(ImageFormat::Png, [9; 3])).unwrap();
    let free = ModelLoader::new().with_folder(&folder);
    let confined = free.clone().confined_to(&folder);
    let load = |loader: &ModelLoader, path| {
        loader.load_bytes("a.fbx", &square_with_texture(path)).unwrap()
    };
    assert!(first_pixel(&load(&free, "../skin.png")).is_some());
    for model in [load(&free, image.to_str().unwrap()), load(&confined, "../skin.png")] {
        assert_eq!(first_pixel(&model), None);
        assert!(model.warnings().any(|warning| warning.contains("\"skin.png\" is missing")));
    }
}

#[test]
fn a_deep_chain_and_a_huge_array_are_refused_by_their_limits() {
    let mut file = FbxFile::default();
    (0..2_100).fold(0, |parent, _| file.node("", parent, ""));
    assert_fails(Model::from_bytes("a.fbx", &file.binary()), Limit, &["a.fbx: ", "\"node depth\""]);

    let mut bytes = FbxFile::square("").0.binary();
    let array = bytes.windows(9).position(|it| it == b"Verticesd").unwrap() + 9;
    let (count, compressed) = (30_000_000_u32, 1_u32);
    bytes[array..array + 8].copy_from_slice(bytemuck::cast_slice(&[count, compressed]));
    let (result, usage) = measure(|| Model::from_bytes("a.fbx", &bytes));
    assert_fails(result, Limit, &["\"decoded data\""]);
    assert!(usage.peak_bytes < 4 << 20, "{usage:?}");
}

#[test]
fn every_truncation_is_an_error() {
    let file = FbxFile::with_every_feature();
    let (text, binary) = (file.text(), file.binary());
    // The record that ends a binary file holds nothing.
    for bytes in [text.trim_end().as_bytes(), &binary[..binary.len() - 13]] {
        let loading =
            Vec::from_iter((0..bytes.len()).filter(|&length| load_and_check(&bytes[..length])));
        assert_eq!(loading, [0; 0], "of {} bytes", bytes.len());
        assert_fails(
            Model::from_bytes("a.fbx", &bytes[..bytes.len() / 2]),
            Invalid,
            &["cut short"],
        );
    }
}

#[test]
fn seeded_changes_to_the_bytes_are_survived() {
    let file = FbxFile::with_every_feature();
    for bytes in [file.text().into_bytes(), file.binary()] {
        survives_seeded_changes(&bytes, bytes.len());
    }
}
