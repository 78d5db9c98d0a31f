//! Defines the error that says why a model could not be loaded or built, and where the fault is.

use std::fmt::{self, Write};

/// Names longer than this are cut, so that a file cannot flood a terminal.
const MAX_NAME_CHARS: usize = 256;
const MAX_MESSAGE_CHARS: usize = 2_000;

/// A model could not be loaded or built. Its message names the file, the place in it and the cause.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
pub struct ModelError {
    file: String,
    fault: Fault,
}

/// The sort of thing that went wrong with a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelErrorKind {
    /// A file is missing or cannot be read.
    Unreadable,
    /// The file is of a kind that is not read, such as OBJ, or FBX without the `fbx` feature.
    NotGltf,
    /// The data is broken.
    Invalid,
    /// The file requires an extension or a version that Throng does not have.
    Unsupported,
    /// The model is past one of the stated limits.
    Limit,
    /// The model refers to something that it may not read.
    Refused,
}

impl ModelError {
    /// The file's path, or the name that the model was given.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Where in the file the fault is, such as `meshes[2], primitives[0]`. Empty for the whole file.
    pub fn place(&self) -> &str {
        &self.fault.place
    }

    /// The sort of fault.
    pub fn kind(&self) -> ModelErrorKind {
        self.fault.kind
    }
}

impl fmt::Display for ModelError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.file, self.fault)
    }
}

/// A [`ModelError`] without its file name, which the outermost caller adds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    pub kind: ModelErrorKind,
    place: String,
    cause: String,
}

impl Fault {
    pub fn new(kind: ModelErrorKind, cause: impl fmt::Display) -> Self {
        Self { kind, place: String::new(), cause: sanitize_message(&cause.to_string()) }
    }

    pub fn invalid(cause: impl fmt::Display) -> Self {
        Self::new(ModelErrorKind::Invalid, cause)
    }

    /// Puts a place in front of those that the fault already has.
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        let place = sanitize_message(&place.to_string());
        self.place = if self.place.is_empty() { place } else { format!("{place}, {}", self.place) };
        self
    }

    /// Returns whether this fault, met while reading an image, leaves the rest of the model usable:
    /// the image is missing, is only a stand-in such as a Git LFS pointer, or is in another format.
    pub fn costs_only_a_texture(&self) -> bool {
        use ModelErrorKind::{NotGltf, Unreadable, Unsupported};
        matches!(self.kind, Unreadable | NotGltf | Unsupported)
    }

    pub fn in_file(self, file: &str) -> ModelError {
        ModelError { file: sanitize_message(file), fault: self }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.place.is_empty() {
            write!(out, "{}: ", self.place)?;
        }
        out.write_str(&self.cause)
    }
}

/// Says where a fault happened.
pub(crate) trait Within {
    /// Places a fault in one entry of one of the file's lists.
    fn within(self, list: &str, index: usize) -> Self;
}

impl<T> Within for Result<T, Fault> {
    fn within(self, list: &str, index: usize) -> Self {
        self.map_err(|fault| fault.at(format_args!("{list}[{index}]")))
    }
}

/// Escapes and shortens a name, so that it is safe to print.
pub(crate) fn sanitize_name(name: &str) -> String {
    sanitize(name, MAX_NAME_CHARS)
}

/// Escapes and shortens a message, so that it is safe to print.
pub(crate) fn sanitize_message(message: &str) -> String {
    sanitize(message, MAX_MESSAGE_CHARS)
}

/// Escapes whatever would move a terminal's cursor or reorder a line.
pub(crate) fn sanitize(text: &str, max_chars: usize) -> String {
    let mut out = String::new();
    let mut characters = text.chars();
    for character in characters.by_ref().take(max_chars) {
        let reorders = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || reorders {
            let _ = write!(out, "{}", character.escape_default());
        } else {
            out.push(character);
        }
    }
    if characters.next().is_some() {
        out.push('…');
    }
    out
}

/// It prints the message, since that is what `?` in `main` and `unwrap` show.
impl std::fmt::Debug for ModelError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, out)
    }
}
