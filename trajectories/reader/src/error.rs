//! Why a file was refused, and which setting is the way out.

use std::fmt;
use std::path::{Path, PathBuf};

/// One of the [`ReadOptions`](crate::ReadOptions).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Setting {
    /// Frames a second.
    Rate,
    /// The unit of positions.
    Unit,
    /// The names of the columns.
    Columns,
}

/// How a message writes a [`Setting`], which depends on who reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Spelling {
    /// As a method of [`ReadOptions`](crate::ReadOptions).
    Rust,
    /// As a flag, such as `--rate`.
    Command,
    /// As a keyword argument, such as `rate=`.
    Python,
}

impl Setting {
    fn advice(self, spelling: Spelling) -> &'static str {
        match (self, spelling) {
            (Self::Rate, Spelling::Rust) => "Give the frames a second with `ReadOptions::rate`.",
            (Self::Rate, Spelling::Command) => {
                "Give the frames a second with --rate, such as --rate 25."
            }
            (Self::Rate, Spelling::Python) => {
                "Give the frames a second with rate=, such as rate=25."
            }
            (Self::Unit, Spelling::Rust) => "Give the unit with `ReadOptions::unit`.",
            (Self::Unit, Spelling::Command) => {
                "Give the unit with --unit m, --unit cm or --unit mm."
            }
            (Self::Unit, Spelling::Python) => {
                r#"Give the unit with unit="m", unit="cm" or unit="mm"."#
            }
            (Self::Columns, Spelling::Rust) => {
                "Name the columns in order with `ReadOptions::columns`."
            }
            (Self::Columns, Spelling::Command) => {
                "Name the columns in order with --columns, such as --columns id,frame,x,y. \
                 `time` may stand for `frame`, and `-` skips a column."
            }
            (Self::Columns, Spelling::Python) => {
                "Name the columns in order with columns=, such as columns=[\"id\", \"frame\", \"x\", \"y\"]. \
                 \"time\" may stand for \"frame\", and \"-\" skips a column."
            }
        }
    }
}

/// Why trajectories or geometry could not be read. It displays as [`Spelling::Rust`].
#[derive(Debug)]
pub struct Error {
    path: Option<PathBuf>,
    cause: String,
    setting: Option<Setting>,
    io: Option<std::io::ErrorKind>,
}

impl Error {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self { path: None, cause: cause.into(), setting: None, io: None }
    }

    pub(crate) fn needs(setting: Setting, cause: impl Into<String>) -> Self {
        Self { setting: Some(setting), ..Self::new(cause) }
    }

    pub(crate) fn past_limit(limit: impl fmt::Display, things: &str) -> Self {
        Self::new(format!(
            "There are more than {limit} {things}, which is the limit. Use a part of the data."
        ))
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self { path: Some(path.to_owned()), ..self }
    }

    /// The setting that is the way out, if one is.
    pub fn setting(&self) -> Option<Setting> {
        self.setting
    }

    /// What the operating system reported, if the file could not be opened or read at all.
    pub fn io_kind(&self) -> Option<std::io::ErrorKind> {
        self.io
    }

    /// The file, the cause and the way out, in whole sentences.
    pub fn message(&self, spelling: Spelling) -> String {
        let file =
            self.path.as_ref().map(|path| format!("{}: ", path.display())).unwrap_or_default();
        let advice = self
            .setting
            .map(|setting| format!(" {}", setting.advice(spelling)))
            .unwrap_or_default();
        format!("{file}{}{advice}", self.cause)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self { io: Some(error.kind()), ..Self::new(format!("The file cannot be read: {error}.")) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message(Spelling::Rust))
    }
}

impl std::error::Error for Error {}

/// Text from a file as a message may show it: short, and with nothing that a terminal would act on.
pub(crate) fn excerpt(text: &str) -> String {
    const LENGTH: usize = 120;
    let shown =
        text.chars().take(LENGTH).map(|letter| if letter.is_control() { ' ' } else { letter });
    shown.chain(text.chars().nth(LENGTH).map(|_| '…')).collect()
}
