//! Compiling an animator: it is checked against a model once, and every name becomes an index.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::animator::{Animator, States};
use super::blend::Blend;
use super::motion::{Input2d, Motion, Source};
use super::one_shot::OneShot;
use super::state::{FIRST_BLEND, LayerPriority, MotionId, saturate};
use super::vectors::{ConstraintInputs, Target, VectorKind, VectorParameter};
use crate::error::SceneError;
use crate::model::Model;
use crate::names::UnknownName;

/// A one-shot of a single pose still shows for this many seconds.
const MIN_ONE_SHOT_SECONDS: f32 = 0.1;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct CompiledAnimator {
    /// This holds the length of each of the model's clips.
    pub(super) seconds: Vec<f32>,
    pub(super) clip_names: Vec<Arc<str>>,
    /// A parameter whose name is empty is part of a vector or of a constraint.
    pub parameters: Vec<String>,
    pub vectors: Vec<VectorParameter>,
    /// The aims come first, and then the feet.
    pub(super) constraints: Vec<ConstraintInputs>,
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CompiledOneShot {
    pub(super) clip: u16,
    /// This is one over the time that it takes.
    pub(super) rate: f32,
    pub(super) fade: f32,
    pub(super) priority: LayerPriority,
    pub(super) strength: u16,
    pub(super) restarts: bool,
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
        let clip_names = model.0.clips.iter().map(|clip| clip.name.as_str().into()).collect();
        let mut compiled = Self { seconds, clip_names, ..Self::default() };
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
        compiled.smoothing_rate = rate_over(animator.smoothing);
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
        compiled.add_constraints(animator);
        compiled.place_markers(model, animator)?;
        compiled.blends.iter_mut().for_each(|blend| blend.measure_mixed_strides(model));
        Ok(compiled)
    }

    /// Whether each of its figures has tracks besides those of its clips.
    #[inline]
    pub(super) fn is_always_mixed(&self) -> bool {
        !(self.morphs.is_empty() && self.constraints.is_empty())
    }

    /// Lists each parameter that users can set, with its index.
    pub fn named_parameters(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        self.parameters.iter().map(String::as_str).enumerate().filter(|(_, name)| !name.is_empty())
    }

    /// Lists the vectors of a name, of which there is at least one.
    pub fn vectors_named<'a>(
        &'a self,
        name: &'a str,
    ) -> Result<impl Iterator<Item = &'a VectorParameter>, UnknownName> {
        let names = self.vectors.iter().map(|vector| vector.name.as_str());
        if names.clone().all(|known| known != name) {
            return Err(UnknownName::new("the animator", "vector parameter", name, names));
        }
        Ok(self.vectors.iter().filter(move |vector| vector.name == name))
    }

    pub fn parameter_index(&self, name: &str) -> Result<usize, UnknownName> {
        let names = self.named_parameters().map(|(_, name)| name);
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
        let blend = match &motion.source {
            Source::Clip { name, looping } => {
                let motion = model.clip_index(name)? as u16;
                return Ok(State { motion, looping: *looping, speed });
            }
            Source::Blend { parameter, stops, match_speed } => Blend::along_line(
                model,
                (parameter, self.parameter(parameter)),
                stops,
                *match_speed,
                speed,
            )?,
            Source::Blend2d { input, points, match_speed } => {
                let (name, parameters) = match input {
                    Input2d::Parameters([x, y]) => (x, [self.parameter(x), self.parameter(y)]),
                    Input2d::Velocity(name) => (name, self.velocity(name)),
                };
                Blend::in_plane(model, (name, parameters), points, *match_speed, speed)?
            }
        };
        self.matches_speed |= blend.match_speed;
        self.blends.push(blend);
        Ok(State { motion: FIRST_BLEND + (self.blends.len() - 1) as u16, looping: true, speed })
    }

    /// Gives the two parameters that hold a velocity's level components.
    fn velocity(&mut self, name: &str) -> [usize; 2] {
        let kind = VectorKind::Velocity;
        let known = self.vectors.iter().find(|it| (it.name.as_str(), it.kind) == (name, kind));
        let first = known.map(|known| known.first).unwrap_or_else(|| {
            let first = self.unnamed_parameters(2);
            self.vectors.push(VectorParameter { name: name.to_owned(), kind, first });
            first
        });
        [first, first + 1]
    }

    /// Adds parameters that only the animator itself sets, and returns the first.
    fn unnamed_parameters(&mut self, count: usize) -> usize {
        self.parameters.resize(self.parameters.len() + count, String::new());
        self.parameters.len() - count
    }

    /// Gives the aims their parameters, in order, and then the feet.
    fn add_constraints(&mut self, animator: &Animator) {
        for aim in &animator.aims {
            let first = self.unnamed_parameters(Target::parameters(aim.is_point));
            let kind = VectorKind::Target(self.constraints.len());
            self.vectors.push(VectorParameter { name: aim.target.clone(), kind, first });
            let target = Target { first, is_point: aim.is_point };
            self.add_constraint(Some(target), aim.weight.as_deref(), aim.smoothing);
        }
        if let Some(feet) = &animator.feet {
            self.add_constraint(None, feet.weight.as_deref(), animator.fade);
        }
    }

    fn add_constraint(&mut self, target: Option<Target>, scale: Option<&str>, smoothing: Duration) {
        let (weight, scale) = (self.unnamed_parameters(1), scale.map(|name| self.parameter(name)));
        self.constraints.push(ConstraintInputs {
            weight,
            scale,
            target,
            rate: rate_over(smoothing),
        });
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
        for (motion, blend) in (FIRST_BLEND..).zip(&mut self.blends) {
            blend.align_markers(|clip| {
                self.markers
                    .iter()
                    .filter(move |it| it.motion == clip)
                    .map(|it| (&*it.name, it.phase))
            });
            let mut own: Vec<Marker> = Vec::new();
            for stop in blend.stops.iter().filter(|stop| stop.own_rate.is_none()) {
                let taken = own.len();
                for marker in self.markers.iter().filter(|marker| marker.motion == stop.clip) {
                    if own[..taken].iter().all(|earlier| earlier.name != marker.name) {
                        let shifted = (marker.phase - stop.offset).rem_euclid(1.0);
                        let phase = if stop.offset == 0.0 { marker.phase } else { shifted };
                        own.push(Marker { motion, phase, name: marker.name.clone() });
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
        let priority = match (shot.additive.is_some(), shot.layered) {
            (false, false) => LayerPriority::OneShot,
            (false, true) => LayerPriority::LayerOneShot,
            (true, false) => LayerPriority::Additive,
            (true, true) => LayerPriority::LayerAdditive,
        };
        let strength = (saturate(shot.additive.unwrap_or(1.0)) * 65_535.0).round() as u16;
        let restarts = shot.restarts;
        Ok(Self { clip: clip as u16, rate: seconds.recip(), fade, priority, strength, restarts })
    }
}

fn rate_over(smoothing: Duration) -> f32 {
    smoothing.as_secs_f32().max(1e-6).recip()
}

pub(super) fn invalid(model: &Model, problem: &str) -> SceneError {
    SceneError::Invalid(format!("{}: {problem}", model.name()))
}
