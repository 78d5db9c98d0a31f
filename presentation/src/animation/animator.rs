//! The public description of what a figure plays: states, blends, one-shots, layers and markers, all by name.

use std::time::Duration;

/// Something that a figure can keep playing: a clip, or a blend of clips along a parameter.
#[derive(Clone, Debug)]
#[must_use]
#[doc(alias = "AnimationState", alias = "BlendTree")]
pub struct Motion {
    pub(super) source: Source,
    pub(super) speed: f32,
    /// Whether the values of a blend's stops are still to be measured from their clips.
    pub(super) needs_measuring: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Source {
    Clip { name: String, looping: bool },
    Blend { parameter: String, stops: Vec<(f32, String)>, match_speed: bool },
}

impl Motion {
    /// Loops a clip.
    pub fn clip(name: impl Into<String>) -> Self {
        Self::of(Source::Clip { name: name.into(), looping: true })
    }

    /// Plays a clip from its start and holds its last pose.
    pub fn once(name: impl Into<String>) -> Self {
        Self::of(Source::Clip { name: name.into(), looping: false })
    }

    /// Loops the two clips whose values lie on either side of a parameter, mixed and with their phases in step.
    #[doc(alias = "blend_tree", alias = "blend_space")]
    pub fn blend(
        parameter: impl Into<String>,
        stops: impl IntoIterator<Item = (f32, impl Into<String>)>,
    ) -> Self {
        let stops = stops.into_iter().map(|(value, clip)| (value, clip.into())).collect();
        Self::of(Source::Blend { parameter: parameter.into(), stops, match_speed: false })
    }

    /// Blends gaits by ground speed, as [`match_speed`](Self::match_speed) does, with no numbers to
    /// give. Each clip's stop is its [measured speed](crate::Model::root_motion), at the size that
    /// the look shows the model. The clips must play in place.
    #[doc(alias = "locomotion")]
    pub fn gaits(
        parameter: impl Into<String>,
        clips: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let stops = clips.into_iter().map(|clip| (0.0, clip));
        Self { needs_measuring: true, ..Self::blend(parameter, stops).match_speed() }
    }

    fn of(source: Source) -> Self {
        Self { source, speed: 1.0, needs_measuring: false }
    }

    /// Takes a blend's parameter as ground speed, and each stop's value as the speed that its clip
    /// was made for. Playback then follows the parameter, past the last stop too, so that feet do
    /// not slide. A clip at 0 keeps its own pace. It does nothing to a single clip.
    ///
    /// The stops are for a node of scale 1. One of scale 2 reaches each at twice the speed.
    pub fn match_speed(mut self) -> Self {
        if let Source::Blend { match_speed, .. } = &mut self.source {
            *match_speed = true;
        }
        self
    }

    /// Plays this many times as fast.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }
}

impl From<&str> for Motion {
    fn from(clip: &str) -> Self {
        Self::clip(clip)
    }
}

/// A clip that plays once over whatever is held, and then gives way to it again.
#[derive(Clone, Debug)]
#[must_use]
#[doc(alias = "Montage")]
pub struct OneShot {
    pub(super) clip: String,
    pub(super) fit: Option<Duration>,
    pub(super) fade: Duration,
    pub(super) layered: bool,
}

impl OneShot {
    /// Plays a clip on the whole body at its own speed, fading in and out over 0.1 s.
    pub fn new(clip: impl Into<String>) -> Self {
        Self { clip: clip.into(), fit: None, fade: Duration::from_millis(100), layered: false }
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

    /// Plays it on the second layer, which moves only the bones of [`Animator::layer`].
    pub fn layered(self) -> Self {
        Self { layered: true, ..self }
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
}

impl Animator {
    /// Holds one motion.
    pub fn new(motion: impl Into<Motion>) -> Self {
        Self::holding(States { parameter: None, motions: vec![Some(motion.into())] })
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
