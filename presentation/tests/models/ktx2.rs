//! These tests check that KTX2 and Basis Universal textures are decoded.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;
use throng_presentation::ModelErrorKind::{Invalid, Limit};

use crate::damage::{load_and_check, survives_seeded_changes};
use crate::fixture::{GltfFile, assert_fails};

/// Every image here is 8 by 4 pixels, with one of these colours in each half.
const HALVES: [[u8; 4]; 2] = [[200, 100, 50, 255], [30, 60, 220, 255]];

/// These two hold that image in ETC1S, as `basisu` 1.16 encodes it.
const ETC1S_KTX2: &str = "q0tUWCAyMLsNChoKAAAAAAEAAAAIAAAABAAAAAAAAAAAAAAAAQAAAAEAAAABAAAAaAAAACwAAACUAAAAJAAAALgAAAAAAAAAiwAAAAAAAABDAQAAAAAAAAEAAAAAAAAAAAAAAAAAAAAsAAAAAAAAAAIAKACjAQIAAwMAAAAAAAAAAAAAAAA/AAAAAAAAAAAA/////x8AAABLVFh3cml0ZXIAQmFzaXMgVW5pdmVyc2FsIDEuMTYAAAIAAgAvAAAACQAAACsAAAAAAAAAAAAAAAAAAAABAAAAAAAAAAAAAAAVwJQAAAAAAABSTJABTAkAAAAAAEEDrAYYgIkAAAAAAAAkAAIwBUAAAAAAgGRhDayqqqpSVVVVBQDBRAAAAAAAAPJfTQCYABAAAAAAQBwAJgAEAAAAABAHABMAAAAAAAAIIAAQ";
const ETC1S_BASIS: &str = "c0ITAE0A/6J7AAAArp8BAAABAAAAEQAAAAAAAAAAAAAAAAAAAAAAAgBkAAAALwAAAgCTAAAACQAAnAAAACsAAABNAAAAAAAAAAAAAAAAAAAAAAgABAACAAEAxwAAAAEAAADMORXAlAAAAAAAAFJMkAFMCQAAAAAAQQOsBhiAiQAAAAAAACQAAjAFQAAAAACAZGENrKqqqlJVVVUFAMFEAAAAAAAA8l9NAJgAEAAAAABAHAAmAAQAAAAAEAcAEwAAAAAAAAggABA=";

const RGBA8_SRGB: u32 = 43;
const BC7_SRGB: u32 = 146;

/// Returns a file of one level. The format 0 means UASTC.
fn ktx2(format: u32, pixels: &[u8], zstd: bool) -> Vec<u8> {
    let length = pixels.len() as u32;
    // This is a Zstandard frame of one raw block.
    let block = (length << 3 | 1).to_le_bytes();
    let frame = [&[0x28, 0xb5, 0x2f, 0xfd, 0x20, length as u8], &block[..3], pixels].concat();
    let (level, scheme) = if zstd { (&frame[..], 2) } else { (pixels, 0) };
    let (color_model, block_size) = if format == 0 { (166, 0x0303) } else { (1, 0) };
    let words = [
        &[format, 1, 8, 4, 0, 0, 1, 1, scheme][..],
        &[104, 44, 0, 0, 0, 0, 0, 0],
        &[148, 0, level.len() as u32, 0, length, 0],
        &[44, 0, 40 << 16 | 2, 0x02_0100 | color_model, block_size, 16, 0, 127 << 16, 0, 0, !0],
    ];
    [b"\xabKTX 20\xbb\r\n\x1a\n", bytemuck::cast_slice(&words.concat()), level].concat()
}

fn plain_pixels() -> Vec<u8> {
    HALVES.map(|color| color.repeat(4)).concat().repeat(4)
}

fn good_images() -> Vec<Vec<u8>> {
    const SOLID_COLOR_MODE: u128 = 0x17;
    let block =
        |color| (u128::from(u32::from_le_bytes(color)) << 5 | SOLID_COLOR_MODE).to_le_bytes();
    let uastc = HALVES.map(block).concat();
    let written =
        [false, true].map(|zstd| [ktx2(0, &uastc, zstd), ktx2(RGBA8_SRGB, &plain_pixels(), zstd)]);
    let encoded = [ETC1S_KTX2, ETC1S_BASIS].map(|text| BASE64_STANDARD.decode(text).unwrap());
    written.into_iter().flatten().chain(encoded).collect()
}

fn file_with(image: &[u8]) -> GltfFile {
    let mut file = GltfFile::triangle();
    file.texture(image);
    file.json["textures"] = json!([{"extensions": {"KHR_texture_basisu": {"source": 0}}}]);
    file.json["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    file
}

#[test]
fn etc1s_uastc_and_plain_pixels_decode_with_or_without_zstd() {
    for (index, image) in good_images().iter().enumerate() {
        let model = file_with(image).model();
        let map = model.materials().next().unwrap().base_color_map().unwrap();
        assert_eq!((map.size(), model.warnings().len()), ([8, 4], 0));
        let worst = map.rgba().iter().zip(plain_pixels()).map(|(ours, it)| ours.abs_diff(it)).max();
        assert!(worst < Some(8), "image {index} is {worst:?} off");
    }
}

#[test]
fn another_pixel_format_is_a_warning_that_names_it() {
    let model = file_with(&ktx2(BC7_SRGB, &[0; 32], false)).model();
    assert!(model.warnings().any(|warning| warning.contains("BC7")));
}

#[test]
fn claims_of_size_are_refused_before_they_are_allocated() {
    for (at, claim, limit) in
        [(20, 9_000_u32, "\"image side\""), (96, 1 << 31, "\"decoded images\"")]
    {
        let mut image = good_images().swap_remove(2);
        image[at..at + 4].copy_from_slice(&claim.to_le_bytes());
        assert_fails(file_with(&image).load(), Limit, &["images[0]", limit]);
    }
}

#[test]
fn every_truncation_after_the_signature_is_an_error() {
    for image in good_images() {
        for length in 8..image.len() {
            let file = file_with(&image[..length]);
            assert!(!load_and_check(&file.glb()), "{length} of {} bytes", image.len());
            assert_fails(file.load(), Invalid, &["images[0]", "broken"]);
        }
    }
}

#[test]
fn seeded_changes_to_the_bytes_are_survived() {
    for image in good_images() {
        survives_seeded_changes(&file_with(&image).glb(), image.len());
    }
}
