//! The packet header before a capture's bytes: signature, version, length, stamp and checksum.

use std::io::Read;

use super::{WireError, check_limit, check_version};
use crate::capture::stamp::Stamp;

const SIGNATURE: &[u8; 4] = b"THRC";
/// A capture is written in the earliest version that can hold it, so earlier releases read most.
pub(super) const VERSION_WITH_MOVES: u16 = 2;
pub(super) const VERSION_WITH_THROWS: u16 = 3;
pub(crate) const HEADER_BYTES: usize = 40;
const CHECKSUM_AT: usize = HEADER_BYTES - 4;
const MAX_BODY_BYTES: usize = 256 << 20;
/// A stamp must be within this many seconds of 0, which is about thirty thousand years.
pub(crate) const MAX_TIME: f64 = 1e12;

const FULL: u16 = 1;
const RESET: u16 = 2;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Header {
    pub version: u16,
    pub stamp: Stamp,
    /// The payload is this many bytes long.
    pub length: usize,
}

fn field<const N: usize>(header: &[u8; HEADER_BYTES], at: usize) -> [u8; N] {
    std::array::from_fn(|index| header[at + index])
}

fn checksum(packet: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&packet[..CHECKSUM_AT]);
    hasher.update(&packet[HEADER_BYTES..]);
    hasher.finalize().to_le_bytes()
}

impl Header {
    /// Reads the header at the start of `bytes`, without checking the payload.
    pub fn parse(bytes: &[u8]) -> Result<Self, WireError> {
        if !SIGNATURE.starts_with(&bytes[..bytes.len().min(4)]) {
            return Err(WireError::Foreign("capture"));
        }
        let header: &[u8; HEADER_BYTES] =
            bytes.first_chunk().ok_or(WireError::Damaged("a capture ends within its header"))?;
        let version = u16::from_le_bytes(field(header, 4));
        check_version("capture", version, VERSION_WITH_THROWS)?;
        let flags = u16::from_le_bytes(field(header, 6));
        let length = u32::from_le_bytes(field(header, 8)) as usize;
        check_limit("bytes in a capture", length, MAX_BODY_BYTES)?;
        let stamp = Stamp {
            stream: u64::from_le_bytes(field(header, 12)),
            sequence: u64::from_le_bytes(field(header, 20)),
            time: f64::from_le_bytes(field(header, 28)),
            full: flags & FULL != 0,
            reset: flags & RESET != 0,
        };
        if ![0, FULL, FULL | RESET].contains(&flags) || !(0.0..MAX_TIME).contains(&stamp.time.abs())
        {
            return Err(WireError::Damaged("a capture's flags or time are impossible"));
        }
        Ok(Self { version, stamp, length })
    }
}

/// Checks a whole packet, and gives its header and its payload.
pub(crate) fn verify(packet: &[u8]) -> Result<(Header, &[u8]), WireError> {
    let header = Header::parse(packet)?;
    if packet.len() != HEADER_BYTES + header.length {
        return Err(WireError::Damaged("a capture's length is not the one in its header"));
    }
    if packet[CHECKSUM_AT..HEADER_BYTES] != checksum(packet) {
        return Err(WireError::Damaged("a capture fails its checksum"));
    }
    Ok((header, &packet[HEADER_BYTES..]))
}

/// Fills in the header, for which `packet` has left room before its payload.
pub(super) fn write_header(
    packet: &mut [u8],
    version: u16,
    stamp: &Stamp,
) -> Result<(), WireError> {
    let length = packet.len() - HEADER_BYTES;
    check_limit("bytes in a capture", length, MAX_BODY_BYTES)?;
    check_limit("seconds in a capture's stamp", stamp.time.abs() as usize, MAX_TIME as usize - 1)?;
    let flags = u16::from(stamp.full) * FULL + u16::from(stamp.reset) * RESET;
    let fields: [&[u8]; 7] = [
        SIGNATURE,
        &version.to_le_bytes(),
        &flags.to_le_bytes(),
        &(length as u32).to_le_bytes(),
        &stamp.stream.to_le_bytes(),
        &stamp.sequence.to_le_bytes(),
        &stamp.time.to_le_bytes(),
    ];
    packet.iter_mut().zip(fields.into_iter().flatten()).for_each(|(to, from)| *to = *from);
    let checksum = checksum(packet);
    packet[CHECKSUM_AT..HEADER_BYTES].copy_from_slice(&checksum);
    Ok(())
}

/// Replaces `packet` with the stream's next one. Returns false at the end. Memory grows only with
/// the bytes that really come, whatever the header claims.
pub(crate) fn read(stream: &mut impl Read, packet: &mut Vec<u8>) -> Result<bool, WireError> {
    packet.clear();
    if stream.take(HEADER_BYTES as u64).read_to_end(packet)? == 0 {
        return Ok(false);
    }
    let length = Header::parse(packet)?.length;
    stream.take(length as u64).read_to_end(packet)?;
    Ok(true)
}
