//! Tells GLB, glTF text and other kinds of file apart, and finds the JSON in them.

use std::borrow::Cow;

use crate::model::error::{Fault, ModelErrorKind};

const EXPORT_ADVICE: &str = "open it in Blender and export it as glTF 2.0 (.glb)";

pub(super) struct Container<'a> {
    pub json: Cow<'a, str>,
    /// A GLB's binary chunk.
    pub binary: Option<&'a [u8]>,
}

impl<'a> Container<'a> {
    pub fn open(name: &str, bytes: &'a [u8]) -> Result<Self, Fault> {
        if bytes.starts_with(b"glTF") {
            return split_glb(bytes);
        }
        if let Some(fault) = placeholder(bytes).or_else(|| identify_binary(bytes)) {
            return Err(fault);
        }
        let json = text(bytes);
        if json.trim_start().starts_with('{') {
            Ok(Self { json, binary: None })
        } else {
            Err(identify_text(name, &json))
        }
    }
}

pub(super) fn not_gltf(cause: impl std::fmt::Display) -> Fault {
    Fault::new(ModelErrorKind::NotGltf, cause)
}

pub(super) fn version_one() -> Fault {
    not_gltf("this is glTF 1.0; upgrade it to 2.0 with `gltf-pipeline -i OLD -o NEW.glb`")
}

/// Returns a fault for a file that is empty or is a Git LFS pointer.
pub(super) fn placeholder(bytes: &[u8]) -> Option<Fault> {
    if bytes.is_empty() {
        Some(not_gltf("the file is empty; export or download it again"))
    } else if bytes.starts_with(b"version https://git-lfs") {
        Some(not_gltf("this is a Git LFS pointer, not the file itself; run `git lfs pull`"))
    } else {
        None
    }
}

fn identify_binary(bytes: &[u8]) -> Option<Fault> {
    let kinds: [(&[u8], &str, &str); 7] = [
        (b"Kaydara FBX", "an FBX file", EXPORT_ADVICE),
        (b"BLENDER", "a Blender file", EXPORT_ADVICE),
        (b"PXR-USDC", "a USD file", EXPORT_ADVICE),
        (b"PK\x03\x04", "a ZIP archive", "unpack it and load the .glb or .gltf file inside"),
        (b"\x1f\x8b", "a gzip archive", "unpack it first"),
        (b"\x89PNG", "a PNG image", "load the .glb or .gltf file that uses it"),
        (b"\xff\xd8\xff", "a JPEG image", "load the .glb or .gltf file that uses it"),
    ];
    let (_, kind, advice) = kinds.iter().find(|(magic, ..)| bytes.starts_with(magic))?;
    Some(not_gltf(format_args!("this is {kind}, not glTF; {advice}")))
}

fn identify_text(name: &str, text: &str) -> Fault {
    let head = text[..text.floor_char_boundary(4_096)].trim_start().to_ascii_lowercase();
    let extension = name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    let obj_line = |line: &str| ["v ", "mtllib ", "usemtl "].iter().any(|w| line.starts_with(w));
    let (kind, advice) = if text.trim().is_empty() {
        return not_gltf("the file is empty but for white space; export or download it again");
    } else if head.starts_with("; fbx") || extension == "fbx" {
        ("an FBX file", EXPORT_ADVICE)
    } else if head.lines().any(obj_line) || extension == "obj" {
        ("an OBJ file", EXPORT_ADVICE)
    } else if head.contains("<collada") {
        ("a COLLADA file", "convert it to glTF 2.0 (.glb) with `assimp export`")
    } else if head.starts_with("<!doctype html") || head.starts_with("<html") {
        ("a web page", "download the raw file")
    } else {
        return not_gltf(format_args!("this is neither a GLB nor glTF's JSON; {EXPORT_ADVICE}"));
    };
    not_gltf(format_args!("this is {kind}, not glTF; {advice}"))
}

/// Decodes text leniently. glTF asks for plain UTF-8, but editors add byte-order marks and
/// exporters write names in their system's code page.
fn text(bytes: &[u8]) -> Cow<'_, str> {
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

fn split_glb(bytes: &[u8]) -> Result<Container<'_>, Fault> {
    let cut_short = |needed: usize| {
        let size = bytes.len();
        Fault::invalid(format_args!(
            "the file is cut short: it has {size} bytes of {needed}; copy or download it again"
        ))
    };
    let word = |at: usize| match bytes.get(at..).and_then(<[u8]>::first_chunk) {
        Some(&word) => Ok(u32::from_le_bytes(word) as usize),
        None => Err(cut_short(at + 4)),
    };
    match word(4)? {
        1 => return Err(version_one()),
        2 => {}
        version => return Err(not_gltf(format_args!("this is GLB version {version}, not 2"))),
    }
    let length = word(8)?;
    if length > bytes.len() {
        return Err(cut_short(length).at("GLB header"));
    }
    let (mut json, mut binary, mut at) = (None, None, 12);
    while at + 8 <= length {
        let end = (at + 8).saturating_add(word(at)?);
        let chunk = bytes.get(at + 8..end);
        let chunk =
            chunk.ok_or_else(|| cut_short(end).at(format_args!("GLB chunk at byte {at}")))?;
        match &bytes[at + 4..at + 8] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        at = end;
    }
    let json = json.ok_or_else(|| Fault::invalid("there is no JSON chunk").at("GLB header"))?;
    // Some exporters pad with zeros in place of spaces.
    let padding = json.iter().rev().take_while(|&&byte| byte == 0).count();
    Ok(Container { json: text(&json[..json.len() - padding]), binary })
}
