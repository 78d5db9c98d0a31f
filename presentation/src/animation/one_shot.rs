//! The public description of a clip that plays once over what a figure holds.

use std::time::Duration;

/// A clip that plays once over whatever is held, and then gives way to it again.
#[derive(Clone, Debug)]
#[must_use]
#[doc(alias = "Montage")]
pub struct OneShot {
    pub(super) clip: String,
    pub(super) fit: Option<Duration>,
    pub(super) fade: Duration,
    pub(super) layered: bool,
    /// This is its strength, if it is additive.
    pub(super) additive: Option<f32>,
    pub(super) restarts: bool,
}

impl OneShot {
    /// Plays a clip on the whole body at its own speed, fading in and out over 0.1 s.
    pub fn new(clip: impl Into<String>) -> Self {
        Self {
            clip: clip.into(),
            fit: None,
            fade: Duration::from_millis(100),
            layered: false,
            additive: None,
            restarts: true,
        }
    }

    /// Speeds it up or slows it down to last this long.
    pub fn fit(self, duration: Duration) -> Self {
        Self { fit: Some(duration), ..self }
    }

    /// How long it takes to fade in, and to fade out. At most half its length is used for each.
    #[doc(alias = "crossfade", alias = "transition")]
    pub fn fade(self, fade: Duration) -> Self {
        Self { fade, ..self }
    }

    /// Plays it on the second layer, which moves only the bones of
    /// [`Animator::layer`](crate::Animator::layer).
    pub fn layered(self) -> Self {
        Self { layered: true, ..self }
    }

    /// Adds the clip's change from its first pose to whatever else plays, times `strength`, from 0
    /// to 1. A flinch or a recoil then shows over any gait or aim, and replaces nothing.
    #[doc(alias = "recoil")]
    pub fn additive(self, strength: f32) -> Self {
        Self { additive: Some(strength), ..self }
    }

    /// Does nothing while this clip is still playing as a one-shot, in place of starting it again.
    pub fn unless_playing(self) -> Self {
        Self { restarts: false, ..self }
    }
}

impl From<&str> for OneShot {
    fn from(clip: &str) -> Self {
        Self::new(clip)
    }
}

impl From<String> for OneShot {
    fn from(clip: String) -> Self {
        Self::new(clip)
    }
}
