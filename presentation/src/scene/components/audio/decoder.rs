//! Decodes WAV and Ogg Vorbis to mono with Symphonia, one packet at a time, so that a small file
//! cannot grow past a limit.

use std::io::{Cursor, ErrorKind};

use symphonia::core::codecs::CodecParameters;
use symphonia::core::errors::Error;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;

use super::sound::Sound;

/// This is 50 minutes at 44,100 samples a second.
const MAX_SAMPLES: usize = 1 << 27;
/// Any file may decode to this many samples, and to [`SAMPLES_PER_BYTE`] more for each of its bytes.
const FREE_SAMPLES: usize = 1 << 23;
const SAMPLES_PER_BYTE: usize = 256;
/// A WAV file that was written to a pipe claims at least this many bytes of samples.
const UNKNOWN_WAV_BYTES: u32 = 0x7fff_0000;

const CUT_SHORT: &str = "the file is cut short; copy or download it again";
const BROKEN_HEADER: &str = "the sound's header is broken; export it again";

/// Returns the sound, or the cause of the failure.
pub(super) fn decode(bytes: &[u8]) -> Result<Sound, String> {
    if bytes.starts_with(b"OggS") {
        check_ogg(bytes)?
    } else {
        check_wav(bytes)?
    }
    // Symphonia multiplies a header's numbers unchecked, so a panic in it means damaged data.
    std::panic::catch_unwind(|| decode_unguarded(bytes))
        .unwrap_or_else(|_| Err(BROKEN_HEADER.to_owned()))
}

fn decode_unguarded(bytes: &[u8]) -> Result<Sound, String> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let mut reader = symphonia::default::get_probe()
        .probe(&Default::default(), stream, Default::default(), Default::default())
        .map_err(cause)?;
    let track = reader.default_track(TrackType::Audio);
    let Some((track, Some(CodecParameters::Audio(codec)))) =
        track.map(|track| (track.id, &track.codec_params))
    else {
        return Err("it has no audio track".to_owned());
    };
    let rate = codec.sample_rate.filter(|&rate| rate > 0).ok_or("it has no sample rate")?;
    let codecs = symphonia::default::get_codecs();
    let mut decoder = codecs.make_audio_decoder(codec, &Default::default()).map_err(cause)?;
    let limit = bytes.len().saturating_mul(SAMPLES_PER_BYTE).saturating_add(FREE_SAMPLES);
    let limit = limit.min(MAX_SAMPLES);
    let (mut mono, mut interleaved) = (Vec::new(), Vec::<f32>::new());
    loop {
        let packet = match reader.next_packet() {
            Ok(Some(packet)) if packet.track_id == track => packet,
            Ok(Some(_)) => continue,
            // Of several Ogg streams in a chain, the first is read.
            Ok(None) | Err(Error::ResetRequired) => break,
            Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => break,
            Err(error) => return Err(cause(error)),
        };
        let decoded = decoder.decode(&packet).map_err(cause)?;
        if mono.len() + decoded.frames() > limit {
            return Err(format!("it is past the \"samples\" limit of {limit}; shorten the sound"));
        }
        let channels = decoded.num_planes().max(1);
        decoded.copy_to_vec_interleaved(&mut interleaved);
        let frames = interleaved.chunks_exact(channels);
        mono.extend(frames.map(|frame| frame.iter().sum::<f32>() / channels as f32));
    }
    if mono.is_empty() {
        return Err("it holds no samples; export it again".to_owned());
    }
    Ok(Sound::from_samples(rate, mono))
}

/// Checks that an Ogg file ends where a page does. Symphonia takes an early end for the end of the
/// sound.
fn check_ogg(mut rest: &[u8]) -> Result<(), &'static str> {
    while !rest.is_empty() && (rest.starts_with(b"OggS") || b"OggS".starts_with(rest)) {
        let lengths = rest.get(26).and_then(|&count| rest.get(27..27 + usize::from(count)));
        let page = lengths.map(|it| 27 + it.iter().map(|&n| 1 + usize::from(n)).sum::<usize>());
        rest = page.and_then(|page| rest.get(page..)).ok_or(CUT_SHORT)?;
    }
    Ok(())
}

/// Checks that a WAV file has a sane format, and holds all the samples that it claims.
fn check_wav(bytes: &[u8]) -> Result<(), &'static str> {
    let mut rest = bytes.get(12..).unwrap_or_default();
    while let Some((&[a, b, c, d, length @ ..], body)) = rest.split_first_chunk::<8>() {
        let length = u32::from_le_bytes(length);
        // The high bytes of the count of channels, and of the bits in a sample, must be 0.
        let is_wild = || [3, 15].iter().any(|&at| body.get(at).is_some_and(|&byte| byte != 0));
        match &[a, b, c, d] {
            b"fmt " if is_wild() => return Err(BROKEN_HEADER),
            b"data" if length as usize <= body.len() || length >= UNKNOWN_WAV_BYTES => {
                return Ok(());
            }
            _ => {}
        }
        let padded = (length as usize).saturating_add(length as usize % 2);
        rest = body.get(padded..).unwrap_or_default();
    }
    Err(CUT_SHORT)
}

fn cause(error: Error) -> String {
    match error {
        Error::IoError(_) => CUT_SHORT.to_owned(),
        Error::Unsupported(what) => {
            format!("its encoding is not read ({what}); convert it with `ffmpeg -i IN OUT.wav`")
        }
        other => format!("the sound is broken ({other}); export it again"),
    }
}
