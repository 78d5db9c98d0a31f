//! These tests check that sounds are loaded from files, and that bad files get an error.

use throng_presentation::Sound;

/// This is a quarter of a second of a 440 Hz sine wave with an amplitude of 1/8, from
/// `ffmpeg -f lavfi -i sine=440:r=8000:d=0.25 -q:a 0 tone.ogg`.
const TONE_OGG: &[u8] = include_bytes!("tone.ogg");

/// Returns a WAV file of 8,000 frames a second, each of which holds these bytes.
#[cfg(feature = "sound-files")]
fn wav(format: u16, channels: u16, frame: &[u8], frames: usize) -> Vec<u8> {
    let word = |value: usize| (value as u32).to_le_bytes();
    let (data, step) = (frame.repeat(frames), frame.len() as u16);
    let halves = |a: u16, b: u16| [a.to_le_bytes(), b.to_le_bytes()].concat();
    let layout = [
        &halves(format, channels)[..],
        &word(8_000),
        &word(8_000 * frame.len()),
        &halves(step, 8 * step / channels),
    ];
    [
        &b"RIFF"[..],
        &word(36 + data.len()),
        b"WAVEfmt ",
        &word(16),
        &layout.concat(),
        b"data",
        &word(data.len()),
        &data,
    ]
    .concat()
}

#[cfg(feature = "sound-files")]
fn peak(sound: Sound) -> f32 {
    use throng_presentation::{Mixer, Scene};
    let (mut scene, mut mixer) = (Scene::new(), Mixer::new(8_000));
    scene.play_sound(&sound.range(f32::INFINITY), scene.camera().eye, 0.0);
    let mut samples = [[0.0; 2]; 1_600];
    scene.advance_to(0.001);
    mixer.update(&scene);
    mixer.render(&mut samples);
    samples[1_200..].iter().fold(0.0, |peak, [left, _]| left.abs().max(peak))
}

#[test]
#[cfg(feature = "sound-files")]
fn wav_and_ogg_files_are_heard_as_their_channels_mean() {
    let expected = peak(Sound::from_samples(8_000, [0.125; 2_000]));
    let files = [
        wav(1, 1, &[144], 2_000),
        wav(1, 2, bytemuck::cast_slice(&[8_192_i16, 0]), 2_000),
        wav(1, 1, &[0, 0, 16], 2_000),
        wav(3, 6, bytemuck::cast_slice(&[0.125_f32; 6]), 2_000),
        TONE_OGG.to_vec(),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (index, bytes) in files.iter().enumerate() {
        std::fs::write(folder.path().join("sound"), bytes).unwrap();
        let sound = Sound::load(folder.path().join("sound")).unwrap();
        assert!((sound.seconds() - 0.25).abs() < 0.01, "file {index}: {sound:?}");
        assert!((peak(sound) / expected - 1.0).abs() < 0.1, "file {index}");
    }
}

#[test]
#[cfg(not(feature = "sound-files"))]
fn without_its_feature_the_error_names_the_feature() {
    assert!(Sound::from_bytes("a", TONE_OGG).unwrap_err().to_string().contains("`sound-files`"));
}

#[test]
fn other_files_are_named_with_a_way_out() {
    let cases: [(&[u8], &str); 4] =
        [(b"ID3\x04", "MP3"), (b"fLaC", "FLAC"), (b"", "empty"), (b"hello", "ffmpeg")];
    for (bytes, word) in cases {
        let message = Sound::from_bytes("a.wav", bytes).unwrap_err().to_string();
        assert!(message.starts_with("a.wav: ") && message.contains(word), "{message}");
    }
    assert!(Sound::load("absent.wav").unwrap_err().to_string().contains("no such file"));
}

#[test]
#[cfg(feature = "sound-files")]
fn every_truncation_is_an_error_and_every_changed_header_byte_is_survived() {
    for good in [wav(1, 2, &[1, 2, 3, 4], 50), TONE_OGG.to_vec()] {
        assert!((0..good.len()).all(|length| Sound::from_bytes("a", &good[..length]).is_err()));
        for (at, byte) in
            (0..100).flat_map(|at| [0, 1, 2, 3, 6, 17, 128, 255].map(|byte| (at, byte)))
        {
            let mut bytes = good.clone();
            bytes[at] = byte;
            let (result, usage) = counting_allocator::measure(|| Sound::from_bytes("a", &bytes));
            assert!(usage.peak_bytes < 200 << 20, "{usage:?} with {byte} at {at}");
            assert!(result.ok().is_none_or(|sound| sound.seconds().is_finite()));
        }
    }
}
