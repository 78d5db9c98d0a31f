//! Mixing what the scene says is heard, through kira.

pub(crate) mod mixer;
mod playback;
#[cfg(any(test, feature = "sound-device"))]
mod watchdog;
