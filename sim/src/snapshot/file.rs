//! Wraps a snapshot's body in a checksummed header, and loads and saves it as a file.
//!
//! | Bytes | Holds, little-endian |
//! |---|---|
//! | 8 | `THRONGSS` |
//! | 4 | the version |
//! | 8 | the body's length |
//! | 4 | the body's CRC-32 |
//! | the rest | the body |

use std::{fmt, fs::File, io::Read, path::Path};

use super::atomic_write;
use super::error::SnapshotError;

const MAGIC: &[u8; 8] = b"THRONGSS";
const VERSION: u32 = 1;
pub(super) const HEADER: usize = 24;

/// A `Snapshot` is a world's state at one moment, from [`World::snapshot`](crate::World::snapshot)
/// or a file.
#[derive(Clone, PartialEq, Eq)]
#[doc(alias = "save_game", alias = "checkpoint", alias = "serialize")]
pub struct Snapshot {
    /// The bytes are a valid header followed by its body.
    bytes: Vec<u8>,
}

impl Snapshot {
    /// Fills in the header that the bytes have left room for.
    pub(super) fn with_header(mut bytes: Vec<u8>) -> Self {
        let (header, body) = bytes.split_at_mut(HEADER);
        header[..8].copy_from_slice(MAGIC);
        header[8..12].copy_from_slice(&VERSION.to_le_bytes());
        header[12..20].copy_from_slice(&(body.len() as u64).to_le_bytes());
        header[20..].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
        Self { bytes }
    }

    pub(super) fn body(&self) -> &[u8] {
        &self.bytes[HEADER..]
    }

    /// Returns the snapshot as a file holds it.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Reads what [`as_bytes`](Self::as_bytes) gave. The contents are checked when they are
    /// restored; both steps allocate in proportion to the bytes given, whatever those claim.
    ///
    /// # Errors
    /// Fails if the bytes are no snapshot, are of a newer version, are cut short or fail their
    /// checksum.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SnapshotError> {
        Self::read(bytes)
    }

    fn read(mut source: impl Read) -> Result<Self, SnapshotError> {
        let mut bytes = Vec::new();
        source.by_ref().take(HEADER as u64).read_to_end(&mut bytes)?;
        if !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
            return Err(SnapshotError::NotASnapshot);
        }
        if bytes.len() < HEADER {
            return Err(SnapshotError::Truncated);
        }
        let number = |field: &[u8]| field.iter().rfold(0, |sum, &byte| sum << 8 | u64::from(byte));
        let (len, checksum) = (number(&bytes[12..20]), number(&bytes[20..]));
        match number(&bytes[8..12]) as u32 {
            VERSION => {}
            0 => return Err(SnapshotError::Corrupt("its version is zero")),
            found => return Err(SnapshotError::NewerVersion { found, supported: VERSION }),
        }
        let read = source.take(len.saturating_add(1)).read_to_end(&mut bytes)? as u64;
        if read < len {
            return Err(SnapshotError::Truncated);
        }
        if read > len || u64::from(crc32fast::hash(&bytes[HEADER..])) != checksum {
            return Err(SnapshotError::Corrupt("its checksum or length does not match"));
        }
        Ok(Self { bytes })
    }

    /// Reads a file that [`save`](Self::save) wrote.
    ///
    /// # Errors
    /// Fails as for [`from_bytes`](Self::from_bytes), or if reading fails. The error names the
    /// file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SnapshotError> {
        in_file(path.as_ref(), |path| Self::read(File::open(path)?))
    }

    /// Writes a file atomically: whatever goes wrong, the path holds the old contents or the new.
    /// A file that is replaced keeps its permissions, and a symbolic link is followed.
    ///
    /// # Errors
    /// Fails if writing fails. The error names the file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), SnapshotError> {
        in_file(path.as_ref(), |path| Ok(atomic_write::write(path, &self.bytes)?))
    }
}

fn in_file<T>(
    path: &Path,
    action: impl FnOnce(&Path) -> Result<T, SnapshotError>,
) -> Result<T, SnapshotError> {
    action(path).map_err(|cause| SnapshotError::File { path: path.into(), cause: Box::new(cause) })
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Snapshot({} bytes)", self.bytes.len())
    }
}
