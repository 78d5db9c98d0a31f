//! These tests check that a model opens when glTF allows its form, or when common exporters write it.

use std::fs;

use image::ImageFormat;
use serde_json::{Value, json};
use throng_presentation::Model;
use throng_presentation::ModelErrorKind::{Invalid, Unsupported};

use crate::fixture::{GltfFile, assert_fails, encoded_image};

fn contents(model: Model) -> String {
    format!("{model:?}")
}

fn load_text(text: &str) -> Model {
    Model::from_bytes("test.glb", text.as_bytes()).unwrap()
}

fn has_map(model: &Model) -> bool {
    model.materials().next().unwrap().base_color_map().is_some()
}

fn write_integers_as_decimals(value: &mut Value) {
    match value {
        Value::Number(number) => *value = json!(number.as_f64()),
        Value::Array(entries) => entries.iter_mut().for_each(write_integers_as_decimals),
        Value::Object(fields) => fields.values_mut().for_each(write_integers_as_decimals),
        _ => {}
    }
}

#[test]
fn any_integer_may_have_a_zero_fraction_or_an_exponent() {
    let mut moved = GltfFile::with_every_feature();
    moved.json["scene"] = json!(0);
    let transform = json!({"KHR_texture_transform": {"texCoord": 1}});
    moved.json["materials"][0]["normalTexture"] = json!({"index": 0, "extensions": transform});
    for mut file in [moved, GltfFile::draco(), GltfFile::meshopt()] {
        let expected = contents(file.model());
        write_integers_as_decimals(&mut file.json);
        assert_eq!(contents(file.model()), expected);
    }
    let with_count = |count| GltfFile::triangle().text().replace("\"count\":3", count);
    assert_eq!(load_text(&with_count("\"count\":0.3e1")).triangle_count(), 1);
    let fraction = with_count("\"count\":3.5");
    assert_fails(Model::from_bytes("a", fraction.as_bytes()), Invalid, &["accessors[0]", "3.5"]);
}

#[test]
fn the_last_of_a_repeated_key_wins() {
    let text = GltfFile::with_every_feature().text();
    let mut repeated = text.clone();
    for key in ["count", "name", "nodes", "index", "POSITION", "version", "lights", "path"] {
        repeated = repeated.replace(&format!("\"{key}\":"), &format!("\"{key}\":99,\"{key}\":"));
    }
    assert_eq!(contents(load_text(&repeated)), contents(load_text(&text)));
}

#[test]
fn a_later_minor_version_opens_unless_it_is_the_minimum() {
    let mut file = GltfFile::triangle();
    file.json["asset"] = json!({"version": "2.1", "minVersion": "2.0"});
    assert_eq!(file.model().triangle_count(), 1);
    for version in ["2.1", "2.10", "3.0"] {
        file.json["asset"]["minVersion"] = json!(version);
        assert_fails(file.load(), Unsupported, &["minVersion", version]);
    }
}

#[test]
fn null_and_an_index_of_minus_one_mean_none() {
    let mut file = GltfFile::triangle();
    file.json["materials"] = json!([{"normalTexture": {"index": -1}, "doubleSided": null}]);
    file.json["nodes"][0]["skin"] = json!(-1);
    let attributes = json!({"POSITION": 0, "TEXCOORD_0": -1});
    let (targets, extras) =
        (json!([{"POSITION": 0, "TANGENT": -1}]), json!({"targetNames": ["joy"]}));
    *file.primitive() = json!({"attributes": attributes, "indices": -1, "material": 0, "targets": targets, "extras": extras});
    assert_eq!(Vec::from_iter(file.model().morphs()), ["joy"]);
}

#[test]
fn a_required_extension_that_only_decorates_is_a_warning() {
    for name in ["KHR_materials_clearcoat", "KHR_materials_iridescence", "EXT_texture_avif"] {
        let mut file = GltfFile::triangle();
        (file.json["extensionsUsed"], file.json["extensionsRequired"]) =
            (json!([name]), json!([name]));
        let model = file.model();
        let warnings = Vec::from_iter(model.warnings());
        assert!(matches!(warnings[..], [it] if it.contains(name) && it.contains("drawn without")));
    }
}

