//! Decodes and checks the URIs in a model by their text alone, without touching the file system.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use crate::model::error::{Fault, ModelErrorKind, sanitize_name};

/// This many bytes is longer than any system allows a path to be.
const MAX_PATH_BYTES: usize = 4_096;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(super) fn is_embedded(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

/// Returns the bytes of a `data:` URI, or `None` for any other kind.
pub(crate) fn embedded(uri: &str) -> Result<Option<Vec<u8>>, Fault> {
    let uri = uri.trim_start();
    if !is_embedded(uri) {
        return Ok(None);
    }
    let (header, body) =
        uri.split_once(',').ok_or_else(|| Fault::invalid("the data: URI has no comma"))?;
    let mut bytes: Vec<u8> = percent_decode_str(body).collect();
    if !header.to_ascii_lowercase().ends_with(";base64") {
        return Ok(Some(bytes));
    }
    bytes.retain(|byte| !byte.is_ascii_whitespace());
    let broken = |error| Fault::invalid(format_args!("the data: URI is not base64: {error}"));
    BASE64.decode(bytes).map(Some).map_err(broken)
}

/// Returns the segments of a relative path, with `..` only at the start.
pub(crate) fn relative_path(uri: &str, percent_encoded: bool) -> Result<Vec<String>, Fault> {
    // The glTF specification asks that stray white space be removed first.
    let text = uri.trim_matches(|it| it <= ' ').replace(['\t', '\n', '\r'], "");
    let path = if percent_encoded {
        percent_decode_str(&text).decode_utf8_lossy()
    } else {
        text.as_str().into()
    };
    let path = path.replace('\\', "/");
    // Except on Windows, a name may hold a colon that is percent-encoded or follows a slash.
    let starts_with_scheme = text.split(['/', '\\']).next().is_some_and(|it| it.contains(':'));
    let scheme =
        path.split_once(':').map(|(scheme, _)| scheme.to_ascii_lowercase()).filter(|scheme| {
            cfg!(windows) || starts_with_scheme || scheme.len() == 1 || path.contains("://")
        });
    let problem = match scheme.as_deref() {
        _ if path.len() > MAX_PATH_BYTES => "is too long for a path",
        _ if path.starts_with("//./") || path.starts_with("/dev/") => "is a device",
        _ if path.starts_with("//") => "is a network address",
        _ if path.starts_with('/') => "is an absolute path",
        Some("file") => "is a file: address",
        Some(drive) if drive.len() == 1 => "is an absolute path",
        Some(_) if path.contains("://") => "is a network address",
        Some(_) => "holds a colon, which makes it an address and not a relative path",
        None if path.contains(char::is_control) => "holds a control character",
        None if path.split('/').any(is_windows_device) => "is a device on Windows",
        None => return Ok(segments(&path)),
    };
    Err(refuse(uri, problem))
}

pub(crate) fn refuse(uri: &str, problem: &str) -> Fault {
    Fault::new(
        ModelErrorKind::Refused,
        format_args!(
            "\"{}\" {problem}; put the file beside the model and refer to it by a relative path",
            sanitize_name(uri)
        ),
    )
}

fn segments(path: &str) -> Vec<String> {
    let mut segments: Vec<String> = Vec::new();
    for segment in path.split('/').filter(|segment| !matches!(*segment, "" | ".")) {
        if segment != ".." || segments.pop_if(|last| last != "..").is_none() {
            segments.push(segment.to_owned());
        }
    }
    segments
}

/// Windows finds these names in every folder, with any extension.
fn is_windows_device(segment: &str) -> bool {
    let stem = segment.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    matches!(
        stem.as_bytes(),
        b"CON"
            | b"PRN"
            | b"AUX"
            | b"NUL"
            | b"CONIN$"
            | b"CONOUT$"
            | [b'C', b'O', b'M', b'1'..=b'9']
            | [b'L', b'P', b'T', b'1'..=b'9']
    )
}
