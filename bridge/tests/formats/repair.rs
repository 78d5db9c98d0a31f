//! This module repairs the checksums of damaged bytes, so that a reader gets as far as their
//! contents. The fuzz targets use it too.

/// This is the length of a capture's header, in bytes.
pub const HEADER: usize = 40;

fn read_u32(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

/// Repairs captures that lie back to back, and cuts the last one's length to the bytes that are
/// there.
pub fn captures(mut bytes: &mut [u8]) {
    while bytes.len() >= HEADER && bytes.starts_with(b"THRC") {
        let length = read_u32(bytes, 8).unwrap_or(0).min(bytes.len() - HEADER);
        let (packet, rest) = bytes.split_at_mut(HEADER + length);
        packet[8..12].copy_from_slice(&(length as u32).to_le_bytes());
        let checksum = crc32fast::hash(&[&packet[..HEADER - 4], &packet[HEADER..]].concat());
        packet[HEADER - 4..HEADER].copy_from_slice(&checksum.to_le_bytes());
        bytes = rest;
    }
}

/// Repairs a recording's preface, its captures and its index, as far as they can be found.
pub fn recording(bytes: &mut [u8]) {
    let Some(start) = read_u32(bytes, 6).map(|note| note + 14).filter(|&at| at <= bytes.len())
    else {
        return;
    };
    let checksum = crc32fast::hash(&bytes[..start - 4]);
    bytes[start - 4..start].copy_from_slice(&checksum.to_le_bytes());
    let trailer = bytes.len() - 12;
    let index = read_u32(bytes, trailer).and_then(|length| trailer.checked_sub(length));
    let index = index.filter(|&index| index >= start && bytes.ends_with(b"THRX"));
    let end = index.unwrap_or(bytes.len());
    captures(&mut bytes[start..end]);
    if let Some(index) = index {
        let checksum = crc32fast::hash(&bytes[index..trailer]);
        bytes[trailer + 4..trailer + 8].copy_from_slice(&checksum.to_le_bytes());
    }
}
