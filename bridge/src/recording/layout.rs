//! The parts of a recording around its captures: the preface, and the index at the end.

use std::io::{Read, Seek, SeekFrom};

use serde::{Deserialize, Serialize};

use crate::wire::packet::{HEADER_BYTES, Header, MAX_TIME};
use crate::wire::{WireError, check_limit, check_version, packet};

const SIGNATURE: &[u8; 4] = b"THRR";
const INDEX_SIGNATURE: &[u8; 4] = b"THRX";
const VERSION: u16 = 1;
const MAX_NOTE_BYTES: usize = 1 << 20;
const MAX_INDEX_BYTES: u64 = 64 << 20;
/// The trailer holds the index's length, its checksum and its signature.
const TRAILER_BYTES: u64 = 12;

pub(super) fn preface(note: &str) -> Result<Vec<u8>, WireError> {
    check_limit("bytes in a recording's note", note.len(), MAX_NOTE_BYTES)?;
    let mut bytes = [
        SIGNATURE,
        &VERSION.to_le_bytes()[..],
        &(note.len() as u32).to_le_bytes(),
        note.as_bytes(),
    ]
    .concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    Ok(bytes)
}

/// Reads the preface, and gives its note.
pub(super) fn read_preface(file: &mut impl Read) -> Result<String, WireError> {
    const TRUNCATED: WireError = WireError::Damaged("the recording ends before its first capture");
    let mut bytes = Vec::new();
    file.take(10).read_to_end(&mut bytes)?;
    if !bytes.starts_with(SIGNATURE) {
        return Err(WireError::Foreign("recording"));
    }
    let &[_, _, _, _, v0, v1, n0, n1, n2, n3] = bytes.as_slice() else { return Err(TRUNCATED) };
    check_version("recording", u16::from_le_bytes([v0, v1]), VERSION)?;
    let length = u32::from_le_bytes([n0, n1, n2, n3]) as usize;
    check_limit("bytes in a recording's note", length, MAX_NOTE_BYTES)?;
    if file.take(length as u64 + 4).read_to_end(&mut bytes)? != length + 4 {
        return Err(TRUNCATED);
    }
    let (checked, checksum) = bytes.split_at(10 + length);
    let note = str::from_utf8(&checked[10..])
        .ok()
        .filter(|_| checksum == crc32fast::hash(checked).to_le_bytes());
    note.map(str::to_owned).ok_or(WireError::Damaged("the recording's preface fails its checksum"))
}

/// The order and types of these fields are the format.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Index {
    /// The time and file offset of each full capture, in order.
    pub keyframes: Vec<(f64, u64)>,
    /// The last capture's time.
    pub last: f64,
    /// The offset at which the captures end.
    pub end: u64,
}

impl Index {
    /// Notes the next capture in the file.
    pub fn add(&mut self, header: &Header) {
        let time = header.stamp.time;
        self.last = if self.keyframes.is_empty() { time } else { self.last.max(time) };
        if header.stamp.full {
            self.keyframes.push((self.last, self.end));
        }
        self.end += (HEADER_BYTES + header.length) as u64;
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, WireError> {
        let index = postcard::to_stdvec(self).map_err(std::io::Error::other)?;
        Ok([
            &index[..],
            &(index.len() as u32).to_le_bytes(),
            &crc32fast::hash(&index).to_le_bytes(),
            INDEX_SIGNATURE,
        ]
        .concat())
    }

    /// The index of a finished recording, if it has a valid one.
    pub fn read(file: &mut (impl Read + Seek), size: u64) -> Result<Option<Self>, WireError> {
        let Some(before) = size.checked_sub(TRAILER_BYTES) else { return Ok(None) };
        let mut trailer = [[0; 4]; 3];
        file.seek(SeekFrom::Start(before))?;
        file.read_exact(trailer.as_flattened_mut())?;
        let length = u64::from(u32::from_le_bytes(trailer[0]));
        if trailer[2] != *INDEX_SIGNATURE || length > before.min(MAX_INDEX_BYTES) {
            return Ok(None);
        }
        let mut bytes = vec![0; length as usize];
        file.seek(SeekFrom::Start(before - length))?;
        file.read_exact(&mut bytes)?;
        let index = postcard::from_bytes::<Self>(&bytes)
            .ok()
            .filter(|_| crc32fast::hash(&bytes).to_le_bytes() == trailer[1]);
        Ok(index.filter(|index| {
            let within = |&(time, offset): &(f64, u64)| {
                (-MAX_TIME..=index.last).contains(&time) && offset < index.end
            };
            index.end == before - length
                && index.last < MAX_TIME
                && index.keyframes.is_sorted()
                && index.keyframes.iter().all(within)
        }))
    }

    /// Rebuilds the index from the headers that follow `start`, up to the last whole capture.
    pub fn scan(file: &mut (impl Read + Seek), start: u64, size: u64) -> Result<Self, WireError> {
        let mut index = Self { end: start, ..Self::default() };
        let mut newest: Option<Header> = None;
        let mut bytes = [0; HEADER_BYTES];
        loop {
            let at = index.end + newest.map_or(0, |header| (HEADER_BYTES + header.length) as u64);
            file.seek(SeekFrom::Start(at))?;
            if at + HEADER_BYTES as u64 > size {
                break;
            }
            file.read_exact(&mut bytes)?;
            match Header::parse(&bytes) {
                Ok(header) if at + (HEADER_BYTES + header.length) as u64 <= size => {
                    newest.replace(header).inspect(|older| index.add(older));
                }
                Err(newer @ WireError::Newer { .. }) => return Err(newer),
                _ => break,
            }
        }
        // A crash can leave the last one with its full length but not its contents.
        let mut last = Vec::new();
        file.seek(SeekFrom::Start(index.end))?;
        if let Some(header) = newest
            && packet::read(file, &mut last)?
            && packet::verify(&last).is_ok()
        {
            index.add(&header);
        }
        Ok(index)
    }
}
