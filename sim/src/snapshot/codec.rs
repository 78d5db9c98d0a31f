//! Writes and reads a sequence of values in postcard's encoding.

use postcard::ser_flavors::Flavor;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::error::{SnapshotError, SnapshotResult};

/// Collects bytes, or hashes them as they come so that a large world needs no large buffer.
pub(super) struct Writer {
    pub(super) bytes: Vec<u8>,
    pub(super) hasher: Option<Xxh3Default>,
}

const HASH_BLOCK: usize = 32 << 10;

struct Append<'a>(&'a mut Vec<u8>);

impl Flavor for Append<'_> {
    type Output = ();

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

impl Writer {
    #[inline]
    pub(super) fn put<T: Serialize + ?Sized>(&mut self, value: &T) -> SnapshotResult {
        postcard::serialize_with_flavor(value, Append(&mut self.bytes)).map_err(|error| {
            SnapshotError::Unserializable(std::any::type_name::<T>(), error.to_string())
        })?;
        if self.bytes.len() >= HASH_BLOCK {
            self.flush();
        }
        Ok(())
    }

    pub(super) fn put_list<T: Serialize>(
        &mut self,
        mut values: impl ExactSizeIterator<Item = T>,
    ) -> SnapshotResult {
        self.put(&values.len())?;
        values.try_for_each(|value| self.put(&value))
    }

    /// Writes something followed by its length, which lets the reader notice a type that has
    /// changed its size.
    pub(super) fn put_with_length(
        &mut self,
        write: impl FnOnce(&mut Self) -> SnapshotResult,
    ) -> SnapshotResult {
        let start = self.bytes.len();
        write(self)?;
        if self.hasher.is_none() {
            self.put(&(self.bytes.len() - start))?;
        }
        Ok(())
    }

    pub(super) fn flush(&mut self) {
        if let Some(hasher) = &mut self.hasher {
            hasher.update(&self.bytes);
            self.bytes.clear();
        }
    }
}

/// Holds the bytes that are still to be read.
pub(super) struct Reader<'a>(pub(super) &'a [u8]);

const MALFORMED: SnapshotError = SnapshotError::Corrupt("its contents are malformed");

impl<'a> Reader<'a> {
    #[inline]
    pub(super) fn take<T: Deserialize<'a>>(&mut self) -> SnapshotResult<T> {
        let (value, rest) = postcard::take_from_bytes(self.0).map_err(|_| MALFORMED)?;
        self.0 = rest;
        Ok(value)
    }

    /// Reads a list whose items take a byte or more each, which bounds the length it may claim.
    pub(super) fn take_list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> SnapshotResult<T>,
    ) -> SnapshotResult<Vec<T>> {
        let len: usize = self.take()?;
        if len > self.0.len() {
            return Err(MALFORMED);
        }
        (0..len).map(|_| item(self)).collect()
    }

    /// Reads what `put_with_length` wrote for the type registered as `name`.
    pub(super) fn take_with_length<T>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&mut Self) -> SnapshotResult<T>,
    ) -> SnapshotResult<T> {
        let before = self.0.len();
        let value = read(self);
        let used = before - self.0.len();
        match (value, self.take::<usize>()) {
            (Ok(value), Ok(len)) if len == used => Ok(value),
            _ => Err(SnapshotError::WrongType(name)),
        }
    }
}
