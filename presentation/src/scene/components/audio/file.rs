//! Loads a sound from a WAV or Ogg Vorbis file.

use std::fmt;
use std::path::Path;

use super::sound::Sound;
use crate::model::error::{ModelErrorKind, sanitize_message};
use crate::model::import::{file_kind, files};

/// A sound could not be loaded. Its message names the file and the cause.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{file}: {cause}")]
pub struct SoundError {
    file: String,
    cause: String,
}

impl SoundError {
    fn new(file: &str, cause: impl fmt::Display) -> Self {
        Self { file: sanitize_message(file), cause: sanitize_message(&cause.to_string()) }
    }

    /// The file's path, or the name that its bytes were given.
    pub fn file(&self) -> &str {
        &self.file
    }
}

/// It prints the message, since that is what `?` in `main` and `unwrap` show.
impl fmt::Debug for SoundError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl Sound {
    /// Loads a WAV or Ogg Vorbis file, and mixes its channels to mono. It needs the `sound-files`
    /// feature.
    #[doc(alias("wav", "ogg", "from_file"))]
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SoundError> {
        let name = path.as_ref().to_string_lossy();
        let bytes = files::read_file(path.as_ref()).map_err(|fault| match fault.kind {
            ModelErrorKind::Limit => SoundError::new(&name, "it is over 1 GiB; shorten the sound"),
            _ => SoundError::new(&name, fault),
        })?;
        Self::from_bytes(&name, &bytes)
    }

    /// Loads the bytes of a file that [`load`](Self::load) takes. Errors call it by `name`.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, SoundError> {
        if let Some(fault) = file_kind::placeholder(bytes) {
            return Err(SoundError::new(name, fault));
        }
        match other_format(bytes) {
            None => decode(bytes).map_err(|cause| SoundError::new(name, cause)),
            Some(format) => Err(SoundError::new(
                name,
                format_args!("this is {format}; convert it with `ffmpeg -i IN OUT.wav`"),
            )),
        }
    }
}

/// Says what a file is, unless it is WAV or Ogg Vorbis.
fn other_format(bytes: &[u8]) -> Option<&'static str> {
    let has = |at: usize, magic: &[u8]| bytes.get(at..).is_some_and(|it| it.starts_with(magic));
    Some(match bytes {
        _ if has(0, b"OggS") && has(28, b"OpusHead") => "Ogg Opus, not Ogg Vorbis",
        _ if has(0, b"OggS") || (has(0, b"RIFF") && has(8, b"WAVE")) => return None,
        _ if has(0, b"fLaC") => "a FLAC file, not WAV or Ogg Vorbis",
        [b'I', b'D', b'3', ..] | [0xff, 0xe0..=0xfd, ..] => "an MP3 file, not WAV or Ogg Vorbis",
        _ => "neither WAV nor Ogg Vorbis",
    })
}

#[cfg(feature = "sound-files")]
use super::decoder::decode;

#[cfg(not(feature = "sound-files"))]
fn decode(_: &[u8]) -> Result<Sound, String> {
    Err("turn on Throng's `sound-files` feature to read WAV and Ogg Vorbis files".to_owned())
}
