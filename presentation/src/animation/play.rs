//! A request to play one clip, and a report of what is playing.

use std::time::Duration;

use crate::model::Model;
use crate::names::UnknownName;

/// A clip for one figure to hold, in place of what its animator holds, until the animator's state next changes.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Play<'a> {
    clip: ClipRef<'a>,
    pub(super) looping: bool,
    pub(super) speed: f32,
    pub(super) start: Start,
    pub(super) fade: f32,
    pub(super) alone: bool,
    pub(super) restarts: bool,
}

#[derive(Clone, Copy, Debug)]
enum ClipRef<'a> {
    Name(&'a str),
    Index(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Start {
    Seconds(f32),
    Phase(f32),
}

impl<'a> Play<'a> {
    /// Loops the clip from its start, cross-fading to it over 0.2 s. There is no fade from the rest pose.
    pub fn new(clip: &'a str) -> Self {
        Self { clip: ClipRef::Name(clip), ..Self::index(0) }
    }

    /// Does the same for a clip given by its index in the model, which needs no look-up.
    pub fn index(clip: usize) -> Self {
        Self {
            clip: ClipRef::Index(clip),
            looping: true,
            speed: 1.0,
            start: Start::Phase(0.0),
            fade: 0.2,
            alone: false,
            restarts: true,
        }
    }

    /// Plays it once and holds the last pose.
    pub fn once(self) -> Self {
        Self { looping: false, ..self }
    }

    /// Plays it this many times as fast. 0 holds one pose.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed: finite(speed), ..self }
    }

    /// Starts this many seconds into the clip.
    pub fn from_time(self, seconds: f32) -> Self {
        Self { start: Start::Seconds(finite(seconds)), ..self }
    }

    /// Starts at this share of the clip's length.
    pub fn from_phase(self, phase: f32) -> Self {
        Self { start: Start::Phase(finite(phase)), ..self }
    }

    /// How long the cross-fade takes.
    #[doc(alias = "crossfade")]
    pub fn fade(self, fade: Duration) -> Self {
        Self { fade: fade.as_secs_f32(), ..self }
    }

    /// If the figure holds this clip already, only sets its speed, so it can be asked for in every
    /// frame. A clip that played once and keeps its last pose is still held.
    pub fn unless_playing(self) -> Self {
        Self { restarts: false, ..self }
    }

    /// Also fades out one-shots, the second layer, aims and foot planting, as a death should.
    pub fn alone(self) -> Self {
        Self { alone: true, ..self }
    }

    pub(crate) fn clip_in(&self, model: &Model) -> Result<u16, UnknownName> {
        match self.clip {
            ClipRef::Index(index) if index < model.0.clips.len() => Ok(index),
            ClipRef::Index(index) => model.clip_index(&format!("#{index}")),
            ClipRef::Name(name) => model.clip_index(name),
        }
        .map(|index| index as u16)
    }
}

impl<'a> From<&'a str> for Play<'a> {
    fn from(clip: &'a str) -> Self {
        Self::new(clip)
    }
}

fn finite(value: f32) -> f32 {
    if value.is_finite() { value } else { 0.0 }
}

/// One clip's part in a figure's pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Playing<'a> {
    /// This is the name of the clip that plays.
    pub clip: &'a str,
    /// Seconds into the clip.
    pub time: f32,
    /// Its share, from 0 to 1, of the bones outside the second layer.
    pub weight: f32,
    /// Its share of the bones inside the second layer.
    pub layer_weight: f32,
    /// Whether it is added to the others. Its weights are then strengths and not shares.
    pub is_additive: bool,
}
