//! A sound's samples, and how far it carries.

#[cfg(feature = "sound")]
use std::sync::Arc;

/// A synthesised sound has this many samples a second.
const SYNTHESIS_RATE: u32 = 44_100;
/// No sample or gain is larger than this, so that no mix can overflow.
const MAX_LEVEL: f32 = 1e6;

/// A mono sound. Play it once with [`Scene::play_sound`](crate::Scene::play_sound), or add it to a
/// node as a component, where it loops for as long as the node is shown.
///
/// It is at full volume within a tenth of its range. From there it falls with distance, and is
/// silent at the range. Cloning one shares its samples.
#[derive(Clone)]
#[doc(alias = "AudioSource", alias = "AudioClip")]
pub struct Sound {
    #[cfg(feature = "sound")]
    pub(crate) frames: Arc<[kira::Frame]>,
    #[cfg(feature = "sound")]
    pub(crate) sample_rate: u32,
    /// This is its length in seconds at a pitch of 1.
    pub(crate) length: f64,
    pub(crate) volume: f32,
    pub(crate) range: f32,
    pub(crate) pitch: f32,
}

impl Sound {
    /// Makes a sound from mono samples between -1 and 1. One that is not finite is taken as silence.
    ///
    /// # Panics
    /// If `sample_rate` is 0.
    pub fn from_samples(sample_rate: u32, samples: impl IntoIterator<Item = f32>) -> Self {
        assert!(sample_rate > 0, "a sound's sample rate must be above 0");
        let samples = samples.into_iter().map(|sample| {
            if sample.is_finite() { sample.clamp(-MAX_LEVEL, MAX_LEVEL) } else { 0.0 }
        });
        #[cfg(feature = "sound")]
        let frames: Arc<[_]> = samples.map(kira::Frame::from_mono).collect();
        #[cfg(feature = "sound")]
        let count = frames.len();
        #[cfg(not(feature = "sound"))]
        let count = samples.count();
        Self {
            #[cfg(feature = "sound")]
            frames,
            #[cfg(feature = "sound")]
            sample_rate,
            length: count as f64 / f64::from(sample_rate),
            volume: 1.0,
            range: 50.0,
            pitch: 1.0,
        }
    }

    /// Calls `wave` with each sample's time in seconds, in order, 44,100 times a second.
    pub fn synthesize(seconds: f32, mut wave: impl FnMut(f32) -> f32) -> Self {
        let rate = SYNTHESIS_RATE as f32;
        let samples = (0..(seconds * rate).round() as u32).map(|index| wave(index as f32 / rate));
        Self::from_samples(SYNTHESIS_RATE, samples)
    }

    /// A factor on its samples. It starts at 1.
    #[must_use]
    pub fn volume(mut self, factor: f32) -> Self {
        self.set_volume(factor);
        self
    }

    /// The distance from the camera at which it falls silent. It starts at 50 m. An infinite range
    /// makes it as loud everywhere and the same in both ears, as for music.
    #[must_use]
    pub fn range(self, metres: f32) -> Self {
        Self { range: metres.max(0.0), ..self }
    }

    /// Plays it this many times as fast, and so higher, from 1/16 to 16.
    #[must_use]
    pub fn pitch(self, factor: f32) -> Self {
        Self { pitch: if factor.is_nan() { 1.0 } else { factor.clamp(0.0625, 16.0) }, ..self }
    }

    /// Changes the volume of a loop while it plays. At 0 it takes no voice.
    pub fn set_volume(&mut self, factor: f32) {
        self.volume = checked_volume(factor);
    }

    /// How long it plays, at its pitch.
    pub fn seconds(&self) -> f64 {
        self.length / f64::from(self.pitch)
    }

    /// Gives the factor on its samples when it is heard from this far away.
    #[inline]
    pub(crate) fn gain(&self, distance_squared: f32) -> f32 {
        if distance_squared < self.range * self.range {
            let share = distance_squared.sqrt() / self.range;
            self.volume * ((1.0 - share) / (9.0 * share)).min(1.0)
        } else {
            0.0
        }
    }
}

/// Brings a volume within bounds. One that is not finite is taken as silence.
pub(crate) fn checked_volume(factor: f32) -> f32 {
    if factor.is_finite() { factor.clamp(0.0, MAX_LEVEL) } else { 0.0 }
}

impl std::fmt::Debug for Sound {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Sound")
            .field("seconds", &self.seconds())
            .field("volume", &self.volume)
            .field("range", &self.range)
            .finish_non_exhaustive()
    }
}
