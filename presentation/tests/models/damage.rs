//! These tests damage good files in every way that is cheap to try, and check that loading neither
//! panics nor allocates without bound.

use std::fs;
use std::path::Path;

use counting_allocator::measure;
use image::ImageFormat;
use serde_json::{Value, json};
use throng_presentation::level_file::LevelFile;
use throng_presentation::{Model, ModelLoader};

use crate::fixture::{GltfFile, encoded_image};

/// The limits let a tiny file decode to at most this many bytes of data and images together.
const MAX_PEAK_BYTES: usize = 200 << 20;

fn good_files() -> Vec<GltfFile> {
    let textured = [ImageFormat::Jpeg, ImageFormat::WebP].map(|format| {
        let mut file = GltfFile::triangle();
        file.texture(&encoded_image(format, [10, 200, 30]));
        file
    });
    [GltfFile::with_every_feature(), GltfFile::meshopt(), GltfFile::draco()]
        .into_iter()
        .chain(textured)
        .collect()
}

/// Loads the bytes as a level and as a model, checks the result and the memory used, and returns
/// whether the model loaded.
pub fn load_and_check(bytes: &[u8]) -> bool {
    let (model, usage) = measure(|| {
        drop(LevelFile::from_bytes(&ModelLoader::new(), "damaged.glb", bytes));
        Model::from_bytes("damaged.glb", bytes)
    });
    assert!(usage.peak_bytes < MAX_PEAK_BYTES, "{usage:?} for {}", String::from_utf8_lossy(bytes));
    match &model {
        Ok(model) => {
            assert!(model.bounds().0.is_finite() && model.bounds().1.is_finite());
            for clip in 0..model.clips().len() {
                assert_eq!(model.triangles_at(Some(clip), 0.5).len(), model.triangle_count());
            }
            drop(model.with_clips_from(model));
        }
        Err(error) => {
            let message = error.to_string();
            assert!(message.starts_with("damaged.glb: ") && !message.contains(char::is_control));
        }
    }
    model.is_ok()
}

/// This test also leaves the files in `target/tmp/model-seeds`, where the fuzzer starts from.
#[test]
fn the_undamaged_files_load() {
    let seeds = Path::new(env!("CARGO_TARGET_TMPDIR")).join("model-seeds");
    fs::create_dir_all(&seeds).unwrap();
    for (index, file) in good_files().iter().enumerate() {
        for (kind, bytes) in [("glb", file.glb()), ("gltf", file.text().into_bytes())] {
            assert!(load_and_check(&bytes), "{}", Model::from_bytes(kind, &bytes).unwrap_err());
            fs::write(seeds.join(format!("{index}.{kind}")), bytes).unwrap();
        }
    }
}

#[test]
fn every_truncation_is_an_error() {
    for file in good_files() {
        for bytes in [file.glb(), file.text().into_bytes()] {
            assert!((0..bytes.len()).all(|length| !load_and_check(&bytes[..length])));
        }
    }
}

#[test]
fn every_truncation_of_a_view_is_survived() {
    for mut file in good_files() {
        let view = file.json["bufferViews"].as_array().unwrap().len() - 1;
        for length in (0..file.json["bufferViews"][view]["byteLength"].as_u64().unwrap()).rev() {
            file.json["bufferViews"][view]["byteLength"] = json!(length);
            load_and_check(&file.glb());
        }
    }
}

#[test]
fn seeded_changes_to_the_bytes_are_survived() {
    for file in good_files() {
        survives_seeded_changes(&file.glb(), file.binary.len());
    }
}

/// Loads copies of a file with a few bytes changed. In every other copy, those are among its last
/// `tail` bytes.
pub fn survives_seeded_changes(good: &[u8], tail: usize) {
    let mut state = 0x2545_f491_4f6c_dd1d_u64;
    let mut random_below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let mut loaded = 0;
    for round in 0..2_000 {
        let mut bytes = good.to_vec();
        let reach = if round % 2 == 0 { good.len() } else { tail };
        for _ in 0..=random_below(3) {
            bytes[good.len() - 1 - random_below(reach)] =
                [random_below(256), 0, 255, 48 + random_below(10)][random_below(4)] as u8;
        }
        loaded += usize::from(load_and_check(&bytes));
    }
    assert!((1..2_000).contains(&loaded), "the changes should reach past the first check");
}

#[test]
fn every_json_value_replaced_by_a_wrong_one_is_survived() {
    let wrong =
        json!([null, 0, 1, 2, -1, 255, 65536, 4294967295_u32, u64::MAX, 1e30, 1e300, "", [], {}]);
    for good in good_files() {
        let mut pointers = Vec::new();
        list_json_pointers(&good.json, "", &mut pointers);
        for pointer in pointers {
            for value in wrong.as_array().unwrap() {
                let mut file = good.clone();
                *file.json.pointer_mut(&pointer).unwrap() = value.clone();
                load_and_check(&file.glb());
            }
        }
    }
}

fn list_json_pointers(value: &Value, pointer: &str, pointers: &mut Vec<String>) {
    pointers.push(pointer.to_owned());
    for (key, field) in value.as_object().into_iter().flatten() {
        list_json_pointers(field, &format!("{pointer}/{key}"), pointers);
    }
    for (index, entry) in value.as_array().into_iter().flatten().enumerate() {
        list_json_pointers(entry, &format!("{pointer}/{index}"), pointers);
    }
}
