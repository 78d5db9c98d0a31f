//! Compiling an animator: it is checked against a model once, and every name becomes an index.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::animator::{Animator, Motion, OneShot, Source, States};
use super::state::{FIRST_BLEND, MotionId, saturate};
use crate::error::SceneError;
use crate::model::Model;
use crate::names::UnknownName;

/// A one-shot of a single pose still shows for this many seconds.
const MIN_ONE_SHOT_SECONDS: f32 = 0.1;
/// A blend makes at most this many loops a second. One wild parameter would otherwise push the phase so far
/// that it lost its fraction for good.
const MAX_BLEND_RATE: f32 = 1000.0;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct CompiledAnimator {
    /// This holds the length of each of the model's clips.
    pub(super) seconds: Vec<f32>,
    pub parameters: Vec<String>,
    /// This gives the position of each name in `parameters`.
    pub(super) parameter_positions: BTreeMap<String, usize>,
    pub(super) blends: Vec<Blend>,
    /// The base layer comes first, and then the masked one.
    pub(super) layers: [Layer; 2],
    pub cues: Vec<(String, Vec<CompiledOneShot>)>,
    pub(super) markers: Vec<Marker>,
    /// Each pair is a morph and the parameter that sets it.
    pub(super) morphs: Vec<(u32, usize)>,
    pub(super) fade: f32,
    /// This is one over the smoothing time.
    pub(super) smoothing_rate: f32,
    pub(super) in_step: bool,
    /// This says whether any of the blends matches speed.
    pub(super) matches_speed: bool,
}

/// A state machine whose current state is chosen by one parameter.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Layer {
    pub parameter: Option<usize>,
    pub states: Vec<Option<State>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct State {
    pub motion: MotionId,
    pub looping: bool,
    pub speed: f32,
}

