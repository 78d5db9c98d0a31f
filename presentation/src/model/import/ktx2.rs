//! Decodes the largest level of a KTX2 or `.basis` texture. Basis Universal's ETC1S and UASTC are
//! transcoded to RGBA, and uncompressed pixels are copied, after Zstandard if that was applied.

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};

use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};
use image::RgbaImage;
use ktx2::{Format, Header, Level, LevelIndex, SupercompressionScheme};

use super::budget::Budget;
use super::image_checks::{broken, charge, unsupported};
use crate::model::error::Fault;

/// No image that is within the size limit has this many mipmap levels.
const MAX_LEVELS: u32 = 32;
/// Four bytes of Zstandard decode to at most one block of 128 KiB.
const MAX_ZSTD_RATIO: usize = 32_768;

pub(super) fn decode(bytes: &[u8], budget: &Budget) -> Result<RgbaImage, Fault> {
    // The decoders index and add unchecked in places, so a panic in them means damaged data.
    catch_unwind(AssertUnwindSafe(|| decode_unguarded(bytes, budget)))
        .unwrap_or_else(|_| Err(broken("its data is damaged")))
}

fn decode_unguarded(bytes: &[u8], budget: &Budget) -> Result<RgbaImage, Fault> {
    if bytes.starts_with(b"sB") {
        return transcode(bytes, budget);
    }
    let (header, level) = first_level(bytes)?;
    if header.pixel_depth > 1 || header.layer_count > 1 || header.face_count > 1 {
        return Err(unsupported(&"it is a volume, an array or a cube map"));
    }
    let scheme = header.supercompression_scheme;
    match scheme {
        None | Some(SupercompressionScheme::BasisLZ) => {}
        Some(SupercompressionScheme::Zstandard) => charge_for_zstd(&level, budget)?,
        Some(other) => {
            return Err(unsupported(&format_args!("its compression, {other:?}, is not read")));
        }
    }
    let Some(format) = header.format else { return transcode(bytes, budget) };
    let (pixel_bytes, to_rgba) = pixel_layout(format)
        .ok_or_else(|| unsupported(&format_args!("its pixel format, {format:?}, is not read")))?;
    let (width, height) = (header.pixel_width, header.pixel_height.max(1));
    charge(budget, (width, height), 4 + pixel_bytes)?;
    let mut stored = vec![0; width as usize * height as usize * pixel_bytes];
    let read = if scheme == Some(SupercompressionScheme::Zstandard) {
        ruzstd::StreamingDecoder::new(level.data).map_err(broken)?.read_exact(&mut stored)
    } else {
        { level.data }.read_exact(&mut stored)
    };
    read.map_err(|_| broken("its pixels are damaged or cut short"))?;
    image_of((width, height), stored.chunks(pixel_bytes).flat_map(to_rgba).collect())
}

/// Reads the header and finds the largest level, after checking that every section is in the file.
/// The `ktx2` crate's own reader also parses the format descriptor, and overflows on a damaged one.
fn first_level(bytes: &[u8]) -> Result<(Header, Level<'_>), Fault> {
    let cut_short = || broken("it is cut short");
    let section = |offset: u64, length: u64| {
        let [offset, length] = [offset, length].map(|it| usize::try_from(it).unwrap_or(usize::MAX));
        bytes.get(offset..).and_then(|rest| rest.get(..length)).ok_or_else(cut_short)
    };
    let (header, rest) = bytes.split_first_chunk().ok_or_else(cut_short)?;
    let header = Header::from_bytes(header).map_err(broken)?;
    if header.level_count > MAX_LEVELS {
        return Err(broken("its count of levels is wrong"));
    }
    let index = header.index;
    section(index.dfd_byte_offset.into(), index.dfd_byte_length.into())?;
    section(index.kvd_byte_offset.into(), index.kvd_byte_length.into())?;
    section(index.sgd_byte_offset, index.sgd_byte_length)?;
    let LevelIndex { byte_offset, byte_length, uncompressed_byte_length } =
        LevelIndex::from_bytes(rest.first_chunk().ok_or_else(cut_short)?);
    Ok((header, Level { data: section(byte_offset, byte_length)?, uncompressed_byte_length }))
}

/// Charges for a level's decompressed bytes, and for the window that the decoder may fill.
fn charge_for_zstd(level: &Level, budget: &Budget) -> Result<(), Fault> {
    let (frame, _) = ruzstd::frame::read_frame_header(level.data).map_err(broken)?;
    let as_size = |bytes: u64| usize::try_from(bytes).unwrap_or(usize::MAX);
    let window = as_size(frame.header.window_size().map_err(broken)?);
    budget.image(window.min(level.data.len().saturating_mul(MAX_ZSTD_RATIO)))?;
    budget.image(as_size(level.uncompressed_byte_length))
}

type ToRgba = fn(&[u8]) -> [u8; 4];

/// Returns the bytes in a pixel of an uncompressed format, and how to read them.
fn pixel_layout(format: Format) -> Option<(usize, ToRgba)> {
    Some(match format {
        Format::R8_UNORM | Format::R8_SRGB => (1, |it| [it[0], it[0], it[0], 255]),
        Format::R8G8_UNORM | Format::R8G8_SRGB => (2, |it| [it[0], it[1], 0, 255]),
        Format::R8G8B8_UNORM | Format::R8G8B8_SRGB => (3, |it| [it[0], it[1], it[2], 255]),
        Format::B8G8R8_UNORM | Format::B8G8R8_SRGB => (3, |it| [it[2], it[1], it[0], 255]),
        Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB => (4, |it| [it[0], it[1], it[2], it[3]]),
        Format::B8G8R8A8_UNORM | Format::B8G8R8A8_SRGB => (4, |it| [it[2], it[1], it[0], it[3]]),
        Format::R16G16B16A16_UNORM => (8, |it| [it[1], it[3], it[5], it[7]]),
        _ => return None,
    })
}

fn transcode(bytes: &[u8], budget: &Budget) -> Result<RgbaImage, Fault> {
    let damaged = |_| broken("its Basis Universal data is damaged or cut short");
    let transcoder = Transcoder::new(bytes).map_err(damaged)?;
    let codec = transcoder.source_format();
    if !matches!(codec, SourceFormat::Etc1s | SourceFormat::UastcLdr) {
        return Err(unsupported(&format_args!("its codec, {codec:?}, is not read")));
    }
    let level = transcoder.image_level_info(0).map_err(damaged)?;
    let size = (level.width, level.height);
    charge(budget, size, 4)?;
    // A `.basis` file states its count of blocks apart from its size.
    if (level.num_blocks_x, level.num_blocks_y) != (size.0.div_ceil(4), size.1.div_ceil(4)) {
        return Err(broken("its blocks do not match its size"));
    }
    let pixels = transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE);
    image_of(size, pixels.map_err(damaged)?)
}

fn image_of((width, height): (u32, u32), pixels: Vec<u8>) -> Result<RgbaImage, Fault> {
    RgbaImage::from_raw(width, height, pixels).ok_or_else(|| broken("it has too few pixels"))
}
