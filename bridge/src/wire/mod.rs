//! Captures as bytes, with quantisation and delta compression. `docs/formats.md` gives the layout.

mod baseline;
pub(crate) mod decode;
pub(crate) mod demultiplex;
pub(crate) mod encode;
pub(crate) mod packet;
mod payload;

/// Why a capture's bytes or a recording could not be made or read.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum WireError {
    /// The bytes are not of this format.
    #[error("this is not a Throng {0}: it does not begin with that format's signature")]
    Foreign(&'static str),
    /// A later release wrote them.
    #[error(
        "this {what} has format version {found}, and this program reads up to {known}; update Throng to open it"
    )]
    #[non_exhaustive]
    Newer {
        /// This names the format, as "capture" or "recording".
        what: &'static str,
        /// This is the version that the data declares.
        found: u16,
        /// The newest that can be read.
        known: u16,
    },
    /// They are cut short, fail their checksum or contradict themselves.
    #[error("the data is damaged: {0}")]
    Damaged(&'static str),
    /// They pass a stated limit.
    #[error("{found} {what} is past the limit of {limit}")]
    #[non_exhaustive]
    TooLarge {
        /// This names what there is too much of.
        what: &'static str,
        /// How many there are.
        found: u64,
        /// How many there may be.
        limit: u64,
    },
    /// An encoder or a recorder was not given every capture in order.
    #[error(
        "this capture does not follow the last one; pass every capture in order, or begin with one made after request_full"
    )]
    OutOfOrder,
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// One of the others, in a named file.
    #[error("{name}: {cause}")]
    #[non_exhaustive]
    InFile {
        /// This is the name of the file.
        name: String,
        /// What is wrong with it.
        cause: Box<WireError>,
    },
}

impl WireError {
    pub(crate) fn in_file(self, name: &str) -> Self {
        Self::InFile { name: name.to_owned(), cause: Box::new(self) }
    }
}

pub(crate) fn check_limit(what: &'static str, found: usize, limit: usize) -> Result<(), WireError> {
    if found > limit {
        Err(WireError::TooLarge { what, found: found as u64, limit: limit as u64 })
    } else {
        Ok(())
    }
}

pub(crate) fn check_version(what: &'static str, found: u16, known: u16) -> Result<(), WireError> {
    match found {
        0 => Err(WireError::Damaged("its format version is 0")),
        found if found > known => Err(WireError::Newer { what, found, known }),
        _ => Ok(()),
    }
}

/// It prints the message, since that is what `?` in `main` and `unwrap` show.
impl std::fmt::Debug for WireError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, out)
    }
}