/// A one-dimensional blend space, whose clips share one phase.
#[derive(Debug, PartialEq)]
pub(super) struct Blend {
    pub parameter: usize,
    /// There is at least one stop, and their values rise.
    pub stops: Vec<Stop>,
    pub match_speed: bool,
    pub speed: f32,
    /// This is the rate of the stops that keep their own pace, or 0 if none does.
    pub own_rate: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stop {
    pub value: f32,
    pub clip: u16,
    pub seconds: f32,
    /// A clip that keeps its own pace instead of the blend's phase makes this many loops a second.
    pub own_rate: Option<f32>,
    /// This is one over the distance to the next stop, or 0 for the last one.
    pub inverse_gap: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CompiledOneShot {
    pub(super) clip: u16,
    /// This is one over the time that it takes.
    pub(super) rate: f32,
    pub(super) fade: f32,
    pub(super) layered: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Marker {
    pub motion: MotionId,
    /// This is the marker's position in its motion, from 0 to 1.
    pub phase: f32,
    pub name: Arc<str>,
}

impl Layer {
    /// Gives the state that a value of the layer's parameter chooses.
    #[inline]
    pub fn choose(&self, value: f32) -> usize {
        ((value + 0.5) as usize).min(self.states.len().saturating_sub(1))
    }
}

impl Blend {
    /// Gives the value to look up for a figure's parameter. A matched speed counts in the figure's
    /// own lengths, since its stride grows with it.
    #[inline]
    pub fn value(&self, parameter: f32, inverse_scale: f32) -> f32 {
        if self.match_speed { parameter * inverse_scale } else { parameter }
    }

    /// Gives the stops on either side of `value`, and the second one's share.
    #[inline]
    pub fn around(&self, value: f32) -> (&Stop, &Stop, f32) {
        let inner = self.stops.get(1..self.stops.len() - 1).unwrap_or_default();
        let below = inner.iter().filter(|stop| stop.value <= value).count();
        let (low, high) = (&self.stops[below], &self.stops[(below + 1).min(self.stops.len() - 1)]);
        (low, high, saturate((value - low.value) * low.inverse_gap))
    }

    /// Gives the loops a second while the parameter is `value`.
    #[inline]
    pub fn rate(&self, value: f32) -> f32 {
        let (low, high, share) = self.around(value);
        let mix = |low: f32, high: f32| low + (high - low) * share;
        let rate = if self.match_speed {
            value / mix(low.value * low.seconds, high.value * high.seconds)
        } else {
            mix(low.seconds, high.seconds).recip()
        };
        if rate.is_finite() {
            (rate * self.speed).clamp(-MAX_BLEND_RATE, MAX_BLEND_RATE)
        } else {
            0.0
        }
    }
}

/// Gives the loops a second of a clip at its own speed. A single pose has none.
pub(super) fn rate_of(seconds: f32) -> f32 {
    if seconds > 1e-6 { seconds.recip() } else { 0.0 }
}

impl CompiledAnimator {
    pub fn compile(model: &Model, animator: Option<&Animator>) -> Result<Self, SceneError> {
        let seconds: Vec<f32> = model.0.clips.iter().map(|clip| clip.seconds).collect();
        if seconds.len() >= usize::from(FIRST_BLEND) {
            return Err(invalid(
                model,
                &format!("a figure can play from at most {} clips", FIRST_BLEND - 1),
            ));
        }
        let mut compiled = Self { seconds, ..Self::default() };
        let Some(animator) = animator else { return Ok(compiled) };
        if animator.base.motions.is_empty() {
            return Err(invalid(model, "the animator needs at least one state"));
        }
        let layered = !animator.layer.motions.is_empty()
            || animator.cues.iter().any(|(_, shot)| shot.layered);
        if layered && animator.mask.is_empty() {
            return Err(invalid(
                model,
                "the second layer moves no bones; name one with Animator::layer",
            ));
        }
        compiled.fade = animator.fade.as_secs_f32();
        compiled.smoothing_rate = animator.smoothing.as_secs_f32().max(1e-6).recip();
        compiled.in_step = animator.in_step;
        compiled.layers =
            [compiled.layer(model, &animator.base)?, compiled.layer(model, &animator.layer)?];
        for (cue, shot) in &animator.cues {
            let shot = CompiledOneShot::compile(model, shot)?;
            match compiled.cues.iter_mut().find(|(known, _)| known == cue) {
                Some((_, shots)) => shots.push(shot),
                None => compiled.cues.push((cue.clone(), vec![shot])),
            }
        }
        for (target, parameter) in &animator.morphs {
            model.morph_index(target)?;
            let parameter = compiled.parameter(parameter);
            let named = (0..).zip(&model.0.morphs).filter(|(_, morph)| morph.name == *target);
            compiled.morphs.extend(named.map(|(morph, _)| (morph, parameter)));
        }
        compiled.place_markers(model, animator)?;
        Ok(compiled)
    }

    pub fn parameter_index(&self, name: &str) -> Result<usize, UnknownName> {
        let names = self.parameters.iter().map(String::as_str);
        let position = self.parameter_positions.get(name).copied();
        position.ok_or_else(|| UnknownName::new("the animator", "parameter", name, names))
    }

    pub fn one_shots(&self, cue: &str) -> Result<&[CompiledOneShot], UnknownName> {
        let unknown = || {
            UnknownName::new(
                "the animator",
                "cue",
                cue,
                self.cues.iter().map(|(name, _)| name.as_str()),
            )
        };
        self.cues
            .iter()
            .find(|(name, _)| name == cue)
            .map(|(_, shots)| shots.as_slice())
            .ok_or_else(unknown)
    }

    #[inline]
    pub(super) fn blend(&self, motion: MotionId) -> Option<&Blend> {
        self.blends
            .get(usize::from(motion.wrapping_sub(FIRST_BLEND)))
            .filter(|_| motion >= FIRST_BLEND)
    }

    fn parameter(&mut self, name: &str) -> usize {
        *self.parameter_positions.entry(name.to_owned()).or_insert_with(|| {
            self.parameters.push(name.to_owned());
            self.parameters.len() - 1
        })
    }

    fn layer(&mut self, model: &Model, states: &States) -> Result<Layer, SceneError> {
        let parameter = states.parameter.as_deref().map(|name| self.parameter(name));
        let states = states
            .motions
            .iter()
            .map(|motion| motion.as_ref().map(|motion| self.state(model, motion)).transpose());
        Ok(Layer { parameter, states: states.collect::<Result<_, _>>()? })
    }

    fn state(&mut self, model: &Model, motion: &Motion) -> Result<State, SceneError> {
        let speed = motion.speed;
        if !speed.is_finite() {
            return Err(invalid(model, "a motion's speed must be finite"));
        }
        match &motion.source {
            Source::Clip { name, looping } => {
                Ok(State { motion: model.clip_index(name)? as u16, looping: *looping, speed })
            }
            Source::Blend { parameter, stops, match_speed } => {
                if stops.is_empty() || stops.iter().any(|(value, _)| !value.is_finite()) {
                    return Err(invalid(
                        model,
                        &format!("the blend on {parameter:?} needs stops with finite values"),
                    ));
                }
                let stop = |(value, name): &(f32, String)| {
                    let clip = model.clip_index(name)?;
                    let seconds = self.seconds[clip];
                    let own_rate =
                        (*match_speed && *value == 0.0).then(|| rate_of(seconds) * speed);
                    Ok(Stop {
                        value: *value,
                        clip: clip as u16,
                        seconds,
                        own_rate,
                        inverse_gap: 0.0,
                    })
                };
                let mut stops =
                    stops.iter().map(stop).collect::<Result<Vec<Stop>, UnknownName>>()?;
                stops.sort_by(|a, b| a.value.total_cmp(&b.value));
                for next in 1..stops.len() {
                    let inverse_gap = (stops[next].value - stops[next - 1].value).recip();
                    stops[next - 1].inverse_gap =
                        if inverse_gap.is_finite() { inverse_gap } else { 0.0 };
                }
                let parameter = self.parameter(parameter);
                self.matches_speed |= match_speed;
                // Of several stops at 0, the last is the one that shows while the figure stands.
                let own_rate = stops.iter().rev().find_map(|stop| stop.own_rate).unwrap_or(0.0);
                stops.iter_mut().for_each(|stop| stop.own_rate = stop.own_rate.and(Some(own_rate)));
                self.blends.push(Blend {
                    parameter,
                    stops,
                    match_speed: *match_speed,
                    speed,
                    own_rate,
                });
                Ok(State {
                    motion: FIRST_BLEND + (self.blends.len() - 1) as u16,
                    looping: true,
                    speed,
                })
            }
        }
    }

    fn place_markers(&mut self, model: &Model, animator: &Animator) -> Result<(), SceneError> {
        for (clip, time, name) in &animator.markers {
            let index = model.clip_index(clip)?;
            let (time, seconds) = (time.as_secs_f32(), self.seconds[index]);
            if time > seconds + 1e-4 {
                return Err(invalid(
                    model,
                    &format!(
                        "the marker {name:?} at {time} s lies past the end of {clip:?}, at {seconds} s"
                    ),
                ));
            }
            let phase = (time * rate_of(seconds)).min(1.0);
            self.markers.push(Marker { motion: index as u16, phase, name: name.as_str().into() });
        }
        for (motion, blend) in (FIRST_BLEND..).zip(&self.blends) {
            let mut own: Vec<Marker> = Vec::new();
            for stop in blend.stops.iter().filter(|stop| stop.own_rate.is_none()) {
                let taken = own.len();
                for marker in self.markers.iter().filter(|marker| marker.motion == stop.clip) {
                    if own[..taken].iter().all(|earlier| earlier.name != marker.name) {
                        own.push(Marker { motion, ..marker.clone() });
                    }
                }
            }
            self.markers.append(&mut own);
        }
        Ok(())
    }
}

impl CompiledOneShot {
    pub(crate) fn compile(model: &Model, shot: &OneShot) -> Result<Self, UnknownName> {
        let clip = model.clip_index(&shot.clip)?;
        let own = model.0.clips[clip].seconds;
        let seconds = shot.fit.map_or(own, |fit| fit.as_secs_f32());
        let seconds = if seconds > 1e-3 { seconds } else { MIN_ONE_SHOT_SECONDS };
        let fade = shot.fade.as_secs_f32().min(0.5 * seconds);
        Ok(Self { clip: clip as u16, rate: seconds.recip(), fade, layered: shot.layered })
    }
}

fn invalid(model: &Model, problem: &str) -> SceneError {
    SceneError::Invalid(format!("{}: {problem}", model.name()))
}
