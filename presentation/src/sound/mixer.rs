//! Makes a scene's voices audible, as samples or on a device.

use kira::backend::{Backend, Renderer};

use super::playback::Playback;
#[cfg(feature = "sound-device")]
use super::watchdog::Watchdog;
use crate::scene::Scene;
use crate::scene::components::audio::sound::checked_volume;

/// Mixes a scene's voices to stereo samples, with no device: for video, tests, or your own output.
///
/// Call [`update`](Self::update) once a frame, after the scene has advanced. Sound runs 40 ms behind
/// the clock, pauses while the clock stands still, and keeps its pitch at any speed of the clock.
pub struct Mixer(Playback<ManualBackend>);

impl Mixer {
    /// A mixer that makes this many pairs of samples for each second.
    ///
    /// # Panics
    /// If `sample_rate` is 0.
    pub fn new(sample_rate: u32) -> Self {
        assert!(sample_rate > 0, "a mixer's sample rate must be above 0");
        let Ok(playback) = Playback::new(sample_rate);
        Self(playback)
    }

    /// Starts, moves and stops sounds to match the scene.
    pub fn update(&mut self, scene: &Scene) {
        self.0.update(scene);
    }

    /// Sets a factor on all sound, from the next update on. It starts at 1, and NaN or infinity
    /// is taken as 0.
    pub fn set_volume(&mut self, factor: f32) {
        self.0.volume = checked_volume(factor);
    }

    /// Fills `samples` with what comes next, left then right, between -1 and 1.
    pub fn render(&mut self, samples: &mut [[f32; 2]]) {
        if let Some(renderer) = &mut self.0.kira.backend_mut().0 {
            renderer.on_start_processing();
            renderer.process(samples.as_flattened_mut(), 2);
        }
    }
}

impl std::fmt::Debug for Mixer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Mixer").finish_non_exhaustive()
    }
}

/// A kira back end that mixes only when it is asked to.
struct ManualBackend(Option<Renderer>);

impl Backend for ManualBackend {
    type Settings = u32;
    type Error = std::convert::Infallible;

    fn setup(sample_rate: u32, _buffer_size: usize) -> Result<(Self, u32), Self::Error> {
        Ok((Self(None), sample_rate))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Self::Error> {
        self.0 = Some(renderer);
        Ok(())
    }
}

/// A [`Mixer`] that plays on the default output, from a thread of its own.
///
/// If the output is lost, it warns and tries the default one every two seconds until that plays.
#[cfg(feature = "sound-device")]
#[doc(alias = "AudioOutput")]
pub struct Speakers(Playback<kira::backend::cpal::CpalBackend>, Watchdog);

#[cfg(feature = "sound-device")]
impl Speakers {
    /// Opens the default output.
    pub fn open() -> Result<Self, SpeakersError> {
        Playback::new(Default::default())
            .map(|playback| Self(playback, Watchdog::new(std::time::Instant::now())))
            .map_err(|cause: kira::backend::cpal::Error| SpeakersError { cause: cause.to_string() })
    }

    /// Starts, moves and stops sounds to match the scene. Call it once a frame.
    pub fn update(&mut self, scene: &Scene) {
        self.reopen_if_silent();
        self.0.update(scene);
    }

    /// When the only output is unplugged, kira goes idle and never looks for another.
    fn reopen_if_silent(&mut self) {
        let backend = self.0.kira.backend_mut();
        while let Some(error) = backend.pop_error() {
            tracing::debug!("the sound output reported: {error}");
        }
        // kira reports its load once for each buffer that the output takes.
        let has_played = std::iter::from_fn(|| backend.pop_cpu_usage()).count() > 0;
        if self.1.is_retry_due(has_played, std::time::Instant::now())
            && let Ok(mut playback) = Playback::new(Default::default())
        {
            playback.volume = self.0.volume;
            self.0 = playback;
        }
    }

    /// Sets a factor on all sound, from the next update on. It starts at 1, and NaN or infinity
    /// is taken as 0.
    pub fn set_volume(&mut self, factor: f32) {
        self.0.volume = checked_volume(factor);
    }
}

#[cfg(feature = "sound-device")]
impl std::fmt::Debug for Speakers {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Speakers").finish_non_exhaustive()
    }
}

/// No sound output could be opened.
#[cfg(feature = "sound-device")]
#[derive(Clone, Debug, thiserror::Error)]
#[error("No sound output could be opened ({cause}). Connect one, or carry on without sound.")]
pub struct SpeakersError {
    cause: String,
}
