//! Finds the JSON and the binary chunk in a GLB or in glTF text.

use std::borrow::Cow;

use crate::model::error::Fault;
use crate::model::import::file_kind::{
    identify_binary, identify_text, not_gltf, placeholder, text,
};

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

pub(super) fn version_one() -> Fault {
    not_gltf("this is glTF 1.0; upgrade it to 2.0 with `gltf-pipeline -i OLD -o NEW.glb`")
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
