//! The public description of what a figure plays: states, blends, one-shots, layers and markers, all by name.

use std::time::Duration;

use super::aim::Aim;
use super::feet::Feet;
use super::motion::Motion;
use super::one_shot::OneShot;

/// Held motions chosen by a parameter. `None` leaves the layer empty.
#[derive(Clone, Debug, Default)]
pub(super) struct States {
    pub parameter: Option<String>,
    pub motions: Vec<Option<Motion>>,
}

/// What a figure plays, and how parameters and cues change that.
///
/// Each figure starts its loops at a phase seeded by its entity, so a crowd is out of step and a run is repeatable.
#[derive(Clone, Debug)]
#[must_use]
#[doc(alias = "AnimationController", alias = "AnimationGraph", alias = "StateMachine")]
pub struct Animator {
    pub(super) base: States,
    pub(super) layer: States,
    pub(crate) mask: Vec<(String, f32)>,
    pub(super) cues: Vec<(String, OneShot)>,
    pub(super) markers: Vec<(String, Duration, String)>,
    pub(super) morphs: Vec<(String, String)>,
    pub(super) fade: Duration,
    pub(super) smoothing: Duration,
    pub(super) in_step: bool,
    pub(super) layer_in_model_space: bool,
    pub(super) aims: Vec<Aim>,
    pub(super) feet: Option<Feet>,
}

impl Animator {
    /// Holds one motion.
    pub fn new(motion: impl Into<Motion>) -> Self {
        Self::holding(States { parameter: None, motions: vec![Some(motion.into())] })
    }

    /// Holds the rest pose, for a model that only plays one-shots or aims, such as a turret.
    pub fn at_rest() -> Self {
        Self::holding(States { parameter: None, motions: vec![None] })
    }

    /// Loops one clip.
    pub fn clip(name: impl Into<String>) -> Self {
        Self::new(Motion::clip(name))
    }

    /// Holds a [`Motion::blend`].
    #[doc(alias = "blend_tree", alias = "blend_space")]
    pub fn blend(
        parameter: impl Into<String>,
        stops: impl IntoIterator<Item = (f32, impl Into<String>)>,
    ) -> Self {
        Self::new(Motion::blend(parameter, stops))
    }

    /// Holds a [`Motion::gaits`].
    #[doc(alias = "locomotion")]
    pub fn gaits(
        parameter: impl Into<String>,
        clips: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self::new(Motion::gaits(parameter, clips))
    }

    /// Holds the motion whose position in the list is the parameter, rounded and clamped, and
    /// cross-fades when that changes. Bind an enum with `as`.
    pub fn states(
        parameter: impl Into<String>,
        motions: impl IntoIterator<Item = impl Into<Motion>>,
    ) -> Self {
        let motions = motions.into_iter().map(|motion| Some(motion.into())).collect();
        Self::holding(States { parameter: Some(parameter.into()), motions })
    }

    fn holding(base: States) -> Self {
        Self {
            base,
            layer: States::default(),
            mask: Vec::new(),
            cues: Vec::new(),
            markers: Vec::new(),
            morphs: Vec::new(),
            fade: Duration::from_millis(200),
            smoothing: Duration::from_millis(150),
            in_step: false,
            layer_in_model_space: false,
            aims: Vec::new(),
            feet: None,
        }
    }

    /// Applies [`Motion::match_speed`] to every blend given so far.
    pub fn match_speed(mut self) -> Self {
        for motion in self.base.motions.iter_mut().chain(&mut self.layer.motions) {
            *motion = motion.take().map(Motion::match_speed);
        }
        self
    }

    /// Plays a one-shot on a cue. With several for one cue, each time picks one, repeatably.
    #[doc(alias = "trigger")]
    pub fn on_cue(mut self, cue: impl Into<String>, shot: impl Into<OneShot>) -> Self {
        self.cues.push((cue.into(), shot.into()));
        self
    }

    /// Lets the second layer move this bone and all below it.
    #[doc(alias = "mask", alias = "avatar_mask")]
    pub fn layer(self, bone: impl Into<String>) -> Self {
        self.layer_weight(bone, 1.0)
    }

    /// Lets the second layer move this bone and all below it by a share from 0 to 1. A lower bone's own share wins.
    pub fn layer_weight(mut self, bone: impl Into<String>, weight: f32) -> Self {
        self.mask.push((bone.into(), weight));
        self
    }

    /// Like [`states`](Self::states), on the second layer. `None` leaves the layer empty.
    pub fn layer_states(
        self,
        parameter: impl Into<String>,
        motions: impl IntoIterator<Item = Option<Motion>>,
    ) -> Self {
        Self {
            layer: States {
                parameter: Some(parameter.into()),
                motions: motions.into_iter().collect(),
            },
            ..self
        }
    }

    /// Blends the second layer's rotations in the model's space, so that an upper body faces as the
    /// layer's clip has it however the hips turn below it.
    #[doc(alias = "mesh_space")]
    pub fn layer_in_model_space(self) -> Self {
        Self { layer_in_model_space: true, ..self }
    }

    /// Turns bones towards a target, after the clips are blended. Up to four aims act in the order
    /// in which they are given, so give the trunk's before the head's.
    #[doc(alias = "look_at")]
    pub fn aim(mut self, aim: Aim) -> Self {
        self.aims.push(aim);
        self
    }

    /// Plants feet on the scene's terrain.
    #[doc(alias = "foot_ik")]
    pub fn plant_feet(self, feet: Feet) -> Self {
        Self { feet: Some(feet), ..self }
    }

    /// Raises an event called `name` whenever `clip` passes `time`. In a blend, markers of one name
    /// fall where the first clip that has them puts them, so each is raised once a cycle.
    #[doc(alias = "event", alias = "notify")]
    pub fn marker(
        mut self,
        clip: impl Into<String>,
        time: Duration,
        name: impl Into<String>,
    ) -> Self {
        self.markers.push((clip.into(), time, name.into()));
        self
    }

    /// Sets the weight of every morph target with this name from a parameter, in place of what clips give it.
    pub fn morph(mut self, target: impl Into<String>, parameter: impl Into<String>) -> Self {
        self.morphs.push((target.into(), parameter.into()));
        self
    }

    /// How long a change of state takes: 0.2 s by default.
    #[doc(alias = "crossfade", alias = "transition")]
    pub fn fade(self, fade: Duration) -> Self {
        Self { fade, ..self }
    }

    /// How long blends and morphs take to follow a step in their parameter: 0.15 s by default.
    pub fn smoothing(self, smoothing: Duration) -> Self {
        Self { smoothing, ..self }
    }

    /// Starts each figure's loop from the clip's start, in place of a seeded phase.
    pub fn in_step(self) -> Self {
        Self { in_step: true, ..self }
    }
}
