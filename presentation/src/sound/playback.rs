//! Keeps kira's sounds in step with a scene's voices.

use std::sync::Arc;
use std::time::Duration;

use kira::backend::Backend;
use kira::effect::compressor::CompressorBuilder;
use kira::sound::PlaybackState;
use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle, StaticSoundSettings};
use kira::track::MainTrackBuilder;
use kira::{AudioManager, AudioManagerSettings, Decibels, Panning, StartTime, Tween};

use crate::camera::Camera;
use crate::noise::hash_to_unit;
use crate::scene::Scene;
use crate::scene::components::audio::sound::Sound;
use crate::scene::components::audio::voices::{Source, Voice};

/// Sound follows the clock by this many seconds. A sound is first seen up to a frame after it starts,
/// and this keeps its first moments from being skipped.
const LAG: f64 = 0.04;
/// A change takes this long, so that it does not click.
const EASE: Tween = Tween {
    start_time: StartTime::Immediate,
    duration: Duration::from_millis(20),
    easing: kira::Easing::Linear,
};
/// A sound goes at most this far to one side. All in one ear is tiring.
const MAX_PAN: f32 = 0.85;

struct PlayingSound {
    source: Source,
    sound: Sound,
    /// It is over at this time on the scene's clock.
    end: f64,
    handle: StaticSoundHandle,
}

impl PlayingSound {
    fn plays(&self, voice: &Voice) -> bool {
        self.source == voice.source
            && Arc::ptr_eq(&self.sound.frames, &voice.sound.frames)
            && self.sound.pitch == voice.sound.pitch
    }
}

pub(super) struct Playback<B: Backend> {
    pub kira: AudioManager<B>,
    pub volume: f32,
    playing: Vec<PlayingSound>,
    /// These were the scene's serial, its voices' epoch and its clock at the last update.
    last_update: Option<((u64, u32), f64)>,
    is_paused: bool,
}

impl<B: Backend> Playback<B> {
    pub fn new(backend_settings: B::Settings) -> Result<Self, B::Error> {
        // Many voices at once would clip.
        let limiter = CompressorBuilder::new()
            .threshold(-5.0)
            .ratio(12.0)
            .attack_duration(Duration::from_micros(200))
            .release_duration(Duration::from_millis(150));
        let kira = AudioManager::new(AudioManagerSettings {
            capacities: Default::default(),
            // Voices that have lost their place still need a moment to fade.
            main_track_builder: MainTrackBuilder::new()
                .sound_capacity(4 * Sound::MAX_VOICES)
                .with_effect(limiter),
            internal_buffer_size: 128,
            backend_settings,
        })?;
        Ok(Self { kira, volume: 1.0, playing: Vec::new(), last_update: None, is_paused: false })
    }

    pub fn update(&mut self, scene: &Scene) {
        let (run, now) = ((scene.instances.serial, scene.voices.epoch), scene.time());
        let before = self.last_update.replace((run, now));
        let is_same_run = before.is_some_and(|(earlier, _)| earlier == run);
        let is_paused = before.is_some_and(|(_, earlier)| earlier == now);
        let was_paused = std::mem::replace(&mut self.is_paused, is_paused);
        let heard = &scene.voices.heard;

        self.playing.retain_mut(|playing| {
            let is_heard = heard.iter().any(|voice| playing.plays(voice));
            // One that the scene has ended on time plays out its lag.
            let is_ending = now >= playing.end && playing.handle.state() != PlaybackState::Stopped;
            let stays = is_same_run && (is_heard || is_ending);
            match (stays, was_paused, is_paused) {
                (false, ..) => playing.handle.stop(EASE),
                (true, false, true) => playing.handle.pause(EASE),
                (true, true, false) => playing.handle.resume(EASE),
                _ => {}
            }
            stays
        });
        for voice in heard {
            let volume = Decibels(20.0 * (voice.gain * self.volume).max(1e-6).log10());
            let panning = panning(voice, scene.camera());
            if let Some(playing) = self.playing.iter_mut().find(|playing| playing.plays(voice)) {
                playing.handle.set_volume(volume, EASE);
                panning.inspect(|&panning| playing.handle.set_panning(panning, EASE));
            } else if !is_paused && voice.start <= now {
                let panning = panning.unwrap_or(Panning::CENTER);
                self.start(voice, now, StaticSoundSettings::new().volume(volume).panning(panning));
            }
        }
    }

    fn start(&mut self, voice: &Voice, now: f64, settings: StaticSoundSettings) {
        let sound = &voice.sound;
        let pitch = f64::from(sound.pitch);
        let (settings, end) = match voice.source {
            Source::Once(_) => {
                let age = now - voice.start - LAG;
                let settings = if age < 0.0 {
                    settings.start_time(StartTime::Delayed(Duration::from_secs_f64(-age)))
                } else {
                    settings.start_position(age * pitch)
                };
                (settings, voice.start + sound.seconds())
            }
            // Each node's loop has a phase of its own, or a row of torches would sound like one.
            Source::Loop(node) => {
                let laps = now / sound.seconds()
                    + f64::from(hash_to_unit(slotmap::Key::data(&node).as_ffi() as u32));
                let frame = (laps.rem_euclid(1.0) * (sound.frames.len() - 1) as f64) as usize;
                let position = kira::sound::PlaybackPosition::Samples(frame);
                (
                    settings.loop_region(..).start_position(position).fade_in_tween(EASE),
                    f64::INFINITY,
                )
            }
        };
        let data = StaticSoundData {
            sample_rate: sound.sample_rate,
            frames: Arc::clone(&sound.frames),
            settings: settings.playback_rate(pitch),
            slice: None,
        };
        // With no room, it is tried again at the next update.
        if let Ok(handle) = self.kira.play(data) {
            self.playing.push(PlayingSound {
                source: voice.source,
                sound: sound.clone(),
                end,
                handle,
            });
        }
    }
}

/// Gives `None` if the camera is not finite. One NaN would stay in kira's limiter for good.
fn panning(voice: &Voice, camera: &Camera) -> Option<Panning> {
    if voice.sound.range.is_infinite() {
        return Some(Panning::CENTER);
    }
    let offset = camera.rotation.conjugate() * (voice.position - camera.eye);
    // What passes within a metre crosses over smoothly.
    let side = offset.x / offset.length().max(1.0);
    (offset.is_finite() && side.is_finite()).then_some(Panning(MAX_PAN * side))
}
