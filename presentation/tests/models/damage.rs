//! Good files, damaged in every way that is cheap to try: no panic and no runaway allocation.

use std::fs;
use std::path::Path;

use counting_allocator::measure;
use image::ImageFormat;
use serde_json::{Value, json};
use throng_presentation::level_file::LevelFile;
use throng_presentation::{Model, ModelLoader};

use crate::fixture::{File, picture};

/// What the limits let a tiny file decode to, as data and images together.
const MOST_BYTES: usize = 200 << 20;

fn good_files() -> Vec<File> {
    let textured = [ImageFormat::Jpeg, ImageFormat::WebP].map(|format| {
        let mut file = File::triangle();
        file.texture(&picture(format, [10, 200, 30]));
        file
    });
    [File::rich(), File::meshopt(), File::draco()].into_iter().chain(textured).collect()
}

/// Returns whether it loaded.
fn survive(bytes: &[u8]) -> bool {
    let (model, usage) = measure(|| {
        drop(LevelFile::from_bytes(&ModelLoader::new(), "damaged.glb", bytes));
        Model::from_bytes("damaged.glb", bytes)
    });
    assert!(usage.peak_bytes < MOST_BYTES, "{usage:?} for {}", String::from_utf8_lossy(bytes));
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

/// Also leaves them in `target/tmp/model-seeds`, where the fuzzer starts from.
#[test]
fn the_undamaged_files_load() {
    let seeds = Path::new(env!("CARGO_TARGET_TMPDIR")).join("model-seeds");
    fs::create_dir_all(&seeds).unwrap();
    for (index, file) in good_files().iter().enumerate() {
        for (kind, bytes) in [("glb", file.glb()), ("gltf", file.text().into_bytes())] {
            assert!(survive(&bytes), "{}", Model::from_bytes(kind, &bytes).unwrap_err());
            fs::write(seeds.join(format!("{index}.{kind}")), bytes).unwrap();
        }
    }
}

#[test]
fn every_truncation_is_an_error() {
    for file in good_files() {
        for bytes in [file.glb(), file.text().into_bytes()] {
            assert!((0..bytes.len()).all(|length| !survive(&bytes[..length])));
        }
    }
}

#[test]
fn every_truncation_of_a_view_is_survived() {
    for mut file in good_files() {
        let view = file.json["bufferViews"].as_array().unwrap().len() - 1;
        for length in (0..file.json["bufferViews"][view]["byteLength"].as_u64().unwrap()).rev() {
            file.json["bufferViews"][view]["byteLength"] = json!(length);
            survive(&file.glb());
        }
    }
}

#[test]
fn seeded_changes_to_the_bytes_are_survived() {
    let mut state = 0x2545_f491_4f6c_dd1d_u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    for file in good_files() {
        let good = file.glb();
        let mut loaded = 0;
        for round in 0..2_000 {
            let mut bytes = good.clone();
            let reach = if round % 2 == 0 { good.len() } else { file.binary.len() };
            for _ in 0..=below(3) {
                bytes[good.len() - 1 - below(reach)] =
                    [below(256), 0, 255, 48 + below(10)][below(4)] as u8;
            }
            loaded += usize::from(survive(&bytes));
        }
        assert!((1..2_000).contains(&loaded), "the changes should reach past the first check");
    }
}

#[test]
fn every_json_value_replaced_by_a_wrong_one_is_survived() {
    let wrong =
        json!([null, 0, 1, 2, -1, 255, 65536, 4294967295_u32, u64::MAX, 1e30, 1e300, "", [], {}]);
    for good in good_files() {
        let mut places = Vec::new();
        list_places(&good.json, "", &mut places);
        for place in places {
            for value in wrong.as_array().unwrap() {
                let mut file = good.clone();
                *file.json.pointer_mut(&place).unwrap() = value.clone();
                survive(&file.glb());
            }
        }
    }
}

fn list_places(value: &Value, place: &str, places: &mut Vec<String>) {
    places.push(place.to_owned());
    for (key, field) in value.as_object().into_iter().flatten() {
        list_places(field, &format!("{place}/{key}"), places);
    }
    for (index, entry) in value.as_array().into_iter().flatten().enumerate() {
        list_places(entry, &format!("{place}/{index}"), places);
    }
}