#[test]
fn tga_and_bmp_are_shown_with_a_warning_and_other_formats_are_left_plain() {
    let [tga, bmp] = [ImageFormat::Tga, ImageFormat::Bmp].map(|it| encoded_image(it, [9; 3]));
    let cases: [(&[u8], bool, &str); 6] = [
        (&tga, true, "TGA"),
        (&bmp, true, "BMP"),
        (&tga[..20], false, "left plain"),
        (b"DDS 1234", false, "DDS"),
        (b"", false, "empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", false, "git lfs pull"),
    ];
    let folder = tempfile::tempdir().unwrap();
    let mut file = GltfFile::triangle();
    file.texture_from(json!({"uri": "skin.img"}));
    fs::write(folder.path().join("a.glb"), file.glb()).unwrap();
    for (bytes, is_shown, word) in cases {
        fs::write(folder.path().join("skin.img"), bytes).unwrap();
        let model = Model::load(folder.path().join("a.glb")).unwrap();
        assert_eq!(has_map(&model), is_shown, "{word}");
        assert!(model.warnings().any(|it| it.contains(word) && it.contains("skin.img")), "{word}");
    }
}

#[test]
fn an_image_is_found_despite_case_spaces_or_a_query_but_never_by_an_absolute_path() {
    let folder = tempfile::tempdir().unwrap();
    let image = folder.path().join("maps/skin.png");
    fs::create_dir(image.parent().unwrap()).unwrap();
    fs::write(&image, encoded_image(ImageFormat::Png, [9; 3])).unwrap();
    let found = ["Maps/SKIN.png", " maps/skin.png\n", "maps/skin.png?v=2"].map(|uri| (uri, true));
    for (uri, is_shown) in found.into_iter().chain([(image.to_str().unwrap(), false), ("", false)])
    {
        let mut file = GltfFile::triangle();
        file.texture_from(json!({"uri": uri}));
        fs::write(folder.path().join("a.glb"), file.glb()).unwrap();
        let model = Model::load(folder.path().join("a.glb")).unwrap();
        assert_eq!(
            (has_map(&model), model.warnings().len()),
            (is_shown, usize::from(!is_shown)),
            "{uri}"
        );
    }
}

#[test]
fn unknown_wrap_and_alpha_modes_take_their_defaults() {
    let mut file = GltfFile::with_every_feature();
    let materials = |file: &GltfFile| format!("{:?}", Vec::from_iter(file.model().materials()));
    let expected = materials(&file);
    (file.json["textures"][0]["sampler"], file.json["samplers"]) =
        (json!(0), json!([{"wrapS": 0}]));
    file.json["materials"][0]["alphaMode"] = json!("DITHER");
    assert_eq!(materials(&file), expected);
}

#[test]
fn a_mesh_whose_tangents_morph_takes_them_from_its_surface() {
    let mut file = GltfFile::with_every_feature();
    let without_tangents = contents(file.model());
    file.attribute("TANGENT", "VEC4", &[1.0, 0.0, 0.0, 1.0].repeat(3));
    for (offset, is_derived) in [(0.0, false), (0.5, true)] {
        file.primitive()["targets"][0]["TANGENT"] = json!(file.floats("VEC3", &[offset; 9]));
        assert_eq!(contents(file.model()) == without_tangents, is_derived);
    }
}

#[test]
fn a_primitive_keeps_only_its_own_share_of_a_meshs_vertices() {
    let mut file = GltfFile::triangle();
    file.attribute("POSITION", "VEC3", &Vec::from_iter((0..27).map(|it| it as f32)));
    file.primitive()["indices"] = json!(file.accessor("SCALAR", 5121, 3, &[8, 2, 5]));
    let model = file.model();
    assert_eq!(model.vertex_count(), 3);
    assert_eq!(model.triangles_at(None, 0.0)[0].map(|corner| corner.x), [24.0, 6.0, 15.0]);
}
