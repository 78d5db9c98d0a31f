//! Tells kinds of file apart by their first bytes, and says what to do with those that are not read.

use std::borrow::Cow;

use crate::model::error::{Fault, ModelErrorKind};

pub(crate) const EXPORT_ADVICE: &str = "open it in Blender and export it as glTF 2.0 (.glb)";
pub(crate) const BINARY_FBX_MAGIC: &[u8] = b"Kaydara FBX";

/// A text file is told by this many of its first bytes.
const HEAD_BYTES: usize = 4_096;

pub(crate) fn is_fbx(bytes: &[u8]) -> bool {
    if bytes.starts_with(b"glTF") {
        return false;
    }
    let head = text(&bytes[..bytes.len().min(HEAD_BYTES)]);
    let head = head.trim_start();
    let has_header = head.lines().any(|line| line.starts_with("FBXHeaderExtension:"));
    bytes.starts_with(BINARY_FBX_MAGIC) || head.starts_with("; FBX") || has_header
}

pub(crate) fn not_gltf(cause: impl std::fmt::Display) -> Fault {
    Fault::new(ModelErrorKind::NotGltf, cause)
}

/// Returns a fault for a file that is empty or is a Git LFS pointer.
pub(crate) fn placeholder(bytes: &[u8]) -> Option<Fault> {
    if bytes.is_empty() {
        Some(not_gltf("the file is empty; export or download it again"))
    } else if bytes.starts_with(b"version https://git-lfs") {
        Some(not_gltf("this is a Git LFS pointer, not the file itself; run `git lfs pull`"))
    } else {
        None
    }
}

pub(crate) fn identify_binary(bytes: &[u8]) -> Option<Fault> {
    let kinds: [(&[u8], &str, &str); 7] = [
        (BINARY_FBX_MAGIC, "an FBX file", EXPORT_ADVICE),
        (b"BLENDER", "a Blender file", EXPORT_ADVICE),
        (b"PXR-USDC", "a USD file", EXPORT_ADVICE),
        (b"PK\x03\x04", "a ZIP archive", "unpack it and load the model inside"),
        (b"\x1f\x8b", "a gzip archive", "unpack it first"),
        (b"\x89PNG", "a PNG image", "load the model that uses it"),
        (b"\xff\xd8\xff", "a JPEG image", "load the model that uses it"),
    ];
    let (_, kind, advice) = kinds.iter().find(|(magic, ..)| bytes.starts_with(magic))?;
    Some(not_gltf(format_args!("this is {kind}, not glTF; {advice}")))
}

pub(crate) fn identify_text(name: &str, text: &str) -> Fault {
    let head = text[..text.floor_char_boundary(HEAD_BYTES)].trim_start().to_ascii_lowercase();
    let extension = name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    let obj_line = |line: &str| ["v ", "mtllib ", "usemtl "].iter().any(|w| line.starts_with(w));
    let (kind, advice) = if text.trim().is_empty() {
        return not_gltf("the file is empty but for white space; export or download it again");
    } else if is_fbx(text.as_bytes()) {
        ("an FBX file", EXPORT_ADVICE)
    } else if head.split_whitespace().take(2).eq(["hierarchy", "root"]) || extension == "bvh" {
        ("a BVH motion capture", "import it into Blender and export it as glTF 2.0 (.glb)")
    } else if head.lines().any(obj_line) || extension == "obj" {
        ("an OBJ file", EXPORT_ADVICE)
    } else if head.contains("<collada") {
        ("a COLLADA file", "convert it to glTF 2.0 (.glb) with `assimp export`")
    } else if head.starts_with("<!doctype html") || head.starts_with("<html") {
        ("a web page", "download the raw file")
    } else {
        return not_gltf(format_args!("this is neither glTF, VRM nor FBX; {EXPORT_ADVICE}"));
    };
    not_gltf(format_args!("this is {kind}, not glTF; {advice}"))
}

/// Decodes text leniently. glTF asks for plain UTF-8, but editors add byte-order marks and
/// exporters write names in their system's code page.
pub(crate) fn text(bytes: &[u8]) -> Cow<'_, str> {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = rest.as_chunks().0.iter().copied().map(unit).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => match str::from_utf8(rest) {
            Ok(text) => Cow::Borrowed(text),
            Err(_) => String::from_utf8_lossy(rest),
        },
    }
}
